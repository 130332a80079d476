//! Keys, and the values between them: steps, lines, or monotone cubic splines. Rotations go as quaternions.
//!
//! Guarantee: the curve passes through each key, and but for rotations and given slopes no channel overshoots the keys
//! beside it.

use glam::{DMat3, DQuat, DVec4};
use nestwire_graph::placement::angles;
use nestwire_graph::{Error, Result, Type, Value, choice, record};

choice! {
    /// How a value gets from one key to the next. Cubic is smooth, and never overshoots a key.
    pub enum Interpolation { Step, Linear, Cubic }
}

choice! {
    /// What a curve does outside its keys.
    pub enum Repeat { Hold, Loop, Bounce, Continue }
}

record! {
    /// A value at one frame.
    pub struct Key {
        /// When.
        frame: f64 = 0.0,
        /// One number for each channel, or one for all. A colour may leave out its opacity.
        value: Vec<f64> = Vec::new(),
        /// From here to the next key.
        interpolation: Interpolation = Interpolation::Linear,
        /// Of a cubic curve as it arrives, per frame and for each channel. If empty, it is chosen not to overshoot.
        slope_in: Vec<f64> = Vec::new(),
        /// The same as it leaves.
        slope_out: Vec<f64> = Vec::new(),
    }
}

/// Keys of one type, in order of time, each with all its channels.
#[derive(Clone)]
pub struct Curve {
    value_type: Type,
    keys: Vec<Key>,
    is_rotation: bool,
    repeat: Repeat,
}

impl Curve {
    /// Of two keys on one frame, the later counts.
    pub fn new(value_type: Type, mut keys: Vec<Key>, short_way: bool, repeat: Repeat) -> Result<Self> {
        let width = value_type.lanes().ok_or_else(|| Error::refused(format_args!("a {value_type} cannot be keyed")))?;
        for Key { frame, value, slope_in, slope_out, .. } in &mut keys {
            for slope in [slope_in, slope_out] {
                match slope.len() {
                    1 => slope.resize(width, slope[0]),
                    3 if value_type == Type::Color => slope.push(0.0),
                    given if given == 0 || given == width => {}
                    given => {
                        let cause = format_args!(
                            "a slope at frame {frame} has {given} numbers, but a {value_type} has {width}"
                        );
                        return Err(Error::refused(cause));
                    }
                }
            }
            match (value.len(), value_type) {
                (3, Type::Color) => value.push(1.0),
                (1, Type::Color) => *value = vec![value[0], value[0], value[0], 1.0],
                (1, _) => value.resize(width, value[0]),
                (given, _) if given == width => {}
                (given, _) => {
                    let cause =
                        format_args!("the key at frame {frame} has {given} numbers, but a {value_type} has {width}");
                    return Err(Error::refused(cause));
                }
            }
        }
        keys.reverse();
        keys.sort_by(|a, b| (a.frame + 0.0).total_cmp(&(b.frame + 0.0)));
        keys.dedup_by_key(|key| key.frame);
        Ok(Self { value_type, keys, is_rotation: short_way && value_type == Type::Vec3, repeat })
    }

    /// The channels of a value that can be keyed. A material counts as its colour.
    pub fn channels_of(value: &Value) -> Option<Vec<f64>> {
        Some(match value {
            Value::Bool(on) => vec![f64::from(*on)],
            Value::Int(number) => vec![*number as f64],
            Value::Float(number) => vec![*number],
            Value::Vec2(vector) => vector.to_array().into(),
            Value::Vec3(vector) => vector.to_array().into(),
            Value::Color(color) => color.0.into(),
            Value::Material(material) => material.base_color.0.into(),
            _ => return None,
        })
    }

    /// The type of its values.
    pub fn value_type(&self) -> Type {
        self.value_type
    }

    /// Its keys.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// Its value at a frame.
    pub fn value_at(&self, frame: f64) -> Value {
        Value::from_channels(self.value_type, self.channels_at(frame))
    }

    /// The same as numbers, with zero for the channels that it lacks.
    pub fn channels_at(&self, frame: f64) -> DVec4 {
        let [first, .., last] = &self.keys[..] else { return self.keys.first().map(channels).unwrap_or_default() };
        let span = last.frame - first.frame;
        let elapsed = frame - first.frame;
        if self.repeat == Repeat::Hold || (0.0..=span).contains(&elapsed) {
            return self.between_keys(frame);
        }
        let laps = elapsed.div_euclid(span);
        let rest = elapsed.rem_euclid(span);
        let is_returning = self.repeat == Repeat::Bounce && laps.rem_euclid(2.0) == 1.0;
        let within = self.between_keys(if is_returning { last.frame - rest } else { first.frame + rest });
        match self.repeat {
            Repeat::Continue if self.is_rotation => {
                let (axis, angle) = (turn(channels(last)) * turn(channels(first)).inverse()).to_axis_angle();
                let near = within + (channels(last) - channels(first)) * laps;
                degrees(DQuat::from_axis_angle(axis, angle * laps) * turn(within), near)
            }
            Repeat::Continue => within + (channels(last) - channels(first)) * laps,
            _ => within,
        }
    }

