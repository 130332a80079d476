//! Inverse kinematics for two bones, in closed form by the law of cosines.
//!
//! Guarantee: a target within reach is met exactly, with the joint in the plane of the root, the target and the pole.

use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::placement::{angles, invert};
use nestwire_graph::{Compute, Error, Moment, Result, kind};

kind! {
    /// The rotations with which two bones reach a target. The lower is held by the upper, and neither is scaled.
    pub struct TwoBoneIk {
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
        let to_target = to_holder.transform_point3(self.target.translation) - self.root;
        let to_pole = to_holder.transform_point3(self.pole.translation) - self.root;
        let upper = self.joint.length();
        let lower = self.tip.length();
        if upper == 0.0 || lower == 0.0 {
            return Err(Error::refused("`joint` and `tip` must not be zero"));
        }

        let distance = to_target.length().clamp((upper - lower).abs(), upper + lower);
        let ahead = to_target.normalize_or(DVec3::Y);
        let aside = square_to(ahead, to_pole);
        let along = (distance * distance + upper * upper - lower * lower) / (2.0 * distance).max(f64::MIN_POSITIVE);
        let along = along.clamp(-upper, upper);
        let joint = ahead * along + aside * (upper * upper - along * along).sqrt();

        let turn = |own, hinge, wanted| frame(wanted, ahead.cross(aside)) * frame(own, hinge).transpose();
        let first = turn(self.joint, self.upper_hinge, joint);
        let second = turn(self.tip, self.lower_hinge, ahead * distance - joint);
        let reaches = (distance - to_target.length()).abs() <= 1e-9 * distance;
        Ok((angles(&first, DVec3::ZERO), angles(&(first.transpose() * second), DVec3::ZERO), reaches))
    }
}

/// The unit direction that is square to a unit axis, and nearest to the hint.
fn square_to(axis: DVec3, hint: DVec3) -> DVec3 {
    let side = hint.reject_from_normalized(axis);
    if side.length() > 1e-9 * hint.length() { side.normalize() } else { axis.any_orthonormal_vector() }
}

/// The rotation whose Y runs along a bone, and whose X is its hinge.
fn frame(bone: DVec3, hinge: DVec3) -> DMat3 {
    let bone = bone.normalize();
    let hinge = square_to(bone, hinge);
    DMat3::from_cols(hinge, bone, hinge.cross(bone))
}
