//! Bones, the skins that follow them, and morph targets.

use crate::mesh::skinning::{Blending, Influences, Pose};
use crate::mesh::weights;
use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::placement::{angles, invert};
use nestwire_graph::{
    Attribute, Binding, Compute, Domain, Error, Geometry, Kind, Mesh, Modify, Moment, Object, Posing, Result, Run,
    builtin, kind, record,
};
use rayon::prelude::*;

pub fn kinds() -> Vec<Kind> {
    vec![
        builtin::bone::<Bone>(),
        builtin::skin::<Skin>(),
        Kind::modifier::<Morph>(),
        Kind::value::<MorphTarget>(),
        Kind::value::<TwoBoneIk>(),
    ]
}

kind! {
    /// A part of a skeleton, or armature. It runs along its +Y, and holds the bones and the objects that follow it.
    struct Bone {
        /// From its head to its tip.
        #[port(at_least(0), measured_in("m"))]
        length: f64 = 1.0,
    }
}

kind! {
    /// Deforms the meshes that it holds by bones. Its placement is the common root of both. Bind it to start.
    struct Skin {
        /// A holder of further bones, which several skins can share.
        skeleton: Option<Object> = None,
        /// What Bind records: the id of each `bone`, its vertex `group`, and its `rest` matrix and `length`.
        #[port(unwirable())]
        bones: Vec<Binding> = Vec::new(),
        /// Whether meshes without weights get them from the bones at rest, unless they hang beneath a bone.
        #[port(unwirable())]
        automatic: bool = false,
        /// DualQuaternion keeps the volume at a joint that bends or twists.
        blending: Blending = Blending::Linear,
        /// Whether the meshes stay at rest, with their weights.
        rest_pose: bool = false,
    }
}

/// Where the weights of a mesh come from. Each has an entry for each binding.
#[derive(PartialEq)]
pub enum Weighing {
    Stored(Vec<Option<Attribute>>),
    Automatic(Mesh, DAffine3, Vec<Option<Binding>>),
}

impl Weighing {
    pub fn of(mesh: &Mesh, bindings: &[Binding], posing: &Posing) -> Self {
        let present = bindings.iter().zip(&posing.matrices).map(|(binding, matrix)| matrix.map(|_| binding));
        match posing.weighs_at {
            Some(to_skin) => Self::Automatic(mesh.clone(), to_skin, present.map(Option::<&_>::cloned).collect()),
            None => Self::Stored(present.map(|binding| mesh.group(&binding?.group).cloned()).collect()),
        }
    }

    pub fn groups(&self) -> Vec<Option<Attribute>> {
        match self {
            Self::Stored(groups) => groups.clone(),
            Self::Automatic(mesh, to_skin, bindings) => weights::by_distance(mesh, *to_skin, bindings),
        }
    }
}

impl Modify for Skin {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let (mesh, posing) = (run.realize(geometry)?, run.posing());
        let prepared = run.prepare(&mesh, Weighing::of(&mesh, &self.bones, &posing), |mesh, weighing| {
            let groups = weighing.groups();
            Ok((Influences::new(&groups, mesh.positions().len()), groups))
        })?;
        let mut posed = if self.rest_pose {
            mesh
        } else {
            Pose::new(&posing.matrices, self.blending).deform(&mesh, &prepared.0)?
        };
        for (binding, group) in self.bones.iter().zip(&prepared.1).filter(|_| posing.weighs_at.is_some()) {
            group.iter().try_for_each(|group| posed.set_attribute(&binding.group, group.clone()))?;
        }
        Ok(posed.into())
    }
}

record! {
    /// How much of one morph target is added.
    pub struct Target {
        /// Of the attribute that has its offsets.
        name: String = String::new(),
        /// What those are multiplied by.
        weight: f64 = 0.0,
    }
}

impl Target {
    /// The attribute that has its offsets for a stored `normal` or `tangent`.
    pub fn attribute_for(name: &str, stored: &str) -> String {
        format!("{name} {stored}")
    }
}

kind! {
    /// Adds stored offsets to the points, each by its weight. Put it beneath a Skin.
    struct Morph {
        /// Wire a MorphTarget here for each.
        targets: Vec<Target> = Vec::new(),
    }
}

impl Morph {
    fn add(&self, mesh: &Mesh, numbers: &mut [f32], width: usize, name_of: impl Fn(&str) -> String) {
        for Target { name, weight } in self.targets.iter().filter(|target| target.weight != 0.0) {
            let Some(offsets) = mesh.attribute(&name_of(name.trim()), 3) else { continue };
            let offsets = mesh.converted(offsets, Domain::Point);
            numbers.par_chunks_mut(width).zip(offsets.numbers().par_chunks(3)).with_min_len(8192).for_each(
                |(value, offset)| {
                    value.iter_mut().zip(offset).for_each(|(number, offset)| *number += offset * *weight as f32);
                },
            );
        }
    }
}

