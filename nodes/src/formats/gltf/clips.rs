//! Playing each clip alone on a copy of the scene, to sample its motion.

use super::motion::Motion;
use super::rigs::Rigs;
use crate::actions::clips_of;
use crate::library::clips::Sampler;
use nestwire_graph::{Limit, Node, Picture, Result, Scene, Value};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A Clip's inputs when it plays as its model had it.
const PLAIN_TIMING: [(&str, Value); 3] =
    [("repeat", Value::Bool(false)), ("speed", Value::Float(1.0)), ("shift", Value::Float(0.0))];

/// The clips that play, and whether that is at most one, as its model had it.
pub fn what_plays(scene: &mut Scene, clips: &[Arc<str>]) -> Result<(BTreeSet<String>, bool)> {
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
pub fn play(stage: &mut Scene, clips: &[Arc<str>], name: &str) -> Result<()> {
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

/// A clip needs no simulation, and no skin either, unless a wire could read what that deforms.
pub fn stop_deforming(stage: &mut Scene) -> Result<()> {
    let reads_shapes = stage
        .nodes()
        .flat_map(Node::wires)
        .any(|(input, end)| end.output == "geometry" || end.output == "object" && input != "skeleton");
    let idle = Vec::from_iter(
        stage
            .root()
            .own_nodes()
            .filter(|node| node.simulates() || node.is_skin() && !reads_shapes)
            .map(Node::shared_id),
    );
    stage.edit(|edit| {
        idle.iter().try_for_each(|id| edit.disconnect(id, "enabled").and_then(|()| edit.set(id, "enabled", false)))
    })
}

/// The frame stands still while the Clips are shifted, so that nothing else moves.
pub fn motion_of_clip(
    stage: &mut Scene,
    still: &Picture,
    rigs: &Rigs,
    clips: &[Arc<str>],
    (name, duration): (&str, f64),
) -> Result<Motion> {
    let (mut times, mut driven) = (vec![0.0, duration], Vec::new());
    for track in stage.nodes().filter(|node| node.kind().is("Track")) {
        let curves = track.field("curves").and_then(|field| field.literal.to::<Vec<Sampler>>());
        for sampler in curves.into_iter().flatten().filter(|sampler| sampler.clip == name) {
            times.extend(sampler.times.into_iter().filter(|time| (0.0..=duration).contains(time)));
            driven.extend(track.readers().map(|(reader, input, _)| (reader.shared_id(), input.to_owned())));
        }
    }
    let go_to = |stage: &mut Scene, time: f64| {
        stage.clear_history();
        stage.edit(|edit| {
            clips.iter().try_for_each(|clip| edit.set(clip, "speed", 0).and_then(|()| edit.set(clip, "shift", -time)))
        })
    };
    let mut motion = Motion::of(stage, still, rigs, name, with_frames(times, duration, stage.fps()), go_to)?;
    let items = rustc_hash::FxHashMap::from_iter(still.items.iter().map(|item| (&item.id, item)));
    for (id, input) in driven {
        let path = [("position", "translation"), ("rotation", "rotation"), ("scale", "scale")]
            .into_iter()
            .find(|(own, _)| *own == input);
        items.get(&id).zip(path).into_iter().for_each(|(item, (_, path))| motion.keep(item, path));
        motion.kept.extend(
            rigs.0
                .iter()
                .filter(|(_, rig)| input == "weight" && rig.is_morphed_by(stage, &id))
                .map(|(id, _)| (id.clone(), "weights")),
        );
    }
    Ok(motion)
}

/// The times of a clip's own keys in order, with those of the frames between them unless there are too many.
fn with_frames(mut times: Vec<f64>, duration: f64, fps: f64) -> Vec<f64> {
    const NEAR: f64 = 1e-4;
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < NEAR);
    let count = Some((duration * fps) as u64).filter(|count| *count <= Limit::Frames.get()).unwrap_or(0);
    let is_apart =
        |time: &f64| times.get(times.partition_point(|key| *key < time - NEAR)).is_some_and(|key| *key > time + NEAR);
    times.extend(Vec::from_iter((0..=count).map(|frame| frame as f64 / fps).filter(is_apart)));
    times.sort_by(f64::total_cmp);
    times
}
