//! One round of a tick: its contacts are found, its steps are taken, and what has passed through anything is mended.
//!
//! A round that goes wrong is done again in two halves. Only the shortest end with a fault or with impact zones, which
//! strain a body by the whole way that it goes in the round.

use super::body::Body;
use super::collisions::{Collisions, Contact, ImpactZones, Round};
use super::integrate::{Dynamics, Integrator, Surroundings};
use super::model::Motion;
use glam::DVec3;
use nestwire_graph::Result;
use rustc_hash::FxHashSet;

/// A round is done at most this often, for the contacts that it had missed. A third try is only for so many.
const MOST_TRIES: usize = 3;
const MOST_MENDED: usize = 30;
/// How often a round is halved at most: for what passes through, and for a step that does not converge.
const MOST_HALVINGS: u32 = 4;
const MOST_HALVINGS_TO_CONVERGE: u32 = 2;
/// Impact zones grow at most this often. What still crosses then is pinched between colliders or pins.
const MOST_GROWTHS: usize = 24;

pub struct Stepper<'a> {
    pub body: &'a Body,
    pub dynamics: &'a mut Dynamics,
    pub integrator: &'a mut Integrator,
    pub collisions: &'a mut Collisions,
    /// The integrator's own part of the state.
    pub history: &'a mut Vec<f64>,
    /// Whether the elastic terms change as they are stepped.
    pub has_memory: bool,
    /// Whether there is anything to meet.
    pub collides: bool,
    /// Whether something has passed through in spite of all. Halving is then given up for this tick.
    pub is_hopeless: bool,
}

/// What went wrong in a round.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub has_not_converged: bool,
    pub has_crossed: bool,
}

impl Faults {
    pub fn add(&mut self, other: Self) {
        self.has_not_converged |= other.has_not_converged;
        self.has_crossed |= other.has_crossed;
    }
}

/// All that a round changes, as it was before.
struct Checkpoint {
    motions: Vec<Motion>,
    history: Vec<f64>,
    memory: Option<Vec<f64>>,
}

impl Stepper<'_> {
    pub fn advance(&mut self, motions: &mut [Motion], around: &Surroundings) -> Result<Faults> {
        if self.collides || self.integrator.is_implicit() {
            self.advance_or_halve(motions, around, 0)
        } else {
            self.integrate(motions, around)
        }
    }

    fn advance_or_halve(&mut self, motions: &mut [Motion], around: &Surroundings, halvings: u32) -> Result<Faults> {
        let memory = self.has_memory.then(|| self.dynamics.elastic.save());
        let before = Checkpoint { motions: motions.to_vec(), history: self.history.clone(), memory };
        let faults = if self.collides {
            self.advance_among_contacts(motions, &before, around, halvings == MOST_HALVINGS || self.is_hopeless)?
        } else {
            self.integrate(motions, around)?
        };
        let may_halve = (faults.has_crossed && !self.is_hopeless)
            || (faults.has_not_converged && halvings < MOST_HALVINGS_TO_CONVERGE);
        if !may_halve {
            return Ok(faults);
        }
        self.restore(motions, &before);
        let mut faults = Faults::default();
        for half in around.halves() {
            self.integrator.note_shock(self.history);
            faults.add(self.advance_or_halve(motions, &half, halvings + 1)?);
        }
        self.integrator.note_shock(self.history);
        Ok(faults)
    }

    fn restore(&mut self, motions: &mut [Motion], before: &Checkpoint) {
        motions.copy_from_slice(&before.motions);
        self.history.clone_from(&before.history);
        if let Some(memory) = &before.memory {
            self.dynamics.elastic.load(memory);
        }
    }

    /// With the contacts that it is given.
    fn integrate(&mut self, motions: &mut [Motion], around: &Surroundings) -> Result<Faults> {
        let has_converged = self.integrator.advance(self.dynamics, motions, self.history, around)?;
        self.dynamics.model.carry_all(motions);
        Ok(Faults { has_not_converged: !has_converged, has_crossed: false })
    }

    fn advance_among_contacts(
        &mut self,
        motions: &mut [Motion],
        before: &Checkpoint,
        around: &Surroundings,
        is_shortest: bool,
    ) -> Result<Faults> {
        let starts = self.positions(motions);
        let expected = self.expected_ends(motions, around);
        let round = Round { starts: &starts, ends: &expected, shares: around.shares };
        let mut contacts = self.collisions.contacts(self.body, &self.dynamics.model, round)?;
        let mut faults = Faults::default();
        for tries in 1..=MOST_TRIES {
            faults = self.integrate(motions, &Surroundings { contacts: &contacts, ..*around })?;
            if !self.collisions.may_have_crossed(&contacts, &expected, motions) {
                break;
            }
            let ends = self.positions(motions);
            let crossings =
                self.collisions.crossings(self.body, &self.dynamics.model, Round { ends: &ends, ..round })?;
            if crossings.is_empty() {
                break;
            }
            if tries == MOST_TRIES || (tries > 1 && crossings.len() > MOST_MENDED) {
                // A particle keeps to each collider exactly, so one that still crosses is pinched in any round.
                let is_final = is_shortest || crossings.iter().all(Contact::is_of_one_node);
                faults.has_crossed =
                    !is_final || !self.stop(crossings, &before.motions, motions, round, around.seconds)?;
                self.is_hopeless |= is_final && faults.has_crossed;
                break;
            }
            contacts.extend(crossings);
            contacts.sort_by_key(Contact::is_of_one_node);
            self.restore(motions, before);
        }
        self.resist_rolling(&before.motions, motions, &contacts, around);
        Ok(faults)
    }

    /// Returns whether nothing crosses any more.
    fn stop(
        &mut self,
        mut crossings: Vec<Contact>,
        before: &[Motion],
        motions: &mut [Motion],
        round: Round,
        seconds: f64,
    ) -> Result<bool> {
        let model = &self.dynamics.model;
        let mut zones = ImpactZones::new(before);
        self.integrator.note_shock(self.history);
        for _ in 0..MOST_GROWTHS {
            if !zones.grow(&crossings, model, self.body.rest.len()) {
                break;
            }
            zones.apply(motions, model, seconds);
            let ends = self.positions(motions);
            crossings = self.collisions.crossings(self.body, model, Round { ends: &ends, ..round })?;
            if crossings.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of the particles.
    fn positions(&self, motions: &[Motion]) -> Vec<DVec3> {
        motions[..self.body.rest.len()].iter().map(|motion| motion.position).collect()
    }

    fn resist_rolling(&self, before: &[Motion], motions: &mut [Motion], contacts: &[Contact], around: &Surroundings) {
        let Dynamics { model, rollers, .. } = &*self.dynamics;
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
        for &particle in &self.dynamics.held {
            ends[particle as usize] = around.goal(particle, 1.0).position;
        }
        ends
    }
}
