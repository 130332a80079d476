//! Finding which points to link.
//!
//! Points in one place, with the same weights and morph offsets, are candidates for one link. They all get it, unless
//! an edge at that place would then have more than two faces, as where two solids touch. There the faces are paired:
//! each with its neighbour around the edge that bounds the same solid. Only the points of paired faces are linked, so
//! each solid is closed by itself.
//!
//! Guarantee: no edge has more than two faces that did not have them without links.

use super::links::position_bits;
use super::{Buckets, Links, Topology, collapses, sides};
use crate::{Domain, Mesh, area_vector};
use glam::{DVec3, Vec3};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::f64::consts::TAU;
use std::hash::BuildHasher;

/// Faces whose angle about an edge differs by less than this many radians lie on each other.
const COINCIDENT: f64 = 1e-3;

impl Mesh {
    /// The same mesh with those points linked that have equal positions, weights and morph offsets, unless that would
    /// make an edge non-manifold. Imports do this. No point is added, moved or renumbered.
    #[must_use]
    pub fn linked(&self) -> Self {
        let is_used = self.topology.used_points();
        let motions = self.motion_hashes();
        let mut firsts = FxHashMap::with_capacity_and_hasher(is_used.len(), FxBuildHasher);
        let mut candidates = Vec::from_iter(0..is_used.len() as u32);
        for point in (0..is_used.len()).filter(|&point| is_used[point]) {
            let key = (position_bits(self.positions()[point]), motions[point]);
            candidates[point] = *firsts.entry(key).or_insert(point as u32);
        }
        self.relinked(link_manifoldly(&self.topology, self.positions(), candidates))
    }

    /// For each point, a hash of all that decides where it goes.
    fn motion_hashes(&self) -> Vec<u64> {
        let mut hashes = vec![0_u64; self.positions().len()];
        for (name, attribute) in self.attributes() {
            if attribute.domain() != Domain::Point || !attribute.meaning().moves_points() {
                continue;
            }
            for (index, number) in attribute.nonzero() {
                let hash = &mut hashes[index as usize / attribute.width()];
                *hash = FxBuildHasher.hash_one((*hash, name, index as usize % attribute.width(), number.to_bits()));
            }
        }
        hashes
    }
}

/// One side of a face.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    /// The leader of `points[1]`, by which those of one edge are sorted together.
    far_leader: u32,
    /// The one with the lower leader comes first.
    points: [u32; 2],
    /// Whether the face runs from the first to the second.
    is_forward: bool,
    face: u32,
}

/// As many of the candidate links, given as the leader of each point, as keep the edges manifold.
pub fn link_manifoldly(topology: &Topology, positions: &[Vec3], candidates: Vec<u32>) -> Links {
    let mut is_contested = vec![false; candidates.len()];
    visit_edges(topology, &candidates, |edge| {
        if is_overfull(edge) {
            for point in edge[0].points {
                is_contested[candidates[point as usize] as usize] = true;
            }
        }
    });
    if !is_contested.contains(&true) {
        return Links::new(candidates);
    }

    let mut fans = UnionFind::<u32>::new(candidates.len());
    for (point, &leader) in (0..).zip(&candidates).filter(|(_, leader)| !is_contested[**leader as usize]) {
        fans.union(point, leader);
    }
    visit_edges(topology, &candidates, |edge| {
        if edge[0].points.iter().any(|&point| is_contested[candidates[point as usize] as usize]) {
            for [a, b] in pair_faces(topology, positions, edge) {
                fans.union(a.points[0], b.points[0]);
                fans.union(a.points[1], b.points[1]);
            }
        }
    });
    let mut firsts = FxHashMap::default();
    let leaders = (0..).zip(fans.into_labeling()).map(|(point, fan)| *firsts.entry(fan).or_insert(point));
    Links::new(without_pinches(topology, leaders.collect()))
}

/// Whether links would give it more than two faces.
fn is_overfull(edge: &[HalfEdge]) -> bool {
    edge.len() > 2 && edge.iter().any(|half_edge| half_edge.points != edge[0].points)
}

