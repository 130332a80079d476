//! The law of Apply, case by case. `apply_lawfully` asserts that the picture stays.

use crate::support::*;
use serde_json::json;

#[test]
fn plain_results_read_as_typed() {
    let mut client = Client::with(
        r#"
        Transform m {"scale": [-1, 1, 1]}
            Transform turn {"rotation": [0, 0, 90]}
                Box a {"position": [2, 0, 0], "rotation": [0, 0, 350]}
            Box b {"position": [2, 0, 0]}
            Number n"#,
    );
    client.apply_lawfully("turn");
    assert_eq!(
        json!([client.get("a.position"), client.get("a.rotation")]),
        json!([[0.0, 2.0, 0.0], [0.0, 0.0, 440.0]])
    );
    client.apply_lawfully("m");
    assert_eq!(client.held("scene"), ["a", "b", "n"]);
    assert_eq!(json!([client.get("b.rotation"), client.get("b.scale")]), json!([[0.0, 0.0, 0.0], [-1.0, 1.0, 1.0]]));
    assert!(!client.saved().contains("offset"));
    assert_near!(client.area_and_volume(), [12, 2]);
}

#[test]
fn shear_and_collapse_go_into_offset() {
    for scale in [[2.0, 1.0, 1.0], [1.000_000_01, 1.0, 1.0], [0.0, 1.0, 1.0]] {
        let mut client = Client::with(
            r#"
            Transform m
                Box a {"rotation": [0, 0, 45], "position": [1, 2, 3]}"#,
        );
        client.run(set("m.scale", json!(scale)));
        let world = client.matrix("a.world");
        client.apply_lawfully("m");
        assert!(client.matrix("a.world").abs_diff_eq(world, 1e-14));
        assert_near!(client.get("a.rotation"), [0, 0, 45]);
    }
}

#[test]
fn a_wired_placement_keeps_its_wires_unless_offset_is_wired() {
    let mut client = Client::with(
        r#"
        Transform m {"rotation": [0, 0, 90]}
            Box a
            Box b
        Group g
        Time t
        t.frame -> a.position
        g.world -> b.offset"#,
    );
    assert_has(&client.refused("refused", apply("m")), "b.offset");
    client.run(unwire("b.offset"));
    client.apply_lawfully("m");
    client.call("seek", json!({ "frame": 2 }));
    assert_near!(client.origin("a"), [-2, 2, 2]);
}

#[test]
fn what_has_no_placement_passes_the_transform_on() {
    let mut client = Client::with(
        r#"
        Transform m {"position": [0, 5, 0]}
            Slide toy
                Transform off {"enabled": false, "position": [7, 0, 0]}
                    Box a"#,
    );
    client.apply_lawfully("m");
    assert_near!(json!([client.get("a.position"), client.get("off.position")]), [0, 5, 0, 7, 0, 0]);
    client.apply_lawfully("off");
    assert_near!(client.get("a.position"), [0, 5, 0]);
}

#[test]
fn derived_pivots_that_shift_are_made_up_for() {
    let modes = ["Custom", "ObjectCenter", "ParentCenter", "WorldCenter"];
    for combination in 0..modes.len().pow(4) {
        let mut client = Client::with(
            r#"
            Transform t0 {"rotation": [0, 0, 90], "scale": [1, 2, 1]}
                Box sibling {"position": [0, 0, 9]}
                Transform t1 {"rotation": [20, 0, 0], "position": [1, 0, 0]}
                    Transform t2 {"rotation": [0, 70, 0], "position": [0, 3, 0]}
                        Transform t3 {"rotation": [5, 5, 5], "scale": 2}
                            Box a {"position": [4, 0, 0]}
            Number n {"number": 15}
            n.value -> t1.rotation"#,
        );
        let chosen = [0, 1, 2, 3].map(|level| (format!("t{level}.pivot_mode"), modes[combination >> (2 * level) & 3]));
        chosen.iter().for_each(|(port, mode)| drop(client.run(set(port, *mode))));
        client.apply_lawfully("t2");
        assert!([0, 1, 3].iter().all(|&level| client.get(&chosen[level].0) == chosen[level].1));
    }
}

#[test]
fn material_and_visibility_pass_to_those_that_inherited_them() {
    let mut client = Client::with(
        r#"
        Transform m
            Box plain
            Box own {"material": [0, 1, 0]}
        Slide hidden {"visible": false}
            Box unseen
        Material red {"base_color": [1, 0, 0]}
        red.material -> m.material"#,
    );
    client.apply_lawfully("m");
    client.apply_lawfully("hidden");
    assert_eq!(
        (client.source("plain.material").unwrap().as_str(), client.source("own.material")),
        ("red.material", None)
    );
    assert_eq!(client.get("unseen.visible"), false);
}

#[test]
fn a_wired_visibility_that_would_be_lost_is_refused() {
    let mut client = Client::with(
        r#"
        Transform m {"visible": false}
            Box a
        Compare yes {"b": 1}
        yes.value -> a.visible"#,
    );
    assert_has(&client.refused("refused", apply("m")), "`a`");
}

#[test]
fn an_input_wired_to_a_plain_value_keeps_it() {
    let mut client = Client::with(
        r#"
        Transform m {"position": [1, 2, 3]}
            Box a
        Sphere marker
        m.handle -> marker.offset"#,
    );
    client.apply_lawfully("m");
    assert_eq!(client.source("marker.offset"), None);
    assert_near!(client.origin("marker"), [1, 2, 3]);
}

