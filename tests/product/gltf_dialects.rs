//! glTF as other programs write it: its looser JSON, its extensions, and what must reach an export again.

use crate::gltf::{file, floats, opened, written};
use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

fn square(more: Json) -> Json {
    let mut primitive = json!({ "attributes": { "POSITION": 0 }, "mode": 5 });
    primitive.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    primitive
}

fn image_of(color: [u8; 3], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(1, 1, color.into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A square in that material, which is named `m`. Texture 0 is red, 1 green and 2 blue.
fn painted(mut material: Json) -> Json {
    material["name"] = "m".into();
    let images = [[255, 0, 0], [0, 255, 0], [0, 0, 255]].map(|color| image_of(color, image::ImageFormat::Png));
    let rest = json!({
        "meshes": [{ "primitives": [square(json!({ "material": 0 }))] }],
        "materials": [material],
        "textures": [{ "source": 0 }, { "source": 1 }, { "source": 2 }],
        "images": [{ "bufferView": 1 }, { "bufferView": 2 }, { "bufferView": 3 }],
    });
    file(&images, json!([]), rest)
}

/// The colour of the texture that a use of one names in an export.
fn color_of(root: &Json, used: &Json) -> [u8; 3] {
    let whole = |json: &Json| json.as_u64().unwrap() as usize;
    let image = &root["images"][whole(&root["textures"][whole(&used["index"])]["source"])];
    let start = whole(&root["bufferViews"][whole(&image["bufferView"])]["byteOffset"]);
    let buffer =
        BASE64_STANDARD.decode(root["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1).unwrap();
    image::load_from_memory(&buffer[start..]).unwrap().to_rgb8()[(0, 0)].0
}

fn with_points(json: &Json) -> Json {
    match json {
        Json::Number(number) => number.as_f64().into(),
        Json::Array(items) => items.iter().map(with_points).collect(),
        Json::Object(members) => members.iter().map(|(name, member)| (name, with_points(member))).collect(),
        other => other.clone(),
    }
}

#[test]
fn any_whole_number_may_have_a_point() {
    let mut root = painted(
        json!({ "extensions": { "KHR_materials_sheen": { "sheenColorTexture": { "index": 1, "texCoord": 1 } } } }),
    );
    root["nodes"] = json!([{ "children": [1], "extras": { "weight": 2.0 } }, { "mesh": 0 }]);
    root["textures"][1]["sampler"] = 0.into();
    root["samplers"] = json!([{ "wrapS": 33071 }]);
    assert_eq!(opened(&with_points(&root)).saved(), opened(&root).saved());
    assert_eq!(written(&mut opened(&root))["nodes"][0]["extras"].to_string(), r#"{"weight":2.0}"#);
    for number in [json!(0.5), json!(-1), json!(-1.0), json!(1e30), json!("0")] {
        root["nodes"][1]["mesh"] = number;
        assert_has(
            &Client::new().unopenable("bad.gltf", root.to_string()),
            "expected a whole number from 0 up at line 1",
        );
    }
}

#[test]
fn the_later_of_two_members_counts_and_null_or_nan_is_none() {
    let node =
        r#"{"name": "a", "mesh": 7, "name": "NaN \" NaN", "mesh": 0, "camera": null, "extras": {"low": -Infinity}}"#;
    let text = file(&[], json!([]), json!({ "nodes": "NODES" })).to_string();
    let text = text.replace(r#""NODES""#, &format!(r#"[], "nodes": [{node}]"#));
    let mut client = Client::new();
    let warnings =
        client.open(&client.write("a.gltf", text.replace(r#""count":4"#, r#""count":4,"min":[NaN,NaN,NaN]"#)));
    assert_has(&warnings, "not finite were left out");
    assert_eq!(written(&mut client)["nodes"], json!([{ "name": "NaN \" NaN", "mesh": 0, "extras": { "low": null } }]));
}

#[test]
fn a_uv_that_is_not_finite_leaves_the_others() {
    let uvs = floats(&[0.5, 0.5, f32::NAN, 1.0, 0.25, 0.25, 1.0, 1.0]);
    let accessors = json!([{ "bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2" }]);
    let meshes = json!([{ "primitives": [square(json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 } }))] }]);
    let mut client = opened(&file(&[uvs], accessors, json!({ "meshes": meshes })));
    assert_near!(client.mesh("it")["attributes"]["uv"], [0.5, 0.5, 0, 0, 0.25, 0.25, 1, 1]);
}

#[test]
fn an_edit_of_an_older_material_reaches_the_readers_that_prefer_that() {
    const OLDER: &str = "KHR_materials_pbrSpecularGlossiness";
    let older =
        json!({ "diffuseFactor": [1, 0, 0, 1], "diffuseTexture": { "index": 2 }, "specularFactor": [0.5, 0.5, 0.5] });
    let mut client = opened(&painted(json!({ "extensions": { OLDER: older } })));
    client.run(batch([set("m.base_color", json!([0, 0, 1])), set("m.roughness", 0.25)]));
    let out = written(&mut client);
    let kept = &out["materials"][0]["extensions"][OLDER];
    assert_near!(
        json!([kept["diffuseFactor"], kept["glossinessFactor"], kept["specularFactor"]]),
        [0, 0, 1, 1, 0.75, 0.5, 0.5, 0.5]
    );
    assert_eq!(color_of(&out, &kept["diffuseTexture"]), [0, 0, 255]);

    // As a scene has it that stored the extension whole.
    client.run(batch([
        unwire("m.base_color_texture"),
        set("m.passthrough", json!({ "extensions": { OLDER: older } }).to_string()),
    ]));
    let kept = written(&mut client)["materials"][0]["extensions"][OLDER].take();
    assert_eq!((&kept["diffuseFactor"], kept.get("diffuseTexture")), (&json!([0.0, 0.0, 1.0, 1.0]), None));
    client.run(set("m.metallic", 1));
    assert_eq!(written(&mut client).get("extensionsUsed"), None);

    let both =
        painted(json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1] }, "extensions": { OLDER: older } }));
    assert_has(&client.open(&client.write("both.gltf", both.to_string())), "metallic-roughness as well");
    assert_near!(client.colors(), [0, 1, 0, 1]);
}

#[test]
fn a_texture_in_any_extension_is_renumbered_and_another_index_does_not_pass() {
    let extensions = json!({
        "MOZ_lightmap": { "index": 0, "intensity": 2 },
        "ANY_layers": { "layers": [{ "mask": { "index": 1, "texCoord": 0 } }], "textures": [{ "index": 0 }], "sides": 3 },
        "ANY_detail": { "detailTextureIndex": 1 },
        "ANY_switch": { "other": { "index": 1 } },
    });
    let root =
        painted(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 2 } }, "extensions": extensions }));
    let mut client = Client::new();
    let warnings = client.open(&client.write("a.gltf", root.to_string()));
    assert!(warnings.contains("ANY_detail was left out") && warnings.contains("ANY_switch was left out"), "{warnings}");
    let out = written(&mut client.reopened());
    let kept = &out["materials"][0]["extensions"];
    let uses = [&kept["MOZ_lightmap"], &kept["ANY_layers"]["layers"][0]["mask"], &kept["ANY_layers"]["textures"][0]];
    assert_eq!(uses.map(|used| color_of(&out, used)), [[255, 0, 0], [0, 255, 0], [255, 0, 0]]);
    assert_eq!((&out["extensionsUsed"], &uses[0]["intensity"]), (&json!(["ANY_layers", "MOZ_lightmap"]), &json!(2)));
}

