//! Names of files, and what symbolic links make of them.
//!
//! A link in a document is absolute, and keeps the symbolic links that the user wrote: `assets/wood.png` stays that,
//! wherever `assets` leads. In a scene file it is relative to the folder that the file really is in, so it means the
//! same by whichever way that file is reached.

use super::Host;
use std::path::{Component, Path, PathBuf};

impl Host {
    /// The path as the user wrote it, but absolute and without `..`.
    ///
    /// A `..` leads where it does for the system: after a symbolic link, out of the folder that the link leads to.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let mut plain = if path.is_absolute() { PathBuf::new() } else { self.resolve(Path::new(".")) };
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => plain = self.folder_above(&plain),
                _ => plain.push(part),
            }
        }
        plain
    }

    fn folder_above(&self, folder: &Path) -> PathBuf {
        let written = folder.parent().unwrap_or(folder);
        // Windows takes `..` out of a path before it follows any link.
        if cfg!(windows) {
            return written.into();
        }
        match self.resolve(folder).parent() {
            Some(real) if real == self.resolve(written) => written.into(),
            Some(real) => real.into(),
            None => self.resolve(folder),
        }
    }
}

/// How a file in `real_folder`, which is resolved, names `link`. That is absolute only if it is on another drive.
///
/// The way up is as short as it can be, and the way down is as the user wrote it.
pub fn relative(host: &Host, link: &Path, real_folder: &Path) -> PathBuf {
    if let Ok(inside) = link.strip_prefix(real_folder) {
        return inside.into();
    }
    let turning_at = |fork: &Path| {
        let steps_up = real_folder.strip_prefix(host.resolve(fork)).ok()?.components().count();
        Some((steps_up, link.strip_prefix(fork).ok()?))
    };
    let ways = link.ancestors().filter_map(turning_at);
    let best = ways.min_by_key(|(steps_up, down)| (*steps_up, std::cmp::Reverse(down.as_os_str().len())));
    let Some((steps_up, down)) = best else { return link.into() };
    std::iter::repeat_n(Component::ParentDir, steps_up).chain(down.components()).collect()
}

/// [`Host::absolute`] on the disk. It leaves a path that any host has made so as it is.
pub fn absolute(path: &Path) -> PathBuf {
    // On Windows, a host without drives has paths that have a root but are not absolute.
    if path.has_root() && !path.components().any(|part| part == Component::ParentDir) {
        return path.components().collect();
    }
    Host::default().absolute(path)
}

/// The folder that a path names its file in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder that a file is really in, even if the file itself is a symbolic link.
pub fn real_folder_of(host: &Host, path: &Path) -> PathBuf {
    folder_of(&host.resolve(path)).into()
}

pub(super) fn without_parent_steps(path: &Path) -> PathBuf {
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
