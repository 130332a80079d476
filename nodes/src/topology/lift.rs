//! Faces that move off their place and leave walls behind.
//!
//! The chosen faces get new points, and each edge on the rim of a region becomes a quad from the old points to the new.
//!
//! Guarantee: a closed surface stays closed, and a sheet with a base becomes so.

use glam::Vec3;
use nestwire_graph::geometry::Rebuild;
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
    pub fn to(&self, place: impl Fn(usize) -> Vec3) -> Result<Mesh> {
        let mut rebuild = Rebuild::with_points(self.mesh);
        let lifted = self.add_points(&mut rebuild, place);
        for face in 0..self.is_chosen.len() {
            add_face(&mut rebuild, face, self.is_backward(face), |corner| lifted[corner]);
        }
        let first_wall = rebuild.face_count();
        self.add_walls(&mut rebuild, &lifted);
        let walls = first_wall..rebuild.face_count();
        if self.has_base {
            for face in self.chosen_faces() {
                add_face(&mut rebuild, face, !self.is_backward(face), |corner| self.mesh.faces().corners()[corner]);
            }
        }
        marked(rebuild.finish()?, self.is_chosen, walls)
    }

    fn is_backward(&self, face: usize) -> bool {
        self.is_backward.get(face) == Some(&true)
    }

    fn chosen_faces(&self) -> impl Iterator<Item = usize> {
        (0..self.is_chosen.len()).filter(|&face| self.is_chosen[face])
    }

    fn chosen_corners(&self) -> impl Iterator<Item = usize> {
        self.chosen_faces().flat_map(|face| self.mesh.faces().range(face))
    }

    /// Returns the new point at each corner.
    fn add_points(&self, rebuild: &mut Rebuild, place: impl Fn(usize) -> Vec3) -> Vec<u32> {
        let mut of_corner = self.mesh.faces().corners().to_vec();
        let mut of_point = vec![None; self.mesh.positions().len()];
        for corner in self.chosen_corners() {
            let point = of_corner[corner];
            let mut add = || rebuild.point(place(corner), point);
            of_corner[corner] =
                if self.is_individual { add() } else { *of_point[point as usize].get_or_insert_with(add) };
        }
        of_corner
    }

    fn add_walls(&self, rebuild: &mut Rebuild, lifted: &[u32]) {
        let adjacency = self.mesh.adjacency();
        for corner in self.chosen_corners() {
            let has_chosen_twin = adjacency.twin(corner).is_some_and(|twin| self.is_chosen[adjacency.face_of(twin)]);
            if has_chosen_twin && !self.is_individual {
                continue;
            }
            let next = adjacency.next(corner);
            let foot = [(adjacency.point(corner), corner), (adjacency.point(next), next)];
            let head = [(lifted[next], next), (lifted[corner], corner)];
            let face = adjacency.face_of(corner);
            let wall = foot.into_iter().chain(head);
            if self.is_backward(face) { rebuild.face(face, wall.rev()) } else { rebuild.face(face, wall) }
        }
    }
}

fn add_face(rebuild: &mut Rebuild, face: usize, is_turned: bool, point_at: impl Fn(usize) -> u32) {
    if is_turned { rebuild.flip_face(face, point_at) } else { rebuild.copy_face(face, point_at) }
}

/// With the attributes `top` and `side`. `is_top` has a flag for each of the first faces.
pub fn marked(mut mesh: Mesh, is_top: &[bool], walls: Range<usize>) -> Result<Mesh> {
    let faces = 0..mesh.faces().len();
    let is_top = faces.clone().map(|face| is_top.get(face) == Some(&true));
    mesh.set_attribute("top", Attribute::bools(Domain::Face, is_top.collect()))?;
    mesh.set_attribute("side", Attribute::bools(Domain::Face, faces.map(|face| walls.contains(&face)).collect()))?;
    Ok(mesh)
}