#[test]
fn a_primitive_without_a_material_has_the_default_of_gltf() {
    let mut root = painted(json!({ "emissiveFactor": [1, 0, 0] }));
    root["meshes"] = json!([{ "primitives": [square(json!({ "material": 0 }))] }, { "primitives": [square(json!({}))] },
        { "primitives": [square(json!({ "material": 0 })), square(json!({}))] }]);
    root["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "name": "bare", "mesh": 1 }, { "mesh": 2 }]);
    let mut client = opened(&root).reopened();
    let bare = client.material("bare", "material");
    assert_eq!((bare.base_color.0, bare.metallic, bare.roughness, bare.double_sided), ([1.0; 4], 1.0, 1.0, false));
    let out = written(&mut client);
    let primitives = out["meshes"].as_array().unwrap().iter().flat_map(|mesh| mesh["primitives"].as_array().unwrap());
    assert_eq!(Json::from_iter(primitives.map(|primitive| primitive["material"].clone())), json!([0, null, 0, null]));

    let mut client = opened(&file(&[], json!([]), json!({})));
    assert_eq!(client.material("it", "material").metallic, 1.0);
    client.run(set("scene.material", json!([1, 0, 0])));
    client.run(add("File", "linked", "scene", json!({ "path": client.path("model.gltf"), "material": [0, 0, 1] })));
    assert_near!(client.colors(), [[1, 0, 0, 1], [0, 0, 1, 1]]);
}

#[test]
fn each_min_filter_is_kept() {
    for filter in [9728, 9729, 9984, 9985, 9986, 9987] {
        let mut root = painted(json!({ "normalTexture": { "index": 0 } }));
        root["textures"][0]["sampler"] = 0.into();
        root["samplers"] = json!([{ "magFilter": 9728, "minFilter": filter, "wrapS": 10497, "wrapT": 10497 }]);
        assert_eq!(written(&mut opened(&root).reopened())["samplers"], root["samplers"]);
    }
}

#[test]
fn a_webp_is_read_where_there_is_no_other_image() {
    let mut root = painted(json!({ "emissiveTexture": { "index": 0 }, "normalTexture": { "index": 1 } }));
    let webp = BASE64_STANDARD.encode(image_of([9, 8, 7], image::ImageFormat::WebP));
    let extension = json!({ "EXT_texture_webp": { "source": 2 } });
    root["images"][2] = json!({ "uri": format!("data:image/webp;base64,{webp}") });
    root["textures"] = json!([{ "extensions": extension }, { "source": 1, "extensions": extension }]);
    root["extensionsUsed"] = json!(["EXT_texture_webp"]);
    let mut client = Client::new();
    assert_eq!(client.open(&client.write("a.gltf", root.to_string())), "[]");
    let out = written(&mut client.reopened());
    assert_eq!(
        ["emissiveTexture", "normalTexture"].map(|slot| color_of(&out, &out["materials"][0][slot])),
        [[9, 8, 7], [0, 255, 0]]
    );
}

#[test]
fn a_hidden_node_hides_what_it_holds_until_it_is_shown() {
    let visibility = |visible: Json| json!({ "KHR_node_visibility": visible });
    let nodes = json!([
        { "name": "hidden", "mesh": 0, "children": [1], "extensions": visibility(json!({ "visible": false })) },
        { "mesh": 0 },
        { "mesh": 0, "extensions": visibility(json!({})) },
    ]);
    let root = file(&[], json!([]), json!({ "nodes": nodes, "extensionsUsed": ["KHR_node_visibility"] }));
    let mut client = Client::new();
    assert_eq!(client.open(&client.write("a.gltf", root.to_string())), "[]");
    assert_eq!(client.stats()["objects"], 1);
    assert_eq!(client.after([set("hidden.visible", true)]).stats()["objects"], 3);
}

#[test]
fn a_pointer_at_a_placement_or_a_weight_animates_as_a_plain_channel_does() {
    let pieces = [floats(&[0.0, 1.0]), floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.6, 0.0, 0.8])];
    let accessor =
        |view, count, shape| json!({ "bufferView": view, "componentType": 5126, "count": count, "type": shape });
    let accessors =
        json!([accessor(1, 2, "SCALAR"), accessor(0, 2, "VEC3"), accessor(2, 2, "VEC4"), accessor(0, 4, "SCALAR")]);
    let animated = |output: usize, target: Json| {
        let rest = json!({
            "meshes": [{ "primitives": [square(json!({ "targets": [{ "POSITION": 0 }, { "POSITION": 0 }] }))] }],
            "animations": [{ "channels": [{ "sampler": 0, "target": target }], "samplers": [{ "input": 1, "output": output }] }],
            "extensionsUsed": ["KHR_animation_pointer"],
        });
        let mut client = Client::new();
        let warnings = client.open(&client.write("a.gltf", file(&pieces, accessors.clone(), rest).to_string()));
        client.scene.seek(12.0).unwrap();
        (client.drawn(), warnings)
    };
    let pointer = |to: &str| json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": to } } });
    let (still, warnings) = animated(1, pointer("/cameras/0/perspective/yfov"));
    assert_has(&warnings, "/cameras/0/perspective/yfov");
    for (output, path) in [(2, "translation"), (2, "scale"), (3, "rotation"), (4, "weights")] {
        let plain = animated(output, json!({ "node": 0, "path": path }));
        assert_eq!(animated(output, pointer(&format!("/nodes/0/{path}"))), plain);
        assert!(plain.0 != still && plain.1 == "[]", "{path}");
    }
    assert_eq!(animated(1, pointer("/nodes/0/weights/1")), animated(4, pointer("/nodes/0/weights")));
}

