use super::user::*;
use egui_kittest::kittest::{NodeT, Queryable};
use nestwire_graph::{Color, Geometry, Kind, Result, Run, Source, choice, kind};

choice! {
    enum Tone { Plain, Loud, Retired }
}

kind! {
    /// Draws nothing.
    struct Bell {
        /// One of its choices is no longer offered.
        #[port(offering(&["Plain", "Loud"]))]
        tone: Tone = Tone::Plain,
        /// Whom it calls.
        guests: Vec<String> = Vec::new(),
    }
}

impl Source for Bell {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        if matches!(self.tone, Tone::Retired) {
            run.warn("it is retired");
        }
        if self.guests.iter().any(String::is_empty) {
            run.warn("a guest has no name");
        }
        Ok(Geometry::default())
    }
}

fn with_bell(more: impl FnOnce(&mut Edit) -> Result<()>) -> User {
    let mut kinds = nestwire_formats::kinds();
    kinds.add(Kind::source::<Bell>()).unwrap();
    let mut user = User::at(scene_of(kinds, "Bell bell", more), Default::default());
    user.select(&["bell"]);
    user
}

#[test]
fn a_list_of_texts_is_typed_with_commas_or_in_a_table() {
    let mut user = with_bell(|_| Ok(()));
    let guests = |user: &User| user.get("bell.guests").to::<Vec<String>>().unwrap();
    let shown = |user: &User| user.harness.get_by_label("guests").value().unwrap();
    user.step("Set bell.guests", |user| user.fill("guests", " Ann ,Bo (2),"));
    assert_eq!(guests(&user), ["Ann", "Bo (2)"]);
    assert_eq!(shown(&user), "Ann, Bo (2)");

    user.click("Add to guests");
    user.fill("guests 2", "Lee, Ann");
    assert_eq!(guests(&user), ["Ann", "Bo (2)", "Lee, Ann"]);
    assert!(!user.sees("guests"), "commas would now split a name");
    user.step("Set bell.guests", |user| user.click("Remove guests 2"));
    user.fill("guests", " ");
    assert!(guests(&user).is_empty());
}

#[test]
fn a_menu_has_only_the_offered_choices_and_still_shows_another_that_is_set() {
    let mut user = with_bell(|edit| edit.set("bell", "tone", "Retired"));
    assert_eq!(user.harness.get_by_label("tone").value().unwrap().trim(), "Retired");
    user.click("tone");
    assert!(user.sees("Plain") && user.sees("Loud") && !user.sees("Retired"));
    user.step("Set bell.tone", |user| user.click("Loud"));
    assert_eq!(user.get("bell.tone"), Value::Choice("Loud"));
}

#[test]
fn numbers_are_typed_kept_in_range_and_reset() {
    let mut user = User::with("Sphere ball");
    user.select(&["ball"]);
    for (typed, radius) in [("2.5", 2.5), ("0,25 m", 0.25), ("1/8", 0.125), ("nan", 0.125), ("-3", 0.125), ("0", 0.0)] {
        user.fill("radius", typed);
        assert_eq!(user.get("ball.radius"), radius.into(), "{typed}");
    }
    user.step("Reset ball.radius", |user| user.click("Reset radius"));
    assert_eq!(user.get("ball.radius"), 1.0.into());
    assert!(!user.sees("Reset radius"));
}

#[test]
fn tab_goes_from_number_to_number_and_rounds_none_that_it_passes() {
    let mut user = User::with_inputs("Box crate", |edit| edit.set("crate", "position", [0.0, 1.0 / 3.0, 0.0]));
    user.select(&["crate"]);
    user.click("position x");
    for text in ["4", "", "6"] {
        if !text.is_empty() {
            user.frame([Event::Text(text.into())]);
        }
        user.press(Key::Tab);
    }
    user.enter("90");
    assert_eq!(
        [user.get("crate.position"), user.get("crate.rotation")],
        [[4.0, 1.0 / 3.0, 6.0].into(), [90.0, 0.0, 0.0].into()]
    );
}

#[test]
fn tab_opens_the_add_menu_only_when_no_field_has_the_focus() {
    let mut user = User::with("Reference copy");
    user.select(&["copy"]);
    user.click("name");
    for _past in ["name", "in_place", "keep_placement"] {
        user.press(Key::Tab);
    }
    user.enter("5");
    assert_eq!(user.get("copy.position"), [5.0, 0.0, 0.0].into());
    user.press(Key::Tab);
    assert!(user.sees("Add Box"));
}

#[test]
fn what_was_typed_reaches_its_node_when_another_is_clicked() {
    let mut user = User::with("Box a Box b");
    user.select(&["a"]);
    for (label, text) in [("size y", "7"), ("name", "first")] {
        user.select(&["a"]);
        user.click(label);
        user.frame([Event::Text(text.into())]);
        user.select(&["b"]);
    }
    assert_eq!([user.get("a.size"), user.get("b.size")], [[1.0, 7.0, 1.0].into(), [1.0; 3].into()]);
    assert_eq!(["a", "b"].map(|id| user.scene().node(id).unwrap().name()), [Some("first"), None]);
}

