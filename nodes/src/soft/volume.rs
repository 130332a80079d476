//! Pressure, as one rigid constraint on the volume of each closed part. Its gradient is each particle's area vector.
//!
//! Guarantee: one step corrects only a small share of a volume, so a crushed body recovers and does not burst.

use super::body::Body;
use super::springs::Particle;
use glam::DVec3;
use std::collections::BTreeSet;

/// The share of its volume that one step corrects at most, since the gradient holds only nearby.
const MOST_CORRECTED: f64 = 0.02;
/// With less free surface than this, as a share of a side of a cube of its volume, a part would only grow a spike.
const LEAST_FREE_AREA: f64 = 0.05;

struct ClosedPart {
    triangles: Vec<[u32; 3]>,
    particles: Vec<usize>,
    rest_volume: f64,
}

pub struct Volumes {
    parts: Vec<ClosedPart>,
    /// Room for one of each particle.
    gradients: Vec<DVec3>,
}

fn volume_of(triangles: &[[u32; 3]], at: impl Fn(u32) -> DVec3) -> f64 {
    let origin = at(triangles[0][0]);
    triangles.iter().map(|&[a, b, c]| (at(a) - origin).dot((at(b) - origin).cross(at(c) - origin))).sum::<f64>() / 6.0
}

impl Volumes {
    pub fn new(body: &Body) -> Self {
        let mut parts = Vec::new();
        for triangles in body.closed_parts() {
            let rest_volume = volume_of(&triangles, |particle| body.rest[particle as usize]);
            let particles = BTreeSet::from_iter(triangles.iter().flatten().map(|&particle| particle as usize));
            if rest_volume != 0.0 {
                parts.push(ClosedPart { triangles, particles: Vec::from_iter(particles), rest_volume });
            }
        }
        Self { parts, gradients: vec![DVec3::ZERO; body.rest.len()] }
    }

    /// `swell` is the share of their volume at rest that closed parts are to have.
    pub fn keep(&mut self, particles: &mut [Particle], swell: f64) {
        for part in &self.parts {
            part.find_gradients(particles, &mut self.gradients);
            part.correct(particles, &self.gradients, swell);
        }
    }
}

impl ClosedPart {
    fn find_gradients(&self, particles: &[Particle], gradients: &mut [DVec3]) {
        for &particle in &self.particles {
            gradients[particle] = DVec3::ZERO;
        }
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| particles[corner as usize].position);
            let area = (b - a).cross(c - a) / 6.0;
            for &corner in corners {
                gradients[corner as usize] += area;
            }
        }
    }

    fn correct(&self, particles: &mut [Particle], gradients: &[DVec3], swell: f64) {
        let own = self.particles.iter().copied();
        let mobility: f64 = own.clone().map(|at| particles[at].mobility * gradients[at].length_squared()).sum();
        let volume = volume_of(&self.triangles, |particle| particles[particle as usize].position);
        let most = MOST_CORRECTED * self.rest_volume.abs();
        let impulse = (self.rest_volume * swell - volume).clamp(-most, most) / mobility;
        let free = own.clone().filter(|&at| particles[at].mobility > 0.0);
        let free_area: f64 = free.map(|at| gradients[at].length()).sum();
        if impulse.is_finite() && free_area > LEAST_FREE_AREA * self.rest_volume.abs().powf(2.0 / 3.0) {
            for at in own {
                particles[at].position += gradients[at] * (impulse * particles[at].mobility);
            }
        }
    }
}
