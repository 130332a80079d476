//! From glTF's animations to one Clip node, and a Track for each input that any of them drives.

use super::document::item;
use super::read::Reader;
use super::read_rig::distinct;
use super::schema::Keys;
use crate::formats::model::ModelNode;
use crate::library::clips::{Channel, Sampler, Sampling, Take};
use nestwire_graph::{Error, Result};
use std::collections::BTreeMap;

/// The shortest decimal that gives the same number, which keeps a scene file short.
fn widened(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}

impl Reader<'_> {
    pub fn add_clips(&mut self) -> Result<()> {
        let (animations, mut tracks, mut takes) =
            (&self.file.root.animations, BTreeMap::<_, (Channel, Vec<Sampler>)>::new(), Vec::new());
        let names = animations
            .iter()
            .enumerate()
            .map(|(index, own)| if own.name.trim().is_empty() { format!("clip_{index}") } else { own.name.clone() });
        for (index, (animation, name)) in animations.iter().zip(distinct(names, &mut Default::default())).enumerate() {
            let mut take = Take { name, duration: 0.0 };
            for channel in &animation.channels {
                let (node, path) = (channel.target.node, &*channel.target.path);
                let own = Vec::from_iter(node.and_then(|node| self.nodes.get(&node).copied()));
                let (driven, input, kind) = match path {
                    "translation" => (own, "position", Channel::Vector),
                    "rotation" => (own, "rotation", Channel::Rotation),
                    "scale" => (own, "scale", Channel::Vector),
                    "weights" => (
                        node.and_then(|node| self.targets.get(&node).cloned()).unwrap_or_default(),
                        "weight",
                        Channel::Number,
                    ),
                    _ => {
                        self.model.warn(format!("the animation of {path:?} was left out"));
                        continue;
                    }
                };
                let samplers = item(&animation.samplers, channel.sampler, "sampler")
                    .and_then(|keys| self.samplers(keys, kind, driven.len(), &take.name));
                for (node, sampler) in
                    driven.into_iter().zip(samplers.map_err(|error| error.at(format_args!("animation {index}")))?)
                {
                    take.duration = sampler.times.iter().copied().fold(take.duration, f64::max);
                    tracks.entry((node, input)).or_insert((kind, Vec::new())).1.push(sampler);
                }
            }
            takes.push(take);
        }
        let Some(Take { name, duration }) = takes.first().filter(|_| !tracks.is_empty()).cloned() else {
            return Ok(());
        };
        self.model.duration = Some(duration);
        let clip = self.model.add(ModelNode {
            inputs: vec![("clip", name.into()), ("clips", takes.into())],
            ..ModelNode::new("Clip", "")
        });
        for ((node, input), (channel, curves)) in tracks {
            let driven = self.model.node(node);
            let rest = driven.inputs.iter().find(|(own, _)| *own == input).map(|(_, value)| ("rest", value.clone()));
            let (name, is_number) = (
                format!("{} {input}", if driven.name.is_empty() { driven.kind } else { &driven.name }),
                channel == Channel::Number,
            );
            let parent = if is_number { driven.parent } else { Some(node) };
            let inputs = [("channel", channel.into()), ("curves", curves.into())].into_iter().chain(rest).collect();
            let wires = vec![("clip", clip, "name"), ("seconds", clip, "seconds")];
            let track = self.model.add(ModelNode { parent, inputs, wires, ..ModelNode::new("Track", &name) });
            self.model.node(node).wires.push((input, track, if is_number { "value" } else { "vector" }));
        }
        Ok(())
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
        let (times, values) = (self.file.vectors::<1>(keys.input)?.into_flattened(), self.file.floats(keys.output)?.0);
        if let Some([before, after]) = times.array_windows().find(|[before, after]| after < before) {
            return Err(Error::format(format_args!(
                "accessor {} has key times that go backward, from {before} to {after}",
                keys.input
            )));
        }
        if let Some((accessor, _)) = [(keys.input, &times), (keys.output, &values)]
            .into_iter()
            .find(|(_, all)| !all.iter().all(|number| number.is_finite()))
        {
            return Err(Error::format(format_args!("accessor {accessor} has a number that is not finite")));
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
        let times = Vec::from_iter(times.into_iter().map(widened));
        let sampler = |turn: usize| Sampler {
            clip: clip.into(),
            interpolation: sampling,
            times: times.clone(),
            values: values[turn..].iter().step_by(count).copied().map(widened).collect(),
        };
        Ok((0..count).filter(|_| !times.is_empty()).map(sampler).collect())
    }
}
