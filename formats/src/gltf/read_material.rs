//! From glTF's materials to Material and Texture nodes.

use super::document::item;
use super::extras::convert_textures;
use super::read::Reader;
use super::schema::{self, TextureUse};
use super::{CLAMP, MIRROR, NEAREST};
use nestwire_graph::{AlphaMode, Color, Error, Filter, Image, Material, Result, Texture, Wrap};
use serde::Deserialize;
use serde_json::Value as Json;
use std::sync::Arc;

/// All do but those that refer by index to parts of the file, which an export numbers anew or lacks.
pub fn passes_through(extension: &str) -> bool {
    !["MSFT_lod", "KHR_xmp", "KHR_xmp_json_ld", "KHR_techniques_webgl", "NV_materials_mdl"].contains(&extension)
}

fn wrap(mode: u32) -> Wrap {
    match mode {
        CLAMP => Wrap::Clamp,
        MIRROR => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

impl Reader<'_> {
    /// The Material node for an index, or for the primitives that name none.
    pub fn material(&mut self, index: Option<usize>) -> Result<usize> {
        if let Some(&node) = self.materials.get(&index) {
            return Ok(node);
        }
        let material = match index {
            Some(index) => self
                .convert(item(&self.file.root.materials, index, "material")?)
                .map_err(|error| error.at(format_args!("material {index}")))?,
            None => Material::default(),
        };
        let node = self.model.add_material(material);
        self.materials.insert(index, node);
        Ok(node)
    }

    fn convert(&mut self, given: &schema::Material) -> Result<Material> {
        let mut material = Material::from(Color(given.pbr_metallic_roughness.base_color_factor));
        let pbr = &given.pbr_metallic_roughness;
        let [red, green, blue] =
            given.emissive_factor.map(|channel| channel * given.extensions.emission.emissive_strength);
        material.label.clone_from(&given.name);
        material.metallic = pbr.metallic_factor;
        material.roughness = pbr.roughness_factor;
        material.emissive = Color::rgb(red, green, blue);
        material.double_sided = given.double_sided;
        material.unlit = given.extensions.unlit.is_some();
        material.alpha_cutoff = given.alpha_cutoff;
        material.alpha_mode = match given.alpha_mode.as_str() {
            "MASK" => AlphaMode::Mask,
            "BLEND" => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        material.base_color_texture = self.texture(&pbr.base_color_texture)?;
        material.metallic_roughness_texture = self.texture(&pbr.metallic_roughness_texture)?;
        material.normal_texture = self.texture(&given.normal_texture)?;
        material.normal_scale = given.normal_texture.as_ref().map_or(1.0, |used| used.scale);
        material.occlusion_texture = self.texture(&given.occlusion_texture)?;
        material.occlusion_strength = given.occlusion_texture.as_ref().map_or(1.0, |used| used.strength);
        material.emissive_texture = self.texture(&given.emissive_texture)?;
        let is_blank = material.base_color == Color::WHITE && material.base_color_texture.is_none();
        if is_blank && let Some(older) = given.extensions.others.get("KHR_materials_pbrSpecularGlossiness") {
            material.base_color = Deserialize::deserialize(&older["diffuseFactor"]).map_or(Color::WHITE, Color);
            material.base_color_texture = self.texture(&TextureUse::deserialize(&older["diffuseTexture"]).ok())?;
            material.metallic = 0.0;
            material.roughness = 1.0 - older["glossinessFactor"].as_f64().unwrap_or(1.0);
        }
        self.pass_through(given, &mut material)?;
        Ok(material)
    }

    fn pass_through(&mut self, given: &schema::Material, material: &mut Material) -> Result<()> {
        let mut extensions =
            Json::from_iter(given.extensions.others.clone().into_iter().filter(|(name, _)| passes_through(name)));
        convert_textures(&mut extensions, &mut |used| {
            let Some(texture) = self.texture(&Some(TextureUse::deserialize(&*used).map_err(Error::format)?))? else {
                return Ok(false);
            };
            if let Some(members) = used.as_object_mut() {
                members.remove("texCoord");
                members.remove("extensions");
            }
            let textures = &mut material.passthrough_textures;
            let index = textures.iter().position(|known| known.as_ref() == Some(&texture)).unwrap_or(textures.len());
            if index == textures.len() {
                textures.push(Some(texture));
            }
            used["index"] = index.into();
            Ok(true)
        })?;
        let mut members = serde_json::Map::new();
        if extensions != serde_json::json!({}) {
            members.insert("extensions".into(), extensions);
        }
        if !given.extras.is_null() {
            members.insert("extras".into(), given.extras.clone());
        }
        if !members.is_empty() {
            material.passthrough = Json::Object(members).to_string();
        }
        Ok(())
    }

    fn texture(&mut self, used: &Option<TextureUse>) -> Result<Option<Arc<Texture>>> {
        let Some(used) = used else { return Ok(None) };
        let root = &self.file.root;
        let given = item(&root.textures, used.index, "texture")?;
        let transform = &used.extensions.transform;
        let Some(source) = given.source else {
            self.model.warn(format!("texture {} has no PNG or JPEG image, and was left out", used.index));
            return Ok(None);
        };
        let mut texture = Texture::default();
        texture.image = self.image(source);
        texture.uv_set = transform.tex_coord.unwrap_or(used.tex_coord);
        texture.shift = transform.offset.into();
        texture.turn = transform.rotation.to_degrees();
        texture.tiling = transform.scale.into();
        if let Some(index) = given.sampler {
            let sampler = item(&root.samplers, index, "sampler")?;
            texture.wrap_u = wrap(sampler.wrap_s);
            texture.wrap_v = wrap(sampler.wrap_t);
            texture.filter = if sampler.mag_filter == NEAREST { Filter::Nearest } else { Filter::Linear };
        }
        if texture.image.is_none() {
            return Ok(None);
        }
        Ok(Some(Arc::new(texture)))
    }

    fn image(&mut self, index: usize) -> Option<Image> {
        let read = || match item(&self.file.root.images, index, "image")? {
            schema::Image { buffer_view: Some(view), .. } => Ok(self.file.view(*view)?.0.to_vec()),
            schema::Image { uri: Some(uri), .. } => self.file.fetch(uri),
            _ => Err(Error::format("it has no data")),
        };
        let warn = |cause| self.model.warn(format!("image {index} was left out: {cause}"));
        self.images.entry(index).or_insert_with(|| read().map(Image::stored).map_err(warn).ok()).clone()
    }
}
