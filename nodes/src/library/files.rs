//! Models that stay in their own files.

use crate::{ImportOptions, extension, open};
use nestwire_graph::{Error, Geometry, Kind, Picture, Result, Run, Source, choice, kind};
use std::path::PathBuf;

pub fn kinds() -> Vec<Kind> {
    vec![Kind::source::<File>()]
}

choice! {
    enum Up { Y, Z }
}

kind! {
    /// Draws a model from its file, which is linked and not stored in the scene.
    struct File {
        /// A glTF, GLB, OBJ, STL or PLY file.
        #[port(unwirable())]
        path: Option<PathBuf> = None,
        /// The axis that points up in it.
        up: Up = Up::Y,
        /// The length of one of its units.
        #[port(at_least(1e-12), measured_in("m"))]
        unit: f64 = 1.0,
    }
}

impl Source for File {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let Some(path) = self.path else { return Ok(Geometry::default()) };
        if extension(&path) == "ron" {
            return Err(
                Error::refused("a scene is not a model; link one of its modules with a Library").at(path.display())
            );
        }
        let mut opened = open(&path, super::kinds(), ImportOptions { z_up: self.up == Up::Z, unit: self.unit })?;
        opened.warnings.into_iter().for_each(|warning| run.warn(warning));
        Ok(Picture::of(&mut opened.scene)?.into_geometry())
    }
}
