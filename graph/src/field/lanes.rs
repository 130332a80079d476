//! Between lanes, and the values of one element after another.

use super::{LANE, Lane};
use multiversion::multiversion;

/// Puts each channel of up to [`LANE`] values of `lanes.len()` numbers into its lane.
#[multiversion(targets("x86_64+avx2"))]
pub fn spread(numbers: &[f32], lanes: &mut [Lane]) {
    match lanes {
        [only] => only[..numbers.len()].copy_from_slice(numbers),
        [x, y] => spread_among(numbers, [x, y]),
        [x, y, z] => spread_among(numbers, [x, y, z]),
        [x, y, z, w] => spread_among(numbers, [x, y, z, w]),
        _ => unreachable!("an attribute is one to four wide"),
    }
}

#[inline(always)]
fn spread_among<const N: usize>(numbers: &[f32], lanes: [&mut Lane; N]) {
    let values = numbers.as_chunks::<N>().0;
    for at in 0..values.len().min(LANE) {
        for channel in 0..N {
            lanes[channel][at] = values[at][channel];
        }
    }
}

/// The reverse, from the lane of each channel.
#[multiversion(targets("x86_64+avx2"))]
pub fn interleave(lanes: &[Lane], channels: &[usize], numbers: &mut [f32]) {
    match *channels {
        [only] => numbers.copy_from_slice(&lanes[only][..numbers.len()]),
        [x, y] => interleave_from([&lanes[x], &lanes[y]], numbers),
        [x, y, z] => interleave_from([&lanes[x], &lanes[y], &lanes[z]], numbers),
        [x, y, z, w] => interleave_from([&lanes[x], &lanes[y], &lanes[z], &lanes[w]], numbers),
        _ => {
            for (at, value) in numbers.chunks_exact_mut(channels.len()).enumerate() {
                value.iter_mut().zip(channels).for_each(|(number, &channel)| *number = lanes[channel][at]);
            }
        }
    }
}

#[inline(always)]
fn interleave_from<const N: usize>(lanes: [&Lane; N], numbers: &mut [f32]) {
    let values = numbers.as_chunks_mut::<N>().0;
    for at in 0..values.len().min(LANE) {
        for channel in 0..N {
            values[at][channel] = lanes[channel][at];
        }
    }
}
