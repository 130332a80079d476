//! The commands that menus and more than one panel issue.

use super::canvas::{make_room, place_copies};
use super::named_inputs::{carry_over, named_inputs};
use super::{Command, Report};
use crate::Id;
use nestwire_formats::ImportOptions;
use nestwire_graph::{Edit, Image, Keep, Node, ROOT, Result, Scene, Type, Value};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Such as "Delete arm" or "Delete 3 nodes".
pub fn step_name(verb: &str, scene: &Scene, nodes: &[Id]) -> String {
    match nodes {
        [only] => format!("{verb} {}", scene.by_id(only).map_or(&**only, Node::label)),
        _ => format!("{verb} {} nodes", nodes.len()),
    }
}

pub fn set(node: Node, input: &str, value: Value) -> Command {
    let id = node.shared_id();
    let input = input.to_owned();
    Command::new(format!("Set {}.{input}", node.label()), move |edit| {
        let before = named_inputs(edit.scene().node(&id)?);
        edit.set(&id, &input, value.clone())?;
        Ok(Report { warnings: carry_over(edit, &id, before)?, ..Report::default() })
    })
}

/// On those `others` too.
pub fn reset(node: Node, input: &str, mut others: Vec<Id>) -> Command {
    others.push(node.shared_id());
    let name = match others.len() {
        1 => format!("Reset {}.{input}", node.label()),
        count => format!("Reset {input} of {count} nodes"),
    };
    let input = input.to_owned();
    Command::new(name, move |edit| others.iter().try_for_each(|id| edit.reset(id, &input)))
}

pub fn rename(node: Node, name: &str) -> Command {
    let id = node.shared_id();
    let name = if name.trim() == node.id() { String::new() } else { name.trim().into() };
    Command::new(format!("Rename {}", node.label()), move |edit| edit.rename(&id, &name))
}

/// Adds a node to the root, under an id made from its kind.
pub fn add_node(edit: &mut Edit, kind: &str) -> Result<Id> {
    let id = edit.free_id(&kind.to_lowercase());
    edit.add(kind, &id, ROOT)?;
    Ok(id.into())
}

/// Adds a node that holds `nodes`, where they were.
pub fn add_around(kind: &str, nodes: Arc<[Id]>) -> Command {
    let kind = kind.to_owned();
    let count = nodes.len();
    Command::new(format!("Add {kind}"), move |edit| {
        let id = add_node(edit, &kind)?;
        if let Some(first) = nodes.first() {
            make_room(edit, &id, first)?;
        }
        wrap(edit, &id, &nodes)?;
        Ok(vec![id])
    })
    .heavy_if_many(count)
    .adding()
}

/// Puts `wrapper` where the nodes meet in the tree, and them into it.
pub fn wrap(edit: &mut Edit, wrapper: &str, nodes: &[Id]) -> Result<()> {
    let Some(first) = nodes.first() else { return Ok(()) };
    let last = &nodes[nodes.len() - 1];
    // They are in the order of the tree, so what holds the first and the last holds all.
    let above_last: FxHashSet<_> = edit.scene().node(last)?.holders().map(Node::key).collect();
    let mut branch = edit.scene().node(first)?;
    while let Some(holder) = branch.holder().filter(|holder| !above_last.contains(&holder.key())) {
        branch = holder;
    }
    let holder = branch.holder().map_or(ROOT.into(), Node::shared_id);
    edit.nest(wrapper, &holder, branch.index(), Keep::Placement)?;
    for node in nodes {
        let stays = is_held_by(edit.scene().node(node)?, &holder);
        edit.nest(node, wrapper, None, if stays { Keep::Placement } else { Keep::World })?;
    }
    Ok(())
}

fn is_held_by(node: Node, holder: &str) -> bool {
    node.holder().is_some_and(|own| own.id() == holder)
}

/// The index that puts a node in front of the one at `next`, once it has left its own place.
fn index_before(node: Node, holder: &str, next: usize) -> usize {
    let leaves_a_gap = is_held_by(node, holder) && node.index().is_some_and(|own| own < next);
    if leaves_a_gap { next - 1 } else { next }
}

/// Moves nodes into a holder, in front of one of those that it holds, or else last.
pub fn nest(scene: &Scene, nodes: Arc<[Id]>, into: Id, before: Option<Id>, keep: Keep) -> Command {
    let count = nodes.len();
    Command::new(step_name("Nest", scene, &nodes), move |edit| {
        for id in nodes.iter() {
            let node = edit.scene().node(id)?;
            let next = before.as_ref().and_then(|next| edit.scene().by_id(next)?.index());
            let index = next.map(|next| index_before(node, &into, next));
            edit.nest(id, &into, index, keep)?;
        }
        Ok(())
    })
    .heavy_if_many(count)
}

