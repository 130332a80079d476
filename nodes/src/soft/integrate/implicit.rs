//! Steps of the second-order backward formula (BDF2), each solved by Newton's method with a sparse factorisation.
//!
//! A solution takes a load through the whole body at once, so neither its stiffness, its masses nor the fineness of its
//! mesh slow the method down. Guarantee: a step either meets its tolerance or says that it has not.

use super::equations::Unknowns;
use super::penalties::{Load, Penalties};
use super::{Dynamics, Equations, SPARE_TIME, Surroundings, outer};
use crate::soft::air::Exposure;
use crate::soft::collisions::Contact;
use crate::soft::model::{Model, Motion};
use crate::soft::sparse::System;
use glam::{DMat3, DVec3};
use nestwire_graph::Result;
use nestwire_graph::memory::check_room;

/// The strains by which a solution may miss: anywhere, and on average.
const WORST_MISS: f64 = 2e-2;
const MEAN_MISS: f64 = 1e-3;
/// So many solutions more are spent on an error that is over this share of the motion, and of the nodes' spacing.
const EXACTING_SOLUTIONS: i32 = 4;
const EXACT: f64 = 0.1;
const STILL: f64 = 1e-8;
/// After so many solutions, the Hessian grows more cautious with each.
const BOLD_SOLUTIONS: i32 = 12;
const MOST_SOLUTIONS: i32 = 24;
/// What a step takes on average, for its cost.
const USUAL_SOLUTIONS: f64 = 2.0;
const MOST_STEPS: f64 = 16.0;
/// In rad/s, of a balloon on its air.
const BALLOON_SWING: f64 = 1e4;

pub struct Implicit {
    unknowns: Unknowns,
    /// The groups of nodes that contacts couple beyond the body's own, and the system that has room for them.
    coupled: Vec<Vec<u32>>,
    system: System,
    /// In a round.
    steps: u32,
    /// Of one step, in nanoseconds.
    cost: f64,
    /// Of all that can move.
    inertia: f64,
    /// Between neighbouring nodes at rest, on average.
    spacing: f64,
    gradients: Vec<DVec3>,
}

/// What one step hands to the next, beside the motions.
#[derive(Default)]
struct History {
    /// How much each motion changed in it. It is empty after a step that cannot be built on.
    changes: Vec<Motion>,
    loads: Vec<Load>,
}

impl History {
    fn read(numbers: &[f64]) -> Self {
        let Some((&count, rest)) = numbers.split_first() else { return Self::default() };
        let (changes, loads) = rest.split_at(6 * count as usize);
        Self { changes: bytemuck::cast_slice(changes).to_vec(), loads: bytemuck::cast_slice(loads).to_vec() }
    }

    fn write(&self) -> Vec<f64> {
        [&[self.changes.len() as f64], bytemuck::cast_slice(&self.changes), bytemuck::cast_slice(&self.loads)].concat()
    }
}

/// The formula of one step: a motion ends as its `base`, plus `seconds` times its rate of change at the end.
struct Formula {
    bases: Vec<Motion>,
    seconds: f64,
    /// Of the round, at the end.
    share: f64,
}

impl Implicit {
    pub fn new(dynamics: &Dynamics, rounds: u32) -> Result<Self> {
        let unknowns = Unknowns::new(dynamics);
        let system = unknowns.system(&[], &dynamics.model);
        // The fronts that wait for their parents take about as much as the factor.
        check_room(system.numbers(), 16)?;
        let nodes = &dynamics.model.nodes;
        let solution = 0.12 * system.multiplications() + 10.0 * dynamics.elastic.cost + 500.0 * nodes.len() as f64;
        let cost = USUAL_SOLUTIONS * solution;
        Ok(Self {
            spacing: unknowns.spacing(),
            unknowns,
            coupled: Vec::new(),
            system,
            steps: ((10.0 * SPARE_TIME / cost).clamp(1.0, MOST_STEPS) as u32).div_ceil(rounds),
            cost,
            inertia: nodes.iter().filter(|node| node.mobility > 0.0).map(|node| node.mobility.recip()).sum(),
            gradients: vec![DVec3::ZERO; nodes.len()],
        })
    }

    /// Of one round, in nanoseconds.
    pub fn cost(&self) -> f64 {
        self.cost * f64::from(self.steps)
    }

    pub fn advance(
        &mut self,
        dynamics: &mut Dynamics,
        motions: &mut [Motion],
        numbers: &mut Vec<f64>,
        around: &Surroundings,
    ) -> bool {
        self.make_room(around.contacts, &dynamics.model);
        let mut history = History::read(numbers);
        let mut have_all_converged = true;
        for done in 0..self.steps {
            let shares = [done, done + 1].map(|steps| f64::from(steps) / f64::from(self.steps));
            have_all_converged &= self.step(dynamics, motions, &mut history, around, shares);
        }
        *numbers = history.write();
        have_all_converged
    }

