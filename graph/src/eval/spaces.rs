//! The results that say where things are: local and world matrices, pivots and handles.

use super::attempt::Attempt;
use super::context::ContextId;
use super::key::{Facet, Facts, Outcome};
use crate::document::Slot;
use crate::kind::standard::{self, PivotMode};
use crate::placement::{Pose, about, invert};
use glam::{DAffine3, DVec3};

impl Attempt<'_> {
    pub fn pose(&mut self, slot: Slot) -> Pose {
        Pose {
            position: self.input_as(slot, standard::POSITION),
            rotation: self.input_as(slot, standard::ROTATION),
            scale: self.input_as(slot, standard::SCALE),
        }
    }

    pub fn placement(&mut self, slot: Slot) -> DAffine3 {
        let (node, pose) = (&self.document[slot], self.pose(slot).matrix());
        let has_offset = node.is_given(standard::OFFSET);
        if has_offset { self.input_as::<DAffine3>(slot, standard::OFFSET) * pose } else { pose }
    }

    pub fn local(&mut self, slot: Slot) -> DAffine3 {
        self.local_in(self.key.context, slot)
    }

    fn local_in(&mut self, context: ContextId, slot: Slot) -> DAffine3 {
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
        self.running(slot).matrix.unwrap_or(world)
    }

    /// Waits for a wired switch before its value decides what else is read.
    pub fn is_enabled(&mut self, slot: Slot) -> Option<bool> {
        let missing = self.trace.missing.len();
        let enabled = self.input_as(slot, standard::ENABLED);
        (self.trace.missing.len() == missing).then_some(enabled)
    }

    pub fn compute_local(&mut self) -> Option<DAffine3> {
        let slot = self.key.slot;
        let local = match self.node().role().is_pivoted() {
            false => self.placement(slot),
            true if self.is_enabled(slot)? => about(self.pivot(slot), &self.placement(slot)),
            true => DAffine3::IDENTITY,
        };
        if !local.is_finite() {
            self.note(slot, true, "its placement is too large for a number");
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
            Some(PivotMode::WorldCenter) => invert(&self.holder_world(slot)).map_or_else(
                || {
                    self.note(slot, false, "its holder is collapsed, so the pivot is the holder's origin");
                    DVec3::ZERO
                },
                |inverse| inverse.translation + 0.0,
            ),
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
        let (mut total, mut objects) = (DVec3::ZERO, 0.0);
        for held in self.held(self.key.slot) {
            let role = self.document[held].role();
            let (sum, count) = match role.is_modifier() {
                true => self.origins(held),
                false if role.is_placed() => (DVec3::ZERO, 1.0),
                false => continue,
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
    pub fn relative(&mut self, from: (ContextId, Slot), to: (ContextId, Slot)) -> Option<DAffine3> {
        let document = self.document;
        let [mut from_path, mut to_path] = [from.1, to.1].map(|slot| {
            let in_own_space = document.upward(slot).take_while(|&above| !document[above].role().is_definition());
            in_own_space.filter(|&above| above != Slot::ROOT).collect::<Vec<_>>()
        });
        while from_path.last().is_some() && from_path.last() == to_path.last() {
            from_path.pop();
            to_path.pop();
        }
        // From the bottom up and before any local, since each holder decides what is read above it.
        from_path.iter().chain(&to_path).for_each(|&slot| self.watch(slot, Facts::HOLDER));
        let [from, to] = [(from.0, from_path), (to.0, to_path)].map(|(context, path)| {
            let running = path.last().and_then(|&top| self.running_in(context, top).matrix).unwrap_or_default();
            path.into_iter().rev().fold(running, |matrix, slot| matrix * self.local_in(context, slot))
        });
        Some(invert(&to)? * from)
    }
}
