//! Reading MTL. A fault in it costs a material its looks, with a warning, but never the model.

use crate::model::Model;
use crate::side_file::SourceFile;
use crate::text;
use nestwire_graph::{AlphaMode, Color, Material, Texture, Wrap};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Library {
    materials: FxHashMap<String, Material>,
    nodes: FxHashMap<String, usize>,
    has_missing_file: bool,
}

impl Library {
    /// `names` is one file with spaces in its name, or else several files.
    pub fn load(&mut self, obj: SourceFile, names: &str, model: &mut Model) {
        let host = obj.host;
        let is_one = host.stamp(&obj.beside(names)).is_some()
            || !names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        let names = if is_one { vec![names] } else { names.split_whitespace().collect() };
        for name in names {
            let path = obj.beside(name);
            match host.read(&path) {
                Ok(bytes) => self.read(&text::decode(&bytes), SourceFile { host, path: &path }, model),
                Err(cause) => {
                    self.has_missing_file = true;
                    model.warn(format!("its materials were left out: {cause}"));
                }
            }
        }
    }

    /// The Material node of that name, which is added on first use.
    pub fn node(&mut self, name: &str, model: &mut Model) -> usize {
        *self.nodes.entry(name.into()).or_insert_with(|| {
            let mut material = self.materials.remove(name).unwrap_or_else(|| {
                if !name.is_empty() && !self.has_missing_file {
                    model.warn(format!("the material `{name}` is not defined"));
                }
                Material::default()
            });
            material.label = name.into();
            model.add_material(material)
        })
    }

    fn read(&mut self, text: &str, file: SourceFile, model: &mut Model) {
        let mut name = "";
        let mut has_roughness = false;
        for (keyword, rest) in text.split(['\n', '\r']).filter_map(|line| line.trim().split_once(char::is_whitespace)) {
            if keyword == "newmtl" {
                name = rest.trim();
                has_roughness = false;
            }
            let material = self.materials.entry(name.into()).or_default();
            let numbers: Vec<f64> = rest
                .split_whitespace()
                .map_while(|word| word.parse().ok().filter(|number: &f64| number.is_finite()))
                .collect();
            let alpha = material.base_color.0[3];
            match (keyword.to_ascii_lowercase().as_str(), &numbers[..]) {
                ("kd", &[red, green, blue, ..]) => material.base_color = Color([red, green, blue, alpha]),
                ("kd", &[grey]) => material.base_color = Color([grey, grey, grey, alpha]),
                ("ke", &[red, green, blue, ..]) => material.emissive = Color::rgb(red, green, blue),
                ("d", &[opacity]) => material.base_color.0[3] = opacity,
                ("tr", &[transparency]) if alpha == 1.0 && transparency < 1.0 => {
                    material.base_color.0[3] = 1.0 - transparency
                }
                ("ns", &[exponent]) if !has_roughness => material.roughness = 1.0 - (exponent.max(0.0) / 1000.0).sqrt(),
                ("pr", &[roughness]) => {
                    material.roughness = roughness;
                    has_roughness = true;
                }
                ("pm", &[metallic]) => material.metallic = metallic,
                ("map_kd", _) => material.base_color_texture = map(rest, file, model),
                ("map_ke", _) => material.emissive_texture = map(rest, file, model),
                ("norm", _) => material.normal_texture = map(rest, file, model),
                // Every exporter writes these, and metallic-roughness has its own way to the same look.
                ("newmtl" | "ka" | "ks" | "ns" | "ni" | "tf" | "tr" | "illum", _) => {}
                _ if keyword.starts_with('#') => {}
                _ => model.warn(format!("`{keyword:.20}` in {} was left out", file.path.display())),
            }
            material.alpha_mode = if material.base_color.0[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        }
    }
}

/// Reads options, and then the name of an image.
fn map(statement: &str, file: SourceFile, model: &mut Model) -> Option<Arc<Texture>> {
    let mut words = statement.split_whitespace().peekable();
    let mut tiling = [1.0; 2];
    let mut shift = [0.0; 2];
    let mut wrap = Wrap::Repeat;
    while let Some(option) = words.next_if(|word| word.starts_with('-')) {
        let numbers: Vec<f64> =
            std::iter::from_fn(|| words.next_if(|word| text::finite(Some(word)).is_ok())?.parse().ok()).collect();
        let word = if numbers.is_empty() { words.next() } else { None };
        let pair = match option {
            "-s" => &mut tiling,
            "-o" => &mut shift,
            "-clamp" if word == Some("on") => {
                wrap = Wrap::Clamp;
                continue;
            }
            _ => continue,
        };
        for (own, given) in pair.iter_mut().zip(numbers) {
            *own = given;
        }
    }
    let mut texture = file.texture_beside(&Vec::from_iter(words).join(" "), model)?;
    texture.tiling = tiling.into();
    texture.shift = [shift[0], 1.0 - tiling[1] - shift[1]].into();
    texture.wrap_u = wrap;
    texture.wrap_v = wrap;
    Some(Arc::new(texture))
}
