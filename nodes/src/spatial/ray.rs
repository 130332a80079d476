//! Where a ray meets a triangle, by the method of Möller and Trumbore, from either side.
//!
//! Triangles count as a little larger than they are, so that a ray along a common edge meets at least one of them.

use glam::Vec3A;
use obvhs::ray::Ray;

/// Neighbours overlap by this much, so that no ray slips through their common edge.
pub const OVERLAP: f32 = 2e-5;

/// The distance along the ray, and the weights of the second and the third corner there.
#[inline]
pub fn meet_triangle([a, b, c]: [Vec3A; 3], ray: &Ray) -> Option<(f32, [f32; 2])> {
    let to_b = b - a;
    let to_c = c - a;
    let from_a = ray.origin - a;
    let across_c = ray.direction.cross(to_c);
    let across_b = from_a.cross(to_b);
    let scale = across_c.dot(to_b).recip();
    let u = across_c.dot(from_a) * scale;
    let v = across_b.dot(ray.direction) * scale;
    let is_inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
    if is_inside { Some((across_b.dot(to_c) * scale, [u, v])) } else { None }
}
