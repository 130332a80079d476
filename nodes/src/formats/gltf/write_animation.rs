//! From sampled matrices to glTF's channels, with only the keys that interpolation does not give.

use super::motion::{Motion, SAMPLES_IN_A_FRAME, not_after};
use super::shear;
use super::write::Writer;
use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};
use nestwire_graph::placement::{Pose, ROUNDING};
use serde_json::json;
use std::sync::Arc;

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

/// The channels and the samplers of one animation, as text.
#[derive(Default)]
pub struct Animation {
    pub channels: Vec<String>,
    pub samplers: Vec<String>,
}

/// Keys that give a row of samples.
struct Keys<'a, T> {
    /// Each with its exact time, and that time as it is written.
    keys: Vec<(f64, f32, &'a T)>,
    is_step: bool,
}

impl<'a, T> Keys<'a, T> {
    /// `between` interpolates as a player does, unless it would go another way.
    fn of(
        seconds: &[f64],
        samples: &'a [T],
        must_step: bool,
        is_near: impl Fn(&T, &T) -> bool,
        between: impl Fn(&T, &T, f64) -> Option<T>,
    ) -> Self {
        let is_step = must_step
            || samples.chunks(SAMPLES_IN_A_FRAME).all(|frame| frame.iter().all(|sample| is_near(sample, &frame[0])));
        let mut all = vec![(seconds[0], not_after(seconds[0]), &samples[0])];
        for (&time, stretch) in
            seconds[1..].iter().zip(samples.windows(SAMPLES_IN_A_FRAME + 1).step_by(SAMPLES_IN_A_FRAME))
        {
            let (written, [from, middle, to]) = (not_after(time), [0, 1, SAMPLES_IN_A_FRAME].map(|at| &stretch[at]));
            // What holds and then jumps gets one more key, just before the jump.
            if !is_step && is_near(from, middle) && !is_near(from, to) && written.next_down() > all[all.len() - 1].1 {
                all.push((time.next_down(), written.next_down(), from));
            }
            all.push((time, written, to));
        }
        let mut keys = vec![all[0]];
        for &[own, next] in all[1..].array_windows() {
            let last = keys[keys.len() - 1];
            let glides = || {
                between(last.2, next.2, (own.0 - last.0) / (next.0 - last.0))
                    .is_some_and(|value| is_near(own.2, &value))
            };
            let is_jump = own.1.next_up() == next.1 || own.1.next_down() == last.1;
            if if is_step { !is_near(own.2, last.2) } else { is_jump || !glides() } {
                keys.push(own);
            }
        }
        keys.extend(all[1..].last());
        Self { keys, is_step }
    }
}

impl Writer {
    /// `nodes` are the outer and the inner one, which are the same without shear.
    pub fn animate(
        &mut self,
        (clip, motion): (usize, &Motion),
        (id, [outer, inner]): (&Arc<str>, [usize; 2]),
        still: &Parts,
        track: &[Parts],
    ) {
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
            let is_near =
                |a: &DVec4, b: &DVec4| a.abs_diff_eq(*b, tolerance) || is_turn && a.abs_diff_eq(-b, tolerance);
            if samples.iter().all(|sample| is_near(sample, &read(still))) && !motion.kept.contains(&(id.clone(), path))
            {
                continue;
            }
            let between = |&start: &DVec4, &end: &DVec4, share| match is_turn {
                true => (start.dot(end) > 0.1).then(|| crate::curve::along_arc(start, end, share).normalize()),
                false => Some(start.lerp(end, share)),
            };
            // The parts of a sheared matrix can jump while it hardly changes, so nothing lies between them.
            let keys = Keys::of(&motion.seconds, &samples, outer != inner && path != "translation", is_near, between);
            let width = if is_turn { 4 } else { 3 };
            let numbers =
                Vec::from_iter(keys.keys.iter().flat_map(|key| key.2.as_vec4().to_array().into_iter().take(width)));
            let output = self.floats(&numbers, width, None, false);
            self.add_channel(clip, json!({ "node": node, "path": path }), &keys, output);
        }
    }

    pub fn animate_weights(
        &mut self,
        (clip, motion): (usize, &Motion),
        (id, node): (&Arc<str>, usize),
        still: &[f64],
        samples: &[Vec<f64>],
    ) {
        let is_near = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-9);
        let between =
            |a: &Vec<f64>, b: &Vec<f64>, share| Some(a.iter().zip(b).map(|(a, b)| a + (b - a) * share).collect());
        if samples.iter().any(|sample| sample != still) || motion.kept.contains(&(id.clone(), "weights")) {
            let keys = Keys::of(&motion.seconds, samples, false, is_near, between);
            let output = self.floats(
                &Vec::from_iter(keys.keys.iter().flat_map(|key| key.2).map(|&weight| weight as f32)),
                1,
                None,
                false,
            );
            self.add_channel(clip, json!({ "node": node, "path": "weights" }), &keys, output);
        }
    }

    fn add_channel<T>(
        &mut self,
        clip: usize,
        target: serde_json::Value,
        Keys { keys, is_step }: &Keys<T>,
        output: usize,
    ) {
        let seconds = Vec::from_iter(keys.iter().map(|key| key.1));
        let bits = Vec::from_iter(seconds.iter().map(|time| time.to_bits()));
        let input = self.times.get(&bits).copied().unwrap_or_else(|| self.floats(&seconds, 1, None, true));
        self.times.insert(bits, input);
        let (Animation { channels, samplers }, interpolation) =
            (&mut self.animations[clip], if *is_step { "STEP" } else { "LINEAR" });
        channels.push(json!({ "sampler": samplers.len(), "target": target }).to_string());
        samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }).to_string());
    }
}
