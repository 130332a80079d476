//! Weighted normals: around a point, each face counts by its angle there times the area of its whole flat facet.
//!
//! Guarantee: they do not depend on how a flat region is cut into faces.

use crate::surface::{FaceSizes, Facets};
use crate::topology::sharpness_threshold;
use glam::{DVec3, Vec3};
use nestwire_graph::parallel::filled;
use nestwire_graph::{Domain, Mesh, trig};

/// The segments of a bevel often meet at just the angle that is asked for, and are small enough to be off by this many
/// degrees.
const LEEWAY: f64 = 0.5;

/// For each corner. Edges between faces that meet at more than that angle are sharp.
pub fn weighted_normals(mesh: &Mesh, degrees: f64) -> Vec<Vec3> {
    let faces = mesh.faces();
    let facets = facets_of_faces(mesh);
    let normal_of = |face: usize| facets[face].0;
    let fan_of = fans(mesh, &normal_of, f64::from(sharpness_threshold((degrees + LEEWAY).min(180.0))));
    let shares = faces.per_corner(|face, shares: &mut [f64]| {
        let points = faces.get(face);
        let at = |corner: usize| mesh.positions()[points[corner] as usize].as_dvec3();
        let (normal, area) = facets[face];
        let mut backward = at(points.len() - 1) - at(0);
        for (corner, share) in shares.iter_mut().enumerate() {
            let onward = at(if corner + 1 == points.len() { 0 } else { corner + 1 }) - at(corner);
            let angle = trig::atan2(onward.cross(backward).dot(normal), onward.dot(backward)).to_radians();
            // A sliver's angle can be a hair below zero, and a notch's is far below.
            *share = area * if angle < -1e-3 { angle + std::f64::consts::TAU } else { angle };
            backward = DVec3::ZERO - onward;
        }
    });
    let mut sums = vec![DVec3::ZERO; fan_of.iter().max().map_or(0, |&last| last as usize + 1)];
    for (face, corners) in faces.ranges().enumerate() {
        for corner in corners {
            sums[fan_of[corner] as usize] += normal_of(face) * shares[corner];
        }
    }
    faces.per_corner(|face, normals| {
        for (normal, &fan) in normals.iter_mut().zip(&fan_of[faces.range(face)]) {
            *normal = sums[fan as usize].normalize_or(normal_of(face)).as_vec3();
        }
    })
}

/// For each face, the normal of its facet and twice the area of that.
fn facets_of_faces(mesh: &Mesh) -> Vec<(DVec3, f64)> {
    let sizes = FaceSizes::of(mesh);
    let facets = Facets::of(mesh, &sizes);
    let mut areas = vec![0.0; facets.normals.len()];
    for (area, &facet) in sizes.areas.iter().zip(&facets.of_face) {
        areas[facet as usize] += area.length();
    }
    filled(mesh.faces().len(), |face| (facets.normal(face), areas[facets.of_face[face] as usize]))
}

/// For each corner, the number of its fan: the corners around a point that no sharp edge parts.
fn fans(mesh: &Mesh, normal_of: &(impl Fn(usize) -> DVec3 + Sync), threshold: f64) -> Vec<u32> {
    const NONE: u32 = u32::MAX;
    let adjacency = mesh.adjacency();
    let normal_at = |corner: usize| normal_of(adjacency.face_of(corner));
    let nexts = filled(mesh.count(Domain::Corner), |corner| match adjacency.twin(corner) {
        Some(twin) if normal_at(twin).dot(normal_at(corner)) > threshold => adjacency.next(twin) as u32,
        _ => NONE,
    });
    let mut fan_of = vec![NONE; nexts.len()];
    let mut count = 0;
    let mut passed = Vec::new();
    for first in 0..nexts.len() {
        let mut corner = first;
        while fan_of.get(corner) == Some(&NONE) {
            fan_of[corner] = count;
            passed.push(corner);
            corner = nexts[corner] as usize;
        }
        // An open fan may have been entered further on before.
        match fan_of.get(corner).copied() {
            Some(earlier) if earlier < count => passed.iter().for_each(|&corner| fan_of[corner] = earlier),
            _ => count += 1,
        }
        passed.clear();
    }
    fan_of
}
