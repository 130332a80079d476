//! Collecting the objects beneath a node into one geometry of shared references.

use crate::document::Slot;
use crate::eval::engine::Query;
use crate::eval::facets::{ElementState, Facet, Job, ObjectResult, Outcome};
use crate::geometry::{GeometryInternals, Instance};
use crate::kind::{Role, standard};
use crate::placement::invert;
use crate::{Error, Geometry, Material};
use glam::DAffine3;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// Hidden objects still feed wires and cut.
    Wire,
    /// What a definition draws: only what is visible, with each object named.
    Drawing,
}

/// An object that a walk came upon.
struct Found {
    object: Slot,
    instance: Instance,
    consumed: bool,
    fault: Option<Slot>,
}

impl Query<'_> {
    /// The objects at and beneath `top`, through the modifiers at or beneath it, with `top`'s own space at `matrix`.
    fn walk(&mut self, top: Slot, matrix: DAffine3, purpose: Purpose) -> Vec<Found> {
        let document = self.document;
        let mut found = Vec::new();
        let mut waiting = vec![(top, matrix, None::<Arc<Material>>, 0)];
        while let Some((slot, mut matrix, mut material, mut modifiers)) = waiting.pop() {
            let role = self.document[slot].role();
            let is_drawn_definition = slot == top && purpose == Purpose::Drawing;
            if !role.holds() || role.is_definition() && !is_drawn_definition {
                continue;
            }
            if role.has_look() {
                if purpose == Purpose::Drawing && slot != top && !self.input_as::<bool>(slot, standard::VISIBLE) {
                    continue;
                }
                material = Material::prevailing(self.input_as(slot, standard::MATERIAL), material);
            }
            if role.modifies_geometry() {
                let Some(enabled) = self.is_enabled(slot) else { continue };
                modifiers += u32::from(enabled);
            }
            if slot != top {
                matrix *= self.local(slot);
            }
            if role.draws()
                && let Some(result) = self.read(slot, Facet::Modified(modifiers)).object()
            {
                let node = if purpose == Purpose::Drawing { Some(document[slot].id.clone()) } else { None };
                let instance =
                    Instance { material: material.clone(), node, ..Instance::new(result.geometry.clone(), matrix) };
                found.push(Found { object: slot, instance, consumed: result.consumed, fault: result.fault });
            }
            for held in self.held(slot).rev() {
                let ElementState { matrix: running, pen } = self.element_state(held);
                waiting.push((held, running.unwrap_or(matrix), pen.or_else(|| material.clone()), modifiers));
            }
        }
        found
    }

    /// Each object beneath a modifier as it reaches that, and its matrix under `matrix`.
    pub fn objects_beneath(&mut self, modifier: Slot, matrix: DAffine3) -> Vec<(Slot, (Geometry, DAffine3))> {
        let mut all = Vec::new();
        for held in self.held(modifier) {
            let own = matrix * self.local(held);
            all.extend(self.walk(held, own, Purpose::Wire).into_iter().filter(|found| !found.consumed));
        }
        all.into_iter().map(|Found { object, instance, .. }| (object, (instance.geometry, instance.matrix))).collect()
    }

    fn collect(&mut self, purpose: Purpose) -> Option<Outcome> {
        let found = self.walk(self.key.slot, DAffine3::IDENTITY, purpose);
        self.ready()?;
        let fault = if purpose == Purpose::Drawing { found.iter().find_map(|found| found.fault) } else { None };
        let geometry = Geometry::new(None, found.into_iter().map(|found| found.instance).collect());
        Some(Outcome::Object(ObjectResult { fault, ..ObjectResult::new(geometry, self.key.slot) }))
    }

    pub fn compute_gathered(&mut self) -> Option<Outcome> {
        self.collect(Purpose::Wire)
    }

    pub fn compute_contents(&mut self) -> Option<Outcome> {
        if self.node().kind.links { self.linked_contents() } else { self.collect(Purpose::Drawing) }
    }

    pub fn compute_combined(&mut self) -> Option<Outcome> {
        let modifier = self.key.slot;
        let mut ports = Vec::new();
        for held in self.held(modifier) {
            let local = self.local(held);
            let mut found = self.walk(held, local, Purpose::Wire);
            found.retain(|found| !found.consumed);
            if !found.is_empty() {
                ports.push(found);
            }
        }
        self.ready()?;
        let (Role::Combiner(_), Some(first)) = (self.node().kind.role, ports.iter().flatten().next()) else {
            return Some(Outcome::Object(ObjectResult::new(Geometry::default(), modifier)));
        };
        let receiver = first.object;
        let to_receiver = invert(&first.instance.matrix);
        let before = ObjectResult {
            fault: ports.iter().flatten().find_map(|found| found.fault),
            ..ObjectResult::new(first.instance.geometry.clone(), receiver)
        };
        let arguments = match to_receiver {
            Some(_) => self.arguments(modifier, receiver),
            None => {
                Err(Error::refused(format_args!("its first object, `{}`, is collapsed", self.document[receiver].id)))
            }
        };
        let in_receiver = |Found { object, instance, .. }| {
            let node = Some(self.document[object].id.clone());
            if object == receiver {
                // The result is the receiver's own geometry, which its material covers anyway.
                return Instance { node, ..Instance::new(instance.geometry, DAffine3::IDENTITY) };
            }
            Instance { node, matrix: to_receiver.unwrap_or_default() * instance.matrix, ..instance }
        };
        let operands = ports.into_iter().map(|port| Geometry::new(None, port.into_iter().map(in_receiver).collect()));
        let job = Job { operands: operands.collect(), ..self.job(modifier, arguments, before.geometry.clone())? };
        self.run_shared(job, before).map(Outcome::Object)
    }
}
