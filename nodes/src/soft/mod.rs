//! Soft bodies. `docs/soft-bodies.md` has the formulas.

mod body;
mod contacts;
mod settings;
mod shape;
mod solver;
mod spin;
mod springs;
mod touch;

use body::Body;
use glam::DVec3;
use nestwire_graph::geometry::Copies;
use nestwire_graph::placement::invert;
use nestwire_graph::simulation::{Feed, Simulation, Started, State};
use nestwire_graph::{
    Attribute, Declared, Domain, Error, Geometry, Kind, Mesh, Object, Result, builtin, kind, within_limit,
};
use settings::{Entry, FIELDS};
use solver::Solver;
use std::collections::BTreeSet;

/// In front of the name of each blended field, as an attribute.
pub const PREFIX: &str = "softbody.";

pub fn kinds() -> Vec<Kind> {
    vec![builtin::simulator::<SoftBody>(start)]
}

kind! {
    /// Simulates what it holds as cloth, flesh or rope, in the world. Points in one place are one particle.
    struct SoftBody {
        /// What it meets, with all beneath that. Wire a Skin or a modifier here for what that has deformed.
        colliders: Vec<Option<Object>> = Vec::new(),
        /// It starts from rest here. Before that it follows its input.
        #[port(unwirable(), within(-1e6, 1e6))]
        start_frame: f64 = 0.0,
        /// From here on it holds still.
        #[port(unwirable(), within(-1e6, 1e6))]
        end_frame: f64 = 10_000.0,
        /// The megabytes for its past. With fewer, going back takes longer.
        #[port(unwirable(), at_least(0))]
        cache: f64 = 256.0,
        /// In the world.
        #[port(within(-1e6, 1e6), measured_in("m/s²"))]
        gravity: DVec3 = DVec3::new(0.0, -9.81, 0.0),
        /// It acts on the points that have an `aero_factor`.
        #[port(within(-1e6, 1e6), measured_in("m/s"))]
        wind: DVec3 = DVec3::ZERO,
        /// The steps in each 1/120 s. More make long, stiff cloth stretch less.
        #[port(unwirable(), within(1, 1000))]
        substeps: u32 = 4,
        /// The volume that a closed part keeps, as a share of its volume at rest. At 0 it keeps none.
        #[port(within(0, 100))]
        pressure: f64 = 1.0,
        /// Whether its points meet its own faces.
        self_collision: bool = false,
        /// The gap that it keeps from what it meets.
        #[port(within(1e-6, 1e3), measured_in("m"))]
        thickness: f64 = 0.01,
        /// The coefficient of friction there.
        #[port(at_least(0))]
        grip: f64 = 0.5,
        /// Each entry is for one vertex `group`, or for all points. A point that none applies to follows the input.
        #[port(with_fields(FIELDS))]
        settings: Vec<Entry> = vec![Entry::default()],
    }
}

/// Of one object: the particle of each point, and its blended fields.
type Dressing = (Vec<u32>, Vec<(String, Attribute)>);

struct Running {
    solver: Solver,
    objects: Vec<Dressing>,
    limit: u64,
}

fn start(feed: &Feed, limit: u64) -> Result<Started> {
    // A particle with its springs takes this many times the memory of a point.
    const ELEMENTS_IN_A_POINT: u64 = 40;
    let node = SoftBody::from_arguments(&feed.arguments)?;
    let points = feed.objects.iter().map(|(geometry, _)| geometry.counts().vertices).fold(0, u64::saturating_add);
    within_limit(points.saturating_mul(ELEMENTS_IN_A_POINT), limit)
        .map_err(|error| error.at(format_args!("at {ELEMENTS_IN_A_POINT} for each point")))?;
    let meshes = feed.objects.iter().map(|(geometry, _)| geometry.realize(limit)).collect::<Result<Vec<Mesh>>>()?;
    let blends = Vec::from_iter(meshes.iter().map(|mesh| settings::blend(mesh, &node.settings)));
    let body = Body::new(&meshes, &world_points(feed), &blends.concat());
    let mut particles = body.particles.iter().copied();
    let objects = blends.iter().map(|blends| {
        let rows = Vec::from_iter(blends.iter().map(|blend| blend.unwrap_or_default().numbers()));
        let column = |at: usize| {
            Attribute::new(Domain::Point, 1, rows.iter().map(|row| (row[at] as f32).min(f32::MAX)).collect())
        };
        (
            particles.by_ref().take(blends.len()).collect(),
            FIELDS.iter().enumerate().map(|(at, field)| (format!("{PREFIX}{}", field.name), column(at))).collect(),
        )
    });
    let (objects, solver) = (objects.collect(), Solver::new(body, node.substeps));
    let rest = solver.rest();
    Ok((Box::new(Running { solver, objects, limit }), rest, warnings(&node, feed, &meshes)))
}