#[test]
fn meshes_cameras_and_lights_keep_their_own_names() {
    let rest = json!({
        "meshes": [{ "name": "Cube", "primitives": [square(json!({}))] }, { "name": "Twin", "primitives": [square(json!({}))] }],
        "cameras": [{ "name": "Lens", "type": "perspective", "perspective": {} }],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "name": "Noon", "type": "directional" }] } },
        "nodes": [
            { "name": "left", "mesh": 0 }, { "name": "Cube", "mesh": 0 }, { "name": "right", "mesh": 1 },
            { "name": "eye", "camera": 0 }, { "name": "sun", "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ],
    });
    let mut client = opened(&file(&[], json!([]), rest)).reopened();
    let material = client.get_in_full("left.material");
    client.run(batch([
        add("Reference", "copy", "scene", json!({ "material": material })),
        wire("left.geometry", "copy.source"),
    ]));
    let out = written(&mut client);
    let names = |list: &Json| Json::from_iter(list.as_array().unwrap().iter().map(|own| own["name"].clone()));
    let lights = &out["extensions"]["KHR_lights_punctual"]["lights"];
    assert_eq!(
        Json::from_iter([&out["nodes"], &out["meshes"], &out["cameras"], lights].map(names)),
        json!([["left", "Cube", "right", "eye", "sun", "copy"], ["Cube", "Twin"], ["Lens"], ["Noon"]])
    );
}

