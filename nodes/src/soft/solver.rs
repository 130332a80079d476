//! One tick of a soft body, by XPBD with small steps (Macklin and others, 2019): many steps, each with one pass over
//! the constraints, rather than one step with many passes.
//!
//! Guarantee: a tick depends on its state and its feeds alone, and no particle is ever faster than `TOP_SPEED`.

use super::SoftBody;
use super::bending::Bending;
use super::body::{Body, world_points};
use super::contacts::Contacts;
use super::forces::{Forces, Surroundings, exposures};
use super::spin::FreeParts;
use super::springs::{self, BlockState, Particle, Pass, Springs, TILE};
use super::volume::Volumes;
use glam::{DAffine3, DVec3};
use nestwire_graph::Geometry;
use nestwire_graph::simulation::{Feed, State, TICKS_IN_A_SECOND};
use rayon::prelude::*;
use std::sync::Arc;

/// In m/s, so that nothing can overflow.
const TOP_SPEED: f64 = 1e4;
/// The rate at which a volume goes to a new pressure, for each second.
const SWELLING: f64 = 6.0;

pub struct Solver {
    body: Body,
    substeps: u32,
    /// The seconds in one of those.
    step: f64,
    forces: Vec<Forces>,
    springs: Springs,
    bending: Bending,
    volumes: Volumes,
    free_parts: FreeParts,
    first_pass: Pass,
    /// Where the input has each particle, and the objects that this was last taken from.
    goals: Arc<[DVec3]>,
    goal_objects: Vec<(Geometry, DAffine3)>,
    particles: Vec<Particle>,
    contacts: Contacts,
    /// Whether anything pulls toward the input, or feels the air.
    has_goals: bool,
    has_air: bool,
    /// A particle that cannot move stays at rest, rather than follow the input.
    is_free: Vec<bool>,
}

/// The parts of a state, in their order there.
struct StateParts<'a> {
    positions: &'a mut [DVec3],
    /// The way that each particle went in its last step.
    moves: &'a mut [DVec3],
    carried: &'a mut [DVec3],
    springs: &'a mut [BlockState],
    /// The share of their volume at rest that closed parts have reached.
    swell: &'a mut f64,
}

impl<'a> StateParts<'a> {
    fn of(state: &'a mut State, particles: usize) -> Self {
        let (vectors, rest) = state.split_at_mut(9 * particles);
        let (positions, vectors) = bytemuck::cast_slice_mut::<_, DVec3>(vectors).split_at_mut(particles);
        let (moves, carried) = vectors.split_at_mut(particles);
        let (springs, swell) = rest.split_at_mut(rest.len() - 1);
        Self { positions, moves, carried, springs: bytemuck::cast_slice_mut(springs), swell: &mut swell[0] }
    }
}

impl Solver {
    pub fn new(body: Body, substeps: u32) -> Self {
        let step = 1.0 / (TICKS_IN_A_SECOND * f64::from(substeps));
        let is_free = Vec::from_iter(body.blends.iter().map(|blend| blend.is_some_and(|blend| !blend.is_pinned())));
        let mut mobility = Vec::new();
        let mut forces = Vec::new();
        for (blend, &is_free) in body.blends.iter().zip(&is_free) {
            let blend = blend.unwrap_or_default();
            mobility.push(if is_free { blend.speed * blend.speed / blend.mass } else { 0.0 });
            forces.push(Forces::new(&blend, is_free, step));
        }
        let springs = Springs::new(&body, &mobility, step);
        let bending = Bending::new(&body, step);
        let particles =
            Vec::from_iter(mobility.into_iter().map(|mobility| Particle { mobility, ..bytemuck::Zeroable::zeroed() }));
        Self {
            substeps,
            step,
            volumes: Volumes::new(&body),
            free_parts: FreeParts::new(&body, &particles),
            first_pass: if springs.are_stiff || bending.is_stiff(&particles) { Pass::There } else { Pass::Only },
            goals: body.rest[..].into(),
            goal_objects: Vec::new(),
            contacts: Contacts::new(&body),
            has_goals: is_free.contains(&false) || forces.iter().any(Forces::has_goal),
            has_air: forces.iter().any(Forces::feels_air),
            body,
            forces,
            springs,
            bending,
            particles,
            is_free,
        }
    }

    pub fn rest(&self) -> State {
        let positions = bytemuck::cast_slice(&self.body.rest);
        let still = vec![0.0; 6 * self.body.rest.len()];
        [positions, &still, bytemuck::cast_slice(&self.springs.at_rest), &[1.0]].concat()
    }

