//! Shear within a face, as a spring on the difference between the lengths of two crossing diagonals.
//!
//! A stretch along either thread lengthens both alike. Guarantee: so it has no Poisson effect.

use super::{Bound, LANES, Term, damping_ratio};
use crate::soft::integrate::{Equations, outer};
use crate::soft::model::{Model, Motion};
use glam::{DMat3, DVec3};

pub struct Shear {
    nodes: [u32; 4],
    /// For each diagonal, the weights of the ways from the first node to the others.
    weights: [[f32; 3]; 2],
    stiffness: f32,
    damping: f32,
    strictness: f32,
    /// The stress that Newton's method last foresaw.
    foreseen: f64,
    /// The difference at rest.
    rest: f64,
}

/// The two diagonals as they are now.
#[derive(Clone, Copy, Default)]
struct Diagonals {
    directions: [DVec3; 2],
    lengths: [f64; 2],
}

impl Shear {
    /// The difference is the angle of shear. A triangle repeats a node, with no weight. `None` if it cannot act.
    pub fn new(nodes: [u32; 4], weights: [[f64; 4]; 2], stiffness: f64, damp: f64, model: &Model) -> Option<Self> {
        let reach = |at: usize| (nodes[at], weights[0][at].hypot(weights[1][at]));
        let mobility = model.mobility_of(&[0, 1, 2, 3].map(reach));
        let swing = (stiffness * mobility).sqrt();
        if swing == 0.0 {
            return None;
        }
        let mut shear = Self {
            nodes,
            weights: weights.map(|[_, others @ ..]| others.map(|weight| weight as f32)),
            stiffness: stiffness as f32,
            damping: (2.0 * damping_ratio(damp, swing) * swing / mobility) as f32,
            strictness: Model::firmness(swing) as f32,
            foreseen: 0.0,
            rest: 0.0,
        };
        let [first, second] = shear.sums(|node| model.rest[node]);
        shear.rest = first.length() - second.length();
        Some(shear)
    }

    #[inline(always)]
    fn sums(&self, of: impl Fn(usize) -> DVec3) -> [DVec3; 2] {
        let origin = of(self.nodes[0] as usize);
        let way = |at: usize| of(self.nodes[at] as usize) - origin;
        let ways = [way(1), way(2), way(3)];
        let sum = |[a, b, c]: [f32; 3]| ways[0] * f64::from(a) + ways[1] * f64::from(b) + ways[2] * f64::from(c);
        [sum(self.weights[0]), sum(self.weights[1])]
    }

    #[inline(always)]
    fn weight(&self, diagonal: usize, at: usize) -> f64 {
        let [a, b, c] = self.weights[diagonal];
        let [a, b, c] = [f64::from(a), f64::from(b), f64::from(c)];
        [-(a + b + c), a, b, c][at]
    }

    #[inline(always)]
    fn measure(&self, motions: &[Motion]) -> Diagonals {
        let [first, second] = self.sums(|node| motions[node].position);
        let lengths = [(first.length_squared() + 1e-200).sqrt(), (second.length_squared() + 1e-200).sqrt()];
        Diagonals { directions: [first * lengths[0].recip(), second * lengths[1].recip()], lengths }
    }

    #[inline(always)]
    fn stress(&self, Diagonals { directions, lengths }: &Diagonals, motions: &[Motion]) -> f64 {
        let [first, second] = self.sums(|node| motions[node].velocity);
        let rate = directions[0].dot(first) - directions[1].dot(second);
        f64::from(self.stiffness) * (lengths[0] - lengths[1] - self.rest) + f64::from(self.damping) * rate
    }

    #[inline(always)]
    fn gradient(&self, diagonals: &Diagonals, at: usize) -> DVec3 {
        diagonals.directions[0] * self.weight(0, at) - diagonals.directions[1] * self.weight(1, at)
    }
}

impl Term for Shear {
    const COST: f64 = 25.0;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn memory(&mut self) -> &mut [f64] {
        std::slice::from_mut(&mut self.foreseen)
    }

    #[inline(always)]
    fn add_forces(shears: &mut [Self], motions: &[Motion], forces: &mut [DVec3]) {
        let mut measured = [Diagonals::default(); LANES];
        for shears in shears.chunks(LANES) {
            for (shear, diagonals) in shears.iter().zip(&mut measured) {
                *diagonals = shear.measure(motions);
            }
            for (shear, diagonals) in shears.iter().zip(&measured) {
                let stress = shear.stress(diagonals, motions);
                for at in 0..4 {
                    forces[shear.nodes[at] as usize] -= shear.gradient(diagonals, at) * stress;
                }
            }
        }
    }

    fn add_bounds(&self, model: &Model, bounds: &mut [Bound]) {
        let own = Bound { stiffness: self.stiffness.into(), damping: self.damping.into() };
        let [first, second] = [0, 1].map(|own| model.expand((0..4).map(|at| (self.nodes[at], self.weight(own, at)))));
        own.spread(&[&first[..], &second].concat(), model, bounds);
    }

    fn linearise(&mut self, motions: &[Motion], equations: &mut Equations) {
        let diagonals = self.measure(motions);
        let stress = self.stress(&diagonals, motions);
        let along = f64::from(self.stiffness) + f64::from(self.damping) / equations.step;
        let across =
            diagonals.lengths.map(|length| (self.foreseen.abs() / length + along * equations.caution).min(along));
        let gradients = [0, 1, 2, 3].map(|at| self.gradient(&diagonals, at));
        for row in 0..4 {
            equations.add_force(self.nodes[row], -gradients[row] * stress);
            for column in 0..=row {
                let of_diagonal = |own: usize| across[own] * self.weight(own, row) * self.weight(own, column);
                let block = outer(gradients[row], gradients[column]) * along
                    + DMat3::IDENTITY * (of_diagonal(0) + of_diagonal(1));
                equations.add_block([self.nodes[row], self.nodes[column]], block, row == column);
            }
        }
    }

    fn follow(&mut self, motions: &[Motion], corrections: &[DVec3]) -> f64 {
        let Diagonals { directions, lengths } = self.measure(motions);
        let changes = self.sums(|node| corrections[node]);
        let foreseen = [0, 1].map(|own| lengths[own] + directions[own].dot(changes[own]));
        let reached = [0, 1].map(|own| (directions[own] * lengths[own] + changes[own]).length());
        self.foreseen = f64::from(self.stiffness) * (foreseen[0] - foreseen[1] - self.rest);
        ((reached[0] - foreseen[0]) - (reached[1] - foreseen[1])).abs() * f64::from(self.strictness)
    }
}
