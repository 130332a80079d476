//! The graph of what each result may read, judged from roles and wires without evaluating anything.
//!
//! Its vertices are coarser than memos, and its edges are what the facets declare. Both directions come from those.

use crate::Type;
use crate::document::{Document, NodeRecord, Slot, Wire};
use crate::eval::facets::{carried_by, declare_reads, fed_by};

use smallvec::SmallVec;

/// A result of a node, or a group of its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The inputs that its kind declares, and the outputs computed from them.
    Own,
    Enabled,
    Placement,
    Pivot,
    Local,
    /// What it counts as for an `ObjectCenter` pivot above it.
    Origin,
    World,
    Handle,
    /// Its `geometry` output, before any placement.
    Content,
    /// The locals of itself and all beneath it, which a skin reads of its skeleton.
    Pose,
    /// Whether it and what it holds are visible, which only a definition's `Drawing` reads.
    Shown,
    /// What an ordered element does.
    Effect,
    /// The values of the output nodes at and beneath it.
    Given,
    /// What a definition draws.
    Drawing,
    /// The outputs of a definition, or of an instance.
    Results,
}

pub const PARTS: [Part; 10] = [
    Part::Own,
    Part::Enabled,
    Part::Placement,
    Part::Pivot,
    Part::Local,
    Part::Origin,
    Part::World,
    Part::Handle,
    Part::Content,
    Part::Pose,
];

/// Those that matter only where there is a definition.
pub const MODULE_PARTS: [Part; 5] = [Part::Shown, Part::Effect, Part::Given, Part::Drawing, Part::Results];

pub type Vertex = (Slot, Part);

/// Whose part is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Of {
    Itself,
    Holder,
    EachHeld,
    /// The definition that an instance draws.
    Called,
}

struct Rule {
    reader: Part,
    of: Of,
    read: Part,
}

/// The reads of one node that need no wire.
pub struct Rules(SmallVec<[Rule; 24]>);

impl Rules {
    fn of(node: &NodeRecord) -> Self {
        let mut rules = Self(SmallVec::new());
        declare_reads(node, &mut rules);
        rules
    }

    /// Declares that the node's `reader` may read the `read` of that node.
    pub fn add(&mut self, reader: Part, of: Of, read: Part) {
        self.0.push(Rule { reader, of, read });
    }
}

impl Document {
    /// Appends everything that a vertex reads directly.
    pub(in crate::eval) fn reads(&self, vertex: Vertex, found: &mut Vec<Vertex>) {
        self.reads_through(vertex, found, |_| true)
    }

    /// Whatever the shapes and the places in a node's geometry may depend on, at any time, and if need be its materials.
    pub fn upstream_of_shape(&self, slot: Slot, with_materials: bool) -> Vec<Vertex> {
        let mut waiting = vec![(slot, Part::Content)];
        let mut seen = rustc_hash::FxHashSet::default();
        let mut upstream = Vec::new();
        while let Some(vertex @ (slot, part)) = waiting.pop() {
            if !seen.insert(vertex) {
                continue;
            }
            upstream.push(vertex);
            let node = &self[slot];
            let counts = |wire: &Wire| with_materials || node.input_type(wire.input).item() != Type::Material;
            self.reads_through(vertex, &mut waiting, counts);
            // A field may sample other geometry, and then reads where the objects beneath its modifier stand.
            let takes_field = |wire: &Wire| node.kind.input(wire.input).takes_fields();
            if part == Part::Content && node.role().modifies_geometry() && node.wires.iter().any(takes_field) {
                waiting.push((slot, Part::World));
            }
        }
        upstream
    }

    /// Whose parts a vertex reads without a wire.
    pub(in crate::eval) fn neighbours_read(&self, (slot, part): Vertex) -> SmallVec<[Of; 8]> {
        Rules::of(&self[slot]).0.iter().filter(|rule| rule.reader == part).map(|rule| rule.of).collect()
    }

    fn reads_through(&self, (slot, part): Vertex, found: &mut Vec<Vertex>, counts: impl Fn(&Wire) -> bool) {
        let node = &self[slot];
        for &Rule { of, read, .. } in Rules::of(node).0.iter().filter(|rule| rule.reader == part) {
            match of {
                Of::Itself => found.push((slot, read)),
                Of::Holder => found.extend(self.holder(slot).map(|holder| (holder, read))),
                Of::EachHeld => found.extend(node.held.iter().map(|&held| (held, read))),
                Of::Called => found.extend(self.called_by(slot).map(|definition| (definition, read))),
            }
        }
        for wire in node.wires.iter().filter(|wire| fed_by(node, wire.input) == Some(part) && counts(wire)) {
            found.extend(carried_by(&self[wire.from], node, *wire).iter().map(|&read| (wire.from, read)));
        }
    }

    /// Appends everything that reads a vertex directly: the mirror image of [`Self::reads`].
    pub(super) fn read_by(&self, (slot, part): Vertex, found: &mut Vec<Vertex>) {
        let mut ask = |reader: Slot, of: Of| {
            for rule in Rules::of(&self[reader]).0.iter().filter(|rule| rule.of == of && rule.read == part) {
                found.push((reader, rule.reader));
            }
        };
        ask(slot, Of::Itself);
        if let Some(holder) = self.holder(slot) {
            ask(holder, Of::EachHeld);
        }
        // A holder's world is all that its contents read of it.
        if part == Part::World {
            for &held in &self[slot].held {
                ask(held, Of::Holder);
            }
        }
        if self[slot].role().is_definition() {
            for instance in self.instances_of(slot) {
                ask(instance, Of::Called);
            }
        }
        for (reader, wire) in self.wires_from(slot) {
            if carried_by(&self[slot], &self[reader], wire).contains(&part)
                && let Some(fed) = fed_by(&self[reader], wire.input)
            {
                found.push((reader, fed));
            }
        }
    }
}
