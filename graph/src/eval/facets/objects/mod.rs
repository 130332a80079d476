//! An object's geometry, from its source through each modifier above it: one memo after each.

mod gather;
mod job;
mod sharing;

pub use job::Job;

use crate::document::{Document, NodeRecord, Slot, Wire};
use crate::eval::engine::{Cache, Computed, Facts, Key, Memo, Query};
use crate::eval::facets::{Facet, Outcome};
use crate::eval::loops::{Of, Part, Rules};
use crate::geometry::{GeometryInternals, Instance};
use crate::kind::{InstanceRequest, ModuleUse, Prepared, Role, standard};
use crate::{Geometry, Material, Result, Value};

use glam::DAffine3;

use std::sync::Arc;

/// A node's content is made from all that it holds, by its own inputs.
pub fn declare_reads(node: &NodeRecord, rules: &mut Rules) {
    let role = node.role();
    if role.has_content() {
        rules.add(Part::Content, Of::EachHeld, Part::Content);
        rules.add(Part::Content, Of::EachHeld, Part::Local);
    }
    if role.draws() || role.modifies_geometry() {
        rules.add(Part::Content, Of::Itself, Part::Own);
    }
    if role.modifies_geometry() {
        rules.add(Part::Content, Of::Itself, Part::Enabled);
    }
    // Its field may sample other geometry.
    if matches!(role, Role::Source(_)) && node.wires.iter().any(|wire| node.kind.input(wire.input).takes_fields()) {
        rules.add(Part::Content, Of::Itself, Part::World);
    }
}

/// A modifier reads an object's world if it is given a field that samples other geometry, which only the field knows,
/// and the scopes of that and of its sources if it reads materials. A round of a repeat takes such reads over from the
/// objects in its module.
pub fn is_read_of_surroundings(document: &Document, reader: Key, read: Key) -> bool {
    let is_own_or_absorbed = read.slot == reader.slot || Facet::is_inside_callee(document, read.slot);
    matches!(reader.facet, Facet::Modified(1..) | Facet::Round(..))
        && (read.facet == Facet::Scope || read.facet == Facet::World && is_own_or_absorbed)
}

/// The modifier whose effect a [`Facet::Modified`] memo adds, if there are that many.
pub fn last_modifier(cache: &Cache, memo: &Memo) -> Option<Slot> {
    let mut reads = memo.reads.iter().map(|edge| &cache[edge.memo]);
    reads.find(|read| read.key.facet == Facet::NearestModifier)?.outcome.node()
}

/// What a node inherits from those above it, with what it adds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Inside a definition, whether its instances draw the node.
    pub visible: bool,
    pub material: Option<Arc<Material>>,
    /// The enabled geometry modifiers at or above the node.
    pub modifiers: u32,
}

/// An object's geometry at one place in the stack of modifiers above it.
#[derive(Clone)]
pub struct ObjectResult {
    pub geometry: Geometry,
    /// The node that made it. For a combiner's own result, the object that receives it.
    pub by: Slot,
    /// The first node on the way here that failed.
    pub fault: Option<Slot>,
    /// Whether a combiner has merged it into another object.
    pub consumed: bool,
    pub prepared: Option<Box<Prepared>>,
    pub instance_requests: Option<Arc<[InstanceRequest]>>,
}

impl ObjectResult {
    pub fn new(geometry: Geometry, by: Slot) -> Self {
        Self { geometry, by, fault: None, consumed: false, prepared: None, instance_requests: None }
    }

    /// All that readers see of it besides its geometry.
    pub fn history(&self) -> (Slot, Option<Slot>, bool) {
        (self.by, self.fault, self.consumed)
    }
}

