use super::user::*;
use crate::Options;
use nestwire_graph::{Geometry, Kind, Mesh, Result, Run, Source, kind};
use std::time::Duration;

kind! {
    /// A point that takes its time.
    struct Slow {
        /// Where it is.
        reach: f64 = 1.0,
    }
}

impl Source for Slow {
    /// From 100 on it never ends, unless it is cancelled.
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        if self.reach >= 100.0 {
            loop {
                run.proceed()?;
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        Ok(Mesh::new(vec![[self.reach as f32, 0.0, 0.0].into()], Default::default())?.into())
    }
}

/// With an evaluation under way that never ends.
fn stuck() -> User {
    let mut kinds = nestwire_formats::kinds();
    kinds.add(Kind::source::<Slow>()).unwrap();
    let mut user = User::at(scene_of(kinds, "Slow slow Transform turn { Box crate }", |_| Ok(())), Options::default());
    user.select(&["slow"]);
    user.click("reach");
    user.frame([Event::Text("100".into())]);
    user.send_key(Modifiers::NONE, Key::Enter);
    user.wait_until(|user| user.sees("Cancel") && user.sees("Evaluating…"));
    user
}

#[test]
fn during_a_long_evaluation_the_picture_stays_and_the_document_can_be_edited() {
    let mut user = stuck();
    user.start_drag(user.centre_of("Row slow"), user.centre_of("Row turn"));
    user.button(PointerButton::Primary, false);
    assert_eq!(user.tree(), "turn { crate slow }");
    assert_eq!(user.drawn_bounds()[1].x, 1.0);
}

#[test]
fn a_long_evaluation_gives_way_to_a_newer_value() {
    let mut user = stuck();
    user.tap(user.centre_of("reach"), PointerButton::Primary);
    user.frame([]);
    user.enter("7");
    assert_eq!(user.drawn_bounds()[1].x, 7.0);
}

#[test]
fn a_cancelled_evaluation_stays_stopped_until_the_next_edit() {
    let mut user = stuck();
    user.click("Cancel");
    assert!(user.sees_text("Out of date"));
    assert_eq!(user.drawn_bounds()[1].x, 1.0);
    user.select(&["crate", "slow"]);
    user.fill("reach", "3");
    assert!(!user.sees_text("Out of date"));
    assert_eq!(user.drawn_bounds()[1].x, 3.0);
}

#[test]
fn a_command_that_waits_for_an_evaluation_can_be_cancelled_and_changes_nothing() {
    let mut user = stuck();
    user.start_drag(user.centre_of("Row slow"), user.centre_of("Row turn"));
    user.button(PointerButton::Primary, false);
    user.tap(user.centre_of("Row turn"), PointerButton::Primary);
    user.tap(user.centre_of("Apply"), PointerButton::Primary);
    user.wait_until(|user| user.sees("Apply turn…"));
    user.click("Cancel");
    assert_eq!(user.tree(), "turn { crate slow }");
    assert_eq!(user.scene().undo_name(), Some("Nest slow"));
}

#[test]
fn the_picture_follows_a_drag_before_it_ends() {
    let mut user = User::with("Box crate");
    user.select(&["crate"]);
    let start = user.centre_of("size x");
    user.start_drag(start, start + vec2(100.0, 0.0));
    user.wait_until(|user| user.drawn_bounds()[1].x == 1.0);
    user.point_at(start + vec2(200.0, 0.0));
    user.wait_until(|user| user.drawn_bounds()[1].x == 1.5);
}

#[test]
fn without_live_evaluation_a_button_evaluates_the_selection_or_everything() {
    let mut user = User::with("Box wide Box tall");
    user.click("Live");
    for (id, label) in [("wide", "size x"), ("tall", "size y")] {
        user.select(&[id]);
        user.fill(label, "4");
    }
    assert!(user.sees_text("Out of date"));
    assert_eq!(user.drawn_bounds()[1], DVec3::splat(0.5));
    user.click("Evaluate");
    assert!(user.sees_text("Out of date"));
    assert_eq!(user.drawn_bounds()[1], dvec3(0.5, 2.0, 0.5));
    user.click("Evaluate All");
    assert!(!user.sees_text("Out of date"));
    user.fill("size z", "2");
    user.press_with(Modifiers::ALT, Key::A);
    user.click("Evaluate");
    assert!(!user.sees_text("Out of date"));
    assert_eq!(user.drawn_bounds()[1], dvec3(2.0, 2.0, 1.0));
}

#[test]
fn an_idle_editor_does_not_repaint() {
    let mut user = User::with("Transform turn { Box crate }");
    user.select(&["turn"]);
    for label in ["Picture", "Node crate", "turn.object", "Row crate"] {
        user.point_at(user.centre_of(label));
        for _ in 0..4 {
            user.settle();
        }
        assert_eq!(
            user.harness.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay,
            Duration::MAX,
            "{label}"
        );
    }
}

#[test]
fn a_panic_on_the_worker_loses_nothing_and_blocks_nothing() {
    let mut user = User::with("Box crate");
    let faulty =
        crate::session::Command::new::<()>("Faulty", |edit| edit.remove("crate").map(|()| panic!("on purpose")));
    user.editor_mut().session.issue(faulty.heavy());
    user.settle();
    assert!(user.sees_text("internal error"));
    user.click("OK");
    user.select(&["crate"]);
    user.fill("size x", "3");
    assert_eq!(user.drawn_bounds()[1].x, 1.5);
}
