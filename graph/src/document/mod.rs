//! The document: a table of nodes, and the indices derived from it.

mod change;
mod consistency;
mod fields;
mod modules;
mod readers;
mod record;

pub use change::{Change, Swap};

pub use modules::Homes;

pub use record::{NodeRecord, Wire};

use crate::error::not_found;
use crate::kind::{ModuleUse, PortId, Role, standard};
use crate::{Error, Kind, Result, Type};
use readers::Readers;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The id of the root of every document.
pub const ROOT: &str = "scene";

/// A node's place in the table. Undo puts a node back into the slot that it had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    records: Vec<Option<NodeRecord>>,
    // All the rest is derived from the records.
    slots: FxHashMap<Arc<str>, Slot>,
    holders: Vec<Option<Slot>>,
    readers: Readers,
    vacant: BTreeSet<Slot>,
    definitions: BTreeSet<Slot>,
    /// The nodes that can be where a field starts.
    lifted: BTreeSet<Slot>,
}

impl Default for Document {
    fn default() -> Self {
        Self::from_records(vec![NodeRecord::new(ROOT.into(), Kind::root().clone())])
    }
}

impl std::ops::Index<Slot> for Document {
    type Output = NodeRecord;

    fn index(&self, slot: Slot) -> &NodeRecord {
        self.get(slot).expect("wires and held lists name live nodes only")
    }
}

impl Document {
    /// Derives the indices. Each record's slot is its position, and the root comes first.
    pub fn from_records(records: Vec<NodeRecord>) -> Self {
        let mut holders = vec![None; records.len()];
        let mut readers = Readers::default();
        let numbered = || (0..).map(Slot).zip(&records);
        for (slot, record) in numbered() {
            for held in &record.held {
                holders[held.index()] = Some(slot);
            }
            for wire in &record.wires {
                readers.add(wire.from, slot);
            }
        }
        let slots = numbered().map(|(slot, record)| (record.id.clone(), slot)).collect();
        let definitions =
            numbered().filter(|(_, record)| record.role().is_definition()).map(|(slot, _)| slot).collect();
        let lifted = numbered().filter(|(_, record)| record.kind.can_start_field()).map(|(slot, _)| slot).collect();
        let records = records.into_iter().map(Some).collect();
        Self { records, slots, holders, readers, vacant: BTreeSet::new(), definitions, lifted }
    }

    pub fn get(&self, slot: Slot) -> Option<&NodeRecord> {
        self.records.get(slot.index())?.as_ref()
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// One more than the highest slot ever used.
    pub fn capacity(&self) -> usize {
        self.records.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, &NodeRecord)> {
        (0..).map(Slot).zip(&self.records).filter_map(|(slot, record)| Some((slot, record.as_ref()?)))
    }

    pub fn vacant_slot(&self) -> Slot {
        self.vacant.first().copied().unwrap_or(Slot(self.records.len() as u32))
    }

    pub fn slot_of(&self, id: &str) -> Option<Slot> {
        self.slots.get(id).copied()
    }

    /// The node with that id, or else the only one with that display name.
    pub fn find(&self, node: &str) -> Result<Slot> {
        if let Some(slot) = self.slot_of(node) {
            return Ok(slot);
        }
        let mut named = self.iter().filter(|(_, record)| record.name.as_deref() == Some(node));
        match (named.next(), named.next()) {
            (Some((slot, _)), None) => Ok(slot),
            (Some((_, a)), Some((_, b))) => Err(Error::refused(format_args!(
                "several nodes are named `{node}`; give an id, such as `{}` or `{}`",
                a.id, b.id
            ))),
            (None, _) => Err(not_found("no node", node, self.slots.keys().map(|id| &**id))),
        }
    }

    /// `stem`, or `stem` with a number after it, that no node has as its id.
    pub fn free_id(&self, stem: &str) -> String {
        let numbered = |number: u64| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") };
        let is_taken = |number| self.slot_of(&numbered(number)).is_some();
        // Bisecting keeps a million nodes of one name from costing a million tries each.
        let mut taken = 0;
        let mut free = 1;
        while is_taken(free) {
            taken = free;
            free *= 2;
        }
        while free - taken > 1 {
            let middle = u64::midpoint(taken, free);
            if is_taken(middle) {
                taken = middle;
            } else {
                free = middle;
            }
        }
        numbered(free)
    }

    pub fn holder(&self, slot: Slot) -> Option<Slot> {
        self.holders[slot.index()]
    }

    /// The node's holder, and its index there.
    pub fn place(&self, slot: Slot) -> Option<(Slot, usize)> {
        let holder = self.holder(slot)?;
        let held = &self[holder].held;
        // Scripts mostly take from one end of a list.
        let from_both_ends = (0..held.len()).flat_map(|step| [step, held.len() - 1 - step]);
        from_both_ends.into_iter().find(|&index| held[index] == slot).map(|index| (holder, index))
    }

    /// The node, its holder, and so on up to the root.
    pub fn upward(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |&slot| self.holder(slot))
    }

