//! A mesh as it looks at any spot: its normals, its materials, and its attributes.

use crate::assets::tangents::{Frame, corner_tangents};
use crate::images::{DecodedImages, DecodedMaterial};
use crate::spatial::probe::{Probe, Site};
use glam::{Vec2, Vec3, Vec3A, Vec4};
use nestwire_graph::field::FaceSpot;
use nestwire_graph::geometry::corner_normals;
use nestwire_graph::{Attribute, Color, Material, Mesh, Run};
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Surface<'a> {
    pub mesh: &'a Mesh,
    pub probe: Probe,
    pub normals: Vec<Vec3>,
    pub has_all_images: bool,
    materials: Vec<DecodedMaterial>,
    /// For each UV set that places a normal map.
    tangents: BTreeMap<u32, Vec<Vec4>>,
}

/// What each slot in use shows. Without a material, that is vertex colours as they are, or else grey.
pub fn materials_of(mesh: &Mesh) -> impl Iterator<Item = Arc<Material>> {
    let has_colors = mesh.attribute(Attribute::COLOR, 4).is_some();
    let bare = Arc::new(if has_colors { Color::WHITE.into() } else { Material::default() });
    let last = (0..mesh.faces().len()).map(|face| mesh.material_slot(face)).max().unwrap_or(0);
    (0..=last).map(move |slot| mesh.materials().get(slot).cloned().flatten().unwrap_or_else(|| bare.clone()))
}

impl<'a> Surface<'a> {
    pub fn new(mesh: &'a Mesh, run: &Run) -> Self {
        let probe = Probe::of_sites(mesh.positions(), Site::of_faces(mesh));
        let normals = corner_normals(mesh);
        let mut images = DecodedImages::within(*run.host().limits());
        let materials = Vec::from_iter(materials_of(mesh).map(|material| DecodedMaterial::new(material, &mut images)));
        let mut tangents = BTreeMap::new();
        for texture in materials.iter().filter_map(|decoded| decoded.material.normal_texture.as_ref()) {
            tangents.entry(texture.uv_set).or_insert_with(|| corner_tangents(mesh, &normals, texture.uv_set));
        }
        Self { mesh, probe, normals, has_all_images: images.are_whole(), materials, tangents }
    }

    pub fn corners(&self, spot: &FaceSpot) -> [Vec3A; 3] {
        spot.corners.map(|corner| self.mesh.positions()[self.mesh.faces().corners()[corner as usize] as usize].into())
    }

    pub fn position(&self, spot: &FaceSpot) -> Vec3A {
        let [a, b, c] = self.corners(spot);
        a + (b - a) * spot.weights.y + (c - a) * spot.weights.z
    }

    pub fn flat_normal(&self, spot: &FaceSpot) -> Vec3A {
        let [a, b, c] = self.corners(spot);
        (b - a).cross(c - a).try_normalize().unwrap_or_else(|| self.shading_normal(spot))
    }

    pub fn shading_normal(&self, spot: &FaceSpot) -> Vec3A {
        self.blended_normal(spot).normalize_or(Vec3A::Y)
    }

    fn blended_normal(&self, spot: &FaceSpot) -> Vec3A {
        Vec3A::from_vec4(blend(spot, |corner| self.normals[corner].extend(0.0)))
    }

    pub fn frame(&self, spot: &FaceSpot, tangents: &[Vec4]) -> Frame {
        Frame::new(self.blended_normal(spot), blend(spot, |corner| tangents[corner]))
    }

    /// The shading normal, as its normal map bends it.
    pub fn seen_normal(&self, spot: &FaceSpot) -> Vec3A {
        let decoded = self.material(spot);
        match (&decoded.material.normal_texture, decoded.normal(self.uvs(spot))) {
            (Some(texture), Some(value)) => self.frame(spot, &self.tangents[&texture.uv_set]).decode(value),
            _ => self.shading_normal(spot),
        }
    }

    pub fn material(&self, spot: &FaceSpot) -> &DecodedMaterial {
        &self.materials[self.mesh.material_slot(spot.face as usize)]
    }

    pub fn uvs(&self, spot: &FaceSpot) -> impl Fn(&str) -> Vec2 {
        |name| self.attribute(name, 2, spot).map_or(Vec2::ZERO, |uv| Vec2::new(uv.x, uv.y))
    }

    pub fn color(&self, spot: &FaceSpot) -> Vec4 {
        self.material(spot).color(self.uvs(spot)) * self.attribute(Attribute::COLOR, 4, spot).unwrap_or(Vec4::ONE)
    }

    fn attribute(&self, name: &str, width: usize, spot: &FaceSpot) -> Option<Vec4> {
        let attribute = self.mesh.attribute(name, width)?;
        Some(blend(spot, |corner| {
            let point = self.mesh.faces().corners()[corner] as usize;
            let mut value = [0.0; 4];
            value[..width].copy_from_slice(attribute.at_corner(corner, point, spot.face as usize));
            value.into()
        }))
    }
}

fn blend(spot: &FaceSpot, at_corner: impl Fn(usize) -> Vec4) -> Vec4 {
    let [a, b, c] = spot.corners.map(|corner| at_corner(corner as usize));
    a * spot.weights.x + b * spot.weights.y + c * spot.weights.z
}
