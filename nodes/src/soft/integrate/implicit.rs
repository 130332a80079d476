//! Implicit steps, each solved by Newton's method with a sparse factorisation.
//!
//! A solution takes a load through the whole body at once, so neither its stiffness, its masses nor the fineness of its
//! mesh slow the method down. Guarantee: a step either meets its tolerance or says that it has not.

use super::equations::Unknowns;
use super::formula::{Formula, History};
use super::penalties::Penalties;
use super::{Dynamics, Equations, SPARE_TIME, Surroundings};
use crate::soft::collisions::Contact;
use crate::soft::model::{Model, Motion};
use crate::sparse::System;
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
/// After so many solutions a step has failed. The Hessian then grows more cautious with each, to end it safely.
const BOLD_SOLUTIONS: i32 = 30;
const MOST_SOLUTIONS: i32 = 38;
/// What a step takes on average, for its cost.
const USUAL_SOLUTIONS: f64 = 2.0;
/// In nanoseconds: a multiplication of the factorisation, and all else that a node takes in a solution.
const COST_OF_A_MULTIPLICATION: f64 = 0.12;
const COST_OF_A_NODE: f64 = 500.0;
/// A term's Hessian takes this many times as long as its forces.
const COST_OF_A_HESSIAN: f64 = 10.0;
/// The fronts that wait for their parents take about as much memory as the factor.
const BYTES_IN_A_NUMBER: u64 = 16;
/// In a round.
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

impl Implicit {
    pub fn new(dynamics: &Dynamics) -> Self {
        let unknowns = Unknowns::new(dynamics);
        let system = unknowns.system(&[], &dynamics.model);
        let nodes = &dynamics.model.nodes;
        let solution = COST_OF_A_MULTIPLICATION * system.multiplications()
            + COST_OF_A_HESSIAN * dynamics.elastic.cost
            + COST_OF_A_NODE * nodes.len() as f64;
        let cost = USUAL_SOLUTIONS * solution;
        Self {
            spacing: unknowns.spacing(),
            unknowns,
            coupled: Vec::new(),
            system,
            steps: (10.0 * SPARE_TIME / cost).clamp(1.0, MOST_STEPS) as u32,
            cost,
            inertia: nodes.iter().filter(|node| node.mobility > 0.0).map(|node| node.mobility.recip()).sum(),
            gradients: vec![DVec3::ZERO; nodes.len()],
        }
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
    ) -> Result<bool> {
        self.couple(around.contacts, &dynamics.model);
        check_room(self.system.numbers(), BYTES_IN_A_NUMBER)?;
        let mut history = History::read(numbers);
        let mut have_all_converged = true;
        for done in 0..self.steps {
            let shares = [done, done + 1].map(|steps| f64::from(steps) / f64::from(self.steps));
            have_all_converged &= self.step(dynamics, motions, &mut history, around, shares);
        }
        *numbers = history.write();
        Ok(have_all_converged)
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
        let formula = Formula::begin(dynamics, motions, history, around, shares);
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
            let is_near = contacts.is_near() && miss.worst < WORST_MISS && miss.mean() < MEAN_MISS;
            // An error that is as large as the motion would keep a body twitching when it should be at rest.
            let error = (contacts.misplaced * formula.seconds.powi(2) / self.inertia).max(miss.mean() * self.spacing);
            let is_exact = error <= EXACT * mean_way(&before, motions) + STILL * self.spacing;
            if is_near && (is_exact || solution >= EXACTING_SOLUTIONS) {
                has_converged = solution < BOLD_SOLUTIONS;
                break;
            }
            penalties.stiffen(&before, shares[0]);
        }
        penalties.stiffen(motions, shares[1]);
        history.loads = penalties.loads(motions);
        let step = around.seconds * (shares[1] - shares[0]);
        history.record(&before, motions, &dynamics.model, step, has_converged);
        has_converged
    }

    /// The order of elimination depends on this round's contacts alone, and so do the bits of its result.
    fn couple(&mut self, contacts: &[Contact], model: &Model) {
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
