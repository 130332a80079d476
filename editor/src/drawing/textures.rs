//! The textures of a material, decoded and with their mip levels.

use image::imageops::thumbnail;
use image::{DynamicImage, RgbaImage};
use nestwire_graph::{Image, Material, Texture};
use std::sync::Arc;

/// Every adapter takes textures of this size.
const MAX_TEXTURE_SIDE: u32 = 2048;

pub fn shrunk_for_texture(pixels: DynamicImage) -> DynamicImage {
    if pixels.width().max(pixels.height()) > MAX_TEXTURE_SIDE {
        return pixels.thumbnail(MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE);
    }
    pixels
}

/// From the full size down to one pixel.
pub struct MipChain(pub Vec<RgbaImage>);

impl MipChain {
    fn new(full: RgbaImage) -> Self {
        let mut levels = vec![full];
        while let Some(last) = levels.last()
            && last.dimensions() != (1, 1)
        {
            levels.push(thumbnail(last, (last.width() / 2).max(1), (last.height() / 2).max(1)));
        }
        levels.retain(|level| level.width().max(level.height()) <= MAX_TEXTURE_SIDE);
        Self(levels)
    }
}

pub struct DecodedTexture {
    pub texture: Arc<Texture>,
    pub levels: Arc<MipChain>,
}

/// For base colour, metallic-roughness, emissive, normal and occlusion: whether it is a colour in sRGB.
pub const IS_SRGB: [bool; MAPS] = [true, false, true, false, false];
pub const MAPS: usize = 5;

#[derive(Default)]
pub struct TextureSet {
    pub maps: [Option<DecodedTexture>; MAPS],
    /// How strongly the normal map and the occlusion map act.
    pub strengths: [f32; 2],
}

struct CachedSet {
    sources: [Option<Arc<Texture>>; MAPS],
    set: Arc<TextureSet>,
    is_used: bool,
}

#[derive(Default)]
pub struct TextureCache {
    /// Those of the scene that is drawn.
    pub limits: nestwire_graph::Limits,
    empty: Arc<TextureSet>,
    sets: Vec<CachedSet>,
    images: Vec<(Image, Arc<MipChain>)>,
}

impl TextureCache {
    pub fn of(&mut self, material: &Material) -> Arc<TextureSet> {
        let sources = [
            &material.base_color_texture,
            &material.metallic_roughness_texture,
            &material.emissive_texture,
            &material.normal_texture,
            &material.occlusion_texture,
        ]
        .map(Clone::clone);
        if sources.iter().all(Option::is_none) {
            return self.empty.clone();
        }
        let strengths = [material.normal_scale as f32, material.occlusion_strength as f32];
        if let Some(cached) = self.sets.iter_mut().find(|own| own.sources == sources && own.set.strengths == strengths)
        {
            cached.is_used = true;
            return cached.set.clone();
        }
        let set = Arc::new(TextureSet { maps: sources.clone().map(|texture| self.decode(texture?)), strengths });
        self.sets.push(CachedSet { sources, set: set.clone(), is_used: true });
        set
    }

    fn decode(&mut self, texture: Arc<Texture>) -> Option<DecodedTexture> {
        let image = texture.image.as_ref()?;
        if let Some((_, levels)) = self.images.iter().find(|(cached, _)| cached == image) {
            return Some(DecodedTexture { texture, levels: levels.clone() });
        }
        let levels = Arc::new(MipChain::new(nestwire_nodes::decode_image(image, &self.limits)?));
        self.images.push((image.clone(), levels.clone()));
        Some(DecodedTexture { texture, levels })
    }

    /// Drops those that have not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.sets.retain_mut(|cached| std::mem::take(&mut cached.is_used));
        let used = Vec::from_iter(self.sets.iter().flat_map(|cached| cached.set.maps.iter().flatten()));
        self.images.retain(|(_, levels)| used.iter().any(|decoded| Arc::ptr_eq(&decoded.levels, levels)));
    }
}
