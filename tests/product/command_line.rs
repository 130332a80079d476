//! The `nestwire` binary.

use crate::support::*;
use serde_json::{Value as Json, json};
use std::io::Write;
use std::process::{Command, Stdio};

/// Runs in the client's folder, and returns the exit status, standard output and standard error.
pub fn nestwire(client: &Client, arguments: &str) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_nestwire"))
        .args(arguments.split(' '))
        .current_dir(client.path(""))
        .env("XDG_DATA_HOME", client.path(""))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[track_caller]
fn printed(client: &Client, arguments: &str) -> String {
    let (status, out, messages) = nestwire(client, arguments);
    assert_eq!(status, 0, "{messages}");
    out
}

fn moving_box() -> Client {
    let mut client =
        Client::with("Transform m {\"position\": [5, 0, 0]}\n Box a\nTime t\nMath sum\nt.frame -> a.position");
    client.export("in.ron");
    client
}

#[test]
fn eval_prints_stats_or_values() {
    let client = moving_box();
    let stats: Json =
        serde_json::from_str(&printed(&client, "eval in.ron --json --set a.size=2 --frame 1 --threads 1")).unwrap();
    assert_eq!(
        stats,
        json!({ "objects": 1, "vertices": 8, "faces": 6, "bounds": [[5.0, 0.0, 0.0], [7.0, 2.0, 2.0]], "errors": [] })
    );
    assert_eq!(printed(&client, "eval in.ron --set sum.op=subtract --set sum.b=2 --get sum.value"), "-2.0\n");
    assert_eq!(
        printed(&client, "eval in.ron --set a.size=(1,2,3) --set a.material=#ffffff --get a.size --get a.material"),
        "a.size: [1.0,2.0,3.0]\na.material: [1.0,1.0,1.0,1.0]\n"
    );
    assert_eq!(
        printed(&client, "eval in.ron --frames 1..2 --get t.frame --json"),
        "{\"frame\":1,\"t.frame\":1.0}\n{\"frame\":2,\"t.frame\":2.0}\n"
    );
}

#[test]
fn names_are_set_with_commas_or_as_json() {
    let mut client = Client::with("Scatter strew");
    client.export("in.ron");
    for names in ["color,uv", r#"["color","uv"]"#] {
        let arguments = format!("eval in.ron --set strew.carry={names} --get strew.carry");
        assert_eq!(printed(&client, &arguments), "[\"color\",\"uv\"]\n");
    }
}

