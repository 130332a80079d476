//! Modules, instances, parameters and ordered elements.

use crate::support::*;
use serde_json::{Value as Json, json};

const CRATES: &str = r#"
    Module crate
        Parameter p {"label": "width", "default": 1}
        Box b
        Sphere ball {"radius": 0.1}
    Instance small
    Instance twin {"position": [0, 10, 0]}
    Instance large {"position": [10, 0, 0]}
    p.value -> b.size
    crate.object -> small.module
    crate.object -> twin.module
    crate.object -> large.module"#;

pub fn copies(client: &mut Client, field: &str) -> Json {
    let all = client.call("objects", json!({}));
    let read =
        |copy: &Json| if field == "origin" { json!(numbers(&copy["world"])[12..15]) } else { copy[field].clone() };
    all.as_array().unwrap().iter().map(read).collect()
}

fn own_ports(client: &Client, node: &str) -> Vec<String> {
    let inputs = client.scene.node(node).unwrap().inputs().skip(2).take_while(|port| port.name != "position");
    inputs.map(|port| format!("{}: {}", port.name, port.value_type)).collect()
}

#[test]
fn equal_inputs_evaluate_once_and_what_no_parameter_reaches_is_shared() {
    let mut client = Client::with(CRATES);
    assert_eq!(client.ran(), 3);
    client.run(batch([set("small.width", 2), set("twin.width", 2), set("large.width", 4)]));
    assert_eq!(client.ran(), 2 * 2, "the parameter and the box for two widths, and the ball for none");
    assert_near!(client.stats()["bounds"], [-1, -2, -2, 12, 11, 2]);
    assert_near!(client.get("b.size"), [1, 1, 1]);
    for (change, ran) in [
        (set("large.width", 2), 0),
        (set("large.width", 1), 0),
        (set("large.position", 3), 0),
        (set("ball.radius", 9), 1),
    ] {
        client.run(change);
        assert_eq!(client.ran(), ran);
    }
    assert_near!(client.stats()["bounds"], [-9, -9, -9, 12, 19, 12]);
    let glb = client.gltf_json("crates.gltf");
    assert_eq!(glb["meshes"].as_array().unwrap().len(), 3, "two boxes and one ball");
    client.assert_sound();
}

#[test]
fn a_value_that_is_set_stays_and_the_others_follow_the_default() {
    let mut client = Client::with(CRATES);
    client.run(batch([set("small.width", 1), set("large.width", 3), set("p.default", 3), set("p.default", 5)]));
    let widths = |client: &mut Client| json!(["small", "twin", "large"].map(|id| client.get(&format!("{id}.width"))));
    assert_near!(widths(&mut client), [1, 5, 3]);
    assert_near!(widths(&mut client.reopened()), [1, 5, 3]);
    client.call("reset", json!({ "node": "small", "input": "width" }));
    assert_near!(widths(&mut client), [5, 5, 3]);
    client.run(batch([
        add("Number", "n", "scene", json!({ "number": 8 })),
        wire("n.value", "p.default"),
        set("large.width", 5),
    ]));
    assert_near!(client.stats()["bounds"], [-4, -4, -4, 12.5, 14, 4]);
}

#[test]
fn values_and_wires_follow_a_parameter_whatever_is_done_to_the_module() {
    let mut client = Client::with(&format!("{CRATES}\nNumber n {{\"number\": 6}}\nn.value -> twin.width"));
    client.run(set("large.width", 4));
    let before = client.saved();
    let drawn = client.drawn();
    let changes = [
        set("p.label", "côté large"),
        add("Parameter", "tint", "crate", json!({ "type": "Color" })),
        command("nest", json!({ "node": "tint", "into": "crate", "index": 0 })),
        command("nest", json!({ "node": "p", "into": "b" })),
        batch([set("p.label", "other"), set("tint.label", "côté large"), set("p.label", "tint")]),
    ];
    let count = changes.len();
    for change in changes {
        client.run(change);
        assert_eq!((client.drawn(), client.reopened().drawn()), (drawn.clone(), drawn.clone()));
        client.assert_sound();
    }
    assert_eq!(own_ports(&client, "large"), ["côté large: Color", "tint: Float"]);
    assert_eq!(client.source("twin.tint").unwrap(), "n.value");
    assert_has(&client.refused("type", batch([unwire("b.size"), set("p.type", "Text")])), "twin.tint takes Text");
    client.run(remove("p"));
    assert_eq!(own_ports(&client, "large"), ["côté large: Color"]);
    (0..=count).for_each(|_| assert!(client.scene.undo()));
    assert_eq!(client.saved(), before);
}

