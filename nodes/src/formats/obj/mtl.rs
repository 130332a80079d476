//! Reading MTL. A fault in it costs a material its looks, with a warning, but never the model.

use crate::formats::model::Model;
use crate::formats::side_file::{beside, texture_beside};
use crate::formats::text;
use nestwire_graph::{AlphaMode, Color, Material, Texture, Wrap, disk};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub struct Library {
    materials: FxHashMap<String, Material>,
    nodes: FxHashMap<String, usize>,
    has_missing_file: bool,
}

impl Library {
    /// `names` is one file with spaces in its name, or else several files.
    pub fn load(&mut self, obj: &Path, names: &str, model: &mut Model) {
        let is_one =
            beside(obj, names).exists() || !names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        for name in if is_one { vec![names] } else { names.split_whitespace().collect() } {
            let path = beside(obj, name);
            match disk::read(&path) {
                Ok(bytes) => self.read(&text::decode(&bytes), &path, model),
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

    fn read(&mut self, text: &str, path: &Path, model: &mut Model) {
        let (mut name, mut has_roughness) = ("", false);
        for (keyword, rest) in text.split(['\n', '\r']).filter_map(|line| line.trim().split_once(char::is_whitespace)) {
            if keyword == "newmtl" {
                (name, has_roughness) = (rest.trim(), false);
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
                ("pr", &[roughness]) => (material.roughness, has_roughness) = (roughness, true),
                ("pm", &[metallic]) => material.metallic = metallic,
                ("map_kd", _) => material.base_color_texture = map(rest, path, model),
                ("map_ke", _) => material.emissive_texture = map(rest, path, model),
                ("norm", _) => material.normal_texture = map(rest, path, model),
                // Every exporter writes these, and metallic-roughness has its own way to the same look.
                ("newmtl" | "ka" | "ks" | "ns" | "ni" | "tf" | "tr" | "illum", _) => {}
                _ if keyword.starts_with('#') => {}
                _ => model.warn(format!("`{keyword:.20}` in {} was left out", path.display())),
            }
            material.alpha_mode = if material.base_color.0[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        }
    }
}

/// Reads options, and then the name of an image.
fn map(statement: &str, path: &Path, model: &mut Model) -> Option<Arc<Texture>> {
    let mut words = statement.split_whitespace().peekable();
    let (mut tiling, mut shift, mut wrap) = ([1.0; 2], [0.0; 2], Wrap::Repeat);
    while let Some(option) = words.next_if(|word| word.starts_with('-')) {
        let numbers: Vec<f64> =
            std::iter::from_fn(|| words.next_if(|word| text::finite(Some(word)).is_ok())?.parse().ok()).collect();
        let word = if numbers.is_empty() { words.next() } else { None };
        match option {
            "-s" => tiling.iter_mut().zip(numbers).for_each(|(own, given)| *own = given),
            "-o" => shift.iter_mut().zip(numbers).for_each(|(own, given)| *own = given),
            "-clamp" if word == Some("on") => wrap = Wrap::Clamp,
            _ => {}
        }
    }
    let mut texture = texture_beside(path, &words.collect::<Vec<_>>().join(" "), model)?;
    (texture.tiling, texture.shift) = (tiling.into(), [shift[0], 1.0 - tiling[1] - shift[1]].into());
    (texture.wrap_u, texture.wrap_v) = (wrap, wrap);
    Some(Arc::new(texture))
}
