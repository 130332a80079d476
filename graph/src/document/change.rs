//! The primitive edits that every command reduces to. One log of them drives undo, rollback and invalidation.

use super::{Document, NodeRecord, Slot, Wire};
use crate::kind::PortId;
use crate::{Kind, Value};
use std::mem::swap;
use std::sync::Arc;

/// An edit of one node. Making it swaps its contents with the document's, which turns it into its own inverse.
#[derive(Clone, Debug)]
pub struct Change {
    pub slot: Slot,
    pub part: Swap,
}

#[derive(Clone, Debug)]
pub enum Swap {
    /// Creates or deletes a node that has no wires, holds nothing and is not held.
    Node(Option<Box<NodeRecord>>),
    /// Changes the kind of a node that uses no port which the two kinds differ in.
    Kind(Arc<Kind>),
    Name(Option<Arc<str>>),
    Canvas(Option<[f32; 2]>),
    Literal(PortId, Option<Value>),
    /// Replaces the wires into an input from the one at index `from` on.
    Wires {
        port: PortId,
        from: usize,
        wires: Vec<Wire>,
    },
    /// Replaces `count` held nodes from index `at` on with `nodes`.
    Held {
        at: usize,
        count: usize,
        nodes: Vec<Slot>,
    },
}

impl Swap {
    fn exchange(&mut self, record: &mut Option<NodeRecord>) {
        match (self, record) {
            (Self::Node(node), record) => {
                *node = std::mem::replace(record, node.take().map(|node| *node)).map(Box::new)
            }
            (_, None) => {}
            (Self::Kind(kind), Some(record)) => swap(kind, &mut record.kind),
            (Self::Name(name), Some(record)) => swap(name, &mut record.name),
            (Self::Canvas(position), Some(record)) => swap(position, &mut record.canvas),
            (Self::Literal(port, value), Some(NodeRecord { literals, .. })) => {
                let at = literals.partition_point(|(own, _)| own < port);
                let is_set = literals.get(at).is_some_and(|(own, _)| own == port);
                let old = if is_set { Some(literals.remove(at).1) } else { None };
                if let Some(new) = std::mem::replace(value, old) {
                    literals.reserve_exact(1);
                    literals.insert(at, (*port, new));
                }
            }
            (Self::Wires { port, from, wires }, Some(record)) => {
                let all = record.wire_range(*port);
                *wires = record.wires.splice(all.start + *from..all.end, std::mem::take(wires)).collect();
            }
            (Self::Held { at, count, nodes }, Some(NodeRecord { held, .. })) => {
                let old = held.drain(*at..*at + *count).collect();
                if let [only] = nodes[..] {
                    held.insert(*at, only);
                } else if !nodes.is_empty() {
                    let rest = held.split_off(*at);
                    held.extend(nodes.iter().chain(&rest));
                }
                *count = std::mem::replace(nodes, old).len();
            }
        }
    }
}

impl Document {
    /// Makes the change, keeps the derived indices in step, and leaves the inverse in `change`.
    pub fn make(&mut self, change: &mut Change) {
        let slot = change.slot;
        if self.records.len() <= slot.index() {
            self.records.resize(slot.index() + 1, None);
            self.holders.resize(slot.index() + 1, None);
        }
        match &change.part {
            Swap::Node(Some(record)) => {
                self.slots.insert(record.id.clone(), slot);
                if record.kind.can_start_field() {
                    self.lifted.insert(slot);
                }
                if record.role().is_definition() {
                    self.definitions.insert(slot);
                }
            }
            Swap::Kind(kind) if kind.can_start_field() => {
                self.lifted.insert(slot);
            }
            Swap::Wires { wires, .. } => {
                for wire in wires {
                    self.readers.add(wire.from, slot);
                }
            }
            _ => {}
        }
        change.part.exchange(&mut self.records[slot.index()]);
        match &change.part {
            Swap::Node(Some(record)) => {
                self.slots.remove(&record.id);
                self.vacant.insert(slot);
                self.definitions.remove(&slot);
                self.lifted.remove(&slot);
            }
            Swap::Node(None) => {
                self.vacant.remove(&slot);
            }
            Swap::Wires { wires, .. } => {
                for wire in wires {
                    self.readers.remove(wire.from, slot);
                }
            }
            Swap::Held { at, count, nodes } => {
                for left in nodes {
                    self.holders[left.index()] = None;
                }
                for entered in self.records[slot.index()].iter().flat_map(|record| record.held.range(*at..at + count)) {
                    self.holders[entered.index()] = Some(slot);
                }
            }
            _ => {}
        }
    }

    /// About what a change that has been made keeps alive, beyond what the document has now.
    pub fn bytes_kept_by(&self, Change { slot, part }: &Change) -> u64 {
        let contents = match part {
            Swap::Node(Some(record)) => {
                let literals = record.literals.iter().map(|(_, value)| value.bytes_beside(None));
                size_of::<NodeRecord>() as u64 + literals.sum::<u64>()
            }
            Swap::Literal(port, Some(value)) => {
                value.bytes_beside(self.get(*slot).and_then(|record| record.stored_literal(*port)))
            }
            Swap::Wires { wires, .. } => size_of_val(&**wires) as u64,
            Swap::Held { nodes, .. } => size_of_val(&**nodes) as u64,
            _ => 0,
        };
        size_of::<Change>() as u64 + contents
    }

    /// Whether undoing this log would leave the document as it is.
    pub fn is_unchanged_by(&self, log: &[Change]) -> bool {
        let mut by_node: Vec<&Change> = log.iter().rev().collect();
        by_node.sort_by_key(|change| change.slot);
        by_node.chunk_by(|a, b| a.slot == b.slot).all(|changes| {
            // Commands skip changes that do nothing, so it takes two to cancel out.
            if changes.len() == 1 {
                return false;
            }
            let now = &self.records[changes[0].slot.index()];
            let mut before = now.clone();
            for change in changes {
                change.part.clone().exchange(&mut before);
            }
            before == *now
        })
    }
}
