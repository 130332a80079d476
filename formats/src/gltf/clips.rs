//! Playing each clip alone on a scratch copy of the scene, to sample its motion.

use super::motion::Motion;
use crate::outgoing::rigs::Rigs;
use nestwire_graph::{EvaluatedScene, Limit, Node, Result, Scene, Value};
use nestwire_nodes::animation::clips::{Sampler, clips_of};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A Clip's inputs when it plays as its model had it.
const PLAIN_TIMING: [(&str, Value); 3] =
    [("repeat", Value::Bool(false)), ("speed", Value::Float(1.0)), ("shift", Value::Float(0.0))];

/// The names of the clips that those Clip nodes play.
pub fn playing(scene: &mut Scene, clip_nodes: &[Arc<str>]) -> Result<BTreeSet<String>> {
    clip_nodes.iter().map(|id| Ok(scene.get(id, "clip")?.to().unwrap_or_default())).collect()
}

pub fn has_plain_timing(clip_node: Node) -> bool {
    let is_plain =
        |(input, plain): &(&str, Value)| clip_node.input_state(input).is_some_and(|input| input.literal == *plain);
    clip_node.wires().next().is_none() && PLAIN_TIMING.iter().all(is_plain)
}

/// Plays a clip as its model had it. The Clip nodes that lack it rest.
pub fn play(scratch: &mut Scene, clip_nodes: &[Arc<str>], name: &str) -> Result<()> {
    scratch.edit(|edit| {
        for id in clip_nodes {
            let has_it = clips_of(edit.scene().node(id)?).iter().any(|(own, _)| own == name);
            let chosen = if has_it { name } else { "" };
            for (input, value) in PLAIN_TIMING.into_iter().chain([("clip", chosen.into())]) {
                edit.disconnect(id, input)?;
                edit.set(id, input, value)?;
            }
        }
        Ok(())
    })
}

/// A clip needs no simulation, and no skin either, unless a wire could read what that deforms.
pub fn stop_deforming(scratch: &mut Scene) -> Result<()> {
    let mut wires = scratch.nodes().flat_map(Node::wires);
    let reads_shapes =
        wires.any(|(input, end)| end.output == "geometry" || end.output == "object" && input != "skeleton");
    drop(wires);
    let is_idle = |node: &Node| node.simulates() || node.is_skin() && !reads_shapes;
    let idle = Vec::from_iter(scratch.root().own_nodes().filter(is_idle).map(Node::shared_id));
    scratch.edit(|edit| {
        for id in &idle {
            edit.disconnect(id, "enabled")?;
            edit.set(id, "enabled", false)?;
        }
        Ok(())
    })
}

/// The frame stands still while the Clip nodes are shifted, so that nothing else moves.
pub fn motion_of_clip(
    scratch: &mut Scene,
    still: &EvaluatedScene,
    rigs: &Rigs,
    clip_nodes: &[Arc<str>],
    name: &str,
    duration: f64,
) -> Result<Motion> {
    let mut times = vec![0.0, duration];
    let mut driven = Vec::new();
    for track in scratch.nodes().filter(|node| node.kind().is("Track")) {
        let curves = track.literal::<Vec<Sampler>>("curves");
        for sampler in curves.unwrap_or_default().into_iter().filter(|sampler| sampler.clip == name) {
            times.extend(sampler.times.into_iter().filter(|time| (0.0..=duration).contains(time)));
            driven.extend(track.readers().map(|(reader, input, _)| (reader.shared_id(), input.to_owned())));
        }
    }
    let go_to = |scratch: &mut Scene, time: f64| {
        scratch.clear_history();
        scratch.edit(|edit| {
            for id in clip_nodes {
                edit.set(id, "speed", 0)?;
                edit.set(id, "shift", -time)?;
            }
            Ok(())
        })
    };
    let times = with_frames(times, duration, scratch);
    let mut motion = Motion::of(scratch, still, rigs, name, times, go_to)?;
    keep_driven(&mut motion, scratch, still, rigs, &driven);
    Ok(motion)
}

/// What the clip has keys for is written even if it holds still. `driven` has those nodes and inputs.
fn keep_driven(motion: &mut Motion, scene: &Scene, still: &EvaluatedScene, rigs: &Rigs, driven: &[(Arc<str>, String)]) {
    let items = FxHashMap::from_iter(still.items.iter().map(|item| (&item.id, item)));
    for (id, input) in driven {
        let path = match input.as_str() {
            "position" => "translation",
            "rotation" => "rotation",
            "scale" => "scale",
            "weight" => {
                let morphed = rigs.0.iter().filter(|(_, rig)| rig.is_morphed_by(scene, id));
                motion.kept.extend(morphed.map(|(object, _)| (object.clone(), "weights")));
                continue;
            }
            _ => continue,
        };
        if let Some(item) = items.get(id) {
            motion.keep(item, path);
        }
    }
}

/// The times of a clip's own keys in order, with those of the frames between them unless there are too many.
fn with_frames(mut times: Vec<f64>, duration: f64, scene: &Scene) -> Vec<f64> {
    /// Times that are fewer seconds apart are one.
    const NEAR: f64 = 1e-4;
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < NEAR);
    let fps = scene.fps();
    let frames = (duration * fps) as u64;
    if frames > scene.host().limits().get(Limit::Frames) {
        return times;
    }
    let is_between_keys =
        |time: &f64| times.get(times.partition_point(|key| *key < time - NEAR)).is_some_and(|key| *key > time + NEAR);
    let between = Vec::from_iter((0..=frames).map(|frame| frame as f64 / fps).filter(is_between_keys));
    times.extend(between);
    times.sort_by(f64::total_cmp);
    times
}
