//! Garland and Heckbert's error quadric: the weighted sum of squared distances from some planes.
//!
//! Each is kept relative to its own point, so it is as exact far from the origin as near it.

use glam::{DMat3, DVec3};

/// How hard a point is held where it is, as a share of all weights. It keeps the point from sliding along the surface,
/// where the planes say little and the texture would slide with it.
const DAMPING: f64 = 0.02;

/// For an offset x from its point, x·Ax + 2 b·x + c.
#[derive(Clone, Copy, Default)]
pub struct Quadric {
    /// Of A: xx, yy and zz.
    diagonal: DVec3,
    /// Of A: xy, yz and zx.
    mixed: DVec3,
    linear: DVec3,
    constant: f64,
}

impl Quadric {
    /// Adds a plane through the point. It weighs `weight` times the squared length of its normal.
    pub fn add_plane(&mut self, normal: DVec3, weight: f64) {
        let weighted = normal * weight;
        self.diagonal += weighted * normal;
        self.mixed += weighted * DVec3::new(normal.y, normal.z, normal.x);
    }

    /// Adds a multiple of another, from whose point this one's lies at `offset`. A multiple of -1 takes that back.
    pub fn add(&mut self, other: &Self, offset: DVec3, times: f64) {
        self.diagonal += other.diagonal * times;
        self.mixed += other.mixed * times;
        self.linear += (other.linear + other.matrix() * offset) * times;
        self.constant += other.error_at(offset) * times;
    }

    #[inline]
    pub fn error_at(&self, offset: DVec3) -> f64 {
        let halves = self.mixed * DVec3::new(offset.y, offset.z, offset.x) + self.linear;
        (offset.dot(self.diagonal * offset + 2.0 * halves) + self.constant).max(0.0)
    }

    /// The sum of the planes' weights.
    pub fn weight(&self) -> f64 {
        self.diagonal.element_sum()
    }

    /// The offset with the least error, among those that are near.
    pub fn best_offset(&self) -> DVec3 {
        let weight = self.weight();
        let damped = self.matrix() / weight + DMat3::IDENTITY * DAMPING;
        let offset = damped.inverse() * (self.linear / -weight);
        if offset.is_finite() { offset } else { DVec3::ZERO }
    }

    fn matrix(&self) -> DMat3 {
        let [xx, yy, zz] = self.diagonal.to_array();
        let [xy, yz, zx] = self.mixed.to_array();
        DMat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz])
    }
}
