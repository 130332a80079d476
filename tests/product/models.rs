//! OBJ, STL and PLY, and what all model formats share.

use crate::support::*;
use serde_json::json;

#[test]
fn every_format_keeps_shear_mirrors_and_concave_faces() {
    let mut client = Client::with(
        r#"
        Transform skew {"scale": [-2, 1, 1]}
            Box b {"rotation": [0, 0, 45], "position": [0, 5, 0], "material": [1, 0, 0]}
        Mesh l_shape {"mesh": {"positions": [[2,1,0],[1,1,0],[1,2,0],[0,2,0],[0,0,0],[2,0,0]], "faces": [[0,1,2,3,4,5]]}}
        Mesh dart {"mesh": {"positions": [[0,0,0],[2,1,0],[4,0,0],[2,3,0]], "faces": [[0,1,2,3]]}}"#,
    );
    let measures = json!([4.0 + 4.0 * 2.5f64.sqrt() + 3.0 + 4.0, 2]);
    for name in ["a.ron", "a.glb", "a.gltf", "a b.obj", "a.STL", "a.ply"] {
        let mut other = client.through(name);
        assert_near!(other.area_and_volume(), measures);
        assert_near!(other.stats()["bounds"], client.stats()["bounds"]);
        assert_eq!(Client::new().through(name).stats()["bounds"], json!(null), "an empty scene is a valid {name}");
    }
}

