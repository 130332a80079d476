//! UVs by projection onto a plane, a box, a cylinder or a sphere.
//!
//! Guarantee: all corners of a face lie on one side of the seam, so no face is stretched across the whole texture.

use super::store::store;
use crate::topology::Axis;
use glam::{Vec2, Vec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::area_vector;
use nestwire_graph::parallel::filled;
use nestwire_graph::{Attribute, Domain, Geometry, Mesh, Modify, Result, Run, choice, kind};
use std::f32::consts::{PI, TAU};

choice! {
    pub enum UvShape { Box, Plane, Cylinder, Sphere }
}

kind! {
    /// Gives faces UVs from where they are.
    pub struct ProjectUv {
        /// Box projects each face along the axis that it faces most.
        shape: UvShape = UvShape::Box,
        /// What a plane faces, or a cylinder or a sphere stands on.
        axis: Axis = Axis::Y,
        /// The length that one unit of UV covers. Around an axis, one unit is a whole turn.
        #[port(at_least(1e-9), measured_in("m"))]
        size: f64 = 1.0,
        /// The corners on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for ProjectUv {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let uvs = if self.shape == UvShape::Plane {
            let points = mesh.faces().corners();
            filled(points.len(), |corner| self.seen(&mesh, points[corner], self.axis as usize).truncate())
        } else {
            mesh.faces().per_corner(|face, uvs| self.project_face(&mesh, face, uvs))
        };
        store(mesh, "uv", Attribute::new(Domain::Corner, 2, bytemuck::cast_vec(uvs)), &self.mask, run)
    }
}

impl ProjectUv {
    #[inline]
    fn seen(&self, mesh: &Mesh, point: u32, axis: usize) -> Vec3 {
        seen_from(axis, mesh.positions()[point as usize]) / self.size as f32
    }

    /// For the shapes by which a corner's UV hangs on its face.
    fn project_face(&self, mesh: &Mesh, face: usize, uvs: &mut [Vec2]) {
        let points = mesh.faces().get(face);
        let corners = |axis: usize| points.iter().map(move |&point| self.seen(mesh, point, axis));
        if self.shape == UvShape::Box {
            let normal = area_vector(mesh.positions(), points).normalize_or_zero().as_vec3();
            let axis = normal.abs().max_position();
            for (uv, at) in uvs.iter_mut().zip(corners(axis)) {
                *uv = Vec2::new(at.x * normal[axis].signum(), at.y);
            }
            return;
        }
        let middle = turns(corners(self.axis as usize).sum());
        for (uv, at) in uvs.iter_mut().zip(corners(self.axis as usize)) {
            let down = if self.shape == UvShape::Sphere { at.truncate().length().atan2(at.z) / PI } else { -at.z };
            *uv = Vec2::new(turns_near(middle, at), down);
        }
    }
}

/// As seen from the tip of an axis: right, down, and along the axis itself.
fn seen_from(axis: usize, at: Vec3) -> Vec3 {
    match axis {
        0 => Vec3::new(-at.z, -at.y, at.x),
        1 => Vec3::new(at.x, at.z, at.y),
        _ => Vec3::new(at.x, -at.y, at.z),
    }
}

/// How far around the axis, from 0 to 1.
fn turns(at: Vec3) -> f32 {
    at.x.atan2(at.y) / TAU + 0.5
}

/// The same, but within half a turn of the face's middle. A corner on the axis takes the middle itself.
fn turns_near(middle: f32, at: Vec3) -> f32 {
    if at.truncate() == Vec2::ZERO { middle } else { turns(at) + (middle - turns(at)).round() }
}