#[test]
fn a_label_that_cannot_name_a_port_is_refused() {
    let mut client = Client::with("Module m\n Parameter a\n Output b\nParameter outside {\"label\": \"a\"}");
    for label in ["position", "depth", "module", "geometry", "Input0", "b", " b ", "x.y", "two\nlines"] {
        assert_has(&client.refused("refused", set("a.label", label)), "a");
    }
    client.refused("refused", command("nest", json!({ "node": "outside", "into": "m" })));
    client.refused("refused", add("Parameter", "scale", "m", json!({})));
    assert_eq!(client.warnings(), [""; 0]);
    client.scene.edit(|edit| edit.set("a", "label", "size").and_then(|()| edit.duplicate(&["a".into()]))).unwrap();
    client.assert_sound();
}

#[test]
fn a_parameter_can_have_every_type() {
    let mut client = Client::with("Module m\nInstance i\nm.object -> i.module");
    let matrix = json!([1.0, 0.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 2.0, 3.0, 1.0]);
    let samples = [
        (json!({ "type": "Bool" }), json!(true)),
        (json!({ "type": "Int" }), json!(7)),
        (json!({ "type": "Float" }), json!(0.5)),
        (json!({ "type": "Vec2" }), json!([1.0, 2.0])),
        (json!({ "type": "Vec3" }), json!([1.0, 2.0, 3.0])),
        (json!({ "type": "Color" }), json!([0.1, 0.2, 0.3, 1.0])),
        (json!({ "type": "Matrix" }), matrix),
        (json!({ "type": "Text" }), json!("a \"word\"")),
        (json!({ "type": "Material" }), json!({ "metallic": 1.0 })),
        (json!({ "type": "Texture" }), json!({ "turn": 90.0 })),
        (json!({ "type": "Text", "choices": "Add, two words" }), json!("two words")),
        (json!({ "type": "Vec2", "list": true }), json!([[1.0, 2.0], [3.0, 4.0]])),
        (
            json!({ "type": "Geometry" }),
            json!({ "positions": [[1.0, 2.0, 3.0]], "faces": [], "lines": [], "groups": {} }),
        ),
    ];
    for (number, (declared, value)) in samples.into_iter().enumerate() {
        let input = format!("in{number}");
        let output = format!("out{number}");
        client.run(batch([
            add("Parameter", &input, "m", declared.clone()),
            add("Output", &output, "m", declared),
            wire(&format!("{input}.value"), &format!("{output}.value")),
            set(&format!("i.{input}"), value.clone()),
        ]));
        assert_eq!(
            [client.get(&format!("i.{output}")), client.reopened().get(&format!("i.{output}"))],
            [value.clone(), value]
        );
    }
    assert_has(&client.refused("type", set("i.in10", "three")), "Add, two words");
    client.run(batch([add("Parameter", "node", "m", json!({ "type": "Object" })), wire("m.object", "i.node")]));
    assert_eq!(client.get("i.node"), "m");
    client.assert_sound();
}

#[test]
fn wired_geometry_arrives_in_its_own_space_unless_it_is_asked_for_in_place() {
    let mut client = Client::with(
        r#"
        Box leaf {"position": [0, 5, 0], "visible": false}
        Module m
            Parameter shape {"type": "Geometry"}
            Reference r
        Instance i {"position": [10, 0, 0]}
        m.object -> i.module
        shape.value -> r.source
        leaf.geometry -> i.shape"#,
    );
    assert_near!(copies(&mut client, "origin"), [10, 0, 0]);
    client.run(set("shape.in_place", true));
    assert_near!(copies(&mut client, "origin"), [0, 5, 0]);
}

#[test]
fn a_module_gives_values_out_and_a_recursion_of_them_ends_in_a_literal() {
    let mut client = Client::with(
        r#"
        Module factorial
            Parameter n
            Math less {"op": "Subtract", "b": 1}
            Instance smaller
            Math times {"op": "Multiply", "b": 1}
            Output result
        Instance five {"depth": 5}
        Box b
        factorial.object -> smaller.module
        factorial.object -> five.module
        n.value -> less.a
        less.value -> smaller.n
        n.value -> times.a
        smaller.result -> times.b
        times.value -> result.value
        five.result -> b.position"#,
    );
    client.run(set("five.n", 5));
    assert_near!(client.origin("b"), [120, 120, 120]);
    client.run(batch([
        add("Output", "first", "factorial", json!({})),
        set("result.label", "product"),
        set("five.depth", 2),
    ]));
    client.call("nest", json!({ "node": "first", "into": "factorial", "index": 0 }));
    assert_eq!(client.source("b.position").unwrap(), "five.product");
    assert_near!(client.reopened().origin("b"), [20, 20, 20]);
    client.run(remove("result"));
    assert_eq!(client.source("b.position"), None);
    client.assert_sound();
}

