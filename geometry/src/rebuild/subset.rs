//! A part of a mesh. All that stays keeps its order, its attributes and its links.

use crate::parallel::numbers_where;
use crate::{Mesh, Rebuild, Result};

impl Mesh {
    /// Only the points that are chosen, and the faces that have no others. A line is cut where it loses a point.
    pub fn keep_points(&self, is_kept: impl Fn(u32) -> bool + Sync) -> Result<Self> {
        let mut rebuild = Rebuild::new(self);
        rebuild.keep_normals();
        let renumbered = rebuild.keep_points(&numbers_where(self.positions().len(), |point| is_kept(point as u32)));
        let has_all = |face| self.faces().get(face).iter().fold(true, |has_all, &point| has_all & is_kept(point));
        let faces = numbers_where(self.faces().len(), has_all);
        rebuild.add_each(faces.len(), |batch, at| {
            batch.copy_face(faces[at] as usize, |corner| renumbered[self.faces().corners()[corner] as usize]);
        });
        for piece in self.lines().iter().flat_map(|line| line.split(|&point| !is_kept(point))) {
            rebuild.line(piece.iter().map(|&point| renumbered[point as usize]));
        }
        rebuild.finish_with_all_points()
    }

    /// Only the faces that are chosen, without the points that only the others used.
    pub fn keep_faces(&self, is_kept: impl Fn(usize) -> bool + Sync) -> Result<Self> {
        let mut rebuild = Rebuild::with_points(self);
        rebuild.keep_normals();
        let faces = numbers_where(self.faces().len(), is_kept);
        rebuild.add_each(faces.len(), |batch, at| batch.keep_face(faces[at] as usize));
        rebuild.finish()
    }

    /// Only the faces whose edges are all chosen, without the points that only the others used. A line is cut where
    /// it loses an edge.
    pub fn keep_edges(&self, is_kept: impl Fn(usize) -> bool + Sync) -> Result<Self> {
        let mut rebuild = Rebuild { lines: Default::default(), ..Rebuild::with_points(self) };
        rebuild.keep_normals();
        let adjacency = self.adjacency();
        rebuild.add_each(self.faces().len(), |batch, face| {
            if self.faces().range(face).all(|corner| is_kept(adjacency.edge_of(corner))) {
                batch.keep_face(face);
            }
        });
        for line in self.lines().iter() {
            for piece in line.chunk_by(|&from, &to| adjacency.edge_between(from, to).is_none_or(&is_kept)) {
                rebuild.line(piece.iter().copied());
            }
        }
        rebuild.finish()
    }
}
