//! The commands on keys.

use super::Command;
use super::commands::step_name;
use crate::Id;
use nestwire_graph::{Edit, Node, Result, Scene, Value};
use nestwire_nodes::animation::curve::{Interpolation, Key};
use nestwire_protocol::actions::{self, Keyed};
use std::sync::Arc;

/// Keys that are closer than this, in frames, are on the same frame.
pub const SAME_FRAME: f64 = 1e-6;

/// A key keeps the interpolation that its curve has there. A new curve eases, as an animator expects.
const AS_BEFORE: (Option<Interpolation>, Interpolation) = (None, Interpolation::Cubic);

/// The key has the value that the input has there.
pub fn key(node: Node, input: &str, frame: f64) -> Command {
    let id = node.shared_id();
    let input = input.to_owned();
    Command::new(format!("Key {}.{input}", node.label()), move |edit| {
        actions::key(edit, (&id, &input), frame, None, AS_BEFORE).map(drop)
    })
}

/// On the frame that the scene is at.
pub fn key_now(node: Node, input: &str, value: Value) -> Command {
    let id = node.shared_id();
    let input = input.to_owned();
    Command::new(format!("Key {}.{input}", node.label()), move |edit| key_at_frame(edit, (&id, &input), value.clone()))
}

pub fn key_at_frame(edit: &mut Edit, input: (&str, &str), value: Value) -> Result<()> {
    actions::key(edit, input, edit.scene().frame(), Some(value), AS_BEFORE).map(drop)
}

pub fn unkey(node: Node, input: &str, frame: f64) -> Command {
    let id = node.shared_id();
    let input = input.to_owned();
    Command::new(format!("Delete Key of {}.{input}", node.label()), move |edit| {
        actions::unkey(edit, (&id, &input), frame)
    })
}

/// An input that has keys keeps its present value, and they go.
pub fn disconnect(node: Node, input: &str, keyed: Option<Keyed>, frame: f64) -> Command {
    let id = node.shared_id();
    let input = input.to_owned();
    Command::new(format!("Disconnect {}.{input}", node.label()), move |edit| match &keyed {
        Some(keyed) => actions::release(edit, (&id, &input), keyed, frame),
        None => edit.disconnect(&id, &input),
    })
}

/// Keys the position, rotation and scale that no other wire drives.
pub fn key_placements(scene: &Scene, nodes: Arc<[Id]>) -> Command {
    let frame = scene.frame();
    Command::new(step_name("Key", scene, &nodes), move |edit| {
        for id in nodes.iter() {
            for input in ["position", "rotation", "scale"] {
                if can_key(edit.scene().node(id)?, input) {
                    actions::key(edit, (id, input), frame, None, AS_BEFORE)?;
                }
            }
        }
        Ok(())
    })
}

fn can_key(node: Node, input: &str) -> bool {
    node.input_state(input).is_some_and(|state| state.wires.is_empty() || Keyed::behind(node, &state).is_some())
}

/// Gives nodes other keys. A Keyframes node that is left with none goes, and its readers keep the value that it had.
pub fn set_keys(name: &str, changes: Vec<(Keyed, Vec<Key>)>) -> Command {
    Command::new(name, move |edit| {
        for (keyed, keys) in &changes {
            let readers = edit.scene().node(&keyed.id)?.readers();
            let readers = Vec::from_iter(readers.map(|(reader, input, _)| (reader.shared_id(), input.to_owned())));
            match (&keys[..], keyed.curve.keys()) {
                ([], [.., last]) if !readers.is_empty() && keyed.clip().is_none() => {
                    for (node, input) in &readers {
                        actions::release(edit, (node, input), keyed, keyed.scene_frame(last.frame))?;
                    }
                }
                _ => keyed.store(edit, keys.clone())?,
            }
        }
        Ok(())
    })
}

/// The keys with one of them changed, in order of time. It takes the place of any other on its frame.
pub fn with_key(keys: &[Key], replaced: Option<usize>, key: Key) -> Vec<Key> {
    let mut keys = match replaced {
        Some(index) => without_key(keys, index),
        None => keys.to_vec(),
    };
    keys.retain(|own| (own.frame - key.frame).abs() > SAME_FRAME);
    keys.insert(keys.partition_point(|own| own.frame < key.frame), key);
    keys
}

pub fn without_key(keys: &[Key], index: usize) -> Vec<Key> {
    [&keys[..index], &keys[index + 1..]].concat()
}
