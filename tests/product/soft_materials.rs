//! Rigid and physical soft bodies against their formulas, each on a coarse and on a fine mesh.

use crate::soft_bodies::{G, assert_share, at, body, last, mean, sheet};
use crate::soft_collisions::with_collider;
use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::{Value as Json, json};
use std::f64::consts::TAU;

/// A metre that way from the origin. The group `load` has its last point, and `rope` all between.
fn rope(segments: usize, way: DVec3) -> Json {
    let all = || 0..=segments;
    json!({
        "positions": Vec::from_iter(all().map(|at| (way * at as f64 / segments as f64).to_array())),
        "lines": [Vec::from_iter(all())],
        "groups": {
            "load": Vec::from_iter(all().map(|at| u8::from(at == segments))),
            "rope": Vec::from_iter(all().map(|at| u8::from(at > 0 && at < segments))),
        },
    })
}

#[derive(Clone, Copy, Debug)]
enum Faces {
    Quads,
    Triangles,
    /// Cut either way, with the inner points moved aside.
    Irregular,
}

/// In XZ from the origin, with square faces. The group `free` has all beyond that many rows.
fn strip(columns: usize, rows: usize, length: f64, held_rows: usize, faces: Faces) -> Json {
    let mut chance = fastrand::Rng::with_seed(3);
    let step = length / (rows - 1) as f64;
    let mut positions = Vec::new();
    let mut all = Vec::new();
    for (row, column) in (0..rows * columns).map(|index| (index / columns, index % columns)) {
        let is_inner = row >= held_rows && row + 1 < rows && column > 0 && column + 1 < columns;
        let stray = if is_inner && matches!(faces, Faces::Irregular) { 0.4 } else { 0.0 };
        positions.push([column, 0, row].map(|own| own as f64 * step));
        for axis in [0, 2] {
            positions[row * columns + column][axis] += stray * step * (chance.f64() - 0.5);
        }
        let [a, b, c, d] = [0, columns, columns + 1, 1].map(|ahead| row * columns + column + ahead);
        match faces {
            _ if row + 1 == rows || column + 1 == columns => {}
            Faces::Quads => all.push(vec![a, b, c, d]),
            Faces::Irregular if chance.bool() => all.extend([vec![a, b, d], vec![b, c, d]]),
            _ => all.extend([vec![a, b, c], vec![a, c, d]]),
        }
    }
    let free = Vec::from_iter((0..rows * columns).map(|index| u8::from(index >= held_rows * columns)));
    json!({ "positions": positions, "faces": all, "groups": { "free": free } })
}

fn length_of(points: impl Iterator<Item = DVec3>) -> f64 {
    Vec::from_iter(points).array_windows().map(|[a, b]| a.distance(*b)).sum()
}

fn settled(client: &mut Client, frame: f64) -> Vec<DVec3> {
    let points = at(client, frame);
    assert_eq!(client.warnings(), [""; 0]);
    points
}

#[test]
fn a_rigid_rope_keeps_its_length_while_it_swings_a_heavy_load() {
    for (segments, load) in [(10, 0.1), (200, 0.1), (50, 10.0), (1000, 100.0)] {
        let entries = json!([
            { "group": "load", "pull": 1, "mass": load },
            { "group": "rope", "pull": 1, "mass": 0.05 / segments as f64 },
        ]);
        let mut client = body(rope(segments, DVec3::X), entries);
        for frame in [10.0, 15.0, 30.0] {
            assert_share(length_of(settled(&mut client, frame).into_iter()), 1.0, 0.005);
        }
        // A pendulum that is let go level is at the bottom after 0.59 s, and nearly as high again after twice that.
        assert!(last(&mut client, 14.5).y < -0.98 && last(&mut client, 28.0).x < -0.85, "{segments} segments");
    }
}

#[test]
fn rigid_cloth_keeps_its_length() {
    for side in [6, 41] {
        let mut client =
            body(sheet(side, 1), json!({ "group": "free", "pull": 1, "mass": 0.2 / (side * side) as f64 }));
        for frame in [12.0, 20.0] {
            assert_share(length_of(settled(&mut client, frame).into_iter().step_by(side)), 1.0, 0.005);
        }
    }
}

