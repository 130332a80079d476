//! The memos, the edges of who read whom, and invalidation along those edges.

use super::budget::Budget;
use super::context::Contexts;
use super::growth::Growth;
use super::{ContextId, Facts, Key};
use crate::document::Slot;
use crate::eval::facets::{Facet, FacetState, Job, Outcome};
use crate::eval::shortage::Shortage;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeMap;

pub type MemoId = u32;
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Green: verified, or computed, since the last edit that reached it.
    Fresh,
    /// Something that it read may have changed.
    MaybeStale,
    /// Red: it has to be computed.
    Dirty,
}

/// One end of a read. `back` is the position of the other end in its own list, which makes unlinking O(1).
#[derive(Clone, Copy)]
pub struct Edge {
    pub memo: MemoId,
    back: u32,
}

/// A kept result. Whatever reads a memo that is not fresh is not fresh either.
pub struct Memo {
    pub key: Key,
    pub outcome: Outcome,
    pub state: State,
    /// What it read of its own node.
    pub facts: Facts,
    /// Whether it depends on time, however indirectly.
    pub timed: bool,
    /// Whether it depends on the arguments of its context.
    pub varies: bool,
    pub has_notes: bool,
    /// Whether its outcome was dropped for the budget. What reads it may then be fresh while it is not.
    pub is_evicted: bool,
    /// The revision at which its outcome last differed from the one before.
    pub changed_at: u64,
    /// The revision at which it was last known to be fresh.
    pub verified_at: u64,
    /// In the order in which they were read.
    pub reads: SmallVec<[Edge; 2]>,
    pub readers: SmallVec<[Edge; 2]>,
    /// During a pull: how many reads it has found unchanged, how many it awaits, and the first that awaits it.
    pub verified_reads: u32,
    pub awaited: u32,
    pub first_waiter: u32,
}

/// An error or a warning, which the memo that found it keeps.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub node: Slot,
    pub is_error: bool,
    pub message: String,
}

/// The facets that most nodes have are found by index, and kept as long as their node.
const COMMON: usize = Facet::COLUMNS;

fn column(key: Key) -> Option<usize> {
    if key.context == ContextId::ROOT { key.facet.column() } else { None }
}

#[derive(Default)]
pub struct Cache {
    memos: Vec<Memo>,
    common: Vec<[MemoId; COMMON]>,
    others: BTreeMap<Key, MemoId>,
    vacant: Vec<MemoId>,
    /// Memos that may have no reader left.
    orphans: Vec<MemoId>,
    pub contexts: Contexts,
    /// What each [`Facet::Job`] memo runs.
    pub jobs: FxHashMap<MemoId, Job>,
    /// Memos that are kept without a reader.
    pinned: FxHashSet<MemoId>,
    pub notes: FxHashMap<MemoId, Vec<Note>>,
    pub revision: u64,
    pub edits: u64,
    pub facets: FacetState,
    pub growth: Growth,
    pub budget: Budget,
    pub shortage: Shortage,

    /// The nodes that `evaluate` has to look at.
    pub unsettled: SlotQueue,
}

impl std::ops::Index<MemoId> for Cache {
    type Output = Memo;

    fn index(&self, id: MemoId) -> &Memo {
        &self.memos[id as usize]
    }
}

impl std::ops::IndexMut<MemoId> for Cache {
    fn index_mut(&mut self, id: MemoId) -> &mut Memo {
        &mut self.memos[id as usize]
    }
}

impl Cache {
    /// Growing step by step would leave holes in the heap.
    pub fn for_nodes(count: usize) -> Self {
        Self { memos: Vec::with_capacity(2 * count), common: Vec::with_capacity(count), ..Self::default() }
    }

    pub fn find(&self, key: Key) -> Option<MemoId> {
        match column(key) {
            Some(column) => Some(self.common.get(key.slot.index())?[column]).filter(|&id| id != NONE),
            None => self.others.get(&key).copied(),
        }
    }

    pub fn find_or_add(&mut self, key: Key) -> MemoId {
        self.find(key).unwrap_or_else(|| self.add(key))
    }

