//! Attributes on edges. An edge on which any is other than zero is marked, and is kept in shape as a seam is.
//!
//! Each end of a marked edge goes to the point that it was collapsed into, and the mark to the edge between those.

use nestwire_graph::geometry::Stencils;
use nestwire_graph::{Attribute, Domain, Mesh, Result};
use rustc_hash::FxHashSet;

pub struct Marks<'a> {
    mesh: &'a Mesh,
    /// The ends of the marked edges, the lower first.
    marked: FxHashSet<[u32; 2]>,
}

fn on_edges(mesh: &Mesh) -> impl Iterator<Item = (&str, &Attribute)> {
    mesh.attributes().filter(|(_, attribute)| attribute.domain() == Domain::Edge)
}

fn marked_edges(attribute: &Attribute) -> impl Iterator<Item = usize> {
    attribute.nonzero().map(|(number, _)| number as usize / attribute.width())
}

impl<'a> Marks<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        let edges = on_edges(mesh).flat_map(|(_, attribute)| marked_edges(attribute));
        let marked = edges.map(|edge| mesh.adjacency().edges()[edge]).map(|[a, b]| [a.min(b), a.max(b)]).collect();
        Self { mesh, marked }
    }

    #[inline]
    pub fn has(&self, a: u32, b: u32) -> bool {
        !self.marked.is_empty() && self.marked.contains(&[a.min(b), a.max(b)])
    }

    /// Puts the marks on the decimated mesh, given the new point for each old one. Gives the attributes that have lost
    /// a mark: its edge is gone, and none with its value ends where it was.
    pub fn carry(&self, decimated: &mut Mesh, new_points: &[u32]) -> Result<Vec<&'a str>> {
        let mut thinned = Vec::new();
        for (name, attribute) in on_edges(self.mesh) {
            let adjacency = decimated.adjacency();
            let new_ends = |edge: usize| self.mesh.adjacency().edges()[edge].map(|end| new_points[end as usize]);
            let mut sources = vec![None; adjacency.edges().len()];
            for edge in marked_edges(attribute) {
                let [a, b] = new_ends(edge);
                if let Some(new) = adjacency.edge_between(a, b) {
                    sources[new].get_or_insert(edge as u32);
                }
            }
            let lives_on = |edge: usize| {
                let there = adjacency.edges_at(new_ends(edge)[0]).iter().filter_map(|&new| sources[new as usize]);
                there.map(|other| attribute.get(other as usize)).any(|value| value == attribute.get(edge))
            };
            if !marked_edges(attribute).all(lives_on) {
                thinned.push(name);
            }
            decimated.set_attribute(name, Stencils::picking(sources).carry(attribute))?;
        }
        Ok(thinned)
    }
}