pub fn unnest(scene: &Scene, nodes: &[Id], keep: Keep) -> Command {
    let nested = Vec::from_iter(nodes.iter().filter(|id| is_nested(scene, id)).cloned());
    let count = nested.len();
    // Each lands directly after its holder, so the last goes first.
    Command::new(step_name("Unnest", scene, &nested), move |edit| {
        for id in nested.iter().rev() {
            edit.unnest(id, keep)?;
        }
        Ok(())
    })
    .heavy_if_many(count)
}

pub fn is_nested(scene: &Scene, id: &str) -> bool {
    scene.by_id(id).and_then(Node::holder).is_some_and(|holder| holder.id() != ROOT)
}

pub fn delete(scene: &Scene, nodes: &[Id]) -> Command {
    let nodes = Vec::from_iter(nodes.iter().filter(|id| &***id != ROOT).cloned());
    let count = nodes.len();
    Command::new(step_name("Delete", scene, &nodes), move |edit| {
        for id in nodes.iter() {
            // It may have gone with its holder.
            if edit.scene().by_id(id).is_some() {
                edit.remove(id)?;
            }
        }
        super::reroutes::drop_unused(edit)
    })
    .heavy_if_many(count)
}

/// Hides them all, or shows them all if the last is hidden.
pub fn toggle_visible(scene: &Scene, nodes: &[Id]) -> Command {
    let visible = |id: &Id| scene.by_id(id)?.literal::<bool>("visible");
    let nodes = Vec::from_iter(nodes.iter().filter(|id| visible(id).is_some()).cloned());
    let show = nodes.last().and_then(visible) == Some(false);
    Command::new(step_name(if show { "Show" } else { "Hide" }, scene, &nodes), move |edit| {
        for id in &nodes {
            edit.set(id, "visible", show)?;
        }
        Ok(())
    })
}

pub fn duplicate(scene: &Scene, nodes: Arc<[Id]>) -> Command {
    let count = nodes.len();
    Command::new(step_name("Duplicate", scene, &nodes), move |edit| {
        let copies = edit.duplicate(&nodes)?;
        place_copies(edit, &copies, None)?;
        Ok(copies)
    })
    .heavy_if_many(count)
}

pub fn paste(text: String, at: Option<egui::Pos2>) -> Command {
    Command::new("Paste", move |edit| {
        let pasted = edit.paste(&text).map_err(|error| error.at("the clipboard holds no nodes"))?;
        place_copies(edit, &pasted, at)?;
        Ok(pasted)
    })
    .adding()
}

/// Gives an image file to an input of a node. Unless that takes an image itself, it goes through a new Texture.
pub fn use_image(path: PathBuf, input: Option<(Id, String)>) -> Command {
    Command::new(format!("Use {}", path.file_name().unwrap_or_default().display()), move |edit| {
        let Some((node, input)) = &input else { return Ok(vec![add_texture(edit, &path)?]) };
        if edit.scene().node(node)?.input_type(input)? == Type::Image {
            let image = Image::linked_in(edit.scene().host(), &path);
            edit.set(node, input, Some(image))?;
        } else {
            let texture = add_texture(edit, &path)?;
            edit.connect(&texture, "texture", node, input)?;
        }
        Ok(vec![node.clone()])
    })
}

fn add_texture(edit: &mut Edit, image: &Path) -> Result<Id> {
    let texture = add_node(edit, "Texture")?;
    let image = Image::linked_in(edit.scene().host(), image);
    edit.set(&texture, "image", Some(image))?;
    Ok(texture)
}

/// Links a file to an input of a node.
pub fn link(path: PathBuf, node: Id, input: String) -> Command {
    let name = format!("Link {}", path.file_name().unwrap_or_default().display());
    Command::new(name, move |edit| edit.set(&node, &input, Some(path.clone())))
}

pub fn import(path: PathBuf, options: ImportOptions) -> Command {
    let command = Command::new(format!("Import {}", path.file_name().unwrap_or_default().display()), move |edit| {
        let imported = nestwire_formats::import(edit, &path, ROOT, options)?;
        edit.scene().monitor().proceed()?;
        Ok(Report {
            select: Some(vec![imported.id.into()]),
            warnings: imported.warnings,
            has_imported: true,
            consent: None,
            message: None,
        })
    });
    command.heavy().adding()
}
