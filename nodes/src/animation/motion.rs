//! What makes things move: keys, and turning toward a target.

use crate::animation::curve::{Curve, Key, Repeat};
use crate::formula::expression;
use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::placement::{angles, invert};
use nestwire_graph::{Chosen, Compute, Error, Kind, Moment, Result, TypeName, builtin, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::keyed::<Keyframes>(), expression::kind(), Kind::value::<LookAt>()]
}

kind! {
    /// A value that changes over time, by keys.
    struct Keyframes {
        /// What it gives: a Float, an Int, a Bool, a Vec2, a Vec3 or a Color.
        #[port(offering(&["Bool", "Int", "Float", "Vec2", "Vec3", "Color"]))]
        value_type as "type": TypeName = TypeName::Float,
        /// Each has a `frame`, a `value` in numbers, and the `interpolation` up to the next: Step, Linear or Cubic.
        /// A Cubic key may give a `slope_in` and a `slope_out`, per frame.
        #[port(unwirable())]
        keys: Vec<Key> = Vec::new(),
        /// Whether a Vec3 is a rotation, which turns from key to key the short way.
        #[port(unwirable())]
        short_way: bool = false,
        /// Before the first key and after the last. Continue repeats the change, as a wheel needs.
        repeat: Repeat = Repeat::Hold,
        /// Multiplies the frame.
        speed: f64 = 1.0,
        /// Delays the keys by this many of their frames.
        shift: f64 = 0.0,
    } -> {
        /// The value at the current frame.
        value: Chosen,
    }
}

impl Compute for Keyframes {
    fn compute(self, moment: &mut Moment) -> Result<Chosen> {
        let curve = Curve::new(self.value_type.into(), self.keys, self.short_way, self.repeat)?;
        let now = if curve.keys().len() > 1 && self.speed != 0.0 { moment.frame() } else { 0.0 };
        Ok(Chosen(curve.value_at(now * self.speed - self.shift)))
    }
}

choice! {
    enum Forward { X, Y, Z, MinusX, MinusY, MinusZ }
}

kind! {
    /// The rotation that turns an object toward a target.
    struct LookAt {
        /// Where the object stands in its holder.
        #[port(measured_in("m"))]
        eye: DVec3 = DVec3::ZERO,
        /// The point to face.
        #[port(measured_in("m"))]
        target: DVec3 = DVec3::NEG_Z,
        /// The space that `target` is in. Wire a node's `world` here to follow that node.
        target_space: DAffine3 = DAffine3::IDENTITY,
        /// Wire the `world` of the object's holder here, if that is moved.
        holder: DAffine3 = DAffine3::IDENTITY,
        /// The object's own axis that faces the target. Cameras and lights face MinusZ.
        forward: Forward = Forward::MinusZ,
        /// Where in the world the object's Y leans; its Z, if Y faces the target.
        up: DVec3 = DVec3::Y,
    } -> {
        /// For the object's `rotation`.
        rotation: DVec3,
        /// `eye` again, for the object's `position`.
        position: DVec3,
    }
}

impl Compute for LookAt {
    fn compute(self, moment: &mut Moment) -> Result<(DVec3, DVec3)> {
        let to_holder = invert(&self.holder).ok_or_else(|| Error::refused("`holder` is collapsed"))?;
        let target = (to_holder * self.target_space).transform_point3(self.target);
        let Some(ahead) = (target - self.eye).try_normalize() else {
            moment.warn("the eye is on the target, so it does not turn");
            return Ok((DVec3::ZERO, self.eye));
        };
        let frame = |ahead: DVec3, up: DVec3| {
            // Straight up or down, the top is where it would be just before.
            let fallback = if ahead.z.abs() < 0.9 { DVec3::Z * ahead.y.signum() } else { DVec3::Y };
            let side = ahead.cross(up.normalize_or_zero());
            let side = if side.length() > 1e-12 { side.normalize() } else { ahead.cross(fallback).normalize() };
            DMat3::from_cols(ahead, side.cross(ahead), side)
        };
        let own = match self.forward {
            Forward::X => frame(DVec3::X, DVec3::Y),
            Forward::Y => frame(DVec3::Y, DVec3::Z),
            Forward::Z => frame(DVec3::Z, DVec3::Y),
            Forward::MinusX => frame(DVec3::NEG_X, DVec3::Y),
            Forward::MinusY => frame(DVec3::NEG_Y, DVec3::Z),
            Forward::MinusZ => frame(DVec3::NEG_Z, DVec3::Y),
        };
        let turn = frame(ahead, to_holder.transform_vector3(self.up)) * own.transpose();
        Ok((angles(&turn, DVec3::ZERO), self.eye))
    }
}
