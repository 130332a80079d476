//! What the runtime does for the bindings. Those have tests of their own, in their languages.

use nestwire::{ErrorKind, Kind, Monitor, Output, ROOT, Scene};
use nestwire_graph::grouping;
use nestwire_protocol::{Connection, guarded};
use serde_json::{Value as Json, json};
use std::sync::{Arc, Mutex};

fn call(scene: &mut Scene, method: &str, params: Json) -> nestwire::Result<Json> {
    let result = Connection::default().call(scene, method, &params.to_string())?;
    Ok(serde_json::from_str(&result).unwrap())
}

fn add(scene: &mut Scene, kind: &str) {
    call(scene, "add", json!({ "kind": kind })).unwrap();
}

fn ids(scene: &Scene) -> Vec<&str> {
    scene.nodes().skip(1).map(|node| node.id()).collect()
}

#[test]
fn a_group_is_one_step_and_an_inner_one_rolls_back_alone() {
    let mut scene = Scene::new(nestwire::kinds());
    grouping::begin(&mut scene);
    add(&mut scene, "Box");
    grouping::begin(&mut scene);
    add(&mut scene, "Cone");
    assert_eq!(scene.stats().unwrap().counts.objects, 2);
    grouping::roll_back(&mut scene);
    add(&mut scene, "Sphere");
    for method in ["undo", "redo", "clear_history", "open"] {
        assert!(call(&mut scene, method, json!({})).unwrap_err().to_string().contains("part of an edit"));
    }
    grouping::keep(&mut scene);
    assert_eq!(ids(&scene), ["box", "sphere"]);
    assert!(scene.undo() && ids(&scene).is_empty() && !scene.undo());
    assert!(scene.redo());
    assert_eq!(ids(&scene), ["box", "sphere"]);
    assert_eq!(scene.check().unwrap(), [""; 0]);
}

#[test]
fn a_group_that_changes_nothing_leaves_what_can_be_redone() {
    let mut scene = Scene::new(nestwire::kinds());
    add(&mut scene, "Box");
    scene.undo();
    grouping::begin(&mut scene);
    add(&mut scene, "Cone");
    grouping::roll_back(&mut scene);
    grouping::begin(&mut scene);
    grouping::keep(&mut scene);
    assert!(scene.redo());
    assert_eq!(ids(&scene), ["box"]);
    call(&mut scene, "clear_history", json!({})).unwrap();
    assert!(!scene.undo());
}

#[test]
fn a_value_that_fails_because_it_is_cancelled_runs_again() {
    let to_cancel = Arc::new(Mutex::new(None::<Monitor>));
    let shared = to_cancel.clone();
    let impatient = Kind::builder("Impatient", "").output(Output::new::<f64>("value", "")).value(move |_, _| {
        if let Some(monitor) = shared.lock().unwrap().take() {
            monitor.cancel();
            monitor.proceed()?;
        }
        Ok(vec![1.0.into()])
    });
    let mut kinds = nestwire::kinds();
    kinds.add(impatient.unwrap()).unwrap();
    let mut scene = Scene::new(kinds);
    add(&mut scene, "Impatient");
    *to_cancel.lock().unwrap() = Some(scene.monitor());
    assert_eq!(scene.get("impatient", "value").unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(scene.get("impatient", "value").unwrap(), 1.0.into());
}

#[test]
fn a_panic_in_an_edit_keeps_the_scene_as_it_was() {
    let mut scene = Scene::new(nestwire::kinds());
    add(&mut scene, "Box");
    scene.seek(7.0).unwrap();
    grouping::begin(&mut scene);
    add(&mut scene, "Sphere");
    let faulty = |edit: &mut nestwire::Edit| -> nestwire::Result<()> {
        edit.add("Cone", "cone", ROOT)?;
        panic!("out of order")
    };
    assert!(guarded(&mut scene, |scene| scene.edit(faulty)).unwrap_err().to_string().contains("out of order"));
    assert_eq!(ids(&scene), ["box", "sphere"]);
    grouping::roll_back(&mut scene);
    assert_eq!((ids(&scene), scene.frame()), (vec!["box"], 7.0));
    assert_eq!(scene.check().unwrap(), [""; 0]);
}

#[test]
fn a_host_learns_of_a_node_the_timeline_and_the_camera() {
    let scene = &mut Scene::new(nestwire::kinds());
    assert_eq!(call(scene, "camera", json!({})).unwrap(), Json::Null);
    add(scene, "Time");
    let camera = json!({ "kind": "Camera", "name": "Eye", "inputs": { "position": [1, 2, 3], "fov": 20 } });
    call(scene, "add", camera).unwrap();
    assert_eq!(
        call(scene, "node", json!({ "node": "Eye" })).unwrap(),
        json!({ "id": "camera", "kind": "Camera", "name": "Eye", "holder": "scene", "index": 1, "held": [] })
    );
    let camera = call(scene, "camera", json!({})).unwrap();
    assert_eq!((&camera["fov"], &camera["world"][13]), (&json!(20.0), &json!(2.0)));

    assert_eq!(call(scene, "timeline", json!({})).unwrap()["animated"], false);
    scene.edit(|edit| edit.connect("time", "frame", "camera", "position")).unwrap();
    scene.seek(4.0).unwrap();
    let timeline = call(scene, "timeline", json!({})).unwrap();
    assert_eq!((&timeline["animated"], &timeline["frame"]), (&json!(true), &json!(4.0)));
}