impl Modify for Morph {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let acts = |target: &Target| {
            target.weight != 0.0
                && geometry.distinct_meshes().any(|mesh| mesh.attribute(target.name.trim(), 3).is_some())
        };
        if !self.targets.iter().any(acts) {
            return Ok(geometry.clone());
        }
        let mesh = run.realize(geometry)?;
        let mut positions = mesh.positions().to_vec();
        self.add(&mesh, bytemuck::cast_slice_mut(&mut positions), 3, str::to_owned);
        let mut morphed = mesh.with_positions(positions)?;
        for (name, width) in [(Attribute::NORMAL, 3), (Attribute::TANGENT, 4)] {
            let Some(stored) = mesh.attribute(name, width).filter(|stored| stored.domain() == Domain::Point) else {
                continue;
            };
            let mut numbers = stored.numbers().to_vec();
            self.add(&mesh, &mut numbers, width, |target| Target::attribute_for(target, name));
            morphed.set_attribute(name, Attribute::new(Domain::Point, width, numbers))?;
        }
        Ok(morphed.into())
    }
}

kind! {
    /// One target of a Morph, with a weight that can be keyed.
    struct MorphTarget {
        /// Of a Vec3 attribute, which has each point's offset. StoreAttribute makes one.
        name: String = String::new(),
        /// What the offsets are multiplied by.
        weight: f64 = 0.0,
    } -> {
        /// For a Morph's `targets`.
        target: Target,
    }
}

impl Compute for MorphTarget {
    fn compute(self, _: &mut Moment) -> Result<Target> {
        Ok(Target { name: self.name, weight: self.weight })
    }
}

kind! {
    /// The rotations with which two bones reach a target. The lower is held by the upper, and neither is scaled.
    struct TwoBoneIk {
        /// Wire the `world` of the node to reach here.
        target: DAffine3 = DAffine3::IDENTITY,
        /// Wire the `world` of the node that the joint points toward here.
        pole: DAffine3 = DAffine3::from_translation(DVec3::Z),
        /// Wire the `world` of the upper bone's holder here, if that is moved.
        holder: DAffine3 = DAffine3::IDENTITY,
        /// The upper bone's `position`.
        #[port(measured_in("m"))]
        root: DVec3 = DVec3::ZERO,
        /// The lower bone's `position`.
        #[port(measured_in("m"))]
        joint: DVec3 = DVec3::Y,
        /// What is to reach the target, in the lower bone's space.
        #[port(measured_in("m"))]
        tip: DVec3 = DVec3::Y,
/// The axis that the joint bends about, in the upper bone's space.
upper_hinge: DVec3 = DVec3::X,
/// The same axis in the lower bone's space.
lower_hinge: DVec3 = DVec3::X,
} -> {
        /// For the upper bone's `rotation`.
        upper: DVec3,
        /// For the lower bone's `rotation`.
        lower: DVec3,
        /// Whether the target is within reach. Otherwise the bones point at it.
        reaches: bool,
    }
}

impl Compute for TwoBoneIk {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, DVec3, bool)> {
        let to_holder = invert(&self.holder).ok_or_else(|| Error::refused("`holder` is collapsed"))?;
        let [to_target, to_pole] =
            [self.target, self.pole].map(|world| to_holder.transform_point3(world.translation) - self.root);
        let (upper, lower) = (self.joint.length(), self.tip.length());
        if upper == 0.0 || lower == 0.0 {
            return Err(Error::refused("`joint` and `tip` must not be zero"));
        }
        let square_to = |axis: DVec3, hint: DVec3| {
            Some(hint.reject_from_normalized(axis))
                .filter(|side| side.length() > 1e-9 * hint.length())
                .map_or(axis.any_orthonormal_vector(), DVec3::normalize)
        };
        let (distance, ahead) =
            (to_target.length().clamp((upper - lower).abs(), upper + lower), to_target.normalize_or(DVec3::Y));
        let aside = square_to(ahead, to_pole);
        let along = ((distance * distance + upper * upper - lower * lower) / (2.0 * distance).max(f64::MIN_POSITIVE))
            .clamp(-upper, upper);
        let joint = ahead * along + aside * (upper * upper - along * along).sqrt();

        let frame = |bone: DVec3, hinge: DVec3| {
            let bone = bone.normalize();
            DMat3::from_cols(square_to(bone, hinge), bone, square_to(bone, hinge).cross(bone))
        };
        let turn = |own, hinge, wanted| frame(wanted, ahead.cross(aside)) * frame(own, hinge).transpose();
        let (first, second) =
            (turn(self.joint, self.upper_hinge, joint), turn(self.tip, self.lower_hinge, ahead * distance - joint));
        let reaches = (distance - to_target.length()).abs() <= 1e-9 * distance;
        Ok((angles(&first, DVec3::ZERO), angles(&(first.transpose() * second), DVec3::ZERO), reaches))
    }
}
