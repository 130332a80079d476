//! Warnings of the attributes that a format cannot hold.

use nestwire_graph::{Attribute, Domain, EvaluatedScene, Result, some_names};
use std::collections::BTreeSet;

fn attributes(evaluated: &EvaluatedScene) -> impl Iterator<Item = (&str, &Attribute)> {
    evaluated.items.iter().flat_map(|item| item.geometry.distinct_meshes()).flat_map(|mesh| mesh.attributes())
}

/// No model format has a place for these.
pub fn on_edges(evaluated: &EvaluatedScene) -> Option<String> {
    let on_edges = attributes(evaluated).filter(|(_, attribute)| attribute.domain() == Domain::Edge);
    let names = some_names(BTreeSet::from_iter(on_edges.map(|(name, _)| name)))?;
    Some(format!("this format has no attributes on edges, so it lacks {names}"))
}

/// For a format that has whole numbers as floats in single precision.
pub fn rounded_ints(evaluated: &EvaluatedScene) -> Result<Option<String>> {
    let is_rounded = |&int: &i64| int as f32 as i128 != i128::from(int);
    let mut names = BTreeSet::new();
    for (name, attribute) in attributes(evaluated).filter(|(_, attribute)| attribute.domain() != Domain::Edge) {
        if attribute.as_ints().is_some_and(|ints| ints.iter().any(is_rounded)) {
            names.insert(name);
        }
    }
    for (name, attribute, index) in evaluated.copies()?.flat_map(|(_, copy)| copy.attributes()) {
        if attribute.as_ints().is_some_and(|ints| is_rounded(&ints[index])) {
            names.insert(name);
        }
    }
    Ok(some_names(names).map(|names| format!("this format rounds whole numbers above 16777216, as in {names}")))
}
