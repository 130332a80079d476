//! From the materials that prims are bound to, to Material nodes.

use super::Reader;
use super::inherited::Inherited;
use super::mesh::Subset;
use super::prim::Prim;
use super::primvars::{DISPLAY_COLOR, DISPLAY_OPACITY, Look, uv_names};
use super::shading::Shading;
use crate::model::ModelNode;
use crate::model::surface::Packer;
use nestwire_graph::{AlphaMode, Color, Error, Image, Limits, Material, Result};
use openusd::sdf::{Path, Value};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub struct Materials {
    packer: Packer,
    shadings: FxHashMap<Path, Option<Rc<Shading>>>,
    /// By the material, the UV sets that it reads, and whether it is double-sided.
    nodes: FxHashMap<(Path, Vec<u32>, bool), usize>,
    /// By the colour, whether it is blended, and whether it is double-sided.
    plain_colors: FxHashMap<([u64; 4], bool, bool), usize>,
    images: FxHashMap<String, Option<Image>>,
}

impl Materials {
    pub fn new(limits: &Limits) -> Self {
        Self {
            packer: Packer::new(limits),
            shadings: FxHashMap::default(),
            nodes: FxHashMap::default(),
            plain_colors: FxHashMap::default(),
            images: FxHashMap::default(),
        }
    }
}

impl Reader {
    /// The Material node for each slot of a prim, as far as it has any, and what those read of it.
    pub fn materials_of(
        &mut self,
        prim: &Rc<Prim>,
        inherited: &Inherited,
        subsets: &[Subset],
    ) -> Result<(Vec<usize>, Look)> {
        let paths =
            subsets.iter().map(|subset| Some(&subset.material)).chain([inherited.bindings.material(prim.path())]);
        let mut slots = Vec::new();
        for path in paths {
            slots.push(if let Some(path) = path { self.shading(prim, path)?.map(|own| (path, own)) } else { None });
        }
        let shadings = || slots.iter().flatten().map(|(_, shading)| shading);
        let mapped = Vec::from_iter(shadings().flat_map(|own| own.surface.maps()).map(|map| &*map.uv_name));
        let mut look =
            Look { color: shadings().find_map(|own| own.color_primvar.clone()), uv_names: uv_names(prim, &mapped)? };
        let is_double_sided = prim.number("doubleSided", self.start, 0.0)? != 0.0;
        let (plain_color, colors) = self.over_time(|_, time| constant_color(inherited, time))?;
        let is_opacity_uneven = prim.has_value(DISPLAY_OPACITY)? && !inherited.primvars.contains_key(DISPLAY_OPACITY);
        if shadings().next().is_none() && (plain_color.is_none() || is_opacity_uneven && prim.has("points")) {
            look.color = Some("displayColor".into());
            if self.has_translucent_colors(prim, inherited)? {
                return Ok((vec![self.plain_material(Color::WHITE, true, is_double_sided)], look));
            }
            return Ok((Vec::new(), look));
        }
        let mut nodes = Vec::new();
        for (slot, shaded) in slots.iter().enumerate() {
            match shaded {
                Some((path, shading)) => nodes.push(self.material_node(path, shading, &look, is_double_sided)),
                None if !colors.is_empty() => nodes.push(self.changing_color(&colors, is_double_sided)),
                None if slot < subsets.len() || plain_color.is_some() => {
                    let color = plain_color.unwrap_or(Material::default().base_color);
                    nodes.push(self.plain_color(color, is_double_sided));
                }
                None => {}
            }
        }
        // One node alone would paint the faces of no subset too.
        if nodes.len() == 1 && slots.len() > 1 {
            nodes.push(self.plain_color(Material::default().base_color, is_double_sided));
        }
        Ok((nodes, look))
    }

    /// The alpha of `color` shows only through a material that blends.
    fn has_translucent_colors(&self, prim: &Rc<Prim>, inherited: &Inherited) -> Result<bool> {
        let owner = |name| inherited.primvars.get(name).unwrap_or(prim);
        let opacity = owner(DISPLAY_OPACITY);
        let is_translucent = opacity.doubles(DISPLAY_OPACITY, self.start)?.iter().any(|own| *own < 1.0);
        Ok((is_translucent || opacity.varies(DISPLAY_OPACITY)?) && owner(DISPLAY_COLOR).has_value(DISPLAY_COLOR)?)
    }

