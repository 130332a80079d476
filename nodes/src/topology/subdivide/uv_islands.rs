//! A mesh cut open along the seams of its UVs, which is what face-varying Catmull-Clark subdivides.
//!
//! Two faces stay joined along an edge if they agree in the UVs at both of its ends. Each set of corners that is joined
//! so becomes one point, and each seam becomes a boundary.
//!
//! Guarantee: the faces and their corners keep their numbers.

use glam::{Vec2, Vec3};
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result};
use petgraph::unionfind::UnionFind;

/// UVs that are closer than this differ only by rounding. It is less than a pixel of any texture.
const SAME_UV: f32 = 1e-5;

pub struct UvIslands {
    /// Only its faces count: all points are at the origin.
    pub mesh: Mesh,
    /// For each of its points.
    pub uvs: Vec<[f32; 2]>,
}

impl UvIslands {
    /// `uvs` is on corners.
    pub fn of(mesh: &Mesh, uvs: &Attribute) -> Result<Self> {
        let uvs = uvs.numbers().as_chunks::<2>().0;
        let mut joined = joined_corners(mesh, uvs);
        let mut point_of_set = vec![None; uvs.len()];
        let mut of_points = Vec::new();
        let mut point_at = |corner: usize| {
            *point_of_set[joined.find_mut(corner)].get_or_insert_with(|| {
                of_points.push(uvs[corner]);
                of_points.len() as u32 - 1
            })
        };
        let mut faces = IndexLists::default();
        for corners in mesh.faces().ranges() {
            faces.push(corners.map(&mut point_at));
        }
        Ok(Self { mesh: Mesh::new(vec![Vec3::ZERO; of_points.len()], faces)?, uvs: of_points })
    }
}

fn joined_corners(mesh: &Mesh, uvs: &[[f32; 2]]) -> UnionFind<usize> {
    let adjacency = mesh.adjacency();
    let agree = |&[own, other]: &[usize; 2]| Vec2::from(uvs[own]).abs_diff_eq(uvs[other].into(), SAME_UV);
    let mut joined = UnionFind::new(uvs.len());
    for corner in 0..mesh.count(Domain::Corner) {
        let Some(twin) = adjacency.twin(corner) else { continue };
        // The twin's own turn joins the other end.
        let at_start = [corner, adjacency.next(twin)];
        let at_end = [adjacency.next(corner), twin];
        if agree(&at_start) && agree(&at_end) {
            joined.union(at_start[0], at_start[1]);
        }
    }
    joined
}
