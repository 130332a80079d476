//! Leapfrog steps, as many as the stiffest place needs. Volumes and contacts are kept by moving nodes after each.
//!
//! Guarantee: the number of steps comes from a bound that holds in any pose (Gershgorin's), so none can blow up.

use super::projection::{Projection, StepEnd};
use super::{Dynamics, Surroundings};
use crate::soft::elastic::Bound;
use crate::soft::materials::Anchor;
use crate::soft::model::Motion;
use crate::soft::volume::{Balloon, Shortfall};
use glam::DVec3;
use nestwire_graph::simulation::TICKS_IN_A_SECOND;
use rayon::prelude::*;

/// A step `h` is stable while `h² k / m + 2 h c / m` is below 4. This leaves room for what is not linear.
const STABLE: f64 = 3.8;
/// In nanoseconds, as the cost of a term is.
const COST_OF_A_NODE: f64 = 5.0;
/// So many nodes are worth a thread.
const RUN: usize = 2560;

/// In a tick.
pub fn stable_steps(Dynamics { model, elastic, anchors, .. }: &Dynamics) -> f64 {
    let mut bounds = vec![Bound::default(); model.nodes.len()];
    elastic.add_bounds(model, &mut bounds);
    for &Anchor { particle, stiffness, damping } in anchors {
        Bound { stiffness, damping }.spread(&model.expand([(particle, 1.0)]), model, &mut bounds);
    }
    let in_a_second = bounds.iter().zip(&model.nodes).map(|(bound, node)| {
        let damping = bound.damping * node.mobility;
        (damping + (damping * damping + STABLE * bound.stiffness * node.mobility).sqrt()) / STABLE
    });
    in_a_second.fold(0.0, f64::max) / TICKS_IN_A_SECOND
}

/// Of one step, in nanoseconds.
pub fn cost(Dynamics { model, elastic, anchors, balloons, .. }: &Dynamics) -> f64 {
    let of_balloons: f64 = balloons.iter().map(|balloon| balloon.cost()).sum();
    elastic.cost + of_balloons + COST_OF_A_NODE * (model.nodes.len() + 4 * anchors.len() + 20) as f64
}

pub struct Explicit {
    /// In a tick, at least.
    steps: f64,
    /// The carried particles that any force acts on.
    loaded: Vec<u32>,
    /// For each node, the share of its velocity that it keeps in a step.
    kept: Vec<f64>,
    /// The seconds of the step that those are for.
    kept_step: f64,
    forces: Vec<DVec3>,
    gradients: Vec<DVec3>,
    projection: Projection,
}

impl Explicit {
    pub fn new(dynamics: &Dynamics, steps: f64) -> Self {
        let mut loaded = Vec::from_iter(dynamics.anchors.iter().map(|anchor| anchor.particle));
        let is_carried = |node: &u32| dynamics.model.carriers_of(*node).is_some();
        loaded.retain(is_carried);
        dynamics.elastic.for_each_nodes(|nodes| loaded.extend(nodes.iter().copied().filter(is_carried)));
        loaded.sort_unstable();
        loaded.dedup();
        let zeros = vec![DVec3::ZERO; dynamics.model.nodes.len()];
        Self {
            steps,
            loaded,
            kept: Vec::new(),
            kept_step: 0.0,
            projection: Projection::new(zeros.len()),
            forces: zeros.clone(),
            gradients: zeros,
        }
    }

