//! Moving each copy by itself.

use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::field::{CopyElements, FieldInput};
use nestwire_graph::placement::{Pose, invert};
use nestwire_graph::{Geometry, Limit, Modify, Result, Run, kind, trig};

kind! {
    /// Moves, turns and scales each copy by itself. They stay shared, and fields see each at its origin.
    pub struct MoveCopies {
        /// How far each moves.
        #[port(measured_in("m"))]
        vector: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Of each copy, about its origin.
        #[port(measured_in("°"))]
        copy_rotation: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Of each copy, about its origin.
        copy_scale: FieldInput<DVec3> = FieldInput::all(DVec3::ONE),
        /// Whether those three go by each copy's own axes, rather than by the object's.
        own_axes: bool = false,
        /// Done last, in the object's space.
        matrix: FieldInput<DAffine3> = FieldInput::all(DAffine3::IDENTITY),
        /// The copies on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for MoveCopies {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let limit = run.host().limits().get(Limit::Elements);
        let copies = CopyElements::of(geometry, limit)?;
        let elements = copies.elements(run);
        let parts = [&self.vector, &self.copy_rotation, &self.copy_scale].map(|input| input.on(&elements));
        let matrices = if self.matrix.single().is_some() { Vec::new() } else { self.matrix.matrices(&elements) };
        let single_matrix = self.matrix.single().unwrap_or_default().as_affine3a();
        let is_chosen = self.mask.selected(&elements);
        let motion_of = |copy: usize| {
            if !is_chosen[copy] {
                return None;
            }
            let [position, rotation, scale] = parts.each_ref().map(|all| all[copy].as_dvec3());
            let mut motion = DAffine3::from_translation(position);
            if self.own_axes || rotation != DVec3::ZERO || scale != DVec3::ONE {
                let frame = self.frame_of(&copies.all.get(copy)?.matrix);
                motion = frame * trig::matrix(&Pose { position, rotation, scale }) * frame.inverse();
            }
            Some(matrices.get(copy).unwrap_or(&single_matrix).as_daffine3() * motion)
        };
        geometry.with_copies_moved(limit, |_| true, motion_of)
    }
}

impl MoveCopies {
    /// At a copy's origin. One that is collapsed has the object's axes.
    fn frame_of(&self, matrix: &DAffine3) -> DAffine3 {
        let mut axes = DMat3::IDENTITY;
        if self.own_axes && invert(matrix).is_some() {
            axes = DMat3::from_cols(matrix.x_axis.normalize(), matrix.y_axis.normalize(), matrix.z_axis.normalize());
        }
        DAffine3::from_mat3_translation(axes, matrix.translation)
    }
}