    fn step(
        &mut self,
        dynamics: &mut Dynamics,
        motions: &mut [Motion],
        history: &mut History,
        around: &Surroundings,
        shares: [f64; 2],
    ) -> bool {
        let before = motions.to_vec();
        let mut penalties = Penalties::new(around, &history.loads, &before, shares, self.inertia);
        let formula = Formula::begin(dynamics, motions, &history.changes, around, shares);
        penalties.guess(motions);
        let mut has_converged = false;
        for solution in 0..MOST_SOLUTIONS {
            let caution = if solution < BOLD_SOLUTIONS { 0.0 } else { 4f64.powi(solution + 1 - MOST_SOLUTIONS) };
            let corrections = self.solve(dynamics, motions, &penalties, &formula, around, caution);
            let miss = dynamics.elastic.follow(motions, &corrections);
            for (motion, correction) in motions.iter_mut().zip(corrections) {
                motion.position += correction;
                motion.velocity += correction / formula.seconds;
            }
            let contacts = penalties.mend(motions);
            has_converged = contacts.is_near() && miss.worst < WORST_MISS && miss.mean() < MEAN_MISS;
            // An error that is as large as the motion would keep a body twitching when it should be at rest.
            let error = (contacts.misplaced * formula.seconds.powi(2) / self.inertia).max(miss.mean() * self.spacing);
            let is_exact = error <= EXACT * mean_way(&before, motions) + STILL * self.spacing;
            if has_converged && (is_exact || solution >= EXACTING_SOLUTIONS) {
                break;
            }
            penalties.stiffen(&before, shares[0]);
        }
        penalties.stiffen(motions, shares[1]);
        history.loads = penalties.loads(motions);
        history.changes.clear();
        if has_converged {
            history.changes.extend(motions.iter().zip(&before).map(|(now, before)| Motion {
                position: now.position - before.position,
                velocity: now.velocity - before.velocity,
            }));
        }
        has_converged
    }

    /// The order of elimination depends on this round's contacts alone, and so do the bits of its result.
    fn make_room(&mut self, contacts: &[Contact], model: &Model) {
        let mut coupled = Vec::<Vec<u32>>::new();
        for contact in contacts {
            let nodes = contact.stencil.iter().map(|&(node, _)| node);
            if !self.unknowns.are_coupled(nodes.clone()) {
                coupled.push(nodes.collect());
            }
        }
        coupled.sort_unstable();
        coupled.dedup();
        if coupled != self.coupled {
            self.system = self.unknowns.system(&coupled, model);
            self.coupled = coupled;
        }
    }

    fn solve(
        &mut self,
        dynamics: &mut Dynamics,
        motions: &[Motion],
        penalties: &Penalties,
        formula: &Formula,
        around: &Surroundings,
        caution: f64,
    ) -> Vec<DVec3> {
        let Dynamics { model, elastic, anchors, balloons, .. } = dynamics;
        let step = formula.seconds;
        self.system.clear();
        let mut equations = Equations { system: &mut self.system, unknowns: &self.unknowns, model, step, caution };
        formula.add_inertia(motions, around, &mut equations);
        elastic.linearise(motions, &mut equations);
        penalties.linearise(motions, &mut equations);
        for anchor in anchors {
            let force = anchor.force(&motions[anchor.particle as usize], &around.goal(anchor.particle, formula.share));
            let stiffness = DMat3::IDENTITY * (anchor.stiffness + anchor.damping / step);
            equations.add_spring(&[(anchor.particle, 1.0)], force, stiffness);
        }
        for (index, balloon) in balloons.iter().enumerate() {
            let swell = around.swell_at(formula.share);
            match swell.and_then(|swell| balloon.measure(motions, model, swell, &mut self.gradients)) {
                Some(shortfall) => {
                    let gradients = balloon.particles.iter().map(|&own| (own, self.gradients[own as usize]));
                    let compliance = shortfall.mobility / (BALLOON_SWING * BALLOON_SWING);
                    equations.add_pressure(index, gradients, shortfall.volume, compliance);
                }
                None => equations.add_pressure(index, std::iter::empty(), 0.0, 1.0),
            }
        }
        equations.solve()
    }
}

fn mean_way(before: &[Motion], after: &[Motion]) -> f64 {
    before.iter().zip(after).map(|(from, to)| from.position.distance(to.position)).sum::<f64>() / before.len() as f64
}

impl Formula {
    /// Also moves `motions` to a first guess, in which all goes on as in the last step. Without one it is Euler's.
    fn begin(
        dynamics: &Dynamics,
        motions: &mut [Motion],
        changes: &[Motion],
        around: &Surroundings,
        shares: [f64; 2],
    ) -> Self {
        let step = around.seconds * (shares[1] - shares[0]);
        let seconds = if changes.is_empty() { step } else { 2.0 / 3.0 * step };
        let mut bases = motions.to_vec();
        for (at, (motion, base)) in motions.iter_mut().zip(&mut bases).enumerate() {
            if let Some(change) = changes.get(at) {
                base.position += change.position / 3.0;
                base.velocity += change.velocity / 3.0;
                motion.position += change.position;
                motion.velocity = (motion.position - base.position) / seconds;
            } else {
                motion.position += motion.velocity * step;
            }
        }
        for &particle in &dynamics.held {
            motions[particle as usize] = around.goal(particle, shares[1]);
        }
        Self { bases, seconds, share: shares[1] }
    }

    /// With all that acts on a node alone: gravity, friction and the air.
    fn add_inertia(&self, motions: &[Motion], around: &Surroundings, equations: &mut Equations) {
        let model = equations.model;
        for (at, node) in model.nodes.iter().enumerate().filter(|(_, node)| node.mobility > 0.0) {
            let velocity = motions[at].velocity;
            let mut acceleration = around.gravity * (node.speed * node.speed) - velocity * node.friction;
            let mut resistance = DMat3::IDENTITY * (self.seconds.recip() + node.friction);
            if let Some(&Exposure { normal, drag, lift }) = around.exposures.get(at) {
                let flow = around.wind * node.speed - velocity;
                let of_air = (DMat3::IDENTITY * drag + outer(normal, normal) * lift) * flow.length();
                acceleration += of_air * flow;
                // Drag grows with the square of the flow.
                resistance += of_air * 2.0;
            }
            let lacking = acceleration - (velocity - self.bases[at].velocity) / self.seconds;
            let stiffness = resistance * (self.seconds * node.mobility).recip();
            equations.add_spring(&[(at as u32, 1.0)], lacking / node.mobility, stiffness);
        }
    }
}
