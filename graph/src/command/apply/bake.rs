//! Turning the objects beneath a geometry modifier into stored meshes.

use crate::command::Edit;
use crate::document::{Slot, Swap};
use crate::eval::Facet;
use crate::geometry::GeometryInternals;
use crate::kind::{Role, RoleInput};
use crate::{Error, Geometry, Kind, Result};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Everything that applying a geometry modifier will write, worked out before anything changes.
#[derive(Default)]
pub struct Bake {
    /// The enabled geometry modifiers beneath it that go with it, outermost first.
    pub inner_modifiers: Vec<Slot>,
    /// The objects that were baked through a modifier which stays.
    pub followers: FxHashSet<Slot>,
    /// Each consumed object, with the one that it became part of.
    pub merged: Vec<(Slot, Slot)>,
    objects: Vec<(Slot, Geometry)>,
    pub consumed: Vec<Slot>,
}

impl Bake {
    /// The objects whose own inputs it replaces.
    pub fn rewritten(&self) -> BTreeSet<Slot> {
        self.objects.iter().map(|(slot, _)| *slot).chain(self.consumed.iter().copied()).collect()
    }
}

/// What lies between the applied modifier and a node.
#[derive(Clone, Default)]
struct Above {
    /// How many enabled geometry modifiers.
    modifiers: u32,
    /// Those that stay, outermost first.
    staying: Vec<Slot>,
    /// The nearest.
    combiner: Option<Slot>,
}

