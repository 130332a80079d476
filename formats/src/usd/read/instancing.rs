//! Shared copies. Each prototype becomes a Module, drawn by Instances or by an InstanceOnPoints.

use super::files::SESSION;
use super::inherited::Inherited;
use super::prim::{Prim, fault};
use super::primvars::{Layout, Look};
use super::tint::spare_untinted;
use super::walk::{Place, is_group};
use super::xform::{Stack, quaternions};
use super::{INSTANCEABLE, Reader, numbers};
use crate::model::ModelNode;
use glam::{DMat3, DVec3};
use nestwire_graph::placement::angles;
use nestwire_graph::{Attribute, Domain, Error, IndexLists, Mesh, Result};
use openusd::sdf::{Path, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The attributes on an instancer's points: the input that each is for, its name, and its type.
const COLUMNS: [(&str, &str, &str); 4] = [
    ("choice", "prototype", "Float"),
    ("copy_rotation", "copy_rotation", "Vec3"),
    ("copy_scale", "copy_scale", "Vec3"),
    ("mask", "shown", "Float"),
];

pub fn is_instance(prim: &Prim) -> Result<bool> {
    let is_on = |value: Value| {
        numbers::doubles(&value) == [1.0] || numbers::word(&value).is_some_and(|word| word.eq_ignore_ascii_case("true"))
    };
    let is_instanceable = prim.own_metadata(INSTANCEABLE[1])?.is_some_and(|(value, _)| is_on(value));
    Ok(is_instanceable && prim.handle.has_composition_arc().map_err(fault)?)
}

/// Equal for instances whose contents are composed alike: the specs of their children, and how those are retimed.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Prototype {
    specs: Vec<(String, Path)>,
    retimings: Vec<[u64; 2]>,
}

impl Prototype {
    /// `None` for a prim that is no instance.
    fn of(prim: &Prim) -> Result<Option<Self>> {
        if !is_instance(prim)? {
            return Ok(None);
        }
        let mut specs = Vec::new();
        for child in prim.child_handles()? {
            specs.extend(child.prim_stack().map_err(fault)?);
        }
        let graph = prim.handle.prim_index().graph().map_err(fault)?;
        let offsets = graph.nodes().map(|node| node.map_to_root().time_offset());
        let mut retimings = Vec::from_iter(offsets.map(|own| [own.offset, own.scale].map(f64::to_bits)));
        retimings.dedup();
        Ok(Some(Self { specs, retimings }))
    }

    /// Whether the stage's own layers have opinions within it, which USD takes no notice of.
    fn is_overridden(&self, instance: &Prim) -> bool {
        let mut within = self
            .specs
            .iter()
            .filter(|(layer, path)| layer != SESSION && path.parent().as_ref() == Some(instance.path()));
        within.any(|(layer, _)| instance.handle.stage().layer_stack().contains(layer))
    }
}

#[derive(Default)]
pub struct Modules {
    /// By their prototype, and by what their contents inherit.
    of_instances: FxHashMap<(Prototype, String), usize>,
    /// `None` while one is being read.
    of_instancers: FxHashMap<Path, Option<usize>>,
    is_shareable: FxHashMap<Prototype, bool>,
}

impl Modules {
    /// A Module draws geometry alone, and all of it in its own space.
    fn can_share(&mut self, prim: &Prim, prototype: Option<Prototype>) -> Result<bool> {
        if let Some(&known) = prototype.as_ref().and_then(|prototype| self.is_shareable.get(prototype)) {
            return Ok(known);
        }
        let mut can_share = true;
        for child in prim.children()? {
            let is_on_its_own =
                child.type_name.contains("Light") || ["Camera", "Skeleton"].contains(&&*child.type_name);
            let is_rigged = child.names_within("skel:").chain(child.names_within("primvars:skel:")).next().is_some();
            can_share = can_share
                && !is_on_its_own
                && !is_rigged
                && !Stack::of(&child)?.is_reset
                && self.can_share(&child, Prototype::of(&child)?)?;
        }
        self.is_shareable.extend(prototype.map(|prototype| (prototype, can_share)));
        Ok(can_share)
    }
}

