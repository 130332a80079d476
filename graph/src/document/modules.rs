//! Which definition a node is inside, and what follows from that.

use super::{Document, NodeRecord, Slot, Wire};
use crate::kind::interface::Interface;
use crate::kind::{Kind, RoleInput};
use crate::{Error, Result, Type, Value};
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Finds the nearest definition at or above nodes, and walks no stretch of the tree twice.
pub struct Homes<'a> {
    document: &'a Document,
    known: FxHashMap<Slot, Option<Slot>>,
}

impl<'a> Homes<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, known: FxHashMap::default() }
    }

    pub fn of(&mut self, slot: Slot) -> Option<Slot> {
        let document = self.document;
        let is_open = |above: &Slot| !self.known.contains_key(above) && !document[*above].role().is_definition();
        let path = Vec::from_iter(document.upward(slot).take_while(is_open));
        let end = path.last().map_or(Some(slot), |&last| document.holder(last));
        let home = end.and_then(|end| self.known.get(&end).copied().unwrap_or(Some(end)));
        self.known.extend(path.into_iter().map(|slot| (slot, home)));
        home
    }

    /// The definition that a node stands in. For a definition, that is the one around it.
    pub fn around(&mut self, slot: Slot) -> Option<Slot> {
        self.of(self.document.holder(slot)?)
    }

    /// Refuses a wire that would carry a value out of a definition.
    pub fn check_wire(&mut self, reader: Slot, wire: Wire) -> Result<()> {
        let document = self.document;
        let is_call = document[reader].calls_by(wire) && document[wire.from].role().is_definition();
        if is_call {
            return Ok(());
        }
        let Some(home) = self.around(wire.from) else { return Ok(()) };
        let mut inside = self.of(reader);
        while let Some(definition) = inside.filter(|&definition| definition != home) {
            inside = self.around(definition);
        }
        inside.map(drop).ok_or_else(|| {
            Error::refused(format_args!(
                "{} is inside the module `{}` and {} is not; values leave a module through an Output",
                document[wire.from].output_path(wire.output),
                document[home].id,
                document[reader].input_path(wire.input),
            ))
        })
    }
}

impl NodeRecord {
    /// Whether that wire into it says which definition it uses.
    pub fn calls_by(&self, wire: Wire) -> bool {
        wire.input == self.port(RoleInput::Module)
    }
}

impl Document {
    pub fn has_definitions(&self) -> bool {
        !self.definitions.is_empty()
    }

    pub fn definitions(&self) -> impl Iterator<Item = Slot> {
        self.definitions.iter().copied()
    }

    /// The nearest definition at or above a node.
    pub fn home(&self, slot: Slot) -> Option<Slot> {
        self.definitions.first()?;
        self.upward(slot).find(|&above| self[above].role().is_definition())
    }

    /// The definition that an instance draws, or that a modifier has its ports from.
    pub fn called_by(&self, instance: Slot) -> Option<Slot> {
        let record = &self[instance];
        let wire = record.wires.iter().find(|wire| record.calls_by(**wire))?;
        if self[wire.from].role().is_definition() { Some(wire.from) } else { None }
    }

    pub fn instances_of(&self, definition: Slot) -> impl Iterator<Item = Slot> {
        self.wires_from(definition).filter(|(reader, wire)| self[*reader].calls_by(*wire)).map(|(reader, _)| reader)
    }

    /// The node and all beneath it, but nothing inside another definition.
    pub fn own_subtree(&self, top: Slot) -> impl Iterator<Item = Slot> {
        self.subtree_entering(top, move |slot| slot == top || !self[slot].role().is_definition())
    }

    /// The parameters and outputs of a definition, in the order of the tree.
    pub fn port_nodes(&self, definition: Slot) -> impl Iterator<Item = Slot> {
        self.own_subtree(definition).filter(|&slot| self[slot].role().makes_port())
    }

    pub fn interface(&self, definition: Slot) -> Result<Interface> {
        Interface::of(self.port_nodes(definition).map(|slot| &self[slot]))
    }

    /// Of the arguments of a modifier, those that it gives to the parameters of its module, as (label, type, value).
    pub fn given_parameters(&self, modifier: Slot, arguments: &[Value]) -> Vec<(Arc<str>, Type, Value)> {
        let node = &self[modifier];
        let given = node.kind.own_input_ids().zip(arguments).filter(|(port, _)| node.is_given(*port));
        let labelled = given.filter_map(|(port, value)| {
            let parameter = self.slot_of(node.kind.input(port).origin.as_ref()?)?;
            Some((self[parameter].label(), node.input_type(port), value.clone()))
        });
        labelled.collect()
    }

    /// The kind that an instance must have, with the ports of its definition.
    pub fn fitting_kind(&self, instance: Slot) -> Result<Arc<Kind>> {
        let interface = self.called_by(instance).map(|definition| self.interface(definition)).transpose()?;
        Ok(self[instance].kind.fitted(interface.unwrap_or_default()))
    }

    /// For each definition that repeats itself, one definition that stands for all that take part with it.
    pub fn recursions(&self) -> FxHashMap<Slot, Slot> {
        let mut calls = DiGraph::<Slot, ()>::new();
        let mut homes = Homes::new(self);
        let indices: FxHashMap<_, _> = self.definitions().map(|slot| (slot, calls.add_node(slot))).collect();
        for called in self.definitions() {
            for caller in self.instances_of(called).filter_map(|instance| homes.around(instance)) {
                calls.add_edge(indices[&caller], indices[&called], ());
            }
        }
        let mut leaders = FxHashMap::default();
        for component in petgraph::algo::kosaraju_scc(&calls) {
            if component.len() > 1 || calls.contains_edge(component[0], component[0]) {
                let members = component.iter().map(|&index| calls[index]);
                let leader = members.clone().min().unwrap_or(Slot::ROOT);
                leaders.extend(members.map(|member| (member, leader)));
            }
        }
        leaders
    }

    pub(super) fn module_problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(self.definitions().filter_map(|slot| self.interface(slot).err()));
        if !self.definitions().eq(self.iter().filter(|(_, node)| node.role().is_definition()).map(|(slot, _)| slot)) {
            problems.push(Error::refused("the index of modules disagrees with the nodes"));
        }
        let mut homes = Homes::new(self);
        let mut fitting = FxHashMap::default();
        for (slot, node) in self.iter() {
            problems.extend(node.wires.iter().filter_map(|&wire| homes.check_wire(slot, wire).err()));
            if node.kind.has_module_ports()
                && let Ok(kind) = fitting
                    .entry((self.called_by(slot), Arc::as_ptr(node.kind.base())))
                    .or_insert_with(|| self.fitting_kind(slot))
                && !node.kind.is_like(kind)
            {
                problems.push(Error::refused(format_args!("the ports of `{}` are not those of its module", node.id)));
            }
        }
        problems.iter().map(Error::to_string).collect()
    }
}
