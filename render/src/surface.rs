//! What a material looks like at one spot of a mesh.

use super::traced_mesh::Primitive;
use glam::{Vec2, Vec3A, Vec4};
use image::RgbaImage;
use nestwire_graph::geometry::{Meaning, MeshCopy};
use nestwire_graph::{AlphaMode, Attribute, Color, Image, Limits, Material, Mesh, Texture};
use nestwire_nodes::images::Sampler;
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
    material: Arc<Material>,
    is_default: bool,
    base_color: Option<Sampler>,
    metallic_roughness: Option<Sampler>,
    emissive: Option<Sampler>,
}

pub struct Paints {
    limits: Limits,
    paints: Vec<Paint>,
    by_address: FxHashMap<Option<usize>, usize>,
    images: Vec<(Image, Option<Arc<RgbaImage>>)>,
}

impl std::ops::Index<usize> for Paints {
    type Output = Paint;

    fn index(&self, index: usize) -> &Paint {
        &self.paints[index]
    }
}

impl Paints {
    pub fn within(limits: Limits) -> Self {
        Self { limits, paints: Vec::new(), by_address: FxHashMap::default(), images: Vec::new() }
    }

    pub fn index_of(&mut self, material: Option<&Arc<Material>>) -> usize {
        let index =
            *self.by_address.entry(material.map(|material| Arc::as_ptr(material).addr())).or_insert(self.paints.len());
        if index == self.paints.len() {
            let is_default = material.is_none();
            let material = material.cloned().unwrap_or_default();
            let textures =
                [&material.base_color_texture, &material.metallic_roughness_texture, &material.emissive_texture];
            let [base_color, metallic_roughness, emissive] = textures.map(|texture| self.sampler(texture.as_ref()?));
            self.paints.push(Paint { material, is_default, base_color, metallic_roughness, emissive });
        }
        index
    }

    fn sampler(&mut self, texture: &Arc<Texture>) -> Option<Sampler> {
        let image = texture.image.as_ref()?;
        if let Some((_, pixels)) = self.images.iter().find(|(known, _)| known == image) {
            return Some(Sampler::new(texture, pixels.clone()?));
        }
        let pixels = nestwire_nodes::decode_image(image, &self.limits).map(Arc::new);
        self.images.push((image.clone(), pixels.clone()));
        Some(Sampler::new(texture, pixels?))
    }
}

impl Paint {
    pub fn is_opaque(&self) -> bool {
        self.material.alpha_mode == AlphaMode::Opaque
    }

    pub fn at(&self, spot: &Spot) -> Surface {
        let material = &self.material;
        let narrow = |color: Color| Vec4::from(color.0.map(|channel| channel as f32));
        let texel = |sampler: &Option<Sampler>, is_srgb| {
            sampler.as_ref().map_or(Vec4::ONE, |sampler| sampler.at_uv(spot.uv(&sampler.uv_name), is_srgb))
        };
        let color = match (spot.color(), self.is_default, spot.primitive) {
            (Some(painted), true, _) => painted,
            (None, true, Primitive::Stroke(..)) => INK,
            (painted, ..) => narrow(material.base_color) * painted.unwrap_or(Vec4::ONE) * texel(&self.base_color, true),
        };
        let finish = texel(&self.metallic_roughness, false);
        Surface {
            color: Vec3A::from_vec4(color).clamp(Vec3A::ZERO, Vec3A::ONE),
            opacity: opacity(material, color.w.into()) as f32,
            metallic: (material.metallic as f32 * finish.z).clamp(0.0, 1.0),
            roughness: (material.roughness as f32 * finish.y).clamp(0.04, 1.0),
            glow: Vec3A::from_vec4(narrow(material.emissive) * texel(&self.emissive, true)),
            is_unlit: material.unlit,
        }
    }
}