#[test]
fn a_spring_has_its_period_however_stiff_it_is_and_whatever_it_hangs_from() {
    for (swing, rigid_links) in [(20.0, 0), (150.0, 0), (330.0, 0), (20.0, 40), (150.0, 40)] {
        let entries = json!([
            { "group": "rope", "density": 0.01, "stretch_stiffness": 1e9, "friction": 0 },
            { "group": "load", "mass": 1, "stretch_stiffness": swing * swing, "friction": 0, "damp": 0 },
        ]);
        // A spring takes the mean of its ends, so the last point of the rigid links gives it nothing.
        let mut mesh = rope(rigid_links + 1, DVec3::NEG_Y);
        let length = 1.0 / (rigid_links + 1) as f64;
        let mut entries = entries;
        entries[1]["stretch_stiffness"] = (swing * swing * length).into();
        if rigid_links > 0 {
            mesh["groups"]["rope"][rigid_links] = 0.into();
            mesh["groups"]["joint"] = json!(Vec::from_iter((0..rigid_links + 2).map(|at| u8::from(at == rigid_links))));
            let joint =
                json!({ "group": "joint", "mass": 1e-4, "stretch_stiffness": swing * swing * length, "damp": 0 });
            entries.as_array_mut().unwrap().push(joint);
        }
        let mut client = body(mesh, entries);
        let sag = G / (swing * swing);
        let heights = Vec::from_iter((0..60).map(|tick| last(&mut client, f64::from(tick) / 5.0).y + 1.0 + sag));
        // Three samples of a sine in a row give its rate.
        let rows = || heights.array_windows();
        let cosine =
            rows().map(|[a, b, c]| (a + c) * b).sum::<f64>() / rows().map(|[_, b, _]| 2.0 * b * b).sum::<f64>();
        assert_share(TAU / (120.0 * cosine.acos()), TAU / swing, 0.03);
    }
}

#[test]
fn hanging_cloth_and_rope_stretch_by_their_formula() {
    let entry = json!({ "group": "free", "density": 0.5, "stretch_stiffness": 100, "friction": 10 });
    for faces in [Faces::Quads, Faces::Triangles, Faces::Irregular] {
        for (columns, rows) in [(3, 6), (7, 41)] {
            let mut client =
                body(strip(columns, rows, 1.0, 1, faces), entry.clone()).after([set("soft.gravity", [0.0, 0.0, G])]);
            let points = settled(&mut client, 36.0);
            assert_share(mean(&points[points.len() - columns..]).z - 1.0, 0.5 * G / 200.0, 0.02);
            assert_share(points[points.len() - 1].x - points[points.len() - columns].x, points[columns - 1].x, 0.005);
        }
    }
    for segments in [4, 300] {
        let mut mesh = rope(segments, DVec3::NEG_Y);
        mesh["groups"]["free"] = json!(Vec::from_iter((0..=segments).map(|at| at.min(1))));
        assert_share(-last(&mut body(mesh, entry.clone()), 36.0).y - 1.0, 0.5 * G / 200.0, 0.01);
    }
}

#[test]
fn a_clamped_strip_and_rod_droop_as_beams_do() {
    let entry =
        json!({ "group": "free", "density": 1, "stretch_stiffness": 1e5, "bend_stiffness": 0.2, "friction": 30 });
    let droop = G * 0.2f64.powi(4) / (8.0 * 0.2);
    for (faces, share) in [(Faces::Quads, 0.03), (Faces::Triangles, 0.03), (Faces::Irregular, 0.15)] {
        for (rows, held) in [(16, 6), (91, 31)] {
            let points = settled(&mut body(strip(5, rows, 0.3, held, faces), entry.clone()), 24.0);
            assert_share(-mean(&points[points.len() - 5..]).y, droop, share);
        }
    }
    for segments in [50, 400] {
        let mut mesh = rope(segments, DVec3::X);
        mesh["groups"]["free"] = json!(Vec::from_iter((0..=segments).map(|at| u8::from(5 * at > 4 * segments))));
        assert_share(-last(&mut body(mesh, entry.clone()), 24.0).y, droop, 0.03);
    }
}

