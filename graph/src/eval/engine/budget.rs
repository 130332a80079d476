//! Keeping large intermediate results within a budget of bytes. The least recently read is evicted first.

use super::{Cache, MemoId, State};
use crate::eval::facets::{Facet, Outcome};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Less is not worth counting, unless the budget is less too.
const SMALLEST: u64 = 1 << 16;

#[derive(Default)]
pub struct Budget {
    /// When each evictable memo was last read, and its bytes.
    memos: FxHashMap<MemoId, (u64, u64)>,
    bytes: u64,
}

impl Budget {
    pub fn count(&mut self, memo: MemoId, revision: u64, bytes: u64, most: u64) {
        if bytes >= SMALLEST.min(most) {
            self.forget(memo);
            self.memos.insert(memo, (revision, bytes));
            self.bytes += bytes;
        }
    }

    pub fn forget(&mut self, memo: MemoId) {
        self.bytes -= self.memos.remove(&memo).map_or(0, |(_, bytes)| bytes);
    }
}

impl Cache {
    pub fn keep_within(&mut self, most: u64) {
        if self.budget.bytes <= most {
            return;
        }
        let mut by_age = Vec::from_iter(self.budget.memos.iter().map(|(&id, &(read_at, _))| (read_at, Reverse(id))));
        by_age.sort_unstable();
        for (_, Reverse(id)) in by_age {
            if self.budget.bytes <= most {
                break;
            }
            self.budget.forget(id);
            self.evict(id);
        }
    }

    /// It stays fresh, so that edits still pass through it. The jobs that made it and took it hold it too, so they go.
    pub fn evict(&mut self, memo: MemoId) {
        if self[memo].state != State::Fresh {
            return;
        }
        self[memo].outcome = Outcome::Unset;
        self[memo].is_evicted = true;
        let next = self[memo]
            .readers
            .iter()
            .map(|edge| edge.memo)
            .filter(|&id| self[id].key.facet.is_evictable() && self[id].state == State::Fresh);
        for id in Vec::from_iter(next.chain([memo])) {
            let is_needed = |&read: &MemoId| self[read].key.facet != Facet::Job || self[read].has_notes;
            self.set_reads(id, &Vec::from_iter(self[id].reads.iter().map(|edge| edge.memo).filter(is_needed)));
        }
    }
}