fn warnings(node: &SoftBody, feed: &Feed, meshes: &[Mesh]) -> Vec<String> {
    let groups =
        meshes.iter().flat_map(Mesh::attributes).filter(|(name, own)| own.is_group() && !name.starts_with(PREFIX));
    let groups = BTreeSet::from_iter(groups.map(|(name, _)| name));
    let there = if groups.is_empty() { "none".into() } else { Vec::from_iter(groups.iter().copied()).join(", ") };
    let missing = node
        .settings
        .iter()
        .map(|entry| entry.group.trim())
        .filter(|name| !name.is_empty() && !groups.contains(name) && !meshes.is_empty());
    let is_windless = node.wind != DVec3::ZERO && node.settings.iter().all(|entry| entry.aero_factor == 0.0);
    let windless = is_windless.then(|| "the wind does nothing until an entry has an `aero_factor`".into());
    let is_flattened = feed.objects.iter().any(|(geometry, world)| !geometry.is_empty() && invert(world).is_none());
    let flattened = is_flattened.then(|| "an object with a scale of zero along an axis is drawn as it is given".into());
    let missing = missing.map(|name| format!("there is no vertex group `{name}`; the groups are {there}"));
    missing.chain(windless).chain(flattened).collect()
}

/// The points of all its objects, in their order.
fn world_points(feed: &Feed) -> Vec<DVec3> {
    feed.objects
        .iter()
        .flat_map(|(geometry, world)| Copies::new(geometry, *world, None))
        .flat_map(|copy| copy.positions())
        .collect()
}

impl Running {
    fn check(&self, feed: &Feed) -> Result<()> {
        let counts = feed.objects.iter().map(|(geometry, _)| geometry.counts().vertices as usize);
        let is_alike = counts.eq(self.objects.iter().map(|(particles, _)| particles.len()));
        is_alike.then_some(()).ok_or_else(|| Error::refused("the number of its points changes over time"))
    }
}

impl Simulation for Running {
    fn step(&mut self, state: &mut State, tick: u64, feeds @ [_, to]: [&Feed; 2]) -> Result<()> {
        self.check(to)?;
        within_limit(to.colliders.counts().elements().saturating_mul(10), self.limit)
            .map_err(|error| error.at("`colliders`, at 10 for each element"))?;
        let node = SoftBody::from_arguments(&to.arguments)?;
        let (is_large, mut run) =
            (self.solver.positions(state).len() > springs::TILE, || self.solver.tick(state, tick == 0, feeds, &node));
        // From within the pool, each step is handed to threads that are still awake.
        if is_large {
            rayon::scope(|_| run())
        } else {
            run()
        }
        Ok(())
    }

    fn dress(&self, states: [&State; 2], share: f64, now: &Feed) -> Result<Vec<Geometry>> {
        self.check(now)?;
        let [before, after] = states.map(|state| self.solver.positions(state));
        let dress = |((geometry, world), (particles, fields)): (&(Geometry, _), &Dressing)| {
            let (mesh, to_own) = (geometry.realize(self.limit)?, invert(world));
            let place =
                |(&given, &particle): (&glam::Vec3, &u32)| match to_own.filter(|_| self.solver.is_free(particle)) {
                    Some(to_own) => to_own
                        .transform_point3(before[particle as usize].lerp(after[particle as usize], share))
                        .as_vec3(),
                    None => given,
                };
            let mut mesh = mesh.with_positions(mesh.positions().iter().zip(particles).map(place).collect())?;
            fields.iter().try_for_each(|(name, field)| mesh.set_attribute(name, field.clone()))?;
            Ok(mesh.into())
        };
        now.objects.iter().zip(&self.objects).map(dress).collect()
    }
}