    /// The node and all beneath it, each before what it holds.
    pub fn subtree(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.subtree_entering(slot, |_| true)
    }

    /// The same, without what is beneath the nodes that `enter` turns down.
    pub fn subtree_entering(&self, slot: Slot, mut enter: impl FnMut(Slot) -> bool) -> impl Iterator<Item = Slot> {
        let mut waiting = vec![slot];
        std::iter::from_fn(move || {
            let slot = waiting.pop()?;
            if !self[slot].held.is_empty() && enter(slot) {
                waiting.extend(self[slot].held.iter().rev());
            }
            Some(slot)
        })
    }

    /// Each pair of nodes that wires join, as (from, reader).
    pub fn wired_pairs(&self) -> impl ExactSizeIterator<Item = (Slot, Slot)> {
        self.readers.pairs()
    }

    pub fn feeds_any(&self, slot: Slot) -> bool {
        self.readers.any(slot)
    }

    /// The wires that leave a node, each with the node that it enters.
    pub fn wires_from(&self, slot: Slot) -> impl Iterator<Item = (Slot, Wire)> {
        self.readers.of(slot).flat_map(move |reader| {
            self[reader].wires.iter().filter(move |wire| wire.from == slot).map(move |wire| (reader, *wire))
        })
    }

    /// Refuses a wire that its input does not take.
    pub fn check_wire(&self, reader: Slot, wire: Wire) -> Result<()> {
        let from = &self[wire.from];
        let to = &self[reader];
        let given = from.output_type(wire.output);
        let is_weight =
            to.kind.input(wire.input).takes_weights() && matches!(given, Type::Bool | Type::Int | Type::Float);
        let wanted = if is_weight { Type::Float } else { to.input_type(wire.input) };
        let names_no_holder =
            if wire.output == standard::OBJECT { !from.role().holds() } else { from.passes_values_on() };
        let is_shapeless = (given.item(), wanted.item()) == (Type::Object, Type::Geometry) && names_no_holder;
        let is_mask = (given, wanted) == (Type::Bool, Type::Float) && to.kind.input(wire.input).takes_fields();
        if !wanted.accepts(given) && !is_mask || is_shapeless {
            return Err(self.mistyped_wire(wire.from, wire.output, &to.input_path(wire.input), wanted));
        }
        let is_module = wire.output == standard::OBJECT && matches!(from.role(), Role::Definition | Role::Unknown);
        let is_design =
            to.kind.uses_modules == Some(ModuleUse::Copies) && wire.output == standard::OBJECT && from.role().holds();
        if to.calls_by(wire) && !is_module && !is_design {
            let input = to.input_path(wire.input);
            let output = from.output_path(wire.output);
            return Err(Error::mistyped(format_args!(
                "{input} takes the `object` of a Module or a Library, not {output}"
            )));
        }
        if !to.kind.input(wire.input).wirable {
            return Err(Error::refused(format_args!("{} cannot be wired", to.input_path(wire.input))));
        }
        Ok(())
    }

    pub fn mistyped_wire(&self, from: Slot, output: PortId, input: &str, wanted: Type) -> Error {
        let path = self[from].output_path(output);
        let given = self[from].output_type(output);
        Error::mistyped(format_args!("{path} gives {given}, but {input} takes {wanted}"))
    }
}

/// Refuses an id that could not be typed or shown.
pub fn check_id(id: &str) -> Result<()> {
    if id.trim().is_empty() || id.chars().any(char::is_control) {
        return Err(Error::refused(format_args!("{id:?} is no id: an id is readable text on one line")));
    }
    Ok(())
}
