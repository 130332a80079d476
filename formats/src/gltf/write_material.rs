//! From materials to glTF's, with their images inside the file.

use super::buffer::Content;
use super::glass;
use super::passthrough::{EMISSIVE_STRENGTH, UNLIT, convert_textures};
use super::write::Writer;
use super::{CLAMP, LINEAR, MIN_FILTERS, MIRROR, NEAREST, REPEAT, specular_glossiness};
use crate::images::to_export;
use glam::DVec2;
use nestwire_graph::{AlphaMode, Color, Filter, Image, Material, Texture, Wrap};
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// The highest UV set that a Texture node can name.
const LAST_UV_SET: u32 = 15;

fn wrap_mode(wrap: Wrap) -> u32 {
    match wrap {
        Wrap::Clamp => CLAMP,
        Wrap::Mirror => MIRROR,
        _ => REPEAT,
    }
}

impl Writer<'_> {
    /// An object without a material gets ours for that case, since glTF's own default is bare metal.
    pub fn material(&mut self, material: Option<&Arc<Material>>, has_vertex_colors: bool) -> usize {
        let material = material
            .cloned()
            .unwrap_or_else(|| Arc::new(if has_vertex_colors { Color::WHITE.into() } else { Material::default() }));
        let known = self.materials.as_slice().len();
        let index = self.materials.index_of(Some(&material));
        if index == known {
            let json = self.describe(&material);
            self.push("materials", json);
        }
        index
    }

    pub fn uv_sets_used(&self, material: usize) -> u32 {
        let textures = self.materials.as_slice()[material].iter().flat_map(|material| {
            slots(material).map(|(_, texture)| texture).into_iter().chain(&material.passthrough_textures)
        });
        textures.flatten().map(|texture| texture.uv_set.min(LAST_UV_SET) + 1).max().unwrap_or(0)
    }

    fn describe(&mut self, material: &Material) -> Json {
        let share = |number: f64| number.clamp(0.0, 1.0);
        let mut json = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": material.base_color.0.map(share),
                "metallicFactor": share(material.metallic),
                "roughnessFactor": share(material.roughness),
            },
            "doubleSided": material.double_sided,
        });
        if !material.label.is_empty() {
            json["name"] = material.label.as_str().into();
        }
        match material.alpha_mode {
            AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask => {
                json["alphaMode"] = "MASK".into();
                json["alphaCutoff"] = material.alpha_cutoff.max(0.0).into();
            }
            _ => {}
        }
        let glow = &material.emissive.0[..3];
        let strength = glow.iter().fold(1.0, |most, &channel| channel.max(most));
        if glow.iter().any(|&channel| channel > 0.0) {
            json["emissiveFactor"] = glow.iter().map(|channel| share(channel / strength)).collect();
        }
        if material.unlit {
            self.add_extension(&mut json, UNLIT, json!({}));
        } else if strength > 1.0 {
            self.add_extension(&mut json, EMISSIVE_STRENGTH, json!({ "emissiveStrength": strength }));
        }
        for (name, texture) in slots(material) {
            let Some(mut used) = texture.as_deref().and_then(|texture| self.texture(texture)) else { continue };
            match name {
                "normalTexture" => used["scale"] = material.normal_scale.into(),
                "occlusionTexture" => used["strength"] = share(material.occlusion_strength).into(),
                _ => {}
            }
            match name {
                "baseColorTexture" | "metallicRoughnessTexture" => json["pbrMetallicRoughness"][name] = used,
                _ => json[name] = used,
            }
        }
        self.pass_through(material, &mut json);
        self.extensions.extend(glass::write(material, &mut json).into_iter().map(String::from));
        json
    }

    fn pass_through(&mut self, material: &Material, json: &mut Json) {
        let Ok(Json::Object(mut members)) = serde_json::from_str(&material.passthrough) else { return };
        let mut extensions = members.remove("extensions").unwrap_or_default();
        // A scene may have stored one, and the Material's own stands in its place.
        if let Some(Json::Object(older)) = extensions.get_mut(specular_glossiness::NAME) {
            older.remove("diffuseTexture");
        }
        let mut convert = |used: &mut Json| {
            let texture =
                used["index"].as_u64().and_then(|index| material.passthrough_textures.get(index as usize)?.as_deref());
            let Some(Json::Object(written)) = texture.and_then(|texture| self.texture(texture)) else {
                return Ok(false);
            };
            for (name, member) in written {
                used[name] = member;
            }
            Ok(true)
        };
        if convert_textures("extensions", &mut extensions, &mut convert).is_ok()
            && let Json::Object(extensions) = extensions
        {
            for (name, content) in extensions {
                let content = match &*name {
                    specular_glossiness::NAME => specular_glossiness::in_step(content, &json["pbrMetallicRoughness"]),
                    _ => Some(content),
                };
                if let Some(content) = content {
                    self.add_extension(json, &name, content);
                }
            }
        }
        if let Some(extras) = members.remove("extras") {
            json["extras"] = extras;
        }
    }

    fn add_extension(&mut self, object: &mut Json, extension: &str, content: Json) {
        self.extensions.insert(extension.into());
        object["extensions"][extension] = content;
    }

    /// `None` for one that glTF cannot hold, of which its Texture node has warned.
    fn image(&mut self, image: &Image) -> Option<usize> {
        if let Some(known) = self.images.iter().position(|known| known == image) {
            return Some(known);
        }
        let (file, format) = to_export(image, &self.export.limits)?;
        self.images.push(image.clone());
        let view = self.view(file.bytes(), Content::Image);
        Some(self.push("images", json!({ "bufferView": view, "mimeType": format.to_mime_type() })))
    }

    fn texture(&mut self, texture: &Texture) -> Option<Json> {
        let source = self.image(texture.image.as_ref()?)?;
        let wrap_s = wrap_mode(texture.wrap_u);
        let wrap_t = wrap_mode(texture.wrap_v);
        let filter = if texture.filter == Filter::Nearest { NEAREST } else { LINEAR };
        let mut sampler = json!({ "wrapS": wrap_s, "wrapT": wrap_t, "magFilter": filter });
        if let Some((number, _)) = MIN_FILTERS.into_iter().find(|(_, filter)| *filter == texture.min_filter) {
            sampler["minFilter"] = number.into();
        }
        let sampler = self.intern("samplers", sampler);
        let mut used = json!({
            "index": self.intern("textures", json!({ "source": source, "sampler": sampler })),
            "texCoord": texture.uv_set,
        });
        if texture.shift != DVec2::ZERO || texture.turn != 0.0 || texture.tiling != DVec2::ONE {
            let transform = json!({
                "offset": texture.shift.to_array(),
                "rotation": texture.turn.to_radians(),
                "scale": texture.tiling.to_array(),
            });
            self.add_extension(&mut used, "KHR_texture_transform", transform);
        }
        Some(used)
    }
}

fn slots(material: &Material) -> [(&'static str, &Option<Arc<Texture>>); 5] {
    [
        ("baseColorTexture", &material.base_color_texture),
        ("metallicRoughnessTexture", &material.metallic_roughness_texture),
        ("normalTexture", &material.normal_texture),
        ("occlusionTexture", &material.occlusion_texture),
        ("emissiveTexture", &material.emissive_texture),
    ]
}
