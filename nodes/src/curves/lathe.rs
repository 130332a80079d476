//! Surfaces of revolution about Y.
//!
//! Guarantee: a profile that is closed, or ends on the axis, gives a solid that faces outward, whichever way it runs.

use crate::curves::loft::{Loft, shares};
use crate::curves::polyline::{is_closed, paths};
use glam::{DVec3, Vec3};
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Mesh, Result, Run};

/// A point within this share of the profile's size from the axis is on it.
const ON_AXIS: f32 = 1e-6;

/// Points on the axis become poles. A part of a turn has caps, if its profile is closed or ends on the axis.
pub fn lathe(mesh: &Mesh, segments: u32, degrees: f64, run: &Run) -> Result<Mesh> {
    let paths = paths(mesh);
    let points: u64 = paths.iter().map(|path| path.len() as u64).sum();
    run.reserve(points.saturating_mul(2 * (u64::from(segments) + 1)))?;
    let [low, high] = mesh.bounds();
    let lathe = Lathe { mesh, segments, degrees, least_radius: ON_AXIS * low.distance(high) };
    let around = Vec::from_iter((0..=segments).map(|step| step as f32 / segments as f32));

    let mut loft = Loft::new(mesh);
    for mut path in paths {
        if (lathe.signed_volume(&path) > 0.0) == (degrees > 0.0) {
            path.reverse();
        }
        let rings = lathe.add_rings(&mut loft, &path);
        loft.add_sides(&rings, &shares(mesh, &path), &around);
        let ends_on_axis = lathe.radius(path[0]) + lathe.radius(path[path.len() - 1]) == 0.0;
        if !lathe.is_whole() && (is_closed(&path) || ends_on_axis) {
            loft.add_caps(&rings, &Vec::from_iter(path.iter().map(|&point| lathe.position(point).truncate())));
        }
    }
    // U runs around the axis, as on the primitives.
    for uv in &mut loft.uvs {
        uv.reverse();
    }
    loft.finish()
}

struct Lathe<'a> {
    mesh: &'a Mesh,
    segments: u32,
    degrees: f64,
    least_radius: f32,
}

impl Lathe<'_> {
    fn is_whole(&self) -> bool {
        self.degrees.abs() >= 360.0
    }

    fn position(&self, point: u32) -> Vec3 {
        self.mesh.positions()[point as usize]
    }

    fn radius(&self, point: u32) -> f32 {
        let radius = self.position(point).with_y(0.0).length();
        if radius > self.least_radius { radius } else { 0.0 }
    }

    /// A multiple of the volume of the cones' frustums that the path sweeps.
    fn signed_volume(&self, path: &[u32]) -> f32 {
        let frustum = |&[from, to]: &[u32; 2]| {
            let [a, b] = [from, to].map(|point| self.radius(point));
            (self.position(to).y - self.position(from).y) * (a * a + a * b + b * b)
        };
        path.array_windows().map(frustum).sum()
    }

    /// The path at each step of the turn.
    fn add_rings(&self, loft: &mut Loft, path: &[u32]) -> Vec<Vec<u32>> {
        let mut rings: Vec<Vec<u32>> = Vec::new();
        for step in 0..=self.segments {
            let (sin, cos) = sin_cos(self.degrees * f64::from(step) / f64::from(self.segments));
            let is_back_at_start = self.is_whole() && step == self.segments;
            let mut ring = Vec::new();
            for (index, &point) in path.iter().enumerate() {
                ring.push(if step > 0 && (is_back_at_start || self.radius(point) == 0.0) {
                    rings[0][index]
                } else if index > 0 && point == path[0] {
                    ring[0]
                } else {
                    let DVec3 { x, y, z } = self.position(point).as_dvec3();
                    loft.rebuild.point(DVec3::new(x * cos + z * sin, y, z * cos - x * sin).as_vec3(), point)
                });
            }
            rings.push(ring);
        }
        rings
    }
}
