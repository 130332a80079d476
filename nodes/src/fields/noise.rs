//! Seeded randomness: white noise by hashing, and Perlin's gradient noise in octaves.
//!
//! Guarantee: the same bits on every machine and in every release, since the results are part of the file format.

use super::FIELD_TYPES;
use super::cell_noise::CellNoise;
use crate::random::chance;
use crate::random::scramble;
use glam::{DVec3, Vec4};
use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Implicit, Kernel, LANE, Lane, MakeField, Sample};
use nestwire_graph::{Chosen, Kind, Moment, Result, TypeName, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::function::<Random>(),
        Kind::function::<Noise>(),
        Kind::function::<VectorNoise>().shadowable_since(4),
        Kind::function::<CellNoise>(),
    ]
}

/// The purposes from which on Random draws. No two kinds draw alike.
const RANDOM_DRAWS: u32 = 16;
/// What a cell's number on each axis is multiplied by, before the three are hashed together.
pub const AXIS_PRIMES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

kind! {
    /// A random value for each element. With a single `id` wired, it is a single value.
    struct Random {
        /// The least on each axis.
        min: FieldInput<f64> = FieldInput::all(0.0),
        /// The greatest on each axis. An Int can be that too.
        max: FieldInput<f64> = FieldInput::all(1.0),
        /// Another gives other values.
        seed: i32 = 0,
        /// What it gives. A Bool is on where the number would be a half or more, and a Color is opaque.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// Equal ids give equal values.
        #[port(or_else(Implicit::Index))]
        id: FieldInput<f64> = FieldInput::all(0.0),
    } -> {
        /// Evenly spread.
        value: Chosen,
    }
}

impl MakeField for Random {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let channels = nestwire_graph::Type::from(self.value_type).lanes().unwrap_or(1).min(3);
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let least = chunk.read(&self.min);
            let most = chunk.read(&self.max);
            let ids = chunk.read(&self.id);
            if ids.fits_lanes() {
                let [least, most, ids] = [least, most, ids].map(|column| column.lanes()[0]);
                for (lane, channel) in outputs.lanes().iter_mut().zip(0..) {
                    match channel {
                        3 => lane.fill(1.0),
                        _ => draw(self.seed as u32, RANDOM_DRAWS + channel, ids, [least, most], self.value_type, lane),
                    }
                }
                return;
            }
            outputs.fill(|at| {
                let mut drawn = Vec4::W;
                for channel in 0..channels {
                    let share = chance(self.seed as u32, key_of(ids.sample(at)), RANDOM_DRAWS + channel as u32);
                    drawn[channel] = spread(share, least.get(at), most.get(at), self.value_type);
                }
                Sample::from(drawn)
            });
        }))
    }
}

/// For ids that are their own keys.
#[multiversion(targets("x86_64+avx2"))]
fn draw(seed: u32, purpose: u32, ids: &Lane, [least, most]: [&Lane; 2], value_type: TypeName, drawn: &mut Lane) {
    for at in 0..LANE {
        drawn[at] = spread(chance(seed, (ids[at] + 0.0).to_bits(), purpose), least[at], most[at], value_type);
    }
}

/// The bits of an id. Large whole numbers that round to one float still get different keys.
fn key_of(id: Sample) -> u32 {
    let nearest = id.channels().x + 0.0;
    let residual = (id.number() - f64::from(nearest)) as i64 as u32;
    nearest.to_bits() ^ scramble(residual)
}

/// That share of the way through a range.
#[inline(always)]
fn spread(share: f32, least: f32, most: f32, value_type: TypeName) -> f32 {
    match value_type {
        TypeName::Int => (least + (most + 1.0 - least) * share).floor().min(most),
        TypeName::Bool => f32::from(least + (most - least) * share >= 0.5),
        _ => least + (most - least) * share,
    }
}

choice! {
    enum NoiseStyle { Smooth, Ridged, Billowy }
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
        position: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Ridged has sharp crests, as mountains do, and Billowy has sharp creases.
        style: NoiseStyle = NoiseStyle::Smooth,
        /// How far other noise pushes it about, in its own features. Around 1 it swirls.
        warp: f64 = 0.0,
    } -> {
        /// The noise there.
        value: f64,
    }
}

