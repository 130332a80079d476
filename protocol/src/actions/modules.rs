//! Making modules out of what is there, and giving them ports.

use super::likeness::keeping_picture;
use super::{input_of, move_wires, sources, space_of};
use nestwire_graph::{Edit, Error, Keep, Node, ROOT, Result, Type, Value};
use rustc_hash::FxHashSet;
use std::sync::Arc;

const PLACEMENT: [&str; 4] = ["position", "rotation", "scale", "offset"];

/// Puts nodes into a new Module, and an Instance of that in their place. Returns the ids of those two.
///
/// A single object hands its placement to the instance. A value that is read outside becomes an Output.
pub fn make_module(edit: &mut Edit, nodes: &[Arc<str>]) -> Result<[String; 2]> {
    let scene = edit.scene();
    let chosen: FxHashSet<_> = nodes.iter().map(|node| scene.node(node).map(Node::key)).collect::<Result<_>>()?;
    let is_chosen = |node: &Node| node.id() != ROOT && chosen.contains(&node.key());
    let tops =
        Vec::from_iter(scene.root().walk(|node| !is_chosen(&node)).filter(is_chosen).filter(|node| !node.makes_port()));
    let Some((&first, holder)) = tops.first().and_then(|first| Some((first, first.holder()?))) else {
        return Err(Error::refused("there is nothing to make a module of"));
    };
    // Elsewhere they would inherit other placements, materials and modifiers.
    if let Some(stray) = tops.iter().find(|node| node.holder().map(Node::key) != Some(holder.key())) {
        let cause = format_args!("`{}` and `{}` have different holders; group them first", first.id(), stray.id());
        return Err(Error::refused(cause));
    }
    let inside = || tops.iter().flat_map(|top| top.walk(|node| !node.is_module()));
    let ports = Vec::from_iter(inside().filter(|node| node.makes_port()).map(Node::shared_id));
    let label = first.label().strip_suffix("_instance").unwrap_or(first.label());
    let named = label.replace(|c: char| c.is_control() || c == '.', "_");
    let stem = if tops.len() == 1 { &named } else { "part" };
    let [module, instance] = ["module", "instance"].map(|what| edit.free_id(&format!("{stem}_{what}")));
    let is_single_object = tops.len() == 1 && first.is_placed() && !first.has_pivot();
    let space = space_of(first);
    let holder = holder.shared_id();
    let index = first.index();
    let tops = Vec::from_iter(tops.iter().map(|top| top.shared_id()));
    let hint = "the nodes read the world, act on what is left behind, or are part of a recursion";
    keeping_picture(edit, hint, |edit| {
        edit.add("Instance", &instance, &holder)?;
        edit.nest(&instance, &holder, index, Keep::Placement)?;
        edit.add("Module", &module, &space)?;
        edit.connect(&module, "object", &instance, "module")?;
        // They stay ports of the module that they are in.
        for port in &ports {
            edit.nest(port, &space, None, Keep::Placement)?;
        }
        for top in &tops {
            edit.nest(top, &module, None, Keep::Placement)?;
        }
        if is_single_object {
            hand_over_placement(edit, &tops[0], &instance)?;
        }
        route_through_outputs(edit, &module, &instance)
    })?;
    Ok([module, instance])
}

fn hand_over_placement(edit: &mut Edit, node: &str, instance: &str) -> Result<()> {
    for input in PLACEMENT {
        let state = input_of(edit.scene().node(node)?, input)?;
        let literal = state.literal.clone();
        let wires = sources(&state);
        edit.set(instance, input, literal)?;
        edit.reset(node, input)?;
        move_wires(edit, (node, input), (instance, input))?;
        for (from, _) in wires {
            let source = edit.scene().node(&from)?;
            if !source.kind().holds() && source.holder().is_some_and(|holder| holder.id() == node) {
                edit.nest(&from, instance, None, Keep::Placement)?;
            }
        }
    }
    Ok(())
}

fn route_through_outputs(edit: &mut Edit, module: &str, instance: &str) -> Result<()> {
    let inside = Vec::from_iter(edit.scene().node(module)?.walk(|_| true).skip(1));
    let members = FxHashSet::from_iter(inside.iter().map(|node| node.key()));
    let mut leaving = Vec::new();
    for node in inside.into_iter().filter(|node| !node.is_module()) {
        for (reader, input, output) in node.readers().filter(|(reader, ..)| !members.contains(&reader.key())) {
            let path = format!("{}.{output}", node.id());
            if node.kind().holds() && ["object", "geometry", "world", "handle"].contains(&output) {
                let cause = format_args!("{path} feeds {}.{input}, which would be outside the module", reader.id());
                return Err(Error::refused(cause));
            }
            leaving.push(((node.shared_id(), output.to_owned()), reader.shared_id(), input.to_owned()));
        }
    }
    leaving.sort();
    for wires in leaving.chunk_by(|a, b| a.0 == b.0) {
        let (node, output) = &wires[0].0;
        let label = expose(edit, node, output)?.1;
        for (_, reader, input) in wires {
            let before = sources(&input_of(edit.scene().node(reader)?, input)?);
            edit.disconnect(reader, input)?;
            for (from, from_output) in &before {
                if **from == **node && from_output == output {
                    edit.connect(instance, &label, reader, input)?;
                } else {
                    edit.connect(from, from_output, reader, input)?;
                }
            }
        }
    }
    Ok(())
}

