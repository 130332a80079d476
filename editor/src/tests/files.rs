use super::user::*;
use crate::Options;
use egui::{ViewportCommand, ViewportEvent, ViewportId};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempDir;

const TRIANGLE: &str = "v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n";

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

/// At `scene.ron` in the folder, which at first has one box.
fn user_in(folder: &TempDir) -> User {
    let file = folder.path().join("scene.ron");
    if !file.exists() {
        scene_of(nestwire_formats::kinds(), "Box crate", |_| Ok(())).save(&file).unwrap();
    }
    let scene = nestwire_formats::open(&file, nestwire_formats::kinds(), Default::default()).unwrap().scene;
    let examples = &[("ball", r#"Nestwire(version: 1, nodes: {"ball": (kind: "Sphere")})"#)];
    User::at(
        scene,
        Options { file: Some(file), data_folder: Some(folder.path().join("data")), examples, ..Options::default() },
    )
}

fn read(folder: &TempDir, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

impl User {
    fn drop_file(&mut self, folder: &TempDir, name: &str, text: &str) {
        std::fs::write(folder.path().join(name), text).unwrap();
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(folder.path().join(name))));
        self.frame([]);
        self.settle();
    }

    /// Whether the window would close.
    fn close(&mut self) -> bool {
        self.window_commands.clear();
        self.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
        self.frame([]);
        self.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.clear();
        self.settle();
        !self.window_commands.contains(&ViewportCommand::CancelClose)
    }

    fn title(&self) -> &str {
        self.window_commands
            .iter()
            .rev()
            .find_map(|command| if let ViewportCommand::Title(title) = command { Some(title) } else { None })
            .unwrap()
    }
}

#[test]
fn closing_with_unsaved_changes_asks() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.click("visible crate");
    assert_eq!(user.title(), "scene.ron * - Nestwire");
    assert!(!user.close());
    user.click("Cancel");
    user.press_with(COMMAND, Key::Z);
    assert!(user.close(), "undo has returned to what is saved");
    user.click("visible crate");
    assert!(!user.close());
    user.click("Save");
    assert!(
        user.window_commands.contains(&ViewportCommand::Close) && read(&folder, "scene.ron").contains("visible: false")
    );
}

#[test]
fn saving_takes_in_the_number_that_is_being_typed() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.select(&["crate"]);
    user.click("size x");
    user.frame([Event::Text("8".into())]);
    user.press_with(COMMAND, Key::S);
    assert!(read(&folder, "scene.ron").contains("size: (8.0, 1.0, 1.0)"));
    assert_eq!(user.title(), "scene.ron - Nestwire");
}

#[test]
fn save_as_export_and_recent_files_work_through_the_dialog() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.choose(&["File", "Save As…"]);
    user.enter("second");
    assert_eq!(read(&folder, "second.ron"), read(&folder, "scene.ron"));
    user.press_with(COMMAND, Key::E);
    user.enter("model.obj");
    user.press_with(COMMAND, Key::E);
    user.click(".stl");
    user.click_at(egui_kittest::kittest::Queryable::get_by_label_contains(&user.harness, " Save").rect().center());
    assert!(folder.path().join("second.stl").exists());
    user.press_with(COMMAND, Key::O);
    user.enter(folder.path().join("scene.ron").to_str().unwrap());
    assert_eq!(user.title(), "scene.ron - Nestwire");
    assert_eq!(read(&folder, "model.obj").lines().filter(|line| line.starts_with("f ")).count(), 6);
    user.choose(&["File", "Examples ⏵", "ball"]);
    assert_eq!(user.tree(), "ball");

    let mut later = user_in(&folder);
    later.choose(&[
        "File",
        "Recent ⏵",
        &folder.path().canonicalize().unwrap().join("second.ron").display().to_string(),
    ]);
    assert_eq!(later.title(), "second.ron - Nestwire");
}

