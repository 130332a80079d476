//! Constraints that are solved in turn leave a small torque, which would roll a ball away. This takes it out.
//!
//! Each free part is turned back about its centre of mass. Guarantee: what outside forces do to it stays.

use super::body::Body;
use super::springs::Particle;
use glam::{DMat3, DVec3};

/// In radians a step. A larger turn is no small error, and the linear correction would stretch the part.
const LARGEST_SPIN: f64 = 0.1;

/// The particles of each connected part that nothing anchors.
pub struct FreeParts(Vec<Vec<u32>>);

impl FreeParts {
    pub fn new(body: &Body, particles: &[Particle]) -> Self {
        let is_free = |part: &Vec<u32>| part.len() > 2 && part.iter().all(|&at| particles[at as usize].mobility > 0.0);
        Self(body.parts().filter(is_free).collect())
    }

    /// `driven` is how far outside forces alone took each particle from `before`.
    pub fn cancel_spin(&self, particles: &mut [Particle], before: &[DVec3], driven: &[DVec3]) {
        for part in &self.0 {
            let own = || part.iter().map(|&particle| particle as usize);
            let mass = |at: usize| particles[at].mobility.recip();
            let origin = before[part[0] as usize];
            let center =
                origin + own().map(|at| (before[at] - origin) * mass(at)).sum::<DVec3>() / own().map(mass).sum::<f64>();
            let mut torque = DVec3::ZERO;
            let mut inertia = DMat3::ZERO;
            for (at, arm) in own().map(|at| (at, before[at] - center)) {
                let lever = arm * mass(at);
                torque += lever.cross(particles[at].position - before[at] - driven[at]);
                inertia +=
                    DMat3::IDENTITY * lever.dot(arm) - DMat3::from_cols(lever * arm.x, lever * arm.y, lever * arm.z);
            }
            // It is not finite for a part that lies on a line.
            let spin = inertia.inverse() * torque;
            if spin.length() < LARGEST_SPIN {
                for at in own() {
                    particles[at].position -= spin.cross(before[at] - center);
                }
            }
        }
    }
}
