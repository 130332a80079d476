//! What keeps a body's shape besides its springs: bending, and the volume of its closed parts.

use super::body::Body;
use super::springs::{Particle, Pass, coloured, is_stiff, stiffness};
use glam::DVec3;

struct Row {
    particles: [u32; 3],
    gradient: [f64; 3],
    offset: f64,
    stiffness: f64,
    /// Of its last pass.
    impulse: DVec3,
}

impl Row {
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
        self.terms().for_each(|(at, share)| particles[at].position += self.impulse * (share * particles[at].mobility));
    }
}

struct Hull {
    triangles: Vec<[u32; 3]>,
    particles: Vec<u32>,
    volume: f64,
}

pub struct Shape {
    rows: Vec<Row>,
    hulls: Vec<Hull>,
    gradients: Vec<DVec3>,
}

fn volume_of(triangles: &[[u32; 3]], at: impl Fn(u32) -> DVec3) -> f64 {
    let origin = at(triangles[0][0]);
    triangles.iter().map(|&[a, b, c]| (at(a) - origin).dot((at(b) - origin).cross(at(c) - origin))).sum::<f64>() / 6.0
}

impl Shape {
    pub fn new(body: &Body, step: f64) -> Self {
        let (rest, count) = (|particle: u32| body.rest[particle as usize], body.rest.len());
        let bends = body.blends.iter().flatten().any(|blend| blend.bending > 0.0);
        let rows = bends.then(|| body.rows()).into_iter().flatten().filter_map(|particles @ [a, middle, b]| {
            let (before, after) = (rest(a).distance(rest(middle)), rest(b).distance(rest(middle)));
            let gradient = [-after / (before + after), 1.0, -before / (before + after)];
            let offset = ((rest(a) - rest(middle)) * gradient[0] + (rest(b) - rest(middle)) * gradient[2]).length();
            let stiffness = stiffness(body.mean(&particles)?.bending) * step * step;
            (stiffness > 0.0)
                .then_some((particles, Row { particles, gradient, offset, stiffness, impulse: DVec3::ZERO }))
        });
        let hull = |triangles: Vec<[u32; 3]>| {
            let particles = Vec::from_iter(std::collections::BTreeSet::from_iter(triangles.iter().flatten().copied()));
            Hull { volume: volume_of(&triangles, rest), triangles, particles }
        };
        let hulls = body.closed_parts().into_iter().map(hull).filter(|hull| hull.volume != 0.0).collect();
        Self {
            rows: coloured(rows, count).into_iter().map(|(.., row)| row).collect(),
            hulls,
            gradients: vec![DVec3::ZERO; count],
        }
    }

    pub fn is_stiff(&self, particles: &[Particle]) -> bool {
        self.rows.iter().any(|row| is_stiff(row.stiffness, row.mobility(particles)))
    }

    pub fn straighten(&mut self, particles: &mut [Particle], pass: Pass) {
        if pass == Pass::Back {
            self.rows.iter_mut().rev().for_each(|row| row.straighten(particles, row.impulse));
        } else {
            self.rows.iter_mut().for_each(|row| row.straighten(particles, DVec3::ZERO));
        }
    }

    /// `swell` is the share of their volume at rest that closed parts are to have.
    pub fn keep_volumes(&mut self, particles: &mut [Particle], swell: f64) {
        for Hull { triangles, particles: own, volume, .. } in &self.hulls {
            own.iter().for_each(|&particle| self.gradients[particle as usize] = DVec3::ZERO);
            let at = |particle: u32| particles[particle as usize].position;
            for corners @ &[a, b, c] in triangles {
                let area = (at(b) - at(a)).cross(at(c) - at(a)) / 6.0;
                corners.iter().for_each(|&corner| self.gradients[corner as usize] += area);
            }
            let own = own.iter().map(|&particle| particle as usize);
            let mobility: f64 =
                own.clone().map(|at| particles[at].mobility * self.gradients[at].length_squared()).sum();
            // The gradient holds only nearby, so a body that is crushed comes back over several steps.
            let most = 0.02 * volume.abs();
            let impulse = (volume * swell - volume_of(triangles, at)).clamp(-most, most) / mobility;
            let area: f64 =
                own.clone().filter(|&at| particles[at].mobility > 0.0).map(|at| self.gradients[at].length()).sum();
            if impulse.is_finite() && area > 0.05 * volume.abs().powf(2.0 / 3.0) {
                own.for_each(|at| particles[at].position += self.gradients[at] * (impulse * particles[at].mobility));
            }
        }
    }
}
