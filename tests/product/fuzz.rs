//! Damaged files and messages may be refused, but nothing panics, and what is accepted can be saved and opened.
//!
//! Each test tries a few seeded mutants. `NESTWIRE_FUZZ_SECONDS=600` goes on with new ones for that long.

use crate::examples::examples;
use crate::other_tools::model;
use crate::support::*;
use fastrand::Rng;
use nestwire::{ROOT, Scene};
use serde_json::{Value as Json, json};
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const QUICK_SHARE: u64 = 150;
const ELEMENTS: u64 = 60_000;
const EXTREMES: &str = "0 1 2 3 -1 -0.0 0.5 7 255 256 65535 65536 2147483647 -2147483648 4294967295 4294967296 18446744073709551615 \
    1e-45 1e-320 1e19 3e38 -1e38 1e300 -1e308 1e999 nan inf null [] {} \"\" \"é\"";

/// One to four changes, mostly of a whole word or number, since most bytes only break the syntax.
fn mutant(seed: &[u8], chance: &mut Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..chance.u8(1..5).min(chance.u8(1..5)) {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        let wants_number = chance.bool();
        let mut word = || {
            let from = chance.usize(..=bytes.len());
            let at = from
                + bytes[from..]
                    .iter()
                    .take_while(|byte| !if wants_number { byte.is_ascii_digit() } else { in_word(byte) })
                    .count();
            at - bytes[..at].iter().rev().take_while(|byte| in_word(byte)).count()
                ..at + bytes[at..].iter().take_while(|byte| in_word(byte)).count()
        };
        let own = word();
        let other = word();
        let at = chance.usize(..=bytes.len());
        let stretch = at..bytes.len().min(at + chance.usize(..60));
        let (range, new) = match chance.u8(..12) {
            0..5 => (own, chance.choice(Vec::from_iter(EXTREMES.split(' '))).unwrap().into()),
            5..8 => (own, bytes[other].to_vec()),
            8 => (own.start..own.start, bytes[stretch].to_vec()),
            9 => (if chance.u8(..5) == 0 { at..bytes.len() } else { stretch }, Vec::new()),
            _ => (at..bytes.len().min(at + 1), vec![[chance.u8(..), 0x7f, 0xff][chance.usize(..3)]]),
        };
        bytes.splice(range, new);
    }
    bytes
}

/// `accepts` gets a client, the number of the seed, and its mutant.
fn fuzz(name: &str, seeds: &[Vec<u8>], accepts: impl Fn(&mut Client, usize, &[u8]) -> bool) {
    let seconds = std::env::var("NESTWIRE_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let mut chance = if seconds > 0 { Rng::new() } else { Rng::with_seed(1) };
    let started = Instant::now();
    let mut client = Client::new();
    let kinds = nestwire::kinds();
    let mut tried = 0;
    let mut accepted = 0;
    let mut faults = Vec::new();
    while (tried < QUICK_SHARE || started.elapsed().as_secs() < seconds) && faults.len() < 10 {
        let seed = chance.usize(..seeds.len());
        let bytes = mutant(&seeds[seed], &mut chance);
        client.scene = Scene::new(kinds.clone());
        client.scene.set_element_limit(ELEMENTS);
        match catch_unwind(AssertUnwindSafe(|| {
            with_patience(&mut client, |client| accepts(client, seed, &bytes) && is_usable(client, tried))
        })) {
            Ok(was_accepted) => accepted += u64::from(was_accepted),
            Err(_) => {
                faults.push(format!("{}/{tried}-{name}", env!("CARGO_TARGET_TMPDIR")));
                fs::write(&faults[faults.len() - 1], bytes).unwrap();
            }
        }
        tried += 1;
    }
    println!("{name}: {tried} mutants in {:.0?}, {accepted} accepted", started.elapsed());
    assert!(faults.is_empty() && 0 < accepted && accepted < tried, "{faults:?}");
}

/// A mutant may rightly ask for hours of work.
fn with_patience(client: &mut Client, work: impl FnOnce(&mut Client) -> bool) -> bool {
    let monitor = client.scene.monitor();
    let (_working, ended) = std::sync::mpsc::channel::<()>();
    std::thread::spawn(move || {
        while ended.recv_timeout(Duration::from_secs(2)) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
            monitor.cancel();
        }
    });
    work(client)
}