#[test]
fn physical_values_blend_by_weight_and_replace_only_their_own_entrys_springs() {
    let mut mesh = rope(1, DVec3::NEG_Y);
    mesh["groups"]["half"] = json!([0, 0.5]);
    let physical = json!({ "group": "half", "density": 4, "stretch_stiffness": 500, "friction": 20 });
    let springy = json!({ "group": "half", "mass": 1, "pull": 0.75, "friction": 20 });
    let mut client = body(mesh, json!([physical, springy]));
    assert_share(-last(&mut client, 48.0).y - 1.0, (2.0 + 1.0) * G / (500.0 + 300.0), 0.001);
}

#[test]
fn presets_give_what_an_entry_leaves_out_and_stiffer_ones_stand_out_further() {
    let reach = |entry: Json| {
        let mut client = body(strip(3, 17, 0.16, 2, Faces::Quads), entry);
        (last(&mut client, 48.0).z, client.mesh("m")["attributes"].clone())
    };
    let reaches = ["Silk", "Cotton", "Denim", "Leather"]
        .map(|preset| reach(json!({ "group": "free", "preset": preset, "friction": 10 })).0);
    assert!(reaches.is_sorted_by(|a, b| a + 0.005 < *b), "{reaches:?}");
    let (_, blended) = reach(json!({ "preset": "Denim", "density": 3 }));
    let (_, film) = reach(json!({ "preset": "Cotton", "weave": 0 }));
    assert_near!(film["softbody.weave"][0], 0);
    assert_near!([&blended["softbody.density"][0], &blended["softbody.stretch_stiffness"][0]], [3, 1500]);
}

#[test]
fn a_dropped_ball_comes_to_rest_as_high_on_any_mesh() {
    let skin = json!({ "density": 2, "stretch_stiffness": 500, "bend_stiffness": 1e-3, "friction": 4 });
    for entry in [skin, json!({ "preset": "Muscle", "friction": 4 }), json!({ "pull": 1, "push": 1, "friction": 4 })] {
        let [coarse, fine] = [12, 28].map(|segments| {
            let ball = json!({ "radius": 0.25, "segments": segments, "rings": segments / 2, "position": [0, 0.5, 0] });
            let client = Client::new().after([
                add("SoftBody", "soft", "scene", json!({ "settings": entry, "cells": 200 })),
                add("Sphere", "m", "soft", ball),
            ]);
            let mut client = with_collider(client, "Grid", json!({ "size": [9, 9] }));
            let [before, after] = [96.0, 96.2].map(|frame| settled(&mut client, frame));
            assert!(before.iter().zip(&after).all(|(from, to)| from.distance(*to) * 120.0 < 0.02), "{entry}");
            after.iter().fold(0.0, |top: f64, point| top.max(point.y))
        });
        assert_share(coarse, fine, 0.05);
    }
}

#[test]
fn pin_takes_a_group_a_field_or_a_number() {
    let mut mesh = sheet(3, 0);
    mesh["groups"]["edge"] = json!([1, 0.5, 0, 0, 0, 0, 0, 0, 0]);
    let mut client = body(mesh, json!({ "pull": 0, "push": 0, "friction": 8 })).after([set("soft.pin", "edge")]);
    let heights = |client: &mut Client| Vec::from_iter(at(client, 48.0)[..3].iter().map(|point| point.y.max(-1.0)));
    assert_near!(heights(&mut client), [0.0, -G / 400.0, -1.0]);
    assert_near!(heights(&mut client.reopened()), [0.0, -G / 400.0, -1.0]);
    client.run(set("soft.pin", "hem"));
    assert_eq!(client.warnings(), ["soft: there is no vertex group `hem`; the groups are edge, free"]);
    client.run(batch([
        add("Expression", "right", "scene", json!({ "formula": "position.x > 0.4" })),
        wire("right.value", "soft.pin"),
    ]));
    assert_near!(heights(&mut client), [-1, -1, 0]);
    assert_near!(heights(&mut client.reopened()), [-1, -1, 0]);
    client.run(set("right.formula", "1"));
    assert_near!(heights(&mut client), [0, 0, 0]);
    client.run(set("right.formula", "position.x > 4"));
    assert_eq!(client.warnings(), ["soft: `pin` is 0 on all points; a field sees each object in its own space"]);
    client.refused("type", wire("right.vector", "soft.pin"));
    client.assert_sound();
}

