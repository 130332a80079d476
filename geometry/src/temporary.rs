//! The temporary files that this process has on the disk, so that it can remove them when it is told to stop.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn paths() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a file on the list until it is dropped.
pub(crate) struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        paths().remove(&self.0);
    }
}

/// A new file, with the permissions of any other.
pub(crate) fn create(path: &Path) -> io::Result<(File, Listed)> {
    let mut paths = paths();
    let file = File::create_new(path)?;
    paths.insert(path.into());
    Ok((file, Listed(path.into())))
}

/// Removes them all, also one that another thread is filling. No new one is made while `end` runs.
pub fn remove_all_and(end: impl FnOnce()) {
    let paths = paths();
    for path in paths.iter() {
        // One that was just put in place is gone already.
        std::fs::remove_file(path).ok();
    }
    end();
}
