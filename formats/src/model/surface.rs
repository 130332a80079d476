//! Materials with a map for each property, as USD and FBX have them, packed into the textures of a Material.

use super::Model;
use crate::images::png;
use crate::pixels::{Channel, packed};
use glam::DVec2;
use nestwire_graph::{AlphaMode, Image, Limits, Material, Texture};
use nestwire_nodes::images::decode_image;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// An image, where it lies, and what is read from it.
#[derive(Clone)]
pub struct Map {
    /// For warnings.
    pub file: String,
    pub image: Image,
    /// Without its image and its UV set.
    pub texture: Texture,
    pub uv_name: String,
    /// For a map of single values.
    pub channel: Channel,
    /// Each value is multiplied by the first, and then gets the second added.
    pub remap: [f64; 2],
}

impl Map {
    pub fn new(file: &str, image: Image) -> Self {
        let texture = Texture::default();
        Self { file: file.into(), image, texture, uv_name: String::new(), channel: Channel::Luminance, remap: AS_IT_IS }
    }

    /// Scales, turns and shifts UVs whose V runs upward.
    pub fn place(&mut self, tiling: DVec2, degrees: f64, shift: DVec2) {
        let top_left = shift + DVec2::from_angle(degrees.to_radians()).rotate(DVec2::Y * tiling);
        self.texture.tiling = tiling;
        self.texture.turn = degrees;
        self.texture.shift = DVec2::new(top_left.x, 1.0 - top_left.y);
    }

    fn source(&self, channel: Channel) -> Option<Source<'_>> {
        Some(Source { map: self, channel, remap: AS_IT_IS })
    }

    fn values(&self) -> Option<Source<'_>> {
        Some(Source { map: self, channel: self.channel, remap: self.remap })
    }
}

const AS_IT_IS: [f64; 2] = [1.0, 0.0];
/// From one down to zero.
pub const INVERTED: [f64; 2] = [-1.0, 1.0];

/// A material whose factors multiply its maps.
#[derive(Clone, Default)]
pub struct Surface {
    pub material: Material,
    pub color: Option<Map>,
    pub opacity: Option<Map>,
    pub roughness: Option<Map>,
    pub metallic: Option<Map>,
    pub occlusion: Option<Map>,
    pub emissive: Option<Map>,
    pub normal: Option<Map>,
    /// Whether green points down the normal map.
    pub has_green_down: bool,
}

impl Surface {
    /// Which of a mesh's UV sets each map reads. Meshes that agree in this can share a Material.
    pub fn uv_sets(&self, uv_names: &[String]) -> Vec<u32> {
        self.maps().map(|map| uv_set(map, uv_names)).collect()
    }

    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        let Self { color, opacity, roughness, metallic, occlusion, emissive, normal, .. } = self;
        [color, opacity, roughness, metallic, occlusion, emissive, normal].into_iter().flatten()
    }
}

fn uv_set(map: &Map, uv_names: &[String]) -> u32 {
    const MOST_SETS: usize = 16;
    uv_names.iter().take(MOST_SETS).position(|name| *name == map.uv_name).unwrap_or(0) as u32
}

/// What one channel of a texture is made from.
#[derive(Clone, Copy)]
struct Source<'a> {
    map: &'a Map,
    channel: Channel,
    remap: [f64; 2],
}

type SourceKey = (usize, Channel, [u64; 2]);

/// Makes Materials of Surfaces, and packs each set of images once.
pub struct Packer {
    limits: Limits,
    packed: FxHashMap<[Option<SourceKey>; 4], Option<Image>>,
}

impl Packer {
    pub fn new(limits: &Limits) -> Self {
        Self { limits: *limits, packed: FxHashMap::default() }
    }

