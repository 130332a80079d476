//! A model's animations, as one Clip node and a Track for each input that any of them drives.

use super::{Model, ModelNode, free_name};
use glam::{DQuat, DVec3};
use nestwire_graph::Value;
use nestwire_nodes::animation::clips::{Channel, ClipData, Sampler, Sampling};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Clips {
    clips: Vec<ClipData>,
    names: FxHashSet<String>,
    /// The curves of each input that is driven, by its node and its name.
    tracks: BTreeMap<(usize, &'static str), (Channel, Vec<Sampler>)>,
    /// The nodes that are told how far the clip has played.
    followers: Vec<usize>,
}

/// The keys of one input in one clip.
#[derive(Clone)]
pub struct Keys {
    pub channel: Channel,
    pub sampling: Sampling,
    /// In seconds, and in order.
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

impl Keys {
    pub fn numbers(keys: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::linear(Channel::Number, keys.into_iter().map(|(time, number)| (time, [number])))
    }

    pub fn vectors(keys: impl IntoIterator<Item = (f64, DVec3)>) -> Self {
        Self::linear(Channel::Vector, keys.into_iter().map(|(time, vector)| (time, vector.to_array())))
    }

    pub fn rotations(keys: impl IntoIterator<Item = (f64, DQuat)>) -> Self {
        Self::linear(Channel::Rotation, keys.into_iter().map(|(time, turn)| (time, turn.to_array())))
    }

    /// Leaves out each key that its neighbours give anyway, and those that are not finite.
    fn linear<const N: usize>(channel: Channel, keys: impl Iterator<Item = (f64, [f64; N])>) -> Self {
        let mut kept: Vec<(f64, [f64; N])> = Vec::new();
        for key in keys.filter(|(time, value)| time.is_finite() && value.iter().all(|number| number.is_finite())) {
            if let [.., before, last] = kept[..]
                && lies_between(before, last, key)
            {
                kept.pop();
            }
            kept.push(key);
        }
        if let [first, last] = kept[..]
            && is_near(&first.1, &last.1)
        {
            kept.pop();
        }
        let times = kept.iter().map(|(time, _)| *time).collect();
        Self { channel, sampling: Sampling::Linear, times, values: kept.iter().flat_map(|(_, value)| *value).collect() }
    }

    /// Whether they give nothing but what the input has anyway.
    fn hold(&self, rest: Option<&Value>) -> bool {
        match (&self.times[..], self.channel, rest) {
            ([], ..) => true,
            ([_], Channel::Number, Some(Value::Float(rest))) => is_near(&self.values, &[*rest]),
            ([_], Channel::Vector, Some(Value::Vec3(rest))) => is_near(&self.values, &rest.to_array()),
            ([_], Channel::Rotation, Some(Value::Vec3(rest))) => {
                let rest = super::placement::quaternion_of(*rest);
                [rest, -rest].iter().any(|rest| is_near(&self.values, &rest.to_array()))
            }
            _ => false,
        }
    }
}

fn is_near(a: &[f64], b: &[f64]) -> bool {
    const ROUNDING: f64 = 1e-11;
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= ROUNDING * a.abs().max(1.0))
}

fn lies_between<const N: usize>(from: (f64, [f64; N]), key: (f64, [f64; N]), to: (f64, [f64; N])) -> bool {
    let share = (key.0 - from.0) / (to.0 - from.0);
    is_near(&key.1, &std::array::from_fn::<_, N, _>(|axis| from.1[axis] + (to.1[axis] - from.1[axis]) * share))
}

impl Model {
    /// The keys that are added from now on belong to a clip of that name.
    pub fn begin_clip(&mut self, name: &str) {
        let name = if name.trim().is_empty() { format!("clip_{}", self.clips.clips.len()) } else { name.into() };
        let name = free_name(name, &mut self.clips.names);
        self.clips.clips.push(ClipData { name, duration: 0.0 });
    }

    /// Makes the latest clip last until then at least.
    pub fn extend_clip(&mut self, seconds: f64) {
        if let Some(clip) = self.clips.clips.last_mut() {
            clip.duration = clip.duration.max(seconds);
        }
    }

    /// Gives the latest clip the seconds at which its file has it start and end. Those of the first are played.
    pub fn set_clip_range(&mut self, [start, end]: [f64; 2]) {
        if end > start.max(0.0) && end.is_finite() {
            self.extend_clip(end);
            self.playback.get_or_insert([start.max(0.0), end]);
        }
    }

    pub fn warn_of_early_motion(&mut self) {
        self.warn("a clip starts at time zero, so the motion before that does not play");
    }

    /// Drives an input in the latest clip.
    pub fn add_keys(&mut self, node: usize, input: &'static str, keys: Keys) {
        let Keys { channel, sampling, times, values } = keys;
        self.extend_clip(times.last().copied().unwrap_or_default());
        let clip = self.clips.clips.last().map(|clip| clip.name.clone()).unwrap_or_default();
        let (_, curves) = self.clips.tracks.entry((node, input)).or_insert((channel, Vec::new()));
        curves.push(Sampler { clip, interpolation: sampling, times, values });
    }

    /// The same, unless they change nothing.
    pub fn add_keys_that_act(&mut self, node: usize, input: &'static str, keys: Keys) {
        if !keys.hold(self.nodes[node].input(input)) {
            self.add_keys(node, input, keys);
        }
    }

    /// Has the Clip wired to the `seconds` of a node.
    pub fn follow_clip(&mut self, node: usize) {
        self.clips.followers.push(node);
    }

    /// Adds the Clip and its Tracks, if anything moves. The first clip plays.
    pub fn add_clips(&mut self) {
        let Clips { clips, tracks, followers, .. } = std::mem::take(&mut self.clips);
        let Some(ClipData { name, duration }) = clips.first().cloned() else { return };
        if tracks.is_empty() && followers.is_empty() {
            self.playback = None;
            return;
        }
        self.playback.get_or_insert([0.0, duration]);
        let clip = self.add(ModelNode::new("Clip", "").with("clip", name).with("clips", clips));
        for follower in followers {
            self.nodes[follower].wires.push(("seconds", clip, "seconds"));
        }
        for ((node, input), (channel, curves)) in tracks {
            let driven = &self.nodes[node];
            let rest = driven.input(input).map(|value| ("rest", value.clone()));
            let name = format!("{} {input}", if driven.name.is_empty() { driven.kind } else { &driven.name });
            // Only what has a placement is sure to hold nodes.
            let parent = if ["position", "rotation", "scale"].contains(&input) { Some(node) } else { driven.parent };
            let inputs = [("channel", channel.into()), ("curves", curves.into())].into_iter().chain(rest).collect();
            let wires = vec![("clip", clip, "name"), ("seconds", clip, "seconds")];
            let track = self.add(ModelNode { parent, inputs, wires, ..ModelNode::new("Track", &name) });
            self.nodes[node].wires.push((input, track, if channel == Channel::Number { "value" } else { "vector" }));
        }
    }
}
