use super::user::*;
use std::sync::Arc;

const MODES: [&str; 4] = ["Custom", "ObjectCenter", "ParentCenter", "WorldCenter"];

/// A turned and scaled Transform, under a holder that is turned and stretched.
fn rig(mode: &str) -> User {
    let mut user = User::with_inputs("Group holder { Transform turn { Box a Box b } }", |edit| {
        let inputs = [
            ("holder", "position", [1.0, 0.5, 0.0]),
            ("holder", "rotation", [0.0, 25.0, 10.0]),
            ("holder", "scale", [1.5, 0.75, 1.0]),
            ("turn", "pivot", [0.5, 1.0, 0.0]),
            ("turn", "rotation", [0.0, 0.0, 20.0]),
            ("turn", "scale", [0.5, 0.5, 0.5]),
            ("a", "position", [-2.0, 0.0, 0.0]),
            ("b", "position", [3.0, 2.0, 1.0]),
        ];
        for (node, input, value) in inputs {
            edit.set(node, input, value)?;
        }
        edit.set("turn", "pivot_mode", mode)
    });
    user.select(&["turn"]);
    user.point_at(user.centre_of("Picture"));
    user.press(Key::Num1);
    user.frame([Event::Zoom(0.5)]);
    user.settle();
    user
}

impl User {
    /// Drags the X arrow, in the front view, until the pointer has gone that far in the world.
    fn pull_along_x(&mut self, metres: f64) {
        let grip = self.centre_of("Gizmo") + vec2(60.0, 0.0);
        self.start_drag(grip, grip + (self.on_screen(DVec3::X * metres) - self.on_screen(DVec3::ZERO)));
    }

    fn snapped(&mut self, act: impl FnOnce(&mut Self)) {
        self.hold_keys(COMMAND);
        act(self);
        self.end_drag();
        self.hold_keys(Modifiers::NONE);
    }

    /// Drags the ring that faces the front view, counter-clockwise.
    fn turn_by_ring(&mut self, degrees: f32) {
        let centre = self.centre_of("Gizmo");
        let on_ring = |angle: f32| centre + 80.0 * Vec2::angled(-(40.0 + angle).to_radians());
        self.snapped(|user| user.start_drag(on_ring(0.0), on_ring(degrees)));
    }
}

fn about(point: DVec3, motion: DAffine3) -> DAffine3 {
    DAffine3::from_translation(point) * motion * DAffine3::from_translation(-point)
}

#[test]
fn the_marker_comes_and_goes_with_its_transform() {
    let mut user = User::with("Box crate");
    user.select(&["crate"]);
    user.step("Add Transform", |user| user.choose(&["Add", "Modifiers", "Transform"]));
    assert!(user.sees("Pivot of transform"));
    for remove in [|user: &mut User| user.click("Apply"), |user: &mut User| user.press(Key::Delete)] {
        user.click_at(user.rect("Picture").left_center() + vec2(9.0, 0.0));
        user.click("Pivot of transform");
        remove(&mut user);
        assert!(!user.sees("Pivot of transform"));
        assert_eq!(user.tree(), "crate");
        user.press_with(COMMAND, Key::Z);
        assert!(user.sees("Pivot of transform"));
    }
}

#[test]
fn marker_and_gizmo_stand_on_the_handle_in_each_pivot_mode() {
    let mut places = Vec::new();
    for mode in MODES {
        let user = rig(mode);
        let handle = user.matrix("turn.handle").translation;
        assert!(
            user.centre_of("Gizmo").distance(user.on_screen(handle)) < 0.1
                && user.centre_of("Pivot of turn").distance(user.on_screen(handle)) < 0.1
        );
        let across = user.on_screen(DVec3::X * 0.5).x - user.on_screen(DVec3::ZERO).x;
        assert!((user.rect("Pivot of turn").width() - across).abs() < 0.1, "no scale changes the marker's size");
        assert!(!places.contains(&handle));
        places.push(handle);
    }
}

#[test]
fn moving_by_the_handle_carries_the_contents_and_the_pivot() {
    for mode in MODES {
        let mut user = rig(mode);
        let before = ["turn.handle", "a.world", "b.world"].map(|port| (port, user.matrix(port)));
        user.step("Move turn", |user| user.snapped(|user| user.pull_along_x(1.2)));
        for (port, matrix) in before {
            assert_alike(user.matrix(port), DAffine3::from_translation(DVec3::X * 1.2) * matrix);
        }
        assert!(user.centre_of("Gizmo").distance(user.on_screen(user.matrix("turn.handle").translation)) < 0.1);
    }
}

