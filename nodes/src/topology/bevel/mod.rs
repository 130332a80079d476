//! Cutting and rounding edges.
//!
//! 1. The faces on both sides of each chosen edge draw back by the width (`retreat`). A flat region counts as one
//!    face, however it is cut up.
//! 2. A strip of quads closes the gap along each edge (`strips`). Its ends are arcs (`arcs`) of the `profile`.
//! 3. Where strips meet or end, a cap closes the hole between their arcs (`caps`, `dome`).
//! 4. If new faces cross others, the width shrinks there, and all is built again (`clearance`, `build`).
//! 5. A long edge that has lost width at an end gets a point near there, at which it has it back (`tapers`).
//!
//! Guarantee: a sound solid stays so, or else the node warns. It also warns where it had no room for the whole width.

mod arcs;
mod bridges;
mod build;
mod caps;
mod clearance;
mod dome;
mod profile;
mod sites;
mod strips;
mod tapers;

use super::retreat::Surface;
use super::{sharpness_threshold, welded_selection, welded_values};
use crate::health::{Place, is_watertight, warn_of_damage};
use build::Cuts;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use profile::Profile;
use rayon::prelude::*;
use tapers::with_short_tapers;

/// What the plan takes for each side of a bevelled edge.
const BYTES_IN_A_CUT: u64 = 400;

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
        run.reserve_bytes(half_edges * BYTES_IN_A_CUT)?;

        let profile = Profile::new(self.segments as usize, self.profile);
        let bevelled = with_short_tapers(&surface, &Cuts { is_cut, widths }, &profile, run)?;
        if bevelled.is_doubtful {
            warn_of_damage(&mesh, &bevelled.mesh, "try less `width`", run)?;
        }
        if let Some(shrinking) = bevelled.shrinking {
            run.warn(shrinking);
        }
        Ok(bevelled.mesh.into())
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
