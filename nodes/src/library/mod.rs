//! The built-in kinds of node, one family a file.

pub mod clips;
mod curves;
mod drawing;
mod fields;
mod files;
mod matrices;
mod measures;
mod modifiers;
mod modules;
mod motion;
pub mod notes;
mod numbers;
mod objects;
mod primitives;
pub mod rigging;
mod stage;
mod surfaces;
mod text;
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
        ("Animation", since(2, clips::kinds())),
        ("Rigging", since(2, rigging::kinds())),
        ("Rigging", since(2, crate::soft::kinds())),
        ("Curves", since(2, curves::kinds())),
        ("Curves", since(2, text::kinds())),
        ("Curves", since(2, modifiers::surfaces::kinds())),
        ("Deform", since(2, modifiers::deform::kinds())),
        ("Topology", since(2, modifiers::topology::kinds())),
        ("Topology", since(2, modifiers::solids::kinds())),
        ("Copies", since(2, modifiers::copies::kinds())),
        ("Attributes", since(2, modifiers::attributes::kinds())),
        ("Fields", since(2, fields::elements::kinds())),
        ("Fields", since(2, fields::noise::kinds())),
        ("Fields", since(2, fields::sampling::kinds())),
        ("Numbers", since(2, fields::mapping::kinds())),
        ("Measures", since(2, measures::kinds())),
        ("Surfaces", surfaces::kinds()),
        ("Stage", stage::kinds()),
        ("Numbers", numbers::kinds()),
        ("Vectors", vectors::kinds()),
        ("Matrices", matrices::kinds()),
        ("Notes", since(1, notes::kinds())),
        ("Notes", since(2, notes::for_other_programs())),
    ];
    let mut registry = Registry::default();
    for kind in
        families.into_iter().flat_map(|(family, kinds)| kinds.into_iter().map(move |kind| kind.in_family(family)))
    {
        registry.add(kind).expect("the built-in declarations are consistent");
    }
    registry
}
