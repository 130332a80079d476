//! What a material looks like at one spot of a mesh.

use super::traced_mesh::Primitive;
use glam::{Vec2, Vec3, Vec3A, Vec4};
use nestwire_graph::geometry::{Meaning, MeshCopy};
use nestwire_graph::{AlphaMode, Attribute, Limits, Material, Mesh};
use nestwire_nodes::images::{DecodedImages, DecodedMaterial};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// For lines and points without a colour, which are unlit and would vanish against the backdrop in light grey.
const INK: Vec4 = Vec4::new(0.02, 0.025, 0.04, 1.0);

#[derive(Clone, Copy)]
pub struct Surface {
    pub color: Vec3A,
    pub opacity: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub glow: Vec3A,
    pub is_unlit: bool,
    /// The share of the surroundings' light that its occlusion map lets in.
    pub openness: f32,
    pub transmission: f32,
    pub ior: f32,
    pub is_thin: bool,
}

/// Of a spot whose colour has that alpha.
pub fn opacity(material: &Material, alpha: f64) -> f64 {
    match material.alpha_mode {
        AlphaMode::Blend => alpha,
        AlphaMode::Mask => f64::from(alpha >= material.alpha_cutoff),
        _ => 1.0,
    }
}

/// The attributes of a copy that show in a picture.
pub struct Carried {
    tint: Option<Vec4>,
    uvs: Vec<(String, Vec2)>,
}

impl Carried {
    pub fn by(copy: &MeshCopy) -> Option<Self> {
        let mut carried = Self { tint: copy.tint(), uvs: Vec::new() };
        for (name, attribute, index) in copy.attributes() {
            if attribute.meaning() == Meaning::Uv && copy.mesh.find_attribute(name).is_none() {
                carried.uvs.push((name.into(), Vec2::from_slice(attribute.get(index))));
            }
        }
        if carried.tint.is_none() && carried.uvs.is_empty() { None } else { Some(carried) }
    }
}

pub struct Spot<'a> {
    pub mesh: &'a Mesh,
    pub primitive: &'a Primitive,
    pub weights: [f32; 3],
    pub carried: Option<&'a Carried>,
}

impl Spot<'_> {
    pub fn slot(&self) -> usize {
        match self.primitive {
            Primitive::Triangle(_, triangle) => self.mesh.material_slot(triangle.face as usize),
            Primitive::Stroke(..) => 0,
        }
    }

    /// The mesh's own times the copy's, if either has one.
    fn color(&self) -> Option<Vec4> {
        let own = self.attribute(Attribute::COLOR).map(Vec4::from);
        match self.carried.and_then(|carried| carried.tint) {
            Some(tint) => Some(own.unwrap_or(Vec4::ONE) * tint),
            None => own,
        }
    }

    fn uv(&self, name: &str) -> Vec2 {
        let carried = self.carried.and_then(|carried| carried.uvs.iter().find(|(own, _)| own == name));
        match carried {
            Some((_, uv)) => *uv,
            None => self.attribute(name).unwrap_or_default().into(),
        }
    }

    fn attribute<const N: usize>(&self, name: &str) -> Option<[f32; N]> {
        let attribute = self.mesh.attribute(name, N)?;
        let values = match *self.primitive {
            Primitive::Triangle(_, triangle) => triangle.corners.map(|corner| {
                let point = self.mesh.faces().corners()[corner as usize];
                attribute.at_corner(corner as usize, point as usize, triangle.face as usize)
            }),
            Primitive::Stroke(_, [from, to]) => {
                let on_points = attribute.on_strokes()?;
                [from, to, to].map(|point| on_points.get(point as usize))
            }
        };
        Some(std::array::from_fn(|at| values.iter().zip(self.weights).map(|(value, weight)| value[at] * weight).sum()))
    }
}

/// A material with its images decoded.
pub struct Paint {
    decoded: DecodedMaterial,
    is_default: bool,
}

pub struct Paints {
    paints: Vec<Paint>,
    by_address: FxHashMap<Option<usize>, usize>,
    images: DecodedImages,
}

impl std::ops::Index<usize> for Paints {
    type Output = Paint;

    fn index(&self, index: usize) -> &Paint {
        &self.paints[index]
    }
}

impl Paints {
    pub fn within(limits: Limits) -> Self {
        Self { paints: Vec::new(), by_address: FxHashMap::default(), images: DecodedImages::within(limits) }
    }

    pub fn index_of(&mut self, material: Option<&Arc<Material>>) -> usize {
        let index =
            *self.by_address.entry(material.map(|material| Arc::as_ptr(material).addr())).or_insert(self.paints.len());
        if index == self.paints.len() {
            let decoded = DecodedMaterial::new(material.cloned().unwrap_or_default(), &mut self.images);
            self.paints.push(Paint { decoded, is_default: material.is_none() });
        }
        index
    }

    pub fn has_glass(&self) -> bool {
        self.paints.iter().any(|paint| paint.decoded.material.transmission > 0.0)
    }
}

impl Paint {
    pub fn is_opaque(&self) -> bool {
        self.decoded.material.alpha_mode == AlphaMode::Opaque
    }

    /// What its normal map has there, with the UV set of that.
    pub fn mapped_normal(&self, spot: &Spot) -> Option<(Vec3, u32)> {
        let uv_set = self.decoded.material.normal_texture.as_ref()?.uv_set;
        Some((self.decoded.normal(|name| spot.uv(name))?, uv_set))
    }

    pub fn at(&self, spot: &Spot) -> Surface {
        let material = &self.decoded.material;
        let uv = |name: &str| spot.uv(name);
        let color = match (spot.color(), self.is_default, spot.primitive) {
            (Some(painted), true, _) => painted,
            (None, true, Primitive::Stroke(..)) => INK,
            (painted, ..) => self.decoded.color(uv) * painted.unwrap_or(Vec4::ONE),
        };
        let [metallic, roughness] = self.decoded.finish(uv);
        Surface {
            color: Vec3A::from_vec4(color).clamp(Vec3A::ZERO, Vec3A::ONE),
            opacity: opacity(material, color.w.into()) as f32,
            metallic: metallic.clamp(0.0, 1.0),
            roughness: roughness.clamp(0.04, 1.0),
            glow: Vec3A::from_vec4(self.decoded.glow(uv)),
            is_unlit: material.unlit,
            openness: self.decoded.openness(uv),
            transmission: (material.transmission as f32).clamp(0.0, 1.0),
            ior: (material.ior as f32).max(1.0),
            is_thin: material.thin_walled,
        }
    }
}

impl Surface {
    /// The share that a surface without metal mirrors when it is seen head on.
    pub fn reflectance(&self) -> f32 {
        ((self.ior - 1.0) / (self.ior + 1.0)).powi(2)
    }
}
