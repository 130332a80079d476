//! The older model of materials. Readers that know it take it in place of metallic-roughness, so an export must not
//! have one that says otherwise than the Material's own inputs do.

use super::json::Member;
use super::read::Reader;
use super::schema::TextureUse;
use nestwire_graph::{Color, Material, Result};
use serde_json::{Map, Value as Json};

pub const NAME: &str = "KHR_materials_pbrSpecularGlossiness";

impl Reader<'_> {
    /// Moves what has a counterpart from the extension into the material. The specular part passes through.
    ///
    /// A file that has both models has converted it better, so there the extension goes.
    pub fn take_specular_glossiness(
        &mut self,
        extensions: &mut Map<String, Json>,
        material: &mut Material,
    ) -> Result<()> {
        let Some(Json::Object(older)) = extensions.get_mut(NAME) else { return Ok(()) };
        if material.base_color != Color::WHITE || material.base_color_texture.is_some() {
            extensions.remove(NAME);
            self.model.warn(format!("{NAME} was left out of materials that have metallic-roughness as well"));
            return Ok(());
        }
        let mut take = |name| older.remove(name).unwrap_or_default();
        material.base_color = Member::read(take("diffuseFactor")).map_or(Color::WHITE, Color);
        material.base_color_texture = self.texture(&TextureUse::read(take("diffuseTexture")).ok())?;
        material.roughness = 1.0 - take("glossinessFactor").as_f64().unwrap_or(1.0);
        material.metallic = 0.0;
        material.metallic_roughness_texture = None;
        Ok(())
    }
}

/// The extension in step with `written`, the `pbrMetallicRoughness` of its material. `None` if it cannot say the same.
pub fn in_step(extension: Json, written: &Json) -> Option<Json> {
    let Json::Object(mut older) = extension else { return None };
    if written["metallicFactor"] != 0.0 || written.get("metallicRoughnessTexture").is_some() {
        return None;
    }
    older.insert("diffuseFactor".into(), written["baseColorFactor"].clone());
    older.insert("glossinessFactor".into(), (1.0 - written["roughnessFactor"].as_f64()?).into());
    match written.get("baseColorTexture") {
        Some(texture) => older.insert("diffuseTexture".into(), texture.clone()),
        None => older.remove("diffuseTexture"),
    };
    Some(older.into())
}
