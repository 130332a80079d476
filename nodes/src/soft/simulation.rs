//! A SoftBody as the runtime drives it: set up from its first feed, stepped, and put back on its meshes.

use super::SoftBody;
use super::assembly::assemble;
use super::body::{Body, world_points};
use super::model::Model;
use super::settings::{self, Blend, FIELDS};
use super::solver::{Solver, Tally, header};
use glam::{DAffine3, DQuat, DVec3};
use nestwire_graph::field::{Elements, Weights};
use nestwire_graph::geometry::Meaning;
use nestwire_graph::memory::check_room;
use nestwire_graph::placement::invert;
use nestwire_graph::simulation::{Feed, Simulation, Started, State, TICKS_IN_A_SECOND};
use nestwire_graph::{Attribute, Declared, Domain, Error, Geometry, Mesh, Result, within_limit};
use std::collections::BTreeSet;

/// A particle with its springs takes this many times the memory of a point.
const ELEMENTS_IN_A_POINT: u64 = 40;
/// The same for an element of a collider, with its boxes.
const ELEMENTS_IN_A_COLLIDING_ONE: u64 = 10;
/// With its springs and its contacts.
const BYTES_IN_A_POINT: u64 = 1600;

struct SoftSimulation {
    solver: Solver,
    objects: Vec<SoftObject>,
    limit: u64,
}

struct SoftObject {
    /// Of each point.
    particles: Vec<u32>,
    /// What each setting blends to, for the user to look at.
    diagnostics: Vec<(String, Attribute)>,
}

pub fn start(feed: &Feed, limit: u64) -> Result<Started> {
    let node = SoftBody::from_arguments(&feed.arguments)?;
    let points = feed.objects.iter().map(|(geometry, _)| geometry.counts().vertices).fold(0, u64::saturating_add);
    make_room(points, limit)?;
    let meshes = feed.objects.iter().map(|(geometry, _)| geometry.realize(limit)).collect::<Result<Vec<Mesh>>>()?;
    let blends = Vec::from_iter(meshes.iter().map(|mesh| settings::blend(mesh, &node.settings)));
    let mut body = Body::new(&meshes, &world_points(feed), &blends.concat());
    let pins = meshes.iter().zip(&feed.objects).flat_map(|(mesh, (_, world))| pin_weights(&node.pin, mesh, *world));
    let pins = Vec::from_iter(pins);
    body.pin(&pins);
    let dynamics =
        assemble(&mut body, &node, |point| rotation_at(point, feed), |cells| make_room(points + cells, limit))?;

    let mut objects = Vec::new();
    let mut first = 0;
    for blends in &blends {
        let particles = body.particles[first..][..blends.len()].to_vec();
        objects.push(SoftObject { diagnostics: diagnostics(blends, &particles, &dynamics.model), particles });
        first += blends.len();
    }
    let mut warnings = warnings(&node, feed, &meshes);
    if !pins.is_empty() && !pins.iter().any(|&weight| weight > 0.0) && matches!(node.pin, Weights::Field(_)) {
        warnings.push("`pin` is 0 on all points; a field sees each object in its own space".into());
    }
    if has_open_solid(&body, &dynamics.model) {
        warnings.push(
            "a `youngs_modulus` needs a closed mesh; a part that encloses nothing has its springs instead".into(),
        );
    }
    let (solver, rest) = Solver::new(body, dynamics, node.substeps);
    Ok((Box::new(SoftSimulation { solver, objects, limit }), rest, warnings))
}

fn pin_weights(pin: &Weights, mesh: &Mesh, world: DAffine3) -> Vec<f32> {
    match pin {
        Weights::Field(field) => field.on(&Elements::new(mesh, Domain::Point, world)),
        Weights::Group(name) => match mesh.group(name) {
            Some(group) => (0..mesh.positions().len()).map(|point| group.get(point)[0]).collect(),
            None => vec![0.0; mesh.positions().len()],
        },
    }
}

/// A cell of a solid counts as a point.
fn make_room(points: u64, limit: u64) -> Result<()> {
    within_limit(points.saturating_mul(ELEMENTS_IN_A_POINT), limit)
        .map_err(|error| error.at(format_args!("at {ELEMENTS_IN_A_POINT} for each point or cell")))?;
    check_room(points, BYTES_IN_A_POINT)
}

/// Of the object that has that point.
fn rotation_at(point: u32, feed: &Feed) -> DQuat {
    let mut end = 0;
    let object = feed.objects.iter().find(|(geometry, _)| {
        end += geometry.counts().vertices;
        u64::from(point) < end
    });
    let rotation = object.map(|(_, world)| world.to_scale_rotation_translation().1.normalize());
    rotation.filter(|rotation| rotation.is_finite()).unwrap_or_default()
}

fn has_open_solid(body: &Body, model: &Model) -> bool {
    let is_meant_solid = |particle: u32| body.blends[particle as usize].is_some_and(|blend| blend.youngs_modulus > 0.0);
    (0..body.rest.len() as u32).any(|particle| is_meant_solid(particle) && model.carriers_of(particle).is_none())
}