    pub fn advance(&mut self, dynamics: &mut Dynamics, motions: &mut [Motion], around: &Surroundings) {
        // A whole number of them is not to be rounded up.
        let steps = (self.steps * around.seconds * TICKS_IN_A_SECOND - 1e-9).ceil().max(1.0) as u32;
        let step = around.seconds / f64::from(steps);
        if self.kept_step != step {
            self.kept = dynamics.model.nodes.iter().map(|node| (-node.friction * step).exp()).collect();
            self.kept_step = step;
        }
        self.projection.begin_round(&dynamics.model, around.contacts);
        for done in 0..steps {
            let [before, after] = [done, done + 1].map(|done| f64::from(done) / f64::from(steps));
            self.find_forces(dynamics, motions, around, before);
            let shortfalls = self.measure_volumes(dynamics, motions, around.swell_at(after));
            // A velocity is that of the middle of its step, so the first has had only half a step of force.
            let kick = if around.is_first && done == 0 { step / 2.0 } else { step };
            self.leap(dynamics, motions, around, kick, step);
            for &particle in &dynamics.held {
                motions[particle as usize] = around.goal(particle, after);
            }
            self.keep_volumes(dynamics, motions, &shortfalls, step);
            self.projection.part(motions, &StepEnd { model: &dynamics.model, around, share: after, seconds: step });
        }
    }

    fn find_forces(&mut self, dynamics: &mut Dynamics, motions: &mut [Motion], around: &Surroundings, share: f64) {
        for &particle in &self.loaded {
            dynamics.model.carry(particle, motions);
        }
        dynamics.elastic.find_forces(motions);
        for anchor in &dynamics.anchors {
            let at = anchor.particle as usize;
            self.forces[at] += anchor.force(&motions[at], &around.goal(anchor.particle, share));
        }
        for &particle in &self.loaded {
            let mut force = self.forces[particle as usize];
            dynamics.elastic.add_found(particle as usize, std::slice::from_mut(&mut force));
            for &(carrier, weight) in dynamics.model.carriers_of(particle).into_iter().flatten() {
                self.forces[carrier as usize] += force * weight;
            }
        }
    }

    /// Uses the forces up.
    fn leap(&mut self, dynamics: &Dynamics, motions: &mut [Motion], around: &Surroundings, kick: f64, step: f64) {
        let runs = motions.par_chunks_mut(RUN).zip(self.forces.par_chunks_mut(RUN));
        runs.enumerate().for_each(|(run, (motions, forces))| {
            let first = run * RUN;
            dynamics.elastic.add_found(first, forces);
            let rows = motions.iter_mut().zip(forces).zip(&dynamics.model.nodes[first..]).zip(&self.kept[first..]);
            for (at, (((motion, force), node), kept)) in (first..).zip(rows) {
                let force = std::mem::take(force);
                if node.mobility > 0.0 {
                    let acceleration = force * node.mobility + around.gravity * (node.speed * node.speed);
                    let mut velocity = motion.velocity * kept + acceleration * kick;
                    if let Some(exposure) = around.exposures.get(at) {
                        velocity += exposure.taken_on(around.wind * node.speed - velocity, step);
                    }
                    *motion = Motion { position: motion.position + velocity * step, velocity };
                }
            }
        });
    }

    fn measure_volumes(
        &mut self,
        dynamics: &Dynamics,
        motions: &[Motion],
        swell: Option<f64>,
    ) -> Vec<Option<Shortfall>> {
        let measure = |balloon: &Balloon| balloon.measure(motions, &dynamics.model, swell?, &mut self.gradients);
        dynamics.balloons.iter().map(measure).collect()
    }

    /// Along the gradients from before the step, as in SHAKE. Those from after it would spin a ball up.
    fn keep_volumes(&self, dynamics: &Dynamics, motions: &mut [Motion], shortfalls: &[Option<Shortfall>], step: f64) {
        for (balloon, shortfall) in dynamics.balloons.iter().zip(shortfalls) {
            let Some(shortfall) = shortfall else { continue };
            let own = balloon.particles.iter().map(|&particle| particle as usize);
            let gained: f64 = own.clone().map(|at| self.gradients[at].dot(motions[at].velocity) * step).sum();
            let impulse = (shortfall.volume - gained) / shortfall.mobility;
            for at in own {
                motions[at].shift(self.gradients[at] * (impulse * dynamics.model.nodes[at].mobility), step);
            }
        }
    }
}
