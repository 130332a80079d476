//! Soft bodies against the formulas in the manual.

use crate::skinning::sleeve;
use crate::soft_collisions::with_collider;
use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::{Value as Json, json};
use std::f64::consts::TAU;

pub const G: f64 = 9.81;

pub fn body(mesh: Json, settings: Json) -> Client {
    Client::new().after([
        add("SoftBody", "soft", "scene", json!({ "settings": settings })),
        add("Mesh", "m", "soft", json!({ "mesh": mesh })),
    ])
}

pub fn weightless(client: Client) -> Client {
    client.after([set("soft.gravity", 0)])
}

/// Links of 0.1 m that run that way from the origin. The group `free` has all points but the first.
fn chain(links: usize, way: DVec3) -> Json {
    let (points, free): (Vec<_>, Vec<_>) =
        (0..=links).map(|at| ((way * 0.1 * at as f64).to_array(), at.min(1))).unzip();
    json!({ "positions": points, "lines": [Vec::from_iter(0..=links)], "groups": { "free": free } })
}

/// A square metre in XZ. The group `free` has all but its first rows.
pub fn sheet(side: usize, fixed_rows: usize) -> Json {
    let at = |index: usize| {
        [(index % side) as f64 / (side - 1) as f64 - 0.5, 0.0, (index / side) as f64 / (side - 1) as f64 - 0.5]
    };
    let faces = (0..side * (side - 1))
        .filter(|index| index % side < side - 1)
        .map(|index| [index, index + side, index + side + 1, index + 1]);
    let free = Vec::from_iter((0..side * side).map(|index| u8::from(index >= fixed_rows * side)));
    json!({ "positions": Vec::from_iter((0..side * side).map(at)), "faces": Vec::from_iter(faces), "groups": { "free": free } })
}

pub fn at(client: &mut Client, frame: f64) -> Vec<DVec3> {
    client.scene.seek(frame).unwrap();
    assert_eq!(client.errors(), [""; 0]);
    client.points("m")
}

pub fn last(client: &mut Client, frame: f64) -> DVec3 {
    at(client, frame).pop().unwrap()
}

