//! An object's geometry, from its source through each modifier above it.

use super::attempt::{Attempt, Step};

use super::job::Job;
use super::key::{Facet, Facts, Key, Outcome, Scope, Shape};
use super::linked::Link;
use crate::document::Slot;
use crate::geometry::Instance;
use crate::kind::{GeometryBody, Role, standard};
use crate::{Geometry, Result, Value};
use glam::DAffine3;

impl Attempt<'_> {
    pub fn compute_scope(&mut self) -> Scope {
        let (slot, role) = (self.key.slot, self.node().role());
        if role.is_definition() {
            let material = self.input_as(slot, standard::MATERIAL);
            return Scope { visible: true, material, modifiers: 0 };
        }
        let outermost = Scope { visible: true, ..Scope::default() };
        let mut scope = self.holder(slot).map_or(outermost, |holder| self.read(holder, Facet::Scope).scope());
        scope.material = self.running(slot).pen.or(scope.material);
        if role.has_look() {
            scope.visible &= self.input_as::<bool>(slot, standard::VISIBLE);
            scope.material = self.input_as::<Option<_>>(slot, standard::MATERIAL).or(scope.material);
        }
        scope.modifiers += u32::from(role.modifies_geometry() && self.input_as(slot, standard::ENABLED));
        scope
    }

    pub fn compute_nearest_modifier(&mut self) -> Option<Outcome> {
        let (slot, role) = (self.key.slot, self.node().role());
        Some(match role {
            Role::Definition => Outcome::Nothing,
            _ if role.modifies_geometry() && self.is_enabled(slot)? => Outcome::Node(slot),
            _ => self.holder(slot).map_or(Outcome::Nothing, |holder| self.read(holder, Facet::NearestModifier).clone()),
        })
    }

    pub fn compute_drawn(&mut self) -> Option<Outcome> {
        let modifiers = self.read(self.key.slot, Facet::Scope).scope().modifiers;
        self.ready()?;
        Some(self.read(self.key.slot, Facet::Stage(modifiers)).clone())
    }

    pub fn compute_source(&mut self) -> Option<Step> {
        let (slot, node) = (self.key.slot, self.node());
        let body = match node.kind.role {
            Role::Source(body) => body,
            Role::Instance => return Some(Step::Done(self.instanced_geometry())),
            _ => return Some(Step::Done(Outcome::Nothing)),
        };
        let mut arguments = self.arguments(slot, slot);
        self.ready()?;
        if let Ok(arguments) = &mut arguments {
            self.let_own_material_win(arguments);
            if let Some(Value::Path(path)) = arguments.first() {
                self.cache.links.insert(slot, Link::to(path));
            }
        }
        self.job(slot, body, arguments, Vec::new(), Shape::new(Geometry::default(), slot))
    }

    /// An object with a material of its own draws borrowed geometry in that material.
    fn let_own_material_win(&mut self, arguments: &mut [Value]) {
        let node = self.node();
        for (_, argument) in node.kind.own_input_ids().zip(arguments).filter(|(port, _)| node.is_wired(*port)) {
            let Value::Geometry(geometry) = argument else { continue };
            self.watch(self.key.slot, Facts::LOOK);
            if node.is_given(standard::MATERIAL) {
                let repainted = Instance { repaint: true, ..Instance::new(geometry.clone(), DAffine3::IDENTITY) };
                *geometry = Geometry::new(None, vec![repainted]);
            }
        }
    }

    pub fn compute_stage(&mut self, count: u32) -> Option<Step> {
        let object = self.key.slot;
        let before = self.read(object, Facet::Stage(count - 1)).shape().cloned();
        self.ready()?;
        let Some(before) = before else { return Some(Step::Done(Outcome::Nothing)) };
        let modifier = self.holder(before.by).and_then(|holder| self.read(holder, Facet::NearestModifier).node());
        self.ready()?;
        let Some(modifier) = modifier else { return Some(Step::Done(Outcome::Shape(before))) };

        let prepared = self.cache[self.id].outcome.shape().and_then(|last| last.prepared.clone());
        let mut shape = Shape { by: modifier, prepared, ..before };
        match self.document[modifier].kind.role {
            Role::Combiner(_) => {
                let combined = self.read(modifier, Facet::Combined).shape()?;
                shape.consumed = combined.by != object;
                shape.geometry = if shape.consumed { Geometry::default() } else { combined.geometry.clone() };
                shape.fault = shape.fault.or(combined.fault);
            }
            Role::Modifier(body) if !shape.consumed => {
                // Inputs that arrive in the object's space differ for each object, so that work cannot be shared.
                self.watch(modifier, Facts::OWN);
                if self.document[modifier].reads_own_place() {
                    let arguments = self.arguments(modifier, object);
                    return self.job(modifier, body, arguments, vec![shape.geometry.clone()], shape);
                }
                let facet = Facet::Work(shape.geometry.serial());
                let work = self.cache.find_or_add(Key { slot: modifier, facet, ..self.key });
                self.cache.operands.entry(work).or_insert_with(|| Shape { fault: None, ..shape.clone() });
                let worked = self.read(modifier, facet).shape()?;
                shape = Shape { fault: shape.fault.or(worked.fault), ..worked.clone() };
            }
            _ => {}
        }
        Some(Step::Done(Outcome::Shape(shape)))
    }

    pub fn compute_work(&mut self) -> Option<Step> {
        let modifier = self.key.slot;
        let (Role::Modifier(body), Some(operand)) = (self.node().kind.role, self.cache.operands.get(&self.id)) else {
            return Some(Step::Done(Outcome::Nothing));
        };
        let last = self.cache[self.id].outcome.shape().unwrap_or(operand);
        let fallback = Shape { prepared: last.prepared.clone(), ..operand.clone() };
        let arguments = self.arguments(modifier, modifier);
        self.job(modifier, body, arguments, vec![fallback.geometry.clone()], fallback)
    }

    pub fn job(
        &self,
        node: Slot,
        body: GeometryBody,
        arguments: Result<Vec<Value>>,
        operands: Vec<Geometry>,
        fallback: Shape,
    ) -> Option<Step> {
        self.ready()?;
        Some(Step::Job(Job { node, body, arguments, operands, fallback: Box::new(fallback) }))
    }
}