#[test]
fn wires_enter_a_module_and_do_not_leave_it() {
    let mut client =
        Client::with(&format!("{CRATES}\nNumber n\nBox outside\nn.value -> b.position\nn.value -> outside.size"));
    assert_has(&client.refused("refused", wire("p.value", "outside.position")), "through an Output");
    let nest = |node| command("nest", json!({ "node": node, "into": "crate" }));
    client.refused("refused", nest("n"));
    client.refused("refused", command("unnest", json!({ "node": "b" })));
    assert_has(
        &client.unopenable("leak.ron", client.saved().replace("size: \"n.value\"", "size: \"p.value\"")),
        "line",
    );
    client.run(batch([nest("n"), nest("outside")]));
    assert_has(&client.refused("type", wire("small.object", "twin.module")), "a Module or a Library");
}

#[test]
fn a_module_inside_another_reads_the_parameters_of_that() {
    let mut client = Client::with(
        r#"
        Module outer
            Parameter size {"default": 1}
            Module inner
                Box b
            Instance nested
        Instance i
        size.value -> b.size
        inner.object -> nested.module
        outer.object -> i.module"#,
    );
    client.run(set("i.size", 6));
    assert_near!(client.stats()["bounds"], [-3, -3, -3, 3, 3, 3]);
    client.assert_sound();
}

#[test]
fn elements_are_read_in_order_and_nothing_leaks_back() {
    let mut client = Client::with(
        r#"
        Module fish
            Point inherits
            Color blue {"color": [0, 0, 1]}
            Matrix up {"position": [0, 5, 0]}
            Point own
        Module tank
            Point first
            Color red {"color": [1, 0, 0]}
            Matrix shift {"position": [1, 0, 0]}
            Matrix turn {"rotation": [0, 0, 90]}
            Instance swimmer
            Group g {"position": [1, 0, 0]}
                Color stray
                Point after
            Identity reset
            Point last {"material": [1, 1, 0]}
        Instance picture {"position": [10, 0, 0], "material": [0, 1, 0]}
        fish.object -> swimmer.module
        tank.object -> picture.module"#,
    );
    assert_eq!(copies(&mut client, "node"), json!(["first", "inherits", "own", "after", "last"]));
    assert_near!(copies(&mut client, "origin"), [[10, 0, 0], [10, 1, 0], [5, 1, 0], [10, 2, 0], [10, 0, 0]]);
    assert_near!(client.colors(), [[0, 1, 0, 1], [1, 0, 0, 1], [0, 0, 1, 1], [1, 0, 0, 1], [1, 1, 0, 1]]);
    assert_near!([client.origin("after"), client.mesh("after")["positions"].clone()], [[0, 2, 0], [0, 2, 0]]);
    assert_eq!(client.warnings(), ["stray: it does nothing unless a Module holds it directly"]);
    client.call("nest", json!({ "node": "first", "into": "tank", "index": 4, "keep_world": true }));
    assert_near!(client.origin("first"), [0, 0, 0]);
    client.assert_sound();
}

#[test]
fn apply_keeps_every_instance_or_is_refused() {
    let mut client =
        Client::with(CRATES).after([add("Transform", "m", "crate", json!({})), wire("b.object", "m.Input0")]);
    client.run(batch([wire("p.value", "m.position"), set("large.width", 5)]));
    assert_has(&client.refused("refused", apply("m")), "`b` is drawn in some instances of `crate`");
    client.run(batch([unwire("m.position"), set("m.rotation", 30), add("Matrix", "idle", "m", json!({ "scale": 2 }))]));
    client.call("nest", json!({ "node": "idle", "into": "m", "index": 0 }));
    client.refused("refused", apply("m"));
    client.run(remove("idle"));
    client.apply_lawfully("m");

    client.run(batch([add("Slide", "slide", "scene", json!({})), wire("large.object", "slide.Input0")]));
    client.apply_lawfully("slide");
    assert_eq!(["large", "small"].map(|id| client.scene.node(id).unwrap().kind().name()), ["Mesh", "Instance"]);
    assert_eq!(client.source("b.size").unwrap(), "p.value");
}