#[test]
fn turning_by_the_handle_turns_about_the_pivot() {
    for mode in MODES {
        let mut user = rig(mode);
        let pivot = user.matrix("turn.handle").translation;
        let before = user.matrix("b.world");
        user.click("Turn");
        user.step("Turn turn", |user| user.turn_by_ring(88.0));
        assert_alike(user.matrix("b.world"), about(pivot, DAffine3::from_rotation_z(90f64.to_radians())) * before);
        assert!(user.matrix("turn.handle").translation.abs_diff_eq(pivot, 1e-9));
    }
}

#[test]
fn handles_leave_round_numbers() {
    let mut user = User::with_inputs("Box crate", |edit| edit.set("crate", "position", [0.1, 2.0, 0.0]));
    user.select(&["crate"]);
    user.press(Key::Num1);
    user.snapped(|user| user.pull_along_x(0.21));
    user.click("Scale");
    user.step("Scale crate", |user| {
        let centre = user.centre_of("Gizmo");
        user.snapped(|user| user.start_drag(centre + vec2(60.0, 0.0), centre + vec2(121.0, 0.0)));
    });
    user.click("Turn");
    user.turn_by_ring(44.0);
    let inputs = ["position", "rotation", "scale", "offset"].map(|input| user.get(&format!("crate.{input}")));
    assert_eq!(
        inputs,
        [[0.3, 2.0, 0.0].into(), [0.0, 0.0, 45.0].into(), [2.0, 1.0, 1.0].into(), DAffine3::IDENTITY.into()]
    );
}

#[test]
fn a_turn_leaves_the_position_exactly_as_it_was() {
    let mut user = User::with_inputs("Group holder { Transform turn { Box crate } }", |edit| {
        edit.set("holder", "position", [0.3, 0.66, 0.0])?;
        edit.set("turn", "pivot", [0.0, 0.28, -0.35])
    });
    user.press(Key::Num1);
    user.click("Turn");
    for id in ["turn", "crate"] {
        user.select(&[id]);
        user.step(&format!("Turn {id}"), |user| user.turn_by_ring(-44.0));
        assert_eq!(user.get(&format!("{id}.position")), DVec3::ZERO.into());
    }
}

#[test]
fn a_held_object_follows_the_pointer_under_any_holder_and_its_sibling_stays() {
    for mode in MODES {
        let mut user = rig(mode);
        let a = user.matrix("a.world");
        let b = user.matrix("b.world");
        user.click_at(user.on_screen(a.translation));
        assert_eq!(user.selected(), "a");
        user.step("Move a", |user| user.snapped(|user| user.pull_along_x(-0.7)));
        assert_alike(user.matrix("a.world"), DAffine3::from_translation(DVec3::X * -0.7) * a);
        assert_alike(user.matrix("b.world"), b);
    }
}

#[test]
fn placing_the_pivot_moves_nothing_that_is_held() {
    for mode in MODES {
        let mut user = rig(mode);
        let pivot = user.matrix("turn.handle").translation;
        let world = user.matrix("b.world");
        user.click("Edit Pivot");
        user.step("Place Pivot of turn", |user| user.snapped(|user| user.pull_along_x(0.8)));
        assert_alike(user.matrix("b.world"), world);
        assert!(user.centre_of("Pivot of turn").distance(user.on_screen(pivot + DVec3::X * 0.8)) < 0.1);
        assert_eq!(user.get("turn.pivot_mode"), Value::Choice("Custom"));
    }
}

#[test]
fn escape_cancels_a_drag_and_keeps_what_could_be_redone() {
    let mut user = rig("Custom");
    user.click("visible b");
    user.press_with(COMMAND, Key::Z);
    let saved = user.saved();
    let bounds = user.drawn_bounds();
    user.pull_along_x(1.0);
    user.settle();
    assert_ne!(user.drawn_bounds(), bounds);
    user.press(Key::Escape);
    user.point_at(user.centre_of("Picture"));
    user.end_drag();
    assert_eq!(user.saved(), saved);
    assert_eq!(user.drawn_bounds(), bounds);
    assert_eq!(user.selected(), "turn");
    assert_eq!(user.scene().undo_name(), None);
    assert_eq!(user.scene().redo_name(), Some("Set b.visible"));
}

