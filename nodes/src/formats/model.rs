//! A model that has been read, as the nodes that it will become.

use glam::DVec3;
use nestwire_graph::{Binding, Color, Edit, Geometry, Limit, Material, Mesh, Record, Result, Texture, Value};
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Default)]
pub struct Model {
    /// Each comes after its parent.
    nodes: Vec<ModelNode>,
    textures: Vec<(Arc<Texture>, usize)>,
    pub warnings: BTreeSet<String>,
    /// Of the clip that plays, in seconds.
    pub duration: Option<f64>,
}

#[derive(Default)]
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

    pub fn at(mut self, position: DVec3) -> Self {
        self.inputs.push(("position", position.into()));
        self
    }
}

impl Model {
    pub fn of_mesh(name: &str, mesh: Mesh) -> Self {
        let nodes = (!mesh.positions().is_empty()).then(|| ModelNode::mesh(name, mesh.into(), &[]));
        Self { nodes: nodes.into_iter().collect(), ..Self::default() }
    }

    pub fn add(&mut self, node: ModelNode) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn node(&mut self, index: usize) -> &mut ModelNode {
        &mut self.nodes[index]
    }

    pub fn warn(&mut self, message: impl Into<String>) {
        self.warnings.insert(message.into());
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
                Value::List(textures) => node
                    .wires
                    .extend(textures.iter().filter_map(Value::to).map(|own| (input, self.add_texture(own), "texture"))),
                value => node.inputs.push((input, value)),
            }
        }
        self.add(node)
    }

    fn add_texture(&mut self, texture: Arc<Texture>) -> usize {
        self.textures.iter().find(|(known, _)| *known == texture).map(|(_, node)| *node).unwrap_or_else(|| {
            let node = self.add(ModelNode { inputs: fields(&*texture), ..ModelNode::new("Texture", "") });
            self.textures.push((texture, node));
            node
        })
    }

    /// Adds the nodes to a document. Objects choose their ids first, so that a material does not take one's name.
    pub fn build(&self, edit: &mut Edit, holder: &str) -> Result<()> {
        let mut depths = Vec::with_capacity(self.nodes.len());
        self.nodes.iter().for_each(|node| depths.push(node.parent.map_or(0, |parent| depths[parent]) + 1));
        Limit::Nesting.check(depths.into_iter().max().unwrap_or(0))?;
        let is_value = |node: &ModelNode| edit.scene().kinds().get(node.kind).is_ok_and(|kind| !kind.holds());
        let mut order: Vec<_> = self.nodes.iter().enumerate().collect();
        order.sort_by_cached_key(|(_, node)| is_value(node));
        let mut ids = vec![String::new(); self.nodes.len()];
        for (index, node) in order {
            let id = edit.free_id(&id_stem(&node.name, node.kind));
            edit.add_with(
                node.kind,
                &id,
                node.parent.map_or(holder, |parent| &ids[parent]),
                node.inputs.iter().cloned(),
            )?;
            edit.rename(&id, if node.name == id { "" } else { &node.name })?;
            ids[index] = id;
        }
        for (node, id) in self.nodes.iter().zip(&ids) {
            node.wires.iter().try_for_each(|&(input, from, output)| edit.connect(&ids[from], output, id, input))?;
            if !node.bones.is_empty() {
                let named = |(bone, binding): &(usize, Binding)| {
                    let mut binding = binding.clone();
                    binding.bone.clone_from(&ids[*bone]);
                    binding
                };
                edit.set(id, "bones", Vec::from_iter(node.bones.iter().map(named)))?;
                edit.connect(
                    self.common_holder(node.bones.iter().map(|(bone, _)| *bone)).map_or(holder, |top| &ids[top]),
                    "object",
                    id,
                    "skeleton",
                )?;
            }
        }
        Ok(())
    }

    /// The nearest node at or above them all.
    fn common_holder(&self, nodes: impl Iterator<Item = usize>) -> Option<usize> {
        let meet = |mut a: Option<usize>, mut b: Option<usize>| {
            while a != b {
                (a, b) = (a.min(b), a.max(b).and_then(|later| self.nodes[later].parent));
            }
            a
        };
        nodes.map(Some).reduce(meet)?
    }
}

/// The origin to store positions from: zero, unless they lie so far out that single precision would blur them.
pub fn origin_for(positions: impl Iterator<Item = DVec3> + Clone) -> DVec3 {
    let (low, high) = positions.clone().fold((DVec3::MAX, DVec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let tolerance = 1e-5 * (high - low).max_element();
    let is_blurred =
        tolerance > 0.0 && positions.into_iter().any(|at| !at.abs_diff_eq(at.as_vec3().as_dvec3(), tolerance));
    if is_blurred { low } else { DVec3::ZERO }
}

fn fields(record: &impl Record) -> Vec<(&'static str, Value)> {
    if let Value::Record(fields) = record.to_record() { fields.to_vec() } else { Vec::new() }
}

/// The words of a name, in any script, joined so that they can be typed without quotes.
pub fn id_stem(name: &str, kind: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { kind.to_lowercase() } else { words.join("_") }
}
