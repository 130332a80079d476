//! From sampled matrices to glTF's channels, with only the keys that interpolation does not give.
//!
//! A sample is dropped if the key before it and the sample after it interpolate to it, within rounding.

use super::motion::{Motion, SAMPLES_IN_A_FRAME, not_after};
use super::shear;
use super::write::Writer;
use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};
use nestwire_graph::placement::{Pose, ROUNDING};
use nestwire_nodes::animation::curve::along_arc;
use serde_json::json;
use std::sync::Arc;

/// Samples that differ by less, as a share of the largest, are the same.
const TOLERANCE: f64 = 1e-9;
/// Between quaternions with a smaller dot product, nearly half a turn apart, a player might go the other way round.
const LEAST_DOT_PRODUCT: f64 = 0.1;

/// A matrix as glTF has it: translation, rotation and scale.
/// `inner` is the rotation of a second node, which shear takes.
#[derive(Clone, Copy)]
pub struct Trs {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub inner: Option<DQuat>,
}

impl Trs {
    pub fn of(matrix: &DAffine3) -> Self {
        let (rotation, scale, inner) = shear::split(matrix);
        Self { translation: matrix.translation, rotation, scale, inner }
    }

    /// Each with the mirrored axis of the one before, so that interpolating between them is sound.
    pub fn along(track: &[DAffine3]) -> Vec<Self> {
        let mut pose = Pose::IDENTITY;
        let mut rotation = DQuat::IDENTITY;
        let next = |matrix: &DAffine3| {
            let trs = if let Some(near) = pose.nearest_giving(matrix, ROUNDING) {
                pose = near;
                let turn = DQuat::from_mat3(&Pose { scale: DVec3::ONE, ..near }.matrix().matrix3).normalize();
                Self { translation: matrix.translation, rotation: turn, scale: near.scale, inner: None }
            } else if matrix.matrix3 == DMat3::ZERO {
                Self { rotation, ..Self::of(matrix) }
            } else {
                Self::of(matrix)
            };
            rotation = if trs.rotation.dot(rotation) < 0.0 { -trs.rotation } else { trs.rotation };
            Self { rotation, ..trs }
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

/// The glTF nodes that stand for one object. They are the same without shear.
#[derive(Clone, Copy)]
pub struct NodePair {
    pub outer: usize,
    pub inner: usize,
}

#[derive(Clone, Copy)]
struct Key<Value> {
    time: f64,
    /// That time as it is written.
    written: f32,
    value: Value,
}

/// Keys that give a row of samples.
struct Keys<'a, T> {
    keys: Vec<Key<&'a T>>,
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
        let mut all = vec![Key { time: seconds[0], written: not_after(seconds[0]), value: &samples[0] }];
        for (&time, stretch) in
            seconds[1..].iter().zip(samples.windows(SAMPLES_IN_A_FRAME + 1).step_by(SAMPLES_IN_A_FRAME))
        {
            let written = not_after(time);
            let [from, middle, to] = [0, 1, SAMPLES_IN_A_FRAME].map(|at| &stretch[at]);
            // What holds and then jumps gets one more key, just before the jump.
            if !is_step
                && is_near(from, middle)
                && !is_near(from, to)
                && written.next_down() > all[all.len() - 1].written
            {
                all.push(Key { time: time.next_down(), written: written.next_down(), value: from });
            }
            all.push(Key { time, written, value: to });
        }
        let mut keys = vec![all[0]];
        for &[key, next] in all[1..].array_windows() {
            let last = keys[keys.len() - 1];
            let is_needed = if is_step {
                !is_near(key.value, last.value)
            } else {
                let is_jump = key.written.next_up() == next.written || key.written.next_down() == last.written;
                let share = (key.time - last.time) / (next.time - last.time);
                is_jump || between(last.value, next.value, share).is_none_or(|value| !is_near(key.value, &value))
            };
            if is_needed {
                keys.push(key);
            }
        }
        keys.extend(all[1..].last());
        Self { keys, is_step }
    }
}

impl Writer<'_> {
    /// `clip` is the index of the motion that `track` is from.
    pub fn animate(&mut self, clip: usize, id: &Arc<str>, nodes: NodePair, still: &Trs, track: &[Trs]) {
        let motion: &Motion = &self.export.motions[clip];
        let NodePair { outer, inner } = nodes;
        let is_sheared = outer != inner;
        type Read = fn(&Trs) -> DVec4;
        let channels: [(usize, &str, Read); 4] = [
            (outer, "translation", |trs| trs.translation.extend(0.0)),
            (outer, "rotation", |trs| trs.rotation.into()),
            (outer, "scale", |trs| trs.scale.extend(0.0)),
            (inner, "rotation", |trs| trs.inner.unwrap_or_default().into()),
        ];
        for (node, path, read) in channels.into_iter().take(if is_sheared { 4 } else { 3 }) {
            let samples = Vec::from_iter(track.iter().map(read));
            let is_turn = path == "rotation";
            let tolerance =
                TOLERANCE * samples.iter().fold(0.0, |size: f64, sample| size.max(sample.abs().max_element()));
            let is_near =
                |a: &DVec4, b: &DVec4| a.abs_diff_eq(*b, tolerance) || is_turn && a.abs_diff_eq(-b, tolerance);
            if samples.iter().all(|sample| is_near(sample, &read(still))) && !motion.kept.contains(&(id.clone(), path))
            {
                continue;
            }
            let between = |&start: &DVec4, &end: &DVec4, share| {
                if !is_turn {
                    Some(start.lerp(end, share))
                } else if start.dot(end) > LEAST_DOT_PRODUCT {
                    Some(along_arc(start, end, share).normalize())
                } else {
                    None
                }
            };
            // The parts of a sheared matrix can jump while it hardly changes, so nothing lies between them.
            let keys = Keys::of(&motion.seconds, &samples, is_sheared && path != "translation", is_near, between);
            let width = if is_turn { 4 } else { 3 };
            let numbers =
                Vec::from_iter(keys.keys.iter().flat_map(|key| key.value.as_vec4().to_array().into_iter().take(width)));
            let output = self.floats(&numbers, width, None, false);
            self.add_channel(clip, json!({ "node": node, "path": path }), &keys, output);
        }
    }

    pub fn animate_weights(&mut self, clip: usize, id: &Arc<str>, node: usize, still: &[f64]) {
        let motion: &Motion = &self.export.motions[clip];
        let Some(samples) = motion.weights.get(id) else { return };
        let is_near = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= TOLERANCE);
        let between =
            |a: &Vec<f64>, b: &Vec<f64>, share| Some(a.iter().zip(b).map(|(a, b)| a + (b - a) * share).collect());
        if samples.iter().any(|sample| sample != still) || motion.kept.contains(&(id.clone(), "weights")) {
            let keys = Keys::of(&motion.seconds, samples, false, is_near, between);
            let output = self.floats(
                &Vec::from_iter(keys.keys.iter().flat_map(|key| key.value).map(|&weight| weight as f32)),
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
        let seconds = Vec::from_iter(keys.iter().map(|key| key.written));
        let bits = Vec::from_iter(seconds.iter().map(|time| time.to_bits()));
        let input = self.times.get(&bits).copied().unwrap_or_else(|| self.floats(&seconds, 1, None, true));
        self.times.insert(bits, input);
        let Animation { channels, samplers } = &mut self.animations[clip];
        let interpolation = if *is_step { "STEP" } else { "LINEAR" };
        channels.push(json!({ "sampler": samplers.len(), "target": target }).to_string());
        samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }).to_string());
    }
}
