//! What acts on each particle alone: gravity, friction, the air, and the pull of its goal.
//!
//! The air and the goal are integrated implicitly. Guarantee: however strong they are, they never overshoot.

use super::body::Body;
use super::settings::Blend;
use super::springs::Particle;
use glam::DVec3;

const AIR_DENSITY: f64 = 1.2;
/// How wide a curve is to the air.
const ROPE_WIDTH: f64 = 0.01;
/// In rad/s, of a point whose goal has half the strength and half the stiffness.
const GOAL_SWING: f64 = 20.0;

/// Of one particle, for one step.
pub struct Forces {
    /// Of its own time.
    speed: f64,
    /// The share of its velocity that it keeps.
    kept: f64,
    /// The stiffness and the damping of its goal's spring, as for any other, but over its mass.
    goal: [f64; 2],
    /// Drag and lift, for each square metre and metre of flow in a step.
    air: [f64; 2],
}

impl Blend {
    fn goal_strength(&self) -> f64 {
        self.goal_min + self.goal * (self.goal_max - self.goal_min)
    }

    pub fn is_pinned(&self) -> bool {
        self.goal_strength() >= 1.0 - 1e-9
    }
}

impl Forces {
    pub fn new(blend: &Blend, is_free: bool, step: f64) -> Self {
        let step = step * blend.speed;
        let odds = |share: f64| share / (1.0 - share).max(1e-9);
        let swing = GOAL_SWING * (odds(blend.goal_strength()) * odds(blend.goal_stiffness)).sqrt() * step;
        let drag = if is_free { (AIR_DENSITY / 2.0 * blend.aero_factor / blend.mass).min(1e100) } else { 0.0 };
        Self {
            speed: blend.speed,
            kept: (-blend.friction * step).exp(),
            goal: [swing * swing, 2.0 * blend.goal_damping.min(1e6) * swing],
            air: [drag * (1.0 - blend.aero), drag * blend.aero],
        }
    }

    pub fn has_goal(&self) -> bool {
        self.goal[0] > 0.0
    }

    pub fn feels_air(&self) -> bool {
        self.air != [0.0; 2]
    }
}

/// What one particle offers to the air.
#[derive(Clone, Copy, Default)]
pub struct Exposure {
    /// Of its share of the faces. It is zero on a curve.
    normal: DVec3,
    area: f64,
}

pub fn exposures(body: &Body, positions: &[DVec3]) -> Vec<Exposure> {
    let mut all = vec![Exposure::default(); positions.len()];
    for corners in &body.triangles {
        let [a, b, c] = corners.map(|corner| positions[corner as usize]);
        let third = (b - a).cross(c - a) / 6.0;
        for &corner in corners {
            all[corner as usize].normal += third;
            all[corner as usize].area += third.length();
        }
    }
    for ends in &body.edges {
        let [a, b] = ends.map(|end| end as usize);
        for end in [a, b] {
            if all[end].normal == DVec3::ZERO {
                all[end].area += positions[a].distance(positions[b]) / 2.0 * ROPE_WIDTH;
            }
        }
    }
    for exposure in &mut all {
        exposure.normal = exposure.normal.normalize_or_zero();
    }
    all
}

/// What acts on all particles in one step. Its vectors are ways gone in that step.
pub struct Surroundings<'a> {
    pub fall: DVec3,
    pub wind: DVec3,
    /// At the start and at the end of the tick.
    pub goals: [&'a [DVec3]; 2],
    /// The share of the tick that one step is.
    pub step_share: f64,
    /// The share of the tick that has passed at the end of this step.
    pub elapsed_share: f64,
    /// Empty if nothing feels the air.
    pub exposures: &'a [Exposure],
}

impl Surroundings<'_> {
    pub fn goal(&self, at: usize) -> DVec3 {
        self.goals[0][at].lerp(self.goals[1][at], self.elapsed_share)
    }

    /// `driven` comes as the last move, and leaves as this one without what its springs carry.
    #[inline(always)]
    pub fn advance(&self, at: usize, particle: &mut Particle, driven: &mut DVec3, forces: &Forces) {
        let carried = std::mem::take(&mut particle.carried) * particle.mobility;
        let mut moved = *driven * forces.kept + self.fall * (forces.speed * forces.speed) + carried;
        if let Some(&Exposure { normal, area }) = self.exposures.get(at) {
            let flow = self.wind * forces.speed - moved;
            let [drag, lift] = forces.air.map(|own| own * area * flow.length()).map(|rate| rate / (1.0 + rate));
            let across = if normal == DVec3::ZERO { flow } else { normal * normal.dot(flow) };
            moved += flow * drag + across * lift * (1.0 - drag);
        }
        let [stiffness, damping] = forces.goal;
        if stiffness > 0.0 {
            let goals_move = (self.goals[1][at] - self.goals[0][at]) * self.step_share;
            moved += ((self.goal(at) - particle.position - moved) * stiffness + (goals_move - moved) * damping)
                / (1.0 + stiffness + damping);
        }
        particle.position += moved;
        *driven = moved - carried;
    }
}
