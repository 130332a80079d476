//! Work that does not fit in memory is an error on its node, and what is kept stays within its budget.

use crate::support::*;
use nestwire::{Host, Limit, Scene};
use serde_json::json;

#[test]
fn undo_forgets_its_oldest_steps_past_its_budget_but_never_the_last() {
    for (budget, steps) in [(0, 1..=1), (1_000_000, 2..=9), (1 << 30, 20..=20)] {
        let mut client = Client::new();
        client.scene = Scene::with_host(nestwire::kinds(), Host::default().with_limit(Limit::UndoBytes, budget));
        client.run(add("Torus", "land", "scene", json!({ "segments": 100, "rings": 100 })));
        client.scene.clear_history();
        let mut states = vec![client.saved()];
        for _ in 0..20 {
            let nest = command("nest", json!({ "node": "land", "into": "twist" }));
            client.run(batch([add("Twist", "twist", "scene", json!({ "angle": 5 })), nest, apply("twist")]));
            states.push(client.saved());
        }
        let undone = std::iter::from_fn(|| client.scene.undo().then_some(())).count();
        assert!(steps.contains(&undone), "{undone} steps in {budget} bytes");
        assert_eq!(client.scene.has_forgotten_steps(), undone < 20);
        assert!(client.saved() == states[20 - undone]);
        while client.scene.redo() {}
        assert!(client.saved() == states[20]);
    }
}

#[cfg(target_os = "linux")]
mod capped {
    use super::*;
    use serde_json::Value as Json;
    use std::process::Command;

    /// The results of requests to a server that has that much address space.
    fn serve(megabytes: u32, requests: impl IntoIterator<Item = Json>) -> Vec<Json> {
        let numbered = |mut request: Json| {
            request["id"] = 1.into();
            format!("{request}\n")
        };
        let client = Client::new();
        let input = client.write("requests", String::from_iter(requests.into_iter().map(numbered)));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -v {megabytes}000; $0 serve < $1"), env!("CARGO_BIN_EXE_nestwire")]);
        let output = shell.arg(input).env("RAYON_NUM_THREADS", "2").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout.split_inclusive(|&byte| byte == b'\n').map(|line| serde_json::from_slice(line).unwrap()).collect()
    }

    fn evaluate() -> Json {
        command("evaluate", json!({}))
    }

    fn ring(id: &str, into: &str, segments: u32) -> Json {
        add("Torus", id, into, json!({ "segments": segments, "rings": 250 }))
    }

    #[test]
    fn a_node_that_would_not_fit_fails_by_name_within_the_limit_of_elements() {
        for (kind, inputs) in [
            ("Subdivide", json!({ "levels": 2 })),
            ("Inset", json!({})),
            ("Bevel", json!({})),
            ("Boolean", json!({})),
            ("Remesh", json!({ "voxel": 0.002 })),
            ("Dual", json!({})),
            ("Separate", json!({ "by": "Faces" })),
        ] {
            let replies = serve(700, [add(kind, "heavy", "scene", inputs), ring("ring", "heavy", 2400), evaluate()]);
            let error = &replies[2]["result"]["errors"][0];
            assert_eq!(error["node"], "heavy", "{kind}");
            assert_has(&error.to_string(), "`memory_bytes`");
        }
    }

    #[test]
    fn what_fails_beside_others_is_tried_again_when_those_are_gone() {
        let ids = Vec::from_iter((0..12).map(|index| format!("ring{index}")));
        let rings = ids.iter().map(|id| ring(id, "scene", 4000));
        let most = batch(ids[..10].iter().map(|id| remove(id)));
        let client = Client::new();
        let save = command("save", json!({ "path": client.path("full.ron") }));
        let replies = serve(700, [batch(rings), evaluate(), save, most, evaluate(), command("stats", json!({}))]);
        assert!(client.path("full.ron").exists(), "{}", replies[2]);
        let failed = replies[1]["result"]["errors"].as_array().unwrap().len();
        assert!((2..10).contains(&failed), "{}", replies[1]);
        assert_eq!((&replies[4]["result"]["errors"], &replies[5]["result"]["objects"]), (&json!([]), &json!(2)));
    }

    #[test]
    fn one_long_curve_before_many_short_ones_takes_only_the_room_that_they_need() {
        let short = (0..3000).flat_map(|at| [0.0, 0.001].map(|x| [x, f64::from(at), 1.0]));
        let positions = Vec::from_iter([[0.0; 3], [2000.0, 0.0, 0.0]].into_iter().chain(short));
        let lines = Vec::from_iter((0..3001).map(|line| [2 * line, 2 * line + 1]));
        let scene = batch([
            add("Resample", "even", "scene", json!({ "by": "Length", "length": 0.001 })),
            add("Mesh", "curves", "even", json!({ "mesh": { "positions": positions, "lines": lines } })),
        ]);
        let replies = serve(700, [scene, evaluate(), set("even.length", 0.0011), evaluate()]);
        assert_eq!([&replies[1]["result"]["errors"], &replies[3]["result"]["errors"]], [&json!([]); 2]);
    }

    #[test]
    fn a_long_repeat_takes_the_memory_of_one_round() {
        let scene = batch([
            add("Module", "step", "scene", json!({})),
            add("Parameter", "in", "step", json!({ "type": "Geometry" })),
            add("Taper", "taper", "step", json!({})),
            add("Reference", "given", "taper", json!({})),
            add("Output", "out", "step", json!({ "type": "Geometry" })),
            add("Repeat", "again", "scene", json!({ "count": 300 })),
            ring("ring", "again", 1000),
            wire("in.value", "given.source"),
            wire("taper.geometry", "out.value"),
            wire("step.object", "again.module"),
        ]);
        let evaluation = &serve(600, [scene, evaluate()])[1]["result"];
        assert_eq!(evaluation["errors"], json!([]));
        assert!(evaluation["ran"].as_u64().unwrap() < 4 * 300, "no round runs twice: {evaluation}");
    }
}
