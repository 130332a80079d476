//! Commands of several steps that know the built-in kinds. The protocol and the editor share them.

mod clips;
mod keys;
mod likeness;
mod modules;
mod rig;

pub(crate) use clips::last_frame;
pub use clips::{choose_clip, clips_of};
pub use keys::{Keyed, key, key_moved, keyable_type, release, unkey};
pub use modules::{expose, make_module, make_unique, promote};
pub use rig::{add_bone, add_ik, bind, rest};

use nestwire_graph::{Edit, Field, Node, ROOT, Result, not_found};

fn field<'a>(node: Node<'a>, input: &str) -> Result<Field<'a>> {
    let names = || node.kind().inputs().map(|input| input.name());
    node.field(input).ok_or_else(|| not_found(format_args!("`{}` has no input", node.id()), input, names()))
}

/// The id of the module that a node stands in, or else the root's.
fn space_of(node: Node) -> String {
    node.home().map_or(ROOT, Node::id).into()
}

/// The wires into an input, as (node, output).
fn sources(field: &Field) -> Vec<(String, String)> {
    field.wires.iter().map(|end| (end.node.into(), end.output.into())).collect()
}

/// Gives one input the wires of another, which loses them.
fn move_wires(edit: &mut Edit, (node, input): (&str, &str), (to, to_input): (&str, &str)) -> Result<()> {
    let wires = sources(&field(edit.scene().node(node)?, input)?);
    edit.disconnect(node, input)?;
    wires.iter().try_for_each(|(from, output)| edit.connect(from, output, to, to_input))
}
