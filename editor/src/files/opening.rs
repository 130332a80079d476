//! From one document to the next.

use super::autosave::AutosaveFolder;
use super::{BackgroundTask, Files, UNTITLED, file_name};
use crate::session::Session;
use egui::Context;
use nestwire_formats::ImportOptions;
use nestwire_graph::{Monitor, Registry, Result, Scene, Version};
use std::path::{Path, PathBuf};

/// What follows once the current document is closed.
pub enum CloseAction {
    New,
    Open(PathBuf),
    /// By its name and its text.
    Example(&'static str, &'static str),
    Recover(AutosaveFolder),
    Quit,
}

/// Where a document that has been read is from.
pub struct OpenedDocument {
    version: Version,
    name: String,
    file: Option<PathBuf>,
    warnings: Vec<String>,
    recovered_from: Option<AutosaveFolder>,
}

impl OpenedDocument {
    fn of(scene: Scene, name: &str) -> (Scene, Self) {
        let opened = Self {
            version: scene.version(),
            name: name.into(),
            file: None,
            warnings: Vec::new(),
            recovered_from: None,
        };
        (scene, opened)
    }
}

fn read_file(path: PathBuf, kinds: Registry) -> Result<(Scene, OpenedDocument)> {
    let read = nestwire_formats::open(&path, kinds, ImportOptions::default())?;
    let (scene, opened) = OpenedDocument::of(read.scene, UNTITLED);
    Ok((scene, OpenedDocument { file: Some(path), warnings: read.warnings, ..opened }))
}

fn read_autosave(folder: AutosaveFolder, kinds: Registry) -> Result<(Scene, OpenedDocument)> {
    let read = nestwire_formats::open(folder.scene_file(), kinds, ImportOptions::default())?;
    folder.recall_origin(&read.scene);
    let (scene, opened) = OpenedDocument::of(read.scene, UNTITLED);
    Ok((scene, OpenedDocument { file: folder.origin(), recovered_from: Some(folder), ..opened }))
}

impl Files {
    /// Leaves the document, after asking if it has unsaved changes.
    pub fn request_close(&mut self, context: &Context, session: &mut Session, close_action: CloseAction) {
        self.close_action = Some(close_action);
        if !self.is_unsaved(session) {
            self.close_document(context, session);
        }
    }

    pub(super) fn close_document(&mut self, context: &Context, session: &mut Session) {
        let Some(close_action) = self.close_action.take() else { return };
        let kinds = session.scene().kinds().clone();
        match close_action {
            CloseAction::Quit => self.is_quitting = true,
            CloseAction::New => self.replace_document(session, Ok(OpenedDocument::of(Scene::new(kinds), UNTITLED))),
            CloseAction::Example(name, text) => {
                let read = Scene::from_ron(text, Path::new("."), kinds);
                self.replace_document(session, read.map(|scene| OpenedDocument::of(scene, name)));
            }
            CloseAction::Open(path) => {
                let title = format!("Opening {}", file_name(&path));
                self.opening =
                    Some(BackgroundTask::start(context, title, Monitor::default(), || read_file(path, kinds)));
            }
            CloseAction::Recover(folder) => {
                let title = "Opening the recovered work".into();
                let read = || read_autosave(folder, kinds);
                self.opening = Some(BackgroundTask::start(context, title, Monitor::default(), read));
            }
        }
    }

    pub(super) fn replace_document(&mut self, session: &mut Session, read: Result<(Scene, OpenedDocument)>) {
        if let Some((scene, opened)) = self.or_fail(read) {
            session.replace(scene);
            self.pending_document = Some(opened);
        }
    }

    pub(super) fn finish_opening(&mut self, session: &mut Session, opened: OpenedDocument) {
        let OpenedDocument { version, name, file, warnings, recovered_from } = opened;
        self.name = name;
        self.path = None;
        self.saved = if recovered_from.is_some() { None } else { Some(version) };
        if let Some(file) = file {
            self.set_file(&file);
        }
        if let Some(autosaved) = recovered_from {
            self.autosave.adopt(autosaved);
        }
        session.notice = None;
        session.warn(&warnings);
    }
}
