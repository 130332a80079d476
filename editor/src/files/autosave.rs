//! A copy of unsaved work, which outlives a killed process.
//!
//! Each editor has a folder of its own, and holds a lock on a file in it. The system releases that lock however the
//! process ends, so a folder that can be locked was abandoned.

use super::background_task::BackgroundTask;
use nestwire_graph::{Error, Result, Scene, Version, saving};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// From an edit to its autosave.
const DELAY: Duration = Duration::from_secs(2);
const SCENE: &str = "scene.ron";
const LOCK: &str = "lock";
/// Holds the path of the document's own file.
const ORIGIN: &str = "origin";
/// Holds the state in which the document last saw that file.
const FINGERPRINT: &str = "fingerprint";

/// The folder of one editor, locked.
pub struct AutosaveFolder {
    folder: PathBuf,
    _lock: File,
}

impl AutosaveFolder {
    fn create_in(parent: &Path) -> std::io::Result<Self> {
        fs::create_dir_all(parent)?;
        Self::claim(tempfile::Builder::new().prefix("work-").tempdir_in(parent)?.keep())
    }

    fn claim(folder: PathBuf) -> std::io::Result<Self> {
        let lock = File::create(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self { folder, _lock: lock })
    }

    /// The newest that has work in it and no editor.
    pub fn abandoned(parent: &Path) -> Option<Self> {
        let folders = fs::read_dir(parent).ok()?.flatten().map(|entry| entry.path());
        let modified = |folder: &Path| folder.join(SCENE).metadata().ok()?.modified().ok();
        let mut dated = Vec::from_iter(folders.filter_map(|folder| Some((modified(&folder)?, folder))));
        dated.sort();
        dated.into_iter().rev().find_map(|(_, folder)| Self::claim(folder).ok())
    }

    pub fn scene_file(&self) -> PathBuf {
        self.folder.join(SCENE)
    }

    pub fn origin(&self) -> Option<PathBuf> {
        fs::read_to_string(self.folder.join(ORIGIN)).ok().filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// Tells recovered work how its own file was, so that Save notices what has happened to that since.
    pub fn recall_origin(&self, scene: &Scene) {
        let written = fs::read_to_string(self.folder.join(FINGERPRINT)).unwrap_or_default();
        if let (Some(origin), Ok(fingerprint)) = (self.origin(), written.parse()) {
            saving::remember(scene, &origin, fingerprint);
        }
    }

    fn note_origin(&self, scene: &Scene, origin: Option<&Path>) -> std::io::Result<()> {
        let fingerprint = origin.and_then(|origin| saving::remembered(scene, origin));
        fs::write(self.folder.join(FINGERPRINT), fingerprint.map(|known| known.to_string()).unwrap_or_default())?;
        fs::write(self.folder.join(ORIGIN), origin.and_then(Path::to_str).unwrap_or_default())
    }

    pub fn remove(self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}

#[derive(Default)]
pub struct Autosave {
    parent: Option<PathBuf>,
    autosaved: Option<AutosaveFolder>,
    written: Option<Version>,
    due: Option<Instant>,
    writing: Option<BackgroundTask<()>>,
}

impl Autosave {
    pub fn new(parent: Option<PathBuf>) -> Self {
        Self { parent, ..Self::default() }
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    /// Goes on in the folder of work that has been recovered.
    pub fn adopt(&mut self, autosaved: AutosaveFolder) {
        if let Some(former) = self.autosaved.replace(autosaved) {
            former.remove();
        }
    }

    /// There is nothing that would be lost.
    pub fn clear(&mut self) {
        self.written = None;
        self.due = None;
        self.writing = None;
        if let Some(former) = self.autosaved.take() {
            former.remove();
        }
    }

    /// Returns where the copy goes.
    fn prepare(&mut self, scene: &Scene, origin: Option<&Path>) -> Result<PathBuf> {
        let autosaved = match &self.autosaved {
            Some(autosaved) => autosaved,
            None => {
                let parent = self.parent.as_ref().ok_or_else(|| Error::refused("there is no data folder"))?;
                self.autosaved.insert(AutosaveFolder::create_in(parent)?)
            }
        };
        autosaved.note_origin(scene, origin)?;
        Ok(autosaved.scene_file())
    }

    /// Leaves a copy behind as a killed editor would.
    pub fn set_aside(&mut self, scene: &Scene, origin: Option<&Path>) -> Result<PathBuf> {
        // The last copy stays until the new one is whole.
        self.writing = None;
        self.written = None;
        let path = self.prepare(scene, origin)?;
        scene.save(&path)?;
        self.autosaved = None;
        Ok(path)
    }

    /// The next update writes the copy without delay.
    pub fn hurry(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Keeps the copy of a scene with unsaved changes up to date.
    pub fn update(&mut self, context: &egui::Context, scene: &Scene, origin: Option<&Path>) -> Result<()> {
        BackgroundTask::finish(&mut self.writing).transpose()?;
        if self.parent.is_none() || self.written == Some(scene.version()) {
            return Ok(());
        }
        let now = Instant::now();
        let is_dragging = context.input(|input| input.pointer.any_down());
        let left = *self.due.get_or_insert(now + DELAY) - now;
        if !left.is_zero() {
            context.request_repaint_after(left);
        } else if self.writing.is_none() && !is_dragging {
            self.written = Some(scene.version());
            self.due = None;
            let snapshot = scene.snapshot();
            let path = self.prepare(scene, origin)?;
            self.writing = Some(BackgroundTask::start(context, "Autosaving".into(), snapshot.monitor(), move || {
                snapshot.save(path)
            }));
        }
        Ok(())
    }
}
