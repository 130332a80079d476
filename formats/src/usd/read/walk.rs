//! The hierarchy: a node for each prim, with its placement and its visibility.

use super::inherited::Inherited;
use super::prim::{Prim, fault};
use super::xform::Stack;
use super::{DEEPEST, ELEMENTS_IN_A_PRIM, Reader, check_text, numbers, too_deep};
use crate::model::ModelNode;
use nestwire_graph::{Result, some_names};
use std::rc::Rc;

/// Prims that are read by those that use them, or that draw nothing.
const NO_OBJECTS: [&str; 6] = ["Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape"];

/// How the names of properties begin that say nothing which a scene would lack.
const IMMATERIAL: [&str; 12] = [
    "collection:",
    "colorSpace:",
    "doubleSided",
    "extent",
    "faceVaryingLinearInterpolation",
    "interpolateBoundary",
    "model:",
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
    pub is_hidden: bool,
    pub inherited: Inherited,
    pub depth: usize,
}

impl Place {
    pub fn top(top: Option<usize>, inherited: Inherited, depth: usize) -> Self {
        Self { parent: top, top, is_hidden: false, inherited, depth }
    }
}

pub fn is_group(prim: &Prim) -> bool {
    ["", "Xform", "Scope", "SkelRoot"].contains(&&*prim.type_name)
}

impl Reader {
    pub fn walk(&mut self, root: &Prim, top: Option<usize>) -> Result<()> {
        let place = Place::top(top, Inherited::default(), 0);
        root.children()?.into_iter().try_for_each(|prim| self.add_prim(prim, &place, false))
    }

    /// `is_parents_shape` is for a mesh that its parent's node is to become.
    pub fn add_prim(&mut self, prim: Prim, place: &Place, is_parents_shape: bool) -> Result<()> {
        if NO_OBJECTS.contains(&&*prim.type_name) {
            return Ok(());
        }
        if place.depth > DEEPEST {
            return Err(too_deep());
        }
        let prim = Rc::new(prim);
        let mut children = prim.children()?;
        let holds_materials_alone = children.iter().all(|child| child.type_name == "Material");
        if prim.type_name == "Scope" && holds_materials_alone {
            return Ok(());
        }
        let here = self.add_node(&prim, place, is_parents_shape).map_err(|error| error.at(prim.path()))?;
        children.retain(|child| !NO_OBJECTS.contains(&&*child.type_name));
        if prim.type_name == "PointInstancer" || children.is_empty() || self.add_as_instance(&prim, &here)? {
            return Ok(());
        }
        // Programs write one object as a transform with a mesh in it.
        let is_one_object = prim.type_name == "Xform" && matches!(&children[..], [child] if is_bare_mesh(child)?);
        children.into_iter().try_for_each(|child| self.add_prim(child, &here, is_one_object))
    }

    /// Returns the place of what it holds.
    fn add_node(&mut self, prim: &Rc<Prim>, place: &Place, is_parents_shape: bool) -> Result<Place> {
        self.spend(ELEMENTS_IN_A_PRIM)?;
        let mut here = Place { inherited: place.inherited.at(prim)?, depth: place.depth + 1, ..place.clone() };
        let node = match place.parent {
            Some(parent) if is_parents_shape => parent,
            _ => self.add_group(prim, &mut here)?,
        };
        here.parent = Some(node);
        match &*prim.type_name {
            _ if is_group(prim) => {}
            "Mesh" | "Points" | "BasisCurves" | "NurbsCurves" | "NurbsPatch" => self.add_shape(prim, node, &here)?,
            "PointInstancer" => self.add_instancer(prim, node, &here)?,
            "Skeleton" => self.add_skeleton(prim, node, &here)?,
            _ if self.add_gprim(prim, node, &here)? || self.add_camera_or_light(prim, node)? => {}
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
        let is_for_pictures = prim.word("purpose")?.is_none_or(|purpose| purpose == "default" || purpose == "render");
        let mut group = ModelNode::new("Group", &self.display_name(prim)?);
        group.parent = if stack.is_reset { here.top } else { here.parent };

        prim.take_times();
        let is_visible =
            |time| Ok(prim.value("visibility", time)?.as_ref().and_then(numbers::word).as_deref() != Some("invisible"));
        let is_shown = is_visible(self.start)? && is_for_pictures;
        let changes = if is_for_pictures { prim.take_times() } else { Vec::new() };
        if !is_shown || stack.is_reset && here.is_hidden {
            group.set("visible", false);
        }
        here.is_hidden |= !is_shown && changes.is_empty();
        let node = self.model.add(group);
        let visibility = self.sample(&changes, |_, time| is_visible(time))?;
        self.model.add_visibility(node, &visibility);

        prim.take_times();
        let matrix = stack.matrix(prim, self.start, self.unit)?;
        let times = self.with_frames(prim.take_times());
        if !times.is_empty() {
            let matrices = self.sample(&times, |reader, time| stack.matrix(prim, time, reader.unit))?;
            self.model.add_motion(node, &matrices);
        } else if !stack.is_empty() {
            self.model.node(node).set_matrix(&matrix);
        }
        prim.take_times();
        Ok(node)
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
    pub fn add_object(&mut self, group: usize, object: ModelNode) -> usize {
        if object.input("rotation").is_some() {
            return self.model.add(object.within(Some(group)));
        }
        self.model.merge_into(group, object)
    }

    /// The same for one whose inputs may change over time.
    pub fn add_sampled(
        &mut self,
        prim: &Prim,
        group: usize,
        read: impl Fn(&mut Self, f64) -> Result<Option<ModelNode>>,
    ) -> Result<Option<usize>> {
        let Some(object) = read(self, self.start)? else { return Ok(None) };
        let states = self.sample(&prim.take_times(), |reader, time| Ok(read(reader, time)?.unwrap_or_default()))?;
        let node = self.add_object(group, object);
        self.model.add_states(node, &states);
        Ok(Some(node))
    }

    fn name_what_is_left_out(&mut self, prim: &Prim) -> Result<()> {
        for name in prim.unread().filter(|name| !IMMATERIAL.iter().any(|start| name.starts_with(start))) {
            self.model.warn_of("these properties were left out: {}", name);
        }
        for name in prim.splines()? {
            self.model.warn_of("time samples are read and splines are not, so {} holds still", name);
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
