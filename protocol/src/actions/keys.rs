//! Keying inputs. A keyed input is wired from a Keyframes node, or from a Track.

use super::keyed::{Keyed, check_clip_is_known, player_of};
use super::skeleton::POSE;
use super::{input_of, sources, space_of};
use nestwire_graph::{Edit, Error, InputState, Material, Node, Result, Type, Value};
use nestwire_nodes::animation::curve::{Curve, Interpolation, Key};
use std::sync::Arc;

/// The type of the keys that an input would have, if it can be keyed. A material is keyed as a colour.
pub fn keyable_type(state: &InputState) -> Option<Type> {
    let is_plain = |material: Arc<Material>| *material == material.base_color.into();
    let value_type = match state.value_type {
        Type::Material if state.literal.to().is_none_or(is_plain) => Type::Color,
        other => other,
    };
    let is_keyable = value_type.lanes().is_some() && state.input.is_wirable() && !state.is_derived;
    if is_keyable { Some(value_type) } else { None }
}

/// Sets a key, and returns the id of the node that has it. Without a value, it has the one that the input has there.
///
/// Without an interpolation it takes that of the key before it, and a first key takes `first`.
pub fn key(
    edit: &mut Edit,
    (node, input): (&str, &str),
    frame: f64,
    value: Option<Value>,
    (interpolation, first): (Option<Interpolation>, Interpolation),
) -> Result<String> {
    edit.all_or_nothing(|edit| {
        let is_wired = !input_of(edit.scene().node(node)?, input)?.wires.is_empty();
        let unkeyed = if is_wired { None } else { Some(edit.get(node, input)?) };
        let keyed = keyframes_for(edit, node, input)?.retimed(edit)?;
        let keys = keyed.curve.keys();
        let own_frame = keyed.own_frame(frame);
        let state = input_of(edit.scene().node(node)?, input)?;
        let value = value.or(unkeyed).unwrap_or_else(|| {
            if keys.is_empty() && keyed.clip().is_none() { state.literal.clone() } else { keyed.value_at(frame) }
        });
        let value = if value == Value::None { Material::default().base_color.into() } else { value };
        state.input.check_range(&value)?;
        let before = keys.iter().rfind(|key| key.frame <= own_frame).or(keys.first());
        let interpolation = interpolation.or(before.map(|key| key.interpolation)).unwrap_or(first);
        let replaced = keyed.key_at(frame).map(|index| keys[index].clone()).unwrap_or_default();
        let mut new =
            Key { frame: own_frame, value: Curve::channels_of(&value).unwrap_or_default(), interpolation, ..replaced };
        new.value.truncate(keyed.curve.value_type().lanes().unwrap_or_default());
        let mut keys = keys.to_vec();
        if let Some(replaced) = keyed.key_at(frame) {
            keys.remove(replaced);
        }
        keys.insert(keys.partition_point(|key| key.frame < own_frame), new);
        keyed.store(edit, keys)?;
        Ok(keyed.id.to_string())
    })
}

/// The Keyframes node that an input is wired from, which is added if the input has no wire.
fn keyframes_for(edit: &mut Edit, node: &str, input: &str) -> Result<Keyed> {
    let node = edit.scene().node(node)?;
    let state = input_of(node, input)?;
    let path = format!("{}.{input}", node.id());
    if let Some(end) = state.wires.first() {
        node.other(end.node).map(check_clip_is_known).transpose()?;
        let is_wired =
            || Error::refused(format_args!("{path} is wired from {}.{}, not from sound keys", end.node, end.output));
        return Keyed::behind(node, &state).ok_or_else(is_wired);
    }
    let unkeyable =
        || Error::refused(format_args!("{path} cannot be keyed; numbers, vectors and colours that take wires can"));
    let value_type = keyable_type(&state).ok_or_else(unkeyable)?;
    let is_rotation = value_type == Type::Vec3 && state.input.unit() == "°";
    // Held by its object, it is copied and removed with that.
    let holder = if node.is_placed() && !node.kind().is_modifier() { node.id().into() } else { space_of(node) };
    let node = node.shared_id();
    let id = edit.free_id(&format!("{node}_{input}"));
    edit.add_with(
        "Keyframes",
        &id,
        &holder,
        [("type", value_type.to_string().into()), ("short_way", is_rotation.into())],
    )?;
    edit.connect(&id, "value", &node, input)?;
    Keyed::of(edit.scene().node(&id)?).ok_or_else(unkeyable)
}

