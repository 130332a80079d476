//! Numbering elements anew. Nothing that is drawn changes.

use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, choice, kind};
use rayon::prelude::*;

choice! {
    pub enum Sorted { Points, Faces, Curves }
}

kind! {
    /// Puts points, faces or curves in another order, which changes their Index.
    pub struct Sort {
        /// The least comes first, and equal ones keep their order. For a curve it is read on its first point.
        by: FieldInput<f64> = FieldInput::all(0.0),
        /// What is sorted.
        elements: Sorted = Sorted::Points,
    }
}

impl Modify for Sort {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let domain = if self.elements == Sorted::Faces { Domain::Face } else { Domain::Point };
        let mut keys = self.by.on(&run.elements(&mesh, domain));
        if self.elements == Sorted::Curves {
            keys = mesh.lines().iter().map(|line| keys[line[0] as usize]).collect();
        }
        let order = |elements: Sorted, count: usize| {
            let mut order = Vec::from_iter(0..count);
            if elements == self.elements {
                order.par_sort_by(|&a, &b| (keys[a] + 0.0).total_cmp(&(keys[b] + 0.0)));
            }
            order
        };
        let mut rebuild = Rebuild::new(&mesh);
        rebuild.keep_normals();
        let mut numbers = vec![0; mesh.positions().len()];
        for point in order(Sorted::Points, numbers.len()) {
            numbers[point] = rebuild.point(mesh.positions()[point], point as u32);
        }
        for face in order(Sorted::Faces, mesh.faces().len()) {
            rebuild.copy_face(face, |corner| numbers[mesh.faces().corners()[corner] as usize]);
        }
        for line in order(Sorted::Curves, mesh.lines().len()) {
            rebuild.line(mesh.lines().get(line).iter().map(|&point| numbers[point as usize]));
        }
        Ok(rebuild.finish_with_all_points()?.into())
    }
}
