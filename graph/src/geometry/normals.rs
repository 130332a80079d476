use super::{Attribute, Mesh};
use glam::{DVec3, Vec3};

/// The cosine of the angle above which an edge stays sharp: 40 degrees.
const SHARP: f32 = 0.766;
/// Around a point with more faces than this, comparing each with each would take too long.
const MOST_FACES_SMOOTHED: usize = 512;

/// Twice the area of a polygon, along its normal. Holds for concave polygons too.
pub(super) fn area_vector(positions: &[Vec3], face: &[u32]) -> DVec3 {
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
    if stored.is_some() || mesh.is_faceted() { normals } else { smoothed(mesh, &normals) }
}

fn smoothed(mesh: &Mesh, flat: &[Vec3]) -> Vec<Vec3> {
    let points = mesh.faces().corners();
    // Weighing by angle makes the result independent of how a surface is cut into faces.
    let mut angles = Vec::with_capacity(points.len());
    for face in mesh.faces().iter() {
        let at = |corner: usize| mesh.positions()[face[corner % face.len()] as usize];
        angles.extend((0..face.len()).map(|corner| {
            let edge = |to: usize| (at(to) - at(corner)).normalize_or_zero();
            edge(corner + 1).dot(edge(corner + face.len() - 1)).clamp(-1.0, 1.0).acos()
        }));
    }
    let mut by_point: Vec<usize> = (0..points.len()).collect();
    by_point.sort_unstable_by_key(|&corner| (points[corner], corner));

    let mut normals = flat.to_vec();
    for around in
        by_point.chunk_by(|&a, &b| points[a] == points[b]).filter(|around| around.len() <= MOST_FACES_SMOOTHED)
    {
        for &corner in around {
            let shallow = around.iter().filter(|&&other| flat[other].dot(flat[corner]) > SHARP);
            normals[corner] =
                shallow.map(|&other| flat[other] * angles[other]).sum::<Vec3>().normalize_or(flat[corner]);
        }
    }
    normals
}
