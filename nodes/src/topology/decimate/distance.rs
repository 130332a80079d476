//! Measuring where the new surface and the old are more than `max_error` apart, in both directions.
//!
//! A triangle is sampled on a grid, and its farthest spot is then found by a pattern search from the farthest sample.
//! Only what has changed since the last time is measured: the new triangles, and the old ones near those that went.

use super::surface::Surface;
use crate::spatial::lbvh::{Lbvh, box_around, widened};
use crate::spatial::probe::nearest_on;
use glam::{IVec3, Vec3};
use rayon::prelude::*;

/// The steps of the grid along each side.
const GRID: i32 = 4;
/// How often the search halves its step.
const HALVINGS: u32 = 5;
/// A triangle whose samples are all within this share of the limit is not searched.
const WELL_WITHIN: f32 = 0.4;
/// Measures are held to this share of the limit, since the true peak can lie between samples.
const MARGIN: f32 = 0.97;

type Corners = [Vec3; 3];

pub struct Gauge {
    limit: f32,
    /// All is measured from here, so that an f32 is enough far from the origin.
    centre: Vec3,
    old: Soup,
    /// Each triangle as it was the last time, unless it was gone.
    last: Vec<Option<Corners>>,
    /// For each triangle, whether its present shape is still to be found near the old surface,
    is_new_in_doubt: Vec<bool>,
    /// and whether its first shape is still to be found near the new one.
    is_old_in_doubt: Vec<bool>,
    /// Until it has, no old triangle counts on any new one but itself.
    has_measured: bool,
}

/// Where the surfaces are too far apart, by the numbers of triangles.
pub struct Gaps {
    /// Those that stray from the old surface.
    pub strays: Vec<u32>,
    /// Those whose first shape the new surface has left, each with the kept one that is nearest there.
    pub stranded: Vec<(u32, u32)>,
}

impl Gauge {
    /// Before any collapse.
    pub fn new(surface: &Surface, limit: f64) -> Self {
        let centre = surface.positions[surface.triangles[0][0] as usize];
        let centred = |triangle: &[u32; 3]| triangle.map(|point| surface.positions[point as usize] - centre);
        let old = Soup::new(surface.triangles.iter().map(centred).collect());
        Self {
            limit: limit as f32 * MARGIN,
            centre,
            last: old.triangles.iter().copied().map(Some).collect(),
            is_new_in_doubt: vec![false; old.triangles.len()],
            is_old_in_doubt: vec![false; old.triangles.len()],
            has_measured: false,
            old,
        }
    }

    pub fn gaps(&mut self, surface: &Surface, kept: &[u32], positions: &[Vec3]) -> Gaps {
        let centred = |&own: &u32| surface.triangles[own as usize].map(|point| positions[point as usize] - self.centre);
        let new = Soup::new(kept.iter().map(centred).collect());
        self.note_changes(kept, &new);
        let strays = recheck(&mut self.is_new_in_doubt, |triangle| {
            let corners = self.last[triangle].filter(|&corners| corners != self.old.triangles[triangle])?;
            self.old.gap_to(corners, self.limit)
        });
        let stranded = recheck(&mut self.is_old_in_doubt, |triangle| {
            let corners = self.old.triangles[triangle];
            if self.last[triangle] == Some(corners) { None } else { new.gap_to(corners, self.limit) }
        });
        Gaps {
            strays: strays.into_iter().map(|(triangle, _)| triangle).collect(),
            stranded: stranded.into_iter().map(|(triangle, nearest)| (triangle, kept[nearest])).collect(),
        }
    }

    fn note_changes(&mut self, kept: &[u32], new: &Soup) {
        let mut present = vec![None; self.last.len()];
        for (&triangle, &corners) in kept.iter().zip(&new.triangles) {
            present[triangle as usize] = Some(corners);
        }
        for triangle in (0..present.len()).filter(|&triangle| present[triangle] != self.last[triangle]) {
            self.is_new_in_doubt[triangle] = true;
            self.is_old_in_doubt[triangle] = true;
            if self.has_measured
                && let Some(corners) = self.last[triangle]
            {
                let reach = widened(box_around(corners), self.limit);
                self.old.tree.visit_overlaps(&reach, |near| self.is_old_in_doubt[near as usize] = true);
            }
        }
        self.last = present;
        self.has_measured = true;
    }
}

