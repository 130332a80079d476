//! Seeded randomness. The results are part of the file format.

use crate::mesh::{chance, scramble};
use glam::{DVec3, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{Implicit, Kernel, LANE, Lane, Lift};
use nestwire_graph::{Chosen, Kind, Moment, Result, TypeName, builtin, kind};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::kernel::<Random>(), builtin::kernel::<Noise>(), builtin::kernel::<CellNoise>()]
}

const AXIS_PRIMES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

kind! {
    /// A random value for each element. With a single `id` wired, it is a single value.
    struct Random {
        /// The least on each axis.
        #[port(lifting())]
        min: f64 = 0.0,
        /// The greatest on each axis. An Int can be that too.
        #[port(lifting())]
        max: f64 = 1.0,
        /// Another gives other values.
        seed: i32 = 0,
        /// What it gives. A Bool is on where the number would be a half or more, and a Color is opaque.
        value_type as "type": TypeName = TypeName::Float,
        /// Equal ids give equal values.
        #[port(or_else(Implicit::Index))]
        id: f64 = 0.0,
    } -> {
        /// Evenly spread.
        value: Chosen,
    }
}

impl Lift for Random {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(move |chunk, lanes| {
            let [least, most, ids] = [0, 1, 2].map(|input| chunk.inputs[input][0]);
            for channel in 0..lanes.len() {
                chunk.fill(&mut lanes[channel..], |at| {
                    let share = chance(self.seed as u32, (ids[at] + 0.0).to_bits(), channel as u32 + 16);
                    [match self.value_type {
                        _ if channel == 3 => 1.0,
                        TypeName::Int => (least[at] + (most[at] + 1.0 - least[at]) * share).floor().min(most[at]),
                        TypeName::Bool => (least[at] + (most[at] - least[at]) * share >= 0.5).into(),
                        _ => least[at] + (most[at] - least[at]) * share,
                    }]
                });
            }
        }))
    }
}

kind! {
    /// Smooth gradient noise around 0, within -1 and 1.
    struct Noise {
        /// Its features in a metre.
        scale: f64 = 1.0,
        /// Layers, each twice as fine as the last.
        #[port(within(1, 16))]
        octaves: u32 = 1,
        /// Another gives other noise.
        seed: i32 = 0,
        /// How strong each layer is beside the last.
        #[port(within(0, 1))]
        roughness: f64 = 0.5,
        /// Where it is read.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        position: DVec3 = DVec3::ZERO,
    } -> {
        /// The noise there.
        value: f64,
    }
}

impl Lift for Noise {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        let strengths = (0..self.octaves).map(|octave| self.roughness.powi(octave as i32));
        let total: f64 = strengths.clone().sum();
        let octave = |(strength, octave): (f64, u32)| Octave {
            scale: (self.scale * f64::from(1 << octave)) as f32,
            strength: (strength / total) as f32,
            seed: scramble(scramble(self.seed as u32).wrapping_add(octave)),
        };
        let octaves = Vec::from_iter(strengths.zip(0..).map(octave));
        Ok(Box::new(move |chunk, lanes| {
            lanes[0] = [0.0; LANE];
            octaves.iter().for_each(|octave| add_octave(octave, &chunk.inputs[0], &mut lanes[0]));
        }))
    }
}

struct Octave {
    scale: f32,
    strength: f32,
    seed: u32,
}

/// No instruction here rounds differently for being wider, so all targets give the same bits.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2", "x86_64+sse4.1"))]
fn add_octave(octave: &Octave, [x, y, z, _]: &[&Lane; 4], sums: &mut Lane) {
    for at in 0..LANE {
        sums[at] += gradient_noise([x[at] * octave.scale, y[at] * octave.scale, z[at] * octave.scale], octave.seed)
            * octave.strength;
    }
}