impl Query<'_> {
    pub fn compute_scope(&mut self) -> Scope {
        let slot = self.key.slot;
        let role = self.node().role();
        if role.is_definition() {
            let material = self.input_as(slot, standard::MATERIAL);
            return Scope { visible: true, material, modifiers: 0 };
        }
        let outermost = Scope { visible: true, ..Scope::default() };
        let mut scope = self.holder(slot).map_or(outermost, |holder| self.read(holder, Facet::Scope).scope());
        scope.material = self.element_state(slot).pen.or(scope.material);
        if role.has_look() {
            scope.visible &= self.input_as::<bool>(slot, standard::VISIBLE);
            scope.material = Material::prevailing(self.input_as(slot, standard::MATERIAL), scope.material);
        }
        scope.modifiers += u32::from(role.modifies_geometry() && self.input_as(slot, standard::ENABLED));
        scope
    }

    pub fn compute_nearest_modifier(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        let role = self.node().role();
        Some(match role {
            Role::Definition => Outcome::Nothing,
            _ if role.modifies_geometry() && self.is_enabled(slot)? => Outcome::Node(slot),
            _ => self.holder(slot).map_or(Outcome::Nothing, |holder| self.read(holder, Facet::NearestModifier).clone()),
        })
    }

    pub fn compute_drawn(&mut self) -> Option<Outcome> {
        let modifiers = self.read(self.key.slot, Facet::Scope).scope().modifiers;
        self.ready()?;
        Some(self.read(self.key.slot, Facet::Modified(modifiers)).clone())
    }

    pub fn compute_source(&mut self) -> Option<Computed> {
        let slot = self.key.slot;
        let node = self.node();
        match node.kind.role {
            Role::Source(_) => {}
            Role::Instance => return Some(Computed::Done(self.instanced_geometry())),
            _ => return Some(Computed::Done(Outcome::Nothing)),
        }
        let mut arguments = self.arguments(slot, slot);
        self.ready()?;
        if let Ok(arguments) = &mut arguments {
            self.let_own_material_win(arguments);
        }
        self.warn_of_idle_placements();
        let to_world = self.world_for_fields(&arguments);
        let job = Job { to_world, ..self.job(slot, arguments, Geometry::default())? };
        // Most objects are alone with their inputs, and spare the memo.
        if !self.dependencies.varies {
            return Some(Computed::Job(job));
        }
        self.run_shared(job, ObjectResult::new(Geometry::default(), slot))
            .map(|result| Computed::Done(Outcome::Object(result)))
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

    /// Geometry that is drawn in place is not moved by its reader, nor by a pivoted modifier that holds only that.
    fn warn_of_idle_placements(&mut self) {
        let slot = self.key.slot;
        let node = self.node();
        let document = self.document;
        let is_restored = |wire: &&Wire| node.kind.input(wire.input).unplaced && node.reads_placed(wire.input);
        let Some(source) = node.wires.iter().find(is_restored).map(|wire| wire.from) else { return };
        let (_, path) = self.paths_apart(source, slot);
        for above in path.into_iter().filter(|&above| above == slot || document[above].role().is_pivoted()) {
            if self.local(above) != DAffine3::IDENTITY {
                let source = &document[source].id;
                let idle = if above == slot { "its own placement".into() } else { format!("`{}`", document[above].id) };
                self.warn(
                    slot,
                    format_args!("with `in_place` it stays where `{source}` is, so {idle} does not move it"),
                );
            }
        }
    }

    /// The object as it reaches the modifier at that level above it, and that modifier.
    pub fn reaching_modifier(&mut self, level: u32) -> Option<(Option<ObjectResult>, Option<Slot>)> {
        let before = self.read(self.key.slot, Facet::Modified(level - 1)).object().cloned();
        self.ready()?;
        let holder = before.as_ref().and_then(|before| self.holder(before.by));
        let modifier = holder.and_then(|holder| self.read(holder, Facet::NearestModifier).node());
        self.ready()?;
        Some((before, modifier))
    }

    pub fn compute_modified(&mut self, count: u32) -> Option<Outcome> {
        let object = self.key.slot;
        let (before, modifier) = self.reaching_modifier(count)?;
        let Some(before) = before else { return Some(Outcome::Nothing) };
        let Some(modifier) = modifier else { return Some(Outcome::Object(before)) };
        // A combiner keeps its operands, so dropping one would free nothing.
        if !matches!(self.document[modifier].role(), Role::Combiner(_))
            && let Some(id) = self.cache.find(Key { facet: Facet::Modified(count - 1), ..self.key })
        {
            self.cache.budget.count(id, self.cache.revision, before.geometry.own_bytes(), self.settings.cache_bytes());
        }
        let mut result = ObjectResult { by: modifier, prepared: None, ..before };
        let kind = &self.document[modifier].kind;
        match kind.role {
            Role::Combiner(_) => {
                let combined = self.read(modifier, Facet::Combined).object()?;
                result.consumed = combined.by != object;
                result.geometry = if result.consumed { Geometry::default() } else { combined.geometry.clone() };
                result.fault = result.fault.or(combined.fault);
            }
            _ if result.consumed => {}
            _ if kind.uses_modules == Some(ModuleUse::Repeats) => {
                result = self.repeat(modifier, count, None, result)?
            }
            Role::Modifier(_) => result = self.modify(modifier, result)?,
            Role::Simulator(_) => result = self.simulate(modifier, result),
            Role::Skin(_) => result = self.pose_with(modifier, result)?,
            _ => {}
        }
        Some(Outcome::Object(result))
    }

    /// What an invertible modifier must be given, for the object to come out of it as `modified`.
    pub fn invert(&mut self, modifier: Slot, object: Slot, modified: &Geometry) -> Option<Result<Geometry>> {
        let node = &self.document[modifier];
        let posing = if node.is_skin() { Some(Arc::new(self.posing(object, modifier, modified)?)) } else { None };
        let arguments = self.arguments(modifier, if node.is_skin() { modifier } else { object });
        self.ready()?;
        if posing.as_ref().is_some_and(|posing| posing.matrices.iter().all(Option::is_none)) {
            return Some(Ok(modified.clone()));
        }
        let job = Job::new(modifier, node.kind.clone(), arguments, Geometry::default());
        Some(Job { operands: vec![modified.clone()], posing, ..job }.run_inverse(self.settings))
    }

    /// Where the object stands, if a field needs that.
    fn world_for_fields(&mut self, arguments: &Result<Vec<Value>>) -> Option<Box<DAffine3>> {
        let reads_place =
            arguments.iter().flatten().any(|value| matches!(value, Value::Field(field) if field.reads_place()));
        if reads_place { Some(Box::new(self.read(self.key.slot, Facet::World).matrix())) } else { None }
    }

    fn warn_of_uneven_scale(&mut self, modifier: Slot) {
        const NOTICEABLE: f64 = 1.2;
        let object = self.key.slot;
        let axes = self.local(object).matrix3;
        let lengths = glam::DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        if lengths.max_element() > NOTICEABLE * lengths.min_element() {
            let id = &self.document[object].id;
            self.warn(
                modifier,
                format_args!("the uneven `scale` of `{id}` will stretch this; scale its points instead"),
            );
        }
    }

    /// The object's geometry, with the material that it has or inherits.
    fn as_painted(&mut self, modifier: Slot, geometry: &Geometry) -> Geometry {
        let object = self.key.slot;
        let painted = geometry.clone().painted(self.read(object, Facet::Scope).scope().material);
        let is_bare = painted.copies().next().is_some_and(|copy| copy.material(0).is_none());
        if is_bare && self.home_around(object).is_some() {
            self.warn(modifier, "in a module it cannot take the material of what uses that; give it a `material`");
        }
        painted
    }

    fn modify(&mut self, modifier: Slot, before: ObjectResult) -> Option<ObjectResult> {
        let object = self.key.slot;
        let arguments = self.arguments(modifier, object);
        self.ready()?;
        let to_world = self.world_for_fields(&arguments);
        let kind = &self.document[modifier].kind;
        if kind.measures_lengths {
            self.warn_of_uneven_scale(modifier);
        }
        let operand =
            if kind.reads_materials { self.as_painted(modifier, &before.geometry) } else { before.geometry.clone() };
        let job = self.job(modifier, arguments, before.geometry.clone())?;
        let modified = self.run_shared(Job { operands: vec![operand], to_world, ..job }, before)?;
        self.fill_instance_requests(modifier, modified)
    }
}
