//! What each result of a node may read, judged from its role and its wires without evaluating anything.

use super::{Document, NodeRecord, Slot, Wire};

use crate::kind::rig::SKELETON;
use crate::kind::simulation::COLLIDERS;
use crate::kind::standard::{self, PivotMode};
use crate::kind::{PortId, Role};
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

use Part::{
    Content, Drawing, Effect, Enabled, Given, Handle, Local, Origin, Own, Pivot, Placement, Pose, Results, Shown, World,
};

pub const PARTS: [Part; 10] = [Own, Enabled, Placement, Pivot, Local, Origin, World, Handle, Content, Pose];

/// Those that matter only where there is a definition.
pub const MODULE_PARTS: [Part; 5] = [Shown, Effect, Given, Drawing, Results];

pub type Vertex = (Slot, Part);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Of {
    Itself,
    Holder,
    EachHeld,
    /// The definition that an instance draws.
    Called,
}

/// The reads that need no wire, as (reader, whose, what).
fn rules(node: &NodeRecord) -> SmallVec<[(Part, Of, Part); 20]> {
    let (role, mode) = (node.role(), node.pivot_mode());
    let (pivoted, is_definition, is_instance) = (mode.is_some(), role.is_definition(), matches!(role, Role::Instance));
    let has_content = role.holds() && !role.is_definition();
    let table = [
        (!role.is_definition(), (World, Of::Holder, World)),
        (role.is_placed(), (World, Of::Itself, Local)),
        (role.is_placed(), (Local, Of::Itself, Placement)),
        (role.is_placed() && mode != Some(PivotMode::WorldCenter), (Origin, Of::Itself, Local)),
        (role.is_modifier(), (Origin, Of::EachHeld, Origin)),
        (pivoted, (Local, Of::Itself, Enabled)),
        (pivoted, (Local, Of::Itself, Pivot)),
        (pivoted, (Handle, Of::Itself, Placement)),
        (pivoted, (Handle, Of::Itself, Pivot)),
        (pivoted, (Handle, Of::Holder, World)),
        (mode == Some(PivotMode::ObjectCenter), (Pivot, Of::EachHeld, Origin)),
        (mode == Some(PivotMode::WorldCenter), (Pivot, Of::Holder, World)),
        (has_content, (Content, Of::EachHeld, Content)),
        (has_content, (Content, Of::EachHeld, Local)),
        (role.draws() || role.modifies_geometry(), (Content, Of::Itself, Own)),
        (role.modifies_geometry(), (Content, Of::Itself, Enabled)),
        (
            node.reads_own_place() || node.is_skin() && node.is_wired(SKELETON) || role.simulates(),
            (Own, Of::Itself, World),
        ),
        (has_content, (Pose, Of::EachHeld, Pose)),
        (role.is_placed(), (Pose, Of::Itself, Local)),
        (has_content, (Shown, Of::EachHeld, Shown)),
        (has_content, (Given, Of::EachHeld, Given)),
        (matches!(role, Role::Output), (Given, Of::Itself, Own)),
        (matches!(role, Role::Element(_)), (Effect, Of::Itself, Own)),
        (is_definition, (World, Of::EachHeld, Effect)),
        (is_definition, (Drawing, Of::Itself, World)),
        (is_definition, (Drawing, Of::Itself, Content)),
        (is_definition, (Drawing, Of::EachHeld, Content)),
        (is_definition, (Drawing, Of::EachHeld, Local)),
        (is_definition, (Drawing, Of::EachHeld, Shown)),
        (is_definition, (Results, Of::EachHeld, Given)),
        (is_instance, (Content, Of::Called, Drawing)),
        (is_instance, (Results, Of::Called, Results)),
        (is_instance, (Results, Of::Itself, Own)),
    ];
    table.into_iter().filter_map(|(holds, rule)| holds.then_some(rule)).collect()
}

/// The part that a wire into this input feeds, if any result reads it.
pub fn fed_by(node: &NodeRecord, input: PortId) -> Option<Part> {
    match input {
        // Nothing is known of what such a node would read.
        _ if matches!(node.role(), Role::Unknown) => None,
        standard::VISIBLE => Some(Shown),
        standard::MATERIAL => Some(Content),
        standard::ENABLED => Some(Enabled),
        standard::PIVOT => (node.pivot_mode() == Some(PivotMode::Custom)).then_some(Pivot),
        _ if input.own_index().is_some() => Some(Own),
        _ => Some(Placement),
    }
}

