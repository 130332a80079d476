//! Imported meshes are whole, though their files keep several points in one place.

use crate::attributes::realized;
use crate::rigged_models::accessor;
use crate::support::*;
use nestwire::glam::{DVec3, Vec3};
use nestwire::{EvaluatedScene, Mesh};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

/// The corners of an octahedron's triangles, each with a vertex of its own.
fn octahedron() -> Vec<Vec3> {
    let mut corners = Vec::new();
    for signs in 0..8 {
        let [x, y, z] = [0, 1, 2].map(|axis| Vec3::AXES[axis] * if signs >> axis & 1 == 0 { 1.0 } else { -1.0 });
        corners.extend(if x.cross(y).dot(z) > 0.0 { [x, y, z] } else { [x, z, y] });
    }
    corners
}

/// The octahedron in two primitives, flat-shaded and textured. A bone slides its top, and a target swells it.
fn creature() -> Json {
    let mut file = json!({ "asset": { "version": "2.0" }, "buffers": [], "bufferViews": [], "accessors": [] });
    let mut primitives = Vec::new();
    for corners in octahedron().chunks(12) {
        let normal = |corner: usize| corners[corner / 3 * 3..][..3].iter().sum::<Vec3>().normalize();
        let mut column = |shape, component, value: &dyn Fn(usize) -> Vec<f32>| {
            accessor(&mut file, shape, component, &Vec::from_iter((0..corners.len()).flat_map(value)))
        };
        let lift = |corner: usize| (corners[corner].y + 1.0) / 2.0;
        let attributes = json!({
            "POSITION": column("VEC3", 5126, &|corner| corners[corner].to_array().into()),
            "NORMAL": column("VEC3", 5126, &|corner| normal(corner).to_array().into()),
            "TEXCOORD_0": column("VEC2", 5126, &|corner| vec![corner as f32 / 12.0, lift(corner)]),
            "JOINTS_0": column("VEC4", 5121, &|_| vec![0.0, 1.0, 0.0, 0.0]),
            "WEIGHTS_0": column("VEC4", 5126, &|corner| vec![1.0 - lift(corner), lift(corner), 0.0, 0.0]),
            "_NUMBER": column("SCALAR", 5126, &|corner| vec![corner as f32]),
        });
        let target = json!({
            "POSITION": column("VEC3", 5126, &|corner| corners[corner].to_array().into()),
            "NORMAL": column("VEC3", 5126, &|corner| (normal(corner) * 0.1).to_array().into()),
        });
        primitives.push(json!({ "attributes": attributes, "targets": [target] }));
    }
    let input = accessor(&mut file, "SCALAR", 5126, &[0.0, 1.0]);
    let output = accessor(&mut file, "VEC3", 5126, &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0]);
    file["animations"] = json!([{
        "name": "Walk",
        "samplers": [{ "input": input, "output": output }],
        "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
    }]);
    file["meshes"] = json!([{ "name": "hide", "primitives": primitives, "weights": [0.5] }]);
    file["nodes"] = json!([{ "name": "still" }, { "name": "moving" }, { "name": "body", "mesh": 0, "skin": 0 }]);
    file["skins"] = json!([{ "joints": [0, 1] }]);
    file
}

fn opened(name: &str, content: impl AsRef<[u8]>) -> Client {
    let mut client = Client::new();
    assert_eq!(client.open(&client.write(name, content)), "[]");
    client
}

fn drawn(client: &mut Client) -> Mesh {
    EvaluatedScene::of(&mut client.scene).unwrap().into_geometry().realize(1 << 20).unwrap()
}

fn open_edges(mesh: &Mesh) -> usize {
    let adjacency = mesh.adjacency();
    (0..adjacency.edges().len()).filter(|&edge| adjacency.face_count(edge) != 2).count()
}

#[test]
fn each_format_links_its_split_points_and_keeps_their_order() {
    let corners = octahedron();
    let rows =
        |prefix: &str| String::from_iter(corners.iter().map(|at| format!("{prefix}{} {} {}\n", at.x, at.y, at.z)));
    let faces = |prefix: &str, first: usize| {
        String::from_iter(
            (0..8).map(|face| 3 * face + first).map(|at| format!("{prefix} {at} {} {}\n", at + 1, at + 2)),
        )
    };
    let header = "ply\nformat ascii 1.0\nelement vertex 24\nproperty float x\nproperty float y\nproperty float z\n\
        element face 8\nproperty list uchar int vertex_indices\nend_header\n";
    let files = [
        ("in.obj", rows("v ") + &faces("f", 1), 1.0),
        ("in.ply", [header, &rows(""), &faces("3", 0)].concat(), 1.0),
        ("in.gltf", creature().to_string(), 1.5),
    ];
    for (name, content, size) in files {
        let mut client = opened(name, content);
        assert_eq!(client.points("scene"), Vec::from_iter(corners.iter().map(|at| at.as_dvec3() * size)), "{name}");
        assert_eq!(client.mesh("scene")["edges"].as_array().unwrap().len(), 12, "{name}");
        assert_eq!(open_edges(&drawn(&mut client)), 0, "{name}");
        assert_eq!(open_edges(&drawn(&mut client.through("out.stl"))), 0, "{name}");

        let mut linking = Client::new().after([add("File", "file", "scene", json!({ "path": client.path(name) }))]);
        assert_eq!(open_edges(&drawn(&mut linking)), 0, "{name}");
    }
}

