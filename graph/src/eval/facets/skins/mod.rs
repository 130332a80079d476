//! Skins: which bones each has, and one kept matrix for each pair of object and bone.

use crate::document::{NodeRecord, Slot, Wire};
use crate::eval::engine::{ContextId, Facts, Query};
use crate::eval::facets::{Facet, Job, ObjectResult, Outcome};
use crate::eval::loops::{Of, Part, Rules};
use crate::kind::{RoleInput, standard};
use crate::placement::invert;
use crate::{Binding, Geometry, Posing, some_names};
use glam::DAffine3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A skin reads the locals of all in its skeleton, and where it stands to that.
pub fn declare_reads(node: &NodeRecord, rules: &mut Rules) {
    if node.role().has_content() {
        rules.add(Part::Pose, Of::EachHeld, Part::Pose);
    }
    if node.role().is_placed() {
        rules.add(Part::Pose, Of::Itself, Part::Local);
    }
    if node.is_skin() && node.is_wired(node.port(RoleInput::Skeleton)) {
        rules.add(Part::Own, Of::Itself, Part::World);
    }
}

/// A skeleton gives its pose, and none of its geometry. Any other output wired there is read as well as its place.
pub fn carried_by(source: &NodeRecord, reader: &NodeRecord, wire: Wire) -> Option<&'static [Part]> {
    if wire.input != reader.port(RoleInput::Skeleton) {
        return None;
    }
    Some(if wire.output == standard::OBJECT {
        &[Part::Pose, Part::World]
    } else {
        super::values::carried_by(source, reader, wire, true)
    })
}

#[derive(Default, PartialEq)]
pub struct Rig {
    /// Each with its bone and the inverse of its rest matrix, unless it has dropped out.
    pub bindings: Vec<(Binding, Option<(Slot, DAffine3)>)>,
    /// The skin, its holder and so on.
    path: Vec<Slot>,
}

