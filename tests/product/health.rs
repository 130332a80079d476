//! `health` and `check --solid`.

use crate::command_line::nestwire;
use crate::solids::*;
use crate::support::*;
use serde_json::json;

/// Open and non-manifold edges, degenerate and intersecting faces, and parts that are inside out.
fn faults(triangles: &[[[f64; 3]; 3]]) -> Vec<u64> {
    let health = Client::with(&format!("Mesh m {}", soup(triangles))).health("m");
    let names = ["open_edges", "non_manifold_edges", "degenerate_faces", "intersecting_faces", "inside_out_parts"];
    names.map(|name| health[name].as_u64().unwrap()).to_vec()
}

#[test]
fn each_fault_is_counted_by_itself() {
    let cube = block([0.0; 3], [4.0; 3]);
    let with = |other: Vec<_>| faults(&[cube.clone(), other].concat());
    assert_eq!(faults(&cube), [0; 5]);
    assert_eq!(faults(&cube[1..]), [3, 0, 0, 0, 0]);
    assert_eq!(faults(&[turned(cube[..1].to_vec()), cube[1..].to_vec()].concat()), [0, 3, 0, 0, 0]);
    assert_eq!(with(block([4.0, 4.0, 0.0], [5.0, 5.0, 4.0])), [0, 1, 0, 0, 0], "they touch along an edge");
    assert_eq!(with(vec![[[0.0; 3], [0.0; 3], [4.0; 3]]]), [0, 0, 1, 0, 0]);
    assert_eq!(with(block([2.5, 0.5, 3.0], [3.5, 1.5, 5.0])), [0, 0, 0, 9, 0], "eight walls go through one triangle");
    assert_eq!(faults(&turned(cube.clone())), [0, 0, 0, 0, 1]);
    assert_eq!(with(turned(block([1.0; 3], [2.0; 3]))), [0; 5], "a cavity faces inward");
    assert_eq!(with(block([1.0; 3], [2.0; 3])), [0, 0, 0, 0, 1]);
    assert_eq!(with(turned(block([5.0; 3], [6.0; 3]))), [0, 0, 0, 0, 1]);
}

#[test]
fn objects_are_judged_apart_and_an_objects_copies_together() {
    let mut client = Client::with(
        r#"
        Group both
            Box a {"scale": [-1, 1, 1]}
            Sphere b {"radius": 0.6}
        Array row {"count": 2, "step": [0.5, 0.2, 0.1]}
            Box c"#,
    );
    assert!(client.is_sound("both"));
    assert!(client.health("row")["intersecting_faces"].as_u64() > Some(0));
    client.run(set("row.step", json!([2, 0, 0])));
    assert!(client.is_sound("scene"));
}

#[test]
fn check_solid_names_each_unsound_object_and_the_place() {
    let mut client = Client::with("Box good\nGrid sheet {\"position\": [10, 0, 0]}\nCurveCircle ring");
    client.export("scene.ron");
    assert_eq!(nestwire(&client, "check scene.ron").0, 0);
    let (status, said, _) = nestwire(&client, "check scene.ron --solid");
    assert_eq!((status, said.trim()), (1, "`sheet` has 4 open edges (at 10, 0, -0.5)"));
    client.run(remove("sheet"));
    client.export("scene.ron");
    assert_eq!(nestwire(&client, "check scene.ron --solid").0, 0);
}

#[test]
fn a_join_is_one_object_and_a_module_several() {
    let overlapping = "\n Box a\n Sphere b {\"radius\": 0.6}";
    assert!(!Client::with(&format!("Join j{overlapping}")).is_sound("scene"));
    let mut client = Client::with(&format!("Module m{overlapping}\nInstance i\nm.object -> i.module"));
    assert_eq!(client.stats()["objects"], 2);
    assert!(client.is_sound("scene"));
}
