//! Formulas that read the elements of a mesh, and name their own inputs.

use crate::support::*;
use serde_json::{Value as Json, json};

fn named_inputs(client: &Client, node: &str) -> Vec<String> {
    client.scene.node(node).unwrap().inputs().skip(7).map(|input| input.name).collect()
}

/// What a formula gives on the points of a box of size 2 that has the weight `wet` and a colour.
fn on_points(formula: &str) -> (Json, Vec<nestwire::glam::DVec3>, Vec<String>) {
    let mut client = Client::with(
        r#"
        StoreAttribute store {"name": "result"}
            Paint paint {"color": [0.25, 0.5, 1]}
                VertexGroup group {"name": "wet side", "weight": 0.25}
                    Box body {"size": 2}
        Expression e
        e.value -> store.value"#,
    );
    client.run(set("e.formula", formula));
    (client.mesh("body")["attributes"]["result"].clone(), client.points("body"), client.warnings())
}

#[test]
fn a_formula_reads_the_position_the_normal_the_index_and_attributes() {
    let (result, points, warnings) = on_points(r#"position.y + 4 * @"wet side" + 10 * index + @color.y"#);
    let wanted = points.iter().zip(0..).map(|(point, index)| point.y + 1.5 + 10.0 * f64::from(index));
    assert_within(&result, wanted.collect(), 1e-6);
    assert!(warnings.is_empty());
    assert_within(&on_points("dot(Normal, position)").0, json!(vec![3f64.sqrt(); 8]), 1e-6);
    assert_within(&on_points("@color * vec(4, 0, 0)").0, json!(vec![1; 8]), 1e-6);

    let (result, _, warnings) = on_points("@wte + 1");
    assert_within(&result, json!(vec![1; 8]), 0.0);
    assert_eq!(warnings, ["store: a formula reads `@wte`, which the mesh lacks, so that counts as 0"]);
}

#[test]
fn other_names_become_inputs_that_warn_until_they_are_given() {
    let mut client = Client::with(r#"Expression e {"formula": "floor(floor) + 1e1 * size.y + höhe + A", "a": 1}"#);
    assert_eq!(named_inputs(&client, "e"), ["floor", "size", "höhe"]);
    assert_eq!(client.warnings(), ["e: `floor`, `size`, `höhe` are neither set nor wired, and count as 0"]);
    client.run(batch([set("e.floor", 2.5), set("e.size", json!([1, 2, 3])), set("e.höhe", 0)]));
    assert_eq!((client.get("e.value"), client.warnings()), (json!(23.0), vec![]));
    assert_eq!(client.reopened().get("e.value"), 23.0);
    client.run(command("reset", json!({ "node": "e", "input": "höhe" })));
    assert_eq!(client.warnings(), ["e: `höhe` is neither set nor wired, and counts as 0"]);

    client.run(set("e.formula", "value + 1"));
    assert_has(&client.errors().concat(), "column 1: `value` is another port of this node");
    client.run(set("e.formula", "sine(1)"));
    assert_has(&client.errors().concat(), "did you mean `sin`");
    client.assert_sound();
}

#[test]
fn wires_stay_with_their_names_through_edits_mistakes_and_undo() {
    let mut client = Client::with(
        r#"
        Number two {"number": 2}
        Expression e {"formula": "x * y", "y": 3}
        Box b
        two.value -> e.x
        e.value -> b.size"#,
    );
    for (formula, size) in [("y - x", 1.0), ("(y - x", 1.0), ("z + y / x", 1.5)] {
        client.run(set("e.formula", formula));
        assert_eq!(client.get("b.size")[0], size);
        client.assert_sound();
    }
    client.run(set("e.formula", "y"));
    assert_eq!(named_inputs(&client, "e"), ["y"]);
    assert!(client.scene.undo());
    assert_eq!(client.source("e.x").unwrap(), "two.value");
    client.scene.edit(|edit| edit.duplicate(&["e".into()])).unwrap();
    assert_eq!(client.get("e_2.value"), 1.5);
    client.assert_sound();
}

#[test]
fn a_formula_that_comes_by_wire_names_nothing() {
    let mut client = Client::with(
        r#"
        Parameter text {"type": "Text", "default": "position.y"}
        Expression e {"formula": "x"}"#,
    );
    client.run(wire("text.value", "e.formula"));
    assert!(named_inputs(&client, "e").is_empty());
    assert_has(&client.errors().concat(), "nothing is named `position`");
    assert_eq!(client.reopened().saved(), client.saved());
    client.run(unwire("e.formula"));
    assert_eq!(named_inputs(&client, "e"), ["x"]);
}

#[test]
fn a_formula_cannot_become_a_field_while_it_feeds_a_single_value() {
    let mut client = Client::with("Expression e\nBox b\ne.value -> b.size");
    assert_has(&client.refused("type", set("e.formula", "position.y")), "e.value gives a field, but b.size");
    client.run(batch([unwire("b.size"), set("e.formula", "index")]));
    client.refused("type", wire("e.value", "b.size"));
    client.run(batch([set("e.formula", "2"), wire("e.value", "b.size")]));
    client.assert_sound();
}

#[test]
fn a_released_file_with_such_a_formula_opens_with_that_node_failed() {
    let mut client = Client::new();
    let nodes =
        r#""e": (kind: "Expression", inputs: (formula: "position.y")), "b": (kind: "Box", wires: (size: "e.value"))"#;
    client.open(&client.write("old.ron", format!("Nestwire(version: 2, nodes: {{ {nodes} }})")));
    for mut client in [client.reopened(), client] {
        assert_has(&client.errors().concat(), "e: `formula`: it reads the elements of a mesh");
        assert_eq!(client.get("b.size"), json!([1.0, 1.0, 1.0]));
        client.run(add("Sphere", "ball", "scene", json!({})));
        client.assert_sound();
    }
}

#[test]
fn arithmetic_gives_a_number_or_says_why_not() {
    assert_eq!(nestwire_nodes::arithmetic(" 2 * (1 + sqrt(4)) / 4").unwrap(), 1.5);
    for (text, cause) in
        [("1 +", "column 4"), ("a", "nothing is named `a`"), ("1/0", "finite"), ("vec(1,2,3)", "vector")]
    {
        assert_has(&nestwire_nodes::arithmetic(text).unwrap_err().to_string(), cause);
    }
}

#[test]
fn a_wire_to_the_formula_is_refused_if_a_named_input_would_be_lost() {
    let mut client = Client::with(r#"Expression area {"formula": "side * side"}"#).after([set("area.side", 3)]);
    let refusal = client.refused("refused", invoke("area", "promote", json!({ "input": "formula" })));
    assert_has(&refusal, "area.side would be lost");
    assert_eq!(client.get("area.value"), 9.0);
}

#[test]
fn a_formula_with_too_many_names_says_so() {
    let sum = Vec::from_iter((0..20_000).map(|index| format!("n{index}"))).join("+");
    let mut client = Client::with("Expression sum").after([set("sum.formula", sum)]);
    assert_has(&client.errors()[0], "at most 256 inputs");
}
