//! Bending, as XPBD constraints on rows of three particles: the middle one keeps its distance from the line between
//! the other two.
//!
//! The gradient is fixed at rest, and sums to zero. Guarantee: bending never changes a body's momentum.

use super::body::Body;
use super::springs::{Particle, Pass, coloured, is_stiff, stiffness};
use glam::DVec3;

struct Row {
    particles: [u32; 3],
    gradient: [f64; 3],
    /// The distance at rest.
    offset: f64,
    stiffness: f64,
    /// Of its last pass.
    impulse: DVec3,
}

impl Row {
    /// `None` for one that does not resist bending.
    fn new(body: &Body, particles: [u32; 3], step: f64) -> Option<Self> {
        let [a, middle, b] = particles.map(|particle| body.rest[particle as usize]);
        let before = a.distance(middle);
        let after = b.distance(middle);
        let gradient = [-after / (before + after), 1.0, -before / (before + after)];
        let offset = ((a - middle) * gradient[0] + (b - middle) * gradient[2]).length();
        let stiffness = stiffness(body.mean(&particles)?.bending) * step * step;
        if stiffness > 0.0 { Some(Self { particles, gradient, offset, stiffness, impulse: DVec3::ZERO }) } else { None }
    }

    fn terms(&self) -> impl Iterator<Item = (usize, f64)> {
        self.particles.iter().map(|&particle| particle as usize).zip(self.gradient)
    }

    fn mobility(&self, particles: &[Particle]) -> f64 {
        self.terms().map(|(at, share)| particles[at].mobility * share * share).sum()
    }

    /// `given` is the impulse that it has already had in this step.
    fn straighten(&mut self, particles: &mut [Particle], given: DVec3) {
        let middle = particles[self.particles[1] as usize].position;
        let away: DVec3 = self.terms().map(|(at, share)| (particles[at].position - middle) * share).sum();
        let wanted = (away.normalize_or_zero() * self.offset - away) * self.stiffness - given;
        self.impulse = wanted / (self.stiffness * self.mobility(particles) + 1.0);
        for (at, share) in self.terms() {
            particles[at].position += self.impulse * (share * particles[at].mobility);
        }
    }
}

pub struct Bending(Vec<Row>);

impl Bending {
    pub fn new(body: &Body, step: f64) -> Self {
        if !body.has_any(|blend| blend.bending) {
            return Self(Vec::new());
        }
        let rows = body.rows().into_iter().filter_map(|particles| Some((particles, Row::new(body, particles, step)?)));
        Self(coloured(rows, body.rest.len()).into_iter().map(|(.., row)| row).collect())
    }

    pub fn is_stiff(&self, particles: &[Particle]) -> bool {
        self.0.iter().any(|row| is_stiff(row.stiffness, row.mobility(particles)))
    }

    pub fn straighten(&mut self, particles: &mut [Particle], pass: Pass) {
        if pass == Pass::Back {
            for row in self.0.iter_mut().rev() {
                row.straighten(particles, row.impulse);
            }
        } else {
            for row in &mut self.0 {
                row.straighten(particles, DVec3::ZERO);
            }
        }
    }
}
