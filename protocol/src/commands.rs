//! The methods that change the document, and so can be part of a `batch`.

use crate::message::{Answer, Failure, REFUSED, Request, params};
use nestwire_formats::{ImportOptions, import};
use nestwire_graph::plain::{self, Hosted};
use nestwire_graph::{Edit, Error, ErrorKind, Keep, ROOT, Result, Scene, Type, Value};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::path::PathBuf;

pub const METHODS: [&str; 12] =
    ["add", "remove", "rename", "set", "reset", "connect", "disconnect", "nest", "unnest", "invoke", "import", "batch"];

/// Batches within batches are the one thing here that recurses.
const DEEPEST_BATCH: usize = 32;

pub fn run(scene: &mut Scene, request: &Request) -> Answer {
    let mut code = REFUSED;
    let answer = scene.edit(|edit| {
        edit.name_step(|| step_name(request));
        command(edit, request, 0).map_err(|failure| {
            code = failure.0;
            failure.1
        })
    });
    answer.map_err(|error| Failure(code, error))
}

/// Such as "Apply turn" or "Add Box".
fn step_name(request: &Request) -> String {
    #[derive(Default, Deserialize)]
    struct Named {
        action: Option<String>,
        #[serde(alias = "kind", alias = "from")]
        node: Option<String>,
    }
    let Named { action, node } = request.params().unwrap_or_default();
    let verb = action.as_deref().unwrap_or(&request.method).replace('_', " ");
    let mut letters = verb.chars();
    let verb: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    match node {
        Some(node) => format!("{verb} {node}"),
        None => verb,
    }
}

fn command(edit: &mut Edit, request: &Request, depth: usize) -> Answer {
    let keep = |keep_world: Option<bool>| if keep_world == Some(true) { Keep::World } else { Keep::Placement };
    match &*request.method {
        "add" => {
            params!(request =>
                kind: String, id: Option<String>, name: Option<String>, into: Option<String>,
                inputs: Option<Map<String, Json>>
            );
            let id = id.unwrap_or_else(|| edit.free_id(&kind.to_lowercase()));
            add(edit, &kind, &id, into.as_deref().unwrap_or(ROOT), &inputs.unwrap_or_default())?;
            edit.rename(&id, &name.unwrap_or_default())?;
            return Ok(json!({ "id": id }));
        }
        "remove" => {
            params!(request => node: String);
            edit.remove(&node)?;
        }
        "rename" => {
            params!(request => node: String, name: String);
            edit.rename(&node, &name)?;
        }
        "set" if has_label(request) => {
            params!(request => label: String, value: Json);
            let node = edit.scene().parameter(&label)?.shared_id();
            set(edit, &node, "default", &value)?;
        }
        "set" => {
            params!(request => node: String, input: String, value: Json);
            set(edit, &node, &input, &value)?;
        }
        "reset" => {
            params!(request => node: String, input: String);
            edit.reset(&node, &input)?;
        }
        "connect" => {
            params!(request => from: String, output: String, to: String, input: String);
            edit.connect(&from, &output, &to, &input)?;
        }
        "disconnect" => {
            params!(request => node: String, input: String);
            edit.disconnect(&node, &input)?;
        }
        "nest" => {
            params!(request => node: String, into: String, index: Option<usize>, keep_world: Option<bool>);
            edit.nest(&node, &into, index, keep(keep_world))?;
        }
        "unnest" => {
            params!(request => node: String, keep_world: Option<bool>);
            edit.unnest(&node, keep(keep_world))?;
        }
        "invoke" => {
            params!(request => node: String, action: String, args: Option<Map<String, Json>>);
            return super::action_methods::invoke(edit, &node, &action, &args.unwrap_or_default());
        }
        "import" => {
            params!(request =>
                path: PathBuf, into: Option<String>, z_up: Option<bool>, unit: Option<f64>,
                variants: Option<Vec<String>>
            );
            let mut options = ImportOptions::default();
            options.z_up = z_up.unwrap_or(options.z_up);
            options.unit = unit.unwrap_or(options.unit);
            options.choose_variants(variants.unwrap_or_default());
            let imported = import(edit, path, into.as_deref().unwrap_or(ROOT), options)?;
            return Ok(json!({ "id": imported.id, "warnings": imported.warnings }));
        }
        "batch" => return batch(edit, request, depth),
        other => {
            let cause = format!("`{other}` cannot be part of a batch, which takes {}", METHODS.join(", "));
            return Err(Error::refused(cause).into());
        }
    }
    Ok(Json::Null)
}

fn has_label(request: &Request) -> bool {
    #[derive(Deserialize)]
    struct Labelled {
        label: Option<serde::de::IgnoredAny>,
    }
    request.params::<Labelled>().is_ok_and(|params| params.label.is_some())
}

fn batch(edit: &mut Edit, request: &Request, depth: usize) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Params<'a> {
        #[serde(borrow)]
        commands: Vec<Request<'a>>,
    }
    if depth >= DEEPEST_BATCH {
        return Err(Error::new(ErrorKind::Limit, format_args!("batches nest {DEEPEST_BATCH} deep at most")).into());
    }
    let run = |(index, request)| {
        command(edit, request, depth + 1)
            .map_err(|Failure(code, error)| Failure(code, error.at(format_args!("command {index}"))))
    };
    request.params::<Params>()?.commands.iter().enumerate().map(run).collect()
}

fn add(edit: &mut Edit, kind: &str, id: &str, into: &str, inputs: &Map<String, Json>) -> Result<()> {
    let declared = edit.scene().kinds().get(kind)?;
    let type_of = |name: &str| declared.inputs().find(|input| input.name() == name).map(|input| input.value_type());
    // What type these have is known only once the node is there.
    let (chosen, fixed): (Vec<_>, Vec<_>) = inputs
        .iter()
        .partition(|(name, _)| type_of(name).is_none_or(|known| matches!(known, Type::Any | Type::List(Type::Any))));
    let read = |(name, plain): (&'_ String, _)| {
        plain::read(plain, type_of(name).unwrap_or(Type::Any), &mut Hosted(edit.scene().host()))
            .map_err(|error| error.at(format_args!("{id}.{name}")))
    };
    let values = fixed.iter().copied().map(read).collect::<Result<Vec<_>>>()?;
    edit.add_with(kind, id, into, fixed.iter().map(|(name, _)| name.as_str()).zip(values))?;
    for (name, plain) in chosen {
        set(edit, id, name, plain)?;
    }
    Ok(())
}

/// Sets an input from plain data.
pub fn set(edit: &mut Edit, node: &str, input: &str, plain: &Json) -> Result<()> {
    let value = match edit.scene().node(node)?.input_type(input) {
        Ok(wanted) if wanted != Type::Any => plain::read(plain, wanted, &mut Hosted(edit.scene().host()))
            .map_err(|error| error.at(format_args!("{node}.{input}")))?,
        // The command itself says best why there is nothing to set.
        _ => Value::None,
    };
    edit.set(node, input, value)
}
