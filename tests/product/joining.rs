//! Several objects made one mesh: what they keep, and what the node says that they cannot.

use crate::attributes::realized;
use crate::support::*;
use nestwire::geometry::{corner_normals, face_normals};
use nestwire::{Attribute, Color};

#[test]
fn lines_keep_their_material_beside_faces_with_another() {
    let mut client = Client::with(
        r#"
        Realize work
            Join all
                Box crate {"material": [1, 0, 0]}
                Polyline rope {"material": [0, 0, 1]}"#,
    );
    let mesh = realized(&mut client, "work");
    let color_in = |slot: usize| mesh.materials()[slot].as_ref().unwrap().base_color;
    assert_eq!(color_in(0), Color::rgb(0.0, 0.0, 1.0));
    assert_eq!(color_in(mesh.material_slot(0)), Color::rgb(1.0, 0.0, 0.0));
    assert_eq!(client.warnings(), [""; 0]);

    client.run(add("Polyline", "other", "all", serde_json::json!({ "material": [0, 1, 0] })));
    assert_has(&client.warnings()[0], "lines and loose points of one mesh have one material");
}

#[test]
fn a_flat_mesh_stays_flat_beside_a_smooth_one() {
    let mut client = Client::with(
        r#"
        Realize work
            Join all
                Normals flat {"shading": "Flat"}
                    Sphere gem
                Sphere ball"#,
    );
    let mesh = realized(&mut client, "work");
    let normals = corner_normals(&mesh);
    let faces = face_normals(&mesh);
    for (face, flat) in faces.iter().enumerate() {
        let is_flat = mesh.faces().range(face).all(|corner| normals[corner].abs_diff_eq(*flat, 1e-5));
        assert_eq!(is_flat, face < faces.len() / 2);
    }
}

#[test]
fn a_flat_mesh_stays_flat_beside_a_line() {
    let mut client = Client::with(
        r#"
        Realize work
            Join all
                Normals flat {"shading": "Flat"}
                    Sphere gem
                Polyline rope"#,
    );
    assert!(realized(&mut client, "work").is_faceted());
}

#[test]
fn a_group_that_is_stored_again_on_corners_has_the_new_values_on_its_faces() {
    let mut client = Client::with(
        r#"
        StoreAttribute work {"name": "load", "elements": "Corners", "value": 2}
            StoreAttribute first {"name": "load", "value": 1}
                Join both
                    Box crate
                    Polyline rope"#,
    );
    let mesh = realized(&mut client, "work");
    let (of_crate, of_rope) = mesh.group("load").unwrap().numbers().split_at(8);
    assert_eq!(of_crate, [2.0; 8]);
    assert_eq!(of_rope[0], 1.0);
}

#[test]
fn a_line_beside_painted_faces_is_white() {
    let mut client = Client::with(
        r#"
        Realize work
            Join all
                StoreAttribute red {"name": "color", "type": "Color", "elements": "Faces", "value": [1, 0, 0]}
                    Join both
                        Box crate
                        Polyline bare
                StoreAttribute green {"name": "color", "type": "Color", "value": [0, 1, 0]}
                    Polyline painted"#,
    );
    let mesh = realized(&mut client, "work");
    let colors = mesh.attribute(Attribute::COLOR, 4).unwrap().on_strokes().unwrap();
    let color_of = |line| colors.get(mesh.lines().get(line)[0] as usize);
    assert_eq!([color_of(0), color_of(1)], [[1.0; 4], [0.0, 1.0, 0.0, 1.0]]);
}

#[test]
fn an_attribute_that_has_to_leave_its_edges_is_named() {
    let mut client = Client::with(
        r#"
        Realize work
            Join all
                StoreAttribute edges {"name": "picked", "elements": "Edges"}
                    Box a
                StoreAttribute points {"name": "picked"}
                    Box b"#,
    );
    assert_has(&client.warnings()[0], "`picked` on edges");
}

#[test]
fn what_a_copy_carries_in_vain_is_named() {
    let mut client = Client::with(
        r#"
        Module pebble
            Box stone
        Realize work
            InstanceOnPoints copies {"carry": ["uv"]}
                Grid land
        pebble.object -> copies.module"#,
    );
    assert_has(&client.warnings()[0], "copies carry `uv`");
}
