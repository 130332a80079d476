//! What one node adds to the picture, and whether two of those are the same.

use crate::eval::{Call, Outcome, Scope};
use crate::geometry::{Copies, MeshCopy};
use crate::limit::within_limit;
use crate::placement::close;
use crate::{Attribute, CameraOrLight, Geometry, Material, Result, Value};
use glam::{DAffine3, DVec3};
use std::sync::Arc;

#[derive(Clone)]
pub struct Appearance {
    world: DAffine3,
    pub geometry: Geometry,
    is_visible: bool,
    material: Option<Arc<Material>>,
    camera_or_light: Option<CameraOrLight>,
    /// For an instance that no modifier changes. Its definition is judged apart, so nothing has to be spelled out.
    call: Option<Call>,
}

/// `None` is what a node has that is not seen.
pub fn looks_alike(before: Option<&Appearance>, now: Option<&Appearance>, limit: u64) -> Result<bool> {
    match (before, now) {
        (Some(before), Some(now)) => before.looks_like(now, limit),
        (before, now) => Ok(before.is_none() && now.is_none()),
    }
}

impl Appearance {
    pub fn new(world: DAffine3, scope: Scope, drawn: &Outcome, own: &Outcome) -> Option<Self> {
        Self::even_if_hidden(world, scope, drawn, own).filter(|appearance| appearance.is_visible)
    }

    /// What is hidden can be shown again, so its motion counts.
    pub fn even_if_hidden(world: DAffine3, scope: Scope, drawn: &Outcome, own: &Outcome) -> Option<Self> {
        let geometry = drawn.geometry();
        let camera_or_light = own.camera_or_light();
        let call = if let (Outcome::Call(call), 0) = (own, scope.modifiers) { Some(call.clone()) } else { None };
        if camera_or_light.is_none() && geometry.is_empty() {
            return None;
        }
        Some(Self { world, geometry, is_visible: scope.visible, material: scope.material, camera_or_light, call })
    }

    pub fn of_value(value: &Value) -> Self {
        let parts = value.to::<Vec<Geometry>>().or_else(|| Some(vec![value.to()?])).unwrap_or_default();
        let geometry = Geometry::instances(parts.into_iter().map(|part| (part, DAffine3::IDENTITY)));
        Self {
            world: DAffine3::IDENTITY,
            geometry,
            is_visible: true,
            material: None,
            camera_or_light: None,
            call: None,
        }
    }

    pub fn with_geometry(&self, geometry: Geometry) -> Self {
        Self { geometry, ..self.clone() }
    }

    fn copies(&self) -> Copies<'_> {
        Copies::new(&self.geometry, self.world, self.material.as_ref())
    }

    pub fn looks_like(&self, other: &Self, limit: u64) -> Result<bool> {
        if self.is_visible != other.is_visible {
            return Ok(false);
        }
        let stands_alike = close(&self.world, &other.world, 1e-9);
        if self.camera_or_light.is_some() || other.camera_or_light.is_some() {
            return Ok(stands_alike && self.camera_or_light == other.camera_or_light);
        }
        let calls_alike = self.call.as_ref().zip(other.call.as_ref()).is_some_and(|(before, now)| before.equals(now));
        if stands_alike && self.material == other.material && (calls_alike || self.geometry == other.geometry) {
            return Ok(true);
        }
        within_limit(self.geometry.counts().objects, limit)?;
        let own = self.joined_like(other);
        Ok(own.geometry.counts().objects == other.geometry.counts().objects
            && own.copies().zip(other.copies()).all(|(before, now)| before.looks_like(&now)))
    }

    /// A skin makes one mesh of joined parts, and those are the same picture.
    fn joined_like(&self, other: &Self) -> Self {
        let [own, wanted] = [self, other].map(|appearance| appearance.geometry.counts());
        let is_joined = own.objects > 1 && wanted.objects == 1 && own.elements() == wanted.elements();
        match is_joined.then(|| self.geometry.realize(wanted.elements())) {
            Some(Ok(mesh)) => self.with_geometry(mesh.into()),
            _ => self.clone(),
        }
    }

    /// Whether colours, UVs and the like are the same too, where the faces are. Normals and weights show in the shape.
    pub fn has_attributes_of(&self, other: &Self) -> bool {
        const TOLERANCE: f32 = 1e-4;
        let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= TOLERANCE * a.abs().max(1.0);
        let of_copies = |(own, other): (MeshCopy, MeshCopy)| {
            let is_kept = |(name, attribute): (&str, &Attribute)| {
                let is_alike = |twin: &Attribute| {
                    attribute.is_identical(twin) || attribute.numbers().iter().zip(twin.numbers()).all(is_near)
                };
                let follows_shape = attribute.meaning().is_shading() || attribute.is_group();
                follows_shape || other.mesh.attribute(name, attribute.width()).is_some_and(is_alike)
            };
            own.mesh.faces() != other.mesh.faces() || own.mesh.attributes().all(is_kept)
        };
        self.geometry == other.geometry || self.joined_like(other).copies().zip(other.copies()).all(of_copies)
    }

    /// How far any point is from its twin. Where the faces differ there are no twins, and the bounds stand in.
    pub fn distance_to(&self, other: &Self) -> f64 {
        let of_copies = |(own, other): (MeshCopy, MeshCopy)| {
            if own.mesh.faces() == other.mesh.faces() {
                return own.positions().zip(other.positions()).map(|(a, b)| a.distance(b)).fold(0.0, f64::max);
            }
            let [own, other] = [own, other].map(bounds);
            own[0].distance(other[0]).max(own[1].distance(other[1]))
        };
        self.joined_like(other).copies().zip(other.copies()).map(of_copies).fold(0.0, f64::max)
    }
}

fn bounds(copy: MeshCopy) -> [DVec3; 2] {
    copy.positions()
        .fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)])
}
