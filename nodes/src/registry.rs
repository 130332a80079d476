//! The list of the built-in kinds, under their menu headings.

use crate::{
    animation, assets, attributes, copies, curves, deform, fields, objects, rigging, soft, solids, topology, values,
    volumes,
};
use nestwire_graph::{Kind, Registry};

/// The built-in kinds, but for those that read model files.
pub fn kinds() -> Registry {
    let since = |version, kinds: Vec<Kind>| kinds.into_iter().map(|kind| kind.shadowable_since(version)).collect();
    let pose_dependent = |kinds: Vec<Kind>| kinds.into_iter().map(Kind::pose_dependent).collect();
    let families = [
        ("Objects", objects::kinds()),
        ("Primitives", objects::primitives::kinds()),
        ("Modules", since(2, objects::modules::kinds())),
        ("Drawing", since(2, objects::drawing::kinds())),
        ("Animation", since(2, animation::motion::kinds())),
        ("Animation", since(2, animation::clips::kinds())),
        ("Animation", since(4, vec![Kind::source::<animation::sequence::Sequence>()])),
        ("Rigging", since(2, rigging::kinds())),
        ("Rigging", since(2, soft::kinds())),
        ("Curves", since(2, curves::shapes::kinds())),
        ("Curves", since(2, curves::text::kinds())),
        ("Curves", since(2, curves::modifiers::kinds())),
        ("Curves", since(4, curves::newer_kinds())),
        ("Deform", since(2, pose_dependent(deform::kinds()))),
        ("Topology", since(2, topology::kinds())),
        ("Topology", since(4, topology::newer_kinds())),
        ("Topology", since(2, solids::kinds())),
        ("Volumes", since(4, volumes::kinds())),
        ("Copies", since(2, pose_dependent(copies::kinds()))),
        ("Attributes", since(2, attributes::kinds())),
        ("Assets", since(4, assets::kinds())),
        ("Fields", since(2, fields::elements::kinds())),
        ("Fields", since(2, fields::noise::kinds())),
        ("Sampling", since(2, fields::sampling::kinds())),
        ("Fields", since(4, fields::pick::kinds())),
        ("Mesh Fields", since(4, fields::of_meshes())),
        ("Sampling", since(4, fields::of_targets())),
        ("Numbers", since(2, fields::mapping::kinds())),
        ("Measures", since(2, values::measures::kinds())),
        ("Surfaces", objects::surfaces::kinds()),
        ("Stage", objects::stage::kinds()),
        ("Numbers", values::numbers::kinds()),
        ("Numbers", since(4, vec![Kind::function::<values::bits::BitMath>()])),
        ("Vectors", values::vectors::kinds()),
        ("Matrices", values::matrices::kinds()),
        ("Matrices", since(4, values::rotations::kinds())),
        ("Vectors", since(4, values::colors::kinds())),
        ("Text and Lists", since(4, values::texts::kinds())),
        ("Text and Lists", since(4, values::lists::kinds())),
        ("Notes", since(4, vec![Kind::value::<values::warning::Warning>()])),
        ("Notes", since(1, objects::notes::kinds())),
        ("Notes", since(2, objects::notes::for_other_programs())),
    ];
    let mut registry = Registry::default();
    for kind in
        families.into_iter().flat_map(|(family, kinds)| kinds.into_iter().map(move |kind| kind.in_family(family)))
    {
        registry.add(kind).expect("the built-in declarations are consistent");
    }
    registry
}
