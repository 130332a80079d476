//! A clip's sampler as keys that can be edited, and back. A sampler has seconds and quaternions, and keys have frames
//! and degrees.
//!
//! Guarantee: a key that comes back unchanged keeps its very numbers.

use super::clips::{Channel, Sampler, Sampling};
use super::curve::{Curve, Interpolation, Key, Repeat, degrees, padded, turn};
use glam::{DQuat, DVec3, DVec4};
use nestwire_graph::{Error, Result, Type};

/// Times come in single precision, so one that is this near to a whole frame is meant for it.
const ON_FRAME: f64 = 1e-3;
/// The frames over which a slope is taken from degrees to quaternions, or back.
const NUDGE: f64 = 1e-4;

/// What the samplers of one Track have in common.
#[derive(Clone, Copy)]
pub struct TrackFormat {
    pub channel: Channel,
    /// Of several ways to write a rotation, keys take the one that starts near this.
    pub rest: DVec3,
    pub fps: f64,
}

impl TrackFormat {
    pub fn curve(self, keys: Vec<Key>) -> Result<Curve> {
        let value_type = if self.channel == Channel::Number { Type::Float } else { Type::Vec3 };
        Curve::new(value_type, keys, self.channel == Channel::Rotation, Repeat::Hold)
    }

    pub fn keys(self, sampler: &Sampler) -> Result<Vec<Key>> {
        let width = self.channel.width(Sampling::Linear);
        let stride = self.channel.width(sampler.interpolation);
        if sampler.values.len() != sampler.times.len() * stride {
            return Err(Error::refused(format_args!(
                "the curve of `{}` needs {stride} `values` for each time",
                sampler.clip
            )));
        }
        let channels = width.min(3);
        let mut near = self.rest.extend(0.0);
        let mut keys = Vec::new();
        for (time, numbers) in sampler.times.iter().zip(sampler.values.chunks(stride)) {
            let parts = Vec::from_iter(numbers.chunks(width).map(padded));
            let stored = parts[parts.len() / 2];
            near = self.shown(stored, near);
            let slope = |tangent: DVec4| {
                let nudged = self.shown(stored + tangent / self.fps * NUDGE, near);
                let slope =
                    if self.channel == Channel::Rotation { (nudged - near) / NUDGE } else { tangent / self.fps };
                slope.to_array()[..channels].to_vec()
            };
            let (slope_in, slope_out) =
                if let [coming, _, going] = parts[..] { (slope(coming), slope(going)) } else { Default::default() };
            let frame = time * self.fps;
            keys.push(Key {
                frame: if (frame - frame.round()).abs() < ON_FRAME { frame.round() } else { frame },
                value: near.to_array()[..channels].into(),
                interpolation: interpolation_of(sampler.interpolation),
                slope_in,
                slope_out,
            });
        }
        Ok(keys)
    }

    fn shown(self, stored: DVec4, near: DVec4) -> DVec4 {
        if self.channel == Channel::Rotation {
            degrees(DQuat::from_vec4(stored.normalize_or(DVec4::W)), near)
        } else {
            stored
        }
    }

    /// `old` with those keys in place of its own. It has one interpolation, so a key with another changes all.
    pub fn sampler(self, keys: Vec<Key>, old: &Sampler) -> Result<Sampler> {
        let old_keys = self.keys(old)?;
        let changed = keys.iter().map(|key| key.interpolation).find(|own| *own != interpolation_of(old.interpolation));
        let interpolation = changed.map_or(old.interpolation, sampling_of);
        let width = self.channel.width(Sampling::Linear);
        let stride = self.channel.width(interpolation);
        let curve = self.curve(keys)?;
        let mut sampler = Sampler { clip: old.clip.clone(), interpolation, ..Sampler::default() };
        for (index, key) in curve.keys().iter().enumerate() {
            let same_frame = old_keys.binary_search_by(|own| own.frame.total_cmp(&key.frame)).ok();
            sampler.times.push(same_frame.map_or(key.frame / self.fps, |old_index| old.times[old_index]));
            if let Some(old_index) = same_frame.filter(|&old_index| old_keys[old_index] == *key && changed.is_none()) {
                sampler.values.extend(&old.values[old_index * stride..][..stride]);
                continue;
            }
            // A spline goes the long way between quaternions that point apart.
            let neighbour = match sampler.values.len().checked_sub(stride) {
                Some(last) => padded(&sampler.values[last + (stride - width) / 2..][..width]),
                None => old.values.get((stride - width) / 2..).map_or(DVec4::W, padded),
            };
            let stored = self.stored(padded(&key.value), neighbour);
            let tangent = |slope: DVec4| match self.channel {
                Channel::Rotation => {
                    (self.stored(padded(&key.value) + slope * NUDGE, stored) - stored) / NUDGE * self.fps
                }
                _ => slope * self.fps,
            };
            let [coming, going] = curve.slopes(index).map(tangent);
            let parts: &[DVec4] = if interpolation == Sampling::Spline { &[coming, stored, going] } else { &[stored] };
            sampler.values.extend(parts.iter().flat_map(|part| part.to_array().into_iter().take(width)));
        }
        Ok(sampler)
    }

    fn stored(self, shown: DVec4, near: DVec4) -> DVec4 {
        if self.channel != Channel::Rotation {
            return shown;
        }
        let quaternion = DVec4::from(turn(shown));
        if quaternion.dot(near) < 0.0 { -quaternion } else { quaternion }
    }
}

pub fn interpolation_of(sampling: Sampling) -> Interpolation {
    match sampling {
        Sampling::Step => Interpolation::Step,
        Sampling::Linear => Interpolation::Linear,
        Sampling::Spline => Interpolation::Cubic,
    }
}

fn sampling_of(interpolation: Interpolation) -> Sampling {
    match interpolation {
        Interpolation::Step => Sampling::Step,
        Interpolation::Linear => Sampling::Linear,
        Interpolation::Cubic => Sampling::Spline,
    }
}