#[test]
fn a_wire_from_its_geometry_moves_to_the_one_node_that_it_held() {
    for (modifier, output, in_place) in [
        ("Transform", "geometry", false),
        ("Transform", "object", true),
        ("Slide", "geometry", false),
        ("Slide", "geometry", true),
    ] {
        let mut client = Client::with(&format!(
            r#"
            {modifier} m
                Box a {{"position": [2, 0, 0], "rotation": [0, 20, 0]}}
                Box b
            Reference r {{"position": [0, 4, 0], "in_place": {in_place}}}
            m.{output} -> r.source"#
        ));
        client.run(set(if modifier == "Slide" { "m.by" } else { "m.rotation" }, json!([0, 0, 30])));
        assert_has(&client.refused("refused", apply("m")), "r.source has nowhere to go");
        client.run(remove("b"));
        client.apply_lawfully("m");
        assert_eq!(client.source("r.source").unwrap(), format!("a.{output}"));
    }
}

#[test]
fn a_reader_of_geometry_that_the_bake_would_change_is_named() {
    let mut client = Client::with("Slide m\n Box a\nMiddle reader\na.geometry -> reader.of");
    assert_has(&client.refused("refused", apply("m")), "reader.of");
}

#[test]
fn anything_else_that_would_be_drawn_differently_is_named() {
    let mut client = Client::with(
        r#"
        Transform m {"position": [1, 0, 0]}
            Transform off {"enabled": false}
                Box a
        Box follower
        off.world -> follower.offset"#,
    );
    assert_has(&client.refused("refused", apply("m")), "`follower`");
}

#[test]
fn only_a_modifier_that_holds_something_applies() {
    let mut client = Client::with("Transform empty\nGroup g\n Box a");
    assert_has(&client.refused("refused", apply("empty")), "holds nothing");
    assert_has(&client.refused("refused", apply("g")), "not a modifier");
}

#[test]
fn a_geometry_modifier_bakes_each_object_into_a_mesh() {
    let mut client = Client::with(
        r#"
        Slide outer {"times": 2}
            Group g {"rotation": [0, 90, 0]}
                Slide inner {"by": [0, 1, 0]}
                    Box a {"position": [3, 0, 0], "material": [1, 0, 0]}
                        Reference r
                Slide off {"enabled": false}
                    Camera eye
        Sphere source
        Number n {"number": 2}
        source.geometry -> r.source
        n.value -> a.size"#,
    );
    client.call("rename", json!({ "node": "a", "name": "Crate" }));
    assert_eq!(client.apply_lawfully("outer"), json!({ "applied": ["outer", "inner"], "warnings": [] }));
    assert_eq!((client.held("g"), client.held("a")), (vec!["a", "off"], vec!["r"]));
    let baked = client.scene.node("a").unwrap();
    assert_eq!((baked.kind().name(), baked.name()), ("Mesh", Some("Crate")));
    assert_near!(json!([client.get("a.position"), client.get("a.mesh")["positions"][0]]), [3, 0, 0, -1, 0, -2]);
}

#[test]
fn a_disabled_modifier_only_dissolves() {
    let mut client = Client::with("Slide m {\"enabled\": false}\n Slide inner\n  Box a");
    assert_eq!(client.apply_lawfully("m"), json!({ "applied": ["m"], "warnings": [] }));
    assert_eq!(client.scene.node("a").unwrap().kind().name(), "Box");
}

#[test]
fn a_failed_bake_leaves_the_document_identical() {
    for mood in ["Fail", "Panic"] {
        let mut client = Client::with("Slide m\n Box fine\n Sphere round");
        client.run(set("m.mood", mood));
        assert_has(&client.refused("refused", apply("m")), "too round");
        client.call("undo", json!({}));
        assert_eq!(client.get("m.mood"), "Fine", "the refusal was no undo step");
    }
}

#[test]
fn consumed_objects_go_or_stay_as_groups() {
    let mut client = Client::with(
        r#"
        Merge m
            Box first {"scale": [-1, 2, 1]}
            Box gone {"position": [3, 0, 0]}
            Box holder {"position": [0, 3, 0]}
                Light lamp"#,
    );
    client.apply_lawfully("m");
    assert_eq!((client.held("scene"), client.held("holder")), (vec!["first", "holder"], vec!["lamp"]));
    assert_eq!(client.scene.node("holder").unwrap().kind().name(), "Group");
    assert_near!(client.area_and_volume()[1], 4);
}

#[test]
fn a_reference_that_takes_over_a_placement_moves_nothing_else() {
    let mut client = Client::with(
        r#"
        Transform m {"position": [0, 0, 4], "material": [1, 0, 0]}
            Box a {"rotation": [0, 20, 0], "material": [0, 0, 1]}
        Transform centred {"pivot_mode": "ObjectCenter", "rotation": [0, 90, 0], "material": [0, 1, 0]}
            Reference r
                Box held {"position": [1, 0, 0]}
        m.geometry -> r.source"#,
    );
    client.apply_lawfully("m");
    client.apply_lawfully("centred");
    assert_near!(client.colors(), [0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1]);
}

#[test]
fn a_stored_mesh_keeps_its_wired_materials_where_it_can() {
    for (modifier, source) in [("Slide", Some("red.material")), ("Merge", None)] {
        let mut client = Client::with(&format!(
            r#"
            {modifier} m
                Mesh a {{"mesh": {{"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]]}}}}
                Box b {{"material": [0, 0, 1]}}
            Material red {{"base_color": [1, 0, 0]}}
            red.material -> a.materials"#
        ));
        client.apply_lawfully("m");
        assert_eq!(client.source("a.materials").as_deref(), source);
    }
}
