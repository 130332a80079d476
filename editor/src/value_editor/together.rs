//! One edit of an input, on all the selected nodes that have it.

use super::{is_formula, recolored};
use crate::session::{Command, commands, key_commands};
use crate::{Id, summary};
use nestwire_graph::{InputState, Node, Value};
use nestwire_protocol::actions::Keyed;

/// The other selected nodes that have an input of that name and type, with no wire but from keys.
pub fn peers<'a>(
    node: Node<'a>,
    state: &InputState,
    selected: &[Id],
) -> impl Iterator<Item = (Node<'a>, InputState<'a>)> {
    let others = selected.iter().filter_map(move |id| node.other(id)).filter(move |other| other.key() != node.key());
    let with_input = others.filter_map(|other| Some((other, other.input_state(state.input.name())?)));
    with_input.filter(|(other, own)| {
        own.value_type == state.value_type
            && !own.is_derived
            && (own.literal == state.literal || !is_composed(*other, own))
            && (own.wires.is_empty() || Keyed::behind(*other, own).is_some())
    })
}

/// A list or a formula. An edit of one part would replace all of another, so it goes only to those that are equal.
fn is_composed(node: Node, state: &InputState) -> bool {
    matches!(state.literal, Value::List(_)) || is_formula(node, state)
}

/// `state` has the value that was shown, and `value` is what the user has made of it.
pub fn set(node: Node, state: &InputState, value: Value, entered: Option<usize>, selected: &[Id]) -> Command {
    let input = state.input.name();
    if peers(node, state, selected).next().is_none() {
        return if state.wires.is_empty() {
            commands::set(node, input, value)
        } else {
            key_commands::key_now(node, input, value)
        };
    }
    let ids = Vec::from_iter(peers(node, state, selected).map(|(peer, _)| peer.shared_id()).chain([node.shared_id()]));
    let count = ids.len();
    let input = input.to_owned();
    let mut shown = state.literal.clone();
    // No number equals this, so that axis counts as edited.
    match (&mut shown, entered) {
        (Value::Vec2(vector), Some(axis)) => vector[axis] = f64::NAN,
        (Value::Vec3(vector), Some(axis)) => vector[axis] = f64::NAN,
        _ => {}
    }
    let command = Command::new(format!("Set {input} of {count} nodes"), move |edit| {
        for id in &ids {
            let node = edit.scene().node(id)?;
            let Some(own) = node.input_state(&input) else { continue };
            match Keyed::behind(node, &own).map(|keyed| keyed.value_at(edit.scene().frame())) {
                Some(now) => key_commands::key_at_frame(edit, (id, &input), merged(&now, &shown, &value))?,
                None => edit.set(id, &input, merged(&own.literal, &shown, &value))?,
            }
        }
        Ok(())
    });
    command.heavy_if_many(count)
}

/// A value takes only the part that was edited: one number of a vector or a matrix, or the colour of a material.
fn merged(own: &Value, shown: &Value, edited: &Value) -> Value {
    match (own, shown, edited) {
        (Value::Vec3(own), Value::Vec3(shown), Value::Vec3(edited)) => {
            glam::DVec3::select(shown.cmpeq(*edited), *own, *edited).into()
        }
        (Value::Vec2(own), Value::Vec2(shown), Value::Vec2(edited)) => {
            glam::DVec2::select(shown.cmpeq(*edited), *own, *edited).into()
        }
        (Value::Matrix(own), Value::Matrix(shown), Value::Matrix(edited)) => {
            let [own, shown, edited] = [own, shown, edited].map(|matrix| matrix.to_cols_array());
            let cells = std::array::from_fn(|cell| if shown[cell] == edited[cell] { own[cell] } else { edited[cell] });
            glam::DAffine3::from_cols_array(&cells).into()
        }
        _ => summary::color_of(edited).map_or(edited.clone(), |color| recolored(own, color)),
    }
}
