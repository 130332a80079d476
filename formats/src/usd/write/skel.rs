//! Rigs as UsdSkel. Meshes that are bound alike share a Skeleton, and stand beside it.

use super::Writer;
use super::layer::{Value, identifier};
use super::recording::{Drawn, Recording};
use super::timeline::Timeline;
use crate::model::free_name;
use crate::model::placement::{pose_of, quaternion_of};
use crate::outgoing::rigs::{Rig, Rigs};
use glam::{DAffine3, Vec3};
use half::f16;
use nestwire_graph::placement::{Pose, close, invert};
use nestwire_graph::{Domain, Node, Result, Scene};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Whether a mesh at rest with weights and offsets says all about how it moves.
pub fn can_hold(rig: &Rig) -> bool {
    !rig.changes_at_rest && rig.pose_dependent_modifier.is_none() && !rig.mesh.has_strokes()
}

/// Items are known by their index in the recording.
#[derive(Default)]
pub struct Skeleton {
    /// The item that it stands in.
    pub holder: Option<usize>,
    /// Where each joint stood in the world at binding, if a mesh is bound to it.
    joints: BTreeMap<usize, Option<DAffine3>>,
    /// The joint that holds each, by its place among the joints.
    parents: Vec<Option<usize>>,
    /// Of each joint at each frame.
    poses: Vec<Vec<Pose>>,
    meshes: Vec<BoundMesh>,
}

struct BoundMesh {
    item: usize,
    /// Those that its weights refer to.
    joints: Vec<usize>,
    /// Where it stood in the world at binding.
    bound_at: DAffine3,
}

/// Fails with the ids of the objects whose joints USD cannot move so: it has no shear, and scales in half precision.
pub fn skeletons(scene: &Scene, recording: &Recording, rigs: &Rigs) -> Result<Vec<Skeleton>, Vec<Arc<str>>> {
    let items = &recording.items.members;
    // For each bone the top of its armature, and for each such top its bones.
    let mut tops: Vec<Option<usize>> = Vec::new();
    let mut armatures = FxHashMap::<usize, Vec<usize>>::default();
    for (index, item) in items.iter().enumerate() {
        let is_bone = scene.by_id(&item.key).is_some_and(Node::is_bone);
        let top = is_bone.then(|| recording.parents[index].and_then(|parent| tops[parent]).unwrap_or(index));
        top.into_iter().for_each(|top| armatures.entry(top).or_default().push(index));
        tops.push(top);
    }
    let mut skeletons = Vec::<Skeleton>::new();
    let mut unfit = Vec::new();
    for (item, rig) in items.iter().enumerate().filter_map(|(index, item)| Some((index, rigs.0.get(&item.key)?))) {
        let Some(joints) = joints_of(recording, item, rig) else {
            unfit.push(items[item].key.clone());
            continue;
        };
        let world = recording.matrix_within(Some(item), None, *recording.frames.start());
        let world = if invert(&world).is_some() { world } else { DAffine3::IDENTITY };
        let fitting = skeletons
            .iter()
            .enumerate()
            .find_map(|(index, skeleton)| Some((index, skeleton.binding_of(&joints, world)?)));
        let (index, bound_at) = fitting.unwrap_or((skeletons.len(), world));
        skeletons.resize_with(skeletons.len().max(index + 1), Skeleton::default);
        let skeleton = &mut skeletons[index];
        for &(joint, in_mesh) in &joints {
            if !skeleton.joints.contains_key(&joint) {
                let armature = tops[joint].map(|top| &armatures[&top][..]).unwrap_or_default();
                skeleton.joints.extend(armature.iter().map(|&bone| (bone, None)));
            }
            skeleton.joints.entry(joint).or_default().get_or_insert(bound_at * in_mesh);
        }
        skeleton.meshes.push(BoundMesh { item, joints: joints.iter().map(|(joint, _)| *joint).collect(), bound_at });
    }
    for skeleton in &mut skeletons {
        if skeleton.pose(recording).is_none() {
            unfit.extend(skeleton.meshes.iter().map(|mesh| items[mesh.item].key.clone()));
        }
    }
    if unfit.is_empty() { Ok(skeletons) } else { Err(unfit) }
}

/// Each with where it stood in the mesh at binding. A mesh that is only morphed is its own joint.
fn joints_of(recording: &Recording, item: usize, rig: &Rig) -> Option<Vec<(usize, DAffine3)>> {
    if rig.joints.is_empty() {
        return Some(vec![(item, DAffine3::IDENTITY)]);
    }
    let joints = rig
        .joints
        .iter()
        .map(|(id, inverse)| recording.items.index_of(id).zip(invert(inverse)))
        .collect::<Option<Vec<_>>>()?;
    let are_distinct = FxHashSet::from_iter(joints.iter().map(|(joint, _)| joint)).len() == joints.len();
    are_distinct.then_some(joints)
}

