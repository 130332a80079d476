//! One tick of a soft body, in fixed small steps.

use super::body::Body;
use super::contacts::Contacts;
use super::shape::Shape;
use super::spin::FreeParts;
use super::springs::{self, BlockState, Particle, Pass, Springs, TILE};
use super::{SoftBody, world_points};
use glam::{DAffine3, DVec3};
use nestwire_graph::Geometry;
use nestwire_graph::simulation::{Feed, State, TICKS_IN_A_SECOND};
use rayon::prelude::*;
use std::sync::Arc;

const AIR_DENSITY: f64 = 1.2;
/// How wide a curve is to the air.
const ROPE_WIDTH: f64 = 0.01;
/// No particle is faster, in m/s, so that nothing can overflow.
const TOP_SPEED: f64 = 1e4;
/// The rate at which a volume goes to a new pressure, for each second.
const SWELLING: f64 = 6.0;

/// What acts on one particle alone, for one step.
struct Forces {
    /// Of its own time.
    speed: f64,
    /// The share of its velocity that it keeps.
    kept: f64,
    /// Of its goal's spring, as for any other, but over its mass.
    goal: [f64; 2],
    /// Drag and lift, for each square metre and metre of flow in a step.
    air: [f64; 2],
}

/// A state has each particle's position, its last step and what it carries; then that of each spring; then the swell.
pub struct Solver {
    body: Body,
    substeps: u32,
    forces: Vec<Forces>,
    springs: Springs,
    shape: Shape,
    free_parts: FreeParts,
    first_pass: Pass,
    /// The last objects that goals were taken from, and those.
    goals: (Vec<(Geometry, DAffine3)>, Arc<[DVec3]>),
    particles: Vec<Particle>,
    contacts: Contacts,
    /// Whether anything pulls toward the input, or feels the air.
    has_goals: bool,
    has_air: bool,
    /// A particle that cannot move stays at rest, rather than follow the input.
    is_free: Vec<bool>,
}

impl Solver {
    pub fn new(body: Body, substeps: u32) -> Self {
        let step = 1.0 / (TICKS_IN_A_SECOND * f64::from(substeps));
        let (mobility, forces, is_free): (Vec<f64>, Vec<Forces>, Vec<bool>) = body
            .blends
            .iter()
            .map(|own| {
                let blend = own.unwrap_or_default();
                let (strength, step) =
                    (blend.goal_min + blend.goal * (blend.goal_max - blend.goal_min), step * blend.speed);
                let odds = |share: f64| share / (1.0 - share).max(1e-9);
                let (is_free, swing) = (
                    own.is_some() && strength < 1.0 - 1e-9,
                    20.0 * (odds(strength) * odds(blend.goal_stiffness)).sqrt() * step,
                );
                let drag = if is_free { (AIR_DENSITY / 2.0 * blend.aero_factor / blend.mass).min(1e100) } else { 0.0 };
                let forces = Forces {
                    speed: blend.speed,
                    kept: (-blend.friction * step).exp(),
                    goal: [swing * swing, 2.0 * blend.goal_damping.min(1e6) * swing],
                    air: [drag * (1.0 - blend.aero), drag * blend.aero],
                };
                (if is_free { blend.speed * blend.speed / blend.mass } else { 0.0 }, forces, is_free)
            })
            .collect();
        let has_goals = is_free.contains(&false) || forces.iter().any(|own| own.goal[0] > 0.0);
        let has_air = forces.iter().any(|own| own.air != [0.0; 2]);
        let (springs, shape, contacts) =
            (Springs::new(&body, &mobility, step), Shape::new(&body, step), Contacts::new(&body));
        let (goals, particles) = (
            (Vec::new(), body.rest[..].into()),
            Vec::from_iter(mobility.into_iter().map(|mobility| Particle { mobility, ..bytemuck::Zeroable::zeroed() })),
        );
        let free_parts = FreeParts::new(&body, &particles);
        let first_pass = if springs.are_stiff || shape.is_stiff(&particles) { Pass::There } else { Pass::Only };
        Self {
            body,
            substeps,
            forces,
            springs,
            shape,
            free_parts,
            first_pass,
            goals,
            particles,
            contacts,
            has_goals,
            has_air,
            is_free,
        }
    }

