//! Snapping away what single precision cannot hold of the outlines.
//!
//! Two vertices of an outline that are within the slack become one, and an edge that passes that close to a vertex
//! goes through it. Both hold for every face that has them, so the surface stays closed. What is thinner than the slack
//! is then an edge and its reverse, which cancel.

use super::pieces::{Outline, Pieces};
use crate::health::height;
use crate::outlines::{distance_to_side, ordered, tree_of_sides};
use nestwire_graph::geometry::position_bits;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Each round can bring an edge near another vertex. Nearly always the second finds none.
const MOST_ROUNDS: usize = 16;
/// A vertex that bends an edge by no more than this share of the slack lies on it.
const STRAIGHT: f32 = 0.25;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Snap {
    /// The second vertex becomes the first.
    Join([u32; 2]),
    /// An edge, with its ends in order, goes through a vertex.
    Split([u32; 2], u32),
}

impl Pieces<'_> {
    /// Returns whether there was anything to snap.
    pub fn snap(&mut self) -> bool {
        self.outlines.par_iter_mut().for_each(cancel);
        self.drop_stray_vertices();
        let mut has_snapped = false;
        for _ in 0..MOST_ROUNDS {
            let mut snaps =
                Vec::from_par_iter(self.outlines.par_iter().flat_map_iter(|outline| self.snaps_in(outline)));
            if snaps.is_empty() {
                break;
            }
            has_snapped = true;
            snaps.sort_unstable();
            snaps.dedup();
            self.break_up_wholes(&snaps);
            // Vertices that are about to be one would each split the edges of the other.
            if matches!(snaps[0], Snap::Join(_)) {
                self.join(&snaps)
            } else {
                self.split(&snaps)
            }
            self.outlines.par_iter_mut().for_each(cancel);
        }
        if has_snapped {
            self.drop_stray_vertices();
        }
        self.outlines.retain(|outline| !outline.edges.is_empty());
        has_snapped
    }

    fn snaps_in(&self, outline: &Outline) -> Vec<Snap> {
        let at = |vertex: u32| outline.flat(self.positions[vertex as usize]);
        let snap = |own: u32, other: u32| {
            let vertex = outline.edges[own as usize][0];
            let ends = outline.edges[other as usize];
            let is_near =
                |end: &u32| *end != vertex && at(*end).distance_squared(at(vertex)) <= self.slack * self.slack;
            let join = ends.into_iter().find(is_near).map(|end| Snap::Join(ordered([vertex, end])));
            let lies_on = || !ends.contains(&vertex) && distance_to_side(at(vertex), ends.map(at)) <= self.slack / 2.0;
            join.or_else(|| lies_on().then(|| Snap::Split(ordered(ends), vertex)))
        };
        let tree = tree_of_sides(outline.edges.iter().map(|ends| ends.map(at)), self.slack);
        let pairs = tree.pairs(&|a, b| snap(a, b).or_else(|| snap(b, a)).is_some());
        pairs.into_iter().flat_map(|[a, b]| [snap(a, b), snap(b, a)]).flatten().collect()
    }

    fn break_up_wholes(&mut self, snaps: &[Snap]) {
        let mut is_touched = vec![false; self.positions.len()];
        for &snap in snaps {
            let (Snap::Join([_, vertex]) | Snap::Split([_, vertex], _)) = snap;
            is_touched[vertex as usize] = true;
        }
        let Self { wholes, source, vertex_at, .. } = self;
        let touched =
            wholes.extract_if(.., |own| source.faces().range(own.face).any(|at| is_touched[vertex_at[at] as usize]));
        for whole in Vec::from_iter(touched) {
            self.break_up(whole);
        }
    }

    /// Joins do not chain, so no vertex moves further than the slack in one round.
    fn join(&mut self, snaps: &[Snap]) {
        let mut leaders = Vec::from_iter(0..self.positions.len() as u32);
        for &snap in snaps {
            if let Snap::Join(pair @ [first, second]) = snap
                && pair.iter().all(|&own| leaders[own as usize] == own)
            {
                leaders[second as usize] = first;
            }
        }
        for vertex in self.outlines.iter_mut().flat_map(|outline| outline.edges.as_flattened_mut()) {
            *vertex = leaders[*vertex as usize];
        }
    }

    fn split(&mut self, snaps: &[Snap]) {
        let mut stops = FxHashMap::<[u32; 2], Vec<u32>>::default();
        for &snap in snaps {
            if let Snap::Split(ends, vertex) = snap {
                stops.entry(ends).or_default().push(vertex);
            }
        }
        let at = |vertex: u32| self.positions[vertex as usize].as_dvec3();
        for (&[from, to], stops) in &mut stops {
            let advance = |vertex: &u32| (at(*vertex) - at(from)).dot(at(to) - at(from));
            stops.sort_by(|a, b| advance(a).total_cmp(&advance(b)));
            *stops = [&[from], &stops[..], &[to]].concat();
        }
        for outline in &mut self.outlines {
            for ends in std::mem::take(&mut outline.edges) {
                let Some(stops) = stops.get(&ordered(ends)) else {
                    outline.edges.push(ends);
                    continue;
                };
                outline
                    .edges
                    .extend(stops.array_windows().map(|&[a, b]| if ends[0] < ends[1] { [a, b] } else { [b, a] }));
            }
        }
    }

    /// Where a face's diagonal has been cut, a vertex is left on a straight edge between just two outlines.
    fn drop_stray_vertices(&mut self) {
        let mut uses = vec![0_u32; self.positions.len()];
        let mut neighbours = vec![[0; 2]; self.positions.len()];
        let mut old_points = FxHashSet::default();
        for outline in &self.outlines {
            for &[from, to] in &outline.edges {
                neighbours[from as usize][uses[from as usize] as usize % 2] = to;
                uses[from as usize] += 1;
            }
            old_points.extend(
                self.source
                    .faces()
                    .get(outline.face)
                    .iter()
                    .map(|&own| position_bits(self.source.positions()[own as usize])),
            );
        }
        for corner in self.wholes.iter().flat_map(|whole| self.source.faces().range(whole.face)) {
            uses[self.vertex_at[corner] as usize] = 0;
        }
        let mut is_stray = vec![false; uses.len()];
        for vertex in (0..uses.len()).filter(|&vertex| uses[vertex] == 2) {
            let position = self.positions[vertex];
            let [a, b] = neighbours[vertex].map(|other| self.positions[other as usize]);
            let is_straight = height([a, position, b]) <= STRAIGHT * self.slack as f32;
            if is_straight && (a - position).dot(b - position) < 0.0 && !old_points.contains(&position_bits(position)) {
                is_stray[vertex] = true;
                // Its neighbours are judged by the edge that is left.
                let [a, b] = neighbours[vertex];
                for (own, other) in [(a, b), (b, a)] {
                    neighbours[own as usize].iter_mut().filter(|at| **at == vertex as u32).for_each(|at| *at = other);
                }
            }
        }
        self.outlines.par_iter_mut().for_each(|outline| {
            let leaving_strays = outline.edges.extract_if(.., |[from, _]| is_stray[*from as usize]);
            let onward = FxHashMap::from_iter(leaving_strays.map(|[from, to]| (from, to)));
            for [_, to] in &mut outline.edges {
                while let Some(&next) = onward.get(to) {
                    *to = next;
                }
            }
            cancel(outline);
        });
    }
}

/// Takes away each edge that has its reverse, and those without a length.
fn cancel(outline: &mut Outline) {
    outline.edges.sort_unstable_by_key(|&ends| ordered(ends));
    let mut left = Vec::with_capacity(outline.edges.len());
    for alike in outline.edges.chunk_by(|&a, &b| ordered(a) == ordered(b)).filter(|alike| alike[0][0] != alike[0][1]) {
        let [low, high] = ordered(alike[0]);
        let forward = alike.iter().filter(|ends| ends[0] == low).count();
        let backward = alike.len() - forward;
        left.extend(std::iter::repeat_n(
            if forward > backward { [low, high] } else { [high, low] },
            forward.abs_diff(backward),
        ));
    }
    outline.edges = left;
}
