//! UsdSkel: a Skeleton's joints become Bones, and a mesh that is bound to one gets a Skin and a Morph.

use super::Reader;
use super::inherited::Inherited;
use super::numbers::{self, Numbers};
use super::prim::Prim;
use super::primvars::Layout;
use super::walk::Place;
use super::xform::quaternions;
use crate::model::rig::{BlendShape, bone_length, reserved_names, set_group, set_offsets};
use crate::model::{ELEMENTS_IN_A_NODE, Keys, ModelNode, distinct, free_name, id_stem};
use glam::{DAffine3, DVec3};
use nestwire_graph::placement::{Pose, invert};
use nestwire_graph::{Error, Mesh, Result};
use openusd::sdf::Path;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Meshes may come before their skeletons, so they are bound when all prims have been read.
#[derive(Default)]
pub struct Rigs {
    skeletons: FxHashMap<Path, Skeleton>,
    waiting: Vec<(Rig, Deformers)>,
}

struct Skeleton {
    /// The Bone of each joint and its matrix at binding, by the path of the joint.
    bones: FxHashMap<String, (usize, DAffine3)>,
    animation: Option<Prim>,
}

/// How one mesh is bound.
pub struct Rig {
    skeleton: Path,
    /// The path of each joint that moves it, and its vertex group.
    groups: Vec<(String, String)>,
    /// Where the mesh stood at binding.
    bound_at: DAffine3,
    is_dual_quaternion: bool,
    /// Each with the name by which an animation drives it.
    blend_shapes: Vec<(String, BlendShape)>,
}

struct Deformers {
    skin: Option<usize>,
    /// The MorphTargets of each blend shape.
    targets: Vec<Vec<usize>>,
}

fn joint_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The nearest earlier joint on the path of each.
fn parents(joints: &[String]) -> Vec<Option<usize>> {
    let mut earlier = FxHashMap::default();
    let mut parents = Vec::new();
    for (index, joint) in joints.iter().enumerate() {
        parents.push(joint.rmatch_indices('/').find_map(|(end, _)| earlier.get(&joint[..end]).copied()));
        earlier.insert(&**joint, index);
    }
    parents
}

impl Reader {
    pub fn add_skeleton(&mut self, prim: &Prim, group: usize, here: &Place) -> Result<()> {
        let joints = prim.words("joints")?;
        self.spend(joints.len() as u64 * ELEMENTS_IN_A_NODE)?;
        let names = prim.words("jointNames")?;
        let parents = parents(&joints);
        let bound = prim.matrices("bindTransforms", self.start, self.unit)?;
        let mut resting = prim.matrices("restTransforms", self.start, self.unit)?;
        if resting.len() != joints.len() && bound.len() == joints.len() {
            let in_parent =
                |parent: &Option<usize>| parent.and_then(|parent| invert(&bound[parent])).unwrap_or_default();
            resting = parents.iter().zip(&bound).map(|(parent, own)| in_parent(parent) * *own).collect();
        }
        resting.resize(joints.len(), DAffine3::IDENTITY);
        let mut children = vec![Vec::new(); joints.len()];
        for (parent, rest) in parents.iter().zip(&resting).filter_map(|(parent, rest)| Some(((*parent)?, rest))) {
            children[parent].push(rest.translation);
        }
        let mut bones = Vec::new();
        for (index, joint) in joints.iter().enumerate() {
            let name = names.get(index).map_or(joint_name(joint), String::as_str);
            let bone =
                ModelNode::new("Bone", name).with("length", bone_length(resting[index].translation, &children[index]));
            let parent = parents[index].map_or(group, |parent| bones[parent]);
            bones.push(self.model.add(bone.placed(&resting[index]).within(Some(parent))));
        }
        let bound = bound.into_iter().chain(std::iter::repeat(DAffine3::IDENTITY));
        let bones = FxHashMap::from_iter(joints.into_iter().zip(bones.into_iter().zip(bound)));
        let animation = here.inherited.animation.as_ref().map(|path| prim.other(path)).transpose()?;
        if let Some(animation) = &animation {
            self.animate_bones(animation, &bones).map_err(|error| error.at(animation.path()))?;
        }
        self.rigs.skeletons.insert(prim.path().clone(), Skeleton { bones, animation });
        Ok(())
    }

    /// The values of an attribute at each of its samples, or once if it has none.
    fn samples_of(&mut self, animation: &Prim, name: &str) -> Result<Vec<(f64, Vec<f64>)>> {
        let (first, times) = self.with_times(|reader| animation.doubles(name, reader.start))?;
        self.spend((times.len() * first.len() / 4) as u64)?;
        if times.is_empty() {
            Ok(vec![(0.0, first)])
        } else {
            self.sample(&times, |_, time| animation.doubles(name, time))
        }
    }

