//! Cutting n-gons into triangles: a quad along a diagonal that lies within it, a convex n-gon as a fan, and any other
//! by ear clipping. A corner on a straight side can leave a sliver that way, or be skipped, which would open the mesh
//! there. Such a face gets its constrained Delaunay triangulation instead, and so does any with many corners.
//!
//! Guarantee: every triangle is wound like its face, and a face that does not cross itself takes time n log n.

use crate::parallel::{for_each, parts};
use crate::quads::{Quads, RUN};
use crate::{Cells, Mesh, area_vector};
use glam::{DVec2, DVec3, Vec3};
use multiversion::multiversion;
use std::ops::Range;

/// A point that was put on a straight side lies off it by up to this share of its largest coordinate.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// Ear clipping is quadratic at worst, and so is a search among the triangles of a fan.
const MOST_CORNERS_CUT_QUICKLY: usize = 128;

/// A piece of a face.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Triangle {
    /// Three of the mesh's corners, wound like the face.
    pub corners: [u32; 3],
    /// The face that it belongs to.
    pub face: u32,
}

/// Cuts every face into triangles, concave ones too. They come in the order of the faces.
pub fn triangulate(mesh: &Mesh) -> Vec<Triangle> {
    let faces = mesh.faces();
    let batches = faces.batches();
    let lengths = batches.iter().map(|batch| faces.corners_of(batch).len() - 2 * batch.len());
    let mut triangles = vec![Triangle::default(); lengths.clone().sum()];
    // A face that crosses itself may give another number of triangles than it has room for.
    let mut misfits = vec![None; batches.len()];
    let mut parts = parts(&mut triangles, lengths);
    for_each(batches.iter().zip(&mut parts).zip(&mut misfits), |((batch, part), misfit)| {
        let mut triangulator = Triangulator::default();
        let mut own = Vec::with_capacity(part.len());
        triangulator.visit(mesh, batch.clone(), |face, cut| {
            own.extend(cut.iter().map(|&corners| Triangle { corners, face: face as u32 }));
        });
        if own.len() == part.len() { part.copy_from_slice(&own) } else { *misfit = Some(own) }
    });
    if misfits.iter().all(Option::is_none) {
        return triangles;
    }
    parts.iter().zip(&misfits).flat_map(|(part, misfit)| misfit.as_deref().unwrap_or(part)).copied().collect()
}

