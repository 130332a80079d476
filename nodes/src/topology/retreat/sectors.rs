//! Finding the joints and their sectors.

use super::patches::Patches;
use super::{Retreat, Shape, Surface};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Joint {
    pub point: u32,
    /// Counter-clockwise.
    pub sectors: Range<usize>,
    /// Whether its sectors go all the way round.
    pub is_closed: bool,
    pub wanted: f64,
    pub width: f64,
    /// How often its width has been found too wide by trying.
    pub(super) tries: usize,
    pub(super) has_passed_seam: bool,
    /// Whether its cuts now run straight past it.
    pub is_dropped: bool,
}

impl Joint {
    pub fn is_pinched(&self) -> bool {
        self.width == 0.0
    }
}

pub struct Sector {
    pub joint: usize,
    pub(super) point: u32,
    corners: Range<usize>,
    pub shape: Shape,
    /// The sectors at the other ends of the cuts that leave it and that arrive.
    pub next: Option<usize>,
    pub previous: Option<usize>,
    /// The corner of the old edge that the cut which leaves it mostly runs along, and the normal of the facet there.
    pub edge: usize,
    pub normal: DVec3,
    /// The least width at which that cut can do without the points that have been dropped from it.
    pub(super) needed_width: f64,
}

impl<'a> Retreat<'a> {
    /// `is_cut` has a flag for each corner's edge. If only one side of each cut draws back, each sector is a joint.
    pub fn new(
        surface: &'a Surface<'a>,
        is_cut: Vec<bool>,
        is_one_sided: bool,
        width_at: impl Fn(&[u32]) -> f64,
        least_width: f64,
    ) -> Self {
        let points = surface.mesh.faces().corners();
        let mut retreat = Self {
            surface,
            joints: Vec::new(),
            sectors: Vec::new(),
            steps: Vec::new(),
            fans: Vec::new(),
            sector_of: vec![None; points.len()],
            is_cut,
            ends: points.iter().map(|&point| [point; 2]).collect(),
            detours: FxHashMap::default(),
            heirs: Vec::new(),
            rounded_sectors: Vec::new(),
            positions: surface.mesh.positions().iter().map(|position| position.as_dvec3()).collect(),
            patches: Patches::of(surface),
            least_width,
        };
        for corner in 0..points.len() {
            if retreat.is_cut[corner] && retreat.sector_of[corner].is_none() {
                retreat.add_joint(corner, is_one_sided, &width_at);
            }
        }
        for sector in 0..retreat.sectors.len() {
            retreat.link(sector);
            retreat.choose_shape(sector);
        }
        retreat.heirs = (0..retreat.station(retreat.sectors.len(), 0)).collect();
        retreat.aim_all();
        retreat
    }

    pub fn corners(&self, sector: usize) -> &[u32] {
        &self.fans[self.sectors[sector].corners.clone()]
    }

    /// A sector's first corner or its last, for an `end` of 0 or 1.
    pub fn corner(&self, sector: usize, end: usize) -> usize {
        let corners = self.corners(sector);
        corners[end * (corners.len() - 1)] as usize
    }

    /// The node of a sector's first station or its last. Most sectors have only one.
    pub fn station(&self, sector: usize, end: usize) -> u32 {
        let has_two = end == 1 && matches!(self.sectors[sector].shape, Shape::End(_) | Shape::Apart(_));
        (self.surface.mesh.positions().len() + 2 * sector + usize::from(has_two)) as u32
    }

    /// The sector that a node is a station of.
    pub fn sector_with(&self, node: u32) -> Option<usize> {
        let sector = (node as usize).checked_sub(self.surface.mesh.positions().len())? / 2;
        (sector < self.sectors.len()).then_some(sector)
    }

    /// The sector that has a corner.
    pub fn sector_at(&self, corner: usize) -> Option<usize> {
        self.sector_of[corner].map(|sector| sector as usize)
    }

    fn add_joint(&mut self, cut: usize, is_one_sided: bool, width_at: impl Fn(&[u32]) -> f64) {
        let adjacency = self.surface.adjacency;
        let mut start = cut;
        if !is_one_sided {
            // Clockwise to the rim, if there is one.
            while let Some(before) = adjacency.twin(start).map(|twin| adjacency.next(twin)) {
                start = before;
                if start == cut {
                    break;
                }
            }
        }
        let first_sector = self.sectors.len();
        let first_corner = self.fans.len();
        let mut corner = start;
        let is_closed = loop {
            if corner == start || self.is_cut[corner] {
                self.sectors.push(Sector {
                    joint: self.joints.len(),
                    point: adjacency.point(cut),
                    corners: self.fans.len()..self.fans.len(),
                    shape: Shape::Mitre(None),
                    next: None,
                    previous: None,
                    edge: corner,
                    normal: DVec3::ZERO,
                    needed_width: 0.0,
                });
            }
            let sector = self.sectors.len() - 1;
            self.fans.push(corner as u32);
            self.sectors[sector].corners.end += 1;
            self.sector_of[corner] = Some(sector as u32);
            let arriving = adjacency.previous(corner);
            match adjacency.twin(arriving) {
                _ if is_one_sided && self.is_cut[arriving] => break true,
                Some(next) if next == start => break true,
                Some(next) => corner = next,
                None => break false,
            }
        };
        let wanted = width_at(&self.fans[first_corner..]);
        let width = if wanted > self.least_width { wanted.min(self.surface.size) } else { 0.0 };
        let sectors = first_sector..self.sectors.len();
        self.joints.push(Joint {
            point: adjacency.point(cut),
            sectors,
            is_closed,
            wanted,
            width,
            tries: 0,
            has_passed_seam: false,
            is_dropped: false,
        });
    }

    /// Lets the cut that leaves a sector run along its own edge.
    pub(super) fn link(&mut self, sector: usize) {
        let leaving = self.corner(sector, 0);
        self.sectors[sector].edge = leaving;
        self.sectors[sector].normal = self.surface.normal(leaving);
        self.sectors[sector].needed_width = 0.0;
        if self.is_cut[leaving]
            && let Some(next) = self.sector_at(self.surface.adjacency.next(leaving))
        {
            self.sectors[sector].next = Some(next);
            self.sectors[next].previous = Some(sector);
        }
    }
}