fn is_usable(client: &mut Client, turn: u64) -> bool {
    client.scene.seek(2.5).unwrap();
    let Ok(evaluation) = client.scene.evaluate() else { return false };
    assert!(!evaluation.errors.iter().any(|error| error.message.contains("panicked")), "{:?}", evaluation.errors);
    assert_eq!(client.reopened().scene.to_ron(&client.path("")).unwrap(), client.saved());
    if let Some(format) = ["glb", "obj", "ply", "stl", "svg", "usda", "usdz", "3mf"].get(turn as usize % 16) {
        let path = client.path(&format!("out.{format}"));
        drop(nestwire_protocol::stage_export(&mut client.scene, &path, Some(0..=2), &Default::default()));
    }
    true
}

fn imports(client: &mut Client, name: &str, bytes: &[u8]) -> bool {
    let path = client.write(name, bytes);
    client.scene.edit(|edit| nestwire::import(edit, path, ROOT, Default::default())).is_ok()
}

fn exported(name: &str) -> Vec<u8> {
    let mut client =
        Client::with("Cone c {\"segments\": 3, \"material\": [1, 0, 0]}\nCurveLine l\nCamera eye\nLight lamp");
    fs::read(client.export(name)).unwrap()
}

#[test]
fn gltf() {
    let mut seeds = vec![exported("a.gltf"), crate::rigged_models::character(1.0, [0.0, 1.0]).to_string().into()];
    seeds.extend(
        ["plain.glb", "draco.glb", "meshopt.glb", "meshopt_khr.glb"].map(|name| fs::read(model(name)).unwrap()),
    );
    fuzz("a.gltf", &seeds, |client, seed, bytes| {
        // A GLB says how long its JSON is, which a mutant would nearly always get wrong.
        let end = bytes.windows(4).position(|four| four == b"BIN\0");
        let mut bytes = bytes.to_vec();
        if seed >= 2
            && let Some(length) = end.and_then(|end| end.checked_sub(24))
        {
            bytes[12..16].copy_from_slice(&(length as u32).to_le_bytes());
        }
        imports(client, "a.gltf", &bytes)
    });
}

#[test]
fn obj_and_mtl() {
    let obj = "mtllib a.mtl\ng a\nv 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 \\\n1\nvt 0 1\nvn 0 0 1\nusemtl m\nf 1/1/1 2//1 -1/-1 3\ng b\nl 1 2 3\np 4\n";
    let mtl = "newmtl m\nKd 1 0.5 0\nKe 0 0 2\nNs 20\nd 0.5\nTr 0\nPr 1\nPm 0\nmap_Kd -s 2 2 1 -o 1 0 -clamp on four.png\nnorm four.png\n";
    fuzz("a.obj", &[mtl.into(), obj.into(), exported("a.obj")], |client, seed, bytes| {
        client.write("four.png", four_color_png());
        client.write("a.mtl", if seed == 0 { bytes } else { mtl.as_bytes() });
        imports(client, "a.obj", if seed == 0 { obj.as_bytes() } else { bytes })
    });
}

#[test]
fn stl() {
    let text = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n";
    fuzz("a.stl", &[text.repeat(2).into(), exported("a.stl")], |client, _, bytes| imports(client, "a.stl", bytes));
}

#[test]
fn ply() {
    let columns = ["x", "y", "z", "nx", "ny", "nz", "s", "t", "red", "green", "blue"]
        .map(|name| format!("property float {name}\n"))
        .concat();
    let rest = "element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty uchar tag\n\
        element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n";
    let rows = ["0 0 0", "1 0 0", "0 1 0"].map(|at| format!("{at} 0 0 1 0 1 1 0 1\n")).concat();
    let text = format!("ply\nformat ascii 1.0\nelement vertex 3\n{columns}{rest}{rows}3 0 1 2 6 0 0 1 0 0 1 9\n0 2\n");
    fuzz("a.ply", &[text.into(), exported("a.ply")], |client, _, bytes| imports(client, "a.ply", bytes));
}

#[test]
#[cfg(feature = "usd")]
fn usd() {
    use crate::usd_import::{FLEET, LIMB, layer};
    let mut seeds = vec![layer(FLEET).into(), layer(LIMB).into(), exported("a.usda"), exported("a.usdc")];
    seeds.extend([exported("a.usdz"), fs::read(model("fleet.usdc")).unwrap()]);
    fuzz("a.usd", &seeds, |client, _, bytes| imports(client, "a.usd", bytes));
}

