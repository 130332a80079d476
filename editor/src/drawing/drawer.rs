//! The worker's part of an edit, for the benchmark to time without a window.

use super::{Drawing, DrawingBuilder};
use bytemuck::cast_slice;
use nestwire_graph::{EvaluatedScene, Result, Scene};
use rustc_hash::FxHashSet;

/// Makes the viewport's drawings of a scene, one after another.
#[derive(Default)]
pub struct Drawer(DrawingBuilder);

impl Drawer {
    /// Hands `upload` each array of a mesh that the drawing before did not have.
    pub fn draw(&mut self, scene: &mut Scene, upload: impl FnMut(&[u8])) -> Result<()> {
        let before = self.0.drawing.clone();
        let evaluated = EvaluatedScene::of(scene)?;
        let drawing = self.0.draw(scene, evaluated, &[], false, None)?;
        let known = FxHashSet::from_iter(arrays(&before).map(<[u8]>::as_ptr));
        arrays(&drawing).filter(|array| !known.contains(&array.as_ptr())).for_each(upload);
        Ok(())
    }
}

fn arrays(drawing: &Drawing) -> impl Iterator<Item = &[u8]> {
    drawing.batches.iter().flat_map(|batch| {
        let mesh = &batch.gpu_mesh;
        [
            cast_slice(&mesh.places),
            cast_slice(&mesh.looks),
            cast_slice(&mesh.tangents),
            cast_slice(&mesh.indices),
            cast_slice(&mesh.outlines),
        ]
    })
}
