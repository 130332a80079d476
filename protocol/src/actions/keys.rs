//! Keying inputs. A keyed input is wired from a Keyframes node.

use super::skeleton::POSE;
use super::{input_of, sources, space_of};
use nestwire_graph::{Edit, Error, InputState, Material, Node, Result, Type, Value};
use nestwire_nodes::animation::curve::{Curve, Interpolation, Key};
use std::sync::Arc;

/// A Keyframes node, as far as its literals tell.
#[derive(Clone)]
pub struct Keyed {
    /// Its id.
    pub id: Arc<str>,
    /// Its keys.
    pub curve: Curve,
    speed: f64,
    shift: f64,
}

impl Keyed {
    /// Whether a node is a Keyframes node.
    pub fn is_kind_of(node: Node) -> bool {
        node.kind().is("Keyframes")
    }

    /// Unless the node is of another kind, or its keys are unsound.
    pub fn of(node: Node) -> Option<Self> {
        if !Self::is_kind_of(node) {
            return None;
        }
        let literal = |input| node.input_state(input).map(|state| state.literal);
        let value_type = node.outputs().find(|output| output.name == "value")?.value_type;
        let curve =
            Curve::new(value_type, literal("keys")?.to()?, literal("short_way")?.to()?, literal("repeat")?.to()?);
        Some(Self {
            id: node.shared_id(),
            curve: curve.ok()?,
            speed: literal("speed")?.to()?,
            shift: literal("shift")?.to()?,
        })
    }

    /// With the speed and the shift that wires give it now.
    fn retimed(mut self, edit: &mut Edit) -> Result<Self> {
        for (input, number) in [("speed", &mut self.speed), ("shift", &mut self.shift)] {
            *number = edit.get(&self.id, input)?.to().unwrap_or(*number);
        }
        Ok(self)
    }

    /// As a curve is shown: one that time does not move is laid out over its own frames.
    #[must_use]
    pub fn laid_out(self) -> Self {
        if self.speed == 0.0 { Self { speed: 1.0, shift: 0.0, ..self } } else { self }
    }

    /// The one that an input is wired from.
    pub fn behind(node: Node, state: &InputState) -> Option<Self> {
        Self::of(node.other(state.wires.first()?.node)?)
    }

    /// The frame of its keys that plays at a frame of the scene.
    pub fn own_frame(&self, frame: f64) -> f64 {
        frame * self.speed - self.shift
    }

    /// The frame of the scene at which one of its own plays.
    pub fn scene_frame(&self, own: f64) -> f64 {
        (own + self.shift) / if self.speed == 0.0 { 1.0 } else { self.speed }
    }

    /// Its value at a frame of the scene.
    pub fn value_at(&self, frame: f64) -> Value {
        self.curve.value_at(self.own_frame(frame))
    }

    /// The index of the key at a frame of the scene.
    pub fn key_at(&self, frame: f64) -> Option<usize> {
        self.curve.keys().iter().position(|key| (key.frame - self.own_frame(frame)).abs() < 1e-6)
    }
}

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

/// Sets a key, and returns the id of the Keyframes node. Without a value, the key has the one that the input has there.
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
        let value = value
            .or(unkeyed)
            .unwrap_or_else(|| if keys.is_empty() { state.literal.clone() } else { keyed.value_at(frame) });
        let value = if value == Value::None { Material::default().base_color.into() } else { value };
        state.input.check_range(&value)?;
        let before = keys.iter().rfind(|key| key.frame <= own_frame).or(keys.first());
        let interpolation = interpolation.or(before.map(|key| key.interpolation)).unwrap_or(first);
        let mut new = Key { frame: own_frame, value: Curve::channels_of(&value).unwrap_or_default(), interpolation };
        new.value.truncate(keyed.curve.value_type().lanes().unwrap_or_default());
        let mut keys = keys.to_vec();
        if let Some(replaced) = keyed.key_at(frame) {
            keys.remove(replaced);
        }
        keys.insert(keys.partition_point(|key| key.frame < own_frame), new);
        edit.set(&keyed.id, "keys", keys)?;
        Ok(keyed.id.to_string())
    })
}

/// The Keyframes node that an input is wired from, which is added if the input has no wire.
fn keyframes_for(edit: &mut Edit, node: &str, input: &str) -> Result<Keyed> {
    let node = edit.scene().node(node)?;
    let state = input_of(node, input)?;
    let path = format!("{}.{input}", node.id());
    if let Some(end) = state.wires.first() {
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
    if !keys.is_empty() {
        return edit.set(&keyed.id, "keys", keys);
    }
    release(edit, (node, input), &keyed, frame)
}

/// Takes the keys off an input, which keeps the value that it has at that frame.
pub fn release(edit: &mut Edit, (node, input): (&str, &str), keyed: &Keyed, frame: f64) -> Result<()> {
    edit.all_or_nothing(|edit| {
        edit.disconnect(node, input)?;
        edit.set(node, input, keyed.value_at(frame))?;
        if edit.scene().node(&keyed.id)?.readers().next().is_none() { edit.remove(&keyed.id) } else { Ok(()) }
    })
}

fn is_near(a: &Value, b: &Value) -> bool {
    a.to::<glam::DVec3>().zip(b.to()).is_some_and(|(a, b)| a.abs_diff_eq(b, 1e-9))
}

/// Runs a command that writes a node's placement. What it changes of keyed inputs becomes keys at the current frame.
pub fn key_moved(edit: &mut Edit, id: &str, command: impl FnOnce(&mut Edit) -> Result<()>) -> Result<()> {
    let node = edit.scene().node(id)?;
    let frame = edit.scene().frame();
    let keyed = Vec::from_iter(POSE.into_iter().filter_map(|input| KeyedInput::of(node, input)));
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
        for own in &keyed {
            replace_wire(edit, id, own.input, own.keyed.value_at(frame))?;
        }
        command(edit)?;
        for (own, given) in driven.into_iter().zip(given) {
            own.restore(edit, id, &given)?;
        }
        for own in keyed {
            own.restore_with_key(edit, id, frame)?;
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
    keyed: Keyed,
}

impl KeyedInput {
    fn of(node: Node, input: &'static str) -> Option<Self> {
        let state = node.input_state(input).filter(|state| !state.is_own)?;
        let keyed = Keyed::behind(node, &state).filter(|keyed| keyed.curve.value_type() == Type::Vec3)?;
        Some(Self { input, literal: state.literal, keyed })
    }

    fn restore_with_key(self, edit: &mut Edit, node: &str, frame: f64) -> Result<()> {
        let Self { input, literal, keyed } = self;
        let moved = input_of(edit.scene().node(node)?, input)?.literal;
        edit.set(node, input, literal)?;
        edit.connect(&keyed.id, "value", node, input)?;
        if !is_near(&moved, &keyed.value_at(frame)) {
            key(edit, (node, input), frame, Some(moved), (None, Interpolation::Cubic))?;
        }
        Ok(())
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
