//! Writing the MTL library of an OBJ, and the images that it names.

use crate::text::one_line;
use nestwire_graph::{AlphaMode, Host, Image, Limits, Material, MaterialList, Result, Staged, Texture, Wrap};
use nestwire_nodes::images::format_of;
use rustc_hash::FxHashSet;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub struct MaterialLibrary {
    materials: MaterialList,
    names: Vec<String>,
    taken_names: FxHashSet<String>,
}

impl MaterialLibrary {
    /// The index of a material and its name, which no other has.
    pub fn add(&mut self, material: &Arc<Material>) -> (usize, &str) {
        let index = self.materials.index_of(Some(material));
        if index == self.names.len() {
            let label = material.label.trim();
            let mut name = if label.is_empty() { "material".into() } else { one_line(label) };
            while !self.taken_names.insert(name.clone()) {
                name = format!("{name}_{index}");
            }
            self.names.push(name);
        }
        (index, &self.names[index])
    }

    /// The library and its images, beside the OBJ. Their names begin with `stem`.
    pub fn stage(&self, host: &Host, obj: &Path, stem: &str) -> Result<Vec<Staged>> {
        let mut images = ImageFiles { stem, limits: host.limits(), named: Vec::new() };
        let library = host.stage(&obj.with_file_name(format!("{stem}.mtl")), |out| {
            for (material, name) in self.materials.as_slice().iter().flatten().zip(&self.names) {
                write_material(material, name, &mut images, out)?;
            }
            Ok(())
        })?;
        let mut files = vec![library];
        for (image, name) in images.named {
            files.push(host.stage(&obj.with_file_name(name), |out| Ok(out.write_all(image.bytes())?))?);
        }
        Ok(files)
    }
}

struct ImageFiles<'a> {
    stem: &'a str,
    limits: &'a Limits,
    named: Vec<(Image, String)>,
}

impl ImageFiles<'_> {
    /// `None` for an image that cannot be written, of which its Texture node has warned.
    fn name_of(&mut self, texture: &Texture) -> Option<String> {
        let image = texture.image.as_ref()?;
        if let Some((_, name)) = self.named.iter().find(|(known, _)| known == image) {
            return Some(name.clone());
        }
        let extension = format_of(image, self.limits).ok()?.extensions_str()[0];
        let name = format!("{}_{}.{extension}", self.stem, self.named.len() + 1);
        self.named.push((image.clone(), name.clone()));
        Some(name)
    }
}

fn write_material(material: &Material, name: &str, images: &mut ImageFiles, out: &mut dyn Write) -> Result<()> {
    let [red, green, blue, alpha] = material.base_color.0;
    let [glow_red, glow_green, glow_blue, _] = material.emissive.0;
    let Material { roughness, metallic, .. } = material;
    let alpha = if material.alpha_mode == AlphaMode::Opaque { 1.0 } else { alpha };
    writeln!(out, "newmtl {name}\nKd {red} {green} {blue}\nKe {glow_red} {glow_green} {glow_blue}\nd {alpha}")?;
    writeln!(out, "Ns {:.1}\nPr {roughness}\nPm {metallic}", 1000.0 * (1.0 - roughness).powi(2))?;
    let maps = [
        ("map_Kd", &material.base_color_texture),
        ("map_Ke", &material.emissive_texture),
        ("norm", &material.normal_texture),
    ];
    for (keyword, texture) in maps {
        if let Some(texture) = texture
            && let Some(file) = images.name_of(texture)
        {
            write_map(keyword, texture, &file, out)?;
        }
    }
    Ok(writeln!(out)?)
}

fn write_map(keyword: &str, texture: &Texture, file: &str, out: &mut dyn Write) -> Result<()> {
    write!(out, "{keyword} ")?;
    let [u, v] = texture.tiling.to_array();
    let [left, top] = texture.shift.to_array();
    if [u, v, left, top] != [1.0, 1.0, 0.0, 0.0] {
        write!(out, "-s {u} {v} 1 -o {left} {} 0 ", 1.0 - v - top)?;
    }
    if [texture.wrap_u, texture.wrap_v] == [Wrap::Clamp; 2] {
        write!(out, "-clamp on ")?;
    }
    // A name must not look like an option.
    if file.starts_with('-') {
        write!(out, "./")?;
    }
    Ok(writeln!(out, "{file}")?)
}
