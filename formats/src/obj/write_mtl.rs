//! Writing the MTL library of an OBJ, and the images that it names.

use crate::images::{has_transparency, png, to_export};
use crate::pixels::{Channel, channel_of};
use crate::text::one_line;
use image::ImageFormat;
use nestwire_graph::{AlphaMode, Color, Host, Image, Limits, Material, MaterialList, Result, Staged, Texture, Wrap};
use nestwire_nodes::images::decode_image;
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
    pub fn stage(&self, host: &Host, obj: &Path, stem: &str, warnings: &mut Vec<String>) -> Result<Vec<Staged>> {
        let mut images = ImageFiles { stem, limits: host.limits(), files: Vec::new(), known: Vec::new() };
        let library = host.stage(&obj.with_file_name(format!("{stem}.mtl")), |out| {
            for (material, name) in self.materials.as_slice().iter().flatten().zip(&self.names) {
                write_material(material, name, &mut images, out)?;
                warnings.extend(what_is_lost(material).map(|lost| format!("MTL cannot hold {lost} of `{name}`")));
            }
            Ok(())
        })?;
        let mut files = vec![library];
        for (image, name) in images.files {
            files.push(host.stage(&obj.with_file_name(name), |out| Ok(out.write_all(image.bytes())?))?);
        }
        Ok(files)
    }
}

/// What a map shows of a texture's image.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Whole,
    /// The whole, if it has transparency.
    Opacity,
    /// The channel of that index, times a factor.
    Scaled(usize, f64),
}

struct ImageFiles<'a> {
    stem: &'a str,
    limits: &'a Limits,
    /// Each with its name.
    files: Vec<(Image, String)>,
    /// The name for each part that has been asked for.
    known: Vec<(Image, Part, Option<String>)>,
}

impl ImageFiles<'_> {
    /// `None` if the image lacks that part, or cannot be written, of which its Texture node has warned.
    fn name_of(&mut self, image: &Image, part: Part) -> Option<String> {
        if let Some((.., name)) = self.known.iter().find(|(known, own, _)| *own == part && known == image) {
            return name.clone();
        }
        let name = self.add(image, part);
        self.known.push((image.clone(), part, name.clone()));
        name
    }

    fn add(&mut self, image: &Image, part: Part) -> Option<String> {
        let (file, format) = match part {
            Part::Whole => to_export(image, self.limits)?,
            Part::Opacity if has_transparency(&decode_image(image, self.limits)?) => {
                return self.name_of(image, Part::Whole);
            }
            Part::Opacity => return None,
            Part::Scaled(index, factor) => {
                let mut values = channel_of(&decode_image(image, self.limits)?, Channel::At(index));
                for value in values.iter_mut() {
                    *value = (f64::from(*value) * factor).round() as u8;
                }
                (png(values).ok()?, ImageFormat::Png)
            }
        };
        let name = format!("{}_{}.{}", self.stem, self.files.len() + 1, format.extensions_str()[0]);
        self.files.push((file, name.clone()));
        Some(name)
    }

    /// The options and the file of a map.
    fn map(&mut self, texture: &Option<Arc<Texture>>, part: Part) -> Option<String> {
        let texture = texture.as_ref()?;
        let file = self.name_of(texture.image.as_ref()?, part)?;
        // A name must not look like an option.
        let folder = if file.starts_with('-') { "./" } else { "" };
        Some(format!("{}{folder}{file}", options(texture)))
    }
}

fn options(texture: &Texture) -> String {
    let mut options = String::new();
    let [u, v] = texture.tiling.to_array();
    let [left, top] = texture.shift.to_array();
    if [u, v, left, top] != [1.0, 1.0, 0.0, 0.0] {
        options = format!("-s {u} {v} 1 -o {left} {} 0 ", 1.0 - v - top);
    }
    if [texture.wrap_u, texture.wrap_v] == [Wrap::Clamp; 2] {
        options.push_str("-clamp on ");
    }
    options
}

fn write_material(material: &Material, name: &str, images: &mut ImageFiles, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "newmtl {name}")?;
    write_color("Kd", material.base_color, &material.base_color_texture, images, out)?;
    write_color("Ke", material.emissive, &material.emissive_texture, images, out)?;

    let is_opaque = material.alpha_mode == AlphaMode::Opaque;
    let opacity = if is_opaque { 1.0 } else { material.base_color.0[3] };
    writeln!(out, "d {opacity}")?;
    if !is_opaque
        && opacity > 0.0
        && let Some(map) = images.map(&material.base_color_texture, Part::Opacity)
    {
        writeln!(out, "map_d {map}")?;
    }

    // Without `Ks`, Blender shows no highlights at all.
    writeln!(out, "Ks 0.5 0.5 0.5\nillum 2\nNs {:.1}", 1000.0 * (1.0 - material.roughness).powi(2))?;
    // These images are made here, so they can have their factors in them, which not every reader would apply.
    for (keyword, channel, factor) in [("Pr", 1, material.roughness), ("Pm", 2, material.metallic)] {
        let texture = if factor > 0.0 { &material.metallic_roughness_texture } else { &None };
        match images.map(texture, Part::Scaled(channel, factor)) {
            Some(map) => writeln!(out, "map_{keyword} {map}")?,
            None => writeln!(out, "{keyword} {factor}")?,
        }
    }

    // Blender takes normals from the first of these alone, and other programs from the second.
    if let Some(map) = images.map(&material.normal_texture, Part::Whole) {
        let strength = material.normal_scale;
        let option = if strength == 1.0 { String::new() } else { format!("-bm {strength} ") };
        writeln!(out, "map_Bump {option}{map}\nnorm {option}{map}")?;
    }
    Ok(writeln!(out)?)
}

/// Black gets no map, since readers would show that in full.
fn write_color(
    keyword: &str,
    Color([red, green, blue, _]): Color,
    texture: &Option<Arc<Texture>>,
    images: &mut ImageFiles,
    out: &mut dyn Write,
) -> Result<()> {
    writeln!(out, "{keyword} {red} {green} {blue}")?;
    if [red, green, blue] != [0.0; 3]
        && let Some(map) = images.map(texture, Part::Whole)
    {
        writeln!(out, "map_{keyword} {map}")?;
    }
    Ok(())
}

fn what_is_lost(material: &Material) -> impl Iterator<Item = &'static str> {
    let written = [
        &material.base_color_texture,
        &material.emissive_texture,
        &material.normal_texture,
        &material.metallic_roughness_texture,
    ];
    let any_texture = |test: fn(&Texture) -> bool| written.into_iter().flatten().any(|texture| test(texture));
    let losses = [
        (material.occlusion_texture.is_some(), "the occlusion texture"),
        (material.transmission > 0.0, "the transmission"),
        (any_texture(|texture| texture.turn != 0.0), "the turn of a texture"),
        (any_texture(|texture| texture.uv_set != 0), "the UV set of a texture"),
        (!material.passthrough.trim().is_empty(), "the glTF extensions"),
    ];
    losses.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, lost)| lost)
}
