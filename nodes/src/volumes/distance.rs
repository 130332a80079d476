//! Sampling the surface that lies at some distance from a mesh.
//!
//! A distance changes no faster than the place does, so one reading settles the sign of all samples within it. An
//! octree finds the blocks by that, and within a block only the samples near the surface are read.

use super::blocks::{
    Block, CELLS, Lattice, POINTS_IN_A_BLOCK, SAMPLES, STRIDES, check_room_for, corner_around, follow_surface,
    offset_of, signs_of,
};
use super::rays::Rays;
use crate::spatial::probe::{Probe, Walk};
use glam::{IVec3, Vec3};
use nestwire_graph::{Result, Run};
use rayon::prelude::*;

/// A solid that is grown or shrunk, together with sheets and curves that have a thickness.
pub struct Grown<'a> {
    pub lattice: &'a Lattice,
    pub solid: Probe,
    pub interior: Rays,
    /// How far its surface moves outward.
    pub growth: f32,
    pub thin_parts: Probe,
    /// Half of their thickness.
    pub radius: f32,
}

impl Grown<'_> {
    fn walks(&self) -> [Walk<'_>; 2] {
        [self.solid.walk(), self.thin_parts.walk()]
    }

    /// In voxels, and negative inside. Deep within, where faces overlap, it may fall short.
    fn distance(&self, sample: IVec3, [solid, thin_parts]: &[Walk; 2]) -> f32 {
        let place = self.lattice.place(sample.as_dvec3());
        let sense = if self.interior.contains(sample) { -1.0 } else { 1.0 };
        let to_solid = sense * solid.distance(place) - self.growth;
        let to_thin_parts = thin_parts.distance(place) - self.radius;
        to_solid.min(to_thin_parts) / self.lattice.step.x as f32
    }

    /// `bounds` must hold the whole result.
    pub fn blocks(&self, bounds: [Vec3; 2], run: &Run) -> Result<Vec<Block>> {
        let [low, high] = bounds.map(|corner| self.lattice.coordinates(corner).floor().as_ivec3());
        let mut cubes = vec![corner_around(low)];
        let mut size = (((high - cubes[0]).max_element() + 1).max(CELLS) as u32).next_power_of_two() as i32;
        while size > CELLS {
            run.proceed()?;
            size /= 2;
            let eighths =
                |&cube: &IVec3| (0..8).map(move |bits| cube + IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2) * size);
            let half_diagonal = 0.87 * size as f32;
            let is_near = |&cube: &IVec3| self.distance(cube + size / 2, &self.walks()).abs() <= half_diagonal;
            cubes = cubes.par_iter().flat_map_iter(eighths).filter(is_near).collect();
            // About half of those that are near have a surface, each in one block or more.
            check_room_for(cubes.len() as u64 * POINTS_IN_A_BLOCK / 2, run)?;
        }
        follow_surface(cubes, run, &|corners| Ok(corners.par_iter().filter_map(|&corner| self.block(corner)).collect()))
    }

    fn block(&self, corner: IVec3) -> Option<Block> {
        /// More than rounding can make a distance wrong by.
        const MARGIN: f32 = 0.05;
        let walks = self.walks();
        let mut values = [0.0; SAMPLES];
        let mut is_exact = [false; SAMPLES];
        let sample_at = |offset: IVec3| (0..3).map(|axis| offset[axis] as usize * STRIDES[axis]).sum::<usize>();
        let cube = || (0..27).map(|at| IVec3::new(at % 3, at / 3 % 3, at / 9));
        for middle in cube().map(|group| group * 3 + 1) {
            let at_middle = self.distance(corner + middle, &walks);
            for step in cube().map(|member| member - 1) {
                let sample = sample_at(middle + step);
                let is_settled = at_middle.abs() > step.as_vec3().length() + MARGIN;
                is_exact[sample] = step == IVec3::ZERO || !is_settled;
                let needs_reading = is_exact[sample] && step != IVec3::ZERO;
                values[sample] = if needs_reading { self.distance(corner + middle + step, &walks) } else { at_middle };
            }
        }
        let least = self.lattice.clearance;
        Block::new(corner, signs_of(&values), |sample, axis| {
            let [near, far] = [sample, sample + STRIDES[axis]].map(|end| {
                if !std::mem::replace(&mut is_exact[end], true) {
                    values[end] = self.distance(corner + offset_of(end), &walks);
                }
                values[end].abs().clamp(least, 1.0)
            });
            (near / (near + far), 0)
        })
    }
}
