use super::user::*;
use egui::Key;
use nestwire_protocol::actions::Keyed;

/// Each key as its frame and its first number.
fn keys(user: &User, id: &str) -> Vec<(f64, f64)> {
    Keyed::of(user.scene().node(id).unwrap())
        .unwrap()
        .curve
        .keys()
        .iter()
        .map(|key| (key.frame, key.value[0]))
        .collect()
}

/// A box that goes from 0 at frame 0 to 6 at frame 24.
fn with_a_moving_box() -> User {
    let mut user = User::with("Box b");
    user.select(&["b"]);
    user.step("Key b.position", |user| user.click("Key position"));
    user.fill("Frame", "24");
    user.step("Key b.position", |user| user.fill("position x", "6"));
    user
}

#[test]
fn a_keyed_property_takes_what_is_typed_as_a_key_and_the_picture_follows_the_frame() {
    let mut user = with_a_moving_box();
    assert_eq!(keys(&user, "b_position"), [(0.0, 0.0), (24.0, 6.0)]);
    let before = user.saved();
    let start = user.centre_of("Keys at 0");
    let end = user.centre_of("Keys at 24");
    user.drag(end - vec2(0.0, 16.0), start.lerp(end, 0.5) - vec2(0.0, 16.0));
    assert_eq!(user.scene().frame(), 12.0);
    assert_eq!(user.drawn_bounds()[1].x, 3.5);
    assert_eq!(user.saved(), before);
    for (button, frame) in [("Next Key", 24.0), ("Last Frame", 120.0), ("Previous Key", 24.0), ("First Frame", 0.0)] {
        user.click(button);
        assert_eq!(user.scene().frame(), frame);
    }
    user.step("Delete Key of b.position", |user| user.click("Key position"));
    user.click("Keys at 24");
    user.click("Key position");
    assert_eq!(user.tree(), "b");
    assert_eq!(user.get("b.position"), [6.0, 0.0, 0.0].into());
}

#[test]
fn the_gizmo_sets_keys_on_what_is_keyed() {
    let mut user = User::with("Box b");
    user.select(&["b"]);
    user.step("Key b", |user| user.press(Key::K));
    user.press(Key::Period);
    let from = user.centre_of("Gizmo");
    user.step("Move b", |user| user.drag(from, from + vec2(120.0, 0.0)));
    assert!(keys(&user, "b_position")[1].1 > 0.1);
    assert_eq!(keys(&user, "b_rotation").len(), 1);
    assert_eq!(user.get("b.offset"), DAffine3::IDENTITY.into());
}

#[test]
fn markers_are_moved_and_deleted() {
    let mut user = with_a_moving_box();
    let start = user.centre_of("Keys at 0");
    let end = user.centre_of("Keys at 24");
    user.step("Move Keys", |user| user.drag(end, start.lerp(end, 2.0)));
    assert_eq!(keys(&user, "b_position"), [(0.0, 0.0), (48.0, 6.0)]);
    user.right_click(start);
    user.step("Delete Keys", |user| user.click("Delete Keys"));
    assert_eq!(keys(&user, "b_position"), [(48.0, 6.0)]);
}

#[test]
fn playing_loops_over_the_range_and_changes_no_document() {
    let mut user = with_a_moving_box();
    user.step("Set scene.last_frame", |user| user.fill("Scene last_frame", "30"));
    let before = user.saved();
    user.send_key(Modifiers::NONE, Key::Space);
    user.wait_until(|user| user.scene().frame() < 24.0);
    user.press(Key::Space);
    let frame = user.scene().frame();
    user.settle();
    assert!(frame <= 30.0);
    assert_eq!(user.scene().frame(), frame);
    assert_eq!(user.saved(), before);
}

#[test]
fn keys_are_edited_on_their_curve() {
    let mut user = with_a_moving_box();
    user.click("Show Curves");
    let start = user.centre_of("Key of b.position x at 0");
    let end = user.centre_of("Key of b.position x at 24");
    user.step("Move Key", |user| user.drag(end, Pos2::new(2.0 * end.x - start.x, start.lerp(end, 0.5).y)));
    let (frame, value) = keys(&user, "b_position")[1];
    assert_eq!(frame, 48.0);
    assert!((value - 3.0).abs() < 0.05);
    user.step("Edit Key", |user| user.fill("Key x", "8"));
    user.click("Key of b.position x at 0");
    user.step("Edit Key", |user| user.click("Linear"));
    assert_eq!(user.get("b.position"), [4.0, 0.0, 0.0].into());
    user.point_at(user.centre_of("Curve plot"));
    user.step("Delete Key", |user| user.press(Key::Delete));
    assert_eq!(keys(&user, "b_position"), vec![(48.0, 8.0)]);
    assert_eq!(user.tree(), "b { b_position }");
}

