//! Taking elements away. All that stays keeps its order, its attributes and its links.

use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, choice, kind};

choice! {
    pub enum Deleted { Faces, Points, Edges }
}

kind! {
    /// Takes faces, points or edges away, with what then has no use or cannot stand.
    pub struct Delete {
        /// The elements on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(0.0),
        /// What the mask is read on.
        elements: Deleted = Deleted::Faces,
    }
}

impl Modify for Delete {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let domain = match self.elements {
            Deleted::Faces => Domain::Face,
            Deleted::Points => Domain::Point,
            Deleted::Edges => Domain::Edge,
        };
        let goes = self.mask.selected(&run.elements(&mesh, domain));
        let rest = match self.elements {
            Deleted::Faces => mesh.keep_faces(|face| !goes[face])?,
            Deleted::Points => mesh.keep_points(|point| !goes[point as usize])?,
            Deleted::Edges => mesh.keep_edges(|edge| !goes[edge])?,
        };
        Ok(rest.into())
    }
}
