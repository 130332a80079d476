//! What copies can hold and one mesh cannot, in words for a warning.

use crate::error::some_names;
use crate::{Attribute, Domain, Geometry, MeshCopy};
use std::collections::BTreeSet;

/// What [`Geometry::realize`] has to give up.
pub fn losses_in_realizing(geometry: &Geometry) -> Vec<String> {
    let losses = [shadowed_attributes(geometry), attributes_leaving_edges(geometry), stroke_materials(geometry)];
    losses.into_iter().flatten().collect()
}

fn shadowed_attributes(geometry: &Geometry) -> Option<String> {
    if !geometry.has_placements() {
        return None;
    }
    let mut shadowed = BTreeSet::new();
    for copy in geometry.copies() {
        let carried = copy.attributes().map(|(name, ..)| name).filter(|&name| name != Attribute::COLOR);
        shadowed.extend(carried.filter(|name| copy.mesh.find_attribute(name).is_some()));
    }
    let names = some_names(shadowed)?;
    Some(format!("copies carry {names}, but their meshes have their own, which they keep; use another name"))
}

fn attributes_leaving_edges(geometry: &Geometry) -> Option<String> {
    let mut on_edges = BTreeSet::new();
    let mut elsewhere = BTreeSet::new();
    for (name, attribute) in geometry.distinct_meshes().flat_map(|mesh| mesh.attributes()) {
        let names = if attribute.domain() == Domain::Edge { &mut on_edges } else { &mut elsewhere };
        names.insert(name);
    }
    let names = some_names(on_edges.intersection(&elsewhere))?;
    Some(format!("only some objects have {names} on edges, so all get that on corners; store it alike in each"))
}

fn stroke_materials(geometry: &Geometry) -> Option<String> {
    if !geometry.distinct_meshes().any(|mesh| mesh.has_strokes()) {
        return None;
    }
    let mut with_strokes = geometry.copies().filter(|copy| copy.mesh.has_strokes());
    let first = with_strokes.next()?;
    let differs = |copy: MeshCopy| copy.material(0) != first.material(0);
    with_strokes.any(differs).then(|| {
        "the lines and loose points of one mesh have one material, so all get the first; store a `color` instead".into()
    })
}
