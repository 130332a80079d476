//! Which triangles cross or touch, other than in the points that they share.
//!
//! A BVH gives the pairs whose boxes overlap. Most of those are neighbours, and a line in a flat view parts them. Two
//! triangles that are left meet if a side of one meets the other.
//!
//! Guarantee: the answer is exact for the positions as they are stored.

use crate::spatial::lbvh::{Lbvh, box_around};
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::geometry::turn;
use robust::Coord3D;

/// The pairs of triangles that meet, with the lower number first. Triangles without an area meet none.
pub fn crossing_pairs(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    crossing_pairs_in(&tree_of(positions, triangles), positions, triangles)
}

pub(super) fn tree_of(positions: &[Vec3], triangles: &[[u32; 3]]) -> Lbvh {
    Lbvh::new(&Vec::from_iter(triangles.iter().map(|points| box_around(points.map(|own| positions[own as usize])))))
}

pub(super) fn crossing_pairs_in(tree: &Lbvh, positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let at = |triangle: u32| triangles[triangle as usize].map(|point| positions[point as usize]);
    tree.pairs(&|a, b| meet(at(a), at(b)))
}

fn meet(a: [Vec3; 3], b: [Vec3; 3]) -> bool {
    let a_shares = a.map(|corner| b.contains(&corner));
    let b_shares = b.map(|corner| a.contains(&corner));
    let Some(a) = Facet::new(a, a_shares) else { return false };
    if a.is_beside(b, b_shares) {
        return false;
    }
    let Some(other) = Facet::new(b, b_shares) else { return false };
    if other.is_beside(a.corners.map(|corner| corner.as_vec3()), a_shares) {
        return false;
    }
    let b = other;
    match a_shares.iter().filter(|is_shared| **is_shared).count() {
        3 => true,
        // No view parts them, so they are folded onto each other if they lie in one plane.
        2 => b.own_corners().all(|corner| a.height_of(corner) == 0.0),
        _ => a.has_side_in(&b) || b.has_side_in(&a),
    }
}

/// A triangle, seen along the axis that shows the most of it.
struct Facet {
    corners: [DVec3; 3],
    is_shared: [bool; 3],
    /// The two other axes, in the order in which it runs counter-clockwise.
    axes: [usize; 2],
}

impl Facet {
    fn new(corners: [Vec3; 3], is_shared: [bool; 3]) -> Option<Self> {
        let corners @ [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a);
        let axis = normal.abs().max_position();
        let [right, up] = [(axis + 1) % 3, (axis + 2) % 3];
        let axes = if normal[axis] > 0.0 { [right, up] } else { [up, right] };
        (normal != DVec3::ZERO).then_some(Self { corners, is_shared, axes })
    }

    fn flat(&self, point: DVec3) -> DVec2 {
        DVec2::new(point[self.axes[0]], point[self.axes[1]])
    }

    fn sides(&self) -> [[DVec3; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    fn own_corners(&self) -> impl Iterator<Item = DVec3> {
        (0..3).filter(|&at| !self.is_shared[at]).map(|at| self.corners[at])
    }

    /// Only its sign means anything.
    fn height_of(&self, point: DVec3) -> f64 {
        let [a, b, c] = self.corners;
        volume([a, b, c, point])
    }

    /// Whether another triangle lies beyond one of its sides, but for shared ends of that side.
    fn is_beside(&self, other: [Vec3; 3], is_shared: [bool; 3]) -> bool {
        self.sides().iter().any(|&[from, to]| {
            (0..3).all(|at| {
                let corner = other[at].as_dvec3();
                if is_shared[at] {
                    return corner == from || corner == to;
                }
                turn([from, to, corner].map(|point| self.flat(point))) < 0.0
            })
        })
    }

    /// Of two triangles that share a corner, only the sides across from it tell whether they meet elsewhere.
    fn has_side_in(&self, other: &Self) -> bool {
        let is_free = |at: &usize| !self.is_shared[*at] && !self.is_shared[(at + 1) % 3];
        (0..3).filter(is_free).any(|at| other.meets_segment(self.sides()[at]))
    }

    fn meets_segment(&self, ends @ [from, to]: [DVec3; 2]) -> bool {
        let flat_ends = ends.map(|end| self.flat(end));
        let turns_to_sides = self.sides().map(|[a, b]| flat_ends.map(|end| turn([self.flat(a), self.flat(b), end])));
        let turns_to_corners = self.corners.map(|corner| turn([flat_ends[0], flat_ends[1], self.flat(corner)]));
        if turns_to_sides.iter().any(|turns| turns.iter().all(|&turn| turn < 0.0)) || have_one_sign(&turns_to_corners) {
            return false;
        }
        let heights = ends.map(|end| self.height_of(end));
        if heights == [0.0; 2] {
            return true;
        }
        if have_one_sign(&heights) {
            return false;
        }
        let twists = self.sides().map(|[a, b]| volume([from, to, a, b]));
        twists.iter().all(|&twist| twist >= 0.0) || twists.iter().all(|&twist| twist <= 0.0)
    }
}

fn have_one_sign(numbers: &[f64]) -> bool {
    numbers.iter().all(|&number| number > 0.0) || numbers.iter().all(|&number| number < 0.0)
}

/// Its sign is that of the tetrahedron's volume, exactly.
fn volume(points: [DVec3; 4]) -> f64 {
    let [a, b, c, d] = points.map(|DVec3 { x, y, z }| Coord3D { x, y, z });
    robust::orient3d(a, b, c, d)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triangles_meet_where_they_cross_touch_or_overlap_but_not_in_what_they_share() {
        let floor = [Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0];
        let cases = [
            ("through it", [[1, 1, -1], [1, 1, 1], [1, 9, 1]], true),
            ("above it", [[1, 1, 1], [1, 1, 2], [1, 9, 1]], false),
            ("standing on it", [[1, 1, 0], [1, 1, 2], [1, 9, 1]], true),
            ("lying within it", [[1, 1, 0], [2, 1, 0], [1, 2, 0]], true),
            ("across a side", [[0, 0, 0], [4, 0, 0], [1, -1, 0]], false),
            ("bent over a side", [[0, 0, 0], [4, 0, 0], [1, 1, 1]], false),
            ("folded over a side", [[0, 0, 0], [4, 0, 0], [9, 1, 0]], true),
            ("across a corner", [[0, 0, 0], [-1, 0, 0], [0, -1, 0]], false),
            ("over a corner", [[0, 0, 0], [1, 1, 1], [2, 1, 1]], false),
            ("through it from a corner", [[0, 0, 0], [1, 1, 1], [1, 1, -1]], true),
            ("along half a side", [[0, 0, 0], [2, 0, 0], [1, -1, 0]], true),
            ("its back", [[0, 0, 0], [0, 4, 0], [4, 0, 0]], true),
        ];
        for (what, corners, meets) in cases {
            let other = corners.map(|corner| glam::IVec3::from(corner).as_vec3());
            assert_eq!([meet(floor, other), meet(other, floor)], [meets; 2], "{what}");
        }
    }
}
