//! The statements of an MTL file, material by material. A fault costs a statement, with a warning, but never the model.

use super::map::Map;
use crate::model::Model;
use crate::text;
use std::path::{Path, PathBuf};

/// What the file says of one material.
#[derive(Default)]
pub struct Definition {
    /// The MTL file, beside which its maps are.
    pub library: PathBuf,
    /// Blender gives several statements meanings of its own.
    pub is_from_blender: bool,
    pub diffuse: Option<[f64; 3]>,
    pub emissive: Option<[f64; 3]>,
    pub ambient: Option<f64>,
    pub opacity: Option<f64>,
    pub transparency: Option<f64>,
    pub exponent: Option<f64>,
    pub roughness: Option<f64>,
    pub metallic: Option<f64>,
    pub illumination: Option<f64>,
    pub diffuse_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub opacity_map: Option<Map>,
    pub roughness_map: Option<Map>,
    pub metallic_map: Option<Map>,
    pub normal_map: Option<Map>,
    /// Heights, by the format's own rules, but most programs of today put normals there.
    pub bump_map: Option<Map>,
}

/// Each material with its name. Nothing before the first is looked at, so nothing is quoted of a file that is no MTL.
pub fn definitions(text: &str, path: &Path, model: &mut Model) -> Vec<(String, Definition)> {
    let is_from_blender = text.starts_with("# Blender");
    let mut definitions = Vec::new();
    for (line, _) in text::numbered_lines(text) {
        let line = line.trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if keyword.eq_ignore_ascii_case("newmtl") {
            let definition = Definition { library: path.into(), is_from_blender, ..Definition::default() };
            definitions.push((rest.trim().to_owned(), definition));
        } else if let Some((_, definition)) = definitions.last_mut()
            && !rest.is_empty()
            && !keyword.starts_with('#')
            && !definition.take(keyword, rest)
        {
            model.warn(format!("`{keyword:.20}` in {} was left out", path.display()));
        }
    }
    definitions
}

impl Definition {
    /// Whether the statement is understood.
    fn take(&mut self, keyword: &str, rest: &str) -> bool {
        let words = text::without_comment(rest).split_whitespace();
        let numbers = Vec::from_iter(words.map_while(|word| text::finite(Some(word)).ok()));
        let map = || Some(Map::parse(rest));
        match (keyword.to_ascii_lowercase().as_str(), &numbers[..]) {
            ("kd", &[red, green, blue, ..]) => self.diffuse = Some([red, green, blue]),
            ("kd", &[grey]) => self.diffuse = Some([grey; 3]),
            ("ke", &[red, green, blue, ..]) => self.emissive = Some([red, green, blue]),
            ("ke", &[grey]) => self.emissive = Some([grey; 3]),
            ("ka", &[red, ..]) => self.ambient = Some(red),
            ("d", &[opacity]) => self.opacity = Some(opacity),
            ("tr", &[transparency]) => self.transparency = Some(transparency),
            ("ns", &[exponent]) => self.exponent = Some(exponent),
            ("pr", &[roughness]) => self.roughness = Some(roughness),
            ("pm", &[metallic]) => self.metallic = Some(metallic),
            ("illum", &[model]) => self.illumination = Some(model),
            ("map_kd", _) => self.diffuse_map = map(),
            ("map_ke", _) => self.emissive_map = map(),
            ("map_d", _) => self.opacity_map = map(),
            ("map_pr", _) => self.roughness_map = map(),
            ("map_pm", _) => self.metallic_map = map(),
            ("map_ns", _) if self.is_from_blender => self.roughness_map = map(),
            ("map_refl" | "refl", _) if self.is_from_blender => self.metallic_map = map(),
            ("norm" | "map_norm" | "map_normal" | "map_kn", _) => self.normal_map = map(),
            ("bump" | "map_bump", _) => self.bump_map = map(),
            // Every exporter writes these, and metallic-roughness has its own way to the same look.
            ("ka" | "ks" | "ns" | "ni" | "tf" | "tr" | "illum", _) => {}
            // No sheen, coat or anisotropy, and what would only shape those.
            ("ps" | "pc" | "aniso", [0.0]) | ("pcr" | "anisor", _) => {}
            _ => return false,
        }
        true
    }
}