#[test]
fn escape_cancels_dragging_and_typing() {
    let mut user = User::with("Box crate");
    user.select(&["crate"]);
    user.start_drag(user.centre_of("size x"), user.centre_of("size x") + vec2(60.0, 0.0));
    assert_ne!(user.get("crate.size"), [1.0; 3].into());
    user.press(Key::Escape);
    user.end_drag();
    user.click("size y");
    user.frame([Event::Text("9".into())]);
    user.press(Key::Escape);
    assert_eq!(user.get("crate.size"), [1.0; 3].into());
    assert_eq!(user.scene().undo_name(), None);
}

#[test]
fn wired_and_derived_inputs_show_their_value_and_take_no_edit() {
    let mut user = User::with_inputs("Transform turn { Box crate } Number lift", |edit| {
        edit.set("lift", "number", 1.5)?;
        edit.connect("lift", "value", "crate", "position")
    });
    user.select(&["crate"]);
    assert!(user.sees("position is 1.5, 1.5, 1.5") && user.sees("from lift.value") && !user.sees("position x"));
    user.select(&["turn"]);
    user.step("Set turn.pivot_mode", |user| user.choose(&["pivot_mode", "ObjectCenter"]));
    assert!(user.sees("pivot is 1.5, 1.5, 1.5") && !user.sees("pivot x"));
    // This command needs the wired number, and so runs on the worker.
    user.step("Set turn.pivot_mode", |user| user.choose(&["pivot_mode", "Custom"]));
    assert!(user.sees("pivot x"));
    assert_eq!(user.get("turn.pivot"), [1.5; 3].into());
}

#[test]
fn a_colour_is_typed_in_hex() {
    let mut user = User::with("Material paint");
    user.select(&["paint"]);
    user.step("Set paint.base_color", |user| user.fill("base_color", "ff0000"));
    user.fill("base_color", "reddish");
    assert!(user.sees_text("reddish is no colour"));
    assert_eq!(user.get("paint.base_color"), Color::rgb(1.0, 0.0, 0.0).into());
}

#[test]
fn every_kind_shows_each_of_its_inputs_and_looking_changes_nothing() {
    let kinds = nestwire_formats::kinds();
    let mut user = User::with(&String::from_iter(kinds.iter().map(|kind| format!("{0} a{0} ", kind.name()))));
    for kind in kinds.iter() {
        user.editor_mut().session.selection.set([format!("a{}", kind.name()).into()]);
        user.settle();
        for input in kind.inputs().filter(|input| input.record_fields().is_empty()) {
            assert!(user.sees(&format!("About {}", input.name())), "{}.{}", kind.name(), input.name());
        }
    }
    user.select(&["aVectorMath"]);
    user.point_at(user.centre_of("About a"));
    user.wait_until(|user| user.sees_text("default 0, 0, 0"));
    assert_eq!(user.scene().undo_name(), None);
}

#[test]
fn an_input_is_wired_from_a_list_of_what_fits() {
    let mut user = User::with("Box crate Material paint Number size");
    user.select(&["crate"]);
    user.step("Connect crate.material", |user| {
        user.click("Wire material");
        assert!(
            user.harness
                .query_all_by_role(egui::accesskit::Role::Button)
                .all(|button| button.accesskit_node().label().is_none_or(|label| label != "size.value"))
        );
        user.click("paint.material");
    });
    user.step("Disconnect crate.material", |user| user.click("Disconnect material"));
}

#[test]
fn input_that_comes_within_one_frame_still_acts_in_order() {
    let mut user = User::with("Box crate");
    user.select(&["crate"]);
    let pos = user.centre_of("size x");
    let modifiers = Modifiers::NONE;
    let click = [true, false]
        .map(|pressed| vec![Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers }]);
    let typing = [("2", Key::Tab), ("3", Key::Tab), ("4", Key::Enter)].map(|(text, key)| {
        let strokes =
            [true, false].map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        [vec![Event::Text(text.into())], strokes.into()].concat()
    });
    let mut events = [vec![Event::PointerMoved(pos)], click.concat(), typing.concat()].concat();
    for _ in 0..20 {
        let context = user.harness.ctx.clone();
        user.editor_mut().pacing.pace(&context, &mut events, 0.0);
        user.frame(std::mem::take(&mut events));
    }
    assert_eq!(user.get("crate.size"), [2.0, 3.0, 4.0].into());
}

#[test]
fn what_is_being_typed_survives_a_visit_to_another_window() {
    let mut user = User::with("Box crate");
    user.select(&["crate"]);
    user.click("name");
    user.frame([Event::Text("big".into())]);
    for is_focused in [false, true] {
        user.harness.input_mut().focused = is_focused;
        user.frame([]);
    }
    user.enter(" one");
    assert_eq!(user.scene().node("crate").unwrap().name(), Some("big one"));
}

#[test]
fn a_double_click_stays_one_when_frames_are_slow() {
    let context = egui::Context::default();
    let mut pacing = crate::app::InputPacer::default();
    let click = |pressed| Event::PointerButton {
        pos: Pos2::ZERO,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let mut pending_document = [true, false, true, false].map(click).to_vec();
    let times = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]
        .map(|now| pacing.pace(&context, &mut std::mem::take(&mut pending_document), now));
    assert_eq!(times, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
}
