//! Cutting faces into the triangles that they are drawn with, so the picture stays as it is.

use super::realize_to_grow;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Rebuild, Triangulator};
use nestwire_graph::parallel::BATCH;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind};

kind! {
    /// Cuts faces into triangles, concave ones too.
    pub struct Triangulate {
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Triangulate {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = realize_to_grow(geometry, 2, run)?;
        let is_chosen = self.mask.selected(&run.elements(&mesh, Domain::Face));
        let points = mesh.faces().corners();
        let mut rebuild = Rebuild::with_points(&mesh);
        rebuild.keep_normals();
        rebuild.add_in_batches(is_chosen.len(), BATCH, &|batch, faces| {
            Triangulator::default().visit(&mesh, faces, |face, triangles| {
                if !is_chosen[face] {
                    return batch.keep_face(face);
                }
                for corners in triangles {
                    batch.triangle(face, corners.map(|corner| (points[corner as usize], corner as usize)));
                }
            });
        });
        Ok(rebuild.finish_with_all_points()?.into())
    }
}
