//! The built-in nodes against answers that they did not compute.

use crate::support::*;
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;
use std::f64::consts::PI;

#[test]
fn solids_are_closed_face_outward_and_have_their_volumes() {
    let solids = [
        ("Box", json!({ "size": [1, 2, 3] }), [22.0, 6.0], 2),
        ("Sphere", json!({ "radius": 2, "segments": 256, "rings": 128 }), [16.0 * PI, 32.0 * PI / 3.0], 2),
        ("Cylinder", json!({ "radius": 1, "height": 3, "segments": 512 }), [8.0 * PI, 3.0 * PI], 2),
        ("Cone", json!({ "radius": 3, "height": 4, "segments": 512 }), [24.0 * PI, 12.0 * PI], 2),
        ("Cone", json!({ "radius": 0, "top_radius": 3, "height": 4, "segments": 512 }), [24.0 * PI, 12.0 * PI], 2),
        (
            "Torus",
            json!({ "radius": 2, "tube_radius": 0.5, "segments": 256, "rings": 128 }),
            [4.0 * PI * PI, PI * PI],
            0,
        ),
    ];
    for (kind, inputs, measures, euler) in solids {
        let mut client = Client::with(&format!("{kind} it {inputs}"));
        assert_within(&client.area_and_volume(), json!(measures), 1e-3 * measures[1]);
        let mesh = client.mesh("it");
        let bounds = numbers(&client.stats()["bounds"]);
        assert_near!([0, 1, 2].map(|axis| bounds[axis] + bounds[axis + 3]), [0, 0, 0]);
        let faces: Vec<Vec<u32>> = serde_json::from_value(mesh["faces"].clone()).unwrap();
        let edges: BTreeSet<_> =
            faces.iter().flat_map(|face| (0..face.len()).map(|at| (face[at], face[(at + 1) % face.len()]))).collect();
        assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))), "{kind} is watertight");
        assert_eq!(mesh["positions"].as_array().unwrap().len() + faces.len(), edges.len() / 2 + euler);
    }
}