impl Reader {
    /// Makes a prim's Group an Instance, if it is one.
    pub fn add_as_instance(&mut self, prim: &Prim, here: &Place) -> Result<bool> {
        let Some((prototype, node)) = Prototype::of(prim)?.zip(here.parent) else { return Ok(false) };
        if prototype.is_overridden(prim) {
            self.model
                .warn_of("USD ignores what overrides the contents of an instance, but that counts in {}", prim.name());
        }
        if !is_group(prim) || !self.modules.can_share(prim, Some(prototype.clone()))? {
            return Ok(false);
        }
        let key = (prototype, here.inherited.key(prim.path(), self.start)?);
        let module = match self.modules.of_instances.get(&key) {
            Some(&module) => module,
            None => {
                let module = self.model.add(ModelNode::new("Module", &format!("{} prototype", prim.name())));
                let inside = Place::top(Some(module), here.inherited.clone(), here.depth);
                prim.children()?.into_iter().try_for_each(|child| self.add_prim(child, &inside))?;
                self.modules.of_instances.insert(key, module);
                module
            }
        };
        self.model.merge_into(
            node,
            ModelNode { wires: vec![("module", module, "object")], ..ModelNode::new("Instance", "") },
        );
        Ok(true)
    }

    fn module_of(&mut self, instancer: &Prim, prototype: &Path, depth: usize) -> Result<usize> {
        if let Some(known) = self.modules.of_instancers.get(prototype) {
            return known.ok_or_else(|| {
                Error::format(format_args!("it has a circular reference: it lies in its own prototype {prototype}"))
            });
        }
        self.modules.of_instancers.insert(prototype.clone(), None);
        let prim = instancer.other(prototype)?;
        let module = self.model.add(ModelNode::new("Module", &format!("{} prototype", prim.name())));
        if !prim.handle.is_valid().map_err(fault)? {
            self.model.warn_of("the prototype {} is missing, so its copies were left out", prototype.as_str());
        } else if prim.handle.is_active().map_err(fault)? {
            let inherited = Inherited::above(prototype, instancer)?;
            self.add_prim(prim, &Place::top(Some(module), inherited, depth))?;
        }
        self.modules.of_instancers.insert(prototype.clone(), Some(module));
        Ok(module)
    }

    pub fn add_instancer(&mut self, prim: &Rc<Prim>, group: usize, here: &Place) -> Result<()> {
        let prototypes = prim.targets("prototypes")?;
        let mut copies = ModelNode::new("InstanceOnPoints", &format!("{} copies", prim.name())).within(Some(group));
        for prototype in &prototypes {
            copies.wires.push(("module", self.module_of(prim, prototype, here.depth)?, "object"));
        }
        let copies = self.model.add(copies);

        let are_tinted = self.tinted_prototypes(prim, &prototypes)?;
        let mut rotations = Vec::new();
        let (first, times) =
            self.with_times(|reader| reader.points_of_instancer(prim, reader.start, &are_tinted, &mut rotations))?;
        // Rotations are stored as angles, which do not blend along the shortest arc.
        let is_turning = prim.varies("orientations")? || prim.varies("orientationsf")?;
        let times = if is_turning { self.with_frames(times) } else { times };
        let shapes =
            self.sample(&times, |reader, time| reader.points_of_instancer(prim, time, &are_tinted, &mut rotations))?;

        let meshes = || shapes.iter().map(|(_, mesh)| mesh).chain([&first]);
        let names =
            std::collections::BTreeSet::from_iter(meshes().flat_map(|mesh| mesh.attributes()).map(|(name, _)| name));
        for (input, name, value_type) in COLUMNS.into_iter().filter(|(_, name, _)| names.contains(name)) {
            let column = self.model.add_beside(copies, input, "Attribute", "value");
            self.model.node(column).inputs.extend([("type", value_type.into()), ("name", name.into())]);
        }
        let carried = names.into_iter().filter(|name| COLUMNS.iter().all(|(_, own, _)| own != name));
        self.model.node(copies).set("carry", Vec::from_iter(carried.map(String::from)));
        let points = self.model.add(ModelNode::new("Group", &format!("{} points", prim.name())).within(Some(copies)));
        self.store_shapes(points, first, shapes, &[]);
        Ok(())
    }

