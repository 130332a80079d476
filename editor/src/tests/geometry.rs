use super::user::*;

fn with_hills() -> User {
    User::with_inputs("Displace hills { Grid land } Box house Position where Split parts", |edit| {
        edit.set("house", "position", [9.0, 0.0, 0.0])?;
        edit.set("land", "size", [4.0, 4.0])?;
        edit.connect("where", "position", "parts", "vector")?;
        edit.connect("parts", "x", "hills", "amount")
    })
}

#[test]
fn any_result_is_previewed_alone_and_a_field_as_a_heat_map_on_what_it_is_read_on() {
    let mut user = with_hills();
    for (node, top) in [("land", 0.0), ("hills", 2.0), ("parts", 0.0)] {
        user.select(&[node]);
        user.press(Key::V);
        assert_eq!(user.drawn_bounds()[1], dvec3(2.0, top, 2.0));
    }
    assert!(user.sees("From -2 to 2") && user.drawing().batches[0].gpu_mesh.has_vertex_colors);
    user.choose(&["Preview of parts.x", "y"]);
    assert!(user.sees("From 0 to 1"));
    user.click("Show the scene");
    assert_eq!(user.drawn_bounds()[1].x, 9.5);
    assert_eq!(user.scene().undo_name(), None);
}

#[test]
fn the_spreadsheet_lists_attributes_and_a_column_becomes_a_heat_map() {
    let mut user = User::with("Extrude raise { Box block }");
    user.select(&["block"]);
    user.choose(&["View", "Spreadsheet"]);
    assert!(user.sees("8 points") && user.sees("0: -0.5 -0.5 -0.5"));
    user.select(&["raise"]);
    user.choose(&["6 faces", "Column top"]);
    assert!(user.sees("Heat map of top") && user.sees("From 0 to 1"));
    user.click("1 object");
    assert!(user.sees_text("0 0 0 8 6"));
}

#[test]
fn the_points_and_handles_of_a_curve_are_dragged_added_and_removed() {
    let mut user = User::with("Bezier path");
    user.select(&["path"]);
    user.press(Key::Num7);
    let list = |user: &User, port| user.get(port).to::<Vec<DVec3>>().unwrap();
    let from = user.centre_of("Point 1");
    let to = user.on_screen(dvec3(0.3, 0.0, -0.6));
    user.step("Set path.points", |user| user.drag(from, to));
    assert!(list(&user, "path.points")[1].abs_diff_eq(dvec3(0.3, 0.0, -0.6), 0.02));
    user.drag(user.centre_of("Backward handle 1"), user.on_screen(dvec3(-0.3, 0.0, -0.6)));
    assert!(list(&user, "path.handles")[1].abs_diff_eq(dvec3(0.6, 0.0, 0.0), 0.03));
    user.drag(user.centre_of("New point 1"), user.on_screen(dvec3(-0.7, 0.0, -0.6)));
    assert_eq!(list(&user, "path.points").len(), 4);
    assert_eq!(list(&user, "path.handles").len(), 3);
    user.right_click(user.centre_of("Point 2"));
    assert_eq!(list(&user, "path.points").len(), 3);
    assert_eq!(list(&user, "path.handles").len(), 0);
}

#[test]
fn what_has_too_many_copies_is_left_out_by_name() {
    let user = User::with_inputs("Array row { Box b } Sphere s", |edit| edit.set("row", "count", 2_000_001));
    assert!(user.sees_text("b is not shown"));
    assert_eq!(user.drawn_bounds()[1], DVec3::ONE);
}

#[test]
fn health_counts_the_faults_of_the_selection_and_follows_its_edits() {
    let mut user = User::with_inputs("Extrude thick { Grid sheet } Box block", |edit| edit.set("thick", "base", false));
    user.click("Health");
    assert!(user.sees_text("Select something with faces"));
    user.select(&["block"]);
    assert!(user.sees("A sound solid"));
    user.select(&["thick", "sheet", "block"]);
    assert!(user.sees("Not a sound solid") && user.sees("4 open edges"));
    user.select(&["thick"]);
    user.click("base");
    assert!(user.sees("A sound solid") && user.sees("0 open edges"));
    user.click("Health");
    assert!(!user.sees("A sound solid"));
}