    pub fn rest(&self) -> State {
        let (positions, still) = (bytemuck::cast_slice(&self.body.rest), vec![0.0; 6 * self.body.rest.len()]);
        [positions, &still, bytemuck::cast_slice(&self.springs.at_rest), &[1.0]].concat()
    }

    pub fn positions<'a>(&self, state: &'a State) -> &'a [DVec3] {
        bytemuck::cast_slice(&state[..3 * self.body.rest.len()])
    }

    pub fn is_free(&self, particle: u32) -> bool {
        self.is_free[particle as usize]
    }

    fn goals(&mut self, feed: &Feed) -> Arc<[DVec3]> {
        if self.has_goals && self.goals.0 != feed.objects {
            let points = world_points(feed);
            self.goals =
                (feed.objects.clone(), self.body.first_points.iter().map(|&point| points[point as usize]).collect());
        }
        self.goals.1.clone()
    }

    /// For each particle, the normal of its share of the faces times their area, and the area that it has to the air.
    fn exposure(&self, positions: &[DVec3]) -> Vec<(DVec3, f64)> {
        let (mut all, at) = (vec![(DVec3::ZERO, 0.0); positions.len()], |particle: u32| positions[particle as usize]);
        for corners @ &[a, b, c] in &self.body.triangles {
            let area = (at(b) - at(a)).cross(at(c) - at(a)) / 6.0;
            corners.iter().for_each(|&corner| {
                all[corner as usize] = (all[corner as usize].0 + area, all[corner as usize].1 + area.length())
            });
        }
        for (end, other) in self.body.edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            if all[end as usize].0 == DVec3::ZERO {
                all[end as usize].1 += at(end).distance(at(other)) / 2.0 * ROPE_WIDTH;
            }
        }
        all.into_iter().map(|(normal, area)| (normal.normalize_or_zero(), area)).collect()
    }

    pub fn tick(&mut self, state: &mut State, is_first: bool, feeds: [&Feed; 2], node: &SoftBody) {
        let (count, step) = (self.body.rest.len(), 1.0 / (TICKS_IN_A_SECOND * f64::from(self.substeps)));
        let (vectors, rest) = state.split_at_mut(9 * count);
        let (positions, vectors) = bytemuck::cast_slice_mut::<_, DVec3>(vectors).split_at_mut(count);
        let ((moves, carried), (springs, swell)) = (vectors.split_at_mut(count), rest.split_at_mut(rest.len() - 1));
        let springs: &mut [BlockState] = bytemuck::cast_slice_mut(springs);
        let (goals, exposure) =
            (feeds.map(|feed| self.goals(feed)), if self.has_air { self.exposure(positions) } else { Vec::new() });
        self.contacts.begin_tick(feeds.map(|feed| &feed.colliders), node, self.substeps);
        // Each pass ends one step and begins the next, while a tile is in the cache.
        for substep in 0..=self.substeps {
            // A step holds the velocity of its middle, so the first has had only half of gravity.
            let fall = node.gravity * step * step * if is_first && substep == 0 { 0.5 } else { 1.0 };
            let shares = [1, substep + 1].map(|steps| f64::from(steps) / f64::from(self.substeps));
            let weather =
                Weather { fall, wind: node.wind * step, goals: [&goals[0], &goals[1]], shares, exposure: &exposure };
            let tiles = (
                self.particles.par_chunks_mut(TILE),
                positions.par_chunks_mut(TILE),
                moves.par_chunks_mut(TILE),
                carried.par_chunks_mut(TILE),
                self.springs.split(springs).0,
            );
            tiles.into_par_iter().enumerate().for_each(|(tile, (particles, positions, moves, carried, states))| {
                for (at, (((particle, position), moved), carried)) in
                    (tile * TILE..).zip(particles.iter_mut().zip(positions).zip(moves).zip(carried))
                {
                    if substep == 0 {
                        (particle.position, particle.carried) = (*position, *carried);
                    } else {
                        *moved = (particle.position - std::mem::replace(position, particle.position))
                            .clamp_length_max(TOP_SPEED * step);
                    }
                    if substep == self.substeps {
                        *carried = particle.carried * f64::from(particle.mobility > 0.0);
                    } else if self.is_free[at] {
                        weather.advance(at, particle, moved, &self.forces[at]);
                    } else {
                        particle.position = weather.goal(at);
                    }
                }
                if substep < self.substeps {
                    springs::solve(&self.springs.groups[tile], states, particles, self.first_pass);
                }
            });
            if substep < self.substeps {
                let swell = (node.pressure > 0.0).then(|| {
                    swell[0] += (node.pressure - swell[0]) * SWELLING * step;
                    swell[0]
                });
                self.solve_across_tiles(springs, swell);
                self.free_parts.cancel_spin(&mut self.particles, positions, moves);
                self.contacts.resolve(&self.body, positions, &mut self.particles, substep);
            }
        }
        self.springs.creep(springs, 1.0 / TICKS_IN_A_SECOND);
    }

    /// All constraints that follow the first pass over each tile's own springs.
    fn solve_across_tiles(&mut self, states: &mut [BlockState], swell: Option<f64>) {
        let ((within, between), groups) = (self.springs.split(states), &self.springs.groups);
        springs::solve(&groups[within.len()], between, &mut self.particles, self.first_pass);
        self.shape.straighten(&mut self.particles, self.first_pass);
        if let Some(swell) = swell {
            self.shape.keep_volumes(&mut self.particles, swell);
        }
        if self.first_pass == Pass::There {
            self.shape.straighten(&mut self.particles, Pass::Back);
            springs::solve(&groups[within.len()], between, &mut self.particles, Pass::Back);
            (groups, within, self.particles.par_chunks_mut(TILE))
                .into_par_iter()
                .for_each(|(blocks, states, particles)| springs::solve(blocks, states, particles, Pass::Back));
        }
    }
}

