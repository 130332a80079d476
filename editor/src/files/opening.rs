//! From one document to the next.

use super::autosave::AutosaveFolder;
use super::{Chore, Files, UNTITLED, file_name};
use crate::session::Session;
use egui::Context;
use nestwire_graph::{Monitor, Result, Scene, Version};
use nestwire_nodes::ImportOptions;
use std::path::{Path, PathBuf};

/// A way to leave the current document.
pub enum Departure {
    New,
    Open(PathBuf),
    /// By its name and its text.
    Example(&'static str, &'static str),
    Recover(AutosaveFolder),
    Quit,
}

/// Where a document that has been read is from.
pub struct Arrival {
    version: Version,
    name: String,
    file: Option<PathBuf>,
    warnings: Vec<String>,
    recovered_from: Option<AutosaveFolder>,
}

type Reader = Box<dyn FnOnce() -> Result<(Scene, Arrival)> + Send>;

impl Arrival {
    fn of(scene: Scene, name: &str) -> (Scene, Self) {
        let arrival = Self {
            version: scene.version(),
            name: name.into(),
            file: None,
            warnings: Vec::new(),
            recovered_from: None,
        };
        (scene, arrival)
    }
}

impl Files {
    /// Leaves the document, after asking if it has unsaved changes.
    pub fn leave_for(&mut self, context: &Context, session: &mut Session, departure: Departure) {
        self.departure = Some(departure);
        if !self.is_unsaved(session) {
            self.depart(context, session);
        }
    }

    pub(super) fn depart(&mut self, context: &Context, session: &mut Session) {
        let (kinds, options) = (session.scene().kinds().clone(), ImportOptions::default());
        let (title, read): (_, Reader) = match self.departure.take() {
            None => return,
            Some(Departure::Quit) => {
                self.is_quitting = true;
                return;
            }
            Some(Departure::New) => return self.arrive(session, Ok(Arrival::of(Scene::new(kinds), UNTITLED))),
            Some(Departure::Example(name, text)) => {
                return self.arrive(
                    session,
                    Scene::from_ron(text, Path::new("."), kinds).map(|scene| Arrival::of(scene, name)),
                );
            }
            Some(Departure::Open(path)) => (
                file_name(&path),
                Box::new(move || {
                    let opened = nestwire_nodes::open(&path, kinds, options)?;
                    let (scene, arrival) = Arrival::of(opened.scene, UNTITLED);
                    Ok((scene, Arrival { file: Some(path), warnings: opened.warnings, ..arrival }))
                }),
            ),
            Some(Departure::Recover(autosaved)) => (
                "the recovered work".into(),
                Box::new(move || {
                    let (scene, arrival) =
                        Arrival::of(nestwire_nodes::open(autosaved.scene_file(), kinds, options)?.scene, UNTITLED);
                    Ok((scene, Arrival { file: autosaved.origin(), recovered_from: Some(autosaved), ..arrival }))
                }),
            ),
        };
        self.opening = Some(Chore::start(context, format!("Opening {title}"), Monitor::default(), read));
    }

    pub(super) fn arrive(&mut self, session: &mut Session, read: Result<(Scene, Arrival)>) {
        if let Some((scene, arrival)) = self.or_fail(read) {
            session.replace(scene);
            self.arriving = Some(arrival);
        }
    }

    pub(super) fn settle_in(&mut self, session: &mut Session, arrival: Arrival) {
        let Arrival { version, name, file, warnings, recovered_from } = arrival;
        (self.name, self.path, self.saved) = (name, None, recovered_from.is_none().then_some(version));
        if let Some(file) = file {
            self.belong_to(&file);
        }
        if let Some(autosaved) = recovered_from {
            self.autosave.adopt(autosaved);
        }
        session.notice = None;
        session.warn(&warnings);
    }
}
