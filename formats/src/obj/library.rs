//! From the definitions in an OBJ's MTL files to Material nodes, with the images that those name.

use super::map::Map;
use super::mtl::{self, Definition};
use crate::images::{has_transparency, png};
use crate::model::Model;
use crate::pixels::{Channel, is_normal_map, packed};
use crate::side_file::SourceFile;
use crate::text;
use image::RgbaImage;
use nestwire_graph::{AlphaMode, Color, Host, Image, Material, Result, Texture};
use nestwire_nodes::images::decode_image;
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Library {
    definitions: FxHashMap<String, Definition>,
    nodes: FxHashMap<String, usize>,
    images: Images,
    has_missing_file: bool,
}

impl Library {
    /// `names` is one file with spaces in its name, or else several files.
    pub fn load(&mut self, obj: SourceFile, names: &str, model: &mut Model) {
        let is_one = obj.beside(names).is_ok_and(|path| obj.host.stamp(&path).is_some())
            || !names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        let names = if is_one { vec![names] } else { names.split_whitespace().collect() };
        for name in names {
            if let Err(cause) = self.read(obj, name, model) {
                self.has_missing_file = true;
                model.warn(format!("its materials were left out: {cause}"));
            }
        }
    }

    fn read(&mut self, obj: SourceFile, name: &str, model: &mut Model) -> Result<()> {
        let path = obj.beside(name)?;
        self.definitions.extend(mtl::definitions(&text::decode(&obj.host.read(&path)?), &path, model));
        Ok(())
    }

    /// The Material node of that name, which is added on first use.
    pub fn node(&mut self, name: &str, host: &Host, model: &mut Model) -> usize {
        *self.nodes.entry(name.into()).or_insert_with(|| {
            let mut material = Material::default();
            if let Some(given) = self.definitions.get(name) {
                let file = SourceFile { host, path: &given.library };
                material = Conversion { given, file, images: &mut self.images, model }.material();
            } else if !name.is_empty() && !self.has_missing_file {
                model.warn(format!("the material `{name}` is not defined"));
            }
            material.label = name.into();
            model.add_material(material)
        })
    }
}

/// An MTL file, and the name that it has for an image.
type ImageKey = (PathBuf, String);

/// What is known of the images so far, since a thousand materials may share one.
#[derive(Default)]
struct Images {
    files: FxHashMap<ImageKey, Option<Image>>,
    packed: FxHashMap<[Option<(ImageKey, Channel)>; 4], Option<Image>>,
    is_normal_map: FxHashMap<ImageKey, bool>,
    has_transparency: FxHashMap<ImageKey, bool>,
}

struct Conversion<'a> {
    given: &'a Definition,
    file: SourceFile<'a>,
    images: &'a mut Images,
    model: &'a mut Model,
}

impl<'a> Conversion<'a> {
    fn material(mut self) -> Material {
        let mut material = Material::default();
        self.set_color_and_opacity(&mut material);
        self.set_finish(&mut material);

        let emissive_map = self.found(&self.given.emissive_map);
        let [red, green, blue] = self.factor(self.given.emissive, emissive_map).unwrap_or_default();
        material.emissive = Color::rgb(red, green, blue);
        material.emissive_texture = emissive_map.and_then(|map| self.texture(map));

        if let Some(map) = self.found(&self.given.normal_map).or_else(|| self.bump_of_normals()) {
            material.normal_texture = self.texture(map);
            material.normal_scale = map.strength;
        }
        material
    }

    fn set_color_and_opacity(&mut self, material: &mut Material) {
        let given = self.given;
        let diffuse_map = self.found(&given.diffuse_map);
        if let Some([red, green, blue]) = self.factor(given.diffuse, diffuse_map) {
            material.base_color = Color::rgb(red, green, blue);
        }
        let opacity_map = self.found(&given.opacity_map).filter(|map| self.lies_as(map, diffuse_map));
        let with_opacity = opacity_map.and_then(|map| self.with_opacity(diffuse_map, map));
        // Some programs write `Tr 1` for what is opaque.
        let by_transparency = given.transparency.filter(|&share| share < 1.0).map(|share| 1.0 - share);
        let opacity = given.opacity.filter(|&share| share < 1.0).or(by_transparency);
        let [opacity] = self.factor(opacity.map(|share| [share]), opacity_map).unwrap_or([1.0]);
        material.base_color.0[3] = opacity;
        if opacity < 1.0 || with_opacity.is_some() {
            material.alpha_mode = AlphaMode::Blend;
        }
        material.base_color_texture = with_opacity.or_else(|| self.texture(diffuse_map?));
    }

    /// The colours with that opacity as their alpha. `None` if it is their own, and they have none.
    fn with_opacity(&mut self, colors: Option<&Map>, opacity: &Map) -> Option<Arc<Texture>> {
        let is_own_alpha = colors.is_some_and(|colors| colors.file == opacity.file)
            && opacity.channel.is_none_or(|channel| channel == Channel::At(3));
        if is_own_alpha {
            let is_clear = self.judge(opacity, has_transparency, |images| &mut images.has_transparency);
            return if is_clear { self.texture(opacity) } else { None };
        }
        let color = |index| colors.map(|map| (map, Channel::At(index)));
        self.packed([color(0), color(1), color(2), Some((opacity, opacity.channel.unwrap_or(Channel::Opacity)))])
    }

