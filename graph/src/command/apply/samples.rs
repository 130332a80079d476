//! The frames at which an Apply is compared with the scene before it, in the order in which they are tried.

use std::ops::RangeInclusive;

/// Samples at its multiples stay out of step with any motion that repeats.
pub const GOLDEN_RATIO: f64 = 0.618_034;

const MOST_FRAMES: u32 = 2000;

/// The frame after `now`, the ends of the range, and then all of it, spread evenly wherever that is cut off.
pub fn spread(now: f64, range: &RangeInclusive<i32>) -> Vec<f64> {
    let first = f64::from(*range.start());
    let last = f64::from(*range.end());
    let count = (last - first) as u64 + 1;
    let stride = ((count as f64 * GOLDEN_RATIO) as u64..).find(|&stride| are_coprime(stride, count)).unwrap_or(1);
    let between = (1..count).take(MOST_FRAMES as usize).map(|step| first + (step * stride % count) as f64);
    [now + 1.0, last, first].into_iter().chain(between).collect()
}

/// The frames of the range by their distance from `now`, which is the order that a simulation makes cheap.
pub fn outward(now: f64, range: &RangeInclusive<i32>) -> Vec<f64> {
    let range = f64::from(*range.start())..=f64::from(*range.end());
    let around = (0..MOST_FRAMES / 2).flat_map(|step| [now.ceil() + f64::from(step), now.floor() - f64::from(step)]);
    [now + 1.0].into_iter().chain(around.filter(|frame| *frame != now && range.contains(frame))).collect()
}

fn are_coprime(mut a: u64, mut b: u64) -> bool {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a == 1
}