impl Document {
    /// The parts of its source that a wire carries.
    fn carried_by(&self, reader: &NodeRecord, wire: &Wire) -> impl Iterator<Item = Part> + use<> {
        let uses_module =
            reader.kind.uses_modules.is_some() && reader.calls_by(*wire) && self[wire.from].role().is_definition();
        let is_skeleton = reader.is_skin() && wire.input == SKELETON;
        let is_collider = reader.role().simulates() && wire.input == COLLIDERS;
        let carried = match wire.output {
            _ if reader.calls_by(*wire) && matches!(reader.role(), Role::Instance) => None,
            _ if uses_module => Some(Drawing),
            standard::OBJECT if is_skeleton => Some(Pose),
            standard::OBJECT | standard::GEOMETRY => Some(Content),
            standard::WORLD => Some(World),
            standard::HANDLE => Some(Handle),
            _ if matches!(self[wire.from].role(), Role::Instance) => Some(Results),
            _ => Some(Own),
        };
        let effect = carried == Some(Content) && self[wire.from].role().is_pivoted();
        [
            carried,
            uses_module.then_some(Results),
            effect.then_some(Local),
            (is_skeleton || is_collider || reader.reads_placed(wire.input)).then_some(World),
        ]
        .into_iter()
        .flatten()
    }

    /// Appends everything that a vertex reads directly.
    pub(super) fn reads(&self, vertex: Vertex, found: &mut Vec<Vertex>) {
        self.reads_through(vertex, found, |_| true)
    }

    /// Whatever the shapes and the places in a node's geometry may depend on, at any time.
    pub fn upstream_of_shape(&self, slot: Slot) -> Vec<Vertex> {
        let (mut waiting, mut seen) = (vec![(slot, Content)], rustc_hash::FxHashSet::default());
        let next = || {
            let vertex = std::iter::from_fn(|| waiting.pop()).find(|&vertex| seen.insert(vertex))?;
            self.reads_through(vertex, &mut waiting, |wire| {
                self[vertex.0].input_type(wire.input).item() != crate::Type::Material
            });
            Some(vertex)
        };
        std::iter::from_fn(next).collect()
    }

    fn reads_through(&self, (slot, part): Vertex, found: &mut Vec<Vertex>, counts: impl Fn(&Wire) -> bool) {
        let node = &self[slot];
        for (_, of, read) in rules(node).into_iter().filter(|rule| rule.0 == part) {
            match of {
                Of::Itself => found.push((slot, read)),
                Of::Holder => found.extend(self.holder(slot).map(|holder| (holder, read))),
                Of::EachHeld => found.extend(node.held.iter().map(|&held| (held, read))),
                Of::Called => found.extend(self.called_by(slot).map(|definition| (definition, read))),
            }
        }
        for wire in node.wires.iter().filter(|wire| fed_by(node, wire.input) == Some(part) && counts(wire)) {
            found.extend(self.carried_by(node, wire).map(|read| (wire.from, read)));
        }
    }

    /// Appends everything that reads a vertex directly: the mirror image of [`Self::reads`].
    pub(super) fn read_by(&self, (slot, part): Vertex, found: &mut Vec<Vertex>) {
        let mut ask = |reader: Slot, of: Of| {
            let matching = rules(&self[reader]).into_iter().filter(|rule| (rule.1, rule.2) == (of, part));
            found.extend(matching.map(|rule| (reader, rule.0)));
        };
        ask(slot, Of::Itself);
        self.holder(slot).into_iter().for_each(|holder| ask(holder, Of::EachHeld));
        // A holder's world is all that its contents read of it.
        if part == World {
            self[slot].held.iter().for_each(|&held| ask(held, Of::Holder));
        }
        if self[slot].role().is_definition() {
            self.instances_of(slot).for_each(|instance| ask(instance, Of::Called));
        }
        for (reader, wire) in self.wires_from(slot) {
            if self.carried_by(&self[reader], &wire).any(|carried| carried == part) {
                found.extend(fed_by(&self[reader], wire.input).map(|fed| (reader, fed)));
            }
        }
    }
}
