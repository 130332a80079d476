//! glTF, read from small files made here, and written as the specification demands.

use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

pub fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A file with one buffer view for each piece of data. Its mesh 0 is the four corners of a square, in view 0.
pub fn file(pieces: &[Vec<u8>], accessors: Json, rest: Json) -> Json {
    let square = floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    let pieces = || [&square].into_iter().chain(pieces);
    let mut root = json!({
        "asset": { "version": "2.0" },
        "buffers": pieces().map(|piece| json!({ "uri": format!("data:;base64,{}", BASE64_STANDARD.encode(piece)) })).collect::<Json>(),
        "bufferViews": pieces().enumerate().map(|(index, piece)| json!({ "buffer": index, "byteLength": piece.len() })).collect::<Json>(),
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "nodes": [{ "name": "it", "mesh": 0 }],
    });
    root["accessors"].as_array_mut().unwrap().extend(accessors.as_array().unwrap().clone());
    rest.as_object().unwrap().iter().for_each(|(name, value)| root[name] = value.clone());
    root
}

pub fn opened(root: &Json) -> Client {
    let mut client = Client::new();
    client.open(&client.write("model.gltf", root.to_string()));
    client
}

pub fn written(client: &mut Client) -> Json {
    serde_json::from_slice(&std::fs::read(client.export("out.gltf")).unwrap()).unwrap()
}

#[test]
fn every_primitive_mode() {
    let modes = json!([
        [[], []],
        [[], [[0, 1], [2, 3]]],
        [[], [[0, 1, 2, 3, 0]]],
        [[], [[0, 1, 2, 3]]],
        [[[0, 1, 2]], []],
        [[[0, 1, 2], [1, 3, 2]], []],
        [[[1, 2, 0], [2, 3, 0]], []],
    ]);
    for (mode, wanted) in modes.as_array().unwrap().iter().enumerate() {
        let mut client = opened(&file(
            &[],
            json!([]),
            json!({ "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": mode }] }] }),
        ));
        let mesh = client.mesh("it");
        assert_eq!(json!([mesh["faces"], mesh["lines"]]), *wanted, "mode {mode}");
        assert_eq!(client.through("again.glb").stats(), client.stats());
    }
}

