//! Nodes that were refused for want of memory. That is no fact of the document, so any edit gives them another try.

use crate::document::{Document, Slot};
use crate::eval::Evaluator;
use crate::eval::engine::Facts;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Shortage {
    nodes: BTreeSet<Slot>,
    /// How many edits there had been at the last try.
    tried_after: u64,
}

impl Shortage {
    pub fn add(&mut self, node: Slot) {
        self.nodes.insert(node);
    }

    pub fn first(&self) -> Option<Slot> {
        self.nodes.first().copied()
    }
}

impl Evaluator {
    pub(super) fn retry_for_memory(&mut self, document: &Document) {
        let shortage = &mut self.cache.shortage;
        let is_due = std::mem::replace(&mut shortage.tried_after, self.cache.edits) != self.cache.edits;
        if !is_due || shortage.nodes.is_empty() {
            return;
        }
        for node in std::mem::take(&mut shortage.nodes) {
            self.cache.touch(node, Facts::OWN);
        }
        // What the edits have freed must be gone before the try.
        self.cache.collect_garbage(|slot| document.get(slot).is_some());
    }
}
