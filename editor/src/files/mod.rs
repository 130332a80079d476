//! The document's file: opening, saving, and never leaving it with work unsaved.

mod autosave;
mod chore;
mod output;
mod picker;
mod prompts;
mod settings;

pub use output::Standpoint;
pub use picker::Purpose;
pub use settings::Settings;

use crate::session::{Command, Order, Session, commands};
use autosave::{Autosave, Shelter};
use chore::Chore;
use egui::{Context, ViewportCommand};
use nestwire_graph::{Error, ErrorKind, Image, Monitor, Result, Scene, Version};
use nestwire_nodes::{ImportOptions, RenderOptions, extension};
use picker::Picker;
use std::path::{Path, PathBuf};

const UNTITLED: &str = "untitled";

/// A way to leave the current document.
pub enum Departure {
    New,
    Open(PathBuf),
    /// By its name and its text.
    Example(&'static str, &'static str),
    Recover(Shelter),
    Quit,
}

/// A document that has been read.
struct Arrival {
    scene: Scene,
    name: String,
    file: Option<PathBuf>,
    warnings: Vec<String>,
    recovered_from: Option<Shelter>,
}

#[derive(Default)]
pub struct Files {
    pub name: String,
    pub recent: Vec<PathBuf>,
    pub standpoint: Option<Standpoint>,
    pub writing: Option<Chore<output::Written>>,
    /// Set when another document has taken the place of the last.
    pub has_arrived: bool,

