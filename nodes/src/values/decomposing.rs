//! From matrices to positions, rotations and scales, by Gram and Schmidt's method. Shear is left out, and measured.

use super::turns::{Turns, write_at};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{LANE, Lane};
use nestwire_graph::placement::{Pose, ROUNDING, angles};

/// The pose that comes nearest to a matrix, and the share of its size that it is off by.
pub fn decomposed(matrix: &DAffine3) -> (Pose, f64) {
    if let Some(pose) = Pose::IDENTITY.nearest_giving(matrix, ROUNDING) {
        return (pose, 0.0);
    }
    let DMat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    let x = x_axis.try_normalize().unwrap_or_else(|| y_axis.cross(z_axis).normalize_or(DVec3::X));
    let square = y_axis.reject_from_normalized(x).try_normalize();
    let y = square.unwrap_or_else(|| z_axis.cross(x).normalize_or(x.any_orthonormal_vector()));
    let turn = DMat3::from_cols(x, y, x.cross(y));
    let (scale, shear) = scale_and_shear(&matrix.matrix3, &turn);
    (Pose { position: matrix.translation, rotation: angles(&turn, DVec3::ZERO), scale }, shear)
}

/// The scale of some axes along those of a turn, and the share of their size that is left over.
#[inline(always)]
fn scale_and_shear(axes: &DMat3, turn: &DMat3) -> (DVec3, f64) {
    let scale = DVec3::new(axes.x_axis.dot(turn.x_axis), axes.y_axis.dot(turn.y_axis), axes.z_axis.dot(turn.z_axis));
    let errors = (turn.x_axis * scale.x - axes.x_axis)
        .abs()
        .max((turn.y_axis * scale.y - axes.y_axis).abs())
        .max((turn.z_axis * scale.z - axes.z_axis).abs());
    (scale, errors.max_element() / scale.abs().max_element().max(f64::MIN_POSITIVE))
}

/// A lane of matrices that have been [decomposed], in single precision.
pub struct Decomposed {
    rotations: [Lane; 3],
    scales: [Lane; 3],
    pub has_shear: bool,
}

impl Decomposed {
    pub fn of(count: usize, matrix_at: impl Fn(usize) -> DAffine3) -> Self {
        let mut parts = Self { rotations: [[0.0; LANE]; 3], scales: [[0.0; LANE]; 3], has_shear: false };
        if count > 0 {
            parts.take_apart(count.min(LANE), Turns::from_fn(count, |at| matrix_at(at).matrix3));
        }
        parts
    }

    fn take_apart(&mut self, count: usize, axes: Turns) {
        let (turns, mut shears, are_plain) = without_shear(&axes, &mut self.scales);
        self.rotations = turns.angles(count, |_| DVec3::ZERO);
        for at in (0..count).filter(|&at| !are_plain[at]) {
            let (pose, shear) = decomposed(&DAffine3::from_mat3(axes.get(at)));
            write_at(&mut self.rotations, at, pose.rotation.as_vec3().to_array());
            write_at(&mut self.scales, at, pose.scale.as_vec3().to_array());
            shears[at] = shear;
        }
        self.has_shear = shears[..count].iter().any(|&shear| shear > 1e-4);
    }

    pub fn rotation(&self, at: usize) -> Vec3 {
        Vec3::from(self.rotations.each_ref().map(|lane| lane[at]))
    }

    pub fn scale(&self, at: usize) -> Vec3 {
        Vec3::from(self.scales.each_ref().map(|lane| lane[at]))
    }
}

/// Each turn and each shear, and whether those hold. They do not where axes mirror or collapse: that takes a search.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn without_shear(all_axes: &Turns, scales: &mut [Lane; 3]) -> (Turns, [f64; LANE], [bool; LANE]) {
    let mut turns = Turns::default();
    let mut shears = [0.0; LANE];
    let mut are_plain = [false; LANE];
    for at in 0..LANE {
        let axes = all_axes.get(at);
        let x = axes.x_axis.normalize();
        let y = axes.y_axis.reject_from_normalized(x).normalize();
        let turn = DMat3::from_cols(x, y, x.cross(y));
        let (scale, shear) = scale_and_shear(&axes, &turn);
        turns.set(at, turn);
        write_at(scales, at, scale.as_vec3().to_array());
        shears[at] = shear;
        are_plain[at] = (axes.determinant() > 0.0) & (scale.x > 0.0) & (scale.y > 0.0);
    }
    (turns, shears, are_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lane_is_taken_apart_as_each_matrix_is_alone() {
        let scales = [[1.0, 2.0, 3.0], [1.0, -2.0, 3.0], [0.0, 1.0, 1.0], [2.0, 0.0, 0.0], [-1.0, -1.0, 0.5]];
        let turned = |at: usize| Pose { rotation: DVec3::new(7.0, 3.0, 11.0) * at as f64, ..Pose::IDENTITY }.matrix();
        let matrix_at = |at: usize| turned(at) * DAffine3::from_scale(scales[at % scales.len()].into());
        let parts = Decomposed::of(25, matrix_at);
        assert!(!parts.has_shear);
        for at in 0..25 {
            let pose = decomposed(&matrix_at(at)).0;
            assert!(parts.rotation(at).abs_diff_eq(pose.rotation.as_vec3(), 1e-4), "{at}");
            assert!(parts.scale(at).abs_diff_eq(pose.scale.as_vec3(), 1e-6), "{at}");
        }
        assert!(Decomposed::of(2, |at| matrix_at(0) * turned(at)).has_shear);
    }
}
