//! Bones, the skins that follow them, and morph targets.

mod blend;
mod ik;
mod morph;
pub mod skinned_point;
pub mod skinning;
pub mod weights;

pub use morph::Target;

use crate::rigging::skinning::{Blending, Influences, Pose};
use glam::DAffine3;
use nestwire_graph::builtin::Invert;
use nestwire_graph::{Attribute, Binding, Geometry, Kind, Mesh, Modify, Object, Posing, Result, Run, builtin, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        builtin::bone::<Bone>(),
        builtin::invertible::<Skin>(builtin::skin::<Skin>()).working_in(60),
        builtin::invertible::<morph::Morph>(Kind::modifier::<morph::Morph>()).working_in(20),
        Kind::value::<morph::MorphTarget>(),
        Kind::value::<ik::TwoBoneIk>(),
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
        let mesh = run.realize(geometry)?;
        let posing = run.posing();
        let prepared = run.prepare(&mesh, Weighing::of(&mesh, &self.bones, &posing), |mesh, weighing| {
            let groups = weighing.groups();
            Ok((Influences::new(&groups, mesh.positions().len()), groups))
        })?;
        let (influences, groups) = &*prepared;
        let pose = Pose::new(&posing.matrices, self.blending);
        let mut posed = if self.rest_pose { mesh } else { pose.deform(&mesh, influences)? };
        // Automatic weights become the mesh's own, for the modifiers above and for exports.
        if posing.weighs_at.is_some() {
            for (binding, group) in self.bones.iter().zip(groups) {
                let Some(group) = group else { continue };
                posed.set_attribute(&binding.group, group.clone())?;
            }
        }
        Ok(posed.into())
    }
}

impl Invert for Skin {
    fn invert(self, posed: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.rest_pose {
            return Ok(posed.clone());
        }
        let mesh = run.realize(posed)?;
        let posing = run.posing();
        let influences = Influences::new(&Weighing::of(&mesh, &self.bones, &posing).groups(), mesh.positions().len());
        Ok(Pose::new(&posing.matrices, self.blending).undeform(&mesh, &influences)?.into())
    }
}
