//! A scene and its file: opening, saving, and noticing that another program has saved it meanwhile.

use super::Scene;
use crate::document::Document;
use crate::memory::check_room;
use crate::{Host, Registry, Result, Staged, disk, file};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A hash of the text of a scene file. Its time would not do: a checkout or a sync changes that alone, and two saves
/// in a row may leave it the same.
pub type Fingerprint = u128;

fn fingerprint(text: &str) -> Fingerprint {
    xxhash_rust::xxh3::xxh3_128(text.as_bytes())
}

/// The files that a scene was opened from or saved to, as they were then. Its snapshots and its mirror share them.
#[derive(Clone, Default)]
pub(super) struct KnownFiles(Arc<Mutex<FxHashMap<PathBuf, Fingerprint>>>);

impl KnownFiles {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Fingerprint>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Scene {
    /// Reads the text of a scene file. Paths in it are relative to `folder`.
    pub fn from_ron(text: &str, folder: &Path, kinds: Registry) -> Result<Self> {
        Self::from_ron_with_host(text, folder, kinds, Host::default())
    }

    /// The same, with the files and the limits of that host.
    pub fn from_ron_with_host(text: &str, folder: &Path, kinds: Registry, host: Host) -> Result<Self> {
        Self::opened(file::read(text, folder, &kinds, &host)?, kinds, host)
    }

    fn opened(document: Document, kinds: Registry, host: Host) -> Result<Self> {
        let mut scene = Self::of(document, kinds, host);
        scene.relink()?;
        scene.clear_history();
        Ok(scene)
    }

    /// The text of its scene file, for a file in `folder`.
    pub fn to_ron(&self, folder: &Path) -> Result<String> {
        file::write(&self.document, folder, self.host())
    }

    fn text_for(&self, path: &Path) -> Result<String> {
        self.to_ron(&disk::real_folder_of(self.host(), path))
    }

    /// Writes its scene file. If that fails, a file that was there stays as it was. A read-only one is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let text = self.text_for(path)?;
        self.host().write(path, text.as_bytes())?;
        remember(self, path, fingerprint(&text));
        Ok(())
    }

    /// Whether this scene has been opened from that file or saved to it, and something else has changed it since.
    /// Saving to it would then lose those changes.
    pub fn is_changed_elsewhere(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        let Some(known) = remembered(self, path) else { return false };
        match self.host().read_text(path) {
            Ok(text) => fingerprint(&text) != known,
            // A file that is gone has nothing to lose.
            Err(_) => self.host().stamp(path).is_some(),
        }
    }
}

/// Opens a scene file.
pub fn open(path: &Path, kinds: Registry, host: Host) -> Result<Scene> {
    let text = host.read_text(path)?;
    const COPIES_ON_THE_WAY: u64 = 3;
    check_room(text.len() as u64, COPIES_ON_THE_WAY).map_err(|error| error.at(path.display()))?;
    let document = file::Links::new(&kinds, &host).read_file(path, &text);
    let scene = document.and_then(|document| Scene::opened(document, kinds, host));
    let scene = scene.map_err(|error| error.at(path.display()))?;
    remember(&scene, path, fingerprint(&text));
    Ok(scene)
}

/// [`Scene::save`], without putting the file in place yet.
pub fn stage(scene: &Scene, path: &Path) -> Result<Staged> {
    let text = scene.text_for(path)?;
    let staged = scene.host().stage(path, |out| Ok(out.write_all(text.as_bytes())?))?;
    let known_files = scene.known_files.clone();
    let real_path = scene.host().resolve(path);
    let written = fingerprint(&text);
    Ok(Staged::committed_by(move || {
        staged.commit()?;
        known_files.lock().insert(real_path, written);
        Ok(())
    }))
}

/// What to say of a save to that file, if it replaces the changes of another program.
pub fn overwrite_warning(scene: &Scene, path: &Path) -> Option<&'static str> {
    const WARNING: &str = "another program had changed it since it was opened or saved; those changes are replaced";
    scene.is_changed_elsewhere(path).then_some(WARNING)
}

/// That file as it was when the scene last opened or saved it.
pub fn remembered(scene: &Scene, path: &Path) -> Option<Fingerprint> {
    scene.known_files.lock().get(&scene.host().resolve(path)).copied()
}

/// Takes that for the state in which the scene has last seen the file.
pub fn remember(scene: &Scene, path: &Path, fingerprint: Fingerprint) {
    scene.known_files.lock().insert(scene.host().resolve(path), fingerprint);
}
