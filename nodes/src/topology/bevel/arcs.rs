//! Arcs: the points across each end of a strip, and their attributes.
//!
//! Each new point stands for a *spot* on the old surface, as if the bevel were pressed flat onto the faces that it has
//! cut. It takes its attributes from there, so a texture runs on across the bevel, and a seam down its middle.

use super::profile::Profile;
use crate::topology::retreat::{Builder, Retreat, Shape, Surface};
use glam::{DVec2, DVec3};
use std::ops::Range;

/// The curve across the cut that leaves a sector: from the last station of the sector before, to its own first.
#[derive(Clone, Copy)]
pub struct Arc {
    pub ends: [DVec3; 2],
    /// The nodes there, and a corner of the face beside each.
    nodes: [u32; 2],
    pub homes: [usize; 2],
    pub normals: [DVec3; 2],
    /// The place on the old edge that it bends toward.
    control: DVec3,
    pub turn: f64,
}

/// A new point.
#[derive(Clone, Copy)]
pub struct Knot {
    pub point: u32,
    spot: DVec3,
    /// The old corner from which its spot was looked up, and the new corner that has come of that.
    home: usize,
    corner: usize,
}

impl Arc {
    /// There is none if no cut leaves the sector.
    pub fn of(retreat: &Retreat, sector: usize) -> Option<Self> {
        let own = &retreat.sectors[sector];
        let joint = &retreat.joints[own.joint];
        let next = retreat.next_of(sector)?;
        let before = if sector == joint.sectors.start { joint.sectors.end } else { sector } - 1;
        let nodes = [retreat.station(before, 1), retreat.station(sector, 0)].map(|node| retreat.heir(node));
        let ends = nodes.map(|node| retreat.positions[node as usize]);
        let normals = [retreat.sectors[retreat.sectors[before].previous?].normal, own.normal];

        let mut control = retreat.origin(sector);
        if !is_mitred(retreat, own.joint) && !matches!(own.shape, Shape::End(_)) {
            // It stands back from the old point, and leaves room for a cap. Beside a notch, it stands back fully.
            let along = (retreat.origin(next) - control).normalize_or_zero();
            let [a, b] = ends.map(|end| (end - control).dot(along));
            control += along * if a.min(b) < 0.0 && joint.sectors.len() > 2 { a.max(b) } else { a.midpoint(b) };
        }
        let homes = [retreat.corner(before, 1), retreat.corner(sector, 0)];
        Some(Self { ends, nodes, homes, normals, control, turn: normals[0].dot(normals[1]).clamp(-1.0, 1.0).acos() })
    }

    pub fn position(&self, shares: DVec2) -> DVec3 {
        self.control + (self.ends[0] - self.control) * shares.x + (self.ends[1] - self.control) * shares.y
    }

    pub fn spot(&self, shares: DVec2) -> DVec3 {
        self.control.lerp(self.ends[usize::from(shares.y > shares.x)], (shares.x - shares.y).abs())
    }

    fn steps(&self, profile: &Profile) -> impl Iterator<Item = DVec2> {
        (1..profile.segments).map(|step| profile.at(step as f64 / profile.segments as f64, self.turn))
    }
}

/// Whether just two strips meet in a joint, and share one arc.
pub fn is_mitred(retreat: &Retreat, joint: usize) -> bool {
    let joint = &retreat.joints[joint];
    let has_one_station = |sector: usize| matches!(retreat.sectors[sector].shape, Shape::Mitre(_) | Shape::Slide(_));
    joint.is_closed && joint.sectors.len() == 2 && joint.sectors.clone().all(has_one_station)
}

/// The points within the arc of a cut that ends in a face.
pub fn rounded_end(retreat: &Retreat, sector: usize, profile: &Profile) -> Vec<DVec3> {
    Arc::of(retreat, sector)
        .map_or_else(Vec::new, |arc| arc.steps(profile).map(|shares| arc.position(shares)).collect())
}