#[test]
fn boxed_keys_move_together_and_the_legend_hides_channels() {
    let mut user = with_a_moving_box();
    user.choose(&["Show Curves", "Curve b.position y", "Curve b.position z"]);
    assert!(!user.sees("Key of b.position y at 0"));
    let [start, end] = [0, 24].map(|frame| user.centre_of(&format!("Key of b.position x at {frame}")));
    user.drag(end + vec2(20.0, -12.0), start + vec2(-8.0, 12.0));
    user.step("Move Key", |user| user.drag(end, end + vec2((end.x - start.x) / 2.0, 0.0)));
    assert_eq!(keys(&user, "b_position"), [(12.0, 0.0), (36.0, 6.0)]);
}

#[test]
fn a_tangent_handle_sets_the_slope() {
    let mut user = with_a_moving_box();
    user.choose(&["Show Curves", "Curve b.position y", "Curve b.position z", "Key of b.position x at 0"]);
    let [start, end] = [0, 24].map(|frame| user.centre_of(&format!("Key of b.position x at {frame}")));
    user.drag(user.centre_of("Leaving handle"), start.lerp(end, 0.5));
    user.fill("Frame", "12");
    // A Hermite curve that leaves along its chord and arrives level.
    assert!((user.get("b.position").to::<DVec3>().unwrap().x - 3.75).abs() < 0.02);
    user.click("Auto");
    assert_eq!(user.get("b.position"), [3.0, 0.0, 0.0].into());
}

/// As a model's bone is imported: it slides in one clip, and stands still in the other.
fn with_a_bone_in_a_clip() -> User {
    let text = r#"Nestwire(version: 2, nodes: {
        "clip": (kind: "Clip", inputs: (clip: "Walk", clips: [(name: "Walk", duration: 1), (name: "Run", duration: 1)])),
        "track": (
            kind: "Track",
            inputs: (curves: [(clip: "Walk", times: [0, 1], values: [0, 0, 0, 4, 0, 0])]),
            wires: (clip: "clip.name", seconds: "clip.seconds"),
        ),
        "bone": (kind: "Bone", wires: (position: "track.vector")),
    })"#;
    let scene = Scene::from_ron(text, ".".as_ref(), nestwire_formats::kinds()).unwrap();
    let mut user = User::at(scene, Default::default());
    user.select(&["bone"]);
    user
}

#[test]
fn posing_an_animated_bone_keys_it_in_the_clip_that_plays() {
    let mut user = with_a_bone_in_a_clip();
    user.fill("Frame", "12");
    user.point_at(user.centre_of("Picture"));
    for (keys, typed) in [([Key::G, Key::Y], "1"), ([Key::R, Key::Z], "30")] {
        keys.into_iter().for_each(|key| user.press(key));
        user.enter(typed);
    }
    assert_eq!(keys(&user, "track"), [(0.0, 0.0), (12.0, 2.0), (24.0, 4.0)]);
    assert_eq!(user.get("bone.offset"), DAffine3::IDENTITY.into());
    let posed = DAffine3::from_translation(dvec3(2.0, 1.0, 0.0)) * DAffine3::from_rotation_z(30f64.to_radians());
    assert_alike(user.matrix("bone.world"), posed);
    user.click("Show Curves");
    assert!(user.sees("Key of bone.position x at 12") && user.sees("Curve bone.rotation z"));

    user.select(&["clip"]);
    user.choose(&["Playing clip", "Run"]);
    assert_alike(user.matrix("bone.world"), DAffine3::IDENTITY);
}

#[test]
fn a_marker_moves_the_keys_of_more_tracks_than_are_shown() {
    let mut user = with_a_bone_in_a_clip();
    user.select(&["track"]);
    (0..14).for_each(|_| user.press_with(COMMAND, Key::D));
    user.press_with(Modifiers::ALT, Key::A);
    let [start, end] = ["Keys at 0", "Keys at 24"].map(|label| user.centre_of(label));
    user.drag(end, start.lerp(end, 2.0));
    assert_eq!(keys(&user, "track_15"), [(0.0, 0.0), (48.0, 4.0)]);
}

#[test]
fn apply_asks_before_it_freezes_motion() {
    let mut user = User::with_inputs("Time clock Transform turn { Box crate }", |edit| {
        edit.connect("clock", "frame", "turn", "position")
    });
    user.select(&["turn"]);
    let before = user.saved();
    user.click("Apply");
    assert!(user.sees_text("crate loses some of its animation"));
    user.press(Key::Escape);
    assert_eq!((user.saved(), user.scene().undo_name()), (before, None));
    user.click("Apply");
    user.step("Apply turn", |user| user.click("Apply Anyway"));
    assert!(user.scene().by_id("turn").is_none() && !user.sees("Apply Anyway"));
}
