//! From glTF's animations to the clips of a model.

use super::document::item;
use super::read::Reader;
use super::schema::{self, Animation, Target};
use crate::model::Keys;
use nestwire_graph::{Error, Result};
use nestwire_nodes::animation::clips::{Channel, Sampling};

/// The shortest decimal that gives the same number, which keeps a scene file short.
fn widened(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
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
        for (index, animation) in self.file.root.animations.iter().enumerate() {
            self.read_clip(animation).map_err(|error| error.at(format_args!("animation {index}")))?;
        }
        self.model.add_clips();
        Ok(())
    }

    fn read_clip(&mut self, animation: &Animation) -> Result<()> {
        self.model.begin_clip(&animation.name);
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
            let keys = self.keys(keys, channel, driven.len())?;
            for (node, keys) in Vec::from(driven).into_iter().zip(keys) {
                self.model.add_keys(node, input, keys);
            }
        }
        Ok(())
    }

    /// What a glTF node has become: its MorphTargets for weights, and otherwise the one node that stands for it.
    fn driven_nodes(&self, node: usize, channel: Channel) -> Option<&[usize]> {
        match channel {
            Channel::Number => self.targets.get(&node).map(Vec::as_slice),
            _ => self.nodes.get(&node).map(std::slice::from_ref),
        }
    }

    /// One for each of `count` inputs, whose values take turns in the keys.
    fn keys(&self, keys: &schema::Keys, channel: Channel, count: usize) -> Result<Vec<Keys>> {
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
        let of_input = |turn: usize| Keys {
            channel,
            sampling,
            times: times.clone(),
            values: values[turn..].iter().step_by(count).copied().map(widened).collect(),
        };
        Ok((0..count).map(of_input).collect())
    }
}
