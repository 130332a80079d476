//! Soft bodies that meet colliders, and themselves.

use crate::soft_bodies::{G, assert_share, at, body, dot, last, mean, sheet, weightless};
use crate::support::*;
use serde_json::{Value as Json, json};

pub fn with_collider(client: Client, kind: &str, inputs: Json) -> Client {
    client.after([add(kind, "wall", "scene", inputs), wire("wall.object", "soft.colliders")])
}

#[test]
fn a_fast_body_stops_on_a_thin_floor_a_moving_one_lifts_it_and_grip_holds_on_a_slope() {
    let mut fast =
        with_collider(body(sheet(3, 0), json!({})), "Grid", json!({ "size": [9, 9], "position": [0, -50, 0] }))
            .after([set("soft.gravity", [0, -100_000, 0])]);
    assert!(at(&mut fast, 6.0).iter().all(|point| (point.y + 49.99).abs() < 1e-3));
    let mut lifted = with_collider(dot(json!({})), "Grid", json!({}));
    lifted.run(batch(
        [(0, -1), (2, 9)].map(|(frame, y)| {
            invoke("wall", "key", json!({ "input": "position", "frame": frame, "value": [0, y, 0] }))
        }),
    ));
    assert!(last(&mut lifted, 1.0).y > 4.0);
    let slid = |grip: f64| {
        let slope = with_collider(
            dot(json!({ "friction": 0 })),
            "Grid",
            json!({ "size": [30, 30], "rotation": [0, 0, 30], "position": [0, -0.01 / 0.75f64.sqrt(), 0] }),
        );
        last(&mut slope.after([set("soft.grip", grip)]), 24.0).length()
    };
    assert_share(slid(0.2), G / 2.0 * (0.5 - 0.2 * 0.75f64.sqrt()), 0.02);
    assert!(slid(0.7) < 1e-3);
}

#[test]
fn what_is_put_on_a_floor_stays_and_a_stressed_ball_does_not_start_to_spin() {
    let soft = |kind, inputs, settings: Json| {
        Client::new()
            .after([add("SoftBody", "soft", "scene", json!({ "settings": settings })), add(kind, "m", "soft", inputs)])
    };
    let client = soft("Box", json!({ "position": [0, 0.4999, 0] }), json!({ "push": 0.9, "stiff_quads": true }));
    let mut client = with_collider(client, "Box", json!({ "size": [20, 0.2, 20], "position": [0, -0.1, 0] }));
    assert_within(&json!(mean(&at(&mut client, 48.0)).to_array()), json!([0.0, 0.51, 0.0]), 0.005);

    let stressed = json!({ "length": 0.7, "pull": 0.99, "push": 0.99, "friction": 0 });
    let mut client = weightless(soft("Sphere", json!({ "radius": 0.5, "segments": 16, "rings": 8 }), stressed));
    let [before, after] = [48.0, 48.2].map(|frame| at(&mut client, frame));
    let spin = mean(&Vec::from_iter(before.iter().zip(after).map(|(from, to)| from.cross(to - from) * 120.0)));
    assert!(spin.length() < 0.1, "{spin}");
}

#[test]
fn stiff_balls_come_to_rest_when_dropped_or_stressed() {
    for (settings, gravity) in [
        (json!({ "pull": 0.99, "push": 0.99 }), -G),
        (json!({ "mass": 0.0005 }), -G),
        (json!({ "bending": 1 }), -G),
        (json!({ "mass": 0.001, "pull": 1, "push": 1, "stiff_quads": true, "shear": 1, "bending": 1 }), -G),
        (json!({ "length": 0.7, "pull": 0.99, "push": 0.99 }), 0.0),
    ] {
        let ball = Client::new().after([
            add("SoftBody", "soft", "scene", json!({ "settings": settings, "gravity": [0, gravity, 0] })),
            add("Sphere", "m", "soft", json!({ "radius": 0.5, "segments": 16, "rings": 8 })),
        ]);
        let mut ball = with_collider(ball, "Grid", json!({ "size": [50, 50], "position": [0, -1, 0] }));
        let [before, after] = [240.0, 240.2].map(|frame| at(&mut ball, frame));
        let speeds = before.iter().zip(&after).map(|(from, to)| from.distance(*to) * 120.0);
        let speed = speeds.sum::<f64>() / before.len() as f64;
        assert!(speed < 0.05, "{speed} m/s with {settings}");
    }
}

#[test]
fn the_seams_of_a_level_floor_push_nothing_aside() {
    for (height, meets_all) in [(1.0, false), (0.002, false), (1.0, true)] {
        let settings = json!({ "friction": 0, "collide_edges": meets_all, "collide_faces": meets_all });
        let cloth = body(sheet(8, 0), settings).after([set("m.position", [0.013, height, 0.02]), set("soft.grip", 0)]);
        let mut cloth = with_collider(cloth, "Grid", json!({ "size": [4, 4], "columns": 21, "rows": 21 }));
        let [before, after] = [0.0, 48.0].map(|frame| mean(&at(&mut cloth, frame)).with_y(0.0));
        assert!(before.distance(after) < 1e-4, "{} from {height} m", after - before);
    }
}

#[test]
fn edges_and_faces_meet_what_would_slip_between_the_points() {
    for (field, kind, inputs) in [
        ("collide_faces", "Cone", json!({ "radius": 0.05, "position": [0.01, -1.2, 0], "segments": 3 })),
        ("collide_edges", "CurveLine", json!({ "start": [-3, -0.2, 0], "end": [3, -0.2, 0] })),
    ] {
        let height = |is_on: bool| {
            let settings = json!({ field: is_on, "stiff_quads": true, "push": 0.9, "friction": 3 });
            mean(&at(&mut with_collider(body(sheet(2, 0), settings), kind, inputs.clone()), 9.0)).y
        };
        assert!(height(true) > -0.3 && height(false) < -0.45, "{field}: {} {}", height(true), height(false));
    }
}