    pub fn positions<'a>(&self, state: &'a State) -> &'a [DVec3] {
        bytemuck::cast_slice(&state[..3 * self.body.rest.len()])
    }

    pub fn is_free(&self, particle: u32) -> bool {
        self.is_free[particle as usize]
    }

    fn goals(&mut self, feed: &Feed) -> Arc<[DVec3]> {
        if self.has_goals && self.goal_objects != feed.objects {
            let points = world_points(feed);
            self.goals = self.body.first_points.iter().map(|&point| points[point as usize]).collect();
            self.goal_objects.clone_from(&feed.objects);
        }
        self.goals.clone()
    }

    pub fn tick(&mut self, state: &mut State, is_first: bool, feeds: [&Feed; 2], node: &SoftBody) {
        let mut state = StateParts::of(state, self.body.rest.len());
        let step = self.step;
        let goals = feeds.map(|feed| self.goals(feed));
        let exposures = if self.has_air { exposures(&self.body, state.positions) } else { Vec::new() };
        self.contacts.begin_tick(feeds.map(|feed| &feed.colliders), node, self.substeps);
        for substep in 0..=self.substeps {
            // A step holds the velocity of its middle, so the first has had only half of gravity.
            let share_of_gravity = if is_first && substep == 0 { 0.5 } else { 1.0 };
            let surroundings = Surroundings {
                fall: node.gravity * step * step * share_of_gravity,
                wind: node.wind * step,
                goals: [&goals[0], &goals[1]],
                step_share: 1.0 / f64::from(self.substeps),
                elapsed_share: f64::from(substep + 1) / f64::from(self.substeps),
                exposures: &exposures,
            };
            self.pass_over_tiles(&mut state, substep, &surroundings);
            if substep < self.substeps {
                self.solve_across_tiles(&mut state, node.pressure);
                self.free_parts.cancel_spin(&mut self.particles, state.positions, state.moves);
                self.contacts.resolve(&self.body, state.positions, &mut self.particles, substep);
            }
        }
        self.springs.creep(state.springs, 1.0 / TICKS_IN_A_SECOND);
    }

    /// Ends the step before `substep` and begins that one, with each tile's own springs, while it is in the cache.
    fn pass_over_tiles(&mut self, state: &mut StateParts, substep: u32, surroundings: &Surroundings) {
        let begins_tick = substep == 0;
        let ends_tick = substep == self.substeps;
        let longest_move = TOP_SPEED * self.step;
        let (spring_states, _) = self.springs.split(state.springs);
        let tiles = (
            self.particles.par_chunks_mut(TILE),
            state.positions.par_chunks_mut(TILE),
            state.moves.par_chunks_mut(TILE),
            state.carried.par_chunks_mut(TILE),
            spring_states,
        );
        tiles.into_par_iter().enumerate().for_each(|(tile, (particles, positions, moves, carried, spring_states))| {
            let rows = particles.iter_mut().zip(positions).zip(moves).zip(carried);
            for (at, (((particle, position), moved), carried)) in (tile * TILE..).zip(rows) {
                if begins_tick {
                    particle.position = *position;
                    particle.carried = *carried;
                } else {
                    *moved = (particle.position - *position).clamp_length_max(longest_move);
                    *position = particle.position;
                }
                if ends_tick {
                    *carried = particle.carried * f64::from(particle.mobility > 0.0);
                } else if self.is_free[at] {
                    surroundings.advance(at, particle, moved, &self.forces[at]);
                } else {
                    particle.position = surroundings.goal(at);
                }
            }
            if !ends_tick {
                springs::solve(&self.springs.groups[tile], spring_states, particles, self.first_pass);
            }
        });
    }

    /// All constraints that follow the first pass over each tile's own springs.
    fn solve_across_tiles(&mut self, state: &mut StateParts, pressure: f64) {
        let (within, between) = self.springs.split(state.springs);
        let groups = &self.springs.groups;
        springs::solve(&groups[within.len()], between, &mut self.particles, self.first_pass);
        self.bending.straighten(&mut self.particles, self.first_pass);
        if pressure > 0.0 {
            *state.swell += (pressure - *state.swell) * SWELLING * self.step;
            self.volumes.keep(&mut self.particles, *state.swell);
        }
        if self.first_pass == Pass::There {
            self.bending.straighten(&mut self.particles, Pass::Back);
            springs::solve(&groups[within.len()], between, &mut self.particles, Pass::Back);
            (groups, within, self.particles.par_chunks_mut(TILE))
                .into_par_iter()
                .for_each(|(blocks, states, particles)| springs::solve(blocks, states, particles, Pass::Back));
        }
    }
}
