//! The questions and messages that come with files.

use super::{Departure, Files, Purpose};
use crate::session::Session;
use crate::theme;
use egui::{Context, Modal, Ui};

impl Files {
    pub fn show(&mut self, context: &Context, session: &mut Session) {
        if let Some(failure) = &self.failure {
            if ask(context, "That did not work", failure, &["OK"]).is_some() {
                self.failure = None;
            }
        } else if let Some(picker) = &mut self.picker {
            let is_open = picker.is_open(context);
            let path =
                picker.show(context, &mut self.import, &mut self.render).map(|typed| (picker.complete(&typed), typed));
            if path.is_some() || !is_open || !picker.is_open(context) {
                let purpose = picker.purpose.clone();
                self.picker = None;
                context.request_repaint();
                match path {
                    // The dialog has asked about the name as it was typed, but not about this one.
                    Some((path, typed)) if path != typed && path.exists() => self.replacing = Some((purpose, path)),
                    Some((path, _)) => self.use_path(context, session, purpose, path),
                    None => self.departure = None,
                }
            }
        } else if let Some((purpose, path)) = self.replacing.take() {
            match ask(
                context,
                "Replace the file?",
                &format!("{} already exists.", path.display()),
                &["Replace", "Cancel"],
            ) {
                Some("Replace") => self.use_path(context, session, purpose, path),
                Some(_) => self.departure = None,
                None => self.replacing = Some((purpose, path)),
            }
        } else if self.is_waiting() && (session.has_pending() || self.writing.is_some()) {
            let work = session
                .activity
                .as_ref()
                .map(|activity| &activity.title)
                .or(self.writing.as_ref().map(|chore| &chore.title));
            if ask(
                context,
                "One moment",
                &format!("Waiting for: {}", work.map_or("the last edit", |title| title)),
                &["Cancel It"],
            )
            .is_some()
            {
                session.cancel();
                self.writing.iter().filter(|_| self.is_quitting).for_each(|chore| chore.monitor.cancel());
            }
        } else if self.departure.is_some() {
            let text = format!("The changes to “{}” are lost unless you save them.", self.name);
            match ask(context, "Save your changes?", &text, &["Save", "Don't Save", "Cancel"]) {
                Some("Save") => self.save(),
                Some("Don't Save") => self.depart(context, session),
                Some(_) => self.departure = None,
                None => {}
            }
        } else if let Some(opening) = &self.opening {
            if ask(context, &opening.title, "The current scene stays until this one has been read.", &["Cancel"])
                .is_some()
            {
                self.opening = None;
            }
        } else if let Some(autosaved) = &self.abandoned {
            let name = autosaved.origin().map_or("a new scene".into(), |path| path.display().to_string());
            let text = format!("Nestwire stopped before the changes to {name} were saved. It has kept a copy of them.");
            let answer = ask(context, "Recover your work?", &text, &["Recover", "Discard", "Ask Next Time"]);
            match answer.and_then(|answer| Some((answer, self.abandoned.take()?))) {
                Some(("Recover", autosaved)) => self.leave_for(context, session, Departure::Recover(autosaved)),
                Some(("Discard", autosaved)) => autosaved.remove(),
                _ => {}
            }
        }
        self.show_rendered(context);
    }

    pub fn pick(&mut self, purpose: Purpose) {
        let folder = self.path.as_ref().or(self.recent.first()).and_then(|path| path.parent());
        let here = self.path.is_none() && self.recent.is_empty();
        let stem = std::path::Path::new(&self.name).with_extension("");
        self.picker = Some(super::Picker::new(purpose, folder.filter(|_| !here), &stem.to_string_lossy()));
    }

    fn is_waiting(&self) -> bool {
        self.arriving.is_some() || self.saving.is_some() || self.is_quitting
    }

    /// Whether a dialog has the keyboard.
    pub fn is_asking(&self) -> bool {
        self.is_waiting()
            || self.replacing.is_some()
            || self.failure.is_some()
            || self.picker.is_some()
            || self.departure.is_some()
            || self.opening.is_some()
            || self.abandoned.is_some()
    }

    fn show_rendered(&mut self, context: &Context) {
        let Some(picture) = &self.rendered else { return };
        let (mut is_open, area) =
            (!context.input(|input| input.key_pressed(egui::Key::Escape)), context.content_rect());
        let window =
            egui::Window::new(picture.name()).id(egui::Id::new("rendered")).open(&mut is_open).collapsible(false);
        window.pivot(egui::Align2::CENTER_CENTER).default_pos(area.center()).auto_sized().show(context, |ui| {
            ui.add(egui::Image::new(picture).max_size(area.size() * 0.75));
        });
        self.rendered.take_if(|_| !is_open);
    }
}

/// The answer, once there is one. Enter gives the first, and Escape the last.
fn ask(context: &Context, title: &str, text: &str, answers: &[&'static str]) -> Option<&'static str> {
    let buttons = |ui: &mut Ui| {
        let mut chosen = None;
        for (index, &answer) in answers.iter().enumerate() {
            let button = egui::Button::new(answer).min_size([84.0, 26.0].into());
            chosen = ui
                .add(if index == 0 { button.fill(theme::ACCENT) } else { button })
                .clicked()
                .then_some(answer)
                .or(chosen);
        }
        chosen
    };
    let modal = Modal::new(egui::Id::new(title)).frame(egui::Frame::popup(&context.global_style()).inner_margin(18));
    let clicked = modal.show(context, |ui| {
        ui.set_width(400.0);
        ui.heading(title);
        ui.add_space(6.0);
        ui.label(text);
        ui.add_space(12.0);
        ui.horizontal(buttons).inner
    });
    let pressed = |key| context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
    let typed = || {
        if pressed(egui::Key::Enter) { answers.first() } else { answers.last().filter(|_| pressed(egui::Key::Escape)) }
    };
    clicked.inner.or_else(|| typed().copied()).inspect(|_| context.request_repaint())
}
