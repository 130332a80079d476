//! A model that has been read, as the nodes that it will become. Every reader builds one, rigs and clips included.

// Each optional format uses a part of this.
#![cfg_attr(not(all(feature = "3mf", feature = "fbx", feature = "svg", feature = "usd")), allow(dead_code))]

mod clips;
pub mod placement;
pub mod polygons;
pub mod rig;
mod sampled;
pub mod surface;

pub use clips::Keys;

use crate::complaints::Complaints;
use clips::Clips;
use glam::DVec3;
use nestwire_graph::{
    Attribute, Binding, Color, Domain, Edit, Geometry, Limit, Material, Mesh, Record, Result, Texture, Value,
};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What a node that is read counts for in the limit of elements.
pub const ELEMENTS_IN_A_NODE: u64 = 100;

/// The pieces that each curved span of a spline or a NURBS is drawn in.
pub const PIECES_IN_A_SPAN: usize = 8;

#[derive(Default)]
pub struct Model {
    /// Each comes after its parent.
    nodes: Vec<ModelNode>,
    textures: Vec<(Arc<Texture>, usize)>,
    clips: Clips,
    pub warnings: BTreeSet<String>,
    complaints: Complaints,
    /// The seconds at which the clip that plays starts and ends.
    pub playback: Option<[f64; 2]>,
    /// The frame rate that it was made for, if it tells.
    pub fps: Option<f64>,
}

#[derive(Clone, Default)]
pub struct ModelNode {
    pub kind: &'static str,
    pub name: String,
    pub parent: Option<usize>,
    pub inputs: Vec<(&'static str, Value)>,
    /// As (input, node, output).
    pub wires: Vec<(&'static str, usize, &'static str)>,
    /// For a Skin, each bone with all but its id.
    pub bones: Vec<(usize, Binding)>,
}

impl ModelNode {
    pub fn new(kind: &'static str, name: &str) -> Self {
        Self { kind, name: name.into(), ..Self::default() }
    }

    /// `materials` has the Material node for each slot of the mesh.
    pub fn mesh(name: &str, geometry: Geometry, materials: &[usize]) -> Self {
        let input = if materials.len() == 1 { "material" } else { "materials" };
        let wires = materials.iter().map(|&material| (input, material, "material")).collect();
        Self { inputs: vec![("mesh", geometry.into())], wires, ..Self::new("Mesh", name) }
    }

    pub fn at(self, position: DVec3) -> Self {
        self.with("position", position)
    }

    pub fn with(mut self, input: &'static str, value: impl Into<Value>) -> Self {
        self.set(input, value);
        self
    }

    pub fn within(self, parent: Option<usize>) -> Self {
        Self { parent, ..self }
    }

    pub fn input(&self, input: &str) -> Option<&Value> {
        self.inputs.iter().find(|(own, _)| *own == input).map(|(_, value)| value)
    }

    pub fn set(&mut self, input: &'static str, value: impl Into<Value>) {
        self.inputs.retain(|(own, _)| *own != input);
        self.inputs.push((input, value.into()));
    }
}

impl Model {
    pub fn of_mesh(name: &str, mesh: Mesh) -> Self {
        let mut model = Self::default();
        if !mesh.positions().is_empty() {
            model.add(ModelNode::mesh(name, mesh.into(), &[]));
        }
        model
    }

    pub fn add(&mut self, node: ModelNode) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn node(&mut self, index: usize) -> &mut ModelNode {
        &mut self.nodes[index]
    }

    /// Makes a Group the object that it would otherwise hold. It keeps its name and its placement.
    pub fn merge_into(&mut self, group: usize, object: ModelNode) -> usize {
        let node = &mut self.nodes[group];
        node.kind = object.kind;
        node.inputs.extend(object.inputs);
        node.wires.extend(object.wires);
        group
    }

    pub fn warn(&mut self, message: impl Into<String>) {
        self.warnings.insert(message.into());
    }

    pub fn warn_of(&mut self, complaint: &'static str, name: impl Into<String>) {
        self.complaints.add(complaint, name);
    }

    pub fn all_warnings(&self) -> Vec<String> {
        self.warnings.iter().cloned().chain(self.complaints.warnings()).collect()
    }

