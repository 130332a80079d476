//! glTF nodes cannot shear, but two nested ones can: any matrix is a turn, then a scale and another turn.
//!
//! That is its singular value decomposition, found by one-sided Jacobi rotations. The parts give the matrix back up to
//! rounding, even if it is mirrored or collapsed.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use nestwire_graph::placement::{Pose, ROUNDING};

/// Each sweep turns the three pairs of columns. Convergence is quadratic, so this is ample for double precision.
const SWEEPS: usize = 12;

/// The rotation and scale of the outer node, and the rotation of an inner one if it takes two.
pub fn split(matrix: &DAffine3) -> (DQuat, DVec3, Option<DQuat>) {
    let quaternion = |turn: &DMat3| DQuat::from_mat3(turn).normalize();
    if let Some(pose) = Pose::IDENTITY.nearest_giving(matrix, ROUNDING) {
        return (quaternion(&Pose { scale: DVec3::ONE, ..pose }.matrix().matrix3), pose.scale, None);
    }
    let (columns, inner) = square_up(&matrix.matrix3);
    // Starting from the longest axis leaves any collapsed ones to be made up.
    let mut longest_first = [0, 1, 2];
    longest_first.sort_by(|&a, &b| columns[b].length_squared().total_cmp(&columns[a].length_squared()));
    let [first, second, third] = longest_first;
    let mut axes = [DVec3::ZERO; 3];
    axes[first] = columns[first].normalize_or(DVec3::AXES[first]);
    let is_collapsed = columns[second].length() <= 1e-14 * columns[first].length();
    axes[second] = if is_collapsed {
        axes[first].any_orthonormal_vector()
    } else {
        columns[second].reject_from_normalized(axes[first]).normalize()
    };
    axes[third] = axes[(third + 1) % 3].cross(axes[(third + 2) % 3]);
    let scale = DVec3::from([0, 1, 2].map(|axis| columns[axis].dot(axes[axis])));
    let inner = if inner == DMat3::IDENTITY { None } else { Some(quaternion(&inner.transpose())) };
    (quaternion(&DMat3::from_cols(axes[0], axes[1], axes[2])), scale, inner)
}

/// One-sided Jacobi: the columns of `matrix · turn`, which are square to each other, and that turn.
fn square_up(matrix: &DMat3) -> ([DVec3; 3], DMat3) {
    let mut columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let mut turn = DVec3::AXES;
    for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * SWEEPS) {
        let overlap = columns[a].dot(columns[b]);
        if overlap.abs() > 1e-15 * columns[a].length() * columns[b].length() {
            let (sin, cos) =
                (0.5 * (2.0 * overlap / (columns[a].length_squared() - columns[b].length_squared())).atan()).sin_cos();
            for pair in [&mut columns, &mut turn] {
                (pair[a], pair[b]) = (cos * pair[a] + sin * pair[b], cos * pair[b] - sin * pair[a]);
            }
        }
    }
    (columns, DMat3::from_cols(turn[0], turn[1], turn[2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_nodes_give_any_matrix() {
        let matrices = [
            [1.0, 0.0, 0.0, 0.7, 1.0, 0.0, 0.0, 0.0, 1.0],
            [-2.0, 0.3, 0.1, 0.7, 1.0, 5.0, 0.2, -0.4, 1.0],
            [1.0, 1.0, 0.0, 2.0, 2.0, 0.0, 0.0, 0.0, 1.0],
            [1.0, 2.0, 3.0, 2.0, 4.0, 6.0, -1.0, -2.0, -3.0],
            [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
            [0.0; 9],
        ];
        for matrix in matrices.iter().map(DMat3::from_cols_array) {
            let (outer, scale, inner) = split(&DAffine3::from_mat3(matrix));
            let again =
                DMat3::from_quat(outer) * DMat3::from_diagonal(scale) * DMat3::from_quat(inner.unwrap_or_default());
            assert!(again.abs_diff_eq(matrix, 1e-12), "{matrix} came back as {again}");
        }
    }
}
