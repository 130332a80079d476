//! Keys, formulas, look-at, and motion in files.

use crate::command_line::nestwire;
use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use nestwire::glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use serde_json::{Value as Json, json};

fn key(port: &str, frame: f64, value: impl Into<Json>, interpolation: &str) -> Json {
    let (node, input) = port.split_once('.').unwrap();
    let args = json!({ "input": input, "frame": frame, "value": value.into(), "interpolation": interpolation });
    command("invoke", json!({ "node": node, "action": "key", "args": args }))
}

fn over_time(client: &mut Client, port: &str, frames: &[f64]) -> Json {
    frames.iter().map(|&frame| (client.scene.seek(frame).unwrap(), client.get(port)).1).collect()
}

#[test]
fn keys_step_glide_and_ease_and_hold_their_ends() {
    let keys = [(0.0, 0, "Step"), (10.0, 4, "Linear"), (20.0, 8, "Cubic"), (30.0, 0, "Cubic")];
    let mut client = Client::with("Number n").after(keys.map(|(frame, value, how)| key("n.number", frame, value, how)));
    let frames = [-5.0, 9.9, 10.0, 12.5, 20.0, 22.5, 25.0, 99.0];
    assert_near!(
        over_time(&mut client, "n.value", &frames),
        [0, 0, 4, 5, 8, 8.0 - 8.0 * (3.0 / 16.0 - 2.0 / 64.0), 4, 0]
    );
    assert_eq!(over_time(&mut client.reopened(), "n.value", &frames), over_time(&mut client, "n.value", &frames));
}

#[test]
fn a_cubic_curve_is_smooth_and_stays_between_its_keys() {
    let keys = [(0.0, 0.0), (2.0, 0.9), (10.0, 1.0), (11.0, 1.0), (14.0, 0.2)];
    let mut client =
        Client::with("Material m").after(keys.map(|(frame, value)| key("m.roughness", frame, value, "Cubic")));
    let values = numbers(&over_time(
        &mut client,
        "m.roughness",
        &Vec::from_iter((0..=1400).map(|step| f64::from(step) / 100.0)),
    ));
    assert!(values[..=1000].is_sorted() && values.iter().all(|value| (0.0..=1.0).contains(value)));
    assert!(values.array_windows().all(|[a, b, c]| (a - 2.0 * b + c).abs() < 2e-4));
    assert_has(&client.refused("refused", key("m.roughness", 5.0, 2, "Cubic")), "from 0 to 1");
}

#[test]
fn a_cubic_key_takes_the_slopes_that_it_is_given() {
    let keys = json!([
        { "frame": 0, "value": [0], "interpolation": "Cubic", "slope_out": [1] },
        { "frame": 8, "value": [0], "slope_in": [-1] },
    ]);
    let mut client = Client::new().after([add("Keyframes", "throw", "scene", json!({ "keys": keys }))]).reopened();
    // The parabola f - f² / 8.
    assert_near!(over_time(&mut client, "throw.value", &[0.0, 2.0, 4.0, 8.0, 9.0]), [0, 1.5, 2, 0, 0]);
}

#[test]
fn every_number_vector_and_colour_takes_keys() {
    let mut client = Client::with("Sphere s\nGrid g\nLight l");
    let cases = [
        ("s.segments", json!([4, 9]), json!(7)),
        ("g.size", json!([[0, 2], [2, 4]]), json!([1, 3])),
        ("s.scale", json!([1, [3, 5, 7]]), json!([2, 3, 4])),
        ("l.color", json!(["#000000", [1, 0.5, 0]]), json!([0.5, 0.25, 0, 1])),
        ("s.material", json!([[1, 0, 0], [0, 0, 1]]), json!([0.5, 0, 0.5, 1])),
    ];
    for (port, ends, middle) in cases {
        client.run(batch([key(port, 0.0, ends[0].clone(), "Linear"), key(port, 10.0, ends[1].clone(), "Linear")]));
        assert_near!(over_time(&mut client, port, &[5.0]), middle);
    }
    client.run(batch([key("g.visible", 0.0, true, "Linear"), key("g.visible", 10.0, false, "Linear")]));
    assert_eq!(over_time(&mut client, "g.visible", &[9.0, 10.0]), json!([true, false]));
    assert_has(&client.refused("refused", key("s.offset", 0.0, 1, "Step")), "cannot be keyed");
    client.run(set("g_size.keys", json!([{ "frame": 3, "value": [1, 2, 3] }])));
    assert_eq!(client.errors(), ["g_size: the key at frame 3 has 3 numbers, but a Vec2 has 2"]);
}

