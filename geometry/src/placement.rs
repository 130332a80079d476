//! The arithmetic of placements: composing position, rotation and scale, and finding them again.

use glam::{DAffine3, DMat3, DVec3};

/// How far from square the axes of a matrix may be for rounding alone to explain it.
pub const ROUNDING: f64 = 1e-12;

/// Position, rotation in degrees (about X, then Y, then Z) and scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The translation, done last.
    pub position: DVec3,
    /// Degrees about X, then Y, then Z.
    pub rotation: DVec3,
    /// The scale, done first.
    pub scale: DVec3,
}

impl Pose {
    /// The pose that moves nothing.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DVec3::ZERO, scale: DVec3::ONE };

    /// `translate · rotZ · rotY · rotX · scale`
    pub fn matrix(&self) -> DAffine3 {
        self.matrix_by(self.rotation.to_array().map(sin_cos))
    }

    /// The same, given the sine and the cosine of each of its angles.
    #[inline(always)]
    pub fn matrix_by(&self, [(sx, cx), (sy, cy), (sz, cz)]: [(f64, f64); 3]) -> DAffine3 {
        DAffine3::from_cols(
            DVec3::new(cz * cy, sz * cy, -sy) * self.scale.x + 0.0,
            DVec3::new(cz * sy * sx - sz * cx, sz * sy * sx + cz * cx, cy * sx) * self.scale.y + 0.0,
            DVec3::new(cz * sy * cx + sz * sx, sz * sy * cx - cz * sx, cy * cx) * self.scale.z + 0.0,
            self.position,
        )
    }

    /// The pose that gives `matrix`, with the signs and angles closest to this one's.
    ///
    /// `None` if an axis is collapsed, or if the cosine between two axes is over `shear_tolerance`.
    pub fn nearest_giving(&self, matrix: &DAffine3, shear_tolerance: f64) -> Option<Self> {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let [x, y, z] = [columns[0].try_normalize()?, columns[1].try_normalize()?, columns[2].try_normalize()?];
        if [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > shear_tolerance) {
            return None;
        }
        let old_signs = self.scale.map(|scale| if scale < 0.0 { -1.0 } else { 1.0 });
        let flips: &[DVec3] = if x.cross(y).dot(z) * old_signs.element_product() > 0.0 {
            &[DVec3::ONE]
        } else {
            &[DVec3::new(-1.0, 1.0, 1.0), DVec3::new(1.0, -1.0, 1.0), DVec3::new(1.0, 1.0, -1.0)]
        };
        let lengths = DVec3::from(columns.map(|column| tidy(column.length(), column.length())));
        let position = tidy_point(matrix.translation);
        let candidates = flips.iter().map(|flip| {
            let signs = old_signs * flip;
            let turn = DMat3::from_cols(x * signs.x, y * signs.y, z * signs.z);
            Self { position, rotation: angles(&turn, self.rotation), scale: lengths * signs }
        });
        candidates.min_by(|a, b| distance(a.rotation, self.rotation).total_cmp(&distance(b.rotation, self.rotation)))
    }
}

/// Sine and cosine of degrees, exact at right angles.
#[inline]
pub fn sin_cos(degrees: f64) -> (f64, f64) {
    if degrees == 0.0 {
        return (0.0, 1.0);
    }
    // A remainder takes longer than a sine, and most angles need none.
    let rest = if degrees.abs() < 360.0 { degrees } else { degrees % 360.0 };
    match if rest < 0.0 { rest + 360.0 } else { rest } {
        90.0 => (1.0, 0.0),
        180.0 => (0.0, -1.0),
        270.0 => (-1.0, 0.0),
        _ => rest.to_radians().sin_cos(),
    }
}

fn distance(a: DVec3, b: DVec3) -> f64 {
    (a - b).abs().element_sum()
}

/// The angles of a rotation that lie closest to `near`.
pub fn angles(turn: &DMat3, near: DVec3) -> DVec3 {
    let level = turn.x_axis.x.hypot(turn.x_axis.y);
    // With X pointing along Z only the sum of two angles counts, so one of them can stay.
    let z = if level < ROUNDING { near.z } else { turn.x_axis.y.atan2(turn.x_axis.x).to_degrees() };
    let y = (-turn.x_axis.z).atan2(level).to_degrees();
    // X is solved after undoing Z, so that it makes up for any error in Z.
    let (sz, cz) = sin_cos(z);
    let x = (sz * turn.z_axis.x - cz * turn.z_axis.y).atan2(cz * turn.y_axis.y - sz * turn.y_axis.x).to_degrees();
    let [first, second] = [DVec3::new(x, y, z), DVec3::new(x + 180.0, 180.0 - y, z + 180.0)].map(|angles| {
        let whole_turns = ((near - angles) / 360.0 + 0.5 + 1e-9).floor();
        (angles + 360.0 * whole_turns).map(|angle| tidy(angle, 360.0))
    });
    if distance(second, near) < distance(first, near) - 1e-9 { second } else { first }
}