    fn animate_bones(&mut self, animation: &Prim, bones: &FxHashMap<String, (usize, DAffine3)>) -> Result<()> {
        let joints = animation.words("joints")?;
        let translations = self.samples_of(animation, "translations")?;
        let rotations = self.samples_of(animation, "rotations")?;
        let scales = self.samples_of(animation, "scales")?;
        for (index, joint) in joints.iter().enumerate() {
            let Some(&(bone, _)) = bones.get(joint) else { continue };
            let of_joint = |samples: &'_ [(f64, Vec<f64>)], width: usize| {
                let own = |(time, all): &(f64, Vec<f64>)| {
                    Some((*time, all.get(index * width..(index + 1) * width)?.to_vec()))
                };
                Vec::from_iter(samples.iter().filter_map(own))
            };
            let vectors = |samples, unit: f64| {
                of_joint(samples, 3).into_iter().map(move |(time, own)| (time, DVec3::from_slice(&own) * unit))
            };
            let turns = of_joint(&rotations, 4).into_iter().map(|(time, own)| (time, quaternions(&own)[0]));
            // Tracks stand for the whole placement, so a rest pose that needed an offset cannot stay.
            let node = self.model.node(bone);
            if node.input("offset").is_some() {
                node.inputs.retain(|(input, _)| *input != "offset");
                node.set_pose(&Pose::IDENTITY);
            }
            self.model.add_keys_that_act(bone, "position", Keys::vectors(vectors(&translations, self.unit)));
            self.model.add_keys_that_act(bone, "rotation", Keys::rotations(turns));
            self.model.add_keys_that_act(bone, "scale", Keys::vectors(vectors(&scales, 1.0)));
        }
        Ok(())
    }

    /// Puts a prim's weights and offsets on its mesh, if it has any.
    pub fn rig_of(
        &mut self,
        prim: &Rc<Prim>,
        inherited: &Inherited,
        mesh: &mut Mesh,
        layout: &Layout,
    ) -> Result<Option<Rig>> {
        let Some(skeleton) = inherited.skeleton.clone() else { return Ok(None) };
        if !inherited.is_in_skel_root || layout.vertex.stencils.is_some() {
            return Ok(None);
        }
        let owner = |name: &str| if prim.has(name) { prim } else { inherited.primvars.get(name).unwrap_or(prim) };
        let of_binding = "primvars:skel:geomBindTransform";
        let of_method = "primvars:skel:skinningMethod";
        let mut rig = Rig {
            groups: Vec::new(),
            bound_at: owner(of_binding).matrices(of_binding, self.start, self.unit)?.pop().unwrap_or_default(),
            is_dual_quaternion: owner(of_method).word(of_method)?.is_some_and(|method| method == "dualQuaternion"),
            blend_shapes: Vec::new(),
            skeleton,
        };
        let mut taken = reserved_names();
        taken.extend(mesh.attributes().map(|(name, _)| name.to_owned()));
        let joints = match &inherited.joints {
            Some(joints) => joints.to_vec(),
            None => prim.other(&rig.skeleton)?.words("joints")?,
        };
        let weights = weights(owner(INDICES), owner(WEIGHTS), joints.len(), mesh.positions().len(), self.start)?;
        let groups = distinct(joints.iter().map(|joint| id_stem(joint_name(joint), "bone")), &mut taken);
        for ((joint, group), members) in joints.into_iter().zip(groups).zip(weights) {
            set_group(mesh, &group, members)?;
            rig.groups.push((joint, group));
        }
        for (name, target) in prim.words("skel:blendShapes")?.into_iter().zip(prim.targets("skel:blendShapeTargets")?) {
            let blend_shape = self.add_offsets(mesh, &prim.other(&target)?, &mut taken)?;
            rig.blend_shapes.push((name, blend_shape));
        }
        Ok(if rig.groups.is_empty() && rig.blend_shapes.is_empty() { None } else { Some(rig) })
    }

    fn add_offsets(&mut self, mesh: &mut Mesh, shape: &Prim, taken: &mut FxHashSet<String>) -> Result<BlendShape> {
        let name = self.display_name(shape)?;
        let mut stops = vec![("offsets", name.clone(), 1.0)];
        for property in shape.names_within("inbetweens:").filter(|name| !name.ends_with(":normalOffsets")) {
            if let Some(stop) = shape.metadata(property, "weight")?.and_then(|weight| numbers::doubles(&weight).pop()) {
                stops.push((property, format!("{name} {}", property.trim_start_matches("inbetweens:")), stop));
            }
        }
        let points = shape.indices("pointIndices", self.start)?;
        let point = |index: usize| {
            if points.is_empty() { index } else { points.get(index).map_or(usize::MAX, |own| *own as usize) }
        };
        let mut shapes = Vec::new();
        for (property, name, stop) in stops.into_iter().filter(|(.., stop)| stop.is_finite()) {
            self.spend(mesh.positions().len() as u64)?;
            let name = free_name(name, taken);
            let offsets = shape.points(property, self.start, self.unit)?;
            set_offsets(mesh, &name, offsets.into_iter().enumerate().map(|(index, offset)| (point(index), offset)))?;
            shapes.push((name, stop));
        }
        Ok(BlendShape { shapes })
    }

    /// Puts a Skin and a Morph into a prim's Group, as it needs. Returns a Group in those that is to become the mesh.
    pub fn add_deformers(&mut self, prim: &Prim, group: usize, rig: Rig) -> Result<usize> {
        let mut holder = group;
        let mut deformers = Deformers { skin: None, targets: Vec::new() };
        if !rig.groups.is_empty() {
            let blending = if rig.is_dual_quaternion { "DualQuaternion" } else { "Linear" };
            let skin = ModelNode::new("Skin", &format!("{} skin", prim.name())).with("blending", blending);
            holder = self.model.add(skin.within(Some(holder)));
            deformers.skin = Some(holder);
        }
        if !rig.blend_shapes.is_empty() {
            holder = self.model.add(ModelNode::new("Morph", &format!("{} morph", prim.name())).within(Some(holder)));
            let shapes = rig.blend_shapes.iter();
            deformers.targets = shapes.map(|(_, shape)| self.model.add_blend_shape(holder, shape, 0.0)).collect();
        }
        self.rigs.waiting.push((rig, deformers));
        Ok(self.model.add(ModelNode::new("Group", &format!("{} mesh", prim.name())).within(Some(holder))))
    }

    pub fn bind_rigs(&mut self) -> Result<()> {
        let Rigs { skeletons, waiting } = std::mem::take(&mut self.rigs);
        for (rig, deformers) in waiting {
            let Some(skeleton) = skeletons.get(&rig.skeleton) else {
                self.model
                    .warn_of("the skeleton {} is missing, so what is bound to it holds still", rig.skeleton.as_str());
                continue;
            };
            let from_binding = invert(&rig.bound_at).unwrap_or_default();
            for (joint, group) in &rig.groups {
                if let Some((skin, (bone, bound))) = deformers.skin.zip(skeleton.bones.get(joint)) {
                    self.model.bind(skin, *bone, group, from_binding * *bound);
                }
            }
            if let Some(animation) = &skeleton.animation {
                self.animate_targets(animation, &rig, &deformers.targets)?;
            }
        }
        Ok(())
    }

    fn animate_targets(&mut self, animation: &Prim, rig: &Rig, targets: &[Vec<usize>]) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let names = animation.words("blendShapes")?;
        let weights = self.samples_of(animation, "blendShapeWeights")?;
        for ((name, blend_shape), targets) in rig.blend_shapes.iter().zip(targets) {
            let Some(index) = names.iter().position(|own| own == name) else { continue };
            let slider = Vec::from_iter(weights.iter().filter_map(|(time, all)| Some((*time, *all.get(index)?))));
            for (shape, &target) in targets.iter().enumerate() {
                self.model.add_keys_that_act(target, "weight", blend_shape.keys(shape, &slider));
            }
        }
        Ok(())
    }
}

