//! Reading the structure: the tree and the ports, as two views of the same records.

use super::Scene;
use crate::document::{Document, NodeRecord, Slot};
use crate::kind::{PortId, standard};
use crate::{Kind, Result, Type};

/// A view of one node.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) document: &'a Document,
    pub(super) slot: Slot,
}

/// An input of a node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputPort<'a> {
    /// What commands call it.
    pub name: String,
    /// What it takes.
    pub value_type: Type,
    /// Where its wires come from. Only a list has more than one.
    pub wires: Vec<WireEnd<'a>>,
    /// Whether it is one of `Input0`, `Input1`, …, the last of which is the spare.
    pub nests: bool,
}

/// The output that a wire leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WireEnd<'a> {
    /// The id of the node.
    pub node: &'a str,
    /// The name of the output.
    pub output: &'a str,
}

/// An output of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputPort<'a> {
    /// What commands call it.
    pub name: &'a str,
    /// What it gives.
    pub value_type: Type,
}

impl Scene {
    /// The node with that id, or else the only one with that display name.
    pub fn node(&self, node: &str) -> Result<Node<'_>> {
        Ok(Node { document: &self.document, slot: self.document.find(node)? })
    }

    /// Every node from the root down, each before what it holds.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.document.subtree(Slot::ROOT).map(|slot| Node { document: &self.document, slot })
    }
}

impl<'a> Node<'a> {
    pub(super) fn record(self) -> &'a NodeRecord {
        &self.document[self.slot]
    }

    pub(super) fn end(self, slot: Slot, output: PortId) -> WireEnd<'a> {
        WireEnd { node: &self.document[slot].id, output: self.document[slot].kind.output(output).name() }
    }

    /// Its id, which never changes.
    pub fn id(self) -> &'a str {
        &self.record().id
    }

    /// Its display name.
    pub fn name(self) -> Option<&'a str> {
        self.record().name.as_deref()
    }

    /// Its kind.
    pub fn kind(self) -> &'a Kind {
        &self.record().kind
    }

    /// The node that holds it. Only the root has none.
    pub fn holder(self) -> Option<Self> {
        self.document.holder(self.slot).map(|slot| Self { slot, ..self })
    }

    /// What it holds, in order.
    pub fn held(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.record().held.iter().map(move |&slot| Self { slot, ..self })
    }

    /// The type of one of its kind's inputs on this node.
    pub fn input_type(self, input: &str) -> Result<Type> {
        Ok(self.record().input_type(self.kind().find_input(input).map_err(|error| error.at(self.id()))?))
    }

    /// The inputs of its kind, then one for each held node, then the spare.
    pub fn inputs(self) -> impl Iterator<Item = InputPort<'a>> {
        let record = self.record();

        let declared = record.kind.input_ids().map(move |port| InputPort {
            name: record.kind.input(port).name().into(),
            value_type: record.input_type(port),
            wires: record.wires_into(port).iter().map(|wire| self.end(wire.from, wire.output)).collect(),
            nests: false,
        });
        let nesting = (0..record.held.len() + usize::from(record.role().holds())).map(move |index| InputPort {
            name: format!("Input{index}"),
            value_type: Type::Object,
            wires: record.held.get(index).map(|&held| self.end(held, standard::OBJECT)).into_iter().collect(),
            nests: true,
        });
        declared.chain(nesting)
    }

    /// Its outputs.
    pub fn outputs(self) -> impl Iterator<Item = OutputPort<'a>> {
        let record = self.record();
        record
            .kind
            .output_ids()
            .map(|port| OutputPort { name: record.kind.output(port).name(), value_type: record.output_type(port) })
    }
}
