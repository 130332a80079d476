//! Exports of every kind: the scene file and models by their formats, and SVG by the renderer.

use nestwire_formats::{ExportOptions, Format, StagedExport};
use nestwire_graph::{Error, Result, Scene};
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

/// Writes the scene (`.ron`), or what it draws at the current frame, in the format that the name ends in.
///
/// glTF and USD also get the motion over the scene's frames. Nodes that fail are left out; [`Scene::evaluate`] lists
/// them. If writing fails, existing files stay as they were.
pub fn export(scene: &mut Scene, path: impl AsRef<Path>) -> Result<Exported> {
    export_with(scene, path, &ExportOptions::default())
}

/// The same, with options. Those that the format has no use for are refused.
pub fn export_with(scene: &mut Scene, path: impl AsRef<Path>, options: &ExportOptions) -> Result<Exported> {
    let warnings = stage_export(scene, path.as_ref(), Some(scene.frame_range()), options)?.commit()?;
    Ok(Exported { warnings })
}

/// Writes the files of an export without putting them in place. Without `frames`, glTF and USD are stills too.
pub fn stage_export(
    scene: &mut Scene,
    path: &Path,
    frames: Option<RangeInclusive<i32>>,
    options: &ExportOptions,
) -> Result<StagedExport> {
    if Format::of(path).is_some_and(Format::is_painted) {
        options.check_for(path)?;
        return Shoot::new(scene, RenderOptions::default())?.stage_svg(scene, path).map(Into::into);
    }
    nestwire_formats::stage_export(scene, path, frames, options)
}

/// The metres in a unit that is given by its name, or as that number.
pub fn metres_in(unit: &str) -> Result<f64> {
    const NAMED: [(&str, f64); 7] =
        [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("km", 1000.0), ("in", 0.0254), ("inch", 0.0254), ("ft", 0.3048)];
    let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map(|(_, metres)| *metres);
    let metres = named.or(unit.parse().ok()).filter(|metres| metres.is_finite() && *metres > 0.0);
    metres.ok_or_else(|| Error::refused("expected m, cm, mm, km, in, ft, or a number above zero"))
}