    fn between_keys(&self, frame: f64) -> DVec4 {
        let index = self.keys.partition_point(|key| key.frame <= frame).saturating_sub(1);
        let from = &self.keys[index];
        let is_held = frame <= from.frame || from.interpolation == Interpolation::Step || self.value_type == Type::Bool;
        let Some(to) = self.keys.get(index + 1).filter(|_| !is_held) else { return channels(from) };
        let share = (frame - from.frame) / (to.frame - from.frame);
        let start = channels(from);
        let end = channels(to);
        if from.interpolation == Interpolation::Cubic && !(from.slope_out.is_empty() && to.slope_in.is_empty()) {
            let slopes =
                [self.slopes(index)[1], self.slopes(index + 1)[0]].map(|slope| slope * (to.frame - from.frame));
            return hermite([start, start + self.change(start, end)], slopes, share);
        }
        if to.value == from.value {
            return start;
        }
        match (from.interpolation, self.is_rotation) {
            (Interpolation::Cubic, false) => {
                self.cubic(index, share, self.around(index, channels)).clamp(start.min(end), start.max(end))
            }
            (_, false) => (start + (end - start) * share).clamp(start.min(end), start.max(end)),
            (interpolation, true) => {
                let mut turns = self.around(index, |key| DVec4::from(turn(channels(key))));
                // Each of two opposite quaternions is the same rotation; the nearer one is the short way.
                for (at, neighbour) in [(0, 1), (2, 1), (3, 2)] {
                    turns[at] *= if turns[at].dot(turns[neighbour]) < -1e-12 { -1.0 } else { 1.0 };
                }
                let blended = match interpolation {
                    Interpolation::Cubic => self.cubic(index, share, turns),
                    _ => along_arc(turns[1], turns[2], share),
                };
                degrees(DQuat::from_vec4(blended.normalize()), start + self.change(start, end) * share)
            }
        }
    }

    /// Of the key before a stretch, its two ends, and the key after. At an end of the curve a key stands in twice.
    fn around<T>(&self, index: usize, read: impl Fn(&Key) -> T) -> [T; 4] {
        [index.saturating_sub(1), index, index + 1, index + 2].map(|at| read(&self.keys[at.min(self.keys.len() - 1)]))
    }

    /// A rotation changes the short way.
    fn change(&self, from: DVec4, to: DVec4) -> DVec4 {
        if self.is_rotation {
            (to - from).map(|change| change - 360.0 * (change / 360.0).round_ties_even())
        } else {
            to - from
        }
    }

    /// Those with which a cubic curve arrives at a key and leaves it, per frame.
    pub fn slopes(&self, index: usize) -> [DVec4; 2] {
        let key = &self.keys[index];
        let before = &self.keys[index.saturating_sub(1)];
        let after = self.keys.get(index + 1).unwrap_or(key);
        let changes = [self.change(channels(before), channels(key)), self.change(channels(key), channels(after))];
        let chosen = monotone_slope(changes, [key.frame - before.frame, after.frame - key.frame]);
        [&key.slope_in, &key.slope_out].map(|given| if given.is_empty() { chosen } else { padded(given) })
    }

    fn cubic(&self, index: usize, share: f64, values: [DVec4; 4]) -> DVec4 {
        let frames = self.around(index, |key| key.frame);
        let slope_at = |at: usize| {
            let changes = [values[at] - values[at - 1], values[at + 1] - values[at]];
            monotone_slope(changes, [frames[at] - frames[at - 1], frames[at + 1] - frames[at]])
                * (frames[2] - frames[1])
        };
        hermite([values[1], values[2]], [slope_at(1), slope_at(2)], share)
    }
}

/// That of Fritsch and Butland, between two stretches. It is flat at a peak and at both ends.
fn monotone_slope(changes: [DVec4; 2], [before, after]: [f64; 2]) -> DVec4 {
    let coming = changes[0] / before;
    let going = changes[1] / after;
    let mean = 3.0 * (before + after) / ((before + 2.0 * after) / coming + (2.0 * before + after) / going);
    DVec4::select((coming * going).cmpgt(DVec4::ZERO), mean, DVec4::ZERO)
}

/// The slopes are over the whole stretch.
fn hermite([start, end]: [DVec4; 2], [leaving, arriving]: [DVec4; 2], share: f64) -> DVec4 {
    let rest = 1.0 - share;
    start + (end - start) * share * share * (3.0 - 2.0 * share) + (leaving * rest - arriving * share) * share * rest
}

/// With zero for the channels that are lacking.
pub fn padded(numbers: &[f64]) -> DVec4 {
    DVec4::from_array(std::array::from_fn(|channel| numbers.get(channel).copied().unwrap_or_default()))
}

fn channels(key: &Key) -> DVec4 {
    padded(&key.value)
}

/// Going through the angles themselves, rather than a matrix, lets a half turn keep its sense.
pub(super) fn turn(degrees: DVec4) -> DQuat {
    let [x, y, z, _] = degrees.to_array().map(f64::to_radians);
    DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x)
}

pub(super) fn degrees(turn: DQuat, near: DVec4) -> DVec4 {
    angles(&DMat3::from_quat(turn), near.truncate()).extend(0.0)
}

/// At an even pace, and in proportion to a unit quaternion.
pub fn along_arc(from: DVec4, to: DVec4, share: f64) -> DVec4 {
    let angle = 2.0 * from.distance(to).atan2((from + to).length());
    if angle < 1e-9 { from } else { from * (angle * (1.0 - share)).sin() + to * (angle * share).sin() }
}
