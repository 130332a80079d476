//! Items in the order of a Morton curve through their centres, in which any run of a few lies close together.
//!
//! A key has an item's code above 32 bits for its number.

use crate::radix;
use glam::Vec3A;
use nestwire_graph::parallel::{in_batches, map_batches};

const BITS_PER_AXIS: u32 = 10;

/// Those of that many items, in order.
pub fn morton_keys(count: usize, centre_of: &(impl Fn(u32) -> Vec3A + Sync)) -> Vec<u64> {
    let mut keys = Vec::from_iter(0..count as u64);
    sort_anew(&mut keys, centre_of);
    keys
}

/// Gives some keys new codes, on a curve through their own items alone, and sorts them. Their numbers
/// must count up, as they then do among equal codes.
pub fn sort_anew(keys: &mut [u64], centre_of: &(impl Fn(u32) -> Vec3A + Sync)) {
    let nothing = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
    let unite = |a: [Vec3A; 2], b: [Vec3A; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_batches =
        map_batches(keys.len(), |own| keys[own].iter().map(|&key| [centre_of(key as u32); 2]).fold(nothing, unite));
    let [low, high] = of_batches.into_iter().fold(nothing, unite);
    let scale = ((1 << BITS_PER_AXIS) - 1) as f32 / (high - low).max_element().max(1e-30);
    in_batches(keys, |_, keys| {
        for key in keys {
            let number = *key as u32;
            *key = u64::from(code_of((centre_of(number) - low) * scale)) << 32 | u64::from(number);
        }
    });
    radix::sort_by_upper_half(keys);
}

/// How many of two or more keys lie before the highest bit in which they differ.
pub fn split_of(keys: &[u64]) -> usize {
    let bit = 1 << (keys[0] ^ keys[keys.len() - 1]).ilog2();
    keys.partition_point(|key| key & bit == 0)
}

/// The bits of the three coordinates, interleaved.
#[inline]
fn code_of(cell: Vec3A) -> u32 {
    /// Each number with two zeros after each of its bits.
    static SPREAD: [u32; 1 << BITS_PER_AXIS] = {
        let mut table = [0; 1 << BITS_PER_AXIS];
        let mut number = 1;
        while number < table.len() {
            table[number] = table[number / 2] << 3 | number as u32 & 1;
            number += 1;
        }
        table
    };
    let spread = |coordinate: f32| SPREAD[(coordinate as i32 as usize).min(SPREAD.len() - 1)];
    spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z)
}
