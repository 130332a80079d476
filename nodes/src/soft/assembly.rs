//! Puts together all that moves a body: its solids, its balloons, its materials and what holds it.

use super::SoftBody;
use super::body::Body;
use super::elastic::{Elastic, TermLists};
use super::integrate::Dynamics;
use super::materials::{self, Anchor};
use super::model::Model;
use super::rolling::Roller;
use super::solid::SolidPart;
use super::volume::{Balloon, volume_of};
use glam::DQuat;
use nestwire_graph::Result;
use rustc_hash::FxHashSet;

/// A closed part with less volume than this share of a cube with its area is a sheet with two sides.
const LEAST_VOLUME: f64 = 1e-6;

/// `rotation_at` gives that of the object which a point is of. `make_room` is asked before cells are made.
pub fn assemble(
    body: &mut Body,
    node: &SoftBody,
    rotation_at: impl Fn(u32) -> DQuat,
    make_room: impl Fn(u64) -> Result<()>,
) -> Result<Dynamics> {
    let (solid, hollow): (Vec<_>, Vec<_>) = body.closed_parts().into_iter().partition(|part| is_solid(part, body));
    make_room(solid.len() as u64 * u64::from(node.cells))?;
    let on_solids = FxHashSet::from_iter(solid.iter().flatten().flatten().copied());
    body.triangles.retain(|[corner, ..]| !on_solids.contains(corner));
    let mut solids = Vec::new();
    for triangles in solid {
        let rotation = rotation_at(body.first_points[triangles[0][0] as usize]);
        solids.push(SolidPart::new(triangles, rotation, node.cells, body));
    }

    let mut model = Model::new(body);
    let mut terms = TermLists::default();
    let mut anchors = Vec::new();
    let is_loose = |triangles: &[[u32; 3]]| {
        let blends = triangles.iter().flatten().map(|&corner| body.blends[corner as usize].as_ref());
        blends.into_iter().all(|blend| blend.is_some_and(|blend| blend.goal_strength() == 0.0 && blend.speed == 1.0))
    };
    let mut rollers = Vec::new();
    for solid in &solids {
        let first_node = model.nodes.len() as u32;
        solid.embed(body, &mut model, &mut terms, &mut anchors);
        if is_loose(&solid.triangles) {
            rollers.push(Roller(Vec::from_iter(first_node..model.nodes.len() as u32)));
        }
    }
    let balloons = Vec::from_iter(hollow.into_iter().filter_map(|triangles| Balloon::new(triangles, body)));
    rollers.extend(balloons.iter().filter(|own| is_loose(&own.triangles)).map(|own| Roller(own.particles.clone())));
    materials::add_terms(body, &model, node, &mut terms);
    anchors.extend(Anchor::goals(body, &model));
    let is_held = |&particle: &u32| !body.is_free(particle) && model.carriers_of(particle).is_none();
    Ok(Dynamics {
        elastic: Elastic::new(terms),
        balloons,
        rollers,
        held: (0..body.rest.len() as u32).filter(is_held).collect(),
        anchors,
        model,
    })
}

fn is_solid(triangles: &[[u32; 3]], body: &Body) -> bool {
    let blends = triangles.iter().flatten().filter_map(|&corner| body.blends[corner as usize].as_ref());
    let area: f64 = triangles.iter().map(|triangle| body.area(triangle)).sum();
    let volume = volume_of(triangles, |particle| body.rest[particle as usize]).abs();
    blends.into_iter().any(|blend| blend.youngs_modulus > 0.0) && volume > LEAST_VOLUME * area.powf(1.5)
}
