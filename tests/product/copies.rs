//! Copies, and the attributes that they carry.

use crate::attributes::realized;
use crate::support::*;
use nestwire::{Attribute, Domain, Geometry, Mesh};
use serde_json::json;

/// Small boxes on a sheet whose attribute `place` has each point's position, and whose `id` has a large Int.
fn copying(modifier: &str) -> Client {
    Client::with(&format!(
        r#"
        Module cube
            Box b {{"size": 0.01}}
        {modifier}
            StoreAttribute place {{"name": "place", "type": "Vec3"}}
                StoreAttribute id {{"name": "id", "type": "Int", "value": 16777217}}
                    Grid land {{"columns": 3, "rows": 3}}
        Position at
        at.position -> place.value
        cube.object -> work.module"#
    ))
}

fn geometry(client: &mut Client, node: &str) -> Geometry {
    client.scene.get(node, "geometry").unwrap().to().unwrap()
}

/// Asserts that each point of the small boxes has its copy's origin as `place`.
#[track_caller]
fn assert_places_are_carried(mesh: &Mesh) {
    let places = mesh.attribute("place", 3).unwrap();
    for (point, position) in mesh.positions().iter().enumerate() {
        assert_within(&json!(places.get(point)), json!(position.to_array()), 0.0051);
    }
}

#[test]
fn copies_carry_what_is_asked_for_and_stay_shared() {
    let scatter = r#"Scatter work {"count": 9, "keep_surface": false, "carry": ["place", "id"]}"#;
    for modifier in [scatter, r#"InstanceOnPoints work {"carry": ["place", "id"]}"#] {
        let mut client = copying(modifier);
        assert_eq!(geometry(&mut client, "work").distinct_meshes().count(), 1);
        let mesh = realized(&mut client, "work");
        assert_eq!(mesh.find_attribute("id").unwrap().as_ints().unwrap(), [16_777_217; 72]);
        assert_places_are_carried(&mesh);

        client.apply_lawfully("work");
        let applied = geometry(&mut client.reopened(), "land");
        assert_eq!(applied.distinct_meshes().count(), 1);
        assert_places_are_carried(&applied.realize(u64::MAX).unwrap());
    }
}

#[test]
fn copies_carry_nothing_unasked() {
    assert!(realized(&mut copying("InstanceOnPoints work"), "work").find_attribute("place").is_none());
}

#[test]
fn what_cannot_be_carried_is_named() {
    let warnings = copying(r#"Scatter work {"carry": ["colour"]}"#).warnings();
    assert_eq!(warnings, ["work: there is no attribute `colour` to carry"]);
    assert_has(&copying(r#"Scatter work {"carry": ["normal"]}"#).errors().concat(), "copies share their `normal`");
}

#[test]
fn a_parameter_that_is_labelled_carry_keeps_its_input() {
    let mut client = Client::with(
        r#"
        Module cube
            Parameter size {"label": "carry", "default": 1}
            Box b
        InstanceOnPoints work
            Mesh m {"mesh": {"positions": [[0, 0, 0]]}}
        size.value -> b.size
        cube.object -> work.module"#,
    );
    client.run(set("work.carry", 3));
    assert_near!(client.reopened().stats()["bounds"], [-1.5, -1.5, -1.5, 1.5, 1.5, 1.5]);
}

#[test]
fn an_attribute_is_stored_on_copies_without_spelling_them_out() {
    let mut client = Client::with(
        r#"
        StoreAttribute tint {"name": "color", "type": "Color", "value": [1, 0, 0, 1], "elements": "Copies"}
            StoreAttribute number {"name": "number", "type": "Int", "elements": "Copies"}
                Array row {"count": 3, "step": [2, 0, 0]}
                    Box b
        Index index
        Position at
        Expression far {"formula": "u.x > 1"}
        index.index -> number.value
        at.position -> far.u
        far.holds -> tint.mask"#,
    );
    let tinted = geometry(&mut client, "tint");
    assert_eq!(tinted.distinct_meshes().map(|mesh| mesh.positions().len()).sum::<usize>(), 8);
    let tints = Vec::from_iter(tinted.copies().map(|copy| copy.tint().unwrap().to_array()));
    assert_eq!(tints, [[1.0; 4], [1.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]]);
    let origins = tinted.copy_origins(u64::MAX).unwrap();
    assert_eq!(origins.find_attribute("number"), Some(&Attribute::ints(Domain::Point, vec![0, 1, 2])));
}

#[test]
fn a_seed_gives_the_copies_that_it_always_has() {
    let cases = [
        (json!({}), 10_000, [[0.11475, -0.08527, 0.97323], [-0.09101, -0.93345, 0.21781]]),
        (json!({ "min_distance": 0.02 }), 6737, [[0.04782, -0.14935, 1.04906], [-0.03862, -0.91194, 0.05765]]),
        (
            json!({ "by": "Density", "density": 900 }),
            11_219,
            [[0.14327, -0.22635, 1.03705], [0.00622, -1.05955, 0.15372]],
        ),
        (
            json!({ "within": "Volume", "min_distance": 0.05 }),
            6219,
            [[0.46518, 0.39837, -0.14031], [-0.82605, 0.08884, -0.07429]],
        ),
    ];
    for (inputs, count, middle_and_last) in cases {
        let mut client = Client::with(
            r#"
            Module pebble
                Box stone {"size": 0.1}
            Scatter strew {"count": 10000, "seed": 7, "align": "Normal", "keep_surface": false}
                Sphere ball
            Random turn {"type": "Vec3", "max": 360}
            pebble.object -> strew.module
            turn.value -> strew.copy_rotation"#,
        );
        for (input, value) in inputs.as_object().unwrap() {
            client.run(set(&format!("strew.{input}"), value.clone()));
        }
        let corners = client.points("strew");
        assert_eq!(corners.len(), 8 * count, "{inputs}");
        let found = [4 * count, 8 * count - 1].map(|at| corners[at].to_array());
        assert_within(&json!(found), json!(middle_and_last), 2e-5);
    }
}