/// What acts on all particles in one step. Its vectors are ways gone in that step.
struct Weather<'a> {
    fall: DVec3,
    wind: DVec3,
    /// At the start and at the end of the tick.
    goals: [&'a [DVec3]; 2],
    /// Of the tick: one step, and all up to the end of this one.
    shares: [f64; 2],
    exposure: &'a [(DVec3, f64)],
}

impl Weather<'_> {
    fn goal(&self, at: usize) -> DVec3 {
        self.goals[0][at].lerp(self.goals[1][at], self.shares[1])
    }

    /// `driven` comes as the last move, and leaves as this one without what its springs carry.
    #[inline(always)]
    fn advance(&self, at: usize, particle: &mut Particle, driven: &mut DVec3, forces: &Forces) {
        let carried = std::mem::take(&mut particle.carried) * particle.mobility;
        let mut moved = *driven * forces.kept + self.fall * (forces.speed * forces.speed) + carried;
        if let Some(&(normal, area)) = self.exposure.get(at) {
            let flow = self.wind * forces.speed - moved;
            let [drag, lift] = forces.air.map(|own| own * area * flow.length()).map(|rate| rate / (1.0 + rate));
            let across = if normal == DVec3::ZERO { flow } else { normal * normal.dot(flow) };
            moved += flow * drag + across * lift * (1.0 - drag);
        }
        let [stiffness, damping] = forces.goal;
        if stiffness > 0.0 {
            let goals_move = (self.goals[1][at] - self.goals[0][at]) * self.shares[0];
            moved += ((self.goal(at) - particle.position - moved) * stiffness + (goals_move - moved) * damping)
                / (1.0 + stiffness + damping);
        }
        particle.position += moved;
        *driven = moved - carried;
    }
}
