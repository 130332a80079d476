//! The nearest spot on a mesh, and where a ray meets it, by a BVH over its triangles.
//!
//! The search for the nearest goes into the nearer box first, and passes over each box that is farther than the best
//! so far. Guarantee: it finds the spot that looking at every triangle would, within rounding.

use crate::spatial::bvh::build_bvh;
use crate::spatial::ray::meet_triangle;
use glam::{Vec3, Vec3A};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::triangulate;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};

/// Line segments and loose points are triangles with repeated corners, which no ray meets.
pub struct Probe {
    bvh: Bvh2,
    triangles: Vec<Triangle>,
}

struct Triangle {
    corners: [Vec3; 3],
    points: [u32; 3],
    face: u32,
}

impl Triangle {
    /// A flat box could let a ray along its edge slip by.
    fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners;
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let margin = 1e-5 * low.abs().max(high.abs()).max_element();
        Aabb::new((low - margin).into(), (high + margin).into())
    }
}

impl Probe {
    pub fn new(mesh: &Mesh) -> Self {
        let points_of = |corners: [u32; 3]| corners.map(|corner| mesh.faces().corners()[corner as usize]);
        let faces = triangulate(mesh).into_iter().map(|triangle| (points_of(triangle.corners), triangle.face));
        let segments = mesh.lines().iter().flat_map(|line| line.array_windows().map(|&[from, to]| [from, to, to]));
        let strokes = segments.chain(mesh.loose_points().into_iter().map(|point| [point; 3]));
        let all = faces.chain(strokes.map(|points| (points, u32::MAX)));
        let with_corners = |(points, face): ([u32; 3], u32)| Triangle {
            corners: points.map(|point| mesh.positions()[point as usize]),
            points,
            face,
        };
        let (bvh, triangles) = build_bvh(all.map(with_corners).collect(), 3, Triangle::bounds);
        Self { bvh, triangles }
    }

    /// The spot, and the points that it is a weighted sum of.
    pub fn nearest(&self, to: Vec3) -> Option<(Vec3, [(u32, f32); 3])> {
        if self.triangles.is_empty() {
            return None;
        }
        let with_squared_distance = |node: usize| {
            let bounds = self.bvh.nodes[node].aabb();
            (node, Vec3A::from(to).clamp(bounds.min, bounds.max).distance_squared(to.into()))
        };
        let mut best = f32::INFINITY;
        let mut nearest = None;
        let mut waiting = vec![(0, 0.0)];
        while let Some((node, least)) = waiting.pop() {
            if least >= best {
                continue;
            }
            let node = &self.bvh.nodes[node];
            let first = node.first_index as usize;
            if !node.is_leaf() {
                let [a, b] = [first, first + 1].map(with_squared_distance);
                waiting.extend(if a.1 < b.1 { [b, a] } else { [a, b] });
                continue;
            }
            for Triangle { corners, points, .. } in &self.triangles[first..][..node.prim_count as usize] {
                let (spot, weights) = nearest_on(*corners, to);
                if spot.distance_squared(to) < best {
                    best = spot.distance_squared(to);
                    nearest = Some((spot, [0, 1, 2].map(|corner| (points[corner], weights[corner]))));
                }
            }
        }
        nearest
    }

    /// The distance along a unit direction, and the normal of the face there.
    pub fn cast(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        let (distance, &Triangle { corners: [a, b, c], .. }) = self.first_hit(from, direction, length)?;
        Some((distance, (b - a).cross(c - a).normalize_or_zero()))
    }

    /// The face that a ray meets first.
    pub fn face_along(&self, from: Vec3, direction: Vec3, length: f32) -> Option<usize> {
        self.first_hit(from, direction, length).map(|(_, triangle)| triangle.face as usize)
    }

    fn first_hit(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, &Triangle)> {
        if self.triangles.is_empty() || !from.is_finite() {
            return None;
        }
        let distance =
            |ray: &Ray, triangle: usize| match meet_triangle(self.triangles[triangle].corners.map(Vec3A::from), ray) {
                Some((distance, _)) if (ray.tmin..ray.tmax).contains(&distance) => distance,
                _ => f32::INFINITY,
            };
        let mut hit = RayHit::none();
        if !self.bvh.ray_traverse(Ray::new(from.into(), direction.into(), 0.0, length), &mut hit, distance) {
            return None;
        }
        Some((hit.t, &self.triangles[hit.primitive_id as usize]))
    }
}

/// The nearest spot of a triangle, and the weights of its corners there.
pub fn nearest_on(corners @ [a, b, c]: [Vec3; 3], to: Vec3) -> (Vec3, [f32; 3]) {
    let normal = (b - a).cross(c - a);
    let weights = [(b, c), (c, a), (a, b)]
        .map(|(from, onto)| (onto - from).cross(to - from).dot(normal) / normal.length_squared());
    if weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
        return (a * weights[0] + b * weights[1] + c * weights[2], weights);
    }
    let on_side = |side: usize| {
        let from = corners[side];
        let along = corners[(side + 1) % 3] - corners[side];
        let mut weights = [0.0; 3];
        let share = ((to - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        weights[side] = 1.0 - share;
        weights[(side + 1) % 3] = share;
        (from + along * share, weights)
    };
    let mut nearest = on_side(0);
    for other in [on_side(1), on_side(2)] {
        if other.0.distance_squared(to) < nearest.0.distance_squared(to) {
            nearest = other;
        }
    }
    nearest
}
