use super::user::*;

#[test]
fn a_drag_nests_reorders_and_unnests_and_the_ports_follow() {
    let mut user = User::with("Group all { Box a } Box b Box c");
    user.select(&["b", "c"]);
    user.step("Nest 2 nodes", |user| user.wire("Row c", "Row all"));
    assert_eq!(user.tree(), "all { a b c }");
    assert!(user.sees("all.Input3"));
    user.step("Nest a", |user| user.drag(user.centre_of("Row a"), user.rect("Row c").center_top() + vec2(0.0, 2.0)));
    assert_eq!(user.tree(), "all { b a c }");
    user.step("Nest b", |user| user.drag(user.centre_of("Row b"), user.centre_of("Row c") + vec2(0.0, 200.0)));
    assert_eq!(user.tree(), "all { a c } b");
    assert!(!user.sees("all.Input3"));
}

#[test]
fn shift_keeps_the_world_pose() {
    let mut user = User::with_inputs("Group far Box a Box b", |edit| edit.set("far", "position", [5.0, 0.0, 0.0]));
    user.wire("Row a", "Row far");
    user.start_drag(user.centre_of("Row b"), user.centre_of("Row far"));
    user.hold_keys(Modifiers::SHIFT);
    user.end_drag();
    assert_eq!(user.tree(), "far { a b }");
    assert_eq!(["a.world", "b.world"].map(|port| user.matrix(port).translation.x), [5.0, 0.0]);
}

#[test]
fn a_node_cannot_be_dropped_into_itself() {
    let mut user = User::with("Group all { Box a }");
    user.start_drag(user.centre_of("Row all"), user.centre_of("Row a"));
    assert!(user.sees_text("all would hold itself"));
    user.end_drag();
    assert!(user.sees_text("all holds a holds all") && user.scene().undo_name().is_none());
}

#[test]
fn rows_rename_hide_disable_close_and_filter() {
    let mut user = User::with("Transform turn { Box crate } Sphere ball");
    user.select(&["crate"]);
    user.step("Rename crate", |user| {
        user.press(Key::F2);
        user.enter("Große Kiste");
    });
    assert_eq!(user.scene().node("crate").unwrap().name(), Some("Große Kiste"));
    user.step("Set ball.visible", |user| user.click("visible ball"));
    user.step("Set turn.enabled", |user| user.click("enabled turn"));
    assert_eq!(user.drawn_bounds()[1].x, 0.5);
    assert_eq!(user.get("turn.enabled"), false.into());
    user.click("Open turn");
    assert!(!user.sees("Row crate"));
    user.fill("Filter", "KISTE");
    assert!(user.sees("Row turn") && user.sees("Row crate") && !user.sees("Row ball"));
}

#[test]
fn the_context_menu_acts_on_the_row() {
    let mut user = User::with("Box a Box b");
    for (row, path, step, tree) in [
        ("a", &["Nest In Modifier", "Transform"][..], "Add Transform", "transform { a } b"),
        ("a", &["Duplicate"], "Duplicate a", "transform { a a_2 } b"),
        ("a", &["Unnest"], "Unnest a", "transform { a_2 } a b"),
        ("transform", &["Apply Modifier"], "Apply transform", "a_2 a b"),
        ("a", &["Group"], "Add Group", "a_2 group { a } b"),
        ("group", &["Delete"], "Delete group", "a_2 b"),
    ] {
        user.step(step, |user| {
            user.right_click(user.centre_of(&format!("Row {row}")));
            user.choose(path);
        });
        assert_eq!(user.tree(), tree);
    }
}

#[test]
fn each_duplicate_comes_directly_after_its_original() {
    let mut user = User::with_inputs("Box a Box b Box c Group all { Box d }", |edit| {
        edit.rename("a", "wheel").and(edit.rename("c", "toe_1"))
    });
    user.select(&["d", "c", "a"]);
    user.step("Duplicate 3 nodes", |user| user.press_with(COMMAND, Key::D));
    assert_eq!(user.tree(), "a a_2 b c c_2 all { d d_2 }");
    assert_eq!(
        ["a_2", "c_2", "d_2"].map(|id| user.scene().node(id).unwrap().name()),
        [Some("wheel 2"), Some("toe_2"), None]
    );
}

#[test]
fn a_modifier_is_added_around_the_selection_where_it_was() {
    let mut user = User::with_inputs("Group all { Box a Box b Number n Group inner { Box c } Box d }", |edit| {
        edit.set("inner", "position", [0.0, 3.0, 0.0])
    });
    let world = user.matrix("c.world");
    user.select(&["d", "n", "c", "b"]);
    user.step("Add Transform", |user| user.choose(&["Add", "Modifiers", "Transform"]));
    assert_eq!(user.tree(), "all { a transform { b c d } n inner }");
    assert_eq!(user.selected(), "transform");
    assert_eq!(user.matrix("c.world"), world);
}

#[test]
fn apply_is_offered_only_for_a_modifier_that_holds_something() {
    let mut user = User::with_inputs("Transform turn { Box crate } Transform empty", |edit| {
        edit.set("turn", "position", [0.0, 2.0, 0.0])
    });
    assert!(!user.can_use("Apply"));
    for (id, is_offered) in [("crate", false), ("empty", false), ("turn", true)] {
        user.select(&[id]);
        assert_eq!(user.can_use("Apply"), is_offered, "{id}");
    }
    let bounds = user.drawn_bounds();
    user.step("Apply turn", |user| user.click("Apply"));
    assert!(!user.can_use("Apply"));
    assert_eq!(user.tree(), "crate empty");
    assert_eq!(user.get("crate.position"), [0.0, 2.0, 0.0].into());
    assert_eq!(user.drawn_bounds(), bounds);
    user.click("Edit");
    assert!(user.sees("Undo Apply turn"));
    user.point_at(user.centre_of("View"));
    user.settle();
    assert!(user.sees("Frame All") && !user.sees("Undo Apply turn"));
}

#[test]
fn only_rows_in_sight_exist_and_a_selection_scrolls_to_its_row() {
    let parts: String = (0..500).map(|part| format!("Group part{part} ")).collect();
    let mut user = User::with(&format!("Group model {{ {parts} Box last }}"));
    assert!(user.sees("Row part0") && !user.sees("Row last"));
    user.click_at(user.on_screen(DVec3::ZERO));
    assert!(user.sees("Row last") && !user.sees("Row part0"));
}

#[test]
fn arrows_walk_and_close_the_rows() {
    let mut user = User::with("Group all { Box a } Box b");
    user.select(&["a"]);
    for (key, selected) in
        [(Key::ArrowUp, "all"), (Key::ArrowLeft, "all"), (Key::ArrowDown, "b"), (Key::ArrowDown, "b")]
    {
        user.press(key);
        assert_eq!(user.selected(), selected);
    }
}
