//! The shape across a bevel: a superellipse as in Blender, bent so that the round one is a true circle at any angle.
//!
//! A point of it is two shares: of the way from the old edge to the first new one, and to the second.

use glam::{DVec2, DVec3};
use std::f64::consts::FRAC_PI_2;

/// Beyond these exponents a superellipse is a corner to the eye, and its segments would lie on each other.
const EXPONENTS: [f64; 2] = [0.3, 24.0];
/// The points at which half of a superellipse is measured, to space its segments evenly.
const SAMPLES: usize = 256;

pub struct Profile {
    pub segments: usize,
    /// Half of the superellipse, each point with the share of the whole length up to there. None for a circle.
    half: Vec<(f64, DVec2)>,
    /// How far it bulges: 0 if it is straight, 1 if it is round, 2 if it is square, and less than 0 if it is hollow.
    pub fullness: f64,
}

impl Profile {
    pub fn new(segments: usize, profile: f64) -> Self {
        if profile == 0.5 {
            return Self { segments, half: Vec::new(), fullness: 1.0 };
        }
        // The middle of x^e + y^e = 1 is where both are the root of `profile`.
        let exponent = (0.5_f64.ln() / profile.sqrt().ln()).abs().clamp(EXPONENTS[0], EXPONENTS[1]);
        let middle = 0.5_f64.powf(exponent.recip());
        let mut half = vec![(0.0, DVec2::X)];
        for sample in 1..=SAMPLES {
            let x = middle * (sample as f64 / SAMPLES as f64).powi(2);
            let point = 1.0 - DVec2::new(x, (1.0 - x.powf(exponent)).powf(exponent.recip()));
            let (length, last) = half[sample - 1];
            half.push((length + last.distance(point), point));
        }
        let whole = 2.0 * half[SAMPLES].0;
        half.iter_mut().for_each(|(length, _)| *length /= whole);
        let round = 0.5_f64.sqrt();
        let fullness =
            if middle < round { (middle - 0.5) / (round - 0.5) } else { 1.0 + (middle - round) / (1.0 - round) };
        Self { segments, half, fullness }
    }

    /// 1 for the round profile, and 0 for the straight and the square one.
    pub fn roundness(&self) -> f64 {
        (1.0 - (self.fullness - 1.0).abs()).max(0.0)
    }

    /// The point at that share of its length, between faces whose normals are `turn` radians apart.
    #[inline]
    pub fn at(&self, share: f64, turn: f64) -> DVec2 {
        if self.half.is_empty() {
            return circle(share, turn);
        }
        if share > 0.5 {
            let DVec2 { x, y } = self.at(1.0 - share, turn);
            return DVec2::new(y, x);
        }
        let after = self.half.partition_point(|(length, _)| *length < share).clamp(1, SAMPLES);
        let [(start, from), (end, to)] = [self.half[after - 1], self.half[after]];
        let square_on = from.lerp(to, (share - start) / (end - start));
        square_on + (circle(share, turn) - circle(share, FRAC_PI_2)) * self.roundness()
    }
}

/// Of the arc that touches both faces. A point's height over a face grows with the square of the sine of half its angle.
fn circle(share: f64, turn: f64) -> DVec2 {
    let half_turn = turn.max(1e-6) / 2.0;
    let sines = sines(DVec3::new(1.0 - share, share, 1.0) * half_turn);
    let sines = sines.truncate() / sines.z;
    sines * sines
}

/// Of up to a quarter turn, by their series, to within 1e-9. A bevel takes very many, and the library's is far slower.
fn sines(radians: DVec3) -> DVec3 {
    let square = radians * radians;
    let ratios = [1.0 / 156.0, 1.0 / 110.0, 1.0 / 72.0, 1.0 / 42.0, 1.0 / 20.0, 1.0 / 6.0];
    radians * ratios.into_iter().fold(DVec3::ONE, |rest, ratio| 1.0 - square * ratio * rest)
}