/// Removes the key at a frame. With the last one the wire goes, and the input keeps that key's value.
pub fn unkey(edit: &mut Edit, (node, input): (&str, &str), frame: f64) -> Result<()> {
    let owner = edit.scene().node(node)?;
    let keyed = Keyed::behind(owner, &input_of(owner, input)?).map(|keyed| keyed.retimed(edit)).transpose()?;
    let Some((index, keyed)) = keyed.and_then(|keyed| Some((keyed.key_at(frame)?, keyed))) else {
        return Err(Error::refused(format_args!("{node}.{input} has no key at frame {frame}")));
    };
    let mut keys = keyed.curve.keys().to_vec();
    keys.remove(index);
    if !keys.is_empty() || keyed.clip().is_some() {
        return keyed.store(edit, keys);
    }
    release(edit, (node, input), &keyed, frame)
}

/// Takes the keys off an input, which keeps the value that it has at that frame.
pub fn release(edit: &mut Edit, (node, input): (&str, &str), keyed: &Keyed, frame: f64) -> Result<()> {
    edit.all_or_nothing(|edit| {
        edit.disconnect(node, input)?;
        edit.set(node, input, keyed.value_at(frame))?;
        // A Track has the keys of other clips too.
        if keyed.clip().is_none() && edit.scene().node(&keyed.id)?.readers().next().is_none() {
            edit.remove(&keyed.id)
        } else {
            Ok(())
        }
    })
}

fn is_near(a: &Value, b: &Value) -> bool {
    a.to::<glam::DVec3>().zip(b.to()).is_some_and(|(a, b)| a.abs_diff_eq(b, 1e-9))
}

/// Runs a command that writes a node's placement. What it changes of keyed inputs becomes keys at the current frame.
pub fn key_moved(edit: &mut Edit, id: &str, command: impl FnOnce(&mut Edit) -> Result<()>) -> Result<()> {
    let node = edit.scene().node(id)?;
    let inputs = POSE.into_iter().filter_map(|input| KeyedInput::of(node, input));
    let keyed = inputs.filter(|own| Keyed::is_kind_of(node.other(&own.source).unwrap_or(node))).collect();
    with_keys(edit, id, keyed, command)
}

/// The same, and on a node that a model's clips move, the keys go into the clip that plays. If none does, it is the
/// rest pose that changes.
pub fn pose(edit: &mut Edit, id: &str, command: impl FnOnce(&mut Edit) -> Result<()>) -> Result<()> {
    let node = edit.scene().node(id)?;
    let keyed = Vec::from_iter(POSE.into_iter().filter_map(|input| KeyedInput::of(node, input)));
    let track = keyed.iter().filter_map(|own| node.other(&own.source)).find(|track| player_of(*track).is_some());
    track.map(check_clip_is_known).transpose()?;
    let playing = track.filter(|track| Keyed::of(*track).is_some());
    let homes = playing.and_then(|track| Some((player_of(track)?.shared_id(), track.holder()?.shared_id())));
    let states = POSE.into_iter().filter_map(|input| node.input_state(input));
    let still = Vec::from_iter(
        states.filter(|state| state.wires.is_empty()).map(|state| (state.input.name().to_owned(), state.literal)),
    );
    edit.all_or_nothing(|edit| {
        with_keys(edit, id, keyed, command)?;
        let Some((player, holder)) = homes else { return Ok(()) };
        for (input, rest) in still {
            let moved = input_of(edit.scene().node(id)?, &input)?.literal;
            edit.set(id, &input, rest.clone())?;
            if !is_near(&moved, &rest) {
                add_track(edit, (id, &input), rest, &player, &holder)?;
                key(edit, (id, &input), edit.scene().frame(), Some(moved), (None, Interpolation::Linear))?;
            }
        }
        Ok(())
    })
}