/// Removes the last bits' noise from a number that is otherwise short, so that 90° does not read 89.99999999999999.
fn tidy(number: f64, magnitude: f64) -> f64 {
    let short = (number * 1e9).round() / 1e9 + 0.0;
    if (short - number).abs() <= 2e-15 * magnitude { short } else { number }
}

/// Removes the last bits' noise from each number that is otherwise short.
pub fn tidy_point(point: DVec3) -> DVec3 {
    point.map(|number| tidy(number, point.abs().max_element()))
}

/// `translate(pivot) · placement · translate(-pivot)`
pub fn about(pivot: DVec3, placement: &DAffine3) -> DAffine3 {
    DAffine3::from_mat3_translation(placement.matrix3, placement.translation + (pivot - placement.matrix3 * pivot))
}

/// The inverse, unless the matrix is collapsed.
#[inline]
pub fn invert(matrix: &DAffine3) -> Option<DAffine3> {
    let volume_if_square = matrix.x_axis.length() * matrix.y_axis.length() * matrix.z_axis.length();
    let invertible = matrix.matrix3.determinant().abs() > 1e-13 * volume_if_square;
    invertible.then(|| matrix.inverse()).filter(DAffine3::is_finite)
}

/// What carries normals through a matrix, up to their length. Holds for a collapsed matrix too.
pub fn normal_matrix(matrix: &DAffine3) -> DMat3 {
    let x = matrix.x_axis;
    let y = matrix.y_axis;
    let z = matrix.z_axis;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.matrix3.determinant().signum()
}

/// The length of the longest axis.
pub fn largest_stretch(matrix: &DAffine3) -> f64 {
    matrix.x_axis.length_squared().max(matrix.y_axis.length_squared()).max(matrix.z_axis.length_squared()).sqrt()
}

/// Whether two matrices differ by no more than that share of their size.
pub fn close(a: &DAffine3, b: &DAffine3, tolerance: f64) -> bool {
    let stretch = largest_stretch(a);
    a.matrix3.abs_diff_eq(b.matrix3, tolerance * stretch)
        && a.translation.abs_diff_eq(b.translation, tolerance * (stretch + a.translation.length()))
}

/// Whether two matrices have the same bits.
pub fn same_matrix(a: &DAffine3, b: &DAffine3) -> bool {
    a.to_cols_array().map(f64::to_bits) == b.to_cols_array().map(f64::to_bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turned(rotation: [f64; 3]) -> Pose {
        Pose { rotation: rotation.into(), ..Pose::IDENTITY }
    }

    #[test]
    fn rotation_is_about_x_then_y_then_z() {
        let by_axes = DMat3::from_rotation_z(0.5) * DMat3::from_rotation_y(-1.1) * DMat3::from_rotation_x(2.0);
        assert!(turned([2.0, -1.1, 0.5].map(f64::to_degrees)).matrix().matrix3.abs_diff_eq(by_axes, 1e-14));
    }

    #[test]
    fn a_pose_is_found_again_as_typed() {
        for rotation in [[10.0, 20.0, 30.0], [0.0, 90.0, 25.0], [5.0, -90.0, 0.0], [400.0, 170.0, -725.0]] {
            let pose =
                Pose { position: DVec3::new(0.1, 2.0, -3.0), scale: DVec3::new(-2.0, 0.3, 1.0), ..turned(rotation) };
            assert_eq!(pose.nearest_giving(&pose.matrix(), ROUNDING), Some(pose));
        }
    }

    #[test]
    fn angles_stay_exact_next_to_the_pole() {
        for gap in [1e-3, 1e-6, 1e-9, 1e-12] {
            let matrix = turned([33.0, 90.0 - gap, -71.0]).matrix();
            assert!(close(&Pose::IDENTITY.nearest_giving(&matrix, ROUNDING).unwrap().matrix(), &matrix, 1e-12));
        }
    }

    #[test]
    fn a_half_turn_is_a_rotation_and_not_two_mirrors() {
        let half = turned([0.0, 0.0, 180.0]);
        assert_eq!(Pose::IDENTITY.nearest_giving(&half.matrix(), ROUNDING), Some(half));
    }

    #[test]
    fn slight_shear_and_collapsed_axes_have_no_pose() {
        let sheared = DAffine3::from_cols(DVec3::X, DVec3::new(1e-9, 1.0, 0.0), DVec3::Z, DVec3::ZERO);
        assert_eq!(Pose::IDENTITY.nearest_giving(&sheared, ROUNDING), None);
        assert_eq!(Pose::IDENTITY.nearest_giving(&DAffine3::from_scale(DVec3::new(1.0, 0.0, 1.0)), ROUNDING), None);
    }
}
