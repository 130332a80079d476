use super::user::*;

#[test]
fn wiring_the_spare_nests_and_the_tree_shows_it_in_the_same_frame() {
    let mut user = User::with("Box crate Transform turn Sphere ball");
    user.step("Nest crate", |user| {
        user.start_drag(user.centre_of("crate.object"), user.centre_of("turn.Input0"));
        assert!(!user.sees("Open turn") && !user.sees("turn.Input1"));
        user.button(PointerButton::Primary, false);
        assert!(user.sees("Open turn") && user.sees("turn.Input1"));
        assert!(user.centre_of("Row turn").y < user.centre_of("Row crate").y);
    });
    user.step("Nest ball", |user| user.wire("turn.Input1", "ball.object"));
    assert_eq!(user.tree(), "turn { crate ball }");
}

#[test]
fn pulling_a_wire_off_unnests_and_moving_it_nests_elsewhere() {
    let mut user = User::with("Group left { Box a Box b } Group right");
    user.step("Unnest a", |user| user.drag(user.centre_of("left.Input0"), user.empty_canvas()));
    assert_eq!(user.tree(), "left { b } a right");
    user.step("Nest b", |user| user.wire("left.Input0", "right.Input0"));
    assert_eq!(user.tree(), "left a right { b }");
}

#[test]
fn a_wire_put_back_or_cancelled_changes_nothing() {
    let mut user = User::with("Group all { Box a }");
    user.start_drag(user.centre_of("all.Input0"), user.empty_canvas());
    user.point_at(user.centre_of("all.Input0"));
    user.end_drag();
    user.start_drag(user.centre_of("all.Input0"), user.empty_canvas());
    user.press(Key::Escape);
    user.end_drag();
    assert_eq!(user.tree(), "all { a }");
    assert_eq!(user.scene().undo_name(), None);
}

#[test]
fn ports_that_would_take_a_wire_light_up_and_a_refusal_says_why() {
    let mut user =
        User::with_inputs("Box crate Math first Math second", |edit| edit.connect("first", "value", "second", "a"));
    user.choose(&["More of crate", "More of first"]);
    user.start_drag(user.centre_of("second.value"), user.centre_of("crate.material"));
    user.wait_until(|user| {
        user.sees("crate.size is lit") && user.sees_text("gives Float, but crate.material takes Material")
    });
    assert!(["crate.material", "crate.Input0", "first.a"].iter().all(|port| !user.sees(&format!("{port} is lit"))));
    user.point_at(user.centre_of("first.a"));
    user.wait_until(|user| user.sees_text("would depend on itself"));
    user.end_drag();
    assert!(user.sees_text("would depend on itself") && user.scene().undo_name().is_none());
    user.step("Connect crate.size", |user| user.wire("second.value", "crate.size"));
    user.step("Disconnect crate.size", |user| user.drag(user.centre_of("crate.size"), user.empty_canvas()));
}

#[test]
fn a_list_gives_up_one_wire_at_a_time() {
    let mut user = User::with_inputs("Mesh mesh Material red Material blue", |edit| {
        edit.connect("red", "material", "mesh", "materials")?;
        edit.connect("blue", "material", "mesh", "materials")
    });
    user.drag(user.centre_of("mesh.materials"), user.empty_canvas());
    assert_eq!(Vec::from_iter(user.scene().node("mesh").unwrap().wires().map(|(_, end)| end.node)), ["red"]);
}

#[test]
fn a_wire_dropped_on_the_canvas_offers_what_fits_and_wires_it() {
    let mut user = User::with("Box crate");
    user.click("More of crate");
    user.step("Add Number", |user| {
        user.drag(user.centre_of("crate.size"), user.empty_canvas());
        assert!(user.sees("Add Number") && !user.sees("Add Material"));
        user.enter("num");
    });
    assert_eq!(
        user.scene().node("crate").unwrap().wires().next().map(|(input, end)| (input, end.node)),
        Some(("size", "number"))
    );
    user.drag(user.centre_of("crate.object"), user.rect("Canvas").right_top() + vec2(-30.0, 30.0));
    user.enter("trans");
    assert_eq!(user.tree(), "transform { crate } number");
}

