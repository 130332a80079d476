//! Modules that repeat themselves: their levels, their cost and their limits.

use crate::modules::copies;
use crate::support::*;
use serde_json::json;

const TREE: &str = r#"
    Module branch
        Box wood
        Instance left {"position": [-1, 1, 0], "scale": 0.5}
        Instance right {"position": [1, 1, 0], "scale": 0.5}
    Instance tree {"depth": 3}
    branch.object -> left.module
    branch.object -> right.module
    branch.object -> tree.module"#;

#[test]
fn recursion_is_the_only_loop() {
    let mut client = Client::with(&format!("{TREE}\nMiddle middle\nMiddle inner\ntree.geometry -> middle.of"));
    client
        .run(batch([command("nest", json!({ "node": "inner", "into": "branch" })), wire("left.geometry", "inner.of")]));
    for input in ["wood.position", "wood.size", "left.position"] {
        assert_has(&client.refused("cycle", wire("middle.point", input)), "tree");
    }
    client.run(batch([add("Expression", "e", "scene", json!({})), wire("middle.point", "e.u")]));
    client.refused("cycle", wire("e.holds", "wood.visible"));
    client.refused("cycle", wire("inner.point", "left.scale"));
    client.run(wire("inner.point", "wood.position"));
    assert_eq!(client.errors(), [""; 0]);
    client.assert_sound();
}

#[test]
fn moving_a_group_out_of_its_module_is_refused_if_that_makes_a_recursion_a_loop() {
    let mut client = Client::with(
        "Module m\n Output sum\n Group outer\n  Group inner\n   Instance again\nm.object -> again.module\nagain.sum -> sum.value",
    );
    for node in ["again", "inner", "outer"] {
        client.refused("cycle", command("nest", json!({ "node": node, "into": "scene" })));
    }
    client.run(command("nest", json!({ "node": "inner", "into": "m" })));
    client.reopened().assert_sound();
}

#[test]
fn recursion_costs_its_depth_and_not_its_count() {
    let mut client = Client::with(TREE);
    for depth in 0..6 {
        client.run(set("tree.depth", depth));
        assert_eq!(client.stats()["objects"], (1 << depth) - 1);
    }
    client.run(set("tree.depth", 200));
    assert_eq!((client.ran(), client.errors()), (0, vec![]));
    let export = |name| command("export", json!({ "path": client.path(name) }));
    let exports = ["all.stl", "all.obj", "all.ply", "all.glb", "all.svg"].map(export);
    let queries =
        [command("stats", json!({})), command("objects", json!({})), command("mesh", json!({ "node": "tree" }))];
    exports.into_iter().chain(queries).for_each(|request| assert_has(&client.refused("limit", request), "`tree`"));
    let path = client.path("all.png");
    assert_has(&nestwire::render(&mut client.scene, path, &Default::default()).unwrap_err().to_string(), "`tree`");
    assert_eq!(std::fs::read_dir(client.path("")).unwrap().count(), 0);
    assert_eq!(client.reopened().saved(), client.saved());
    client.assert_sound();
}

#[test]
fn depth_counts_the_levels_of_one_recursion_only() {
    let mut client = Client::with(
        r#"
        Module leaf
            Point green
        Module even
            Point a
            Instance to_odd {"depth": 0}
        Module odd
            Point b
            Instance on_odd {"depth": 0}
            Instance to_even {"depth": 50}
        Module garden
            Instance plant {"depth": 4}
        Instance top {"depth": 0}
        leaf.object -> on_odd.module
        odd.object -> to_odd.module
        even.object -> to_even.module
        even.object -> plant.module
        garden.object -> top.module"#,
    );
    assert_eq!(copies(&mut client, "node"), json!(["a", "b", "green", "a", "b", "green"]));
    client.run(unwire("to_even.module"));
    assert_eq!(copies(&mut client, "node"), json!(["a", "b", "green"]));
    client.assert_sound();
}

fn tree_with_steps(left: &str, right: &str) -> Client {
    Client::with(&format!(
        r#"{TREE}
        Box beside
        Parameter n {{"default": 1}}
        Expression to_left {{"formula": "{left}"}}
        Expression to_right {{"formula": "{right}"}}"#
    ))
    .after(["n", "to_left", "to_right"].map(|node| command("nest", json!({ "node": node, "into": "branch" }))))
    .after([wire("n.value", "to_left.a"), wire("n.value", "to_right.a"), wire("n.value", "wood.size")])
    .after([wire("to_left.value", "left.n"), wire("to_right.value", "right.n")])
}

