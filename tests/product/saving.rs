//! Saving over a file that is read-only, or that another program has changed.

use crate::support::*;
use serde_json::{Value as Json, json};
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

fn save(client: &mut Client, path: &Path) -> Json {
    client.call("save", json!({ "path": path }))
}

fn make_read_only(path: &Path) {
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
}

fn set_time(path: &Path, time: SystemTime) {
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn no_read_only_file_is_replaced() {
    let mut client = Client::with("Box b {\"material\": [1, 0, 0]}");
    for (method, name, locked) in [
        ("save", "a.ron", "a.ron"),
        ("export", "b.ron", "b.ron"),
        ("export", "c.glb", "c.glb"),
        ("export", "d.obj", "d.mtl"),
    ] {
        make_read_only(&client.write(locked, "approved"));
        let message = client.refused("io", command(method, json!({ "path": client.path(name) })));
        assert_has(&message, &format!("{locked}: it is read-only"));
        assert_eq!(fs::read(client.path(locked)).unwrap(), b"approved");
    }
    let picture = client.write("e.png", "approved");
    make_read_only(&picture);
    let mut options = nestwire::RenderOptions::default();
    options.size = [8, 8];
    assert_has(&nestwire::render(&mut client.scene, &picture, &options).unwrap_err().to_string(), "read-only");
    assert_eq!(fs::read_dir(client.path("")).unwrap().count(), 5, "no other file is left");
}

#[test]
fn a_save_warns_once_of_the_changes_that_it_replaces() {
    let mut ours = Client::with("Box b");
    let mut theirs = Client::new();
    let path = ours.path("scene.ron");
    assert_eq!(save(&mut ours, &path), Json::Null);
    theirs.open(&path);
    theirs.run(set("b.size", 2));
    assert_eq!(save(&mut theirs, &path), Json::Null);

    // Neither another file in between nor another name for this one hides it.
    let copy = ours.path("copy.ron");
    assert_eq!(save(&mut ours, &copy), Json::Null);
    fs::create_dir(ours.path("inner")).unwrap();
    let other_name = ours.path("inner/../scene.ron");
    assert!(ours.scene.is_changed_elsewhere(&path));
    assert_has(&save(&mut ours, &other_name)["warnings"][0].to_string(), "scene.ron: another program had changed it");
    assert_eq!(fs::read_to_string(&path).unwrap(), ours.saved());
    assert_eq!(save(&mut ours, &path), Json::Null);

    assert_has(&theirs.call("export", json!({ "path": path }))["warnings"].to_string(), "another program");
    assert_eq!(save(&mut theirs, &path), Json::Null, "its own export is no news");
}

#[test]
fn a_change_is_judged_by_the_text_and_not_by_the_time() {
    let mut client = Client::with("Box b {\"size\": 2}");
    let text = client.saved();
    let path = client.write("scene.ron", format!("\u{feff}{text}"));
    client.open(&path);
    let time = path.metadata().unwrap().modified().unwrap();
    set_time(&path, time + Duration::from_secs(60));
    assert!(!client.scene.is_changed_elsewhere(&path));

    client.write("scene.ron", format!("\u{feff}{}", text.replace("2.0", "3.0")));
    set_time(&path, time);
    assert!(client.scene.is_changed_elsewhere(&path));
    client.write("scene.ron", [0xC0, 0xFF]);
    assert!(client.scene.is_changed_elsewhere(&path));
    fs::remove_file(&path).unwrap();
    assert_eq!(save(&mut client, &path), Json::Null);
}

#[test]
fn a_file_that_the_scene_has_never_seen_is_replaced_as_asked() {
    let mut client = Client::with("Box b");
    let first = client.write("first.ron", client.saved());
    client.open(&first);
    client.open(&client.write("second.ron", client.saved()));
    client.write("first.ron", "anything");
    assert_eq!(save(&mut client, &first), Json::Null);
}
