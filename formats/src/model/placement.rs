//! From the matrices and quaternions of files to the inputs that place a node.

use super::{Model, ModelNode};
use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};
use nestwire_graph::placement::{Pose, angles};

/// What turns a model with Z up so that Y is.
pub const Z_TO_Y: DVec3 = DVec3::new(-90.0, 0.0, 0.0);

/// The name of the Group that does so for a file which says that it has Z up.
pub const Z_UP: &str = "z_up";

impl Model {
    pub fn add_z_up(&mut self) -> usize {
        self.add(ModelNode::new("Group", Z_UP).with("rotation", Z_TO_Y))
    }
}

/// From X, Y, Z and W, of any length.
pub fn quaternion(numbers: [f64; 4]) -> DQuat {
    DVec4::from(numbers).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

pub fn quaternion_of(degrees: DVec3) -> DQuat {
    DQuat::from_mat3(&Pose { rotation: degrees, ..Pose::IDENTITY }.matrix().matrix3)
}

pub fn pose(position: DVec3, turn: DQuat, scale: DVec3) -> Pose {
    Pose { position, rotation: angles(&DMat3::from_quat(turn), DVec3::ZERO), scale }
}

/// The pose nearest to another that gives a matrix, unless that shears or is collapsed.
pub fn pose_of(matrix: &DAffine3, near: &Pose) -> Option<Pose> {
    /// Single precision leaves this much shear in a matrix that was meant to have none.
    const SHEAR_OF_ROUNDING: f64 = 1e-6;
    near.nearest_giving(matrix, SHEAR_OF_ROUNDING)
}

impl ModelNode {
    pub fn set_pose(&mut self, pose: &Pose) {
        /// Single precision turns 90° into 89.999997°.
        const DEGREES_OF_ROUNDING: f64 = 2e-5;
        let rounded = |angle: f64| {
            let is_whole = (angle - angle.round()).abs() < DEGREES_OF_ROUNDING;
            if is_whole { angle.round() + 0.0 } else { angle }
        };
        self.set("position", pose.position);
        self.set("rotation", pose.rotation.map(rounded));
        self.set("scale", pose.scale);
    }

    pub fn set_matrix(&mut self, matrix: &DAffine3) {
        match pose_of(matrix, &Pose::IDENTITY) {
            Some(pose) => self.set_pose(&pose),
            None => self.set("offset", *matrix),
        }
    }

    pub fn placed(mut self, matrix: &DAffine3) -> Self {
        self.set_matrix(matrix);
        self
    }
}
