//! The narrow phase of collisions: whether a point and a triangle, or two edges, meet in a step, and how to part them.
//!
//! If the two have changed sides, the moment of crossing is interpolated, and they are measured then. Otherwise they
//! are measured at the end of the step. Friction is Coulomb's. Guarantee: it only ever holds back, and never drives.

use super::springs::Particle;
use crate::spatial::probe::nearest_on;
use glam::DVec3;
use nestwire_graph::simulation::TICKS_IN_A_SECOND;

/// What starts too close is eased out at this many thicknesses a second, or else it would be shot out.
const EASING: f64 = 10.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rules {
    pub thickness: f64,
    pub grip: f64,
    pub meets_itself: bool,
    pub substeps: u32,
}

/// A point and the corners of a triangle, or the ends of two edges.
#[derive(Clone, Copy)]
pub struct Pair {
    pub points: [u32; 4],
    pub are_edges: bool,
    /// Of the correction that it gets.
    pub share: f64,
    pub thickness: f64,
}

pub struct Touch {
    /// They sum the points up to the way between the two spots that touch.
    weights: [f64; 4],
    /// What that way lacks.
    correction: DVec3,
    /// Its length along the normal, before and after the correction.
    pub gaps: [f64; 2],
    /// Whether a spot is on the rim of its triangle or at the end of its edge, so that the normal is aslant.
    pub is_on_rim: bool,
}

/// The two spots that touch, and the direction that parts them.
struct Spots {
    weights: [f64; 4],
    normal: DVec3,
    is_on_rim: bool,
}

/// From the second spot to the first.
fn way(weights: [f64; 4], points: [DVec3; 4]) -> DVec3 {
    weights.iter().zip(points).map(|(weight, point)| (point - points[0]) * *weight).sum()
}

impl Pair {
    /// The weights that sum the points up to the shortest way from the second thing to the first.
    fn nearest(&self, [a, b, c, d]: [DVec3; 4]) -> [f64; 4] {
        if !self.are_edges {
            let [b, c, d] =
                nearest_on([b, c, d].map(|corner| (corner - a).as_vec3()), glam::Vec3::ZERO).1.map(f64::from);
            return [1.0, -b / (b + c + d), -c / (b + c + d), -d / (b + c + d)];
        }
        let first = b - a;
        let second = d - c;
        let apart = a - c;
        let cross = first.cross(second);
        let ratio = |above: f64, below: f64| (above / below.max(1e-300)).clamp(0.0, 1.0);
        let along = ratio(second.cross(apart).dot(cross), cross.length_squared());
        let other = ratio((apart + first * along).dot(second), second.length_squared());
        let along = ratio((second * other - apart).dot(first), first.length_squared());
        [1.0 - along, along, other - 1.0, -other]
    }

    /// A point that starts up to `slack` behind the other thing counts as in front of it.
    pub fn touch(&self, [start, end]: [[DVec3; 4]; 2], slack: f64, rules: Rules) -> Option<Touch> {
        let normal_of = |[a, b, c, d]: [DVec3; 4]| {
            if self.are_edges { (b - a).cross(d - c) } else { (c - b).cross(d - b) }.normalize_or_zero()
        };
        let plane = normal_of(end);
        let height_before = normal_of(start).dot(start[0] - start[3]);
        let height_before = if height_before >= -slack { height_before.max(0.0) } else { height_before };
        let height = plane.dot(end[0] - end[3]);
        let has_crossed = (height_before >= 0.0) != (height >= 0.0);
        if !has_crossed && height.abs() >= self.thickness {
            return None;
        }
        let side = if height_before >= 0.0 { plane } else { -plane };
        if has_crossed && let Some(weights) = self.crossing([start, end], height_before / (height_before - height)) {
            return self.response(Spots { weights, normal: side, is_on_rim: false }, [start, end], slack, rules);
        }
        let weights = self.nearest(end);
        let gap = way(weights, end);
        if gap.length() < self.thickness {
            let is_on_rim = weights.contains(&0.0) || height == 0.0;
            let normal = if is_on_rim { gap.try_normalize().unwrap_or(side) } else { plane * height.signum() };
            return self.response(Spots { weights, normal, is_on_rim }, [start, end], slack, rules);
        }
        None
    }

    /// The weights of the spots that meet at that share of the step, unless the two things pass beside each other.
    fn crossing(&self, [start, end]: [[DVec3; 4]; 2], share: f64) -> Option<[f64; 4]> {
        let then = [0, 1, 2, 3].map(|point| start[point].lerp(end[point], share));
        let weights = self.nearest(then);
        let rounding = 1e-6 * then[2].distance(then[3]);
        if way(weights, then).length() <= self.thickness / 2.0 + rounding { Some(weights) } else { None }
    }

    /// `None` if the spots are as far apart as they need to be.
    fn response(&self, spots: Spots, [start, end]: [[DVec3; 4]; 2], slack: f64, rules: Rules) -> Option<Touch> {
        let Spots { weights, normal, is_on_rim } = spots;
        let from = way(weights, start);
        let to = way(weights, end);
        let easing = self.thickness * EASING / (TICKS_IN_A_SECOND * f64::from(rules.substeps));
        let gaps = [normal.dot(to), self.thickness.min(normal.dot(from).max(-slack) + easing)];
        let depth = gaps[1] - gaps[0];
        if depth > 0.0 {
            let held_back = (to - from).reject_from_normalized(normal).clamp_length_max(rules.grip * depth);
            return Some(Touch { weights, correction: normal * depth - held_back, gaps, is_on_rim });
        }
        None
    }

    /// The points past the last particle are those of colliders, which do not give way.
    pub fn part(&self, touch: &Touch, particles: &mut [Particle]) {
        let mobilities = self.points.map(|point| particles.get(point as usize).map_or(0.0, |own| own.mobility));
        let mobility: f64 = touch.weights.iter().zip(mobilities).map(|(weight, own)| weight * weight * own).sum();
        // A point that is hardly part of the contact would have to go far.
        let mobility = mobility.max(0.1 * mobilities.into_iter().fold(0.0, f64::max));
        for ((point, weight), own) in self.points.into_iter().zip(touch.weights).zip(mobilities) {
            if own > 0.0 {
                particles[point as usize].position += touch.correction * (weight * own / mobility * self.share);
            }
        }
    }
}
