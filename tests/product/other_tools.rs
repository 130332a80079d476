//! Models as other tools write them.

use crate::support::*;
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};

pub fn model(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models").join(name)
}

#[test]
fn compressed_models_draw_and_move_as_their_original_does() {
    let measures = |name: &str| {
        let mut client = Client::new();
        assert_eq!(client.open(&model(name)), "[]");
        client.scene.seek(7.0).unwrap();
        let attributes = client.mesh("scene")["attributes"].take();
        let mean = |name: &str| {
            numbers(&attributes[name]).iter().map(|own| own.abs()).sum::<f64>()
                / numbers(&attributes[name]).len() as f64
        };
        json!([client.stats()["bounds"], client.area_and_volume(), mean("normal"), mean("color")])
    };
    for name in ["draco.glb", "meshopt.glb", "meshopt_khr.glb"] {
        assert_within(&measures(name), measures("plain.glb"), 0.02);
    }
}

#[test]
fn text_in_latin_1_or_utf_16_reads_as_in_utf_8() {
    let files = [
        ("a.obj", "o Café\nv 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n"),
        (
            "a.STL",
            "solid Café\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid\n",
        ),
        (
            "a.Ply",
            "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\nproperty float durée\nend_header\n1 2 3 4\n",
        ),
        ("a.gltf", r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "Café"}]}"#),
    ];
    for (name, text) in files {
        let mut client = Client::new();
        client.open(&client.write(name, text));
        let clean = client.saved();
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf_16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
        for bytes in [
            Vec::from_iter(text.chars().map(|c| c as u8)),
            utf_16(u16::to_le_bytes),
            utf_16(u16::to_be_bytes),
            marked.clone().into(),
        ] {
            client.open(&client.write(name, bytes));
            assert_eq!(client.saved(), clean, "{name}");
        }
    }
}

#[test]
fn a_texture_is_found_however_its_path_is_written() {
    let mut client = Client::new();
    std::fs::create_dir(client.path("Maps")).unwrap();
    ["Maps/old wood.png", "100%25.png", "beside.png"]
        .into_iter()
        .for_each(|name| drop(client.write(name, four_color_png())));
    let obj = client.write("a.obj", "mtllib A.MTL\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood\nf 1 2 3\n");
    for path in [r".\Maps\old wood.png", "Maps/old%20wood.png", "maps/OLD WOOD.PNG", "100%25.png", r"C:\art\beside.png"]
    {
        client.write("a.mtl", format!("newmtl wood\nmap_Kd {path}\n"));
        assert_eq!(client.open(&obj), "[]");
        assert!(client.material("wood", "material").base_color_texture.is_some(), "{path}");
    }
}

#[test]
fn material_extensions_and_extras_pass_through_a_saved_scene_into_an_export() {
    let mut client = Client::with("Box b");
    let mut file = client.gltf_json("in.gltf");
    client.write("four.png", four_color_png());
    let coat = json!({ "clearcoatFactor": 0.5, "clearcoatNormalTexture": { "index": 1, "scale": 2.0, "texCoord": 0 } });
    (file["images"], file["textures"]) = (json!([{ "uri": "four.png" }]), json!([{}, { "source": 0 }]));
    (file["extensionsUsed"], file["asset"]["copyright"]) =
        (json!(["KHR_materials_clearcoat"]), "Whoever made it".into());
    file["materials"][0]["extensions"]["KHR_materials_clearcoat"] = coat;
    let owners = ["", "/asset", "/scenes/0", "/nodes/0", "/meshes/0", "/materials/0"];
    owners
        .into_iter()
        .for_each(|owner| file.pointer_mut(owner).unwrap()["extras"] = json!({ "of": owner, "list": [1, "\"two\""] }));
    assert_eq!(client.open(&client.write("in.gltf", file.to_string())), "[]");
    let written: Json = client.reopened().gltf_json("out.gltf");
    file["materials"][0]["extensions"]["KHR_materials_clearcoat"]["clearcoatNormalTexture"]["index"] = 0.into();
    for place in owners.map(|owner| format!("{owner}/extras")).iter().map(|own| &**own).chain([
        "/materials/0/extensions",
        "/extensionsUsed",
        "/asset/copyright",
    ]) {
        assert_eq!(written.pointer(place), file.pointer(place), "{place}");
    }
    assert_eq!(written["images"].as_array().unwrap().len(), 1);
    client.run(set("extras.json", "{"));
    assert_has(&client.errors().concat(), "extras: `json`: EOF");
}

