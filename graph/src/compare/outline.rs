//! A document by ids and names, so that its parts mean the same in another version of it.

use crate::document::{Document, NodeRecord};
use crate::kind::{PortId, Role, RoleInput};
use crate::{Binding, Kind, Value};
use std::collections::BTreeMap;
use std::sync::Arc;

pub type Id = Arc<str>;

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Port {
    Named(Arc<str>),
    /// The one that an instance has from this Parameter or Output, whatever its label.
    Of(Id),
}

impl Port {
    pub fn of_input(kind: &Arc<Kind>, port: PortId) -> Self {
        match &kind.input(port).origin {
            Some(origin) if kind.has_module_ports() => Self::Of(origin.clone()),
            // A parameter may have taken the declared name.
            None => Self::Named(kind.base().input(port).name().into()),
            Some(_) => Self::Named(kind.input(port).name().into()),
        }
    }

    fn of_output(kind: &Kind, port: PortId) -> Self {
        let output = kind.output(port);
        output.origin.clone().map_or_else(|| Self::Named(output.name().into()), Self::Of)
    }

    pub fn origin(&self) -> Option<&Id> {
        if let Self::Of(origin) = self { Some(origin) } else { None }
    }
}

/// Where a wire starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct End {
    pub node: Id,
    pub output: Port,
}

impl End {
    pub fn needs(&self) -> impl Iterator<Item = &Id> {
        [&self.node].into_iter().chain(self.output.origin())
    }
}

/// What one input is given. It changes as a whole, since a wire overrides the literal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Given {
    pub literal: Option<Value>,
    pub wires: Vec<End>,
}

pub static NOTHING: Given = Given { literal: None, wires: Vec::new() };

/// One node.
#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Arc<Kind>,
    pub name: Option<Arc<str>>,
    pub canvas: Option<[f32; 2]>,
    /// `None` for the root alone.
    pub holder: Option<Id>,
    /// Those that are given anything.
    pub inputs: Vec<(Port, Given)>,
}

impl Entry {
    pub fn given(&self, port: &Port) -> &Given {
        self.inputs.iter().find(|(own, _)| own == port).map_or(&NOTHING, |(_, given)| given)
    }

    pub fn give(&mut self, port: &Port, given: Given) {
        self.inputs.retain(|(own, _)| own != port);
        if given != NOTHING {
            self.inputs.push((port.clone(), given));
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind.role, Role::Unknown)
    }

    pub fn has_kind_of(&self, other: &Self) -> bool {
        self.kind.name() == other.kind.name() && self.is_unknown() == other.is_unknown()
    }

    /// Whether they differ at most in where they stand, in the tree and on the canvas.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.has_kind_of(other) && self.name == other.name && differing_ports(self, other).is_empty()
    }

    /// Whether its role brings that input, so that another kind may have it too.
    pub fn is_standard(&self, port: &Port) -> bool {
        let mut standard = self.kind.input_ids().filter(|input| input.own_index().is_none());
        standard.any(|input| matches!(port, Port::Named(name) if **name == *self.kind.input(input).name()))
    }

    /// The input that the runtime reads for that purpose, which its role must have.
    pub fn port(&self, purpose: RoleInput) -> Port {
        Port::of_input(&self.kind, self.kind.port(purpose))
    }

    /// The label that a parameter or an output spells out. Without one it goes by its id.
    pub fn own_label(&self) -> Option<&str> {
        if !self.kind.role.makes_port() {
            return None;
        }
        match &self.given(&self.port(RoleInput::Label)).literal {
            Some(Value::Text(label)) if !label.trim().is_empty() => Some(label.trim()),
            _ => None,
        }
    }

    /// The bones of a skin, if that is the input that lists them.
    pub fn bindings(&self, port: &Port) -> Vec<Binding> {
        if !matches!(self.kind.role, Role::Skin(_)) || *port != self.port(RoleInput::Bindings) {
            return Vec::new();
        }
        self.given(port).literal.as_ref().and_then(Value::to).unwrap_or_default()
    }

    /// The nodes without which that input could not be written.
    pub fn needs<'a>(&'a self, port: &'a Port) -> impl Iterator<Item = &'a Id> {
        port.origin().into_iter().chain(self.given(port).wires.iter().flat_map(End::needs))
    }

    /// The same, of all its inputs and its place.
    pub fn all_needs(&self) -> impl Iterator<Item = &Id> {
        self.holder.iter().chain(self.inputs.iter().flat_map(|(port, _)| self.needs(port)))
    }

    /// What removing those nodes leaves of an input.
    pub fn given_without(&self, port: &Port, is_gone: impl Fn(&str) -> bool) -> Given {
        if port.origin().is_some_and(|origin| is_gone(origin)) {
            return Given::default();
        }
        let mut given = self.given(port).clone();
        given.wires.retain(|end| !end.needs().any(|id| is_gone(id)));
        let mut bindings = self.bindings(port);
        if bindings.iter().any(|binding| is_gone(&binding.bone)) {
            for binding in bindings.iter_mut().filter(|binding| is_gone(&binding.bone)) {
                binding.bone += " (removed)";
            }
            given.literal = Some(bindings.into());
        }
        given
    }
}

