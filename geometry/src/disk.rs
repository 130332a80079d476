//! The one seam for files. They come and go as bytes, through the [`Files`] of a [`Host`].

use crate::limit::Limits;
use crate::{Error, Limit, Result};
use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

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

    /// The path as the user wrote it, but absolute and without `..`.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        if path.is_absolute() {
            return without_parent_steps(path);
        }
        without_parent_steps(&self.resolve(Path::new(".")).join(path))
    }
}

/// The file system of the machine.
struct Disk;

/// Large enough that writing a model takes few system calls.
const WRITE_BUFFER_BYTES: usize = 1 << 16;

impl Files for Disk {
    /// Pipes and devices are refused, since they may never end.
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let metadata = std::fs::metadata(path).map_err(|cause| Error::io(path, cause))?;
        if !metadata.is_file() {
            return Err(Error::io(path, "not a regular file"));
        }
        std::fs::read(path).map_err(|cause| Error::io(path, cause))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        Arc::new(Self).stage(path, Box::new(|out| Ok(out.write_all(bytes)?)))?.commit()
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let metadata = std::fs::metadata(path).ok()?;
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        let from_epoch = modified.duration_since(UNIX_EPOCH).unwrap_or_else(|before| before.duration());
        Some(Stamp::new(metadata.len(), from_epoch.as_nanos()))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(entries) = folder.read_dir() else { return Vec::new() };
        entries.flatten().map(|entry| entry.path()).collect()
    }

    /// The bytes go to a temporary file beside the destination, which a rename puts in place.
    fn stage(self: Arc<Self>, path: &Path, fill: Fill) -> Result<Staged> {
        // Writing through a symbolic link keeps the link.
        let destination = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = std::fs::metadata(&destination).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(Error::io(path, "not a regular file"));
        }
        // This gives the permissions of any new file, where tempfile's own are private.
        let create = crate::temporary::create;
        let file = tempfile::Builder::new().prefix(".nestwire").make_in(folder_of(&destination), create);
        // The cause is given by its kind alone, since its text would name the temporary file.
        let explain = |cause: std::io::Error| match cause.kind() {
            std::io::ErrorKind::NotFound => Error::io(path, "its folder does not exist"),
            kind => Error::io(path, kind),
        };
        let ((file, listed), name) = file.map_err(explain)?.into_parts();
        let write = || -> Result<()> {
            let mut buffered = BufWriter::with_capacity(WRITE_BUFFER_BYTES, &file);
            fill(&mut buffered)?;
            buffered.flush()?;
            if let Some(existing) = existing {
                file.set_permissions(existing.permissions())?;
            }
            Ok(file.sync_data()?)
        };
        write().map_err(|error| error.at(path.display()))?;
        let rename = move || {
            let _listed = listed;
            name.persist(&destination).map_err(|cause| Error::io(&destination, cause.error))
        };
        Ok(Staged::committed_by(rename))
    }
}

/// Absolute and without `..`. Resolving symbolic links would change the path that the user wrote.
pub fn absolute(path: &Path) -> PathBuf {
    without_parent_steps(&std::path::absolute(path).unwrap_or_else(|_| path.into()))
}

fn without_parent_steps(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// The folder that paths inside a file are relative to.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
