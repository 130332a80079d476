//! Finding one's way in a graph and in the window.

use super::user::*;

fn wires_into(user: &User, id: &str) -> usize {
    user.scene().node(id).unwrap().wires().count()
}

fn with_two_wires() -> User {
    User::with_inputs("Group all { Sphere ball } Number size", |edit| edit.connect("size", "value", "ball", "radius"))
}

impl User {
    fn middle_of_wire(&self, from: &str, to: &str) -> Pos2 {
        self.centre_of(from).lerp(self.centre_of(to), 0.5)
    }

    /// Downward through a point, with the right button.
    fn stroke(&mut self, modifiers: Modifiers, through: Pos2) {
        self.hold_keys(modifiers);
        self.point_at(through - vec2(0.0, 40.0));
        self.button(PointerButton::Secondary, true);
        for down in [-20.0, 5.0, 40.0] {
            self.point_at(through + vec2(0.0, down));
        }
        self.button(PointerButton::Secondary, false);
        self.hold_keys(Modifiers::NONE);
        self.settle();
    }
}

#[test]
fn a_card_shows_what_is_wired_or_changed_and_the_rest_on_demand() {
    let mut user = with_two_wires();
    assert!(user.sees("ball.radius") && !user.sees("ball.rings"));
    user.click("More of ball");
    assert!(user.sees("ball.rings"));
    user.click("More of ball");
    user.select(&["ball"]);
    user.fill("rings", "5");
    assert!(user.sees("ball.rings") && !user.sees("ball.segments"));
}

#[test]
fn a_stroke_cuts_value_wires_and_nestings() {
    let mut user = with_two_wires();
    user.step("Cut 1 Wire", |user| user.stroke(COMMAND, user.middle_of_wire("size.value", "ball.radius")));
    assert_eq!(wires_into(&user, "ball"), 0);
    user.step("Cut 1 Wire", |user| user.stroke(COMMAND, user.middle_of_wire("ball.object", "all.Input0")));
    assert_eq!(user.tree(), "all ball size");
}

#[test]
fn a_reroute_dot_changes_no_wire_and_goes_with_its_wire() {
    let mut user = with_two_wires();
    let middle = user.middle_of_wire("size.value", "ball.radius");
    user.step("Add Reroute", |user| user.stroke(Modifiers::SHIFT, middle));
    assert!(user.centre_of("Node reroute").distance(middle) < 3.0);
    assert_eq!(wires_into(&user, "ball"), 1);
    user.drag(user.centre_of("ball.radius"), user.empty_canvas());
    assert_eq!(user.tree(), "all { ball } size");
}

#[test]
fn a_node_is_found_by_a_word_of_its_formula_and_the_minimap_leads_back() {
    let mut user = User::with_inputs("Box home Expression far", |edit| {
        edit.set("far", "formula", "sqrt(2)")?;
        edit.set_canvas("home", Some([0.0, 0.0]))?;
        edit.set_canvas("far", Some([5000.0, 2000.0]))
    });
    assert!(!user.sees("Minimap"));
    user.press_with(COMMAND, Key::F);
    user.enter("sqrt");
    assert_eq!(user.selected(), "far");
    assert!(user.sees("Node far") && !user.sees("Node home"));
    user.click_at(user.rect("Minimap").left_top() + vec2(7.0, 7.0));
    assert!(user.sees("Node home") && !user.sees("Node far"));
}

#[test]
fn the_add_menu_knows_other_words_for_a_job() {
    for (words, id) in [("color", "paint"), ("distribute points on faces", "scatter")] {
        let mut user = User::with("");
        user.press(Key::Tab);
        user.frame([Event::Text(words.into())]);
        user.settle();
        assert!(user.sees(&format!("Add {}{}", id[..1].to_uppercase(), &id[1..])), "{words}");
    }
}

#[test]
fn the_panel_under_the_pointer_is_maximised_and_comes_back() {
    let mut user = with_two_wires();
    let before = ["Canvas", "Picture"].map(|label| user.rect(label));
    for (panel, other) in [("Canvas", "Picture"), ("Picture", "Canvas")] {
        user.point_at(user.rect(panel).left_bottom() + vec2(12.0, -50.0));
        user.press_with(Modifiers::CTRL, Key::Space);
        assert!(user.rect(panel).width() > 1950.0 && !user.sees(other));
        user.press_with(Modifiers::CTRL, Key::Space);
        assert_eq!(["Canvas", "Picture"].map(|label| user.rect(label)), before);
    }
}

#[test]
fn the_tree_can_hide_value_nodes() {
    let mut user = with_two_wires();
    user.click("Show value nodes");
    assert!(user.sees("Row ball") && !user.sees("Row size"));
    user.click("Show value nodes");
    assert!(user.sees("Row size"));
}
