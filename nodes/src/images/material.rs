//! What a material is at one spot, for the renderer and for Bake. Each method takes the spot's UVs by the name of a set.

use super::{Sampler, decode_image};
use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use nestwire_graph::{Color, Image, Limits, Material, Texture};
use std::sync::Arc;

/// Images that several materials share are decoded once.
pub struct DecodedImages {
    limits: Limits,
    images: Vec<(Image, Option<Arc<RgbaImage>>)>,
}

impl DecodedImages {
    pub fn within(limits: Limits) -> Self {
        Self { limits, images: Vec::new() }
    }

    /// Whether all could be decoded.
    pub fn are_whole(&self) -> bool {
        self.images.iter().all(|(_, pixels)| pixels.is_some())
    }

    fn sampler(&mut self, texture: &Option<Arc<Texture>>) -> Option<Sampler> {
        let texture = texture.as_ref()?;
        let image = texture.image.as_ref()?;
        if let Some((_, pixels)) = self.images.iter().find(|(known, _)| known == image) {
            return Some(Sampler::new(texture, pixels.clone()?));
        }
        let pixels = decode_image(image, &self.limits).map(Arc::new);
        self.images.push((image.clone(), pixels.clone()));
        Some(Sampler::new(texture, pixels?))
    }
}

pub struct DecodedMaterial {
    pub material: Arc<Material>,
    base_color: Option<Sampler>,
    metallic_roughness: Option<Sampler>,
    emissive: Option<Sampler>,
    normal: Option<Sampler>,
    occlusion: Option<Sampler>,
}

impl DecodedMaterial {
    pub fn new(material: Arc<Material>, images: &mut DecodedImages) -> Self {
        Self {
            base_color: images.sampler(&material.base_color_texture),
            metallic_roughness: images.sampler(&material.metallic_roughness_texture),
            emissive: images.sampler(&material.emissive_texture),
            normal: images.sampler(&material.normal_texture),
            occlusion: images.sampler(&material.occlusion_texture),
            material,
        }
    }

    pub fn color(&self, uv: impl Fn(&str) -> Vec2) -> Vec4 {
        narrow(self.material.base_color) * texel(&self.base_color, uv, true)
    }

    /// How metallic and how rough.
    pub fn finish(&self, uv: impl Fn(&str) -> Vec2) -> [f32; 2] {
        let texel = texel(&self.metallic_roughness, uv, false);
        [self.material.metallic as f32 * texel.z, self.material.roughness as f32 * texel.y]
    }

    pub fn glow(&self, uv: impl Fn(&str) -> Vec2) -> Vec4 {
        narrow(self.material.emissive) * texel(&self.emissive, uv, true)
    }

    /// The share of the surroundings' light that its occlusion map lets in.
    pub fn openness(&self, uv: impl Fn(&str) -> Vec2) -> f32 {
        1.0 + self.material.occlusion_strength as f32 * (texel(&self.occlusion, uv, false).x - 1.0)
    }

    /// What its normal map has, in the tangent space of that map's UV set.
    pub fn normal(&self, uv: impl Fn(&str) -> Vec2) -> Option<Vec3> {
        let sampler = self.normal.as_ref()?;
        let normal = 2.0 * sampler.at_uv(uv(&sampler.uv_name), false).truncate() - 1.0;
        Some((normal.truncate() * self.material.normal_scale as f32).extend(normal.z))
    }
}

fn narrow(color: Color) -> Vec4 {
    Vec4::from(color.0.map(|channel| channel as f32))
}

fn texel(sampler: &Option<Sampler>, uv: impl Fn(&str) -> Vec2, is_srgb: bool) -> Vec4 {
    sampler.as_ref().map_or(Vec4::ONE, |sampler| sampler.at_uv(uv(&sampler.uv_name), is_srgb))
}