/// The strips and caps in the making.
pub struct Bridges<'a> {
    pub builder: Builder<'a>,
    pub profile: &'a Profile,
    /// For each sector.
    pub arcs: Vec<Option<Arc>>,
    /// Those of all arcs, each's from its first end to its last, in the order of the sectors.
    knots: Vec<Knot>,
    /// For each joint.
    has_seams: Vec<bool>,
    /// The new faces that may be turned over.
    pub doubtful: Vec<Range<usize>>,
}

impl<'a> Bridges<'a> {
    pub fn new(builder: Builder<'a>, profile: &'a Profile) -> Self {
        let retreat = builder.retreat;
        let has_seam =
            |sector| retreat.corners(sector).iter().any(|&own| retreat.surface.seams.twin(own as usize).is_none());
        let has_seams = retreat.joints.iter().map(|joint| joint.sectors.clone().any(has_seam)).collect();
        let arcs = Vec::from_iter((0..retreat.sectors.len()).map(|sector| Arc::of(retreat, sector)));
        let knots = Vec::with_capacity(arcs.len() * (profile.segments + 1));
        let mut bridges = Self { builder, profile, arcs, knots, has_seams, doubtful: Vec::new() };
        for sector in 0..retreat.sectors.len() {
            match bridges.arcs[sector] {
                Some(arc) => bridges.add_knots(sector, &arc),
                None => bridges.knots.extend((0..=profile.segments).map(|_| Knot {
                    point: 0,
                    spot: DVec3::ZERO,
                    home: 0,
                    corner: 0,
                })),
            }
        }
        bridges
    }

    /// The knot at that step of a sector's arc.
    pub fn knot(&self, sector: usize, step: usize) -> Knot {
        self.knots[sector * (self.profile.segments + 1) + step]
    }

    fn add_knots(&mut self, sector: usize, arc: &Arc) {
        let retreat = self.builder.retreat;
        let Self { profile, .. } = *self;
        let joint = retreat.sectors[sector].joint;
        let [first, last] = [0, 1].map(|end| self.knot_on(arc.homes[end], arc.nodes[end]));
        self.knots.push(first);
        if retreat.joints[joint].is_pinched() {
            self.knots.extend((1..profile.segments).map(|step| if 2 * step > profile.segments { last } else { first }));
        } else if is_mitred(retreat, joint) && sector > retreat.joints[joint].sectors.start {
            for step in (1..profile.segments).rev() {
                self.knots.push(self.knot(sector - 1, step));
            }
        } else {
            let mut in_face = retreat.rounded_end(sector);
            for shares in arc.steps(profile) {
                let home = arc.homes[usize::from(shares.y > shares.x)];
                let point = in_face.next().map(|node| self.builder.point(home, node));
                let knot = self.add_knot(joint, point, arc.position(shares), arc.spot(shares), home);
                self.knots.push(knot);
            }
        }
        self.knots.push(last);
    }

    /// The knot of a node.
    pub fn knot_on(&mut self, home: usize, node: u32) -> Knot {
        let (point, corner) = self.builder.corner(home, node);
        Knot { point, spot: self.builder.retreat.positions[node as usize], home, corner }
    }

    /// On a new point at that position, unless it has a point already.
    pub fn add_knot(&mut self, joint: usize, point: Option<u32>, position: DVec3, spot: DVec3, home: usize) -> Knot {
        let mix = self.builder.retreat.surface.mix(home, spot);
        let point = point.unwrap_or_else(|| self.builder.add_point(position, &mix, Some(joint)));
        Knot { point, spot, home, corner: self.builder.blended(&mix) }
    }

    /// A knot of a joint as a corner of a face that lies on the same side of any seams as the old corner `home`.
    pub fn corner(&mut self, joint: usize, knot: Knot, home: usize) -> (u32, usize) {
        if !self.has_seams[joint] || knot.home == home {
            return (knot.point, knot.corner);
        }
        let surface: &Surface = self.builder.retreat.surface;
        (knot.point, self.builder.blended(&surface.mix(home, knot.spot)))
    }
}