impl Skeleton {
    /// Where a mesh must have stood for its joints to agree with those here. `None` if they cannot, or are others.
    fn binding_of(&self, joints: &[(usize, DAffine3)], world: DAffine3) -> Option<DAffine3> {
        const ROUNDING: f64 = 1e-5;
        let mut shared =
            joints.iter().filter_map(|(joint, in_mesh)| Some((self.joints.get(joint)?, in_mesh))).peekable();
        shared.peek()?;
        let mut bindings = shared.filter_map(|(bound, in_mesh)| Some((*bound)? * in_mesh.inverse()));
        let first = bindings.next().unwrap_or(world);
        bindings.all(|other| close(&first, &other, ROUNDING)).then_some(first)
    }

    fn place_of(&self) -> FxHashMap<usize, usize> {
        self.joints.keys().copied().zip(0..).collect()
    }

    /// Finds its holder, its hierarchy and its poses.
    fn pose(&mut self, recording: &Recording) -> Option<()> {
        const HALF_PRECISION: f64 = 1e-3;
        let joints = Vec::from_iter(self.joints.keys().copied());
        let places = self.place_of();
        let above = |joint: usize| recording.upward(recording.parents[joint]);
        self.parents = joints.iter().map(|&joint| above(joint).find_map(|own| places.get(&own).copied())).collect();
        let roots = Vec::from_iter(
            joints.iter().zip(&self.parents).filter(|(_, parent)| parent.is_none()).map(|(joint, _)| *joint),
        );
        self.holder = above(roots[0]).find(|holder| roots.iter().all(|&root| above(root).any(|own| own == *holder)));

        let mut poses = vec![Pose::IDENTITY; joints.len()];
        for frame in recording.frames.clone() {
            for ((pose, &joint), parent) in poses.iter_mut().zip(&joints).zip(&self.parents) {
                let holder = parent.map(|parent| joints[parent]).or(self.holder);
                *pose = pose_of(&recording.matrix_within(Some(joint), holder, frame), pose)?;
                let fits = |scale: f64| (f16::from_f64(scale).to_f64() / scale - 1.0).abs() < HALF_PRECISION;
                pose.scale.to_array().into_iter().all(fits).then_some(())?;
            }
            self.poses.push(poses.clone());
        }
        Some(())
    }

    /// The path of each joint.
    fn paths(&self, recording: &Recording) -> Vec<String> {
        let mut taken = FxHashSet::default();
        let mut paths = Vec::<String>::new();
        for (&joint, parent) in self.joints.keys().zip(&self.parents) {
            let name = free_name(identifier(&recording.names[joint]), &mut taken);
            paths.push(parent.map_or_else(|| name.clone(), |parent| format!("{}/{name}", paths[parent])));
        }
        paths
    }
}

