//! Matrices. These serve single values and fields alike.

use super::decomposing::{Decomposed, decomposed};
use super::turns::{Turns, turned_axes, vector_at, write_at};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Kernel, LANE, Lane, MakeField};
use nestwire_graph::placement::{Pose, angles, invert, sin_cos};
use nestwire_graph::{Compute, Error, Kind, Moment, Result, kind, trig};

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

#[inline(always)]
fn about_axis(unit_axis: DVec3, (sin, cos): (f64, f64)) -> DMat3 {
    let turn = |v: DVec3| v * cos + unit_axis.cross(v) * sin + unit_axis * unit_axis.dot(v) * (1.0 - cos);
    DMat3::from_cols(turn(DVec3::X), turn(DVec3::Y), turn(DVec3::Z))
}

impl Compute for AxisAngle {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, DAffine3)> {
        let axis = self.axis.value()?.try_normalize().ok_or_else(|| Error::refused("`axis` has no direction"))?;
        let degrees = self.angle.value()?;
        let turn = about_axis(axis, sin_cos(degrees));
        Ok((angles(&turn, axis * degrees), DAffine3::from_mat3(turn)))
    }
}

/// Each turn, and its unit axis times its degrees. Without an axis, nothing turns.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn turns_about(axes: &[&Lane; 4], degrees: &Lane) -> (Turns, [[f64; LANE]; 3]) {
    let mut turns = Turns::default();
    let mut vectors = [[0.0; LANE]; 3];
    for (at, &degrees) in degrees.iter().enumerate() {
        let axis = vector_at(axes, at).normalize_or_zero();
        let degrees = if axis.length_squared() > 0.0 { f64::from(degrees) } else { 0.0 };
        turns.set(at, about_axis(axis, trig::sin_cos(degrees)));
        write_at(&mut vectors, at, (axis * degrees).to_array());
    }
    (turns, vectors)
}

impl MakeField for AxisAngle {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let count = chunk.range().len();
            let [axes, degrees] = [chunk.read(&self.axis).lanes(), chunk.read(&self.angle).lanes()];
            let (turns, vectors) = turns_about(&axes, degrees[0]);
            if chunk.is_wanted(1) {
                outputs.fill(|at| (Vec3::ZERO, Affine3A::from_mat3(turns.get(at).as_mat3())));
            }
            outputs.lanes()[..3]
                .copy_from_slice(&turns.angles(count, |at| vectors.each_ref().map(|lane| lane[at]).into()));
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
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let [position, rotation, scale] =
                [&self.position, &self.rotation, &self.scale].map(|input| chunk.read(input).lanes());
            let (axes, origin) = outputs.lanes().split_at_mut(9);
            axes.copy_from_slice(&turned_axes(&rotation, &scale));
            origin.iter_mut().zip(position).for_each(|(lane, given)| *lane = *given);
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
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let matrix_at = chunk.read_matrices(&self.matrix);
            let parts = Decomposed::of(chunk.range().len(), |at| matrix_at(at).as_daffine3());
            outputs.fill(|at| (Vec3::from(matrix_at(at).translation), parts.rotation(at), parts.scale(at)));
            if parts.has_shear {
                chunk.elements().warn(SHEAR_WARNING);
            }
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
