//! The formula of an implicit step: BDF2 while the motion is smooth, and backward Euler through a shock.
//!
//! BDF2 builds on the last change of velocity. After a landing, or a rope that snaps taut, that would throw the body
//! back faster than it came. Guarantee: a shock only loses energy.

use super::penalties::Load;
use super::{Dynamics, Equations, Surroundings, outer};
use crate::soft::air::Exposure;
use crate::soft::model::{Model, Motion};
use glam::DMat3;

/// Accelerations that differ by this share from one step to the next are a shock. A swing has it in six steps.
const SHOCK: f64 = 0.5;

/// What one step hands to the next, beside the motions.
#[derive(Default)]
pub struct History {
    is_smooth: bool,
    /// How much each motion changed in it.
    changes: Vec<Motion>,
    pub loads: Vec<Load>,
}

impl History {
    pub fn read(numbers: &[f64]) -> Self {
        let Some((&[is_smooth, count], rest)) = numbers.split_first_chunk() else { return Self::default() };
        let (changes, loads) = rest.split_at(6 * count as usize);
        Self {
            is_smooth: is_smooth == 1.0,
            changes: bytemuck::cast_slice(changes).to_vec(),
            loads: bytemuck::cast_slice(loads).to_vec(),
        }
    }

    pub fn write(&self) -> Vec<f64> {
        let header = [self.is_smooth.into(), self.changes.len() as f64];
        [&header, bytemuck::cast_slice(&self.changes), bytemuck::cast_slice(&self.loads)].concat()
    }

    pub fn after_shock(self) -> Self {
        Self { is_smooth: false, ..self }
    }

    /// Takes note of a step of those seconds, and gives `motions` the velocities that the next formula expects.
    ///
    /// Euler's is that of the middle of the last step, and BDF2's that of its end.
    pub fn record(&mut self, before: &[Motion], motions: &mut [Motion], model: &Model, step: f64, has_converged: bool) {
        let change = |(now, before): (&Motion, &Motion)| Motion {
            position: now.position - before.position,
            velocity: now.velocity - before.velocity,
        };
        let changes = Vec::from_iter(motions.iter().zip(before).map(change));
        let is_smooth = has_converged && !is_shock(&self.changes, &changes, model);
        if is_smooth != self.is_smooth && !self.changes.is_empty() {
            for (motion, change) in motions.iter_mut().zip(&changes) {
                motion.velocity = change.position / step;
                if is_smooth {
                    motion.velocity += change.velocity / 2.0;
                }
            }
        }
        self.is_smooth = is_smooth;
        self.changes = changes;
    }
}

fn is_shock(earlier: &[Motion], later: &[Motion], model: &Model) -> bool {
    let mut jerk = 0.0;
    let mut size = 0.0;
    for ((earlier, later), node) in earlier.iter().zip(later).zip(&model.nodes) {
        if node.mobility > 0.0 {
            jerk += earlier.velocity.distance_squared(later.velocity) / node.mobility;
            size += (earlier.velocity.length_squared() + later.velocity.length_squared()) / node.mobility;
        }
    }
    jerk > SHOCK * size
}

/// A motion ends as its base, plus `seconds` times its rate of change at the end.
pub struct Formula {
    bases: Vec<Motion>,
    pub seconds: f64,
    /// Of the round, at the end.
    pub share: f64,
}

impl Formula {
    /// Also moves `motions` to a first guess, in which all goes on as in the last step.
    pub fn begin(
        dynamics: &Dynamics,
        motions: &mut [Motion],
        history: &History,
        around: &Surroundings,
        shares: [f64; 2],
    ) -> Self {
        let step = around.seconds * (shares[1] - shares[0]);
        let seconds = if history.is_smooth { 2.0 / 3.0 * step } else { step };
        let mut bases = motions.to_vec();
        if history.is_smooth {
            for ((motion, base), change) in motions.iter_mut().zip(&mut bases).zip(&history.changes) {
                base.position += change.position / 3.0;
                base.velocity += change.velocity / 3.0;
                motion.position += change.position;
                motion.velocity = (motion.position - base.position) / seconds;
            }
        } else {
            motions.iter_mut().for_each(|motion| motion.position += motion.velocity * step);
        }
        for &particle in &dynamics.held {
            motions[particle as usize] = around.goal(particle, shares[1]);
        }
        Self { bases, seconds, share: shares[1] }
    }

    /// With all that acts on a node alone: gravity, friction and the air.
    pub fn add_inertia(&self, motions: &[Motion], around: &Surroundings, equations: &mut Equations) {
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
