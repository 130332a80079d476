use super::Slot;
use std::collections::BTreeMap;

/// The wires, indexed by the node that they leave.
#[derive(Clone, Debug, Default)]
pub struct Readers {
    /// How many wires run from one node to another.
    pairs: BTreeMap<(Slot, Slot), u32>,
    leaving: Vec<u32>,
}

impl Readers {
    pub fn add(&mut self, from: Slot, reader: Slot) {
        *self.pairs.entry((from, reader)).or_default() += 1;
        if self.leaving.len() <= from.index() {
            self.leaving.resize(from.index() + 1, 0);
        }
        self.leaving[from.index()] += 1;
    }

    pub fn remove(&mut self, from: Slot, reader: Slot) {
        if let Some(count @ 2..) = self.pairs.remove(&(from, reader)) {
            self.pairs.insert((from, reader), count - 1);
        }
        self.leaving[from.index()] -= 1;
    }

    pub fn any(&self, from: Slot) -> bool {
        self.leaving.get(from.index()).is_some_and(|&count| count > 0)
    }

    pub fn of(&self, from: Slot) -> impl Iterator<Item = Slot> {
        // Most nodes feed none, and spare the search.
        let pairs = if self.any(from) {
            self.pairs.range((from, Slot(0))..=(from, Slot(u32::MAX)))
        } else {
            Default::default()
        };
        pairs.map(|((_, reader), _)| *reader)
    }

    /// Each pair of nodes that wires join, as (from, reader).
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = (Slot, Slot)> {
        self.pairs.keys().copied()
    }
}
