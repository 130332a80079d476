//! Materials, from the physically based values that `ufbx` works out for every program's shaders.

use super::Reader;
use crate::images;
use crate::model::surface::{INVERTED, Map, Packer, Surface};
use crate::pixels::{Channel, is_normal_map};
use crate::side_file::SourceFile;
use glam::{DVec2, DVec3};
use nestwire_graph::{AlphaMode, Color, Image, Material, Wrap};
use nestwire_nodes::images::decode_image;
use rustc_hash::FxHashMap;
use ufbx::{MaterialMap, Texture, WrapMode};

pub struct Materials {
    packer: Packer,
    /// These three go by the `typed_id` of a material, with the UV sets that it reads, and by the index of a file.
    surfaces: FxHashMap<u32, Surface>,
    nodes: FxHashMap<(u32, Vec<u32>), usize>,
    images: FxHashMap<u32, Option<Image>>,
}

impl Materials {
    pub fn new(file: SourceFile) -> Self {
        let packer = Packer::new(file.host.limits());
        Self { packer, surfaces: FxHashMap::default(), nodes: FxHashMap::default(), images: FxHashMap::default() }
    }
}

fn number(map: &MaterialMap, default: f64) -> f64 {
    if map.has_value && map.value_vec4.x.is_finite() { map.value_vec4.x } else { default }
}

fn color(map: &MaterialMap, default: f64) -> DVec3 {
    let given = DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z);
    if map.has_value && given.is_finite() { given } else { DVec3::splat(default) }
}

fn opacity(given: &ufbx::Material) -> f64 {
    if given.pbr.opacity.has_value {
        return number(&given.pbr.opacity, 1.0);
    }
    if let Some(opacity) = ufbx::find_prop(&given.element.props, "Opacity").filter(|own| own.value_vec4.x.is_finite()) {
        return opacity.value_vec4.x;
    }
    let transparency =
        number(&given.fbx.transparency_factor, 0.0) * color(&given.fbx.transparency_color, 1.0).element_sum() / 3.0;
    // Some programs write full transparency for what is opaque.
    if transparency < 1.0 { 1.0 - transparency } else { 1.0 }
}

