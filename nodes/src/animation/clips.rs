//! Named animations, as models bring them: one node chooses the clip, and one for each input has that input's curves.

use crate::animation::curve::along_arc;
use glam::{DMat3, DQuat, DVec3, DVec4};
use nestwire_graph::placement::angles;
use nestwire_graph::{
    Compute, Error, Kind, Moment, PortType, Result, Type, Value, builtin, choice, kind, not_found, record,
};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::clip_chooser::<Clip>(), Kind::value::<Track>()]
}

record! {
    /// One of the clips that can be chosen.
    pub struct ClipData {
        /// What it is chosen by.
        name: String = String::new(),
        /// In seconds.
        duration: f64 = 0.0,
    }
}

kind! {
    /// Chooses and plays one of a model's clips, for the Tracks that are wired from it.
    struct Clip {
        /// The name of the one that plays. If empty, all Tracks rest.
        clip: String = String::new(),
        /// Whether it starts again at its end, rather than holding its last pose.
        repeat: bool = false,
        /// Multiplies the time.
        speed: f64 = 1.0,
        /// Delays it by this many of its seconds.
        #[port(measured_in("s"))]
        shift: f64 = 0.0,
        /// Each has a `name`, and a `duration` in seconds.
        #[port(unwirable())]
        clips: Vec<ClipData> = Vec::new(),
    } -> {
        /// Of the clip that plays.
        name: String,
        /// How far it has played.
        seconds: f64,
    }
}

impl Compute for Clip {
    fn compute(self, moment: &mut Moment) -> Result<(String, f64)> {
        if self.clip.is_empty() {
            return Ok((self.clip, 0.0));
        }
        let unknown = || not_found("no clip", &self.clip, self.clips.iter().map(|clip| &*clip.name));
        let ClipData { duration, .. } = *self.clips.iter().find(|clip| clip.name == self.clip).ok_or_else(unknown)?;
        let seconds = moment.seconds() * self.speed - self.shift;
        let played =
            if self.repeat && duration > 0.0 { seconds.rem_euclid(duration) } else { seconds.min(duration).max(0.0) };
        Ok((self.clip, played))
    }
}

choice! {
    pub enum Channel { Vector, Rotation, Number }
}

choice! {
    pub enum Sampling { Step, Linear, Spline }
}

impl Channel {
    /// The numbers in each of its keys.
    pub fn width(self, sampling: Sampling) -> usize {
        let of_value = match self {
            Self::Vector => 3,
            Self::Rotation => 4,
            Self::Number => 1,
        };
        if sampling == Sampling::Spline { 3 * of_value } else { of_value }
    }
}

record! {
    /// The keys of one input in one clip.
    pub struct Sampler {
        /// The name of that clip.
        clip: String = String::new(),
        /// Between the keys.
        interpolation: Sampling = Sampling::Linear,
        /// Of each key, in seconds.
        times: Vec<f64> = Vec::new(),
        /// One key after another.
        values: Vec<f64> = Vec::new(),
    }
}

/// A list of samplers that is read where it is, since it is long and only two keys matter at a time.
struct Samplers(Value);

impl PortType for Samplers {
    const TYPE: Type = Vec::<Sampler>::TYPE;

    fn from_value(value: &Value) -> Option<Self> {
        Some(Self(value.clone()))
    }

    fn into_value(self) -> Value {
        self.0
    }
}

fn items(list: Option<&Value>) -> &[Value] {
    if let Some(Value::List(items)) = list { items } else { &[] }
}

fn member<'a>(record: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Record(fields) = record else { return None };
    fields.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
}

