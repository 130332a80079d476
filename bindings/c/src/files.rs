//! Files that the program supplies from memory, in front of those on the disk. A game has its own archives.

use nestwire_graph::{Files, Host, Result, Staged, Stamp};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct AddedFiles {
    disk: Host,
    /// By their resolved paths.
    added: Mutex<BTreeMap<PathBuf, Added>>,
}

#[derive(Default)]
struct Added {
    bytes: Vec<u8>,
    revision: u128,
}

impl AddedFiles {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Added>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, path: &Path, bytes: Vec<u8>) {
        let mut added = self.lock();
        let file = added.entry(self.resolve(path)).or_default();
        *file = Added { bytes, revision: file.revision + 1 };
    }
}

impl Files for AddedFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let added = self.lock().get(&self.resolve(path)).map(|file| file.bytes.clone());
        added.map_or_else(|| self.disk.read(path), Ok)
    }

    /// What is written goes to the disk, and is read from there afterwards.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.disk.write(path, bytes)?;
        self.lock().remove(&self.resolve(path));
        Ok(())
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let added = self.lock().get(&self.resolve(path)).map(|file| Stamp::new(file.bytes.len() as u64, file.revision));
        added.or_else(|| self.disk.stamp(path))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.disk.resolve(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let real_folder = self.resolve(folder);
        let mut paths = self.disk.list(folder);
        paths.extend(self.lock().keys().filter(|path| path.parent() == Some(&real_folder)).cloned());
        paths
    }

    fn stage(self: Arc<Self>, path: &Path, fill: Box<dyn FnOnce(&mut dyn Write) -> Result<()> + '_>) -> Result<Staged> {
        let staged = self.disk.stage(path, fill)?;
        let real_path = self.resolve(path);
        Ok(Staged::committed_by(move || {
            staged.commit()?;
            self.lock().remove(&real_path);
            Ok(())
        }))
    }
}
