//! Skins, morph targets and clips, into and out of glTF.

use crate::command_line::nestwire;
use crate::skinning::sleeve;
use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

/// Adds an accessor with a buffer of its own.
pub fn accessor(file: &mut Json, shape: &str, component: u32, numbers: &[f32]) -> usize {
    let bytes = numbers
        .iter()
        .flat_map(|&number| if component == 5126 { number.to_le_bytes().to_vec() } else { vec![number as u8] });
    let bytes = Vec::from_iter(bytes);
    let index = file["accessors"].as_array().unwrap().len();
    let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
        .into_iter()
        .find(|own| own.0 == shape)
        .unwrap()
        .1;
    let entries = [
        ("buffers", json!({ "uri": format!("data:;base64,{}", BASE64_STANDARD.encode(&bytes)) })),
        ("bufferViews", json!({ "buffer": index, "byteLength": bytes.len() })),
        (
            "accessors",
            json!({ "bufferView": index, "componentType": component, "count": numbers.len() / width, "type": shape }),
        ),
    ];
    entries.into_iter().for_each(|(list, entry)| file[list].as_array_mut().unwrap().push(entry));
    index
}

/// A triangle beneath its own joint, with weights in two sets that do not add up to 1, a morph target, and three clips.
pub fn character(joint: f32, times: [f32; 2]) -> Json {
    let mut file = json!({ "asset": { "version": "2.0" }, "buffers": [], "bufferViews": [], "accessors": [] });
    let mut add = |shape, component, numbers: &[f32]| accessor(&mut file, shape, component, numbers);
    let attributes = json!({
        "POSITION": add("VEC3", 5126, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
        "JOINTS_0": add("VEC4", 5121, &[0.0, 0.0, 0.0, 0.0, joint, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        "WEIGHTS_0": add("VEC4", 5126, &[2.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.25, 0.0, 0.0, 0.0]),
        "JOINTS_1": add("VEC4", 5121, &[1.0; 12]),
        "WEIGHTS_1": add("VEC4", 5126, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.0, 0.0, 0.0]),
    });
    let target = add("VEC3", 5126, &[0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let input = add("SCALAR", 5126, &times);
    let turn = add("VEC4", 5126, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -(0.5f32.sqrt()), -(0.5f32.sqrt())]);
    let slide = add("VEC3", 5126, &[[0.0; 3], [0.0; 3], [8.0, 0.0, 0.0], [0.0; 3], [0.0; 3], [0.0; 3]].concat());
    let weights = add("SCALAR", 5126, &[0.0, 1.0]);
    let clip = |name, output, interpolation, node, path| json!({ "name": name, "samplers": [{ "input": input, "output": output, "interpolation": interpolation }], "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }] });
    file["animations"] = json!([
        clip("Turn", turn, "LINEAR", 1, "rotation"),
        clip("Slide", slide, "CUBICSPLINE", 1, "translation"),
        clip("Poke", weights, "STEP", 2, "weights")
    ]);
    file["meshes"] = json!([{ "primitives": [{ "attributes": attributes, "targets": [{ "POSITION": target }] }], "extras": { "targetNames": ["poke"] } }]);
    file["nodes"] = json!([{ "name": "still" }, { "name": "moving", "children": [2] }, { "name": "body", "mesh": 0, "skin": 0, "translation": [7, 7, 7] }]);
    file["skins"] = json!([{ "joints": [0, 1] }]);
    file
}

fn opened(file: Json) -> Client {
    let mut client = Client::new();
    assert_eq!(client.open(&client.write("in.gltf", file.to_string())), "[]");
    client
}

fn at(client: &mut Client, clip: &str, frame: f64) -> Json {
    client.run(invoke("scene", "choose_clip", json!({ "name": clip })));
    client.scene.seek(frame).unwrap();
    client.mesh("scene")["positions"].take()
}

#[test]
fn every_clip_plays_as_the_specification_says_and_again_after_saving_and_exporting() {
    let mut original = opened(character(1.0, [0.0, 1.0]));
    let mut saved = original.reopened();
    let mut exported = original.through("out.glb");
    let (sin, cos) = 22.5f64.to_radians().sin_cos();
    for client in [&mut original, &mut saved, &mut exported] {
        assert_eq!((client.get("clip.clip"), client.scene.frame_range()), (json!("Turn"), 0..=24));
        assert_near!(at(client, "Turn", 6.0), [0, 0, 0, cos, sin, 0, -sin / 2.0, (1.0 + cos) / 2.0, 0]);
        assert_near!(at(client, "Turn", 99.0)[1], [0, 1, 0]);
        assert_near!(at(client, "Slide", 12.0), [0, 0, 0, 2, 0, 0, 0.5, 1, 0]);
        assert_near!([23.5, 24.0].map(|frame| at(client, "Poke", frame)[0][2].clone()), [0, 4]);
        client.assert_sound();
    }
}

#[test]
fn a_key_on_a_tracked_input_goes_into_the_clip_that_plays_and_out_again() {
    let mut original = opened(character(1.0, [0.0, 1.0]));
    for (clip, input, value) in [("Turn", "rotation", [0, 0, -90]), ("Slide", "position", [0, 0, 5])] {
        at(&mut original, clip, 12.0);
        original.run(invoke("moving", "key", json!({ "input": input, "value": value })));
    }
    let mut exported = original.through("out.glb");
    for client in [&mut original, &mut exported] {
        assert_near!([0.0, 12.0, 24.0].map(|frame| at(client, "Turn", frame)[1].clone()), [1, 0, 0, 0, -1, 0, 0, 1, 0]);
        assert_near!([0.0, 12.0, 24.0].map(|frame| at(client, "Slide", frame)[1].clone()), [1, 0, 0, 1, 0, 5, 1, 0, 0]);
        assert_near!(at(client, "Poke", 12.0)[1], [1, 0, 0]);
    }
    original.run(invoke("clip", "promote", json!({ "input": "clip" })));
    let refusal = original.refused("refused", invoke("moving", "key", json!({ "input": "rotation" })));
    assert_has(&refusal, "clip.clip is wired");
}

#[test]
fn a_character_that_is_placed_by_an_applied_transform_keeps_its_animation() {
    let mut client = opened(character(1.0, [0.0, 1.0])).after([add(
        "Transform",
        "place",
        "scene",
        json!({ "rotation": 40, "scale": [1, 2, 3] }),
    )]);
    client.run(batch([wire("still.object", "place.Input0"), wire("moving.object", "place.Input1")]));
    let later = at(&mut client, "Turn", 17.0);
    client.scene.seek(3.0).unwrap();
    client.run(apply("place"));
    assert_near!(at(&mut client, "Turn", 17.0), later);
    assert_near!(at(&mut client.through("placed.glb"), "Turn", 17.0), later);
}

#[test]
fn the_command_line_chooses_a_clip_and_bad_files_name_the_accessor() {
    let mut client = opened(character(1.0, [0.0, 1.0]));
    assert_has(&nestwire(&client, "eval in.gltf --clip Slide --frame 12 --get moving.position").1, "[1.0,0.0,0.0]");
    assert_has(
        &nestwire(&client, "eval in.gltf --clip slid").2,
        "the clips are Turn, Slide, Poke; there is no clip `slid`; did you mean `Slide`?",
    );
    assert_has(
        &client.unopenable("joint.gltf", character(2.0, [0.0, 1.0]).to_string()),
        "accessor 1 has the joint 2, but the skin has 2",
    );
    assert_has(
        &client.unopenable("times.gltf", character(1.0, [1.0, 0.5]).to_string()),
        "accessor 6 has key times that go backward",
    );
}

#[test]
fn a_rig_that_is_made_of_nodes_goes_out_as_a_skin_with_what_stands_above_it_at_rest() {
    let keys = [0, 1].map(|end| {
        invoke("lower", "key", json!({ "input": "rotation", "frame": 10 * end, "value": [0, 0, 80 * end] }))
    });
    let mut client = sleeve().after(keys).after([
        set("rig.position", 2),
        set("flesh.position", [0.05, 0.0, 0.0]),
        set("upper.visible", false),
    ]);
    client.run(batch([add("Triangulate", "above", "scene", json!({})), wire("rig.object", "above.Input0")]));
    let gltf = client.gltf_json("rig.gltf");
    let mut exported = client.through("rig.glb");
    assert_eq!(
        (gltf["skins"][0]["joints"].as_array().unwrap().len(), gltf["animations"][0]["name"].clone()),
        (2, json!("scene"))
    );
    for frame in [0.0, 4.0, 10.0] {
        [&mut client, &mut exported].into_iter().for_each(|client| client.scene.seek(frame).unwrap());
        assert_near!(exported.stats()["bounds"], client.stats()["bounds"]);
    }
    client.call("export", json!({ "path": client.path("still.gltf"), "still": true }));
    let still = std::fs::read_to_string(client.path("still.gltf")).unwrap();
    assert!(!still.contains("skins") && !still.contains("_lower"));
}

#[test]
fn binding_a_new_bone_and_resting_leave_the_clips_as_they_were() {
    let mut file = character(1.0, [0.0, 1.0]);
    file["nodes"][2]["translation"] = json!([0, 0, 0]);
    let mut client = opened(file);
    let rest = at(&mut client, "Turn", 0.0);
    let turned = at(&mut client, "Turn", 12.0);
    client.run(batch([invoke("moving", "add_bone", json!({})), invoke("body", "bind", json!({}))]));
    assert_near!(at(&mut client, "Turn", 12.0), turned);
    client.run(set("still.position", 3));
    client.run(invoke("body", "rest", json!({})));
    assert_near!(client.mesh("scene")["positions"], rest);
    assert_near!(at(&mut client, "Turn", 12.0), turned);
}

#[test]
fn weights_are_copied_in_the_rest_pose_whatever_clip_plays() {
    let mut client = opened(character(1.0, [0.0, 1.0]));
    let source = client.scene.nodes().find(|node| node.draws()).unwrap().id().to_owned();
    let posed = at(&mut client, "Turn", 24.0);
    let mesh = json!({ "positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]] });
    client.run(batch([
        add("Mesh", "coat", "body", json!({ "mesh": mesh })),
        invoke("body", "bind", json!({ "from": source })),
    ]));
    assert_near!(client.mesh("coat")["positions"], posed);
}

#[test]
fn a_clip_has_its_own_channels_even_if_they_hold_still_and_no_others() {
    let mut file = character(1.0, [0.0, 1.0]);
    let nowhere = accessor(&mut file, "VEC3", 5126, &[0.0; 6]);
    file["animations"][1]["samplers"][0] = json!({ "input": 6, "output": nowhere });
    let keys =
        [0, 9].map(|frame| invoke("other", "key", json!({ "input": "position", "frame": frame, "value": frame })));
    let gltf = opened(file).after([add("Box", "other", "scene", json!({}))]).after(keys).gltf_json("out.gltf");
    let channels = |clip: &Json| json!([clip["name"], clip["channels"].as_array().unwrap().len()]);
    let clips: Json = gltf["animations"].as_array().unwrap().iter().map(channels).collect();
    assert_eq!(clips, json!([["scene", 2], ["Turn", 1], ["Slide", 1], ["Poke", 1]]));
}

#[test]
fn a_rig_that_pops_in_and_a_mirrored_morph_go_out_whole_and_what_cannot_is_named() {
    let grow = |node: &str, input: &str| {
        [0, 1].map(|end| invoke(node, "key", json!({ "input": input, "frame": 9 * end, "value": end })))
    };
    let outline = r#"
        Mirror mirror
          Morph morph
            MorphTarget out {"name": "out", "weight": 1}
            StoreAttribute store {"name": "out", "type": "Vec3", "value": [1, 0, 0]}
              Box b {"size": [0.5, 1, 1]}
        out.target -> morph.targets"#;
    for mut client in [sleeve().after(grow("rig", "scale")), Client::with(outline)] {
        let mut exported = client.through("out.glb");
        [&mut client, &mut exported].into_iter().for_each(|client| client.scene.seek(9.0).unwrap());
        assert_near!(exported.stats()["bounds"], client.stats()["bounds"]);
    }
    let mut client = sleeve().after(grow("flesh", "position"));
    assert_has(
        &client.call("export", json!({ "path": client.path("out.glb") }))["warnings"].to_string(),
        "what is drawn by `flesh` is written",
    );
}

/// A triangle with one point on the plane of the Mirror, which a Morph above both moves by the target `out`.
fn mirrored_triangle(attributes: Json, between: &str) -> Client {
    let positions = [[0, 0, 0], [1, 0, 0], [1, 1, 0]];
    let mesh = json!({ "mesh": { "positions": positions, "faces": [[0, 1, 2]], "attributes": attributes } });
    let morph = json!({ "targets": [{ "name": "out", "weight": 1 }] });
    Client::with(&format!("Morph morph {morph}\n Mirror mirror\n  {between}\n   Mesh half {mesh}"))
}

#[test]
fn a_mirror_beneath_a_morph_mirrors_stored_targets_and_keeps_the_halves_joined() {
    let store = |elements| {
        format!(
            "StoreAttribute s {}",
            json!({ "name": "out", "type": "Vec3", "value": [1, 0, 2], "elements": elements })
        )
    };
    let symmetric = [[0, 0, 2], [2, 0, 2], [2, 1, 2], [-2, 0, 2], [-2, 1, 2]];
    for elements in ["Points", "Corners", "Faces", "Edges"] {
        let mut client = mirrored_triangle(json!({}), &store(elements));
        assert_near!(client.mesh("half")["positions"], symmetric);
        assert_near!(client.through("out.glb").stats()["bounds"], [-2, 0, 2, 2, 1, 2]);
    }

    let mut client = mirrored_triangle(json!({}), &store("Points"));
    client.open(&client.write("old.ron", client.saved().replace("version: 4,", "version: 3,")));
    assert_near!(client.mesh("half")["positions"], [[1, 0, 2], [2, 0, 2], [2, 1, 2], [0, 0, 2], [0, 1, 2]]);
}

#[test]
fn a_mirror_turns_offsets_of_each_meaning_on_points_and_on_corners() {
    let offsets =
        |domain, meaning| json!({ "domain": domain, "meaning": meaning, "width": 3, "values": ([1, 0, 2].repeat(3)) });
    let attributes = json!({
        "out": offsets("Point", "Offset"),
        "out normal": offsets("Point", "ShadingOffset"),
        "out tangent": offsets("Corner", "ShadingOffset"),
        "plain": offsets("Point", "Plain"),
    });
    let mut client = mirrored_triangle(attributes, "Group g").after([set("mirror.vectors", false)]);
    let mirrored = client.get_in_full("mirror.geometry")["attributes"].take();
    let [on_plane, own, image] = [[0, 0, 2], [1, 0, 2], [-1, 0, 2]];
    assert_near!(mirrored["out"]["values"], [on_plane, own, own, image, image]);
    assert_near!(mirrored["out normal"]["values"], [on_plane, own, own, image, image]);
    assert_near!(mirrored["out tangent"]["values"], [own, own, own, image, image, image]);
    assert_near!(mirrored["plain"]["values"], [own, own, own, own, own]);
    let meanings = ["out", "out normal", "out tangent"].map(|name| &mirrored[name]["meaning"]);
    assert_eq!(meanings, ["Offset", "ShadingOffset", "ShadingOffset"]);
}

#[test]
fn a_mirror_beneath_an_imported_morph_mirrors_its_targets() {
    let mut file = json!({ "asset": { "version": "2.0" }, "buffers": [], "bufferViews": [], "accessors": [] });
    let positions = accessor(&mut file, "VEC3", 5126, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    let target = accessor(&mut file, "VEC3", 5126, &[1.0, 0.0, 2.0].repeat(3));
    let primitive = json!({ "attributes": { "POSITION": positions }, "targets": [{ "POSITION": target }] });
    file["meshes"] = json!([{ "primitives": [primitive], "weights": [0.5] }]);
    file["nodes"] = json!([{ "name": "half", "mesh": 0 }]);
    let mut client = Client::new();
    client.open(&client.write("half.gltf", file.to_string()));
    let id_of = |kind| client.scene.nodes().find(|node| node.kind().name() == kind).unwrap().id().to_owned();
    let morph = id_of("Morph");
    let mesh = id_of("Mesh");
    client.run(add("Mirror", "mirror", &morph, json!({ "vectors": false })));
    client.run(wire(&format!("{mesh}.object"), "mirror.Input0"));
    assert_near!(client.mesh(&mesh)["positions"], [[0, 0, 1], [1.5, 0, 1], [1.5, 1, 1], [-1.5, 0, 1], [-1.5, 1, 1]]);
    assert_near!(client.through("out.glb").stats()["bounds"], [-1.5, 0, 1, 1.5, 1, 1]);
}
