//! The hierarchy: a node for each prim, with its placement and its visibility.

use super::branching::check_composed;
use super::gprims::GPRIMS;
use super::inherited::Inherited;
use super::instancing::is_instance;
use super::prim::{Prim, fault};
use super::shapes::POINT_BASED;
use super::xform::Stack;
use super::{DEEPEST, Reader, check_text, numbers, too_deep};
use crate::model::{ELEMENTS_IN_A_NODE, ModelNode};
use glam::DMat3;
use nestwire_graph::{Limit, Result, some_names, within_limit};
use openusd::sdf::Path;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Prims that are read by those that use them, or that draw nothing.
const NO_OBJECTS: [&str; 6] = ["Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape"];

/// How the names of properties begin that say nothing which a scene would lack.
const IMMATERIAL: [&str; 13] = [
    "collection:",
    "colorSpace:",
    "doubleSided",
    "extent",
    "faceVaryingLinearInterpolation",
    "interpolateBoundary",
    "model:",
    "primvars:blender:",
    "proxyPrim",
    "subsetFamily:",
    "triangleSubdivisionRule",
    "userProperties:blender",
    "xformOp:",
];

/// Where a prim's node goes.
#[derive(Clone)]
pub struct Place {
    pub parent: Option<usize>,
    /// What holds a prim that resets the transform stack.
    pub top: Option<usize>,
    /// The keys of each prim above that is ever invisible. They hold for one that resets the stack too.
    visibilities: Vec<Rc<[(f64, bool)]>>,
    /// Whether a prim above is a guide or a proxy, and has been left visible for the sake of one in it that is not.
    is_auxiliary: bool,
    /// Whether the prim is a mesh that its parent's node is to become.
    is_parents_shape: bool,
    /// From the prim to the stage at the start, without the translation.
    axes: DMat3,
    pub inherited: Inherited,
    pub depth: usize,
}

impl Place {
    pub fn top(top: Option<usize>, inherited: Inherited, depth: usize) -> Self {
        Self {
            parent: top,
            top,
            visibilities: Vec::new(),
            is_auxiliary: false,
            is_parents_shape: false,
            axes: DMat3::IDENTITY,
            inherited,
            depth,
        }
    }
}

pub fn is_group(prim: &Prim) -> bool {
    ["", "Xform", "Scope", "SkelRoot"].contains(&&*prim.type_name)
}

impl Reader {
    pub fn walk(&mut self, root: &Prim, top: Option<usize>) -> Result<()> {
        self.check_size(root)?;
        let place = Place::top(top, Inherited::default(), 0);
        root.children()?.into_iter().try_for_each(|prim| self.add_prim(prim, &place))
    }

    /// A few references can stand for billions of prims. This finds that out without visiting them.
    fn check_size(&self, root: &Prim) -> Result<()> {
        let limit = self.limits.get(Limit::Elements);
        count_beneath(root, 0, limit, &mut FxHashMap::default()).map(drop)
    }

    pub fn add_prim(&mut self, prim: Prim, place: &Place) -> Result<()> {
        if NO_OBJECTS.contains(&&*prim.type_name) {
            return Ok(());
        }
        if place.depth > DEEPEST {
            return Err(too_deep());
        }
        let prim = Rc::new(prim);
        let mut children = prim.children()?;
        self.name_missing_targets(&prim)?;
        let holds_materials_alone = children.iter().all(|child| child.type_name == "Material");
        if prim.type_name == "Scope" && holds_materials_alone {
            return Ok(());
        }
        let mut here = self.add_node(&prim, place).map_err(|error| error.at(prim.path()))?;
        children.retain(|child| !NO_OBJECTS.contains(&&*child.type_name));
        if prim.type_name == "PointInstancer" || children.is_empty() || self.add_as_instance(&prim, &here)? {
            return Ok(());
        }
        // Programs write one object as a transform with a mesh in it.
        here.is_parents_shape =
            !here.is_auxiliary && prim.type_name == "Xform" && matches!(&children[..], [child] if is_bare_mesh(child)?);
        children.into_iter().try_for_each(|child| self.add_prim(child, &here))
    }

