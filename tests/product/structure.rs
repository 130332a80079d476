//! One structure with two views: nesting, wires, types, loops, history and listeners.

use crate::support::*;
use nestwire::{ErrorKind, Keep, ROOT};
use serde_json::json;

#[test]
fn wiring_the_spare_nests_and_clearing_unnests() {
    for modifier in ["Transform", "Slide"] {
        let mut client = Client::with(&format!("Group g\n {modifier} m\n Box last\nBox a\nNumber b"));
        client.run(wire("a.object", "m.Input0"));
        client.run(wire("b.object", "m.Input1"));
        assert_eq!(client.held("m"), ["a", "b"]);
        assert_eq!(client.source("m.Input2"), None);
        client.run(unwire("m.Input0"));
        assert_eq!((client.held("m"), client.held("g")), (vec!["b"], vec!["m", "a", "last"]));
        assert_eq!(client.source("m.Input0").unwrap(), "b.object");
        assert_has(&client.refused("not_found", wire("a.object", "m.Input2")), "spare port is Input1");
    }
}

#[test]
fn an_occupied_port_changes_hands() {
    let mut client = Client::with("Group m\n Group a\n  Box inner\n Box b\nBox c");
    client.run(wire("inner.object", "m.Input0"));
    assert_eq!((client.held("m"), client.held(ROOT)), (vec!["inner", "b"], vec!["m", "a", "c"]));
    client.run(wire("b.object", "m.Input0"));
    assert_eq!(client.held("m"), ["b", "inner"]);
}

#[test]
fn removing_a_modifier_frees_its_contents_and_anything_else_takes_them() {
    let mut client = Client::with(
        r#"
        Box first
        Transform m {"position": [5, 0, 0]}
            Group g
                Number n {"number": 3}
            Box b {"size": 2}
        n.value -> b.size"#,
    );
    client.run(remove("m"));
    assert_eq!(client.held(ROOT), ["first", "g", "b"]);
    assert_near!(json!([client.origin("b"), client.get("b.size")]), [0, 0, 0, 3, 3, 3]);
    client.run(remove("g"));
    assert_near!(client.get("b.size"), [2, 2, 2]);
    client.refused("not_found", remove("n"));
    client.refused("refused", remove(ROOT));
}

#[test]
fn types_widen_and_a_wrong_one_names_both() {
    let mut client = Client::with("Box b\nNumber n\nMath m\nGroup g\nReference r");
    client.run(set("b.scale", 2));
    client.run(set("b.material", json!([1, 0, 0])));
    assert_near!(json!([client.get("b.scale"), client.colors()]), [2, 2, 2, 1, 0, 0, 1]);
    assert_eq!(client.refused("type", wire("b.world", "m.a")), "b.world gives Matrix, but m.a takes Float");
    assert_has(&client.refused("type", wire("n.value", "g.Input0")), "Object");
    client.refused("type", wire("n.object", "r.source"));
    client.refused("type", set("m.op", "Juggle"));
    client.refused("type", set("b.size", json!([1, 2])));
    client.refused("refused", set("b.size", -1));
    client.refused("refused", command("nest", json!({ "node": "b", "into": "n" })));
    let error = client.scene.edit(|edit| edit.set("n", "number", f64::NAN)).unwrap_err();
    assert_has(&error.to_string(), "finite");
}

#[test]
fn a_list_takes_several_wires_and_records_fill_in_their_defaults() {
    let mut client = Client::with(
        r#"
        Number a {"number": 1}
        Number b {"number": 20}
        Total t {"terms": [7000], "entries": [{"price": 100, "count": 3}, {}]}
        a.value -> t.terms
        b.value -> t.terms"#,
    );
    assert_near!(client.reopened().get("t.value"), 322);
    client.run(remove("a"));
    client.run(set("t.entries", json!({ "count": 5 })));
    assert_near!(client.get("t.value"), 25);
    assert_has(&client.refused("not_found", set("t.entries", json!({ "prize": 5 }))), "did you mean `price`");
}

#[test]
fn loops_are_refused_and_spelled_out() {
    let mut client = Client::with(
        "
        Group outer
            Transform inner
                Box b
                Reference r
        Math first
        Switch second
        Middle middle
        first.value -> second.if_true
        b.geometry -> middle.of",
    );
    let message = client.refused("cycle", wire("second.value", "first.a"));
    assert!(message.ends_with("first → second → first") || message.ends_with("second → first → second"), "{message}");
    assert_has(&client.refused("cycle", wire("outer.object", "b.Input0")), "outer holds inner holds b holds outer");
    client.refused("cycle", wire("first.value", "first.b"));
    client.refused("cycle", wire("b.world", "outer.offset"));
    client.refused("cycle", wire("inner.geometry", "r.source"));
    client.refused("cycle", wire("middle.point", "b.size"));
    client.refused("cycle", wire("middle.point", "outer.position"));
}

#[test]
fn loops_are_judged_result_by_result() {
    let mut client = Client::with(
        "
        Box parent
            Box child
        DecomposeMatrix parts
        Transform centred
            Box held
        Box outsider
        child.world -> parts.matrix
        parts.scale -> parent.size
        centred.handle -> outsider.offset",
    );
    assert_eq!(client.errors(), [""; 0], "a holder's shape may depend on where its contents stand");
    client.run(set("centred.enabled", false));
    client.run(set("centred.pivot_mode", "ObjectCenter"));
    client.refused("cycle", wire("outsider.object", "centred.Input1"));
    client.run(set("centred.pivot_mode", "ParentCenter"));
    client.run(wire("outsider.object", "centred.Input1"));
    client.refused("cycle", set("centred.pivot_mode", "ObjectCenter"));
}

