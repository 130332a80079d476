//! Numbering elements anew. Nothing that is drawn changes.

use crate::radix::{float_key, order_by};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, choice, kind};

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
            if elements == self.elements {
                order_by(count, |own| float_key(keys[own] + 0.0))
            } else {
                (0..count as u32).collect()
            }
        };
        let mut rebuild = Rebuild::new(&mesh);
        rebuild.keep_normals();
        let numbers = rebuild.keep_points(&order(Sorted::Points, mesh.positions().len()));
        let faces = order(Sorted::Faces, mesh.faces().len());
        rebuild.add_each(faces.len(), |batch, own| {
            batch.copy_face(faces[own] as usize, |corner| numbers[mesh.faces().corners()[corner] as usize]);
        });
        for line in order(Sorted::Curves, mesh.lines().len()) {
            rebuild.line(mesh.lines().get(line as usize).iter().map(|&point| numbers[point as usize]));
        }
        Ok(rebuild.finish_with_all_points()?.into())
    }
}
