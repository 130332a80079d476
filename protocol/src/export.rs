//! Exports of every kind: the scene file and models by their formats, and SVG by the renderer.

use nestwire_formats::{StagedExport, extension};
use nestwire_graph::{Result, Scene};
use nestwire_render::{RenderOptions, Shoot};
use std::ops::RangeInclusive;
use std::path::Path;

/// An export that has been written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// What its format could not hold.
    pub warnings: Vec<String>,
}

/// Writes the scene (`.ron`), or what it draws at the current frame (`.glb`, `.gltf`, `.obj`, `.stl`, `.ply`, `.svg`).
///
/// glTF also gets the motion over the scene's frames. Nodes that fail are left out; [`Scene::evaluate`] lists them. If
/// writing fails, existing files stay as they were.
pub fn export(scene: &mut Scene, path: impl AsRef<Path>) -> Result<Exported> {
    stage_export(scene, path.as_ref(), Some(scene.frame_range()))?.commit().map(|warnings| Exported { warnings })
}

/// Writes the files of an export without putting them in place. Without `frames`, glTF is a still too.
pub fn stage_export(scene: &mut Scene, path: &Path, frames: Option<RangeInclusive<i32>>) -> Result<StagedExport> {
    if extension(path) == "svg" {
        return Shoot::new(scene, RenderOptions::default())?.stage_svg(scene, path).map(Into::into);
    }
    nestwire_formats::stage_export(scene, path, frames)
}
