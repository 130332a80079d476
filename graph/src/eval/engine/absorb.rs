//! Dropping the results of an invocation as soon as it has answered, so that a long loop takes the memory of one round.
//!
//! The reader takes over all that those results have read and noted, so edits still reach it.

use super::{Cache, MemoId, Query};
use rustc_hash::FxHashSet;

/// About what a memo takes, with its key and its edges.
const BYTES_IN_A_MEMO: u64 = 256;

/// The memos behind some reads, each once and in the order in which they were read.
pub struct Behind {
    /// How many of the query's reads come before them.
    first: usize,
    memos: Vec<MemoId>,
    /// Those among them that are for other invocations than the query's own. The walk goes through these alone.
    private: FxHashSet<MemoId>,
}

impl Behind {
    /// What absorbing them could free.
    pub fn bytes(&self, cache: &Cache) -> u64 {
        self.private.iter().map(|&id| BYTES_IN_A_MEMO + cache[id].outcome.own_bytes()).sum()
    }
}

impl Query<'_> {
    /// What lies behind the reads from the `first` on.
    pub fn behind_reads(&self, first: usize) -> Behind {
        let mut behind = Behind { first, memos: Vec::new(), private: FxHashSet::default() };
        let mut seen = FxHashSet::default();
        let mut waiting = Vec::from_iter(self.dependencies.reads[first..].iter().rev().copied());
        while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            behind.memos.push(id);
            let context = self.cache[id].key.context;
            if context != self.key.context && self.cache.contexts[context].invocation.is_some() {
                behind.private.insert(id);
                waiting.extend(self.cache[id].reads.iter().rev().map(|edge| edge.memo));
            }
        }
        behind
    }

    /// Reads what the private memos have read in their place, and drops those that have no other reader.
    pub fn absorb(&mut self, Behind { first, memos, private }: Behind) -> Option<()> {
        let tops = self.dependencies.reads.split_off(first);
        for id in memos {
            if private.contains(&id) {
                self.watch(self.cache[id].key.slot, self.cache[id].facts);
                self.dependencies.notes.extend(self.cache.notes.get(&id).into_iter().flatten().cloned());
            } else {
                self.dependencies.reads.push(id);
            }
        }
        self.ready()?;
        self.cache.discard(tops, &private);
        Some(())
    }
}
