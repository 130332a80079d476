//! All that a glTF file is written from: a still, its skins and morphs, and the motion in each clip.

use super::motion::Motion;
use super::rigs::{self, Rigs};
use crate::actions::clips_of;
use crate::library::clips::Sampler;
use nestwire_graph::{Node, Picture, Result, Scene, Value};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A Clip's inputs when it plays as its model had it.
const PLAIN_TIMING: [(&str, Value); 3] =
    [("repeat", Value::Bool(false)), ("speed", Value::Float(1.0)), ("shift", Value::Float(0.0))];

pub struct Export {
    pub picture: Picture,
    pub rigs: Rigs,
    pub motions: Vec<Motion>,
    pub warnings: Vec<String>,
}

impl Export {
    /// Without `frames`, it is the current frame as it is drawn.
    pub fn of(scene: &mut Scene, frames: Option<RangeInclusive<i32>>) -> Result<Self> {
        let Some(frames) = frames else {
            let mut picture = Picture::of(scene)?;
            picture.check_copies()?;
            rigs::strip(scene, &mut picture)?;
            return Ok(Self { picture, rigs: Rigs::default(), motions: Vec::new(), warnings: Vec::new() });
        };
        let frame = scene.frame().min((*frames.end()).into()).max((*frames.start()).into());
        let clips =
            Vec::from_iter(scene.root().own_nodes().filter(|node| !clips_of(*node).is_empty()).map(Node::shared_id));
        let mut stage = (!clips.is_empty()).then(|| scene.scratch_copy());
        stage.iter_mut().try_for_each(|stage| play(stage, &clips, ""))?;
        let resting = stage.as_mut().unwrap_or(scene);
        let (mut picture, mut warnings) = (resting.at(frame, Picture::of)?, Vec::new());
        picture.check_copies()?;
        let mut rigs = resting.at(frame, |scene| Rigs::of(scene, &picture, &mut warnings))?;
        let (moves_besides, mut motions) = (resting.is_animated()?, Vec::new());
        rigs.record_soft_bodies(scene, &picture, frames.clone())?;
        let (playing, is_plain) = what_plays(scene, &clips)?;
        if (moves_besides || !is_plain) && frames.end() > frames.start() {
            let (first, fps) = (f64::from(*frames.start()), scene.fps());
            let seconds = frames.map(|frame| (f64::from(frame) - first.min(0.0)) / fps);
            motions.push(Motion::of(scene, &picture, &rigs, "scene", seconds, first.min(0.0))?);
        }
        if let Some(stage) = &mut stage {
            let mut takes = Vec::from_iter(clips.iter().filter_map(|id| scene.by_id(id)).flat_map(clips_of));
            takes.sort_by_key(|(name, _)| !playing.contains(name));
            let mut seen = BTreeSet::new();
            for (name, duration) in takes.into_iter().filter(|(name, _)| seen.insert(name.clone())) {
                play(stage, &clips, &name)?;
                let seconds = sample_times(stage, &name, duration)?;
                motions.push(Motion::of(stage, &picture, &rigs, &name, seconds.into_iter(), 0.0)?);
            }
        }
        warnings.extend(unanimated(&motions, frame));
        rigs.dress(&mut picture);
        Ok(Self { picture, rigs, motions, warnings })
    }
}

/// The clips that play, and whether that is at most one, as its model had it.
fn what_plays(scene: &mut Scene, clips: &[Arc<str>]) -> Result<(BTreeSet<String>, bool)> {
    let playing: BTreeSet<String> =
        clips.iter().map(|clip| Ok(scene.get(clip, "clip")?.to().unwrap_or_default())).collect::<Result<_>>()?;
    let is_plain = |clip: Node| {
        clip.wires().next().is_none()
            && PLAIN_TIMING.iter().all(|(input, plain)| clip.field(input).is_some_and(|field| field.literal == *plain))
    };
    let is_plain = playing.len() <= 1 && clips.iter().filter_map(|clip| scene.by_id(clip)).all(is_plain);
    Ok((playing, is_plain))
}

/// The Clips that lack it rest.
fn play(stage: &mut Scene, clips: &[Arc<str>], name: &str) -> Result<()> {
    stage.edit(|edit| {
        for clip in clips {
            let has_it = clips_of(edit.scene().node(clip)?).iter().any(|(own, _)| own == name);
            for (input, value) in PLAIN_TIMING.into_iter().chain([("clip", if has_it { name } else { "" }.into())]) {
                edit.disconnect(clip, input)?;
                edit.set(clip, input, value)?;
            }
        }
        Ok(())
    })
}

/// The times of a clip's own keys, and those of the frames between them.
fn sample_times(stage: &Scene, clip: &str, duration: f64) -> Result<Vec<f64>> {
    const NEAR: f64 = 1e-4;
    let curves = stage
        .nodes()
        .filter(|node| node.kind().name() == "Track")
        .filter_map(|track| track.field("curves")?.literal.to::<Vec<Sampler>>());
    let keys = curves.flatten().filter(|sampler| sampler.clip == clip).flat_map(|sampler| sampler.times);
    let mut times = Vec::from_iter(keys.filter(|time| (0.0..=duration).contains(time)).chain([0.0, duration.max(0.0)]));
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < NEAR);
    let count = super::motion::counted((duration * stage.fps()) as usize)?;
    let is_apart =
        |time: &f64| times.get(times.partition_point(|key| *key < time - NEAR)).is_some_and(|key| *key > time + NEAR);
    times.extend(Vec::from_iter((0..=count).map(|frame| frame as f64 / stage.fps()).filter(is_apart)));
    times.sort_by(f64::total_cmp);
    Ok(times)
}

fn unanimated(motions: &[Motion], frame: f64) -> Option<String> {
    const NAMED: usize = 5;
    let changing = BTreeSet::from_iter(motions.iter().flat_map(|motion| &motion.changing));
    let named = Vec::from_iter(changing.iter().take(NAMED).map(|id| format!("`{id}`"))).join(", ");
    let more = if changing.len() > NAMED { " and others" } else { "" };
    changing.first().map(|_| format!("only placements, skins and morphs are animated; {named}{more} stay as they are drawn at frame {frame}, or left out"))
}
