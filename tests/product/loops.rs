//! ForEach and Simulate.

use crate::support::*;
use serde_json::{Value as Json, json};

/// A module that moves what it is given by a formula.
fn moving_by(formula: &str) -> String {
    format!(
        r#"Module step
 Parameter given {{"type": "Geometry"}}
 Parameter iteration {{"type": "Int"}}
 Parameter timestep
 Parameter speed {{"default": 1}}
 SetPosition moved
  Reference piece
 Expression way {{"formula": "{formula}"}}
 Output result {{"type": "Geometry"}}
given.value -> piece.source
iteration.value -> way.a
timestep.value -> way.b
speed.value -> way.c
way.vector -> moved.vector
moved.geometry -> result.value
step.object -> it.module"#
    )
}

fn simulation(formula: &str) -> Client {
    Client::with(&format!("Simulate it\n PointCloud dot\n{}", moving_by(formula)))
}

fn at(client: &mut Client, frame: f64) -> Json {
    client.scene.seek(frame).unwrap();
    client.mesh("it")["positions"].take()
}

#[test]
fn each_piece_gets_its_number() {
    for (over, object) in
        [("Islands", "Box block"), ("Copies", "Box block"), ("Curves", "CurveLine line"), ("Faces", "Grid tile")]
    {
        let mut client = Client::with(&format!(
            "ForEach it {{\"over\": \"{over}\"}}\n Array row {{\"count\": 3, \"step\": [4, 0, 0]}}\n  {object}\n{}",
            moving_by("vec(0, 0, 10 * a)")
        ));
        let offsets = client.formula("round(position.z / 10) - round(position.x / 4)", "Points of it");
        assert_all(&json!(offsets), 0.0, 0.0);
        assert_eq!(offsets.len(), client.points("row").len());
        client.apply_lawfully("it");
    }
}

#[test]
fn a_parameter_takes_a_field_for_each_piece() {
    let mut client = Client::with(&format!(
        "ForEach it {{\"over\": \"Faces\"}}\n Grid strip {{\"size\": [4, 1], \"columns\": 5}}\n{}",
        moving_by("vec(0, c, 0)")
    ))
    .after([add("Expression", "x", "scene", json!({ "formula": "position.x" })), wire("x.value", "it.speed")]);
    assert_near!(client.formula("position.y", "Faces of it"), [-1.5, -0.5, 0.5, 1.5]);
}

#[test]
fn a_simulation_adds_up_its_frames_in_whatever_order_they_are_asked_for() {
    for cache in [256, 0] {
        let mut client = simulation("vec(b, a, t)").after([set("it.cache", cache)]);
        for frame in [48.0, 3.0, 0.0, 100.0, 47.0, 47.9, -5.0] {
            let passes = f64::max(frame, 0.0).floor();
            let wanted = json!([passes / 24.0, passes * (passes - 1.0) / 2.0, passes * (passes + 1.0) / 48.0]);
            assert_within(&at(&mut client, frame), wanted, 1e-3);
        }
    }
}

#[test]
fn a_simulation_keeps_to_its_start_and_its_end() {
    let mut client = simulation("vec(1, 0, 0)").after([set("it.start_frame", 10), set("it.end_frame", 15)]);
    assert_near!([9.0, 10.0, 12.0, 500.0].map(|frame| at(&mut client, frame)[0][0].take()), [0, 0, 2, 5]);
}

#[test]
fn any_edit_that_a_simulation_reads_starts_it_anew() {
    let mut client = simulation("vec(c, 0, 0)");
    assert_near!(at(&mut client, 10.0), [10, 0, 0]);
    for (edit, wanted) in [
        (set("it.speed", 2), [20, 0, 0]),
        (set("way.formula", "vec(0, c, 0)"), [0, 20, 0]),
        (set("dot.place", json!([0, 0, 7])), [0, 20, 7]),
        (batch([key("it.speed", 5, json!(2)), key("it.speed", 6, json!(0))]), [0, 10, 7]),
    ] {
        client.run(edit);
        assert_near!(at(&mut client, 10.0), wanted);
        assert_near!(at(&mut client.reopened(), 10.0), wanted);
        client.assert_sound();
    }
    assert_has(&client.apply_lawfully("it").to_string(), "frame");
}

#[test]
fn a_failure_in_a_simulation_names_its_node_and_its_frame() {
    let mut client = simulation("vec(0 * position.x + 1 / (a - 4), 0, 0)");
    at(&mut client, 4.0);
    assert_eq!(client.errors(), [""; 0]);
    client.scene.seek(9.0).unwrap();
    assert_has(&client.errors().concat(), "it: `moved` fails at frame 5");
}

#[test]
fn a_long_simulation_shows_its_progress_and_goes_on_after_a_cancel() {
    let mut client = simulation("vec(1, 0, 0)").after([set("dot.count", 20_000)]);
    client.scene.seek(2000.0).unwrap();
    client.cancel_after(20);
    assert_near!(at(&mut client, 60.0)[0], [60, 0, 0]);
}

#[test]
fn sparks_are_born_and_die_at_the_same_rate() {
    let mut client = Client::new();
    client.open(&crate::examples::examples().join("sparks.ron"));
    for frame in [10.0, 30.0] {
        client.scene.seek(frame).unwrap();
        // 45 in each frame, which live for 1.35 s on the average.
        assert_about(client.formula("index", "Points of fountain").len() as f64, 45.0 * 24.0 * 1.35, 0.05);
    }
}

#[test]
fn a_module_warns_of_what_it_cannot_honour() {
    let mut client = Client::with("Warning it {\"message\": \"too thin\"}");
    assert_eq!(client.warnings(), [""; 0]);
    client.run(set("it.when", true));
    assert_eq!(client.warnings(), ["it: too thin"]);
}

#[test]
fn a_simulation_meets_other_geometry_where_that_stands() {
    let mut client = simulation("0").after([
        set("dot.position", json!([0.25, 10, 0])),
        set("dot.rotation", 50),
        add("Grid", "floor", "scene", json!({ "position": [0, 1, 0] })),
        add("Proximity", "near", "step", json!({})),
        wire("floor.geometry", "near.target"),
        wire("near.position", "moved.vector"),
        set("moved.absolute", true),
    ]);
    assert_near!([at(&mut client, 0.0), at(&mut client, 1.0)], [[0.25, 10, 0], [0.25, 1, 0]]);
    client.assert_sound();
}

#[test]
fn a_piece_reads_the_fields_of_the_whole_mesh() {
    let mut client = Client::with(&format!("ForEach it\n Grid tile {{\"columns\": 3}}\n{}", moving_by("vec(0, c, 0)")))
        .after([add("Island", "island", "scene", json!({})), wire("island.size", "it.speed")]);
    assert_all(&json!(client.formula("position.y", "Points of it")), 6.0, 0.0);
}
