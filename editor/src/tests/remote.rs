use super::user::*;
use crate::{Editor, Options};
use serde_json::{Value as Json, json};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use tempfile::TempDir;

struct Script(BufReader<UnixStream>);

impl Script {
    fn connect(folder: &TempDir) -> Self {
        let stream = UnixStream::connect(folder.path().join("socket")).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    fn line(&mut self) -> Json {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn call(&mut self, method: &str, params: Json) -> Json {
        writeln!(self.0.get_mut(), "{}", json!({ "id": 1, "method": method, "params": params })).unwrap();
        self.line()["result"].take()
    }
}

fn listening(folder: &TempDir) -> User {
    let scene = scene_of(nestwire_formats::kinds(), "Transform turn { Box crate }", |edit| {
        edit.set("turn", "position", [0.0, 2.0, 0.0])
    });
    User::at(scene, Options { listen: Some(folder.path().join("socket")), ..Options::default() })
}

#[test]
fn a_remote_apply_is_the_same_step_as_the_button() {
    let folder = TempDir::new().unwrap();
    let mut user = listening(&folder);
    let mut script = Script::connect(&folder);
    user.select(&["turn"]);
    user.click("Apply");
    let by_button = user.saved();
    assert_eq!(script.call("tree", json!({}))["scene"], json!(["crate"]));
    script.call("undo", json!({}));
    user.settle();
    user.step("Apply turn", |user| {
        script.call("invoke", json!({ "node": "turn", "action": "apply" }));
        user.settle();
    });
    assert_eq!(user.saved(), by_button);
    assert_eq!(script.call("check", json!({})), json!({ "problems": [] }));
}

#[test]
fn a_script_hears_of_the_users_edits_and_the_user_sees_the_scripts() {
    let folder = TempDir::new().unwrap();
    let mut user = listening(&folder);
    let mut script = Script::connect(&folder);
    script.call("watch", json!({ "node": "crate" }));
    user.click("enabled turn");
    assert_eq!(script.line()["method"], "transformed");
    write!(Script::connect(&folder).0.get_mut(), r#"{{"id": 1, "method": "remo"#).unwrap();
    script.call("add", json!({ "kind": "Sphere", "inputs": { "radius": 3 } }));
    user.settle();
    assert!(user.sees("Row sphere"));
    assert_eq!(user.drawn_bounds()[1].y, 3.0);
    assert_eq!(user.scene().undo_name(), Some("Add Sphere"));
}

#[test]
fn edits_from_both_sides_at_once_leave_both_scenes_alike() {
    let folder = TempDir::new().unwrap();
    let mut user = listening(&folder);
    let mut script = Script::connect(&folder);
    let adding = std::thread::spawn(move || {
        for _ in 0..300 {
            script.call("add", json!({ "kind": "Number" }));
        }
        script
    });
    for _ in 0..20 {
        user.send_key(Modifiers::SHIFT, Key::A);
        user.frame([]);
        user.frame([Event::Text("group".into())]);
        user.send_key(Modifiers::NONE, Key::Enter);
        user.frame([]);
    }
    let mut script = adding.join().unwrap();
    user.settle();
    script.call("save", json!({ "path": folder.path().join("theirs.ron") }));
    assert_eq!(user.scene().nodes().count(), 323);
    assert_eq!(user.saved(), std::fs::read_to_string(folder.path().join("theirs.ron")).unwrap());
}

#[test]
fn after_a_remote_open_save_writes_to_that_file() {
    let folder = TempDir::new().unwrap();
    let other = scene_of(nestwire_formats::kinds(), "Torus ring", |_| Ok(()));
    let mut user = listening(&folder);
    let path = folder.path().join("other.ron");
    other.save(&path).unwrap();
    Script::connect(&folder).call("open", json!({ "path": path }));
    user.settle();
    user.click("visible ring");
    user.press_with(COMMAND, Key::S);
    assert!(std::fs::read_to_string(path).unwrap().contains("visible: false"));
}

#[test]
fn the_saves_of_the_user_and_of_a_script_are_no_news_to_each_other() {
    let folder = TempDir::new().unwrap();
    let mut user = listening(&folder);
    let mut script = Script::connect(&folder);
    let path = folder.path().join("shared.ron");
    scene_of(nestwire_formats::kinds(), "Torus ring", |_| Ok(())).save(&path).unwrap();
    script.call("open", json!({ "path": path }));
    script.call("add", json!({ "kind": "Box" }));
    script.call("save", json!({ "path": path }));
    user.settle();
    user.click("visible ring");
    user.press_with(COMMAND, Key::S);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), user.saved());
    assert_eq!(script.call("save", json!({ "path": path })), Json::Null);
    std::fs::write(&path, "theirs").unwrap();
    assert!(script.call("save", json!({ "path": path }))["warnings"].to_string().contains("another program"));
}

#[test]
fn the_socket_is_its_owners_alone_and_replaces_nothing_but_a_dead_one() {
    let folder = TempDir::new().unwrap();
    let socket = folder.path().join("socket");
    let diagnostics = folder.path().join("notes");
    drop(UnixListener::bind(&socket).unwrap());
    let user = listening(&folder);
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::write(&diagnostics, "mine").unwrap();
    let refusal = |path: &Path| {
        let options = Options { listen: Some(path.into()), ..Options::default() };
        Editor::new(&Default::default(), Scene::new(nestwire_formats::kinds()), options).err().unwrap().to_string()
    };
    assert!(
        refusal(&socket).contains("another program listens there") && refusal(&diagnostics).contains("not a socket")
    );
    drop(user);
    assert_eq!(
        Vec::from_iter(std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path())),
        [diagnostics]
    );
}

#[test]
fn a_remote_open_leaves_the_users_unsaved_work_to_be_recovered() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("empty.ron");
    let data_folder = Some(folder.path().join("data"));
    let start = |listen| {
        User::at(
            Scene::new(nestwire_formats::kinds()),
            Options { listen, data_folder: data_folder.clone(), ..Options::default() },
        )
    };
    let mut user = start(Some(folder.path().join("socket")));
    user.scene().save(&path).unwrap();
    user.click("Add a Box");
    Script::connect(&folder).call("open", json!({ "path": path }));
    user.settle();
    assert!(user.tree().is_empty() && user.sees_text("offers your unsaved changes"));
    let mut next = start(None);
    next.click("Recover");
    assert_eq!(next.tree(), "box");
}
