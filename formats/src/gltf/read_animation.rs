//! From glTF's animations to one Clip node, and a Track for each input that any of them drives.

use super::document::item;
use super::read::Reader;
use super::read_rig::distinct;
use super::schema::{Animation, Keys, Target};
use crate::model::ModelNode;
use nestwire_graph::{Error, Result};
use nestwire_nodes::animation::clips::{Channel, ClipData, Sampler, Sampling};
use std::collections::BTreeMap;

/// The shortest decimal that gives the same number, which keeps a scene file short.
fn widened(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}

/// The curves of each input that is driven, by its node and its name.
type Tracks = BTreeMap<(usize, &'static str), (Channel, Vec<Sampler>)>;

fn name_of(index: usize, animation: &Animation) -> String {
    if animation.name.trim().is_empty() { format!("clip_{index}") } else { animation.name.clone() }
}

/// What a channel drives.
struct Driven<'a> {
    node: Option<usize>,
    path: &'a str,
    /// If it is only one of the node's weights.
    weight: Option<usize>,
}

impl<'a> Driven<'a> {
    /// A pointer at anything but a node's own member stays whole, as the path.
    fn of(target: &'a Target) -> Self {
        if target.path != "pointer" {
            return Self { node: target.node, path: &target.path, weight: None };
        }
        let pointer = &*target.extensions.animated.pointer;
        match pointer.split('/').collect::<Vec<_>>()[..] {
            ["", "nodes", node, path] => Self { node: node.parse().ok(), path, weight: None },
            ["", "nodes", node, "weights", index] if let Ok(index) = index.parse() => {
                Self { node: node.parse().ok(), path: "weights", weight: Some(index) }
            }
            _ => Self { node: None, path: pointer, weight: None },
        }
    }
}

impl Reader<'_> {
    pub fn add_clips(&mut self) -> Result<()> {
        let animations = &self.file.root.animations;
        let names = animations.iter().enumerate().map(|(index, animation)| name_of(index, animation));
        let names = distinct(names, &mut Default::default());
        let mut tracks = Tracks::new();
        let mut clips = Vec::new();
        for (index, (animation, name)) in animations.iter().zip(names).enumerate() {
            let clip = self.read_clip(animation, name, &mut tracks);
            clips.push(clip.map_err(|error| error.at(format_args!("animation {index}")))?);
        }
        if !tracks.is_empty() {
            self.add_tracks(clips, tracks);
        }
        Ok(())
    }

    /// Adds the curves of one animation to the tracks.
    fn read_clip(&mut self, animation: &Animation, name: String, tracks: &mut Tracks) -> Result<ClipData> {
        let mut clip = ClipData { name, duration: 0.0 };
        for given in &animation.channels {
            let Driven { node, path, weight } = Driven::of(&given.target);
            let (input, channel) = match path {
                "translation" => ("position", Channel::Vector),
                "rotation" => ("rotation", Channel::Rotation),
                "scale" => ("scale", Channel::Vector),
                "weights" => ("weight", Channel::Number),
                path => {
                    self.model.warn(format!("the animation of {path:?} was left out"));
                    continue;
                }
            };
            let mut driven = node.and_then(|node| self.driven_nodes(node, channel)).unwrap_or_default();
            if let Some(index) = weight {
                driven = driven.get(index).map(std::slice::from_ref).unwrap_or_default();
            }
            let keys = item(&animation.samplers, given.sampler, "sampler")?;
            for (&node, sampler) in driven.iter().zip(self.samplers(keys, channel, driven.len(), &clip.name)?) {
                clip.duration = sampler.times.iter().copied().fold(clip.duration, f64::max);
                tracks.entry((node, input)).or_insert((channel, Vec::new())).1.push(sampler);
            }
        }
        Ok(clip)
    }

    /// What a glTF node has become: its MorphTargets for weights, and otherwise the one node that stands for it.
    fn driven_nodes(&self, node: usize, channel: Channel) -> Option<&[usize]> {
        match channel {
            Channel::Number => self.targets.get(&node).map(Vec::as_slice),
            _ => self.nodes.get(&node).map(std::slice::from_ref),
        }
    }

    /// The first clip plays.
    fn add_tracks(&mut self, clips: Vec<ClipData>, tracks: Tracks) {
        let ClipData { name, duration } = clips[0].clone();
        self.model.duration = Some(duration);
        let clip = self.model.add(ModelNode {
            inputs: vec![("clip", name.into()), ("clips", clips.into())],
            ..ModelNode::new("Clip", "")
        });
        for ((node, input), (channel, curves)) in tracks {
            let driven = self.model.node(node);
            let rest = driven.inputs.iter().find(|(own, _)| *own == input).map(|(_, value)| ("rest", value.clone()));
            let name = format!("{} {input}", if driven.name.is_empty() { driven.kind } else { &driven.name });
            let is_number = channel == Channel::Number;
            let parent = if is_number { driven.parent } else { Some(node) };
            let inputs = [("channel", channel.into()), ("curves", curves.into())].into_iter().chain(rest).collect();
            let wires = vec![("clip", clip, "name"), ("seconds", clip, "seconds")];
            let track = self.model.add(ModelNode { parent, inputs, wires, ..ModelNode::new("Track", &name) });
            self.model.node(node).wires.push((input, track, if is_number { "value" } else { "vector" }));
        }
    }

    /// One for each of `count` inputs, whose values take turns in the keys.
    fn samplers(&self, keys: &Keys, channel: Channel, count: usize, clip: &str) -> Result<Vec<Sampler>> {
        let sampling = match &*keys.interpolation {
            "STEP" => Sampling::Step,
            "CUBICSPLINE" => Sampling::Spline,
            _ => Sampling::Linear,
        };
        // A number in a list takes the memory of three points.
        self.file.spend(keys.output, 3 * (channel.width(Sampling::Linear) + 1))?;
        let times = self.file.vectors::<1>(keys.input)?.into_flattened();
        let values = self.file.floats(keys.output)?.0;
        if let Some([before, after]) = times.array_windows().find(|[before, after]| after < before) {
            return Err(Error::format(format_args!(
                "accessor {} has key times that go backward, from {before} to {after}",
                keys.input
            )));
        }
        for (accessor, numbers) in [(keys.input, &times), (keys.output, &values)] {
            if !numbers.iter().all(|number| number.is_finite()) {
                return Err(Error::format(format_args!("accessor {accessor} has a number that is not finite")));
            }
        }
        let wanted = times.len() * channel.width(sampling) * count;
        if count > 0 && values.len() != wanted {
            return Err(Error::format(format_args!(
                "accessor {} has {} numbers, but its {} keys need {wanted}",
                keys.output,
                values.len(),
                times.len()
            )));
        }
        if times.is_empty() {
            return Ok(Vec::new());
        }
        let times = Vec::from_iter(times.into_iter().map(widened));
        let sampler = |turn: usize| Sampler {
            clip: clip.into(),
            interpolation: sampling,
            times: times.clone(),
            values: values[turn..].iter().step_by(count).copied().map(widened).collect(),
        };
        Ok((0..count).map(sampler).collect())
    }
}
