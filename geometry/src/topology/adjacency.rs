//! Edges, and the ways from one element to the next. Each corner is a half-edge, which runs to the next corner.
//!
//! Each point keeps a short list of its edges to earlier points, which finds a half-edge's edge in constant time. Edges
//! are numbered in order of first use, by faces and then by lines. Linked points count as their leader throughout.

use super::{Buckets, Topology, collapses};
use rustc_hash::FxHashMap;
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
        let Topology { faces, lines, links, .. } = topology;
        let leader = |point| links.leader(point);
        let half_edges = faces.corners().len() + lines.corners().len() - lines.len();
        let mut known = KnownEdges::new(topology.points, half_edges / 2);
        let mut edge_of = Vec::with_capacity(half_edges);
        for points in faces.iter() {
            let first = leader(points[0]);
            let mut from = first;
            for &to in &points[1..] {
                edge_of.push(known.edge([from, leader(to)]));
                from = leader(to);
            }
            edge_of.push(known.edge([from, first]));
        }
        for line in lines.iter() {
            edge_of.extend(line.array_windows().map(|ends| known.edge(ends.map(leader))));
        }

        let ends = known.ends;
        let mut sides = vec![Sides { count: 0, corners: [NONE; 2] }; ends.len()];
        for (face, corners) in faces.ranges().enumerate() {
            // A sphere's pole is often a ring of triangles with two corners in one place. They are no surface.
            if known.has_loops && collapses(faces.get(face), leader) {
                continue;
            }
            for corner in corners {
                let edge = edge_of[corner] as usize;
                if known.has_loops && ends[edge][0] == ends[edge][1] {
                    continue;
                }
                let sides = &mut sides[edge];
                if let Some(free) = sides.corners.get_mut(sides.count as usize) {
                    *free = corner as u32;
                }
                sides.count += 1;
            }
        }
        let face_of = faces.per_corner(|face, corners| corners.fill(face as u32));
        Self { ends, sides, edge_of, face_of, edges_at: OnceLock::new(), corners_at: OnceLock::new() }
    }
}

/// The edges so far, by their ends.
struct KnownEdges {
    ends: Vec<[u32; 2]>,
    /// For each point, the newest edge in its list.
    newest: Vec<u32>,
    /// For each edge, its earlier point, and the edge before it in the list of its later point.
    links: Vec<[u32; 2]>,
    /// Those that their point's list had no room for, as at the tip of a fine cone.
    crowded: FxHashMap<[u32; 2], u32>,
    /// Whether any joins a point to itself.
    has_loops: bool,
}

impl KnownEdges {
    const LONGEST_LIST: usize = 12;

    fn new(points: usize, expected: usize) -> Self {
        // A sheet has a few more than a closed surface.
        let room = expected + expected / 16;
        Self {
            ends: Vec::with_capacity(room),
            newest: vec![NONE; points],
            links: Vec::with_capacity(room),
            crowded: FxHashMap::default(),
            has_loops: false,
        }
    }

    /// The number of the edge between two points, which is added if it is new.
    #[inline(always)]
    fn edge(&mut self, ends @ [a, b]: [u32; 2]) -> u32 {
        let earlier = a.min(b);
        let later = a.max(b);
        let newest = self.newest[later as usize];
        let mut edge = newest;
        let mut length = 0;
        while let Some(&[other, before]) = self.links.get(edge as usize) {
            if other == earlier {
                return edge;
            }
            edge = before;
            length += 1;
        }
        let new = self.ends.len() as u32;
        if length < Self::LONGEST_LIST {
            self.newest[later as usize] = new;
        } else {
            let known = *self.crowded.entry([earlier, later]).or_insert(new);
            if known != new {
                return known;
            }
        }
        self.has_loops |= a == b;
        self.ends.push(ends);
        self.links.push([earlier, newest]);
        new
    }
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
    #[inline]
    pub(crate) fn adjacency(&self) -> Adjacency<'_> {
        Adjacency { topology: self, table: self.edges.get_or_init(|| Box::new(EdgeTable::new(self))) }
    }
}

impl<'a> Adjacency<'a> {
    /// The two points of each edge, in order of first use by the faces and then by the lines.
    #[inline]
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
    #[inline(always)]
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
    #[inline]
    pub fn edges_at(&self, point: u32) -> &'a [u32] {
        let edges_at = self.table.edges_at.get_or_init(|| {
            let edges = self.edges().iter().zip(0..).filter(|([a, b], _)| a != b);
            Buckets::new(self.topology.points, edges.flat_map(|(ends, edge)| ends.map(|end| (end, edge))))
        });
        edges_at.get(self.topology.links.leader(point))
    }

    /// The corners at a point, in order.
    #[inline]
    pub fn corners_at(&self, point: u32) -> &'a [u32] {
        let corners_at = self.table.corners_at.get_or_init(|| {
            let corners = 0..self.table.face_of.len();
            Buckets::new(self.topology.points, corners.map(|corner| (self.point(corner), corner as u32)))
        });
        corners_at.get(self.topology.links.leader(point))
    }

    /// The point at the other end of each of [`edges_at`](Self::edges_at).
    #[inline]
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
