//! The one seam for files. They come and go as bytes, through the [`Files`] of a [`Host`].

mod machine;
mod paths;

pub use paths::{absolute, folder_of, real_folder_of, relative};

use crate::limit::Limits;
use crate::{Error, Limit, Result};
use machine::Disk;
use paths::without_parent_steps;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where a scene's files are. The default is the disk; a program without one supplies its own.
///
/// An error should name its path, as [`Error::io`] does.
pub trait Files: Send + Sync + 'static {
    /// The bytes of a file.
    fn read(&self, path: &Path) -> Result<Vec<u8>>;

    /// Creates or replaces a file, whole or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()>;

    /// The present state of a file, or `None` if there is no such file.
    fn stamp(&self, path: &Path) -> Option<Stamp>;

    /// The one absolute name of a file or a folder, which need not exist. By default, relative paths start at `/`.
    fn resolve(&self, path: &Path) -> PathBuf {
        without_parent_steps(&Path::new("/").join(path))
    }

    /// The paths of what a folder holds, by which a texture is found in another letter case. By default there are none.
    fn list(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Prepares a file without putting it in place. By default its bytes wait in memory for [`Self::write`].
    fn stage(self: Arc<Self>, path: &Path, fill: Fill) -> Result<Staged> {
        let mut bytes = Vec::new();
        fill(&mut bytes).map_err(|error| error.at(path.display()))?;
        let path = path.to_owned();
        Ok(Staged::committed_by(move || self.write(&path, &bytes)))
    }
}

/// Writes the bytes of one file.
type Fill<'a> = Box<dyn FnOnce(&mut dyn Write) -> Result<()> + 'a>;

/// One state of a file. A linked file is read again when its stamp is no longer the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    length: u64,
    revision: u128,
}

impl Stamp {
    /// `length` is in bytes. `revision` is any number that changes with the file: a time, a counter or a hash.
    pub fn new(length: u64, revision: u128) -> Self {
        Self { length, revision }
    }
}

/// A finished file that is not yet in place. Dropping it leaves the destination as it was.
pub struct Staged(Box<dyn FnOnce() -> Result<()> + Send + Sync>);

impl Staged {
    /// Stages a file on the disk.
    pub fn new(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        Host::default().stage(path, fill)
    }

    /// A file that `commit` puts in place.
    pub fn committed_by(commit: impl FnOnce() -> Result<()> + Send + Sync + 'static) -> Self {
        Self(Box::new(commit))
    }

    /// Puts the file in place, in one step.
    pub fn commit(self) -> Result<()> {
        self.0()
    }
}

/// What a scene gets from the program around it: its files and its limits. It is cheap to clone.
///
/// The default is the disk, with the limits of the process.
#[derive(Clone)]
pub struct Host {
    files: Arc<dyn Files>,
    limits: Limits,
}

impl Default for Host {
    fn default() -> Self {
        Self { files: Arc::new(Disk), limits: Limits::default() }
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Host").field("limits", &self.limits).finish_non_exhaustive()
    }
}

impl Host {
    /// The same, with other files.
    #[must_use]
    pub fn with_files(self, files: Arc<dyn Files>) -> Self {
        Self { files, ..self }
    }

    /// The same, with that limit in place of the process's.
    #[must_use]
    pub fn with_limit(mut self, limit: Limit, most: u64) -> Self {
        self.limits.set(limit, most);
        self
    }

    /// Its limits.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The bytes of a file, within [`Limit::FileBytes`].
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let check = |length| self.limits.check(Limit::FileBytes, length).map_err(|error| error.at(path.display()));
        if let Some(stamp) = self.stamp(path) {
            check(stamp.length)?;
        }
        let bytes = self.files.read(path)?;
        check(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// The text of a file: UTF-8, or UTF-16 after its byte order mark.
    ///
    /// Malformed text is refused, since a replaced character would be lost for good when the file is saved.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        let bytes = self.read(path)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            let sound_part = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let line = sound_part.matches('\n').count() + 1;
            let cause = format_args!("line {line}: not UTF-8; save the file as UTF-8");
            return Err(Error::format(cause).at(path.display()));
        }
        Ok(text.into_owned())
    }

    /// Creates or replaces a file, whole or not at all.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.files.write(path, bytes)
    }

    /// Prepares a file without putting it in place, so that several can be written together or not at all.
    pub fn stage(&self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Staged> {
        self.files.clone().stage(path, Box::new(fill))
    }

    /// The present state of a file, or `None` if there is no such file.
    pub fn stamp(&self, path: &Path) -> Option<Stamp> {
        self.files.stamp(path)
    }

    /// The paths of what a folder holds, if its files can be listed.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.files.list(folder)
    }

    /// The one absolute name of a file or a folder. On the disk, it has no symbolic links.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.files.resolve(path)
    }
}
