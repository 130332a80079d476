//! What an editor reads of a scene, beyond the stable API.

use super::{Node, Scene, WireEnd};
use crate::document::Slot;
use crate::eval::{Evaluator, Settings};
use crate::kind::standard::{self, PivotMode};
use crate::kind::{Role, RoleInput};
use crate::{Input, PortType, Type, Value};
use std::sync::Arc;

/// Finds a node without a lookup, for as long as [`Scene::outline`] stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeKey(pub(super) Slot);

/// One of the declared inputs of a node, as it stands.
pub struct InputState<'a> {
    /// Its declaration.
    pub input: &'a Input,
    /// What it takes on this node.
    pub value_type: Type,
    /// What it is without a wire.
    pub literal: Value,
    /// What it is on a new node.
    pub default: Value,
    /// Where its wires come from.
    pub wires: Vec<WireEnd<'a>>,
    /// The least and the most that it allows on this node.
    pub range: Option<(f64, f64)>,
    /// Whether the node's formula names it.
    pub is_named: bool,
    /// Whether the kind declares it, rather than its role.
    pub is_own: bool,
    /// Whether the runtime works it out, and refuses to have it set.
    pub is_derived: bool,
    /// Whether it has a literal of its own, which on an instance may equal the default.
    pub is_set: bool,
}

/// How long nodes took when they last ran.
#[derive(Default)]
pub struct Times(Vec<f32>);

impl Times {
    /// In seconds. A node that runs nothing itself counts what it holds.
    pub fn of(&self, node: Node) -> f32 {
        self.0.get(node.slot.index()).copied().unwrap_or_default()
    }
}

#[doc(hidden)]
impl Scene {
    /// Changes with every edit but that of a literal which a wire could override.
    pub fn outline(&self) -> u64 {
        self.outline
    }

    /// The outputs that are fields, each by its node and its name.
    pub fn field_outputs(&self) -> impl Iterator<Item = (NodeKey, &str)> {
        self.document
            .fields()
            .0
            .into_iter()
            .map(|(slot, port)| (NodeKey(slot), self.document[slot].kind.output(port).name()))
    }

    /// Every Module and Library.
    pub fn modules(&self) -> impl Iterator<Item = Node<'_>> {
        self.document.definitions().map(|slot| Node { document: &self.document, slot })
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: &self.document, slot: Slot::ROOT }
    }

    /// The node with that id. Unlike [`Scene::node`], it costs nothing to miss.
    pub fn by_id(&self, id: &str) -> Option<Node<'_>> {
        self.document.slot_of(id).map(|slot| Node { document: &self.document, slot })
    }

    pub fn by_key(&self, NodeKey(slot): NodeKey) -> Option<Node<'_>> {
        self.document.get(slot).map(|_| Node { document: &self.document, slot })
    }

    /// While this is off, whatever would run a node's body is refused as cancelled, and so nothing takes long.
    pub fn allow_bodies(&mut self, allow: bool) {
        self.evaluator.settings.runs_bodies = allow;
    }

    /// The first and the last frame that each simulation has cached.
    pub fn cached_frames(&self) -> Vec<[f64; 2]> {
        self.evaluator.recorded_frames(&self.document)
    }

    /// For use within [`Self::at`], which comes back.
    pub fn seek_quietly(&mut self, frame: f64) {
        self.evaluator.seek(frame);
    }

    /// The half of a reload that leaves the document alone. [`Edit::relink`](crate::Edit::relink) is the other.
    pub fn forget_outdated_links(&mut self) -> Vec<String> {
        let outdated = self.evaluator.outdated_links();
        for &slot in &outdated {
            self.evaluator.forget_link(slot);
        }
        outdated.iter().map(|&slot| self.document[slot].id.to_string()).collect()
    }

    /// Whether any linked file has been read.
    pub fn has_links(&self) -> bool {
        self.evaluator.has_links()
    }

    /// In place of the limit of elements that it was made with. Everything is evaluated again.
    pub fn set_element_limit(&mut self, limit: u64) {
        let host = self.host().clone().with_limit(crate::Limit::Elements, limit);
        self.evaluator = Evaluator::new(&self.document, Settings { host, ..self.evaluator.settings.clone() });
    }

    /// In place of the process's limit.
    pub fn set_cache_bytes(&mut self, most: u64) {
        self.evaluator.settings.host = self.host().clone().with_limit(crate::Limit::CacheBytes, most);
    }

    /// Starts to time bodies, which costs more than the smallest of them.
    pub fn keep_times(&mut self) {
        self.evaluator.settings.keeps_times = true;
    }

    pub fn times(&self) -> Times {
        let mut seconds = vec![0.0; self.document.capacity()];
        for slot in Vec::from_iter(self.document.subtree(Slot::ROOT)).into_iter().rev() {
            let beneath = || self.document[slot].held.iter().map(|held| seconds[held.index()]).sum();
            seconds[slot.index()] = self.evaluator.stopwatch.seconds(slot).unwrap_or_else(beneath);
        }
        Times(seconds)
    }
}

#[doc(hidden)]
impl<'a> Node<'a> {
    pub fn key(self) -> NodeKey {
        NodeKey(self.slot)
    }

    pub fn shared_id(self) -> Arc<str> {
        self.record().id.clone()
    }

