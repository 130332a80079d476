//! The built-in kinds of node, one family a file.

mod drawing;
mod files;
mod matrices;
mod modules;
mod motion;
mod notes;
mod numbers;
mod objects;
mod primitives;
mod stage;
mod surfaces;
mod vectors;

use nestwire_graph::{Kind, Registry};

/// The built-in kinds. Add your own to it before making a scene.
pub fn kinds() -> Registry {
    let since = |version, kinds: Vec<Kind>| kinds.into_iter().map(|kind| kind.giving_way_since(version)).collect();
    let families = [
        ("Objects", objects::kinds()),
        ("Primitives", primitives::kinds()),
        ("Objects", since(2, files::kinds())),
        ("Modules", since(2, modules::kinds())),
        ("Drawing", since(2, drawing::kinds())),
        ("Animation", since(2, motion::kinds())),
        ("Surfaces", surfaces::kinds()),
        ("Stage", stage::kinds()),
        ("Numbers", numbers::kinds()),
        ("Vectors", vectors::kinds()),
        ("Matrices", matrices::kinds()),
        ("Notes", since(1, notes::kinds())),
    ];
    let mut registry = Registry::default();
    for kind in
        families.into_iter().flat_map(|(family, kinds)| kinds.into_iter().map(move |kind| kind.in_family(family)))
    {
        registry.add(kind).expect("the built-in declarations are consistent");
    }
    registry
}
