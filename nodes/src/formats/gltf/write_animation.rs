//! From sampled matrices to glTF's channels, with only the keys that interpolation does not give.

use super::motion::SAMPLES_IN_A_FRAME;
use super::shear;
use super::write::Writer;
use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};
use nestwire_graph::placement::{Pose, ROUNDING};
use serde_json::json;

/// A matrix as glTF has it. `inner` is the rotation of a second node, which shear takes.
#[derive(Clone, Copy)]
pub struct Parts {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub inner: Option<DQuat>,
}

impl Parts {
    pub fn of(matrix: &DAffine3) -> Self {
        let (rotation, scale, inner) = shear::split(matrix);
        Self { translation: matrix.translation, rotation, scale, inner }
    }

    /// Each with the mirrored axis of the one before, so that interpolating between them is sound.
    pub fn along(track: &[DAffine3]) -> Vec<Self> {
        let (mut pose, mut rotation) = (Pose::IDENTITY, DQuat::IDENTITY);
        let next = |matrix: &DAffine3| {
            let mut parts = Self::of(matrix);
            if let Some(near) = pose.nearest_giving(matrix, ROUNDING) {
                pose = near;
                let turn = DQuat::from_mat3(&Pose { scale: DVec3::ONE, ..near }.matrix().matrix3).normalize();
                (parts.rotation, parts.scale) = (turn, near.scale);
            } else if matrix.matrix3 == DMat3::ZERO {
                parts.rotation = rotation;
            }
            rotation = if parts.rotation.dot(rotation) < 0.0 { -parts.rotation } else { parts.rotation };
            Self { rotation, ..parts }
        };
        track.iter().map(next).collect()
    }
}

/// The frame, the time and the value of each key. What holds and then jumps gets one more, just before the jump.
fn with_jumps(
    seconds: &[f32],
    samples: &[DVec4],
    is_held: impl Fn(DVec4, DVec4) -> bool,
) -> (Vec<(f64, f32)>, Vec<DVec4>) {
    let mut keys = vec![((0.0, seconds[0]), samples[0])];
    for (before, stretch) in samples.windows(SAMPLES_IN_A_FRAME + 1).step_by(SAMPLES_IN_A_FRAME).enumerate() {
        let (frame, time, [from, middle, to]) =
            (before as f64 + 1.0, seconds[before + 1], [0, 1, SAMPLES_IN_A_FRAME].map(|at| stretch[at]));
        if is_held(from, middle) && !is_held(from, to) && time.next_down() > seconds[before] {
            keys.push(((frame - 1e-6, time.next_down()), from));
        }
        keys.push(((frame, time), to));
    }
    keys.into_iter().unzip()
}

impl Writer {
    /// `nodes` are the outer and the inner one, which are the same without shear.
    pub fn animate(&mut self, seconds: &[f32], [outer, inner]: [usize; 2], still: &Parts, track: &[Parts]) {
        type Read = fn(&Parts) -> DVec4;
        let channels: [(usize, &str, Read); 4] = [
            (outer, "translation", |parts| parts.translation.extend(0.0)),
            (outer, "rotation", |parts| parts.rotation.into()),
            (outer, "scale", |parts| parts.scale.extend(0.0)),
            (inner, "rotation", |parts| parts.inner.unwrap_or_default().into()),
        ];
        for (node, path, read) in channels.into_iter().take(if outer == inner { 3 } else { 4 }) {
            let (samples, is_turn) = (Vec::from_iter(track.iter().map(read)), path == "rotation");
            let tolerance = 1e-9 * samples.iter().fold(0.0, |size: f64, sample| size.max(sample.abs().max_element()));
            let is_near = |a: DVec4, b: DVec4| a.abs_diff_eq(b, tolerance) || is_turn && a.abs_diff_eq(-b, tolerance);
            if samples.iter().all(|&sample| is_near(sample, read(still))) {
                continue;
            }
            // The parts of a sheared matrix can jump while it hardly changes, so nothing lies between them.
            let is_step = outer != inner && path != "translation"
                || samples
                    .chunks(SAMPLES_IN_A_FRAME)
                    .all(|frame| frame.iter().all(|&sample| is_near(sample, frame[0])));
            let (times, values) = with_jumps(seconds, &samples, |a, b| !is_step && is_near(a, b));
            let is_implied = |from: usize, at: usize| {
                let (start, end, share) =
                    (values[from], values[at + 1], (times[at].0 - times[from].0) / (times[at + 1].0 - times[from].0));
                match (is_step, is_turn) {
                    (true, _) => is_near(values[at], start),
                    (_, true) => {
                        start.dot(end) > 0.1
                            && is_near(values[at], crate::curve::along_arc(start, end, share).normalize())
                    }
                    _ => is_near(values[at], start.lerp(end, share)),
                }
            };
            let mut keys = vec![0];
            for at in 1..values.len() {
                if at + 1 == values.len() || !is_implied(keys[keys.len() - 1], at) {
                    keys.push(at);
                }
            }
            let width = if is_turn { 4 } else { 3 };
            let numbers =
                Vec::from_iter(keys.iter().flat_map(|&key| values[key].as_vec4().to_array().into_iter().take(width)));
            let input = self.times(Vec::from_iter(keys.iter().map(|&key| times[key].1)));
            let (output, interpolation) =
                (self.floats(&numbers, width, None, false), if is_step { "STEP" } else { "LINEAR" });
            self.channels
                .push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }).to_string());
            self.samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }).to_string());
        }
    }

    fn times(&mut self, seconds: Vec<f32>) -> usize {
        let bits = Vec::from_iter(seconds.iter().map(|time| time.to_bits()));
        let accessor = self.times.get(&bits).copied().unwrap_or_else(|| self.floats(&seconds, 1, None, true));
        *self.times.entry(bits).or_insert(accessor)
    }
}
