//! Cutting n-gons into triangles: a quad along a diagonal that lies within it, a convex n-gon as a fan, and any other
//! by ear clipping. A corner on a straight side can leave a sliver that way, or be skipped, which would open the mesh
//! there. Such a face gets its constrained Delaunay triangulation instead, and so does any with many corners.
//!
//! Guarantee: every triangle is wound like its face, and a face that does not cross itself takes time n log n.

use crate::{Cells, Mesh, area_vector};
use glam::{DVec2, DVec3};

/// A point that was put on a straight side lies off it by up to this share of its largest coordinate.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// Ear clipping is quadratic at worst, and so is a search among the triangles of a fan.
const MOST_CORNERS_CUT_QUICKLY: usize = 128;

/// A piece of a face.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Triangle {
    /// Three of the mesh's corners, wound like the face.
    pub corners: [u32; 3],
    /// The face that it belongs to.
    pub face: u32,
}

/// Cuts every face into triangles, concave ones too. They come in the order of the faces.
pub fn triangulate(mesh: &Mesh) -> Vec<Triangle> {
    let mut triangles = Vec::with_capacity(mesh.faces().corners().len() - 2 * mesh.faces().len());
    let mut cutter = Cutter { earcut: earcut::Earcut::new(), outline: Vec::new(), slack: 0.0, ears: Vec::new() };
    for (corners, face) in mesh.faces().ranges().zip(0..) {
        let first = corners.start as u32;
        let mut push = |own: [u32; 3]| triangles.push(Triangle { corners: own.map(|at| first + at), face });
        let points = &mesh.faces().corners()[corners];
        if points.len() == 3 {
            push([0, 1, 2]);
        } else if is_plain_quad(mesh, points) {
            push([0, 1, 2]);
            push([0, 2, 3]);
        } else {
            cutter.flatten(mesh, points);
            cutter.cut().iter().copied().for_each(push);
        }
    }
    triangles
}

/// Whether a face is a quad whose first diagonal lies within it and leaves no sliver. Most are, and need no flattening.
fn is_plain_quad(mesh: &Mesh, points: &[u32]) -> bool {
    let Ok(points) = <[u32; 4]>::try_from(points) else { return false };
    let [a, b, c, d] = points.map(|point| mesh.positions()[point as usize].as_dvec3());
    let diagonal = c - a;
    let normal = diagonal.cross(d - b);
    let smaller_half = (b - a).cross(diagonal).dot(normal).min(diagonal.cross(d - a).dot(normal));
    let low = a.min(b).min(c.min(d));
    let high = a.max(b).max(c.max(d));
    let slack = ROUNDING * high.max(-low).max_element();
    // No side is longer than the diagonal of the bounds.
    smaller_half > slack * (low.distance_squared(high) * normal.length_squared()).sqrt()
}

/// Keeps its memory from one face to the next.
struct Cutter {
    earcut: earcut::Earcut<f64>,
    outline: Vec<DVec2>,
    /// A triangle that is no higher than this is a sliver.
    slack: f64,
    ears: Vec<u32>,
}

impl Cutter {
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

    fn cut(&mut self) -> &[[u32; 3]] {
        let count = self.outline.len() as u32;
        let is_small = self.outline.len() <= MOST_CORNERS_CUT_QUICKLY;
        if is_small {
            self.cut_quickly();
        }
        let ears = self.ears.as_chunks::<3>().0;
        if is_small && ears.len() + 2 == self.outline.len() && ears.iter().all(|&ear| self.turns_left(ear)) {
            return self.ears.as_chunks().0;
        }
        let sides = Vec::from_iter((0..count).map(|at| [at, (at + 1) % count]));
        match Cells::new(&self.outline, &sides, &[]).and_then(Cells::inside) {
            Some(triangles) => self.ears = triangles.into_flattened(),
            None => self.cut_quickly(),
        }
        self.ears.as_chunks().0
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
}