impl Edit<'_> {
    /// The modifiers beneath one that could be baked through, and whose motion would otherwise be lost.
    pub(super) fn animated_invertibles(&mut self, modifier: Slot) -> Result<Vec<Slot>> {
        let beneath = self.document().own_subtree(modifier);
        let invertible = Vec::from_iter(beneath.filter(|&slot| self.document()[slot].kind.inverse.is_some()));
        let mut animated = Vec::new();
        for slot in invertible {
            if self.is_enabled(slot)? && self.is_animated(slot)? {
                animated.push(slot);
            }
        }
        // Whoever applies an animated one means to freeze the pose.
        Ok(if animated.contains(&modifier) { Vec::new() } else { animated })
    }

    /// Bones that are wired count even while they stand still, as they do under IK.
    fn is_animated(&mut self, modifier: Slot) -> Result<bool> {
        let document = self.document();
        let mut bones = document[modifier].bindings().into_iter().filter_map(|binding| document.slot_of(&binding.bone));
        if bones.any(|bone| !document[bone].wires.is_empty()) {
            return Ok(true);
        }
        self.reads_animation(modifier, |query| {
            let _arguments = query.arguments(modifier, modifier);
            let rig = query.rig(modifier).unwrap_or_default();
            for (bone, _) in rig.bindings.iter().filter_map(|(_, found)| *found) {
                query.read(bone, Facet::InRig(modifier));
            }
        })
    }

    /// The objects are baked through those in `staying`: each gets the geometry that these turn into its present one.
    pub(super) fn bake(&mut self, modifier: Slot, staying: &[Slot]) -> Result<Bake> {
        let mut bake = Bake::default();
        let mut results = Vec::new();
        let mut waiting = vec![(modifier, Above { modifiers: 1, ..Above::default() })];
        while let Some((slot, mut above)) = waiting.pop() {
            let role = *self.document()[slot].role();
            if role.modifies_geometry() && slot != modifier && self.is_enabled(slot)? {
                above.modifiers += 1;
                if staying.contains(&slot) {
                    above.staying.push(slot);
                } else {
                    bake.inner_modifiers.push(slot);
                }
            }
            if matches!(role, Role::Combiner(_)) && self.is_enabled(slot)? {
                above.combiner = Some(slot);
            }
            if role.draws() {
                results.push((slot, Facet::Modified(above.modifiers)));
                self.bake_object(slot, &above, &mut bake)?;
            } else if role.holds() && !role.has_look() {
                return Err(self.scene.failure_of(slot));
            }
            if !role.is_definition() {
                waiting.extend(self.document()[slot].held.iter().rev().map(|&held| (held, above.clone())));
            }
        }
        self.refuse_failures_behind(&results)?;
        Ok(bake)
    }

    fn bake_object(&mut self, object: Slot, above: &Above, bake: &mut Bake) -> Result<()> {
        let facet = Facet::Modified(above.modifiers);
        let Some(result) = self.ask(object, |query| query.read(object, facet).object().cloned())? else {
            return Ok(());
        };
        if let Some(fault) = result.fault {
            return Err(self.scene.failure_of(fault));
        }
        if result.consumed {
            bake.consumed.push(object);
            let combiner = above.combiner.unwrap_or(object);
            let receiver = self.ask(object, |query| Some(query.read(combiner, Facet::Combined).object()?.by))?;
            bake.merged.extend(receiver.map(|receiver| (object, receiver)));
            return Ok(());
        }
        let mut geometry = result.geometry;
        for &modifier in &above.staying {
            if geometry.counts().objects > geometry.distinct_meshes().count() as u64 {
                return Err(Error::refused("copies cannot be baked through a modifier"));
            }
            let inverted = self.ask(object, |query| query.invert(modifier, object, &geometry))?;
            geometry = inverted.unwrap_or(Ok(geometry))?;
            bake.followers.insert(object);
        }
        bake.objects.push((object, geometry));
        Ok(())
    }

    /// A failed node passes its geometry on, or leaves an input at its literal. Baking that would make it final.
    pub(super) fn refuse_failures_behind(&mut self, results: &[(Slot, Facet)]) -> Result<()> {
        let failure = self.ask(Slot::ROOT, |query| {
            for &(slot, facet) in results {
                query.read(slot, facet);
            }
            query.cache.error_behind(&query.dependencies.reads).cloned()
        })?;
        let Some(failure) = failure else { return Ok(()) };
        Err(Error::refused(format_args!("`{}` failed: {}", self.document()[failure.node].id, failure.message)))
    }

    pub(super) fn unmodified_geometry(&mut self, object: Slot) -> Result<Geometry> {
        self.ask(object, |query| query.read(object, Facet::Modified(0)).geometry())
    }

    /// What an object draws before any modifier.
    pub fn own_geometry(&mut self, node: &str) -> Result<Geometry> {
        self.unmodified_geometry(self.document().find(node)?)
    }

    /// Makes an object a stored mesh with that geometry.
    pub fn store_geometry(&mut self, node: &str, geometry: Geometry) -> Result<()> {
        let slot = self.document().find(node)?;
        if !self.document()[slot].role().draws() {
            return Err(Error::refused(format_args!("`{node}` has no geometry of its own")));
        }
        self.all_or_nothing(|edit| edit.store_baked(&Bake { objects: vec![(slot, geometry)], ..Bake::default() }))
    }

    pub(super) fn store_baked(&mut self, bake: &Bake) -> Result<()> {
        for (slot, geometry) in &bake.objects {
            if let Some((reader, wire)) =
                self.document().wires_from(*slot).find(|(_, wire)| wire.output.own_index().is_some())
            {
                let from = self.document()[*slot].output_path(wire.output);
                let to = self.document()[reader].input_path(wire.input);
                return Err(Error::refused(format_args!(
                    "the wire from {from} to {to} has nowhere to go: a Mesh has no such output"
                )));
            }
            let stored = self.scene.kinds().stored()?.clone();
            let slots_of = |geometry: &Geometry| geometry.own_mesh().map(|mesh| mesh.materials().to_vec());
            // A stored mesh keeps its wired materials, as long as the bake has left their slots alone.
            let is_stored = Arc::ptr_eq(&self.document()[*slot].kind, &stored);
            if !is_stored || slots_of(&self.unmodified_geometry(*slot)?) != slots_of(geometry) {
                self.change_kind(*slot, stored);
            }
            self.write(*slot, self.document()[*slot].port(RoleInput::StoredGeometry), geometry.clone())?;
        }
        Ok(())
    }

    pub(super) fn remove_consumed(&mut self, bake: &Bake) -> Result<()> {
        for &slot in bake.consumed.iter().rev() {
            let document = self.document();
            if let Some((reader, wire)) = document.wires_from(slot).find(|(reader, _)| !bake.consumed.contains(reader))
            {
                let id = &document[slot].id;
                let input = document[reader].input_path(wire.input);
                return Err(Error::refused(format_args!("`{id}` would be consumed, but it feeds {input}")));
            }
            if document[slot].held.is_empty() {
                self.dissolve(slot);
            } else {
                self.change_kind(slot, self.scene.kinds().group()?.clone());
            }
        }
        Ok(())
    }

    /// The node keeps its id, name, contents and standard inputs.
    fn change_kind(&mut self, slot: Slot, kind: Arc<Kind>) {
        for port in self.document()[slot].kind.own_input_ids() {
            self.rewire(slot, port, Vec::clear);
            self.store(slot, port, None);
        }
        self.make(slot, Swap::Kind(kind));
    }
}
