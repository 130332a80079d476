//! Opening the scene that a command works on.

use super::arguments::{Axis, Model, Overrides, Port, Setting};
use super::messages::warn;
use nestwire::{Edit, Error, ImportOptions, Result, Scene, Type};
use nestwire_graph::plain::{self, Inline};
use nestwire_protocol::actions::choose_clip;
use serde_json::Value as Json;
use std::path::Path;

pub fn load(file: Option<&Path>, model: &Model, overrides: &Overrides) -> Result<Scene> {
    if let Some(threads) = overrides.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global().map_err(Error::refused)?;
    }
    let (mut scene, _) = open(file, model)?;
    scene.seek(overrides.frame.unwrap_or_default())?;
    assign_all(&mut scene, &overrides.set).map_err(|error| match file {
        Some(file) => error.at("--set").at(file.display()),
        None => error.at("--set"),
    })?;
    Ok(scene)
}

pub fn assign_all(scene: &mut Scene, settings: &[(Setting, String)]) -> Result<()> {
    scene.edit(|edit| {
        settings.iter().try_for_each(|(setting, text)| {
            let (port, text) = resolved(edit.scene(), setting, text)?;
            assign(edit, &port, &text)
        })
    })?;
    scene.clear_history();
    Ok(())
}

/// The scene and its warnings, which have been printed.
pub fn open(file: Option<&Path>, model: &Model) -> Result<(Scene, Vec<String>)> {
    let Some(file) = file else { return Ok((Scene::new(nestwire::kinds()), Vec::new())) };
    let mut options = ImportOptions::default();
    options.z_up = model.up == Axis::Z;
    options.unit = model.unit;
    options.choose_variants(&model.variants);
    let mut opened = nestwire::open(file, nestwire::kinds(), options)?;
    if let Some(clip) = &model.clip {
        opened.scene.edit(|edit| choose_clip(edit, None, clip)).map_err(|error| error.at(file.display()))?;
        opened.scene.clear_history();
    }
    for warning in &opened.warnings {
        warn(warning);
    }
    Ok((opened.scene, opened.warnings))
}

/// The input that is meant, and the text for it. A label may have a dot too, and so may its value before another `=`.
fn resolved(scene: &Scene, Setting { name, port }: &Setting, text: &str) -> Result<(Port, String)> {
    let (label, value) = match name.split_once('=') {
        Some((label, start)) => (label.trim(), format!("{start}={text}")),
        None => (name.trim(), text.into()),
    };
    match port {
        Some(port) if scene.node(&port.node).is_ok() || scene.parameter(label).is_err() => {
            Ok((port.clone(), text.into()))
        }
        _ => Ok((Port { node: scene.parameter(label)?.id().into(), name: "default".into() }, value)),
    }
}

pub fn assign(edit: &mut Edit, Port { node, name }: &Port, text: &str) -> Result<()> {
    if let Some((list, rest)) = name.split_once('[')
        && let Some((index, field)) = rest.split_once("].")
    {
        return assign_field(edit, node, list, index, (field, text));
    }
    let port = edit.scene().node(node)?.input_state(name);
    if let Some(wire) = port.as_ref().and_then(|port| port.wires.first()) {
        warn(format_args!("{node}.{name} is wired from {}.{}, which overrides --set", wire.node, wire.output));
    }
    let plain = match port.map(|port| port.value_type) {
        Some(Type::Text | Type::Path) => text.into(),
        Some(Type::Choice(_)) => text.trim().trim_matches('"').into(),
        Some(Type::List(Type::Text)) if !text.trim_start().starts_with(['[', '(', '"']) => {
            text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
        }
        Some(Type::List(_)) => serde_json::from_str(text)
            .or_else(|_| serde_json::from_str(&text.replace('(', "[").replace(')', "]")))
            .unwrap_or_else(|_| as_typed(text.trim())),
        _ => as_typed(text.trim()),
    };
    nestwire_protocol::set(edit, node, name, &plain)
}

/// One field of one record in a list.
fn assign_field(edit: &mut Edit, node: &str, list: &str, index: &str, (field, text): (&str, &str)) -> Result<()> {
    let mut records = plain::write(&edit.get(node, list)?, &mut Inline)?;
    let count = records.as_array().map_or(0, Vec::len);
    let record = index.parse().ok().and_then(|index: usize| records.get_mut(index)?.as_object_mut());
    let missing = || Error::refused(format_args!("{node}.{list} has no entry {index}: it has {count}, counted from 0"));
    record.ok_or_else(missing)?.insert(field.into(), as_typed(text.trim()));
    nestwire_protocol::set(edit, node, list, &records)
}

/// Numbers with or without brackets, or else JSON, or else the word itself.
fn as_typed(text: &str) -> Json {
    let number = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
    match text.trim_matches(['(', ')', '[', ']']).split(',').map(number).collect::<Option<Vec<_>>>() {
        Some(numbers) if numbers.len() == 1 => numbers[0].into(),
        Some(numbers) => numbers.into(),
        None if ["true", "false"].contains(&text.to_lowercase().as_str()) => text.eq_ignore_ascii_case("true").into(),
        None => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
    }
}
