//! Reading files, and writing them whole or not at all.

use crate::{Error, Limit, Result, Value};
use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

/// The bytes of a regular file. Pipes and devices are refused, since they may never end.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let file = std::fs::metadata(path).map_err(|cause| Error::io(path, cause))?;
    if !file.is_file() {
        return Err(Error::io(path, "not a regular file"));
    }
    Limit::FileBytes.check(file.len()).map_err(|error| error.at(path.display()))?;
    std::fs::read(path).map_err(|cause| Error::io(path, cause))
}

/// The text of a file that is saved back, where a replaced character would be lost for good.
///
/// It is UTF-8, or UTF-16 after its byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count() + 1;
        return Err(Error::format(format_args!("line {line}: not UTF-8; save the file as UTF-8")).at(path.display()));
    }
    Ok(text.into_owned())
}

/// Without `..`. Resolving symbolic links would change the path that the user wrote.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        if part == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(part);
        }
    }
    absolute
}

pub(crate) fn link_to(path: &Path) -> Value {
    (!path.as_os_str().is_empty()).then(|| absolute(path)).into()
}

/// Tells whether a file has changed, appeared or gone since it was taken.
#[derive(PartialEq)]
pub(crate) struct Stamp(PathBuf, Option<(u64, SystemTime)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.into(), std::fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn is_outdated(&self) -> bool {
        *self != Self::of(&self.0)
    }
}

/// The folder that paths inside a file are relative to.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A finished file that waits beside its destination. Dropping it leaves the destination as it was.
pub struct Staged {
    file: tempfile::TempPath,
    destination: PathBuf,
}

impl Staged {
    /// Writes the file under a temporary name.
    pub fn new(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        // Writing through a symbolic link keeps the link.
        let destination = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = std::fs::metadata(&destination).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(Error::io(path, "not a regular file"));
        }
        // `File::create_new` gives the permissions of any new file, where tempfile's own are private.
        let create = |name: &Path| std::fs::File::create_new(name);
        let file = tempfile::Builder::new().prefix(".nestwire").make_in(folder_of(&destination), create);
        // The cause is given by its kind alone, since its text would name the temporary file.
        let explain = |cause: std::io::Error| match cause.kind() {
            std::io::ErrorKind::NotFound => Error::io(path, "its folder does not exist"),
            kind => Error::io(path, kind),
        };
        let (file, name) = file.map_err(explain)?.into_parts();
        let write = || -> Result<()> {
            let mut buffered = BufWriter::with_capacity(1 << 16, &file);
            fill(&mut buffered)?;
            buffered.flush()?;
            if let Some(existing) = existing {
                file.set_permissions(existing.permissions())?;
            }
            Ok(file.sync_data()?)
        };
        write().map_err(|error| error.at(path.display()))?;
        Ok(Self { file: name, destination })
    }

    /// Puts the file in place, in one step.
    pub fn commit(self) -> Result<()> {
        self.file.persist(&self.destination).map_err(|cause| Error::io(&self.destination, cause.error))
    }
}
