//! The file system of the machine.

use super::paths::{folder_of, without_parent_steps};
use super::{Files, Fill, Staged, Stamp};
use crate::{Error, Result};
use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

/// Large enough that writing a model takes few system calls.
const WRITE_BUFFER_BYTES: usize = 1 << 16;

/// As many as Linux follows before it takes them for a loop.
const MOST_SYMBOLIC_LINKS: usize = 40;

pub struct Disk;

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
        let real = path.canonicalize().unwrap_or_else(|_| resolve_missing(path));
        without_verbatim_prefix(real)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(entries) = folder.read_dir() else { return Vec::new() };
        entries.flatten().map(|entry| entry.path()).collect()
    }

    /// The bytes go to a temporary file beside the destination, which a rename puts in place.
    fn stage(self: Arc<Self>, path: &Path, fill: Fill) -> Result<Staged> {
        // Writing through a symbolic link keeps the link.
        let destination = self.resolve(path);
        let existing = destination.symlink_metadata().ok();
        if let Some(existing) = &existing {
            check_replaceable(path, existing)?;
        }
        // This gives the permissions of any new file, where tempfile's own are private.
        let create = crate::temporary::create;
        let file = tempfile::Builder::new().prefix(".nestwire").make_in(folder_of(&destination), create);
        // The cause is given by its kind alone, since its text would name the temporary file.
        let explain = |cause: std::io::Error| match cause.kind() {
            ErrorKind::NotFound => Error::io(path, "its folder does not exist"),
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

/// A rename asks only for the permission of the folder, so that of the file is looked at here.
fn check_replaceable(path: &Path, existing: &Metadata) -> Result<()> {
    if !existing.is_file() {
        return Err(Error::io(path, "not a regular file"));
    }
    // The bits hold for root too, who may open anything. Opening tells of a file that only others may write.
    let is_denied =
        || File::options().write(true).open(path).is_err_and(|why| why.kind() == ErrorKind::PermissionDenied);
    if existing.permissions().readonly() || is_denied() {
        return Err(Error::io(path, "it is read-only; choose another name, or make it writable"));
    }
    Ok(())
}

/// Where a file that is not there would be: the part of its path that exists is resolved, and a symbolic link to
/// nothing is followed.
fn resolve_missing(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for _ in 0..MOST_SYMBOLIC_LINKS {
        let Some(existing) = path.ancestors().find(|part| part.symlink_metadata().is_ok()) else { break };
        let rest = path.components().skip(existing.components().count());
        if let Ok(mut real) = existing.canonicalize() {
            real.extend(rest);
            return without_parent_steps(&real);
        }
        let Ok(target) = existing.read_link() else { break };
        path = folder_of(existing).join(target).components().chain(rest).collect();
    }
    path
}

/// Windows resolves `C:\art` to `\\?\C:\art`, which no user writes and which equals no path that one does. The standard
/// library puts the prefix back where a long path needs it.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let mut parts = path.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return path };
    let mut plain: PathBuf = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)).into(),
        Prefix::VerbatimUNC(server, share) => {
            OsString::from_iter([OsStr::new(r"\\"), server, OsStr::new(r"\"), share]).into()
        }
        _ => return path,
    };
    plain.extend(parts);
    plain
}

#[cfg(all(test, windows))]
mod tests {
    use super::without_verbatim_prefix;

    #[test]
    fn drives_and_shares_are_named_as_users_name_them() {
        for (verbatim, plain) in
            [(r"\\?\C:\art\a.png", r"C:\art\a.png"), (r"\\?\UNC\nas\art\a.png", r"\\nas\art\a.png")]
        {
            assert_eq!(without_verbatim_prefix(verbatim.into()).as_os_str(), plain);
        }
    }
}