#[test]
fn tree_shows_ports_and_wires_and_names_stay_text() {
    let mut client = moving_box();
    let tree = "scene (Scene)\n  Input0: m (Transform)\n    Input0: a (Box)\n      position <- t.frame\n  Input1: t (Time)\n  Input2: sum (Math)\n";
    assert_eq!(printed(&client, "tree in.ron"), tree);
    client.call("rename", json!({ "node": "a", "name": "\"]; \\N" }));
    client.export("in.ron");
    let dot = printed(&client, "tree in.ron --dot");
    assert_has(&dot, r#""a" [label="\"]; \\N\nBox"];"#);
    assert_has(&dot, r#""a" -> "m" [label="Input0""#);
}

#[test]
fn apply_check_and_export_over_frames() {
    let mut client = moving_box();
    printed(&client, "apply in.ron m -o out.ron");
    assert_eq!(printed(&client, "check out.ron --frames 0..2"), "4 nodes, no problems\n");
    printed(&client, "export out.ron --frames 9..10 -o box####.stl");
    client.open(&client.path("box0010.stl"));
    assert_near!(client.stats()["bounds"][0], [14.5, 9.5, 9.5]);
    assert!(client.path("box0009.stl").exists());
}

#[test]
fn a_model_can_be_turned_up_and_scaled() {
    let client = Client::new();
    client.write("part.OBJ", "v 0 0 0\nv 10 20 30\nl 1 2\n");
    let stats: Json = serde_json::from_str(&printed(&client, "eval part.OBJ --up z --unit mm --json")).unwrap();
    assert_near!(stats["bounds"], [0, 0, -0.02, 0.01, 0.03, 0]);
}

#[test]
fn a_failure_names_the_file_and_leaves_the_output_as_it_was() {
    let client = moving_box();
    let failures = [
        ("export absent.ron -o out.stl", 1, "absent.ron"),
        ("export in.ron --set sum.op=Divide -o out.stl", 1, "in.ron: `sum`: division by zero"),
        ("export in.ron --set a.sise=1 -o out.stl", 1, "did you mean `size`"),
        ("export in.ron --set m.scale=1e100 -o out.stl", 1, "too far out"),
        ("apply in.ron m a -o out.stl", 1, "not a modifier"),
        ("render in.ron -o out.stl", 1, ".png"),
        ("export in.ron --frames 1..2 -o out.stl", 2, "####"),
        ("export in.ron --set size -o out.stl", 2, "NODE.INPUT=VALUE"),
        ("export in.ron", 2, "--out"),
    ];
    for (arguments, wanted, cause) in failures {
        let out = client.write("out.stl", "precious");
        let (status, printed, messages) = nestwire(&client, arguments);
        assert_eq!((status, printed.as_str()), (wanted, ""), "{arguments}");
        assert_has(&messages, cause);
        assert_eq!(std::fs::read_to_string(out).unwrap(), "precious");
        assert_eq!(std::fs::read_dir(client.path("")).unwrap().count(), 2, "nothing half-written is left");
    }
}

#[test]
fn serve_answers_each_line_until_its_input_ends() {
    let mut server = Command::new(env!("CARGO_BIN_EXE_nestwire"))
        .arg("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    server.stdin.take().unwrap().write_all(b"\xff\xfe\n{\"id\":1,\"method\":\"tree\"}\r\n{\"id\":2,\"meth").unwrap();
    let output = server.wait_with_output().unwrap();
    let replies: Vec<Json> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect();
    assert!(output.status.success());
    assert_eq!(
        json!([replies[0]["error"]["code"], replies[1]["result"], replies[2]["error"]["code"]]),
        json!([-32700, { "scene": [] }, -32700])
    );
}

#[test]
fn nodes_prints_the_reference() {
    let client = Client::new();
    assert_eq!(
        printed(&client, "nodes").lines().filter(|line| line.contains("  ")).count(),
        nestwire::kinds().iter().count()
    );
    assert_has(&printed(&client, "nodes Sphere"), "segments: Int = 32; at least 3");
}

#[test]
#[cfg(all(feature = "editor", target_os = "linux"))]
fn the_editor_says_why_it_cannot_open() {
    let client = moving_box();
    for (arguments, status, cause) in [
        ("in.ron", 1, "no display"),
        ("in.ron", 1, "nestwire eval"),
        ("missing.ron", 1, "missing.ron"),
        ("in.ron --listen in.ron", 1, "not a socket"),
        ("rendr", 2, "`render`"),
    ] {
        let (found, _, messages) = nestwire(&client, arguments);
        assert_eq!(found, status, "{messages}");
        assert_has(&messages, cause);
    }
}

#[test]
fn one_field_of_an_entry_is_set() {
    let mut client = Client::with("SoftBody soft {\"settings\": [{}, {\"goal\": 1}]}");
    client.export("in.ron");
    let set = "eval in.ron --get soft.settings --set soft.settings[1].mass=2 --set soft.settings[0].aero=lift";
    assert_eq!(printed(&client, set).trim(), r#"[{"aero":"Lift"},{"goal":1.0,"mass":2.0}]"#);
    assert_has(&nestwire(&client, "eval in.ron --set soft.settings[2].mass=1").2, "no entry 2: it has 2");
    assert_has(&nestwire(&client, "eval in.ron --set soft.settings[1].mas=1").2, "[1]: no field `mas`");
}

#[test]
fn a_sweep_writes_a_variant_for_each_combination_or_none() {
    let mut client = moving_box();
    printed(
        &client,
        "export in.ron --sweep a.size=0.1..0.3:0.1 --sweep m.position=1,2,3;-4 -o {a.size}@{m.position}.stl",
    );
    assert_eq!(std::fs::read_dir(client.path("")).unwrap().count(), 7);
    client.open(&client.path("0.3@1_2_3.stl"));
    assert_near!(client.stats()["bounds"][1], [1.15, 2.15, 3.15]);
    printed(
        &client,
        "render in.ron --size 8x8 --set scene.last_frame=1 --frames 0..1 --sweep a.material=#ff0000;#0000ff -o {n}-##.png",
    );
    assert!(std::fs::read(client.path("1-00.png")).unwrap() != std::fs::read(client.path("2-00.png")).unwrap());
    assert!(client.path("2-01.png").exists());
    printed(&client, "--limit frames=9 export in.ron --sweep m.position=-0.9..0:0.3 -o at{m.position}.stl");
    assert!(client.path("at0.stl").exists() && client.path("at-0.3.stl").exists());
    for misuse in [
        "export in.ron --sweep a.size=0.1..0.4 -o {n}.stl",
        "export in.ron --sweep a.size=1;2 -o same.stl",
        "render in.ron -o ##.gif",
        "--up z eval in.ron",
    ] {
        assert_eq!(nestwire(&client, misuse).0, 2);
    }
    assert_has(
        &nestwire(&client, "export in.ron --sweep sum.op=add;divide -o {sum.op}.stl").2,
        "sum.op=divide: a node failed",
    );
    assert!(!client.path("add.stl").exists());
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    assert_has(&printed(&Client::new(), "completions bash"), "--sweep");
}

#[test]
fn help_spells_its_placeholders_out() {
    for arguments in ["export --help", "export -h", "render --help", "completions fish"] {
        assert_has(&printed(&Client::new(), arguments), "and {n} the number");
    }
}

#[test]
fn check_counts_its_warnings() {
    let mut client = Client::with("Expression open {\"formula\": \"k\"}\nBox a\nopen.value -> a.position");
    client.export("in.ron");
    assert_eq!(printed(&client, "check in.ron --frames 0..2"), "3 nodes, no errors, 1 warning\n");
    assert_eq!(printed(&client, "check in.ron --set a.position=1"), "3 nodes, no errors, 2 warnings\n");
    assert_eq!(printed(&client, "check in.ron --set open.k=1"), "3 nodes, no problems\n");
}
