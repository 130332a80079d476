//! Giving a surface a thickness: a front and a back an even distance apart, and walls along its rim.
//!
//! Guarantee: the result is closed. If a sound solid comes to cross itself, the node warns.

use super::lift::Lift;
use super::offset::even_steps;
use super::{realize_to_grow, welded_values};
use crate::health::warn_of_damage;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind};

kind! {
    /// Gives a surface a thickness. Faces get the attributes `top`, on its front, and `side`, on its rim.
    pub struct Solidify {
        /// Between front and back.
        #[port(at_least(0), measured_in("m"))]
        thickness: FieldInput<f64> = FieldInput::all(0.05),
        /// How much of that lies in front of the old surface.
        #[port(within(0, 1))]
        in_front: f64 = 0.0,
    }
}

impl Modify for Solidify {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = realize_to_grow(geometry, 3, run)?;
        let thicknesses = welded_values(&self.thickness, &source, Domain::Point, run);
        let mesh = source.welded()?;
        let steps = even_steps(&mesh, |_| true);
        let moved =
            |point: usize, share: f64| mesh.positions()[point] + steps[point] * thicknesses[point] * share as f32;
        let back = mesh.deformed(|point, _| moved(point, self.in_front - 1.0))?;
        let is_chosen = vec![true; mesh.faces().len()];
        let lift = Lift { mesh: &back, is_chosen: &is_chosen, is_individual: false, has_base: true, is_backward: &[] };
        let solid = lift.to(|corner| moved(mesh.faces().corners()[corner] as usize, self.in_front))?;
        warn_of_damage(&mesh, &solid, "try less `thickness`", run)?;
        Ok(solid.into())
    }
}