    /// Returns the place of what it holds.
    fn add_node(&mut self, prim: &Rc<Prim>, place: &Place) -> Result<Place> {
        self.spend(ELEMENTS_IN_A_NODE)?;
        let mut here = Place { inherited: place.inherited.at(prim)?, depth: place.depth + 1, ..place.clone() };
        let node = match place.parent {
            Some(parent) if place.is_parents_shape => parent,
            _ => self.add_group(prim, &mut here)?,
        };
        here.parent = Some(node);
        here.is_parents_shape = false;
        match &*prim.type_name {
            _ if is_group(prim) => {}
            own if POINT_BASED.contains(&own) => self.add_shape(prim, node, &here)?,
            own if GPRIMS.contains(&own) => self.add_gprim(prim, node, &here)?,
            "PointInstancer" => self.add_instancer(prim, node, &here)?,
            "Skeleton" => self.add_skeleton(prim, node, &here)?,
            _ if self.add_camera_or_light(prim, node, here.axes)? => {}
            other => {
                self.model.warn_of("prims of the type {} became empty Groups", other);
                return Ok(here);
            }
        }
        self.name_what_is_left_out(prim)?;
        Ok(here)
    }

    fn add_group(&mut self, prim: &Prim, here: &mut Place) -> Result<usize> {
        let stack = Stack::of(prim)?;
        let name = self.display_name(prim)?;
        let mut parent = here.parent;
        if stack.is_reset {
            parent = here.top;
            here.axes = DMat3::IDENTITY;
            for keys in &here.visibilities {
                let switch = self.model.add(ModelNode::new("Group", &format!("{name} visibility")).within(parent));
                self.set_visibility(switch, keys);
                parent = Some(switch);
            }
        }
        let node = self.model.add(ModelNode::new("Group", &name).within(parent));
        let keys = self.visibility(prim, here)?;
        if keys.iter().any(|(_, is_visible)| !is_visible) {
            self.set_visibility(node, &keys);
            here.visibilities.push(keys.into());
        }
        let (matrix, times) = self.with_times(|reader| stack.matrix(prim, reader.start, reader.unit))?;
        here.axes *= matrix.matrix3;
        if !times.is_empty() {
            let matrices =
                self.sample(&self.with_frames(times), |reader, time| stack.matrix(prim, time, reader.unit))?;
            self.model.add_motion(node, &matrices);
        } else if !stack.is_empty() {
            self.model.node(node).set_matrix(&matrix);
        }
        Ok(node)
    }

    /// One key, or one for each sample. A guide or a proxy is never visible.
    fn visibility(&mut self, prim: &Prim, here: &mut Place) -> Result<Vec<(f64, bool)>> {
        let is_visible = |_: &mut Self, time| {
            Ok(prim.value("visibility", time)?.as_ref().and_then(numbers::word).as_deref() != Some("invisible"))
        };
        let (at_start, keys) = self.over_time(is_visible)?;
        here.is_auxiliary = is_auxiliary(prim)?.unwrap_or(here.is_auxiliary);
        if here.is_auxiliary && !(is_group(prim) && holds_what_is_drawn(prim)?) {
            here.is_auxiliary = false;
            return Ok(vec![(0.0, false)]);
        }
        Ok(if keys.is_empty() { vec![(0.0, at_start)] } else { keys })
    }

    fn set_visibility(&mut self, node: usize, keys: &[(f64, bool)]) {
        if keys.first().is_some_and(|(_, is_visible)| !is_visible) {
            self.model.node(node).set("visible", false);
        }
        self.model.add_visibility(node, keys);
    }

    pub fn display_name(&self, prim: &Prim) -> Result<String> {
        let given = prim.own_metadata("displayName")?.and_then(|(name, layer)| Some((numbers::word(&name)?, layer)));
        Ok(match given {
            Some((name, layer)) if self.files.is_text(&layer) && !name.is_empty() => check_text::unescaped(&name),
            Some((name, _)) if !name.is_empty() => name,
            _ => prim.name().into(),
        })
    }