/// Where a density or a solid replaces `mass`, it shows what that comes to.
fn diagnostics(blends: &[Option<Blend>], particles: &[u32], model: &Model) -> Vec<(String, Attribute)> {
    let row = |(blend, &particle): (&Option<Blend>, &u32)| {
        let mut blend = blend.unwrap_or_default();
        if blend.density > 0.0 || blend.youngs_modulus > 0.0 {
            blend.mass = model.nodes[particle as usize].mass;
        }
        blend.numbers()
    };
    let rows = Vec::from_iter(blends.iter().zip(particles).map(row));
    let mut diagnostics = Vec::new();
    for (column, setting) in FIELDS.iter().enumerate() {
        let numbers = rows.iter().map(|row| (row[column] as f32).min(f32::MAX)).collect();
        let attribute = Attribute::new(Domain::Point, 1, numbers).with_meaning(Meaning::Diagnostic);
        diagnostics.push((format!("softbody.{}", setting.name), attribute));
    }
    diagnostics
}

fn warnings(node: &SoftBody, feed: &Feed, meshes: &[Mesh]) -> Vec<String> {
    let mut warnings = if meshes.is_empty() { Vec::new() } else { missing_groups(node, meshes) };
    if node.wind != DVec3::ZERO && node.settings.iter().all(|entry| entry.0.aero_factor == 0.0) {
        warnings.push("the wind does nothing until an entry has an `aero_factor`".into());
    }
    if feed.objects.iter().any(|(geometry, world)| !geometry.is_empty() && invert(world).is_none()) {
        warnings.push("an object with a scale of zero along an axis is drawn as it is given".into());
    }
    warnings
}

fn missing_groups(node: &SoftBody, meshes: &[Mesh]) -> Vec<String> {
    let groups = meshes.iter().flat_map(Mesh::groups).filter(|(_, group)| group.meaning() != Meaning::Diagnostic);
    let groups = BTreeSet::from_iter(groups.map(|(name, _)| name));
    let there = if groups.is_empty() { "none".into() } else { Vec::from_iter(groups.iter().copied()).join(", ") };
    let pinned = if let Weights::Group(name) = &node.pin { name } else { "" };
    let named = node.settings.iter().map(|entry| entry.0.group.trim()).chain([pinned]);
    let missing = named.filter(|name| !name.is_empty() && !groups.contains(name));
    missing.map(|name| format!("there is no vertex group `{name}`; the groups are {there}")).collect()
}

impl SoftSimulation {
    fn check_points(&self, feed: &Feed) -> Result<()> {
        let counts = feed.objects.iter().map(|(geometry, _)| geometry.counts().vertices as usize);
        if !counts.eq(self.objects.iter().map(|object| object.particles.len())) {
            return Err(Error::refused("the number of its points changes over time"));
        }
        Ok(())
    }
}

impl Simulation for SoftSimulation {
    fn step(&mut self, state: &mut State, tick: u64, feeds @ [_, to]: [&Feed; 2]) -> Result<()> {
        self.check_points(to)?;
        within_limit(to.colliders.counts().elements().saturating_mul(ELEMENTS_IN_A_COLLIDING_ONE), self.limit)
            .map_err(|error| {
                error.at(format_args!("`colliders`, at {ELEMENTS_IN_A_COLLIDING_ONE} for each element"))
            })?;
        let node = SoftBody::from_arguments(&to.arguments)?;
        if self.solver.takes_threads() {
            // From within the pool, each step is handed to threads that are still awake.
            rayon::scope(|_| self.solver.tick(state, tick, feeds, &node))
        } else {
            self.solver.tick(state, tick, feeds, &node)
        }
    }

    fn warnings(&self, state: &State, frame_at: &dyn Fn(u64) -> f64) -> Vec<String> {
        let header = header(state);
        let faults = [
            (header.unconverged, "did not converge", "raise `substeps`, or soften what is forced out of shape"),
            (header.crossed, "let a point or an edge pass through", "it may be pinched between colliders or pins"),
        ];
        let warning = |(tally, fault, advice): (Tally, &str, &str)| {
            let frame = frame_at(tally.first + 1).ceil();
            format!(
                "{} of its steps of 1/{TICKS_IN_A_SECOND} s {fault}, the first in frame {frame}; {advice}",
                tally.count
            )
        };
        faults.into_iter().filter(|(tally, ..)| tally.count > 0).map(warning).collect()
    }

    fn dress(&self, states: [&State; 2], share: f64, now: &Feed) -> Result<Vec<Geometry>> {
        self.check_points(now)?;
        let [before, after] = states.map(|state| self.solver.motions(state));
        let mut dressed = Vec::new();
        for ((geometry, world), object) in now.objects.iter().zip(&self.objects) {
            let given = geometry.realize(self.limit)?;
            let mut positions = given.positions().to_vec();
            if let Some(to_own) = invert(world) {
                for (position, &particle) in positions.iter_mut().zip(&object.particles) {
                    if self.solver.body.is_free(particle) {
                        let in_world =
                            before[particle as usize].position.lerp(after[particle as usize].position, share);
                        *position = to_own.transform_point3(in_world).as_vec3();
                    }
                }
            }
            // Linked points are one particle, so they stay linked.
            let mut mesh = given.with_positions(positions)?;
            for (name, attribute) in &object.diagnostics {
                mesh.set_attribute(name, attribute.clone())?;
            }
            dressed.push(mesh.into());
        }
        Ok(dressed)
    }
}
