//! Skins: which bones each has, and one kept matrix for each pair of object and bone.

use super::attempt::Attempt;
use super::context::ContextId;
use super::job::Job;
use super::key::{Facet, Facts, Outcome, Shape};
use crate::document::Slot;
use crate::kind::rig::{AUTOMATIC, SKELETON};
use crate::kind::{GeometryBody, standard};
use crate::placement::invert;
use crate::{Binding, Posing};
use glam::DAffine3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default, PartialEq)]
pub struct Rig {
    /// Each with its bone and the inverse of its rest matrix, unless it has dropped out.
    pub bindings: Vec<(Binding, Option<(Slot, DAffine3)>)>,
    /// The skin, its holder and so on.
    path: Vec<Slot>,
}

impl Attempt<'_> {
    fn path_up(&mut self, from: Slot, goes_on: impl Fn(Slot) -> bool) -> Vec<Slot> {
        let document = self.document;
        let above =
            |&slot: &Slot| (goes_on(slot) && !document[slot].role().is_definition()).then(|| self.holder(slot))?;
        std::iter::successors(Some(from), above).collect()
    }

    pub fn compute_rig(&mut self) -> Option<Outcome> {
        let (skin, node, document) = (self.key.slot, self.node(), self.document);
        if !node.is_skin() {
            return Some(Outcome::Nothing);
        }
        self.watch(skin, Facts::OWN);
        self.watch(Slot::ROOT, Facts::BONES);
        let path = self.path_up(skin, |_| true);
        let skeleton =
            node.wires_into(SKELETON).iter().find(|wire| wire.output == standard::OBJECT).map(|wire| wire.from);
        let skeleton = skeleton.filter(|&skeleton| self.path_up(skeleton, |_| true).last() == path.last());
        let mut is_inside = FxHashMap::from_iter([skin].into_iter().chain(skeleton).map(|top| (top, true)));
        let (mut bindings, mut lost) = (Vec::new(), Vec::new());
        for binding in node.bindings() {
            let bone = document.slot_of(&binding.bone).filter(|&bone| {
                self.watch(bone, Facts::KIND);
                let path = self.path_up(bone, |slot| !is_inside.contains_key(&slot));
                let verdict = path.last().is_some_and(|top| is_inside.get(top) == Some(&true));
                is_inside.extend(path.into_iter().map(|slot| (slot, verdict)));
                verdict && document[bone].kind.is_bone
            });
            let found = bone.zip(invert(&binding.rest));
            lost.extend(found.is_none().then(|| binding.bone.clone()));
            bindings.push((binding, found));
        }
        if let Some(named) = crate::some_names(lost) {
            let which = "bones that are not in it or under its `skeleton`, or were collapsed at rest";
            self.note(skin, false, format_args!("{which}, drop out until the next Bind: {named}"));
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
        let (slot, context, rig) = (self.key.slot, self.key.context, self.rig(skin)?);
        if rig.path.contains(&slot) {
            return Some(self.relative((context, slot), (context, skin)).map_or(Outcome::Nothing, Outcome::from));
        }
        let holder = self.holder(slot).filter(|_| !self.node().role().is_definition());
        let outer = holder.and_then(|holder| self.in_rig(holder, skin));
        let own = self.running(slot).matrix.unwrap_or_default() * self.local(slot);
        Some(outer.map_or(Outcome::Nothing, |outer| (outer * own).into()))
    }

    fn in_rig(&mut self, slot: Slot, skin: Slot) -> Option<DAffine3> {
        self.read(slot, Facet::InRig(skin)).any_matrix()
    }

    pub fn compute_joint(&mut self, skin: Slot, binding: usize) -> Option<Outcome> {
        let Some((bone, from_rest)) = self.rig(skin)?.bindings.get(binding).and_then(|(_, found)| *found) else {
            return Some(Outcome::Nothing);
        };
        let (mesh, bone) = (self.in_rig(self.key.slot, skin), self.in_rig(bone, skin));
        self.ready()?;
        self.cache.joints_computed += 1;
        let matrix = mesh.zip(bone).and_then(|(mesh, bone)| Some(invert(&mesh)? * bone * from_rest * mesh));
        Some(matrix.filter(|matrix| matrix.as_affine3a().is_finite()).map_or(Outcome::Nothing, Outcome::from))
    }

    pub fn joint(&mut self, object: Slot, skin: Slot, binding: usize) -> Option<DAffine3> {
        self.read(object, Facet::Joint(skin, binding as u32)).any_matrix()
    }

    /// `before` is the object's geometry as it reaches the skin.
    pub fn posing(&mut self, object: Slot, skin: Slot, before: &crate::Geometry) -> Option<Posing> {
        let rig = self.rig(skin)?;
        let has = |binding: &Binding| before.distinct_meshes().any(|mesh| mesh.group(&binding.group).is_some());
        let used = Vec::from_iter(rig.bindings.iter().map(|(binding, _)| has(binding)));
        let weighs = !used.contains(&true) && self.input_as(skin, AUTOMATIC) && {
            let path = self.path_up(object, |slot| slot != skin);
            !path.into_iter().any(|slot| self.document[slot].kind.is_bone)
        };
        let matrices = used
            .iter()
            .enumerate()
            .map(|(binding, &is_used)| (is_used || weighs).then(|| self.joint(object, skin, binding))?)
            .collect();
        Some(Posing { matrices, weighs_at: weighs.then(|| self.in_rig(object, skin)).flatten() })
    }

    pub fn pose_with(&mut self, skin: Slot, body: GeometryBody, before: Shape) -> Option<Shape> {
        let posing = self.posing(self.key.slot, skin, &before.geometry)?;
        self.ready()?;
        if posing.matrices.iter().all(Option::is_none) {
            return Some(before);
        }
        let arguments = self.arguments(skin, skin);
        let job = self.job(skin, body, arguments, before.geometry.clone())?;
        self.work(Job { operands: vec![before.geometry.clone()], posing: Some(Arc::new(posing)), ..job }, before)
    }
}
