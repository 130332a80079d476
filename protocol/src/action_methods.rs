//! The actions of `invoke`.

use crate::actions::{
    add_bone, add_ik, bind, choose_clip, expose, key, keyable_type, make_module, make_unique, promote, rest, unkey,
};
use crate::message::{Answer, Failure, INVALID_PARAMS};
use nestwire_graph::plain::{self, Inline};
use nestwire_graph::{Edit, Error, PortType, ROOT, Type, Value, not_found};
use nestwire_nodes::animation::curve::Interpolation;
use serde_json::{Map, Value as Json, json};

const ACTIONS: [&str; 14] = [
    "apply",
    "bind",
    "rest",
    "add_bone",
    "add_ik",
    "choose_clip",
    "drag_handle",
    "place_pivot",
    "make_module",
    "make_unique",
    "promote",
    "expose",
    "key",
    "unkey",
];

struct Args<'a>(&'a Map<String, Json>);

impl Args<'_> {
    fn value(&self, name: &str, wanted: Type) -> Answer<Option<Value>> {
        let Some(plain) = self.0.get(name) else { return Ok(None) };
        Ok(Some(plain::read(plain, wanted, &mut Inline).map_err(|error| error.at(name))?))
    }

    fn optional<T: PortType>(&self, name: &str) -> Answer<Option<T>> {
        Ok(self.value(name, T::TYPE)?.and_then(|value| value.to()))
    }

    fn required<T: PortType>(&self, name: &str) -> Answer<T> {
        self.optional(name)?
            .ok_or_else(|| Failure(INVALID_PARAMS, Error::format(format_args!("`args` needs `{name}`"))))
    }

    /// A misspelt name would otherwise pass for one that is left out.
    fn allow(&self, names: &[&str]) -> Answer<()> {
        match self.0.keys().find(|name| !names.contains(&name.as_str())) {
            Some(unknown) => Err(Failure(INVALID_PARAMS, not_found("`args` takes no", unknown, names.iter().copied()))),
            None => Ok(()),
        }
    }
}

pub fn invoke(edit: &mut Edit, node: &str, action: &str, args: &Map<String, Json>) -> Answer {
    let args = Args(args);
    let now = edit.scene().frame();
    let port = |(id, label)| json!({ "id": id, "label": label });
    Ok(match action {
        "apply" => {
            let applied = edit.apply_with_warnings(node)?;
            json!({ "applied": applied.modifiers, "warnings": applied.warnings })
        }
        "drag_handle" => edit.drag_handle(node, args.required("matrix")?)?.into(),
        "place_pivot" => edit.place_pivot(node, args.required("point")?)?.into(),
        "make_module" => {
            args.allow(&["with"])?;
            let others: Vec<String> = args.optional("with")?.unwrap_or_default();
            let nodes = Vec::from_iter([node].into_iter().chain(others.iter().map(String::as_str)).map(Into::into));
            let [module, instance] = make_module(edit, &nodes)?;
            json!({ "module": module, "instance": instance })
        }
        "bind" => {
            args.allow(&["from"])?;
            json!({ "weighed": bind(edit, node, args.optional::<String>("from")?.as_deref())? })
        }
        "rest" => rest(edit, node)?.into(),
        "add_bone" => json!({ "id": add_bone(edit, node)? }),
        "add_ik" => {
            let [id, target, pole] = add_ik(edit, node)?;
            json!({ "id": id, "target": target, "pole": pole })
        }
        "choose_clip" => {
            let only = if node == ROOT { None } else { Some(node) };
            choose_clip(edit, only, &args.required::<String>("name")?)?.into()
        }
        "make_unique" => json!({ "module": make_unique(edit, node)? }),
        "promote" => port(promote(edit, node, &args.required::<String>("input")?)?),
        "expose" => port(expose(edit, node, &args.required::<String>("output")?)?),
        "key" => {
            args.allow(&["input", "frame", "value", "interpolation"])?;
            let input: String = args.required("input")?;
            let value_type = edit.scene().node(node)?.input_state(&input).as_ref().and_then(keyable_type);
            let value = value_type.map(|wanted| args.value("value", wanted)).transpose()?.flatten();
            let frame = args.optional("frame")?.unwrap_or(now);
            let interpolation = args.optional("interpolation")?;
            json!({ "id": key(edit, (node, &input), frame, value, (interpolation, Interpolation::Linear))? })
        }
        "unkey" => {
            args.allow(&["input", "frame"])?;
            unkey(edit, (node, &args.required::<String>("input")?), args.optional("frame")?.unwrap_or(now))?.into()
        }
        _ => return Err(not_found("no action", action, ACTIONS).into()),
    })
}
