//! A material's network of shaders: a UsdPreviewSurface or one of MaterialX's surfaces, with the textures that feed it.

use super::Reader;
use super::numbers::{doubles, word};
use super::prim::Prim;
use crate::images;
use crate::model::ModelNode;
use crate::model::surface::{Map, Surface};
use crate::pixels::Channel;
use glam::DVec2;
use nestwire_graph::{AlphaMode, Color, Material, Result, Wrap};
use openusd::sdf::Value;
use std::rc::Rc;

/// What UsdPreviewSurface, the standard surface and OpenPBR call each input.
const COLOR: &[&str] = &["diffuseColor", "base_color"];
const EMISSION: &[&str] = &["emissiveColor"];
const OPACITY: &[&str] = &["opacity", "geometry_opacity"];
const ROUGHNESS: &[&str] = &["roughness", "specular_roughness"];
const METALLIC: &[&str] = &["metallic", "metalness", "base_metalness"];
const NORMAL: &[&str] = &["normal", "geometry_normal"];
const IOR: &[&str] = &["ior", "specular_IOR", "specular_ior"];

/// Inputs that a Material lacks, each with the value at which it does nothing.
const IDLE: [(&str, f64); 6] = [
    ("clearcoat", 0.0),
    ("displacement", 0.0),
    ("useSpecularWorkflow", 0.0),
    ("base", 1.0),
    ("specular", 0.5),
    ("emission", 0.0),
];

pub struct Shading {
    pub surface: Surface,
    /// The primvar that its colour is read from.
    pub color_primvar: Option<String>,
    /// Its factors at each of their keys.
    pub states: Vec<(f64, ModelNode)>,
}

/// Where an input gets its value.
enum Source {
    /// An attribute of a prim.
    Value(Rc<Prim>, String),
    /// An output of a shader.
    Shader(Rc<Prim>, String),
}

/// Follows connections through node graphs and the material's own inputs.
fn source(prim: &Rc<Prim>, property: &str) -> Result<Option<Source>> {
    const MOST_HOPS: usize = 64;
    let mut found = None;
    let mut prim = prim.clone();
    let mut property = property.to_owned();
    for _ in 0..MOST_HOPS {
        if prim.type_name == "Shader" && property.starts_with("outputs:") {
            return Ok(Some(Source::Shader(prim, property)));
        }
        // An input that is connected to one without a value keeps its own.
        if prim.value(&property, 0.0)?.is_some() {
            found = Some(Source::Value(prim.clone(), property.clone()));
        }
        let Some(path) = prim.connection(&property)? else { break };
        let Some((owner, name)) = path.split_property() else { break };
        prim = Rc::new(prim.other(&owner)?);
        property = name.into();
    }
    Ok(found)
}

fn input(shader: &Rc<Prim>, names: &[&str]) -> Result<Option<Source>> {
    let property = names.iter().map(|name| format!("inputs:{name}")).find(|property| shader.has(property));
    property.map_or(Ok(None), |property| source(shader, &property))
}

fn id_of(shader: &Prim) -> Result<String> {
    Ok(shader.word("info:id")?.unwrap_or_default())
}

/// One input of a surface, as far as it can be read.
#[derive(Default)]
struct Input {
    /// The prim and the attribute that have its value, or what multiplies its map.
    constant: Option<(Rc<Prim>, String)>,
    /// Where the input's own numbers start among those.
    first: usize,
    map: Option<Map>,
    primvar: Option<String>,
}

impl Input {
    fn factor<const N: usize>(&self, time: f64, default: [f64; N]) -> Result<[f64; N]> {
        let numbers = match &self.constant {
            Some((prim, property)) => prim.doubles(property, time)?.into_iter().skip(self.first).collect(),
            None if self.map.is_some() || self.primvar.is_some() => vec![1.0],
            None => Vec::new(),
        };
        Ok(if numbers.is_empty() {
            default
        } else {
            std::array::from_fn(|index| numbers[index.min(numbers.len() - 1)])
        })
    }
}

