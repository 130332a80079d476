//! What a collapse has broken, and the points to lock so that the next does not.

use super::pockets::flat_pocket;
use super::wedges::Wedge;
use glam::DVec3;
use nestwire_graph::{Mesh, Result};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::fmt;

pub struct Faults {
    /// The ends of the edges that are not between just two triangles, where the mesh had no such edges.
    edges: Vec<[u32; 2]>,
    /// The points of each connected part that has vanished, or become two triangles back to back.
    lost_parts: Vec<Vec<u32>>,
}

impl Faults {
    /// Takes the flat pockets out of what a collapse has kept, and gives the faults that are left.
    pub fn after_mending(mesh: &Mesh, kept: &mut Vec<[Wedge; 3]>, may_go: &[bool]) -> Result<Self> {
        let mut collapsed = over_points_of(mesh, kept)?;
        let mut edges = newly_irregular_edges(mesh, &collapsed);
        let pockets = edges.iter().filter_map(|&ends| flat_pocket(&collapsed, ends, may_go));
        let pinched_off = FxHashSet::from_iter(pockets.flatten());
        if !pinched_off.is_empty() {
            *kept = (0..kept.len()).filter(|face| !pinched_off.contains(face)).map(|face| kept[face]).collect();
            collapsed = over_points_of(mesh, kept)?;
            edges = newly_irregular_edges(mesh, &collapsed);
        }
        Ok(Self { edges, lost_parts: lost_parts(mesh, &collapsed) })
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty() && self.lost_parts.is_empty()
    }

    /// Locks the ends of each edge, the extremes of each part, and more rings of their neighbours at each attempt.
    pub fn lock(self, mesh: &Mesh, attempt: usize, is_free: &mut [bool]) {
        let extremes = self.lost_parts.iter().flat_map(|part| extremes(mesh, part));
        lock_around(mesh, extremes.collect(), attempt - 1, is_free);
        lock_around(mesh, self.edges.into_flattened(), attempt, is_free);
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lost_parts.len(), self.edges.len()) {
            (parts, 0) => write!(f, "{parts} parts are lost"),
            (0, edges) => write!(f, "{edges} edges are not between two faces"),
            (parts, edges) => write!(f, "{parts} parts are lost, and {edges} edges are not between two faces"),
        }
    }
}

fn over_points_of(mesh: &Mesh, triangles: &[[Wedge; 3]]) -> Result<Mesh> {
    let faces = triangles.iter().map(|triangle| triangle.map(|wedge| wedge.point));
    Mesh::new(mesh.positions().to_vec(), faces.collect())
}

fn newly_irregular_edges(mesh: &Mesh, collapsed: &Mesh) -> Vec<[u32; 2]> {
    let mut edges = irregular_edges(collapsed);
    if !edges.is_empty() {
        let mut was_irregular = vec![false; mesh.positions().len()];
        for point in irregular_edges(mesh).into_flattened() {
            was_irregular[point as usize] = true;
        }
        edges.retain(|ends| ends.iter().any(|&end| !was_irregular[end as usize]));
    }
    edges
}

fn irregular_edges(mesh: &Mesh) -> Vec<[u32; 2]> {
    let adjacency = mesh.adjacency();
    let is_irregular = |edge: &usize| {
        adjacency.corners_along(*edge).first().is_some_and(|&own| adjacency.twin(own as usize).is_none())
    };
    (0..adjacency.edges().len()).filter(is_irregular).map(|edge| adjacency.edges()[edge]).collect()
}

fn lost_parts(mesh: &Mesh, collapsed: &Mesh) -> Vec<Vec<u32>> {
    let mut parts = UnionFind::new(mesh.positions().len());
    for face in mesh.faces().iter() {
        for &point in &face[1..] {
            parts.union(face[0], point);
        }
    }
    let part_of = parts.into_labeling();
    let mut is_alive = vec![false; part_of.len()];
    let adjacency = collapsed.adjacency();
    let opposite = |corner| adjacency.point(adjacency.previous(corner));
    for corner in collapsed.faces().ranges().map(|corners| corners.start) {
        let is_folded = adjacency.twin(corner).is_some_and(|twin| opposite(twin) == opposite(corner));
        is_alive[part_of[adjacency.point(corner) as usize] as usize] |= !is_folded;
    }
    let mut lost = BTreeMap::<_, Vec<_>>::new();
    for &point in mesh.faces().corners().iter().filter(|&&point| !is_alive[part_of[point as usize] as usize]) {
        lost.entry(part_of[point as usize]).or_default().push(point);
    }
    // What was a triangle with two sides from the start has lost nothing.
    lost.into_values().filter(|points| adjacency.corners_at(points[0]).is_empty() || points.len() > 6).collect()
}

/// The corners of a large tetrahedron among the points: each is the farthest from what those before it span.
fn extremes(mesh: &Mesh, points: &[u32]) -> [u32; 4] {
    let at = |point: u32| mesh.positions()[point as usize].as_dvec3();
    let farthest = |origin: u32, distance: &dyn Fn(DVec3) -> f64| {
        let distance_of = |point: &u32| distance(at(*point) - at(origin));
        points.iter().copied().max_by(|a, b| distance_of(a).total_cmp(&distance_of(b))).unwrap_or(origin)
    };
    let first = farthest(points[0], &DVec3::length);
    let second = farthest(first, &DVec3::length);
    let along = at(second) - at(first);
    let third = farthest(first, &|to| to.cross(along).length());
    let normal = along.cross(at(third) - at(first));
    [first, second, third, farthest(first, &|to| to.dot(normal).abs())]
}

/// Locks those points, and that many rings of their neighbours.
fn lock_around(mesh: &Mesh, mut ring: Vec<u32>, rings: usize, is_free: &mut [bool]) {
    let mut is_reached = vec![false; is_free.len()];
    for _ in 0..=rings {
        ring.retain(|&point| !std::mem::replace(&mut is_reached[point as usize], true));
        for &point in &ring {
            is_free[point as usize] = false;
        }
        ring = ring.iter().flat_map(|&point| mesh.adjacency().neighbours(point)).collect();
    }
}
