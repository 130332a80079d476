//! Materials as networks around a UsdPreviewSurface.

use super::Writer;
use super::layer::{Content, Value};
use super::primvars::uv_primvar;
use super::timeline::Timeline;
use crate::images;
use glam::DVec2;
use nestwire_graph::{AlphaMode, Material, MaterialList, Texture, Wrap};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Materials {
    pub list: MaterialList,
    /// Whether what is being written lies in copies that carry a colour.
    pub is_tinted: bool,
    /// By its states in the list, and whether it shows the colours of what it is on.
    prims: FxHashMap<(Timeline<usize>, bool), usize>,
    scope: Option<usize>,
}

/// One input of the surface.
struct Input {
    name: &'static str,
    type_name: &'static str,
    /// Without a texture, it is the value. With one, it multiplies that.
    factor: fn(&Material) -> Vec<f64>,
    texture: fn(&Material) -> &Option<Arc<Texture>>,
    output: &'static str,
}

const fn input(
    (name, type_name): (&'static str, &'static str),
    factor: fn(&Material) -> Vec<f64>,
    texture: fn(&Material) -> &Option<Arc<Texture>>,
    output: &'static str,
) -> Input {
    Input { name, type_name, factor, texture, output }
}

const COLOR: Input = input(
    ("diffuseColor", "color3f"),
    |own| own.base_color.0[..3].into(),
    |own| &own.base_color_texture,
    "outputs:rgb",
);
const OPACITY: Input =
    input(("opacity", "float"), |own| vec![own.base_color.0[3]], |own| &own.base_color_texture, "outputs:a");
const EMISSION: Input =
    input(("emissiveColor", "color3f"), |own| own.emissive.0[..3].into(), |own| &own.emissive_texture, "outputs:rgb");
const ROUGHNESS: Input =
    input(("roughness", "float"), |own| vec![own.roughness], |own| &own.metallic_roughness_texture, "outputs:g");
const METALLIC: Input =
    input(("metallic", "float"), |own| vec![own.metallic], |own| &own.metallic_roughness_texture, "outputs:b");
const IOR: Input = input(("ior", "float"), |own| vec![own.ior], |_| &None, "");
const OCCLUSION: Input =
    input(("occlusion", "float"), |own| vec![own.occlusion_strength], |own| &own.occlusion_texture, "outputs:r");
const NORMAL: Input = input(("normal", "normal3f"), |_| vec![2.0; 3], |own| &own.normal_texture, "outputs:rgb");

impl Writer {
    /// Binds a prim of the object `name` to its material. `is_needed` gives it a plain one if it has none.
    pub fn bind(
        &mut self,
        prim: usize,
        name: &str,
        material: &Timeline<Option<Arc<Material>>>,
        is_colored: bool,
        is_needed: bool,
    ) {
        let is_none = |own: &Option<Arc<Material>>| own.as_ref().is_none_or(|own| own.fallback);
        if is_colored && self.materials.is_tinted {
            self.complaints
                .add("USD cannot multiply colours, so {} shows its own `color` and not that of its copies", name);
        }
        let is_colored = is_colored || self.materials.is_tinted;
        if material.states().all(is_none) && !is_needed {
            return;
        }
        let plain = Arc::new(if is_colored { nestwire_graph::Color::WHITE.into() } else { Material::default() });
        let mut material = material.map(|own| own.clone().filter(|own| !own.fallback).unwrap_or_else(|| plain.clone()));
        if let [(_, only)] = material.runs() {
            material = Timeline::still(only.clone());
        }
        let has_own_color = |own: &Arc<Material>| own.base_color_texture.is_some() || own.base_color.0[..3] != [1.0; 3];
        let shows_colors = is_colored && material.states().all(|own| own.base_color_texture.is_none());
        if is_colored && material.states().any(has_own_color) {
            self.complaints.add(
                "USD's preview surface cannot multiply colours, so {} shows its `color` alone, or its texture",
                name,
            );
        }
        let key = (material.map(|own| self.materials.list.index_of(Some(own))), shows_colors);
        let bound =
            self.materials.prims.get(&key).copied().unwrap_or_else(|| self.add_material(&material, shows_colors));
        self.materials.prims.insert(key, bound);
        self.layer.prims[prim].schemas.push("MaterialBindingAPI");
        self.layer.prims[prim].relate("material:binding", vec![bound]);
    }

