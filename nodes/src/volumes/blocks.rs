//! A lattice of samples in blocks of 8³ cells, of which only those exist that a surface passes through.

use crate::health::resolution;
use glam::{DVec3, IVec3, Vec3};
use nestwire_graph::{Error, Result, Run};
use rustc_hash::FxHashSet;

/// The cells along each side of a block.
pub const CELLS: i32 = 8;
/// The samples along each side. The last are the next block's first.
pub const SIDE: usize = CELLS as usize + 1;
pub const SAMPLES: usize = SIDE * SIDE * SIDE;
/// From a sample of a block to the next along each axis.
pub const STRIDES: [usize; 3] = [1, SIDE, SIDE * SIDE];
/// The `source` of a crossing that has none.
pub const NO_SOURCE: u32 = u32::MAX;

/// The blocks that are sampled at a time.
const WAVE: usize = 512;
/// A surface keeps at least this many times the [`resolution`] from each sample, so that no face is without an area.
const ROUNDINGS: f32 = 12.0;
/// About the points that a surface has in a block.
pub const POINTS_IN_A_BLOCK: u64 = 80;
/// What marching takes for each point, with its faces.
const BYTES_IN_A_POINT: u64 = 110;

#[derive(Clone, Copy)]
pub struct Lattice {
    pub origin: DVec3,
    pub step: DVec3,
    /// The share of a voxel that a surface keeps from each sample.
    pub clearance: f32,
}

impl Lattice {
    /// The least clearance of a smooth surface. Smaller faces would be shaded by their rounding errors.
    pub const SMOOTH: f32 = 0.005;

    /// Refused if positions within those bounds are too coarse for its voxels.
    pub fn new(origin: DVec3, step: DVec3, bounds: [Vec3; 2], least_clearance: f32) -> Result<Self> {
        let rounding = f64::from(ROUNDINGS * resolution(bounds));
        let clearance = (rounding / step.min_element()) as f32;
        if !(0.0..0.2).contains(&clearance) {
            let least = 5.0 * rounding;
            return Err(Error::refused(format_args!(
                "`voxel` must be over {least:.1e} for what reaches so far from its origin"
            )));
        }
        Ok(Self { origin, step, clearance: clearance.max(least_clearance) })
    }

    /// From coordinates that count voxels.
    #[inline]
    pub fn place(&self, coordinates: DVec3) -> Vec3 {
        (self.origin + coordinates * self.step).as_vec3()
    }

    #[inline]
    pub fn coordinates(&self, place: Vec3) -> DVec3 {
        (place.as_dvec3() - self.origin) / self.step
    }
}

/// Where a sample of a block is within that.
#[inline]
pub fn offset_of(sample: usize) -> IVec3 {
    IVec3::new((sample % SIDE) as i32, (sample / SIDE % SIDE) as i32, (sample / SIDE / SIDE) as i32)
}

/// Which samples of a block are inside: a bit for each along X, in a row for each Y and Z.
pub type Signs = [u16; SIDE * SIDE];

/// Where the surface crosses an edge of the lattice.
#[derive(Clone, Copy)]
pub struct Crossing {
    /// The sample of its block that the edge starts at.
    pub sample: u16,
    pub axis: u8,
    /// Of the way along the edge.
    pub share: f32,
    /// What the sampler wants to remember of it.
    pub source: u32,
}

pub struct Block {
    /// Its first sample.
    pub corner: IVec3,
    pub signs: Signs,
    /// Those on the edges that start in its own cells.
    pub crossings: Vec<Crossing>,
}

impl Block {
    /// `None` if no surface passes through it. `cross` gives the share and the source for a sample and an axis.
    pub fn new(corner: IVec3, signs: Signs, mut cross: impl FnMut(usize, usize) -> (f32, u32)) -> Option<Self> {
        if is_even(signs.iter().copied(), ALL) {
            return None;
        }
        let mut crossings = Vec::new();
        for row in (0..SIDE - 1).flat_map(|z| z * SIDE..(z + 1) * SIDE - 1) {
            for (axis, beyond) in [signs[row] >> 1, signs[row + 1], signs[row + SIDE]].into_iter().enumerate() {
                for x in set_bits((signs[row] ^ beyond) & ALL >> 1) {
                    let sample = row * SIDE + x;
                    let (share, source) = cross(sample, axis);
                    crossings.push(Crossing { sample: sample as u16, axis: axis as u8, share, source });
                }
            }
        }
        Some(Self { corner, signs, crossings })
    }

