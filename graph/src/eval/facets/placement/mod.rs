//! The results that say where things are: local and world matrices, pivots and handles.

mod worlds;

pub use worlds::Worlds;

use crate::document::{NodeRecord, Slot};
use crate::eval::engine::{ContextId, Facts, Query};
use crate::eval::facets::{Facet, Outcome};
use crate::eval::loops::{Of, Part, Rules};
use crate::kind::standard;
use crate::kind::standard::PivotMode;
use crate::placement::{Pose, about, invert};
use glam::{DAffine3, DVec3};

/// A world is its holder's times a local, and a derived pivot looks up or down the tree.
pub fn declare_reads(node: &NodeRecord, rules: &mut Rules) {
    let role = node.role();
    let mode = node.pivot_mode();
    if !role.is_definition() {
        rules.add(Part::World, Of::Holder, Part::World);
    }
    if role.is_placed() {
        rules.add(Part::World, Of::Itself, Part::Local);
        rules.add(Part::Local, Of::Itself, Part::Placement);
    }
    if role.is_placed() && mode != Some(PivotMode::WorldCenter) {
        rules.add(Part::Origin, Of::Itself, Part::Local);
    }
    if role.is_modifier() {
        rules.add(Part::Origin, Of::EachHeld, Part::Origin);
    }
    let Some(mode) = mode else { return };
    rules.add(Part::Local, Of::Itself, Part::Enabled);
    rules.add(Part::Local, Of::Itself, Part::Pivot);
    rules.add(Part::Handle, Of::Itself, Part::Placement);
    rules.add(Part::Handle, Of::Itself, Part::Pivot);
    rules.add(Part::Handle, Of::Holder, Part::World);
    match mode {
        PivotMode::ObjectCenter => rules.add(Part::Pivot, Of::EachHeld, Part::Origin),
        PivotMode::WorldCenter => rules.add(Part::Pivot, Of::Holder, Part::World),
        PivotMode::Custom | PivotMode::ParentCenter => {}
    }
}

