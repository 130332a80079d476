//! Apply keeps the other frames where it can, and names each node for which it cannot.

use crate::support::*;
use serde_json::{Value as Json, json};

const FRAMES: [f64; 5] = [0.0, 2.5, 7.0, 10.0, 60.0];

fn keyed(port: &str, start: Json, end: Json) -> Json {
    batch([key(port, 0, start), key(port, 10, end)])
}

fn moving(node: &str) -> Json {
    keyed(&format!("{node}.position"), json!([2, 0, 0]), json!([6, 1, 0]))
}

fn film(client: &mut Client) -> Vec<f64> {
    let now = client.scene.frame();
    let mut drawn = Vec::new();
    for frame in FRAMES {
        client.scene.seek(frame).unwrap();
        drawn.extend(numbers(&client.mesh("scene")["positions"]));
    }
    client.scene.seek(now).unwrap();
    drawn
}

#[track_caller]
fn assert_keeps_every_frame(client: &mut Client, modifier: &str) -> Json {
    let before = film(client);
    let reply = client.run(apply(modifier));
    assert_eq!(reply["warnings"], json!([]));
    assert_picture_within(&film(client), &before, 1e-6);
    assert_picture_within(&film(&mut client.reopened()), &before, 1e-6);
    client.assert_sound();
    reply
}

#[track_caller]
fn warnings_of(client: &mut Client, modifier: &str) -> Vec<String> {
    serde_json::from_value(client.apply_lawfully(modifier)["warnings"].take()).unwrap()
}

#[test]
fn a_reference_goes_on_following_what_it_read() {
    for (modifier, mover) in [("Transform", "a"), ("Transform", "r"), ("Slide", "a"), ("Slide", "r")] {
        let mut client = Client::with(&format!(
            r#"
            {modifier} m
                Box a {{"position": [0, 1, 0]}}
            Reference r {{"rotation": [0, 30, 0]}}
                Sphere held
            m.geometry -> r.source"#
        ));
        client.run(set(if modifier == "Slide" { "m.by" } else { "m.rotation" }, json!([0, 0, 90])));
        client.run(keyed(&format!("{mover}.rotation"), json!([0, 0, 0]), json!([40, 0, 70])));
        client.run(moving(mover));
        assert_keeps_every_frame(&mut client, "m");
        assert_eq!(
            (client.source("r.source").unwrap(), client.get("r.keep_placement")),
            ("a.geometry".into(), json!(true))
        );
    }
}

#[test]
fn a_wire_from_a_matrix_goes_on_following_the_holder() {
    for output in ["world", "handle"] {
        let mut client = Client::with(&format!(
            r#"
            Group cart
                Transform m {{"rotation": [0, 0, 40], "pivot": [1, 2, 3]}}
                    Box a
            Sphere marker
            m.{output} -> marker.offset"#
        ));
        client.run(moving("cart"));
        assert_keeps_every_frame(&mut client, "m");
        assert_eq!(client.source("marker.offset").unwrap(), format!("m_{output}.world"));
    }
}

#[test]
fn motion_that_the_modifier_has_no_part_in_is_kept_without_a_word() {
    for outline in [
        "Slide m\n Box mover\n Box still",
        "Join m\n Group mover\n  Box a\n  Box b {\"position\": 2}",
        "Transform m {\"pivot_mode\": \"ObjectCenter\", \"position\": 1}\n Box mover\n Box still",
    ] {
        assert_keeps_every_frame(&mut Client::with(outline).after([moving("mover")]), "m");
    }
}

#[test]
fn each_node_that_freezes_is_named() {
    let cases: [(&str, Json, &[&str]); 10] = [
        ("Transform m\n Box a", keyed("m.rotation", json!(0), json!([0, 90, 0])), &["a"]),
        ("Twist m\n Sphere a", keyed("m.angle", json!(0), json!(5)), &["a"]),
        ("Transform m\n Box a\n Camera b", moving("m"), &["a", "b"]),
        ("Join m\n Box a\n Box b\n Box still", moving("b"), &["a", "b"]),
        ("Slide m\n Box a\n Box still", keyed("a.size", json!(1), json!(2)), &["a"]),
        ("Slide m\n Box a\nReference b\nm.geometry -> b.source", keyed("m.times", json!(1), json!(2)), &["a", "b"]),
        ("Slide m\n Box a", keyed("m.enabled", json!(false), json!(true)), &["a"]),
        ("SoftBody m\n Box a\nBox still", moving("still"), &["a", "m"]),
        ("Transform m {\"visible\": false}\n Box a", moving("m"), &["a"]),
        ("Transform m {\"pivot_mode\": \"ObjectCenter\", \"rotation\": 90}\n Box a\n Box b", moving("b"), &["a", "b"]),
    ];
    for (outline, motion, frozen) in cases {
        let warnings = warnings_of(&mut Client::with(outline).after([motion]), "m");
        let mut named = Vec::from_iter(warnings.iter().filter_map(|warning| warning.split('`').nth(1)));
        named.sort_unstable();
        assert_eq!(named, frozen, "{outline}");
    }
}

