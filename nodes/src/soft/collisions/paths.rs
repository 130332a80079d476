//! Where all points go in one round of collisions, and the boxes around that.

use super::colliders::Colliders;
use super::pair::{Pair, Plane};
use glam::{DVec3, Vec3A};
use obvhs::aabb::Aabb;

/// What a search looks for.
#[derive(Clone, Copy)]
pub enum Search {
    /// All that may touch, if the paths are about right.
    Near,
    /// What these very paths pass through.
    Crossed,
}

impl Search {
    /// How near two things must come, if one goes that way past the other.
    #[inline]
    pub fn margin(self, thickness: f64, way: f64) -> f64 {
        match self {
            Self::Near => 1.2 * thickness + 0.12 * way,
            Self::Crossed => 0.01 * thickness,
        }
    }

    #[inline]
    pub fn plane(self, pair: Pair, paths: [[DVec3; 4]; 2], thickness: f64, slack: f64) -> Option<Plane> {
        let is_near = |plane: &Plane| plane.gaps()[1] < self.margin(thickness, plane.ways[0].distance(plane.ways[1]));
        match self {
            Self::Near => pair.plane(paths, thickness, slack).filter(is_near),
            Self::Crossed => pair.crossing(paths, thickness, slack),
        }
    }
}

pub struct Paths<'a> {
    /// Of the particles.
    pub starts: &'a [DVec3],
    pub ends: &'a [DVec3],
    pub colliders: &'a Colliders,
    /// Of the tick, at the start and at the end of the round.
    pub shares: [f64; 2],
    pub search: Search,
}

impl Paths<'_> {
    #[inline]
    pub fn of(&self, point: u32) -> [DVec3; 2] {
        let [from, to] = &self.colliders.places;
        match (point as usize).checked_sub(self.starts.len()) {
            Some(own) => [from[own].lerp(to[own], self.shares[0]), from[own].lerp(to[own], self.shares[1])],
            None => [self.starts[point as usize], self.ends[point as usize]],
        }
    }

    #[inline]
    pub fn of_all(&self, points: [u32; 4]) -> [[DVec3; 4]; 2] {
        let [a, b, c, d] = [self.of(points[0]), self.of(points[1]), self.of(points[2]), self.of(points[3])];
        [[a[0], b[0], c[0], d[0]], [a[1], b[1], c[1], d[1]]]
    }

    /// Those of the particles, as seen from an origin that moves so.
    pub fn seen_from(&self, origin: [DVec3; 2]) -> Vec<Path> {
        self.starts.iter().zip(self.ends).map(|(start, end)| Path::new(start - origin[0], end - origin[1])).collect()
    }

    /// A box for each particle, measured from that origin.
    pub fn reach(&self, origin: DVec3, thickness: f64) -> Vec<Aabb> {
        let way = |path: &Path| f64::from((path.end - path.start).abs().max_element());
        self.seen_from([origin; 2]).iter().map(|path| path.bounds(self.search.margin(thickness, way(path)))).collect()
    }
}

/// In single precision, for culling.
#[derive(Clone, Copy)]
pub struct Path {
    pub start: Vec3A,
    pub end: Vec3A,
}

impl Path {
    #[inline]
    pub fn new(start: DVec3, end: DVec3) -> Self {
        let bounded = |place: DVec3| place.as_vec3a().clamp(Vec3A::splat(-1e15), Vec3A::splat(1e15));
        Self { start: bounded(start), end: bounded(end) }
    }

    /// A little wider, for rounding.
    #[inline]
    pub fn bounds(&self, margin: f64) -> Aabb {
        let margin = margin as f32 + 1e-6 * self.start.abs().max(self.end.abs());
        Aabb::new(self.start.min(self.end) - margin, self.start.max(self.end) + margin)
    }
}

#[inline]
pub fn box_of(points: &[u32], reach: &[Aabb]) -> Aabb {
    points.iter().fold(Aabb::empty(), |all, &point| all.union(&reach[point as usize]))
}