#[test]
fn an_older_material_is_drawn_by_its_diffuse_colour_and_indices_into_the_file_do_not_pass() {
    let mut client = Client::with("Box a {\"material\": \"#ffffff\"}");
    let mut file = client.gltf_json("plain.gltf");
    let older = "KHR_materials_pbrSpecularGlossiness";
    file["materials"][0]["extensions"] =
        json!({ older: { "diffuseFactor": [1, 0, 0, 1] }, "MSFT_lod": { "ids": [7] } });
    (file["extensionsUsed"], file["extensionsRequired"]) = (json!([older, "MSFT_lod"]), json!(["MSFT_lod"]));
    assert_has(
        &client.open(&client.write("old.gltf", file.to_string())),
        "MSFT_lod was left out, though the model requires",
    );
    assert_near!(client.colors(), [[1, 0, 0, 1]]);
    assert_eq!(client.gltf_json("again.gltf")["extensionsUsed"], json!([older]));
}

#[test]
fn dark_vertex_colours_are_bytes_if_others_are_and_colours_of_any_domain_reach_a_ply() {
    let mut client = Client::new();
    client.open(&client.write("a.obj", "v 0 0 0 1 1 1\nv 1 0 0 255 0 0\nv 0 1 0 255 0 0\nf 1 2 3\n"));
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
    let faces = "element face 1\nproperty list uchar int vertex_indices\nproperty uchar red\nproperty uchar green\n";
    let rest = "property uchar blue\nend_header\n0 0 1\n1 0 1\n0 1 1\n3 0 1 2 0 0 255\n";
    client.call("import", json!({ "path": client.write("faces.ply", [header, faces, rest].concat()) }));
    let colors = numbers(&client.through("out.ply").mesh("scene")["attributes"]["color"]);
    assert!(colors[0] < 0.001 && colors[4] == 1.0 && colors[12..15] == [0.0, 0.0, 1.0]);
}

#[test]
fn a_boolean_keeps_the_seams_of_an_imported_mesh() {
    let mut client = Client::with("Box a").through("box.glb");
    client
        .run(batch([add("Boolean", "cut", "scene", json!({ "operation": "Union" })), wire("a.object", "cut.Input0")]));
    let text = std::fs::read_to_string(client.export("out.obj")).unwrap();
    let uvs = Vec::from_iter(text.lines().filter(|line| line.starts_with("vt ")));
    for face in text.lines().filter_map(|line| line.strip_prefix("f ")) {
        let own = face.split(' ').map(|corner| uvs[corner.split('/').nth(1).unwrap().parse::<usize>().unwrap() - 1]);
        assert_eq!(std::collections::BTreeSet::from_iter(own).len(), 3, "{face}");
    }
}

#[test]
fn no_name_steers_where_an_export_writes() {
    let mut client =
        Client::with("Box b\nMaterial m\nTexture t\nm.material -> b.material\nt.texture -> m.base_color_texture");
    let name = "../up\nmtllib /other\nnewmtl <x>&";
    client.run(batch([
        set("m.label", name),
        command("rename", json!({ "node": "b", "name": name })),
        set("t.image", json!(client.write("in.png", four_color_png()))),
    ]));
    std::fs::create_dir(client.path("out")).unwrap();
    let mut reread = client.through("out/a.obj");
    let [outer, inner] = ["", "out"].map(|folder| std::fs::read_dir(client.path(folder)).unwrap().count());
    assert_eq!(([outer, inner], reread.stats()["objects"].clone()), ([2, 3], json!(1)));
}