impl Query<'_> {
    pub fn pose(&mut self, slot: Slot) -> Pose {
        Pose {
            position: self.input_as(slot, standard::POSITION),
            rotation: self.input_as(slot, standard::ROTATION),
            scale: self.input_as(slot, standard::SCALE),
        }
    }

    pub fn placement(&mut self, slot: Slot) -> DAffine3 {
        let node = &self.document[slot];
        let pose = self.pose(slot).matrix();
        let has_offset = node.is_given(standard::OFFSET);
        if has_offset { self.input_as::<DAffine3>(slot, standard::OFFSET) * pose } else { pose }
    }

    pub fn local(&mut self, slot: Slot) -> DAffine3 {
        self.local_in(self.key.context, slot)
    }

    pub fn local_in(&mut self, context: ContextId, slot: Slot) -> DAffine3 {
        if self.document[slot].role().is_placed() {
            self.read_in(context, slot, Facet::Local).matrix()
        } else {
            DAffine3::IDENTITY
        }
    }

    pub fn pivot(&mut self, slot: Slot) -> DVec3 {
        self.read(slot, Facet::Pivot).value().and_then(|pivot| pivot.to()).unwrap_or_default()
    }

    /// In a definition, the running matrix stands in for it.
    pub fn holder_world(&mut self, slot: Slot) -> DAffine3 {
        let world = self.holder(slot).map_or(DAffine3::IDENTITY, |holder| self.read(holder, Facet::World).matrix());
        self.element_state(slot).matrix.unwrap_or(world)
    }

    /// Waits for a wired switch before its value decides what else is read.
    pub fn is_enabled(&mut self, slot: Slot) -> Option<bool> {
        self.if_ready(|query| query.input_as(slot, standard::ENABLED))
    }

    pub fn compute_local(&mut self) -> Option<DAffine3> {
        let slot = self.key.slot;
        let local = if !self.node().role().is_pivoted() {
            self.placement(slot)
        } else if self.is_enabled(slot)? {
            about(self.pivot(slot), &self.placement(slot))
        } else {
            DAffine3::IDENTITY
        };
        if !local.is_finite() {
            self.error(slot, "its placement is too large for a number");
            return Some(DAffine3::IDENTITY);
        }
        Some(local)
    }

    pub fn compute_world(&mut self) -> DAffine3 {
        let slot = self.key.slot;
        let is_own_space = slot == Slot::ROOT || self.node().role().is_definition();
        if is_own_space { DAffine3::IDENTITY } else { self.holder_world(slot) * self.local(slot) }
    }

    pub fn compute_handle(&mut self) -> DAffine3 {
        let slot = self.key.slot;
        self.holder_world(slot) * (DAffine3::from_translation(self.pivot(slot)) * self.placement(slot))
    }

    pub fn compute_pivot(&mut self) -> DVec3 {
        let slot = self.key.slot;
        match self.pivot_mode(slot) {
            Some(PivotMode::Custom) => self.input_as(slot, standard::PIVOT),
            Some(PivotMode::ObjectCenter) => {
                let (sum, count) = self.origins(slot);
                sum / count.max(1.0)
            }
            Some(PivotMode::WorldCenter) => match invert(&self.holder_world(slot)) {
                // Adding zero turns -0 into 0.
                Some(inverse) => inverse.translation + 0.0,
                None => {
                    self.warn(slot, "its holder is collapsed, so the pivot is the holder's origin");
                    DVec3::ZERO
                }
            },
            Some(PivotMode::ParentCenter) | None => DVec3::ZERO,
        }
    }

    fn pivot_mode(&mut self, slot: Slot) -> Option<PivotMode> {
        let mode = self.document[slot].pivot_mode()?;
        self.watch(slot, Facts::PLACEMENT);
        Some(mode)
    }

    fn origins(&mut self, modifier: Slot) -> (DVec3, f64) {
        if let Outcome::Origins(sum, count) = self.read(modifier, Facet::Origins) {
            (*sum, *count)
        } else {
            (DVec3::ZERO, 0.0)
        }
    }

    pub fn compute_origins(&mut self) -> Outcome {
        let mut total = DVec3::ZERO;
        let mut objects = 0.0;
        for held in self.held(self.key.slot) {
            let role = self.document[held].role();
            let (sum, count) = if role.is_modifier() {
                self.origins(held)
            } else if role.is_placed() {
                (DVec3::ZERO, 1.0)
            } else {
                continue;
            };
            // Such a pivot depends on this one, so it counts as the identity here.
            let depends_on_this = self.pivot_mode(held) == Some(PivotMode::WorldCenter);
            let local = if depends_on_this { DAffine3::IDENTITY } else { self.local(held) };
            total += local.matrix3 * sum + local.translation * count;
            objects += count;
        }
        Outcome::Origins(total, objects)
    }

    /// From the space of one node to that of another, unless that one is collapsed.
    ///
    /// Only the locals below their common holder are read, so moving both together changes not a bit.
    pub fn relative(
        &mut self,
        (from_context, from): (ContextId, Slot),
        (to_context, to): (ContextId, Slot),
    ) -> Option<DAffine3> {
        let (from_path, to_path) = self.paths_apart(from, to);
        let from = self.product_of_locals(from_context, &from_path);
        let to = self.product_of_locals(to_context, &to_path);
        Some(invert(&to)? * from)
    }

    /// Each of two nodes, its holder and so on, short of their common holder.
    pub fn paths_apart(&mut self, from: Slot, to: Slot) -> (Vec<Slot>, Vec<Slot>) {
        let mut from_path = self.path_in_own_space(from);
        let mut to_path = self.path_in_own_space(to);
        while from_path.last().is_some() && from_path.last() == to_path.last() {
            from_path.pop();
            to_path.pop();
        }
        // From the bottom up and before any local, since each holder decides what is read above it.
        for &slot in from_path.iter().chain(&to_path) {
            self.watch(slot, Facts::HOLDER);
        }
        (from_path, to_path)
    }

    /// The node, its holder and so on, short of the root or a definition.
    fn path_in_own_space(&self, slot: Slot) -> Vec<Slot> {
        let document = self.document;
        document
            .upward(slot)
            .take_while(|&above| above != Slot::ROOT && !document[above].role().is_definition())
            .collect()
    }

    fn product_of_locals(&mut self, context: ContextId, path: &[Slot]) -> DAffine3 {
        let Some(&top) = path.last() else { return DAffine3::IDENTITY };
        let mut matrix = self.element_state_in(context, top).matrix.unwrap_or_default();
        for &slot in path.iter().rev() {
            matrix *= self.local_in(context, slot);
        }
        matrix
    }
}