impl Query<'_> {
    /// The node, its holder and so on, as far as a definition or a node at which `goes_on` says no.
    fn path_up(&mut self, from: Slot, goes_on: impl Fn(Slot) -> bool) -> Vec<Slot> {
        let document = self.document;
        let above = |&slot: &Slot| {
            if goes_on(slot) && !document[slot].role().is_definition() { self.holder(slot) } else { None }
        };
        std::iter::successors(Some(from), above).collect()
    }

    pub fn compute_rig(&mut self) -> Option<Outcome> {
        let skin = self.key.slot;
        let node = self.node();
        let document = self.document;
        if !node.is_skin() {
            return Some(Outcome::Nothing);
        }
        self.watch(skin, Facts::OWN);
        self.watch(Slot::ROOT, Facts::BONES);
        let path = self.path_up(skin, |_| true);
        let skeleton = node
            .wires_into(node.port(RoleInput::Skeleton))
            .iter()
            .find(|wire| wire.output == standard::OBJECT)
            .map(|wire| wire.from);
        let skeleton = skeleton.filter(|&skeleton| self.path_up(skeleton, |_| true).last() == path.last());
        let mut is_inside = FxHashMap::from_iter([skin].into_iter().chain(skeleton).map(|top| (top, true)));
        let mut bindings = Vec::new();
        let mut lost = Vec::new();
        for binding in node.bindings() {
            let bone = document.slot_of(&binding.bone).filter(|&bone| {
                self.watch(bone, Facts::KIND);
                let path = self.path_up(bone, |slot| !is_inside.contains_key(&slot));
                let verdict = path.last().is_some_and(|top| is_inside.get(top) == Some(&true));
                is_inside.extend(path.into_iter().map(|slot| (slot, verdict)));
                verdict && document[bone].kind.is_bone
            });
            let found = bone.zip(invert(&binding.rest));
            if found.is_none() {
                lost.push(binding.bone.clone());
            }
            bindings.push((binding, found));
        }
        if let Some(named) = some_names(lost) {
            let which = "bones that are not in it or under its `skeleton`, or were collapsed at rest";
            self.warn(skin, format_args!("{which}, drop out until the next Bind: {named}"));
        }
        Some(Outcome::Rig(Arc::new(Rig { bindings, path })))
    }

    /// Parameters decide nothing of it.
    pub fn rig(&mut self, skin: Slot) -> Option<Arc<Rig>> {
        let rig = if let Outcome::Rig(rig) = self.read_in(ContextId::ROOT, skin, Facet::Rig) {
            rig.clone()
        } else {
            Arc::default()
        };
        self.ready().map(|()| rig)
    }

    /// Only the locals below the common holder are read, so moving the whole rig changes not a bit.
    pub fn compute_in_rig(&mut self, skin: Slot) -> Option<Outcome> {
        let slot = self.key.slot;
        let context = self.key.context;
        let rig = self.rig(skin)?;
        if rig.path.contains(&slot) {
            return Some(self.relative((context, slot), (context, skin)).map_or(Outcome::Nothing, Outcome::from));
        }
        let holder = self.holder(slot);
        let holder = if self.node().role().is_definition() { None } else { holder };
        let outer = holder.and_then(|holder| self.in_rig(holder, skin));
        let own = self.element_state(slot).matrix.unwrap_or_default() * self.local(slot);
        Some(outer.map_or(Outcome::Nothing, |outer| (outer * own).into()))
    }

    fn in_rig(&mut self, slot: Slot, skin: Slot) -> Option<DAffine3> {
        self.read(slot, Facet::InRig(skin)).any_matrix()
    }

    pub fn compute_joint(&mut self, skin: Slot, binding: usize) -> Option<Outcome> {
        let Some((bone, from_rest)) = self.rig(skin)?.bindings.get(binding).and_then(|(_, found)| *found) else {
            return Some(Outcome::Nothing);
        };
        let mesh = self.in_rig(self.key.slot, skin);
        let bone = self.in_rig(bone, skin);
        self.ready()?;
        self.cache.facets.joints_computed += 1;
        let matrix = mesh.zip(bone).and_then(|(mesh, bone)| Some(invert(&mesh)? * bone * from_rest * mesh));
        Some(matrix.filter(|matrix| matrix.as_affine3a().is_finite()).map_or(Outcome::Nothing, Outcome::from))
    }

    pub fn joint(&mut self, object: Slot, skin: Slot, binding: usize) -> Option<DAffine3> {
        self.read(object, Facet::Joint(skin, binding as u32)).any_matrix()
    }

    /// `before` is the object's geometry as it reaches the skin.
    pub fn posing(&mut self, object: Slot, skin: Slot, before: &Geometry) -> Option<Posing> {
        let rig = self.rig(skin)?;
        let has = |binding: &Binding| before.distinct_meshes().any(|mesh| mesh.group(&binding.group).is_some());
        let used = Vec::from_iter(rig.bindings.iter().map(|(binding, _)| has(binding)));
        let weighs =
            !used.contains(&true) && self.role_input(skin, RoleInput::Automatic) && !self.hangs_on_bone(object, skin);
        let mut matrices = Vec::with_capacity(used.len());
        for (binding, is_used) in used.into_iter().enumerate() {
            matrices.push(if is_used || weighs { self.joint(object, skin, binding) } else { None });
        }
        let weighs_at = if weighs { self.in_rig(object, skin) } else { None };
        Some(Posing { matrices, weighs_at })
    }

    /// Such an object moves with its bone already, so it gets no automatic weights.
    fn hangs_on_bone(&mut self, object: Slot, skin: Slot) -> bool {
        self.path_up(object, |slot| slot != skin).into_iter().any(|slot| self.document[slot].kind.is_bone)
    }

    pub fn pose_with(&mut self, skin: Slot, before: ObjectResult) -> Option<ObjectResult> {
        let posing = self.posing(self.key.slot, skin, &before.geometry)?;
        self.ready()?;
        if posing.matrices.iter().all(Option::is_none) {
            return Some(before);
        }
        let arguments = self.arguments(skin, skin);
        let job = self.job(skin, arguments, before.geometry.clone())?;
        self.run_shared(Job { operands: vec![before.geometry.clone()], posing: Some(Arc::new(posing)), ..job }, before)
    }
}
