//! Faces that move off their place and leave walls behind.
//!
//! The chosen faces get new points, and each edge on the rim of a region becomes a quad from the old points to the new.
//!
//! Guarantee: a closed surface stays closed, and a sheet with a base becomes so.

use glam::Vec3;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::parallel::numbers_where;
use nestwire_graph::{Attribute, Domain, Mesh, Result};
use std::ops::Range;

/// Moves the chosen faces of a welded mesh, and joins them to where they were.
pub struct Lift<'a> {
    pub mesh: &'a Mesh,
    pub is_chosen: &'a [bool],
    /// Whether each face is a region by itself.
    pub is_individual: bool,
    pub has_base: bool,
    /// Whether each face goes backward from its base, so that all around it must be turned to face outward.
    pub is_backward: &'a [bool],
}

impl Lift<'_> {
    /// `place` gives the new place of a corner. In a region, it is asked for only one of the corners at a point.
    pub fn to(&self, place: impl Fn(usize) -> Vec3 + Sync) -> Result<Mesh> {
        let mut rebuild = Rebuild::with_points(self.mesh);
        let chosen = numbers_where(self.is_chosen.len(), |face| self.is_chosen[face]);
        let lifted = self.add_points(&mut rebuild, &chosen, place);
        rebuild.add_each(self.is_chosen.len(), |batch, face| {
            add_face(batch, face, self.is_backward(face), |corner| lifted[corner]);
        });
        let first_wall = rebuild.face_count();
        rebuild.add_each(chosen.len(), |batch, own| self.add_walls(batch, chosen[own] as usize, &lifted));
        let walls = first_wall..rebuild.face_count();
        if self.has_base {
            rebuild.add_each(chosen.len(), |batch, own| {
                let face = chosen[own] as usize;
                add_face(batch, face, !self.is_backward(face), |corner| self.mesh.faces().corners()[corner]);
            });
        }
        marked(rebuild.finish()?, self.is_chosen, walls)
    }

    fn is_backward(&self, face: usize) -> bool {
        self.is_backward.get(face) == Some(&true)
    }

    /// Returns the new point at each corner.
    fn add_points(&self, rebuild: &mut Rebuild, chosen: &[u32], place: impl Fn(usize) -> Vec3 + Sync) -> Vec<u32> {
        let old_points = self.mesh.faces().corners();
        let first = self.mesh.positions().len();
        let mut of_corner = old_points.to_vec();
        let mut of_point = vec![None; if self.is_individual { 0 } else { first }];
        // The corner that each new point is placed by.
        let mut placers = Vec::new();
        for corner in chosen.iter().flat_map(|&face| self.mesh.faces().range(face as usize)) {
            let mut add = || {
                placers.push(corner as u32);
                (first + placers.len() - 1) as u32
            };
            of_corner[corner] =
                if self.is_individual { add() } else { *of_point[old_points[corner] as usize].get_or_insert_with(add) };
        }
        rebuild.add_points(placers.len(), |new| (place(placers[new] as usize), old_points[placers[new] as usize]));
        of_corner
    }

    fn add_walls(&self, rebuild: &mut Rebuild, face: usize, lifted: &[u32]) {
        let adjacency = self.mesh.adjacency();
        let corners = self.mesh.faces().range(face);
        let has_chosen_twin =
            |corner| adjacency.twin(corner).is_some_and(|twin| self.is_chosen[adjacency.face_of(twin)]);
        for corner in corners.clone().filter(|&corner| self.is_individual || !has_chosen_twin(corner)) {
            let next = if corner + 1 == corners.end { corners.start } else { corner + 1 };
            let mut wall = [
                (adjacency.point(corner), corner),
                (adjacency.point(next), next),
                (lifted[next], next),
                (lifted[corner], corner),
            ];
            if self.is_backward(face) {
                wall.reverse();
            }
            rebuild.quad(face, wall);
        }
    }
}

#[inline]
fn add_face(rebuild: &mut Rebuild, face: usize, is_turned: bool, point_at: impl Fn(usize) -> u32) {
    if is_turned { rebuild.flip_face(face, point_at) } else { rebuild.copy_face(face, point_at) }
}

/// With the attributes `top` and `side`. `is_top` has a flag for each of the first faces.
pub fn marked(mut mesh: Mesh, is_top: &[bool], walls: Range<usize>) -> Result<Mesh> {
    let faces = mesh.faces().len();
    let mut is_top = is_top.to_vec();
    is_top.resize(faces, false);
    mesh.set_attribute("top", Attribute::bools(Domain::Face, is_top))?;
    mesh.set_attribute("side", Attribute::bools(Domain::Face, (0..faces).map(|face| walls.contains(&face)).collect()))?;
    Ok(mesh)
}
