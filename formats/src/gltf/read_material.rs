//! From glTF's materials to Material and Texture nodes.

use super::document::item;
use super::json::Member;
use super::passthrough::{EMISSIVE_STRENGTH, UNLIT, convert_textures, passes_through};
use super::read::Reader;
use super::schema::{self, TextureUse};
use super::{CLAMP, DEFAULT_MATERIAL, MIN_FILTERS, MIRROR, NEAREST};
use nestwire_graph::{AlphaMode, Color, Error, Filter, Image, Material, MinFilter, Result, Texture, Wrap};
use serde_json::{Map, Value as Json};
use std::sync::Arc;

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
            None => Material::clone(&DEFAULT_MATERIAL),
        };
        let node = self.model.add_material(material);
        self.materials.insert(index, node);
        Ok(node)
    }

    fn convert(&mut self, given: &schema::Material) -> Result<Material> {
        let mut material = Material::from(Color(given.pbr_metallic_roughness.base_color_factor));
        let pbr = &given.pbr_metallic_roughness;
        let mut extensions = given.extensions.clone();
        let strength = extensions.remove(EMISSIVE_STRENGTH).and_then(|own| own["emissiveStrength"].as_f64());
        let [red, green, blue] = given.emissive_factor.map(|channel| channel * strength.unwrap_or(1.0));
        material.label.clone_from(&given.name);
        material.metallic = pbr.metallic_factor;
        material.roughness = pbr.roughness_factor;
        material.emissive = Color::rgb(red, green, blue);
        material.double_sided = given.double_sided;
        material.unlit = extensions.remove(UNLIT).is_some_and(|own| !own.is_null());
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
        super::glass::take(&mut extensions, &mut material);
        self.take_specular_glossiness(&mut extensions, &mut material)?;
        self.pass_through(extensions, &given.extras, &mut material)?;
        Ok(material)
    }

    fn pass_through(
        &mut self,
        mut extensions: Map<String, Json>,
        extras: &Json,
        material: &mut Material,
    ) -> Result<()> {
        for (name, content) in std::mem::take(&mut extensions) {
            if passes_through(&name, &content) {
                extensions.insert(name, content);
            } else {
                self.warn_of_extension(&name);
            }
        }
        let mut extensions = Json::Object(extensions);
        convert_textures("extensions", &mut extensions, &mut |used| {
            let Some(texture) = self.texture(&Some(TextureUse::read(&*used).map_err(Error::format)?))? else {
                return Ok(false);
            };
            if let Some(members) = used.as_object_mut() {
                // It stays, since it may be all that marks this as a texture.
                if let Some(set) = members.get_mut("texCoord") {
                    *set = texture.uv_set.into();
                }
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
        if !extras.is_null() {
            members.insert("extras".into(), extras.clone());
        }
        if !members.is_empty() {
            material.passthrough = Json::Object(members).to_string();
        }
        Ok(())
    }

    pub fn texture(&mut self, used: &Option<TextureUse>) -> Result<Option<Arc<Texture>>> {
        let Some(used) = used else { return Ok(None) };
        let root = &self.file.root;
        let given = item(&root.textures, used.index, "texture")?;
        let transform = &used.extensions.transform;
        let sources = [given.source, given.extensions.webp.source];
        if sources == [None; 2] {
            self.model.warn(format!("texture {} has no PNG, JPEG or WebP image, and was left out", used.index));
        }
        let mut texture = Texture::default();
        texture.image = sources.into_iter().flatten().find_map(|source| self.image(source));
        texture.uv_set = transform.tex_coord.unwrap_or(used.tex_coord);
        texture.shift = transform.offset.into();
        texture.turn = transform.rotation.to_degrees();
        texture.tiling = transform.scale.into();
        if let Some(index) = given.sampler {
            let sampler = item(&root.samplers, index, "sampler")?;
            texture.wrap_u = wrap(sampler.wrap_s);
            texture.wrap_v = wrap(sampler.wrap_t);
            texture.filter = if sampler.mag_filter == NEAREST { Filter::Nearest } else { Filter::Linear };
            let known = MIN_FILTERS.into_iter().find(|(number, _)| *number == sampler.min_filter);
            texture.min_filter = known.map_or(MinFilter::Auto, |(_, filter)| filter);
        }
        if texture.image.is_none() {
            return Ok(None);
        }
        Ok(Some(Arc::new(texture)))
    }

    fn image(&mut self, index: usize) -> Option<Image> {
        let warn = |cause| self.model.warn(format!("image {index} was left out: {cause}"));
        self.images.entry(index).or_insert_with(|| self.file.image(index).map_err(warn).ok()).clone()
    }
}
