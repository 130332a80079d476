//! Points that keep a distance from each other: each goes to the first of those that is within it.

use super::near_pairs::near_pairs;
use glam::{I64Vec3, Vec3};
use nestwire_graph::geometry::{Buckets, position_bits};
use nestwire_graph::parallel::filled;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::hint::select_unpredictable;

/// For each position, the first that is equal to it.
pub fn first_in_each_place(positions: &[Vec3]) -> Vec<u32> {
    // Open addressing, with room for twice as many.
    let mut slots = vec![u32::MAX; (2 * positions.len()).next_power_of_two()];
    let mask = slots.len() - 1;
    let mut firsts = filled(positions.len(), |point| FxBuildHasher.hash_one(position_bits(positions[point])) as u32);
    for ((first, point), &position) in firsts.iter_mut().zip(0..).zip(positions) {
        let mut slot = *first as usize & mask;
        while positions.get(slots[slot] as usize).is_some_and(|&other| position_bits(other) != position_bits(position))
        {
            slot = (slot + 1) & mask;
        }
        slots[slot] = slots[slot].min(point);
        *first = slots[slot];
    }
    firsts
}

/// For each position, the first within the distance that has gone to no other. That is itself if there is none.
pub fn first_within(positions: &[Vec3], distance: f32) -> Vec<u32> {
    if distance <= 0.0 {
        return first_in_each_place(positions);
    }
    let Some(pairs) = near_pairs(positions, distance) else {
        // Most of a crowd goes to others, so few are left to be searched.
        let mut spaced = Spaced::new(distance);
        return positions.iter().zip(0..).map(|(&position, point)| spaced.join(position, point)).collect();
    };
    let earlier_ones = Buckets::new(positions.len(), pairs.iter().flatten().copied());
    let mut firsts = vec![0; positions.len()];
    for point in 0..positions.len() as u32 {
        let if_kept = |&earlier: &u32| select_unpredictable(firsts[earlier as usize] == earlier, earlier, point);
        firsts[point as usize] = earlier_ones.get(point).iter().map(if_kept).fold(point, u32::min);
    }
    firsts
}

/// For points that come one at a time. It is a hash grid whose cells are twice the distance wide, so the eight nearest
/// hold all that is within reach of a position.
pub struct Spaced {
    distance: f32,
    cells: FxHashMap<I64Vec3, SmallVec<[(Vec3, u32); 1]>>,
}

impl Spaced {
    /// With a distance of zero, only equal positions are joined.
    pub fn new(distance: f32) -> Self {
        Self { distance, cells: FxHashMap::default() }
    }

    /// The first point within the distance. If there is none, this one is added.
    pub fn join(&mut self, position: Vec3, point: u32) -> u32 {
        let lowest = self.cell_of(position, -0.5);
        let cells = if self.distance > 0.0 { 8 } else { 1 };
        let near = (0..cells)
            .filter_map(|bits| self.cells.get(&lowest.saturating_add(I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2))))
            .flatten()
            .filter(|(other, _)| other.distance(position) <= self.distance)
            .map(|(_, other)| *other)
            .min();
        near.unwrap_or_else(|| {
            self.cells.entry(self.cell_of(position, 0.0)).or_default().push((position, point));
            point
        })
    }

    /// `shift` is in cells.
    fn cell_of(&self, position: Vec3, shift: f64) -> I64Vec3 {
        if self.distance > 0.0 {
            return (position.as_dvec3() / f64::from(2.0 * self.distance) + shift).floor().as_i64vec3();
        }
        position_bits(position).map(i64::from).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn all_at_once_is_the_same_as_one_at_a_time() {
        let shapes: [fn(Vec3) -> Vec3; 5] = [
            |place| place - 0.5,
            |place| place.with_y(0.0),
            |place| (place * 20.0).floor() / 20.0,
            |place| place + 3000.0,
            |place| place.powf(8.0) * 1e30,
        ];
        for (shape, distance) in shapes.into_iter().flat_map(|own| [0.0, 1e-9, 0.01, 0.05, 0.6].map(|far| (own, far))) {
            let place = |number| shape(Vec3::from([0, 1, 2].map(|axis| chance(1, number, axis))));
            let positions = Vec::from_iter((0..9000).map(place));
            let mut spaced = Spaced::new(distance);
            let expected = Vec::from_iter((0..9000).map(|point| spaced.join(place(point), point)));
            assert!(first_within(&positions, distance) == expected, "{distance} at {}", positions[0]);
        }
    }
}