impl MakeField for Noise {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let octaves = octaves_of(self.scale, self.octaves, self.roughness, self.seed as u32);
        let pushes = vector_octaves(self.scale, self.octaves.min(2), self.roughness, !(self.seed as u32));
        let reach = if self.scale == 0.0 { 0.0 } else { (self.warp / self.scale) as f32 };
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let positions = chunk.read(&self.position).lanes();
            if reach == 0.0 {
                return sum_octaves(&octaves, self.style, &positions, &mut outputs.lanes()[0]);
            }
            let [x, y, z] = [0, 1, 2].map(|axis| {
                let mut push = [0.0; LANE];
                sum_octaves(&pushes[axis], NoiseStyle::Smooth, &positions, &mut push);
                std::array::from_fn(|at| positions[axis][at] + push[at] * reach)
            });
            sum_octaves(&octaves, self.style, &[&x, &y, &z, &x], &mut outputs.lanes()[0]);
        }))
    }
}

kind! {
    /// Smooth noise on each of three axes, as for turbulence.
    struct VectorNoise {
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
        position: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// Within -1 and 1 on each axis.
        vector: DVec3,
    }
}

impl MakeField for VectorNoise {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let axes = vector_octaves(self.scale, self.octaves, self.roughness, self.seed as u32);
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let positions = chunk.read(&self.position).lanes();
            for (octaves, sums) in axes.iter().zip(outputs.lanes()) {
                sum_octaves(octaves, NoiseStyle::Smooth, &positions, sums);
            }
        }))
    }
}

/// Their strengths add up to 1.
fn octaves_of(scale: f64, count: u32, roughness: f64, seed: u32) -> Vec<Octave> {
    let strengths = (0..count).map(|octave| roughness.powi(octave as i32));
    let total: f64 = strengths.clone().sum();
    let octave = |(strength, octave): (f64, u32)| Octave {
        scale: (scale * f64::from(1 << octave)) as f32,
        strength: (strength / total) as f32,
        seed: scramble(scramble(seed).wrapping_add(octave)),
    };
    strengths.zip(0..).map(octave).collect()
}

fn vector_octaves(scale: f64, count: u32, roughness: f64, seed: u32) -> [Vec<Octave>; 3] {
    AXIS_PRIMES.map(|prime| octaves_of(scale, count, roughness, seed ^ prime))
}

fn sum_octaves(octaves: &[Octave], style: NoiseStyle, positions: &[&Lane; 4], sums: &mut Lane) {
    *sums = [0.0; LANE];
    if style == NoiseStyle::Smooth {
        return octaves.iter().for_each(|octave| add_octave(octave, positions, sums));
    }
    // Each finer layer of ridges shows only on the crests of the last, which leaves the valleys smooth.
    let mut crests = [1.0; LANE];
    for octave in octaves {
        let mut layer = [0.0; LANE];
        add_octave(&Octave { strength: 1.0, ..*octave }, positions, &mut layer);
        for ((sum, crest), noise) in sums.iter_mut().zip(&mut crests).zip(layer) {
            let mut height = noise.abs();
            if style == NoiseStyle::Ridged {
                height = (1.0 - height) * (1.0 - height) * *crest;
                *crest = (2.0 * height).min(1.0);
            }
            *sum += (2.0 * height - 1.0) * octave.strength;
        }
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
    let cell = (floor + 12_582_912.0).to_bits().wrapping_mul(AXIS_PRIMES[axis]);
    let rest = coordinate - floor;
    (
        [cell, cell.wrapping_add(AXIS_PRIMES[axis])],
        [rest, rest - 1.0],
        rest * rest * rest * (rest * (rest * 6.0 - 15.0) + 10.0),
    )
}

#[inline(always)]
fn gradient_noise([x, y, z]: [f32; 3], seed: u32) -> f32 {
    let (xs, dx, x) = straddle(x, 0);
    let (ys, dy, y) = straddle(y, 1);
    let (zs, dz, z) = straddle(z, 2);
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
    // The slopes span an i32, and this gain has the noise nearly fill its range.
    (between(near, far, z) * (1.3 / 2_147_483_648.0)).clamp(-1.0, 1.0)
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
