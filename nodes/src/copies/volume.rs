//! Random points within a solid, by trying places in those cells of a coarse grid that the solid reaches into.
//!
//! Guarantee: they are spread evenly by volume, overlaps count once, and more points only add to those of fewer.

use crate::random::chance;
use crate::spatial::enclosure::{Enclosure, Interior};
use glam::{UVec3, Vec3};
use nestwire_graph::{Mesh, Result, Run};
use rayon::prelude::*;
use std::ops::Range;

/// The cells along each side of the bounds.
const CELLS: u32 = 16;
/// Cells are halved until about one in this many tries falls inside, or until they are many or tiny.
const FAIR_TRIES: u32 = 16;
const MANY_CELLS: usize = 1 << 15;
const MOST_HALVINGS: usize = 16;
/// The tries from which a volume is estimated.
const SURVEY: u32 = 1 << 16;
/// A solid that fewer than one in this many tries fall into is too thin to be found.
const MOST_TRIES: u64 = 2000;
/// The first of the four streams of random numbers that it draws from.
const DRAWS: u32 = 8;

pub struct Volume {
    interior: Interior,
    /// The least corner of each cell to try.
    cells: Vec<Vec3>,
    cell_size: Vec3,
}

impl Volume {
    pub fn of(mesh: &Mesh) -> Result<Self> {
        let interior = Interior::new(&Enclosure::of(mesh, 0.0)?, mesh.positions());
        let [low, high] = mesh.bounds();
        let cell_size = (high - low) / CELLS as f32;
        let corner =
            |cell: u32| low + (UVec3::new(cell, cell / CELLS, cell / CELLS / CELLS) % CELLS).as_vec3() * cell_size;
        let mut volume = Self { interior, cells: Vec::new(), cell_size };
        volume.cells = volume.reached((0..CELLS.pow(3)).map(corner).collect());
        for _ in 0..MOST_HALVINGS {
            if volume.cells.len() > MANY_CELLS || volume.hits(0..64 * FAIR_TRIES, 0).len() >= 64 {
                break;
            }
            volume.cell_size /= 2.0;
            let offsets = (0..8).map(|bits| (UVec3::new(bits, bits >> 1, bits >> 2) % 2).as_vec3() * volume.cell_size);
            let halves = volume.cells.iter().flat_map(|corner| offsets.clone().map(move |offset| corner + offset));
            volume.cells = volume.reached(halves.collect());
        }
        Ok(volume)
    }

    fn reached(&self, cells: Vec<Vec3>) -> Vec<Vec3> {
        let Self { interior, cell_size, .. } = self;
        let is_reached = |&corner: &Vec3| {
            interior.has_surface_in([corner, corner + cell_size]) || interior.contains(corner + cell_size / 2.0)
        };
        cells.into_par_iter().filter(is_reached).collect()
    }

    /// Those of some tries that fall inside.
    fn hits(&self, tries: Range<u32>, seed: u32) -> Vec<Vec3> {
        let place = |number: u32| {
            let [cell, x, y, z] = [0, 1, 2, 3].map(|stream| chance(seed, number, DRAWS + stream));
            Some(
                self.cells.get((f64::from(cell) * self.cells.len() as f64) as usize)?
                    + Vec3::new(x, y, z) * self.cell_size,
            )
        };
        tries.into_par_iter().filter_map(place).filter(|&place| self.interior.contains(place)).collect()
    }

    /// Some places all over it, and its size in cubic metres within about a hundredth.
    pub fn survey(&self) -> (Vec<Vec3>, f64) {
        let hits = self.hits(0..SURVEY, 0);
        let tried = self.cells.len() as f64 * self.cell_size.as_dvec3().element_product();
        let size = tried * hits.len() as f64 / f64::from(SURVEY);
        (hits, size)
    }

    /// Fewer only if it encloses next to nothing.
    pub fn points(&self, count: usize, seed: u32, run: &Run) -> Result<Vec<Vec3>> {
        let mut points = Vec::new();
        let mut tried = 0_u32;
        while points.len() < count && u64::from(tried) < MOST_TRIES * (points.len() as u64 + 32) && tried < u32::MAX {
            run.proceed()?;
            let batch = (count - points.len()).max(tried as usize / 4).clamp(256, 1 << 20) as u32;
            points.extend(self.hits(tried..tried.saturating_add(batch), seed));
            tried = tried.saturating_add(batch);
        }
        points.truncate(count);
        Ok(points)
    }
}
