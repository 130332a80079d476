//! Finding the corners that a place on a mesh is a blend of, by walking there from triangle to triangle.
//!
//! The walk does not cross a seam, so each side of one keeps its own values.

use super::{Facets, Seams};
use crate::spatial::probe::nearest_on;
use glam::{Vec3, Vec3A};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::{Adjacency, Triangle, triangulate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// A walk can go round in circles where the surface is curved.
const MOST_STEPS: usize = 512;
/// A place whose weights are above this lies within its triangle, but for rounding.
const WITHIN: f32 = -1e-4;

/// The corners of a triangle with their weights, which add up to 1.
pub type Mix = [(u32, f32); 3];

/// Of just one corner.
pub fn unmixed(corner: usize) -> Mix {
    [1.0, 0.0, 0.0].map(|weight| (corner as u32, weight))
}

/// The weights of a triangle's last two corners, as functions of a place.
struct Slopes {
    first_corner: Vec3A,
    gradients: [Vec3A; 2],
}

impl Slopes {
    fn of(corners: [Vec3; 3]) -> Self {
        let [a, b, c] = corners.map(Vec3A::from);
        let area = (b - a).cross(c - a);
        let area = area / area.length_squared();
        Self { first_corner: a, gradients: [(c - a).cross(area), area.cross(b - a)] }
    }
}

pub struct Locator<'a> {
    mesh: &'a Mesh,
    adjacency: Adjacency<'a>,
    pub triangles: Vec<Triangle>,
    /// For each triangle.
    slopes: Vec<Slopes>,
    /// For each face and one more.
    first_triangles: Vec<usize>,
    /// The triangle along each corner's edge.
    along: Vec<u32>,
    /// The triangle to the left of each diagonal of a face that has several, by its corners.
    beside: FxHashMap<[u32; 2], u32>,
}

impl<'a> Locator<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let triangles = triangulate(mesh);
        let mut first_triangles = vec![0; mesh.faces().len() + 1];
        for triangle in &triangles {
            first_triangles[triangle.face as usize + 1] += 1;
        }
        for face in 0..mesh.faces().len() {
            first_triangles[face + 1] += first_triangles[face];
        }
        let adjacency = mesh.adjacency();
        let mut along = vec![u32::MAX; mesh.faces().corners().len()];
        let mut beside = FxHashMap::default();
        for (&Triangle { corners: [a, b, c], face, .. }, triangle) in triangles.iter().zip(0..) {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                if adjacency.next(from as usize) == to as usize {
                    along[from as usize] = triangle;
                } else if mesh.faces().range(face as usize).len() > 4 {
                    beside.insert([from, to], triangle);
                }
            }
        }
        let mut locator = Self { mesh, adjacency, triangles, slopes: Vec::new(), first_triangles, along, beside };
        locator.slopes = (0..locator.triangles.len()).map(|own| Slopes::of(locator.corners_of(own))).collect();
        locator
    }

    pub fn triangles_of(&self, face: usize) -> Range<usize> {
        self.first_triangles[face]..self.first_triangles[face + 1]
    }

    #[inline]
    pub fn corners_of(&self, triangle: usize) -> [Vec3; 3] {
        let points = self.mesh.faces().corners();
        self.triangles[triangle].corners.map(|corner| self.mesh.positions()[points[corner as usize] as usize])
    }

    /// The place nearest to `to` that can be reached from a corner.
    #[inline]
    pub fn mix_from(&self, corner: usize, to: Vec3, facets: &Facets, seams: &Seams) -> Mix {
        if self.along[corner] == u32::MAX {
            return unmixed(corner);
        }
        let start = self.along[corner] as usize;
        let in_last = || self.mix_in(self.along[self.adjacency.previous(corner)] as usize, to);
        self.mix_in(start, to).or_else(in_last).unwrap_or_else(|| self.walk(start, to, facets, seams))
    }

    /// If the place lies over that triangle.
    #[inline]
    fn mix_in(&self, triangle: usize, to: Vec3) -> Option<Mix> {
        let Slopes { first_corner, gradients } = self.slopes.get(triangle)?;
        let [of_b, of_c] = gradients.map(|gradient| gradient.dot(Vec3A::from(to) - first_corner));
        let weights = Vec3A::new(1.0 - of_b - of_c, of_b, of_c);
        weights.cmpgt(Vec3A::splat(WITHIN)).all().then(|| self.mix(triangle, weights))
    }

    #[inline]
    fn mix(&self, triangle: usize, weights: Vec3A) -> Mix {
        let weights = weights.max(Vec3A::ZERO);
        let [a, b, c] = (weights / weights.element_sum()).to_array();
        let corners = self.triangles[triangle].corners;
        [(corners[0], a), (corners[1], b), (corners[2], c)]
    }

    /// The same from a triangle.
    pub fn walk(&self, mut triangle: usize, to: Vec3, facets: &Facets, seams: &Seams) -> Mix {
        let mut before = triangle;
        let mut passed = SmallVec::<[usize; 4]>::from_slice(&[triangle]);
        for _ in 0..MOST_STEPS {
            let corners = self.corners_of(triangle);
            let normal = facets.normal(self.triangles[triangle].face as usize).as_vec3();
            let is_beyond =
                |side: &usize| (corners[(side + 1) % 3] - corners[*side]).cross(to - corners[*side]).dot(normal) < 0.0;
            let mut onward = (0..3).filter(is_beyond).filter_map(|side| self.across(triangle, side, seams));
            let Some(next) = onward.find(|&next| next != before) else { break };
            if let Some(mix) = self.mix_in(next, to) {
                return mix;
            }
            passed.push(next);
            before = std::mem::replace(&mut triangle, next);
        }
        let spots = passed.into_iter().map(|own| (own, nearest_on(self.corners_of(own), to)));
        let nearest = spots.min_by(|(_, a), (_, b)| a.0.distance_squared(to).total_cmp(&b.0.distance_squared(to)));
        nearest.map_or_else(|| self.mix(triangle, Vec3A::X), |(own, (_, weights))| self.mix(own, weights.into()))
    }

    fn across(&self, triangle: usize, side: usize, seams: &Seams) -> Option<usize> {
        let Triangle { corners, face, .. } = self.triangles[triangle];
        let [from, to] = [corners[side], corners[(side + 1) % 3]];
        let other = if self.along[from as usize] == triangle as u32 {
            self.along[seams.twin(from as usize)?]
        } else if self.mesh.faces().range(face as usize).len() > 4 {
            *self.beside.get(&[to, from])?
        } else {
            self.triangles_of(face as usize).find(|&other| other != triangle)? as u32
        };
        (other != u32::MAX).then_some(other as usize)
    }
}
