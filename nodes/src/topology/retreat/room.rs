//! Keeping the stations at the two ends of a cut from passing each other.
//!
//! A Boolean leaves points anywhere along an edge, also a hair from its corner. Such a point is dropped, and so are
//! those of a fine curve that a corner's station passes. Only where the shape itself has no room does the width shrink,
//! and from there it grows back along the cuts.

use super::{Retreat, Shape};
use rayon::prelude::*;
use std::collections::VecDeque;

/// The share of a cut that its two stations may use up.
const MOST_USED: f64 = 0.99;
/// A cut is crowded if they use more than this share of it, and leave less than `LEAST_GAP` of their width.
const CROWDED: f64 = 0.5;
const LEAST_GAP: f64 = 0.1;
/// Dropping points may move a cut by this share of its width, and by more where a corner's station passes over them.
const MOST_STRAYING: f64 = 0.1;
const STRAYING_AT_CORNER: f64 = 0.3;
/// A curve has a corner where it turns by more than this many radians, and `SHARPER` times as much as beside there.
const CORNER: f64 = 0.5;
const SHARPER: f64 = 3.0;
/// A width grows back by at most this much for each metre along a cut.
const MOST_TAPER: f64 = 0.5;
/// A station slides sideways if its crease is off the way of the mitre by more than this many widths.
const SIDEWAYS: f64 = 0.05;

