//! Modules and models that are linked from other files.

use crate::support::*;
use serde_json::json;

const PARTS: &str = r#"
    Box only_in_the_library
    Module crate
        Parameter p {"label": "width", "default": 1}
        Time now
        Box b
        Output twice
        Math double {"op": "Multiply", "b": 2}
    p.value -> b.size
    now.seconds -> b.position
    p.value -> double.a
    double.value -> twice.value"#;

/// A scene with two instances of the crate in `parts.ron`, and that library.
fn linking() -> (Client, Client) {
    let library = Client::with(PARTS);
    let mut client = Client::with("Instance a\nInstance b\nNumber n {\"number\": 6}\nMath sum");
    let path = client.write("parts.ron", library.saved());
    client.run(add("Library", "lib", "scene", json!({ "path": path })));
    let client = client.after([wire("lib.object", "a.module"), wire("lib.object", "b.module")]);
    (client.after([set("a.width", 4), wire("n.value", "b.width"), wire("a.twice", "sum.a")]), library)
}

/// The length changes too, since a file system may not tell two writes in a row apart by their time.
fn rewrite(client: &mut Client, name: &str, text: String) -> serde_json::Value {
    let padding = " ".repeat(std::fs::read(client.path(name)).unwrap_or_default().len() + 1);
    client.write(name, text + &padding);
    client.call("reload", json!({}))["reloaded"].clone()
}

#[test]
fn a_linked_module_is_used_like_one_of_the_scene() {
    let (mut client, _) = linking();
    assert_eq!((client.errors(), client.get("sum.value")), (vec![], json!(8.0)));
    client.run(batch([set("scene.fps", 10)]));
    client.call("seek", json!({ "frame": 20 }));
    assert_near!(client.stats()["bounds"], [-1, -1, -1, 5, 5, 5]);
    assert_has(&client.saved(), r#"path: "parts.ron""#);
    assert!(!client.saved().contains("Box"));
    assert_eq!(client.reopened().drawn(), client.drawn());
    for change in
        [set("lib/p.default", 2), remove("lib/p"), add("Box", "extra", "lib", json!({})), unwire("lib.Input0")]
    {
        assert_has(&client.refused("refused", change), "`lib` is linked");
    }
    client.assert_sound();
}

#[test]
fn a_reload_follows_the_file_and_is_an_undo_step_only_for_new_ports() {
    let (mut client, mut library) = linking();
    client.scene.clear_history();
    assert_eq!(client.stats()["objects"], 2);
    assert_eq!(client.call("reload", json!({}))["reloaded"], json!([]));
    library.run(add("Sphere", "ball", "crate", json!({})));
    assert_eq!(rewrite(&mut client, "parts.ron", library.saved()), json!(["lib"]));
    assert_eq!((client.stats()["objects"].clone(), client.scene.undo()), (json!(4), false));

    let closed = client.write("scene.ron", client.saved());
    library.run(batch([set("p.label", "side"), add("Parameter", "new", "crate", json!({ "default": 7 }))]));
    rewrite(&mut client, "parts.ron", library.saved());
    let mut later = Client::new();
    later.open(&closed);
    for client in [&mut client, &mut later] {
        assert_near!(
            [client.get("a.side"), client.get("b.side"), client.get("a.new"), client.get("sum.value")],
            [4, 6, 7, 8]
        );
        client.assert_sound();
    }

    library.run(batch([remove("p"), remove("new")]));
    rewrite(&mut client, "parts.ron", library.saved());
    assert_eq!((client.held("lib"), client.source("b.side")), (vec!["lib/twice", "lib/p"], Some("n.value".into())));
}

#[test]
fn a_missing_link_is_an_error_on_its_node_and_loses_nothing() {
    let (mut client, library) = linking();
    let saved = client.saved();
    let drawn = client.drawn();
    std::fs::remove_file(client.path("parts.ron")).unwrap();
    client.open(&client.write("scene.ron", &saved));
    for (text, cause) in
        [(None, "parts.ron"), (Some("Nestwire(".into()), "line 1"), (Some(Client::new().saved()), "no module")]
    {
        text.into_iter().for_each(|text| drop(rewrite(&mut client, "parts.ron", text)));
        let errors = client.errors();
        assert!(errors.len() == 1 && errors[0].starts_with("lib: ") && errors[0].contains(cause), "{errors:?}");
        assert_eq!((client.saved(), client.get("a.width")), (saved.clone(), json!(4.0)));
        client.assert_sound();
    }
    rewrite(&mut client, "parts.ron", library.saved());
    assert_eq!((client.errors(), client.drawn()), (vec![], drawn));
    client.run(set("lib.module", "crat"));
    assert_has(&client.errors().concat(), "did you mean `crate`?");
}

#[test]
fn a_circular_link_is_an_error_and_a_failure_inside_is_told() {
    let mut client = Client::new();
    let file = |other: &str| {
        format!(
            r#"Nestwire(version: 2, nodes: {{
                "lib": (kind: "Library", inputs: (path: "{other}", module: "m")),
                "m": (kind: "Module", holds: ["ball", "again"]),
                "ball": (kind: "Sphere"),
                "again": (kind: "Instance", wires: (module: "lib.object")),
                "top": (kind: "Instance", wires: (module: "m.object")),
            }})"#
        )
    };
    client.write("b.ron", file("a.ron"));
    client.open(&client.write("a.ron", file("b.ron")));
    let errors = client.errors();
    assert!(
        errors.len() == 1 && errors[0].starts_with("lib: b.ron: `lib`: ") && errors[0].contains("circular"),
        "{errors:?}"
    );
    client.assert_sound();
    let failing = Client::with("Module m\n Math oops {\"op\": \"Divide\"}\n Box b\noops.value -> b.size");
    client.write("c.ron", failing.saved());
    rewrite(&mut client, "b.ron", file("c.ron"));
    assert_eq!(client.errors(), ["lib: b.ron: `lib`: c.ron: `oops`: division by zero"]);
    assert_eq!(rewrite(&mut client, "c.ron", Client::with("Module m\n Box b").saved()), json!(["lib"]));
    assert_eq!((client.errors(), client.stats()["objects"].clone()), (vec![], json!(3)));
}

