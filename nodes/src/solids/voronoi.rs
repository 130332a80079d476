//! The Voronoi cells of sites within a box. Each is that box, clipped by the planes halfway to its neighbours.
//!
//! Neighbours come nearest first, and stop once they are too far to reach the cell, so a cell takes about constant time.

use crate::spatial::kd_tree::KdTree;
use glam::{DVec3, Vec3};
use nestwire_graph::{Result, Run};
use rayon::prelude::*;

/// The neighbours that are tried at first. Most cells need no more.
const FIRST_NEIGHBOURS: usize = 48;

/// All on one side of a plane.
#[derive(Clone, Copy)]
struct HalfSpace {
    /// Of unit length, and pointing out.
    normal: DVec3,
    offset: f64,
}

impl HalfSpace {
    fn excess(&self, point: DVec3) -> f64 {
        point.dot(self.normal) - self.offset
    }

    fn clip(&self, polygon: &[DVec3]) -> Vec<DVec3> {
        let mut clipped = Vec::with_capacity(polygon.len() + 1);
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|point| self.excess(point));
            if start <= 0.0 {
                clipped.push(from);
            }
            if start * end < 0.0 {
                clipped.push(from.lerp(to, start / (start - end)));
            }
        }
        clipped
    }
}

/// A convex solid, with the polygon on each of its planes.
#[derive(Clone)]
struct Cell {
    faces: Vec<(HalfSpace, Vec<DVec3>)>,
    /// A ball about the box.
    centre: DVec3,
    radius: f64,
}

impl Cell {
    fn of_box([low, high]: [DVec3; 2]) -> Self {
        let mut cell = Self { faces: Vec::new(), centre: low.midpoint(high), radius: low.distance(high) };
        for normal in DVec3::AXES {
            cell.add_face(HalfSpace { normal, offset: high.dot(normal) });
            cell.add_face(HalfSpace { normal: -normal, offset: -low.dot(normal) });
        }
        cell
    }

    fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.faces.iter().flat_map(|(_, polygon)| polygon).copied()
    }

    fn add_face(&mut self, space: HalfSpace) {
        let (right, up) = space.normal.any_orthonormal_pair();
        let middle = self.centre - space.normal * space.excess(self.centre);
        let mut face =
            Vec::from([right + up, up - right, -right - up, right - up].map(|way| middle + way * self.radius));
        for (other, polygon) in &mut self.faces {
            face = other.clip(&face);
            *polygon = space.clip(polygon);
        }
        self.faces.push((space, face));
        self.faces.retain(|(_, polygon)| !polygon.is_empty());
    }

    fn clip(&mut self, space: HalfSpace) {
        if self.corners().all(|corner| space.excess(corner) >= 0.0) {
            self.faces.clear();
        } else if self.corners().any(|corner| space.excess(corner) > 1e-12 * self.radius) {
            self.add_face(space);
        }
    }
}

/// The corners of each site's cell, some of them several times. Cells stand `gap` apart. No two sites may be equal.
pub fn cells(sites: &[Vec3], bounds: [Vec3; 2], gap: f64, run: &Run) -> Result<Vec<Vec<Vec3>>> {
    let tree = KdTree::new(sites.iter().copied().zip(0..));
    let whole = Cell::of_box(bounds.map(|corner| corner.as_dvec3()));
    let cell_of = |&site: &Vec3| {
        run.proceed()?;
        let own = site.as_dvec3();
        let mut cell = whole.clone();
        let mut neighbours = Vec::new();
        let mut done = 0;
        while done < sites.len() {
            tree.nearest(site, (4 * done).max(FIRST_NEIGHBOURS), &mut neighbours);
            for &(_, other) in &neighbours[done..] {
                let (normal, distance) = (sites[other as usize].as_dvec3() - own).normalize_and_length();
                if distance > 0.0 {
                    cell.clip(HalfSpace { normal, offset: own.dot(normal) + (distance - gap) / 2.0 });
                }
            }
            done = neighbours.len();
            let reach = cell.corners().map(|corner| corner.distance(own)).fold(0.0, f64::max);
            if f64::from(neighbours[done - 1].0.sqrt()) > 2.0 * reach + gap {
                break;
            }
        }
        Ok(cell.corners().map(|corner| corner.as_vec3()).collect())
    };
    sites.par_iter().map(cell_of).collect()
}
