//! Transform: its pivots, its handle, and the two actions that serve a gizmo.

use crate::support::*;
use nestwire::glam::{DAffine3, DVec3};
use serde_json::json;

const MODES: [&str; 4] = ["Custom", "ObjectCenter", "ParentCenter", "WorldCenter"];

#[test]
fn each_mode_turns_about_its_own_point() {
    for (mode, (pivot, lands)) in MODES.into_iter().zip([(1, 10), (5, 18), (0, 8), (-10, -12)]) {
        let mut client = Client::with(
            r#"
            Group g {"position": [10, 0, 0]}
                Transform m {"rotation": [0, 0, 180], "pivot": [1, 0, 0]}
                    Box near {"position": [2, 0, 0]}
                    Group far {"position": [8, 0, 0]}
                        Box uncounted {"position": [100, 0, 0]}
                    Number n"#,
        );
        client.run(set("m.pivot_mode", mode));
        assert_near!(json!([client.get("m.pivot"), client.origin("near")]), [pivot, 0, 0, lands, 0, 0]);
        assert_near!(client.matrix("m.handle").translation.to_array(), [pivot + 10, 0, 0]);
        if mode != "Custom" {
            client.refused("refused", set("m.pivot", 1));
            client.refused("refused", wire("n.value", "m.pivot"));
        }
        client.run(set("m.pivot_mode", "Custom"));
        assert_near!(json!([client.get("m.pivot"), client.origin("near")]), [pivot, 0, 0, lands, 0, 0]);
        client.run(set("m.enabled", false));
        assert_near!(client.origin("near"), [12, 0, 0]);
    }
}

#[test]
fn a_held_modifier_counts_as_the_objects_that_it_holds() {
    let mut client = Client::with(
        r#"
        Transform outer {"pivot_mode": "ObjectCenter"}
            Box alone
            Transform inner {"position": [0, 3, 0]}
                Box a {"position": [3, 0, 0]}
                Slide toy
                    Box b {"position": [6, 0, 0]}
        Transform empty {"pivot_mode": "ObjectCenter"}"#,
    );
    assert_near!(json!([client.get("outer.pivot"), client.get("empty.pivot")]), [3, 2, 0, 0, 0, 0]);
    client.run(set("inner.pivot_mode", "WorldCenter"));
    assert_near!(client.get("outer.pivot"), [3, 0, 0]);
}

#[test]
fn world_center_under_a_collapsed_holder_warns() {
    let mut client = Client::with(
        r#"
        Group g {"scale": [1, 0, 1], "position": [4, 0, 0]}
            Transform m {"pivot_mode": "WorldCenter"}"#,
    );
    assert_near!(client.get("m.pivot"), [0, 0, 0]);
    assert_eq!(client.scene.evaluate().unwrap().warnings[0].node, "m");
}

fn under_a_skewed_holder(mode: &str) -> Client {
    let mut client = Client::with(
        r#"
        Transform g {"scale": [2, 1, -3], "rotation": [0, 30, 0], "position": [1, 1, 1], "pivot_mode": "ObjectCenter"}
            Transform m {"pivot": [1, 2, 0], "position": [0, 1, 0], "rotation": [10, 0, 70]}
                Box a {"position": [3, 0, 0]}"#,
    );
    client.run(set("m.pivot_mode", mode));
    client
}

#[test]
fn the_contents_follow_the_handle_in_every_mode() {
    for (mode, is_wired) in MODES.into_iter().flat_map(|mode| [(mode, false), (mode, true)]) {
        let mut client = under_a_skewed_holder(mode);
        if is_wired {
            client.run(add("Number", "n", "scene", json!({ "number": 2 })));
            client.run(wire("n.value", "m.scale"));
        }
        let handle = client.matrix("m.handle");
        let world = client.matrix("a.world");
        let drag = DAffine3::from_translation(DVec3::X) * DAffine3::from_rotation_z(0.7);
        client.scene.edit(|edit| edit.drag_handle("m", drag * handle)).unwrap();
        assert!(client.matrix("m.handle").abs_diff_eq(drag * handle, 1e-12));
        assert!(client.matrix("a.world").abs_diff_eq(drag * world, 1e-12));
        assert_eq!(client.source("m.scale").is_some(), is_wired);
    }
}

#[test]
fn placing_the_pivot_moves_nothing() {
    for mode in MODES {
        let mut client = under_a_skewed_holder(mode);
        let picture = client.drawn();
        client.run(set("m.pivot_mode", "Custom"));
        assert_same_picture(&client.drawn(), &picture);
        client.run(set("m.pivot_mode", mode));
        let picture = client.drawn();
        client.call("invoke", json!({ "node": "m", "action": "place_pivot", "args": { "point": [4, 5, 6] } }));
        assert_same_picture(&client.drawn(), &picture);
        assert_near!(client.matrix("m.handle").translation.to_array(), [4, 5, 6]);
        assert_eq!(client.get("m.pivot_mode"), "Custom");
    }
}

#[test]
fn a_millimetre_survives_100_km_out() {
    let mut client = Client::with(
        r#"
        Transform m {"position": [100000, 0, 0], "rotation": [0, 90, 0]}
            Box a {"size": 0.001}"#,
    );
    client.apply_lawfully("m");
    assert_within(
        &client.stats()["bounds"],
        json!([[99_999.999_5, -0.0005, -0.0005], [100_000.000_5, 0.0005, 0.0005]]),
        1e-9,
    );
    assert_within(&client.through("far.glb").stats()["bounds"], client.stats()["bounds"].take(), 1e-9);
}
