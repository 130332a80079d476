//! From glTF's skins and morph targets to Bones, Skins and Morphs, with vertex groups and offsets on their meshes.

use super::document::item;
use super::read::Reader;
use super::read_mesh::too_few_elements;
use super::schema::{self, Node, Primitive, Root, Skin};
use crate::model::rig::{bone_length, reserved_names};
use crate::model::{ModelNode, distinct, id_stem};
use glam::{DAffine3, DVec3, Mat4};
use nestwire_graph::geometry::Meaning;
use nestwire_graph::placement::invert;
use nestwire_graph::{Attribute, Domain, Error, Mesh, Result};
use nestwire_nodes::rigging::Target;
use rustc_hash::FxHashMap;

/// The names of the attributes that one mesh gets.
#[derive(Default)]
struct Names {
    /// By the index of the joint, as far as every skin of the mesh has one.
    groups: Vec<String>,
    targets: Vec<String>,
}

/// What is known of a file's joints and targets before its nodes are read.
pub struct RigIndex {
    /// The length of each node that is a joint.
    joints: FxHashMap<usize, f64>,
    names: Vec<Names>,
}

impl Names {
    /// `skins` are those that the mesh is used with.
    fn of(root: &Root, mesh: &schema::Mesh, skins: &[&Skin]) -> Self {
        let mut taken = reserved_names();
        let joints = skins.iter().map(|skin| &skin.joints[..]).min_by_key(|joints| joints.len()).unwrap_or_default();
        let groups = distinct(joints.iter().map(|&joint| id_stem(&root.nodes[joint].name, "bone")), &mut taken);
        let count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        let target_name = |index: usize| match mesh.extras["targetNames"][index].as_str().map(str::trim) {
            None | Some("") => format!("target_{index}"),
            Some(name) => name.into(),
        };
        Self { groups, targets: distinct((0..count).map(target_name), &mut taken) }
    }
}

impl RigIndex {
    pub fn of(root: &Root) -> Result<Self> {
        let mut skins = vec![Vec::new(); root.meshes.len()];
        for (mesh, skin) in root.nodes.iter().filter_map(|node| node.mesh.zip(node.skin)) {
            let skin = item(&root.skins, skin, "skin")?;
            if let Some(of_mesh) = skins.get_mut(mesh) {
                of_mesh.push(skin);
            }
        }
        let mut joints = FxHashMap::default();
        for &joint in root.skins.iter().flat_map(|skin| &skin.joints) {
            joints.insert(joint, length_of(root, item(&root.nodes, joint, "node")?));
        }
        let names = root.meshes.iter().zip(&skins).map(|(mesh, skins)| Names::of(root, mesh, skins));
        Ok(Self { joints, names: names.collect() })
    }

    pub fn bone(&self, root: &Root, node: usize) -> Option<ModelNode> {
        Some(ModelNode {
            inputs: vec![("length", (*self.joints.get(&node)?).into())],
            ..ModelNode::new("Bone", &root.nodes[node].name)
        })
    }

    pub fn has_targets(&self, node: &Node) -> bool {
        node.mesh.and_then(|mesh| self.names.get(mesh)).is_some_and(|names| !names.targets.is_empty())
    }
}

fn length_of(root: &Root, joint: &Node) -> f64 {
    let place = |node: &Node| node.matrix.map_or(node.translation.into(), |matrix| DVec3::from_slice(&matrix[12..]));
    let children = joint.children.iter().filter_map(|&child| root.nodes.get(child)).map(place);
    bone_length(place(joint), &Vec::from_iter(children))
}

