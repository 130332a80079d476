//! Keeping stations near the old surface.
//!
//! Between cuts in different planes, or over faces that curve away, a station can stand well off every face. Those
//! that end at it would tilt all along their length.

use super::patches::Patch;
use super::{Retreat, Surface};
use crate::spatial::probe::Probe;
use crate::surface::Slab;
use glam::DVec3;
use rayon::prelude::*;

/// How far a station may lift a face off the old surface, in whole widths.
const MOST_LIFT: f64 = 0.5;
/// One that lifts it more is brought down to this, so that it is not found again.
const LOWERED: f64 = 0.4;

/// A new corner of a patch that is too far above or below an old one.
struct Stray {
    joint: usize,
    /// That the joint had then.
    width: f64,
    position: DVec3,
    rise: f64,
}

impl Retreat<'_> {
    /// Gives less width to the joints whose stations lift their faces too far. Returns whether there were any.
    pub(super) fn lower_stations(&mut self) -> bool {
        let patches = self.patches.all.par_iter().with_min_len(1024);
        let mut has_lowered = false;
        for stray in Vec::from_par_iter(patches.flat_map_iter(|patch| self.strays_of(patch))) {
            // It may have kept to a surface that is not flat.
            let lift = stray.rise.min(self.surface.distance_to(stray.position));
            if lift > self.most_lift(stray.joint) {
                self.limit_width(stray.joint, stray.width * LOWERED * self.joints[stray.joint].wanted / lift);
                has_lowered = true;
            }
        }
        has_lowered
    }

    fn most_lift(&self, joint: usize) -> f64 {
        MOST_LIFT * self.joints[joint].wanted + self.surface.slack
    }

    fn strays_of(&self, patch: &Patch) -> impl Iterator<Item = Stray> {
        let slab = Slab::around(self.corners_in(patch).map(|corner| self.surface.at(corner)), patch.normal);
        self.corners_in(patch).flat_map(|corner| self.nodes_at(corner)).filter_map(move |node| {
            let position = self.positions[node as usize];
            let rise = slab.rise_of(position);
            if rise <= self.surface.slack {
                return None;
            }
            let joint = self.sectors[self.sector_moving(node)?].joint;
            let width = self.joints[joint].width;
            (rise > self.most_lift(joint) && width > 0.0).then_some(Stray { joint, width, position, rise })
        })
    }
}

impl Surface<'_> {
    fn distance_to(&self, position: DVec3) -> f64 {
        let nearest = self.probe.get_or_init(|| Probe::new(self.mesh)).nearest(position.as_vec3());
        nearest.map_or(0.0, |(spot, _)| position.distance(spot.as_dvec3()))
    }
}
