//! The parameters of a scene, and the ranges of any parameter.

use crate::command_line::nestwire;
use crate::support::*;
use serde_json::json;

const CRATE: &str = r#"Group settings
    Parameter p {"label": "width", "default": 1, "min": 0.1, "max": 9, "step": 0.1, "description": "Of the crate."}
Parameter wood {"type": "Text", "choices": "oak, ash"}
Module m
    Parameter inner
Box crate
p.value -> crate.size"#;

#[test]
fn the_protocol_lists_and_sets_them_by_label() {
    let mut client = Client::with(CRATE);
    assert!(client.warnings().is_empty());
    client.run(command("set", json!({ "label": "width", "value": 2 })));
    let wanted = json!([
        { "node": "p", "label": "width", "type": "Float", "value": 2.0, "min": 0.1, "max": 9.0, "step": 0.1,
          "choices": null, "description": "Of the crate." },
        { "node": "wood", "label": "wood", "type": "Choice", "value": "oak", "min": null, "max": null, "step": null,
          "choices": ["oak", "ash"], "description": "" },
    ]);
    assert_eq!(client.reopened().call("parameters", json!({})), wanted);
    assert_has(&client.refused("refused", set("p.default", 10)), "`width` must be from 0.1 to 9");
    client.refused("refused", add("Parameter", "q", "scene", json!({ "default": -1, "min": 0 })));
    client.refused("not_found", command("set", json!({ "label": "inner", "value": 2 })));
    client.run(set("wood.label", "width"));
    assert_has(&client.refused("refused", command("set", json!({ "label": "width", "value": 2 }))), "both labelled");
}

#[test]
fn the_command_line_sets_and_sweeps_them_by_label() {
    let client = Client::with(CRATE);
    client.write("in.ron", client.saved());
    for setting in ["width=3", "p.number=3", "p.default=3"] {
        assert_eq!(nestwire(&client, &format!("eval in.ron --set {setting} --get p.number")).1, "3.0\n");
    }
    for (setting, cause) in
        [("width=30", "from 0.1 to 9"), ("widht=1", "did you mean `width`"), ("wood=elm", "oak, ash")]
    {
        let (status, _, complaint) = nestwire(&client, &format!("eval in.ron --set {setting}"));
        assert_eq!(status, 1);
        assert_has(&complaint, cause);
    }
    assert_eq!(nestwire(&client, "export in.ron --sweep width=1..2 -o new/{width}.stl").0, 0);
    assert!(client.path("new/1.stl").exists() && client.path("new/2.stl").exists());
}

#[test]
fn a_narrower_range_keeps_the_values_of_instances_and_fails_the_parameter() {
    let mut client = Client::with(
        r#"
        Module m
            Parameter size {"default": 1, "max": 10}
            Box b
        Instance i
        m.object -> i.module
        size.value -> b.size"#,
    );
    assert_has(&client.refused("refused", set("i.size", 11)), "at most 10");
    client.run(batch([set("i.size", 8), set("size.max", 5)]));
    for mut client in [client.reopened(), client] {
        assert_eq!(client.get("i.size"), 8.0);
        assert_eq!(client.errors(), ["size: `size` must be at most 5"]);
        client.assert_sound();
    }
}

#[test]
fn promoting_an_input_outside_a_module_makes_a_parameter_of_the_scene() {
    let mut client = Client::with("Sphere a {\"radius\": 2}\nSphere b");
    for node in ["a", "b"] {
        client.run(command("invoke", json!({ "node": node, "action": "promote", "args": { "input": "radius" } })));
    }
    let labels = Vec::from_iter(client.scene.parameters().map(|(label, _)| label.to_string()));
    assert_eq!(labels, ["radius", "b_radius"]);
    assert_eq!(client.get("a.radius"), 2.0);
}

#[test]
fn the_value_for_a_label_may_have_dots_and_equals_signs() {
    let client = Client::with(r#"Parameter title {"type": "Text"}"#);
    client.write("in.ron", client.saved());
    let (_, printed, _) = nestwire(&client, "eval in.ron --set title=a.b=c --get title.value");
    assert_has(&printed, "a.b=c");
}

#[test]
fn a_menu_is_read_as_text() {
    let outline = format!("{CRATE}\nTextInfo is_ash {{\"find\": \"ash\"}}\nwood.value -> is_ash.text");
    let mut client = Client::with(&outline);
    assert_eq!(client.get("is_ash.starts"), false);
    client.run(command("set", json!({ "label": "wood", "value": "Ash" })));
    assert_eq!(client.reopened().get("is_ash.starts"), true);
    client.assert_sound();
}