#[test]
fn a_dropped_model_is_imported_and_a_dropped_scene_opened() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.step("Import part.OBJ", |user| user.drop_file(&folder, "part.OBJ", TRIANGLE));
    assert_eq!(user.selected(), "part");
    let mesh = user.scene().node("part").unwrap().held_at(0).unwrap().id();
    assert!(!user.sees(&format!("Row {mesh}")) && !user.sees(&format!("Node {mesh}")), "it arrives folded");
    assert!(user.rect("Picture").contains(user.on_screen(DVec3::Y * 9.0)));
    user.drop_file(&folder, "other.ron", r#"Nestwire(version: 1, nodes: {"ring": (kind: "Torus")})"#);
    user.click("Don't Save");
    assert_eq!(user.tree(), "ring");
    assert_eq!(user.title(), "other.ron - Nestwire");
    assert_eq!(user.scene().undo_name(), None);
}

#[test]
fn a_file_that_fails_to_open_leaves_the_current_one_alone() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.click("visible crate");
    user.drop_file(&folder, "broken.ron", "Nestwire(version: 1, nodes: {");
    user.click("Don't Save");
    assert!(user.sees_text("broken.ron: line 1"));
    user.click("OK");
    assert_eq!(user.title(), "scene.ron * - Nestwire");
    assert_eq!(user.scene().undo_name(), Some("Set crate.visible"));
}

#[test]
fn an_autosave_brings_back_the_work_of_an_editor_that_is_gone() {
    let folder = TempDir::new().unwrap();
    let autosaves = || {
        std::fs::read_dir(folder.path().join("data/autosave"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().join("scene.ron").exists())
            .count()
    };
    let mut user = user_in(&folder);
    user.click("visible crate");
    user.wait_until(|_| autosaves() == 1);
    assert!(!user_in(&folder).sees("Recover"), "its editor still runs");
    let work = user.saved();
    drop(user);

    user_in(&folder).click("Ask Next Time");
    let mut next = user_in(&folder);
    next.click("Recover");
    assert_eq!(next.saved(), work.clone());
    assert_eq!(next.title(), "scene.ron * - Nestwire");
    assert_eq!(autosaves(), 1);
    next.press_with(COMMAND, Key::S);
    assert_eq!(read(&folder, "scene.ron"), work);
    assert_eq!(autosaves(), 0);
}

#[test]
fn a_name_that_gets_its_ending_added_does_not_replace_a_file_unasked() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    std::fs::write(folder.path().join("other.ron"), "precious").unwrap();
    for answer in ["Cancel", "Replace"] {
        assert_eq!(read(&folder, "other.ron"), "precious");
        user.press_with(COMMAND | Modifiers::SHIFT, Key::S);
        user.enter("other");
        user.click(answer);
    }
    assert_eq!(read(&folder, "other.ron"), read(&folder, "scene.ron"));
}

#[test]
fn saving_waits_for_the_commands_that_came_before() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let slow = crate::session::Command::new("Slow", move |edit| {
        edit.add("Torus", "late", ROOT).inspect(|()| gate.recv().unwrap())
    });
    user.editor_mut().session.issue(slow.heavy());
    user.tap(user.centre_of("visible crate"), PointerButton::Primary);
    user.send_key(COMMAND, Key::S);
    user.wait_until(|user| user.sees("Waiting for: Slow"));
    release.send(()).unwrap();
    user.settle();
    assert!(["late", "visible: false"].iter().all(|part| read(&folder, "scene.ron").contains(part)));
}

#[test]
fn an_image_chosen_for_a_material_comes_through_a_new_texture() {
    let folder = TempDir::new().unwrap();
    image::RgbaImage::new(4, 2).save(folder.path().join("wood.png")).unwrap();
    let mut user = user_in(&folder);
    user.choose(&["Add", "Surfaces", "Material"]);
    user.step("Use wood.png", |user| {
        user.click("base_color_texture");
        user.wait_until(|user| user.sees_text("wood.png"));
        let entry = egui_kittest::kittest::Queryable::get_by_label_contains(&user.harness, "wood.png").rect();
        user.click_at(entry.center());
        user.press(Key::Enter);
    });
    user.select(&["crate"]);
    user.choose(&["Wire material", "material.material"]);
    let textures = user.drawing().batches[0].textures.clone();
    assert_eq!(
        Vec::from_iter(textures.maps[0].as_ref().unwrap().levels.0.iter().map(|level| level.dimensions())),
        [(4, 2), (2, 1), (1, 1)]
    );
}

