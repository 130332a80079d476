//! The built-in kinds of node, one family a file.

mod matrices;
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
        objects::kinds,
        primitives::kinds,
        surfaces::kinds,
        stage::kinds,
        numbers::kinds,
        vectors::kinds,
        matrices::kinds,
    ];
    let mut registry = Registry::default();
    for kind in families.into_iter().flat_map(|family| family()) {
        registry.add(kind).expect("the built-in declarations are consistent");
    }
    registry
}