/// Calls `visit` with each face, and whether it is *plain*: a triangle, or a quad whose first diagonal lies within it
/// and leaves no sliver. Most are, and need no flattening.
#[inline(always)]
fn visit_plainness(mesh: &Mesh, faces: Range<usize>, mut visit: impl FnMut(usize, bool)) {
    let mut quads = Quads::new();
    for first in faces.clone().step_by(RUN) {
        let run = first..faces.end.min(first + RUN);
        if mesh.faces().corners_of(&run).len() == 3 * run.len() {
            run.for_each(|face| visit(face, true));
            continue;
        }
        quads.gather(mesh, run.clone());
        for (at, (face, is_sure)) in run.zip(surely_plain_quads(&quads)).enumerate() {
            let is_plain_quad = || quads.sides(at) == 4 && is_just_plain(quads.corners(at).map(Vec3::as_dvec3));
            visit(face, is_sure || quads.sides(at) == 3 || is_plain_quad());
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn surely_plain_quads(quads: &Quads) -> [bool; RUN] {
    let mut flags = [false; RUN];
    for (at, flag) in flags[..quads.len()].iter_mut().enumerate() {
        *flag = (quads.sides(at) == 4) & is_surely_plain(quads.corners(at));
    }
    flags
}

/// In single precision, with room for its rounding.
#[inline(always)]
fn is_surely_plain([a, b, c, d]: [Vec3; 4]) -> bool {
    let diagonal = c - a;
    let first = (b - a).cross(diagonal);
    let second = diagonal.cross(d - a);
    let normal = first + second;
    let low = a.min(b).min(c.min(d));
    let high = a.max(b).max(c.max(d));
    // Sums of the axes are at least the lengths, and take no root.
    let slack = 16.0 * ROUNDING as f32 * high.max(-low).max_element();
    let least = slack * (high - low).element_sum() * normal.abs().element_sum();
    first.dot(normal).min(second.dot(normal)) > least + f32::MIN_POSITIVE
}

#[cold]
fn is_just_plain([a, b, c, d]: [DVec3; 4]) -> bool {
    let diagonal = c - a;
    let normal = diagonal.cross(d - b);
    let smaller_half = (b - a).cross(diagonal).dot(normal).min(diagonal.cross(d - a).dot(normal));
    let low = a.min(b).min(c.min(d));
    let high = a.max(b).max(c.max(d));
    let slack = ROUNDING * high.max(-low).max_element();
    // No side is longer than the diagonal of the bounds.
    smaller_half > 0.0 && smaller_half.powi(2) > slack.powi(2) * low.distance_squared(high) * normal.length_squared()
}

/// Cuts faces, and keeps its memory from each for the next.
#[derive(Default)]
pub struct Triangulator {
    earcut: earcut::Earcut<f64>,
    outline: Vec<DVec2>,
    /// A triangle that is no higher than this is a sliver.
    slack: f64,
    ears: Vec<u32>,
}

impl Triangulator {
    /// Whether all those faces are cut as fans from their first corners, for being triangles or plain quads.
    pub fn are_plain(mesh: &Mesh, faces: Range<usize>) -> bool {
        let mut are_plain = true;
        visit_plainness(mesh, faces, |_, is_plain| are_plain &= is_plain);
        are_plain
    }

    /// Calls `visit` with each of those faces, and the corners of the triangles that [`triangulate`] makes of it.
    #[inline]
    pub fn visit(&mut self, mesh: &Mesh, faces: Range<usize>, mut visit: impl FnMut(usize, &[[u32; 3]])) {
        visit_plainness(
            mesh,
            faces,
            #[inline(always)]
            |face, is_plain| {
                let corners = mesh.faces().range(face);
                let first = corners.start as u32;
                let fan = [[first, first + 1, first + 2], [first, first + 2, first + 3]];
                match corners.len() {
                    3 => visit(face, &fan[..1]),
                    _ if is_plain => visit(face, &fan),
                    _ => visit(face, self.cut_face(mesh, face)),
                }
            },
        );
    }

    fn cut_face(&mut self, mesh: &Mesh, face: usize) -> &[[u32; 3]] {
        self.flatten(mesh, mesh.faces().get(face));
        self.cut();
        let first = mesh.faces().range(face).start as u32;
        self.ears.iter_mut().for_each(|corner| *corner += first);
        self.ears.as_chunks().0
    }

    /// Takes a face into its own plane, in a basis in which it runs counter-clockwise.
    fn flatten(&mut self, mesh: &Mesh, points: &[u32]) {
        let normal = area_vector(mesh.positions(), points).normalize_or(DVec3::Y);
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        let origin = mesh.positions()[points[0] as usize].as_dvec3();
        self.outline.clear();
        self.outline.extend(points.iter().map(|&point| {
            let offset = mesh.positions()[point as usize].as_dvec3() - origin;
            DVec2::new(offset.dot(across), offset.dot(up))
        }));
        let reach = points.iter().map(|&point| mesh.positions()[point as usize].abs().max_element());
        self.slack = ROUNDING * f64::from(reach.fold(0.0, f32::max));
    }

    fn cut(&mut self) {
        let count = self.outline.len() as u32;
        let is_small = self.outline.len() <= MOST_CORNERS_CUT_QUICKLY;
        if is_small {
            self.cut_quickly();
        }
        let ears = self.ears.as_chunks::<3>().0;
        if is_small && ears.len() + 2 == self.outline.len() && ears.iter().all(|&ear| self.turns_left(ear)) {
            return;
        }
        let sides = Vec::from_iter((0..count).map(|at| [at, (at + 1) % count]));
        match Cells::new(&self.outline, &sides, &[]).and_then(Cells::inside) {
            Some(triangles) => self.ears = triangles.into_flattened(),
            None => self.cut_quickly(),
        }
    }

    fn cut_quickly(&mut self) {
        let count = self.outline.len() as u32;
        self.ears.clear();
        if count == 4 {
            let is_first_diagonal_inside = self.turn([0, 1, 2]) > 0.0 && self.turn([0, 2, 3]) > 0.0;
            self.ears.extend(if is_first_diagonal_inside { [0, 1, 2, 0, 2, 3] } else { [0, 1, 3, 1, 2, 3] });
        } else if (0..count).all(|at| self.turn([at, (at + 1) % count, (at + 2) % count]) > 0.0) {
            self.ears.extend((1..count - 1).flat_map(|at| [0, at, at + 1]));
        } else {
            self.earcut.earcut(self.outline.iter().map(|point| point.to_array()), &[], &mut self.ears);
            let is_backward = self.ears.as_chunks().0.iter().map(|&ear| self.turn(ear)).sum::<f64>() < 0.0;
            if is_backward {
                self.ears.as_chunks_mut::<3>().0.iter_mut().for_each(|ear| ear.swap(1, 2));
            }
        }
    }

    /// Twice the area of a triangle. It is negative if that runs clockwise.
    fn turn(&self, corners: [u32; 3]) -> f64 {
        let [a, b, c] = corners.map(|corner| self.outline[corner as usize]);
        (b - a).perp_dot(c - a)
    }

    /// Whether a triangle runs counter-clockwise, and is no sliver.
    fn turns_left(&self, corners: [u32; 3]) -> bool {
        let [a, b, c] = corners.map(|corner| self.outline[corner as usize]);
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        self.turn(corners) > self.slack * longest.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Quat, Vec3};

    #[test]
    fn a_corner_on_a_straight_side_is_used_and_leaves_no_sliver() {
        let outlines: [&[[f32; 2]]; 3] = [
            &[[0.0, 0.0], [0.3, 0.0], [1.0, 0.0], [0.5, 1.0]],
            &[[0.0, 0.0], [0.3, 0.0], [0.6, 0.0], [1.0, 0.0], [0.75, 0.5], [0.5, 1.0]],
            &[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0], [0.0, 1.0]],
        ];
        for (outline, step) in outlines.into_iter().flat_map(|outline| (0..40).map(move |step| (outline, step))) {
            let turn = Quat::from_scaled_axis(Vec3::new(0.3, 0.7, 0.1) * (step / 4) as f32);
            let mut positions = Vec::from_iter(outline.iter().map(|&[x, y]| turn * Vec3::new(x, y, 0.0)));
            positions.rotate_left(step % outline.len());
            let face = Vec::from_iter(0..outline.len() as u32);
            let whole = area_vector(&positions, &face).length();
            let mesh = Mesh::new(positions, [face].into_iter().collect()).expect("it is sound");
            let areas = triangulate(&mesh).into_iter().map(|own| area_vector(mesh.positions(), &own.corners).length());
            assert_eq!(areas.len(), outline.len() - 2);
            assert!(areas.clone().all(|area| area > 0.01));
            assert!((areas.sum::<f64>() - whole).abs() < 1e-5);
        }
    }

    #[test]
    fn one_concave_quad_is_found_wherever_it_is_among_plain_faces() {
        let square = [Vec3::ZERO, Vec3::X, Vec3::ONE.with_z(0.0), Vec3::Y];
        let positions = [&square[..], &[Vec3::new(0.2, 0.8, 0.0)]].concat();
        let count = 2 * RUN + 3;
        for dented in 0..count {
            let face = |face| if face == dented { vec![0, 4, 2, 3] } else { Vec::from_iter(0..3 + face as u32 % 2) };
            let mesh = Mesh::new(positions.clone(), (0..count).map(face).collect()).expect("it is sound");
            assert!(!Triangulator::are_plain(&mesh, 0..count));
            assert!(Triangulator::are_plain(&mesh, 0..dented) && Triangulator::are_plain(&mesh, dented + 1..count));
            for Triangle { corners, .. } in triangulate(&mesh) {
                assert!(area_vector(&positions, &corners.map(|own| mesh.faces().corners()[own as usize])).z > 0.0);
            }
        }
    }
}
