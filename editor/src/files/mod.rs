//! The document's file: opening, saving, and never leaving it with work unsaved.

mod autosave;
mod chore;
mod opening;
mod output;
mod picker;
mod prompts;
mod settings;

pub use opening::Departure;
pub use output::Standpoint;
pub use picker::Purpose;
pub use settings::Settings;

use crate::session::{Session, commands};
use autosave::{Autosave, AutosaveFolder};
use chore::Chore;
use egui::{Context, ViewportCommand};
use nestwire_graph::{Error, ErrorKind, Result, Scene, Version};
use nestwire_nodes::{ImportOptions, RenderOptions, extension};
use opening::Arrival;
use picker::Picker;
use std::path::{Path, PathBuf};

const UNTITLED: &str = "untitled";

#[derive(Default)]
pub struct Files {
    pub name: String,
    pub recent: Vec<PathBuf>,
    pub standpoint: Option<Standpoint>,
    /// Of the GIF that is being rendered, and how many it has.
    pub frames_done: std::sync::Arc<egui::mutex::Mutex<(u64, u64)>>,
    pub writing: Option<Chore<output::Written>>,

    /// Where Save writes. A model that was opened has none.
    path: Option<PathBuf>,
    saved: Option<Version>,
    data_folder: Option<PathBuf>,
    autosave: Autosave,
    abandoned: Option<AutosaveFolder>,
    picker: Option<Picker>,
    /// Waits for the answer to whether to save first.
    departure: Option<Departure>,
    opening: Option<Chore<(Scene, Arrival)>>,
    /// Waits for its scene to take the place of the last, behind the commands that were still running.
    arriving: Option<Arrival>,
    /// Waits for those commands too.
    saving: Option<PathBuf>,
    /// Waits for the answer to whether to replace that file.
    replacing: Option<(Purpose, PathBuf)>,
    failure: Option<String>,
    rendered: Option<egui::TextureHandle>,
    import: ImportOptions,
    render: RenderOptions,
    is_quitting: bool,
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Files {
    pub fn new(file: Option<&Path>, scene: &Scene, data_folder: Option<PathBuf>, recent: Vec<PathBuf>) -> Self {
        let autosaves = data_folder.as_ref().map(|folder| folder.join("autosave"));
        let abandoned = autosaves.as_deref().and_then(AutosaveFolder::abandoned);
        let (name, saved, autosave) = (UNTITLED.into(), Some(scene.version()), Autosave::new(autosaves));
        let mut files = Self { name, recent, saved, data_folder, autosave, abandoned, ..Self::default() };
        if let Some(file) = file {
            files.belong_to(file);
        }
        files
    }

    pub fn is_unsaved(&self, session: &Session) -> bool {
        session.has_pending() || self.saved != Some(session.scene().version())
    }

    pub fn is_busy(&self) -> bool {
        self.opening.is_some()
            || self.arriving.is_some()
            || self.saving.is_some()
            || self.writing.is_some()
            || self.autosave.is_writing()
    }

    pub fn remember(&self, change: impl FnOnce(&mut Settings)) {
        // Losing a list of recent files is no reason to interrupt anyone.
        if let Some(folder) = &self.data_folder {
            Settings::update(folder, change).ok();
        }
    }

    fn belong_to(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
        settings::put_first(&mut self.recent, &file);
        self.remember(|settings| settings::put_first(&mut settings.recent, &file));
        (self.name, self.path) = (file_name(&file), (extension(&file) == "ron").then_some(file));
    }

    fn or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        let fail = |error: &Error| self.failure = (error.kind() != ErrorKind::Cancelled).then(|| error.to_string());
        result.inspect_err(fail).ok()
    }

    pub fn save(&mut self) {
        self.saving.clone_from(&self.path);
        if self.path.is_none() {
            self.pick(Purpose::SaveAs);
        }
    }

    fn save_now(&mut self, context: &Context, session: &mut Session, path: &Path) {
        if self.or_fail(session.scene().save(path)).is_none() {
            self.departure = None;
            return;
        }
        self.saved = Some(session.scene().version());
        self.belong_to(path);
        session.say(format!("Saved {}", path.display()));
        self.depart(context, session);
    }

    fn use_path(&mut self, context: &Context, session: &mut Session, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Open => self.leave_for(context, session, Departure::Open(path)),
            Purpose::Import => session.issue(commands::import(path, self.import)),
            Purpose::Export => self.export(context, session, path),
            Purpose::Render => self.render(context, session, path),
            Purpose::Image(node, input) => session.issue(commands::use_image(path, Some((node, input)))),
            Purpose::Link(node, input, _) => session.issue(commands::link(path, node, input)),
            Purpose::SaveAs => self.saving = Some(path),
        }
    }

    /// A scene that is dropped on the window is opened, a model imported, and an image becomes a Texture.
    pub fn take_dropped(&mut self, context: &Context, session: &mut Session, path: PathBuf) {
        match &*extension(&path) {
            "ron" => self.use_path(context, session, Purpose::Open, path),
            ending if picker::IMAGES.contains(&ending) => session.issue(commands::use_image(path, None)),
            _ => session.issue(commands::import(path, ImportOptions::default())),
        }
    }

    pub fn keep_up(&mut self, context: &Context, session: &mut Session) {
        if let Some((scene, _)) = session.displaced.take().filter(|(_, version)| self.saved != Some(*version)) {
            match self.autosave.set_aside(&scene, self.path.as_deref()) {
                Ok(()) => session.warn(&[format!(
                    "A script has closed {}. The next editor to start offers your unsaved changes.",
                    self.name
                )]),
                Err(error) => session.complain(&error.at("cannot autosave")),
            }
        }
        if let Some(refusal) = session.refusal.take() {
            self.failure = Some(refusal.to_string());
        }
        if let Some((file, version)) = session.remote_file.take() {
            self.saved = Some(version);
            self.belong_to(&file);
        }
        if let Some(read) = Chore::finish(&mut self.opening) {
            self.arrive(session, read);
            context.request_repaint();
        }
        if let Some(arrival) = self.arriving.take_if(|_| !session.has_pending()) {
            self.settle_in(session, arrival);
        }
        if let Some(path) = self.saving.take_if(|_| !session.has_pending()) {
            self.save_now(context, session, &path);
        }
        if let Some(written) = Chore::finish(&mut self.writing).and_then(|written| self.or_fail(written)) {
            self.announce(context, session, written);
        }
        self.guard_the_exit(context, session);
        if !self.is_unsaved(session) || self.is_quitting {
            self.autosave.clear();
        } else if let Err(error) = self.autosave.keep_up(context, session.scene(), self.path.as_deref()) {
            session.complain(&error.at("cannot autosave"));
        }
    }

    /// The window closes once the user has answered for unsaved work, and an export has ended.
    fn guard_the_exit(&mut self, context: &Context, session: &Session) {
        let is_asked_to = context.input(|input| input.viewport().close_requested());
        if is_asked_to && !self.is_quitting && self.is_unsaved(session) {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            (self.departure, self.picker) = (Some(Departure::Quit), None);
        } else if is_asked_to && self.writing.is_some() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.is_quitting = true;
        } else if self.is_quitting && self.writing.is_none() && !is_asked_to {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
