//! Arcs: the curves across the ends of strips.
//!
//! Each new point stands for a *spot* on the old surface, as if the bevel were pressed flat onto the faces that it has
//! cut. It takes its attributes from there, so a texture runs on across the bevel, and a seam down its middle.

use super::profile::Profile;
use crate::topology::retreat::{Retreat, Shape};
use glam::{DVec2, DVec3};

/// The curve across the cut that leaves a sector: from the last station of the sector before, to its own first.
#[derive(Clone, Copy)]
pub struct Arc {
    pub ends: [DVec3; 2],
    /// A corner of the face beside each.
    pub homes: [usize; 2],
    pub normals: [DVec3; 2],
    /// The place on the old edge that it bends toward.
    control: DVec3,
    pub turn: f64,
}

impl Arc {
    /// There is none if no cut leaves the sector.
    pub fn of(retreat: &Retreat, sector: usize, ends: [End; 2], closure: Closure) -> Option<Self> {
        let own = &retreat.sectors[sector];
        let joint = &retreat.joints[own.joint];
        let next = retreat.next_of(sector)?;
        let before = sector_before(retreat, sector);
        let homes = ends.map(|end| end.home as usize);
        let ends = ends.map(|end| retreat.positions[end.node as usize]);
        let normals = [retreat.sectors[retreat.sectors[before].previous?].normal, own.normal];

        let mut control = retreat.origin(sector);
        if closure != Closure::Mitre && !matches!(own.shape, Shape::End(_)) {
            // It stands back from the old point, and leaves room for a cap. Beside a notch, it stands back fully.
            let along = (retreat.origin(next) - control).normalize_or_zero();
            let [a, b] = ends.map(|end| (end - control).dot(along));
            control += along * if a.min(b) < 0.0 && joint.sectors.len() > 2 { a.max(b) } else { a.midpoint(b) };
        }
        Some(Self { ends, homes, normals, control, turn: normals[0].dot(normals[1]).clamp(-1.0, 1.0).acos() })
    }

    pub fn position(&self, shares: DVec2) -> DVec3 {
        self.control + (self.ends[0] - self.control) * shares.x + (self.ends[1] - self.control) * shares.y
    }

    pub fn spot(&self, shares: DVec2) -> DVec3 {
        self.control.lerp(self.ends[usize::from(shares.y > shares.x)], (shares.x - shares.y).abs())
    }

    /// Of the points between its ends.
    pub fn steps(&self, profile: &Profile) -> impl Iterator<Item = DVec2> {
        (1..profile.segments).map(|step| profile.at(step as f64 / profile.segments as f64, self.turn))
    }
}

fn sector_before(retreat: &Retreat, sector: usize) -> usize {
    let around = &retreat.joints[retreat.sectors[sector].joint].sectors;
    if sector == around.start { around.end - 1 } else { sector - 1 }
}

/// One of the two ends of an arc.
#[derive(Clone, Copy)]
pub struct End {
    /// The corner of the face there.
    pub home: u32,
    pub node: u32,
}

/// The ends of a sector's arc.
pub fn ends_of(retreat: &Retreat, sector: usize) -> [End; 2] {
    let sides = [(sector_before(retreat, sector), 1), (sector, 0)];
    sides.map(|(sector, end)| End {
        home: retreat.corner(sector, end) as u32,
        node: retreat.heir(retreat.station(sector, end)),
    })
}

/// What closes a joint.
#[derive(Clone, Copy, PartialEq)]
pub enum Closure {
    /// It is pinched or dropped, so it has no new points.
    Nothing,
    /// It is on a rim, or its one strip ends in a face.
    Open,
    /// Just two strips meet, and share one arc.
    Mitre,
    /// Triangles from the old point, which stays.
    Fan,
    Dome,
}

impl Closure {
    pub fn of(retreat: &Retreat, joint: usize) -> Self {
        let joint = &retreat.joints[joint];
        let sectors = &retreat.sectors[joint.sectors.clone()];
        match sectors.len() {
            _ if joint.is_dropped || joint.is_pinched() => Self::Nothing,
            _ if !joint.is_closed => Self::Open,
            _ if sectors.iter().any(|sector| matches!(sector.shape, Shape::Apart(_))) => Self::Fan,
            1 => Self::Open,
            2 => Self::Mitre,
            _ => Self::Dome,
        }
    }
}

/// The points within the arc of a cut that ends in a face.
pub fn rounded_end(retreat: &Retreat, sector: usize, profile: &Profile) -> Vec<DVec3> {
    let closure = Closure::of(retreat, retreat.sectors[sector].joint);
    Arc::of(retreat, sector, ends_of(retreat, sector), closure)
        .map_or_else(Vec::new, |arc| arc.steps(profile).map(|shares| arc.position(shares)).collect())
}
