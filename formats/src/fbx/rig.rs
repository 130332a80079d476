//! Skin deformers and blend shapes.

use super::{Reader, matrix, vector};
use crate::model::rig::{BlendShape, reserved_names, set_group, set_offsets};
use crate::model::{ModelNode, free_name, id_stem};
use glam::DAffine3;
use nestwire_graph::placement::invert;
use nestwire_graph::{Mesh, Result, within_limit};
use rustc_hash::{FxHashMap, FxHashSet};
use ufbx::{BlendChannel, Node, SkinCluster, SkinningMethod};

pub struct Rigs<'a> {
    /// The `typed_id` of each node that a skin follows.
    joints: FxHashSet<u32>,
    /// Each Skin with its clusters and their vertex groups. They are bound when all bones have become nodes.
    skins: Vec<(usize, Vec<(&'a SkinCluster, String)>)>,
    /// By the `element_id` of each channel, its MorphTargets in each Morph that has it.
    pub targets: FxHashMap<u32, Vec<(BlendShape, Vec<usize>)>>,
}

impl Rigs<'_> {
    pub fn of(scene: &ufbx::Scene) -> Self {
        let joints = scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref());
        Self {
            joints: joints.map(|node| node.element.typed_id).collect(),
            skins: Vec::new(),
            targets: FxHashMap::default(),
        }
    }

    pub fn is_bone(&self, node: &Node) -> bool {
        node.bone.is_some() || self.joints.contains(&node.element.typed_id)
    }
}

/// The attributes that deform one mesh.
#[derive(Clone)]
pub struct Deformation {
    /// One for each of its clusters.
    groups: Vec<String>,
    /// One for each of its channels.
    blend_shapes: Vec<BlendShape>,
}

impl Deformation {
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.blend_shapes.is_empty()
    }
}

fn clusters(mesh: &ufbx::Mesh) -> impl Iterator<Item = &SkinCluster> {
    mesh.skin_deformers.iter().take(1).flat_map(|skin| &skin.clusters)
}

fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

impl<'a> Reader<'a> {
    /// Puts the weights and the offsets of a mesh on it.
    pub fn deformation(&mut self, given: &ufbx::Mesh, mesh: &mut Mesh) -> Result<Deformation> {
        if given.skin_deformers.len() > 1 {
            self.model.warn_of("of the skins of {}, the first was taken", &*given.element.name);
        }
        let mut taken = reserved_names();
        taken.extend(mesh.attributes().map(|(name, _)| name.to_owned()));
        let mut deformation = Deformation { groups: Vec::new(), blend_shapes: Vec::new() };
        for cluster in clusters(given) {
            let bone = cluster.bone_node.as_ref().map_or("", |bone| &bone.element.name);
            let group = free_name(id_stem(bone, "bone"), &mut taken);
            let weights = cluster.vertices.iter().zip(&cluster.weights).map(|(&point, &weight)| (point, weight as f32));
            set_group(mesh, &group, weights.collect())?;
            deformation.groups.push(group);
        }
        for channel in channels(given) {
            let mut shapes = Vec::new();
            for (index, keyframe) in channel.keyframes.iter().enumerate() {
                self.elements += mesh.positions().len() as u64;
                within_limit(self.elements, self.file.element_limit())?;
                let shape = &keyframe.shape;
                // Maya puts the name of the deformer in front.
                let name =
                    if index + 1 == channel.keyframes.len() { &channel.element.name } else { &shape.element.name };
                let name = name
                    .split_once('.')
                    .filter(|(_, own)| *own == &*shape.element.name)
                    .map_or(&**name, |(_, own)| own)
                    .trim();
                let name = free_name(if name.is_empty() { "target" } else { name }.into(), &mut taken);
                let share = |index: usize| shape.offset_weights.get(index).copied().unwrap_or(1.0);
                let offsets = shape
                    .position_offsets
                    .iter()
                    .enumerate()
                    .map(|(index, own)| (vector(*own) * share(index)).as_vec3());
                set_offsets(mesh, &name, shape.offset_vertices.iter().map(|&point| point as usize).zip(offsets))?;
                shapes.push((name, keyframe.target_weight));
            }
            deformation.blend_shapes.push(BlendShape { shapes });
        }
        Ok(deformation)
    }

    /// Puts an object into `holder`, through a Skin and a Morph as it needs. `in_holder` is its geometric transform.
    pub fn add_deformed(
        &mut self,
        given: &'a ufbx::Mesh,
        deformation: &Deformation,
        mut object: ModelNode,
        in_holder: &DAffine3,
        mut holder: usize,
    ) {
        let name = std::mem::take(&mut object.name);
        if let Some(deformer) = given.skin_deformers.first()
            && !deformation.groups.is_empty()
        {
            let blending = match deformer.skinning_method {
                SkinningMethod::Linear | SkinningMethod::Rigid => "Linear",
                SkinningMethod::DualQuaternion => "DualQuaternion",
                SkinningMethod::BlendedDqLinear => {
                    self.model.warn_of("a Skin blends in one way, so {} bends linearly all over", &name);
                    "Linear"
                }
            };
            let skin = ModelNode::new("Skin", &format!("{name} skin")).with("blending", blending);
            holder = self.model.add(skin.placed(in_holder).within(Some(holder)));
            self.rigs.skins.push((holder, clusters(given).zip(deformation.groups.clone()).collect()));
        } else {
            object.set_matrix(in_holder);
        }
        if !deformation.blend_shapes.is_empty() {
            holder = self.model.add(ModelNode::new("Morph", &format!("{name} morph")).within(Some(holder)));
            for (channel, blend_shape) in channels(given).zip(&deformation.blend_shapes) {
                let targets = self.model.add_blend_shape(holder, blend_shape, channel.weight);
                self.rigs.targets.entry(channel.element.element_id).or_default().push((blend_shape.clone(), targets));
            }
        }
        object.name = format!("{name} mesh");
        self.model.add(object.within(Some(holder)));
    }

    pub fn bind_skins(&mut self) {
        for (skin, clusters) in std::mem::take(&mut self.rigs.skins) {
            for (cluster, group) in clusters {
                let bone = cluster.bone_node.as_ref().and_then(|bone| self.nodes.get(&bone.element.typed_id));
                match bone.zip(invert(&matrix(&cluster.geometry_to_bone))) {
                    Some((&bone, rest)) => self.model.bind(skin, bone, &group, rest),
                    None => {
                        self.model.warn_of("the bone {} is missing or is bound collapsed, and moves nothing", group)
                    }
                }
            }
        }
    }
}
