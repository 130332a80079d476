//! The dialog that asks the user something, and holds up the rest of the window until it is answered.

use crate::theme;
use crate::widgets::help_text;
use egui::{Context, Frame, Modal, ScrollArea, Ui};

const WIDTH: f32 = 400.0;
/// A longer text scrolls, so that the buttons stay in the smallest window.
const MAX_TEXT_HEIGHT: f32 = 240.0;

/// Shows a question in this pass, and returns the answer once there is one. Call it in every pass until then.
///
/// Enter gives the first answer and Escape the last, so neither should lose work.
pub fn ask(context: &Context, title: &str, text: &str, answers: &[&'static str]) -> Option<&'static str> {
    let modal = Modal::new(egui::Id::new(title)).frame(Frame::popup(&context.global_style()).inner_margin(18));
    let clicked = modal.show(context, |ui| {
        ui.set_width(WIDTH);
        ui.heading(title);
        ui.add_space(6.0);
        let scrolled = ScrollArea::vertical().max_height(MAX_TEXT_HEIGHT).min_scrolled_height(MAX_TEXT_HEIGHT);
        scrolled.show(ui, |ui| ui.label(help_text(text)));
        ui.add_space(12.0);
        ui.horizontal(|ui| clicked_answer(ui, answers)).inner
    });
    let answer = clicked.inner.or_else(|| answer_by_key(context, answers))?;
    context.request_repaint();
    Some(answer)
}

/// Whether one was shown in the last pass, and so has the keyboard.
pub fn is_open(context: &Context) -> bool {
    context.memory(|memory| memory.top_modal_layer().is_some())
}

fn clicked_answer(ui: &mut Ui, answers: &[&'static str]) -> Option<&'static str> {
    let mut clicked = None;
    for (index, &answer) in answers.iter().enumerate() {
        let mut button = egui::Button::new(answer).min_size([84.0, 26.0].into());
        if index == 0 {
            button = button.fill(theme::ACCENT);
        }
        if ui.add(button).clicked() {
            clicked = Some(answer);
        }
    }
    clicked
}

fn answer_by_key(context: &Context, answers: &[&'static str]) -> Option<&'static str> {
    let take_key = |key| context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
    if take_key(egui::Key::Enter) {
        answers.first().copied()
    } else if take_key(egui::Key::Escape) {
        answers.last().copied()
    } else {
        None
    }
}
