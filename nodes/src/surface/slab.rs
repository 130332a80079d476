//! The space between two parallel planes that a face, or a few, just fit in. A flat face's has no thickness.

use glam::DVec3;

pub struct Slab {
    normal: DVec3,
    low: f64,
    high: f64,
}

impl Slab {
    pub fn around(positions: impl Iterator<Item = DVec3>, normal: DVec3) -> Self {
        let heights = positions.map(|position| position.dot(normal));
        let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), own| (low.min(own), high.max(own)));
        Self { normal, low, high }
    }

    /// How far a position is from the farther of its planes.
    pub fn rise_of(&self, position: DVec3) -> f64 {
        let height = position.dot(self.normal);
        (height - self.low).max(self.high - height)
    }
}
