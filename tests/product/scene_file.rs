//! The scene file: what is written, what people type, and what earlier releases saved.

use crate::support::*;
use nestwire::{Geometry, Input, Kind, Registry};
use serde_json::{Value as Json, json};
use std::path::Path;

const TYPED: &str = r##"// A lamp on a table.
(
    version: 1,
    nodes: {
        "стол": (kind: "Box", name: "Table", inputs: (size: (2, 0.1, 1), material: "#ffffff"), holds: ["lamp"]),
        /* The bulb. */
        "lamp": (kind: "Sphere", inputs: {"position": [0, 1, 0], "segments": 8.0,}, wires: (radius: "half.value"),),
        "half": (kind: "Math", inputs: (op: divide, a: 1, b: 2)),
    },
)
"##;

#[test]
fn a_typed_file_opens_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{TYPED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut client = Client::new();
    client.open(&client.write("clean.ron", TYPED));
    assert_eq!(client.held("scene"), ["стол", "half"]);
    assert_near!(client.stats()["bounds"], [-1, -0.05, -0.5, 1, 1.5, 0.5]);
    let clean = client.saved();
    for bytes in [format!("\u{feff}{}", TYPED.replace('\n', "\r\n")).into_bytes(), utf16] {
        client.open(&client.write("ODD.RON", bytes));
        assert_eq!(client.saved(), clean);
    }
}

#[test]
fn a_mistake_gets_its_place_its_cause_and_a_suggestion() {
    let mistakes = [
        ("size:", "sise:", "line 5, column 55: стол: Box has no input `sise`; did you mean `size`?"),
        ("[\"lamp\"]", "[\"lump\"]", "line 5, column 105: no node `lump`; did you mean `lamp`?"),
        ("half.value", "half.valeu", "did you mean `value`?"),
        ("holds:", "hold:", "did you mean `holds`?"),
        ("version: 1", "version: 5, novelty: 1", "format version 5 is newer"),
        ("a: 1,", "a: \"one\",", "line 8, column 53: half.a: expected Float"),
        ("a: 1,", "a: inf,", "half.a"),
        ("a: 1,", "a: 1, a: 2,", "half.a is given twice"),
        ("8.0", "2", "`segments` must be at least 3"),
        ("\"half\":", "\"lamp\":", "line 8, column 10: the id `lamp` is used twice"),
        ("[\"lamp\"]", "[\"lamp\", \"lamp\"]", "a node has one holder"),
        ("\"Sphere\",", "\"Sphere\", holds: [\"стол\"],", "a node holds itself"),
        ("\"Math\",", "\"Math\", holds: [\"стол\"],", "holds nothing"),
        ("\"Math\",", "\"Math\", wires: (a: \"half.value\"),", "half → half"),
        ("half.value", "стол.world", "стол.world gives Matrix, but lamp.radius takes Float"),
        ("        /* The", "<<<<<<< HEAD\n        /* The", "git conflict marker"),
        ("    },\n)", "", "line"),
    ];
    let mut client = Client::with("Box kept");
    for (right, wrong, message) in mistakes {
        assert_has(&client.unopenable("typo.ron", TYPED.replace(right, wrong)), message);
    }
    assert_has(&client.unopenable("latin.ron", b"(\nversion: 1, // caf\xe9\n nodes: {})"), "line 2: not UTF-8");
    assert_eq!(client.held("scene"), ["kept"], "a file that fails to open leaves the scene alone");
}

#[test]
fn a_mistake_within_a_record_gets_the_place_of_its_field() {
    let scene = |entry: &str| {
        let node = format!("\"soft\": (kind: \"SoftBody\", inputs: (settings: [\n(), (mass: 1),\n{entry}]))");
        format!("Nestwire(version: 2, nodes: {{ {node} }})")
    };
    let mut client = Client::new();
    for (entry, message) in [
        ("(goal: 1, mas: 2)", "line 3, column 11: soft.settings: [2]: no field `mas`"),
        ("(goal: 1, mass: 0)", "line 3, column 11: soft.settings: "),
        ("{\"goal\": \"high\"}", "line 3, column 3: soft.settings: [2]: goal: expected Float"),
        ("(mass: 1, mass: 2)", "line 3, column 11: soft.settings: `mass` is given twice"),
    ] {
        assert_has(&client.unopenable("typo.ron", scene(entry)), message);
    }
    client.call("open", json!({ "path": client.write("right.ron", scene("")) }));
    assert_eq!(client.get("soft.settings"), json!([{}, { "mass": 1.0 }]));
}

