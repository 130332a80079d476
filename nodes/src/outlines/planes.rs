//! Outlines in space: sorting them into the planes that they lie in.

use super::{FillRule, Region, regions};
use crate::health::resolution;
use crate::spatial::lbvh::{box_around, clusters, widened};
use glam::{DVec2, DVec3};
use nestwire_graph::geometry::area_vector;
use nestwire_graph::{Mesh, Result};
use rayon::prelude::*;

/// An outline may leave its plane by this share of its size, and still lie in it.
const FLAT: f64 = 1e-3;

/// The regions within rings of a mesh's points, each with its plane. That faces the positive side of the nearest axis.
pub fn regions_in_space(mesh: &Mesh, rings: &[&[u32]], rule: FillRule) -> Result<Vec<(Plane, Region)>> {
    let of_plane = |(plane, rings): (Plane, Vec<&[u32]>)| {
        let regions = regions(mesh, &rings, &|point| plane.flat(mesh, point), rule)?;
        Ok(Vec::from_iter(regions.into_iter().map(|region| (plane, region))))
    };
    let found: Vec<_> = coplanar_groups(mesh, rings).into_par_iter().map(of_plane).collect::<Result<_>>()?;
    let mut found = Vec::from_iter(found.into_iter().flatten());
    found.sort_by_key(|(_, region)| region.first_point());
    Ok(found)
}

/// The paths that lie near each other in one plane.
pub fn coplanar_groups<'a>(mesh: &Mesh, paths: &[&'a [u32]]) -> Vec<(Plane, Vec<&'a [u32]>)> {
    let box_of = |path: &&[u32]| {
        let bounds = box_around(path.iter().map(|&point| mesh.positions()[point as usize]));
        widened(bounds, FLAT as f32 * bounds.diagonal().length())
    };
    let of_cluster = |cluster: Vec<usize>| planes(mesh, &Vec::from_iter(cluster.into_iter().map(|own| paths[own])));
    clusters(&Vec::from_iter(paths.iter().map(box_of))).into_par_iter().flat_map_iter(of_cluster).collect()
}

/// A view of a mesh along a normal.
#[derive(Clone, Copy)]
pub struct Plane {
    /// Right and up.
    pub axes: [DVec3; 2],
}

impl Plane {
    pub fn facing(normal: DVec3) -> Self {
        let right = DVec3::X.reject_from_normalized(normal);
        let right = if right.length() > FLAT { right } else { DVec3::NEG_Z.reject_from_normalized(normal) }.normalize();
        Self { axes: [right, normal.cross(right)] }
    }

    pub fn flat(&self, mesh: &Mesh, point: u32) -> DVec2 {
        self.axes.map(|axis| axis.dot(mesh.positions()[point as usize].as_dvec3())).into()
    }
}

/// The normal of a ring, whichever way it runs. A figure of eight has one too, though its areas cancel.
pub fn normal_of(mesh: &Mesh, ring: &[u32]) -> Option<DVec3> {
    let fan = || ring[1..].array_windows().map(|&[b, c]| area_vector(mesh.positions(), &[ring[0], b, c]));
    let largest = fan().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let whole: DVec3 = fan().sum();
    let normal = if whole.length() > FLAT * largest.length() { whole } else { largest }.try_normalize()?;
    Some(normal * normal[normal.abs().max_position()].signum())
}

/// How far a ring gets from its first point, by some measure.
fn reach(mesh: &Mesh, ring: &[u32], measure: impl Fn(DVec3) -> f64) -> f64 {
    let at = |point: u32| mesh.positions()[point as usize].as_dvec3();
    ring.iter().map(|&point| measure(at(point) - at(ring[0]))).fold(0.0, f64::max)
}

/// Whether a ring leaves its plane by more than rounding explains.
pub fn is_warped(mesh: &Mesh, ring: &[u32]) -> bool {
    let rounding = 4.0 * resolution(ring.iter().map(|&point| mesh.positions()[point as usize]));
    let slack = FLAT * reach(mesh, ring, DVec3::length) + f64::from(rounding);
    normal_of(mesh, ring).is_some_and(|normal| reach(mesh, ring, |offset| offset.dot(normal).abs()) > slack)
}

/// The rings of each plane. Those in another plane are no holes, however they look from above.
///
/// Each plane is that of its largest ring, and is as thick as that ring is warped.
fn planes<'a>(mesh: &Mesh, rings: &[&'a [u32]]) -> Vec<(Plane, Vec<&'a [u32]>)> {
    let at = |point: &u32| mesh.positions()[*point as usize].as_dvec3();
    let mut left = Vec::from_iter(rings.iter().map(|&ring| (reach(mesh, ring, DVec3::length), ring)));
    let mut planes = Vec::new();
    while let Some(first) = (0..left.len()).max_by(|&a, &b| left[a].0.total_cmp(&left[b].0)) {
        let (size, largest) = left[first];
        let Some(normal) = normal_of(mesh, largest) else {
            planes.push((Plane::facing(DVec3::Z), vec![left.remove(first).1]));
            continue;
        };
        let offset = |point: &u32| at(point) - at(&largest[0]);
        let warp = reach(mesh, largest, |offset| offset.dot(normal).abs());
        let lies_in =
            |point: &u32| offset(point).dot(normal).abs() <= 2.0 * warp + FLAT * offset(point).length().max(size);
        let own = left.extract_if(.., |(_, ring)| ring.iter().all(lies_in)).map(|(_, ring)| ring);
        planes.push((Plane::facing(normal), own.collect()));
    }
    planes
}