#[test]
#[cfg(feature = "fbx")]
fn fbx() {
    let seeds = [crate::fbx::PENTAGON.into(), fs::read(model("arm.fbx")).unwrap()];
    fuzz("a.fbx", &seeds, |client, _, bytes| imports(client, "a.fbx", bytes));
}

#[test]
#[cfg(feature = "3mf")]
fn threemf() {
    use crate::threemf::{PAIR, package};
    fuzz("a.3mf", &[PAIR.into(), exported("a.3mf")], |client, seed, bytes| {
        imports(client, "a.3mf", &if seed == 0 { package(bytes) } else { bytes.into() })
    });
}

#[test]
#[cfg(feature = "svg")]
fn svg() {
    let shapes = r#"<clipPath id="c"><circle r="7"/></clipPath><g clip-path="url(#c)" transform="rotate(10 1 2)">
        <path d="M 0 0 a 5 5 0 0 0 10 0 c 1 2 3 4 5 6 z" stroke="red" stroke-width="2" stroke-dasharray="3 2"/></g>"#;
    fuzz("a.svg", &[crate::svg_import::page(shapes).into()], |client, _, bytes| imports(client, "a.svg", bytes));
}

#[test]
fn scene_files() {
    let folders = [examples(), examples().join("../tests/frozen")];
    let mut paths = Vec::from_iter(
        folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path()),
    );
    paths.retain(|path| path.extension().is_some_and(|own| own == "ron"));
    paths.sort();
    fuzz("a.ron", &Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap())), |client, _, bytes| {
        let opened = Scene::from_ron(&String::from_utf8_lossy(bytes), &client.path(""), client.scene.kinds().clone());
        opened.map(|scene| client.scene.replace(scene)).is_ok()
    });
}

#[test]
fn the_protocol() {
    let of_kind = |kind: &Json| {
        let name = kind["name"].as_str().unwrap();
        let inputs = kind["inputs"].as_array().unwrap();
        let mut script = vec![
            add(name, "it", ROOT, json!({})),
            add("Cylinder", "inner", "it", json!({ "segments": 5 })),
            add("Bone", "bone", "it", json!({})),
        ];
        let defaults =
            inputs.iter().filter(|input| !["visible", "material", "offset"].contains(&input["name"].as_str().unwrap()));
        script.extend(
            defaults.map(|input| set(&format!("it.{}", input["name"].as_str().unwrap()), input["default"].clone())),
        );
        script.extend([
            add("Expression", "e", ROOT, json!({ "formula": "vec(1, 2 ^ a, if(t > 1, -3, 4)).y % 5" })),
            batch([wire("e.value", "inner.radius"), command("seek", json!({ "frame": 1 }))]),
            wire("e.vector", "inner.position"),
            invoke(
                "it",
                "key",
                json!({ "input": "rotation", "frame": 2, "value": [1, 2, 3], "interpolation": "Cubic" }),
            ),
            invoke("it", "bind", json!({})),
            command("watch", json!({ "node": "inner" })),
            command("nest", json!({ "node": "e", "into": "it", "index": 1, "keep_world": true })),
            command("mesh", json!({ "node": "inner", "space": "local" })),
            command("skinned_point", json!({ "node": "inner", "index": 1 })),
            apply("it"),
            command("undo", json!({})),
        ]);
        let lines = script.into_iter().map(|request| format!("{{\"id\":\"x\",{}\n", &request.to_string()[1..]));
        lines.collect::<String>().into_bytes()
    };
    let kinds = Client::new().call("kinds", json!({}));
    let built_in =
        kinds.as_array().unwrap().iter().filter(|kind| nestwire::kinds().get(kind["name"].as_str().unwrap()).is_ok());
    fuzz("a.jsonl", &Vec::from_iter(built_in.map(of_kind)), |client, _, bytes| {
        let mut replies = Vec::new();
        nestwire::serve(&mut client.scene, bytes, &mut replies).unwrap();
        let replies = String::from_utf8(replies).unwrap();
        assert!(!replies.contains("panicked"), "{replies}");
        !replies.contains("-32700")
    });
}