#[test]
fn implicit_steps_depend_on_the_time_alone() {
    let cloth = || {
        let client = body(sheet(12, 0), json!({ "pull": 1, "mass": 1e-5, "stiff_quads": true, "shear": 0.01 }));
        with_collider(client, "Sphere", json!({ "radius": 0.2, "position": [0.05, -0.3, 0] }))
            .after([set("soft.self_collision", true)])
    };
    let mut scrubbed = cloth();
    [20.0, 3.0, 17.5, 9.0].into_iter().for_each(|frame| drop(at(&mut scrubbed, frame)));
    assert_eq!(at(&mut scrubbed, 16.6), at(&mut cloth(), 16.6));
}

#[test]
fn a_step_that_cannot_be_solved_warns_from_then_on() {
    let entry =
        json!({ "pull": 1, "push": 1, "stiff_quads": true, "shear": 1, "length": 3, "group": "free", "mass": 1e-6 });
    let mut client = body(sheet(30, 1), entry).after([set("soft.start_frame", 5)]);
    assert!(at(&mut client, 7.0).iter().all(|point| point.length() < 20.0));
    assert_has(&client.warnings().concat(), "did not converge, the first in frame 6");
    at(&mut client, 5.0);
    assert_eq!(client.warnings(), [""; 0]);
}

#[test]
fn faces_that_are_doubled_or_have_no_area_change_nothing() {
    let entry = json!({ "group": "free", "preset": "Leather", "friction": 10 });
    let single = strip(3, 9, 0.08, 2, Faces::Triangles);
    let mut doubled = single.clone();
    let both_sides = |face: &Json| [face.clone(), json!([face[2], face[1], face[0]])];
    doubled["faces"] = single["faces"].as_array().unwrap().iter().flat_map(both_sides).collect();
    assert_eq!(last(&mut body(single, entry.clone()), 12.0), last(&mut body(doubled, entry.clone()), 12.0));

    let sliver = json!({
        "positions": [[0, 0, 0], [1, 0, 0], [0, -1, 0], [0.5, 0, 0]],
        "faces": [[0, 3, 1], [0, 1, 2]],
        "groups": { "free": [0, 0, 1, 1] },
    });
    assert!(last(&mut body(sliver, entry), 24.0).y > -0.05);
}

#[test]
fn a_load_that_snaps_its_rope_taut_comes_back_no_higher() {
    for segments in [20, 400] {
        let entries = json!([
            { "group": "load", "pull": 1, "push": 0, "mass": 5, "friction": 0 },
            { "group": "rope", "pull": 1, "push": 0, "mass": 1e-5, "friction": 0, "length": 1.5, "damp": 0 },
        ]);
        let mut client = body(rope(segments, DVec3::NEG_Y), entries);
        assert!((6..40).all(|frame| last(&mut client, frame.into()).y < -1.0), "{segments} segments");
    }
}

#[test]
fn rigid_cloth_holds_in_a_gale() {
    let entry = json!({ "group": "free", "pull": 1, "mass": 1e-6, "aero_factor": 1 });
    let mut client = body(sheet(12, 1), entry).after([set("soft.wind", [0, 0, 30])]);
    assert_share(length_of(at(&mut client, 6.0).into_iter().step_by(12)), 1.0, 0.02);
}
