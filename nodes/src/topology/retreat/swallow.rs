//! Where faces are narrower than the width, a station passes over points. Those of a smooth surface become the station.

use super::{Retreat, SHARP, Shape, Surface};
use crate::spatial::probe::nearest_on;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// A point this many widths from the cuts still goes, so that no sliver is left before it.
const MARGIN: f64 = 1.1;
/// Only points within this many times a station's own way are looked at. Any others are left to `patches`.
const REACH: f64 = 2.0;
/// The cosine of the angle by which the surface may turn beneath a station: 30 degrees.
const MOST_TURN: f64 = 0.866;

impl Retreat<'_> {
    pub(super) fn swallow_points(&mut self) {
        let mut has_joint = vec![false; self.surface.mesh.positions().len()];
        for joint in &self.joints {
            has_joint[joint.point as usize] = true;
        }
        let mut distances = FxHashMap::default();
        for sector in 0..self.sectors.len() {
            let passed = self.points_passed(sector, &has_joint);
            let station = self.station(sector, 0);
            let position = self.positions[station as usize];
            for &point in &passed {
                let distance = self.positions[point as usize].distance_squared(position);
                let least = distances.entry(point).or_insert(f64::INFINITY);
                if distance < *least {
                    *least = distance;
                    self.heirs[point as usize] = station;
                }
            }
            if let Some(landed) = self.surface.nearest_around(&passed, position) {
                self.positions[station as usize] = landed;
            }
        }
    }

    fn points_passed(&self, sector: usize, has_joint: &[bool]) -> Vec<u32> {
        let own = &self.sectors[sector];
        let joint = &self.joints[own.joint];
        let mut passed = Vec::new();
        if joint.is_dropped || self.corners(sector).len() == 1 || !matches!(own.shape, Shape::Mitre(_)) {
            return passed;
        }
        let Surface { adjacency, .. } = self.surface;
        let origin = self.origin(sector);
        let reach = REACH * self.offset(sector, 0).length();
        let distance_to_cut = |at: DVec3, other: usize| {
            let along = self.origin(other) - origin;
            at.distance(origin + along * ((at - origin).dot(along) / along.length_squared()).clamp(0.0, 1.0))
        };
        let is_passed = |point: u32| {
            let at = self.positions[point as usize];
            let mut cuts = [own.next, own.previous].into_iter().flatten();
            let is_smooth = |corner: &u32| {
                let corner = *corner as usize;
                self.surface.crease(corner).is_none_or(|cosine| cosine >= SHARP)
                    && self.surface.normal(corner).dot(own.normal) > MOST_TURN
            };
            !has_joint[point as usize]
                && at.distance(origin) < reach
                && cuts.any(|other| distance_to_cut(at, other) < MARGIN * joint.width)
                && adjacency.corners_at(point).iter().all(is_smooth)
        };
        let far_end = |corner: &u32| adjacency.point(adjacency.next(*corner as usize));
        let mut waiting = Vec::from_iter(self.corners(sector)[1..].iter().map(far_end).filter(|&own| is_passed(own)));
        let mut seen = rustc_hash::FxHashSet::from_iter(waiting.iter().copied());
        while let Some(point) = waiting.pop() {
            passed.push(point);
            waiting.extend(
                adjacency.corners_at(point).iter().map(far_end).filter(|&own| seen.insert(own) && is_passed(own)),
            );
        }
        passed
    }
}

impl Surface<'_> {
    /// The nearest place on the faces around some points, unless those are all one facet.
    fn nearest_around(&self, points: &[u32], to: DVec3) -> Option<DVec3> {
        let corners = points.iter().flat_map(|&point| self.adjacency.corners_at(point)).map(|&corner| corner as usize);
        corners.clone().find_map(|corner| self.crease(corner))?;
        let triangles = corners.flat_map(|corner| self.locator.triangles_of(self.adjacency.face_of(corner)));
        let spots = triangles.map(|triangle| nearest_on(self.locator.corners_of(triangle), to.as_vec3()).0.as_dvec3());
        spots.min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
    }
}
