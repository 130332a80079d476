//! Constraints that are solved in turn leave a small torque, which would roll a ball away. This takes it out.

use super::body::Body;
use super::springs::Particle;
use glam::{DMat3, DVec3};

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
            let (mass, origin) = (|at: usize| particles[at].mobility.recip(), before[part[0] as usize]);
            let center =
                origin + own().map(|at| (before[at] - origin) * mass(at)).sum::<DVec3>() / own().map(mass).sum::<f64>();
            let (mut torque, mut inertia) = (DVec3::ZERO, DMat3::ZERO);
            for (at, arm) in own().map(|at| (at, before[at] - center)) {
                let lever = arm * mass(at);
                torque += lever.cross(particles[at].position - before[at] - driven[at]);
                inertia +=
                    DMat3::IDENTITY * lever.dot(arm) - DMat3::from_cols(lever * arm.x, lever * arm.y, lever * arm.z);
            }
            // It is not finite for a part that lies on a line.
            let spin = inertia.inverse() * torque;
            if spin.length() < 0.1 {
                own().for_each(|at| particles[at].position -= spin.cross(before[at] - center));
            }
        }
    }
}
