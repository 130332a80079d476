//! Seeded randomness, by hashing an element's index with xor-shifts and multiplications.
//!
//! Guarantee: there is no state, so a value is the same on every machine, in any order and on any thread.

/// Scrambles a number. Seeded results are part of the file format, so this never changes.
#[inline(always)]
pub fn scramble(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

/// From 0 up to 1, for that element and purpose.
#[inline(always)]
pub fn chance(seed: u32, index: u32, purpose: u32) -> f32 {
    let stream = scramble(scramble(seed) ^ purpose.wrapping_add(1).wrapping_mul(0x9e37_79b9));
    (scramble(scramble(index) ^ stream) >> 8) as i32 as f32 / (1 << 24) as f32
}