pub fn mean(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

#[track_caller]
pub fn assert_share(got: f64, wanted: f64, share: f64) {
    assert!((got - wanted).abs() <= share * wanted.abs(), "{got} is not {wanted}");
}

pub fn dot(settings: Json) -> Client {
    body(json!({ "positions": [[0, 0, 0]] }), settings)
}

#[test]
fn a_fall_follows_gravity_friction_and_its_own_time() {
    for frame in [1.0, 24.0, 240.0] {
        assert_share(last(&mut dot(json!({ "friction": 0 })), frame).y, -G / 2.0 * (frame / 24.0f64).powi(2), 1e-4);
    }
    assert_share(last(&mut dot(json!({ "friction": 0, "speed": 0.5 })), 24.0).y, -G / 8.0, 1e-4);
    assert_share(
        last(&mut dot(json!({ "friction": 2 })), 48.0).y,
        -G / 2.0 * (2.0 - (1.0 - (-4.0f64).exp()) / 2.0),
        0.01,
    );
    let mut late = dot(json!({ "friction": 0 })).after([set("soft.start_frame", 10), set("soft.end_frame", 34)]);
    assert_near!([5.0, 34.0, 99.0].map(|frame| last(&mut late, frame).y), [0, -G / 2.0, -G / 2.0]);
}

#[test]
fn a_hanging_chain_stretches_and_a_standing_one_shrinks_as_its_springs_say() {
    for (mass, pull) in [(0.01, 0.9), (0.01, 0.5), (0.01, 0.2), (0.1, 0.9), (1.0, 0.99), (0.001, 0.1)] {
        let mut client =
            body(chain(10, DVec3::NEG_Y), json!({ "group": "free", "mass": mass, "pull": pull, "friction": 8 }));
        assert_share(-last(&mut client, 120.0).y - 1.0, 55.0 * mass * G * (1.0 - pull) / (100.0 * pull), 0.05);
    }
    let mut standing = body(chain(1, DVec3::Y), json!({ "group": "free", "push": 0.2, "friction": 8 }));
    assert_share(0.1 - last(&mut standing, 48.0).y, 0.01 * G / 25.0, 0.01);
    let mut longer = weightless(body(chain(3, DVec3::X), json!({ "group": "free", "length": 1.5, "friction": 8 })));
    assert_share(last(&mut longer, 96.0).x, 0.45, 0.01);
}

/// The period and the decay of each swing of the last point about a height, from its first peaks.
fn swing(client: &mut Client, about: f64, frames: f64) -> (f64, f64) {
    let heights = Vec::from_iter((0..(frames * 5.0) as u32).map(|tick| last(client, f64::from(tick) / 5.0).y - about));
    let peaks = Vec::from_iter(
        (1..heights.len() - 1).filter(|&at| heights[at] > heights[at - 1] && heights[at] >= heights[at + 1]).take(3),
    );
    (peaks[2] as f64 / 120.0 / 3.0, (heights[peaks[2]] / heights[0]).cbrt())
}

#[test]
fn springs_and_goals_swing_with_their_periods_and_their_damping() {
    let spring = |damp| {
        body(chain(1, DVec3::NEG_Y), json!({ "group": "free", "mass": 1, "pull": 0.5, "friction": 0, "damp": damp }))
    };
    let (period, kept) = swing(&mut spring(0.0), -0.1 - G / 100.0, 50.0);
    assert_share(period, TAU / 10.0, 0.01);
    assert!((0.9..=1.0).contains(&kept), "{kept}");
    assert_share(swing(&mut spring(0.1), -0.1 - G / 100.0, 50.0).1, (-TAU * 0.1).exp(), 0.1);
    let (period, kept) = swing(&mut dot(json!({ "goal": 0.5, "friction": 0, "goal_damping": 0.05 })), -G / 400.0, 30.0);
    assert_share(period, TAU / 20.0, 0.02);
    assert_share(kept, (-TAU * 0.05).exp(), 0.15);
    let sag = |settings: Json| last(&mut dot(settings), 96.0).y;
    assert_share(sag(json!({ "goal": 0.5, "goal_stiffness": 0.2 })), -G / 100.0, 0.01);
    assert_share(sag(json!({ "goal": 0.5, "goal_min": 0.6, "goal_max": 1 })), -G / 1600.0, 0.01);
    assert_share(sag(json!({ "goal": 1, "goal_max": 0.5 })), -G / 400.0, 0.01);
    assert_eq!(sag(json!({ "goal": 1 })), 0.0);
}

#[test]
fn a_plastic_spring_creeps_a_stiff_sheet_stands_out_and_stiff_quads_keep_square() {
    let mut creeping = body(
        chain(1, DVec3::NEG_Y),
        json!({ "group": "free", "mass": 0.1, "pull": 0.5, "plastic": 2, "damp": 0.02, "friction": 6 }),
    );
    assert_share(last(&mut creeping, 48.0).y - last(&mut creeping, 24.0).y, -2.0 * 0.1 * G / 100.0, 0.1);
    let droop = |bending: f64| {
        last(&mut body(sheet(6, 2), json!({ "group": "free", "bending": bending, "friction": 6 })), 96.0).y
    };
    assert!(droop(0.0) < -0.75 && droop(0.9) > -0.2, "{} {}", droop(0.0), droop(0.9));
    let lean = |stiff_quads: bool, shear: f64| {
        let settings =
            json!({ "group": "free", "stiff_quads": stiff_quads, "shear": shear, "friction": 6, "push": 0.9 });
        last(&mut body(sheet(2, 1), settings).after([set("soft.gravity", [-G, 0.0, 0.0])]), 96.0).x - 0.5
    };
    assert!(lean(false, 0.5) < -0.9);
    assert_share(lean(true, 0.1), -2.0 * 0.01 * G / (100.0 / 9.0), 0.1);
}

#[test]
fn the_air_drags_along_the_flow_or_presses_on_the_face() {
    let falling = |aero: &str, tilt: f64| {
        let mut client = body(
            sheet(2, 0),
            json!({ "friction": 0, "aero": aero, "aero_factor": 2, "stiff_quads": true, "mass": 0.25 }),
        )
        .after([set("m.rotation", [0.0, 0.0, tilt])]);
        (mean(&at(&mut client, 49.0)) - mean(&at(&mut client, 48.0))) * 24.0
    };
    assert_share(falling("Simple", 0.0).y, -(G / 1.2).sqrt(), 0.03);
    assert!(falling("Simple", 30.0).x.abs() < 0.01 && falling("Lift", 30.0).x < -1.0);
    let mut blown =
        weightless(body(sheet(2, 0), json!({ "friction": 0, "aero_factor": 1 }))).after([set("soft.wind", [3, 0, 0])]);
    assert_share((last(&mut blown, 96.0).x - last(&mut blown, 72.0).x).abs(), 3.0, 0.02);
    assert_has(
        &body(sheet(2, 0), json!({})).after([set("soft.wind", 1)]).warnings().concat(),
        "until an entry has an `aero_factor`",
    );
}

#[test]
fn settings_blend_by_weight_and_force_crosses_a_seam_and_a_glued_point() {
    let mut mesh = sheet(2, 0);
    mesh["groups"] = json!({ "a": [1, 0.5, 0.25, 0], "b": [0, 0.5, 0.5, 0] });
    let mut client = body(
        mesh,
        json!([{ "group": "a", "mass": 2, "aero": "Lift" }, { "group": "b", "mass": 8, "invert": true }, { "group": "c" }]),
    );
    assert_near!(client.mesh("m")["attributes"]["softbody.mass"], [5, 5, 6, 8]);
    assert_near!(client.mesh("m")["attributes"]["softbody.aero"], [0.5, 0.5, 1.0 / 3.0, 0]);
    assert_eq!(client.warnings(), ["soft: there is no vertex group `c`; the groups are a, b"]);
    assert_has(&client.refused("refused", set("soft.settings", json!({ "mass": 0 }))), "`mass` must be at least");
    assert_has(&client.after([set("m.scale", [1, 0, 1])]).warnings().concat(), "a scale of zero");
    let entries = json!([{ "group": "free", "mass": 0.1, "pull": 0.5, "friction": 8 }, { "group": "load", "mass": 0.3, "pull": 0.75, "friction": 8 }]);
    let load = json!({ "positions": [[0, 0, 0], [0, -0.1, 0]], "lines": [[0, 1]], "groups": { "free": [1, 0], "load": [0, 1] } });
    let mut glued = body(chain(1, DVec3::NEG_Y), entries).after([add(
        "Mesh",
        "load",
        "soft",
        json!({ "mesh": load, "position": [0, -0.1, 0] }),
    )]);
    let seam = last(&mut glued, 120.0).y;
    assert_share(-seam - 0.1, 0.4 * G / 100.0, 0.02);
    assert_share(seam - glued.points("load")[1].y - 0.1, 0.3 * G / (100.0 * 0.625 / 0.375), 0.03);
}

#[test]
fn a_free_body_keeps_its_momentum_and_a_swinging_one_gains_no_energy() {
    let settings = json!({ "friction": 0, "damp": 0, "length": 1.3, "bending": 0.3, "stiff_quads": true });
    let mut twitching = weightless(Client::with(&format!(
        "SoftBody soft {}\n Cone m {{\"segments\": 5}}",
        json!({ "settings": settings, "self_collision": true })
    )));
    let start = at(&mut twitching, 0.0);
    assert!(
        mean(&at(&mut twitching, 48.0)).distance(mean(&start)) < 1e-6
            && at(&mut twitching, 48.0)[0].distance(start[0]) > 0.01
    );
    for (mass, pull) in [(1.0, 0.9), (0.01, 0.5), (0.01, 0.9), (1e-5, 0.999)] {
        let mut cloth =
            body(sheet(8, 1), json!({ "group": "free", "friction": 0, "damp": 0, "mass": mass, "pull": pull }));
        for frame in (1..20).map(|step| f64::from(step) * 11.0) {
            let [before, now, after] = [-0.2, 0.0, 0.2].map(|ahead| at(&mut cloth, frame + ahead));
            let energy: f64 =
                (0..now.len()).map(|at| (before[at].distance(after[at]) * 60.0).powi(2) / 2.0 + G * now[at].y).sum();
            assert!(energy < 0.0, "{energy} J/kg at frame {frame} with a mass of {mass}");
        }
    }
}

#[test]
fn no_value_in_range_blows_up() {
    let mut chance = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let mut pick = |values: &[f64]| *chance.choice(values).unwrap();
        let mut entry = |invert: bool| {
            let mut entry = json!({ "group": "half", "invert": invert, "mass": pick(&[1e-9, 1e-3, 50.0]), "speed": pick(&[0.1, 1.0, 1.0, 3.0]), "length": pick(&[0.0, 1.0, 1.0, 2.0]), "stiff_quads": true });
            ["pull", "push", "bending", "shear", "goal_stiffness"]
                .into_iter()
                .for_each(|name| entry[name] = pick(&[0.0, 0.5, 0.999, 1.0]).into());
            ["damp", "friction", "plastic", "aero_factor", "goal_damping"]
                .into_iter()
                .for_each(|name| entry[name] = pick(&[0.0, 0.0, 1.0, 1e9]).into());
            entry
        };
        let settings = json!([entry(false), entry(true)]);
        let object = chance
            .choice([
                "Grid m {\"columns\": 9, \"rows\": 9}",
                "Sphere m {\"segments\": 8, \"rings\": 6}",
                "Cage m {\"layers\": 4}",
            ])
            .unwrap();
        let outline = format!(
            "SoftBody soft {}\n VertexGroup g {{\"name\": \"half\"}}\n  {object}\nRandom r {{\"min\": -1, \"max\": 2}}\nr.value -> g.weight",
            json!({ "settings": settings })
        );
        let reach =
            at(&mut Client::with(&outline), 24.0).iter().fold(0.0, |reach: f64, point| reach.max(point.length()));
        assert!(reach < 9.0 * G / 2.0 + 100.0, "{reach} m: {outline}");
    }
}

