//! Adding the new points of a bevel, for its strips and caps to join.

use super::arcs::{Closure, ends_of};
use super::sites::{Batch, Site};
use crate::topology::retreat::Builder;
use glam::Vec3;
use std::ops::Range;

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
    pub fn new(builder: Builder<'a>, segments: usize, plan: Vec<Batch>) -> Self {
        let knots = Vec::with_capacity(builder.retreat.sectors.len() * (segments + 1));
        let mut bridges = Self { builder, segments, knots, has_seams: Vec::new(), doubtful: Vec::new() };
        for batch in plan {
            let sites = &mut batch.sites.iter();
            for planned in batch.joints {
                let joint = bridges.has_seams.len();
                bridges.has_seams.push(planned.has_seams);
                for sector in bridges.builder.retreat.joints[joint].sectors.clone() {
                    bridges.add_arc(sector, planned.closure, sites);
                }
                let first_face = bridges.builder.rebuild.face_count();
                match planned.closure {
                    Closure::Fan => bridges.add_fan(joint),
                    Closure::Dome => bridges.add_dome(joint, sites),
                    _ => {}
                }
                if planned.is_doubtful {
                    bridges.doubtful.push(first_face..bridges.builder.rebuild.face_count());
                }
            }
        }
        bridges.add_strips();
        bridges
    }

    /// Of a sector's arc.
    pub fn knots(&self, sector: usize) -> &[Knot] {
        &self.knots[sector * (self.segments + 1)..][..=self.segments]
    }

    /// A corner of the face beside each end of a sector's arc.
    pub fn homes(&self, sector: usize) -> [usize; 2] {
        [0, self.segments].map(|step| self.knots(sector)[step].home as usize)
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
