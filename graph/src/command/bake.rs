//! Turning the objects beneath a geometry modifier into stored meshes.

use super::Edit;
use crate::document::{Slot, Swap};
use crate::eval::Facet;
use crate::geometry::GeometryInternals;
use crate::kind::RoleInput;
use crate::{Error, Geometry, Kind, Result};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Everything that applying a geometry modifier will write, worked out before anything changes.
#[derive(Default)]
pub struct Bake {
    /// The enabled geometry modifiers beneath it, outermost first.
    pub inner_modifiers: Vec<Slot>,
    objects: Vec<(Slot, Geometry)>,
    pub consumed: Vec<Slot>,
}

impl Bake {
    /// The objects whose own inputs it replaces.
    pub fn rewritten(&self) -> BTreeSet<Slot> {
        self.objects.iter().map(|(slot, _)| *slot).chain(self.consumed.iter().copied()).collect()
    }
}

impl Edit<'_> {
    pub(super) fn bake(&mut self, modifier: Slot) -> Result<Bake> {
        let mut bake = Bake::default();
        let mut waiting = vec![(modifier, 1)];
        while let Some((slot, mut modifiers)) = waiting.pop() {
            let role = *self.document()[slot].role();
            if role.modifies_geometry() && slot != modifier && self.is_enabled(slot)? {
                bake.inner_modifiers.push(slot);
                modifiers += 1;
            }

            let result = if role.draws() {
                self.ask(slot, |query| query.read(slot, Facet::Modified(modifiers)).object().cloned())?
            } else {
                None
            };
            match result {
                Some(result) if result.fault.is_some() => {
                    return Err(self.scene.failure_of(result.fault.unwrap_or(slot)));
                }
                Some(result) if result.consumed => bake.consumed.push(slot),
                Some(result) => bake.objects.push((slot, result.geometry)),
                None if role.holds() && !role.has_look() => return Err(self.scene.failure_of(slot)),
                None => {}
            }
            if !role.is_definition() {
                waiting.extend(self.document()[slot].held.iter().rev().map(|&held| (held, modifiers)));
            }
        }
        Ok(bake)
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
