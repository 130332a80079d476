//! Reading files, and writing them whole or not at all.

use crate::{Error, Result};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// The bytes of a regular file. Pipes and devices are refused, since they may never end.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    if !std::fs::metadata(path).map_err(|cause| Error::io(path, cause))?.is_file() {
        return Err(Error::io(path, "not a regular file"));
    }
    std::fs::read(path).map_err(|cause| Error::io(path, cause))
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
