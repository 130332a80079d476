//! One mesh with a BVH over its triangles and strokes: the lower level of a traced scene. All its copies share it.
//!
//! A line is met as a capsule, and a loose point as a ball, so both are equally wide from every side.

use glam::{Vec3, Vec3A, Vec4};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::{self, corner_normals, triangulate};
use nestwire_graph::parallel::Derived;
use nestwire_nodes::assets::tangents::corner_tangents;
use nestwire_nodes::spatial::bvh::build_bvh;
use nestwire_nodes::spatial::ray::meet_triangle;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::Ray;

const UV_SETS: usize = 16;

pub struct TracedMesh {
    pub mesh: Mesh,
    pub normals: Vec<Vec3>,
    /// For each UV set, once a normal map needs them.
    tangents: [Derived<Box<[Vec4]>>; UV_SETS],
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

impl TracedMesh {
    /// `thin` is the radius of a line that has no width.
    pub fn new(mesh: Mesh, thin: f32) -> Self {
        // A dot is twice as wide as a line.
        let radii_in_a_width = if mesh.lines().is_empty() { 4.0 } else { 2.0 };
        let stroke_radius = thin.max(super::survey::widest_stroke(&mesh) as f32 / radii_in_a_width);
        let bounds_of = |primitive: &Primitive| {
            let (points, margin) = match primitive {
                Primitive::Triangle(corners, _) => (&corners[..], 0.0),
                Primitive::Stroke(ends, _) => (&ends[..], 2.0 * stroke_radius),
            };
            let grown = |&point: &Vec3| Aabb::new((point - margin).into(), (point + margin).into());
            points.iter().fold(Aabb::empty(), |bounds, point| bounds.union(&grown(point)))
        };
        let (bvh, primitives) = build_bvh(primitives_of(&mesh), 3, bounds_of);
        let bounds = primitives.iter().fold(Aabb::empty(), |bounds, primitive| bounds.union(&bounds_of(primitive)));
        Self {
            normals: corner_normals(&mesh),
            tangents: Default::default(),
            mesh,
            bvh,
            primitives,
            bounds,
            stroke_radius,
        }
    }

    /// For each corner.
    pub fn tangents(&self, uv_set: u32) -> &[Vec4] {
        let kept = &self.tangents[(uv_set as usize).min(UV_SETS - 1)];
        kept.get_or_init(|| corner_tangents(&self.mesh, &self.normals, uv_set).into())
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

fn primitives_of(mesh: &Mesh) -> Vec<Primitive> {
    let position = |point: u32| mesh.positions()[point as usize];
    let mut primitives = Vec::new();
    for triangle in triangulate(mesh) {
        let corners = triangle.corners.map(|corner| position(mesh.faces().corners()[corner as usize]));
        primitives.push(Primitive::Triangle(corners, triangle));
    }
    let segments = mesh.lines().iter().flat_map(|line| line.array_windows().copied());
    let dots = mesh.loose_points().into_iter().map(|point| [point; 2]);
    primitives.extend(segments.chain(dots).map(|ends| Primitive::Stroke(ends.map(position), ends)));
    primitives
}

/// A stroke is met where the ray passes closest to it, brought forward by its radius.
fn meet_stroke(from: Vec3A, to: Vec3A, radius: f32, ray: &Ray) -> Option<(f32, [f32; 2])> {
    let (direction, speed) = ray.direction.normalize_and_length();
    let [start, along] = [from - ray.origin, to - from].map(|vector| vector.reject_from_normalized(direction));
    let share = (-start.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    if (start + along * share).length() <= radius {
        let distance = (from.lerp(to, share) - ray.origin).dot(direction) - radius;
        return Some((distance / speed, [share, 0.0]));
    }
    None
}
