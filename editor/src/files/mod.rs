//! The document's file: opening, saving, and never leaving it with work unsaved.

mod autosave;
mod background_task;
mod opening;
mod output;
mod picker;
mod prompts;
mod settings;

pub use opening::CloseAction;
pub use output::RenderCamera;

pub use settings::Settings;

use crate::action::FilePurpose;
use crate::session::{Session, commands};
use autosave::{Autosave, AutosaveFolder};
use background_task::BackgroundTask;
use egui::{Context, ViewportCommand};
use nestwire_formats::{ImportOptions, extension};
use nestwire_graph::{ErrorKind, Result, Scene, Version};
use nestwire_render::RenderOptions;
use opening::OpenedDocument;
use picker::FilePicker;
use std::path::{Path, PathBuf};

const UNTITLED: &str = "untitled";

#[derive(Default)]
pub struct Files {
    pub name: String,
    pub recent: Vec<PathBuf>,
    pub render_camera: Option<RenderCamera>,
    /// Of the GIF that is being rendered, and how many it has.
    pub frames_done: std::sync::Arc<egui::mutex::Mutex<(u64, u64)>>,
    pub writing: Option<BackgroundTask<output::Written>>,

    /// Where Save writes. A model that was opened has none.
    path: Option<PathBuf>,
    saved: Option<Version>,
    data_folder: Option<PathBuf>,
    autosave: Autosave,
    abandoned: Option<AutosaveFolder>,
    picker: Option<FilePicker>,
    /// Waits for the answer to whether to save first.
    close_action: Option<CloseAction>,
    opening: Option<BackgroundTask<(Scene, OpenedDocument)>>,
    /// Waits for its scene to take the place of the last, behind the commands that were still running.
    pending_document: Option<OpenedDocument>,
    /// Waits for those commands too.
    saving: Option<PathBuf>,
    /// Waits for the answer to whether to replace that file.
    replacing: Option<(FilePurpose, PathBuf)>,
    /// Waits for the answer to whether to save over what another program has changed.
    overwriting: Option<PathBuf>,
    failure: Option<String>,
    rendered: Option<egui::TextureHandle>,
    import: ImportOptions,
    export: nestwire_formats::ExportOptions,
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
        let name = UNTITLED.into();
        let saved = Some(scene.version());
        let autosave = Autosave::new(autosaves);
        let mut files = Self { name, recent, saved, data_folder, autosave, abandoned, ..Self::default() };
        if let Some(file) = file {
            files.set_file(file);
        }
        files
    }

    pub fn is_unsaved(&self, session: &Session) -> bool {
        session.has_pending() || self.saved != Some(session.scene().version())
    }

    pub fn is_busy(&self) -> bool {
        self.opening.is_some()
            || self.pending_document.is_some()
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

    fn set_file(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
        settings::put_first(&mut self.recent, &file);
        self.remember(|settings| settings::put_first(&mut settings.recent, &file));
        self.name = file_name(&file);
        self.path = if extension(&file) == "ron" { Some(file) } else { None };
    }

    /// Shows an error in a dialog, unless the user has cancelled.
    fn or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(error) if error.kind() == ErrorKind::Cancelled => self.failure = None,
            Err(error) => self.failure = Some(error.to_string()),
        }
        None
    }

    pub fn autosave_now(&mut self) {
        self.autosave.hurry();
    }

    /// Leaves unsaved work for the next editor, so that this one may close without asking. Returns where it is.
    pub fn rescue(&mut self, session: &Session) -> Option<Result<PathBuf>> {
        let is_unsaved = self.saved.replace(session.scene().version()) != Some(session.scene().version());
        let is_wanted = is_unsaved && !self.is_quitting;
        self.is_quitting = true;
        is_wanted.then(|| self.autosave.set_aside(session.scene(), self.path.as_deref()))
    }

    pub fn save(&mut self) {
        self.saving.clone_from(&self.path);
        if self.path.is_none() {
            self.pick(FilePurpose::SaveAs);
        }
    }

    fn save_or_ask(&mut self, context: &Context, session: &mut Session, path: PathBuf) {
        if session.scene().is_changed_elsewhere(&path) {
            self.overwriting = Some(path);
            context.request_repaint();
        } else {
            self.save_now(context, session, &path);
        }
    }

    fn save_now(&mut self, context: &Context, session: &mut Session, path: &Path) {
        if self.or_fail(session.scene().save(path)).is_none() {
            self.close_action = None;
            return;
        }
        self.saved = Some(session.scene().version());
        self.set_file(path);
        session.inform(format!("Saved {}", path.display()));
        self.close_document(context, session);
    }

    fn use_path(&mut self, context: &Context, session: &mut Session, purpose: FilePurpose, path: PathBuf) {
        match purpose {
            FilePurpose::Open => self.request_close(context, session, CloseAction::Open(path)),
            FilePurpose::Import => session.issue(commands::import(path, self.import)),
            FilePurpose::Export => self.export(context, session, path),
            FilePurpose::Render => self.render(context, session, path),
            FilePurpose::Image(node, input) => session.issue(commands::use_image(path, Some((node, input)))),
            FilePurpose::LinkScene(node, input)
            | FilePurpose::LinkModel(node, input)
            | FilePurpose::LinkTable(node, input)
            | FilePurpose::Font(node, input) => session.issue(commands::link(path, node, input)),
            FilePurpose::SaveAs => self.saving = Some(path),
        }
    }

    /// A scene that is dropped on the window is opened, a model imported, and an image becomes a Texture.
    pub fn take_dropped(&mut self, context: &Context, session: &mut Session, path: PathBuf) {
        match &*extension(&path) {
            "ron" => self.use_path(context, session, FilePurpose::Open, path),
            ending if picker::IMAGES.contains(&ending) => session.issue(commands::use_image(path, None)),
            _ => session.issue(commands::import(path, ImportOptions::default())),
        }
    }

    pub fn update(&mut self, context: &Context, session: &mut Session) {
        self.follow_remote_clients(session);
        if let Some(refusal) = session.refusal.take() {
            self.failure = Some(refusal.to_string());
        }
        self.finish_tasks(context, session);
        self.guard_exit(context, session);
        if !self.is_unsaved(session) || self.is_quitting {
            self.autosave.clear();
        } else if let Err(error) = self.autosave.update(context, session.scene(), self.path.as_deref()) {
            session.show_error(&error.at("cannot autosave"));
        }
    }

    /// A client may have opened or saved a file. Unsaved work that it has closed is kept as an autosave.
    fn follow_remote_clients(&mut self, session: &mut Session) {
        if let Some((scene, version)) = session.displaced.take()
            && self.saved != Some(version)
        {
            let name = &self.name;
            let warning = format!("A script has closed {name}. The next editor to start offers your unsaved changes.");
            match self.autosave.set_aside(&scene, self.path.as_deref()) {
                Ok(_) => session.warn(&[warning]),
                Err(error) => session.show_error(&error.at("cannot autosave")),
            }
        }
        if let Some((file, version)) = session.remote_file.take() {
            self.saved = Some(version);
            // The question was about another document, or has been settled.
            self.overwriting = None;
            self.set_file(&file);
        }
    }

    /// Goes on with whatever waited for a background task, or for the user's last commands.
    fn finish_tasks(&mut self, context: &Context, session: &mut Session) {
        if let Some(read) = BackgroundTask::finish(&mut self.opening) {
            self.replace_document(session, read);
            context.request_repaint();
        }
        if !session.has_pending() {
            if let Some(opened) = self.pending_document.take() {
                self.finish_opening(session, opened);
            }
            if let Some(path) = self.saving.take() {
                self.save_or_ask(context, session, path);
            }
        }
        if let Some(written) = BackgroundTask::finish(&mut self.writing).and_then(|written| self.or_fail(written)) {
            self.announce(context, session, written);
        }
    }

    /// The window closes once the user has answered for unsaved work, and an export has ended.
    fn guard_exit(&mut self, context: &Context, session: &Session) {
        let is_asked_to = context.input(|input| input.viewport().close_requested());
        if is_asked_to && !self.is_quitting && self.is_unsaved(session) {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.close_action = Some(CloseAction::Quit);
            self.picker = None;
        } else if is_asked_to && self.writing.is_some() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.is_quitting = true;
        } else if self.is_quitting && self.writing.is_none() && !is_asked_to {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