#[test]
fn an_empty_path_is_no_image() {
    let mut client = Client::with("Material m {\"normal_texture\": \"\"}\nTexture t {\"image\": \"\"}");
    assert_eq!((client.get("t.image"), client.reopened().saved()), (Json::Null, client.saved()));
}

#[test]
fn one_input_is_one_line_and_nesting_moves_no_block() {
    let mut client = Client::with("Box a {\"scale\": 2}\nGroup b {\"position\": 1}\n Sphere c");
    assert_has(&client.saved(), "\n        \"c\": (kind: \"Sphere\"),\n");
    let mut changed_lines = |change| {
        let before = client.saved();
        client.run(change);
        let after = client.saved();
        [(&before, &after), (&after, &before)]
            .map(|(one, other)| one.lines().filter(|line| !other.lines().any(|own| own == *line)).count())
    };
    assert_eq!(changed_lines(set("a.size", 2)), [0, 1]);
    assert_eq!(changed_lines(set("a.size", 3)), [1, 1]);
    assert_eq!(changed_lines(set("a.size", 1)), [1, 0]);
}

#[test]
fn a_node_of_unknown_kind_is_reported_and_saved_back_intact() {
    let mut client = Client::with(
        r#"
        Number n {"number": 2}
        Math m {"op": "Multiply", "b": 3}
        Mesh stored {"mesh": {"positions": [[1, 2, 3]]}, "rotation": [0, 5, 0]}
            Box inside
        n.value -> m.a
        m.value -> inside.size"#,
    );
    let clean = client.saved();
    let strange = clean.replace("\"Math\"", "\"Maths\"").replace("\"Mesh\"", "\"Blob\"");
    client.open(&client.write("strange.ron", &strange));
    let [maths, blob] = ["Maths", "Blob"].map(|kind| strange.lines().position(|line| line.contains(kind)).unwrap() + 1);
    assert_eq!(
        client.errors(),
        [
            format!("m: line {maths}, column 22: no kind `Maths`; did you mean `Math`?"),
            format!("stored: line {blob}, column 27: no kind `Blob`")
        ]
    );
    assert_has(&client.unopenable("empty.ron", ""), "the file is empty");
    assert_eq!((client.stats()["vertices"].take(), client.saved()), (json!(8), strange));
    client.refused("refused", set("m.b", 1));
    client.assert_sound();
}

