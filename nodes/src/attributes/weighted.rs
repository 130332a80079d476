//! Weighted normals: around a point, each face counts by its angle there times the area of its whole flat facet.
//!
//! Guarantee: they do not depend on how a flat region is cut into faces.

use crate::surface::Facets;
use crate::topology::sharpness_threshold;
use glam::{DVec3, Vec3};
use nestwire_graph::geometry::area_vector;
use nestwire_graph::{Domain, Mesh};
use petgraph::unionfind::UnionFind;

/// The segments of a bevel often meet at just the angle that is asked for, and are small enough to be off by this many
/// degrees.
const LEEWAY: f64 = 0.5;

/// For each corner. Edges between faces that meet at more than that angle are sharp.
pub fn weighted_normals(mesh: &Mesh, degrees: f64) -> Vec<Vec3> {
    let adjacency = mesh.adjacency();
    let facets = Facets::of(mesh);
    let mut areas = vec![0.0; facets.normals.len()];
    for (points, &facet) in mesh.faces().iter().zip(&facets.of_face) {
        areas[facet as usize] += area_vector(mesh.positions(), points).length();
    }
    let corners = 0..mesh.count(Domain::Corner);
    let normal_at = |corner: usize| facets.normal(adjacency.face_of(corner));
    let threshold = f64::from(sharpness_threshold((degrees + LEEWAY).min(180.0)));
    let mut fans = UnionFind::new(corners.len());
    for corner in corners.clone() {
        if let Some(twin) = adjacency.twin(corner).filter(|&twin| normal_at(twin).dot(normal_at(corner)) > threshold) {
            fans.union(corner, adjacency.next(twin));
        }
    }
    let fan_of = fans.into_labeling();
    let at = |corner: usize| mesh.positions()[adjacency.point(corner) as usize].as_dvec3();
    let mut sums = vec![DVec3::ZERO; corners.len()];
    for corner in corners.clone() {
        let [onward, backward] =
            [adjacency.next(corner), adjacency.previous(corner)].map(|other| at(other) - at(corner));
        let angle = onward.cross(backward).dot(normal_at(corner)).atan2(onward.dot(backward));
        // A sliver's angle can be a hair below zero, and a notch's is far below.
        let angle = if angle < -1e-3 { angle + std::f64::consts::TAU } else { angle };
        sums[fan_of[corner]] += normal_at(corner) * angle * areas[facets.of_face[adjacency.face_of(corner)] as usize];
    }
    corners.map(|corner| sums[fan_of[corner]].try_normalize().unwrap_or(normal_at(corner)).as_vec3()).collect()
}