/// Gives an instance a copy of its module, and returns the id of that.
pub fn make_unique(edit: &mut Edit, instance: &str) -> Result<String> {
    let module = edit.scene().node(instance)?.module();
    let module = module.ok_or_else(|| Error::refused(format_args!("`{instance}` is no instance of a module")))?;
    if module.is_library() {
        return Err(Error::refused(format_args!("`{}` is linked; copy its module in its own file", module.id())));
    }
    let module = module.shared_id();
    keeping_picture(edit, "the instance is part of a recursion through other instances", |edit| {
        let copy = edit.duplicate(&[module])?.concat();
        edit.connect(&copy, "object", instance, "module")?;
        Ok(copy)
    })
}

/// Wires an input from a new Parameter of its module, or of the scene, with the value that the input had.
/// Returns that node's id and its label.
pub fn promote(edit: &mut Edit, node: &str, input: &str) -> Result<(String, String)> {
    let owner = edit.scene().node(node)?;
    let state = input_of(owner, input)?;
    let literal = state.literal.clone();
    let value_type = state.value_type;
    let in_place = owner.reads_placed(input);
    let description = if state.is_named { String::new() } else { state.input.description().to_owned() };
    // Those of a module would refuse what its instances could always be given.
    let range = if owner.home().is_none() { state.range } else { None };
    edit.all_or_nothing(|edit| {
        let (id, label) = add_port(edit, "Parameter", (node, input), value_type)?;
        let limits = range.map(|(least, most)| [("min", least), ("max", most)]);
        for (input, limit) in limits.into_iter().flatten().filter(|(_, limit)| limit.abs() < f64::from(i32::MAX)) {
            edit.set(&id, input, limit)?;
        }
        edit.set(&id, "in_place", in_place)?;
        edit.set(&id, "default", literal)?;
        edit.set(&id, "description", description)?;
        move_wires(edit, (node, input), (&id, "default"))?;
        edit.connect(&id, "value", node, input)?;
        Ok((id, label))
    })
}

/// Wires an output to a new Output. Returns that node's id and its label.
pub fn expose(edit: &mut Edit, node: &str, output: &str) -> Result<(String, String)> {
    let outputs = Vec::from_iter(edit.scene().node(node)?.outputs());
    let unknown = || {
        nestwire_graph::not_found(format_args!("`{node}` has no output"), output, outputs.iter().map(|port| port.name))
    };
    let value_type = outputs.iter().find(|port| port.name == output).ok_or_else(unknown)?.value_type;
    edit.all_or_nothing(|edit| {
        let (id, label) = add_port(edit, "Output", (node, output), value_type)?;
        edit.connect(node, output, &id, "value")?;
        Ok((id, label))
    })
}

fn add_port(edit: &mut Edit, kind: &str, (node, port): (&str, &str), value_type: Type) -> Result<(String, String)> {
    let node = edit.scene().node(node)?;
    if node.home().is_none() && kind == "Output" {
        return Err(Error::refused(format_args!("`{}` is in no module", node.id())));
    }
    let (item, is_list) = if let Type::List(item) = value_type { (*item, true) } else { (value_type, false) };
    let (name, choices) = match item {
        Type::Choice(names) => ("Text".into(), names.join(", ")),
        Type::Record(_) | Type::Path | Type::Any | Type::List(_) => {
            return Err(Error::refused(format_args!("a module has no ports of the type {value_type}")));
        }
        simple => (simple.to_string(), String::new()),
    };
    let own = format!("{}_{port}", node.id()).replace('.', "_");
    let module = space_of(node);
    let is_taken = node.home().is_none() && edit.scene().parameters().any(|(label, _)| *label == *port);
    let id = edit.free_id(&own);
    let inputs = |label: &str| -> [(&str, Value); 4] {
        [
            ("label", label.into()),
            ("type", name.as_str().into()),
            ("list", is_list.into()),
            ("choices", choices.as_str().into()),
        ]
    };
    // The port's own name may be taken, as `position` always is.
    if !is_taken && edit.add_with(kind, &id, &module, inputs(port)).is_ok() {
        return Ok((id, port.into()));
    }
    edit.add_with(kind, &id, &module, inputs(""))?;
    Ok((id.clone(), id))
}