const INDICES: &str = "primvars:skel:jointIndices";
const WEIGHTS: &str = "primvars:skel:jointWeights";

/// For each joint, the points that it moves and by how much. It is empty for a mesh that is not skinned.
fn weights(
    of_indices: &Prim,
    of_weights: &Prim,
    joints: usize,
    points: usize,
    time: f64,
) -> Result<Vec<Vec<(u32, f32)>>> {
    let indices = of_indices.indices(INDICES, time)?;
    let weights = of_weights.value(WEIGHTS, time)?.as_ref().and_then(Numbers::of).map(|(all, _)| all.floats());
    let Some(weights) = weights.filter(|weights| !weights.is_empty() && joints > 0) else { return Ok(Vec::new()) };
    let size = of_indices.metadata(INDICES, "elementSize")?.and_then(|size| numbers::doubles(&size).pop());
    let size = size.unwrap_or(1.0).max(1.0) as usize;
    let is_rigid = of_indices.metadata_word(INDICES, "interpolation")?.is_none_or(|own| own == "constant");
    let wanted = size.saturating_mul(if is_rigid { 1 } else { points });
    if indices.len() != wanted || weights.len() != wanted {
        let cause = format!(
            "it has {} jointIndices and {} jointWeights, and needs {wanted} of each",
            indices.len(),
            weights.len()
        );
        return Err(Error::format(cause));
    }
    let mut members = vec![Vec::new(); joints];
    for point in 0..points {
        let first = if is_rigid { 0 } else { point * size };
        for (&joint, &weight) in
            indices[first..][..size].iter().zip(&weights[first..]).filter(|(_, weight)| **weight > 0.0)
        {
            let missing = || Error::format(format_args!("it uses joint {}, but has {joints}", joint as i32));
            members.get_mut(joint as usize).ok_or_else(missing)?.push((point as u32, weight));
        }
    }
    Ok(members)
}
