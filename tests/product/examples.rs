//! Every example is a test.

use crate::render::coverage;
use crate::support::*;
use std::path::{Path, PathBuf};

#[path = "../../examples/custom_modifier.rs"]
mod custom_modifier;
#[path = "../../examples/wire_ports.rs"]
mod wire_ports;

pub fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")
}

#[test]
fn each_program_passes_its_own_assertions() {
    wire_ports::main().unwrap();
    custom_modifier::main().unwrap();
}

#[test]
fn each_scene_is_sound_saved_as_written_drawn_exported_and_applied() {
    let scenes = std::fs::read_dir(examples()).unwrap().map(|entry| entry.unwrap().path());
    for path in scenes.filter(|path| path.extension().is_some_and(|extension| extension == "ron")) {
        let mut client = Client::new();
        client.open(&path);
        let evaluation = client.scene.evaluate().unwrap();
        assert_eq!((evaluation.errors, evaluation.warnings), (vec![], vec![]));
        assert_eq!(client.saved(), std::fs::read_to_string(&path).unwrap());
        assert!(coverage(&mut client) > 0.05);
        let mut exported = client.through("out.glb");
        let is_extra = |name: &str| ["_LOD1", "_LOD2", "-convcolonly", "UCX_"].iter().any(|part| name.contains(part));
        let extras = exported.scene.nodes().filter(|node| is_extra(node.name().unwrap_or(node.id())));
        exported.run(batch(Vec::from_iter(extras.map(|node| set(&format!("{}.visible", node.id()), false)))));
        assert_within(&exported.area_and_volume(), client.area_and_volume(), 1e-4);
        // Within the module of a Simulate, Apply would bake one frame for all, and is refused.
        let is_simulated = client.scene.nodes().any(|node| node.kind().is("Simulate"));
        let root = client.scene.node(nestwire::ROOT).unwrap();
        let nodes = if is_simulated { Vec::from_iter(root.own_nodes()) } else { client.scene.nodes().collect() };
        let modifiers: Vec<String> =
            nodes.iter().filter(|node| node.kind().is_modifier()).map(|node| node.id().into()).collect();
        // A collider that holds several nodes has no heir for its wire.
        for modifier in modifiers.iter().filter(|id| *id != "wearer").take(2) {
            client.apply_lawfully(modifier);
            assert!(client.scene.undo());
        }
    }
}

#[test]
fn the_robots_fingers_follow_its_shoulder_and_its_wheels_do_not() {
    let mut client = Client::new();
    client.open(&examples().join("robot.ron"));
    let in_shoulder =
        |client: &mut Client| client.matrix("shoulder.world").inverse() * client.matrix("fingertip_1.world");
    let relative = in_shoulder(&mut client);
    let finger = client.origin("fingertip_1");
    let wheel = client.origin("wheel");
    client.run(set("shoulder.rotation", 40));
    assert!(in_shoulder(&mut client).abs_diff_eq(relative, 1e-12));
    assert!(client.origin("fingertip_1") != finger && client.origin("wheel") == wheel);
}

#[test]
fn the_aquarium_is_a_scene_of_fleets_of_fish() {
    let client = Client::new();
    client.write("aquarium.ron", std::fs::read(examples().join("aquarium.ron")).unwrap());
    let graph = crate::command_line::nestwire(&client, "tree aquarium.ron --dot --modules").1;
    assert_has(&graph, r#""Scene" -> "Fleet" [label="× 3"]"#);
    assert_has(&graph, r#""Fleet" -> "Fish" [label="× 4"]"#);
}