#[test]
fn a_grid_runs_row_by_row_and_faces_up() {
    let mesh = Client::with(r#"Grid g {"size": [4, 2], "columns": 3, "rows": 2}"#).mesh("g");
    assert_near!(mesh["positions"], [[-2, 0, -1], [0, 0, -1], [2, 0, -1], [-2, 0, 1], [0, 0, 1], [2, 0, 1]]);
    assert_eq!(mesh["faces"], json!([[0, 3, 4, 1], [1, 4, 5, 2]]));
}

#[test]
fn a_mesh_keeps_its_groups_and_refuses_bad_indices() {
    let mut client = Client::with(
        r#"Mesh m {"mesh": {"positions": [[0,0,0], [1,0,0], [0,1,0]], "faces": [[0,1,2]], "groups": {"top": [0,0,1]}}}"#,
    );
    assert_near!(client.reopened().mesh("m")["attributes"]["top"], [0, 0, 1]);
    assert_has(
        &client.refused("refused", set("m.mesh", json!({ "positions": [[0, 0, 0]], "faces": [[0, 1, 2]] }))),
        "uses point 1",
    );
    client.refused("refused", set("m.mesh", json!({ "positions": [[0, 0, 0]], "groups": { "short": [] } })));
    client.refused("refused", set("m.mesh", json!({ "positions": [[1e39, 0, 0]] })));
}

#[test]
fn a_reference_stands_where_it_is_placed_and_takes_its_own_material_first() {
    let mut client = Client::with(
        r#"
        Box source {"position": [9, 0, 0], "material": [1, 0, 0], "visible": false}
        Group g {"material": [0, 0, 1]}
            Reference r {"position": [0, 2, 0]}
        source.geometry -> r.source"#,
    );
    assert_near!(json!([client.stats()["bounds"][0], client.colors()]), [-0.5, 1.5, -0.5, 1, 0, 0, 1]);
    client.run(set("r.in_place", true));
    client.run(set("r.material", json!([0, 1, 0])));
    assert_near!(json!([client.stats()["bounds"][0], client.colors()]), [8.5, -0.5, -0.5, 0, 1, 0, 1]);
}

fn result(kind: &str, inputs: Json, output: &str) -> Json {
    Client::with(&format!("{kind} it {inputs}")).get(&format!("it.{output}"))
}

#[test]
fn arithmetic() {
    let cases = json!([
        ["Add", 2, 3, 5],
        ["Subtract", 2, 3, -1],
        ["Multiply", 2, 3, 6],
        ["Divide", 3, 2, 1.5],
        ["Modulo", -1, 3, 2],
        ["Power", 2, 10, 1024],
        ["Minimum", 2, 3, 2],
        ["Maximum", 2, 3, 3],
        ["Absolute", -2, 0, 2],
        ["Sign", -7, 0, -1],
        ["Sign", 0, 0, 0],
        ["Floor", -1.5, 0, -2],
        ["Ceiling", 1.2, 0, 2],
        ["Round", 2.5, 0, 3],
        ["SquareRoot", 9, 0, 3],
        ["Exponential", 0, 0, 1],
        ["Logarithm", 1, 0, 0],
        ["Sine", 30, 0, 0.5],
        ["Cosine", 180, 0, -1],
        ["Tangent", 45, 0, 1],
        ["Arcsine", 1, 0, 90],
        ["Arccosine", 0.5, 0, 60],
        ["Arctangent2", 1, -1, 135],
    ]);
    for case in cases.as_array().unwrap() {
        assert_near!(result("Math", json!({ "op": case[0], "a": case[1], "b": case[2] }), "value"), case[3]);
    }
    let comparisons = ["Less", "LessOrEqual", "Equal", "NotEqual", "GreaterOrEqual", "Greater"];
    assert_eq!(
        comparisons.map(|op| result("Compare", json!({ "op": op, "a": 1, "b": 2 }), "value")),
        [true, true, false, true, false, false]
    );
    assert_eq!(
        comparisons.map(|op| result("Compare", json!({ "op": op }), "value")),
        [false, true, true, false, true, false]
    );
}

#[test]
fn vectors() {
    let cases = json!({
        "Add": [3, 6, 0], "Subtract": [3, 2, 0], "Multiply": [0, 8, 0], "Minimum": [0, 2, 0], "Maximum": [3, 4, 0], "Cross": [0, 0, 6], "Dot": [8, 8, 8],
        "Project": [0, 4, 0], "Reflect": [3, -4, 0], "Normalize": [0.6, 0.8, 0], "Length": [5, 5, 5], "Distance": [3.605_551, 3.605_551, 3.605_551],
    });
    for (op, wanted) in cases.as_object().unwrap() {
        assert_near!(result("VectorMath", json!({ "op": op, "a": [3, 4, 0], "b": [0, 2, 0] }), "vector"), wanted);
    }
    assert_near!(result("VectorMath", json!({ "op": "Divide", "a": [3, 4, 0], "b": 0.5 }), "value"), 10);
    assert_near!(result("Split", json!({ "vector": [1, 2, 3] }), "y"), 2);
    assert_near!(result("Combine", json!({ "x": 1, "z": 3 }), "vector"), [1, 0, 3]);
}

#[test]
fn matrices() {
    let mut client = Client::with(
        r#"
        AxisAngle turn {"axis": [1, 1, 1], "angle": 120}
        ComposeMatrix pose {"position": [1, 2, 3], "rotation": [10, 20, 30], "scale": [2, 3, 4]}
        ComposeMatrix shift {"position": [5, 0, 0]}
        MultiplyMatrices product
        InvertMatrix undo
        DecomposeMatrix parts
        TransformPoint point {"point": [1, 0, 0]}
        Group turned
        turn.rotation -> turned.rotation
        turn.matrix -> product.a
        shift.matrix -> product.b
        product.matrix -> undo.matrix
        product.matrix -> point.matrix
        pose.matrix -> parts.matrix"#,
    );
    assert_near!(json!([client.get("point.position"), client.get("point.direction")]), [0, 6, 0, 0, 1, 0]);
    assert_near!(client.get("turned.world"), client.get("turn.matrix"));
    assert_near!(
        ["position", "rotation", "scale"].map(|part| client.get(&format!("parts.{part}"))),
        [1, 2, 3, 10, 20, 30, 2, 3, 4]
    );
    client.run(wire("undo.inverse", "point.matrix"));
    assert_near!(client.get("point.position"), [-5, 0, 1]);
    client.run(set("shift.scale", json!([1, 0, 1])));
    client.run(wire("shift.matrix", "parts.matrix"));
    assert_near!(client.get("parts.scale"), [1, 0, 1]);
    assert_has(&client.errors()[0], "undo: the matrix is collapsed");
}

#[test]
fn a_switch_has_the_type_that_it_is_given() {
    let mut client = Client::with(
        r#"
        Switch s {"type": "Color", "if_true": [1, 0, 0], "condition": true}
        Box b
        s.value -> b.material"#,
    );
    assert_near!(client.reopened().colors(), [1, 0, 0, 1]);
    client.refused("type", wire("s.value", "b.size"));
    client.refused("type", set("s.type", "Float"));
    client.run(set("s.type", "Material"));
    assert_near!(client.colors(), [1, 0, 0, 1]);
}

#[test]
fn a_material_node_starts_as_the_material_that_objects_have_without_one() {
    assert_eq!(*Client::with("Material m").material("m", "material"), nestwire::Material::default());
}
