//! Taking elements away. All that stays keeps its order, its attributes and its links.

use nestwire_graph::field::{CopyElements, FieldInput};
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Limit, Mesh, Modify, Result, Run, choice, kind};

choice! {
    pub enum Deleted { Faces, Points, Edges, Curves, Copies }
}

kind! {
    /// Takes faces, points, edges, curves or copies away, with what then has no use or cannot stand.
    pub struct Delete {
        /// The elements on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(0.0),
        /// What the mask is read on. For a curve that is its first point. Copies stay shared.
        elements: Deleted = Deleted::Faces,
    }
}

impl Modify for Delete {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let domain = match self.elements {
            Deleted::Faces => Domain::Face,
            Deleted::Points | Deleted::Curves => Domain::Point,
            Deleted::Edges => Domain::Edge,
            Deleted::Copies => return self.delete_copies(geometry, run),
        };
        let mesh = run.realize(geometry)?;
        let goes = self.mask.selected(&run.elements(&mesh, domain));
        let rest = match self.elements {
            Deleted::Faces => mesh.keep_faces(|face| !goes[face])?,
            Deleted::Edges => mesh.keep_edges(|edge| !goes[edge])?,
            Deleted::Curves => keep_curves(&mesh, |line| !goes[line[0] as usize])?,
            _ => mesh.keep_points(|point| !goes[point as usize])?,
        };
        Ok(rest.into())
    }
}

impl Delete {
    fn delete_copies(&self, geometry: &Geometry, run: &Run) -> Result<Geometry> {
        let limit = run.host().limits().get(Limit::Elements);
        let goes = self.mask.selected(&CopyElements::of(geometry, limit)?.elements(run));
        geometry.with_copies_moved(limit, |copy| !goes[copy], |_| None)
    }
}

fn keep_curves(mesh: &Mesh, is_kept: impl Fn(&[u32]) -> bool) -> Result<Mesh> {
    let mut rebuild = Rebuild::new(mesh);
    rebuild.keep_normals();
    rebuild.add_points(mesh.positions().len(), |point| (mesh.positions()[point], point as u32));
    rebuild.add_each(mesh.faces().len(), |batch, face| batch.keep_face(face));
    mesh.lines().iter().filter(|line| is_kept(line)).for_each(|line| rebuild.line(line.iter().copied()));
    rebuild.finish()
}
