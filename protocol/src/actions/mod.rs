//! Commands of several steps that know the built-in kinds. The protocol and the editor share them.

mod binding;
mod clips;
mod keyed;
mod keys;
mod likeness;
mod modules;
mod resting;
mod skeleton;

pub use binding::bind;
pub use clips::choose_clip;
pub use keyed::Keyed;
pub use keys::{key, key_moved, keyable_type, pose, release, unkey};
pub use modules::{expose, make_module, make_unique, promote};
pub use resting::rest;
pub use skeleton::{add_bone, add_ik};

use nestwire_graph::{Edit, InputState, Node, ROOT, Result, not_found};

fn input_of<'a>(node: Node<'a>, input: &str) -> Result<InputState<'a>> {
    let names = || node.kind().inputs().map(|input| input.name());
    node.input_state(input).ok_or_else(|| not_found(format_args!("`{}` has no input", node.id()), input, names()))
}

/// The id of the module that a node stands in, or else the root's.
fn space_of(node: Node) -> String {
    node.home().map_or(ROOT, Node::id).into()
}

/// The wires into an input, as (node, output).
fn sources(input: &InputState) -> Vec<(String, String)> {
    input.wires.iter().map(|end| (end.node.into(), end.output.into())).collect()
}

/// Gives one input the wires of another, which loses them.
fn move_wires(edit: &mut Edit, (node, input): (&str, &str), (to, to_input): (&str, &str)) -> Result<()> {
    let wires = sources(&input_of(edit.scene().node(node)?, input)?);
    edit.disconnect(node, input)?;
    for (from, output) in wires {
        edit.connect(&from, &output, to, to_input)?;
    }
    Ok(())
}