#[test]
fn a_model_is_imported_wired_applied_saved_and_exported() {
    let mut model = Client::with("Box hull {\"size\": [1, 2, 3]}\n Cone mast {\"rotation\": [30, 0, 0]}");
    let mut client = Client::with(r#"Transform stretch {"scale": [3, 1, -1], "pivot_mode": "ObjectCenter"}"#);
    let imported = client.call("import", json!({ "path": model.export("my boat.glb") }));
    assert_eq!(
        (&imported["id"], client.held("my_boat"), client.held("hull")),
        (&json!("my_boat"), vec!["hull", "material"], vec!["mast"])
    );
    client.run(wire("my_boat.object", "stretch.Input0"));
    client.apply_lawfully("stretch");
    assert_near!(client.through("saved.ron").through("out.glb").area_and_volume(), client.area_and_volume());
    assert_eq!(client.call("import", json!({ "path": model.path("my boat.glb") }))["id"], "my_boat_2");
}

const OBJ: &str = "mtllib paints.mtl
o Left panel
v 0 0 0 1 0 0
v 1 0 0
v 1 1 0 # a comment
v 0 1 0
vt 0 0
vt 1 1
usemtl red paint
f 1/1 2/2 \\
  3/2
usemtl wood
f -4 -2 -1
o wire
v 5 0 0
v .6e+1 0 0
l 5 6
p 1
curv 0 1 1 2
";

#[test]
fn obj_with_its_materials() {
    let mut client = Client::new();
    client.write(
        "paints.mtl",
        "newmtl red paint\nKd 1 0 0\nd 0.5\nnewmtl wood\nmap_Kd -s 2 2 1 the grain.png\nbump rough.png\n",
    );
    client.write("the grain.png", four_color_png());
    let utf16: Vec<u8> = format!("\u{feff}{OBJ}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [
        OBJ.into(),
        OBJ.replace('\n', "\r\n").into_bytes(),
        OBJ.replace('\n', "\r").into_bytes(),
        OBJ.replace("o ", "o\t").into_bytes(),
        utf16,
    ] {
        let warnings = client.open(&client.write("model.obj", bytes));
        assert!(warnings.contains("`curv`") && warnings.contains("rough.png"), "{warnings}");
        let panel = client.mesh("Left panel");
        let wire = client.mesh("wire");
        assert_eq!(json!([panel["faces"], wire["lines"]]), json!([[[0, 1, 2], [0, 2, 3]], [[1, 2]]]));
        assert_near!(
            json!([panel["attributes"]["color"][0], panel["attributes"]["color"][1]]),
            [1, 0, 0, 1, 1, 1, 1, 1]
        );
    }
    let mut again = client.through("again.obj");
    for client in [&mut client, &mut again] {
        assert_eq!(client.material("red_paint", "material").base_color.0, [1.0, 0.0, 0.0, 0.5]);
        let grain = client.material("wood", "material").base_color_texture.clone().unwrap();
        assert_eq!((grain.image.as_ref().unwrap().bytes(), grain.tiling.x), (&four_color_png()[..], 2.0));
        assert_eq!(client.stats()["vertices"], 7);
    }
}

#[test]
fn a_missing_material_file_warns_and_names_stay_on_their_line() {
    let mut client = Client::new();
    assert_has(&client.open(&client.write("model.obj", OBJ)), "paints.mtl");
    client.call("rename", json!({ "node": "wire", "name": "x\nv 9 9 9\np -1\\" }));
    assert_eq!(client.through("again.obj").stats(), client.stats());
}

const STL: &str = "solid one\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid one\n";

#[test]
fn stl_as_text_and_as_binary_that_begins_like_text() {
    let mut client = Client::new();
    client.open(&client.write("two.stl", format!("{STL}solid empty\nendsolid\n{}", STL.to_uppercase())));
    assert_eq!(client.held("scene"), ["one", "ONE"]);
    let mut binary = std::fs::read(client.export("both.stl")).unwrap();
    binary[..6].copy_from_slice(b"solid ");
    client.open(&client.write("binary.stl", &binary));
    assert_eq!((client.stats()["vertices"].take(), client.stats()["faces"].take()), (json!(3), json!(2)));
    assert_has(&client.unopenable("cut.stl", &binary[..150]), "counts 2 triangles, but the file has 1");
}

fn ply(format: &str) -> String {
    format!(
        "ply\r\nformat {format} 1.0\r\ncomment any\r\nelement vertex 3\r\nproperty double x\r\nproperty short y\r\nproperty float z\r\nproperty uchar red\r\nproperty uchar green\r\nproperty uchar blue\r\nproperty char heat\r\nelement face 1\r\nproperty list uchar int vertex_index\r\nelement camera 1\r\nproperty uchar zoom\r\nend_header\r\n"
    )
}

#[test]
fn ply_in_every_encoding() {
    let binary = |format: &str, order: fn(&[u8]) -> Vec<u8>| {
        let vertex = |(x, y): (f64, i16)| {
            [order(&x.to_le_bytes()), order(&y.to_le_bytes()), order(&0.5f32.to_le_bytes()), vec![255, 0, 0, 254]]
                .concat()
        };
        let vertices = [(0.0, 0), (2.0, 0), (0.0, -3)].map(vertex).concat();
        [
            ply(format).into_bytes(),
            vertices,
            vec![3],
            [0, 1, 2].map(|index: i32| order(&index.to_le_bytes())).concat(),
            vec![7],
        ]
        .concat()
    };
    let text = ply("ascii") + "0 0 .5 255 0 0 -2\r\n2 0 .5 255 0 0 -2\r\n0 -3 .5 255 0 0 -2\r\n3 0 1 2\r\n7";
    for bytes in [
        text.into_bytes(),
        binary("binary_little_endian", <[u8]>::to_vec),
        binary("binary_big_endian", |bytes| bytes.iter().rev().copied().collect()),
    ] {
        let mut client = Client::new();
        assert_has(&client.open(&client.write("scan.ply", bytes)), "camera property `zoom`");
        for mesh in [client.mesh("scan"), client.through("again.ply").mesh("again")] {
            assert_near!(mesh["positions"], [0, 0, 0.5, 2, 0, 0.5, 0, -3, 0.5]);
            assert_near!(
                json!([mesh["faces"], mesh["attributes"]["color"][2], mesh["attributes"]["heat"]]),
                [0, 1, 2, 1, 0, 0, 1, -2, -2, -2]
            );
        }
    }
}

#[test]
fn a_bad_model_gets_its_place_and_its_cause() {
    let bad = [
        ("a.obj", "v 0 0 0\nf 1 2 3".to_owned(), "line 2: there is no vertex 2"),
        ("a.obj", "v 0 0,5,1 0".into(), "line 1: `0,5,1`"),
        ("a.obj", "v 0 nan 0".into(), "not finite"),
        ("a.obj", "<html>Not Found</html>".into(), "no line of it is OBJ"),
        ("a.stl", STL.replace("vertex 2 0 0", "vertex 2 x 0"), "line 5: `x`"),
        ("a.stl", STL[..60].into(), "line 5"),
        ("a.stl", String::new(), "too short"),
        ("a.ply", ply("ascii") + "0 0 0", "vertex 0 of 3: the file ends too soon"),
        (
            "a.ply",
            ply("ascii").replace("vertex 3", "vertex 4000000000"),
            "line 4: 4000000000 elements are more than the limit",
        ),
        ("a.ply", ply("ascii") + &"0 0 0 0 0 0 0\n".repeat(3) + "3 0 1 3\n7", "face 0 uses point 3"),
        ("a.glb", "glTF\x02\0\0\0".into(), "cut short"),
        ("a.gltf", "{\n\"asset\": [".into(), "line 2"),
        ("a.max", String::new(), ".gltf"),
    ];
    for (name, content, cause) in bad {
        assert_has(&Client::new().unopenable(name, content), cause);
    }
}

#[test]
fn no_damaged_file_causes_a_panic() {
    let mut source = Client::with(
        "Cone c {\"segments\": 3, \"material\": [1, 0, 0]}\n Camera eye\nMesh m {\"mesh\": {\"positions\": [[1, 2, 3]]}}",
    );
    let mut chance = fastrand::Rng::with_seed(1);
    let mut refusals = 0;
    for name in ["a.ron", "a.glb", "a.gltf", "a.obj", "a.stl", "a.ply"] {
        let sound = std::fs::read(source.export(name)).unwrap();
        for round in 0..300 {
            let mut bytes = sound.clone();
            let at = chance.usize(..sound.len());
            match round % 3 {
                0 => bytes.truncate(at),
                1 => bytes[at] = chance.u8(..),
                _ => bytes
                    .iter_mut()
                    .skip(at)
                    .find(|byte| byte.is_ascii_digit())
                    .into_iter()
                    .for_each(|digit| *digit = chance.u8(b'0'..=b'9')),
            }
            match nestwire::open(source.write(name, bytes), source.scene.kinds().clone(), Default::default()) {
                Ok(mut opened) => assert_eq!(opened.scene.check().unwrap(), [""; 0]),
                Err(_) => refusals += 1,
            }
        }
    }
    assert!(refusals > 600);
}

#[test]
fn a_model_far_from_the_origin_keeps_its_shape() {
    let mut client = Client::new();
    client.open(&client.write(
        "site.obj",
        "v 500000.001 4000000.001 0\nv 500000.101 4000000.001 0\nv 500000.001 4000000.101 0\nf 1 2 3",
    ));
    for stats in [client.stats(), client.through("a.obj").stats(), client.through("a.ply").stats()] {
        assert_near!(stats["bounds"], [500_000.001, 4_000_000.001, 0, 500_000.101, 4_000_000.101, 0]);
    }
}

#[test]
fn a_value_that_can_be_done_without_costs_no_model() {
    let mut client = Client::new();
    client
        .open(&client.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn -1.#IND00 -1.#IND00 -1.#IND00\nf 1//1 2/8/1 3//9"));
    assert_eq!(client.stats()["faces"], 1);
    let scan = ply("ascii").replace("face 1", "face 0") + "nan 0 0 0 0 0 1\n1 0 0 0 0 0 2 99\n\n2 0 0 0 0 0 3\n7";
    let warnings = client.open(&client.write("scan.ply", scan));
    assert!(warnings.contains("1 points that are not finite") && warnings.contains("does not declare"), "{warnings}");
    assert_has(&Client::new().open(&client.write("empty.obj", "")), "nothing in it");
    assert_near!(client.mesh("scan")["attributes"]["heat"], [2, 3]);
    let stub = ply("ascii") + &"0 0 0 0 0 0 0\n".repeat(3) + "1 0\n7";
    assert_has(&client.open(&client.write("stub.ply", stub)), "fewer than two vertices");
}