#[test]
fn with_self_collision_one_part_comes_to_rest_on_another() {
    let mut client = body(sheet(3, 3), json!({ "group": "free" })).after([add(
        "Mesh",
        "lid",
        "soft",
        json!({ "mesh": sheet(2, 0), "position": [0.03, 0.5, 0.05], "scale": 0.5 }),
    )]);
    client.scene.seek(24.0).unwrap();
    assert!(client.points("lid")[0].y < -3.0);
    client.run(set("soft.self_collision", true));
    assert!(client.points("lid").iter().all(|point| (point.y - 0.01).abs() < 1e-3));
}

#[test]
fn two_boxes_stack_edge_on_edge_and_a_rope_hangs_over_another() {
    for share in [0.999, 1.0] {
        let entry = json!({ "pull": share, "push": share, "stiff_quads": true, "shear": share });
        let boxes = Client::new().after([
            add("SoftBody", "soft", "scene", json!({ "settings": entry, "self_collision": true })),
            add("Box", "under", "soft", json!({ "size": 0.5, "position": [0, 0.26, 0] })),
            add("Box", "m", "soft", json!({ "size": 0.5, "position": [0, 0.9, 0], "rotation": [0, 45, 0] })),
        ]);
        let mut boxes = with_collider(boxes, "Grid", json!({ "size": [4, 4] }));
        assert_within(&json!(mean(&at(&mut boxes, 48.0)).to_array()), json!([0, 0.77, 0]), 0.003);
    }
    let mut ropes = Client::with(
        r#"SoftBody soft {"self_collision": true, "pin": "held", "settings": {"preset": "Rope", "friction": 3}}
             VertexGroup g {"name": "held"}
               CurveLine line {"start": [0, 0, -1], "end": [0, 0, 1]}
             Resample finer {"count": 20}
               CurveLine m {"start": [-0.5, 0.3, 0.1], "end": [0.5, 0.3, 0.1]}"#,
    );
    let points = at(&mut ropes, 48.0);
    assert!(points[9].y > -0.05 && points[0].y < -0.4 && points[19].y < -0.4, "{points:?}");
}

#[test]
fn cloth_that_folds_onto_itself_does_not_pass_through() {
    for entry in [json!({ "preset": "Cotton" }), json!({ "pull": 1, "mass": 1e-5, "bending": 0.001 })] {
        let cloth = body(sheet(15, 0), entry.clone()).after([
            set("m.rotation", [80, 0, 5]),
            set("m.position", [0.0, 0.7, 0.0]),
            set("soft.self_collision", true),
        ]);
        let mut cloth = with_collider(cloth, "Grid", json!({ "size": [9, 9] }));
        cloth.run(batch([add("Triangulate", "cut", "soft", json!({})), wire("m.object", "cut.Input0")]));
        for frame in [14.0, 36.0] {
            at(&mut cloth, frame);
            assert_eq!(
                cloth.call("health", json!({ "node": "m" }))["intersecting_faces"],
                0,
                "{entry} at frame {frame}"
            );
        }
    }
}

#[test]
fn a_mesh_that_is_finer_than_its_thickness_lies_still() {
    let mut fine = weightless(body(sheet(31, 0), json!({}))).after([
        set("m.scale", 0.1),
        set("soft.self_collision", true),
        set("soft.thickness", 0.05),
    ]);
    assert_eq!(at(&mut fine, 6.0), at(&mut fine, 0.0));
}

#[test]
fn two_soft_bodies_that_would_meet_each_other_are_told_to_be_one() {
    let mut client = Client::with("SoftBody a\n Box first\nSoftBody b\n Box second\na.object -> b.colliders");
    assert_has(&client.refused("cycle", wire("b.object", "a.colliders")), "hold both in one SoftBody");
}

#[test]
fn a_heavy_brick_lands_on_a_light_rug_and_leaves_it_flat() {
    let mut client = Client::with(
        r#"SoftBody soft {"self_collision": true, "cells": 27, "settings": [{"group": "rug", "preset": "Cotton"}, {"group": "rug", "invert": true, "youngs_modulus": 2e6}]}
             VertexGroup g {"name": "rug"}
               Grid m {"columns": 21, "rows": 21, "position": [0, 0.01, 0]}
             Box brick {"size": 0.2, "position": [0, 1, 0], "rotation": [20, 10, 30]}
           Grid floor {"size": [9, 9]}
           floor.object -> soft.colliders"#,
    );
    assert!((8..36).all(|frame| at(&mut client, frame.into()).iter().all(|point| (0.0..0.1).contains(&point.y))));
    assert!(client.points("brick").iter().all(|point| point.y > 0.01));
}

#[test]
fn what_is_pinched_through_a_collider_warns() {
    let mut client =
        with_collider(body(sheet(4, 0), json!({})), "Grid", json!({ "size": [9, 9], "position": [0, -0.01, 0] }));
    client.run(batch([
        add("Grid", "press", "scene", json!({ "size": [9, 9] })),
        add("Expression", "height", "scene", json!({ "formula": "vec(0, 0.5 - t, 0)" })),
        wire("height.vector", "press.position"),
        wire("press.object", "soft.colliders"),
    ]));
    at(&mut client, 11.0);
    assert_eq!(client.warnings(), [""; 0]);
    at(&mut client, 16.0);
    assert_has(&client.warnings().concat(), "pass through, the first in frame 1");
}
