use super::{Attribute, Mesh};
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

/// A unit normal for each corner: the stored ones, or else smooth across shallow edges and sharp at the others.
pub fn corner_normals(mesh: &Mesh) -> Vec<Vec3> {
    let (positions, points) = (mesh.positions(), mesh.faces().corners());
    let stored = mesh.attribute(Attribute::NORMAL, 3);
    let mut normals = Vec::with_capacity(points.len());
    for (face, corners) in mesh.faces().ranges().enumerate() {
        let flat = area_vector(positions, &points[corners.clone()]).normalize_or(DVec3::Y).as_vec3();
        normals.extend(corners.map(|corner| match stored {
            Some(stored) => {
                Vec3::from_slice(stored.at_corner(corner, points[corner] as usize, face)).normalize_or(flat)
            }
            None => flat,
        }));
    }
    if stored.is_some() || mesh.is_faceted() { normals } else { smoothed(mesh, &normals, SHARP) }
}

/// A unit normal for each corner, smooth across the edges whose angle has a cosine above `sharp`.
pub fn normals_by_angle(mesh: &Mesh, sharp: f32) -> Vec<Vec3> {
    let of_face = |face| area_vector(mesh.positions(), face).normalize_or(DVec3::Y).as_vec3();
    smoothed(
        mesh,
        &Vec::from_iter(mesh.faces().iter().flat_map(|face| std::iter::repeat_n(of_face(face), face.len()))),
        sharp,
    )
}

/// The stored ones, or else those of the faces around each point. Where there is neither, +Y.
pub(super) fn point_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions().len()];
    match mesh.attribute(Attribute::NORMAL, 3) {
        Some(stored) => {
            sums.copy_from_slice(bytemuck::cast_slice(mesh.converted(stored, super::Domain::Point).numbers()))
        }
        None => {
            let angles = corner_angles(mesh);
            for (face, corners) in mesh.faces().iter().zip(mesh.faces().ranges()) {
                let normal = area_vector(mesh.positions(), face).normalize_or_zero().as_vec3();
                face.iter().zip(&angles[corners]).for_each(|(&point, angle)| sums[point as usize] += normal * angle);
            }
        }
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
}

/// Weighing by these makes a normal independent of how a surface is cut into faces.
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
    let (points, angles) = (mesh.faces().corners(), corner_angles(mesh));
    let mut by_point: Vec<usize> = (0..points.len()).collect();
    by_point.sort_unstable_by_key(|&corner| (points[corner], corner));

    let mut normals = flat.to_vec();
    for around in
        by_point.chunk_by(|&a, &b| points[a] == points[b]).filter(|around| around.len() <= MOST_FACES_SMOOTHED)
    {
        for &corner in around {
            let shallow = around.iter().filter(|&&other| flat[other].dot(flat[corner]) > sharp);
            normals[corner] =
                shallow.map(|&other| flat[other] * angles[other]).sum::<Vec3>().normalize_or(flat[corner]);
        }
    }
    normals
}