    fn add(&mut self, key: Key) -> MemoId {
        let memo = Memo {
            key,
            outcome: Outcome::Unset,
            state: State::Dirty,
            facts: Facts::KIND,
            timed: false,
            varies: false,
            has_notes: false,
            is_evicted: false,
            changed_at: 0,
            verified_at: 0,
            reads: SmallVec::new(),
            readers: SmallVec::new(),
            verified_reads: 0,
            awaited: 0,
            first_waiter: NONE,
        };
        let id = self.vacant.pop().unwrap_or(self.memos.len() as MemoId);
        match self.memos.get_mut(id as usize) {
            Some(vacant) => *vacant = memo,
            None => self.memos.push(memo),
        }
        if let Some(column) = column(key) {
            self.common.resize(self.common.len().max(key.slot.index() + 1), [NONE; COMMON]);
            self.common[key.slot.index()][column] = id;
        } else {
            self.others.insert(key, id);
            self.contexts.retain(key.context);
            self.orphans.push(id);
        }
        id
    }

    pub fn all(&self) -> impl Iterator<Item = &Memo> {
        self.common.iter().flatten().filter(|&&id| id != NONE).chain(self.others.values()).map(|&id| &self[id])
    }

    /// The notes of the fresh memos that are roots, or that a root reads however indirectly.
    ///
    /// Others are left over from a query or from a branch no longer taken, and a fresh evaluation would not have them.
    pub fn notes_in_use(&self, is_root: impl Fn(Key) -> bool) -> Vec<&Note> {
        let mut downstream = FxHashSet::default();
        let mut waiting = Vec::from_iter(self.notes.keys().copied());
        let mut roots = Vec::new();
        while let Some(id) = waiting.pop() {
            if self[id].state == State::Fresh && downstream.insert(id) {
                if is_root(self[id].key) {
                    roots.push(id);
                } else {
                    waiting.extend(self[id].readers.iter().map(|edge| edge.memo));
                }
            }
        }
        let mut notes = Vec::new();
        while let Some(id) = roots.pop() {
            if downstream.remove(&id) {
                notes.extend(self.notes.get(&id).into_iter().flatten());
                roots.extend(self[id].reads.iter().map(|edge| edge.memo));
            }
        }
        notes
    }

