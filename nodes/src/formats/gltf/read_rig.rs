//! From glTF's skins and morph targets to Bones, Skins and Morphs, with vertex groups and offsets on their meshes.

use super::document::item;
use super::read::Reader;
use super::schema::{Node, Primitive, Root};
use crate::formats::model::{ModelNode, id_stem};
use crate::library::rigging::Target;
use glam::{DAffine3, DVec3, Mat4};
use nestwire_graph::placement::invert;
use nestwire_graph::{Attribute, Binding, Domain, Error, Mesh, Result};
use rustc_hash::{FxHashMap, FxHashSet};

/// The names of the attributes that one mesh gets.
#[derive(Default)]
struct Names {
    /// By the index of the joint, as far as every skin of the mesh has one.
    groups: Vec<String>,
    targets: Vec<String>,
}

pub struct Rigs {
    /// The length of each node that is a joint.
    joints: FxHashMap<usize, f64>,
    names: Vec<Names>,
}

/// Each name, with a number after it if it is taken.
pub fn distinct(names: impl Iterator<Item = String>, taken: &mut FxHashSet<String>) -> Vec<String> {
    let free = |name: String| {
        (1..)
            .map(|number| if number == 1 { name.clone() } else { format!("{name}_{number}") })
            .find(|name| taken.insert(name.clone()))
    };
    names.filter_map(free).collect()
}

