//! A Boolean's triangles as a mesh with attributes. Each corner is blended from the spot where it lies on its old
//! face, and a quad that was not cut is a quad again.

use crate::spatial::probe::nearest_on;
use glam::Vec3;
use manifold_rust::types::MeshGL;
use nestwire_graph::geometry::{Rebuild, Triangle};
use nestwire_graph::{Mesh, Result};
use rayon::prelude::*;

/// A triangle of the result: its old face, and its vertices.
type Piece = (u32, [u32; 3]);

/// `triangles` are those of `source`.
pub fn assemble(result: &MeshGL, source: &Mesh, mut triangles: &[Triangle]) -> Result<Mesh> {
    let positions: &[Vec3] = bytemuck::cast_slice(&result.vert_properties);
    let mut assembly =
        Assembly { source, positions, rebuild: Rebuild::new(source), points: vec![None; positions.len()] };
    assembly.rebuild.keep_normals();
    let vertices = result.tri_verts.as_chunks::<3>().0.iter().copied();
    let mut pieces: Vec<Piece> = result.face_id.iter().copied().zip(vertices).collect();
    pieces.par_sort_by_key(|(face, _)| *face);
    for of_face in pieces.chunk_by(|a, b| a.0 == b.0) {
        let face = of_face[0].0;
        triangles = &triangles[triangles.iter().take_while(|old| old.face < face).count()..];
        let olds = &triangles[..triangles.iter().take_while(|old| old.face == face).count()];
        if !olds.is_empty() && assembly.add_whole_quad(face as usize, of_face) {
            continue;
        }
        for &(_, vertices) in of_face {
            assembly.add_triangle(vertices, olds);
        }
    }
    assembly.rebuild.finish_with_all_points()
}

struct Assembly<'a> {
    source: &'a Mesh,
    /// Of the result's vertices.
    positions: &'a [Vec3],
    rebuild: Rebuild<'a>,
    /// The new point of each vertex, once it has one.
    points: Vec<Option<u32>>,
}

impl Assembly<'_> {
    fn old_point(&self, corner: usize) -> u32 {
        self.source.faces().corners()[corner]
    }

    fn old_position(&self, corner: usize) -> Vec3 {
        self.source.positions()[self.old_point(corner) as usize]
    }

    /// Adds nothing, unless the pieces are the two halves of that face as it was.
    fn add_whole_quad(&mut self, face: usize, pieces: &[Piece]) -> bool {
        let corners = self.source.faces().range(face);
        if corners.len() != 4 {
            return false;
        }
        let Some(quad) = quad_of(pieces) else { return false };
        let corner_at =
            |vertex: u32| corners.clone().find(|&corner| self.old_position(corner) == self.positions[vertex as usize]);
        let [Some(a), Some(b), Some(c), Some(d)] = quad.map(corner_at) else { return false };
        let mut new = [(0, a), (0, b), (0, c), (0, d)];
        for ((point, corner), vertex) in new.iter_mut().zip(quad) {
            let old = self.old_point(*corner);
            let position = self.positions[vertex as usize];
            *point = *self.points[vertex as usize].get_or_insert_with(|| self.rebuild.point(position, old));
        }
        self.rebuild.face(face, new);
        true
    }

    /// `olds` are the triangles of its old face.
    fn add_triangle(&mut self, vertices: [u32; 3], olds: &[Triangle]) {
        let old_points = self.source.faces().corners();
        let corners = vertices.map(|vertex| {
            let position = self.positions[vertex as usize];
            let mix = self.nearest_spot(position, olds).into_iter().flatten();
            let of_points = mix.clone().map(|(corner, weight)| (old_points[corner as usize], weight));
            (*self.points[vertex as usize].get_or_insert_with(|| self.rebuild.mixed_point(position, of_points)), mix)
        });
        self.rebuild.mixed_face(olds.first().map(|old| old.face as usize), corners);
    }

    /// As old corners and their weights.
    fn nearest_spot(&self, position: Vec3, olds: &[Triangle]) -> Option<[(u32, f32); 3]> {
        let measure = |old: &Triangle| {
            let (spot, weights) = nearest_on(old.corners.map(|corner| self.old_position(corner as usize)), position);
            (spot.distance_squared(position), [0, 1, 2].map(|at| (old.corners[at], weights[at])))
        };
        olds.iter().map(measure).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mix)| mix)
    }
}

/// The vertices around two triangles that share an edge, from one end of that.
fn quad_of(pieces: &[Piece]) -> Option<[u32; 4]> {
    let &[(_, first), (_, second)] = pieces else { return None };
    let own = first.iter().position(|vertex| !second.contains(vertex))?;
    let other = second.iter().position(|vertex| !first.contains(vertex))?;
    let quad = [first[(own + 2) % 3], first[own], first[(own + 1) % 3], second[other]];
    let shares_edge = [second[(other + 1) % 3], second[(other + 2) % 3]] == [quad[0], quad[2]];
    shares_edge.then_some(quad)
}
