//! Models that stay in their own files.

use crate::table::points::CsvPoints;
use crate::{ImportOptions, extension, open_with_host};
use nestwire_graph::{Error, EvaluatedScene, Geometry, Kind, Registry, Result, Run, Source, choice, kind};
use std::path::PathBuf;

/// The built-in kinds. Add your own to it before making a scene.
pub fn kinds() -> Registry {
    let mut kinds = nestwire_nodes::kinds();
    for kind in [Kind::source::<File>().shadowable_since(2), Kind::source::<CsvPoints>().shadowable_since(4)] {
        kinds.add(kind.in_family("Objects")).expect("the built-in declarations are consistent");
    }
    kinds
}

choice! {
    pub enum Up { Y, Z }
}

kind! {
    /// Draws a model from its file, which is linked and not stored in the scene.
    struct File {
        /// A model in any format that can be imported.
        #[port(unwirable())]
        path: Option<PathBuf> = None,
        /// The axis that points up in it.
        up: Up = Up::Y,
        /// The length of one of its units.
        #[port(at_least(1e-12), measured_in("m"))]
        unit: f64 = 1.0,
        /// For USD: each is `SET=NAME`, or `/path/of/prim{SET=NAME}` for one prim.
        variants: Vec<String> = Vec::new(),
    }
}

impl Source for File {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let Some(path) = self.path else { return Ok(Geometry::default()) };
        if extension(&path) == "ron" {
            let cause = "a scene is not a model; link one of its modules with a Library";
            return Err(Error::refused(cause).at(path.display()));
        }
        let mut options = ImportOptions { z_up: self.up == Up::Z, unit: self.unit, ..ImportOptions::default() };
        options.choose_variants(&self.variants);
        let mut opened = open_with_host(&path, kinds(), options, run.host().clone())?;
        for warning in opened.warnings {
            run.warn(warning);
        }
        Ok(EvaluatedScene::of(&mut opened.scene)?.into_geometry())
    }
}
