//! Where a ray meets the triangles. Each has a start, a unit direction and a length.

use super::{Found, Probe, Site, Spot, least_below};
use crate::spatial::ray::OVERLAP;
use crate::spatial::wide::Wide;
use glam::{Vec3, Vec3A, Vec4};

/// Stands for the inverse of zero, whose product with zero would be no number.
pub const LARGEST_INVERSE: f32 = 1e30;

/// Which triangles a search is after.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    First,
    FirstFacing,
    Any,
}

impl Probe {
    /// The distance to the first triangle.
    pub fn reach(&self, from: Vec3, direction: Vec3, length: f32) -> Option<f32> {
        self.first_hit(from, direction, length).map(|(distance, _)| distance)
    }

    /// The same, and the spot there.
    pub fn hit(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Spot)> {
        let (distance, found) = self.first_hit(from, direction, length)?;
        Some((distance, self.spot_on(found, from + direction * distance)))
    }

    /// The distance to the first triangle that faces the ray, that triangle, and the weights of its corners there.
    pub fn hit_front(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Site, Vec3)> {
        let (distance, found) = self.trace(from, direction, length, Wanted::FirstFacing)?;
        let met = Meetings::of(self.tree.leaves[found.leaf].corners, Wide::splat(from), Wide::splat(direction));
        let [second, third] = met.weights.map(|weights| weights[found.lane]);
        Some((distance, self.site(found), Vec3::new(1.0 - second - third, second, third)))
    }

    /// Whether it meets nothing.
    pub fn is_clear(&self, from: Vec3A, direction: Vec3A, length: f32) -> bool {
        self.trace(from.into(), direction.into(), length, Wanted::Any).is_none()
    }

    /// The face that it meets first.
    pub fn face_along(&self, from: Vec3, direction: Vec3, length: f32) -> Option<usize> {
        self.site(self.first_hit(from, direction, length)?.1).face.map(|(face, _)| face as usize)
    }

    pub(super) fn first_hit(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Found)> {
        self.trace(from, direction, length, Wanted::First)
    }

    #[inline(always)]
    fn trace(&self, from: Vec3, direction: Vec3, length: f32, wanted: Wanted) -> Option<(f32, Found)> {
        if !from.is_finite() || !direction.is_finite() || length.is_nan() {
            return None;
        }
        let enter = self.slabs([from; 2], direction);
        let [origin, direction] = [from, direction].map(Wide::splat);
        let mut first = None;
        self.tree.search(length, enter, |leaf, limit| {
            let met = Meetings::of(self.tree.leaves[leaf].corners, origin, direction);
            let Some((distance, lane)) = least_below(met.distances(wanted == Wanted::FirstFacing), limit) else {
                return limit;
            };
            first = Some((distance, Found { leaf, lane }));
            if wanted == Wanted::Any { 0.0 } else { distance }
        });
        first
    }

    /// For a [search](super::tree::Tree::search): where the rays from anywhere in a box first enter a node's children.
    #[inline(always)]
    pub(super) fn slabs(&self, [low, high]: [Vec3; 2], direction: Vec3) -> impl Fn(usize, f32) -> (Vec4, u32) {
        let inverse = direction.recip().clamp(Vec3::splat(-LARGEST_INVERSE), Vec3::splat(LARGEST_INVERSE));
        let [x, y, z] = inverse.to_array().map(|along| usize::from(along < 0.0));
        let is_backward = inverse.cmplt(Vec3::ZERO);
        let [foremost, hindmost] = [Vec3::select(is_backward, low, high), Vec3::select(is_backward, high, low)];
        let [foremost, hindmost, inverse] = [foremost, hindmost, inverse].map(Wide::splat);
        #[inline(always)]
        move |node: usize, limit: f32| {
            let bounds = &self.tree.nodes[node].bounds;
            let entry = |axis: usize, side: usize| (bounds[side].0[axis] - foremost.0[axis]) * inverse.0[axis];
            let exit = |axis: usize, side: usize| (bounds[1 - side].0[axis] - hindmost.0[axis]) * inverse.0[axis];
            let entries = entry(0, x).max(entry(1, y)).max(entry(2, z).max(Vec4::ZERO));
            let exits = exit(0, x).min(exit(1, y)).min(exit(2, z).min(Vec4::splat(limit)));
            (entries, entries.cmple(exits).bitmask())
        }
    }
}

/// Of a ray with the plane of a triangle in each lane, as [`meet_triangle`](crate::spatial::ray::meet_triangle) has it.
///
/// A [packet](super::packets) goes by the same steps, and must give the same bits.
struct Meetings {
    along: Vec4,
    /// Of the second and the third corner.
    weights: [Vec4; 2],
    /// It is positive for a triangle that faces the ray.
    scale: Vec4,
}

impl Meetings {
    #[inline(always)]
    fn of([a, b, c]: [Wide; 3], origin: Wide, direction: Wide) -> Self {
        let to_b = b - a;
        let to_c = c - a;
        let from_a = origin - a;
        let across_c = direction.cross(to_c);
        let across_b = from_a.cross(to_b);
        let scale = across_c.dot(to_b).recip();
        let weights = [across_c.dot(from_a) * scale, across_b.dot(direction) * scale];
        Self { along: across_b.dot(to_c) * scale, weights, scale }
    }

    /// Infinite for those that it misses.
    #[inline(always)]
    fn distances(&self, must_face: bool) -> Vec4 {
        let [u, v] = self.weights;
        let least = Vec4::splat(-OVERLAP);
        let mut is_met =
            u.cmpge(least) & v.cmpge(least) & (u + v).cmple(Vec4::splat(1.0 + OVERLAP)) & self.along.cmpge(Vec4::ZERO);
        if must_face {
            is_met &= self.scale.cmpgt(Vec4::ZERO);
        }
        Vec4::select(is_met, self.along, Vec4::INFINITY)
    }
}