#[test]
fn a_closed_body_keeps_its_volume_on_the_floor_and_swells_under_pressure() {
    let outline = "SoftBody soft {\"settings\": {\"pull\": 0.3, \"push\": 0.1}}\n Sphere m {\"segments\": 12, \"rings\": 8}\nGrid floor {\"size\": [20, 20], \"position\": [0, -2, 0], \"visible\": false}\nfloor.object -> soft.colliders";
    let mut ball = Client::with(outline);
    let full = numbers(&ball.area_and_volume())[1];
    let mut volume = |pressure: f64| {
        ball.run(set("soft.pressure", pressure));
        assert!(at(&mut ball, 72.0).iter().all(|point| point.y > -2.0));
        numbers(&ball.area_and_volume())[1] / full
    };
    assert_share(volume(1.0), 1.0, 0.02);
    assert_share(volume(1.5), 1.5, 0.02);
    assert!(volume(0.0) < 0.5);
}

#[test]
fn stressed_cloth_neither_spins_nor_buzzes() {
    let fastest = |client: &mut Client| {
        let [before, after] = [360.0, 360.2].map(|frame| at(client, frame));
        before.iter().zip(after).map(|(from, to)| from.distance(to) * 120.0).fold(0.0, f64::max)
    };
    let mut curved = sheet(8, 0);
    for point in curved["positions"].as_array_mut().unwrap() {
        point[1] = (0.3 * numbers(point)[0].powi(2) + 0.2 * (5.0 * numbers(point)[2]).sin()).into();
    }
    let stressed = json!({ "length": 0.8, "mass": 1e-4, "bending": 0.5, "stiff_quads": true });
    assert!(fastest(&mut weightless(body(curved, stressed))) < 0.02);
    let mut hung = sheet(12, 0);
    [0, 11].into_iter().for_each(|corner| hung["groups"]["free"][corner] = 0.into());
    let slack = json!({ "group": "free", "pull": 0.999, "push": 0.1, "mass": 0.001, "damp": 0, "friction": 2 });
    assert!(fastest(&mut body(hung, slack)) < 1e-3);
}