impl Reader {
    pub fn read_shading(&mut self, material: Prim) -> Result<Option<Shading>> {
        let material = Rc::new(material);
        let Some(shader) = surface_shader(&material)? else {
            let complaint = "the material {} is missing or has no preview surface, and was left out";
            self.model.warn_of(complaint, material.name());
            return Ok(None);
        };
        let label = self.display_name(&material)?;
        let [color, emission, opacity, roughness, metallic, occlusion, ior, threshold, normal] =
            [COLOR, EMISSION, OPACITY, ROUGHNESS, METALLIC, &["occlusion"], IOR, &["opacityThreshold"], NORMAL]
                .map(|names| self.read_input(&shader, names));
        let inputs = [color?, emission?, opacity?, roughness?, metallic?, occlusion?, ior?, threshold?, normal?];
        let [color, emission, opacity, roughness, metallic, occlusion, ior, threshold, normal] = &inputs;

        let factors = |time: f64| {
            let mut material = Material::default();
            let [red, green, blue] = color.factor(time, [0.18; 3])?;
            material.base_color =
                Color([red, green, blue, opacity.factor(time, [1.0])?[0]].map(|own| own.clamp(0.0, 1.0)));
            let [red, green, blue] = emission.factor(time, [0.0; 3])?.map(|own| own.max(0.0));
            material.emissive = Color::rgb(red, green, blue);
            material.roughness = roughness.factor(time, [0.5])?[0].clamp(0.0, 1.0);
            material.metallic = metallic.factor(time, [0.0])?[0].clamp(0.0, 1.0);
            material.ior = ior.factor(time, [1.5])?[0].clamp(1.0, 10.0);
            Ok(material)
        };
        let (mut own, states) = self.over_time::<Material>(|_, time| factors(time))?;

        let is_clear = own.base_color.0[3] < 1.0 || states.iter().any(|(_, state)| state.base_color.0[3] < 1.0);
        match threshold.factor(self.start, [0.0])? {
            [cutoff] if cutoff > 0.0 => (own.alpha_mode, own.alpha_cutoff) = (AlphaMode::Mask, cutoff),
            _ if is_clear || opacity.map.is_some() => own.alpha_mode = AlphaMode::Blend,
            _ => {}
        }
        own.label.clone_from(&label);
        self.name_unread_inputs(&shader)?;
        let surface = Surface {
            color: color.map.clone(),
            opacity: opacity.map.clone(),
            roughness: roughness.map.clone(),
            metallic: metallic.map.clone(),
            occlusion: occlusion.map.clone(),
            emissive: emission.map.clone(),
            normal: normal.map.clone(),
            has_green_down: normal.map.is_some() && normal.factor(self.start, [1.0; 2])?[1] < 0.0,
            material: own,
        };
        let states = states.into_iter().map(|(time, state)| (time, factors_of(&label, &state))).collect();
        Ok(Some(Shading { surface, color_primvar: color.primvar.clone(), states }))
    }

    fn name_unread_inputs(&mut self, shader: &Prim) -> Result<()> {
        for property in shader.unread() {
            let Some(name) = property.strip_prefix("inputs:") else { continue };
            let idle = IDLE.iter().find(|(own, _)| *own == name).map(|(_, idle)| *idle);
            let is_idle = idle.is_some() && shader.peek_number(property)? == idle;
            // These count only under another input, which is named if it is on.
            if !is_idle && !["clearcoatRoughness", "specularColor"].contains(&name) {
                self.model.warn_of("a Material has no such input, so these were left out: {}", name);
            }
        }
        Ok(())
    }

    fn read_input(&mut self, surface: &Rc<Prim>, names: &[&str]) -> Result<Input> {
        let (mut shader, mut output) = match input(surface, names)? {
            Some(Source::Shader(shader, output)) => (shader, output),
            Some(Source::Value(prim, property)) => {
                return Ok(Input { constant: Some((prim, property)), ..Input::default() });
            }
            None => return Ok(Input::default()),
        };
        if id_of(&shader)?.starts_with("ND_normalmap")
            && let Some(Source::Shader(image, own)) = input(&shader, &["in"])?
        {
            (shader, output) = (image, own);
        }
        let id = id_of(&shader)?;
        if id.contains("UsdUVTexture") || id.starts_with("ND_image_") || id.starts_with("ND_tiledimage_") {
            return self.read_texture(&shader, &output, names);
        }
        if id.contains("UsdPrimvarReader") && names == COLOR {
            let primvar = self.constant(&shader, "varname")?.as_ref().and_then(word);
            return Ok(Input { primvar, ..Input::default() });
        }
        self.model.warn_of("of the shaders that feed a surface, only textures are read, so {} was left out", id);
        Ok(Input::default())
    }

    fn constant(&self, shader: &Rc<Prim>, name: &str) -> Result<Option<Value>> {
        match input(shader, &[name])? {
            Some(Source::Value(prim, property)) => prim.value(&property, self.start),
            _ => Ok(None),
        }
    }