impl Reader<'_> {
    /// The Material node for a mesh whose UV sets have those names.
    pub fn material(&mut self, given: &ufbx::Material, uv_names: &[String]) -> usize {
        let id = given.element.typed_id;
        if !self.materials.surfaces.contains_key(&id) {
            let surface = self.surface(given);
            self.materials.surfaces.insert(id, surface);
        }
        let Materials { packer, surfaces, nodes, .. } = &mut self.materials;
        let surface = &surfaces[&id];
        *nodes.entry((id, surface.uv_sets(uv_names))).or_insert_with(|| {
            let material = packer.material(surface, uv_names, &mut self.model);
            self.model.add_material(material)
        })
    }

    fn surface(&mut self, given: &ufbx::Material) -> Surface {
        let ufbx::Material { pbr, fbx, .. } = given;
        let mut used = Vec::new();
        let mut map = |candidates: &[&MaterialMap]| {
            let textures = candidates.iter().filter_map(|own| own.texture.as_ref());
            used.extend(textures.clone().map(|texture| texture.element.typed_id));
            textures.filter_map(|texture| self.map(texture)).next()
        };
        let mut surface = Surface {
            color: map(&[&pbr.base_color, &fbx.diffuse_color]),
            opacity: map(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
            roughness: map(&[&pbr.glossiness])
                .map(|own| Map { remap: INVERTED, ..own })
                .or_else(|| map(&[&pbr.roughness])),
            metallic: map(&[&pbr.metalness]),
            occlusion: map(&[&pbr.ambient_occlusion]),
            emissive: map(&[&pbr.emission_color]),
            normal: map(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump]),
            ..Surface::default()
        };
        let limits = self.file.host.limits();
        let has_heights =
            |map: &mut Map| decode_image(&map.image, limits).is_some_and(|pixels| !is_normal_map(&pixels));
        if let Some(bump) = surface.normal.take_if(has_heights) {
            self.model.warn_of("the bump map {} has heights and not normals, and was left out", bump.file);
        }
        if let Some(opacity) = &mut surface.opacity {
            let is_own_alpha = surface.color.as_ref().is_some_and(|color| color.image == opacity.image);
            opacity.channel = if is_own_alpha { Channel::At(3) } else { Channel::Opacity };
        }
        for unused in given.textures.iter().filter(|own| !used.contains(&own.texture.element.typed_id)) {
            self.model
                .warn_of("a Material has no such input, so the textures of {} were left out", &*unused.material_prop);
        }
        surface.material = factors(given, &surface);
        surface
    }

    fn map(&mut self, texture: &Texture) -> Option<Map> {
        if texture.file_textures.len() != 1 {
            self.model.warn_of(
                "the texture {} is no single image, so its first was taken, if it has any",
                &*texture.element.name,
            );
        }
        let own = texture.file_textures.first().filter(|own| own.has_file || !own.content.is_empty())?;
        let name = [&own.relative_filename, &own.absolute_filename, &own.filename]
            .into_iter()
            .find(|name| !name.is_empty())
            .map_or("", |name| name);
        let Self { file, model, scene, materials, .. } = self;
        let read = || {
            let shared = scene.texture_files.get(own.file_index as usize).map(|shared| &*shared.content);
            let image = match [&*own.content].into_iter().chain(shared).find(|bytes| !bytes.is_empty()) {
                Some(embedded) => {
                    images::to_store(embedded.into(), name, file.host.limits()).map_err(|error| error.at(name))
                }
                None => file.image_beside(name),
            };
            image.map_err(|cause| model.warn(format!("a texture was left out: {cause}"))).ok()
        };
        let key = if own.has_file { own.file_index } else { u32::MAX - own.element.typed_id };
        let mut map = Map::new(name, materials.images.entry(key).or_insert_with(read).clone()?);
        map.uv_name = own.uv_set.to_string();
        [map.texture.wrap_u, map.texture.wrap_v] =
            [own.wrap_u, own.wrap_v].map(|wrap| if wrap == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let ufbx::Transform { translation, rotation, scale } = own.uv_transform;
        let mut degrees = 2.0 * rotation.z.atan2(rotation.w).to_degrees();
        let mut tiling = DVec2::new(scale.x, scale.y);
        // Blender alone writes the inverses, and its angle in radians.
        if self.is_from_blender() {
            degrees = -degrees.to_degrees();
            tiling = tiling.recip();
        }
        let shift = DVec2::new(translation.x, translation.y);
        if own.has_uv_transform && (tiling + shift + degrees).is_finite() {
            map.place(tiling, degrees, shift);
        }
        Some(map)
    }
}

/// A map takes the place of the value that it is connected to.
fn factors(given: &ufbx::Material, maps: &Surface) -> Material {
    let pbr = &given.pbr;
    let unless = |map: &Option<Map>, value: f64| if map.is_some() { 1.0 } else { value };
    let tint = |map: &Option<Map>, value: DVec3| if map.is_some() { DVec3::ONE } else { value };
    let base = tint(&maps.color, color(&pbr.base_color, 0.8) * number(&pbr.base_factor, 1.0));
    let emission = tint(&maps.emissive, color(&pbr.emission_color, 0.0)) * number(&pbr.emission_factor, 1.0);
    let mut material = Material::from(Color([base.x, base.y, base.z, unless(&maps.opacity, opacity(given))]));
    if maps.opacity.is_some() {
        material.alpha_mode = AlphaMode::Blend;
    }
    material.label = given.element.name.to_string();
    material.emissive = Color::rgb(emission.x, emission.y, emission.z);
    material.roughness = unless(&maps.roughness, number(&pbr.roughness, material.roughness));
    material.metallic = unless(&maps.metallic, number(&pbr.metalness, 0.0));
    // In the classic shaders, these stand for opacity.
    if given.features.pbr.enabled {
        material.transmission = number(&pbr.transmission_factor, 0.0).clamp(0.0, 1.0);
        material.ior = number(&pbr.specular_ior, material.ior).clamp(1.0, 10.0);
    }
    material
}