/// Calls `visit` with the half-edges of each edge that has a linked end.
fn visit_edges(topology: &Topology, leaders: &[u32], mut visit: impl FnMut(&[HalfEdge])) {
    let leader = |point: u32| leaders[point as usize];
    let mut has_followers = vec![false; leaders.len()];
    for point in (0..leaders.len() as u32).filter(|&point| leader(point) != point) {
        has_followers[leader(point) as usize] = true;
    }
    let is_linked = |point: u32| has_followers[leader(point) as usize];
    let mut half_edges = Vec::new();
    for (points, face) in topology.faces.iter().zip(0..) {
        if !points.iter().any(|&point| is_linked(point)) || collapses(points, leader) {
            continue;
        }
        for [from, to] in sides(points) {
            if leader(from) != leader(to) && (is_linked(from) || is_linked(to)) {
                let is_forward = leader(from) < leader(to);
                let points = if is_forward { [from, to] } else { [to, from] };
                half_edges.push(HalfEdge { far_leader: leader(points[1]), points, is_forward, face });
            }
        }
    }
    let mut by_point = Buckets::new(leaders.len(), half_edges.iter().map(|&own| (leader(own.points[0]), own)));
    for point in 0..leaders.len() {
        for edge in by_point.sorted(point).chunk_by(|a, b| a.far_leader == b.far_leader) {
            visit(edge);
        }
    }
}

/// The pairs of faces along one edge that belong together, and do not share its points yet.
fn pair_faces(topology: &Topology, positions: &[Vec3], edge: &[HalfEdge]) -> Vec<[HalfEdge; 2]> {
    let [near, far] = edge[0].points.map(|point| positions[point as usize].as_dvec3());
    let axis = (far - near).normalize_or(DVec3::Y);
    let (right, up) = axis.any_orthonormal_pair();
    let angle_of = |half_edge: &HalfEdge| {
        let normal = area_vector(positions, topology.faces.get(half_edge.face as usize));
        let sense = if half_edge.is_forward { 1.0 } else { -1.0 };
        let into_face = normal.cross(axis) * sense;
        // Of two faces that lie on each other, the one that ends a solid comes before the one that starts the next.
        (into_face.dot(up).atan2(into_face.dot(right)) - sense * COINCIDENT).rem_euclid(TAU)
    };
    let unpaired = edge.chunk_by(|a, b| a.points == b.points).filter(|sharing| sharing.len() == 1);
    let mut around = Vec::from_iter(unpaired.map(|alone| (angle_of(&alone[0]), alone[0])));
    around.sort_by(|a, b| a.0.total_cmp(&b.0));

    // Going round the edge, a solid starts at a backward face and ends at the next forward one.
    let mut pairs = Vec::new();
    for (at, &(start_angle, start)) in around.iter().enumerate() {
        let (end_angle, end) = around[(at + 1) % around.len()];
        let is_back_to_back = (end_angle - start_angle).rem_euclid(TAU) > TAU - 4.0 * COINCIDENT;
        if !start.is_forward && end.is_forward && !is_back_to_back {
            pairs.push([start, end]);
        }
    }
    pairs
}

/// A surface that touches itself along one edge still has four faces there. One end of such an edge is unlinked.
fn without_pinches(topology: &Topology, mut leaders: Vec<u32>) -> Vec<u32> {
    loop {
        let mut must_part = vec![false; leaders.len()];
        visit_edges(topology, &leaders, |edge| {
            if is_overfull(edge) {
                let end = usize::from(edge.iter().all(|own| own.points[0] == edge[0].points[0]));
                must_part[leaders[edge[0].points[end] as usize] as usize] = true;
            }
        });
        if !must_part.contains(&true) {
            return leaders;
        }
        for (leader, point) in leaders.iter_mut().zip(0..).filter(|(leader, _)| must_part[**leader as usize]) {
            *leader = point;
        }
    }
}
