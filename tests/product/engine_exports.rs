//! The options of an export, and what engines need in one.

use crate::command_line::nestwire;
use crate::support::*;
use serde_json::{Value as Json, json};

/// The document, its warnings, and another client that has opened it.
#[track_caller]
fn exported(client: &mut Client, mut options: Json) -> (Json, String, Client) {
    let path = client.path("out.gltf");
    options["path"] = json!(path);
    let warnings = client.call("export", options)["warnings"].to_string();
    let mut other = Client::new();
    assert_eq!(other.open(&path), "[]");
    (serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap(), warnings, other)
}

fn names(document: &Json) -> Vec<&str> {
    document["nodes"].as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap()).collect()
}

/// All that is drawn, whatever its order.
fn shape(client: &mut Client) -> Json {
    json!([client.area_and_volume(), client.stats()["bounds"]])
}

const FOREST: &str = r#"
    Module tree
      Parameter tint {"type": "Color"}
      Cone cone {"segments": 6}
    Scatter forest {"count": 200, "keep_surface": false, "carry": ["age"]}
      StoreAttribute aged {"name": "age"}
        Grid land {"size": [20, 20]}
    Random chance
    Ramp ramp
    Expression turn {"formula": "vec(10, 360 * chance, 0)"}
    tree.object -> forest.module
    tint.value -> cone.material
    chance.value -> ramp.factor
    chance.value -> aged.value
    chance.value -> turn.chance
    turn.vector -> forest.copy_rotation
    ramp.color -> forest.tint"#;

#[test]
fn copies_of_many_colours_are_instances_of_one_mesh_and_come_back_with_what_they_carry() {
    let mut client = Client::with(FOREST);
    let (document, warnings, mut opened) = exported(&mut client, json!({ "instancing": true }));
    let count = |name: &str| document[name].as_array().unwrap().len();
    assert_eq!((count("nodes"), count("meshes"), count("materials"), &*warnings), (2, 1, 1, "[]"));
    assert_within(&shape(&mut opened), shape(&mut client), 1e-2);

    let scene = nestwire::EvaluatedScene::of(&mut opened.scene).unwrap();
    let tints = Vec::from_iter(scene.copies().unwrap().map(|(_, copy)| copy.tint().unwrap().to_array()));
    assert_near!(tints, client.colors());
    assert!(scene.copies().unwrap().all(|(_, copy)| copy.attribute("age").is_some()));
}

#[test]
fn mirrored_instances_get_a_mirrored_node_and_sheared_ones_stay_nodes() {
    let mut client = Client::with("Array row {\"count\": 4, \"copy_scale\": [1, -2, 1]}\n Cone cone");
    let (document, _, mut opened) = exported(&mut client, json!({ "instancing": true }));
    assert_eq!(document["nodes"][1]["scale"], json!([-1.0, 1.0, 1.0]));
    assert_within(&shape(&mut opened), shape(&mut client), 1e-3);

    let mut client = Client::with(FOREST)
        .after([set("forest.copy_scale", json!([1, 3, 1])), set("cone.rotation", json!([0, 0, 40]))]);
    let (_, warnings, mut opened) = exported(&mut client, json!({ "instancing": true }));
    assert_has(&warnings, "such copies in `land` are nodes");
    assert_within(&shape(&mut opened), shape(&mut client), 1e-2);
}

const GROWING: &str = r#"
    Array row {"count": 3, "step": [3, 0, 0]}
      Box crate
    Expression size {"formula": "1 + t"}
    size.vector -> row.copy_scale"#;

#[test]
fn the_motion_of_copies_is_in_the_clip_whatever_the_options() {
    for options in [json!({}), json!({ "instancing": true }), json!({ "quantize": true, "compress": true })] {
        let mut client = Client::with(GROWING);
        let (_, warnings, mut opened) = exported(&mut client, options);
        assert!(!warnings.contains("as at frame"), "{warnings}");
        for frame in [0.0, 12.0, 100.0] {
            client.scene.seek(frame).unwrap();
            opened.scene.seek(frame).unwrap();
            assert_within(&shape(&mut opened), shape(&mut client), 1e-3);
        }
    }
    let mut client = Client::with(GROWING).after([key("row.count", 0, json!(3)), key("row.count", 10, json!(5))]);
    let (document, warnings, _) = exported(&mut client, json!({}));
    assert_has(&warnings, "`crate` is written as at frame 0");
    assert!(document["animations"].is_null());
}

#[test]
fn compression_loses_nothing_and_quantising_little() {
    let outline = "Sphere ball {\"segments\": 64, \"rings\": 32, \"position\": [3, 0, 0]}\n Polyline line\n Point dot";
    let mut client = Client::with(outline);
    let mut sizes = Vec::new();
    for (quantize, compress, tolerance) in
        [(false, false, 1e-9), (false, true, 1e-9), (true, false, 1e-3), (true, true, 1e-3)]
    {
        let (document, _, mut opened) = exported(&mut client, json!({ "quantize": quantize, "compress": compress }));
        assert_within(&shape(&mut opened), shape(&mut client), tolerance);
        assert_eq!(
            document["extensionsRequired"].as_array().map_or(0, Vec::len),
            usize::from(quantize) + usize::from(compress)
        );
        sizes.push(document["buffers"][0]["byteLength"].as_f64().unwrap());
    }
    assert!(sizes[1] < 0.7 * sizes[0] && sizes[2] < 0.7 * sizes[0] && sizes[3] < 0.3 * sizes[0], "{sizes:?}");
}

