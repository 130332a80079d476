//! The frames at which an Apply is compared with the scene before it, in the order in which they are tried.

use crate::Scene;

/// Samples at its multiples stay out of step with any motion that repeats.
pub const GOLDEN_RATIO: f64 = 0.618_034;

const MOST_FRAMES: usize = 2000;
/// Keys hold their value beyond the last, so a frame far outside the range shows those that lie outside it.
const FAR: f64 = 1000.0;

/// The next frame, the ends of the range and far beyond them, and then all of it, spread evenly at any length.
///
/// A simulation has to run up to each frame, so with one there is none beyond the range.
pub fn spread(scene: &Scene, has_simulation: bool) -> Vec<f64> {
    let first = f64::from(*scene.frame_range().start());
    let last = f64::from(*scene.frame_range().end());
    let mut frames = vec![scene.frame() + 1.0, last, first];
    if !has_simulation {
        frames.extend([last + FAR, first - FAR]);
    }
    let count = (last - first) as u64 + 1;
    let stride = ((count as f64 * GOLDEN_RATIO) as u64..).find(|&stride| are_coprime(stride, count)).unwrap_or(1);
    frames.extend((1..count).take(MOST_FRAMES).map(|step| first + (step * stride % count) as f64));
    frames
}

/// The frames of the range by their distance from the current one, which is the order that a simulation makes cheap.
pub fn outward(scene: &Scene) -> Vec<f64> {
    let now = scene.frame();
    let range = f64::from(*scene.frame_range().start())..=f64::from(*scene.frame_range().end());
    let around =
        (0..MOST_FRAMES as u32 / 2).flat_map(|step| [now.ceil() + f64::from(step), now.floor() - f64::from(step)]);
    [now + 1.0].into_iter().chain(around.filter(|frame| *frame != now && range.contains(frame))).collect()
}

fn are_coprime(mut a: u64, mut b: u64) -> bool {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a == 1
}
