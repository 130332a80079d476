//! What JSON-RPC takes for a request, and what it does not.

use crate::support::*;
use serde_json::json;

#[test]
fn an_array_or_a_request_with_an_unfit_id_is_invalid_and_is_not_carried_out() {
    let mut client = Client::new();
    let adding = |id: &str| format!(r#"{{"id": {id}, "method": "add", "params": {{"kind": "Box"}}}}"#);
    let in_a_batch = r#"[[1, "add", {"kind": "Box"}]]"#.to_owned();
    for line in ["{}", r#"{"a": 1}"#, "[1]", "true"].map(adding).into_iter().chain([in_a_batch, "[ ]".into()]) {
        let reply = client.send(&line).remove(0);
        let reply = reply.get(0).unwrap_or(&reply);
        assert_eq!((&reply["error"]["code"], reply.get("id")), (&json!(-32600), Some(&json!(null))), "{line}");
    }
    assert_eq!(client.held("scene"), [""; 0]);
    for id in ["null", "-1.5", r#""{""#] {
        assert_eq!(client.send(&adding(id))[0]["id"].to_string(), id);
    }
    assert_eq!(client.held("scene").len(), 3);
}

#[test]
fn an_empty_list_of_parameters_may_have_spaces_in_it() {
    let mut client = Client::new();
    let mut answer =
        |params: &str| client.send(&format!(r#"{{"id": 1, "method": "tree", "params": {params} }}"#)).remove(0);
    for params in ["[]", "[ ]", "[\t \r]", "{ }", "null"] {
        assert_eq!(answer(params)["result"], json!({ "scene": [] }), "{params}");
    }
    assert_eq!(answer("[ [] ]")["error"]["code"], -32602);
}