    fn set_finish(&mut self, material: &mut Material) {
        /// The models of illumination that reflect.
        const MIRRORS: [f64; 2] = [3.0, 6.0];
        let given = self.given;
        let roughness_map = self.found(&given.roughness_map);
        let metallic_map = self.found(&given.metallic_map).filter(|map| self.lies_as(map, roughness_map));
        if let Some([roughness]) = self.factor(given.roughness.map(|share| [share]), roughness_map) {
            material.roughness = roughness;
        } else if let Some(exponent) = given.exponent {
            material.roughness = 1.0 - (exponent.max(0.0) / 1000.0).sqrt();
        }
        if let Some([metallic]) = self.factor(given.metallic.map(|share| [share]), metallic_map) {
            material.metallic = metallic;
        } else if given.is_from_blender && given.illumination.is_some_and(|model| MIRRORS.contains(&model)) {
            material.metallic = given.ambient.unwrap_or(0.0);
        }
        let source = |map: &'a Map| (map, map.channel.unwrap_or(Channel::Luminance));
        material.metallic_roughness_texture =
            self.packed([None, roughness_map.map(source), metallic_map.map(source), None]);
    }

    /// What multiplies a map: one where the file has none, or a zero that stands for none, or is Blender's, in which a
    /// map replaces its factor. Without a map, it is what the file has.
    fn factor<const N: usize>(&self, given: Option<[f64; N]>, map: Option<&Map>) -> Option<[f64; N]> {
        let is_replaced = self.given.is_from_blender || given.is_none_or(|factor| factor == [0.0; N]);
        if map.is_some() && is_replaced { Some([1.0; N]) } else { given }
    }

    fn bump_of_normals(&mut self) -> Option<&'a Map> {
        let map = self.found(&self.given.bump_map)?;
        if self.judge(map, is_normal_map, |images| &mut images.is_normal_map) {
            return Some(map);
        }
        self.model.warn(format!("the bump map `{}` has heights and not normals, and was left out", map.file));
        None
    }

    /// Whether a map can go into one texture with another. It warns if not.
    fn lies_as(&mut self, map: &Map, other: Option<&Map>) -> bool {
        let Some(other) = other.filter(|other| other.placing != map.placing) else { return true };
        self.model.warn(format!("`{}` is placed otherwise than `{}`, and was left out", map.file, other.file));
        false
    }

    /// The map, if its image can be read.
    fn found(&mut self, map: &'a Option<Map>) -> Option<&'a Map> {
        map.as_ref().filter(|map| self.image(map).is_some())
    }

    fn key(&self, map: &Map) -> ImageKey {
        (self.file.path.into(), map.file.clone())
    }

    fn image(&mut self, map: &Map) -> Option<Image> {
        let key = self.key(map);
        let warn = |cause| self.model.warn(format!("a texture was left out: {cause}"));
        self.images.files.entry(key).or_insert_with(|| self.file.image_beside(&map.file).map_err(warn).ok()).clone()
    }

    fn texture(&mut self, map: &Map) -> Option<Arc<Texture>> {
        Some(map.placing.texture(self.image(map)?))
    }

    fn pixels(&mut self, map: &Map) -> Option<RgbaImage> {
        let pixels = decode_image(&self.image(map)?, self.file.host.limits());
        if pixels.is_none() {
            self.model.warn(format!("the pixels of `{}` cannot be read: it is damaged or too large", map.file));
        }
        pixels
    }

    /// Asks one question of each image once.
    fn judge(
        &mut self,
        map: &Map,
        question: fn(&RgbaImage) -> bool,
        answers: fn(&mut Images) -> &mut FxHashMap<ImageKey, bool>,
    ) -> bool {
        let key = self.key(map);
        if let Some(&answer) = answers(self.images).get(&key) {
            return answer;
        }
        let answer = self.pixels(map).is_some_and(|pixels| question(&pixels));
        answers(self.images).insert(key, answer);
        answer
    }

    /// A texture with each channel from a map, unless there is none.
    fn packed(&mut self, sources: [Option<(&Map, Channel)>; 4]) -> Option<Arc<Texture>> {
        let (first, _) = sources.into_iter().flatten().next()?;
        let key = sources.map(|source| source.map(|(map, channel)| (self.key(map), channel)));
        if !self.images.packed.contains_key(&key) {
            let image = self.pack(sources);
            self.images.packed.insert(key.clone(), image);
        }
        Some(first.placing.texture(self.images.packed[&key].clone()?))
    }

    fn pack(&mut self, sources: [Option<(&Map, Channel)>; 4]) -> Option<Image> {
        let mut decoded = FxHashMap::default();
        for (map, _) in sources.into_iter().flatten() {
            if !decoded.contains_key(&map.file) {
                decoded.insert(&map.file, self.pixels(map)?);
            }
        }
        png(packed(sources.map(|source| source.map(|(map, channel)| (&decoded[&map.file], channel))))).ok()
    }
}
