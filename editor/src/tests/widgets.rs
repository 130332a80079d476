//! Sliders, tables and plots, and fields that take arithmetic or edit several nodes.

use super::user::*;
use nestwire_nodes::Stop;

#[test]
fn with_nothing_selected_the_parameters_are_sliders() {
    let mut user = User::with_inputs("Parameter side Box crate", |edit| {
        edit.set("side", "default", 1.0)?;
        edit.set("side", "min", 1.0)?;
        edit.set("side", "max", 5.0)?;
        edit.set("side", "step", 0.5)?;
        edit.set("side", "description", "How big it is.")?;
        edit.connect("side", "value", "crate", "size")
    });
    assert!(user.sees("How big it is."));
    let slider = user.rect("Slider of side");
    user.step("Set side.default", |user| {
        user.drag(slider.left_center() + vec2(5.0, 0.0), slider.center() + vec2(4.0, 0.0))
    });
    assert_eq!(user.drawn_bounds()[1], DVec3::splat(1.5));
}

#[test]
fn a_number_field_takes_arithmetic_and_says_why_if_it_cannot() {
    let mut user = User::with("Sphere ball");
    user.select(&["ball"]);
    user.fill("radius", "(1 + 2) / sqrt(4)");
    assert_eq!(user.get("ball.radius"), 1.5.into());
    user.fill("radius", "2 * width");
    assert!(user.sees_text("2 * width is no number"));
    assert_eq!(user.get("ball.radius"), 1.5.into());
}

#[test]
fn one_edit_goes_to_all_selected_nodes_and_leaves_their_other_axes() {
    let mut user = User::with_inputs("Box a Sphere b Number c", |edit| edit.set("a", "position", [1.0, 0.0, 0.0]));
    user.select(&["c", "a", "b"]);
    user.step("Set position of 2 nodes", |user| user.fill("position y", "3"));
    assert_eq!([user.get("a.position"), user.get("b.position")], [[1.0, 3.0, 0.0].into(), [0.0, 3.0, 0.0].into()]);
}

#[test]
fn a_gradient_is_edited_on_its_bar_and_in_its_table() {
    let mut user = User::with("Ramp ramp");
    user.select(&["ramp"]);
    let stops = |user: &User| user.get("ramp.stops").to::<Vec<Stop>>().unwrap();
    user.step("Set ramp.stops", |user| user.click("Plot of stops"));
    assert_eq!(stops(&user)[1].at, 0.5);
    assert!((stops(&user)[1].color.0[0] - 0.5).abs() < 1e-9, "a new stop changes no colour");
    let dots = ["Dot 1 of stops", "Dot 2 of stops"].map(|label| user.centre_of(label));
    user.step("Set ramp.stops", |user| user.drag(dots[0], dots[0].lerp(dots[1], 0.5)));
    user.fill("stops 1 color", "ff0000");
    user.right_click(user.centre_of("Dot 0 of stops"));
    assert_eq!(Vec::from_iter(stops(&user).iter().map(|stop| (stop.at, stop.color.0[1]))), [(0.75, 0.0), (1.0, 1.0)]);
}

#[test]
fn a_name_in_a_formula_becomes_a_socket() {
    let mut user = User::with("Expression sum");
    user.select(&["sum"]);
    user.click("formula");
    user.press_with(COMMAND, Key::A);
    user.enter("2 * reach");
    assert!(user.sees("sum.reach"));
    user.fill("reach", "4");
    assert_eq!(user.get("sum.value"), 8.0.into());
}

#[test]
fn an_edit_of_one_list_leaves_the_different_lists_of_other_selected_nodes() {
    let mut user = User::with("Keyframes first Keyframes second");
    user.select(&["first"]);
    user.click("Add to keys");
    user.fill("keys 0 frame", "7");
    let kept = user.get("first.keys");
    user.select(&["first", "second"]);
    user.click("Add to keys");
    assert_eq!((user.get("first.keys"), user.get("second.value")), (kept, 0.0.into()));
}

#[test]
fn a_formula_is_typed_on_its_card_and_a_new_name_keeps_the_wire() {
    let mut user = User::with_inputs("Number five Expression sum", |edit| {
        edit.set("five", "number", 5.0)?;
        edit.set("sum", "formula", "peak")?;
        edit.connect("five", "value", "sum", "peak")
    });
    user.point_at(user.centre_of("Node sum"));
    user.click("Formula of sum");
    user.press_with(COMMAND, Key::A);
    user.step("Set sum.formula", |user| user.enter("2 * summit"));
    assert_eq!(user.get("sum.value"), 10.0.into());
}

#[test]
fn typing_the_value_that_is_shown_aligns_the_other_selected_nodes() {
    let mut user = User::with_inputs("Box a Box b", |edit| edit.set("a", "position", [3.0, 1.0, 0.0]));
    user.select(&["a", "b"]);
    user.fill("position x", "0");
    assert_eq!(user.get("a.position"), [0.0, 1.0, 0.0].into());
}

#[test]
fn a_number_that_is_typed_beyond_its_range_is_refused() {
    let mut user = User::with("Sphere ball");
    user.select(&["ball"]);
    user.fill("segments", "1,000");
    assert!(user.sees_text("must be at least 3") && user.scene().undo_name().is_none());
}
