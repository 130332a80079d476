//! Springs from particles to where the input has them.

use super::odds;
use crate::soft::body::Body;
use crate::soft::model::{Model, Motion};
use glam::DVec3;

/// In rad/s, of a point whose goal has half the strength and half the stiffness.
const GOAL_SWING: f64 = 20.0;
/// In rad/s. A point on such a goal sags by a few micrometres.
const QUICKEST_SWING: f64 = 2000.0;

pub struct Anchor {
    pub particle: u32,
    pub stiffness: f64,
    pub damping: f64,
}

impl Anchor {
    /// One for each free particle that has a goal.
    pub fn goals(body: &Body, model: &Model) -> Vec<Self> {
        let mut anchors = Vec::new();
        for ((particle, blend), node) in (0..).zip(&body.blends).zip(&model.nodes) {
            let Some(blend) = blend else { continue };
            let swing = GOAL_SWING * (odds(blend.goal_strength()) * odds(blend.goal_stiffness)).sqrt();
            if swing > 0.0 && blend.speed > 0.0 && !blend.is_pinned() {
                let swing = swing.min(QUICKEST_SWING);
                let damping = 2.0 * blend.goal_damping.min(1e6) * swing * node.mass / blend.speed;
                anchors.push(Self { particle, stiffness: node.mass * swing * swing, damping });
            }
        }
        anchors
    }

    #[inline]
    pub fn force(&self, own: &Motion, goal: &Motion) -> DVec3 {
        (goal.position - own.position) * self.stiffness + (goal.velocity - own.velocity) * self.damping
    }
}
