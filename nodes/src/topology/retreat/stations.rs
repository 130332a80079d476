//! Where the stations stand.

use super::{Retreat, Rounding, Shape};
use glam::DVec3;
use rayon::prelude::*;

/// At a notch the lines beside two cuts meet far away. A station goes no more than this many widths toward there.
const LONGEST_MITRE: f64 = 4.0;
/// Where the cuts are in different planes, the lines can meet far above the surface. A station stays this near its cut.
const FARTHEST_OFF_CUT: f64 = 1.5;

impl Retreat<'_> {
    pub fn origin(&self, sector: usize) -> DVec3 {
        self.positions[self.sectors[sector].point as usize]
    }

    /// From a sector's point to its first station or its last.
    pub(super) fn offset(&self, sector: usize, end: usize) -> DVec3 {
        self.steps[sector][end] * self.joints[self.sectors[sector].joint].width
    }

    /// Works out a sector's steps, for the cuts that it has now.
    pub(super) fn aim(&mut self, sector: usize) {
        self.steps[sector] = self.steps_of(sector);
    }

    pub(super) fn aim_all(&mut self) {
        let sectors = (0..self.sectors.len()).into_par_iter().with_min_len(1024);
        self.steps = sectors.map(|own| self.steps_of(own)).collect();
    }

    fn steps_of(&self, sector: usize) -> [DVec3; 2] {
        let own = &self.sectors[sector];
        let toward = |other: usize| self.origin(other) - self.origin(sector);
        let onward = own.next.map_or(DVec3::ZERO, toward);
        let inward = [
            own.normal.cross(onward),
            own.previous.map_or(DVec3::ZERO, |previous| toward(previous).cross(self.sectors[previous].normal)),
        ];
        let inward @ [first, last] = inward.map(DVec3::normalize_or_zero);
        let slide = |end: usize, far: u32| {
            let crease = self.positions[far as usize] - self.origin(sector);
            let step = crease / crease.dot(inward[end]);
            if step.is_finite() { step.clamp_length_max(2.0 * LONGEST_MITRE) } else { inward[end] }
        };
        match own.shape {
            Shape::Mitre(None) if let Some(end) = self.curve_beside_chord(sector) => [inward[end]; 2],
            Shape::Mitre(None) => {
                let mitre = (first + last) / (1.0 + first.dot(last)).max(1e-12);
                if mitre.length_squared() <= FARTHEST_OFF_CUT.powi(2) {
                    return [mitre; 2];
                }
                let off_cut = mitre.reject_from_normalized(onward.normalize_or_zero()).length();
                let mitre = mitre * (FARTHEST_OFF_CUT / off_cut).min(1.0);
                let is_notch = mitre.dot(onward) < 0.0;
                let is_flat =
                    || self.corners(sector)[1..].iter().all(|&own| self.surface.crease(own as usize).is_none());
                // Beyond a notch in a curved surface, a long mitre would leave that.
                let longest = || if is_flat() { LONGEST_MITRE } else { FARTHEST_OFF_CUT };
                [if is_notch { mitre.clamp_length_max(longest()) } else { mitre }; 2]
            }
            Shape::Mitre(Some(crease)) | Shape::Slide(crease) => [slide(0, crease).midpoint(slide(1, crease)); 2],
            Shape::End(creases) => [0, 1].map(|end| slide(end, creases[end])),
            Shape::Apart(creases) => [0, 1].map(|end| creases[end].map_or(inward[end], |crease| slide(end, crease))),
        }
    }

    pub(super) fn place_stations(&mut self, rounding: Rounding) {
        let points = self.surface.mesh.positions().len();
        let nodes = points + 2 * self.sectors.len();
        self.positions.resize(nodes, DVec3::ZERO);
        self.heirs.truncate(nodes);
        self.rounded_sectors.clear();
        for point in 0..points {
            self.heirs[point] = point as u32;
        }
        for sector in 0..self.sectors.len() {
            let joint = &self.joints[self.sectors[sector].joint];
            for end in 0..2 {
                let station = self.station(sector, end) as usize;
                self.positions[station] = as_stored(self.origin(sector) + self.offset(sector, end));
                if joint.is_pinched() && !joint.is_dropped {
                    self.heirs[station] = joint.point;
                }
            }
        }
        for sector in (0..self.sectors.len()).rev() {
            if matches!(self.sectors[sector].shape, Shape::End(_)) {
                self.round_end(sector, rounding);
            }
        }
    }

    fn round_end(&mut self, sector: usize, rounding: Rounding) {
        let first = self.positions.len() as u32;
        if !self.joints[self.sectors[sector].joint].is_pinched() {
            let points = rounding(self, sector);
            self.positions.extend(points.into_iter().map(as_stored));
        }
        let nodes = first..self.positions.len() as u32;
        self.heirs.extend(nodes.clone());
        self.rounded_sectors.extend(nodes.clone().map(|_| sector));
        if let Some(corner) = self.corner_with_detour(sector) {
            self.detours.insert(corner, nodes);
        }
    }

    /// The sector that a node is a station of, or rounds the end of a cut in.
    pub(super) fn sector_moving(&self, node: u32) -> Option<usize> {
        let first_rounding = self.positions.len() - self.rounded_sectors.len();
        let rounded = (node as usize).checked_sub(first_rounding).map(|number| self.rounded_sectors[number]);
        rounded.or_else(|| self.sector_with(node))
    }

    fn corner_with_detour(&self, sector: usize) -> Option<u32> {
        self.corners(sector).iter().copied().find(|corner| self.detours.contains_key(corner))
    }

    /// The nodes that round the end of a cut in a face, from the last station toward the first.
    pub fn rounded_end(&self, sector: usize) -> impl Iterator<Item = u32> + use<> {
        if !matches!(self.sectors[sector].shape, Shape::End(_)) {
            return 0..0;
        }
        self.corner_with_detour(sector).map_or(0..0, |corner| self.detours[&corner].clone())
    }
}

/// What fits must still fit in single precision.
fn as_stored(position: DVec3) -> DVec3 {
    position.as_vec3().as_dvec3()
}
