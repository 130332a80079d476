//! Checking a document's invariants from scratch.

use super::{Document, Slot};
use std::collections::BTreeSet;

impl Document {
    /// Everything that is wrong with the structure, the derived indices and the types. Commands keep this empty.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = self.nesting_problems();
        let mut pairs = BTreeSet::new();
        for (slot, node) in self.iter() {
            if self.slot_of(&node.id) != Some(slot) {
                problems.push(format!("the id `{}` does not lead to its node", node.id));
            }
            for (port, value) in &node.literals {
                if node.admit(*port, value.clone()).ok().flatten().as_ref() != Some(value) {
                    problems.push(format!("{} stores a literal that it would not admit", node.input_path(*port)));
                }
            }
            for wire in &node.wires {
                pairs.insert((wire.from, slot));
                match self.get(wire.from) {
                    Some(_) => problems.extend(self.check_wire(slot, *wire).err().map(|error| error.to_string())),
                    None => problems.push(format!("{} is wired from a removed node", node.input_path(wire.input))),
                }
            }
        }
        if !self.readers.pairs().eq(pairs) {
            problems.push("the index of readers disagrees with the wires".into());
        }
        if problems.is_empty() {
            problems = self.module_problems();
            problems.extend(self.check_fields().err().map(|error| error.to_string()));
            problems.extend(self.check_loops().err().map(|error| error.to_string()));
        }
        problems
    }

    fn nesting_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        let mut reached = vec![false; self.capacity()];
        let mut waiting = vec![Slot::ROOT];
        reached[Slot::ROOT.index()] = true;
        while let Some(slot) = waiting.pop() {
            let holder = &self[slot];
            if !holder.role().holds() && !holder.held.is_empty() {
                problems.push(format!("`{}` is a value node, yet holds others", holder.id));
            }
            for &held in &holder.held {
                match self.get(held) {
                    None => problems.push(format!("`{}` holds a removed node", holder.id)),
                    Some(node)
                        if std::mem::replace(&mut reached[held.index()], true) || self.holder(held) != Some(slot) =>
                    {
                        problems.push(format!("`{}` does not have exactly one holder", node.id));
                    }
                    Some(_) => waiting.push(held),
                }
            }
        }
        let stray = self.iter().filter(|(slot, _)| !reached[slot.index()]);
        problems.extend(stray.map(|(_, node)| format!("`{}` cannot be reached from the root", node.id)));
        problems
    }
}