    fn add_shader(
        &mut self,
        material: usize,
        name: &str,
        id: &str,
        (output, type_name): (&str, &'static str),
    ) -> usize {
        let shader = self.layer.add(material, "Shader", name);
        self.layer.prims[shader].set_uniform("info:id", Value::token(id));
        self.layer.prims[shader].add(output, type_name, Content::Nothing);
        shader
    }

    fn add_material(&mut self, states: &Timeline<Arc<Material>>, shows_colors: bool) -> usize {
        let first = states.at(i32::MIN);
        let scope = *self.materials.scope.get_or_insert_with(|| self.layer.add(self.top, "Scope", "Materials"));
        let name = if first.label.is_empty() { "material" } else { &first.label };
        let material = self.layer.add(scope, "Material", name);
        let surface = self.add_shader(material, "surface", "UsdPreviewSurface", ("outputs:surface", "token"));
        self.layer.prims[material].add("outputs:surface", "token", Content::Connection(surface, "outputs:surface"));

        let mut inputs = vec![EMISSION, ROUGHNESS, METALLIC, IOR];
        if shows_colors {
            let reader = self.add_shader(material, "colors", "UsdPrimvarReader_float3", ("outputs:result", "float3"));
            self.layer.prims[reader].set("inputs:varname", Value::string("displayColor"));
            self.layer.prims[surface].add(
                "inputs:diffuseColor",
                "color3f",
                Content::Connection(reader, "outputs:result"),
            );
        } else {
            inputs.insert(0, COLOR);
        }
        if first.alpha_mode != AlphaMode::Opaque {
            inputs.push(OPACITY);
        }
        if first.alpha_mode == AlphaMode::Mask {
            self.layer.prims[surface].set("inputs:opacityThreshold", Value::float(first.alpha_cutoff));
        }
        inputs.extend([OCCLUSION, NORMAL].into_iter().filter(|input| (input.texture)(first).is_some()));
        for input in &inputs {
            self.add_input(material, surface, input, states);
        }
        let lacks = [
            ("USD's preview surface has no transmission, so {} is no glass", first.transmission > 0.0),
            ("USD's preview surface is always lit, and so is {}", first.unlit),
            ("only glTF has the `passthrough` of {}", !first.passthrough.is_empty()),
            (
                "USD's normal maps have no strength, so that of {} acts fully",
                first.normal_texture.is_some() && first.normal_scale != 1.0,
            ),
            (
                "the textures of {} change over time, and are written as they start",
                states.states().any(|own| own.textures().ne(first.textures())),
            ),
        ];
        for (complaint, _) in lacks.into_iter().filter(|(_, is_lacking)| *is_lacking) {
            self.complaints.add(complaint, name);
        }
        material
    }

    fn add_input(&mut self, material: usize, surface: usize, input: &Input, states: &Timeline<Arc<Material>>) {
        let property = format!("inputs:{}", input.name);
        let factors = states.map(|own| Vec::from_iter((input.factor)(own).into_iter().map(|number| number as f32)));
        let first = states.at(i32::MIN);
        let Some(reader) =
            (input.texture)(first).as_ref().and_then(|texture| self.add_texture(material, input, texture))
        else {
            if !["normal", "occlusion"].contains(&input.name) {
                self.layer.prims[surface]
                    .animate(&property, &factors.map(|own| Value::floats(input.type_name, &**own)));
            }
            return;
        };
        let scale = |factor: &Vec<f32>| match factor[..] {
            [red, green, blue] => [red, green, blue, 1.0],
            // The colour of the same texture is not to fade with it.
            _ if input.name == OPACITY.name => [1.0, 1.0, 1.0, factor[0]],
            _ => [factor[0]; 4],
        };
        let own = &mut self.layer.prims[reader];
        own.animate("inputs:scale", &factors.map(|factor| Value::floats("float4", scale(factor))));
        if input.name == NORMAL.name {
            own.set("inputs:bias", Value::reals("float4", [-1.0, -1.0, -1.0, 0.0]));
        } else if input.name == OCCLUSION.name {
            own.set("inputs:bias", Value::reals("float4", [1.0 - first.occlusion_strength; 4]));
        }
        self.layer.prims[surface].add(&property, input.type_name, Content::Connection(reader, input.output));
    }

    /// `None` for one without an image that can be read.
    fn add_texture(&mut self, material: usize, input: &Input, texture: &Texture) -> Option<usize> {
        let (image, format) = images::to_export(texture.image.as_ref()?, &self.limits)?;
        let file = self.add_image(image, format.extensions_str()[0]);
        let coordinates = self.add_coordinates(material, input.name, texture);
        let output = (input.output, if input.output == "outputs:rgb" { "float3" } else { "float" });
        let reader = self.add_shader(material, &format!("{}_texture", input.name), "UsdUVTexture", output);
        let own = &mut self.layer.prims[reader];
        own.set("inputs:file", file);
        own.add("inputs:st", "float2", Content::Connection(coordinates, "outputs:result"));
        let is_srgb = [COLOR.name, EMISSION.name, OPACITY.name].contains(&input.name);
        own.set("inputs:sourceColorSpace", Value::token(if is_srgb { "sRGB" } else { "raw" }));
        for (name, wrap) in [("inputs:wrapS", texture.wrap_u), ("inputs:wrapT", texture.wrap_v)] {
            let word = match wrap {
                Wrap::Clamp => "clamp",
                Wrap::Mirror => "mirror",
                _ => "repeat",
            };
            own.set(name, Value::token(word));
        }
        Some(reader)
    }

    fn add_coordinates(&mut self, material: usize, name: &str, texture: &Texture) -> usize {
        const RESULT: (&str, &str) = ("outputs:result", "float2");
        let reader = self.add_shader(material, &format!("{name}_uv"), "UsdPrimvarReader_float2", RESULT);
        self.layer.prims[reader].set("inputs:varname", Value::string(&uv_primvar(texture.uv_set)));
        if texture.placing() == glam::Affine2::IDENTITY {
            return reader;
        }
        let top_left = DVec2::new(texture.shift.x, 1.0 - texture.shift.y);
        let translation = top_left - DVec2::from_angle(texture.turn.to_radians()).rotate(DVec2::Y * texture.tiling);
        let transform = self.add_shader(material, &format!("{name}_placing"), "UsdTransform2d", RESULT);
        let own = &mut self.layer.prims[transform];
        own.add("inputs:in", "float2", Content::Connection(reader, RESULT.0));
        own.set("inputs:scale", Value::reals("float2", texture.tiling.into()));
        own.set("inputs:rotation", Value::float(texture.turn));
        own.set("inputs:translation", Value::reals("float2", translation.into()));
        transform
    }
}
