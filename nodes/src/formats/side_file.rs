//! Finding the files that a model names, as the program that wrote it, on its own system, would have.

use super::model::Model;
use nestwire_graph::disk::{self, folder_of};
use nestwire_graph::{Image, Texture};
use std::path::{Path, PathBuf};

/// As it is written, or without its percent-escapes, in any letter case, or else by its last part alone, which is all
/// that is left of a path on its author's disk.
pub fn beside(model: &Path, name: &str) -> PathBuf {
    let written = name.trim_matches('"').replace('\\', "/");
    let unescaped = percent_encoding::percent_decode_str(&written).decode_utf8_lossy();
    let last = unescaped.rsplit('/').next().unwrap_or_default();
    let found = [&*unescaped, &written, last].into_iter().find_map(|name| in_any_case(folder_of(model), name));
    found.unwrap_or_else(|| folder_of(model).join(&*unescaped))
}

/// A texture that stores the image which `file` names, or a warning.
pub fn texture_beside(file: &Path, name: &str, model: &mut Model) -> Option<Texture> {
    let bytes =
        disk::read(&beside(file, name)).map_err(|cause| model.warn(format!("a texture was left out: {cause}"))).ok()?;
    let mut texture = Texture::default();
    texture.image = Some(Image::stored(bytes));
    Some(texture)
}

fn in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let step = |folder: PathBuf, part: &std::ffi::OsStr| {
        let lowered = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
        let alike = || {
            folder
                .read_dir()
                .ok()?
                .flatten()
                .filter(|entry| lowered(&entry.file_name()) == lowered(part))
                .map(|entry| entry.path())
                .min()
        };
        Some(folder.join(part)).filter(|path| path.exists()).or_else(alike)
    };
    Path::new(name).iter().try_fold(folder.to_owned(), step).filter(|path| !path.is_dir())
}