    /// Its display name, or else its id.
    pub fn label(self) -> &'a str {
        self.name().unwrap_or(self.id())
    }

    pub fn canvas(self) -> Option<[f32; 2]> {
        self.record().canvas
    }

    /// Its index in its holder.
    pub fn index(self) -> Option<usize> {
        self.document.place(self.slot).map(|(_, index)| index)
    }

    pub fn held_at(self, index: usize) -> Option<Self> {
        self.record().held.get(index).map(|&slot| Self { slot, ..self })
    }

    /// Its holder, and so on up to the root.
    pub fn holders(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.holder(), |node| node.holder())
    }

    /// Itself and all beneath it, each before what it holds, but nothing beneath a node that `enter` turns down.
    pub fn walk(self, mut enter: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        let at = move |slot| Self { slot, ..self };
        self.document.subtree_entering(self.slot, move |slot| enter(at(slot))).map(at)
    }

    /// All beneath it, but nothing inside another module.
    pub fn own_nodes(self) -> impl Iterator<Item = Self> {
        self.document.own_subtree(self.slot).skip(1).map(move |slot| Self { slot, ..self })
    }

    /// Another node of its document, by id.
    pub fn other(self, id: &str) -> Option<Self> {
        self.document.slot_of(id).map(|slot| Self { slot, ..self })
    }

    /// Whether it is a Module or a Library.
    pub fn is_module(self) -> bool {
        self.record().role().is_definition()
    }

    pub fn is_library(self) -> bool {
        self.kind().links
    }

    pub fn is_instance(self) -> bool {
        matches!(self.record().role(), Role::Instance)
    }

    pub fn is_bone(self) -> bool {
        self.kind().is_bone
    }

    pub fn simulates(self) -> bool {
        self.record().role().simulates()
    }

    pub fn is_skin(self) -> bool {
        self.record().is_skin()
    }

    /// Whether it has geometry of its own.
    pub fn draws(self) -> bool {
        self.record().role().draws()
    }

    /// Whether it is a Parameter or an Output.
    pub fn makes_port(self) -> bool {
        self.record().role().makes_port()
    }

    /// The module that it stands in.
    pub fn home(self) -> Option<Self> {
        self.document.home(self.document.holder(self.slot)?).map(|slot| Self { slot, ..self })
    }

    /// The module that it is an instance of.
    pub fn module(self) -> Option<Self> {
        if !self.is_instance() {
            return None;
        }
        self.document.called_by(self.slot).map(|slot| Self { slot, ..self })
    }

    /// For each wire that leaves it: the node and the input that it enters, and the output.
    pub fn readers(self) -> impl Iterator<Item = (Self, &'a str, &'a str)> {
        self.document.wires_from(self.slot).map(move |(slot, wire)| {
            let reader = Self { slot, ..self };
            (reader, reader.kind().input(wire.input).name(), self.kind().output(wire.output).name())
        })
    }

    /// Whether that input takes wired geometry where it stands in the world.
    pub fn reads_placed(self, input: &str) -> bool {
        self.kind().find_input(input).is_ok_and(|port| self.record().reads_placed(port))
    }

    pub fn is_placed(self) -> bool {
        self.record().role().is_placed()
    }

    pub fn has_pivot(self) -> bool {
        self.record().role().is_pivoted()
    }

    /// The name of the input that each wire enters, and the output that it leaves.
    pub fn wires(self) -> impl Iterator<Item = (&'a str, WireEnd<'a>)> {
        let record = self.record();
        record.wires.iter().map(move |wire| (record.kind.input(wire.input).name(), self.end(wire.from, wire.output)))
    }

    /// What an input is without a wire. `None` if there is no such input, or it is of another type.
    pub fn literal<T: PortType>(self, input: &str) -> Option<T> {
        self.input_state(input)?.literal.to()
    }

    /// The inputs that have a literal of their own, by their numbers, which mean nothing else.
    pub fn literals(self) -> impl Iterator<Item = (u32, &'a Value)> {
        self.record().literals.iter().map(|(port, value)| (port.0, value))
    }

    pub fn input_states(self) -> impl Iterator<Item = InputState<'a>> {
        self.kind().input_ids().map(move |port| self.state_of(port))
    }

    pub fn input_state(self, name: &str) -> Option<InputState<'a>> {
        self.kind().input_ids().find(|&port| self.kind().input(port).answers_to(name)).map(|port| self.state_of(port))
    }

    fn state_of(self, port: crate::kind::PortId) -> InputState<'a> {
        let record = self.record();
        InputState {
            input: record.kind.input(port),
            value_type: record.input_type(port),
            literal: record.literal(port),
            default: record.default(port),
            wires: record.wires_into(port).iter().map(|wire| self.end(wire.from, wire.output)).collect(),
            range: match record.parameter_range() {
                Some(range) if port == record.port(RoleInput::Value) => Some(range),
                _ => record.kind.input(port).range(),
            },
            is_named: record.kind.naming.is_some() && record.kind.input(port).origin.is_some(),
            is_own: port.own_index().is_some(),
            is_set: record.stored_literal(port).is_some(),
            is_derived: port == standard::PIVOT && record.pivot_mode() != Some(PivotMode::Custom),
        }
    }
}