#[test]
fn a_wire_dropped_on_a_card_nests_or_asks_for_the_port() {
    let mut user = User::with("Box crate Group all Number size");
    user.wire("crate.object", "Node all");
    assert_eq!(user.tree(), "all { crate } size");
    user.step("Connect crate.scale", |user| {
        user.wire("size.value", "Node crate");
        user.click("scale");
    });
    user.step("Connect crate.size", |user| {
        user.start_drag(user.centre_of("size.value"), user.centre_of("Node crate"));
        user.point_at(user.centre_of("crate.size"));
        user.end_drag();
    });
}

#[test]
fn a_modifier_dropped_on_a_nesting_wire_goes_in_between() {
    let mut user = User::with("Transform turn Group all { Box a Box b Box c }");
    user.step("Insert turn", |user| {
        let middle = user.centre_of("b.object").lerp(user.centre_of("all.Input1"), 0.5);
        let height = user.rect("turn took < 0.01 ms").bottom() - user.centre_of("Node turn").y;
        user.drag(user.centre_of("Node turn"), middle - vec2(0.0, height / 2.0));
    });
    assert_eq!(user.tree(), "all { a turn { b } c }");
    assert!(
        user.centre_of("b.object").x < user.centre_of("turn.Input0").x
            && user.centre_of("turn.object").x < user.centre_of("all.Input1").x
    );
}

#[test]
fn values_are_edited_in_place_and_a_drag_is_one_step() {
    let mut user = User::with("Box crate");
    user.click("More of crate");
    let value = user.centre_of("crate.size") + vec2(100.0, 0.0);
    user.point_at(value);
    user.step("Set crate.size", |user| {
        user.drag(user.centre_of("crate.size value x"), user.centre_of("crate.size value x") + vec2(100.0, 0.0))
    });
    assert_eq!(user.get("crate.size"), [2.0, 1.0, 1.0].into());
}

#[test]
fn box_select_takes_what_it_touches_and_the_cards_move_together() {
    let mut user = User::with("Box a Box b Box c");
    let [a, b, c] = ["Node a", "Node b", "Node c"].map(|label| user.centre_of(label));
    user.drag(a - vec2(0.0, 60.0), b);
    assert_eq!(user.selected(), "a b");
    user.step("Arrange 2 nodes", |user| user.drag(a, a - vec2(0.0, 50.0)));
    assert_eq!(
        ["Node a", "Node b", "Node c"].map(|label| user.centre_of(label)),
        [a - vec2(0.0, 50.0), b - vec2(0.0, 50.0), c]
    );
    user.step("Arrange Graph", |user| user.press(Key::L));
    assert_eq!(user.centre_of("Node a"), a);
    assert!(!user.saved().contains("canvas"));
}

#[test]
fn the_view_pans_zooms_about_the_pointer_and_frames() {
    let mut user = User::with("Box a Box b");
    let start = user.rect("Node a");
    let socket = user.centre_of("a.object");
    user.point_at(socket);
    user.frame([Event::Zoom(0.5)]);
    user.settle();
    assert!(user.centre_of("a.object").distance(socket) < 0.1);
    assert_eq!(user.rect("Node a").width(), start.width() / 2.0);
    user.point_at(user.empty_canvas());
    user.button(PointerButton::Middle, true);
    user.point_at(user.empty_canvas() + vec2(80.0, -40.0));
    user.button(PointerButton::Middle, false);
    assert!(user.centre_of("a.object").distance(socket + vec2(80.0, -40.0)) < 0.1);
    user.press(Key::Home);
    assert_eq!(user.rect("Node a"), start);
}

#[test]
fn copies_keep_their_wires_and_bring_their_values_to_another_window() {
    let mut user = User::with_inputs("Group all { Box crate } Material red", |edit| {
        edit.set("red", "metallic", 1.0)?;
        edit.connect("red", "material", "crate", "material")
    });
    user.select(&["all"]);
    user.frame([Event::Copy]);
    let text = user.clipboard.clone();
    user.step("Paste", |user| user.frame([Event::Paste(text.clone())]));
    user.step("Duplicate all_2", |user| user.press_with(COMMAND, Key::D));
    assert_eq!(user.tree(), "all { crate } red all_2 { crate_2 } all_3 { crate_3 }");
    assert_eq!(user.selected(), "all_3");
    assert_eq!(
        [user.get("crate_2.material"), user.get("crate_3.material")],
        [(); 2].map(|()| user.get("red.material"))
    );

    let mut other = User::with("");
    other.frame([Event::Paste(text)]);
    assert_eq!(other.tree(), "red all { crate }");
    assert_eq!(other.get("crate.material"), user.get("red.material"));
    other.frame([Event::Paste("a shopping list".into())]);
    other.settle();
    assert!(other.sees_text("the clipboard holds no nodes"));
    assert_eq!(other.tree(), "red all { crate }");
}

