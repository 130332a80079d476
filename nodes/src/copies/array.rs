//! Copies in a row, a ring or a helix.

use super::placing::{Align, axes};
use glam::{DAffine3, DVec3, Mat3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Placements;
use nestwire_graph::parallel::{filled, in_batches};
use nestwire_graph::placement::Pose;
use nestwire_graph::{Domain, Geometry, IndexLists, Mesh, Modify, Result, Run, kind};

kind! {
    /// Repeats each object in a row, a ring or a helix. In its fields, Index is the number of the copy.
    pub struct Array {
        /// How many there are, the first included.
        count: u32 = 2,
        /// From each copy to the next.
        #[port(measured_in("m"))]
        step: DVec3 = DVec3::X,
        /// From each copy to the next, about the object's origin.
        #[port(measured_in("°"))]
        turn: DVec3 = DVec3::ZERO,
        /// Of the first copy, in front of the turn. It is the radius of a ring.
        #[port(measured_in("m"))]
        start: DVec3 = DVec3::ZERO,
        /// Of each copy, about its own origin.
        #[port(measured_in("°"))]
        copy_rotation: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Of each copy.
        copy_scale: FieldInput<DVec3> = FieldInput::all(DVec3::ONE),
    }
}

impl Modify for Array {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        run.reserve(self.count.into())?;
        let origins = filled(self.count as usize, |copy| self.origin(copy).as_vec3());
        let origins = Mesh::new(origins, IndexLists::default())?;
        let points = run.elements(&origins, Domain::Point);
        let mut axes = axes(&points, Align::Nothing, &self.copy_rotation, &self.copy_scale)?;
        if self.turn != DVec3::ZERO {
            axes.resize(self.count as usize, Mat3::IDENTITY);
            in_batches(&mut axes, |copies, axes| {
                for (copy, own) in copies.zip(axes) {
                    *own = self.frame(copy).matrix3.as_mat3() * *own;
                }
            });
        }
        Ok(geometry.clone().repeated(Placements::on(&origins, axes)))
    }
}

impl Array {
    #[inline]
    fn origin(&self, copy: usize) -> DVec3 {
        if self.turn == DVec3::ZERO {
            return self.start + self.step * copy as f64;
        }
        self.frame(copy).transform_point3(self.start)
    }

    fn frame(&self, copy: usize) -> DAffine3 {
        let steps = copy as f64;
        Pose { position: self.step * steps, rotation: self.turn * steps, ..Pose::IDENTITY }.matrix()
    }
}
