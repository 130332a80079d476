//! The questions and messages that come with files.

use super::{AutosaveFolder, CloseAction, FilePicker, Files, file_name};
use crate::action::FilePurpose;
use crate::question::ask;
use crate::session::Session;
use crate::widgets::is_escape_pressed;
use egui::Context;
use std::path::{Path, PathBuf};

impl Files {
    /// Shows the most urgent dialog, if any is due.
    pub fn show(&mut self, context: &Context, session: &mut Session) {
        if let Some(failure) = &self.failure {
            if ask(context, "That did not work", failure, &["OK"]).is_some() {
                self.failure = None;
            }
        } else if let Some(picker) = self.picker.take() {
            self.show_picker(context, session, picker);
        } else if let Some((purpose, path)) = self.replacing.take() {
            self.ask_to_replace(context, session, purpose, path);
        } else if let Some(path) = self.overwriting.take() {
            self.ask_to_overwrite(context, session, path);
        } else if self.is_waiting() && (session.has_pending() || self.writing.is_some()) {
            self.show_waiting(context, session);
        } else if self.close_action.is_some() {
            self.ask_to_save(context, session);
        } else if let Some(opening) = &self.opening {
            let text = "The current scene stays until this one has been read.";
            if ask(context, &opening.title, text, &["Cancel"]).is_some() {
                self.opening = None;
            }
        } else if let Some(autosaved) = self.abandoned.take() {
            self.ask_to_recover(context, session, autosaved);
        }
        self.show_rendered(context);
    }

    fn show_picker(&mut self, context: &Context, session: &mut Session, mut picker: FilePicker) {
        let was_open = picker.is_open(context);
        let typed = picker.show(context, &mut self.import, &mut self.export, &mut self.render);
        if typed.is_none() && was_open && picker.is_open(context) {
            self.picker = Some(picker);
            return;
        }
        context.request_repaint();
        let Some(typed) = typed else {
            self.close_action = None;
            return;
        };
        let path = picker.complete(&typed);
        // The dialog has asked about the name as it was typed, but not about this one.
        if path != typed && path.exists() {
            self.replacing = Some((picker.purpose, path));
        } else {
            self.use_path(context, session, picker.purpose, path);
        }
    }

    fn ask_to_replace(&mut self, context: &Context, session: &mut Session, purpose: FilePurpose, path: PathBuf) {
        let text = format!("{} already exists.", path.display());
        match ask(context, "Replace the file?", &text, &["Replace", "Cancel"]) {
            Some("Replace") => self.use_path(context, session, purpose, path),
            Some(_) => self.close_action = None,
            None => self.replacing = Some((purpose, path)),
        }
    }

    fn ask_to_overwrite(&mut self, context: &Context, session: &mut Session, path: PathBuf) {
        let name = file_name(&path);
        let text = format!(
            "Another program has changed “{name}” since you opened or saved it. If you overwrite it, those changes are lost."
        );
        match ask(context, "The file has changed", &text, &["Save As…", "Overwrite", "Cancel"]) {
            Some("Save As…") => self.pick(FilePurpose::SaveAs),
            Some("Overwrite") => self.save_now(context, session, &path),
            Some(_) => self.close_action = None,
            None => self.overwriting = Some(path),
        }
    }

    fn show_waiting(&self, context: &Context, session: &Session) {
        let work = match (&session.activity, &self.writing) {
            (Some(activity), _) => &activity.title,
            (None, Some(task)) => &task.title,
            (None, None) => "the last edit",
        };
        if ask(context, "One moment", &format!("Waiting for: {work}"), &["Cancel It"]).is_none() {
            return;
        }
        session.cancel();
        if self.is_quitting
            && let Some(task) = &self.writing
        {
            task.monitor.cancel();
        }
    }

    fn ask_to_save(&mut self, context: &Context, session: &mut Session) {
        let text = format!("The changes to “{}” are lost unless you save them.", self.name);
        match ask(context, "Save your changes?", &text, &["Save", "Don't Save", "Cancel"]) {
            Some("Save") => self.save(),
            Some("Don't Save") => self.close_document(context, session),
            Some(_) => self.close_action = None,
            None => {}
        }
    }

    fn ask_to_recover(&mut self, context: &Context, session: &mut Session, autosaved: AutosaveFolder) {
        let name = autosaved.origin().map_or("a new scene".into(), |path| path.display().to_string());
        let text = format!("Nestwire stopped before the changes to {name} were saved. It has kept a copy of them.");
        match ask(context, "Recover your work?", &text, &["Recover", "Discard", "Ask Next Time"]) {
            Some("Recover") => self.request_close(context, session, CloseAction::Recover(autosaved)),
            Some("Discard") => autosaved.remove(),
            Some(_) => {}
            None => self.abandoned = Some(autosaved),
        }
    }

    pub fn pick(&mut self, purpose: FilePurpose) {
        let folder = self.path.as_ref().or(self.recent.first()).and_then(|path| path.parent());
        let stem = Path::new(&self.name).with_extension("");
        self.picker = Some(FilePicker::new(purpose, folder, &stem.to_string_lossy()));
    }

    fn is_waiting(&self) -> bool {
        self.pending_document.is_some() || self.saving.is_some() || self.is_quitting
    }

    /// Whether a dialog has the keyboard.
    pub fn is_asking(&self) -> bool {
        self.is_waiting()
            || self.replacing.is_some()
            || self.overwriting.is_some()
            || self.failure.is_some()
            || self.picker.is_some()
            || self.close_action.is_some()
            || self.opening.is_some()
            || self.abandoned.is_some()
    }

    fn show_rendered(&mut self, context: &Context) {
        let Some(image) = &self.rendered else { return };
        let mut is_open = !is_escape_pressed(context);
        let area = context.content_rect();
        let window =
            egui::Window::new(image.name()).id(egui::Id::new("rendered")).open(&mut is_open).collapsible(false);
        window.pivot(egui::Align2::CENTER_CENTER).default_pos(area.center()).auto_sized().show(context, |ui| {
            ui.add(egui::Image::new(image).max_size(area.size() * 0.75));
        });
        if !is_open {
            self.rendered = None;
        }
    }
}
