//! Adding the new points of a bevel, for its strips and caps to join.

use super::arcs::{Closure, ends_of};
use super::profile::Profile;
use super::sites::{Batch, Site, plan};
use crate::topology::retreat::{Builder, Retreat};
use glam::Vec3;
use std::cmp::Ordering;
use std::ops::Range;

/// The joints that are planned at a time.
const WAVE: usize = 1024;

/// A new point, with the corner that it has on one side of any seams.
#[derive(Clone, Copy, Default)]
pub struct Knot {
    point: u32,
    corner: u32,
    spot: Vec3,
    /// The old corner from which its spot was looked up.
    home: u32,
}

/// The strips and caps in the making.
pub struct Bridges<'a> {
    pub builder: Builder<'a>,
    pub segments: usize,
    /// Those of each sector's arc, from its first end to its last.
    knots: Vec<Knot>,
    /// For each joint.
    has_seams: Vec<bool>,
    /// The new faces that may be turned over.
    pub doubtful: Vec<Range<usize>>,
}

impl<'a> Bridges<'a> {
    /// With the old faces and the caps. Points are added on one thread, so the next are planned meanwhile on the others.
    pub fn with_caps(retreat: &'a Retreat<'a>, profile: &Profile) -> Self {
        let count = retreat.joints.len();
        let plan_from = |first: usize| plan(retreat, profile, first.min(count)..count.min(first + WAVE));
        let (builder, mut planned) = rayon::join(|| Builder::new(retreat), || plan_from(0));
        let segments = profile.segments;
        let knots = Vec::with_capacity(retreat.sectors.len() * (segments + 1));
        let mut bridges = Self { builder, segments, knots, has_seams: Vec::new(), doubtful: Vec::new() };
        for first in (0..count).step_by(WAVE) {
            let add = || planned.iter().for_each(|batch| bridges.add_joints(batch));
            planned = rayon::join(add, || plan_from(first + WAVE)).1;
        }
        bridges
    }

    fn add_joints(&mut self, batch: &Batch) {
        let sites = &mut batch.sites.iter();
        for planned in &batch.joints {
            let joint = self.has_seams.len();
            self.has_seams.push(planned.has_seams);
            for sector in self.builder.retreat.joints[joint].sectors.clone() {
                self.add_arc(sector, planned.closure, sites);
            }
            let first_face = self.builder.rebuild.face_count();
            match planned.closure {
                Closure::Fan => self.add_fan(joint),
                Closure::Dome => self.add_dome(joint, sites),
                _ => {}
            }
            if planned.is_doubtful {
                self.doubtful.push(first_face..self.builder.rebuild.face_count());
            }
        }
    }

    /// Of a sector's arc.
    pub fn knots(&self, sector: usize) -> &[Knot] {
        &self.knots[sector * (self.segments + 1)..][..=self.segments]
    }

    /// A corner of the face beside each end of a sector's arc.
    pub fn homes(&self, sector: usize) -> [usize; 2] {
        [0, self.segments].map(|step| self.knots(sector)[step].home as usize)
    }

    /// Of the corners on two sides, the one whose face a step of that many is like. The same face always gets the middle.
    pub fn side_of(&self, homes: [usize; 2], step: usize, steps: usize) -> usize {
        let is_second = match (2 * step + 1).cmp(&steps) {
            Ordering::Equal => self.rank(homes[1]) < self.rank(homes[0]),
            other => other == Ordering::Greater,
        };
        usize::from(is_second)
    }

    /// The face of the corner with the lowest rank gets what lies midway between several.
    pub fn rank(&self, corner: usize) -> (usize, u32) {
        let surface = self.builder.retreat.surface;
        let face = surface.adjacency.face_of(corner);
        (surface.mesh.material_slot(face), surface.facets.of_face[face])
    }

    fn add_arc(&mut self, sector: usize, closure: Closure, sites: &mut std::slice::Iter<Site>) {
        let retreat = self.builder.retreat;
        let segments = self.segments;
        let joint = retreat.sectors[sector].joint;
        if retreat.next_of(sector).is_none() {
            return self.knots.extend(std::iter::repeat_n(Knot::default(), segments + 1));
        }
        let [first, last] = ends_of(retreat, sector).map(|(home, node)| self.knot_on(home, node));
        self.knots.push(first);
        if closure == Closure::Nothing {
            self.knots.extend((1..segments).map(|step| if 2 * step > segments { last } else { first }));
        } else if closure == Closure::Mitre && sector > retreat.joints[joint].sectors.start {
            (1..segments).rev().for_each(|step| self.knots.push(self.knots(sector - 1)[step]));
        } else {
            let mut in_face = retreat.rounded_end(sector);
            for site in sites.take(segments - 1) {
                let point = in_face.next().map(|node| self.builder.point(site.home as usize, node));
                let knot = self.add_knot(joint, site, point);
                self.knots.push(knot);
            }
        }
        self.knots.push(last);
    }

    /// The knot of a node.
    pub fn knot_on(&mut self, home: usize, node: u32) -> Knot {
        let (point, corner) = self.builder.corner(home, node);
        let spot = self.builder.retreat.positions[node as usize].as_vec3();
        Knot { point, corner: corner as u32, spot, home: home as u32 }
    }

    /// On a new point, unless it has one already.
    pub fn add_knot(&mut self, joint: usize, site: &Site, point: Option<u32>) -> Knot {
        let point = point.unwrap_or_else(|| self.builder.add_point(site.position, &site.mix, Some(joint)));
        Knot { point, corner: self.builder.blended(&site.mix) as u32, spot: site.spot, home: site.home }
    }

    /// A knot of a joint as a corner of a face that lies on the same side of any seams as the old corner `home`.
    #[inline]
    pub fn corner(&mut self, joint: usize, knot: Knot, home: usize) -> (u32, usize) {
        if !self.has_seams[joint] || knot.home as usize == home {
            return (knot.point, knot.corner as usize);
        }
        let mix = self.builder.retreat.surface.mix(home, knot.spot.as_dvec3());
        (knot.point, self.builder.blended(&mix))
    }

    /// A face that is like that of the old corner `home`.
    pub fn add_face(&mut self, home: usize, corners: &[(u32, usize)]) {
        self.builder.add_face(self.builder.retreat.surface.adjacency.face_of(home), corners);
    }
}
