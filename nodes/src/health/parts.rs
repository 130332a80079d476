//! Which closed parts of a surface are inside out.
//!
//! A part that stands free must enclose a positive volume. One within a solid is a cavity, and must enclose a negative
//! one. What it stands in is the winding number of the other parts, which a ray from it counts.

use crate::spatial::lbvh::{Lbvh, box_around};
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::geometry::turn;

/// A part that crosses another is tried at this many places, and is within it only if all are.
const MOST_SAMPLES: usize = 16;

pub struct Parts<'a> {
    pub positions: &'a [Vec3],
    pub triangles: &'a [[u32; 3]],
    pub tree: &'a Lbvh,
    /// For each triangle, unless its part is not closed.
    pub part_of: Vec<Option<u32>>,
}

impl Parts<'_> {
    /// The triangles of each. `is_crossed` has a flag for each triangle.
    pub fn inside_out(&self, is_crossed: &[bool]) -> Vec<Vec<u32>> {
        let mut closed = Vec::from_iter((0..self.triangles.len() as u32).filter(|&own| self.part(own).is_some()));
        closed.sort_by_key(|&triangle| self.part(triangle));
        // Across the model's least extent, a ray passes the fewest parts.
        let axis = box_around(self.positions.iter().copied()).diagonal().min_position();
        let is_inside_out = |part: &&[u32]| {
            let crosses = part.iter().any(|&triangle| is_crossed[triangle as usize]);
            let samples = part.iter().step_by(if crosses { part.len().div_ceil(MOST_SAMPLES) } else { part.len() });
            let mut windings = samples.map(|&triangle| self.winding_at(triangle, axis));
            let volume = enclosed_volume(self.positions, part.iter().map(|&own| self.triangles[own as usize]));
            if volume < 0.0 { windings.any(|own| own < 1) } else { !crosses && windings.any(|own| own != 0) }
        };
        closed.chunk_by(|&a, &b| self.part(a) == self.part(b)).filter(is_inside_out).map(Vec::from).collect()
    }

    fn part(&self, triangle: u32) -> Option<u32> {
        self.part_of[triangle as usize]
    }

    fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|point| self.positions[point as usize].as_dvec3())
    }

    /// How often the other parts wind around the middle of a triangle.
    fn winding_at(&self, triangle: u32, axis: usize) -> i32 {
        let from = self.corners(triangle).into_iter().sum::<DVec3>() / 3.0;
        let mut ray = box_around([from.as_vec3()]);
        ray.max[axis] = f32::INFINITY;
        let mut winding = 0;
        self.tree.visit_overlaps(&ray, |other| {
            if self.part(other).is_some() && self.part(other) != self.part(triangle) {
                winding += exits(self.corners(other), from, axis);
            }
        });
        winding
    }
}

/// Of a closed surface. It is negative if that faces inward.
pub fn enclosed_volume(positions: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> f64 {
    let mut corners = triangles.map(|points| points.map(|point| positions[point as usize].as_dvec3()));
    // From one of its own corners, since it may be far from the origin. That triangle adds nothing.
    let Some([origin, ..]) = corners.next() else { return 0.0 };
    corners.map(|[a, b, c]| (a - origin).dot((b - origin).cross(c - origin))).sum::<f64>() / 6.0
}

/// 1 if a ray along that axis leaves through a triangle, -1 if it enters, and 0 if it misses.
fn exits(corners @ [a, b, c]: [DVec3; 3], from: DVec3, axis: usize) -> i32 {
    let flat = |point: DVec3| DVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3]);
    // A ray through a side counts for just one of its two triangles: as if it were a little higher, and less to the left.
    let side_of = |at: usize| {
        let [start, end] = [corners[at], corners[(at + 1) % 3]].map(flat);
        let tests = [turn([start, end, flat(from)]), end.x - start.x, end.y - start.y];
        tests.into_iter().find(|&test| test != 0.0).map_or(0, |test| test.signum() as i32)
    };
    let sense = side_of(0);
    let is_ahead = (b - a).cross(c - a).dot(a - from) * f64::from(sense) > 0.0;
    if is_ahead && side_of(1) == sense && side_of(2) == sense { sense } else { 0 }
}