#[test]
fn keys_are_compared_wherever_they_lie_and_the_cause_is_named() {
    for frames in [[200.0, 201.0, 5000.0], [76.0, 76.25, 76.5], [-302.0, -301.0, -300.0]] {
        let keys = frames.into_iter().zip([0, 1, 0]).map(|(frame, x)| key("m.by", frame, json!([x, 0, 0])));
        let expected = [
            "the animation of m.by is baked as it is at frame 0".into(),
            format!("`a` loses some of its animation: frame {} is no longer as it was", frames[1]),
        ];
        assert_eq!(warnings_of(&mut Client::with("Slide m\n Box a").after(keys), "m"), expected);
    }
}

#[test]
fn a_single_odd_frame_of_a_formula_is_found() {
    let outline = "Transform m\n Box a\nExpression odd {\"formula\": \"frame == 77\"}\nodd.value -> m.position";
    assert_has(&warnings_of(&mut Client::with(outline), "m").concat(), "frame 77 is no longer");
}

#[test]
fn an_instance_whose_argument_is_keyed_is_named() {
    let outline = r#"
        Module part
            Parameter lift
            Transform m
                Box a
        Instance one
        lift.value -> m.position
        part.object -> one.module"#;
    let mut client = Client::with(outline).after([keyed("one.lift", json!(0), json!(3))]);
    assert_has(&warnings_of(&mut client, "m").concat(), "`one`");
}

/// A limb with stored normals, bent by keys, and beneath a modifier `m`. The current frame is posed.
fn limb_beneath(kind: &str, inputs: Json) -> Client {
    let mut client = Client::with(&format!(
        r#"
        {kind} m {inputs}
            Skin rig {{"position": [3, 0, 0]}}
                Bone upper
                    Bone lower {{"position": [0, 1, 0]}}
                Normals shaded
                    Sweep tube {{"radius": 0.2}}
                        CurveLine flesh {{"end": [0, 2, 0], "segments": 20}}"#
    ));
    client.run(invoke("rig", "bind", json!({})));
    client.run(keyed("lower.rotation", json!([0, 0, 0]), json!([0, 20, 80])));
    client.scene.seek(7.0).unwrap();
    client
}

#[test]
fn a_modifier_above_a_moving_skin_is_baked_through_it() {
    for blending in ["Linear", "DualQuaternion"] {
        let mut client = limb_beneath("Paint", json!({})).after([set("rig.blending", blending)]);
        let normals = |client: &mut Client| client.mesh("flesh")["corner_attributes"]["normal"].clone();
        let before = normals(&mut client);
        assert_eq!(assert_keeps_every_frame(&mut client, "m")["applied"], json!(["m", "shaded", "tube"]));
        assert_eq!(client.held("rig"), ["upper", "flesh"]);
        assert_within(&normals(&mut client), before, 1e-5);
    }
}

#[test]
fn parts_of_one_skin_are_joined_and_go_on_moving() {
    let mut client =
        limb_beneath("Join", json!({})).after([add("Sphere", "cuff", "rig", json!({ "position": [0, 2, 0] }))]);
    assert_keeps_every_frame(&mut client, "m");
    assert_eq!(client.held("rig"), ["upper", "flesh"]);
}

#[test]
fn what_does_not_commute_with_the_skin_says_how_far_it_is_off() {
    let mut client = limb_beneath("Subdivide", json!({}));
    let (before, picture) = (film(&mut client), client.drawn());
    let warning = client.run(apply("m"))["warnings"][0].as_str().unwrap().to_owned();
    assert_picture_within(&client.drawn(), &picture, 1e-6);
    let after = film(&mut client);
    let apart = |(a, b): (&[f64], &[f64])| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    let distance = before.chunks(3).zip(after.chunks(3)).map(apart).fold(0.0, f64::max);
    let told: f64 = warning.rsplit(' ').nth(1).unwrap().parse().unwrap();
    assert_has(&warning, "`flesh` goes on moving");
    assert!(distance < 0.02 && (told / distance - 1.0).abs() < 0.1, "{distance}: {warning}");
}

#[test]
fn a_morph_that_is_keyed_stays_too() {
    let outline = r#"
        Subdivide m
            Morph face
                StoreAttribute smile {"name": "smile", "type": "Vec3"}
                    Sphere head {"segments": 6, "rings": 4}
        Position place
        MorphTarget target {"name": "smile"}
        place.position -> smile.value
        target.target -> face.targets"#;
    let mut client = Client::with(outline).after([keyed("target.weight", json!(0.3), json!(1))]);
    assert_eq!(assert_keeps_every_frame(&mut client, "m")["applied"], json!(["m", "smile"]));
}

