//! One tick of a soft body: rounds of collisions, through each of which its integrator takes it.
//!
//! Guarantee: a tick depends on its state and its feeds alone, and no node ends one faster than `TOP_SPEED`.

use super::SoftBody;
use super::air::exposures;
use super::body::{Body, world_points};
use super::collisions::{Collisions, Contact, Round};
use super::integrate::{Dynamics, Integrator, Surroundings};
use super::model::Motion;
use glam::{DAffine3, DVec3};
use nestwire_graph::simulation::{Feed, State, TICKS_IN_A_SECOND};
use nestwire_graph::{Error, Geometry, Result};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// In m/s, so that nothing can overflow.
const TOP_SPEED: f64 = 1e4;
/// The rate at which a volume goes to a new pressure, for each second.
const SWELLING: f64 = 6.0;
/// So many `substeps` share one search for collisions.
const STEPS_IN_A_ROUND: u32 = 4;
/// A round is done at most this often, for the contacts that it had missed.
const MOST_TRIES: usize = 4;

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
    /// How many ticks have had a step that did not converge, and the first of them.
    pub failures: u64,
    pub first_failure: u64,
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
        let header = Header { swell: 1.0, failures: 0, first_failure: 0 };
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
        let collides = self.collisions.begin_tick(&self.body, feeds.map(|feed| &feed.colliders), node);
        let seconds = 1.0 / (TICKS_IN_A_SECOND * f64::from(self.rounds));
        let mut has_converged = true;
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
            has_converged &= if collides {
                self.advance_among_contacts(motions, &mut history, &around)?
            } else {
                self.advance(motions, &mut history, &around)?
            };
            header.swell = around.swell.map_or(header.swell, |[_, reached]| reached);
        }
        if !has_converged {
            header.first_failure = if header.failures == 0 { tick } else { header.first_failure };
            header.failures += 1;
        }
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

    fn advance(&mut self, motions: &mut [Motion], history: &mut Vec<f64>, around: &Surroundings) -> Result<bool> {
        let has_converged = self.integrator.advance(&mut self.dynamics, motions, history, around)?;
        self.dynamics.model.carry_all(motions);
        Ok(has_converged)
    }

    fn advance_among_contacts(
        &mut self,
        motions: &mut [Motion],
        history: &mut Vec<f64>,
        around: &Surroundings,
    ) -> Result<bool> {
        let positions =
            |motions: &[Motion], count: usize| Vec::from_iter(motions[..count].iter().map(|own| own.position));
        let starts = positions(motions, self.body.rest.len());
        let mut expected = self.expected_ends(motions, around);
        let round = |ends| Round { starts: &starts, ends, shares: around.shares };
        let mut contacts = self.collisions.contacts(&self.body, &self.dynamics.model, round(&expected))?;
        let motions_before = motions.to_vec();
        let history_before = history.clone();
        let memory_before = if self.remembered > 0 { self.dynamics.elastic.save() } else { Vec::new() };
        let mut tries = 1;
        loop {
            let has_converged = self.advance(motions, history, &Surroundings { contacts: &contacts, ..*around })?;
            let ends = positions(motions, starts.len());
            let leeway = self.collisions.leeway().powi(2);
            let has_strayed =
                ends.iter().zip(&expected).any(|(end, expected)| end.distance_squared(*expected) > leeway);
            let real = Round { starts: &starts, ends: &ends, shares: around.shares };
            if !has_strayed
                || tries == MOST_TRIES
                || !self.collisions.add_missed(&mut contacts, &self.body, &self.dynamics.model, real)?
            {
                self.resist_rolling(&motions_before, motions, &contacts, around);
                return Ok(has_converged);
            }
            tries += 1;
            expected = ends;
            motions.copy_from_slice(&motions_before);
            history.clone_from(&history_before);
            if self.remembered > 0 {
                self.dynamics.elastic.load(&memory_before);
            }
        }
    }

    fn resist_rolling(&self, before: &[Motion], motions: &mut [Motion], contacts: &[Contact], around: &Surroundings) {
        let Dynamics { model, rollers, .. } = &self.dynamics;
        if rollers.is_empty() || around.grip == 0.0 {
            return;
        }
        let touched = FxHashSet::from_iter(contacts.iter().flat_map(|contact| &contact.stencil).map(|&(node, _)| node));
        for roller in rollers.iter().filter(|roller| roller.0.iter().any(|node| touched.contains(node))) {
            roller.resist(roller.centre(before, model).velocity + around.gravity * around.seconds, motions, model);
        }
    }

    /// Where each particle ends a round if it flies freely.
    fn expected_ends(&self, motions: &[Motion], around: &Surroundings) -> Vec<DVec3> {
        let fall = around.gravity * (around.seconds * around.seconds / 2.0);
        let nodes = &self.dynamics.model.nodes[..self.body.rest.len()];
        let flying = motions.iter().zip(nodes).map(|(motion, node)| {
            motion.position + motion.velocity * around.seconds + fall * (node.speed * node.speed)
        });
        let mut ends = Vec::from_iter(flying);
        for at in self.dynamics.held.iter().map(|&particle| particle as usize) {
            ends[at] = around.goals[0][at].lerp(around.goals[1][at], around.shares[1]);
        }
        ends
    }
}
