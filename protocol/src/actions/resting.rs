//! Bringing a skeleton back to the pose that it was bound in.

use super::skeleton::{POSE, binding_of, bindings_of, bones_of, inverse_world, tracks_of, world};
use super::{Keyed, key_moved};
use glam::DAffine3;
use nestwire_graph::placement::Pose;
use nestwire_graph::{Edit, Node, Result};

/// The shear that a rest matrix in single precision may have.
const SHEAR_TOLERANCE: f64 = 1e-4;

/// Puts each bone where it was bound, with keys if it has some. A clip that drives any is stopped; other wires stay.
pub fn rest(edit: &mut Edit, skin: &str) -> Result<()> {
    let node = edit.scene().node(skin)?;
    let bindings = bindings_of(node)?;
    let bones = bones_of(node);
    let tracks = bones.iter().filter_map(|bone| node.other(bone)).flat_map(tracks_of);
    let clip_of = |track: Node| Some(track.input_state("clip")?.wires.first()?.node.to_owned());
    let clips = Vec::from_iter(tracks.filter_map(|(_, track)| clip_of(track)));
    edit.all_or_nothing(|edit| {
        for clip in &clips {
            edit.set(clip, "clip", "")?;
        }
        for bone in &bones {
            if let Some(binding) = binding_of(&bindings, bone) {
                let wanted = world(edit, skin)? * binding.rest;
                place(edit, bone, wanted)?;
            }
        }
        Ok(())
    })
}

/// A bone that anything but keys or Tracks drives stays where it is.
fn place(edit: &mut Edit, bone: &str, wanted: DAffine3) -> Result<()> {
    let node = edit.scene().node(bone)?;
    let wires = node.wires().filter(|(input, _)| POSE.contains(input) || *input == "offset");
    let drivers = wires.filter_map(|(_, end)| node.other(end.node));
    let unkeyed = drivers.filter(|driver| !Keyed::is_kind_of(*driver)).count();
    if unkeyed == 0 {
        key_moved(edit, bone, |edit| edit.place_at(bone, wanted))
    } else if unkeyed == tracks_of(node).count() {
        place_on_tracks(edit, bone, wanted)
    } else {
        Ok(())
    }
}

/// The pose goes where the clips do not see it. The first bone keeps its `offset`, which may place the character.
fn place_on_tracks(edit: &mut Edit, bone: &str, wanted: DAffine3) -> Result<()> {
    let node = edit.scene().node(bone)?;
    let tracks = POSE.map(|input| tracks_of(node).find(|(own, _)| *own == input).map(|(_, track)| track.shared_id()));
    if node.holder().is_some_and(Node::is_bone) {
        edit.reset(bone, "offset")?;
    }
    let [position, rotation, scale] =
        POSE.map(|input| edit.get(bone, input).map(|value| value.to().unwrap_or_default()));
    let now = Pose { position: position?, rotation: rotation?, scale: scale? };
    let local = now.matrix() * inverse_world(edit, bone)? * wanted;
    let pose = now.nearest_giving(&local, SHEAR_TOLERANCE).unwrap_or(now);
    for ((input, track), value) in POSE.into_iter().zip(tracks).zip([pose.position, pose.rotation, pose.scale]) {
        match track {
            Some(track) => edit.set(&track, "rest", value)?,
            None => edit.set(bone, input, value)?,
        }
    }
    Ok(())
}
