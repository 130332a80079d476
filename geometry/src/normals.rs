//! Normals of faces, points and corners.
//!
//! Around a point, each face counts by its angle there, so that a normal does not depend on how the surface is cut into
//! faces. Linked points count as one.

use crate::topology::Buckets;
use crate::{Attribute, Domain, Mesh};
use glam::{DVec3, Vec3};

/// The cosine of the angle above which an edge stays sharp: 40 degrees.
const SHARP: f32 = 0.766;
/// Around a point with more faces than this, comparing each with each would take too long.
const MOST_FACES_SMOOTHED: usize = 512;

/// Twice the area of a polygon, along its normal. Holds for concave polygons too.
pub fn area_vector(positions: &[Vec3], face: &[u32]) -> DVec3 {
    let from_first = |point: u32| positions[point as usize].as_dvec3() - positions[face[0] as usize].as_dvec3();
    face[1..].windows(2).map(|edge| from_first(edge[0]).cross(from_first(edge[1]))).sum()
}

/// A unit normal for each face, or zero for one without an area.
pub fn face_normals(mesh: &Mesh) -> Vec<Vec3> {
    mesh.faces().iter().map(|face| area_vector(mesh.positions(), face).normalize_or_zero().as_vec3()).collect()
}

/// A unit normal for each corner: the stored ones, or else smooth across shallow edges and sharp at the others.
pub fn corner_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut normals = flat_normals(mesh);
    let Some(stored) = mesh.attribute(Attribute::NORMAL, 3) else {
        return if mesh.is_faceted() { normals } else { smoothed(mesh, &normals, SHARP) };
    };
    for (face, corners) in mesh.faces().ranges().enumerate() {
        for corner in corners {
            let own = stored.at_corner(corner, mesh.faces().corners()[corner] as usize, face);
            normals[corner] = Vec3::from_slice(own).normalize_or(normals[corner]);
        }
    }
    normals
}

/// A unit normal for each corner, smooth across the edges whose angle has a cosine above `sharp`.
pub fn normals_by_angle(mesh: &Mesh, sharp: f32) -> Vec<Vec3> {
    smoothed(mesh, &flat_normals(mesh), sharp)
}

/// For each corner, its face's.
fn flat_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut normals = Vec::with_capacity(mesh.faces().corners().len());
    for face in mesh.faces().iter() {
        let normal = area_vector(mesh.positions(), face).normalize_or(DVec3::Y).as_vec3();
        normals.extend(std::iter::repeat_n(normal, face.len()));
    }
    normals
}

/// The stored ones, or else those of the faces around each point. Where there is neither, +Y.
pub(crate) fn point_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = match mesh.attribute(Attribute::NORMAL, 3) {
        Some(stored) => stored_on_points(mesh, stored),
        None => {
            let normals = face_normals(mesh);
            sums_by_angle(mesh, |face, _| normals[face])
        }
    };
    for (follower, leader) in mesh.links() {
        sums[follower] = sums[leader];
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
}

/// Where the faces around a point can have different ones, as at a hard edge, its leader gets the mean of them.
fn stored_on_points(mesh: &Mesh, stored: &Attribute) -> Vec<Vec3> {
    let mut normals: Vec<Vec3> = bytemuck::cast_slice(mesh.converted(stored, Domain::Point).numbers()).to_vec();
    let hard = if stored.domain() == Domain::Point {
        let unlike = mesh.links().filter(|&(follower, leader)| normals[follower] != normals[leader]);
        Vec::from_iter(unlike.map(|(_, leader)| leader))
    } else {
        Vec::from_iter(0..normals.len())
    };
    if hard.is_empty() {
        return normals;
    }
    let points = mesh.faces().corners();
    let stored_at = |face, corner| Vec3::from_slice(stored.at_corner(corner, points[corner] as usize, face));
    let means = sums_by_angle(mesh, |face, corner| stored_at(face, corner).normalize_or_zero());
    for leader in hard {
        normals[leader] = means[leader].normalize_or(normals[leader]);
    }
    normals
}

/// For each leader, the sum over its corners of `normal_at` that face and corner, times the angle there.
fn sums_by_angle(mesh: &Mesh, normal_at: impl Fn(usize, usize) -> Vec3) -> Vec<Vec3> {
    let angles = corner_angles(mesh);
    let mut sums = vec![Vec3::ZERO; mesh.positions().len()];
    for (face, corners) in mesh.faces().ranges().enumerate() {
        for corner in corners {
            sums[mesh.leader(mesh.faces().corners()[corner]) as usize] += normal_at(face, corner) * angles[corner];
        }
    }
    sums
}

fn corner_angles(mesh: &Mesh) -> Vec<f32> {
    let mut angles = Vec::with_capacity(mesh.faces().corners().len());
    for face in mesh.faces().iter() {
        let at = |corner: usize| mesh.positions()[face[corner % face.len()] as usize];
        angles.extend((0..face.len()).map(|corner| {
            let edge = |to: usize| (at(to) - at(corner)).normalize_or_zero();
            edge(corner + 1).dot(edge(corner + face.len() - 1)).clamp(-1.0, 1.0).acos()
        }));
    }
    angles
}

fn smoothed(mesh: &Mesh, flat: &[Vec3], sharp: f32) -> Vec<Vec3> {
    let angles = corner_angles(mesh);
    let points = mesh.positions().len();
    // Not by the mesh's adjacency, which would then stay in memory for every mesh that is merely drawn.
    let entries = mesh.faces().corners().iter().zip(0_u32..).map(|(&point, corner)| (mesh.leader(point), corner));
    let corners_at = Buckets::new(points, entries);
    let mut normals = flat.to_vec();
    for around in (0..points as u32).map(|point| corners_at.get(point)) {
        if around.len() > MOST_FACES_SMOOTHED {
            continue;
        }
        let around = around.iter().map(|&corner| corner as usize);
        for corner in around.clone() {
            let shallow = around.clone().filter(|&other| flat[other].dot(flat[corner]) > sharp);
            normals[corner] = shallow.map(|other| flat[other] * angles[other]).sum::<Vec3>().normalize_or(flat[corner]);
        }
    }
    normals
}