#[test]
fn a_library_that_is_typed_by_hand_needs_no_ports_and_may_repeat_itself() {
    let library = Client::with(
        "Module m\n Parameter size\n Box b\n Instance again\nsize.value -> b.size\nm.object -> again.module",
    );
    let mut client = Client::new();
    std::fs::create_dir(client.path("my parts")).unwrap();
    client.write("my parts/部品.ron", format!("\u{feff}{}", library.saved().replace('\n', "\r\n")));
    let text = r#"Nestwire(version: 2, nodes: {
        "lib": (kind: "Library", inputs: (path: "my parts\\部品.ron")),
        "i": (kind: "Instance", inputs: (size: 4, depth: 6), wires: (module: "lib.object")),
    })"#;
    client.open(&client.write("scene.ron", text));
    assert_near!([client.stats()["objects"].clone(), client.stats()["bounds"][1].clone()], [6, 2, 2, 2]);
}

#[test]
fn a_file_node_draws_a_model_that_stays_in_its_file() {
    let mut model = Client::with(r#"Box b {"size": [1, 2, 3], "material": [1, 0, 0]}"#);
    let mut client = Client::new();
    let path = client.path("model.glb");
    client.run(add("File", "f", "scene", json!({ "path": path, "up": "Z", "unit": 2 })));
    assert_has(&client.errors().concat(), "model.glb");
    std::fs::copy(model.export("model.glb"), &path).unwrap();
    assert_eq!(client.call("reload", json!({}))["reloaded"], json!(["f"]));
    assert_near!([client.stats()["bounds"][1].clone(), client.colors()], [1, 3, 2, 1, 0, 0, 1]);
    assert!(client.saved().contains(r#"path: "model.glb""#) && !client.saved().contains("geometry:"));
    client.run(set("f.position", 1));
    assert_eq!(client.ran(), 0);
    client.run(set("f.path", json!(client.path("scene.ron"))));
    assert_has(&client.errors().concat(), "Library");
}

#[test]
fn a_change_of_type_loses_nothing_and_warns() {
    let (mut client, _) = linking();
    assert_eq!(client.errors(), [""; 0]);
    let retyped = Client::with("Module crate\n Parameter p {\"label\": \"width\", \"type\": \"Bool\"}");
    rewrite(&mut client, "parts.ron", retyped.saved());
    assert_eq!((client.get("a.width"), client.source("b.width")), (json!(4.0), Some("n.value".into())));
    assert_has(&client.warnings().concat(), "lib: `width` now takes Bool");
}

#[test]
fn a_linked_module_keeps_its_results_ignores_depth_and_follows_labels_through_another_file() {
    let (mut client, mut library) = linking();
    client.run(batch([set("a.depth", 0), set("b.depth", 200_000)]));
    assert_eq!((client.errors(), client.stats()["objects"].clone()), (vec![], json!(2)));
    client.scene.seek(1.0).unwrap();
    assert_eq!(client.ran(), 1, "only the time");
    client.run(batch([add("Module", "pair", "scene", json!({})), wire("a.object", "pair.Input0"), unwire("sum.a")]));
    client.write("middle.ron", client.saved());
    library.run(set("p.label", "breadth"));
    client.write("parts.ron", library.saved());
    let mut host = Client::with(&format!(
        "Library l {}\nInstance i\nl.object -> i.module",
        json!({ "path": client.path("middle.ron"), "module": "pair" })
    ));
    assert_near!(host.area_and_volume()[1], 64);
}

#[test]
fn a_file_that_many_links_lead_to_is_read_once() {
    let mut client = Client::new();
    for level in 0..15 {
        let link =
            |number| format!(r#""l{number}": (kind: "Library", inputs: (path: "{}.ron", module: "l0")),"#, level + 1);
        client.write(
            &format!("{level}.ron"),
            format!("Nestwire(version: 2, nodes: {{{}}})", String::from_iter((0..6).map(link))),
        );
    }
    client.open(&client.path("0.ron"));
    assert_has(&client.errors().concat(), "15.ron");
}