kind! {
    /// The curves of one input in each clip of a model.
    struct Track {
        /// Wire a Clip's `name` here.
        clip: String = String::new(),
        /// Wire that Clip's `seconds` here.
        #[port(measured_in("s"))]
        seconds: f64 = 0.0,
        /// The keys of a Rotation are quaternions, and it gives degrees.
        channel: Channel = Channel::Vector,
        /// What it gives in a clip that it has no curve for.
        rest: DVec3 = DVec3::ZERO,
        /// Each has a `clip`, `times`, `values`, and an `interpolation` of Step, Linear or Spline. A Spline's keys
        /// are a slope coming in, the value, and a slope going out.
        #[port(unwirable())]
        curves: Samplers = Samplers(Vec::<Sampler>::new().into()),
    } -> {
        /// For a position, a rotation or a scale.
        vector: DVec3,
        /// For a number: the first of those three.
        value: f64,
    }
}

impl Track {
    fn sample(&self, sampler: &Value) -> Result<DVec4> {
        // Times come in single precision, where a key that is meant for a frame can lie just after it.
        const SLACK: f64 = 2e-7;
        let times = items(member(sampler, "times"));
        let values = items(member(sampler, "values"));
        let sampling = member(sampler, "interpolation").and_then(Value::to).unwrap_or(Sampling::Linear);
        let width = self.channel.width(Sampling::Linear);
        let stride = self.channel.width(sampling);
        let number = |value: &Value| value.to::<f64>().unwrap_or_default();
        let now = self.seconds * if sampling == Sampling::Step { 1.0 + SLACK } else { 1.0 };
        let to = times.partition_point(|time| number(time) <= now);
        // Looking at all keys in each frame would make a long clip quadratic.
        let nearby = times[to.saturating_sub(16)..].iter().take(32);
        if times.is_empty() || values.len() != times.len() * stride || !nearby.map(number).is_sorted() {
            return Err(Error::refused(format_args!(
                "the curve of `{}` needs `times` in order, and {stride} `values` for each",
                self.clip
            )));
        }
        let part = |key: usize, part: usize| {
            let numbers = &values[key * stride + if stride > width { part * width } else { 0 }..][..width];
            DVec4::from_array(std::array::from_fn(|channel| numbers.get(channel).map_or(0.0, number)))
        };
        if to == 0 || to == times.len() || sampling == Sampling::Step {
            return Ok(part(to.saturating_sub(1), 1));
        }
        let start = part(to - 1, 1);
        let end = part(to, 1);
        let span = number(&times[to]) - number(&times[to - 1]);
        let share = (now - number(&times[to - 1])) / span;
        Ok(match (sampling, self.channel) {
            (Sampling::Spline, _) => {
                let slopes = (part(to - 1, 2) * (1.0 - share) - part(to, 0) * share) * span * share * (1.0 - share);
                start + (end - start) * share * share * (3.0 - 2.0 * share) + slopes
            }
            (_, Channel::Rotation) => {
                along_arc(start.normalize_or(DVec4::W), end.normalize_or(DVec4::W) * start.dot(end).signum(), share)
            }
            _ => start.lerp(end, share),
        })
    }
}

impl Compute for Track {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, f64)> {
        let is_playing =
            |sampler: &&Value| matches!(member(sampler, "clip"), Some(Value::Text(name)) if **name == *self.clip);
        let vector = match items(Some(&self.curves.0)).iter().find(is_playing) {
            Some(sampler) if self.channel == Channel::Rotation => {
                let turn = DQuat::from_vec4(self.sample(sampler)?.normalize_or(DVec4::W));
                angles(&DMat3::from_quat(turn), self.rest)
            }
            Some(sampler) => self.sample(sampler)?.truncate(),
            None => self.rest,
        };
        Ok((vector, vector.x))
    }
}

/// The name and the duration of each clip, if the node is a Clip.
pub fn clips_of(node: nestwire_graph::Node) -> Vec<(String, f64)> {
    if !node.kind().is("Clip") {
        return Vec::new();
    }
    let clips = node.literal::<Vec<ClipData>>("clips");
    clips.into_iter().flatten().map(|clip| (clip.name, clip.duration)).collect()
}

/// The frame on which a clip of that length ends.
pub fn last_frame(seconds: f64, fps: f64) -> i32 {
    (seconds * fps - 1e-3).ceil() as i32
}
