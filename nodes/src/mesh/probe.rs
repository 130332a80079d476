//! The nearest spot on a mesh, and where a ray meets it.

use super::box_tree::build_tree;
use crate::render::meet_triangle;
use glam::{Vec3, Vec3A};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::triangulate;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};

/// Line segments and loose points are triangles with repeated corners, which no ray meets.
pub struct Probe {
    bvh: Bvh2,
    /// The corners of each, and the points that they are.
    triangles: Vec<([Vec3; 3], [u32; 3])>,
}

impl Probe {
    pub fn new(mesh: &Mesh) -> Self {
        let faces = triangulate(mesh)
            .into_iter()
            .map(|triangle| triangle.corners.map(|corner| mesh.faces().corners()[corner as usize]));
        let segments = mesh.lines().iter().flat_map(|line| line.array_windows().map(|&[from, to]| [from, to, to]));
        let all = faces.chain(segments).chain(mesh.loose_points().into_iter().map(|point| [point; 3]));
        let bounds = |&([a, b, c], _): &([Vec3; 3], [u32; 3])| {
            // A flat box could let a ray along its edge slip by.
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let margin = 1e-5 * low.abs().max(high.abs()).max_element();
            Aabb::new((low - margin).into(), (high + margin).into())
        };
        let (bvh, triangles) = build_tree(
            all.map(|points| (points.map(|point| mesh.positions()[point as usize]), points)).collect(),
            3,
            bounds,
        );
        Self { bvh, triangles }
    }

    /// The spot, and the points that it is a weighted sum of.
    pub fn nearest(&self, to: Vec3) -> Option<(Vec3, [(u32, f32); 3])> {
        let (mut best, mut spot, mut waiting) =
            (f32::INFINITY, None, Vec::from_iter(self.triangles.first().map(|_| (0, 0.0))));
        let reach = |node: usize| {
            let bounds = self.bvh.nodes[node].aabb();
            (node, Vec3A::from(to).clamp(bounds.min, bounds.max).distance_squared(to.into()))
        };
        while let Some((node, least)) = waiting.pop() {
            let (node, first) = (&self.bvh.nodes[node], self.bvh.nodes[node].first_index as usize);
            if least < best && node.is_leaf() {
                for ((candidate, weights), points) in self.triangles[first..first + node.prim_count as usize]
                    .iter()
                    .map(|&(corners, points)| (nearest_on(corners, to), points))
                {
                    if candidate.distance_squared(to) < best {
                        (best, spot) = (
                            candidate.distance_squared(to),
                            Some((candidate, [0, 1, 2].map(|at| (points[at], weights[at])))),
                        );
                    }
                }
            } else if least < best {
                let [a, b] = [first, first + 1].map(reach);
                waiting.extend(if a.1 < b.1 { [b, a] } else { [a, b] });
            }
        }
        spot
    }

    /// The distance along a unit direction, and the normal of the face there.
    pub fn cast(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        self.triangles.first().filter(|_| from.is_finite())?;
        let mut hit = RayHit::none();
        let distance = |ray: &Ray, triangle: usize| {
            let met = meet_triangle(self.triangles[triangle].0.map(Vec3A::from), ray).map(|(distance, _)| distance);
            met.filter(|distance| (ray.tmin..ray.tmax).contains(distance)).unwrap_or(f32::INFINITY)
        };
        self.bvh.ray_traverse(Ray::new(from.into(), direction.into(), 0.0, length), &mut hit, distance).then(|| {
            let [a, b, c] = self.triangles[hit.primitive_id as usize].0;
            (hit.t, (b - a).cross(c - a).normalize_or_zero())
        })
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
        let (from, along, mut weights) = (corners[side], corners[(side + 1) % 3] - corners[side], [0.0; 3]);
        let share = ((to - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (weights[side], weights[(side + 1) % 3]) = (1.0 - share, share);
        (from + along * share, weights)
    };
    [1, 2]
        .map(on_side)
        .into_iter()
        .fold(on_side(0), |best, own| if own.0.distance_squared(to) < best.0.distance_squared(to) { own } else { best })
}