#[test]
fn tangents_stay_with_the_primitives_that_have_them() {
    let pieces = [floats(&[0.0, 0.0, 1.0].repeat(4)), floats(&[0.0, 1.0, 0.0, -1.0].repeat(4))];
    let accessor = |view, shape| json!({ "bufferView": view, "componentType": 5126, "count": 4, "type": shape });
    let with = square(json!({ "attributes": { "POSITION": 0, "NORMAL": 1, "TANGENT": 2 } }));
    for without in [square(json!({ "attributes": { "POSITION": 0, "NORMAL": 1 } })), square(json!({}))] {
        let meshes = json!([{ "primitives": [without, with] }]);
        let root = file(&pieces, json!([accessor(1, "VEC3"), accessor(2, "VEC4")]), json!({ "meshes": meshes }));
        let mut client = opened(&root).reopened();
        let out = written(&mut client);
        let primitives = out["meshes"][0]["primitives"].as_array().unwrap();
        assert_eq!(
            Vec::from_iter(primitives.iter().map(|own| own["attributes"].get("TANGENT").is_some())),
            [true, false]
        );
        let tangents = client.through("again.glb").mesh("it")["attributes"]["tangent"].take();
        assert_eq!(numbers(&tangents), [[0.0, 1.0, 0.0, -1.0].repeat(4), vec![0.0; 16]].concat());
    }
}

#[test]
fn the_default_of_gltf_gives_way_to_any_holder_and_apply_keeps_that() {
    let mut client = opened(&file(&[], json!([]), json!({}))).after([
        add("Transform", "turn", "scene", json!({ "material": [1, 0, 0] })),
        wire("it.object", "turn.Input0"),
        add("Group", "shelf", "scene", json!({ "material": [0, 0, 1] })),
        add("Reference", "copy", "shelf", json!({})),
        wire("it.geometry", "copy.source"),
    ]);
    assert_near!(client.colors(), [[1, 0, 0, 1], [0, 0, 1, 1]]);
    client.run(remove("shelf"));
    client.apply_lawfully("turn");
}