    fn changing_color(&mut self, colors: &[(f64, Option<Color>)], is_double_sided: bool) -> usize {
        let colors = Vec::from_iter(colors.iter().map(|(time, color)| (*time, color.unwrap_or(Color::WHITE))));
        let mut material = Material::from(colors[0].1);
        material.double_sided = is_double_sided;
        if colors.iter().any(|(_, color)| color.0[3] < 1.0) {
            material.alpha_mode = AlphaMode::Blend;
        }
        let node = self.model.add_material(material);
        let state = |(time, color)| (time, ModelNode::new("Material", "").with("base_color", color));
        self.model.add_states(node, &Vec::from_iter(colors.into_iter().map(state)));
        node
    }

    fn plain_color(&mut self, color: Color, is_double_sided: bool) -> usize {
        self.plain_material(color, color.0[3] < 1.0, is_double_sided)
    }

    fn plain_material(&mut self, color: Color, is_blended: bool, is_double_sided: bool) -> usize {
        let model = &mut self.model;
        let key = (color.0.map(f64::to_bits), is_blended, is_double_sided);
        *self.materials.plain_colors.entry(key).or_insert_with(|| {
            let mut material = Material::from(color);
            material.alpha_mode = if is_blended { AlphaMode::Blend } else { AlphaMode::Opaque };
            material.double_sided = is_double_sided;
            model.add_material(material)
        })
    }

    pub fn shading(&mut self, any: &Prim, path: &Path) -> Result<Option<Rc<Shading>>> {
        if let Some(known) = self.materials.shadings.get(path) {
            return Ok(known.clone());
        }
        let shading = self.read_shading(any.other(path)?).map_err(|error| error.at(path))?.map(Rc::new);
        self.materials.shadings.insert(path.clone(), shading.clone());
        Ok(shading)
    }

    fn material_node(&mut self, path: &Path, shading: &Shading, look: &Look, is_double_sided: bool) -> usize {
        let key = (path.clone(), shading.surface.uv_sets(&look.uv_names), is_double_sided);
        if let Some(&node) = self.materials.nodes.get(&key) {
            return node;
        }
        let mut material = self.materials.packer.material(&shading.surface, &look.uv_names, &mut self.model);
        material.double_sided = is_double_sided;
        let node = self.model.add_material(material);
        self.model.add_states(node, &shading.states);
        self.materials.nodes.insert(key, node);
        node
    }

    /// The image that an asset path names, with that name. `take` is given its bytes and its path.
    pub fn image(
        &mut self,
        asset: &Value,
        take: impl FnOnce(Vec<u8>, &str) -> Result<Image>,
    ) -> Option<(String, Image)> {
        let Value::AssetPath(asset) = asset else { return None };
        let name = asset.asset_path();
        let Some(path) = asset.resolved_path() else {
            if name.contains("<UDIM>") {
                self.model.warn_of("a Texture has one image, so the UDIM tiles {} were left out", name);
            } else if !name.is_empty() {
                self.model.warn_of("the texture {} was not found, and is left out; none is fetched", name);
            }
            return None;
        };
        let Self { files, model, materials, .. } = self;
        let image = materials.images.entry(path.into()).or_insert_with(|| {
            let warn = |cause| model.warn(format!("the texture `{name}` was left out: {cause}"));
            files.read(path).and_then(|bytes| take(bytes, path)).map_err(warn).ok()
        });
        Some((name.into(), image.clone()?))
    }
}

/// The `displayColor` and `displayOpacity` of a prim that has one colour all over.
fn constant_color(inherited: &Inherited, time: f64) -> Result<Option<Color>> {
    let constant = |name: &str, width: usize| {
        let Some(owner) = inherited.primvars.get(name) else { return Ok(Vec::new()) };
        let index = owner.indices(&format!("{name}:indices"), time)?.first().map_or(0, |index| *index as usize);
        Ok::<_, Error>(owner.doubles(name, time)?.chunks(width).nth(index).unwrap_or_default().to_vec())
    };
    let [red, green, blue] = constant(DISPLAY_COLOR, 3)?[..] else { return Ok(None) };
    let opacity = constant(DISPLAY_OPACITY, 1)?.pop().unwrap_or(1.0);
    Ok(Some(Color([red, green, blue, opacity].map(|channel| channel.clamp(0.0, 1.0)))))
}
