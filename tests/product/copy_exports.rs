//! What copies carry, and attributes of every type and domain, in exports and in pictures.

use crate::support::*;
use nestwire::geometry::Placements;
use nestwire::glam::Vec3;
use nestwire::{Attribute, Domain, Geometry, IndexLists, Mesh};
use serde_json::{Value as Json, json};

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
const WHITE: [f32; 4] = [1.0; 4];

fn triangle() -> Mesh {
    Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], [[0, 1, 2]].into_iter().collect()).unwrap()
}

fn with(mut mesh: Mesh, name: &str, attribute: Attribute) -> Mesh {
    mesh.set_attribute(name, attribute).unwrap();
    mesh
}

/// Three copies along X, which carry those attributes.
fn row(mesh: Mesh, carried: impl IntoIterator<Item = (&'static str, Attribute)>) -> Geometry {
    let mut placements = Placements::new(vec![Vec3::ZERO, Vec3::X * 2.0, Vec3::X * 4.0], Vec::new());
    for (name, attribute) in carried {
        placements.set_attribute(name, attribute).unwrap();
    }
    Geometry::from(mesh).repeated(placements)
}

fn tinted(mesh: Mesh) -> Geometry {
    row(mesh, [("color", Attribute::floats(Domain::Copy, [RED, GREEN, RED]))])
}

/// A scene that draws the geometry beneath a Realize, which is off.
fn showing(geometry: impl Into<Geometry>) -> Client {
    let mut client = Client::with("Realize real {\"enabled\": false}\n  Mesh thing");
    client.scene.edit(|edit| edit.set("thing", "mesh", geometry.into())).unwrap();
    client
}

fn realized(geometry: Geometry) -> Client {
    showing(geometry).after([set("real.enabled", true)])
}

fn on_points(client: &mut Client, name: &str) -> Json {
    client.mesh("scene")["attributes"][name].take()
}

fn export_warnings(client: &mut Client, name: &str) -> String {
    client.call("export", json!({ "path": client.path(name) }))["warnings"].to_string()
}

#[test]
fn a_tint_paints_or_multiplies_in_each_format_as_realize_shows_it() {
    let half = [0.5, 0.5, 0.5, 1.0];
    let painted = with(triangle(), "color", Attribute::floats(Domain::Point, [WHITE, half, WHITE]));
    for mesh in [triangle(), painted] {
        let wanted = on_points(&mut realized(tinted(mesh.clone())), "color");
        assert_near!(wanted[3], GREEN);
        for name in ["out.glb", "out.obj", "out.ply"] {
            assert_within(&on_points(&mut showing(tinted(mesh.clone())).through(name), "color"), wanted.clone(), 0.01);
        }
    }
}

#[test]
fn gltf_shares_all_that_copies_have_in_common() {
    let plain = showing(row(triangle(), [])).gltf_json("plain.gltf");
    assert_eq!(plain["meshes"].as_array().unwrap().len(), 1);

    let file = showing(tinted(triangle())).gltf_json("tinted.gltf");
    let [red, green] = &file["meshes"].as_array().unwrap()[..] else { panic!("one mesh for each colour") };
    let [red, green] = [red, green].map(|mesh| &mesh["primitives"][0]);
    assert_eq!(red["attributes"]["POSITION"], green["attributes"]["POSITION"]);
    assert_eq!(red["indices"], green["indices"]);
    assert_ne!(red["attributes"]["COLOR_0"], green["attributes"]["COLOR_0"]);
    assert_near!(file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"], WHITE);
}

#[test]
fn a_mesh_keeps_its_own_attribute_over_that_of_its_copy() {
    let mesh = with(triangle(), "age", Attribute::new(Domain::Point, 1, vec![7.0; 3]));
    let numbers = || Attribute::ints(Domain::Copy, vec![1, 2, 3]);
    let mut client = showing(row(mesh, [("age", numbers()), ("number", numbers())]));
    for name in ["out.glb", "out.ply"] {
        let mut opened = client.through(name);
        assert_near!(on_points(&mut opened, "age"), vec![7; 9]);
        assert_near!(on_points(&mut opened, "number"), [1, 1, 1, 2, 2, 2, 3, 3, 3]);
    }
}

#[test]
fn a_picture_is_the_same_with_and_without_realize() {
    let painted = with(triangle(), "color", Attribute::floats(Domain::Point, [WHITE, [0.5, 0.5, 0.5, 1.0], WHITE]));
    for mesh in [triangle(), painted] {
        let shared = showing(tinted(mesh.clone())).pixels([96, 54]);
        let spelled_out = realized(tinted(mesh)).pixels([96, 54]);
        let difference: u32 = shared.iter().zip(spelled_out.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        assert!(difference < 96 * 54 / 4, "{difference}");
        assert!(shared.pixels().any(|pixel| pixel[1] > 150 && pixel[0] < 80), "one copy is green");
    }
}

#[test]
fn an_svg_has_the_tints_with_and_without_realize() {
    for mut client in [showing(tinted(triangle())), realized(tinted(triangle()))] {
        let svg = std::fs::read_to_string(client.export("out.svg")).unwrap();
        let fills = Vec::from_iter(svg.split("fill=\"").skip(1).map(|rest| &rest[..7]));
        assert_eq!(fills, ["#ff0000", "#00ff00", "#ff0000"]);
    }
}

/// A triangle whose colours and normals are on corners, joined with a green line that has normals along X.
fn triangle_and_line() -> Mesh {
    let face = with(triangle(), "color", Attribute::floats(Domain::Corner, [RED; 3]));
    let ends = vec![Vec3::new(2.0, 0.0, 0.0), Vec3::new(2.0, 1.0, 0.0)];
    let line = Mesh::with_lines(ends, IndexLists::default(), [[0, 1]].into_iter().collect()).unwrap();
    let line = with(line, "color", Attribute::floats(Domain::Point, [GREEN; 2]));
    let line = with(line, "normal", Attribute::floats(Domain::Point, [Vec3::X; 2]));
    Geometry::instances([face, line].map(|mesh| (mesh.into(), Default::default()))).realize(100).unwrap()
}

#[test]
fn lines_keep_their_colours_and_normals_beside_faces() {
    let mut client = showing(triangle_and_line());
    assert_near!(client.mesh("scene")["corner_attributes"]["color"], vec![RED; 3]);
    assert_near!(on_points(&mut client, "color")[4], GREEN);
    for name in ["out.glb", "out.obj", "out.ply"] {
        assert_within(&on_points(&mut client.through(name), "color"), json!([RED, RED, RED, GREEN, GREEN]), 1e-3);
    }
    for name in ["out.glb", "out.ply"] {
        assert_near!(on_points(&mut client.through(name), "normal")[4], [1, 0, 0]);
    }
    assert_has(&std::fs::read_to_string(client.export("out.svg")).unwrap(), r##"stroke="#00ff00""##);
    assert!(client.pixels([96, 54]).pixels().any(|pixel| pixel[1] > 200 && pixel[0] < 120));
}

#[test]
fn a_point_cloud_keeps_its_normals_in_obj() {
    let cloud = Mesh::new(vec![Vec3::ZERO, Vec3::Y], IndexLists::default()).unwrap();
    let mut client = showing(with(cloud, "normal", Attribute::floats(Domain::Point, [Vec3::X, Vec3::Z])));
    assert_near!(on_points(&mut client.through("out.obj"), "normal"), [[1, 0, 0], [0, 0, 1]]);
}

#[test]
fn attributes_on_edges_are_in_the_protocol_and_named_when_left_out() {
    let mut client = showing(with(triangle(), "sharp", Attribute::bools(Domain::Edge, vec![true, false, true])));
    let mesh = client.mesh("scene");
    assert_eq!(mesh["edges"], json!([[0, 1], [1, 2], [2, 0]]));
    assert_eq!(mesh["edge_attributes"], json!({ "sharp": [true, false, true] }));
    for name in ["out.glb", "out.obj", "out.ply", "out.stl"] {
        assert_has(&export_warnings(&mut client, name), "no attributes on edges, so it lacks `sharp`");
    }
    assert!(!client.gltf_json("out.gltf").to_string().contains("sharp"));
}

#[test]
fn whole_numbers_and_flags_are_exact_or_warned_of() {
    let large = (1 << 24) + 1;
    let mesh = with(triangle(), "id", Attribute::ints(Domain::Point, vec![large, -2, 1 << 40]));
    let mesh = with(mesh, "chosen", Attribute::bools(Domain::Point, vec![true, false, true]));
    let mesh = with(mesh, "part", Attribute::ints(Domain::Face, vec![large]));
    let mut client = showing(with(mesh, "top", Attribute::bools(Domain::Face, vec![true])));
    assert_eq!(client.mesh("scene")["face_attributes"], json!({ "part": [large], "top": [true] }));

    assert_eq!(export_warnings(&mut client, "out.ply"), "[]");
    let opened = client.through("out.ply").mesh("scene");
    assert_eq!(opened["attributes"], json!({ "id": [large, -2, 1_i64 << 40], "chosen": [1.0, 0.0, 1.0] }));
    assert_eq!(opened["attributes"], client.mesh("scene")["attributes"]);
    assert_eq!(opened["face_attributes"], json!({ "part": [large], "top": [1.0] }));

    assert_has(&export_warnings(&mut client, "out.glb"), "rounds whole numbers above 16777216, as in `id`, `part`");
    assert_near!(on_points(&mut client.through("out.glb"), "chosen"), [1, 0, 1]);
}

#[test]
fn only_a_meaning_keeps_an_attribute_out_of_an_export() {
    let numbers = || Attribute::new(Domain::Point, 1, vec![0.5; 3]);
    let mut client = showing(with(triangle(), "softbody.mine", numbers()));
    assert_near!(on_points(&mut client.through("out.glb"), "softbody.mine"), vec![0.5; 3]);

    let mut cloth = Client::with("SoftBody soft\n  Grid cloth");
    assert_near!(on_points(&mut cloth, "softbody.mass"), vec![0.01; 4]);
    assert_eq!(on_points(&mut cloth.through("out.ply"), "softbody.mass"), Json::Null);
}
