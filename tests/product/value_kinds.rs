//! Rotations, matrices, colours, bits, text and lists.

use crate::support::*;
use serde_json::{Value as Json, json};

#[track_caller]
fn output(kind: &str, inputs: Json, name: &str) -> Json {
    Client::with(&format!("{kind} it {inputs}")).get_in_full(&format!("it.{name}"))
}

#[test]
fn rotations_are_joined_undone_and_mixed_as_turns() {
    let turned_y = |op: &str| {
        let mut client = Client::with(&format!(
            r#"RotationMath it {{"op": "{op}", "a": [90, 0, 0], "b": [0, 0, 90]}}
RotateVector turned {{"vector": [0, 1, 0]}}
it.rotation -> turned.rotation"#
        ));
        client.get("turned.rotated")
    };
    assert_near!(["Then", "Within", "Invert"].map(turned_y), [[0, 0, 1], [-1, 0, 0], [0, 0, -1]]);
    let mix = json!({ "op": "Mix", "a": [0, 0, 170], "b": [0, 0, -150], "factor": 0.125 });
    assert_within(&output("RotationMath", mix, "rotation"), json!([0, 0, 175]), 1e-3);
    let between = json!({ "op": "Between", "a": [0, 10, 0], "b": [0, 50, 0] });
    assert_within(&output("RotationMath", between, "angle"), json!(40), 1e-3);
    assert_within(&output("Quaternion", json!({ "xyz": [2, 0, 0], "w": 2 }), "rotation"), json!([90, 0, 0]), 1e-3);
}

#[test]
fn matrices_as_fields_give_on_each_point_what_they_give_on_single_values() {
    let mut client = Client::with(
        r#"Box block {"size": [10, 20, 30]}
Position place
ComposeMatrix made {"scale": [1, 2, 3]}
AxisAngle turn
MultiplyMatrices both
InvertMatrix undone
MatrixAxes axes
MatrixFromAxes again
TransformPoint moved {"point": [1, 2, 3]}
DecomposeMatrix parts
Combine single {"x": -5, "y": -10, "z": -15}
place.position -> made.position
place.position -> made.rotation
place.position -> turn.axis
made.matrix -> both.a
turn.matrix -> both.b
both.matrix -> undone.matrix
undone.inverse -> axes.matrix
axes.x -> again.x
axes.y -> again.y
axes.z -> again.z
axes.origin -> again.origin
again.matrix -> moved.matrix
made.matrix -> parts.matrix"#,
    )
    .after([set("turn.angle", 40)]);
    let outputs = ["moved.position", "axes.determinant", "parts.rotation", "parts.scale"];
    assert_near!(client.points("block")[0].to_array(), [-5, -10, -15]);
    let on_first = outputs.map(|output| client.field(output, "Points of block")[0].take());
    client.run(batch(["made.position", "made.rotation", "turn.axis"].map(|input| wire("single.vector", input))));
    assert_within(&json!(on_first), json!(outputs.map(|output| client.get(output))), 1e-4);
    assert_near!(on_first[1], 1.0 / 6.0);
}

#[test]
fn colours_go_to_hues_and_back() {
    assert_near!(
        output("CombineColor", json!({ "model": "Hsv", "x": 0.5, "y": 0.5, "z": 0.8 }), "color"),
        [0.4, 0.8, 0.8, 1]
    );
    let split = |name| output("SplitColor", json!({ "model": "Hsv", "color": [0.8, 0.4, 0.8, 0.5] }), name);
    assert_near!(["x", "y", "z", "alpha"].map(split), [5.0 / 6.0, 0.5, 0.8, 0.5]);
}

#[test]
fn a_tungsten_lamp_glows_as_the_standard_illuminant() {
    assert_within(&output("Blackbody", json!({ "temperature": 2856 }), "color"), json!([1, 0.448, 0.126, 1]), 0.003);
}

#[test]
fn bits_are_those_of_a_signed_word() {
    let of = |(op, a, b): (&str, i64, i64)| output("BitMath", json!({ "op": op, "a": a, "b": b }), "value");
    let cases = [
        ("And", 12, 10),
        ("Or", 1 << 30, 1),
        ("Xor", 12, 10),
        ("Not", 0, 0),
        ("Shift", 12, -2),
        ("Shift", 1, 40),
        ("Rotate", 1, -1),
    ];
    assert_eq!(cases.map(of), [8, (1 << 30) + 1, 6, -1, 3, 0, i32::MIN]);
}

#[test]
fn numbers_and_words_are_put_into_a_text() {
    let format =
        json!({ "template": "{0} {a:03}: {b:.2} m {{{c}}}", "a": 7, "b": 1.239, "c": 2.5, "words": ["Étage"] });
    assert_eq!(output("Format", format, "text"), "Étage 007: 1.24 m {2.5}");
    assert_has(&Client::with(r#"Format it {"template": "{width}"}"#).errors().concat(), "width");
}

#[test]
fn text_is_edited_and_measured_by_characters() {
    let edited = |inputs: Json| output("EditText", inputs, "edited");
    assert_eq!(edited(json!({ "op": "Slice", "text": "größer", "start": -4, "count": 2 })), "öß");
    assert_eq!(edited(json!({ "text": "a-b-c", "find": "-", "with": "名" })), "a名b名c");
    assert_eq!(edited(json!({ "op": "Upper", "text": "ß" })), "SS");
    let info = |name| output("TextInfo", json!({ "text": "größer", "find": "er" }), name);
    assert_eq!(json!(["length", "index", "ends", "is_number"].map(info)), json!([6, 4, true, false]));
}

#[test]
fn lists_are_split_joined_and_picked_from() {
    let mut client = Client::with(
        r#"SplitText parts {"text": "oak,ash,elm"}
JoinText joined {"separator": " & "}
ListItem last {"type": "Text", "index": -1}
parts.parts -> joined.parts
parts.parts -> last.list
Box block
Sphere ball
ListItem design {"type": "Geometry", "index": 2}
Count count
block.geometry -> design.list
ball.geometry -> design.list
design.item -> count.of"#,
    );
    assert_eq!([client.get("joined.text"), client.get("last.item")], ["oak & ash & elm", "elm"]);
    assert_eq!([client.get("design.count"), client.get("count.points")], [2, 8]);
}

#[test]
fn half_a_turn_is_mixed_the_same_way_as_a_field_and_as_one_value() {
    for a in [[45, -90, 45], [180, 90, 0], [0, -90, 0], [90, 90, -90]] {
        let mut client = Client::with(&format!(
            r#"RotationMath it {{"op": "Mix", "a": {a:?}, "b": [0, 90, 0]}}
Mesh dot {{"mesh": {{"positions": [{a:?}]}}}}
Position at"#
        ));
        let single = client.get("it.xyz");
        client.run(wire("at.position", "it.a"));
        assert_within(&client.field("it.xyz", "Points of dot"), single, 1e-5);
    }
}
