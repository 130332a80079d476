//! Puts together all that moves a body: its solids, its balloons, its materials and what holds it.

use super::SoftBody;
use super::body::{Body, Surface};
use super::elastic::{Elastic, TermLists};
use super::integrate::Dynamics;
use super::materials::{self, Anchor};
use super::model::Model;
use super::rolling::Roller;
use super::solid::SolidPart;
use super::volume::Balloon;
use glam::DQuat;
use nestwire_graph::Result;
use rustc_hash::FxHashSet;

/// `rotation_at` gives that of the object which a point is of. `make_room` is asked before cells are made.
pub fn assemble(
    body: &mut Body,
    node: &SoftBody,
    rotation_at: impl Fn(u32) -> DQuat,
    make_room: impl Fn(u64) -> Result<()>,
) -> Result<Dynamics> {
    let (meant_solid, hollow) = sort_surfaces(body);
    make_room(meant_solid.len() as u64 * u64::from(node.cells))?;
    let mut solids = Vec::new();
    let mut replaced = FxHashSet::default();
    for surface in meant_solid {
        let rotation = rotation_at(body.first_points[surface.triangles[0][0] as usize]);
        if let Some(solid) = SolidPart::new(&surface, rotation, node.cells, body) {
            replaced.extend(surface.triangles);
            solids.push(solid);
        }
    }
    body.triangles.retain(|triangle| !replaced.contains(triangle));
    body.triangles.extend(solids.iter().flat_map(|solid| &solid.triangles));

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

/// Those that have a modulus, and the closed ones that have none. Cloth that is sewn to a solid is no part of it.
fn sort_surfaces(body: &Body) -> (Vec<Surface>, Vec<Vec<[u32; 3]>>) {
    let modulus = |corner: &u32| body.blends[*corner as usize].as_ref().map(|blend| blend.youngs_modulus);
    let has_modulus = |surface: &Surface| surface.triangles.iter().flatten().any(|corner| modulus(corner) > Some(0.0));
    let mut solid = Vec::new();
    let mut hollow = Vec::new();
    let mut of_open = Vec::new();
    for surface in body.surfaces(&body.triangles) {
        match (surface.is_closed, has_modulus(&surface)) {
            (true, true) => solid.push(surface),
            (true, false) => hollow.push(surface.triangles),
            (false, true) => of_open.extend(surface.triangles),
            (false, false) => {}
        }
    }
    of_open.retain(|triangle| triangle.iter().all(|corner| modulus(corner) != Some(0.0)));
    solid.extend(body.surfaces(&of_open).into_iter().filter(has_modulus));
    (solid, hollow)
}