#[test]
fn a_batch_is_one_step_or_nothing() {
    let mut client = Client::with("Box a");
    let start = client.saved();
    let batch = |commands: serde_json::Value| command("batch", json!({ "commands": commands }));
    client.run(batch(json!([set("a.size", 2), add("Sphere", "b", "a", json!({}))])));
    assert_has(&client.refused("not_found", batch(json!([remove("a"), set("nobody.size", 1)]))), "command 1");
    client.run(set("a.size", 2));
    client.run(batch(json!([set("a.size", 5), add("Box", "c", ROOT, json!({})), remove("c"), set("a.size", 2)])));
    client.call("undo", json!({}));
    assert_eq!(client.saved(), start, "neither the refusal nor what changed nothing was a step");
    client.refused("not_found", remove("b"));
    client.call("redo", json!({}));
    assert_eq!(client.held("a"), ["b"]);
    client.refused("refused", command("redo", json!({})));
}

#[test]
fn a_command_that_fails_inside_an_edit_leaves_no_trace() {
    let mut client = Client::with(
        r#"
        Transform m {"position": [1, 0, 0]}
            Box a
            Box b
        Group g
        g.world -> b.offset"#,
    );
    let before = client.saved();
    assert!(client.scene.edit(|edit| Ok(edit.apply("m").is_err())).unwrap());
    assert_eq!(client.saved(), before);
    let panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        client.scene.edit(|edit| edit.remove("m").map(|()| panic!("half way")))
    }));
    assert!(panicked.is_err());
    assert_eq!(client.saved(), before);
}

#[test]
fn a_node_is_found_by_a_name_that_only_it_has() {
    let mut client = Client::with("Box a\nBox b");
    client.call("rename", json!({ "node": "a", "name": "Left wheel" }));
    client.run(set("Left wheel.size", 3));
    assert_near!(client.get("a.size"), [3, 3, 3]);
    client.call("rename", json!({ "node": "b", "name": "Left wheel" }));
    assert_has(&client.refused("refused", set("Left wheel.size", 4)), "several");
    client.refused("refused", add("Box", "a", ROOT, json!({})));
    client.refused("refused", add("Box", "two\nlines", ROOT, json!({})));
    let ids: Vec<_> = (0..3).map(|_| client.call("add", json!({ "kind": "Box" }))["id"].clone()).collect();
    assert_eq!(ids, ["box", "box_2", "box_3"]);
}

#[test]
fn nesting_writes_nothing_unless_the_world_is_kept() {
    let mut client = Client::with(
        r#"
        Transform m {"pivot_mode": "ObjectCenter", "rotation": [0, 0, 45], "scale": [2, 1, 1]}
            Box resident {"position": [4, 0, 0]}
        Group flat {"scale": [1, 0, 1]}
        Box a {"position": [1, 2, 3], "rotation": [0, 30, 0]}"#,
    );
    let before = client.saved();
    let picture = client.drawn();
    client.scene.edit(|edit| edit.nest("a", "m", None, Keep::Placement)).unwrap();
    client.scene.edit(|edit| edit.nest("a", ROOT, None, Keep::Placement)).unwrap();
    assert_eq!(client.saved(), before);
    client.scene.edit(|edit| edit.nest("a", "m", None, Keep::World)).unwrap();
    assert_same_picture(&client.drawn(), &picture);
    client.scene.edit(|edit| edit.unnest("a", Keep::World)).unwrap();
    assert_same_picture(&client.drawn(), &picture);
    assert_near!(json!([client.get("a.position"), client.get("a.rotation")]), [1, 2, 3, 0, 30, 0]);
    assert_eq!(
        client.scene.edit(|edit| edit.nest("a", "flat", None, Keep::World)).unwrap_err().kind(),
        ErrorKind::Refused
    );
}

#[test]
fn hidden_nodes_leave_the_picture_but_feed_wires() {
    let mut client = Client::with(
        r#"
        Group g {"visible": false}
            Box hidden
        Reference r {"position": [3, 0, 0]}
        hidden.geometry -> r.source"#,
    );
    assert_eq!(
        client.stats(),
        json!({ "objects": 1, "vertices": 8, "faces": 6, "bounds": [[2.5, -0.5, -0.5], [3.5, 0.5, 0.5]] })
    );
}

#[test]
fn listeners_hear_of_moves_and_removals() {
    let mut client = Client::with("Transform g\n Box a\nBox other\nTime t");
    client.call("watch", json!({ "node": "a" }));
    client.call("watch", json!({ "node": "a" }));
    client.run(set("other.position", 1));
    client.run(set("a.size", 2));
    client.run(wire("t.frame", "a.position"));
    assert_eq!(client.notifications, [""; 0]);
    client.run(set("g.rotation", 10));
    client.call("seek", json!({ "frame": 3 }));
    client.run(apply("g"));
    client.run(remove("a"));
    client.call("undo", json!({}));
    client.run(set("a.scale", 2));
    assert_eq!(client.notifications, ["transformed a", "transformed a", "removed a", "transformed a"]);
}