impl Rigs {
    pub fn of(root: &Root) -> Result<Self> {
        let mut skins = vec![Vec::new(); root.meshes.len()];
        for (mesh, skin) in root.nodes.iter().filter_map(|node| node.mesh.zip(node.skin)) {
            let skin = item(&root.skins, skin, "skin")?;
            skins.get_mut(mesh).into_iter().for_each(|skins| skins.push(skin));
        }
        let mut joints = FxHashMap::default();
        for &joint in root.skins.iter().flat_map(|skin| &skin.joints) {
            joints.insert(joint, length_of(root, item(&root.nodes, joint, "node")?));
        }
        let names = root.meshes.iter().zip(skins).map(|(mesh, skins)| {
            let mut taken =
                ["color", "color1", "normal", "tangent", "uv", "uv1"].map(String::from).into_iter().collect();
            let joints = skins.iter().min_by_key(|skin| skin.joints.len()).into_iter().flat_map(|skin| &skin.joints);
            let groups = distinct(joints.map(|&joint| id_stem(&root.nodes[joint].name, "bone")), &mut taken);
            let count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
            let given = |index: usize| {
                mesh.extras["targetNames"][index]
                    .as_str()
                    .map(str::trim)
                    .filter(|name| !name.is_empty())
                    .map(String::from)
            };
            Names {
                groups,
                targets: distinct(
                    (0..count).map(|index| given(index).unwrap_or(format!("target_{index}"))),
                    &mut taken,
                ),
            }
        });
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

/// glTF has none. A bone reaches the child that lies on its +Y, and is otherwise short beside its neighbours.
fn length_of(root: &Root, joint: &Node) -> f64 {
    let place = |node: &Node| node.matrix.map_or(node.translation.into(), |matrix| DVec3::from_slice(&matrix[12..]));
    let children = joint.children.iter().filter_map(|&child| root.nodes.get(child)).map(place);
    let ahead = children
        .clone()
        .find(|child| child.y > 0.0 && child.with_y(0.0).length() < 0.05 * child.y)
        .map(|child| child.y);
    let near =
        children.chain([place(joint)]).map(DVec3::length).find(|length| *length > 0.0).map(|length| length / 4.0);
    ahead.or(near).filter(|length| length.is_finite()).unwrap_or(0.1)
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
        let too_few =
            |accessor| Error::format(format_args!("accessor {accessor} has fewer elements than there are positions"));
        let set = |set: u32| {
            Some((
                *primitive.attributes.get(&format!("JOINTS_{set}"))?,
                *primitive.attributes.get(&format!("WEIGHTS_{set}"))?,
            ))
        };
        let mut members = vec![Vec::new(); groups.len()];
        for (of_joints, of_weights) in (0..).map_while(set).filter(|_| !groups.is_empty()) {
            let (joints, weights) = (self.file.vectors::<4>(of_joints)?, self.file.vectors::<4>(of_weights)?);
            for (&vertex, point) in used.iter().zip(0..) {
                let joints = joints.get(vertex).ok_or_else(|| too_few(of_joints))?;
                if weights.get(vertex).is_some_and(|own| own.iter().any(|weight| !weight.is_finite())) {
                    return Err(Error::format(format_args!("accessor {of_weights} has a weight that is not finite")));
                }
                for (&joint, &weight) in joints
                    .iter()
                    .zip(weights.get(vertex).ok_or_else(|| too_few(of_weights))?)
                    .filter(|(_, weight)| **weight > 0.0)
                {
                    let out_of_range = || {
                        Error::format(format_args!(
                            "accessor {of_joints} has the joint {joint}, but the skin has {}",
                            groups.len()
                        ))
                    };
                    members.get_mut(joint as usize).ok_or_else(out_of_range)?.push((point, weight));
                }
            }
        }
        for (name, members) in groups.iter().zip(members).filter(|(_, members)| !members.is_empty()) {
            mesh.set_attribute(name, Attribute::group(used.len(), members))?;
        }
        self.file
            .spend_elements(used.len().saturating_mul(primitive.targets.iter().map(|target| target.len()).sum()))?;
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
                    .ok_or_else(|| too_few(accessor))?;
                mesh.set_attribute(&name, Attribute::new(Domain::Point, 3, offsets.into_flattened()))
                    .map_err(|error| error.at(format_args!("accessor {accessor}")))?;
            }
        }
        Ok(())
    }

    /// Puts the meshes of a glTF node into what that has become, through a Skin and a Morph as it needs.
    pub fn add_deformed(&mut self, own: usize, added: usize, meshes: Vec<ModelNode>) {
        let (node, mut holder) = (&self.file.root.nodes[own], added);
        let Some(mesh) = node.mesh.filter(|_| !meshes.is_empty()) else { return };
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
                let inputs =
                    vec![("name", name.as_str().into()), ("weight", weights.get(index).copied().unwrap_or(0.0).into())];
                let target =
                    self.model.add(ModelNode { parent: Some(holder), inputs, ..ModelNode::new("MorphTarget", name) });
                self.model.node(holder).wires.push(("targets", target, "target"));
                self.targets.entry(own).or_default().push(target);
            }
        }
        meshes.into_iter().for_each(|mesh| _ = self.model.add(ModelNode { parent: Some(holder), ..mesh }));
    }

    /// Once all joints have become nodes.
    pub fn bind_skins(&mut self) -> Result<()> {
        for (own, added) in std::mem::take(&mut self.skins) {
            let Some((mesh, index)) = self.file.root.nodes[own].mesh.zip(self.file.root.nodes[own].skin) else {
                continue;
            };
            let skin = &self.file.root.skins[index];
            let inverses = skin.inverse_bind_matrices.map(|accessor| self.file.vectors::<16>(accessor)).transpose()?;
            if let Some(accessor) = skin
                .inverse_bind_matrices
                .filter(|_| inverses.as_ref().is_some_and(|all| all.len() < skin.joints.len()))
            {
                return Err(Error::format(format_args!(
                    "accessor {accessor} has fewer matrices than skin {index} has joints"
                )));
            }
            for (at, (joint, group)) in skin.joints.iter().zip(&self.rigs.names[mesh].groups).enumerate() {
                let inverse = inverses
                    .as_ref()
                    .map_or(DAffine3::IDENTITY, |all| DAffine3::from_mat4(Mat4::from_cols_array(&all[at]).as_dmat4()));
                let Some((&bone, rest)) = self.nodes.get(joint).zip(invert(&inverse)) else {
                    self.model.warn(format!(
                        "node {joint} was left out of skin {index}: it is not in the scene, or is bound collapsed"
                    ));
                    continue;
                };
                let mut binding = Binding::default();
                (binding.group, binding.rest, binding.length) = (group.clone(), rest, self.rigs.joints[joint]);
                self.model.node(added).bones.push((bone, binding));
            }
        }
        Ok(())
    }
}
