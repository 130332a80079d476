//! Cutting faces into the triangles that they are drawn with, so the picture stays as it is.

use super::realize_to_grow;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Rebuild, triangulate};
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
        let mut triangles = triangulate(&mesh).into_iter().peekable();
        for (face, is_chosen) in is_chosen.into_iter().enumerate() {
            while let Some(triangle) = triangles.next_if(|next| next.face as usize == face) {
                if is_chosen {
                    rebuild.face(face, triangle.corners.map(|corner| (points[corner as usize], corner as usize)));
                }
            }
            if !is_chosen {
                rebuild.keep_face(face);
            }
        }
        Ok(rebuild.finish_with_all_points()?.into())
    }
}