#[test]
fn only_one_node_goes_out_where_it_stands_with_what_it_holds() {
    let mut client = Client::with(
        r#"
        Box table {"position": [5, 0, 0]}
          Box cup {"position": [0, 2, 0], "size": 0.5}
            Box spoon {"position": [0, 1, 0], "size": 0.5}
          Box plate
        Light lamp
        Box hidden {"visible": false}"#,
    );
    let (document, _, mut opened) = exported(&mut client, json!({ "only": "cup" }));
    assert_eq!(names(&document), ["table", "cup", "spoon"]);
    assert_near!(opened.stats()["bounds"], [[4.75, 1.75, -0.25], [5.25, 3.25, 0.25]]);
    let refusal =
        client.refused("refused", command("export", json!({ "path": client.path("a.stl"), "only": "hidden" })));
    assert_has(&refusal, "`hidden` draws nothing");
}

#[test]
fn a_print_is_in_millimetres_with_z_up() {
    let client = Client::with("Box part {\"size\": [0.01, 0.02, 0.03], \"position\": [0, 0.01, 0.015]}");
    client.write("part.ron", client.saved());
    for name in ["part.stl", "part.obj", "part.ply"] {
        assert_eq!(nestwire(&client, &format!("export part.ron --out-unit mm --out-up z -o {name}")).0, 0);
        let mut opened = Client::new();
        opened.open(&client.path(name));
        assert_within(&shape(&mut opened), json!([[2200, 6000], [[-5, -30, 0], [5, 0, 20]]]), 1e-2);
    }
    for (flags, cause) in [
        ("--out-unit mm -o a.glb", "always in metres"),
        ("--instancing -o a.stl", "only glTF"),
        ("--only part -o a.ron", "models only"),
    ] {
        let (status, _, messages) = nestwire(&client, &format!("export part.ron {flags}"));
        assert_eq!(status, 1);
        assert_has(&messages, cause);
    }
}

#[test]
fn an_asset_has_its_levels_and_collision_shapes_in_place_under_each_engines_names() {
    let mut client = Client::with(
        r#"
        Asset rock {"position": [4, 0, 0], "rotation": [0, 0, 90]}
          Sphere fine {"position": [1, 0, 0]}
          Sphere coarse {"position": [1, 0, 0], "segments": 8, "rings": 4, "visible": false}
        Box shell {"position": [1, 0, 0], "size": 2, "visible": false}
        coarse.geometry -> rock.levels
        shell.geometry -> rock.collision"#,
    );
    let (document, warnings, mut opened) = exported(&mut client, json!({}));
    assert_eq!((names(&document), &*warnings), (vec!["rock", "rock_LOD0", "rock_LOD1", "rock_00-convcolonly"], "[]"));
    assert_near!(opened.stats()["bounds"], [[3, 0, -1], [5, 2, 1]]);
    client.assert_sound();

    assert_eq!(names(&exported(&mut client, json!({ "quantize": true })).0), names(&document));
    client.run(batch([add("Array", "row", "scene", json!({})), wire("rock.object", "row.Input0")]));
    assert_has(&exported(&mut client, json!({})).1, "`row` does not reach the levels");
    client.scene.undo();

    client.run(batch([set("rock.engine", "Unreal"), unwire("rock.levels")]));
    assert_eq!(names(&exported(&mut client, json!({})).0), ["rock_root", "rock", "UCX_rock_00"]);
    assert_has(&client.call("export", json!({ "path": client.path("a.obj") })).to_string(), "only glTF has the levels");
}

#[test]
fn a_normal_map_brings_tangents_even_to_a_faceted_mesh() {
    let mut client = Client::with(
        "Grid floor\nMaterial bumpy\nTexture map\nmap.texture -> bumpy.normal_texture\nbumpy.material -> floor.material",
    );
    client.run(set("map.image", json!(client.write("map.png", four_color_png()))));
    let (_, _, mut opened) = exported(&mut client, json!({}));
    let mesh = crate::unwrap::mesh_of(&mut opened, "scene");
    assert_near!(mesh.find_attribute("tangent").unwrap().get(0), [1, 0, 0, 1]);

    let mut faceted = Client::with("Box crate").through("box.stl");
    faceted.run(set("scene.material", json!({ "normal_texture": { "image": client.path("map.png") } })));
    let attributes = &faceted.gltf_json("a.gltf")["meshes"][0]["primitives"][0]["attributes"];
    assert!(attributes["TANGENT"].is_number() && attributes["NORMAL"].is_number());
}

#[test]
fn glass_goes_through_gltf_and_an_environment_is_named_as_lost() {
    let mut client =
        Client::with("Sphere ball {\"material\": {\"transmission\": 0.75, \"ior\": 1.33}}\nEnvironment sky");
    let (document, warnings, mut opened) = exported(&mut client, json!({}));
    assert_has(&warnings, "no light from all around, as `sky` has");
    let material = opened.material("ball", "material");
    assert_eq!((material.transmission, material.ior, material.thin_walled), (0.75, 1.33, false));
    assert_eq!(exported(&mut opened, json!({})).0["materials"], document["materials"]);
}
