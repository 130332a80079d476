//! Rolling resistance for closed parts. Without it a ball would rock and wander for minutes.
//!
//! Guarantee: it only ever takes spin away, and only while something pushes on the part.

use super::integrate::outer;
use super::model::{Model, Motion};
use glam::{DMat3, DVec3};

/// The torque, as a share of the load times the part's radius. It is that of a soft ball on a hard floor.
const RESISTANCE: f64 = 0.02;

/// The nodes of a closed part that nothing holds.
pub struct Roller(pub Vec<u32>);

impl Roller {
    /// Of its centre of mass.
    pub fn centre(&self, motions: &[Motion], model: &Model) -> Motion {
        let mut mass = 0.0;
        let mut position = DVec3::ZERO;
        let mut velocity = DVec3::ZERO;
        for at in self.0.iter().map(|&node| node as usize) {
            let own = model.nodes[at].mass;
            mass += own;
            position += motions[at].position * own;
            velocity += motions[at].velocity * own;
        }
        Motion { position: position / mass, velocity: velocity / mass }
    }

    /// `flying` is the velocity that it would have now, had it touched nothing.
    pub fn resist(&self, flying: DVec3, motions: &mut [Motion], model: &Model) {
        let centre = self.centre(motions, model);
        let mut mass = 0.0;
        let mut spread = DMat3::ZERO;
        let mut momentum = DVec3::ZERO;
        for at in self.0.iter().map(|&node| node as usize) {
            let arm = motions[at].position - centre.position;
            let own = model.nodes[at].mass;
            mass += own;
            spread += outer(arm, arm) * own;
            momentum += arm.cross(motions[at].velocity - centre.velocity) * own;
        }
        let moment = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        let most = RESISTANCE * (mass * moment).sqrt() * centre.velocity.distance(flying);
        let spin = (DMat3::IDENTITY * moment - spread).inverse() * momentum.clamp_length_max(most);
        if spin.is_finite() {
            for at in self.0.iter().map(|&node| node as usize) {
                motions[at].velocity -= spin.cross(motions[at].position - centre.position);
            }
        }
    }
}
