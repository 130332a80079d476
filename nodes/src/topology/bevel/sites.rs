//! Where the new points of each joint go. This is the arithmetic of a bevel, and runs across threads.

use super::arcs::{Arc, Closure, End, ends_of};
use super::dome::{Dome, RimPoint};
use super::profile::Profile;
use crate::surface::Mix;
use crate::topology::retreat::Retreat;
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;

/// The joints that a thread takes at a time.
const BATCH: usize = 128;

pub struct Site {
    pub position: Vec3,
    pub spot: Vec3,
    /// The old corner from which its spot was looked up, and what was found.
    pub home: u32,
    pub mix: Mix,
}

/// Those of some joints in a row.
#[derive(Default)]
pub struct Batch {
    /// Joint by joint: the points within each arc, and then the rings of its dome from the rim inward.
    pub sites: Vec<Site>,
    pub joints: Vec<JointPlan>,
    /// For each of their sectors from which a cut leaves.
    pub ends: Vec<[End; 2]>,
}

pub struct JointPlan {
    pub joint: usize,
    pub closure: Closure,
    pub has_seams: bool,
    /// Whether faces of its dome may turn over.
    pub is_doubtful: bool,
}

/// For a run of joints, in order.
pub fn plan(retreat: &Retreat, profile: &Profile, joints: Range<usize>) -> Vec<Batch> {
    let of_batch = |first: usize| {
        let mut planner = Planner { retreat, profile, batch: Batch::default() };
        (first..joints.end).take(BATCH).for_each(|joint| planner.add_joint(joint));
        planner.batch
    };
    joints.clone().into_par_iter().step_by(BATCH).map(of_batch).collect()
}

struct Planner<'a> {
    retreat: &'a Retreat<'a>,
    profile: &'a Profile,
    batch: Batch,
}

impl Planner<'_> {
    fn add_joint(&mut self, joint: usize) {
        let Self { retreat, profile, .. } = *self;
        let sectors = retreat.joints[joint].sectors.clone();
        let closure = Closure::of(retreat, joint);
        let own_arcs = match closure {
            Closure::Nothing => 0,
            Closure::Mitre => 1,
            _ => sectors.len(),
        };
        let mut arcs = SmallVec::<[Arc; 4]>::new();
        for sector in sectors.clone().filter(|&sector| retreat.next_of(sector).is_some()) {
            let ends = ends_of(retreat, sector);
            self.batch.ends.push(ends);
            if sector >= sectors.start + own_arcs {
                continue;
            }
            let Some(arc) = Arc::of(retreat, sector, ends, closure) else { continue };
            for shares in arc.steps(profile) {
                self.add_site(arc.position(shares), arc.spot(shares), arc.homes[usize::from(shares.y > shares.x)]);
            }
            arcs.push(arc);
        }
        let is_doubtful = closure == Closure::Dome && !self.add_dome(&arcs, retreat.origin(sectors.start));
        let has_seams = retreat.has_seams(joint);
        self.batch.joints.push(JointPlan { joint, closure, has_seams, is_doubtful });
    }

    /// Returns whether it is star-shaped.
    fn add_dome(&mut self, arcs: &[Arc], origin: DVec3) -> bool {
        let segments = self.profile.segments;
        let dome = Dome::new(arcs, origin, self.profile);
        for ring in 1..=segments / 2 {
            let steps = segments - 2 * ring;
            let height = 2.0 * ring as f64 / segments as f64;
            if steps == 0 {
                self.add_site(dome.top, origin, arcs[0].homes[0]);
            }
            for (arc, step) in arcs.iter().flat_map(|arc| (0..steps).map(move |step| (arc, step))) {
                let rim = RimPoint::on(arc, step as f64 / steps as f64, self.profile);
                let home = arc.homes[usize::from(2 * step > steps)];
                self.add_site(dome.position(&rim, height), rim.spot.lerp(origin, height), home);
            }
        }
        dome.is_star_shaped
    }

    fn add_site(&mut self, position: DVec3, spot: DVec3, home: usize) {
        let mix = self.retreat.surface.mix(home, spot);
        self.batch.sites.push(Site { position: position.as_vec3(), spot: spot.as_vec3(), home: home as u32, mix });
    }
}
