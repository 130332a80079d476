//! A hash grid of points that keep a distance from each other.
//!
//! Its cells are twice that distance wide, so the eight nearest hold all that is within reach of a position.

use glam::{I64Vec3, Vec3};
use nestwire_graph::geometry::position_bits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// For each position, the first that is equal to it.
pub fn first_in_each_place(positions: &[Vec3]) -> Vec<u32> {
    let mut firsts = FxHashMap::with_capacity_and_hasher(positions.len(), Default::default());
    let first = |(&at, point): (&Vec3, u32)| *firsts.entry(position_bits(at)).or_insert(point);
    positions.iter().zip(0..).map(first).collect()
}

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
