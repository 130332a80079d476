//! Turning faces over. Each keeps its triangles, its UVs and its shading, as seen from the other side.

use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Attribute, Domain, Geometry, Modify, Result, Run, kind};

kind! {
    /// Makes faces look the other way.
    pub struct Flip {
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Flip {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        let is_chosen = self.mask.selected(&run.elements(&mesh, Domain::Face));
        if !is_chosen.contains(&true) {
            return Ok(mesh.into());
        }
        mesh.remove_attribute(Attribute::TANGENT);
        if let Some(stored) = mesh.attribute(Attribute::NORMAL, 3) {
            let mut numbers = mesh.converted(stored, Domain::Corner).numbers().to_vec();
            for (corners, _) in mesh.faces().ranges().zip(&is_chosen).filter(|(_, is_chosen)| **is_chosen) {
                numbers[3 * corners.start..3 * corners.end].iter_mut().for_each(|number| *number = -*number);
            }
            mesh.set_attribute(Attribute::NORMAL, Attribute::new(Domain::Corner, 3, numbers))?;
        }
        let mut rebuild = Rebuild::with_points(&mesh);
        rebuild.keep_normals();
        rebuild.add_each(is_chosen.len(), |batch, face| {
            if is_chosen[face] {
                batch.flip_face(face, |corner| mesh.faces().corners()[corner]);
            } else {
                batch.keep_face(face);
            }
        });
        Ok(rebuild.finish_with_all_points()?.into())
    }
}