impl Retreat<'_> {
    pub(super) fn make_room(&mut self) {
        loop {
            let is_crowded = |sector: usize| self.is_crowded(sector) || self.strays_too_far(sector);
            if !(0..self.sectors.len()).into_par_iter().with_min_len(1024).any(is_crowded) {
                return;
            }
            if (0..self.sectors.len()).any(|sector| self.strays_too_far(sector)) {
                self.restore_joints();
            }
            while self.drop_crowded_joints() {}
            let mut limits = Vec::new();
            let mut has_changed = false;
            for sector in 0..self.sectors.len() {
                let Some((next, share)) = self.share_that_fits(sector) else { continue };
                let joints = [sector, next].map(|own| self.sectors[own].joint);
                if self.stop_sliding(joints[0]) | self.stop_sliding(joints[1]) {
                    has_changed = true;
                    continue;
                }
                let advancing =
                    joints.into_iter().zip(self.advances(sector, next)).filter(|(_, advance)| *advance > 0.0);
                limits.extend(advancing.map(|(joint, _)| (joint, share * self.joints[joint].width)));
            }
            if limits.is_empty() && !has_changed {
                return;
            }
            for (joint, width) in limits {
                self.limit_width(joint, width);
            }
        }
    }

    /// The sector at the far end of the cut that leaves one, unless that has been dropped.
    pub fn next_of(&self, sector: usize) -> Option<usize> {
        if self.joints[self.sectors[sector].joint].is_dropped { None } else { self.sectors[sector].next }
    }

    fn length(&self, from: usize, to: usize) -> f64 {
        self.origin(from).distance(self.origin(to))
    }

    /// How far the stations at both ends of a cut have come along it.
    fn advances(&self, sector: usize, next: usize) -> [f64; 2] {
        let along = (self.origin(next) - self.origin(sector)).normalize_or_zero();
        [self.offset(sector, 0).dot(along), -self.offset(next, 1).dot(along)]
    }

    /// If the stations of a cut are too close, its far sector, and what share of their advances there is room for.
    fn share_that_fits(&self, sector: usize) -> Option<(usize, f64)> {
        let next = self.next_of(sector)?;
        let [a, b] = self.advances(sector, next);
        let length = self.length(sector, next);
        let room = (MOST_USED * length).min(length - self.least_width).max(CROWDED * length);
        // With a hair to spare, so that rounding does not bring it back here.
        (a + b > room).then(|| (next, 0.999 * (room - a.min(0.0) - b.min(0.0)) / (a.max(0.0) + b.max(0.0))))
    }

    /// Whether a cut has lost points that it could only do without at the width that it had then.
    fn strays_too_far(&self, sector: usize) -> bool {
        self.next_of(sector).is_some_and(|next| self.sectors[sector].needed_width > 2.0 * self.widest([sector, next]))
    }

    fn widest(&self, sectors: [usize; 2]) -> f64 {
        let [first, second] = sectors.map(|sector| self.joints[self.sectors[sector].joint].width);
        first.max(second)
    }

    /// Brings back all that were dropped, with no more width than their neighbours can grow back to.
    fn restore_joints(&mut self) {
        for sector in 0..self.sectors.len() {
            self.link(sector);
            let station = self.station(sector, 0);
            self.heirs[station as usize] = station;
        }
        self.joints.iter_mut().for_each(|joint| joint.is_dropped = false);
        for joint in 0..self.joints.len() {
            if !self.joints[joint].is_pinched() {
                self.taper_from(joint);
            }
        }
        self.aim_all();
    }

    fn is_crowded(&self, sector: usize) -> bool {
        self.next_of(sector).is_some_and(|next| {
            let [a, b] = self.advances(sector, next);
            let length = self.length(sector, next);
            let least_gap =
                (LEAST_GAP * self.widest([sector, next])).max(self.least_width).max((1.0 - MOST_USED) * length);
            a + b > (CROWDED * length).max(length - least_gap) || length <= self.least_width
        })
    }

    /// Returns whether any went.
    fn drop_crowded_joints(&mut self) -> bool {
        let mut has_dropped = false;
        for sector in 0..self.sectors.len() {
            let Some(next) = self.next_of(sector) else { continue };
            if !self.is_crowded(sector) {
                continue;
            }
            let choices = [(sector, next), (next, sector)].into_iter();
            let choices = choices.filter_map(|(own, heir)| Some((self.width_to_drop(own, heir)?, own, heir)));
            if let Some((needed_width, own, heir)) = choices.min_by(|a, b| a.0.total_cmp(&b.0)) {
                self.drop_joint(self.sectors[own].joint, self.sectors[heir].joint, needed_width);
                has_dropped = true;
            }
        }
        has_dropped
    }

    /// If a sector's joint can be dropped for its neighbour's, the least width at which the cut would not stray too far.
    fn width_to_drop(&self, sector: usize, heir: usize) -> Option<f64> {
        let own = &self.sectors[sector];
        let joint = &self.joints[own.joint];
        let is_plain = |sector: usize| matches!(self.sectors[sector].shape, Shape::Mitre(_));
        if !joint.is_closed || joint.is_pinched() || joint.sectors.len() > 2 || !joint.sectors.clone().all(is_plain) {
            return None;
        }
        let [previous, next] = [own.previous?, own.next?];
        let other = if next == heir { previous } else { next };
        let chord = self.origin(next) - self.origin(previous);
        let off_chord = (self.origin(sector) - self.origin(previous)).cross(chord.try_normalize()?).length();
        let leads_on = chord.length() > self.length(sector, other) - self.surface.slack;
        let is_triangle = self.sectors[next].next == Some(previous);
        if !leads_on || is_triangle {
            return None;
        }
        if off_chord <= self.surface.slack {
            return Some(own.needed_width.max(self.sectors[previous].needed_width));
        }
        // The even steps of a curve are its shape, however fine they are. But those in a corner's way must go.
        let most_straying = if self.turn_at(heir) > CORNER.max(SHARPER * self.turn_at(sector)) {
            STRAYING_AT_CORNER
        } else if 2.0 * self.length(sector, heir) < self.length(sector, other) {
            MOST_STRAYING
        } else {
            return None;
        };
        let needed_width = self.straying(previous, next) / most_straying;
        (needed_width <= joint.width.min(self.widest([previous, next]))).then_some(needed_width)
    }

    /// How far the old points between two sectors are from a straight cut.
    fn straying(&self, from: usize, to: usize) -> f64 {
        let along = (self.origin(to) - self.origin(from)).normalize_or_zero();
        let old_next = |&sector: &usize| self.sector_at(self.surface.adjacency.next(self.corner(sector, 0)));
        let passed = std::iter::successors(Some(from), old_next).take_while(|&sector| sector != to);
        passed.map(|sector| (self.origin(sector) - self.origin(from)).cross(along).length()).fold(0.0, f64::max)
    }

    /// If one of a sector's cuts is a chord that stands for a part of a curve, and the other goes on with the curve,
    /// which that is. A mitre of the two would slide along the curve, and crowd one point of it after another.
    pub(super) fn curve_beside_chord(&self, sector: usize) -> Option<usize> {
        let previous = self.sectors[sector].previous?;
        let end = match [sector, previous].map(|own| self.sectors[own].needed_width > 0.0) {
            [false, true] => 0,
            [true, false] => 1,
            _ => return None,
        };
        (self.sectors[sector].next.is_some() && self.turn_at(sector) < CORNER / 2.0).then_some(end)
    }

    /// The angle between the cut that arrives at a sector and the one that leaves it.
    fn turn_at(&self, sector: usize) -> f64 {
        let own = &self.sectors[sector];
        let [Some(previous), Some(next)] = [own.previous, own.next] else { return 0.0 };
        (self.origin(sector) - self.origin(previous)).angle_between(self.origin(next) - self.origin(sector))
    }

    fn drop_joint(&mut self, joint: usize, heir: usize, needed_width: f64) {
        self.joints[joint].is_dropped = true;
        self.joints[heir].has_passed_seam |= self.has_seams(joint);
        for sector in self.joints[joint].sectors.clone() {
            let [Some(previous), Some(next)] = [self.sectors[sector].previous, self.sectors[sector].next] else {
                continue;
            };
            let station = self.station(sector, 0) as usize;
            if self.sectors[next].joint == heir {
                self.heirs[station] = self.station(next, 1);
            } else {
                self.heirs[station] = self.station(previous, 0);
                self.sectors[previous].edge = self.sectors[sector].edge;
                self.sectors[previous].normal = self.sectors[sector].normal;
            }
            self.sectors[previous].next = Some(next);
            self.sectors[previous].needed_width = needed_width;
            self.sectors[next].previous = Some(previous);
            self.aim(previous);
            self.aim(next);
        }
    }

    /// Whether a seam runs through a joint, or through one that it has taken the place of.
    pub fn has_seams(&self, joint: usize) -> bool {
        let mut corners = self.joints[joint].sectors.clone().flat_map(|sector| self.corners(sector));
        self.joints[joint].has_passed_seam || corners.any(|&corner| self.surface.seams.twin(corner as usize).is_none())
    }

    /// Takes a joint's stations off gentle creases. Returns whether that has moved any.
    pub(super) fn stop_sliding(&mut self, joint: usize) -> bool {
        let mut has_moved = false;
        for sector in self.joints[joint].sectors.clone() {
            let shape @ Shape::Mitre(Some(_)) = self.sectors[sector].shape else { continue };
            let steps = self.steps[sector];
            self.sectors[sector].shape = Shape::Mitre(None);
            self.aim(sector);
            if self.steps[sector][0].distance(steps[0]) > SIDEWAYS {
                has_moved = true;
            } else {
                self.sectors[sector].shape = shape;
                self.steps[sector] = steps;
            }
        }
        has_moved
    }

    /// Gives a joint no more than that width.
    pub(super) fn limit_width(&mut self, joint: usize, width: f64) {
        if width < self.joints[joint].width {
            self.joints[joint].width = if width > self.least_width { width } else { 0.0 };
            self.taper_from(joint);
        }
    }

    /// Gives the joints along the cuts of one that has shrunk no more width than they can grow back to.
    fn taper_from(&mut self, joint: usize) {
        if self.joints[joint].width == self.joints[joint].wanted {
            return;
        }
        let mut waiting = VecDeque::from([joint]);
        while let Some(joint) = waiting.pop_front() {
            for sector in self.joints[joint].sectors.clone() {
                for other in [self.sectors[sector].next, self.sectors[sector].previous].into_iter().flatten() {
                    let most = self.joints[joint].width.max(self.least_width) + MOST_TAPER * self.length(sector, other);
                    let neighbour = self.sectors[other].joint;
                    if most < self.joints[neighbour].width {
                        self.joints[neighbour].width = most;
                        waiting.push_back(neighbour);
                    }
                }
            }
        }
    }
}