#[test]
fn interleaved_quantised_and_sparse_accessors_with_colours_and_uv_sets() {
    // Each vertex: three signed bytes of position, padding, and a colour of four bytes.
    let vertices = vec![0, 0, 0, 9, 255, 0, 0, 255, 127, 0, 0, 9, 0, 255, 0, 255, 0, 128, 0, 9, 0, 0, 255, 51];
    let sparse =
        json!({ "count": 1, "indices": { "bufferView": 2, "componentType": 5121 }, "values": { "bufferView": 3 } });
    let accessors = json!([
        { "bufferView": 1, "componentType": 5120, "normalized": true, "count": 3, "type": "VEC3" },
        { "bufferView": 1, "byteOffset": 4, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC4" },
        { "componentType": 5126, "count": 3, "type": "VEC2" },
        { "componentType": 5126, "count": 3, "type": "VEC2", "sparse": sparse },
    ]);
    let attributes = json!({ "POSITION": 1, "COLOR_0": 2, "TEXCOORD_0": 3, "TEXCOORD_1": 4 });
    let mut root = file(
        &[vertices, vec![2], floats(&[0.25, 0.75])],
        accessors,
        json!({ "meshes": [{ "primitives": [{ "attributes": attributes }] }] }),
    );
    root["bufferViews"][1]["byteStride"] = 8.into();
    let mut client = opened(&root);
    for mesh in [client.mesh("it"), client.through("saved.ron").through("again.glb").mesh("it")] {
        assert_near!(mesh["positions"], [0, 0, 0, 1, 0, 0, 0, -1, 0]);
        assert_near!(
            json!([mesh["attributes"]["color"][2], mesh["attributes"]["uv1"]]),
            [0, 0, 1, 0.2, 0, 0, 0, 0, 0.25, 0.75]
        );
    }
}

#[test]
fn hierarchy_names_shared_meshes_and_gpu_instances() {
    let half = 0.5f32.sqrt();
    let nodes = json!([
        { "name": "Left arm", "children": [1, 2], "rotation": [0, 0, half, half] },
        { "name": "Left arm", "mesh": 0, "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 0, 0, 1] },
        { "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } } },
    ]);
    let mut client = opened(&file(&[], json!([]), json!({ "nodes": nodes })));
    assert_eq!(client.held("Left_arm"), ["Left_arm_2", "mesh"]);
    assert_eq!(
        json!([client.get("Left_arm.rotation"), client.get("Left_arm_2.scale")]),
        json!([[0.0, 0.0, 90.0], [2.0, 2.0, 2.0]])
    );
    assert_eq!(
        client.stats(),
        json!({ "objects": 5, "vertices": 20, "faces": 10, "bounds": [[-2.0, 0.0, 0.0], [0.0, 7.0, 0.0]] })
    );
    let out = written(&mut client.through("saved.ron"));
    assert_eq!((out["meshes"].as_array().unwrap().len(), &out["nodes"][1]["name"]), (1, &json!("Left arm")));
    assert_eq!(client.through("again.glb").stats(), client.stats());
}

#[test]
fn materials_textures_cameras_and_lights_go_in_and_out() {
    let texture = json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0.0], "rotation": 0.0, "scale": [2.0, 2.0] } } });
    let pbr = json!({ "baseColorFactor": [1.0, 0.5, 0.0, 1.0], "metallicFactor": 0.25, "roughnessFactor": 1.0, "baseColorTexture": texture });
    let materials = json!([
        { "name": "Gold leaf", "pbrMetallicRoughness": pbr, "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": false },
        { "emissiveFactor": [1.0, 0.5, 0.0], "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4.0 } } },
    ]);
    let primitives = [0, 1].map(|material| json!({ "attributes": { "POSITION": 0 }, "mode": 5, "material": material }));
    let camera = json!({ "name": "Plan", "type": "orthographic", "orthographic": { "xmag": 4.0, "ymag": 2.0, "znear": 0.5, "zfar": 9.0 } });
    let light = json!({ "name": "Bulb", "type": "point", "color": [1.0, 0.0, 0.0], "intensity": 20.0, "range": 3.0 });
    let root = file(
        &[four_color_png()],
        json!([]),
        json!({
            "meshes": [{ "primitives": primitives }],
            "nodes": [{ "name": "it", "mesh": 0, "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } }],
            "materials": materials, "textures": [{ "source": 0, "sampler": 0 }], "samplers": [{ "wrapS": 33648, "magFilter": 9728 }],
            "images": [{ "bufferView": 1 }], "cameras": [camera], "extensions": { "KHR_lights_punctual": { "lights": [light] } },
        }),
    );
    let mut client = opened(&root).through("saved.ron");
    assert_eq!(
        (client.held("it"), client.source("it.materials").unwrap().as_str()),
        (vec!["Plan", "Bulb"], "Gold_leaf.material")
    );
    let out = written(&mut client);
    assert_eq!((&out["materials"][0], &out["cameras"][0]), (&materials[0], &camera));
    assert_eq!(
        (&out["materials"][1]["extensions"], &out["extensions"]),
        (&materials[1]["extensions"], &root["extensions"])
    );
    assert_eq!(out["samplers"], json!([{ "wrapS": 33648, "wrapT": 10497, "magFilter": 9728 }]));
    let attributes = &out["meshes"][0]["primitives"][0]["attributes"];
    assert!(attributes["TEXCOORD_0"].is_number() && attributes["TEXCOORD_1"].is_number(), "a texture needs its UV set");
}

#[test]
fn shear_is_written_as_two_nodes_and_never_as_a_matrix() {
    let mut client =
        Client::with("Box b {\"offset\": [1,0,0,0, 0.5,1,0,0, 0,0,1,0, 1,2,3,1]}\n Box inner {\"position\": 1}");
    let nodes = written(&mut client)["nodes"].take();
    assert_eq!(
        nodes.as_array().unwrap().iter().map(|node| &node["name"]).collect::<Vec<_>>(),
        ["b shear", "b", "inner"]
    );
    assert!(!nodes.to_string().contains("matrix"));
    assert_within(&client.through("out.gltf").get("inner.world"), client.get("inner.world"), 1e-12);
}

#[test]
fn what_is_left_out_is_named() {
    let rest = json!({
        "extensionsUsed": ["KHR_materials_sheen"],
        "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }, {}],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "normalTexture": { "index": 0 } }], "textures": [{ "source": 0 }], "images": [{ "uri": "lost%20map.png" }],
    });
    let mut client = Client::new();
    let warnings = client.open(&client.write("model.gltf", file(&[], json!([]), rest).to_string()));
    for part in ["KHR_materials_sheen", "lost map.png", "not in the scene", "complete no triangle"] {
        assert_has(&warnings, part);
    }
}

#[test]
fn a_fault_names_the_object_that_has_it() {
    let faults = [
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "node 0: mesh 0: primitive 0: there is no accessor 7"),
        ("/accessors/0/count", json!(5), "accessor 0: its 5 elements reach past the end of buffer view 0"),
        ("/accessors/0/count", json!(4_000_000_000u64), "more than the limit"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0 must be VEC3"),
        ("/bufferViews/0/byteLength", json!(49), "past the end of its buffer"),
        ("/buffers/0/uri", json!("absent.bin"), "absent.bin"),
        ("/buffers/0/uri", json!("https://models.invalid/a.bin"), "not fetched"),
        ("/nodes", json!([{ "children": [1, 1] }, {}]), "node 1 has two parents"),
        ("/asset/version", json!("1.0"), "only glTF 2"),
    ];
    for (pointer, value, cause) in faults {
        let mut root = file(&[], json!([]), json!({}));
        *root.pointer_mut(pointer).unwrap() = value;
        assert_has(&Client::new().unopenable("bad.gltf", root.to_string()), cause);
    }
}

#[test]
fn a_consumed_cutter_gets_no_node_unless_it_has_more_to_show() {
    let mut client = Client::with(
        r#"
        Boolean cut {"operation": "Difference"}
            Box plate {"size": 4}
            Box cutter
            Group drills
                Box drill {"position": [1, 1, 1], "size": 0.5}
            Box mount {"position": [-1, -1, -1], "size": 0.5}
                Camera eye
            Box hinge {"position": [1, -1, -1], "size": 0.5}
                Bone joint
            Group socket
        Mesh blank
        Time time
        time.seconds -> drill.rotation"#,
    );
    let reply = client.call("export", json!({ "path": client.path("out.gltf") }));
    assert!(!reply["warnings"].to_string().contains("drill"), "{reply}");
    let file = client.gltf_json("out.gltf");
    let nodes = file["nodes"].as_array().unwrap();
    let names = Vec::from_iter(nodes.iter().map(|node| &node["name"]));
    assert_eq!(names, ["plate", "mount", "eye", "hinge", "joint", "socket", "blank"]);
    assert_eq!([&nodes[1]["children"], &nodes[3]["children"]], [&json!([2]), &json!([4])]);
    assert_eq!(file.get("animations"), None);

    let obj = std::fs::read_to_string(client.export("out.obj")).unwrap();
    assert_eq!(Vec::from_iter(obj.lines().filter(|line| line.starts_with("o "))), ["o plate"]);
    client.run(set("cut.enabled", false));
    assert_eq!(client.gltf_json("out.gltf")["nodes"].as_array().unwrap().len(), 10);
}