#[test]
fn a_bend_is_as_stiff_as_its_formula() {
    let mut line = chain(2, DVec3::X);
    line["groups"]["free"][2] = 0.into();
    for bending in [0.5, 0.99] {
        let settings = json!({ "group": "free", "pull": 0, "push": 0, "bending": bending, "friction": 8 });
        assert_share(
            -at(&mut body(line.clone(), settings), 72.0)[1].y,
            0.01 * G * (1.0 - bending) / (100.0 * bending),
            0.01,
        );
    }
}

#[test]
fn the_state_depends_on_the_time_alone() {
    let cloth = || {
        with_collider(
            body(sheet(6, 1), json!({ "group": "free" })),
            "Sphere",
            json!({ "radius": 0.3, "position": [0, -0.5, 0] }),
        )
    };
    let second = at(&mut cloth(), 24.0);
    let between = at(&mut cloth(), 10.37);
    for fps in [30.0, 60.0] {
        assert_eq!(at(&mut cloth().after([set("scene.fps", fps)]), fps), second);
    }
    let mut scrubbed = cloth().after([set("soft.cache", 0.02)]);
    [40.0, 3.0, 17.5].into_iter().for_each(|frame| drop(at(&mut scrubbed, frame)));
    assert_eq!((at(&mut scrubbed, 24.0), at(&mut scrubbed, 10.37)), (second.clone(), between));
    scrubbed.run(batch([
        add("Box", "other", "scene", json!({})),
        set("m.material", [1, 0, 0]),
        set("scene.last_frame", 50),
    ]));
    assert_eq!((at(&mut scrubbed, 24.0), scrubbed.scene.cached_frames()), (second.clone(), vec![[0.0, 40.0]]));
    for frame in [0, 9] {
        scrubbed.run(invoke("wall", "key", json!({ "input": "position", "frame": frame })));
        at(&mut scrubbed, 24.0);
    }
    scrubbed.run(invoke("wall", "key", json!({ "input": "position", "frame": 4, "value": [0, -0.3, 0] })));
    assert!(at(&mut scrubbed, 24.0) != second, "a key in the past counts, although the present is as it was");
    scrubbed.assert_sound();
}