impl Reader<'_> {
    /// `used` has the vertex of the primitive that each point of the mesh is.
    pub fn add_weights_and_targets(
        &mut self,
        mesh: &mut Mesh,
        primitive: &Primitive,
        of_mesh: usize,
        used: &[usize],
    ) -> Result<()> {
        let Names { groups, targets } = &self.rigs.names[of_mesh];
        for (name, members) in groups.iter().zip(self.weights(primitive, groups.len(), used)?) {
            if !members.is_empty() {
                mesh.set_attribute(name, Attribute::weights(used.len(), members))?;
            }
        }
        let offset_columns = primitive.targets.iter().map(|target| target.len()).sum();
        self.file.spend_elements(used.len().saturating_mul(offset_columns))?;
        for (name, target) in targets.iter().zip(&primitive.targets) {
            for (semantic, &accessor) in target {
                let name = match semantic.as_str() {
                    "POSITION" => name.clone(),
                    "NORMAL" | "TANGENT" => Target::attribute_for(name, &semantic.to_lowercase()),
                    _ => {
                        self.model.warn(format!("the morphing of {semantic} was left out"));
                        continue;
                    }
                };
                let offsets = self.file.vectors::<3>(accessor)?;
                let offsets: Vec<[f32; 3]> = used
                    .iter()
                    .map(|&vertex| offsets.get(vertex).copied())
                    .collect::<Option<_>>()
                    .ok_or_else(|| too_few_elements(accessor))?;
                // Only the offsets of positions keep points apart: the two sides of a hard edge differ in the others.
                let meaning = if semantic == "POSITION" { Meaning::Offset } else { Meaning::ShadingOffset };
                mesh.set_attribute(&name, Attribute::floats(Domain::Point, offsets).with_meaning(meaning))
                    .map_err(|error| error.at(format_args!("accessor {accessor}")))?;
            }
        }
        Ok(())
    }

    /// For each of that many joints, the points that it moves, with their weights.
    fn weights(&self, primitive: &Primitive, joint_count: usize, used: &[usize]) -> Result<Vec<Vec<(u32, f32)>>> {
        let mut members = vec![Vec::new(); joint_count];
        if joint_count == 0 {
            return Ok(members);
        }
        for set in 0.. {
            let Some(&of_joints) = primitive.attributes.get(&format!("JOINTS_{set}")) else { break };
            let Some(&of_weights) = primitive.attributes.get(&format!("WEIGHTS_{set}")) else { break };
            let joints = self.file.vectors::<4>(of_joints)?;
            let weights = self.file.vectors::<4>(of_weights)?;
            for (&vertex, point) in used.iter().zip(0..) {
                let joints = joints.get(vertex).ok_or_else(|| too_few_elements(of_joints))?;
                let weights = weights.get(vertex).ok_or_else(|| too_few_elements(of_weights))?;
                if !weights.iter().all(|weight| weight.is_finite()) {
                    return Err(Error::format(format_args!("accessor {of_weights} has a weight that is not finite")));
                }
                for (&joint, &weight) in joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                    let Some(moved) = members.get_mut(joint as usize) else {
                        let cause =
                            format!("accessor {of_joints} has the joint {joint}, but the skin has {joint_count}");
                        return Err(Error::format(cause));
                    };
                    moved.push((point, weight));
                }
            }
        }
        Ok(members)
    }

    /// Puts the meshes of a glTF node into what that has become, through a Skin and a Morph as it needs.
    pub fn add_deformed(&mut self, own: usize, added: usize, meshes: Vec<ModelNode>) {
        let node = &self.file.root.nodes[own];
        let mut holder = added;
        let Some(mesh) = node.mesh else { return };
        if meshes.is_empty() {
            return;
        }
        if node.skin.is_some() {
            if self.model.node(added).kind != "Skin" {
                holder = self.model.add(ModelNode { parent: Some(holder), ..ModelNode::new("Skin", "") });
            }
            self.skins.push((own, holder));
        }
        if self.rigs.has_targets(node) {
            holder = self.model.add(ModelNode { parent: Some(holder), ..ModelNode::new("Morph", "") });
            let weights = if node.weights.is_empty() { &self.file.root.meshes[mesh].weights } else { &node.weights };
            for (index, name) in self.rigs.names[mesh].targets.iter().enumerate() {
                let target = self.model.add_morph_target(holder, name, weights.get(index).copied().unwrap_or(0.0));
                self.targets.entry(own).or_default().push(target);
            }
        }
        for mesh in meshes {
            self.model.add(ModelNode { parent: Some(holder), ..mesh });
        }
    }

    /// Once all joints have become nodes.
    pub fn bind_skins(&mut self) -> Result<()> {
        for (own, added) in std::mem::take(&mut self.skins) {
            let Some((mesh, index)) = self.file.root.nodes[own].mesh.zip(self.file.root.nodes[own].skin) else {
                continue;
            };
            let skin = &self.file.root.skins[index];
            let inverses = self.inverse_bind_matrices(index)?;
            for ((joint, group), inverse) in skin.joints.iter().zip(&self.rigs.names[mesh].groups).zip(&inverses) {
                let Some((&bone, rest)) = self.nodes.get(joint).zip(invert(inverse)) else {
                    self.model.warn(format!(
                        "node {joint} was left out of skin {index}: it is not in the scene, or is bound collapsed"
                    ));
                    continue;
                };
                self.model.bind(added, bone, group, rest);
            }
        }
        Ok(())
    }

    /// At least one for each joint of a skin.
    fn inverse_bind_matrices(&self, index: usize) -> Result<Vec<DAffine3>> {
        let skin = &self.file.root.skins[index];
        let Some(accessor) = skin.inverse_bind_matrices else { return Ok(vec![DAffine3::IDENTITY; skin.joints.len()]) };
        let matrices = self.file.vectors::<16>(accessor)?;
        if matrices.len() < skin.joints.len() {
            let cause = format_args!("accessor {accessor} has fewer matrices than skin {index} has joints");
            return Err(Error::format(cause));
        }
        Ok(matrices.iter().map(|matrix| DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4())).collect())
    }
}
