//! Rotations, which are degrees about X, then Y, then Z. These serve single values and fields alike.

use glam::{DMat3, DQuat, DVec3};
use nestwire_graph::field::{FieldInput, Kernel, MakeField};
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

fn rotated([vector, rotation, center]: [DVec3; 3]) -> DVec3 {
    center + turn_of(rotation) * (vector - center)
}

impl Compute for RotateVector {
    fn compute(self, _: &mut Moment) -> Result<DVec3> {
        Ok(rotated([self.vector.value()?, self.rotation.value()?, self.center.value()?]))
    }
}

impl MakeField for RotateVector {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let columns = [&self.vector, &self.rotation, &self.center].map(|input| chunk.read(input));
            outputs.fill(|at| rotated(columns.each_ref().map(|column| column.get(at).as_dvec3())).as_vec3());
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
    fn of(self, a: DVec3, b: DVec3, factor: f64) -> (DVec3, DVec3, f64, DVec3, f64) {
        let [a, b] = [a, b].map(turn_of);
        let turn = match self {
            Self::Then => b * a,
            Self::Within => a * b,
            Self::Between => b * a.transpose(),
            Self::Invert => a.transpose(),
            Self::Mix => DMat3::from_quat(DQuat::from_mat3(&a).slerp(DQuat::from_mat3(&b), factor)),
        };
        let quaternion = DQuat::from_mat3(&turn);
        let quaternion = if quaternion.w < 0.0 { -quaternion } else { quaternion };
        let xyz = quaternion.xyz() + 0.0;
        let angle = 2.0 * xyz.length().atan2(quaternion.w).to_degrees();
        (angles(&turn, DVec3::ZERO), xyz.normalize_or(DVec3::Y), angle, xyz, quaternion.w)
    }
}

impl Compute for RotationMath {
    fn compute(self, _: &mut Moment) -> Result<Self::Outputs> {
        Ok(self.op.of(self.a.value()?, self.b.value()?, self.factor.value()?))
    }
}

impl MakeField for RotationMath {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let [a, b] = [&self.a, &self.b].map(|input| chunk.read(input));
            let factors = chunk.read(&self.factor);
            outputs.fill(|at| {
                let (rotation, axis, angle, xyz, w) =
                    self.op.of(a.get(at).as_dvec3(), b.get(at).as_dvec3(), factors.get(at).into());
                (rotation.as_vec3(), axis.as_vec3(), angle as f32, xyz.as_vec3(), w as f32)
            });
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

fn rotation_of(xyz: DVec3, w: f64) -> DVec3 {
    let unit = xyz.extend(w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    angles(&DMat3::from_quat(unit), DVec3::ZERO)
}

impl Compute for Quaternion {
    fn compute(self, _: &mut Moment) -> Result<DVec3> {
        Ok(rotation_of(self.xyz.value()?, self.w.value()?))
    }
}

impl MakeField for Quaternion {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let vectors = chunk.read(&self.xyz);
            let reals = chunk.read(&self.w);
            outputs.fill(|at| rotation_of(vectors.get(at).as_dvec3(), reals.get(at).into()).as_vec3());
        }))
    }
}
