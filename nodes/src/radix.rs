//! Sorting by the digits of a number, the lowest first. It takes a few passes, and no branch is mispredicted.

use nestwire_graph::parallel::filled;

/// Fewer keys than this are compared instead.
const FEW: usize = 256;
/// With more, the places that one pass writes to would not fit in the cache.
const MOST_DIGIT_BITS: u32 = 12;

/// The numbers below `count` in the order of their keys. Those with equal keys keep theirs.
pub fn order_by(count: usize, key_of: impl Fn(usize) -> u32 + Sync) -> Vec<u32> {
    let mut keys = filled(count, |number| u64::from(key_of(number)) << 32 | number as u64);
    sort_by_upper_half(&mut keys);
    keys.iter().map(|&key| key as u32).collect()
}

/// Bits that sort as [`f32::total_cmp`] does.
#[inline]
pub fn float_key(number: f32) -> u32 {
    let bits = number.to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}

/// Keys whose upper 32 bits are equal keep their order.
pub fn sort_by_upper_half(keys: &mut [u64]) {
    if keys.len() < FEW || keys.is_sorted() {
        return keys.sort_by_key(|key| key >> 32);
    }
    let differences = keys.iter().fold(0, |bits, key| bits | (key ^ keys[0])) >> 32;
    if differences == 0 {
        return;
    }
    let lowest = differences.trailing_zeros();
    let bits = differences.ilog2() + 1 - lowest;
    let passes = bits.div_ceil(MOST_DIGIT_BITS.min(keys.len().ilog2()));
    let digit_bits = bits.div_ceil(passes);
    let mut scratch = vec![0; keys.len()];
    let (mut from, mut to) = (&mut *keys, &mut scratch[..]);
    for pass in 0..passes {
        distribute(from, to, 32 + lowest + pass * digit_bits, digit_bits);
        std::mem::swap(&mut from, &mut to);
    }
    if passes % 2 == 1 {
        keys.copy_from_slice(&scratch);
    }
}

/// A counting sort by one digit.
fn distribute(keys: &[u64], sorted: &mut [u64], shift: u32, bits: u32) {
    let mask = (1 << bits) - 1;
    let digit = |key: u64| (key >> shift) as usize & mask;
    let mut next = vec![0_u32; mask + 1];
    for &key in keys {
        next[digit(key)] += 1;
    }
    let mut sum = 0;
    for place in &mut next {
        let count = std::mem::replace(place, sum);
        sum += count;
    }
    for &key in keys {
        let place = &mut next[digit(key)];
        sorted[*place as usize] = key;
        *place += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn it_orders_as_a_stable_comparison_does() {
        let spreads: [fn(f32) -> f32; 4] =
            [|own| own - 0.5, |own| (own * 9.0).floor(), |own| (own * 80.0).exp(), |_| 2.0];
        for (count, spread) in
            [0, 1, 255, 256, 1000, 70_000].into_iter().flat_map(|count| spreads.map(|own| (count, own)))
        {
            let numbers = Vec::from_iter((0..count).map(|number| spread(chance(1, number, 0))));
            let mut expected = Vec::from_iter(0..count);
            expected.sort_by(|&a, &b| numbers[a as usize].total_cmp(&numbers[b as usize]));
            assert_eq!(order_by(numbers.len(), |number| float_key(numbers[number])), expected);
        }
    }
}
