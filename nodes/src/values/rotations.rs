//! Rotations, which are degrees about X, then Y, then Z. These serve single values and fields alike.

use super::turns::{Turns, turned_vectors, vector_at};
use glam::{DMat3, DQuat, DVec3, DVec4, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Kernel, Lane, MakeField};
use nestwire_graph::placement::{Pose, angles};
use nestwire_graph::{Compute, Kind, Moment, Result, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::value_or_field::<RotateVector>(),
        Kind::value_or_field::<RotationMath>(),
        Kind::value_or_field::<Quaternion>(),
    ]
}

fn turn_of(rotation: DVec3) -> DMat3 {
    Pose { rotation, ..Pose::IDENTITY }.matrix().matrix3
}

kind! {
    /// Turns a vector, or a point about a centre.
    struct RotateVector {
        /// What to turn.
        vector: FieldInput<DVec3> = FieldInput::all(DVec3::X),
        /// About X, then Y, then Z.
        #[port(measured_in("°"))]
        rotation: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// What stays where it is.
        #[port(measured_in("m"))]
        center: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// The turned vector.
        rotated: DVec3,
    }
}

impl Compute for RotateVector {
    fn compute(self, _: &mut Moment) -> Result<DVec3> {
        let center = self.center.value()?;
        Ok(center + turn_of(self.rotation.value()?) * (self.vector.value()? - center))
    }
}

impl MakeField for RotateVector {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let columns = [&self.vector, &self.rotation, &self.center].map(|input| chunk.read(input).lanes());
            outputs.lanes().copy_from_slice(&turned_vectors(&columns));
        }))
    }
}

choice! {
    enum RotationOp { Then, Within, Between, Invert, Mix }
}

kind! {
    /// Works with rotations as turns, which adding their angles does not.
    struct RotationMath {
        /// Then is `a` and after it `b`. Within is `b` about the axes that `a` has turned. Between is what turns `a`
        /// to `b`. Invert undoes `a`. Mix goes from `a` to `b` the shortest way.
        op: RotationOp = RotationOp::Then,
        /// The first.
        #[port(measured_in("°"))]
        a: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// The second.
        #[port(measured_in("°"))]
        b: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// For Mix, from 0 for `a` to 1 for `b`.
        factor: FieldInput<f64> = FieldInput::all(0.5),
    } -> {
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
        /// The unit axis that it turns about.
        axis: DVec3,
        /// The degrees about that, from 0 to 180.
        angle: f64,
        /// The vector part of its quaternion.
        xyz: DVec3,
        /// The real part of that.
        w: f64,
    }
}

impl RotationOp {
    #[inline(always)]
    fn of(self, a: DMat3, b: DMat3, factor: f64) -> DMat3 {
        match self {
            Self::Then => b * a,
            Self::Within => a * b,
            Self::Between => b * a.transpose(),
            Self::Invert => a.transpose(),
            Self::Mix => a * DMat3::from_quat(DQuat::IDENTITY.slerp(shortest_way(&(a.transpose() * b)), factor)),
        }
    }
}

/// Of half a turn both ways are as short, and rounding must not choose: its axis then starts with a positive number.
fn shortest_way(turn: &DMat3) -> DQuat {
    let quaternion = DQuat::from_mat3(turn);
    let parts = [quaternion.w, quaternion.x, quaternion.y, quaternion.z];
    let sign = parts.into_iter().find(|part| part.abs() > 1e-9).map_or(1.0, f64::signum);
    DQuat::from_vec4((sign * quaternion.xyz()).extend(quaternion.w.abs()))
}

/// The axis and the angle of a turn, and the two parts of its quaternion.
fn other_forms(turn: &DMat3) -> (DVec3, f64, DVec3, f64) {
    let quaternion = shortest_way(turn);
    let xyz = quaternion.xyz() + 0.0;
    let angle = 2.0 * xyz.length().atan2(quaternion.w).to_degrees();
    (xyz.normalize_or(DVec3::Y), angle, xyz, quaternion.w)
}

impl Compute for RotationMath {
    fn compute(self, _: &mut Moment) -> Result<Self::Outputs> {
        let turn = self.op.of(turn_of(self.a.value()?), turn_of(self.b.value()?), self.factor.value()?);
        let (axis, angle, xyz, w) = other_forms(&turn);
        Ok((angles(&turn, DVec3::ZERO), axis, angle, xyz, w))
    }
}

impl MakeField for RotationMath {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let count = chunk.range().len();
            let a = Turns::of_angles(&chunk.read(&self.a).lanes());
            let b = Turns::of_angles(&chunk.read(&self.b).lanes());
            let factors = chunk.read(&self.factor);
            let turns = Turns::from_fn(count, |at| self.op.of(a.get(at), b.get(at), factors.get(at).into()));
            if (1..5).any(|output| chunk.is_wanted(output)) {
                outputs.fill(|at| {
                    let (axis, angle, xyz, w) = other_forms(&turns.get(at));
                    (Vec3::ZERO, axis.as_vec3(), angle as f32, xyz.as_vec3(), w as f32)
                });
            }
            outputs.lanes()[..3].copy_from_slice(&turns.angles(count, |_| DVec3::ZERO));
        }))
    }
}

kind! {
    /// The rotation of a quaternion. Its length does not matter, and without one nothing turns.
    struct Quaternion {
        /// Its vector part.
        xyz: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Its real part.
        w: FieldInput<f64> = FieldInput::all(1.0),
    } -> {
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
    }
}

#[inline(always)]
fn turn_by(xyz: DVec3, w: f64) -> DMat3 {
    DMat3::from_quat(DQuat::from_vec4(xyz.extend(w).normalize_or(DVec4::W)))
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn turns_by(vectors: &[&Lane; 4], reals: &Lane) -> Turns {
    let mut turns = Turns::default();
    for (at, &real) in reals.iter().enumerate() {
        turns.set(at, turn_by(vector_at(vectors, at), real.into()));
    }
    turns
}

impl Compute for Quaternion {
    fn compute(self, _: &mut Moment) -> Result<DVec3> {
        Ok(angles(&turn_by(self.xyz.value()?, self.w.value()?), DVec3::ZERO))
    }
}

impl MakeField for Quaternion {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let count = chunk.range().len();
            let turns = turns_by(&chunk.read(&self.xyz).lanes(), chunk.read(&self.w).lanes()[0]);
            outputs.lanes().copy_from_slice(&turns.angles(count, |_| DVec3::ZERO));
        }))
    }
}
