//! Sampling a closed surface by rays along the lines of the lattice, which each triangle finds as a rasteriser would.
//!
//! Only the hits are kept at which the winding number changes to zero or from it, so faces within the solid do not count.

use super::blocks::{
    ALL, Block, CELLS, Lattice, NO_SOURCE, SIDE, Signs, corner_around, follow_surface, offset_of, too_fine,
};
use crate::spatial::enclosure::{Piercing, across, pierce};
use glam::{DVec2, DVec3, IVec2, IVec3, Vec3};
use nestwire_graph::{Result, Run};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy)]
struct Hit {
    line: IVec2,
    /// In voxels.
    depth: f64,
    triangle: u32,
    sense: i16,
    /// How squarely it meets the triangle, up to `u16::MAX` for head on.
    steepness: u16,
}

/// The rays along one axis. They take turns to enter the solid and to leave it.
pub struct Rays {
    axis: usize,
    hits: Vec<Hit>,
    lines: FxHashMap<IVec2, Range<u32>>,
}

/// Triangles, with their points in coordinates that count voxels.
pub struct Voxelized<'a> {
    places: Vec<DVec3>,
    triangles: &'a [[u32; 3]],
}

impl<'a> Voxelized<'a> {
    pub fn new(positions: &[Vec3], triangles: &'a [[u32; 3]], lattice: &Lattice) -> Self {
        Self { places: positions.iter().map(|&position| lattice.coordinates(position)).collect(), triangles }
    }

    fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.places[point as usize])
    }

    fn area_vector(&self, triangle: usize) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) / 2.0
    }

    /// Fails unless there is room for the hits along all three axes.
    pub fn check_room(&self, run: &Run) -> Result<()> {
        let hits: f64 = (0..self.triangles.len()).map(|own| self.area_vector(own).abs().element_sum()).sum();
        run.check_stage(hits as u64, (hits as u64).saturating_mul(3 * size_of::<Hit>() as u64)).map_err(too_fine)
    }

    pub fn rays(&self, axis: usize) -> Rays {
        let add_hits = |mut hits: Vec<Hit>, triangle: usize| {
            let corners = self.corners(triangle);
            let steepness = (self.area_vector(triangle).normalize_or_zero()[axis].abs() * f64::from(u16::MAX)) as u16;
            for line in lines_near(corners.map(|corner| across(corner, axis))) {
                if let Some(Piercing { depth, sense }) = pierce(&corners, axis, line.as_dvec2()) {
                    hits.push(Hit { line, depth, triangle: triangle as u32, sense: sense as i16, steepness });
                }
            }
            hits
        };
        let mut all = Vec::from_par_iter((0..self.triangles.len()).into_par_iter().fold(Vec::new, add_hits)).concat();
        all.par_sort_unstable_by_key(|hit| (i64::from(hit.line.y) << 32) + i64::from(hit.line.x));
        let mut rays = Rays { axis, hits: Vec::with_capacity(all.len()), lines: FxHashMap::default() };
        rays.lines.reserve(all.len() / 2);
        for on_line in all.chunk_by_mut(|a, b| a.line == b.line) {
            // Where two solids touch, the ray enters the second before it leaves the first.
            on_line.sort_unstable_by(|a, b| {
                a.depth.total_cmp(&b.depth).then((b.sense, a.triangle).cmp(&(a.sense, b.triangle)))
            });
            let first = rays.hits.len() as u32;
            let mut winding = 0;
            for hit in &*on_line {
                if winding == 0 || winding + i32::from(hit.sense) == 0 {
                    rays.hits.push(*hit);
                }
                winding += i32::from(hit.sense);
            }
            rays.lines.insert(on_line[0].line, first..rays.hits.len() as u32);
        }
        rays
    }

    /// The blocks of the solid's surface. The source of each crossing is its triangle.
    pub fn blocks(&self, lattice: &Lattice, run: &Run) -> Result<Vec<Block>> {
        let rays = Vec::from_par_iter((0..3).into_par_iter().map(|axis| self.rays(axis)));
        let block_at = |&corner: &IVec3| {
            Block::new(corner, rays[0].signs(corner), |sample, axis| {
                let start = corner + offset_of(sample);
                let Some(hit) = rays[axis].nearest_hit(start) else { return (0.5, NO_SOURCE) };
                // As if the triangle's plane were moved off the sample.
                let least = (lattice.clearance * f32::from(u16::MAX) / f32::from(hit.steepness)).min(0.5);
                (((hit.depth - f64::from(start[axis])) as f32).clamp(least, 1.0 - least), hit.triangle)
            })
        };
        follow_surface(rays[0].seeds(), run, &|corners| Ok(corners.par_iter().filter_map(block_at).collect()))
    }
}

/// The lines that a triangle may cover, row by row, so that a long and thin one costs no more than its length.
fn lines_near(corners: [DVec2; 3]) -> impl Iterator<Item = IVec2> {
    const MARGIN: f64 = 1e-6;
    let low = corners[0].min(corners[1]).min(corners[2]);
    let high = corners[0].max(corners[1]).max(corners[2]);
    (low.y.ceil() as i32..=high.y.floor() as i32).flat_map(move |row| {
        let y = f64::from(row);
        let mut span = [high.x, low.x];
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
            if (from.y - y) * (to.y - y) <= 0.0 && from.y != to.y {
                let x = from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y));
                span = [span[0].min(x), span[1].max(x)];
            }
        }
        ((span[0] - MARGIN).ceil() as i32..=(span[1] + MARGIN).floor() as i32)
            .map(move |column| IVec2::new(column, row))
    })
}

impl Rays {
    fn hits_through(&self, sample: IVec3) -> &[Hit] {
        let line = IVec2::new(sample[(self.axis + 1) % 3], sample[(self.axis + 2) % 3]);
        self.lines.get(&line).map_or(&[], |range| &self.hits[range.start as usize..range.end as usize])
    }

    pub fn contains(&self, sample: IVec3) -> bool {
        self.hits_through(sample).partition_point(|hit| hit.depth < sample[self.axis].into()) % 2 == 1
    }

    /// Of the rays along X.
    fn signs(&self, corner: IVec3) -> Signs {
        std::array::from_fn(|row| {
            let hits = self.hits_through(corner + offset_of(row * SIDE));
            let passed = hits.partition_point(|hit| hit.depth < corner.x.into());
            let within =
                hits[passed..].iter().map(|hit| hit.depth.floor() as i32 - corner.x).take_while(|&x| x < CELLS);
            within.fold(if passed % 2 == 1 { ALL } else { 0 }, |bits, x| bits ^ ALL << (x + 1) & ALL)
        })
    }

    /// The hit on the edge from a sample. Rounding can put it a little beyond either end.
    fn nearest_hit(&self, start: IVec3) -> Option<&Hit> {
        let hits = self.hits_through(start);
        let middle = f64::from(start[self.axis]) + 0.5;
        let after = hits.partition_point(|hit| hit.depth < middle);
        let around = hits[after.saturating_sub(1)..].iter().take(2).filter(|hit| (hit.depth - middle).abs() < 0.501);
        around.min_by(|a, b| (a.depth - middle).abs().total_cmp(&(b.depth - middle).abs()))
    }

    /// Of the rays along X: a block for each hit. Every part that holds a sample has some.
    fn seeds(&self) -> impl Iterator<Item = IVec3> {
        self.hits.iter().map(|hit| corner_around(IVec3::new(hit.depth.floor() as i32, hit.line.x, hit.line.y)))
    }
}
