//! A built-in deformer, fields and topology modifiers, built here from their own sources against `nestwire` alone.

use nestwire::{EvaluatedScene, Kind, Mesh, ROOT, Registry, Result, Scene};

mod displace {
    include!(concat!(env!("OUT_DIR"), "/deform_displace.rs"));
}
mod elements {
    include!(concat!(env!("OUT_DIR"), "/fields_elements.rs"));
}
mod delete {
    include!(concat!(env!("OUT_DIR"), "/topology_delete.rs"));
}
mod mirror {
    include!(concat!(env!("OUT_DIR"), "/topology_mirror.rs"));
}

/// What `elements` offers in its menus.
const FIELD_TYPES: &[&str] = &["Float", "Vec3"];

/// The first face of a box alone, with each point displaced by its index, and mirrored.
fn shape(kinds: Registry) -> Result<Mesh> {
    let mut scene = Scene::new(kinds);
    scene.edit(|edit| {
        edit.add("Mirror", "mirror", ROOT)?;
        edit.add("Displace", "displace", "mirror")?;
        edit.add("Delete", "delete", "displace")?;
        edit.add("Box", "box", "delete")?;
        edit.add("Index", "index", ROOT)?;
        edit.connect("index", "index", "delete", "mask")?;
        edit.connect("index", "index", "displace", "amount")
    })?;
    assert_eq!(scene.evaluate()?.errors, []);
    EvaluatedScene::of(&mut scene)?.into_geometry().realize(u64::MAX)
}

#[test]
fn they_give_what_the_built_in_ones_do() -> Result<()> {
    let modifiers = [
        Kind::modifier::<displace::Displace>(),
        Kind::modifier::<delete::Delete>(),
        Kind::modifier::<mirror::Mirror>(),
    ];
    let mut kinds = nestwire::kinds();
    for kind in modifiers.into_iter().chain(elements::kinds()) {
        // It takes the place of the built-in kind of its name.
        kinds.add(kind)?;
    }
    let mesh = shape(kinds)?;
    assert_eq!(mesh.faces().len(), 2);
    assert_eq!(mesh, shape(nestwire::kinds())?);
    Ok(())
}
