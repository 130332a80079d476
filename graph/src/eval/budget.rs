//! Keeping the geometry between modifiers within a budget. What a modifier has not read for longest goes first.

use super::cache::{Cache, MemoId, State};
use super::key::{Facet, Outcome};
use rustc_hash::FxHashMap;

/// Less is not worth counting, unless the budget is less too.
const SMALLEST: u64 = 1 << 16;

#[derive(Default)]
pub struct Budget {
    /// When a modifier last read each stage, and its bytes.
    stages: FxHashMap<MemoId, (u64, u64)>,
    bytes: u64,
}

impl Budget {
    pub fn count(&mut self, stage: MemoId, revision: u64, bytes: u64, most: u64) {
        if bytes >= SMALLEST.min(most) {
            self.forget(stage);
            self.stages.insert(stage, (revision, bytes));
            self.bytes += bytes;
        }
    }

    pub fn forget(&mut self, stage: MemoId) {
        self.bytes -= self.stages.remove(&stage).map_or(0, |(_, bytes)| bytes);
    }
}

impl Cache {
    pub fn keep_within(&mut self, most: u64) {
        if self.budget.bytes > most {
            let mut stages =
                Vec::from_iter(self.budget.stages.iter().map(|(&id, &(read_at, _))| (std::cmp::Reverse(read_at), id)));
            stages.sort_unstable();
            while let Some((_, id)) = stages.pop().filter(|_| self.budget.bytes > most) {
                self.budget.forget(id);
                self.evict(id);
            }
        }
    }

    /// It stays fresh, so that edits still pass through it. The runs that made it and took it hold it too, so they go.
    fn evict(&mut self, stage: MemoId) {
        if self[stage].state != State::Fresh {
            return;
        }
        (self[stage].outcome, self[stage].is_evicted) = (Outcome::Unset, true);
        let next = self[stage]
            .readers
            .iter()
            .map(|link| link.memo)
            .filter(|&id| matches!(self[id].key.facet, Facet::Stage(_)) && self[id].state == State::Fresh);
        for id in Vec::from_iter(next.chain([stage])) {
            let is_needed = |&read: &MemoId| self[read].key.facet != Facet::Work || self[read].has_notes;
            self.link(id, &Vec::from_iter(self[id].reads.iter().map(|link| link.memo).filter(is_needed)));
        }
    }
}
