//! Whether the sides of an outline stay clear of each other.

use crate::spatial::lbvh::{Lbvh, box_around, widened};
use glam::DVec2;
use nestwire_graph::geometry::turn;

/// The ends of a side, the same whichever way it runs.
pub fn ordered([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

pub fn distance_to_side(point: DVec2, [from, to]: [DVec2; 2]) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    from.lerp(to, share.clamp(0.0, 1.0)).distance(point)
}

/// If two sides without an end in common cross, at what share of the first.
pub(super) fn crossing(first: [DVec2; 2], second: [DVec2; 2]) -> Option<f64> {
    let [before, after] = first.map(|end| turn([second[0], second[1], end]));
    let [left, right] = second.map(|end| turn([first[0], first[1], end]));
    (before * after < 0.0 && left * right < 0.0).then(|| before / (before - after))
}

/// A tree over sides, each with that much room around it.
pub fn tree_of_sides(sides: impl Iterator<Item = [DVec2; 2]>, room: f64) -> Lbvh {
    let box_of = |ends: [DVec2; 2]| widened(box_around(ends.map(|end| end.as_vec2().extend(0.0))), room as f32);
    Lbvh::new(&Vec::from_iter(sides.map(box_of)))
}

/// The pairs of sides that cross, or come within the slack of each other elsewhere than in an end that they share.
pub fn crossing_sides(sides: &[[DVec2; 2]], slack: f64) -> Vec<[u32; 2]> {
    let touches = |own: [DVec2; 2], other: [DVec2; 2]| {
        own.iter().any(|end| !other.contains(end) && distance_to_side(*end, other) <= slack)
    };
    tree_of_sides(sides.iter().copied(), slack).pairs(&|a, b| {
        let [first, second] = [sides[a as usize], sides[b as usize]];
        first == second || touches(first, second) || touches(second, first) || crossing(first, second).is_some()
    })
}