    /// From values that are negative inside. An infinite one stands for a wall halfway to it.
    pub fn of_values(corner: IVec3, values: &[f32], clearance: f32) -> Option<Self> {
        Self::new(corner, signs_of(values), |sample, axis| {
            let ends = [sample, sample + STRIDES[axis]];
            if !ends.iter().all(|&end| values[end].is_finite()) {
                return (0.5, NO_SOURCE);
            }
            // Moving the surface off a sample, and not each crossing by itself, keeps the small faces there level.
            let [near, far] =
                ends.map(|end| f64::from(values[end].abs()).max(f64::from(clearance) * slope_at(values, end)));
            (((near / (near + far)) as f32).clamp(clearance / 2.0, 1.0 - clearance / 2.0), 0)
        })
    }

    /// The corners of the blocks beyond those of its sides that the surface passes through.
    fn onward(&self) -> impl Iterator<Item = IVec3> {
        let sides = [0, SIDE - 1].into_iter().flat_map(move |at| {
            let step = if at == 0 { -CELLS } else { CELLS };
            [
                (is_even(self.signs.iter().copied(), 1 << at), IVec3::X * step),
                (is_even(self.signs[at..].iter().step_by(SIDE).copied(), ALL), IVec3::Y * step),
                (is_even(self.signs[at * SIDE..][..SIDE].iter().copied(), ALL), IVec3::Z * step),
            ]
        });
        sides.filter(|(is_even, _)| !is_even).map(|(_, step)| self.corner + step)
    }
}

/// The bits of all samples in a row.
pub const ALL: u16 = (1 << SIDE) - 1;

pub fn signs_of(values: &[f32]) -> Signs {
    let row =
        |row: usize| values[row * SIDE..][..SIDE].iter().rev().fold(0, |bits, &own| bits << 1 | u16::from(own < 0.0));
    std::array::from_fn(row)
}

/// Whether the samples under a mask are all inside, or all outside.
fn is_even(rows: impl Iterator<Item = u16>, mask: u16) -> bool {
    let (any, all) = rows.fold((0, ALL), |(any, all), row| (any | row, all & row));
    any & mask == 0 || all & mask == mask
}

/// The places of the bits that are on, from the lowest.
#[inline]
pub fn set_bits(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// How much the values change in a voxel.
fn slope_at(values: &[f32], sample: usize) -> f64 {
    let offset = offset_of(sample);
    let along = |axis: usize| {
        let other = if offset[axis] == CELLS { sample - STRIDES[axis] } else { sample + STRIDES[axis] };
        if values[other].is_finite() { f64::from(values[other]) - f64::from(values[sample]) } else { 0.0 }
    };
    DVec3::new(along(0), along(1), along(2)).length()
}

/// The corner of the block that owns a sample.
#[inline]
pub fn corner_around(sample: IVec3) -> IVec3 {
    sample & !(CELLS - 1)
}

/// Fails unless a surface with that many points could be made now.
pub fn check_room_for(points: u64, run: &Run) -> Result<()> {
    run.check_stage(points.saturating_mul(5) / 2, points.saturating_mul(BYTES_IN_A_POINT)).map_err(too_fine)
}

pub fn too_fine(error: Error) -> Error {
    error.at("the `voxel` is too fine")
}

/// All blocks of the surfaces that pass through any of the seeds, in a fixed order. `sample` makes some.
pub fn follow_surface(
    seeds: impl IntoIterator<Item = IVec3>,
    run: &Run,
    sample: &dyn Fn(&[IVec3]) -> Result<Vec<Block>>,
) -> Result<Vec<Block>> {
    let mut known = FxHashSet::default();
    let mut waiting = Vec::from_iter(seeds.into_iter().filter(|&corner| known.insert(corner)));
    let mut blocks = Vec::new();
    let mut crossings = 0;
    while !waiting.is_empty() {
        run.proceed()?;
        for block in sample(&waiting.split_off(waiting.len().saturating_sub(WAVE)))? {
            waiting.extend(block.onward().filter(|&corner| known.insert(corner)));
            crossings += block.crossings.len() as u64;
            blocks.push(block);
        }
        check_room_for(crossings, run)?;
    }
    blocks.sort_unstable_by_key(|block| [block.corner.z, block.corner.y, block.corner.x]);
    Ok(blocks)
}