#[test]
fn points_that_move_differently_stay_apart() {
    for (place, shape, value) in
        [("/attributes/WEIGHTS_0", "VEC4", &[0.9, 0.1, 0.0, 0.0][..]), ("/targets/0/POSITION", "VEC3", &[0.0; 3])]
    {
        let mut file = creature();
        file["meshes"][0]["weights"] = json!([0]);
        let other = accessor(&mut file, shape, 5126, &value.repeat(12));
        *file["meshes"][0]["primitives"][1].pointer_mut(place).unwrap() = other.into();
        assert_eq!(open_edges(&drawn(&mut opened("in.gltf", file.to_string()))), 8, "{place}");
    }
}

/// Whether each side of a face, by the bits of its ends, is met by one that runs the other way.
fn is_watertight(mesh: &Mesh) -> bool {
    let place = |point: u32| (mesh.positions()[point as usize] + 0.0).to_array().map(f32::to_bits);
    let mut sides = BTreeMap::<_, u32>::new();
    for face in mesh.faces().iter() {
        for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
            *sides.entry((place(from), place(to))).or_default() += 1;
        }
    }
    sides.iter().all(|(&(from, to), &count)| count == 1 && sides.get(&(to, from)) == Some(&1))
}

fn posed(client: &mut Client, frame: f64) -> Vec<DVec3> {
    client.run(invoke("scene", "choose_clip", json!({ "name": "Walk" })));
    client.scene.seek(frame).unwrap();
    client.points("scene")
}

/// The creature, whose node of that id has been put into a Subdivide within a Decimate.
fn modified_above(node: &str) -> Client {
    let client = opened("in.gltf", creature().to_string());
    let holder = client.scene.node(node).unwrap().holder().unwrap().id().to_owned();
    client.after([
        add("Decimate", "fewer", &holder, json!({ "ratio": 0.5 })),
        add("Subdivide", "finer", "fewer", json!({ "levels": 2 })),
        command("nest", json!({ "node": node, "into": "finer" })),
    ])
}

#[test]
fn a_modified_character_goes_out_closed_textured_and_walking() {
    for node in ["hide", "morph", "body"] {
        let mut client = modified_above(node);
        let mut back = client.through("out.glb");
        assert_eq!(client.errors(), [""; 0]);
        let attributes = &client.gltf_json("out.gltf")["meshes"][0]["primitives"][0]["attributes"];
        for semantic in ["TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"] {
            assert!(attributes[semantic].is_u64(), "{semantic} above {node}");
        }
        let start = posed(&mut back, 0.0);
        let end = posed(&mut back, 24.0);
        assert!(start.iter().zip(&end).any(|(start, end)| end.x - start.x > 1.2), "above {node}");
        let mesh = drawn(&mut back);
        assert!(mesh.faces().len() > 8 && is_watertight(&mesh), "above {node}");
    }
}

#[test]
fn a_character_that_is_modified_beneath_its_skin_moves_alike_in_its_export() {
    for node in ["hide", "morph"] {
        let mut client = modified_above(node).after([set("fewer.enabled", false)]);
        let exported = posed(&mut client.through("out.glb"), 12.0);
        for point in posed(&mut client, 12.0) {
            assert!(exported.iter().any(|other| other.distance(point) < 1e-4), "{point} above {node}");
        }
    }
}

#[test]
fn a_morph_turns_once_with_the_copies_above_or_beneath_it() {
    let half_turn = json!({ "step": [0, 0, 0], "turn": [0, 180, 0] });
    for (kind, inputs, node) in
        [("Array", &half_turn, "hide"), ("Array", &half_turn, "morph"), ("Mirror", &json!({}), "morph")]
    {
        let client = opened("in.gltf", creature().to_string());
        let holder = client.scene.node(node).unwrap().holder().unwrap().id().to_owned();
        let mut client = client.after([
            add(kind, "twice", &holder, inputs.clone()),
            command("nest", json!({ "node": node, "into": "twice" })),
        ]);
        let mut back = client.through("out.glb");
        for point in client.points("scene").into_iter().chain(back.points("scene")) {
            assert!((point.length() - 1.5).abs() < 1e-5, "{point} with a {kind} above {node}");
        }
    }
}

#[test]
fn the_normals_of_a_morph_target_turn_with_copies_beneath_it() {
    let client = opened("in.gltf", creature().to_string());
    let client = client.after([
        add("Array", "twice", "morph", json!({ "step": [0, 0, 0], "turn": [0, 180, 0] })),
        command("nest", json!({ "node": "hide", "into": "twice" })),
    ]);
    let mesh = realized(&mut client.reopened(), "twice");
    let normals = mesh.attribute("normal", 3).unwrap().numbers();
    let (_, offsets) = mesh.attributes().find(|(name, _)| name.ends_with(" normal")).unwrap();
    assert_near!(offsets.numbers(), Vec::from_iter(normals.iter().map(|number| number * 0.1)));
}