    /// For a mesh whose UV sets have those names.
    pub fn material(&mut self, surface: &Surface, uv_names: &[String], model: &mut Model) -> Material {
        let mut texture = |sources, channels_read| self.texture(sources, channels_read, uv_names, model);
        let mut material = surface.material.clone();
        let [red, green, blue] = colors(&surface.color);
        material.base_color_texture = texture(
            [red, green, blue, values(&surface.opacity)],
            if material.alpha_mode == AlphaMode::Opaque { 0..3 } else { 0..4 },
        );
        material.metallic_roughness_texture =
            texture([None, values(&surface.roughness), values(&surface.metallic), None], 1..3);
        material.occlusion_texture = texture([values(&surface.occlusion), None, None, None], 0..1);
        let [red, green, blue] = colors(&surface.emissive);
        material.emissive_texture = texture([red, green, blue, None], 0..3);
        let [red, mut green, blue] = colors(&surface.normal);
        if surface.has_green_down {
            green = green.map(|green| Source { remap: INVERTED, ..green });
        }
        material.normal_texture = texture([red, green, blue, None], 0..3);
        material
    }

    fn texture(
        &mut self,
        mut sources: [Option<Source>; 4],
        channels_read: Range<usize>,
        uv_names: &[String],
        model: &mut Model,
    ) -> Option<Arc<Texture>> {
        let first = sources.into_iter().flatten().next()?.map;
        let lies_otherwise =
            |map: &Map| map.texture != first.texture || uv_set(map, uv_names) != uv_set(first, uv_names);
        for source in &mut sources {
            if let Some(stray) = source.take_if(|source| lies_otherwise(source.map)) {
                model.warn_of(
                    "{} is placed otherwise than the map that it shares a texture with, and was left out",
                    &stray.map.file,
                );
            }
        }
        let mut texture = first.texture.clone();
        texture.uv_set = uv_set(first, uv_names);
        texture.image = self.image(sources, channels_read, first);
        if texture.image.is_none() {
            model.warn_of("the pixels of {} cannot be read: it is damaged or too large", &first.file);
            return None;
        }
        Some(Arc::new(texture))
    }

    /// The first image itself, if it has all that is read where that belongs.
    fn image(&mut self, sources: [Option<Source>; 4], mut channels_read: Range<usize>, first: &Map) -> Option<Image> {
        let is_in_place = |index: usize| {
            sources[index].is_some_and(|own| {
                own.channel == Channel::At(index) && own.remap == AS_IT_IS && own.map.image == first.image
            })
        };
        if channels_read.all(is_in_place) {
            return Some(first.image.clone());
        }
        let key_of = |own: Source| (own.map.image.bytes().as_ptr() as usize, own.channel, own.remap.map(f64::to_bits));
        let limits = &self.limits;
        self.packed.entry(sources.map(|source| source.map(key_of))).or_insert_with(|| pack(sources, limits)).clone()
    }
}

fn colors(map: &Option<Map>) -> [Option<Source<'_>>; 3] {
    [0, 1, 2].map(|index| map.as_ref()?.source(Channel::At(index)))
}

fn values(map: &Option<Map>) -> Option<Source<'_>> {
    map.as_ref()?.values()
}

fn pack(sources: [Option<Source>; 4], limits: &Limits) -> Option<Image> {
    let address = |source: Source| source.map.image.bytes().as_ptr();
    let mut decoded = FxHashMap::default();
    for source in sources.into_iter().flatten() {
        if let std::collections::hash_map::Entry::Vacant(entry) = decoded.entry(address(source)) {
            entry.insert(decode_image(&source.map.image, limits)?);
        }
    }
    let mut pixels = packed(sources.map(|source| source.map(|own| (&decoded[&address(own)], own.channel))));
    for (index, source) in sources.into_iter().enumerate() {
        let Some([scale, bias]) = source.map(|source| source.remap) else { continue };
        for pixel in pixels.pixels_mut() {
            pixel[index] = (f64::from(pixel[index]) * scale + 255.0 * bias).round() as u8;
        }
    }
    png(pixels).ok()
}