    /// Those memos, and all that they read.
    pub fn behind(&self, tops: &[MemoId]) -> impl Iterator<Item = MemoId> {
        let mut waiting = tops.to_vec();
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let id = std::iter::from_fn(|| waiting.pop()).find(|&id| seen.insert(id))?;
            waiting.extend(self[id].reads.iter().map(|edge| edge.memo));
            Some(id)
        })
    }

    pub fn notes_behind(&self, tops: &[MemoId]) -> Vec<Note> {
        if self.notes.is_empty() {
            return Vec::new();
        }
        self.behind(tops).filter_map(|id| self.notes.get(&id)).flatten().cloned().collect()
    }

    /// The least of the errors that have had a part in those results.
    pub fn error_behind(&self, tops: &[MemoId]) -> Option<&Note> {
        if !self.notes.values().flatten().any(|note| note.is_error) {
            return None;
        }
        self.notes_with_a_part_in(tops).into_iter().filter(|note| note.is_error).min()
    }

    /// The notes behind those reads, without those of tries that were passed over.
    pub fn notes_with_a_part_in(&self, reads: &[MemoId]) -> Vec<&Note> {
        // A result is first tried without arguments, and at frame 0. Only the last of those tries counts.
        let last_tries = |reads: &[MemoId]| {
            let subject = |id: &MemoId| (self[*id].key.slot, self[*id].key.facet);
            Vec::from_iter(reads.chunk_by(|a, b| subject(a) == subject(b)).map(|tries| tries[tries.len() - 1]))
        };
        let mut waiting = if self.notes.is_empty() { Vec::new() } else { last_tries(reads) };
        let mut seen = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if seen.insert(id) {
                waiting.extend(last_tries(&Vec::from_iter(self[id].reads.iter().map(|edge| edge.memo))));
            }
        }
        seen.iter().filter_map(|id| self.notes.get(id)).flatten().collect()
    }

    /// Replaces the record of what a memo read.
    pub fn set_reads(&mut self, id: MemoId, reads: &[MemoId]) {
        if self[id].reads.iter().map(|edge| edge.memo).eq(reads.iter().copied()) {
            return;
        }
        while let Some(Edge { memo, back }) = self[id].reads.pop() {
            self[memo].readers.swap_remove(back as usize);
            match self[memo].readers.get(back as usize).copied() {
                Some(moved) => self[moved.memo].reads[moved.back as usize].back = back,
                None if back == 0 => self.orphans.push(memo),
                None => {}
            }
        }
        for (position, &memo) in reads.iter().enumerate() {
            let back = self[memo].readers.len() as u32;
            self[memo].readers.push(Edge { memo: id, back: position as u32 });
            self[id].reads.push(Edge { memo, back });
        }
    }

    pub fn set_notes(&mut self, id: MemoId, notes: Vec<Note>) {
        if std::mem::replace(&mut self[id].has_notes, !notes.is_empty()) {
            self.notes.remove(&id);
        }
        if !notes.is_empty() {
            self.notes.insert(id, notes);
        }
    }

    /// Marks what read those facts of a node as dirty, and everything downstream as maybe stale.
    pub fn touch(&mut self, slot: Slot, facts: Facts) {
        self.revision += 1;
        let common = self.common.get(slot.index()).copied().unwrap_or([NONE; COMMON]);
        let others = self.others.range(Key::root(slot, Facet::Own)..Key::root(Slot(slot.0 + 1), Facet::Own));
        let own = common.into_iter().filter(|&id| id != NONE).chain(others.map(|(_, &id)| id));
        let mut stale: SmallVec<[(MemoId, State); 8]> =
            own.filter(|&id| self[id].facts.overlap(facts)).map(|id| (id, State::Dirty)).collect();
        while let Some((id, state)) = stale.pop() {
            let memo = &mut self.memos[id as usize];
            if memo.state == State::Fresh || memo.is_evicted {
                stale.extend(memo.readers.iter().map(|edge| (edge.memo, State::MaybeStale)));
                if memo.key.facet.is_settled() {
                    self.unsettled.push(memo.key.slot);
                }
            }
            if memo.state != State::Dirty {
                memo.state = state;
            }
            if state == State::Dirty && facts == Facts::KIND {
                memo.outcome = Outcome::Unset;
                self.set_reads(id, &[]);
            }
        }
    }

    pub fn pin(&mut self, ids: &[MemoId]) {
        self.pinned.extend(ids);
    }

    pub fn unpin_all_but(&mut self, kept: FxHashSet<MemoId>) {
        self.orphans.extend(std::mem::replace(&mut self.pinned, kept));
    }

    /// Drops the results that nothing reads any more, so that memory does not grow with the number of edits.
    pub fn collect_garbage(&mut self, is_alive: impl Fn(Slot) -> bool) {
        while let Some(id) = self.orphans.pop() {
            let key = self[id].key;
            let is_asked_for =
                key.context == ContextId::ROOT && key.facet.is_kept_without_readers(&is_alive) && is_alive(key.slot);
            if !is_asked_for {
                self.drop_if_unread(id);
            }
        }
        self.contexts.forget_idle();
    }

    /// The same for the `doomed` memos at and behind `tops` alone. They are fresh, so this is safe during a pull.
    pub(super) fn discard(&mut self, tops: Vec<MemoId>, doomed: &FxHashSet<MemoId>) {
        let mut others = std::mem::replace(&mut self.orphans, tops);
        while let Some(id) = self.orphans.pop() {
            if doomed.contains(&id) && self[id].state == State::Fresh {
                self.drop_if_unread(id);
            } else {
                others.push(id);
            }
        }
        self.orphans = others;
        self.contexts.forget_idle();
    }

    fn drop_if_unread(&mut self, id: MemoId) {
        let key = self[id].key;
        if !self[id].readers.is_empty() || self.pinned.contains(&id) || self.others.get(&key) != Some(&id) {
            return;
        }
        self.others.remove(&key);
        self.set_reads(id, &[]);
        self.set_notes(id, Vec::new());
        self.jobs.remove(&id);
        self.budget.forget(id);
        self.contexts.release(key.context);
        self[id].outcome = Outcome::Unset;
        self.vacant.push(id);
    }
}

/// A list of slots that has each at most once.
#[derive(Default)]
pub struct SlotQueue {
    slots: Vec<Slot>,
    is_queued: Vec<bool>,
}

impl SlotQueue {
    pub fn push(&mut self, slot: Slot) {
        if self.is_queued.len() <= slot.index() {
            self.is_queued.resize(slot.index() + 1, false);
        }
        if !std::mem::replace(&mut self.is_queued[slot.index()], true) {
            self.slots.push(slot);
        }
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub fn clear(&mut self) {
        for slot in self.slots.drain(..) {
            self.is_queued[slot.index()] = false;
        }
    }
}
