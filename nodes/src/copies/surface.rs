//! Random points on a surface, by stratified sampling: the triangles' areas are laid end to end and cut into equal
//! stretches, and one point falls into each.
//!
//! Guarantee: any run of triangles gets its share of the points by area, give or take two.

use crate::random::chance;
use glam::Vec3;
use multiversion::multiversion;
use nestwire_graph::field::FaceSpot;
use nestwire_graph::geometry::{Stencils, Triangle, face_normals, positions_to_fill, triangulate};
use nestwire_graph::parallel::{filled, in_batches};
use nestwire_graph::{Attribute, Domain, Mesh, Result};
use std::cell::LazyCell;

const LANE: usize = 256;

/// For the points from `first` on: how far each is into its stretch of the area, and its three weights.
#[multiversion(targets("x86_64+avx2"))]
fn draws(seed: u32, first: u32) -> [[f32; LANE]; 4] {
    let [mut shifts, mut a, mut b, mut c] = [[0.0; LANE]; 4];
    for at in 0..LANE {
        let index = first.wrapping_add(at as u32);
        let u = chance(seed, index, 1);
        let v = chance(seed, index, 2);
        shifts[at] = chance(seed, index, 0);
        a[at] = u.min(v);
        b[at] = (u - v).abs();
        c[at] = 1.0 - u.max(v);
    }
    [shifts, a, b, c]
}

pub struct Surface<'a> {
    mesh: &'a Mesh,
    triangles: Vec<Triangle>,
    /// The area up to and including each triangle.
    areas: Vec<f64>,
}

impl<'a> Surface<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        let mut surface = Self { mesh, triangles: triangulate(mesh), areas: Vec::new() };
        let mut areas = filled(surface.triangles.len(), |triangle| {
            let [a, b, c] = surface.corners(triangle).map(|corner| corner.as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        });
        let mut sum = 0.0;
        for area in &mut areas {
            sum += *area;
            *area = sum;
        }
        surface.areas = areas;
        surface
    }

    pub fn area(&self) -> f64 {
        self.areas.last().copied().unwrap_or(0.0)
    }

    #[inline]
    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle]
            .corners
            .map(|corner| self.mesh.positions()[self.mesh.faces().corners()[corner as usize] as usize])
    }

    /// Hands `spot` the triangle and the weights of each point. Each has an equal stretch of the area to fall into.
    fn sample<T: Send>(&self, mut all: Vec<T>, seed: u32, spot: impl Fn(usize, Vec3) -> T + Sync) -> Vec<T> {
        if self.area() <= 0.0 {
            return Vec::new();
        }
        let stretch = self.area() / all.len() as f64;
        in_batches(&mut all, |points, spots| {
            let last = self.areas.len() - 1;
            let mut triangle = self.areas.partition_point(|&area| area <= points.start as f64 * stretch).min(last);
            for (spots, first) in spots.chunks_mut(LANE).zip((points.start as u32..).step_by(LANE)) {
                let [shifts, a, b, c] = &draws(seed, first);
                for (at, own) in spots.iter_mut().enumerate() {
                    let area = (f64::from(first + at as u32) + f64::from(shifts[at])) * stretch;
                    while triangle < last && self.areas[triangle] <= area {
                        triangle += 1;
                    }
                    *own = spot(triangle, Vec3::new(a[at], b[at], c[at]));
                }
            }
        });
        all
    }

    pub fn positions(&self, count: usize, seed: u32) -> Vec<Vec3> {
        // A table of the corners pays only where a triangle gets several points.
        let tabled = if count > 2 * self.triangles.len() { self.triangles.len() } else { 0 };
        let corners = filled(tabled, |triangle| self.corners(triangle));
        self.sample(positions_to_fill(count), seed, |triangle, weights| {
            let [a, b, c] = corners.get(triangle).copied().unwrap_or_else(|| self.corners(triangle));
            a + (b - a) * weights.y + (c - a) * weights.z
        })
    }

    /// The face that each of those lies on.
    pub fn faces(&self, count: usize, seed: u32) -> Vec<u32> {
        self.sample(vec![0; count], seed, |triangle, _| self.triangles[triangle].face)
    }

    /// Where on its face each of those lies.
    pub fn spots(&self, count: usize, seed: u32) -> Vec<FaceSpot> {
        self.sample(vec![FaceSpot::default(); count], seed, |triangle, weights| {
            let Triangle { face, corners, .. } = self.triangles[triangle];
            FaceSpot { face, corners, weights }
        })
    }

    /// Gives loose points the attributes that the surface has at their spots, and the normals of its faces.
    pub fn dress(&self, points: &mut Mesh, spots: &[FaceSpot]) -> Result<()> {
        let mesh = self.mesh;
        let point_mix =
            |spot: usize| spots[spot].corner_mix().map(|(own, share)| (mesh.faces().corners()[own as usize], share));
        let of_points = LazyCell::new(|| Stencils::from_fn(spots.len(), point_mix));
        let of_corners = LazyCell::new(|| Stencils::from_fn(spots.len(), |spot| spots[spot].corner_mix()));
        for (name, attribute) in mesh.attributes().filter(|(_, attribute)| !attribute.meaning().is_shading()) {
            let sampled = match attribute.domain() {
                Domain::Point => of_points.carry(attribute),
                _ => of_corners.carry(&mesh.converted(attribute, Domain::Corner)).with_domain(Domain::Point),
            };
            points.set_attribute(name, sampled)?;
        }
        let normals = face_normals(mesh);
        let normals = Attribute::from_fn(Domain::Point, spots.len(), |spot| normals[spots[spot].face as usize]);
        points.set_attribute(Attribute::NORMAL, normals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_path_gives_the_bits_of_the_plain_one() {
        let drawn = draws(7, 1000);
        for at in 0..LANE {
            let [shift, u, v] = [0, 1, 2].map(|purpose| std::hint::black_box(chance(7, 1000 + at as u32, purpose)));
            assert_eq!(drawn.each_ref().map(|lane| lane[at]), [shift, u.min(v), (u - v).abs(), 1.0 - u.max(v)]);
        }
    }
}