#[test]
fn a_failing_graphics_adapter_is_told_of_and_loses_no_work() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.click("visible crate");
    user.editor().fault.get().failed = Some("The graphics adapter's memory is full".into());
    user.settle();
    assert!(user.sees_text("memory is full"));

    user.select(&["crate"]);
    user.fill("size x", "7");
    let work = user.saved();
    user.editor().fault.get().lost = Some("unplugged".into());
    user.frame([]);
    let farewell = user.editor().fault.get().farewell().unwrap();
    assert!(farewell.contains("was lost (unplugged)") && farewell.contains("Your unsaved work is in"), "{farewell}");
    drop(user);
    let mut next = user_in(&folder);
    next.click("Recover");
    assert_eq!(next.saved(), work);
}

#[test]
fn saving_over_the_changes_of_another_program_asks() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.click("visible crate");
    let theirs = read(&folder, "scene.ron").replace("Box", "Torus");
    std::fs::write(folder.path().join("scene.ron"), &theirs).unwrap();
    user.press_with(COMMAND, Key::S);
    user.press_with(COMMAND, Key::Z);
    user.press(Key::Escape);
    assert_eq!(user.title(), "scene.ron * - Nestwire", "the question had the keyboard");
    assert!(!user.close());
    user.choose(&["Save", "Cancel"]);
    assert!(!user.window_commands.contains(&ViewportCommand::Close) && !user.sees("Don't Save"));
    assert_eq!(read(&folder, "scene.ron"), theirs);

    user.press_with(COMMAND, Key::S);
    user.click("Overwrite");
    assert_eq!(read(&folder, "scene.ron"), user.saved());
    user.click("visible crate");
    user.press_with(COMMAND, Key::S);
    assert_eq!(read(&folder, "scene.ron"), user.saved(), "its own save is no reason to ask");

    user.click("visible crate");
    std::fs::write(folder.path().join("scene.ron"), &theirs).unwrap();
    assert!(!user.close());
    user.click("Save");
    user.press(Key::Enter);
    user.enter("mine");
    assert_eq!([read(&folder, "scene.ron"), read(&folder, "mine.ron")], [theirs, user.saved()]);
    assert!(user.window_commands.contains(&ViewportCommand::Close));
}

#[test]
fn a_read_only_file_is_not_saved_over_and_the_window_stays() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    let file = folder.path().join("scene.ron");
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(file, permissions).unwrap();
    user.click("visible crate");
    assert!(!user.close());
    user.click("Save");
    assert!(user.sees_text("it is read-only"));
    user.click("OK");
    assert!(!user.window_commands.contains(&ViewportCommand::Close) && !read(&folder, "scene.ron").contains("visible"));
}

#[test]
fn an_editor_that_is_ended_unasked_keeps_its_work_and_knows_how_its_file_was() {
    let folder = TempDir::new().unwrap();
    let mut user = user_in(&folder);
    user.click("visible crate");
    let work = user.saved();
    drop(user);
    std::fs::write(folder.path().join("scene.ron"), read(&folder, "scene.ron").replace("Box", "Torus")).unwrap();

    let mut next = user_in(&folder);
    next.click("Recover");
    next.press_with(COMMAND, Key::S);
    next.click("Overwrite");
    assert_eq!(read(&folder, "scene.ron"), work);

    next.click("visible crate");
    next.press_with(COMMAND, Key::Q);
    next.click("Don't Save");
    drop(next);
    assert!(!user_in(&folder).sees("Recover"));
}

#[cfg(unix)]
#[test]
fn recovered_work_keeps_its_links_among_symbolic_ones() {
    let folder = TempDir::new().unwrap();
    for (name, target) in [("data", "disk/deep/data"), ("art", "disk/art")] {
        std::fs::create_dir_all(folder.path().join(target)).unwrap();
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    }
    std::fs::write(folder.path().join("art/part.obj"), TRIANGLE).unwrap();
    let text = r#"Nestwire(version: 2, nodes: {"part": (kind: "File", inputs: (path: "art/part.obj"))})"#;
    std::fs::write(folder.path().join("scene.ron"), text).unwrap();
    let mut user = user_in(&folder);
    user.click("visible part");
    drop(user);
    let mut next = user_in(&folder);
    next.click("Recover");
    next.press_with(COMMAND, Key::S);
    let saved = read(&folder, "scene.ron");
    assert!(saved.contains(r#"path: "art/part.obj""#) && saved.contains("visible: false"), "{saved}");
}