#[test]
fn make_module_promote_and_make_unique_change_no_picture() {
    let mut client = Client::with(
        r#"
        Group car {"position": [1, 2, 3], "rotation": [0, 30, 0], "material": [1, 0, 0]}
            Cylinder wheel {"position": [1, 0, 0], "radius": 0.5}
                Polyline spoke
                Math double {"op": "Multiply", "a": 1, "b": 2}
            Box load
        Number thickness {"number": 0.2}
        thickness.value -> wheel.height
        double.value -> load.size"#,
    );
    let drawn = client.drawn();
    let mut invoke = |node, action, args| {
        let reply = client.call("invoke", json!({ "node": node, "action": action, "args": args }));
        assert_same_picture(&client.drawn(), &drawn);
        client.assert_sound();
        reply
    };
    assert_eq!(
        invoke("wheel", "make_module", json!({})),
        json!({ "module": "wheel_module", "instance": "wheel_instance" })
    );
    for (node, input, label) in [
        ("wheel", "radius", "radius"),
        ("wheel", "height", "height"),
        ("spoke", "position", "spoke_position"),
        ("spoke", "points", "points"),
        ("double", "op", "op"),
    ] {
        assert_eq!(invoke(node, "promote", json!({ "input": input }))["label"], label);
    }
    invoke("wheel_instance", "make_module", json!({ "with": ["load"] }));
    assert_eq!(invoke("wheel_instance", "make_unique", json!({}))["module"], "wheel_module_2");
    assert_eq!(client.source("load.size").unwrap(), "wheel_instance.value");
    client.run(batch([set("wheel_instance.op", "Add"), set("wheel.segments", 3)]));
    assert_near!(client.get("load.size"), [3, 3, 3]);
    assert_eq!(client.stats()["vertices"], 64 + 3 + 8, "the first module is no longer drawn");
    assert_has(
        &client.refused(
            "refused",
            command("invoke", json!({ "node": "car", "action": "expose", "args": { "output": "world" } })),
        ),
        "in no module",
    );
}

#[test]
fn a_pasted_instance_finds_its_module_or_brings_it_along() {
    let client = Client::with(CRATES).after([set("large.width", 4)]);
    let text = client.scene.copy(&["large".into()]).unwrap();
    for mut client in [Client::new(), client] {
        let pasted = client.scene.edit(|edit| edit.paste(&text)).unwrap();
        assert_eq!(client.get(&format!("{}.width", pasted.last().unwrap())), 4.0);
        assert_eq!(client.scene.modules().count(), 1);
        client.assert_sound();
    }
}

#[test]
fn geometry_is_shared_by_instances_and_frames_that_differ_only_in_what_it_does_not_read() {
    let mut client = Client::with(
        r#"
        Module bead
            Parameter radius {"default": 1}
            Parameter turn
            Subdivide smooth
                Sphere ball
        Instance plain
        Instance turned
        Instance spinning
        Time now
        radius.value -> ball.radius
        turn.value -> ball.rotation"#,
    );
    client.run(batch(["plain", "turned", "spinning"].map(|id| wire("bead.object", &format!("{id}.module")))));
    client.run(batch([set("turned.turn", 30), wire("now.frame", "spinning.turn"), set("scene.last_frame", 2)]));
    assert_eq!(client.gltf_json("beads.gltf")["meshes"].as_array().unwrap().len(), 1);
    client.scene.seek(5.0).unwrap();
    assert_eq!(client.ran(), 3, "the time and the two parameters");
}

#[test]
fn make_module_is_refused_if_it_would_change_the_picture_and_copies_keep_their_order() {
    let mut client = Client::with(
        "Module fleet\n Matrix step {\"position\": 5}\n Box first\n Box second\nInstance i\nfleet.object -> i.module",
    );
    let request = command("invoke", json!({ "node": "step", "action": "make_module", "args": { "with": ["first"] } }));
    assert_has(&client.refused("refused", request), "would change the picture");
    client.scene.edit(|edit| edit.duplicate(&["step".into(), "first".into()])).unwrap();
    assert_eq!(client.held("fleet"), ["step", "first", "step_2", "first_2", "second"]);
}

#[test]
fn a_reference_in_a_module_may_both_place_and_paint_what_it_reads() {
    for inputs in [json!({}), json!({ "in_place": true }), json!({ "keep_placement": true })] {
        let mut client = Client::with(&format!(
            r#"
            Module part
                Parameter size {{"default": 1}}
                Transform turn {{"position": 2, "visible": false}}
                    Box source
                Reference copy {inputs}
            Instance one
            size.value -> source.size
            turn.geometry -> copy.source
            part.object -> one.module"#
        ));
        client.run(batch([set("copy.material", [1, 0, 0]), set("one.size", 2)]));
        assert_near!(json!([client.colors(), client.stats()["bounds"]]), [[1, 0, 0, 1], [1, 1, 1, 3, 3, 3]]);
    }
}
