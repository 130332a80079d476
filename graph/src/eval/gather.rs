//! Collecting the objects beneath a node into one geometry of shared references.

use super::attempt::Attempt;
use super::elements::Running;
use super::job::Job;
use super::key::{Facet, Outcome, Shape};
use crate::document::Slot;
use crate::geometry::Instance;
use crate::kind::{Role, standard};
use crate::placement::invert;
use crate::{Error, Geometry, Material};
use glam::DAffine3;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// Hidden objects still feed wires and cut.
    Wire,
    Picture,
}

/// An object that a walk came upon.
struct Found {
    object: Slot,
    instance: Instance,
    consumed: bool,
    fault: Option<Slot>,
}

impl Attempt<'_> {
    /// The objects at and beneath `top`, through the modifiers at or beneath it, with `top`'s own space at `matrix`.
    fn walk(&mut self, top: Slot, matrix: DAffine3, purpose: Purpose) -> Vec<Found> {
        let mut found = Vec::new();
        let mut waiting = vec![(top, matrix, None::<Arc<Material>>, 0)];
        while let Some((slot, mut matrix, mut material, mut modifiers)) = waiting.pop() {
            let role = self.document[slot].role();
            if !role.holds() || role.is_definition() && (slot, purpose) != (top, Purpose::Picture) {
                continue;
            }
            if role.has_look() {
                if purpose == Purpose::Picture && slot != top && !self.input_as::<bool>(slot, standard::VISIBLE) {
                    continue;
                }
                material = self.input_as::<Option<_>>(slot, standard::MATERIAL).or(material);
            }
            if role.modifies_geometry() {
                let Some(enabled) = self.is_enabled(slot) else { continue };
                modifiers += u32::from(enabled);
            }
            if slot != top {
                matrix *= self.local(slot);
            }
            let node = (purpose == Purpose::Picture).then(|| self.document[slot].id.clone());
            if let Some(shape) = role.draws().then(|| self.read(slot, Facet::Stage(modifiers)).shape()).flatten() {
                let instance =
                    Instance { material: material.clone(), node, ..Instance::new(shape.geometry.clone(), matrix) };
                found.push(Found { object: slot, instance, consumed: shape.consumed, fault: shape.fault });
            }
            for held in self.held(slot).rev() {
                let Running { matrix: running, pen } = self.running(held);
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
        let fault = found.iter().find_map(|found| found.fault).filter(|_| purpose == Purpose::Picture);
        let geometry = Geometry::new(None, found.into_iter().map(|found| found.instance).collect());
        Some(Outcome::Shape(Shape { fault, ..Shape::new(geometry, self.key.slot) }))
    }

    pub fn compute_gathered(&mut self) -> Option<Outcome> {
        self.collect(Purpose::Wire)
    }

    pub fn compute_contents(&mut self) -> Option<Outcome> {
        if self.node().kind.links { self.linked_contents() } else { self.collect(Purpose::Picture) }
    }

    pub fn compute_combined(&mut self) -> Option<Outcome> {
        let modifier = self.key.slot;
        let mut ports = Vec::new();
        for held in self.held(modifier) {
            let local = self.local(held);
            let mut found = self.walk(held, local, Purpose::Wire);
            found.retain(|found| !found.consumed);
            ports.extend((!found.is_empty()).then_some(found));
        }
        self.ready()?;
        let (Role::Combiner(body), Some(first)) = (self.node().kind.role, ports.iter().flatten().next()) else {
            return Some(Outcome::Shape(Shape::new(Geometry::default(), modifier)));
        };
        let (receiver, to_receiver) = (first.object, invert(&first.instance.matrix));
        let before = Shape {
            fault: ports.iter().flatten().find_map(|found| found.fault),

            ..Shape::new(first.instance.geometry.clone(), receiver)
        };
        let arguments = match to_receiver {
            Some(_) => self.arguments(modifier, receiver),
            None => {
                Err(Error::refused(format_args!("its first object, `{}`, is collapsed", self.document[receiver].id)))
            }
        };
        let in_receiver = |Found { object, instance, .. }| Instance {
            node: Some(self.document[object].id.clone()),
            ..match object == receiver {
                // The result is the receiver's own geometry, which its material covers anyway.
                true => Instance::new(instance.geometry, DAffine3::IDENTITY),
                false => Instance { matrix: to_receiver.unwrap_or_default() * instance.matrix, ..instance },
            }
        };
        let operands = ports.into_iter().map(|port| Geometry::new(None, port.into_iter().map(in_receiver).collect()));
        let job = Job { operands: operands.collect(), ..self.job(modifier, body, arguments, before.geometry.clone())? };
        self.work(job, before).map(Outcome::Shape)
    }
}
