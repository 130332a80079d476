//! Measuring where the new surface and the old are more than `max_error` apart, in both directions.
//!
//! From the old surface, each point is measured. From the new, each triangle is sampled on a grid, and its farthest
//! spot is then found by a pattern search from the farthest sample. What has not changed is not measured again.

use super::surface::{Surface, is_gone};
use super::survey::BATCH;
use crate::spatial::lbvh::{Lbvh, box_around};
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

pub struct Gauge {
    limit: f32,
    /// All is measured from here, so that an f32 is enough far from the origin.
    centre: Vec3,
    old: Soup,
    /// For each triangle, the corners with which it was last found within the limit.
    passed: Vec<[Vec3; 3]>,
    /// Each old point, with the triangle that was last found near it.
    witnesses: Vec<(u32, u32)>,
}

impl Gauge {
    /// Before any collapse.
    pub fn new(surface: &Surface, limit: f64) -> Self {
        let centre = surface.positions[surface.triangles[0][0] as usize];
        let centred = |triangle: &[u32; 3]| triangle.map(|point| surface.positions[point as usize] - centre);
        let passed = Vec::from_iter(surface.triangles.iter().map(centred));
        let witness = |point: u32| surface.spokes(point).next().map(|spoke| (point, spoke.corner / 3));
        let witnesses = (0..surface.positions.len() as u32).filter_map(witness).collect();
        Self { limit: limit as f32 * MARGIN, centre, old: Soup::new(passed.clone()), passed, witnesses }
    }

    /// Of the triangles that are kept, those that stray too far from the old surface.
    pub fn stray_triangles(&mut self, surface: &Surface, kept: &[u32], positions: &[Vec3]) -> Vec<u32> {
        let centre = self.centre;
        let corners = |own: u32| surface.triangles[own as usize].map(|point| positions[point as usize] - centre);
        let changed = Vec::from_iter(kept.iter().copied().filter(|&own| self.passed[own as usize] != corners(own)));
        let verdicts: Vec<_> = changed.par_iter().map(|&triangle| self.strays(corners(triangle))).collect();
        let mut strays = Vec::new();
        for (triangle, is_stray) in changed.into_iter().zip(verdicts) {
            if is_stray {
                strays.push(triangle);
            } else {
                self.passed[triangle as usize] = corners(triangle);
            }
        }
        strays
    }

    fn strays(&self, [a, b, c]: [Vec3; 3]) -> bool {
        let whole = GRID << HALVINGS;
        let measured = |shares: IVec3| {
            let [of_a, of_b, of_c] = (shares.as_vec3() / whole as f32).to_array();
            let spot = a * of_a + b * of_b + c * of_c;
            (self.old.nearest(spot).map_or(0.0, |nearest| distance(self.old.triangles[nearest], spot)), shares)
        };
        let farther = |best: (f32, IVec3), other: (f32, IVec3)| if other.0 > best.0 { other } else { best };
        let grid = (0..=GRID).flat_map(|i| (0..=GRID - i).map(move |j| IVec3::new(i, j, GRID - i - j) << HALVINGS));
        let mut farthest = grid.map(measured).fold((0.0, IVec3::ZERO), farther);
        for halving in (0..HALVINGS).rev() {
            if farthest.0 > self.limit || farthest.0 < WELL_WITHIN * self.limit {
                break;
            }
            let steps = [[1, -1, 0], [-1, 1, 0], [0, 1, -1], [0, -1, 1], [1, 0, -1], [-1, 0, 1]];
            let around = steps.map(|step| farthest.1 + (IVec3::from(step) << halving));
            farthest = around.into_iter().filter(|own| own.min_element() >= 0).map(measured).fold(farthest, farther);
        }
        farthest.0 > self.limit
    }

    /// The old points that the new surface is too far from, each with the triangle that is nearest to it.
    pub fn stranded_points(&mut self, surface: &Surface, kept: &[u32], positions: &[Vec3]) -> Vec<(u32, u32)> {
        let Self { limit, centre, .. } = *self;
        let corners = |own: u32| surface.triangles[own as usize].map(|point| positions[point as usize] - centre);
        let spot = |point: u32| surface.positions[point as usize] - centre;
        let is_near = |&(point, triangle): &(u32, u32)| {
            !is_gone(surface.triangles[triangle as usize]) && distance(corners(triangle), spot(point)) <= limit
        };
        let new = Soup::new(kept.iter().map(|&triangle| corners(triangle)).collect());
        let strand = |witness: &mut (u32, u32)| {
            if is_near(witness) {
                return None;
            }
            witness.1 = kept[new.nearest(spot(witness.0))?];
            (!is_near(witness)).then_some(*witness)
        };
        self.witnesses.par_iter_mut().with_min_len(BATCH).filter_map(strand).collect()
    }
}

/// Triangles in a BVH.
struct Soup {
    tree: Lbvh,
    triangles: Vec<[Vec3; 3]>,
}

impl Soup {
    fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        Self { tree: Lbvh::new(&Vec::from_iter(triangles.iter().copied().map(box_around))), triangles }
    }

    fn nearest(&self, to: Vec3) -> Option<usize> {
        let squared_distance = |own: u32| nearest_on(self.triangles[own as usize], to).0.distance_squared(to);
        self.tree.nearest(to.into(), squared_distance).map(|nearest| nearest as usize)
    }
}

fn distance(triangle: [Vec3; 3], to: Vec3) -> f32 {
    nearest_on(triangle, to).0.distance(to)
}
