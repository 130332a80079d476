//! Asking a skin about one object, without deforming it.

use super::Scene;
use crate::document::Slot;
use crate::eval::Facet;
use crate::{Binding, Error, Geometry, Posing, Result, not_found};
use glam::DAffine3;

/// An object as its nearest skin gets it.
pub struct Skinning {
    /// The id of that skin.
    pub skin: String,
    /// Before the skin.
    pub geometry: Geometry,
    /// Where its bones stand.
    pub posing: Posing,
}

impl Scene {
    /// What a bone does to the points of an object, in that object's own space: `Ms⁻¹ · Bs · Brest⁻¹ · Ms`.
    ///
    /// It is worked out again only after the bone or the object has moved relative to the nearest Skin above that.
    pub fn skin_matrix(&mut self, object: &str, bone: &str) -> Result<DAffine3> {
        let slot = self.document.find(object)?;
        let bone = self.document[self.document.find(bone)?].id.clone();
        let skin = self.skin_above(slot)?;
        let bindings = self.document[skin].bindings();
        let unbound = || {
            not_found(
                format_args!("`{}` has not bound", self.document[skin].id),
                &bone,
                bindings.iter().map(|own| &*own.bone),
            )
        };
        let binding = bindings.iter().position(|binding| *binding.bone == *bone).ok_or_else(unbound)?;
        let matrix = self.ask(slot, |query| query.joint(slot, skin, binding))?;
        matrix.ok_or_else(|| {
            Error::refused(format_args!("`{bone}` has dropped out of its skin, or `{object}` is collapsed"))
        })
    }

    fn skin_above(&self, object: Slot) -> Result<Slot> {
        let mut above = self.document.upward(object).take_while(|&slot| !self.document[slot].role().is_definition());
        let skin =
            if self.document[object].role().draws() { above.find(|&slot| self.document[slot].is_skin()) } else { None };
        skin.ok_or_else(|| Error::refused(format_args!("`{}` is no object in a Skin", self.document[object].id)))
    }
}

#[doc(hidden)]
impl Scene {
    /// How many of those matrices have been worked out, ever.
    pub fn skin_matrices_computed(&self) -> u64 {
        self.evaluator.joints_computed()
    }

    pub fn skinning(&mut self, object: &str) -> Result<Skinning> {
        let slot = self.document.find(object)?;
        let skin = self.skin_above(slot)?;
        let asked = self.ask(slot, |query| {
            let own = query.read(slot, Facet::Scope).scope().modifiers;
            let outer = query.read(skin, Facet::Scope).scope().modifiers;
            query.ready()?;
            let geometry = query.read(slot, Facet::Modified(own - outer)).geometry();
            let posing = if query.is_enabled(skin)? { query.posing(slot, skin, &geometry)? } else { Posing::default() };
            Some((geometry, posing))
        })?;
        let (geometry, posing) = asked.unwrap_or_default();
        Ok(Skinning { skin: self.document[skin].id.to_string(), geometry, posing })
    }

    /// Those of a skin whose bones have not dropped out.
    pub fn bindings(&mut self, skin: &str) -> Result<Vec<Binding>> {
        let slot = self.document.find(skin)?;
        let rig = self.ask(slot, |query| query.rig(slot))?.unwrap_or_default();
        Ok(rig.bindings.iter().filter(|(_, found)| found.is_some()).map(|(binding, _)| binding.clone()).collect())
    }
}
