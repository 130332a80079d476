//! Faces that are meant to be flush, and are off by a rounding error.
//!
//! Left so, a pocket would keep a skin, and a union a crack. Where both are square to an axis, the second solid's face
//! takes the first's coordinate. Any other is pushed just past the first's, and the step is snapped away later.

use super::Operation;
use super::kernel::{from_glam, refit, to_glam};
use glam::DVec3;
use manifold_rust::impl_mesh::ManifoldImpl as Solid;
use manifold_rust::types::Box as Bounds;
use rayon::prelude::*;

/// Faces within this share of the slack are flush.
const FLUSH: f64 = 0.375;
/// A face is pushed past another by this share of the slack.
const PAST: f64 = 0.06;
/// The cosine of the angle beyond which faces are not worth measuring.
const PARALLEL: f64 = 0.9999;

/// How one of the second solid's triangles has to move.
enum Move {
    Onto { axis: usize, coordinate: f64 },
    By(DVec3),
}

pub fn make_flush(first: &Solid, second: &mut Solid, operation: Operation, slack: f64) {
    if first.is_empty() {
        return;
    }
    let corners = |solid: &Solid, triangle: usize| {
        [0, 1, 2].map(|at| to_glam(solid.vert_pos[solid.halfedge[3 * triangle + at].start_vert as usize]))
    };
    let moves_of = |triangle: usize| {
        let own @ [a, b, c] = corners(second, triangle);
        let near = Bounds { min: from_glam(a.min(b).min(c) - slack), max: from_glam(a.max(b).max(c) + slack) };
        let normal = to_glam(second.face_normal[triangle]);
        let mut moves = Vec::new();
        first.collider.collisions_one(&near, 0, |_, other| {
            let outward = to_glam(first.face_normal[other]);
            if outward.dot(normal).abs() > PARALLEL {
                // A union must have no crack, and the others no skin.
                let way = if operation == Operation::Add { -outward } else { outward };
                moves.extend(needed_move(corners(first, other), own, way, slack).map(|own| (triangle, own)));
            }
        });
        moves
    };
    let moves = Vec::from_par_iter((0..second.num_tri()).into_par_iter().with_min_len(1024).flat_map_iter(moves_of));
    if moves.is_empty() {
        return;
    }
    let before = second.vert_pos.clone();
    for (triangle, needed) in moves {
        for point in [0, 1, 2].map(|at| second.halfedge[3 * triangle + at].start_vert as usize) {
            let mut position = to_glam(second.vert_pos[point]);
            match needed {
                Move::Onto { axis, coordinate } => position[axis] = coordinate,
                Move::By(step) => {
                    let done = (position - to_glam(before[point])).dot(step) / step.length_squared();
                    position += step * (1.0 - done).max(0.0);
                }
            }
            second.vert_pos[point] = from_glam(position);
        }
    }
    refit(second);
}

/// What takes the second triangle onto the first, or past it that way, if they are flush.
fn needed_move(first: [DVec3; 3], second: [DVec3; 3], way: DVec3, slack: f64) -> Option<Move> {
    let axis = way.abs().max_position();
    if [first, second].iter().all(|[a, b, c]| a[axis] == b[axis] && a[axis] == c[axis]) {
        let gap = (first[0][axis] - second[0][axis]).abs();
        return (gap > 0.0 && gap <= FLUSH * slack).then_some(Move::Onto { axis, coordinate: first[0][axis] });
    }
    // The larger has the surer plane.
    let [first_area, second_area] = [first, second].map(|[a, b, c]| (b - a).cross(c - a));
    let (area, plane, corners, sense) = match first_area.length_squared() > second_area.length_squared() {
        true => (first_area, first[0], second, 1.0),
        false => (second_area, second[0], first, -1.0),
    };
    let normal = area.try_normalize()? * area.dot(way).signum();
    let leads = corners.map(|corner| (corner - plane).dot(normal) * sense);
    let least = leads.into_iter().fold(f64::INFINITY, f64::min);
    let is_flush = leads.iter().all(|lead| lead.abs() <= FLUSH * slack);
    (is_flush && least < PAST * slack).then(|| Move::By(normal * (PAST * slack - least)))
}
