//! A part of a mesh. All that stays keeps its order, its attributes and its links.

use crate::{Mesh, Rebuild, Result};

impl Mesh {
    /// Only the points that are chosen, and the faces that have no others. A line is cut where it loses a point.
    pub fn keep_points(&self, is_kept: impl Fn(u32) -> bool) -> Result<Self> {
        let mut rebuild = Rebuild::new(self);
        rebuild.keep_normals();
        let mut renumbered = vec![0; self.positions().len()];
        for (point, &position) in (0..).zip(self.positions()).filter(|(point, _)| is_kept(*point)) {
            renumbered[point as usize] = rebuild.point(position, point);
        }
        for (face, points) in self.faces().iter().enumerate() {
            if points.iter().all(|&point| is_kept(point)) {
                rebuild.copy_face(face, |corner| renumbered[self.faces().corners()[corner] as usize]);
            }
        }
        for piece in self.lines().iter().flat_map(|line| line.split(|&point| !is_kept(point))) {
            rebuild.line(piece.iter().map(|&point| renumbered[point as usize]));
        }
        rebuild.finish_with_all_points()
    }

    /// Only the faces that are chosen, without the points that only the others used.
    pub fn keep_faces(&self, is_kept: impl Fn(usize) -> bool) -> Result<Self> {
        let mut rebuild = Rebuild::with_points(self);
        rebuild.keep_normals();
        for face in (0..self.faces().len()).filter(|&face| is_kept(face)) {
            rebuild.keep_face(face);
        }
        rebuild.finish()
    }

    /// Only the faces whose edges are all chosen, without the points that only the others used. A line is cut where
    /// it loses an edge.
    pub fn keep_edges(&self, is_kept: impl Fn(usize) -> bool) -> Result<Self> {
        let mut rebuild = Rebuild { lines: Default::default(), ..Rebuild::with_points(self) };
        rebuild.keep_normals();
        let adjacency = self.adjacency();
        for (face, mut corners) in self.faces().ranges().enumerate() {
            if corners.all(|corner| is_kept(adjacency.edge_of(corner))) {
                rebuild.keep_face(face);
            }
        }
        for line in self.lines().iter() {
            for piece in line.chunk_by(|&from, &to| adjacency.edge_between(from, to).is_none_or(&is_kept)) {
                rebuild.line(piece.iter().copied());
            }
        }
        rebuild.finish()
    }
}
