//! Steps that take a point an even distance from the faces or the edges around it.

use glam::{DMat3, DVec3, Vec3};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::face_normals;
use nestwire_graph::parallel::filled;

/// Corners that are sharper than this would shoot far out.
const LONGEST_MITRE: f32 = 4.0;
/// Holds a step back in the directions that no face decides.
const DAMPING: f64 = 1e-4;

/// For each point, the step that takes it one unit from each of the chosen faces around it, or as near as may be.
/// The mesh has no links.
pub fn even_steps(mesh: &Mesh, is_chosen: impl Fn(usize) -> bool + Sync) -> Vec<Vec3> {
    let normals = face_normals(mesh);
    let sums = mesh.onto_points((DVec3::ZERO, DMat3::ZERO), |sums, face| {
        if !is_chosen(face) {
            return;
        }
        let normal = normals[face].as_dvec3();
        let own = DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
        for &point in mesh.faces().get(face) {
            if let Some((sum, product)) = sums.get_mut(point) {
                *sum += normal;
                *product += own;
            }
        }
    });
    filled(sums.len(), |point| least_squares_step(sums[point].0, sums[point].1))
}

/// For each point, the mean of the values of the faces around it that have one, or else zero.
pub fn mean_on_points(mesh: &Mesh, value_of: impl Fn(usize) -> Option<f32> + Sync) -> Vec<f32> {
    let sums = mesh.onto_points((0.0, 0_u32), |sums, face| {
        let Some(value) = value_of(face) else { return };
        for &point in mesh.faces().get(face) {
            if let Some((sum, count)) = sums.get_mut(point) {
                *sum += value;
                *count += 1;
            }
        }
    });
    sums.into_iter().map(|(sum, count)| sum / count.max(1) as f32).collect()
}

/// Solves `product * step = sum`, by two damped iterations from the best step along the mean normal.
fn least_squares_step(sum: DVec3, product: DMat3) -> Vec3 {
    let Some(ahead) = sum.try_normalize() else { return Vec3::ZERO };
    let inverse = (product + DMat3::IDENTITY * DAMPING).inverse();
    let mut step = ahead * sum.length() / ahead.dot(product * ahead);
    for _ in 0..2 {
        step += inverse * (sum - product * step);
    }
    step.as_vec3().clamp_length_max(LONGEST_MITRE)
}

/// The step from a corner into its face that is one unit from both its edges, given unit directions along those.
#[inline]
pub fn mitre(onward: Vec3, backward: Vec3, normal: Vec3) -> Vec3 {
    let first = normal.cross(onward).normalize_or_zero();
    let second = backward.cross(normal).normalize_or_zero();
    let between = first + second;
    let step = 2.0 * between / between.length_squared().max(1e-20);
    // At a notch, the lines beside both edges meet far outside the face's own corner.
    if step.dot(onward) < 0.0 { step.clamp_length_max(LONGEST_MITRE) } else { step }
}

#[inline]
pub fn corner_position(mesh: &Mesh, corner: usize) -> Vec3 {
    mesh.positions()[mesh.faces().corners()[corner] as usize]
}

/// The unit direction from a corner to the next.
#[inline]
pub fn onward(mesh: &Mesh, corner: usize) -> Vec3 {
    (corner_position(mesh, mesh.adjacency().next(corner)) - corner_position(mesh, corner)).normalize_or_zero()
}

/// The unit direction from a corner to the one before.
#[inline]
pub fn backward(mesh: &Mesh, corner: usize) -> Vec3 {
    (corner_position(mesh, mesh.adjacency().previous(corner)) - corner_position(mesh, corner)).normalize_or_zero()
}
