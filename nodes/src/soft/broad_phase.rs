//! The broad phase of collisions: which points, triangles and edges come near each other, found in BVHs.
//!
//! Each point has a box that it is to stay in. Guarantee: while all do, every pair that touches is among those found.
//! The points of colliders are numbered after the particles.

use super::body::Body;
use super::springs::Particle;
use super::touch::Pair;
use crate::spatial::bvh::build_bvh;
use crate::spatial::probe::nearest_on;
use glam::Vec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;

/// Edges or triangles, in the order of the leaves of a tree of their boxes.
pub struct ElementBvh<const N: usize> {
    bvh: Bvh2,
    elements: Vec<[u32; N]>,
}

impl<const N: usize> ElementBvh<N> {
    /// `None` without elements.
    pub fn new(elements: &[[u32; N]], reach: &[Aabb]) -> Option<Self> {
        if elements.is_empty() {
            return None;
        }
        let (bvh, elements) = build_bvh(elements.to_vec(), 2, |element| around(element, reach));
        Some(Self { bvh, elements })
    }

    fn near(&self, bounds: Aabb, reach: &[Aabb], mut found: impl FnMut([u32; N])) {
        self.bvh.aabb_traverse(bounds, |bvh, leaf| {
            let leaf = &bvh.nodes[leaf as usize];
            for element in &self.elements[leaf.first_index as usize..][..leaf.prim_count as usize] {
                if around(element, reach).intersect_aabb(&bounds) {
                    found(*element);
                }
            }
            true
        });
    }
}

fn around(points: &[u32], reach: &[Aabb]) -> Aabb {
    points.iter().fold(Aabb::empty(), |all, &point| all.union(&reach[point as usize]))
}

/// Gathers pairs, in the order in which they are to be resolved.
pub struct PairSearch<'a> {
    pub body: &'a Body,
    /// The box of each point.
    pub reach: &'a [Aabb],
    pub thickness: f64,
    pub pairs: Vec<Pair>,
}

impl PairSearch<'_> {
    pub fn particles_on_collider_faces(&mut self, particles: &[Particle], faces: &ElementBvh<3>) {
        let thickness = self.thickness;
        for (point, _) in (0..).zip(particles).filter(|(_, particle)| particle.mobility > 0.0) {
            faces.near(self.reach[point as usize], self.reach, |[a, b, c]| {
                self.pairs.push(Pair { points: [point, a, b, c], are_edges: false, share: 1.0, thickness });
            });
        }
    }

    /// A particle that is within `thickness` of a face at rest never meets that face.
    pub fn particles_on_own_faces(&mut self, faces: &ElementBvh<3>, thickness: f64) {
        for (point, &rest) in (0..).zip(&self.body.rest) {
            let from_point = |corner: u32| (self.body.rest[corner as usize] - rest).as_vec3();
            let gap_at_rest = |corners: [u32; 3]| nearest_on(corners.map(from_point), Vec3::ZERO).0.length();
            faces.near(self.reach[point as usize], self.reach, |corners @ [a, b, c]| {
                if !corners.contains(&point) && f64::from(gap_at_rest(corners)) > thickness {
                    self.pairs.push(Pair { points: [point, a, b, c], are_edges: false, share: 1.0, thickness });
                }
            });
        }
    }

    pub fn own_edges_on_collider_edges(&mut self, edges: &ElementBvh<2>) {
        let thickness = self.thickness;
        for ends @ &[a, b] in &self.body.edges {
            edges.near(around(ends, self.reach), self.reach, |[c, d]| {
                let share = self.body.mean(ends).map_or(0.0, |blend| blend.collide_edges);
                if share > 0.0 {
                    self.pairs.push(Pair { points: [a, b, c, d], are_edges: true, share, thickness });
                }
            });
        }
    }

    pub fn collider_points_on_own_faces(&mut self, faces: &ElementBvh<3>) {
        let thickness = self.thickness;
        for (point, &bounds) in (0..).zip(self.reach).skip(self.body.rest.len()) {
            faces.near(bounds, self.reach, |corners @ [a, b, c]| {
                let share = self.body.mean(&corners).map_or(0.0, |blend| blend.collide_faces);
                if share > 0.0 {
                    self.pairs.push(Pair { points: [point, a, b, c], are_edges: false, share, thickness });
                }
            });
        }
    }
}
