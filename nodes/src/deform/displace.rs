//! Displacement along the normals of points. Linked points have one normal, so a hard edge stays shut.

use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind};

kind! {
    /// Moves each point along its normal. Points without faces move along Y.
    pub struct Displace {
        /// How far.
        #[port(measured_in("m"))]
        amount: FieldInput<f64> = FieldInput::all(0.0),
        /// The share of the effect that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Displace {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let points = run.elements(&mesh, Domain::Point);
        let amounts = self.amount.reader(&points);
        let mask = self.mask.reader(&points);
        let normals = mesh.point_normals();
        let displaced = mesh.deformed_in_batches(&|batch, placed| {
            let mut amounts = amounts.read(batch.clone());
            if self.mask.single() != Some(1.0) {
                for (amount, share) in amounts.iter_mut().zip(mask.read(batch.clone())) {
                    // What is masked out stays even where its amount is no number.
                    *amount = if share == 0.0 { 0.0 } else { *amount * share };
                }
            }
            let before = mesh.positions()[batch.clone()].iter().zip(&normals[batch]);
            for ((placed, (position, normal)), amount) in placed.iter_mut().zip(before).zip(amounts) {
                *placed = position + normal * amount;
            }
        });
        Ok(displaced?.into())
    }
}