    /// An attribute in which a value that is not finite is zero, or white if it is a colour.
    pub fn finite_attribute(&mut self, name: &str, domain: Domain, width: usize, mut numbers: Vec<f32>) -> Attribute {
        let (filler, word) = if name == Attribute::COLOR { (1.0, "white") } else { (0.0, "zero") };
        let mut is_mended = false;
        for value in numbers.chunks_exact_mut(width) {
            if !value.iter().all(|number| number.is_finite()) {
                value.fill(filler);
                is_mended = true;
            }
        }
        // A zero there stands for what the face itself gives, so nothing is lost.
        if is_mended && name != Attribute::NORMAL && name != Attribute::TANGENT {
            self.warn(format!("values of `{name}` that are not finite were made {word}"));
        }
        Attribute::new(domain, width, numbers)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Adds a Material node, wired from a Texture node for each texture. Numbers out of range are brought within it.
    pub fn add_material(&mut self, mut material: Material) -> usize {
        material.base_color = Color(material.base_color.0.map(|channel| channel.clamp(0.0, 1.0)));
        material.emissive = Color(material.emissive.0.map(|channel| channel.max(0.0)));
        material.alpha_cutoff = material.alpha_cutoff.max(0.0);
        for share in [&mut material.metallic, &mut material.roughness, &mut material.occlusion_strength] {
            *share = share.clamp(0.0, 1.0);
        }
        let mut node = ModelNode::new("Material", &material.label);
        for (input, value) in fields(&material) {
            match value {
                Value::Texture(texture) => node.wires.push((input, self.add_texture(texture), "texture")),
                Value::List(textures) => {
                    for texture in textures.iter().filter_map(Value::to) {
                        node.wires.push((input, self.add_texture(texture), "texture"));
                    }
                }
                value => node.inputs.push((input, value)),
            }
        }
        self.add(node)
    }

    fn add_texture(&mut self, texture: Arc<Texture>) -> usize {
        if let Some((_, node)) = self.textures.iter().find(|(known, _)| *known == texture) {
            return *node;
        }
        let node = self.add(ModelNode { inputs: fields(&*texture), ..ModelNode::new("Texture", "") });
        self.textures.push((texture, node));
        node
    }

    /// A model's materials are not inherited, so a fallback must not give way to one of those.
    fn firm_up_fallbacks(&mut self) {
        let mut is_painted: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &mut self.nodes {
            let inherits = node.parent.is_some_and(|parent| is_painted[parent]);
            for (_, value) in &mut node.inputs {
                if inherits && let Value::Material(material) = value {
                    Arc::make_mut(material).fallback = false;
                }
            }
            is_painted.push(inherits || node.wires.iter().any(|(input, ..)| *input == "material"));
        }
    }

    /// What has no material would inherit that of a mesh above it. So that mesh gets its own as its one slot.
    pub fn keep_materials_from_children(&mut self) {
        const DRAWN: [&str; 9] =
            ["Box", "Cone", "Cylinder", "Grid", "Instance", "InstanceOnPoints", "Mesh", "Sequence", "Sphere"];
        let mut holds_unpainted = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let is_painted = node.wires.iter().any(|(input, ..)| ["material", "materials"].contains(input));
            if let Some(parent) = node.parent {
                holds_unpainted[parent] |= holds_unpainted[index] || DRAWN.contains(&node.kind) && !is_painted;
            }
            if holds_unpainted[index]
                && ["Mesh", "Sequence"].contains(&node.kind)
                && let Some((input, ..)) = node.wires.iter_mut().find(|(input, ..)| *input == "material")
            {
                *input = "materials";
            }
        }
    }

    /// Adds the nodes to a document.
    pub fn build(&mut self, edit: &mut Edit, holder: &str) -> Result<()> {
        self.firm_up_fallbacks();
        edit.scene().host().limits().check(Limit::Nesting, self.depth())?;
        let ids = self.add_nodes(edit, holder)?;
        for (node, id) in self.nodes.iter().zip(&ids) {
            for &(input, from, output) in &node.wires {
                edit.connect(&ids[from], output, id, input)?;
            }
            if node.bones.is_empty() {
                continue;
            }
            let mut bindings = Vec::new();
            for (bone, binding) in &node.bones {
                let mut binding = binding.clone();
                binding.bone.clone_from(&ids[*bone]);
                bindings.push(binding);
            }
            edit.set(id, "bones", bindings)?;
            let skeleton = self.common_holder(node.bones.iter().map(|(bone, _)| *bone));
            edit.connect(skeleton.map_or(holder, |top| &ids[top]), "object", id, "skeleton")?;
        }
        Ok(())
    }

    fn depth(&self) -> u64 {
        let mut depths = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            depths.push(node.parent.map_or(0, |parent| depths[parent]) + 1);
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// Returns the id of each. Objects choose theirs first, so that a material does not take one's name.
    fn add_nodes(&self, edit: &mut Edit, holder: &str) -> Result<Vec<String>> {
        let is_value = |node: &ModelNode| edit.scene().kinds().get(node.kind).is_ok_and(|kind| !kind.holds());
        let (values, objects): (Vec<_>, Vec<_>) = self.nodes.iter().enumerate().partition(|(_, node)| is_value(node));
        let mut ids = vec![String::new(); self.nodes.len()];
        for (index, node) in objects.into_iter().chain(values) {
            let id = edit.free_id(&id_stem(&node.name, node.kind));
            let into = node.parent.map_or(holder, |parent| &ids[parent]);
            edit.add_with(node.kind, &id, into, node.inputs.iter().cloned())?;
            edit.rename(&id, if node.name == id { "" } else { &node.name })?;
            ids[index] = id;
        }
        Ok(ids)
    }

    /// The nearest node at or above them all.
    fn common_holder(&self, mut nodes: impl Iterator<Item = usize>) -> Option<usize> {
        let mut common = nodes.next()?;
        for mut other in nodes {
            // A node comes after its parent, so the later of two cannot hold the earlier.
            while common != other {
                let later = if common > other { &mut common } else { &mut other };
                *later = self.nodes[*later].parent?;
            }
        }
        Some(common)
    }
}

fn fields(record: &impl Record) -> Vec<(&'static str, Value)> {
    if let Value::Record(fields) = record.to_record() { fields.to_vec() } else { Vec::new() }
}

/// The words of a name, in any script, joined so that they can be typed without quotes.
pub fn id_stem(name: &str, kind: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { kind.to_lowercase() } else { words.join("_") }
}

/// Each name, with a number after it if it is taken.
pub fn distinct(names: impl Iterator<Item = String>, taken: &mut FxHashSet<String>) -> Vec<String> {
    names.map(|name| free_name(name, taken)).collect()
}

/// The same for one name.
pub fn free_name(name: String, taken: &mut FxHashSet<String>) -> String {
    let mut candidate = name.clone();
    let mut number = 1;
    while !taken.insert(candidate.clone()) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}
