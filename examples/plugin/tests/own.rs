//! This crate's kinds, in a scene.

use nestwire::geometry::area_vector;
use nestwire::{Attribute, Domain, EvaluatedScene, Geometry, Mesh, ROOT, Result, Scene};
use std::path::Path;

fn drawn(scene: &mut Scene) -> Result<Mesh> {
    assert_eq!(scene.evaluate()?.errors, []);
    EvaluatedScene::of(scene)?.into_geometry().realize(u64::MAX)
}

fn area(mesh: &Mesh) -> f64 {
    mesh.faces().iter().map(|face| area_vector(mesh.positions(), face).length() / 2.0).sum()
}

/// Four squares of a metre, numbered by an attribute, of which a Checker chooses two.
fn board() -> Result<Scene> {
    let positions = (0..9).map(|point| [(point % 3) as f32, (point / 3) as f32, 0.5].into());
    let faces = [0, 1, 3, 4].map(|first| [first, first + 1, first + 4, first + 3]);
    let mut mesh = Mesh::new(positions.collect(), faces.into_iter().collect())?;
    mesh.set_attribute("square", Attribute::ints(Domain::Face, vec![10, 11, 12, 13]))?;
    let mut scene = Scene::new(nestwire_plugin::kinds()?);
    scene.edit(|edit| {
        edit.add("Perforate", "holes", ROOT)?;
        edit.add_with("Mesh", "board", "holes", [("mesh", Geometry::from(mesh).into())])?;
        edit.add("Checker", "checker", ROOT)?;
        edit.connect("checker", "is_odd", "holes", "mask")
    })?;
    Ok(scene)
}

#[test]
fn a_field_chooses_the_faces_and_their_attributes_follow() -> Result<()> {
    let mesh = drawn(&mut board()?)?;
    assert_eq!(area(&mesh), 4.0 - 2.0 * 0.25);
    let squares = mesh.find_attribute("square").and_then(Attribute::as_ints);
    assert_eq!(squares, Some(&[10, 11, 11, 11, 11, 12, 12, 12, 12, 13][..]));
    let adjacency = mesh.adjacency();
    let open_edges = (0..adjacency.edges().len()).filter(|&edge| adjacency.face_count(edge) == 1);
    assert_eq!(open_edges.count(), 8 + 2 * 4);
    Ok(())
}

#[test]
fn it_is_saved_and_applied_as_a_built_in_modifier_is() -> Result<()> {
    let mut scene = board()?;
    let live = drawn(&mut scene)?;
    let folder = Path::new(".");
    assert_eq!(drawn(&mut Scene::from_ron(&scene.to_ron(folder)?, folder, nestwire_plugin::kinds()?)?)?, live);
    scene.edit(|edit| edit.apply("holes"))?;
    assert_eq!(drawn(&mut scene)?, live);
    assert_eq!(scene.check()?, [""; 0]);
    Ok(())
}