    /// `are_tinted` has a flag for each prototype. `rotations` are those at the time before, to stay near.
    fn points_of_instancer(
        &mut self,
        prim: &Rc<Prim>,
        time: f64,
        are_tinted: &[bool],
        rotations: &mut Vec<DVec3>,
    ) -> Result<Mesh> {
        let prototypes = are_tinted.len();
        let positions = prim.points("positions", time, self.unit)?;
        let count = positions.len();
        self.spend(count as u64)?;
        let choices = prim.ints("protoIndices", time)?;
        let scales = prim.points("scales", time, 1.0)?;
        let halves = prim.doubles("orientations", time)?;
        let singles = prim.doubles("orientationsf", time)?;
        let turns = quaternions(if singles.is_empty() { &halves } else { &singles });
        for (name, given) in [("protoIndices", choices.len()), ("scales", scales.len()), ("orientations", turns.len())]
        {
            if given != count && (given > 0 || name == "protoIndices") {
                return Err(Error::format(format_args!("it has {count} positions, but {given} {name}")));
            }
        }
        if let Some(choice) = choices.iter().find(|choice| !(0..prototypes as i64).contains(choice)) {
            return Err(Error::format(format_args!("it uses prototype {choice}, but has {prototypes}")));
        }
        let mut points = Mesh::new(positions, IndexLists::default())?;
        let look = Look { color: are_tinted.contains(&true).then(|| "displayColor".into()), uv_names: Vec::new() };
        self.add_primvars(&mut points, prim, None, &Layout::of_points(count), &look, time)?;
        spare_untinted(&mut points, &choices, are_tinted)?;

        let [choice, rotation, scale, mask] = COLUMNS.map(|(_, name, _)| name);
        for name in [choice, rotation, scale, mask] {
            if let Some(namesake) = points.find_attribute(name).cloned() {
                points.remove_attribute(name);
                points.set_attribute(&format!("{name}_primvar"), namesake)?;
            }
        }
        if prototypes > 1 {
            points.set_attribute(choice, Attribute::ints(Domain::Point, choices))?;
        }
        if prim.has("orientations") || prim.has("orientationsf") {
            rotations.resize(count, DVec3::ZERO);
            for (rotation, turn) in rotations.iter_mut().zip(turns) {
                *rotation = angles(&DMat3::from_quat(turn), *rotation);
            }
            points
                .set_attribute(rotation, Attribute::floats(Domain::Point, rotations.iter().map(|own| own.as_vec3())))?;
        }
        if prim.has("scales") {
            let scales = scales.into_iter().chain(std::iter::repeat(glam::Vec3::ONE)).take(count);
            points.set_attribute(scale, Attribute::floats(Domain::Point, scales))?;
        }
        if let Some(is_shown) = shown(prim, time, count)? {
            points.set_attribute(mask, Attribute::bools(Domain::Point, is_shown))?;
        }
        Ok(points)
    }
}

/// `None` if no copy is ever hidden.
fn shown(instancer: &Prim, time: f64, count: usize) -> Result<Option<Vec<bool>>> {
    let ids = instancer.ints("ids", time)?;
    let mut hidden = FxHashSet::from_iter(instancer.ints("invisibleIds", time)?);
    match instancer.own_metadata("inactiveIds")? {
        Some((Value::Int64ListOp(inactive), _)) => hidden.extend(inactive.flatten()),
        Some((Value::Int64Vec(inactive), _)) => hidden.extend(inactive),
        _ => {}
    }
    if hidden.is_empty() && !instancer.varies("invisibleIds")? {
        return Ok(None);
    }
    Ok(Some((0..count).map(|copy| !hidden.contains(&ids.get(copy).copied().unwrap_or(copy as i64))).collect()))
}
