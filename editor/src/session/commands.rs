//! The commands that menus and more than one panel issue.

use super::{Command, Report};
use crate::Id;
use crate::graph::make_room;
use nestwire_graph::{Edit, Image, Keep, Node, ROOT, Result, Scene, Type, Value};
use nestwire_nodes::ImportOptions;
use rustc_hash::FxHashSet;
use std::path::PathBuf;
use std::sync::Arc;

/// Such as "Delete arm" or "Delete 3 nodes".
pub fn step_name(verb: &str, scene: &Scene, nodes: &[Id]) -> String {
    match nodes {
        [only] => format!("{verb} {}", scene.by_id(only).map_or(&**only, Node::label)),
        _ => format!("{verb} {} nodes", nodes.len()),
    }
}

pub fn set(node: Node, input: &str, value: Value) -> Command {
    let (id, input) = (node.shared_id(), input.to_owned());
    Command::new(format!("Set {}.{input}", node.label()), move |edit| edit.set(&id, &input, value.clone()))
}

pub fn reset(node: Node, input: &str) -> Command {
    let (id, input) = (node.shared_id(), input.to_owned());
    Command::new(format!("Reset {}.{input}", node.label()), move |edit| edit.reset(&id, &input))
}

pub fn rename(node: Node, name: &str) -> Command {
    let (id, name) = (node.shared_id(), if name.trim() == node.id() { String::new() } else { name.trim().into() });
    Command::new(format!("Rename {}", node.label()), move |edit| edit.rename(&id, &name))
}

/// Adds a node to the root, under an id made from its kind.
pub fn add_node(edit: &mut Edit, kind: &str) -> Result<Id> {
    let id = edit.free_id(&kind.to_lowercase());
    edit.add(kind, &id, ROOT).map(|()| id.into())
}

/// Adds a node that holds `nodes`, where they were.
pub fn add_around(kind: &str, nodes: Arc<[Id]>) -> Command {
    let (kind, count) = (kind.to_owned(), nodes.len());
    Command::new(format!("Add {kind}"), move |edit| {
        let id = add_node(edit, &kind)?;
        if let Some(first) = nodes.first() {
            make_room(edit, &id, first)?;
        }
        wrap(edit, &id, &nodes).map(|()| vec![id])
    })
    .on(count)
    .adding()
}

/// Puts `wrapper` where the nodes meet in the tree, and them into it.
pub fn wrap(edit: &mut Edit, wrapper: &str, nodes: &[Id]) -> Result<()> {
    let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else { return Ok(()) };
    // They are in the order of the tree, so what holds the first and the last holds all.
    let above_last: FxHashSet<_> = edit.scene().node(last)?.holders().map(Node::key).collect();
    let mut branch = edit.scene().node(first)?;
    while let Some(holder) = branch.holder().filter(|holder| !above_last.contains(&holder.key())) {
        branch = holder;
    }
    let holder = branch.holder().map_or(ROOT.into(), Node::shared_id);
    edit.nest(wrapper, &holder, branch.index(), Keep::Placement)?;
    nodes.iter().try_for_each(|node| {
        let stays = edit.scene().node(node)?.holder().is_some_and(|own| *own.id() == *holder);
        edit.nest(node, wrapper, None, if stays { Keep::Placement } else { Keep::World })
    })
}

/// Moves nodes into a holder, in front of one of those that it holds, or else last.
pub fn nest(scene: &Scene, nodes: Arc<[Id]>, into: Id, before: Option<Id>, keep: Keep) -> Command {
    let count = nodes.len();
    Command::new(step_name("Nest", scene, &nodes), move |edit| {
        nodes.iter().try_for_each(|id| {
            let (node, next) =
                (edit.scene().node(id)?, before.as_ref().and_then(|next| edit.scene().by_id(next)?.index()));
            let own = node.index().filter(|_| node.holder().is_some_and(|holder| *holder.id() == *into));
            let index = next.map(|next| next - usize::from(own.is_some_and(|own| own < next)));
            edit.nest(id, &into, index, keep)
        })
    })
    .on(count)
}

pub fn unnest(scene: &Scene, nodes: &[Id], keep: Keep) -> Command {
    let nested = Vec::from_iter(nodes.iter().filter(|id| is_nested(scene, id)).cloned());
    let count = nested.len();
    // Each lands directly after its holder, so the last goes first.
    Command::new(step_name("Unnest", scene, &nested), move |edit| {
        nested.iter().rev().try_for_each(|id| edit.unnest(id, keep))
    })
    .on(count)
}

pub fn is_nested(scene: &Scene, id: &str) -> bool {
    scene.by_id(id).and_then(Node::holder).is_some_and(|holder| holder.id() != ROOT)
}

