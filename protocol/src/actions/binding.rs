//! Binding meshes to a skeleton: recording its rest pose, and giving them weights.

use super::skeleton::{binding_of, bindings_of, bones_of, inverse_world, length_of, tracks_of, world};
use glam::DAffine3;
use nestwire_graph::geometry::join;
use nestwire_graph::placement::invert;
use nestwire_graph::{Attribute, Binding, Edit, Error, Geometry, Mesh, Node, Result};
use nestwire_nodes::rigging::weights;
use std::sync::Arc;

/// Records the bones as they stand as the rest pose, and weighs the meshes that have no weights. Returns their ids.
///
/// A stored mesh gets vertex groups. For any other, the skin is set to work them out, unless they come `from` a mesh.
pub fn bind(edit: &mut Edit, skin: &str, from: Option<&str>) -> Result<Vec<String>> {
    let node = edit.scene().node(skin)?;
    let before = bindings_of(node)?;
    let bones = bones_of(node);
    if bones.is_empty() {
        return Err(Error::refused(format_args!("`{skin}` has no bones: nest some in it, or wire its `skeleton`")));
    }
    let objects = Vec::from_iter(objects_of(node).map(|object| (object.shared_id(), is_stored(object, node))));
    let has_clips = bones.iter().filter_map(|bone| node.other(bone)).any(|bone| tracks_of(bone).next().is_some());
    edit.all_or_nothing(|edit| {
        let to_skin = inverse_world(edit, skin)?;
        let bindings = new_bindings(edit, &bones, &before, to_skin, has_clips)?;
        edit.set(skin, "bones", bindings.clone())?;
        let is_at_rest = has_clips && !before.is_empty();
        let source = from.map(|from| weighted_surface(edit, from, &bindings, is_at_rest)).transpose()?;
        let mut weighed = Vec::new();
        let mut is_automatic = false;
        for (object, is_stored) in objects {
            let gets_groups = is_stored || source.is_some();
            let drawn =
                if gets_groups { edit.own_geometry(&object)? } else { edit.evaluated_of(&object)?.into_geometry() };
            if drawn.is_empty() || drawn.distinct_meshes().any(|mesh| has_weights(mesh, &bindings)) {
                continue;
            }
            weighed.push(object.to_string());
            if gets_groups {
                store_weights(edit, &object, &drawn, &bindings, to_skin, source.as_ref())?;
            } else {
                is_automatic = true;
            }
        }
        if is_automatic {
            edit.set(skin, "automatic", true)?;
        }
        Ok(weighed)
    })
}

/// What a skin deforms, and no bone or other skin within it moves.
fn objects_of(skin: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_entered =
        move |node: Node| node.key() == skin.key() || !node.is_bone() && !node.is_module() && !node.is_skin();
    skin.walk(is_entered).filter(|node| node.draws())
}

/// Whether the skin gets the very points that the object stores.
fn is_stored(object: Node, skin: Node) -> bool {
    let keeps_points = |above: Node| !above.kind().is_modifier() || above.has_pivot() || above.kind().is("Morph");
    object.kind().is("Mesh") && object.holders().take_while(|above| above.key() != skin.key()).all(keeps_points)
}

fn has_weights(mesh: &Mesh, bindings: &[Binding]) -> bool {
    bindings.iter().any(|binding| mesh.group(&binding.group).is_some())
}

fn new_bindings(
    edit: &mut Edit,
    bones: &[Arc<str>],
    before: &[Binding],
    to_skin: DAffine3,
    has_clips: bool,
) -> Result<Vec<Binding>> {
    let mut bindings = Vec::new();
    for bone in bones {
        let known = binding_of(before, bone);
        let mut binding = Binding {
            bone: bone.to_string(),
            group: known.map_or(&**bone, |known| &known.group).into(),
            rest: to_skin * world(edit, bone)?,
            length: length_of(edit, bone)?,
        };
        // A clip's pose is no rest pose, so known bones keep theirs, and a new one rests with its holder.
        if has_clips {
            let holder = edit.scene().node(bone)?.holders().find_map(|above| binding_of(&bindings, above.id()));
            if let Some(known) = known {
                binding.rest = known.rest;
            } else if let Some(holder) = holder {
                binding.rest = holder.rest * inverse_world(edit, &holder.bone)? * world(edit, bone)?;
            }
        }
        if invert(&binding.rest).is_none() {
            return Err(Error::refused(format_args!("`{bone}` is collapsed")));
        }
        bindings.push(binding);
    }
    Ok(bindings)
}

/// What a node draws, in the world. If the skin keeps an earlier rest pose, a stored mesh is taken in that too.
fn weighted_surface(edit: &mut Edit, node: &str, bindings: &[Binding], is_at_rest: bool) -> Result<Mesh> {
    let mut evaluated = edit.evaluated_of(node)?;
    evaluated.check_spelled_out()?;
    for item in &mut evaluated.items {
        if is_at_rest && edit.scene().node(&item.id)?.kind().is("Mesh") {
            item.geometry = edit.own_geometry(&item.id)?;
        }
    }
    let mesh = join(&Vec::from_iter(evaluated.into_geometry().copies()))?;
    if !has_weights(&mesh, bindings) {
        return Err(Error::refused(format_args!("`{node}` has no weights for these bones")));
    }
    Ok(mesh)
}

fn store_weights(
    edit: &mut Edit,
    object: &str,
    geometry: &Geometry,
    bindings: &[Binding],
    to_skin: DAffine3,
    source: Option<&Mesh>,
) -> Result<()> {
    let mut mesh = geometry.realize(edit.scene().element_limit())?;
    let to_world = world(edit, object)?;
    let groups = match source {
        Some(source) => copied_weights(&mesh, to_world, source, bindings),
        None => weights::by_distance(&mesh, to_skin * to_world, &Vec::from_iter(bindings.iter().cloned().map(Some))),
    };
    for (binding, group) in bindings.iter().zip(groups) {
        if let Some(group) = group {
            mesh.set_attribute(&binding.group, group)?;
        }
    }
    edit.store_geometry(object, mesh.into())
}

/// One for each binding whose group the source has.
fn copied_weights(mesh: &Mesh, to_world: DAffine3, source: &Mesh, bindings: &[Binding]) -> Vec<Option<Attribute>> {
    let groups = Vec::from_iter(bindings.iter().map(|binding| source.group(&binding.group)));
    let present = Vec::from_iter(groups.iter().flatten().copied());
    let mut copies = weights::by_nearest_surface(mesh, to_world, source, &present).into_iter();
    groups.iter().map(|group| if group.is_some() { copies.next() } else { None }).collect()
}