#[test]
fn a_skin_that_cannot_carry_the_result_is_applied_with_it() {
    let collapsed = limb_beneath("Subdivide", json!({})).after([set("lower.scale", [1, 1, 0])]);
    for mut client in [limb_beneath("Array", json!({ "count": 3 })), limb_beneath("Mirror", json!({})), collapsed] {
        let reply = client.apply_lawfully("m");
        assert_eq!(reply["applied"][1], "rig");
        assert_has(&reply["warnings"].to_string(), "`flesh` loses some of its animation");
    }
}

#[test]
fn what_has_failed_behind_a_wire_or_in_a_repeat_is_not_baked() {
    let failing = r#"Slide broken {"mood": "Fail"}"#;
    let behind_wire = format!("Slide m\n Reference r\n{failing}\n Sphere s\nbroken.geometry -> r.source");
    let in_repeat = format!(
        r#"
        Module step
            Parameter in {{"type": "Geometry"}}
            {failing}
                Reference given
            Output out {{"type": "Geometry"}}
        Repeat m {{"count": 3}}
            Sphere s
        in.value -> given.source
        broken.geometry -> out.value
        step.object -> m.module"#
    );
    let as_input = |kind: &str, input: &str| {
        format!("{kind} m\n Box a\nExpression broken {{\"formula\": \"1 / 0\"}}\nbroken.value -> m.{input}")
    };
    for outline in [behind_wire, in_repeat, as_input("Slide", "times"), as_input("Transform", "position")] {
        for cache_bytes in [0, 1 << 30] {
            let mut client = Client::with(&outline);
            client.scene.set_cache_bytes(cache_bytes);
            assert_has(&client.refused("refused", apply("m")), "`broken` failed");
        }
    }
}

#[test]
fn the_command_line_prints_what_froze() {
    let mut client = Client::with("Transform m\n Box a").after([moving("m")]);
    client.export("in.ron");
    let (status, _, printed) = crate::command_line::nestwire(&client, "apply in.ron m -o out.ron");
    assert_eq!(status, 0);
    assert_has(&printed, "warning: in.ron: `a` loses some of its animation");
}

/// A Clip that rests, and a Track that moves that input only in the clip "hop".
fn resting_track(port: &str, output: &str) -> Json {
    let curve = json!({ "clip": "hop", "times": [0, 1], "values": [0, 0, 0, 40, 20, 70] });
    let clips = json!([{ "name": "idle", "duration": 1 }, { "name": "hop", "duration": 1 }]);
    batch([
        add("Clip", "clips", "scene", json!({ "clips": clips })),
        add("Track", "track", "scene", json!({ "curves": [curve] })),
        wire("clips.name", "track.clip"),
        wire("clips.seconds", "track.seconds"),
        wire(&format!("track.{output}"), port),
    ])
}

#[test]
fn clips_that_do_not_play_count_too() {
    let mut joined = Client::with("Join m\n Box a\n Box b").after([resting_track("b.position", "vector")]);
    let warnings = warnings_of(&mut joined, "m").concat();
    assert_has(&warnings, r#"`a` loses some of its animation: frame 1 of the clip "hop""#);
    assert_has(&warnings, "`b` loses its own animation");

    for (kind, is_exact) in [("Subdivide", false), ("Paint", true)] {
        let mut client = limb_beneath(kind, json!({})).after([resting_track("lower.rotation", "vector")]);
        let reply = client.run(apply("m"));
        assert_eq!(reply["applied"], json!(["m", "shaded", "tube"]));
        assert_eq!(reply["warnings"].to_string().contains("hop"), !is_exact, "{reply}");
    }
}

#[test]
fn a_colour_that_stops_changing_is_named() {
    let outline = r#"
        Paint m
            Box a
        Sphere lamp {"position": [2, 0, 0]}
        Proximity near
        lamp.geometry -> near.target
        near.distance -> m.by"#;
    assert_has(&warnings_of(&mut Client::with(outline).after([moving("a")]), "m").concat(), "`a`");
}

#[test]
fn a_simulation_elsewhere_hides_nothing() {
    let outline = r#"
        Transform m {"pivot_mode": "ObjectCenter", "rotation": 90}
            Box a
            Box b
        SoftBody soft
            Box jelly"#;
    let late = [key("b.position", 500, json!(0)), key("b.position", 600, json!(3))];
    assert_eq!(warnings_of(&mut Client::with(outline).after(late), "m").len(), 2);
}
