//! Reading fields on other geometry.

use crate::support::*;
use serde_json::json;
use std::f64::consts::PI;

/// A floor of 4 by 4 m at a height of 1 with `heat` = 3x + z in its own space, and two points in a raised object.
const SCENE: &str = r#"StoreAttribute floor {"name": "heat"}
 Grid sheet {"size": [4, 4], "columns": 3, "rows": 3, "position": [0, 1, 0]}
Expression slope {"formula": "3 * position.x + position.z"}
Attribute heat {"name": "heat"}
slope.value -> floor.value
Mesh probes {"mesh": {"positions": [[0.5, 3, 0.25], [5, 1, 1]]}}"#;

fn sampling(kind: &str, inputs: &str) -> Client {
    Client::with(&format!("{SCENE}\n{kind} it {inputs}\nfloor.geometry -> it.target\nheat.value -> it.field"))
}

#[test]
fn a_field_is_blended_at_the_nearest_spot() {
    let mut client = sampling("SampleNearest", "{}");
    assert_near!(client.field("it.value", "Points of probes"), [1.75, 7]);
    assert_near!(client.field("it.position", "Points of probes"), [[0.5, 1, 0.25], [2, 1, 1]]);
    assert_near!(client.field("it.distance", "Points of probes"), [2, 3]);
}

#[test]
fn a_sampled_position_is_in_the_readers_own_space() {
    let mut client = sampling("SampleNearest", "{}").after([
        add("SetPosition", "drop", "scene", json!({ "absolute": true })),
        add("Box", "block", "drop", json!({ "position": [0, 5, 0], "rotation": [10, 20, 30], "scale": [1, -2, 0.5] })),
        wire("it.position", "drop.vector"),
    ]);
    assert_all(&json!(client.formula("position.y", "Points of drop")), 1.0, 1e-5);
    client.apply_lawfully("drop");
}

#[test]
fn a_field_is_read_where_a_ray_hits() {
    let mut client = sampling("Raycast", "{}");
    assert_near!(client.field("it.value", "Points of probes"), [1.75, 0]);
    assert_near!(client.field("it.face", "Points of probes"), [3, -1]);
}

#[test]
fn a_field_is_read_at_an_index_that_exists() {
    let mut client = sampling("SampleIndex", "{}");
    assert_near!(client.field("it.value", "Points of probes"), [-8, -2]);
    client.run(batch([add("Integer", "ninth", "scene", json!({ "number": 9 })), wire("ninth.value", "it.index")]));
    assert_eq!(client.get("it.exists"), false);
}

