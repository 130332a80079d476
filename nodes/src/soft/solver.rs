//! One tick of a soft body: rounds of collisions, through each of which its integrator takes it.
//!
//! Guarantee: a tick depends on its state and its feeds alone, and no node ends one faster than `TOP_SPEED`.

use super::SoftBody;
use super::air::exposures;
use super::body::{Body, world_points};
use super::collisions::Collisions;
use super::integrate::{Dynamics, Integrator, Surroundings};
use super::model::Motion;
use super::round::{Faults, Stepper};
use glam::{DAffine3, DVec3};
use nestwire_graph::simulation::{Feed, State, TICKS_IN_A_SECOND};
use nestwire_graph::{Error, Geometry, Result};
use std::sync::Arc;

/// In m/s, so that nothing can overflow.
const TOP_SPEED: f64 = 1e4;
/// The rate at which a volume goes to a new pressure, for each second.
const SWELLING: f64 = 6.0;
/// So many `substeps` share one search for collisions.
const STEPS_IN_A_ROUND: u32 = 4;

pub struct Solver {
    pub body: Body,
    dynamics: Dynamics,
    integrator: Integrator,
    collisions: Collisions,
    rounds: u32,
    /// Where the input has each particle, and the objects that this was last taken from.
    goals: Arc<[DVec3]>,
    goal_objects: Vec<(Geometry, DAffine3)>,
    has_air: bool,
    is_plastic: bool,
    /// How many numbers the elastic terms carry from tick to tick. None do if they would never change.
    remembered: usize,
}

/// The start of a state. After it come the motions, the memory of the terms, and the integrator's history.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Header {
    /// The share of their volume at rest that balloons have reached.
    swell: f64,
    pub unconverged: Tally,
    pub crossed: Tally,
}

/// How many ticks have had some fault, and the first of them.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Tally {
    pub count: u64,
    pub first: u64,
}

impl Tally {
    fn note(&mut self, tick: u64, has_fault: bool) {
        if self.count == 0 {
            self.first = tick;
        }
        self.count += u64::from(has_fault);
    }
}

const HEADER: usize = size_of::<Header>() / size_of::<f64>();

pub fn header(state: &State) -> &Header {
    bytemuck::from_bytes(bytemuck::cast_slice(&state[..HEADER]))
}

impl Solver {
    /// With its state at rest.
    pub fn new(body: Body, mut dynamics: Dynamics, substeps: u32) -> (Self, State) {
        let rounds = substeps.div_ceil(STEPS_IN_A_ROUND);
        let integrator = Integrator::new(&dynamics, rounds, substeps);
        let is_plastic = body.has_any(|blend| blend.plastic);
        let has_memory = is_plastic || integrator.is_implicit() || !dynamics.model.carriers.is_empty();
        let memory = if has_memory { dynamics.elastic.save() } else { Vec::new() };
        let header = Header { swell: 1.0, unconverged: Tally::default(), crossed: Tally::default() };
        let motions =
            Vec::from_iter(dynamics.model.rest.iter().map(|&position| Motion { position, velocity: DVec3::ZERO }));
        let rest = [bytemuck::cast_slice(&[header]), bytemuck::cast_slice(&motions), &memory[..]].concat();
        let solver = Self {
            collisions: Collisions::new(&body),
            goals: body.rest[..].into(),
            goal_objects: Vec::new(),
            has_air: body.has_any(|blend| blend.aero_factor),
            remembered: memory.len(),
            body,
            dynamics,
            integrator,
            rounds,
            is_plastic,
        };
        (solver, rest)
    }

    pub fn motions<'a>(&self, state: &'a State) -> &'a [Motion] {
        bytemuck::cast_slice(&state[HEADER..][..6 * self.body.rest.len()])
    }

    pub fn takes_threads(&self) -> bool {
        self.dynamics.elastic.takes_threads()
    }

    fn goals(&mut self, feed: &Feed) -> Arc<[DVec3]> {
        let has_goals = !self.dynamics.held.is_empty() || !self.dynamics.anchors.is_empty();
        if has_goals && self.goal_objects != feed.objects {
            self.goals = self.body.goals(&world_points(feed)).into();
            self.goal_objects.clone_from(&feed.objects);
        }
        self.goals.clone()
    }

    pub fn tick(&mut self, state: &mut State, tick: u64, feeds: [&Feed; 2], node: &SoftBody) -> Result<()> {
        let mut header = *header(state);
        let mut history = state.split_off(HEADER + 6 * self.dynamics.model.nodes.len() + self.remembered);
        let (motions, memory) = state[HEADER..].split_at_mut(6 * self.dynamics.model.nodes.len());
        let motions: &mut [Motion] = bytemuck::cast_slice_mut(motions);
        if !memory.is_empty() {
            self.dynamics.elastic.load(memory);
        }
        let goals = feeds.map(|feed| self.goals(feed));
        let exposures = if self.has_air { exposures(&self.body, &self.dynamics.model, motions) } else { Vec::new() };
        let collides = self.collisions.begin_tick(&self.body, feeds.map(|feed| &feed.colliders), node, tick);
        let seconds = 1.0 / (TICKS_IN_A_SECOND * f64::from(self.rounds));
        let mut stepper = Stepper {
            body: &self.body,
            dynamics: &mut self.dynamics,
            integrator: &mut self.integrator,
            collisions: &mut self.collisions,
            history: &mut history,
            has_memory: self.remembered > 0,
            collides,
            is_hopeless: false,
        };
        let mut faults = Faults::default();
        for round in 0..self.rounds {
            let swell = [header.swell, header.swell + (node.pressure - header.swell) * SWELLING * seconds];
            let around = Surroundings {
                seconds,
                is_first: tick == 0 && round == 0,
                gravity: node.gravity,
                wind: node.wind,
                exposures: &exposures,
                goals: [&goals[0], &goals[1]],
                shares: [round, round + 1].map(|done| f64::from(done) / f64::from(self.rounds)),
                swell: (node.pressure > 0.0).then_some(swell),
                contacts: &[],
                grip: node.grip,
            };
            faults.add(stepper.advance(motions, &around)?);
            header.swell = around.swell.map_or(header.swell, |[_, reached]| reached);
        }
        header.unconverged.note(tick, faults.has_not_converged);
        header.crossed.note(tick, faults.has_crossed);
        self.end_tick(motions, memory)?;
        state[..HEADER].copy_from_slice(bytemuck::cast_slice(&[header]));
        state.append(&mut history);
        Ok(())
    }

    fn end_tick(&mut self, motions: &mut [Motion], memory: &mut [f64]) -> Result<()> {
        for motion in &mut *motions {
            if !motion.position.is_finite() || !motion.velocity.is_finite() {
                return Err(Error::refused("its forces are too large to simulate"));
            }
            motion.velocity = motion.velocity.clamp_length_max(TOP_SPEED);
        }
        if self.is_plastic {
            self.dynamics.elastic.creep(motions, 1.0 / TICKS_IN_A_SECOND);
        }
        if !memory.is_empty() {
            memory.copy_from_slice(&self.dynamics.elastic.save());
        }
        Ok(())
    }
}
