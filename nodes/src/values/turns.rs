//! From angles to axes and circles, and back, for many elements at a time, in vector instructions.

use glam::{DMat3, DVec3, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{LANE, Lane};
use nestwire_graph::parallel::in_batches;
use nestwire_graph::placement::Pose;
use nestwire_graph::trig;

#[inline(always)]
pub fn vector_at(lanes: &[&Lane; 4], at: usize) -> DVec3 {
    Vec3::new(lanes[0][at], lanes[1][at], lanes[2][at]).as_dvec3()
}

/// Puts each of an element's numbers into its lane.
#[inline(always)]
pub fn write_at<T, const N: usize>(lanes: &mut [[T; LANE]; N], at: usize, numbers: [T; N]) {
    for (lane, number) in lanes.iter_mut().zip(numbers) {
        lane[at] = number;
    }
}

/// What `place` makes of each step below `count`, with the sine and the cosine of its degrees.
pub fn around_circle<T: Clone + Default + Send>(
    count: usize,
    degrees_of: impl Fn(usize) -> f64 + Sync,
    place: impl Fn(usize, (f64, f64)) -> T + Sync,
) -> Vec<T> {
    let mut all = vec![T::default(); count];
    in_batches(&mut all, |steps, batch| {
        let ratios = sines_and_cosines(&Vec::from_iter(steps.clone().map(&degrees_of)));
        for ((own, step), ratios) in batch.iter_mut().zip(steps).zip(ratios) {
            *own = place(step, ratios);
        }
    });
    all
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn sines_and_cosines(degrees: &[f64]) -> Vec<(f64, f64)> {
    let mut ratios = vec![(0.0, 0.0); degrees.len()];
    for (ratios, &degrees) in ratios.iter_mut().zip(degrees) {
        *ratios = trig::sin_cos(degrees);
    }
    ratios
}

/// The nine numbers of the axes that each rotation and scale give.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn turned_axes(rotations: &[&Lane; 4], scales: &[&Lane; 4]) -> [Lane; 9] {
    let mut lanes = [[0.0; LANE]; 9];
    for at in 0..LANE {
        let pose = Pose { rotation: vector_at(rotations, at), scale: vector_at(scales, at), ..Pose::IDENTITY };
        for (lane, number) in lanes.iter_mut().zip(trig::matrix(&pose).matrix3.to_cols_array()) {
            lane[at] = number as f32;
        }
    }
    lanes
}

/// Each vector turned about its centre.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn turned_vectors([vectors, rotations, centres]: &[[&Lane; 4]; 3]) -> [Lane; 3] {
    let mut lanes = [[0.0; LANE]; 3];
    for at in 0..LANE {
        let centre = vector_at(centres, at);
        let turned = centre + trig::turn(vector_at(rotations, at)) * (vector_at(vectors, at) - centre);
        for (lane, number) in lanes.iter_mut().zip(turned.to_array()) {
            lane[at] = number as f32;
        }
    }
    lanes
}

/// Three axes for each element of a lane, in double precision. Only those of a rotation have [`angles`](Self::angles).
pub struct Turns([[f64; LANE]; 9]);

impl Default for Turns {
    fn default() -> Self {
        Self([[0.0; LANE]; 9])
    }
}

impl Turns {
    /// For the first `count` elements.
    #[inline(always)]
    pub fn from_fn(count: usize, turn_at: impl Fn(usize) -> DMat3) -> Self {
        let mut turns = Self::default();
        for at in 0..count.min(LANE) {
            turns.set(at, turn_at(at));
        }
        turns
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, turn: DMat3) {
        write_at(&mut self.0, at, turn.to_cols_array());
    }

    pub fn of_angles(rotations: &[&Lane; 4]) -> Self {
        turns_of(rotations)
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> DMat3 {
        let axis = |first: usize| DVec3::new(self.0[first][at], self.0[first + 1][at], self.0[first + 2][at]);
        DMat3::from_cols(axis(0), axis(3), axis(6))
    }

    /// For the first `count`, the angles that lie closest to those that `near` gives.
    #[inline]
    pub fn angles(&self, count: usize, near: impl Fn(usize) -> DVec3) -> [Lane; 3] {
        let mut nears = [[0.0; LANE]; 3];
        for at in 0..count.min(LANE) {
            write_at(&mut nears, at, near(at).to_array());
        }
        let mut lanes = angles_off_pole(self, &nears);
        for at in (0..count).filter(|&at| trig::is_at_pole(&self.get(at))) {
            write_at(&mut lanes, at, trig::angles(&self.get(at), near(at)).as_vec3().to_array());
        }
        lanes
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn turns_of(rotations: &[&Lane; 4]) -> Turns {
    let mut turns = Turns::default();
    for at in 0..LANE {
        turns.set(at, trig::turn(vector_at(rotations, at)));
    }
    turns
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn angles_off_pole(turns: &Turns, [x, y, z]: &[[f64; LANE]; 3]) -> [Lane; 3] {
    let mut lanes = [[0.0; LANE]; 3];
    for at in 0..LANE {
        let angles = trig::angles_off_pole(&turns.get(at), DVec3::new(x[at], y[at], z[at]));
        for (lane, angle) in lanes.iter_mut().zip(angles.to_array()) {
            lane[at] = angle as f32;
        }
    }
    lanes
}