pub fn delete(scene: &Scene, nodes: &[Id]) -> Command {
    let nodes = Vec::from_iter(nodes.iter().filter(|id| &***id != ROOT).cloned());
    let count = nodes.len();
    Command::new(step_name("Delete", scene, &nodes), move |edit| {
        nodes.iter().try_for_each(|id| if edit.scene().by_id(id).is_some() { edit.remove(id) } else { Ok(()) })
    })
    .on(count)
}

pub fn apply(scene: &Scene, modifiers: Arc<[Id]>) -> Command {
    let command = Command::new(step_name("Apply", scene, &modifiers), move |edit| {
        let (mut freed, mut warnings) = (Vec::new(), Vec::new());
        for id in modifiers.iter() {
            let Some(modifier) = edit.scene().by_id(id) else { continue };
            freed.extend(modifier.held().map(Node::shared_id));
            if let [_, inner @ ..] = &edit.apply(id)?[..]
                && !inner.is_empty()
            {
                warnings.push(format!("Applied with `{id}`, since they act before it: {}", inner.join(", ")));
            }
        }
        Ok(Report { select: Some(freed), warnings, ..Report::default() })
    });
    command.heavy()
}

/// Hides them all, or shows them all if the last is hidden.
pub fn toggle_visible(scene: &Scene, nodes: &[Id]) -> Command {
    let visible = |id: &Id| scene.by_id(id)?.field("visible")?.literal.to::<bool>();
    let nodes = Vec::from_iter(nodes.iter().filter(|id| visible(id).is_some()).cloned());
    let show = nodes.last().and_then(visible) == Some(false);
    Command::new(step_name(if show { "Show" } else { "Hide" }, scene, &nodes), move |edit| {
        nodes.iter().try_for_each(|id| edit.set(id, "visible", show))
    })
}

pub fn duplicate(scene: &Scene, nodes: Arc<[Id]>) -> Command {
    let count = nodes.len();
    Command::new(step_name("Duplicate", scene, &nodes), move |edit| {
        let copies = edit.duplicate(&nodes)?;
        place_on_canvas(edit, &copies, None).map(|()| copies)
    })
    .on(count)
}

pub fn paste(text: String, at: Option<egui::Pos2>) -> Command {
    Command::new("Paste", move |edit| {
        let pasted = edit.paste(&text).map_err(|error| error.at("the clipboard holds no nodes"))?;
        place_on_canvas(edit, &pasted, at).map(|()| pasted)
    })
    .adding()
}

/// Moves new copies off their originals: to a spot if there is one, and otherwise wherever the layout finds room.
fn place_on_canvas(edit: &mut Edit, tops: &[Id], at: Option<egui::Pos2>) -> Result<()> {
    let all = tops.iter().filter_map(|id| edit.scene().by_id(id)).flat_map(|top| top.walk(|node| !node.is_module()));
    let placed = Vec::from_iter(all.filter_map(|node| Some((node.shared_id(), egui::Pos2::from(node.canvas()?)))));
    let Some(corner) = placed.iter().map(|(_, position)| *position).reduce(egui::Pos2::min) else {
        return tops.last().into_iter().try_for_each(|last| edit.set_canvas(last, at.map(Into::into)));
    };
    placed.iter().try_for_each(|(id, position)| edit.set_canvas(id, at.map(|at| (at + (*position - corner)).into())))
}

/// Gives an image file to an input of a node. Unless that takes an image itself, it goes through a new Texture.
pub fn use_image(path: PathBuf, input: Option<(Id, String)>) -> Command {
    Command::new(format!("Use {}", path.file_name().unwrap_or_default().display()), move |edit| {
        let image = Some(Image::linked(&path));
        if let Some((node, input)) = &input
            && edit.scene().node(node)?.input_type(input)? == Type::Image
        {
            return edit.set(node, input, image).map(|()| vec![node.clone()]);
        }
        let texture = add_node(edit, "Texture")?;
        edit.set(&texture, "image", image)?;
        input.iter().try_for_each(|(node, input)| edit.connect(&texture, "texture", node, input))?;
        Ok(vec![input.as_ref().map_or(texture, |(node, _)| node.clone())])
    })
}

/// Links a file to an input of a node.
pub fn link(path: PathBuf, node: Id, input: String) -> Command {
    let name = format!("Link {}", path.file_name().unwrap_or_default().display());
    Command::new(name, move |edit| edit.set(&node, &input, Some(path.clone())))
}

pub fn import(path: PathBuf, options: ImportOptions) -> Command {
    let command = Command::new(format!("Import {}", path.file_name().unwrap_or_default().display()), move |edit| {
        let imported = nestwire_nodes::import(edit, &path, ROOT, options)?;
        edit.scene().monitor().proceed()?;
        Ok(Report {
            select: Some(vec![imported.id.into()]),
            warnings: imported.warnings,
            has_imported: true,
            remark: None,
        })
    });
    command.heavy().adding()
}