    /// Makes a prim's Group that object, or has it hold one with a placement of its own. Returns the object.
    fn add_object(&mut self, group: usize, object: ModelNode) -> usize {
        if object.input("rotation").is_some() {
            return self.model.add(object.within(Some(group)));
        }
        self.model.merge_into(group, object)
    }

    /// The same for one whose inputs may change over time.
    pub fn add_sampled(
        &mut self,
        group: usize,
        read: impl Fn(&mut Self, f64) -> Result<Option<ModelNode>>,
    ) -> Result<Option<usize>> {
        let (Some(object), states) = self.over_time(read)? else { return Ok(None) };
        let node = self.add_object(group, object);
        self.model
            .add_states(node, &Vec::from_iter(states.into_iter().filter_map(|(time, state)| Some((time, state?)))));
        Ok(Some(node))
    }

    fn name_missing_targets(&mut self, prim: &Prim) -> Result<()> {
        for target in prim.missing_targets()? {
            self.model.warn_of("the prim {} is referenced but is not there, and is left out", target.as_str());
        }
        Ok(())
    }

    fn name_what_is_left_out(&mut self, prim: &Prim) -> Result<()> {
        let matters = |name: &&str| {
            name.ends_with(":membershipExpression") || !IMMATERIAL.iter().any(|start| name.starts_with(start))
        };
        for name in prim.unread().filter(matters) {
            self.model.warn_of("these properties were left out: {}", name);
        }
        for name in prim.splines()? {
            self.model.warn_of("time samples are read and splines are not, so {} holds still", name);
        }
        for name in prim.held_between_clips() {
            self.model.warn_of("value clips are not blended into each other, so {} jumps from one to the next", name);
        }
        for (set, mut others) in prim.variant_sets()? {
            let selections = prim.handle.variant_sets().get_all_variant_selections().map_err(fault)?;
            let taken = selections.into_iter().find(|(own, name)| *own == set && others.remove(name));
            let taken = taken.map_or("none".into(), |(_, name)| format!("`{name}`"));
            if let Some(others) = some_names(others) {
                self.model.warn(format!("of the variants of `{set}`, {taken} was taken; you can choose {others}"));
            }
        }
        Ok(())
    }
}

fn is_bare_mesh(prim: &Prim) -> Result<bool> {
    let has_own_state =
        ["visibility", "purpose", "primvars:skel:jointIndices", "skel:blendShapes"].iter().any(|name| prim.has(name));
    Ok(prim.type_name == "Mesh" && !has_own_state && Stack::of(prim)?.is_empty())
}

/// Whether it is a guide or a proxy, if it has a purpose of its own.
pub fn is_auxiliary(prim: &Prim) -> Result<Option<bool>> {
    Ok(prim.word("purpose")?.map(|purpose| purpose == "guide" || purpose == "proxy"))
}

/// Whether anything in a guide or a proxy says that it is neither.
fn holds_what_is_drawn(prim: &Prim) -> Result<bool> {
    for child in prim.children()? {
        if is_auxiliary(&child)? == Some(false) || !is_instance(&child)? && holds_what_is_drawn(&child)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Prims with the same specs hold the same, which `known` has the count of. What instances share counts once.
fn count_beneath(
    prim: &Prim,
    depth: usize,
    limit: u64,
    known: &mut FxHashMap<Vec<(String, Path)>, u64>,
) -> Result<u64> {
    if depth > DEEPEST {
        return Err(too_deep());
    }
    let mut count = 0;
    for child in prim.children()? {
        let specs = child.handle.prim_stack().map_err(fault)?;
        check_composed(&child, specs.len())?;
        let beneath = match known.get(&specs) {
            Some(&beneath) => beneath,
            None => count_beneath(&child, depth + 1, limit, known)?,
        };
        known.insert(specs, beneath);
        count += 1 + if is_instance(&child)? { 0 } else { beneath };
        within_limit(count * ELEMENTS_IN_A_NODE, limit)
            .map_err(|error| error.at(format_args!("counting the prims in {}", prim.path())))?;
    }
    Ok(count)
}
