//! Whether two copies draw the same, up to rounding. Apply is verified by this.

use crate::placement::{close, largest_stretch};
use crate::{MeshCopy, triangulate};
use glam::{DMat3, DVec3};
use std::sync::Arc;

/// The relative error of positions in single precision, and of matrices in double precision, with room to spare.
const SINGLE: f64 = 1e-6;
const DOUBLE: f64 = 1e-9;

/// Moments do not tell a surface from the same one turned about its middle, but its extents along these do.
const SKEW_DIRECTIONS: [DVec3; 3] =
    [DVec3::new(0.6, 0.64, 0.48), DVec3::new(-0.8, 0.48, 0.36), DVec3::new(0.28, -0.576, 0.768)];

impl MeshCopy<'_> {
    /// Whether both copies draw the same, up to rounding.
    pub fn looks_like(&self, other: &Self) -> bool {
        let slots = self.mesh.materials().len().max(other.mesh.materials().len());
        let has_same_look =
            (0..=slots).all(|slot| self.material(slot) == other.material(slot)) && self.tint() == other.tint();
        has_same_look && (self.has_elements_of(other) || self.covers_like(other))
    }

    fn has_elements_of(&self, other: &Self) -> bool {
        if self.mesh.topology != other.mesh.topology || self.mesh.slots != other.mesh.slots {
            return false;
        }
        if Arc::ptr_eq(&self.mesh.positions, &other.mesh.positions) && close(&self.matrix, &other.matrix, DOUBLE) {
            return true;
        }
        let [low, high] = self.mesh.bounds();
        let extent = f64::from(low.abs().max(high.abs()).max_element()) * largest_stretch(&self.matrix);
        let tolerance = SINGLE * extent + DOUBLE * (1.0 + self.matrix.translation.length());
        self.positions().zip(other.positions()).all(|(a, b)| a.abs_diff_eq(b, tolerance))
    }

    /// A last bit can change how a Boolean cuts its faces up, so a surface is also known by its area and its moments.
    fn covers_like(&self, other: &Self) -> bool {
        let is_surface = |copy: &Self| copy.mesh.lines().is_empty() && copy.mesh.loose_points().is_empty();
        let is_same_mesh = Arc::ptr_eq(&self.mesh.positions, &other.mesh.positions);
        if is_same_mesh || !is_surface(self) || !is_surface(other) {
            return false;
        }
        let origin = self.matrix.translation;
        let reach = self.positions().fold(0.0, |reach: f64, point| reach.max(point.distance(origin)));
        let own = self.moments(origin, reach);
        let area = own.y_axis.x;
        let extends_alike = |direction: DVec3| {
            let [own, other] = [self, other].map(|copy| copy.extent_along(direction, origin));
            (own - other).abs() <= 10.0 * SINGLE * reach
        };
        own.abs_diff_eq(other.moments(origin, reach), 2.0 * SINGLE * area)
            && SKEW_DIRECTIONS.into_iter().all(|direction| extends_alike(direction) && extends_alike(-direction))
    }

    fn extent_along(&self, direction: DVec3, origin: DVec3) -> f64 {
        self.positions().map(|point| (point - origin).dot(direction)).fold(f64::MIN, f64::max)
    }

    /// Integrals over the surface: of the position, and then of 1, the squared distance and the material slot.
    fn moments(&self, origin: DVec3, unit: f64) -> DMat3 {
        let points = Vec::from_iter(self.positions().map(|point| (point - origin) / unit));
        let mut sum = DMat3::ZERO;
        for triangle in triangulate(self.mesh) {
            let [a, b, c] =
                triangle.corners.map(|corner| points[self.mesh.faces().corners()[corner as usize] as usize]);
            let spread = a.length_squared() + b.length_squared() + c.length_squared() + (a + b + c).length_squared();
            let slot = self.mesh.material_slot(triangle.face as usize) as f64;
            let means = DMat3::from_cols((a + b + c) / 3.0, DVec3::new(1.0, spread / 12.0, slot), DVec3::ZERO);
            sum += means * (b - a).cross(c - a).length();
        }
        sum
    }
}