#[test]
fn stored_data_is_written_once_and_its_damage_is_named() {
    let mesh = json!({ "mesh": { "positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]] } });
    let mut client = Client::with(&format!("Mesh a {mesh}\nMesh b {mesh}"));
    let text = client.saved();
    assert_eq!(text.matches("geometry:").count(), 3);
    let end = text.rfind("\",").unwrap();
    assert_has(&client.unopenable("cut.ron", format!("{}{}", &text[..end - 12], &text[end..])), "is damaged");
}

#[test]
fn paths_are_relative_to_the_file_and_a_missing_one_is_kept() {
    let mut client = Client::with("Texture t");
    client.run(set("t.image", json!(client.write("wood.png", four_color_png()))));
    std::fs::create_dir(client.path("scenes")).unwrap();
    let path = client.export("scenes/a.ron");
    assert_has(&std::fs::read_to_string(&path).unwrap(), "image: \"../wood.png\",");
    std::fs::remove_file(client.path("wood.png")).unwrap();
    client.open(&path);
    assert_has(&client.scene.evaluate().unwrap().warnings[0].message, "wood.png: it cannot be read");
    assert_has(&std::fs::read_to_string(client.export("scenes/b.ron")).unwrap(), "image: \"../wood.png\",");
}

#[test]
fn the_saved_layout_reads_as_any_other_does() {
    let examples = std::fs::read_dir(crate::examples::examples()).unwrap().map(|entry| entry.unwrap().path());
    let mut client = Client::new();
    for path in examples
        .filter(|path| path.extension().is_some_and(|extension| extension == "ron"))
        .chain([1, 2, 3, 4].map(|version| frozen(&format!("version-{version}.ron"))))
    {
        let text = std::fs::read_to_string(path).unwrap();
        let [quick, commented, plain] =
            [text.clone(), text.replace("inputs: (", "inputs: ( // note"), format!(" {text}")].map(|text| {
                client.open(&client.write("in.ron", text));
                client.saved()
            });
        assert!(quick == plain && commented == plain);
    }
}

fn frozen(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen").join(name)
}

fn record_of(version: u32) -> Json {
    serde_json::from_slice(&std::fs::read(frozen(&format!("version-{version}.json"))).unwrap()).unwrap()
}

/// Files in `tests/frozen` never change. If this fails, the change that broke it needs a migration.
fn opened_as_recorded(version: u32) -> Client {
    let mut client = Client::new();
    let recorded = record_of(version);
    client.open(&frozen(&format!("version-{version}.ron")));
    client.call("seek", json!({ "frame": 15 }));
    assert_eq!((client.errors(), client.call("tree", json!({}))), (vec![], recorded["tree"].clone()));
    assert_near!(client.colors(), recorded["colors"]);
    for (node, mesh) in recorded["meshes"].as_object().unwrap() {
        let now = client.mesh(node);
        let now = json!([now["positions"], now["faces"], now["lines"]]);
        if node == "rope" {
            // It is simulated, and what was recorded has the error of the solver that made it.
            assert_within(&now, mesh.clone(), 0.002);
        } else {
            assert_near!(now, mesh);
        }
    }
    client
}

#[test]
fn format_version_4_opens_whole() {
    let mut client = opened_as_recorded(4);
    assert_eq!([client.get("shaped.kerning"), client.get("plain.kerning")], [true, false]);
}

#[test]
fn a_former_default_must_suit_its_input() {
    let declared = |former: f64| {
        let input = Input::new("share", "Of the whole.", 1.0).within(0, 1).before_version(4, former);
        let kind = Kind::builder("Part", "A part.").input(input).source(|_, _| Ok(Geometry::default()));
        kind.and_then(|kind| Registry::default().add(kind))
    };
    assert!(declared(0.5).is_ok());
    assert_has(&declared(2.0).unwrap_err().to_string(), "`share` before version 4: `share` must be from 0 to 1");
}

#[test]
fn format_version_3_opens_whole() {
    let mut client = opened_as_recorded(3);
    assert_eq!(client.get_in_full("apart.mesh").get("links"), None);
    let linked = client.get_in_full("linked.mesh");
    let attributes = &linked["attributes"];
    assert_eq!(linked["links"], json!([[3, 1], [5, 2]]));
    assert_eq!(linked["groups"]["id"][0], (1_i64 << 53) + 1);
    assert_eq!([&attributes["bone"]["type"], &attributes["sharp"]["type"]], ["Weights", "Bool"]);
    assert_eq!([&attributes["sharp"]["domain"], &attributes["smile"]["meaning"]], ["Edge", "Offset"]);
    assert_eq!(attributes["part"]["values"], json!([7, 8]));
    assert_eq!(numbers(&attributes["color"]["on_strokes"])[..4], [0.0, 1.0, 0.0, 1.0]);
    assert_eq!(client.get("strewn.mesh")["groups"]["age"], json!([3, 3, 3, 5, 5, 5, 8, 8, 8]));
}

#[test]
fn format_version_2_opens_whole() {
    let gltf = opened_as_recorded(2).gltf_json("out.gltf");
    assert_eq!(
        (&gltf["scenes"][0]["extras"], &gltf["extensionsUsed"]),
        (&json!({ "kept": 1 }), &json!(["KHR_materials_ior"]))
    );
}

#[test]
fn format_version_1_opens_whole() {
    let mut client = opened_as_recorded(1);
    assert_eq!(client.scene.node("Stored mesh").unwrap().id(), "stored");
    assert_near!(client.mesh("stored")["attributes"]["top"], [0, 0, 1, 0, 0, 0]);
    assert_eq!(
        client.material("painted", "material").base_color_texture.as_ref().unwrap().image.as_ref().unwrap().bytes()
            [1..4],
        *b"PNG"
    );
    assert_has(&client.saved(), "canvas: (120.0, -40.5)");
}

/// The lines that a file gains when it is brought from an older version.
const FORMER_DEFAULTS: [&str; 5] =
    ["fill: false,", "kerning: false,", "ligatures: false,", "tab_width: 0,", "vectors: false,"];

#[test]
fn the_examples_of_version_2_open_whole_and_draw_what_those_of_today_do() {
    let [mut old, mut new] = [(); 2].map(|()| Client::new());
    for entry in std::fs::read_dir(frozen("examples-2")).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(entry.path()).unwrap().replace("version: 2,", "version: 4,");
        let without_empty_inputs = |text: &str| text.replace(", inputs: (\n        )", "");
        let text = without_empty_inputs(&text);
        old.open(&entry.path());
        let is_as_written = |line: &&str| text.contains(line) || !FORMER_DEFAULTS.contains(&line.trim());
        let unmigrated =
            without_empty_inputs(&String::from_iter(old.saved().split_inclusive('\n').filter(is_as_written)));
        assert_eq!((old.errors(), old.warnings(), &unmigrated), (vec![], vec![], &text));

        new.open(&crate::examples::examples().join(entry.file_name()));
        // Scripts set a Number by its id.
        for node in
            Vec::from_iter(old.scene.nodes().filter(|node| node.kind().is("Number")).map(|node| node.shared_id()))
        {
            let port = format!("{node}.number");
            if old.source(&port).is_none() {
                let doubled = 2.0 * old.get(&port).as_f64().unwrap();
                let value = if doubled < 0.0 { doubled / 4.0 } else { doubled };
                old.run(set(&port, value));
                new.run(set(&port, value));
            }
        }
        assert_eq!(new.stats(), old.stats(), "{}", entry.path().display());
        assert_within(&new.area_and_volume(), old.area_and_volume(), 1e-6);
    }
}

#[test]
fn the_ports_and_defaults_of_each_format_version_stand() {
    let mut records = Vec::from([1, 2, 3, 4].map(record_of));
    records.push(serde_json::from_slice(&std::fs::read(frozen("ports-4.json")).unwrap()).unwrap());
    let kinds = Client::new().call("kinds", json!({}));
    for (name, ports) in records.iter().flat_map(|recorded| recorded["kinds"].as_object().unwrap()) {
        let kind = kinds.as_array().unwrap().iter().find(|kind| kind["name"] == *name).unwrap();
        let all = || ["outputs", "inputs"].into_iter().flat_map(|side| kind[side].as_array().unwrap());
        for (port, was) in ports.as_object().unwrap() {
            let stands =
                |own: &Json| own["name"] == port.trim_end_matches(" →") && json!([own["type"], own["default"]]) == *was;
            assert!(all().any(stands), "{name}.{port} was {was}");
        }
    }
}

#[test]
fn a_programs_kind_stays_its_own_when_a_built_in_one_takes_its_name() {
    let mut client = Client::new();
    let old =
        r#"Nestwire(version: 1, nodes: {"p": (kind: "Point", inputs: (charge: 2), holds: ["b"]), "b": (kind: "Box")})"#;
    client.open(&client.write("old.ron", old));
    client.run(add("Point", "built_in", "scene", json!({})));
    let mut reopened = client.reopened();
    assert_has(&reopened.errors().concat(), "its kind is another program's `Point`");
    assert_eq!((reopened.saved(), reopened.stats()["objects"].clone()), (client.saved(), json!(2)));
    assert_has(&client.saved(), "charge: 2");
}

#[test]
fn a_node_of_unknown_kind_keeps_its_mesh_through_a_change_of_format() {
    let mut client = Client::new();
    let old = std::fs::read_to_string(frozen("version-1.ron")).unwrap();
    client.open(&frozen("version-1.ron"));
    let whole = client.saved();
    client.open(&client.write("strange.ron", old.replace("\"Mesh\"", "\"Blob\"")));
    client.open(&client.write("mended.ron", client.saved().replace("\"Blob\"", "\"Mesh\"")));
    assert_eq!(client.saved(), whole);
}

#[test]
fn a_node_of_unknown_kind_is_on_no_loop() {
    let mut client = Client::with("Box b\nDecomposeMatrix parts\nb.world -> parts.matrix\nparts.scale -> b.size");
    client.open(&client.write("strange.ron", client.saved().replace("Box", "Blob")));
    assert_eq!(client.errors().len(), 1);
}