#[test]
fn cutting_a_modifier_takes_what_it_holds_along() {
    let mut user = User::with("Transform turn { Box crate } Box other");
    user.select(&["turn"]);
    user.frame([Event::Cut]);
    assert_eq!(user.tree(), "other");
    user.frame([Event::Paste(user.clipboard.clone())]);
    assert_eq!(user.tree(), "other turn { crate }");
}

#[test]
fn a_comment_frames_the_selection_and_carries_it() {
    let mut user = User::with("Box a Box b");
    user.select(&["a"]);
    user.step("Add Comment", |user| user.press(Key::C));
    let [a, b] = ["Node a", "Node b"].map(|label| user.centre_of(label));
    let title = user.centre_of("Node comment");
    user.drag(title, title + vec2(0.0, 40.0));
    assert_eq!([user.centre_of("Node a"), user.centre_of("Node b")], [a + vec2(0.0, 40.0), b]);

    let extent: glam::DVec2 = user.get("comment.extent").to().unwrap();
    user.step("Set comment.extent", |user| {
        user.drag(user.centre_of("Resize comment"), user.centre_of("Resize comment") + vec2(57.0, 7.0))
    });
    assert_eq!(user.get("comment.extent"), (extent + glam::DVec2::X * 50.0).into());
    user.press(Key::L);
    let frame = user.rect("Node comment").union(user.rect("Resize comment"));
    assert!(frame.contains_rect(user.rect("Node a")) && !frame.intersects(user.rect("Node b")));
}

#[test]
fn a_large_model_arrives_folded_and_folding_is_no_edit() {
    let parts: String = (0..1000).map(|part| format!("Box part{part} ")).collect();
    let mut user = User::with(&format!("Group model {{ {parts} }} Group small {{ Box only }}"));
    assert!(user.sees("model.Input1000") && !user.sees("Node part0") && user.sees("Node only"));
    user.click("Fold small");
    assert!(!user.sees("Node only") && user.sees("small.Input1") && user.scene().undo_name().is_none());
    user.click("Fold small");
    assert!(user.sees("Node only"));
}

#[test]
fn automatic_layout_keeps_cards_apart_and_wires_running_right() {
    let user = User::with_inputs("Group all { Box a { Box b } Box c } Number size Box placed", |edit| {
        edit.set_canvas("placed", Some([0.0, 0.0]))?;
        edit.connect("size", "value", "c", "size")
    });
    let titles = ["all", "a", "b", "c", "size", "placed"].map(|id| user.rect(&format!("Node {id}")));
    assert!(titles.iter().all(|title| titles.iter().filter(|other| other.intersects(*title)).count() == 1));
    for (from, to) in
        [("b.object", "a.Input0"), ("a.object", "all.Input0"), ("c.object", "all.Input1"), ("size.value", "c.size")]
    {
        assert!(user.centre_of(from).x < user.centre_of(to).x, "{from}");
    }
}

#[test]
fn a_node_shows_its_error_and_its_time_and_a_socket_its_value() {
    let mut user = User::with_inputs("Sphere ball Number negative", |edit| {
        edit.set("negative", "number", -2.5)?;
        edit.connect("negative", "value", "ball", "radius")
    });
    assert!(
        user.sees_text("ball: radius must be at least")
            && user.sees_text("negative took")
            && user.sees("1 node failed")
    );
    user.point_at(user.centre_of("negative.value"));
    user.wait_until(|user| user.sees("-2.5"));
}

#[test]
fn an_empty_document_says_what_to_do() {
    let mut user = User::with("");
    assert!(user.sees_text("Add a node"));
    user.step("Add Box", |user| user.click("Add a Box"));
    assert!(!user.sees_text("Add a node"));
    assert_eq!(user.selected(), "box");
    user.right_click(user.empty_canvas());
    user.enter("tor");
    assert_eq!(user.tree(), "box torus");
}

#[test]
fn only_a_comment_is_a_frame_whatever_else_is_under_its_heading() {
    let user = User::with("Comment note Extras data");
    assert!(user.sees("Resize note"));
    assert!(user.sees("Node data") && !user.sees("Resize data"));
}
