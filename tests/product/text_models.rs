//! OBJ, STL and PLY with the numbers, line ends and elements that programs really write.

use crate::support::*;
use serde_json::{Value as Json, json};

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACES: &str = "property list uchar int vertex_indices\n";

/// One triangle in each text format. Each corner is three numbers.
fn triangles([a, b, c]: [&str; 3]) -> [(&'static str, String); 3] {
    let facet = format!("facet normal nan nan nan\nouter loop\nvertex {a}\nvertex {b}\nvertex {c}\nendloop\nendfacet");
    let header = format!("ply\nformat ascii 1.0\nelement vertex 3\n{XYZ}element face 1\n{FACES}end_header");
    [
        ("a.obj", format!("v {a}\nv {b}\nv {c}\nf 1 2 3\n")),
        ("a.stl", format!("solid\n{facet}\nendsolid\n")),
        ("a.ply", format!("{header}\n{a}\n{b}\n{c}\n3 0 1 2\n")),
    ]
}

fn opened(name: &str, content: impl AsRef<[u8]>) -> (Client, String) {
    let mut client = Client::new();
    let warnings = client.open(&client.write(name, content));
    (client, warnings)
}

#[test]
fn decimal_commas_and_every_line_end_are_read_and_a_fault_keeps_its_line() {
    for (name, text) in triangles(["0,5 0 0", "1,5e+0 0 -,25", "0,5 2, 0"]) {
        for line_end in ["\n", "\r\n", "\r", "\r\r\n"] {
            let (mut client, warnings) = opened(name, text.replace('\n', line_end));
            assert_eq!((warnings.as_str(), &client.stats()["faces"]), ("[]", &json!(1)), "{name} {line_end:?}");
            assert_near!(client.mesh("scene")["positions"], [0.5, 0, 0, 1.5, 0, -0.25, 0.5, 2, 0]);
        }
    }
    assert_has(&Client::new().unopenable("a.obj", "v 0 0 0\rv 0 0 0\rv x\r"), "line 3");
    assert_has(&Client::new().unopenable("a.obj", "v 1,000.5 0 0"), "`1,000.5`");
}

#[test]
fn a_binary_ply_may_end_its_header_in_a_carriage_return_and_go_on_with_a_line_feed() {
    let header = "ply\rformat binary_big_endian 1.0\relement vertex 1\rproperty uchar x\rproperty uchar y\r";
    let (mut client, _) = opened("a.ply", format!("{header}property uchar z\rend_header\r\n\r\x01"));
    assert_near!(client.mesh("scene")["positions"], [10, 13, 1]);
}

#[test]
fn map_coordinates_keep_their_millimetres() {
    for size in [0.1, 300.0, 40_000.0] {
        let corners = [[0.0, 0.0], [size, 0.0], [0.0, size]].map(|[x, y]| [500_000.123 + x, 5_400_000.456 + y, 12.5]);
        let words = corners.map(|[x, y, z]| format!("{x:.3} {y:.3} {z}"));
        for (name, text) in triangles(words.each_ref().map(String::as_str)) {
            let (mut client, _) = opened(name, text);
            assert_within(&client.mesh("scene")["positions"], json!(corners), 1e-4);
            for export in ["b.obj", "b.ply", "b.gltf", "b.ron"] {
                assert_within(&client.through(export).mesh("scene")["positions"], json!(corners), 1e-4);
            }
            assert_has(
                &client.call("export", json!({ "path": client.path("b.stl") })).to_string(),
                "rounds the positions",
            );
        }
    }
    assert_near!(
        opened("a.obj", "v 500000.123 5400000.456 0").0.mesh("scene")["positions"],
        [500_000.123, 5_400_000.456, 0]
    );
    let mut near = Client::with(r#"Sphere ball {"position": [300, 0, 0]}"#);
    assert_eq!(near.call("export", json!({ "path": near.path("a.stl") }))["warnings"], json!([]));
}

#[test]
fn a_model_in_map_coordinates_is_exported_with_its_true_normals() {
    let normals = |position: Json| {
        let mut client = Client::with("Sphere ball").after([set("ball.position", position)]);
        let text = std::fs::read_to_string(client.export("a.obj")).unwrap();
        Vec::from_iter(text.lines().filter(|line| line.starts_with("vn ")).map(String::from))
    };
    assert_eq!(normals(json!([500_000.123, 0, 5_400_000.456])), normals(json!([0, 0, 0])));
}

#[test]
fn a_number_that_is_not_finite_costs_only_its_own_value() {
    for nan in ["nan", "-NaN", "inf", "-nan(ind)", "1.#QNAN", "-1.#IND00", "-1,#INF"] {
        let vertices = format!("v {nan} 0 0\nv 0 0 0 1 0 0\nv 1 0 0 {nan} 0 0\nv 0 1 0 1 0 0 {nan}\n");
        let obj = format!("{vertices}vt 0.5 0.5\nvt {nan} 0\nvn {nan} 1 0\nf 2/1/1 3/2/1 4/1/1\n");
        let properties = ["nx", "ny", "nz", "heat"].map(|name| format!("property float {name}\n")).concat();
        let header =
            format!("ply\nformat ascii 1.0\nelement vertex 4\n{XYZ}{properties}element face 1\n{FACES}end_header");
        let ply =
            format!("{header}\n{nan} 0 0 0 0 1 9\n0 0 0 0 0 1 1\n1 0 0 {nan} 1 0 {nan}\n0 1 0 0 0 1 3\n3 1 2 3\n");

        let (mut client, warnings) = opened("a.obj", &obj);
        let mesh = client.mesh("a");
        assert!(["`uv`", "`color`", "1 vertices"].iter().all(|part| warnings.contains(part)), "{warnings}");
        assert_near!(mesh["attributes"]["color"], [1, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 1]);
        assert_near!(mesh["corner_attributes"]["uv"], [0.5, 0.5, 0, 0, 0.5, 0.5]);
        assert_near!(client.through("b.obj").mesh("a")["corner_attributes"]["normal"], [0, 0, 1, 0, 0, 1, 0, 0, 1]);

        let (mut client, warnings) = opened("a.ply", &ply);
        let mesh = client.mesh("a");
        assert!(warnings.contains("`heat`") && warnings.contains("1 points"), "{warnings}");
        assert_near!(json!([mesh["faces"], mesh["attributes"]["heat"]]), [0, 1, 2, 1, 0, 3]);
        assert_near!(mesh["attributes"]["normal"], [0, 0, 1, 0, 0, 0, 0, 0, 1]);

        assert_eq!(opened("cloud.obj", &vertices).0.stats()["vertices"], 3);
        assert_has(&client.unopenable("a.obj", obj.replace("f 2", "f 1")), "line 8: vertex 1 is not finite");
        assert_has(&client.unopenable("a.ply", ply.replace("3 1 2 3", "3 0 2 3")), "vertex 0 is in use");
    }
}

#[test]
fn the_strips_of_a_ply_all_face_one_way_however_they_are_parted() {
    let vertices = String::from_iter((0..8).map(|index| format!("{} {} 0\n", index / 2, 1 - index % 2)));
    let with_strips = |strips: &str| {
        let list = format!("element tristrips {}\nproperty list int int vertex_indices", strips.lines().count());
        format!("ply\nformat ascii 1.0\nelement vertex 8\n{XYZ}{list}\nend_header\n{vertices}{strips}\n")
    };
    for strips in [
        "10 0 1 2 3 -1 4 5 6 7 -1",
        "9 0 1 2 3 4294967295 4 5 6 7",
        "4 0 1 2 3\n4 4 5 6 7",
        "10 0 1 2 3 3 4 4 5 6 7",
        "12 0 1 2 -1 -1 2 1 3 -1 4 5 6\n3 6 5 7",
    ] {
        let (mut client, warnings) = opened("a.ply", with_strips(strips));
        assert_eq!(
            (warnings.as_str(), &client.mesh("a")["faces"]),
            ("[]", &json!([[0, 1, 2], [2, 1, 3], [4, 5, 6], [6, 5, 7]]))
        );
    }
    assert_has(&Client::new().unopenable("a.ply", with_strips("3 0 -2 1")), "-2 is not an index");
    assert_has(&Client::new().unopenable("a.ply", with_strips("3 0 8 1")), "point 8");
}

#[test]
fn a_ply_has_its_uvs_on_vertices_and_comes_back_closed() {
    let mut client = Client::with("Box box\nSphere ball {\"position\": [3, 0, 0]}");
    let bytes = std::fs::read(client.export("a.ply")).unwrap();
    let header = String::from_utf8_lossy(&bytes[..300]);
    assert!(
        header.contains("property float s\nproperty float t\nelement face") && !header.contains("texcoord"),
        "{header}"
    );

    let mut again = client.through("a.ply");
    let before = client.mesh("scene");
    let after = again.mesh("scene");
    let corners = numbers(&after["faces"]);
    let uvs = Json::from_iter(corners.iter().map(|&point| after["attributes"]["uv"][point as usize].clone()));
    assert_near!(uvs, before["corner_attributes"]["uv"]);
    assert_near!(again.area_and_volume(), client.area_and_volume());
    assert!(again.is_sound("a"));
}
