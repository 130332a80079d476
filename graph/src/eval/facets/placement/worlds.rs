//! Every node's world matrix, in dense parent-first columns, so that moving a subtree is one linear sweep.
//!
//! The rows are a list of runs, each a subtree in depth-first order. A node that changes its holder gets a new run at
//! the end and leaves its old rows as litter, until there is enough of that to lay everything out afresh.
//!
//! These are for the evaluated scene, which never looks into a definition, so they leave running matrices out.

use crate::document::{Document, Slot};
use crate::parallel::for_each;
use crate::placement::same_matrix;
use glam::DAffine3;
use multiversion::multiversion;
use std::ops::Range;

const NO_ROW: u32 = u32::MAX;
/// Every sweep looks at each run, so past this many the rows are laid out afresh.
const MOST_RUNS: usize = 256;
/// Rows in one thread's share of a sweep.
const CHUNK: usize = 4096;

#[derive(Default)]
pub struct Worlds {
    rows: Vec<u32>,
    parents: Vec<u32>,
    /// The row after the last of each row's subtree.
    ends: Vec<u32>,
    locals: Vec<DAffine3>,
    worlds: Vec<DAffine3>,
    /// The first row of each run but the root's.
    runs: Vec<u32>,
}

impl Worlds {
    pub fn get(&self, slot: Slot) -> &DAffine3 {
        &self.worlds[self.rows[slot.index()] as usize]
    }

    pub fn local(&self, slot: Slot) -> &DAffine3 {
        &self.locals[self.rows[slot.index()] as usize]
    }

    /// Catches up with the nodes that changed their holder, and those whose local may have changed.
    pub fn update(&mut self, document: &Document, rehomed: &[Slot], edited: &[Slot], local: impl Fn(Slot) -> DAffine3) {
        self.rows.resize(document.capacity(), NO_ROW);
        let mut dirty = Vec::new();
        if !self.append_runs(document, rehomed, &local, &mut dirty) {
            *self = Self { rows: vec![NO_ROW; document.capacity()], ..Self::default() };
            self.locals.reserve(document.len());
            dirty = vec![self.append(document, Slot::ROOT, &local)];
        }
        for &slot in edited.iter().filter(|&&slot| document.get(slot).is_some_and(|node| node.role().is_placed())) {
            let row = self.rows[slot.index()];
            let local = local(slot);
            if !same_matrix(&std::mem::replace(&mut self.locals[row as usize], local), &local) {
                dirty.push(row);
            }
        }
        self.sweep_all(dirty);
    }

    /// `false` if it is time to start afresh.
    fn append_runs(
        &mut self,
        document: &Document,
        rehomed: &[Slot],
        local: &impl Fn(Slot) -> DAffine3,
        dirty: &mut Vec<u32>,
    ) -> bool {
        for slot in rehomed {
            self.rows[slot.index()] = NO_ROW;
        }
        for &slot in rehomed.iter().filter(|&&slot| document.get(slot).is_some()) {
            if self.worlds.is_empty() || self.runs.len() >= MOST_RUNS || self.worlds.len() > 2 * document.len() + 64 {
                return false;
            }
            if let Some(top) = document.upward(slot).take_while(|above| self.rows[above.index()] == NO_ROW).last() {
                let first = self.append(document, top, local);
                self.runs.push(first);
                dirty.push(first);
            }
        }
        !self.worlds.is_empty()
    }

    fn append(&mut self, document: &Document, top: Slot, local: &impl Fn(Slot) -> DAffine3) -> u32 {
        let first = self.parents.len();
        for slot in document.subtree(top) {
            let row = self.parents.len() as u32;
            self.rows[slot.index()] = row;
            let holder = if document[slot].role().is_definition() { None } else { document.holder(slot) };
            self.parents.push(holder.map_or(NO_ROW, |holder| self.rows[holder.index()]));
            self.ends.push(row + 1);
            self.locals.push(local(slot));
        }
        self.worlds.resize(self.parents.len(), DAffine3::IDENTITY);
        for row in (first + 1..self.parents.len()).rev() {
            let parent = self.parents[row] as usize;
            if parent < row {
                self.ends[parent] = self.ends[parent].max(self.ends[row]);
            }
        }
        self.ends[first] = self.parents.len() as u32;
        first as u32
    }

    fn sweep_all(&mut self, mut dirty: Vec<u32>) {
        if dirty.is_empty() {
            return;
        }
        dirty.sort_unstable();
        let mut swept: Vec<Range<u32>> = Vec::new();
        let mut dirty = dirty.into_iter().peekable();
        let mut next_run = 0;
        loop {
            let row = match (dirty.peek().copied(), self.runs.get(next_run).copied()) {
                (row, Some(run)) if row.is_none_or(|row| run < row) => {
                    next_run += 1;
                    let parent = self.parents[run as usize];
                    let covering = swept.get(swept.partition_point(|range| range.end <= parent));
                    if !covering.is_some_and(|range| range.contains(&parent)) {
                        continue;
                    }
                    run
                }
                (Some(row), _) => dirty.next().unwrap_or(row),
                (None, _) => return,
            };
            if swept.last().is_none_or(|last| last.end <= row) {
                swept.push(row..self.ends[row as usize]);
                self.sweep(row as usize..self.ends[row as usize] as usize);
            }
        }
    }

    fn sweep(&mut self, rows: Range<usize>) {
        let Self { parents, locals, worlds, .. } = self;
        let (settled, stale) = worlds[..rows.end].split_at_mut(rows.start);
        for_each(stale.chunks_mut(CHUNK).enumerate(), |(number, chunk)| {
            sweep_chunk(chunk, rows.start + number * CHUNK, parents, locals, settled);
        });
    }
}

/// Works out the worlds of the rows from `first` on. `settled` has those before the sweep.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn sweep_chunk(chunk: &mut [DAffine3], first: usize, parents: &[u32], locals: &[DAffine3], settled: &[DAffine3]) {
    // Another thread may be writing the ancestors of this chunk, so it works them out for itself.
    let mut ancestors = Vec::new();
    for (index, (&parent, local)) in parents[first..].iter().zip(&locals[first..first + chunk.len()]).enumerate() {
        chunk[index] = match parent as usize {
            _ if parent == NO_ROW => DAffine3::IDENTITY,
            parent if parent >= first => chunk[parent - first] * *local,
            parent => outer_world(parent, parents, locals, settled, &mut ancestors) * *local,
        };
    }
}

/// The world of a row before a chunk. `known` keeps the last chain of ancestors that was worked out, outermost first.
fn outer_world(
    row: usize,
    parents: &[u32],
    locals: &[DAffine3],
    settled: &[DAffine3],
    known: &mut Vec<(usize, DAffine3)>,
) -> DAffine3 {
    if let Some(world) = settled.get(row) {
        return *world;
    }
    if let Ok(at) = known.binary_search_by_key(&row, |(row, _)| *row) {
        return known[at].1;
    }
    let upward = std::iter::successors(Some(row), |&row| Some(parents[row] as usize).filter(|&parent| parent < row));
    let stale: Vec<usize> = upward.take_while(|&row| row >= settled.len()).collect();
    known.clear();
    let mut world = DAffine3::IDENTITY;
    for &row in stale.iter().rev() {
        if parents[row] != NO_ROW {
            world = *settled.get(parents[row] as usize).unwrap_or(&world) * locals[row];
        }
        known.push((row, world));
    }
    world
}
