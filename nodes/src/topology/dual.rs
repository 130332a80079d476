//! The dual of a surface: a point in each face, and a face around each point.
//!
//! Guarantee: the dual of a closed manifold is one, and that of a sheet has the sheet's rim.

use crate::health::Place;
use glam::Vec3;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::parallel::{filled, numbers_where};
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use rustc_hash::FxHashMap;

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
        let at_rim = numbers_where(corners, |corner| adjacency.twin(corner).is_none());
        let at_rim = at_rim.iter().map(|&corner| corner as usize);
        if let Some(edge) = at_rim.clone().find(|&own| adjacency.face_count(adjacency.edge_of(own)) > 1) {
            let place = Place(mesh.positions()[adjacency.point(edge) as usize]);
            run.warn(format!("faces branch or are turned over {place}, so it takes that edge for a rim"));
        }
        let mut rebuild = Rebuild::with_points(&mesh);
        rebuild.add_each(mesh.faces().len(), |batch, face| {
            add_mean(batch, &mesh, mesh.faces().range(face));
        });
        let centre_of = |face: usize| ((mesh.positions().len() + face) as u32, corners + face);
        let turned = filled(corners, |corner| adjacency.twin(adjacency.previous(corner)).map(|twin| twin as u32));
        let mut middles = FxHashMap::default();
        let mut is_done = vec![false; corners];
        let mut face = Vec::new();
        // A fan that ends at the rim must be entered there.
        for first in at_rim.chain(0..corners) {
            if is_done[first] {
                continue;
            }
            face.clear();
            let mut last = first;
            let around = std::iter::successors(Some(first), |&own| turned[own].map(|next| next as usize));
            for corner in around.take_while(|&own| !std::mem::replace(&mut is_done[own], true)) {
                face.push(centre_of(adjacency.face_of(corner)));
                last = corner;
            }
            if adjacency.twin(first).is_none() {
                if !self.rim {
                    continue;
                }
                let [leaving, coming] = [first, adjacency.previous(last)].map(|side| {
                    *middles
                        .entry(side)
                        .or_insert_with(|| add_mean(&mut rebuild, &mesh, [side, adjacency.next(side)].into_iter()))
                });
                face.extend([coming, (adjacency.point(first), first), leaving]);
            }
            rebuild.face(adjacency.face_of(first), face.iter().copied());
        }
        Ok(rebuild.finish()?.into())
    }
}

/// A point in the middle of some old corners.
fn add_mean(rebuild: &mut Rebuild, mesh: &Mesh, corners: impl ExactSizeIterator<Item = usize> + Clone) -> Corner {
    let share = (corners.len() as f32).recip();
    let points = corners.clone().map(|corner| mesh.faces().corners()[corner]);
    let position = points.clone().map(|point| mesh.positions()[point as usize]).sum::<Vec3>() * share;
    (
        rebuild.mixed_point(position, points.map(|point| (point, share))),
        rebuild.blended_corner(corners.map(|corner| (corner as u32, share))),
    )
}
