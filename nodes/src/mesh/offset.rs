//! Faces that move off their place and leave walls behind: extruding, insetting, and giving a sheet a thickness.

use super::edges::Edges;
use super::rebuild::{Rebuild, without_orphans};
use super::{face_normals, store};
use glam::Vec3;
use nestwire_graph::{Domain, Mesh, Result};

/// Corners that are sharper than this would shoot far out.
const LONGEST_MITRE: f32 = 4.0;

/// For each point, the step that takes it one unit from each of the chosen faces around it, or as near as may be.
pub fn even_steps(mesh: &Mesh, is_chosen: impl Fn(usize) -> bool) -> Vec<Vec3> {
    let (normals, count) = (face_normals(mesh), mesh.positions().len());
    let corners = || {
        mesh.faces()
            .iter()
            .enumerate()
            .filter(|(face, _)| is_chosen(*face))
            .flat_map(|(face, points)| points.iter().map(move |&point| (face, point as usize)))
    };
    // Least squares, with a little pull toward zero for the directions that no face decides.
    let (mut sums, mut products) = (vec![glam::DVec3::ZERO; count], vec![glam::DMat3::ZERO; count]);
    for (normal, point) in corners().map(|(face, point)| (normals[face].as_dvec3(), point)) {
        sums[point] += normal;
        products[point] += glam::DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
    }
    let step = |(sum, product): (glam::DVec3, glam::DMat3)| {
        let Some(ahead) = sum.try_normalize() else { return Vec3::ZERO };
        let along = ahead * sum.length() / ahead.dot(product * ahead);
        let damped = product + glam::DMat3::IDENTITY * 1e-4;
        let twice = (0..2).fold(along, |step, _| step + damped.inverse() * (sum - product * step));
        twice.as_vec3().clamp_length_max(LONGEST_MITRE)
    };
    sums.into_iter().zip(products).map(step).collect()
}

/// Moves the chosen faces, and joins them to where they were. Faces get the attributes `top` and `side`.
///
/// `moved` gives the new place of a corner. Unless the faces part, it must agree for the corners at one point.
pub fn lift(
    mesh: &Mesh,
    is_chosen: &[bool],
    do_part: bool,
    has_base: bool,
    moved: impl Fn(usize) -> Vec3,
) -> Result<Mesh> {
    let (edges, mut rebuild) = (Edges::of(mesh.faces()), Rebuild::with_points(mesh));
    let (mut of_point, mut of_corner) = (vec![None; mesh.positions().len()], mesh.faces().corners().to_vec());
    for corner in (0..of_corner.len()).filter(|&corner| is_chosen[edges.face(corner)]) {
        let point = edges.point(corner);
        let known = of_point[point as usize].filter(|_| !do_part);
        of_corner[corner] =
            *of_point[point as usize].insert(known.unwrap_or_else(|| rebuild.point(moved(corner), point)));
    }
    let mut marks = Vec::new();
    for (face, &is_top) in is_chosen.iter().enumerate() {
        rebuild.copy_face(face, false, |corner| of_corner[corner]);
        marks.resize(rebuild.face_count(), [f32::from(is_top), 0.0]);
    }
    for corner in (0..of_corner.len()).filter(|&corner| is_chosen[edges.face(corner)]) {
        if do_part || edges.twin(corner).is_none_or(|twin| !is_chosen[edges.face(twin)]) {
            let next = edges.next(corner);
            rebuild.face(
                edges.face(corner),
                [
                    (edges.point(corner), corner),
                    (edges.point(next), next),
                    (of_corner[next], next),
                    (of_corner[corner], corner),
                ],
            );
        }
    }
    marks.resize(rebuild.face_count(), [0.0, 1.0]);
    for face in (0..is_chosen.len()).filter(|&face| has_base && is_chosen[face]) {
        rebuild.copy_face(face, true, |corner| edges.point(corner));
    }
    marks.resize(rebuild.face_count(), [0.0; 2]);
    let mut lifted = rebuild.finish()?;
    for (index, name) in ["top", "side"].into_iter().enumerate() {
        store(&mut lifted, name, Domain::Face, marks.iter().map(|mark| [mark[index]]).collect())?;
    }
    without_orphans(lifted, &mesh.loose_points())
}

/// The step from a corner into its face that is one unit from both its edges, given unit directions along those.
pub fn mitre(onward: Vec3, backward: Vec3, normal: Vec3) -> Vec3 {
    let (first, second) = (normal.cross(onward), backward.cross(normal));
    ((first + second) / (1.0 + first.dot(second)).max(1e-6)).clamp_length_max(LONGEST_MITRE)
}

/// The unit directions from a corner to the next and to the one before.
pub fn directions(mesh: &Mesh, edges: &Edges, corner: usize) -> [Vec3; 2] {
    let at = |corner| mesh.positions()[edges.point(corner) as usize];
    [edges.next(corner), edges.previous(corner)].map(|other| (at(other) - at(corner)).normalize_or_zero())
}
