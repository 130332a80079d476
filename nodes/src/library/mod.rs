//! The built-in kinds of node, one family a file.

mod matrices;
mod notes;
mod numbers;
mod objects;
mod primitives;
mod stage;
mod surfaces;
mod vectors;

use nestwire_graph::Registry;

/// The built-in kinds. Add your own to it before making a scene.
pub fn kinds() -> Registry {
    let families = [
        ("Objects", objects::kinds()),
        ("Primitives", primitives::kinds()),
        ("Surfaces", surfaces::kinds()),
        ("Stage", stage::kinds()),
        ("Numbers", numbers::kinds()),
        ("Vectors", vectors::kinds()),
        ("Matrices", matrices::kinds()),
        ("Notes", notes::kinds()),
    ];
    let mut registry = Registry::default();
    for kind in
        families.into_iter().flat_map(|(family, kinds)| kinds.into_iter().map(move |kind| kind.in_family(family)))
    {
        registry.add(kind).expect("the built-in declarations are consistent");
    }
    registry
}