    /// Where Save writes. A model that was opened has none.
    path: Option<PathBuf>,
    saved: Option<Version>,
    data_folder: Option<PathBuf>,
    autosave: Autosave,
    abandoned: Option<Shelter>,
    picker: Option<Picker>,
    /// Waits for the answer to whether to save first.
    departure: Option<Departure>,
    opening: Option<Chore<Arrival>>,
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
        let shelters = data_folder.as_ref().map(|folder| folder.join("autosave"));
        let abandoned = shelters.as_deref().and_then(Shelter::abandoned);
        let (name, saved, autosave) = (UNTITLED.into(), Some(scene.version()), Autosave::new(shelters));
        let mut files = Self { name, recent, saved, data_folder, autosave, abandoned, ..Self::default() };
        file.into_iter().for_each(|file| files.belong_to(file));
        files
    }

    pub fn is_unsaved(&self, scene: &Scene) -> bool {
        self.saved != Some(scene.version())
    }

    pub fn is_busy(&self) -> bool {
        self.opening.is_some() || self.writing.is_some() || self.autosave.is_writing()
    }

    pub fn remember(&self, change: impl FnOnce(&mut Settings)) {
        // Losing a list of recent files is no reason to interrupt anyone.
        self.data_folder.as_ref().map(|folder| Settings::update(folder, change));
    }

    fn belong_to(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
        settings::put_first(&mut self.recent, &file);
        self.remember(|settings| settings::put_first(&mut settings.recent, &file));
        (self.name, self.path) = (file_name(&file), (extension(&file) == "ron").then_some(file));
    }

    /// Leaves the document, after asking if it has unsaved changes.
    pub fn leave_for(&mut self, context: &Context, session: &mut Session, departure: Departure) {
        self.departure = Some(departure);
        if !self.is_unsaved(session.scene()) {
            self.depart(context, session);
        }
    }

    fn depart(&mut self, context: &Context, session: &mut Session) {
        let (kinds, options) = (session.scene().kinds().clone(), ImportOptions::default());
        let arrival = |scene, name: &str| Arrival {
            scene,
            name: name.into(),
            file: None,
            warnings: Vec::new(),
            recovered_from: None,
        };
        let (title, read): (_, Box<dyn FnOnce() -> Result<Arrival> + Send>) = match self.departure.take() {
            None => return,
            Some(Departure::Quit) => {
                self.is_quitting = true;
                return context.send_viewport_cmd(ViewportCommand::Close);
            }
            Some(Departure::New) => return self.arrive(session, Ok(arrival(Scene::new(kinds), UNTITLED))),
            Some(Departure::Example(name, text)) => {
                return self
                    .arrive(session, Scene::from_ron(text, Path::new("."), kinds).map(|scene| arrival(scene, name)));
            }
            Some(Departure::Open(path)) => (
                file_name(&path),
                Box::new(move || {
                    let opened = nestwire_nodes::open(&path, kinds, options)?;
                    Ok(Arrival { file: Some(path), warnings: opened.warnings, ..arrival(opened.scene, UNTITLED) })
                }),
            ),
            Some(Departure::Recover(shelter)) => (
                "the recovered work".into(),
                Box::new(move || {
                    let scene = nestwire_nodes::open(shelter.scene_file(), kinds, options)?.scene;
                    Ok(Arrival { file: shelter.origin(), recovered_from: Some(shelter), ..arrival(scene, UNTITLED) })
                }),
            ),
        };
        self.opening = Some(Chore::start(context, format!("Opening {title}"), Monitor::default(), read));
    }

    fn arrive(&mut self, session: &mut Session, arrival: Result<Arrival>) {
        let Some(Arrival { scene, name, file, warnings, recovered_from }) = self.or_fail(arrival) else { return };
        (self.name, self.path, self.has_arrived) = (name, None, true);
        self.saved = recovered_from.is_none().then(|| scene.version());
        file.into_iter().for_each(|file| self.belong_to(&file));
        recovered_from.into_iter().for_each(|shelter| self.autosave.adopt(shelter));
        session.order(Order::Replace(Box::new(scene)));
        session.notice = None;
        session.warn(&warnings);
    }

    fn or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        let fail = |error: &Error| self.failure = (error.kind() != ErrorKind::Cancelled).then(|| error.to_string());
        result.inspect_err(fail).ok()
    }

    pub fn save(&mut self, context: &Context, session: &mut Session) {
        match self.path.clone() {
            Some(path) => self.use_path(context, session, Purpose::SaveAs, path),
            None => self.pick(Purpose::SaveAs),
        }
    }

    fn use_path(&mut self, context: &Context, session: &mut Session, purpose: Purpose, path: PathBuf) {
        let with_ending = |endings: &[&str]| {
            if endings.contains(&&*extension(&path)) { path.clone() } else { path.with_added_extension(endings[0]) }
        };
        match purpose {
            Purpose::Open => self.leave_for(context, session, Departure::Open(path)),
            Purpose::Import => session.issue(commands::import(path, self.import)),
            Purpose::Export => self.export(
                context,
                session,
                if extension(&path).is_empty() { with_ending(&picker::MODELS) } else { path },
            ),
            Purpose::Render => self.render(context, session, with_ending(&["png"])),
            Purpose::Image(node, input) => {
                let image = Some(Image::linked(path));
                session.issue(Command::new(format!("Set {node}.{input}"), move |edit| {
                    edit.set(&node, &input, image.clone())
                }));
            }
            Purpose::SaveAs => {
                let path = with_ending(&["ron"]);
                if self.or_fail(session.scene().save(&path)).is_none() {
                    self.departure = None;
                    return;
                }
                self.saved = Some(session.scene().version());
                self.belong_to(&path);
                session.say(format!("Saved {}", path.display()));
                self.depart(context, session);
            }
        }
    }

    /// A scene that is dropped on the window is opened, a model imported, and an image becomes a Texture.
    pub fn take_dropped(&mut self, context: &Context, session: &mut Session, path: PathBuf) {
        match &*extension(&path) {
            "ron" => self.use_path(context, session, Purpose::Open, path),
            ending if picker::IMAGES.contains(&ending) => session.issue(Command::new("Add Texture", move |edit| {
                let id = commands::add_node(edit, "Texture")?;
                edit.set(&id, "image", Some(Image::linked(&path))).map(|()| vec![id])
            })),
            _ => session.issue(commands::import(path, ImportOptions::default())),
        }
    }

    pub fn keep_up(&mut self, context: &Context, session: &mut Session) {
        if let Some((file, version)) = session.remote_file.take() {
            self.has_arrived |= session.scene().undo_name().is_none();
            self.saved = Some(version);
            self.belong_to(&file);
        }
        if let Some(arrival) = Chore::finish(&mut self.opening) {
            self.arrive(session, arrival);
            session.keep_up(context);
        }
        if let Some(written) = Chore::finish(&mut self.writing).and_then(|written| self.or_fail(written)) {
            self.announce(context, session, written);
        }
        let is_at_risk = self.is_unsaved(session.scene()) && !self.is_quitting;
        if is_at_risk && context.input(|input| input.viewport().close_requested()) {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            (self.departure, self.picker) = (Some(Departure::Quit), None);
        }
        if !is_at_risk {
            self.autosave.clear();
        } else if let Err(error) = self.autosave.keep_up(context, session.scene(), self.path.as_deref()) {
            session.complain(&error.at("cannot autosave"));
        }
    }
}
