//! Fewer triangles, by half-edge collapses in order of their quadric error, to which attributes add theirs.
//!
//! A round collapses down to the ratio (`passes`), fits the points that are left to the old surface (`fit`), and takes
//! back whatever has made faces cross or has gone beyond `max_error` (`repair`). Those collapses are then forbidden,
//! and the next round looks for others. Most meshes need one.
//!
//! Guarantee: the topology stays as it is, so a sound solid stays sound, and no part or hole vanishes. What is not
//! manifold is left alone. No attribute is blended. If the ratio is not reached, and `max_error` is not the cause, the
//! node says why.

mod channels;
mod collapser;
mod distance;
mod edge;
mod fit;
mod marks;
mod output;
mod parts;
mod passes;
mod quadric;
mod recut;
mod repair;
mod shortfall;
mod surface;
mod survey;
mod trial;
mod weights;

use super::{realize_to_grow, welded_selection};
use crate::health::{Place, warn_of_damage};
use collapser::Collapser;
use glam::Vec3;
use marks::Marks;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::triangulate;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind, some_names};
use repair::Repairer;

/// Where walls are thin all over, each round gains less than the one before.
const MOST_ROUNDS: usize = 16;

kind! {
    /// Collapses the edges that matter least to the shape, the UVs, the colours and the skin weights. It keeps the
    /// topology, and makes no faces cross.
    pub struct Decimate {
        /// The share of the triangles to keep.
        #[port(within(0, 1))]
        ratio: f64 = 0.5,
        /// Only the points on which this is a half or more can go or move.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// It stops before the surface is farther than this from the old one; zero for no limit.
        #[port(at_least(0), measured_in("m"))]
        max_error: f64 = 0.0,
    }
}

impl Modify for Decimate {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = realize_to_grow(geometry, 2, run)?;
        if source.faces().is_empty() {
            return Ok(source.into());
        }
        let may_go = welded_selection(&self.mask, &source, Domain::Point, run);
        let mesh = source.welded()?;
        let triangles = triangulate(&mesh);
        let marks = Marks::of(&mesh);
        let max_error = if self.max_error > 0.0 { self.max_error } else { f64::INFINITY };
        let mut collapser = Collapser::new(&mesh, &triangles, &marks, &may_go, max_error);
        let wanted = (collapser.surface.count as f64 * self.ratio).round() as usize;
        let positions = decimate(&mut collapser, wanted, run)?;

        let count = collapser.surface.count;
        if count > wanted
            && let Some(causes) = shortfall::causes(&collapser)
        {
            run.warn(format!("the count of triangles stopped at {count} rather than {wanted}: {causes}"));
        }
        if let Some((point, share)) = collapser.parts.worst_volume(&positions, &collapser.surface.triangles) {
            let place = Place(mesh.positions()[point as usize]);
            run.warn(format!("the part {place} has {:.0}% of its volume; keep more triangles", 100.0 * share));
        }
        let (mut decimated, new_points) = output::assemble(&mesh, &triangles, &collapser, &positions)?;
        if let Some(names) = some_names(marks.carry(&mut decimated, &new_points)?) {
            run.warn(format!("collapsed edges had {names}, which the new ones lack; keep them with `mask`"));
        }
        // A wall can pass over the whole of a small part or cavity, and then crosses nothing.
        if collapser.parts.closed_count() > 1 {
            warn_of_damage(&mesh, &decimated, "keep more triangles", run)?;
        }
        Ok(decimated.into())
    }
}

/// Runs the rounds, and gives the positions of all points.
fn decimate(collapser: &mut Collapser, wanted: usize, run: &Run) -> Result<Vec<Vec3>> {
    let mut positions = collapser.surface.positions.to_vec();
    if collapser.surface.count <= wanted {
        return Ok(positions);
    }
    let mut repairer = Repairer::new(collapser);
    for _ in 0..MOST_ROUNDS {
        let before = collapser.surface.count;
        passes::collapse_to(collapser, wanted, run)?;
        if collapser.surface.count == before {
            break;
        }
        positions = repairer.repair(collapser, run)?;
    }
    Ok(positions)
}
