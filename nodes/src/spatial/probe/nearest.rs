//! The nearest spot to a place.

use super::discs::Discs;
use super::tree::Leaf;
use super::{Found, Probe, Spot, least_below, nearest_on};
use crate::spatial::wide::Wide;
use glam::{Vec3, Vec4};
use multiversion::multiversion;
use std::cell::Cell;

/// Searches from one place after another. What the last has found bounds the next, which is mostly close by.
pub struct Walk<'a> {
    probe: &'a Probe,
    last_leaf: Cell<usize>,
}

impl Walk<'_> {
    pub fn nearest_position(&self, to: Vec3) -> Option<Vec3> {
        Some(nearest_on(self.probe.corners(self.search(to)?), to).0)
    }

    pub fn nearest_spot(&self, to: Vec3) -> Option<Spot> {
        Some(self.probe.spot_on(self.search(to)?, to))
    }

    /// How far the nearest spot is.
    pub fn distance(&self, to: Vec3) -> f32 {
        let Some(at_most) = self.squared_distance_to_last(to) else { return f32::INFINITY };
        let Some((squared, found)) = search(self.probe, to, at_most) else { return at_most.sqrt() };
        self.last_leaf.set(found.leaf);
        squared.sqrt()
    }

    fn squared_distance_to_last(&self, to: Vec3) -> Option<f32> {
        let last = self.probe.tree.leaves.get(self.last_leaf.get())?;
        Some(squared_distances(last, Wide::splat(to)).min_element())
    }

    fn search(&self, to: Vec3) -> Option<Found> {
        // With room above that, the same triangle is found as without a bound, even among several that are as near.
        let bound = self.squared_distance_to_last(to)? * 1.01 + f32::MIN_POSITIVE;
        let (_, found) = search(self.probe, to, bound).or_else(|| search(self.probe, to, f32::INFINITY))?;
        self.last_leaf.set(found.leaf);
        Some(found)
    }
}

impl Probe {
    pub fn walk(&self) -> Walk<'_> {
        Walk { probe: self, last_leaf: Cell::new(0) }
    }

    /// The spot, and the points that it is a weighted sum of.
    pub fn nearest(&self, to: Vec3) -> Option<(Vec3, [(u32, f32); 3])> {
        self.nearest_spot(to).map(|spot| (spot.position, spot.point_mix()))
    }

    pub fn nearest_spot(&self, to: Vec3) -> Option<Spot> {
        self.nearest_within(to, f32::INFINITY)
    }

    /// The same, unless it is farther than that.
    pub fn nearest_within(&self, to: Vec3, distance: f32) -> Option<Spot> {
        Some(self.spot_on(search(self, to, distance * distance)?.1, to))
    }
}

/// The nearest triangle whose squared distance is below the limit, after that distance.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn search(probe: &Probe, to: Vec3, limit: f32) -> Option<(f32, Found)> {
    if !to.is_finite() {
        return None;
    }
    let tree = &probe.tree;
    let discs = probe.discs.get_or_init(|| Discs::of(tree));
    let place = Wide::splat(to);
    let enter = |node: usize, limit: f32| {
        let [low, high] = tree.nodes[node].bounds;
        let to_boxes = (low - place).max(place - high).max(Wide::default()).length_squared();
        let lanes = to_boxes.cmplt(Vec4::splat(limit)).bitmask();
        // With no choice to make, the discs are not worth fetching.
        if lanes & lanes.wrapping_sub(1) == 0 {
            return (to_boxes, lanes);
        }
        let to_discs = discs[node].squared_distances(place);
        // A disc too large for its numbers is no bound.
        let least = Vec4::select(to_discs.cmpgt(to_boxes), to_discs, to_boxes);
        (least, least.cmplt(Vec4::splat(limit)).bitmask())
    };
    let mut nearest = None;
    tree.search(limit, enter, |leaf, limit| {
        let Some((squared, lane)) = least_below(squared_distances(&tree.leaves[leaf], place), limit) else {
            return limit;
        };
        nearest = Some((squared, Found { leaf, lane }));
        squared
    });
    nearest
}

/// To the nearest spot of each triangle, without finding that.
#[inline(always)]
fn squared_distances(leaf: &Leaf, to: Wide) -> Vec4 {
    let [a, b, c] = leaf.corners;
    let sides = [(b - a, to - a), (c - b, to - b), (a - c, to - c)];
    let normal = sides[0].0.cross(sides[1].0);
    let size = normal.length_squared();
    let mut to_sides = Vec4::INFINITY;
    // Without an area, only the sides count.
    let mut is_over = size.cmpgt(Vec4::splat(f32::MIN_POSITIVE)) & size.cmplt(Vec4::INFINITY);
    for (along, away) in sides {
        let share = away.dot(along) / along.length_squared().max(Vec4::splat(f32::MIN_POSITIVE));
        to_sides = to_sides.min((away - along * share.clamp(Vec4::ZERO, Vec4::ONE)).length_squared());
        is_over &= along.cross(away).dot(normal).cmpgt(Vec4::ZERO);
    }
    let height = sides[0].1.dot(normal);
    Vec4::select(is_over, height / size * height, to_sides)
}
