//! JSON-RPC itself. The other tests use its methods throughout.

use crate::support::*;
use serde_json::json;

#[test]
fn a_bad_line_gets_the_standard_code() {
    let mut client = Client::new();
    let lines = [
        ("{not json", -32700, json!(null)),
        (r#"{"id": 4}"#, -32600, json!(4)),
        ("[]", -32600, json!(null)),
        (r#"{"id": "x", "method": "evaluat"}"#, -32601, json!("x")),
        (r#"{"id": 1, "method": "remove", "params": {"nod": "a"}}"#, -32602, json!(1)),
        (r#"{"id": 1, "method": "seek", "params": {"frame": 1e999}}"#, -32602, json!(1)),
        (r#"{"id": null, "method": "remove", "params": {"node": "a"}}"#, -32000, json!(null)),
    ];
    for (line, code, id) in lines {
        let reply = client.send(line).remove(0);
        assert_eq!(
            (&reply["jsonrpc"], &reply["error"]["code"], &reply["id"]),
            (&json!("2.0"), &json!(code), &id),
            "{line}"
        );
    }
}

#[test]
fn a_notification_is_done_and_not_answered_and_an_array_is_answered_by_one() {
    let mut client = Client::new();
    assert_eq!(
        client.send(r#"{"method": "add", "params": {"kind": "Box", "id": "a"}}"#).len() + client.send(" \r\n").len(),
        0
    );
    let replies = client.send(r#"[{"id": 1, "method": "tree"}, {"id": 2, "method": "undo", "params": []}]"#);
    assert_eq!(
        replies,
        [
            json!([{ "jsonrpc": "2.0", "id": 1, "result": { "scene": ["a"], "a": [] } }, { "jsonrpc": "2.0", "id": 2, "result": null }])
        ]
    );
}

#[test]
fn ports_list_wires_held_nodes_and_the_spare() {
    let mut client = Client::with("Slide m\n Number n\nn.value -> m.times");
    let ports = client.call("ports", json!({ "node": "m" }));
    let inputs = ports["inputs"].as_array().unwrap();
    assert_eq!(inputs[1], json!({ "name": "times", "type": "Float", "from": { "node": "n", "output": "value" } }));
    let nesting = [
        json!({ "name": "Input0", "type": "Object", "from": { "node": "n", "output": "object" } }),
        json!({ "name": "Input1", "type": "Object", "from": null }),
    ];
    assert_eq!(inputs[inputs.len() - 2..], nesting);
    assert_eq!(
        ports["outputs"],
        json!([{ "name": "object", "type": "Object" }, { "name": "geometry", "type": "Geometry" }])
    );
    assert_eq!(json!([client.get("m.Input0"), client.get("m.Input1")]), json!(["n", null]));
}

#[test]
fn refusals_have_their_kind() {
    let mut client = Client::with("Transform m");
    client.refused("io", command("open", json!({ "path": client.path("absent.ron") })));
    client.refused("io", command("save", json!({ "path": client.path("no/such/folder.ron") })));
    client.refused("format", command("import", json!({ "path": client.write("bad.obj", "f 1 2 3") })));
    client.refused("format", command("export", json!({ "path": client.path("a.fbx") })));
    client.refused("refused", command("batch", json!({ "commands": [{ "method": "undo" }] })));
    assert_has(&client.refused("not_found", add("Shpere", "s", "scene", json!({}))), "did you mean `Sphere`");
    assert_has(&client.refused("not_found", add("Box", "b", "scene", json!({ "sizes": 1 }))), "did you mean `size`");
    client.refused("not_found", command("invoke", json!({ "node": "m", "action": "bake" })));
    client.refused("refused", set("m.offset", json!([1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1])));
}

#[test]
fn an_export_names_the_nodes_that_it_lacks_and_a_save_spares_models() {
    let mut client = Client::with("Box b\nSphere huge {\"segments\": 1000000000}");
    let path = client.path("model.glb");
    assert_eq!(client.call("export", json!({ "path": path }))["errors"][0]["node"], "huge");
    client.refused("format", command("save", json!({ "path": path })));
    client.open(&path);
    assert_eq!(client.stats()["vertices"], 24);
}