impl Writer {
    pub fn add_skeleton(
        &mut self,
        holder: usize,
        skeleton: &Skeleton,
        recording: &Recording,
        rigs: &Rigs,
    ) -> Result<()> {
        let first_frame = *recording.frames.start();
        let from_world = invert(&recording.matrix_within(skeleton.holder, None, first_frame)).unwrap_or_default();
        let mut bound = Vec::<DAffine3>::new();
        let mut resting = Vec::new();
        for ((in_world, parent), pose) in skeleton.joints.values().zip(&skeleton.parents).zip(&skeleton.poses[0]) {
            let of_parent = parent.map_or(DAffine3::IDENTITY, |parent| bound[parent]);
            let own = in_world.map_or(of_parent * pose.matrix(), |in_world| from_world * in_world);
            bound.push(own);
            resting.push(of_parent.inverse() * own);
        }
        let paths = skeleton.paths(recording);
        let prim = self.layer.add(holder, "Skeleton", "skeleton");
        let animation = self.layer.add(prim, "SkelAnimation", "animation");
        let own = &mut self.layer.prims[prim];
        own.schemas.push("SkelBindingAPI");
        own.set_uniform("joints", Value::words("token[]", &paths));
        own.set_uniform("bindTransforms", Value::matrices("matrix4d[]", &bound));
        own.set_uniform("restTransforms", Value::matrices("matrix4d[]", &resting));
        own.relate("skel:animationSource", vec![animation]);

        let each_frame = |type_name, numbers: fn(&Pose) -> Vec<f32>| {
            let values = skeleton
                .poses
                .iter()
                .map(|poses| Value::floats(type_name, Vec::from_iter(poses.iter().flat_map(numbers))));
            Timeline::from_iter(recording.frames.clone().zip(values))
        };
        let own = &mut self.layer.prims[animation];
        own.set_uniform("joints", Value::words("token[]", &paths));
        own.sample("translations", &each_frame("float3[]", |pose| pose.position.as_vec3().to_array().into()));
        own.sample(
            "rotations",
            &each_frame("quatf[]", |pose| quaternion_of(pose.rotation).as_quat().to_array().into()),
        );
        own.sample("scales", &each_frame("half3[]", |pose| pose.scale.as_vec3().to_array().into()));

        let mut sliders = Vec::new();
        let mut taken = FxHashSet::default();
        for mesh in &skeleton.meshes {
            let item = &recording.items.members[mesh.item];
            let rig = &rigs.0[&item.key];
            let at_rest = Drawn { geometry: rig.mesh.clone().into(), ..item.states.at(first_frame).drawn.clone() };
            let Some(shape) = self.add_shapes(holder, &recording.names[mesh.item], &Timeline::still(at_rest))? else {
                continue;
            };
            let is_drawn =
                |frame| (frame, *item.is_there.at(frame) && !item.states.at(frame).drawn.geometry.is_empty());
            let sources = rig.mesh.for_welded(Domain::Point, (0..rig.mesh.positions().len()).collect());
            let own = &mut self.layer.prims[shape];
            own.show(&recording.frames.clone().map(is_drawn).collect());
            own.schemas.push("SkelBindingAPI");
            own.relate("skel:skeleton", vec![prim]);
            own.set("primvars:skel:geomBindTransform", Value::matrices("matrix4d", &[from_world * mesh.bound_at]));
            let places = skeleton.place_of();
            self.add_weights(shape, rig, &Vec::from_iter(mesh.joints.iter().map(|joint| places[joint])), &sources);
            sliders.extend(self.add_blend_shapes(shape, rig, &sources, &mut taken));
        }
        if !sliders.is_empty() {
            let weights_at = |frame| {
                let of_mesh =
                    |mesh: &BoundMesh| recording.weights[&recording.items.members[mesh.item].key].at(frame).clone();
                Value::floats(
                    "float[]",
                    Vec::from_iter(skeleton.meshes.iter().flat_map(of_mesh).map(|weight| weight as f32)),
                )
            };
            let own = &mut self.layer.prims[animation];
            own.set_uniform("blendShapes", Value::words("token[]", sliders));
            own.sample(
                "blendShapeWeights",
                &recording.frames.clone().map(|frame| (frame, weights_at(frame))).collect(),
            );
        }
        Ok(())
    }

    /// `places` has the skeleton's joint for each of the rig's, and `sources` the rig's point for each of the prim's.
    fn add_weights(&mut self, shape: usize, rig: &Rig, places: &[usize], sources: &[usize]) {
        let sets = &rig.columns.influences;
        let mut joints = Vec::new();
        let mut weights = Vec::new();
        for &point in sources {
            joints.extend(sets.iter().flat_map(|set| set.joints[point]).map(|joint| places[usize::from(joint)] as u32));
            weights.extend(sets.iter().flat_map(|set| set.weights[point]));
        }
        if sets.is_empty() {
            joints = vec![places[0] as u32; sources.len()];
            weights = vec![1.0; sources.len()];
        }
        let size = Value::ints("int", [(4 * sets.len()).max(1) as i32]);
        let own = &mut self.layer.prims[shape];
        for (name, values) in
            [("jointIndices", Value::indices(joints)), ("jointWeights", Value::floats("float[]", weights))]
        {
            own.set(&format!("primvars:skel:{name}"), values).interpolated("vertex").with("elementSize", size.clone());
        }
        if rig.dual_quaternion_skin.is_some() {
            own.set_uniform("primvars:skel:skinningMethod", Value::token("dualQuaternion"));
        }
    }

    /// Returns the name by which the animation drives each.
    fn add_blend_shapes(
        &mut self,
        shape: usize,
        rig: &Rig,
        sources: &[usize],
        taken: &mut FxHashSet<String>,
    ) -> Vec<String> {
        let mut names = Vec::new();
        let mut prims = Vec::new();
        for (target, offsets) in rig.targets.iter().zip(&rig.columns.targets) {
            let all = (0..).zip(sources.iter().map(|&point| Vec3::from_slice(offsets.position.get(point))));
            // One without points would stand for all of them.
            let (points, offsets): (Vec<u32>, Vec<_>) =
                all.filter(|(point, offset)| *offset != Vec3::ZERO || *point == 0).unzip();
            let prim = self.layer.add(shape, "BlendShape", &target.name);
            self.layer.prims[prim].set_uniform("offsets", Value::vectors("vector3f[]", &offsets));
            self.layer.prims[prim].set_uniform("pointIndices", Value::indices(points));
            names.push(free_name(identifier(&target.name), taken));
            prims.push(prim);
        }
        if !prims.is_empty() {
            self.layer.prims[shape].set_uniform("skel:blendShapes", Value::words("token[]", &names));
            self.layer.prims[shape].relate("skel:blendShapeTargets", prims);
        }
        names
    }
}
