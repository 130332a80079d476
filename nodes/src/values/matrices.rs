//! Rotations and matrices.

use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::placement::{Pose, ROUNDING, angles, invert, sin_cos};
use nestwire_graph::{Compute, Error, Kind, Moment, Result, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::value::<AxisAngle>(),
        Kind::value::<ComposeMatrix>(),
        Kind::value::<DecomposeMatrix>(),
        Kind::value::<MultiplyMatrices>(),
        Kind::value::<InvertMatrix>(),
        Kind::value::<TransformPoint>(),
    ]
}

kind! {
    /// A turn about any axis through the origin.
    struct AxisAngle {
        /// Its length does not matter.
        axis: DVec3 = DVec3::Y,
        /// Counter-clockwise, as seen from the tip of the axis.
        #[port(measured_in("°"))]
        angle: f64 = 0.0,
    } -> {
        /// As degrees about X, then Y, then Z, for a `rotation` input.
        rotation: DVec3,
        /// As a matrix.
        matrix: DAffine3,
    }
}

impl Compute for AxisAngle {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, DAffine3)> {
        let axis = self.axis.try_normalize().ok_or_else(|| Error::refused("`axis` has no direction"))?;
        let (sin, cos) = sin_cos(self.angle);
        let turn = |v: DVec3| v * cos + axis.cross(v) * sin + axis * axis.dot(v) * (1.0 - cos);
        let matrix = DMat3::from_cols(turn(DVec3::X), turn(DVec3::Y), turn(DVec3::Z));
        Ok((angles(&matrix, axis * self.angle), DAffine3::from_mat3(matrix)))
    }
}

kind! {
    /// The matrix that scales, then turns, then moves.
    struct ComposeMatrix {
        /// The translation.
        #[port(measured_in("m"))]
        position: DVec3 = DVec3::ZERO,
        /// About X, then Y, then Z.
        #[port(measured_in("°"))]
        rotation: DVec3 = DVec3::ZERO,
        /// Along each axis.
        scale: DVec3 = DVec3::ONE,
    } -> {
        /// The matrix.
        matrix: DAffine3,
    }
}

impl Compute for ComposeMatrix {
    fn compute(self, _: &mut Moment) -> Result<DAffine3> {
        Ok(Pose { position: self.position, rotation: self.rotation, scale: self.scale }.matrix())
    }
}

kind! {
    /// The position, rotation and scale of a matrix. Shear is left out, with a warning.
    struct DecomposeMatrix {
        /// The matrix.
        matrix: DAffine3 = DAffine3::IDENTITY,
    } -> {
        /// Where it takes the origin.
        position: DVec3,
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
        /// Negative on one axis if the matrix mirrors.
        scale: DVec3,
    }
}

impl Compute for DecomposeMatrix {
    fn compute(self, moment: &mut Moment) -> Result<(DVec3, DVec3, DVec3)> {
        let DAffine3 { matrix3: DMat3 { x_axis, y_axis, z_axis }, translation } = self.matrix;
        let pose = Pose::IDENTITY.nearest_giving(&self.matrix, ROUNDING).unwrap_or_else(|| {
            let x = x_axis.normalize_or(y_axis.cross(z_axis).normalize_or(DVec3::X));
            let y =
                y_axis.reject_from_normalized(x).normalize_or(z_axis.cross(x).normalize_or(x.any_orthonormal_vector()));
            let scale = DVec3::new(x_axis.dot(x), y_axis.dot(y), z_axis.dot(x.cross(y)));
            let pose = Pose {
                position: translation,
                rotation: angles(&DMat3::from_cols(x, y, x.cross(y)), DVec3::ZERO),
                scale,
            };
            if !pose.matrix().abs_diff_eq(self.matrix, 1e-9 * scale.abs().max_element()) {
                moment.warn("the matrix has shear, which position, rotation and scale leave out");
            }
            pose
        });
        Ok((pose.position, pose.rotation, pose.scale))
    }
}

kind! {
    /// The product `a · b`, which does `b` first.
    struct MultiplyMatrices {
        /// Done last.
        a: DAffine3 = DAffine3::IDENTITY,
        /// Done first.
        b: DAffine3 = DAffine3::IDENTITY,
    } -> {
        /// The product.
        matrix: DAffine3,
    }
}

impl Compute for MultiplyMatrices {
    fn compute(self, _: &mut Moment) -> Result<DAffine3> {
        Ok(self.a * self.b)
    }
}

kind! {
    /// The matrix that undoes another.
    struct InvertMatrix {
        /// The matrix to undo.
        matrix: DAffine3 = DAffine3::IDENTITY,
    } -> {
        /// Its inverse.
        inverse: DAffine3,
    }
}

impl Compute for InvertMatrix {
    fn compute(self, _: &mut Moment) -> Result<DAffine3> {
        invert(&self.matrix).ok_or_else(|| Error::refused("the matrix is collapsed, and has no inverse"))
    }
}

kind! {
    /// Carries a point through a matrix.
    struct TransformPoint {
        /// The matrix.
        matrix: DAffine3 = DAffine3::IDENTITY,
        /// The point.
        point: DVec3 = DVec3::ZERO,
    } -> {
        /// Where the point goes.
        position: DVec3,
        /// The same without the translation, as for a direction.
        direction: DVec3,
    }
}

impl Compute for TransformPoint {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, DVec3)> {
        Ok((self.matrix.transform_point3(self.point), self.matrix.transform_vector3(self.point)))
    }
}