#[test]
fn the_last_key_takes_its_node_with_it_and_leaves_its_value() {
    let mut client = Client::with("Box b").after([key("b.size", 4.0, 2, "Linear"), key("b.size", 4.0, 3, "Linear")]);
    let unkey = command("invoke", json!({ "node": "b", "action": "unkey", "args": { "input": "size", "frame": 4 } }));
    client.run(unkey.clone());
    assert_eq!(client.saved(), Client::with(r#"Box b {"size": 3}"#).saved());
    assert_has(&client.refused("refused", unkey), "no key at frame 4");
}

#[test]
fn rotations_take_the_short_way_at_an_even_pace() {
    for how in ["Linear", "Cubic"] {
        let mut client = Client::with("Box b")
            .after([key("b.rotation", 0.0, json!([0, 350, 0]), how), key("b.rotation", 10.0, json!([0, 10, 0]), how)]);
        assert_near!(over_time(&mut client, "b.rotation", &[0.0, 5.0, 10.0]), [0, 350, 0, 0, 360, 0, 0, 10, 0]);
        client.run(set("b_rotation.short_way", false));
        assert_near!(over_time(&mut client, "b.rotation", &[5.0]), [0, 180, 0]);
    }
    let ends = [json!([10, 80, -40]), json!([170, -20, 200])];
    let mut client = Client::with("Box b")
        .after([key("b.rotation", 0.0, ends[0].clone(), "Linear"), key("b.rotation", 8.0, ends[1].clone(), "Linear")]);
    let turns = [0.0, 2.0, 8.0]
        .map(|frame| (client.scene.seek(frame).unwrap(), DQuat::from_affine3(&client.matrix("b.world"))).1);
    assert!(turns[1].angle_between(turns[0].slerp(turns[2], 0.25)) < 1e-6);
}

#[test]
fn keys_repeat_and_can_be_shifted_for_each_instance() {
    let mut client = Client::with(r#"Keyframes k {"keys": [{"frame": 14, "value": 5}, {"frame": 10, "value": 1}]}"#);
    for (repeat, values) in [("Hold", [1, 5, 5]), ("Loop", [4, 2, 2]), ("Bounce", [2, 4, 2]), ("Continue", [0, 6, 10])]
    {
        client.run(set("k.repeat", repeat));
        assert_near!(over_time(&mut client, "k.value", &[9.0, 15.0, 19.0]), values);
    }
    client.run(batch([set("k.speed", 2), set("k.shift", 1)]));
    assert_near!(over_time(&mut client, "k.value", &[6.0]), [2]);
}

#[test]
fn only_what_depends_on_time_runs_again() {
    let mut client = Client::with(
        r#"
        Module fly
            Expression beat {"formula": "vec(0, 0, 30 * sin(720 * t))"}
            Expression still {"formula": "a + 2"}
            Sphere wing
        Instance one
        Instance other
        beat.vector -> wing.rotation
        still.value -> wing.radius
        fly.object -> one.module
        fly.object -> other.module"#,
    );
    client.run(batch([
        key("one.position", 0.0, 0, "Linear"),
        key("one.position", 9.0, 9, "Linear"),
        key("other.scale", 0.0, 2, "Linear"),
    ]));
    client.ran();
    for frame in [1.0, 2.0, 1.0] {
        client.scene.seek(frame).unwrap();
        assert_eq!(client.ran(), 2);
        client.assert_sound();
    }
}

#[test]
fn formulas_follow_the_usual_rules() {
    let mut client = Client::with(r#"Expression e {"a": 3, "b": -4, "u": [1, 2, 2], "v": [0, 0, 1]}"#);
    client.scene.seek(36.0).unwrap();
    let cases = [
        ("1 + 2 * 3 - 8 / 4 / 2", 6.0),
        ("-2^2 + 2^3^2 + 2^-1", 508.5),
        ("b % a + mod(7, 4) + fract(-0.25)", 5.75),
        (" SIN(30) + cos(60) + atan2(1, 1) ", 46.0),
        ("t + frame + 1e2 + .5 + 2.5E-1", 138.25),
        ("(a > 2 && !(b >= 0)) + (a == 1 || b != -4) + (a <= 3)", 2.0),
        ("if(a < 0, sqrt(-1), clamp(9, 0, 5)) + mix(2, 4, 0.25) + smoothstep(0, 2, 1)", 8.0),
        ("length(u) + dot(u, v) + cross(u, v).x + (u * 2).z + vec(a, b, 0).y", 7.0),
        ("vec(a, b, 0)", 5.0),
    ];
    for (formula, value) in cases {
        client.run(set("e.formula", formula));
        assert_near!(client.get("e.value"), value);
    }
    assert_eq!(
        [client.get("e.vector"), client.get("e.whole"), client.get("e.holds")],
        [json!([3.0, -4.0, 0.0]), json!(5), json!(true)]
    );
    let deep = "(".repeat(100_000);
    let faults = [
        ("2 +", "column 4: expected a number"),
        ("sine(1)", "did you mean `sin`?"),
        ("min(1)", "takes 2 values, not 1"),
        ("1 2", "column 3"),
        ("(é é", "column 4"),
        ("1..2", "not a number"),
        ("1 / 0", "not a finite number"),
        ("", "found the end"),
        (&deep, "nests more than"),
    ];
    for (formula, cause) in faults {
        client.run(set("e.formula", formula));
        assert_has(&client.errors().concat(), cause);
    }
}

#[test]
fn look_at_faces_a_node_from_under_a_turned_holder() {
    let mut client = Client::with(
        r#"
        Box target {"position": [4, 5, -6]}
        Group rig {"position": [1, 0, 0], "rotation": [20, 30, 40]}
            Camera eye
        LookAt look {"eye": [0, 1, 2]}
        target.world -> look.target_space
        rig.world -> look.holder
        look.rotation -> eye.rotation
        look.position -> eye.position"#,
    );
    client.run(set("look.target", 0));
    for (forward, axis) in [("MinusZ", DVec3::NEG_Z), ("X", DVec3::X), ("Y", DVec3::Y)] {
        client.run(set("look.forward", forward));
        let world = client.matrix("eye.world");
        assert!(
            world
                .transform_vector3(axis)
                .abs_diff_eq((DVec3::new(4.0, 5.0, -6.0) - world.translation).normalize(), 1e-9)
        );
        let top = if forward == "Y" { DVec3::Z } else { DVec3::Y };
        assert!(world.transform_vector3(axis.cross(top)).y.abs() < 1e-9 && world.transform_vector3(top).y > 0.0);
    }
    assert_near!(Client::with(r#"LookAt down {"eye": [0, 5, 0], "target": 0}"#).get("down.rotation"), [-90, 0, 0]);
}

/// Plays a glTF file by its specification: the world matrix of each node that has a mesh, at that time.
fn played(gltf: &Json, seconds: f64) -> Json {
    let bytes = BASE64_STANDARD.decode(gltf["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1).unwrap();
    let index = |json: &Json| json.as_u64().unwrap() as usize;
    let floats = |accessor: &Json| {
        let view = &gltf["bufferViews"][index(&gltf["accessors"][index(accessor)]["bufferView"])];
        let bytes = &bytes[index(&view["byteOffset"])..][..index(&view["byteLength"])];
        Vec::from_iter(bytes.as_chunks().0.iter().map(|bytes| f64::from(f32::from_le_bytes(*bytes))))
    };
    let mut nodes = gltf["nodes"].clone();
    let animation = &gltf["animations"][0];
    for channel in animation["channels"].as_array().unwrap() {
        let sampler = &animation["samplers"][index(&channel["sampler"])];
        let path = channel["target"]["path"].as_str().unwrap();
        let times = floats(&sampler["input"]);
        let values = floats(&sampler["output"]);
        let width = values.len() / times.len();
        let from = times.iter().rposition(|&time| time <= seconds + 1e-6).unwrap();
        let to = if sampler["interpolation"] == "STEP" { from } else { (from + 1).min(times.len() - 1) };
        let [a, b] =
            [from, to].map(|key| DVec4::from_array(std::array::from_fn(|at| values[key * width + at.min(width - 1)])));
        let share = if to == from { 0.0 } else { (seconds - times[from]) / (times[to] - times[from]) };
        let turned = || DQuat::from_vec4(a).normalize().slerp(DQuat::from_vec4(b).normalize(), share).into();
        let value: DVec4 = if width == 4 { turned() } else { a.lerp(b, share) };
        nodes[index(&channel["target"]["node"])][path] = json!(value.to_array()[..width]);
    }
    let roots = gltf["scenes"][0]["nodes"].as_array().unwrap().iter().rev();
    let mut waiting = Vec::from_iter(roots.map(|root| (index(root), DAffine3::IDENTITY)));
    let mut worlds = Vec::new();
    while let Some((node, above)) = waiting.pop() {
        let part = |name: &str, default: &[f64]| nodes[node].get(name).map_or(default.to_vec(), numbers);
        let scale = DVec3::from_slice(&part("scale", &[1.0; 3]));
        let position = DVec3::from_slice(&part("translation", &[0.0; 3]));
        let world = above
            * DAffine3::from_scale_rotation_translation(
                scale,
                DQuat::from_slice(&part("rotation", &[0.0, 0.0, 0.0, 1.0])),
                position,
            );
        worlds.extend(nodes[node].get("mesh").map(|_| DMat4::from(world).to_cols_array()));
        waiting
            .extend(nodes[node]["children"].as_array().into_iter().flatten().rev().map(|child| (index(child), world)));
    }
    json!(worlds)
}

#[test]
fn gltf_plays_the_motion_of_every_level_as_the_scene_does() {
    let mut client = Client::with(
        r#"
        Expression spin {"formula": "vec(0, 200 * t, 40 * sin(300 * t))"}
        Module fly
            Box body
            Box wing {"position": [1, 0, 0], "scale": [-1, 0.2, 1]}
            Group squashed {"scale": [1, 2, 3]}
                Box sheared
        Transform orbit {"pivot": [3, 0, 0]}
            Instance one
        Box jumper
        spin.vector -> wing.rotation
        spin.vector -> sheared.rotation
        spin.vector -> orbit.rotation
        fly.object -> one.module"#,
    );
    client.run(batch([
        key("one.position", 6.0, 0, "Linear"),
        key("one.position", 30.0, 5, "Linear"),
        set("scene.last_frame", 48),
    ]));
    client.run(batch([key("jumper.scale", 0.0, 1, "Step"), key("jumper.scale", 20.0, 3, "Step")]));
    let gltf = client.gltf_json("moving.gltf");
    for frame in 0..=48 {
        client.scene.seek(frame.into()).unwrap();
        let worlds: Json =
            client.call("objects", json!({})).as_array().unwrap().iter().map(|copy| copy["world"].clone()).collect();
        assert_within(&played(&gltf, f64::from(frame) / 24.0), worlds, 1e-4);
    }
    let keys_of = |name: &str| {
        let is_it =
            |channel: &&Json| gltf["nodes"][channel["target"]["node"].as_u64().unwrap() as usize]["name"] == name;
        let channel = gltf["animations"][0]["channels"].as_array().unwrap().iter().find(is_it).unwrap();
        let sampler = &gltf["animations"][0]["samplers"][channel["sampler"].as_u64().unwrap() as usize];
        json!([sampler["interpolation"], gltf["accessors"][sampler["input"].as_u64().unwrap() as usize]["count"]])
    };
    assert_eq!(
        [keys_of("one"), keys_of("jumper"), keys_of("wing")],
        [json!(["LINEAR", 4]), json!(["STEP", 3]), json!(["LINEAR", 49])]
    );
}

#[test]
fn an_export_says_what_it_cannot_animate_and_one_frame_is_a_still() {
    let mut client = Client::with("Time t\nBox grows\nBox moves\nt.seconds -> grows.size\nt.seconds -> moves.position");
    client.call("watch", json!({ "node": "moves" }));
    let reply = client.call("export", json!({ "path": client.path("all.gltf") }));
    assert_has(&reply["warnings"].to_string(), "are animated; what is drawn by `grows` is");
    assert_eq!((client.notifications.len(), client.scene.frame()), (0, 0.0));
    client.write("scene.ron", client.saved());
    for (arguments, name, end) in
        [("", "a.gltf", Some(5.0)), ("--frames 12..36", "b.gltf", Some(1.5)), ("--frame 3", "c.gltf", None)]
    {
        assert_eq!(nestwire(&client, format!("export scene.ron -o {name} {arguments}").trim_end()).0, 0);
        let gltf: Json = serde_json::from_slice(&std::fs::read(client.path(name)).unwrap()).unwrap();
        let input = gltf["animations"][0]["samplers"][0]["input"].as_u64();
        assert_eq!(input.map(|input| gltf["accessors"][input as usize]["max"][0].as_f64().unwrap()), end);
    }
}

#[test]
fn any_split_of_a_range_gives_the_same_files_and_the_view_holds_still() {
    for kind in ["Box", "Circle"] {
        let client =
            Client::with(&format!("Time t\n{kind} b\nt.seconds -> b.position")).after([set("scene.last_frame", 48)]);
        client.write("scene.ron", client.saved());
        for (command, ending) in [("render --size 48x32", "png"), ("export", "svg"), ("export", "glb")] {
            for arguments in [
                "--frames 11..14 -o whole_##",
                "--frames 13..14 --threads 1 -o part_##",
                "--frame 12 -o part_##",
                "--frames 11..11 -o part_##",
            ] {
                assert_eq!(nestwire(&client, &format!("{command} scene.ron {arguments}.{ending}")).0, 0);
            }
            let files = |stem| {
                [11, 12, 13, 14].map(|frame| std::fs::read(client.path(&format!("{stem}_{frame}.{ending}"))).unwrap())
            };
            assert!(files("whole") == files("part") && files("whole")[0] != files("whole")[3], "{kind} {ending}");
        }
    }
}

#[test]
fn a_gif_shows_the_frames_of_the_scene() {
    use image::AnimationDecoder;
    let client = Client::with("Time t\nCircle c\nt.frame -> c.radius")
        .after([set("scene.first_frame", 2), set("scene.last_frame", 6)]);
    client.write("scene.ron", client.saved());
    assert_eq!(nestwire(&client, "render scene.ron --size 40x40 -o all.gif").0, 0);
    let gif = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(std::fs::read(client.path("all.gif")).unwrap()))
        .unwrap();
    let dark = |frame: image::ImageResult<image::Frame>| {
        frame.unwrap().buffer().pixels().filter(|pixel| pixel[0] < 128).count()
    };
    let areas = Vec::from_iter(gif.into_frames().map(dark));
    assert!(areas.len() == 5 && areas.is_sorted_by(|a, b| a < b), "{areas:?}");
}

#[test]
fn gltf_jumps_on_the_frame_and_holds_until_then_from_wherever_it_is_exported() {
    let mut client = Client::with("Box b").after([set("scene.first_frame", 1), set("scene.last_frame", 8)]);
    client.run(batch(
        [(1.0, 0, "Linear"), (3.0, 2, "Step"), (5.0, 9, "Step")]
            .map(|(frame, x, how)| key("b.position", frame, [x, 0, 0], how)),
    ));
    client.run(batch([key("b.visible", 0.0, false, "Step"), key("b.visible", 1.0, true, "Step")]));
    let gltf = client.gltf_json("jumps.gltf");
    assert_near!([2.0, 4.5, 5.0].map(|frame| numbers(&played(&gltf, frame / 24.0))[12]), [1, 2, 9]);
}

#[test]
fn a_key_goes_by_what_wires_give() {
    let mut client = Client::with(
        "Number seven {\"number\": 7}\nModule m\n Parameter p\nInstance i\nm.object -> i.module\nseven.value -> p.default",
    );
    client.run(command("invoke", json!({ "node": "i", "action": "key", "args": { "input": "p" } })));
    client.run(batch([wire("seven.value", "i_p.shift"), key("i.p", 20.0, 9, "Linear")]));
    assert_near!(over_time(&mut client, "i.p", &[0.0, 20.0]), [7, 9]);
}

#[test]
fn a_frame_is_drawn_whatever_happens_at_other_frames() {
    let mut client = Client::with(
        "Rectangle card {\"material\": [0, 1, 0]}\nCircle spot {\"radius\": 0.2, \"material\": [1, 0, 0]}\nArray many\n Point dot {\"position\": 0.5}",
    );
    client.run(batch([key("card.rotation", 9.0, 0, "Linear"), key("card.rotation", 99.0, [0, 90, 0], "Linear")]));
    client.run(batch([
        set("many.step", 0),
        key("many.count", 0.0, 1, "Step"),
        key("many.count", 120.0, 3_000_000, "Step"),
    ]));
    assert_eq!(client.pixels([40, 40])[(20, 20)].0, [255, 0, 0]);
}

#[test]
fn a_capital_t_in_a_formula_is_the_time_and_says_so() {
    let mut client = Client::with(r#"Expression e {"formula": "80 - 2*T"}"#);
    client.scene.seek(24.0).unwrap();
    assert_near!(client.get("e.value"), 78);
    assert_has(&client.warnings().concat(), "`T` is the time");
    client.run(set("e.formula", "TAN(t)"));
    assert_eq!(client.warnings(), [""; 0]);
}
