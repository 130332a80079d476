//! The keys behind an input: those of a Keyframes node, or those that a Track has for the clip that plays.

use nestwire_graph::{Edit, Error, InputState, Node, Result, Value};
use nestwire_nodes::animation::clips::{ClipData, Sampler};
use nestwire_nodes::animation::curve::{Curve, Key};
use nestwire_nodes::animation::samplers::TrackFormat;
use std::sync::Arc;

/// A node with keys, as far as its literals tell.
#[derive(Clone)]
pub struct Keyed {
    /// Its id.
    pub id: Arc<str>,
    /// Its keys.
    pub curve: Curve,
    speed: f64,
    shift: f64,
    clip: Option<PlayingClip>,
}

#[derive(Clone)]
struct PlayingClip {
    /// The id of the Clip node.
    player: Arc<str>,
    name: String,
    /// Its length in frames, if it repeats.
    period: Option<f64>,
    format: TrackFormat,
}

/// The Clip that a Track is wired from.
pub(super) fn player_of(track: Node) -> Option<Node> {
    if !track.kind().is("Track") {
        return None;
    }
    let end = *track.input_state("clip")?.wires.first()?;
    track.other(end.node).filter(|player| player.kind().is("Clip"))
}

/// Refuses a Track whose clip is chosen by a wire, since its keys are found by the literal.
pub(super) fn check_clip_is_known(track: Node) -> Result<()> {
    match player_of(track).filter(|player| player.wires().any(|(input, _)| input == "clip")) {
        Some(player) => Err(Error::refused(format_args!("{}.clip is wired; disconnect it to key a clip", player.id()))),
        None => Ok(()),
    }
}

impl Keyed {
    /// Whether a node is a Keyframes node.
    pub fn is_kind_of(node: Node) -> bool {
        node.kind().is("Keyframes")
    }

    /// Unless the node is of another kind, its keys are unsound, or it is a Track and no clip plays.
    pub fn of(node: Node) -> Option<Self> {
        if !Self::is_kind_of(node) {
            return Self::of_track(node);
        }
        let value_type = node.outputs().find(|output| output.name == "value")?.value_type;
        let curve = Curve::new(value_type, node.literal("keys")?, node.literal("short_way")?, node.literal("repeat")?);
        let speed = node.literal("speed")?;
        Some(Self { id: node.shared_id(), curve: curve.ok()?, speed, shift: node.literal("shift")?, clip: None })
    }

    fn of_track(track: Node) -> Option<Self> {
        check_clip_is_known(track).ok()?;
        let player = player_of(track)?;
        let name: String = player.literal("clip")?;
        let duration = player.literal::<Vec<ClipData>>("clips")?.into_iter().find(|clip| clip.name == name)?.duration;
        let fps = track.holders().last()?.literal("fps")?;
        let format = TrackFormat { channel: track.literal("channel")?, rest: track.literal("rest")?, fps };
        let keys = sampler_for(track, &name).map_or(Ok(Vec::new()), |sampler| format.keys(&sampler));
        let period = (player.literal("repeat")? && duration > 0.0).then_some(duration * fps);
        Some(Self {
            id: track.shared_id(),
            curve: format.curve(keys.ok()?).ok()?,
            speed: player.literal("speed")?,
            shift: player.literal::<f64>("shift")? * fps,
            clip: Some(PlayingClip { player: player.shared_id(), name, period, format }),
        })
    }

    /// The name of the clip that its keys belong to.
    pub fn clip(&self) -> Option<&str> {
        self.clip.as_ref().map(|clip| &*clip.name)
    }

    /// With the speed and the shift that wires give it now.
    pub(super) fn retimed(mut self, edit: &mut Edit) -> Result<Self> {
        let (timer, frames_in_one) = self.clip.as_ref().map_or((&self.id, 1.0), |clip| (&clip.player, clip.format.fps));
        self.speed = edit.get(timer, "speed")?.to().unwrap_or(self.speed);
        self.shift = edit.get(timer, "shift")?.to().map_or(self.shift, |shift: f64| shift * frames_in_one);
        Ok(self)
    }

    /// As a curve is shown: once, and over its own frames if time does not move it.
    #[must_use]
    pub fn laid_out(mut self) -> Self {
        if let Some(clip) = &mut self.clip {
            clip.period = None;
        }
        if self.speed == 0.0 { Self { speed: 1.0, shift: 0.0, ..self } } else { self }
    }

    /// The one that an input is wired from.
    pub fn behind(node: Node, state: &InputState) -> Option<Self> {
        Self::of(node.other(state.wires.first()?.node)?)
    }

    /// The frame of its keys that plays at a frame of the scene.
    pub fn own_frame(&self, frame: f64) -> f64 {
        let own = frame * self.speed - self.shift;
        match &self.clip {
            Some(PlayingClip { period: Some(period), .. }) => own.rem_euclid(*period),
            // Before its start, a clip holds its first pose.
            Some(_) => own.max(0.0),
            None => own,
        }
    }

    /// The frame of the scene at which one of its own plays.
    pub fn scene_frame(&self, own: f64) -> f64 {
        (own + self.shift) / if self.speed == 0.0 { 1.0 } else { self.speed }
    }

    /// Its value at a frame of the scene.
    pub fn value_at(&self, frame: f64) -> Value {
        match &self.clip {
            Some(clip) if self.curve.keys().is_empty() => {
                Value::from_channels(self.curve.value_type(), clip.format.rest.extend(0.0))
            }
            _ => self.curve.value_at(self.own_frame(frame)),
        }
    }

    /// The index of the key at a frame of the scene.
    pub fn key_at(&self, frame: f64) -> Option<usize> {
        self.curve.keys().iter().position(|key| (key.frame - self.own_frame(frame)).abs() < 1e-6)
    }

    /// Gives its node those keys. A Track keeps its other clips, and a key beyond the end makes its clip longer.
    pub fn store(&self, edit: &mut Edit, keys: Vec<Key>) -> Result<()> {
        let Some(clip) = &self.clip else { return edit.set(&self.id, "keys", keys) };
        if let Some(last) = keys.last().filter(|last| self.curve.keys().last().is_none_or(|old| old.frame < last.frame))
        {
            clip.lengthen(edit, last.frame / clip.format.fps)?;
        }
        let mut samplers: Vec<Sampler> = edit.scene().node(&self.id)?.literal("curves").unwrap_or_default();
        let index = samplers.iter().position(|sampler| sampler.clip == clip.name).unwrap_or(samplers.len());
        if index == samplers.len() {
            samplers.push(Sampler { clip: clip.name.clone(), ..Sampler::default() });
        }
        if keys.is_empty() {
            samplers.remove(index);
        } else {
            samplers[index] = clip.format.sampler(keys, &samplers[index])?;
        }
        edit.set(&self.id, "curves", samplers)
    }
}

impl PlayingClip {
    fn lengthen(&self, edit: &mut Edit, seconds: f64) -> Result<()> {
        let mut clips: Vec<ClipData> = edit.scene().node(&self.player)?.literal("clips").unwrap_or_default();
        for clip in clips.iter_mut().filter(|clip| clip.name == self.name) {
            clip.duration = clip.duration.max(seconds);
        }
        edit.set(&self.player, "clips", clips)
    }
}

/// Only that one is read, since a model may have many long clips.
fn sampler_for(track: Node, clip: &str) -> Option<Sampler> {
    let Value::List(samplers) = track.input_state("curves")?.literal else { return None };
    let is_for_clip =
        |sampler: &&Value| matches!(sampler, Value::Record(fields) if fields.contains(&("clip", clip.into())));
    samplers.iter().find(is_for_clip)?.to()
}
