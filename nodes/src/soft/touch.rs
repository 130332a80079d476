//! Whether a point and a triangle, or two edges, meet in one step, and how to part them.

use super::springs::Particle;
use crate::mesh::probe::nearest_on;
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

impl Pair {
    /// The weights that sum the points up to the shortest way from the second thing to the first.
    fn nearest(&self, [a, b, c, d]: [DVec3; 4]) -> [f64; 4] {
        if !self.are_edges {
            let [b, c, d] =
                nearest_on([b, c, d].map(|corner| (corner - a).as_vec3()), glam::Vec3::ZERO).1.map(f64::from);
            return [1.0, -b / (b + c + d), -c / (b + c + d), -d / (b + c + d)];
        }
        let (first, second, apart) = (b - a, d - c, a - c);
        let (cross, ratio) =
            (first.cross(second), |above: f64, below: f64| (above / below.max(1e-300)).clamp(0.0, 1.0));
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
        let way = |weights: [f64; 4], points: [DVec3; 4]| {
            weights.iter().zip(points).map(|(weight, point)| (point - points[0]) * *weight).sum::<DVec3>()
        };
        let plane = normal_of(end);
        let (was, is) = (normal_of(start).dot(start[0] - start[3]), plane.dot(end[0] - end[3]));
        let was = if was >= -slack { was.max(0.0) } else { was };
        let (has_crossed, side) = ((was >= 0.0) != (is >= 0.0), plane * if was >= 0.0 { 1.0 } else { -1.0 });
        if !has_crossed && is.abs() >= self.thickness {
            return None;
        }
        let passed = has_crossed.then(|| {
            let then = [0, 1, 2, 3].map(|point| start[point].lerp(end[point], was / (was - is)));
            let weights = self.nearest(then);
            (way(weights, then).length() <= self.thickness / 2.0 + 1e-6 * then[2].distance(then[3]))
                .then_some((weights, side, false))
        });
        let (weights, normal, is_on_rim) = passed.flatten().or_else(|| {
            let weights = self.nearest(end);
            let gap = way(weights, end);
            let is_on_rim = weights.contains(&0.0) || is == 0.0;
            let normal = if is_on_rim { gap.try_normalize().unwrap_or(side) } else { plane * is.signum() };
            (gap.length() < self.thickness).then_some((weights, normal, is_on_rim))
        })?;
        let (from, to) = (way(weights, start), way(weights, end));
        let easing = self.thickness * EASING / (TICKS_IN_A_SECOND * f64::from(rules.substeps));
        let gaps = [normal.dot(to), self.thickness.min(normal.dot(from).max(-slack) + easing)];
        let depth = gaps[1] - gaps[0];
        (depth > 0.0).then(|| {
            let held_back = (to - from).reject_from_normalized(normal).clamp_length_max(rules.grip * depth);
            Touch { weights, correction: normal * depth - held_back, gaps, is_on_rim }
        })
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
