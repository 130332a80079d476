//! Edges, and the ways from one element to the next. Each corner is a half-edge, which runs to the next corner.
//!
//! Half-edges are bucketed by their lower point, which finds those of one edge in linear time. Edges are numbered in
//! order of first use, by faces and then by lines. Linked points count as their leader throughout.

use super::{Buckets, Topology, collapses};
use std::sync::OnceLock;

const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct EdgeTable {
    ends: Vec<[u32; 2]>,
    sides: Vec<Sides>,
    /// The edge of each corner, and then of each segment of a line.
    edge_of: Vec<u32>,
    face_of: Vec<u32>,
    edges_at: OnceLock<Buckets<u32>>,
    corners_at: OnceLock<Buckets<u32>>,
}

/// The faces along one edge.
#[derive(Clone, Copy, Debug)]
struct Sides {
    count: u32,
    /// Of the first two.
    corners: [u32; 2],
}

impl EdgeTable {
    fn new(topology: &Topology) -> Self {
        let leader = |point| topology.links.leader(point);
        let half_edges = Vec::from_iter(topology.half_edges().map(|ends| ends.map(leader)));
        let mut edge_of = first_of_each_edge(topology.points, &half_edges);
        let mut ends = Vec::new();
        for (half_edge, &own_ends) in half_edges.iter().enumerate() {
            let first = edge_of[half_edge] as usize;
            if first == half_edge {
                edge_of[half_edge] = ends.len() as u32;
                ends.push(own_ends);
            } else {
                edge_of[half_edge] = edge_of[first];
            }
        }

        let mut sides = vec![Sides { count: 0, corners: [NONE; 2] }; ends.len()];
        let mut face_of = Vec::with_capacity(topology.faces.corners().len());
        for (face, corners) in topology.faces.ranges().enumerate() {
            face_of.resize(corners.end, face as u32);
            // A sphere's pole is often a ring of triangles with two corners in one place. They are no surface.
            if collapses(topology.faces.get(face), leader) {
                continue;
            }
            for corner in corners.filter(|&corner| half_edges[corner][0] != half_edges[corner][1]) {
                let sides = &mut sides[edge_of[corner] as usize];
                if let Some(free) = sides.corners.get_mut(sides.count as usize) {
                    *free = corner as u32;
                }
                sides.count += 1;
            }
        }
        Self { ends, sides, edge_of, face_of, edges_at: OnceLock::new(), corners_at: OnceLock::new() }
    }
}

/// For each half-edge, the first that joins the same two points.
fn first_of_each_edge(points: usize, half_edges: &[[u32; 2]]) -> Vec<u32> {
    let entries = half_edges.iter().zip(0_u32..).map(|(&[a, b], half_edge)| (a.min(b), (a.max(b), half_edge)));
    let mut by_lower_point = Buckets::new(points, entries);
    let mut firsts = vec![0; half_edges.len()];
    for point in 0..points {
        for of_edge in by_lower_point.sorted(point).chunk_by(|a, b| a.0 == b.0) {
            for &(_, half_edge) in of_edge {
                firsts[half_edge as usize] = of_edge[0].1;
            }
        }
    }
    firsts
}

/// The edges of a mesh, and what lies next to what. It is built once for a topology, and shared.
///
/// Each corner stands for the half-edge from its point to the next corner's. Linked points count as their
/// [leader](crate::Mesh::leader), so a seam is no boundary.
#[derive(Clone, Copy, Debug)]
pub struct Adjacency<'a> {
    topology: &'a Topology,
    table: &'a EdgeTable,
}

impl Topology {
    pub(crate) fn adjacency(&self) -> Adjacency<'_> {
        Adjacency { topology: self, table: self.edges.get_or_init(|| Box::new(EdgeTable::new(self))) }
    }
}

impl<'a> Adjacency<'a> {
    /// The two points of each edge, in order of first use by the faces and then by the lines.
    pub fn edges(&self) -> &'a [[u32; 2]] {
        &self.table.ends
    }

    /// The point at a corner.
    #[inline]
    pub fn point(&self, corner: usize) -> u32 {
        self.topology.links.leader(self.topology.faces.corners()[corner])
    }

    /// The face that a corner belongs to.
    #[inline]
    pub fn face_of(&self, corner: usize) -> usize {
        self.table.face_of[corner] as usize
    }

    /// The edge from a corner to the next.
    #[inline]
    pub fn edge_of(&self, corner: usize) -> usize {
        self.table.edge_of[corner] as usize
    }

    /// The edge of each corner, and then of each segment of a line.
    pub(crate) fn edges_of_half_edges(&self) -> &'a [u32] {
        &self.table.edge_of
    }

    /// The next corner of the same face.
    #[inline]
    pub fn next(&self, corner: usize) -> usize {
        let face = self.topology.faces.range(self.face_of(corner));
        if corner + 1 == face.end { face.start } else { corner + 1 }
    }

    /// The corner before it in the same face.
    #[inline]
    pub fn previous(&self, corner: usize) -> usize {
        let face = self.topology.faces.range(self.face_of(corner));
        if corner == face.start { face.end - 1 } else { corner - 1 }
    }

    /// The corner that runs along the same edge the other way, if just those two faces have that edge.
    #[inline]
    pub fn twin(&self, corner: usize) -> Option<usize> {
        let Sides { count: 2, corners } = self.table.sides[self.edge_of(corner)] else { return None };
        let own = corners.iter().position(|&own| own as usize == corner)?;
        let other = corners[1 - own] as usize;
        if self.point(other) == self.point(corner) { None } else { Some(other) }
    }

    /// How many faces have an edge: none on a line, one on a boundary, and more than two where it is not manifold.
    #[inline]
    pub fn face_count(&self, edge: usize) -> usize {
        self.table.sides[edge].count as usize
    }

    /// The corners that run along an edge: those of its first two faces.
    #[inline]
    pub fn corners_along(&self, edge: usize) -> &'a [u32] {
        &self.table.sides[edge].corners[..self.face_count(edge).min(2)]
    }

    /// The edges that end at a point, in order.
    pub fn edges_at(&self, point: u32) -> &'a [u32] {
        let edges_at = self.table.edges_at.get_or_init(|| {
            let edges = self.edges().iter().zip(0..).filter(|([a, b], _)| a != b);
            Buckets::new(self.topology.points, edges.flat_map(|(ends, edge)| ends.map(|end| (end, edge))))
        });
        edges_at.get(self.topology.links.leader(point))
    }

    /// The corners at a point, in order.
    pub fn corners_at(&self, point: u32) -> &'a [u32] {
        let corners_at = self.table.corners_at.get_or_init(|| {
            let corners = 0..self.table.face_of.len();
            Buckets::new(self.topology.points, corners.map(|corner| (self.point(corner), corner as u32)))
        });
        corners_at.get(self.topology.links.leader(point))
    }

    /// The point at the other end of each of [`edges_at`](Self::edges_at).
    pub fn neighbours(&self, point: u32) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        let edges = self.edges();
        let point = self.topology.links.leader(point);
        self.edges_at(point).iter().map(move |&edge| {
            let [a, b] = edges[edge as usize];
            if a == point { b } else { a }
        })
    }

    /// The edge that joins two points, if any does.
    pub fn edge_between(&self, a: u32, b: u32) -> Option<usize> {
        // From the end with fewer edges, so that the tip of a fine cone is not searched again and again.
        let (from, to) = if self.edges_at(a).len() <= self.edges_at(b).len() { (a, b) } else { (b, a) };
        let at = self.neighbours(from).position(|other| other == self.topology.links.leader(to))?;
        Some(self.edges_at(from)[at] as usize)
    }
}