#[test]
fn parameters_change_from_level_to_level_at_the_cost_of_the_distinct_ones() {
    let mut client = tree_with_steps("a + 1", "a + 2");
    let volumes = [1.0, (8.0 + 27.0) / 8.0, (27.0 + 64.0 + 64.0 + 125.0) / 64.0];
    assert_near!(client.area_and_volume()[1], 1.0 + volumes.iter().sum::<f64>());
    client.run(set("tree.depth", 40));
    assert!(client.ran() <= 4 * (40 * 41 / 2));
    assert_eq!(client.errors(), [""; 0]);
}

#[test]
fn parameters_that_differ_on_every_branch_fail_that_instance_at_the_limit() {
    let mut client = tree_with_steps("2 * a", "2 * a + 1");
    client.scene.set_element_limit(1_000_000);
    client.run(set("tree.depth", 40));
    assert_has(&client.errors().concat(), "tree: its modules have more distinct parameters than the limit of 1000");
    assert_eq!(client.stats()["objects"], 1, "the rest goes on");
    client.assert_sound();
    client.run(set("tree.depth", 4_000_000_000u32));
    assert_has(&client.errors().concat(), "tree: a `depth` of 4000000000 is more than the limit");
    client.run(batch([set("tree.depth", 40), set("to_right.formula", "2 * a")]));
    assert_eq!(client.errors(), [""; 0]);
}

#[test]
fn a_long_recursion_takes_no_stack() {
    let mut client = Client::with(TREE).after([remove("right"), set("left.scale", 1), set("tree.depth", 30_000)]);
    assert_eq!(client.stats()["objects"], 30_000);
    assert_eq!(client.gltf_json("long.gltf")["nodes"].as_array().unwrap().len(), 2 * 30_000);
}

#[test]
fn apply_inside_a_deep_recursion_spells_nothing_out() {
    let mut client = Client::with(TREE)
        .after([add("Transform", "m", "branch", json!({ "rotation": 20 })), wire("left.object", "m.Input0")]);
    let drawn = client.drawn();
    client.run(batch([set("tree.depth", 60), apply("m"), set("tree.depth", 3)]));
    let sorted = |mut numbers: Vec<f64>| (numbers.sort_by(f64::total_cmp), numbers).1;
    assert_same_picture(&sorted(client.drawn()), &sorted(drawn));
}

#[test]
fn lists_and_meshes_that_grow_with_each_level_stop_at_a_limit() {
    let mut client = tree_with_steps("2 * a", "2 * a + 1")
        .after([add("Sphere", "leaf", "branch", json!({})), wire("n.value", "leaf.radius")]);
    client.scene.set_element_limit(1_000_000);
    client.run(set("tree.depth", 9));
    assert_has(
        &client.errors().concat(),
        "tree: its modules have more elements in distinct meshes than the limit of 250000",
    );
    client.run(set("beside.position", 3));
    client.scene.seek(4.0).unwrap();
    assert_eq!(client.ran(), 0, "what cannot reach it does not try it again");
    let mut client = Client::with(
        r#"
        Module grow
            Parameter p {"type": "Vec2", "list": true, "default": [[0, 0]]}
            Parameter q {"type": "Vec2", "list": true}
            Point dots
            Instance inner
        Instance outer {"depth": 45}
        grow.object -> inner.module
        grow.object -> outer.module
        p.value -> dots.points"#,
    );
    client.scene.set_element_limit(100_000);
    client.run(batch([wire("p.value", "inner.p"), wire("q.value", "inner.p"), wire("p.value", "inner.q")]));
    assert_has(&client.errors().concat(), "inner: the list in `p`");
}

#[test]
fn variants_that_are_kept_count_against_the_limit() {
    let mut client = tree_with_steps("2 * a", "2 * a + 1")
        .after([add("Instance", "half", "scene", json!({ "depth": 9 })), wire("branch.object", "half.module")]);
    client.scene.set_element_limit(1_000_000);
    client.run(set("half.n", 2));
    assert_eq!(client.errors(), [""; 0]);
    client.run(set("tree.depth", 10));
    assert_has(&client.errors().concat(), "tree: its modules have more distinct parameters");
}