    fn constants<const N: usize>(&self, shader: &Rc<Prim>, name: &str, default: [f64; N]) -> Result<[f64; N]> {
        let numbers = self.constant(shader, name)?.as_ref().map(doubles).unwrap_or_default();
        Ok(numbers.try_into().ok().filter(|all: &[f64; N]| all.iter().all(|own| own.is_finite())).unwrap_or(default))
    }

    fn read_texture(&mut self, shader: &Rc<Prim>, output: &str, names: &[&str]) -> Result<Input> {
        let limits = self.limits;
        let file = self.constant(shader, "file")?.unwrap_or(Value::None);
        let Some((name, image)) = self.image(&file, |bytes, path| images::to_store(bytes, path, &limits)) else {
            return Ok(Input::default());
        };
        let mut map = Map::new(&name, image);
        for (name, wrap) in [("wrapS", &mut map.texture.wrap_u), ("wrapT", &mut map.texture.wrap_v)] {
            *wrap = match self.constant(shader, name)?.as_ref().and_then(word).as_deref() {
                Some("clamp" | "black") => Wrap::Clamp,
                Some("mirror") => Wrap::Mirror,
                _ => Wrap::Repeat,
            };
        }
        self.place_map(&mut map, shader)?;
        let scale = self.constants(shader, "scale", [1.0; 4])?;
        let bias = self.constants(shader, "bias", [0.0; 4])?;
        let channel = ["outputs:r", "outputs:g", "outputs:b", "outputs:a"].iter().position(|own| *own == output);
        map.channel = Channel::At(channel.unwrap_or(0));
        let mut constant = match input(shader, &["scale"])? {
            Some(Source::Value(prim, property)) => Some((prim, property)),
            _ => None,
        };
        // A factor has no bias, and is at most one.
        if let Some(channel) = channel.filter(|&channel| bias[channel] != 0.0 || scale[channel] > 1.0) {
            map.remap = [scale[channel], bias[channel]];
            constant = None;
        }
        let is_raw =
            self.constant(shader, "sourceColorSpace")?.as_ref().and_then(word).is_some_and(|space| space == "raw");
        if is_raw && [COLOR, EMISSION].contains(&names) {
            self.model.warn_of("colour textures are in sRGB, so the linear {} looks darker", &name);
        }
        if ["inputs:file", "inputs:bias"].iter().any(|property| shader.varies(property).unwrap_or(false)) {
            self.model.warn_of("the texture {} changes over time, and was taken as it starts", &name);
        }
        if channel.is_none() && bias[..3] != [0.0; 3] && names != NORMAL {
            self.model.warn_of("the bias of the texture {} was left out", name);
        }
        Ok(Input { map: Some(map), constant, first: channel.unwrap_or(0), primvar: None })
    }

    /// Follows a texture's coordinates back through a UsdTransform2d to their primvar.
    fn place_map(&self, map: &mut Map, texture: &Rc<Prim>) -> Result<()> {
        let Some(Source::Shader(mut shader, _)) = input(texture, &["st", "texcoord"])? else { return Ok(()) };
        if id_of(&shader)?.contains("UsdTransform2d") {
            let tiling = DVec2::from(self.constants(&shader, "scale", [1.0; 2])?);
            let shift = DVec2::from(self.constants(&shader, "translation", [0.0; 2])?);
            map.place(tiling, self.constants(&shader, "rotation", [0.0])?[0], shift);
            let Some(Source::Shader(reader, _)) = input(&shader, &["in"])? else { return Ok(()) };
            shader = reader;
        }
        let name = self.constant(&shader, "varname")?.or(self.constant(&shader, "geomprop")?);
        map.uv_name = name.as_ref().and_then(word).unwrap_or_default();
        Ok(())
    }
}

fn surface_shader(material: &Rc<Prim>) -> Result<Option<Rc<Prim>>> {
    const KNOWN: [&str; 3] = ["UsdPreviewSurface", "standard_surface", "open_pbr_surface"];
    for output in ["outputs:surface", "outputs:mtlx:surface"] {
        if let Some(Source::Shader(shader, _)) = source(material, output)? {
            let id = id_of(&shader)?;
            if KNOWN.iter().any(|known| id.contains(known)) {
                return Ok(Some(shader));
            }
        }
    }
    Ok(None)
}

fn factors_of(label: &str, material: &Material) -> ModelNode {
    ModelNode::new("Material", label)
        .with("base_color", material.base_color)
        .with("emissive", material.emissive)
        .with("roughness", material.roughness)
        .with("metallic", material.metallic)
        .with("ior", material.ior)
}
