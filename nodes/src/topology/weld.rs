//! Joining points that lie close together: each goes to the first within the distance.
//!
//! Guarantee: no point moves further than that distance, and each face keeps its UVs and colours. It keeps its stored
//! normals too, unless the shape has changed.

use super::welded_selection;
use crate::spatial::first_within;
use glam::Vec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Meaning;
use nestwire_graph::parallel::{filled, numbers_where};
use nestwire_graph::{Attribute, Domain, Geometry, Mesh, Modify, Result, Run, kind};

/// A point that moves less than this share of the mesh's size has only closed a gap.
const GAP: f32 = 1e-3;

kind! {
    /// Joins each point to the first that is close to it. Faces that collapse go.
    pub struct Weld {
        /// How close.
        #[port(at_least(0), measured_in("m"))]
        distance: f64 = 0.001,
        /// The points on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Weld {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = run.realize(geometry)?;
        let is_chosen = welded_selection(&self.mask, &source, Domain::Point, run);
        // On corners, UVs are not smoothed along with the points by a Subdivide further up.
        let mesh = source.welded()?.with_seams_on_corners(|attribute| attribute.meaning() == Meaning::Uv)?;
        let leaders = leaders_within(mesh.positions(), &is_chosen, self.distance as f32);
        let mut welded = mesh.merged(&leaders)?;
        if changes_shape(&mesh, &leaders) {
            welded.remove_attribute(Attribute::NORMAL);
            welded.remove_attribute(Attribute::TANGENT);
        }
        Ok(welded.into())
    }
}

fn leaders_within(positions: &[Vec3], is_chosen: &[bool], distance: f32) -> Vec<u32> {
    if !is_chosen.contains(&false) {
        return first_within(positions, distance);
    }
    let chosen = numbers_where(positions.len(), |point| is_chosen[point]);
    let firsts = first_within(&filled(chosen.len(), |own| positions[chosen[own] as usize]), distance);
    let mut leaders = Vec::from_iter(0..positions.len() as u32);
    for (&point, first) in chosen.iter().zip(firsts) {
        leaders[point as usize] = chosen[first as usize];
    }
    leaders
}

fn changes_shape(mesh: &Mesh, leaders: &[u32]) -> bool {
    if mesh.find_attribute(Attribute::NORMAL).is_none() {
        return false;
    }
    let [low, high] = mesh.bounds();
    let gap = GAP * low.distance(high);
    let positions = mesh.positions();
    positions.iter().zip(leaders).any(|(position, &leader)| position.distance(positions[leader as usize]) > gap)
}
