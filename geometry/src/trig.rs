//! Trigonometry in degrees for many elements, whose results are kept in single precision.
//!
//! These are polynomials without calls, which take vector instructions and give the same bits on every machine. Right
//! angles are exact, and all else is right to about 13 digits. [`placement`](crate::placement) is for single values.

use crate::placement::{Pose, ROUNDING};
use glam::{BVec3, DAffine3, DMat3, DVec3};

/// Adding this rounds a number to a whole one, which is then in the low bits of the sum.
pub const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The first eight terms of the Taylor series of the cosine, or from a power of 1, of the sine.
const fn taylor(first_power: usize) -> [f64; 8] {
    let mut terms = [1.0; 8];
    let mut term = 1;
    while term < terms.len() {
        let power = (first_power + 2 * term) as f64;
        terms[term] = -terms[term - 1] / (power * (power - 1.0));
        term += 1;
    }
    terms
}

/// By Estrin's scheme, whose steps do not wait for each other.
#[inline(always)]
fn polynomial([a, b, c, d, e, f, g, h]: [f64; 8], x: f64) -> f64 {
    let square = x * x;
    ((a + b * x) + (c + d * x) * square) + ((e + f * x) + (g + h * x) * square) * (square * square)
}

/// Sine and cosine.
#[inline(always)]
pub fn sin_cos(degrees: f64) -> (f64, f64) {
    let rounded = degrees * (1.0 / 90.0) + ROUNDER;
    let quadrant = rounded.to_bits();
    // Only an angle so large that it has no meaning is left beyond these bounds.
    let rest = (degrees - (rounded - ROUNDER) * 90.0).clamp(-46.0, 46.0).to_radians();
    let sin = (rest * polynomial(const { taylor(1) }, rest * rest)).to_bits();
    let cos = polynomial(const { taylor(0) }, rest * rest).to_bits();
    // In an odd quadrant they change places. It is done with bits, since a branch would be mispredicted.
    let swap = (sin ^ cos) & (quadrant & 1).wrapping_neg();
    let signed = |bits: u64, quadrant: u64| f64::from_bits(bits ^ swap ^ (quadrant & 2) << 62) + 0.0;
    (signed(sin, quadrant), signed(cos, quadrant.wrapping_add(1)))
}

/// The angle from +X to (x, y), from -180 to 180.
#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    /// A Chebyshev fit of atan(√s) / √s, up to the tangent of 22.5 degrees.
    const FIT: [f64; 8] = [
        0.999_999_999_999_271_1,
        -0.333_333_332_783_824_5,
        0.199_999_931_886_819_03,
        -0.142_853_912_518_557_97,
        0.111_035_347_833_433_08,
        -0.089_932_160_830_571_44,
        0.069_769_998_908_138_84,
        -0.037_701_644_392_285_794,
    ];
    let is_steep = y.abs() > x.abs();
    let (small, large) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let diagonal = f64::from(small > large * (std::f64::consts::SQRT_2 - 1.0));
    let tangent = (small - diagonal * large) / (large + diagonal * small + f64::MIN_POSITIVE);
    let shallow = 45.0 * diagonal + (tangent * polynomial(FIT, tangent * tangent)).to_degrees();
    let acute = if is_steep { 90.0 - shallow } else { shallow };
    if x.is_sign_negative() { 180.0 - acute } else { acute }.copysign(y)
}

/// As [`Pose::matrix`].
#[inline(always)]
pub fn matrix(pose: &Pose) -> DAffine3 {
    let DVec3 { x, y, z } = pose.rotation;
    pose.matrix_by([sin_cos(x), sin_cos(y), sin_cos(z)])
}

/// The matrix of degrees about X, then Y, then Z.
#[inline(always)]
pub fn turn(rotation: DVec3) -> DMat3 {
    matrix(&Pose { rotation, ..Pose::IDENTITY }).matrix3
}

/// As [`angles`](crate::placement::angles): those of a rotation that lie closest to `near`.
#[inline(always)]
pub fn angles(turn: &DMat3, near: DVec3) -> DVec3 {
    if is_at_pole(turn) { crate::placement::angles(turn, near) } else { angles_off_pole(turn, near) }
}

/// Whether X points along Z, where only the sum of two angles counts.
#[inline(always)]
pub fn is_at_pole(turn: &DMat3) -> bool {
    turn.x_axis.truncate().length_squared() < ROUNDING * ROUNDING
}

/// [`angles`] for any other rotation, without a branch.
#[inline(always)]
pub fn angles_off_pole(turn: &DMat3, near: DVec3) -> DVec3 {
    let level = turn.x_axis.truncate().length();
    let DVec3 { x: cz, y: sz, z: down } = turn.x_axis;
    let z = atan2(sz, cz);
    let y = atan2(-down, level);
    let x = atan2(sz * turn.z_axis.x - cz * turn.z_axis.y, cz * turn.y_axis.y - sz * turn.y_axis.x);
    let nearest = |angles: DVec3| angles + 360.0 * (((near - angles) * (1.0 / 360.0) + 1e-9 + ROUNDER) - ROUNDER);
    let first = nearest(DVec3::new(x, y, z));
    let second = nearest(DVec3::new(x + 180.0, 180.0 - y, z + 180.0));
    let distance = |angles: DVec3| (angles - near).abs().element_sum();
    let best = DVec3::select(BVec3::splat(distance(second) < distance(first) - 1e-9), second, first);
    // What is left of a zero by rounding would show in single precision.
    DVec3::select(best.abs().cmplt(DVec3::splat(1e-11)), DVec3::ZERO, best)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::placement;

    #[test]
    fn they_agree_with_the_library_and_are_exact_at_right_angles() {
        for degrees in (-4000..4000).map(|step| f64::from(step) * 0.375) {
            let (sin, cos) = sin_cos(degrees);
            let exact = placement::sin_cos(degrees);
            assert!((sin - exact.0).abs() < 1e-14 && (cos - exact.1).abs() < 1e-14, "{degrees}");
            assert!(degrees % 90.0 != 0.0 || (sin, cos) == exact);
            assert!((atan2(3.0 * sin, 3.0 * cos) - sin.atan2(cos).to_degrees()).abs() < 1e-10, "{degrees}");
        }
        assert_eq!(atan2(0.0, 0.0), 0.0);
        assert!(sin_cos(f64::INFINITY).0.is_nan() && atan2(f64::NAN, 1.0).is_nan() && sin_cos(1e30).0.abs() <= 1.0);
    }

    #[test]
    fn the_angles_of_a_turn_are_those_that_a_single_value_gets() {
        let steps = [-180.0, -135.0, -90.0, -20.0, 0.0, 33.0, 90.0, 170.0, 180.0];
        for number in 0..steps.len().pow(3) {
            let rotation = DVec3::from([1, 9, 81].map(|stride| steps[number / stride % 9]));
            for near in [DVec3::ZERO, rotation + 360.0] {
                let exact = placement::angles(&Pose { rotation, ..Pose::IDENTITY }.matrix().matrix3, near);
                assert!(angles(&turn(rotation), near).abs_diff_eq(exact, 1e-9), "{rotation} near {near}");
            }
        }
    }
}
