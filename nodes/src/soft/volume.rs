//! Pressure, as one rigid constraint on the volume of each closed part that is hollow. Its gradient is each particle's
//! area vector.
//!
//! Guarantee: one step corrects only a small share of a volume, so a crushed body recovers and does not burst.

use super::body::Body;
use super::model::{Model, Motion};
use glam::DVec3;
use std::collections::BTreeSet;

/// The share of its volume that one step corrects at most, since the gradient holds only nearby.
const MOST_CORRECTED: f64 = 0.02;
/// With less free surface than this, as a share of a side of a cube of its volume, a part would only grow a spike.
const LEAST_FREE_AREA: f64 = 0.05;

pub struct Balloon {
    pub triangles: Vec<[u32; 3]>,
    pub particles: Vec<u32>,
    rest_volume: f64,
}

pub fn volume_of(triangles: &[[u32; 3]], at: impl Fn(u32) -> DVec3) -> f64 {
    let origin = at(triangles[0][0]);
    triangles.iter().map(|&[a, b, c]| (at(a) - origin).dot((at(b) - origin).cross(at(c) - origin))).sum::<f64>() / 6.0
}

/// The volume that a balloon lacks, and how readily a pressure adds to it.
pub struct Shortfall {
    pub volume: f64,
    pub mobility: f64,
}

impl Balloon {
    /// `None` for a part with nothing in it.
    pub fn new(triangles: Vec<[u32; 3]>, body: &Body) -> Option<Self> {
        let rest_volume = volume_of(&triangles, |particle| body.rest[particle as usize]);
        let particles = Vec::from_iter(BTreeSet::from_iter(triangles.iter().flatten().copied()));
        (rest_volume != 0.0).then_some(Self { triangles, particles, rest_volume })
    }

    pub fn cost(&self) -> f64 {
        12.0 * self.triangles.len() as f64
    }

    /// Fills in the gradient on its particles. `swell` is the share of its volume at rest that it is to have.
    ///
    /// `None` if too little of it can move.
    pub fn measure(&self, motions: &[Motion], model: &Model, swell: f64, gradients: &mut [DVec3]) -> Option<Shortfall> {
        let own = self.particles.iter().map(|&particle| particle as usize);
        for particle in own.clone() {
            gradients[particle] = DVec3::ZERO;
        }
        let origin = motions[self.particles[0] as usize].position;
        let mut volume = 0.0;
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| motions[corner as usize].position);
            let area = (b - a).cross(c - a) / 6.0;
            volume += area.dot(a - origin);
            for &corner in corners {
                gradients[corner as usize] += area;
            }
        }
        let mut mobility = 0.0;
        let mut free_area = 0.0;
        for particle in own.filter(|&particle| model.nodes[particle].mobility > 0.0) {
            mobility += model.nodes[particle].mobility * gradients[particle].length_squared();
            free_area += gradients[particle].length();
        }
        let most = MOST_CORRECTED * self.rest_volume.abs();
        let volume = (self.rest_volume * swell - volume).clamp(-most, most);
        let can_move = free_area > LEAST_FREE_AREA * self.rest_volume.abs().powf(2.0 / 3.0);
        can_move.then_some(Shortfall { volume, mobility })
    }
}