/// The inputs that are given otherwise in one than in the other.
pub fn differing_ports<'a>(one: &'a Entry, other: &'a Entry) -> Vec<&'a Port> {
    let changed = one.inputs.iter().filter(|(port, given)| given != other.given(port));
    let added = other.inputs.iter().filter(|(port, _)| *one.given(port) == NOTHING);
    changed.chain(added).map(|(port, _)| port).collect()
}

pub type Entries = BTreeMap<Id, Entry>;

pub struct Outline {
    pub entries: Entries,
    /// Of the nodes that hold any.
    pub held: BTreeMap<Id, Vec<Id>>,
}

impl Outline {
    pub fn of(document: &Document) -> Self {
        let id_of = |slot| document[slot].id.clone();
        let entries = document.iter().map(|(slot, record)| {
            let entry = Entry {
                kind: record.kind.clone(),
                name: record.name.clone(),
                canvas: record.canvas,
                holder: document.holder(slot).map(id_of),
                inputs: inputs_of(document, record),
            };
            (record.id.clone(), entry)
        });
        let holders = document.iter().filter(|(_, record)| !record.held.is_empty());
        let held = holders.map(|(_, record)| (record.id.clone(), record.held.iter().copied().map(id_of).collect()));
        Self { entries: entries.collect(), held: held.collect() }
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.entries.get(id)
    }

    pub fn has(&self, id: &str) -> bool {
        self.entries.contains_key(id)
    }

    pub fn held_by(&self, id: &str) -> &[Id] {
        self.held.get(id).map_or(&[], Vec::as_slice)
    }

    /// What a port is called here.
    pub fn name_of<'a>(&'a self, port: &'a Port) -> &'a str {
        match port {
            Port::Named(name) => name,
            Port::Of(origin) => self.get(origin).and_then(Entry::own_label).unwrap_or(origin),
        }
    }

    /// The definition that a node stands in.
    pub fn home(&self, id: &str) -> Option<&Id> {
        let holder_of = |id: &str| self.get(id)?.holder.as_ref();
        let mut above = std::iter::successors(holder_of(id), |id| holder_of(id));
        above.find(|id| self.entries[*id].kind.role.is_definition())
    }
}

fn inputs_of(document: &Document, record: &NodeRecord) -> Vec<(Port, Given)> {
    let given = record.kind.input_ids().filter(|&port| record.is_given(port)).map(|port| {
        let wires = record.wires_into(port).iter().map(|wire| {
            let from = &document[wire.from];
            End { node: from.id.clone(), output: Port::of_output(&from.kind, wire.output) }
        });
        let given = Given { literal: record.stored_literal(port).cloned(), wires: wires.collect() };
        (Port::of_input(&record.kind, port), given)
    });
    let mut inputs = Vec::from_iter(given);
    inputs.shrink_to_fit();
    inputs
}
