//! The dual of a surface: a point in each face, and a face around each point.
//!
//! Guarantee: the dual of a closed manifold is one, and that of a sheet has the sheet's rim.

use crate::health::Place;
use glam::Vec3;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};

kind! {
    /// Swaps points and faces, so that triangles become a honeycomb.
    pub struct Dual {
        /// Whether the points of a rim get faces too, which keeps the outline.
        rim: bool = true,
    }
}

/// A new point, and the corner that it has in a new face.
type Corner = (u32, usize);

impl Modify for Dual {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = super::realize_to_grow(geometry, 2, run)?.welded()?;
        let adjacency = mesh.adjacency();
        let corners = mesh.count(Domain::Corner);
        if let Some(edge) =
            (0..corners).find(|&own| adjacency.twin(own).is_none() && adjacency.face_count(adjacency.edge_of(own)) > 1)
        {
            let place = Place(mesh.positions()[adjacency.point(edge) as usize]);
            run.warn(format!("faces branch or are turned over {place}, so it takes that edge for a rim"));
        }
        let mut rebuild = Rebuild::with_points(&mesh);
        let centres =
            Vec::from_iter(mesh.faces().ranges().map(|own| add_mean(&mut rebuild, &mesh, &Vec::from_iter(own))));
        let mut middles = vec![None; corners];
        let mut is_done = vec![false; corners];
        // A fan that ends at the rim must be entered there.
        let at_rim = (0..corners).filter(|&corner| adjacency.twin(corner).is_none());
        for first in at_rim.chain(0..corners) {
            let around = std::iter::successors(Some(first), |&own| adjacency.twin(adjacency.previous(own)));
            let fan = Vec::from_iter(around.take_while(|&own| !std::mem::replace(&mut is_done[own], true)));
            let Some(&last) = fan.last() else { continue };
            let mut face = Vec::from_iter(fan.iter().map(|&own| centres[adjacency.face_of(own)]));
            if adjacency.twin(first).is_none() {
                if !self.rim {
                    continue;
                }
                let [leaving, coming] = [first, adjacency.previous(last)].map(|side| {
                    *middles[side].get_or_insert_with(|| add_mean(&mut rebuild, &mesh, &[side, adjacency.next(side)]))
                });
                face.extend([coming, (adjacency.point(first), first), leaving]);
            }
            rebuild.face(adjacency.face_of(first), face);
        }
        Ok(rebuild.finish()?.into())
    }
}

/// A point in the middle of some old corners.
fn add_mean(rebuild: &mut Rebuild, mesh: &Mesh, corners: &[usize]) -> Corner {
    let share = (corners.len() as f32).recip();
    let points = corners.iter().map(|&corner| mesh.faces().corners()[corner]);
    let position = points.clone().map(|point| mesh.positions()[point as usize]).sum::<Vec3>() * share;
    (
        rebuild.mixed_point(position, points.map(|point| (point, share))),
        rebuild.blended_corner(corners.iter().map(|&corner| (corner as u32, share))),
    )
}