#[test]
fn a_uv_names_the_same_spot_wherever_the_surface_goes() {
    let mut client = sampling("SampleUv", r#"{"uv": [0.75, 0.25]}"#);
    assert_near!([client.get("it.value"), client.get("it.position")], [2, [1, 1, -1]]);
    client.run(set("sheet.rotation", json!([0, 0, 90])));
    assert_near!([client.get("it.value"), client.get("it.position")], [2, [0, 2, -1]]);
    client.run(set("it.uv", json!([2, 0.25])));
    assert_eq!(client.get("it.hit"), false);
}

#[test]
fn a_curve_is_sampled_by_share_and_by_length() {
    let mut client = Client::with(
        r#"Polyline path {"points": [[0, 0], [3, 0], [3, 1]]}
Index number
SampleCurve it {"at": 0.375}
path.geometry -> it.target
number.index -> it.field"#,
    );
    assert_near!(["position", "value", "length"].map(|name| client.get(&format!("it.{name}"))), [[1.5, 0, 0], 0.5, 4]);
    client.run(batch([set("it.by", "Length"), set("it.at", 9)]));
    assert_near!([client.get("it.position"), client.get("it.tangent")], [[3, 1, 0], [0, 1, 0]]);
}

#[test]
fn inside_takes_overlaps_and_holes() {
    let mut client = Client::with(
        r#"Join solid
 Delete opened
  Box first {"size": 2}
 Box second {"size": 2, "position": [1, 0.1, 0.1]}
Expression one {"formula": "index == 0"}
one.value -> opened.mask
Mesh probes {"mesh": {"positions": [[-0.5, 0, 0], [0.5, 0, 0], [1.5, 0, 0], [3, 0, 0], [-0.5, 1.05, 0]]}}
Inside it
solid.geometry -> it.target"#,
    );
    assert_near!(client.field("it.inside", "Points of probes"), [1, 1, 1, 0, 0]);
    assert_near!(numbers(&client.field("it.distance", "Points of probes"))[2..4], [-0.5, 1]);
}

#[test]
fn points_in_a_volume_are_inside_and_even() {
    let mut client = Client::with(
        r#"Scatter strewn {"within": "Volume", "count": 4000, "keep_surface": false}
 Icosphere ball {"divisions": 16}"#,
    );
    let radii = client.formula("length(position)", "Points of strewn");
    assert!(radii.len() == 4000 && radii.iter().all(|radius| *radius < 1.0));
    assert_about(radii.iter().filter(|radius| **radius < 0.5).count() as f64, 500.0, 0.15);
    client.run(batch([set("strewn.by", "Density"), set("strewn.density", 1000)]));
    assert_about(client.points("strewn").len() as f64, 4000.0 / 3.0 * PI, 0.05);
}

#[test]
fn shrink_wrap_lays_points_in_front_of_the_target() {
    for way in ["Nearest", "AlongNormal"] {
        let mut client = Client::with(&format!(
            r#"ShrinkWrap it {{"way": "{way}", "gap": 0.1}}
 Icosphere skin {{"radius": 3}}
Icosphere core {{"divisions": 40, "visible": false}}
core.geometry -> it.target"#
        ));
        assert_all(&json!(client.formula("length(position)", "Points of it")), 1.1, 1e-3);
        client.apply_lawfully("it");
    }
}

#[test]
fn solids_that_stand_far_apart_are_both_filled() {
    let mut client = Client::with(
        r#"Scatter strewn {"within": "Volume", "by": "Density", "density": 1000, "keep_surface": false}
 Array two {"step": 1000}
  Box block"#,
    );
    assert_about(client.points("strewn").len() as f64, 2000.0, 0.05);
}

#[test]
fn a_buried_face_is_no_outside() {
    let mut client = Client::with(
        r#"Join solid
 Box first
 Box second {"position": [0.9, 0, 0]}
PointCloud probe {"place": [0.5, 0, 0]}
Inside it
solid.geometry -> it.target"#,
    );
    assert_near!(client.field("it.distance", "Points of probe"), [-0.5]);
}

#[test]
fn rays_that_skip_their_own_face_measure_thickness() {
    let mut client = Client::with(
        r#"Box block {"size": 2}
Raycast it {"skip": 0.001}
Expression inward {"formula": "-normal"}
block.geometry -> it.target
inward.vector -> it.direction"#,
    );
    assert_all(&client.field("it.distance", "Faces of block"), 2.0, 1e-5);
}

#[test]
fn a_value_that_an_input_passes_over_is_named() {
    assert_has(&sampling("SampleIndex", r#"{"index": 5}"#).warnings().concat(), "`index` is each element's own");
}

#[test]
fn a_source_that_samples_follows_its_own_place_within_a_simulation() {
    let mut client = Client::with(
        r#"Simulate held
 PointCloud dot {"position": [0.25, 5, 0]}
Grid floor {"visible": false}
Proximity near
floor.geometry -> near.target
near.position -> dot.place"#,
    );
    client.scene.seek(3.0).unwrap();
    for x in [0.25, -0.25] {
        client.run(set("dot.position", json!([x, 5, 0])));
        assert_near!(client.mesh("held")["positions"], [x, 0, 0]);
        client.assert_sound();
    }
}