/// The hashes of the two cells along an axis, the distances from them, and the eased share of the second.
#[inline(always)]
fn straddle(coordinate: f32, axis: usize) -> ([u32; 2], [f32; 2], f32) {
    // Off the lattice, where gradient noise is zero and grids tend to lie.
    let coordinate = coordinate + [0.371, 0.613, 0.847][axis];
    let floor = coordinate.floor();
    // This sum has the whole number in its low bits, without a conversion that would have to saturate.
    let (cell, rest) = ((floor + 12_582_912.0).to_bits().wrapping_mul(AXIS_PRIMES[axis]), coordinate - floor);
    (
        [cell, cell.wrapping_add(AXIS_PRIMES[axis])],
        [rest, rest - 1.0],
        rest * rest * rest * (rest * (rest * 6.0 - 15.0) + 10.0),
    )
}

#[inline(always)]
fn gradient_noise([x, y, z]: [f32; 3], seed: u32) -> f32 {
    let ((xs, dx, x), (ys, dy, y), (zs, dz, z)) = (straddle(x, 0), straddle(y, 1), straddle(z, 2));
    macro_rules! slope {
        ($i:literal, $j:literal, $k:literal) => {{
            let hash = xs[$i] ^ ys[$j] ^ zs[$k] ^ seed;
            let hash = (hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d) as i32;
            hash as f32 * dx[$i] + (hash << 8) as f32 * dy[$j] + (hash << 16) as f32 * dz[$k]
        }};
    }
    let between = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let near = between(between(slope!(0, 0, 0), slope!(1, 0, 0), x), between(slope!(0, 1, 0), slope!(1, 1, 0), x), y);
    let far = between(between(slope!(0, 0, 1), slope!(1, 0, 1), x), between(slope!(0, 1, 1), slope!(1, 1, 1), x), y);
    (between(near, far, z) * (1.3 / 2_147_483_648.0)).clamp(-1.0, 1.0)
}

kind! {
    /// Cells around random sites, one in each cube of a grid.
    struct CellNoise {
        /// Its cells in a metre.
        #[port(at_least(1e-9))]
        scale: f64 = 1.0,
        /// Another gives other cells.
        seed: i32 = 0,
        /// Where it is read.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        position: DVec3 = DVec3::ZERO,
    } -> {
        /// To the nearest site, in cells.
        distance: f64,
        /// How much farther the next site is. It is zero between two cells.
        border: f64,
        /// From 0 to 1, the same all over a cell.
        random: f64,
        /// Where the nearest site is.
        site: DVec3,
    }
}

impl Lift for CellNoise {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        let (scale, seed) = (self.scale as f32, self.seed as u32);
        let cell_noise = move |position: Vec3| {
            let (mut nearest, mut next) = ((f32::INFINITY, 0, Vec3::ZERO), f32::INFINITY);
            for cube in
                (0..27).map(|index| position.floor() + glam::ivec3(index % 3, index / 3 % 3, index / 9).as_vec3() - 1.0)
            {
                let id = (0..3).fold(0, |id, axis| id ^ (cube[axis] as i32 as u32).wrapping_mul(AXIS_PRIMES[axis]));
                // Kept off the sides of its cube, no site beyond the next cubes can be the nearest by much.
                let site = cube + 0.1 + 0.8 * Vec3::from([0, 1, 2].map(|axis| chance(seed, id, axis + 32)));
                let distance = site.distance(position);
                next = next.min(distance.max(nearest.0));
                nearest = if distance < nearest.0 { (distance, id, site / scale) } else { nearest };
            }
            [nearest.0, next - nearest.0, chance(seed, nearest.1, 35), nearest.2.x, nearest.2.y, nearest.2.z]
        };
        Ok(Box::new(move |chunk, lanes| chunk.fill(lanes, |at| cell_noise(chunk.vector(0, at) * scale))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_path_gives_the_bits_of_the_plain_one() {
        let lanes = [0, 1, 2].map(|axis| std::array::from_fn(|at| 200.0 * chance(1, at as u32, axis) - 100.0));
        let mut sums = [0.0; LANE];
        add_octave(
            &Octave { scale: 1.0, strength: 1.0, seed: 7 },
            &[&lanes[0], &lanes[1], &lanes[2], &lanes[0]],
            &mut sums,
        );
        let plain = |at: usize| gradient_noise(std::hint::black_box(lanes.each_ref().map(|lane: &Lane| lane[at])), 7);
        assert!((0..LANE).all(|at| sums[at] == plain(at)) && sums.iter().any(|sum| sum.abs() > 0.3));
    }
}
