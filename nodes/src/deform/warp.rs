//! Deformers in which each point's new place follows from its old one alone.
//!
//! Guarantee: the topology stays, and linked points move as one.

use super::{deform, partly};
use glam::{DVec3, Vec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::trig::sin_cos;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};

kind! {
    /// Moves each point by a vector, or to one.
    pub struct SetPosition {
        /// Added to each point.
        #[port(measured_in("m"))]
        vector: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Whether the vector replaces the position instead.
        absolute: bool = false,
        /// The share of the effect that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for SetPosition {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        if let (Some(step), false) = (self.vector.single(), self.absolute)
            && self.mask.single() == Some(1.0)
        {
            return Ok(shifted(&mesh, step.as_vec3())?.into());
        }
        let points = run.elements(&mesh, Domain::Point);
        let vectors = self.vector.reader(&points);
        let mask = self.mask.reader(&points);
        let moved = mesh.deformed_in_batches(&|batch, placed| {
            let before = &mesh.positions()[batch.clone()];
            placed.copy_from_slice(&vectors.read(batch.clone()));
            if !self.absolute {
                let numbers = bytemuck::cast_slice_mut::<_, f32>(placed).iter_mut();
                numbers.zip(bytemuck::cast_slice::<_, f32>(before)).for_each(|(number, before)| *number += before);
            }
            if self.mask.single() != Some(1.0) {
                for ((placed, &position), share) in placed.iter_mut().zip(before).zip(mask.read(batch)) {
                    *placed = partly(position, share, || *placed);
                }
            }
        });
        Ok(moved?.into())
    }
}

/// With all points moved by one step. It takes four at a time, whose twelve numbers fill whole vectors.
fn shifted(mesh: &Mesh, step: Vec3) -> Result<Mesh> {
    let steps: [f32; 12] = bytemuck::cast([step; 4]);
    mesh.deformed_in_batches(&|batch, placed| {
        let (before, last_before) = bytemuck::cast_slice::<_, f32>(&mesh.positions()[batch]).as_chunks::<12>();
        let (after, last_after) = bytemuck::cast_slice_mut::<_, f32>(placed).as_chunks_mut::<12>();
        for (after, before) in after.iter_mut().zip(before) {
            *after = std::array::from_fn(|at| before[at] + steps[at]);
        }
        for ((after, before), step) in last_after.iter_mut().zip(last_before).zip(steps) {
            *after = before + step;
        }
    })
}

kind! {
    /// Turns each point about Y, the more the higher it is.
    pub struct Twist {
        /// For each metre along Y, counter-clockwise as seen from above.
        #[port(measured_in("°"))]
        angle: FieldInput<f64> = FieldInput::all(0.0),
        /// The share of the turn that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Twist {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let points = run.elements(&mesh, Domain::Point);
        let angles = self.angle.on(&points);
        let shares = self.mask.on(&points);
        let twisted = mesh.deformed(|point, position| {
            let DVec3 { x, y, z } = position.as_dvec3();
            let (sin, cos) = sin_cos(f64::from(angles[point] * shares[point]) * y);
            DVec3::new(x * cos + z * sin, y, z * cos - x * sin).as_vec3()
        });
        Ok(twisted?.into())
    }
}

kind! {
    /// Bends the Y axis into an arc toward X. Lengths along that axis stay.
    pub struct Bend {
        /// For each metre along Y.
        #[port(measured_in("°"))]
        angle: f64 = 0.0,
        /// The share of the effect that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Bend {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let curvature = self.angle.to_radians();
        deform(&run.realize(geometry)?, &self.mask, run, |_, position| {
            let DVec3 { x, y, z } = position.as_dvec3();
            // The chord of the arc stays exact however slight the bend is.
            let half = curvature * y / 2.0;
            let (half_sin, half_cos) = sin_cos(self.angle * y / 2.0);
            let sin = 2.0 * half_sin * half_cos;
            let cos = (half_cos - half_sin) * (half_cos + half_sin);
            let chord = if half == 0.0 { y } else { y * half_sin / half };
            DVec3::new(chord * half_sin + x * cos, chord * half_cos - x * sin, z).as_vec3()
        })
    }
}

kind! {
    /// Scales each point about Y, the more the higher it is.
    pub struct Taper {
        /// What the scale loses for each metre along Y. It is 1 at the origin, and never below 0.
        amount: f64 = 0.0,
        /// The share of the effect that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Taper {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let scaled =
            |_, position: Vec3| (position * (1.0 - self.amount as f32 * position.y).max(0.0)).with_y(position.y);
        deform(&run.realize(geometry)?, &self.mask, run, scaled)
    }
}