/// So that the other clips keep the value that the input had.
fn add_track(edit: &mut Edit, (node, input): (&str, &str), rest: Value, player: &str, holder: &str) -> Result<()> {
    let track = edit.free_id(&format!("{node}_{input}"));
    let channel = if input == "rotation" { "Rotation" } else { "Vector" };
    edit.add_with("Track", &track, holder, [("channel", channel.into()), ("rest", rest)])?;
    edit.connect(player, "name", &track, "clip")?;
    edit.connect(player, "seconds", &track, "seconds")?;
    edit.connect(&track, "vector", node, input)
}

fn with_keys(
    edit: &mut Edit,
    id: &str,
    keyed: Vec<KeyedInput>,
    command: impl FnOnce(&mut Edit) -> Result<()>,
) -> Result<()> {
    let node = edit.scene().node(id)?;
    // Beside keys, other wires are taken off too, or else all of the change would go into `offset`.
    let mut driven = Vec::new();
    if !keyed.is_empty() {
        let others = POSE.into_iter().filter(|input| keyed.iter().all(|own| own.input != *input));
        driven.extend(others.filter_map(|input| DrivenInput::of(node, input)));
    }
    edit.all_or_nothing(|edit| {
        let mut given = Vec::new();
        for own in &driven {
            let value = edit.get(id, own.input)?;
            replace_wire(edit, id, own.input, value.clone())?;
            given.push(value);
        }
        let posed = keyed.iter().map(|own| edit.get(id, own.input)).collect::<Result<Vec<_>>>()?;
        for (own, value) in keyed.iter().zip(&posed) {
            replace_wire(edit, id, own.input, value.clone())?;
        }
        command(edit)?;
        for (own, given) in driven.into_iter().zip(given) {
            own.restore(edit, id, &given)?;
        }
        for (own, posed) in keyed.into_iter().zip(posed) {
            own.restore_with_key(edit, id, &posed)?;
        }
        Ok(())
    })
}

fn replace_wire(edit: &mut Edit, node: &str, input: &str, value: Value) -> Result<()> {
    edit.disconnect(node, input)?;
    edit.set(node, input, value)
}

/// An input of a placement that has keys, as it was before a command.
struct KeyedInput {
    input: &'static str,
    literal: Value,
    source: String,
    output: String,
}

impl KeyedInput {
    fn of(node: Node, input: &'static str) -> Option<Self> {
        let state = node.input_state(input).filter(|state| !state.is_own)?;
        let (source, output) = sources(&state).pop()?;
        let driver = node.other(&source)?;
        let has_vectors = match player_of(driver) {
            Some(_) => output == "vector",
            None => Keyed::of(driver)?.curve.value_type() == Type::Vec3,
        };
        has_vectors.then_some(Self { input, literal: state.literal, source, output })
    }

    fn restore_with_key(self, edit: &mut Edit, node: &str, before: &Value) -> Result<()> {
        let Self { input, literal, source, output } = self;
        let moved = input_of(edit.scene().node(node)?, input)?.literal;
        edit.set(node, input, literal)?;
        edit.connect(&source, &output, node, input)?;
        if is_near(&moved, before) {
            return Ok(());
        }
        let first = match Keyed::of(edit.scene().node(&source)?) {
            None => return edit.set(&source, "rest", moved),
            Some(keyed) if keyed.clip().is_some() => Interpolation::Linear,
            Some(_) => Interpolation::Cubic,
        };
        key(edit, (node, input), edit.scene().frame(), Some(moved), (None, first)).map(drop)
    }
}

/// One that has any other wire.
struct DrivenInput {
    input: &'static str,
    literal: Value,
    from: String,
    output: String,
}

impl DrivenInput {
    fn of(node: Node, input: &'static str) -> Option<Self> {
        let state = node.input_state(input)?;
        let (from, output) = sources(&state).pop()?;
        Some(Self { input, literal: state.literal, from, output })
    }

    /// Refused if the command has changed what the wire gave.
    fn restore(self, edit: &mut Edit, node: &str, given: &Value) -> Result<()> {
        let Self { input, literal, from, output } = self;
        if !is_near(&input_of(edit.scene().node(node)?, input)?.literal, given) {
            let cause = format_args!("{node}.{input} is wired from {from}.{output}, so it cannot take a key");
            return Err(Error::refused(cause));
        }
        edit.set(node, input, literal)?;
        edit.connect(&from, &output, node, input)
    }
}
