//! Cutting and rounding edges.
//!
//! 1. The faces on both sides of each chosen edge draw back by the width (`retreat`). A flat region counts as one
//!    face, however it is cut up.
//! 2. A strip of quads closes the gap along each edge (`strips`). Its ends are arcs (`arcs`) of the `profile`.
//! 3. Where strips meet or end, a cap closes the hole between their arcs (`caps`, `dome`).
//! 4. If new faces cross others, the width shrinks there, and all is built again (`clearance`).
//!
//! Guarantee: a sound solid stays so, or else the node warns. It also warns where it had no room for the whole width.

mod arcs;
mod bridges;
mod caps;
mod clearance;
mod dome;
mod profile;
mod sites;
mod strips;

use super::retreat::{Retreat, Surface};
use super::{sharpness_threshold, welded_selection, welded_values};
use crate::health::{Place, is_watertight, warn_of_damage};
use bridges::Bridges;
use clearance::Clearance;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use profile::Profile;
use rayon::prelude::*;

/// Each shrinks the joints whose faces have crossed, and this is enough to pinch any.
const MOST_BUILDS: usize = 24;

kind! {
    /// Cuts or rounds sharp edges. Where there is no room for the width, it is less.
    pub struct Bevel {
        /// From the old edge to each new one.
        #[port(at_least(0), measured_in("m"))]
        width: FieldInput<f64> = FieldInput::all(0.05),
        /// Faces across the bevel. One is a chamfer.
        #[port(within(1, 1000))]
        segments: u32 = 1,
        /// It takes the edges between faces that meet at more than this.
        #[port(within(0, 180), measured_in("°"))]
        angle: f64 = 30.0,
        /// It takes only the edges between points on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// It takes only the edges on which this is a half or more.
        edge_mask: FieldInput<f64> = FieldInput::all(1.0),
        /// The shape across several segments: 0.5 is round, more is squarer, 0.25 is straight, and less is hollow.
        #[port(within(0, 1))]
        profile: f64 = 0.5,
    }
}

impl Modify for Bevel {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = run.realize(geometry)?;
        let widths = welded_values(&self.width, &source, Domain::Point, run);
        let mesh = source.welded()?;
        let surface = Surface::of(&mesh);
        let is_cut = self.cuts(&source, &surface, &widths, run);
        let half_edges = is_cut.iter().filter(|is_cut| **is_cut).count() as u64;
        run.reserve(half_edges.saturating_mul(u64::from(self.segments * (3 + self.segments))))?;

        let is_branching = branching_points(&mesh);
        let width_at = |corners: &[u32]| f64::from(widths[surface.adjacency.point(corners[0] as usize) as usize]);
        let least_width = surface.slack * f64::from(self.segments);
        let mut retreat = Retreat::new(&surface, is_cut, false, width_at, least_width);
        // A station cannot move a third face along, so the surface would tear.
        retreat.pinch(|joint| is_branching[joint.point as usize]);

        let bevelled = build(&mut retreat, &Profile::new(self.segments as usize, self.profile), run)?;
        retreat.warn_of_shrinking(run);
        Ok(bevelled.into())
    }
}

impl Bevel {
    /// For each corner of the welded mesh, whether its edge is bevelled. None within a flat facet is.
    fn cuts(&self, source: &Mesh, surface: &Surface, widths: &[f32], run: &mut Run) -> Vec<bool> {
        let adjacency = surface.adjacency;
        let is_chosen = welded_selection(&self.mask, source, Domain::Point, run);
        let is_edge_chosen = match self.edge_mask.single() {
            Some(all) => vec![all >= 0.5; adjacency.edges().len()],
            None => welded_selection(&self.edge_mask, source, Domain::Edge, run),
        };
        let threshold = f64::from(sharpness_threshold(self.angle));
        let is_wanted = |corner: usize| {
            let edge = adjacency.edge_of(corner);
            let ends = adjacency.edges()[edge].map(|end| end as usize);
            is_edge_chosen[edge] && ends.iter().all(|&end| is_chosen[end] && widths[end] > 0.0)
        };
        let corners = 0..surface.mesh.count(Domain::Corner);
        let is_irregular =
            |&corner: &usize| adjacency.twin(corner).is_none() && adjacency.face_count(adjacency.edge_of(corner)) > 1;
        if let Some(corner) = corners.clone().filter(is_irregular).find(|&corner| is_wanted(corner)) {
            let place = Place(surface.at(corner).as_vec3());
            run.warn(format!("edges that are not between two faces that face the same way stay sharp, as {place}"));
        }
        let is_open = |edge: usize| adjacency.face_count(edge) == 1;
        if (0..adjacency.edges().len()).any(is_open) && is_watertight(surface.mesh) {
            run.warn("faces that meet without sharing their points stay sharp there; put a Weld beneath");
        }
        let is_sharp =
            |corner| adjacency.twin(corner).is_some() && surface.crease(corner).is_some_and(|own| own < threshold);
        corners.into_par_iter().with_min_len(4096).map(|corner| is_sharp(corner) && is_wanted(corner)).collect()
    }
}

/// For each point, whether an edge there has faces that are not each other's twins.
fn branching_points(mesh: &Mesh) -> Vec<bool> {
    let adjacency = mesh.adjacency();
    let mut is_branching = vec![false; mesh.positions().len()];
    for corner in (0..mesh.count(Domain::Corner)).filter(|&corner| adjacency.twin(corner).is_none()) {
        let edge = adjacency.edge_of(corner);
        for end in adjacency.edges()[edge] {
            is_branching[end as usize] |= adjacency.face_count(edge) > 1;
        }
    }
    is_branching
}

fn build(retreat: &mut Retreat, profile: &Profile, run: &mut Run) -> Result<Mesh> {
    let mesh = retreat.surface.mesh;
    let mut clearance = None;
    let mut builds = 0;
    loop {
        retreat.settle(&|retreat, sector| arcs::rounded_end(retreat, sector, profile), run)?;
        let mut bridges = Bridges::with_caps(retreat, profile);
        let find_clearance = || clearance.take().unwrap_or_else(|| Clearance::of(retreat));
        let ((), known) = rayon::join(|| bridges.add_strips(), find_clearance);
        let blamed = clearance.insert(known).joints_at_faults(&bridges)?;
        builds += 1;
        let can_mend = blamed.iter().flatten().any(|&joint| !retreat.joints[joint as usize].is_pinched());
        if !can_mend || builds == MOST_BUILDS {
            let bevelled = bridges.builder.rebuild.finish()?;
            // A part that is smaller than the width can turn inside out, and then crosses nothing.
            let was_cramped = retreat.joints.iter().any(|joint| joint.width < joint.wanted);
            if blamed.is_some() || was_cramped || retreat.reshaped_faces().next().is_some() && has_rim(&bevelled) {
                warn_of_damage(mesh, &bevelled, "try less `width`", run)?;
            }
            return Ok(bevelled);
        }
        drop(bridges);
        retreat.shrink(blamed.unwrap_or_default());
    }
}

fn has_rim(mesh: &Mesh) -> bool {
    (0..mesh.count(Domain::Corner)).any(|corner| mesh.adjacency().twin(corner).is_none())
}