#[test]
fn a_long_run_is_cancelled_and_goes_on_from_where_it_was() {
    let mut client = body(sheet(12, 1), json!({ "group": "free" }));
    client.scene.seek(1e4).unwrap();
    client.cancel_after(20);
    assert_eq!(at(&mut client, 3.0), at(&mut client.reopened(), 3.0));
}

#[test]
fn flesh_lags_behind_its_bones_is_frozen_by_apply_and_goes_into_gltf() {
    let mut client = sleeve().after([(0, 0), (4, 60)].map(|(frame, angle)| {
        invoke("upper", "key", json!({ "input": "rotation", "frame": frame, "value": [0, 0, angle] }))
    }));
    let settings = json!({ "goal": 0.4, "pull": 0.02, "push": 0.02 });
    client.run(batch([
        add("Triangulate", "above", "scene", json!({})),
        add("SoftBody", "soft", "above", json!({ "settings": settings, "gravity": 0 })),
        wire("rig.object", "soft.Input0"),
        set("scene.last_frame", 12),
    ]));
    let lag = |client: &mut Client, frame: f64| {
        client.scene.seek(frame).unwrap();
        client.points("flesh")[335].distance(nestwire::skinned_point(&mut client.scene, "flesh", 335).unwrap())
    };
    assert!(lag(&mut client, 5.0) > 0.05 && lag(&mut client, 90.0) < 1e-3);
    let gltf = client.gltf_json("soft.gltf");
    let mut exported = client.through("soft.glb");
    assert!(gltf["skins"].is_null() && gltf["animations"].as_array().unwrap().len() == 1);
    for frame in [0.0, 3.0, 7.0, 12.0] {
        [&mut client, &mut exported].into_iter().for_each(|client| client.scene.seek(frame).unwrap());
        let [written, drawn] = [&mut exported, &mut client].map(|client| client.points("scene"));
        for (points, others) in [(&written, &drawn), (&drawn, &written)] {
            assert!(points.iter().all(|point| others.iter().any(|other| other.distance(*point) < 1e-5)));
        }
    }
    client.run(set("soft.settings", json!({ "goal": 1 })));
    assert_has(&client.refused("refused", apply("rig")), "what `soft` is fed at earlier frames");
    client.call("undo", json!({}));
    client.apply_lawfully("soft");
}

#[test]
fn what_stands_still_in_or_around_a_body_can_be_applied() {
    let outline = r#"
        Transform around {"rotation": [0, 30, 0], "position": [1, 2, 3]}
          SoftBody soft {"settings": {"goal": 0.2}}
            Twist within {"angle": 20}
              Box m"#;
    for modifier in ["around", "within"] {
        let mut client = Client::with(outline);
        client.scene.seek(9.0).unwrap();
        client.apply_lawfully(modifier);
    }
}

#[test]
fn a_large_light_and_stiff_sheet_hangs_in_one_piece_on_any_number_of_threads() {
    let mut client =
        body(sheet(50, 1), json!({ "group": "free", "mass": 4e-6, "pull": 0.999, "push": 0.999, "stiff_quads": true }));
    assert!(at(&mut client, 12.0).iter().all(|point| point.length() < 1.8) && last(&mut client, 12.0).y < -0.5);
    client.export("in.ron");
    let [one, three] = [1, 3].map(|threads| {
        crate::command_line::nestwire(
            &client,
            &format!("eval in.ron --frame 2 --get soft.geometry --threads {threads}"),
        )
    });
    assert!(one == three && one.0 == 0);
}
