//! Finding the files that a model names, as the program that wrote it, on its own system, would have.

use super::model::Model;
use nestwire_graph::disk::{folder_of, real_folder_of};
use nestwire_graph::{Host, Image, Limit, Result, Texture};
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

    /// The path of a file that this one names: as it is written, or without its percent-escapes, in any letter case,
    /// or else by its last part alone, which is all that is left of a path on its author's disk.
    pub fn beside(self, name: &str) -> PathBuf {
        let written = name.trim_matches('"').replace('\\', "/");
        let unescaped = percent_encoding::percent_decode_str(&written).decode_utf8_lossy();
        let last = unescaped.rsplit('/').next().unwrap_or_default();
        let folder = folder_of(self.path);
        let find_in =
            |folder: &Path| [&*unescaped, &written, last].into_iter().find_map(|name| self.find(folder, name));
        // A model that is a symbolic link may have its files where it really is.
        let found = find_in(folder).or_else(|| find_in(&real_folder_of(self.host, self.path)));
        found.unwrap_or_else(|| folder.join(&*unescaped))
    }

    pub fn read_beside(self, name: &str) -> Result<Vec<u8>> {
        self.host.read(&self.beside(name))
    }

    /// A texture that stores the image of that name, or else a warning.
    pub fn texture_beside(self, name: &str, model: &mut Model) -> Option<Texture> {
        match self.read_beside(name) {
            Ok(bytes) => {
                let mut texture = Texture::default();
                texture.image = Some(Image::stored(bytes));
                Some(texture)
            }
            Err(cause) => {
                model.warn(format!("a texture was left out: {cause}"));
                None
            }
        }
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
