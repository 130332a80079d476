//! Past a limit, the refusal comes before the memory is taken. A write that cannot finish harms nothing.
#![cfg(target_os = "linux")]

use crate::support::*;
use serde_json::json;
use std::process::Command;

/// Runs a line of shell in 2 GB of address space, and returns its status and all that it printed.
fn shell(client: &Client, line: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -v 2000000; {line} 2>&1"), env!("CARGO_BIN_EXE_nestwire")]);
    let output = shell.env("RAYON_NUM_THREADS", "2").current_dir(client.path("")).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stdout).into())
}

#[test]
fn what_is_too_large_is_refused_by_name() {
    let mut client = Client::with("Subdivide smooth\n Grid land\nSoftBody soft\n Box b");
    client.export("in.ron");
    client.write(
        "claim.ply",
        "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float x\nend_header\n",
    );
    client.write("claim.stl", [&[0; 80][..], &4_000_000_000u32.to_le_bytes()].concat());
    let accessors = json!([{ "componentType": 5126, "count": 99_000_000, "type": "VEC3" }]);
    let mesh = json!({ "primitives": [{ "attributes": { "POSITION": 0 } }] });
    client.write(
        "claim.gltf",
        json!({ "asset": { "version": "2.0" }, "accessors": accessors, "meshes": [mesh], "nodes": [{ "mesh": 0 }] })
            .to_string(),
    );
    std::fs::File::create(client.path("huge.obj")).unwrap().set_len(1 << 33).unwrap();
    for (arguments, cause) in [
        ("eval claim.ply", "4000000000 elements"),
        ("eval claim.stl", "counts 4000000000 triangles"),
        ("eval claim.gltf", "accessor 0: it claims 99000000 elements"),
        ("eval huge.obj", "`file_bytes`"),
        ("eval in.ron --set smooth.levels=30", "smooth"),
        ("eval in.ron --set land.columns=1e6 --set land.rows=1e6", "`land`: "),
        ("eval in.ron --frames 0..2000000000", "`frames`"),
        ("eval in.ron --set scene.fps=0.01 --frame 9999", "`frames`"),
        ("export in.ron --set scene.last_frame=999999 -o out.glb", "`frames`"),
        ("export in.ron --sweep b.size=1..1e15 -o {n}.stl", "`frames`"),
        ("render in.ron --size 60000x60000 -o out.png", "`image_pixels`"),
        ("eval in.ron --limit elements=10", "more than the limit of 10"),
        ("eval in.ron --limit nesting=1", "`nesting`"),
        ("eval in.ron --limit file_bytes=1e2", "`file_bytes`"),
    ] {
        let (status, printed) = shell(&client, &format!("$0 {arguments}"));
        assert_eq!(status, Some(1), "{arguments}: {printed}");
        assert_has(&printed, cause);
    }
    assert_has(&shell(&client, "$0 eval in.ron --limit frame=1").1, "did you mean `frames`");
}

#[test]
fn a_long_message_is_refused_and_the_next_is_answered_and_a_large_texture_warns() {
    let mut client = Client::with("Texture t");
    let printed =
        shell(&client, r#"printf '%0999d\n{"id":2,"method":"tree"}\n' 1 | $0 serve --limit message_bytes=100"#).1;
    assert!(
        printed.lines().count() == 2 && printed.contains(r#""kind":"limit""#) && printed.contains(r#""id":2,"result""#),
        "{printed}"
    );
    client.run(set("t.image", json!(client.write("four.png", four_color_png()))));
    client.export("in.ron");
    assert_has(&shell(&client, "$0 eval in.ron --limit image_pixels=3").1, "four.png: 4 pixels are more than");
}

#[test]
fn a_save_that_is_killed_or_runs_out_of_room_leaves_the_old_file() {
    let mut client = Client::with(&Vec::from_iter((0..200).map(|at| format!("Box b{at}"))).join("\n"));
    client.export("in.ron");
    // Past its size limit the system kills a writer, unless that ignores the signal, and then the write fails.
    for (trap, status) in [("", None), ("trap '' XFSZ;", Some(1))] {
        let out = client.write("out.ron", "precious");
        assert_eq!(
            shell(&client, &format!("{trap} ulimit -c 0; ulimit -f 1; exec $0 export in.ron -o out.ron")).0,
            status
        );
        assert_eq!(std::fs::read_to_string(out).unwrap(), "precious");
    }
}
