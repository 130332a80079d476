use super::user::*;

fn with_an_arm() -> User {
    let mut user = User::with_inputs("Skin rig { Grid sleeve }", |edit| {
        edit.set("sleeve", "size", [1.0, 2.0])?;
        edit.set("sleeve", "rows", 21)?;
        edit.set("sleeve", "columns", 11)?;
        edit.set("sleeve", "rotation", [90.0, 0.0, 0.0])?;
        edit.set("sleeve", "position", [0.0, 1.0, 0.0])
    });
    user.press(Key::Num1);
    user.select(&["rig"]);
    user.step("Add Bone to rig", |user| user.click("Add Bone"));
    user.step("Add Bone to bone", |user| user.press(Key::E));
    user.step("Bind rig", |user| user.click("Bind"));
    user
}

fn weights(user: &User, group: &str) -> Vec<f32> {
    let mesh = user.get("sleeve.mesh").to::<nestwire_graph::Geometry>().unwrap().realize(10_000).unwrap();
    mesh.group(group).unwrap().numbers().to_vec()
}

#[test]
fn bones_are_added_bound_picked_through_the_mesh_posed_and_rested() {
    let mut user = with_an_arm();
    assert_eq!(user.tree(), "rig { sleeve bone { bone_2 } }");
    user.press_with(Modifiers::ALT, Key::A);
    user.click("Bone bone_2");
    assert_eq!(user.selected(), "bone_2");
    user.fill("rotation z", "90");
    assert!((user.drawn_bounds()[0].x + 1.0).abs() < 0.02, "the upper half lies to the left");
    user.step("Rest rig", |user| user.click("Rest"));
    assert!((user.drawn_bounds()[0].x + 0.5).abs() < 1e-5);
    user.step("Add IK to bone_2", |user| user.click("Add IK"));
    user.fill("position y", "1.2");
    assert!(user.matrix("bone_2.world").transform_point3(DVec3::Y).abs_diff_eq(dvec3(0.0, 1.2, 0.0), 1e-9));
}

#[test]
fn a_stroke_of_the_brush_is_one_step_and_keeps_the_weights_that_were_worked_out() {
    let mut user = with_an_arm();
    user.select(&["sleeve"]);
    user.press(Key::W);
    assert!(!user.sees("Painted group"), "a Grid does not become a Mesh unasked");
    user.click("Make Mesh");
    user.fill("Painted group", "soft");
    assert!(user.sees("Heat map of soft"));
    let stroke =
        |user: &mut User| user.drag(user.on_screen(dvec3(-0.4, 0.5, 0.0)), user.on_screen(dvec3(0.4, 0.5, 0.0)));
    user.step("Paint soft", stroke);
    let sum = |user: &User| weights(user, "soft").iter().sum::<f32>();
    let middle = 15 * 11 + 5;
    assert!((weights(&user, "soft")[middle] - 0.5).abs() < 0.02);
    assert_eq!(weights(&user, "soft")[0], 0.0);
    assert_eq!(weights(&user, "bone_2")[0], 1.0);
    assert_eq!(user.selected(), "sleeve");
    user.click("Brush Smooth");
    stroke(&mut user);
    assert!((0.2..0.48).contains(&weights(&user, "soft")[middle]));
    let before = sum(&user);
    user.click("Brush Subtract");
    stroke(&mut user);
    assert!(sum(&user) < 0.8 * before);
}

#[test]
fn a_clip_is_chosen_from_a_list() {
    let text = r#"Nestwire(version: 2, nodes: {"c": (kind: "Clip", inputs: (clip: "Walk", clips: [(name: "Walk", duration: 5), (name: "Run", duration: 1)]))})"#;
    let mut user =
        User::at(Scene::from_ron(text, ".".as_ref(), nestwire_formats::kinds()).unwrap(), Default::default());
    user.select(&["c"]);
    user.step("Set c.clip", |user| user.choose(&["Playing clip", "Run"]));
    assert_eq!(user.get("c.clip"), "Run".into());
    assert_eq!(user.scene().frame_range(), 0..=24);
}

#[test]
fn the_entries_of_a_soft_body_are_listed_edited_and_seen_and_the_timeline_shows_its_cache() {
    let mut user = User::with_inputs("SoftBody soft { VertexGroup heavy { Grid cloth } }", |edit| {
        edit.set("heavy", "name", "hem")
    });
    user.select(&["soft"]);
    user.step("Set soft.settings", |user| user.click("Add Entry"));
    user.step("Set soft.settings", |user| user.choose(&["Group of entry 2", "hem"]));
    user.step("Set soft.settings", |user| user.fill("Entry's mass", "9.99"));
    user.choose(&["Raise entry 2", "Entry's stiff_quads", "Show softbody.mass"]);
    assert!(user.saved().contains(r#"{"group": "hem", "mass": 9.99, "stiff_quads": true}, {}"#), "{}", user.saved());
    assert!(user.sees("Heat map of softbody.mass") && user.sees_text("From 5 to"));
    user.step("Set soft.settings", |user| user.click("Remove entry 1"));
    user.fill("Frame", "12");
    user.fill("Frame", "3");
    assert!(user.sees("Cached up to 12") && user.drawn_bounds()[1].y < -0.05);
}

#[test]
fn an_entry_takes_a_preset_from_a_menu_and_is_inverted_by_name() {
    let mut user = User::with_inputs("SoftBody soft { Grid cloth }", |edit| edit.set("soft", "pin", "hem"));
    user.select(&["soft"]);
    user.step("Set soft.settings", |user| user.choose(&["Entry's preset", "Denim"]));
    user.step("Set soft.settings", |user| user.fill("Entry's density", "0.7"));
    user.step("Set soft.settings", |user| user.click("Invert entry 1"));
    assert!(user.saved().contains(r#"{"density": 0.7, "invert": true, "preset": "Denim"}"#), "{}", user.saved());
}
