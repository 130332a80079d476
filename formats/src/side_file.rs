//! Finding the files that a model names, as the program that wrote it, on its own system, would have.

use crate::images;
use nestwire_graph::disk::{folder_of, real_folder_of};
use nestwire_graph::{Error, Host, Image, Limit, Result};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// A file that is being read, and the host that has it and the files beside it.
#[derive(Clone, Copy)]
pub struct SourceFile<'a> {
    pub host: &'a Host,
    pub path: &'a Path,
}

impl SourceFile<'_> {
    /// The most elements that may be read from it.
    pub fn element_limit(self) -> u64 {
        self.host.limits().get(Limit::Elements)
    }

    /// The name of the file without its extension.
    pub fn stem(self) -> String {
        crate::stem(self.path)
    }

    /// The path of a file that this one names: [as it is written](Self::as_written), or else by its last part alone,
    /// which is all that is left of a path on its author's disk.
    pub fn beside(self, name: &str) -> Result<PathBuf> {
        let [unescaped, _] = spellings(name);
        let last = unescaped.rsplit('/').next().unwrap_or_default();
        let folder = folder_of(self.path);
        if is_remote(&unescaped) {
            let cause = || Error::format(format_args!("`{name:.80}` may be on another machine, and is not fetched"));
            return self.find(folder, last).ok_or_else(cause);
        }
        let by_last_part = |folder: &Path| self.find(folder, last).filter(|path| path != self.path);
        let found = self.as_written(name).or_else(|| self.in_its_folders(by_last_part));
        Ok(found.unwrap_or_else(|| folder.join(&unescaped)))
    }

    /// The file of that whole path, with or without its percent-escapes, in any letter case.
    ///
    /// The host never hears of a path on another machine, since merely looking for it would log in there.
    pub fn as_written(self, name: &str) -> Option<PathBuf> {
        let [unescaped, written] = spellings(name);
        if is_remote(&unescaped) {
            return None;
        }
        self.in_its_folders(|folder| self.find(folder, &unescaped).or_else(|| self.find(folder, &written)))
    }

    /// A model that is a symbolic link may have its files where it really is.
    fn in_its_folders(self, find: impl Fn(&Path) -> Option<PathBuf>) -> Option<PathBuf> {
        find(folder_of(self.path)).or_else(|| find(&real_folder_of(self.host, self.path)))
    }

    /// Whether a path lies in this file's folder, or beneath it.
    pub fn is_near(self, path: &Path) -> bool {
        self.host.resolve(path).starts_with(self.host.resolve(folder_of(self.path)))
    }

    /// The image of that name, to be stored in the scene.
    pub fn image_beside(self, name: &str) -> Result<Image> {
        let path = self.beside(name)?;
        let bytes = self.host.read(&path)?;
        images::to_store(bytes, &path.to_string_lossy(), self.host.limits()).map_err(|error| error.at(path.display()))
    }

    fn find(self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exact = folder.join(name);
        let path = if self.host.stamp(&exact).is_some() { exact } else { self.in_any_case(folder, name)? };
        let is_folder = !self.host.list(&path).is_empty();
        if is_folder { None } else { Some(path) }
    }

    fn in_any_case(self, folder: &Path, name: &str) -> Option<PathBuf> {
        let lowered = |name: &OsStr| name.to_string_lossy().to_lowercase();
        let mut path = folder.to_owned();
        for part in Path::new(name) {
            let exact = path.join(part);
            if self.host.stamp(&exact).is_some() {
                path = exact;
                continue;
            }
            let is_alike = |entry: &PathBuf| entry.file_name().is_some_and(|own| lowered(own) == lowered(part));
            path = self.host.list(&path).into_iter().filter(is_alike).min()?;
        }
        Some(path)
    }
}

/// With forward slashes: without its percent-escapes, and with them.
fn spellings(name: &str) -> [String; 2] {
    let written = name.trim_matches('"').replace('\\', "/");
    [percent_encoding::percent_decode_str(&written).decode_utf8_lossy().replace('\\', "/"), written]
}

/// Whether a path with forward slashes is a URL, or one that Windows takes for a share or a device.
fn is_remote(path: &str) -> bool {
    // A single letter is a drive.
    let is_url = path.find("://").is_some_and(|scheme_length| scheme_length > 1);
    is_url || path.starts_with("//") || path.starts_with("/??/")
}
