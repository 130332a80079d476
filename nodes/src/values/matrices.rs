//! Matrices. These serve single values and fields alike.

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3};
use nestwire_graph::field::{FieldInput, Kernel, MakeField};
use nestwire_graph::placement::{Pose, ROUNDING, angles, invert, sin_cos};
use nestwire_graph::{Compute, Error, Kind, Moment, Result, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::value_or_field::<AxisAngle>(),
        Kind::value_or_field::<ComposeMatrix>(),
        Kind::value_or_field::<DecomposeMatrix>(),
        Kind::value_or_field::<MultiplyMatrices>(),
        Kind::value_or_field::<InvertMatrix>(),
        Kind::value_or_field::<TransformPoint>(),
        Kind::value_or_field::<MatrixFromAxes>().shadowable_since(4),
        Kind::value_or_field::<MatrixAxes>().shadowable_since(4),
    ]
}

kind! {
    /// A turn about any axis through the origin.
    struct AxisAngle {
        /// Its length does not matter. Where a field of it is zero, nothing turns.
        axis: FieldInput<DVec3> = FieldInput::all(DVec3::Y),
        /// Counter-clockwise, as seen from the tip of the axis.
        #[port(measured_in("°"))]
        angle: FieldInput<f64> = FieldInput::all(0.0),
    } -> {
        /// As degrees about X, then Y, then Z, for a `rotation` input.
        rotation: DVec3,
        /// As a matrix.
        matrix: DAffine3,
    }
}

fn about_axis(unit_axis: DVec3, degrees: f64) -> (DVec3, DAffine3) {
    let (sin, cos) = sin_cos(degrees);
    let turn = |v: DVec3| v * cos + unit_axis.cross(v) * sin + unit_axis * unit_axis.dot(v) * (1.0 - cos);
    let matrix = DMat3::from_cols(turn(DVec3::X), turn(DVec3::Y), turn(DVec3::Z));
    (angles(&matrix, unit_axis * degrees), DAffine3::from_mat3(matrix))
}

impl Compute for AxisAngle {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, DAffine3)> {
        let axis = self.axis.value()?.try_normalize().ok_or_else(|| Error::refused("`axis` has no direction"))?;
        Ok(about_axis(axis, self.angle.value()?))
    }
}

impl MakeField for AxisAngle {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let axes = chunk.read(&self.axis);
            let degrees = chunk.read(&self.angle);
            outputs.fill(|at| {
                let Some(axis) = axes.get(at).as_dvec3().try_normalize() else {
                    return (Vec3::ZERO, Affine3A::IDENTITY);
                };
                let (rotation, matrix) = about_axis(axis, degrees.get(at).into());
                (rotation.as_vec3(), matrix.as_affine3a())
            });
        }))
    }
}

kind! {
    /// The matrix that scales, then turns, then moves.
    struct ComposeMatrix {
        /// The translation.
        #[port(measured_in("m"))]
        position: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// About X, then Y, then Z.
        #[port(measured_in("°"))]
        rotation: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Along each axis.
        scale: FieldInput<DVec3> = FieldInput::all(DVec3::ONE),
    } -> {
        /// The matrix.
        matrix: DAffine3,
    }
}

impl Compute for ComposeMatrix {
    fn compute(self, _: &mut Moment) -> Result<DAffine3> {
        Ok(Pose { position: self.position.value()?, rotation: self.rotation.value()?, scale: self.scale.value()? }
            .matrix())
    }
}

impl MakeField for ComposeMatrix {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let columns = [&self.position, &self.rotation, &self.scale].map(|input| chunk.read(input));
            outputs.fill(|at| {
                let [position, rotation, scale] = columns.each_ref().map(|column| column.get(at).as_dvec3());
                Pose { position, rotation, scale }.matrix().as_affine3a()
            });
        }))
    }
}

kind! {
    /// The position, rotation and scale of a matrix. Shear is left out, with a warning.
    struct DecomposeMatrix {
        /// The matrix.
        matrix: FieldInput<DAffine3> = FieldInput::all(DAffine3::IDENTITY),
    } -> {
        /// Where it takes the origin.
        position: DVec3,
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
        /// Negative on one axis if the matrix mirrors.
        scale: DVec3,
    }
}

const SHEAR_WARNING: &str = "the matrix has shear, which position, rotation and scale leave out";

/// The pose that comes nearest to a matrix, and the share of its size that it is off by.
pub fn decomposed(matrix: &DAffine3) -> (Pose, f64) {
    if let Some(pose) = Pose::IDENTITY.nearest_giving(matrix, ROUNDING) {
        return (pose, 0.0);
    }
    let DAffine3 { matrix3: DMat3 { x_axis, y_axis, z_axis }, translation } = *matrix;
    let x = x_axis.normalize_or(y_axis.cross(z_axis).normalize_or(DVec3::X));
    let y = y_axis.reject_from_normalized(x).normalize_or(z_axis.cross(x).normalize_or(x.any_orthonormal_vector()));
    let scale = DVec3::new(x_axis.dot(x), y_axis.dot(y), z_axis.dot(x.cross(y)));
    let pose =
        Pose { position: translation, rotation: angles(&DMat3::from_cols(x, y, x.cross(y)), DVec3::ZERO), scale };
    let error = (pose.matrix().matrix3 - matrix.matrix3).to_cols_array().map(f64::abs).into_iter().fold(0.0, f64::max);
    (pose, error / scale.abs().max_element().max(f64::MIN_POSITIVE))
}

impl Compute for DecomposeMatrix {
    fn compute(self, moment: &mut Moment) -> Result<(DVec3, DVec3, DVec3)> {
        let (pose, shear) = decomposed(&self.matrix.value()?);
        if shear > 1e-9 {
            moment.warn(SHEAR_WARNING);
        }
        Ok((pose.position, pose.rotation, pose.scale))
    }
}

