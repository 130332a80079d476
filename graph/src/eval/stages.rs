//! An object's geometry, from its source through each modifier above it.

use super::attempt::{Attempt, Step};

use super::job::Job;
use super::key::{Facet, Facts, Key, Outcome, Scope, Shape};
use super::linked::Link;
use crate::document::Slot;
use crate::geometry::Instance;
use crate::kind::{GeometryBody, ModuleUse, Role, standard};
use crate::{Geometry, Value};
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
        let job = self.job(slot, body, arguments, Geometry::default())?;
        // Most objects are alone with their inputs, and spare the memo.
        if !self.trace.varies {
            return Some(Step::Job(job));
        }
        self.work(job, Shape::new(Geometry::default(), slot)).map(|shape| Step::Done(Outcome::Shape(shape)))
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

    pub fn compute_stage(&mut self, count: u32) -> Option<Outcome> {
        let object = self.key.slot;
        let before = self.read(object, Facet::Stage(count - 1)).shape().cloned();
        self.ready()?;
        let Some(before) = before else { return Some(Outcome::Nothing) };
        let modifier = self.holder(before.by).and_then(|holder| self.read(holder, Facet::NearestModifier).node());
        self.ready()?;
        let Some(modifier) = modifier else { return Some(Outcome::Shape(before)) };
        // A combiner keeps its operands, so dropping one would free nothing.
        let is_operand = matches!(self.document[modifier].role(), Role::Combiner(_));
        if let Some(stage) = self.cache.find(Key { facet: Facet::Stage(count - 1), ..self.key }).filter(|_| !is_operand)
        {
            self.cache.budget.count(stage, self.cache.revision, before.geometry.own_bytes(), self.settings.cache_bytes);
        }
        let (mut shape, kind) = (Shape { by: modifier, prepared: None, ..before }, &self.document[modifier].kind);
        match kind.role {
            Role::Combiner(_) => {
                let combined = self.read(modifier, Facet::Combined).shape()?;
                shape.consumed = combined.by != object;
                shape.geometry = if shape.consumed { Geometry::default() } else { combined.geometry.clone() };
                shape.fault = shape.fault.or(combined.fault);
            }
            _ if shape.consumed => {}
            _ if kind.uses_modules == Some(ModuleUse::Repeats) => shape = self.repeat(modifier, shape)?,
            Role::Modifier(body) => shape = self.modify(modifier, body, shape)?,
            Role::Simulator(_) => match self.read(modifier, Facet::Simulated) {
                Outcome::Objects(objects) => shape.geometry = objects.get(&object).cloned().unwrap_or(shape.geometry),
                _ => shape.fault = shape.fault.or(Some(modifier)),
            },
            Role::Skin(body) => shape = self.pose_with(modifier, body, shape)?,
            _ => {}
        }
        Some(Outcome::Shape(shape))
    }

    fn modify(&mut self, modifier: Slot, body: GeometryBody, before: Shape) -> Option<Shape> {
        let object = self.key.slot;
        let arguments = self.arguments(modifier, object);
        self.ready()?;
        let reads_place =
            arguments.iter().flatten().any(|value| matches!(value, Value::Field(field) if field.reads_place()));
        let to_world = reads_place.then(|| Box::new(self.read(object, Facet::World).matrix()));
        let job = self.job(modifier, body, arguments, before.geometry.clone())?;
        let worked = self.work(Job { operands: vec![before.geometry.clone()], to_world, ..job }, before)?;
        self.fill_orders(modifier, worked)
    }
}