#[test]
fn a_click_picks_the_nearest_face_line_or_light() {
    let mut user = User::with_inputs("Box far Sphere near Mesh wire Light lamp", |edit| {
        let line = nestwire_graph::Mesh::with_lines(
            vec![[3.0, -2.0, 0.0].into(), [3.0, 2.0, 0.0].into()],
            Default::default(),
            [[0, 1]].into_iter().collect(),
        )?;
        edit.set("wire", "mesh", nestwire_graph::Geometry::from(line))?;
        edit.set("far", "size", [2.0, 2.0, 0.1])?;
        edit.set("near", "position", [0.0, 0.0, 2.0])?;
        edit.set("lamp", "position", [-2.0, 0.0, 0.0])
    });
    user.press(Key::Num1);
    for (x, y, picked) in
        [(0.0, 0.0, "near"), (0.9, 0.9, "far"), (3.0, 1.0, "wire"), (-2.0, 0.0, "lamp"), (2.0, -1.5, "")]
    {
        user.click_at(user.on_screen(dvec3(x, y, 0.0)));
        assert_eq!(user.selected(), picked);
    }
}

#[test]
fn the_view_orbits_pans_frames_and_looks_through_a_camera() {
    let mut user = User::with_inputs("Box crate Box far Camera eye", |edit| {
        edit.set("far", "position", [1e5, 0.0, 0.0])?;
        edit.set("eye", "position", [0.0, 0.0, 9.0])
    });
    let middle = user.centre_of("Picture");
    let far = dvec3(1e5, 0.0, 0.0);
    user.select(&["far"]);
    user.press(Key::F);
    let corner = user.on_screen(far + 0.5);
    assert!(user.on_screen(far).distance(middle) < 0.1 && corner.distance(middle) > 50.0);
    user.drag(middle + vec2(300.0, 0.0), middle + vec2(400.0, 0.0));
    assert!(user.on_screen(far).distance(middle) < 0.1 && user.on_screen(far + 0.5) != corner);
    user.hold_keys(Modifiers::SHIFT);
    user.drag(middle + vec2(300.0, 0.0), middle + vec2(300.0, 80.0));
    user.hold_keys(Modifiers::NONE);
    assert!(user.on_screen(far).distance(middle + vec2(0.0, 80.0)) < 0.1);
    for (key, name) in [
        (Key::Num7, "Top, orthographic"),
        (Key::Num5, "Perspective"),
        (Key::Num5, "Orthographic"),
        (Key::Num0, "Through eye"),
    ] {
        user.press(key);
        assert!(user.sees(&format!("View: {name}")));
    }
    let top = DVec3::Y * 9.0 * 20f64.to_radians().tan();
    assert!(user.on_screen(top).distance(user.rect("Picture").center_top()) < 0.1);
}

#[test]
fn equal_meshes_are_one_batch_and_an_edit_renews_only_what_it_changed() {
    let mut user =
        User::with_inputs("Box a Box b Reference c Sphere ball", |edit| edit.connect("a", "geometry", "c", "source"));
    let batches = |user: &User| user.drawing().batches.clone();
    let before = batches(&user);
    assert_eq!(Vec::from_iter(before.iter().map(|batch| batch.instances.len())), [3, 1]);
    user.select(&["ball"]);
    user.fill("position x", "4");
    let kept = before
        .iter()
        .zip(batches(&user))
        .map(|(a, b)| [Arc::ptr_eq(&a.gpu_mesh, &b.gpu_mesh), Arc::ptr_eq(&a.instances, &b.instances)]);
    assert_eq!(Vec::from_iter(kept), [[true, true], [true, false]]);
    assert_eq!(user.editor().session.results.highlight.bounds.map(|[low, _]| low.x), Some(3.0));
}

#[test]
fn a_camera_is_added_at_the_view_and_can_be_moved_to_another() {
    let mut user = User::with("Box crate");
    let view = |user: &User| user.editor().panels.viewport.pose();
    user.choose(&["Add", "Stage", "Camera"]);
    assert_alike(user.matrix("camera.world"), view(&user));
    user.press(Key::Num3);
    user.step("Place camera", |user| user.choose(&["View", "Move Camera to View"]));
    assert_alike(user.matrix("camera.world"), view(&user));
}
