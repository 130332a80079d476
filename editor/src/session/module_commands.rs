//! The commands on modules and their ports.

use super::commands::step_name;
use super::{Command, Report};
use crate::Id;
use nestwire_graph::{Node, ROOT, Scene};
use nestwire_protocol::actions;
use std::sync::Arc;

pub fn make_module(scene: &Scene, nodes: Arc<[Id]>) -> Command {
    Command::new(step_name("Make Module of", scene, &nodes), move |edit| {
        let spot = nodes.iter().find_map(|id| edit.scene().by_id(id)?.canvas());
        let [_, instance] = actions::make_module(edit, &nodes)?;
        edit.set_canvas(&instance, spot)?;
        Ok(vec![Id::from(instance)])
    })
}

pub fn make_unique(scene: &Scene, instances: Vec<Id>) -> Command {
    Command::new(step_name("Make Unique", scene, &instances), move |edit| {
        for id in &instances {
            let copy = actions::make_unique(edit, id)?;
            edit.set_canvas(&copy, None)?;
        }
        Ok(())
    })
}

pub fn add_instance(module: Node) -> Command {
    let id = module.shared_id();
    let stem = module.id().strip_suffix("_module").unwrap_or(module.id()).to_owned();
    let command = Command::new(format!("Add Instance of {}", module.label()), move |edit| {
        let instance = edit.free_id(&format!("{stem}_instance"));
        edit.add("Instance", &instance, ROOT)?;
        edit.connect(&id, "object", &instance, "module")?;
        Ok(vec![Id::from(instance)])
    });
    command.adding()
}

pub fn promote(node: Node, input: &str) -> Command {
    let id = node.shared_id();
    let input = input.to_owned();
    Command::new(format!("Promote {}.{input}", node.label()), move |edit| {
        let (parameter, label) = actions::promote(edit, &id, &input)?;
        Ok(Report::with_message(match edit.scene().node(&id)?.home() {
            Some(_) => format!("Instances now have `{label}`, from the Parameter {parameter}."),
            None => {
                format!("The scene now has the parameter `{label}`. Properties shows it while nothing is selected.")
            }
        }))
    })
}

pub fn expose(node: Node, output: &str) -> Command {
    let id = node.shared_id();
    let output = output.to_owned();
    Command::new(format!("Give Out {}.{output}", node.label()), move |edit| {
        let (node, label) = actions::expose(edit, &id, &output)?;
        Ok(Report::with_message(format!("Instances now give `{label}`, from the Output {node}.")))
    })
}
