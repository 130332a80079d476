//! One mesh, ready for rays. All its copies share this.

use crate::mesh::box_tree::build_tree;
use glam::{Vec3, Vec3A};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::{self, corner_normals, triangulate};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::Ray;

pub struct Shape {
    pub mesh: Mesh,
    pub normals: Vec<Vec3>,
    pub bvh: Bvh2,
    /// In the order of the tree's leaves.
    pub primitives: Vec<Primitive>,
    pub bounds: Aabb,
    stroke_radius: f32,
}

#[derive(Clone, Copy)]
pub enum Primitive {
    Triangle([Vec3; 3], geometry::Triangle),
    /// A piece of a line between two points, or a loose point twice.
    Stroke([Vec3; 2], [u32; 2]),
}

impl Shape {
    /// `thin` is the radius of a line that has no width.
    pub fn new(mesh: Mesh, thin: f32) -> Self {
        // A dot is twice as wide as a line.
        let stroke_radius =
            thin.max(super::survey::widest_stroke(&mesh) as f32 / if mesh.lines().is_empty() { 4.0 } else { 2.0 });
        let at = |point: u32| mesh.positions()[point as usize];
        let triangles = triangulate(&mesh).into_iter();
        let triangles = triangles.map(|triangle| {
            Primitive::Triangle(triangle.corners.map(|corner| at(mesh.faces().corners()[corner as usize])), triangle)
        });
        let segments = mesh.lines().iter().flat_map(|line| line.array_windows().copied());
        let strokes = segments
            .chain(mesh.loose_points().into_iter().map(|point| [point; 2]))
            .map(|ends| Primitive::Stroke(ends.map(at), ends));
        let bounds_of = |primitive: &Primitive| {
            let (points, margin) = match primitive {
                Primitive::Triangle(corners, _) => (&corners[..], 0.0),
                Primitive::Stroke(ends, _) => (&ends[..], 2.0 * stroke_radius),
            };
            let grown = |&point: &Vec3| Aabb::new((point - margin).into(), (point + margin).into());
            points.iter().fold(Aabb::empty(), |bounds, point| bounds.union(&grown(point)))
        };
        let (bvh, primitives) = build_tree(triangles.chain(strokes).collect(), 3, bounds_of);
        let bounds = primitives.iter().fold(Aabb::empty(), |bounds, primitive| bounds.union(&bounds_of(primitive)));
        Self { normals: corner_normals(&mesh), mesh, bvh, primitives, bounds, stroke_radius }
    }

    /// How far along the ray it meets a primitive, and the weights of that primitive's second and third point there.
    #[inline]
    pub fn meet(&self, primitive: usize, ray: &Ray) -> Option<(f32, [f32; 2])> {
        let met = match self.primitives[primitive] {
            Primitive::Triangle(corners, _) => meet_triangle(corners.map(Vec3A::from), ray),
            Primitive::Stroke([from, to], [a, b]) => {
                meet_stroke(from.into(), to.into(), self.stroke_radius * if a == b { 2.0 } else { 1.0 }, ray)
            }
        };
        met.filter(|(distance, _)| (ray.tmin..ray.tmax).contains(distance))
    }
}

#[inline]
pub fn meet_triangle([a, b, c]: [Vec3A; 3], ray: &Ray) -> Option<(f32, [f32; 2])> {
    /// Neighbours overlap by this much, so that no ray slips through their common edge.
    const OVERLAP: f32 = 2e-5;
    let (to_b, to_c, from_a) = (b - a, c - a, ray.origin - a);
    let (across_c, across_b) = (ray.direction.cross(to_c), from_a.cross(to_b));
    let scale = across_c.dot(to_b).recip();
    let (u, v) = (across_c.dot(from_a) * scale, across_b.dot(ray.direction) * scale);
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP).then(|| (across_b.dot(to_c) * scale, [u, v]))
}

/// A stroke is met where the ray passes closest to it, brought forward by its radius.
fn meet_stroke(from: Vec3A, to: Vec3A, radius: f32, ray: &Ray) -> Option<(f32, [f32; 2])> {
    let (direction, speed) = ray.direction.normalize_and_length();
    let [start, along] = [from - ray.origin, to - from].map(|vector| vector.reject_from_normalized(direction));
    let share = (-start.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    ((start + along * share).length() <= radius)
        .then(|| (((from.lerp(to, share) - ray.origin).dot(direction) - radius) / speed, [share, 0.0]))
}