impl MakeField for DecomposeMatrix {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let matrix_at = chunk.read_matrices(&self.matrix);
            outputs.fill(|at| {
                let (pose, shear) = decomposed(&matrix_at(at).as_daffine3());
                if shear > 1e-4 {
                    chunk.elements().warn(SHEAR_WARNING);
                }
                (pose.position.as_vec3(), pose.rotation.as_vec3(), pose.scale.as_vec3())
            });
        }))
    }
}

kind! {
    /// The product `a · b`, which does `b` first.
    struct MultiplyMatrices {
        /// Done last.
        a: FieldInput<DAffine3> = FieldInput::all(DAffine3::IDENTITY),
        /// Done first.
        b: FieldInput<DAffine3> = FieldInput::all(DAffine3::IDENTITY),
    } -> {
        /// The product.
        matrix: DAffine3,
    }
}

impl Compute for MultiplyMatrices {
    fn compute(self, _: &mut Moment) -> Result<DAffine3> {
        Ok(self.a.value()? * self.b.value()?)
    }
}

impl MakeField for MultiplyMatrices {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let [a, b] = [&self.a, &self.b].map(|input| chunk.read_matrices(input));
            outputs.fill(|at| a(at) * b(at));
        }))
    }
}

kind! {
    /// The matrix that undoes another.
    struct InvertMatrix {
        /// The matrix to undo.
        matrix: FieldInput<DAffine3> = FieldInput::all(DAffine3::IDENTITY),
    } -> {
        /// Its inverse.
        inverse: DAffine3,
    }
}

impl Compute for InvertMatrix {
    fn compute(self, _: &mut Moment) -> Result<DAffine3> {
        invert(&self.matrix.value()?).ok_or_else(|| Error::refused("the matrix is collapsed, and has no inverse"))
    }
}

impl MakeField for InvertMatrix {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let matrix_at = chunk.read_matrices(&self.matrix);
            // What is no number fails the modifier that would keep it.
            outputs.fill(|at| invert(&matrix_at(at).as_daffine3()).map_or(Affine3A::NAN, |own| own.as_affine3a()));
        }))
    }
}

kind! {
    /// Carries a point through a matrix.
    struct TransformPoint {
        /// The matrix.
        matrix: FieldInput<DAffine3> = FieldInput::all(DAffine3::IDENTITY),
        /// The point.
        point: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// Where the point goes.
        position: DVec3,
        /// The same without the translation, as for a direction.
        direction: DVec3,
    }
}

impl Compute for TransformPoint {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, DVec3)> {
        let matrix = self.matrix.value()?;
        let point = self.point.value()?;
        Ok((matrix.transform_point3(point), matrix.transform_vector3(point)))
    }
}

impl MakeField for TransformPoint {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let matrix_at = chunk.read_matrices(&self.matrix);
            let points = chunk.read(&self.point);
            outputs.fill(|at| {
                let matrix = matrix_at(at);
                (matrix.transform_point3(points.get(at)), matrix.transform_vector3(points.get(at)))
            });
        }))
    }
}

kind! {
    /// The matrix that takes the three axes and the origin to these.
    struct MatrixFromAxes {
        /// What X becomes.
        x: FieldInput<DVec3> = FieldInput::all(DVec3::X),
        /// What Y becomes.
        y: FieldInput<DVec3> = FieldInput::all(DVec3::Y),
        /// What Z becomes.
        z: FieldInput<DVec3> = FieldInput::all(DVec3::Z),
        /// The translation.
        #[port(measured_in("m"))]
        origin: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// The matrix.
        matrix: DAffine3,
    }
}

impl Compute for MatrixFromAxes {
    fn compute(self, _: &mut Moment) -> Result<DAffine3> {
        Ok(DAffine3::from_cols(self.x.value()?, self.y.value()?, self.z.value()?, self.origin.value()?))
    }
}

impl MakeField for MatrixFromAxes {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let columns = [&self.x, &self.y, &self.z, &self.origin].map(|input| chunk.read(input));
            outputs.fill(|at| Affine3A::from_cols_array_2d(&columns.each_ref().map(|column| column.get(at).into())));
        }))
    }
}

kind! {
    /// What a matrix makes of the three axes and the origin.
    struct MatrixAxes {
        /// The matrix.
        matrix: FieldInput<DAffine3> = FieldInput::all(DAffine3::IDENTITY),
    } -> {
        /// What X becomes.
        x: DVec3,
        /// What Y becomes.
        y: DVec3,
        /// What Z becomes.
        z: DVec3,
        /// The translation.
        origin: DVec3,
        /// What it multiplies volumes by. It is negative if it mirrors.
        determinant: f64,
        /// The matrix with the rows of its axes as columns, and no translation.
        transposed: DAffine3,
    }
}

impl Compute for MatrixAxes {
    fn compute(self, _: &mut Moment) -> Result<Self::Outputs> {
        let DAffine3 { matrix3: axes, translation } = self.matrix.value()?;
        let transposed = DAffine3::from_mat3(axes.transpose());
        Ok((axes.x_axis, axes.y_axis, axes.z_axis, translation, axes.determinant(), transposed))
    }
}

impl MakeField for MatrixAxes {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let matrix_at = chunk.read_matrices(&self.matrix);
            outputs.fill(|at| {
                let matrix = matrix_at(at);
                let [x, y, z, origin] = matrix.to_cols_array_2d().map(Vec3::from);
                let transposed = Affine3A::from_mat3(matrix.matrix3.transpose().into());
                (x, y, z, origin, matrix.matrix3.determinant(), transposed)
            });
        }))
    }
}