/// Measures the triangles that are in doubt, and gives those that still are, each with what `gap` says of it.
fn recheck(is_in_doubt: &mut [bool], gap: impl Fn(usize) -> Option<usize> + Sync) -> Vec<(u32, usize)> {
    let doubted = Vec::from_iter((0..is_in_doubt.len()).filter(|&triangle| is_in_doubt[triangle]));
    let gaps: Vec<_> = doubted.par_iter().filter_map(|&triangle| Some((triangle as u32, gap(triangle)?))).collect();
    is_in_doubt.fill(false);
    for &(triangle, _) in &gaps {
        is_in_doubt[triangle as usize] = true;
    }
    gaps
}

/// Triangles in a BVH.
struct Soup {
    tree: Lbvh,
    triangles: Vec<Corners>,
}

/// A spot of a triangle that has been measured against a soup.
#[derive(Clone, Copy)]
struct Sample {
    /// Of the triangle's corners, in the search's finest steps.
    shares: IVec3,
    distance: f32,
    nearest: usize,
}

impl Soup {
    fn new(triangles: Vec<Corners>) -> Self {
        Self { tree: Lbvh::new(&Vec::from_iter(triangles.iter().copied().map(box_around))), triangles }
    }

    fn distance(&self, triangle: usize, to: Vec3) -> f32 {
        nearest_on(self.triangles[triangle], to).0.distance(to)
    }

    fn nearest(&self, to: Vec3) -> Option<usize> {
        self.tree.nearest(to.into(), |own| self.distance(own as usize, to).powi(2)).map(|own| own as usize)
    }

    /// If a spot of that triangle is farther than the limit, which of these is nearest to it.
    fn gap_to(&self, corners @ [a, b, c]: Corners, limit: f32) -> Option<usize> {
        // The distance from one triangle is convex, so it is greatest at a corner.
        let beneath = self.nearest((a + b + c) / 3.0)?;
        if corners.iter().all(|&corner| self.distance(beneath, corner) <= limit) {
            return None;
        }
        let farther = |farthest: Sample, shares: IVec3| {
            let [of_a, of_b, of_c] = (shares.as_vec3() / (GRID << HALVINGS) as f32).to_array();
            let spot = a * of_a + b * of_b + c * of_c;
            let is_beaten = |triangle| self.distance(triangle, spot) <= farthest.distance;
            if is_beaten(beneath) || is_beaten(farthest.nearest) {
                return farthest;
            }
            let nearest = self.nearest(spot).unwrap_or(beneath);
            let distance = self.distance(nearest, spot);
            if distance > farthest.distance { Sample { shares, distance, nearest } } else { farthest }
        };
        let well_within = Sample { shares: IVec3::ZERO, distance: WELL_WITHIN * limit, nearest: beneath };
        let grid = (0..=GRID).flat_map(|i| (0..=GRID - i).map(move |j| IVec3::new(i, j, GRID - i - j) << HALVINGS));
        let mut farthest = grid.fold(well_within, farther);
        for halving in (0..HALVINGS).rev() {
            if farthest.distance > limit || farthest.shares == IVec3::ZERO {
                break;
            }
            let steps = [[1, -1, 0], [-1, 1, 0], [0, 1, -1], [0, -1, 1], [1, 0, -1], [-1, 0, 1]];
            let around = steps.map(|step| farthest.shares + (IVec3::from(step) << halving));
            farthest = around.into_iter().filter(|own| own.min_element() >= 0).fold(farthest, farther);
        }
        (farthest.distance > limit).then_some(farthest.nearest)
    }
}
