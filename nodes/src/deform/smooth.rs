//! Laplacian smoothing: in each round, all points move toward the plain mean of their neighbours at once.
//!
//! Guarantee: boundaries and the ends of lines stay. A seam is no boundary. Closed surfaces shrink.

use glam::Vec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Stencils;
use nestwire_graph::parallel::in_batches;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};

kind! {
    /// Moves each point toward the mean of its neighbours. Boundaries and the ends of lines stay.
    pub struct Smooth {
        /// How many times.
        #[port(within(0, 10_000))]
        iterations: u32 = 5,
        /// How much of the way each time.
        #[port(within(0, 1))]
        factor: f64 = 0.5,
        /// Multiplies that for each point.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Smooth {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let means = run.prepare(&mesh, (), |mesh, ()| Ok(neighbour_means(mesh)))?;
        let shares = self.mask.on(&run.elements(&mesh, Domain::Point));
        let mut positions = mesh.positions().to_vec();
        let mut goals = vec![Vec3::ZERO; positions.len()];
        for _ in 0..self.iterations {
            run.proceed()?;
            means.apply_into(bytemuck::cast_slice(&positions), 3, bytemuck::cast_slice_mut(&mut goals));
            in_batches(&mut positions, |points, positions| {
                for ((position, goal), share) in positions.iter_mut().zip(&goals[points.clone()]).zip(&shares[points]) {
                    *position += (goal - *position) * share * self.factor as f32;
                }
            });
        }
        Ok(mesh.with_positions_linked(positions)?.into())
    }
}

/// A point that stays is its own mean.
fn neighbour_means(mesh: &Mesh) -> Stencils {
    let adjacency = mesh.adjacency();
    Stencils::in_batches(mesh.positions().len(), |means, (), point| {
        let point = point as u32;
        let edges = adjacency.edges_at(point);
        let is_on_boundary = edges.iter().any(|&edge| adjacency.face_count(edge as usize) == 1);
        if is_on_boundary || edges.len() < 2 {
            means.push([(point, 1.0)]);
        } else {
            means.push(adjacency.neighbours(point).map(|other| (other, 1.0 / edges.len() as f32)));
        }
    })
}
