//! Quickhull. Each face keeps the points that lie outside it. The farthest of those replaces all faces that it sees by a
//! cone, which takes their points over, until none are left.
//!
//! Which faces a point sees is decided exactly, so the hull is convex at every step. A point that is outside by no more
//! than the rounding of the positions is left out, and so a flat side gets no slivers from its inner points.

use glam::{DVec3, Vec3};
use multiversion::multiversion;
use nestwire_graph::Result;
use robust::{Coord3D, orient3d};
use std::hint::select_unpredictable;

const NONE: u32 = u32::MAX;
/// A shape that is no thicker than this many times its rounding is flat.
const FLAT: f64 = 2.0;
/// The share of a shape's size that counts as rounded along any axis, since turning it mixes its coordinates.
const MIXED_IN: f64 = 1.0 / 16.0;
/// A shape with less thickness for its size has a sharp rim.
const BLUNT: f64 = 0.25;
/// Of points that are about equally far from a face, the farthest from the centre is a true corner. That counts for
/// this many times the rounding.
const CORNER_BONUS: f64 = 256.0;
/// The orphans whose heights are worked out together, in vector instructions.
const AT_ONCE: usize = 16;

struct Face {
    points: [u32; 3],
    /// For the side from each point to the next, the side that runs back along it: three times its face, and its place.
    twins: [u32; 3],
    /// Unit length.
    normal: DVec3,
    origin: Vec3,
    /// A height below this may have the wrong sign.
    doubt: f32,
    /// The first in the list of the points outside it.
    outside: u32,
    /// The last point that was found to see it.
    seen_by: u32,
}

impl Face {
    #[inline]
    fn height_of(&self, position: Vec3) -> f64 {
        self.normal.dot(position.as_dvec3() - self.origin.as_dvec3())
    }
}

struct Hull<'a> {
    positions: &'a [Vec3],
    centre: DVec3,
    size: f64,
    /// How far rounding may have moved a point along each axis.
    grain: DVec3,
    /// How far a point may be left outside along each axis.
    slack: DVec3,
    faces: Vec<Face>,
    /// The faces that have been replaced.
    vacant: Vec<u32>,
    /// The faces that may have points outside.
    waiting: Vec<u32>,
    /// For each point outside a face, the next in that list.
    next: Vec<u32>,
    /// For each point of the horizon, the face of the cone whose base starts there.
    cone_at: Vec<u32>,
    step: Step,
}

/// What adding a point works with. Its memory is kept for the next.
#[derive(Default)]
struct Step {
    seen: Vec<u32>,
    /// The sides that face the seen region from outside.
    horizon: Vec<u32>,
    orphans: Vec<u32>,
    cone: Vec<u32>,
    /// The normal of each face of that.
    normals: Vec<DVec3>,
}

/// The triangles of the convex hull, counter-clockwise from outside. Flat input has none.
pub fn quickhull(
    positions: &[Vec3],
    [low, high]: [Vec3; 2],
    proceed: &dyn Fn() -> Result<()>,
) -> Result<Vec<[u32; 3]>> {
    let size = low.as_dvec3().distance(high.as_dvec3());
    let grain = f64::from(f32::EPSILON) * low.abs().max(high.abs()).as_dvec3().max(DVec3::splat(MIXED_IN * size));
    let mut hull = Hull {
        positions,
        centre: low.as_dvec3().midpoint(high.as_dvec3()),
        size,
        grain,
        slack: DVec3::ZERO,
        faces: Vec::with_capacity(positions.len().min(1 << 16)),
        vacant: Vec::new(),
        waiting: Vec::new(),
        next: vec![NONE; positions.len()],
        cone_at: vec![NONE; positions.len()],
        step: Step::default(),
    };
    let Some((corners, thickness)) = hull.widest_tetrahedron() else { return Ok(Vec::new()) };
    // A point that is close to both planes of a sharp rim can still be far beyond it.
    hull.slack = grain * (thickness / size / BLUNT).min(1.0);
    hull.start_with(corners);
    while let Some(face) = hull.waiting.pop() {
        if let Some(apex) = hull.farthest_outside(face) {
            proceed()?;
            hull.add_point(apex, face);
        }
    }
    for &face in &hull.vacant {
        hull.faces[face as usize].points[0] = NONE;
    }
    Ok(hull.faces.iter().map(|face| face.points).filter(|points| points[0] != NONE).collect())
}

impl Hull<'_> {
    fn at(&self, point: u32) -> DVec3 {
        self.positions[point as usize].as_dvec3()
    }

    /// The point with the greatest measure, and of several the first.
    fn farthest(&self, points: impl Iterator<Item = u32>, measure: impl Fn(Vec3) -> f64) -> Option<u32> {
        let bonus = CORNER_BONUS * self.grain.min_element() / (self.size * self.size);
        let mut best = (f64::NEG_INFINITY, NONE);
        for point in points {
            let measured = measure(self.positions[point as usize]);
            let score = measured + bonus * self.at(point).distance_squared(self.centre);
            best = select_unpredictable((score > best.0) | (score == best.0) & (point < best.1), (score, point), best);
        }
        best.0.is_finite().then_some(best.1)
    }

    /// `None` if all are within what that much rounding can explain.
    fn farthest_of_all(&self, rounding: f64, distance_of: impl Fn(DVec3) -> f64) -> Option<u32> {
        self.farthest(0..self.positions.len() as u32, |position| {
            let distance = distance_of(position.as_dvec3());
            if distance > FLAT * rounding { distance } else { f64::NEG_INFINITY }
        })
    }

    /// Its last corner lies behind the face of the others, by the distance that comes with it.
    fn widest_tetrahedron(&self) -> Option<([u32; 4], f64)> {
        let finest = self.grain.min_element();
        let a = self.farthest_of_all(finest, |place| place.distance(self.centre))?;
        let origin = self.at(a);
        let b = self.farthest_of_all(finest, |place| place.distance(origin))?;
        let along = (self.at(b) - origin).normalize();
        let c = self.farthest_of_all(finest, |place| (place - origin).cross(along).length())?;
        let normal = along.cross(self.at(c) - origin).normalize();
        let d = self.farthest_of_all(normal.abs().dot(self.grain), |place| (place - origin).dot(normal).abs())?;
        let height = (self.at(d) - origin).dot(normal);
        Some((if height < 0.0 { [a, b, c, d] } else { [b, a, c, d] }, height.abs()))
    }

    fn start_with(&mut self, [a, b, c, d]: [u32; 4]) {
        self.add_face([a, b, c], [3, 6, 9]);
        self.add_face([b, a, d], [0, 11, 7]);
        self.add_face([c, b, d], [1, 5, 10]);
        self.add_face([a, c, d], [2, 8, 4]);
        for point in 0..self.positions.len() as u32 {
            if let Some(face) = (0..4).find(|&face| self.is_well_outside(point, face)) {
                self.hand_over(point, face);
            }
        }
    }

    fn add_face(&mut self, points: [u32; 3], twins: [u32; 3]) -> u32 {
        let [a, b, c] = points.map(|point| self.at(point));
        let area = (b - a).cross(c - a);
        let scale = area.length().max(f64::MIN_POSITIVE).recip();
        let sides = (b - a).length_squared() + (c - a).length_squared();
        let doubt = (16.0 * f64::EPSILON * sides * scale * self.size) as f32;
        let origin = self.positions[points[0] as usize];
        let face = Face { points, twins, normal: area * scale, origin, doubt, outside: NONE, seen_by: NONE };
        match self.vacant.pop() {
            Some(number) => {
                self.faces[number as usize] = face;
                number
            }
            None => {
                self.faces.push(face);
                self.faces.len() as u32 - 1
            }
        }
    }

    fn points_outside(&self, face: u32) -> impl Iterator<Item = u32> {
        let some = |point: u32| (point != NONE).then_some(point);
        std::iter::successors(some(self.faces[face as usize].outside), move |&point| some(self.next[point as usize]))
    }

    fn farthest_outside(&self, face: u32) -> Option<u32> {
        self.farthest(self.points_outside(face), |position| self.faces[face as usize].height_of(position))
    }

    fn sees(&self, point: u32, face: &Face) -> bool {
        let height = face.height_of(self.positions[point as usize]);
        if height.abs() > f64::from(face.doubt) {
            return height > 0.0;
        }
        let exact = |point: u32| {
            let DVec3 { x, y, z } = self.at(point);
            Coord3D { x, y, z }
        };
        let [a, b, c] = face.points.map(exact);
        orient3d(a, b, c, exact(point)) < 0.0
    }

    /// `face` is one that the apex sees.
    fn add_point(&mut self, apex: u32, face: u32) {
        let mut step = std::mem::take(&mut self.step);
        self.find_horizon(apex, face, &mut step);
        step.orphans.clear();
        for &face in &step.seen {
            step.orphans.extend(self.points_outside(face).filter(|&point| point != apex));
            self.faces[face as usize].outside = NONE;
            self.vacant.push(face);
        }
        step.cone.clear();
        step.normals.clear();
        for &side in &step.horizon {
            let (outer, at) = (side as usize / 3, side as usize % 3);
            let [to, from] = [at, (at + 1) % 3].map(|at| self.faces[outer].points[at]);
            let new = self.add_face([from, to, apex], [side, NONE, NONE]);
            self.faces[outer].twins[at] = 3 * new;
            self.cone_at[from as usize] = new;
            step.cone.push(new);
            step.normals.push(self.faces[new as usize].normal);
        }
        for &face in &step.cone {
            let onward = self.cone_at[self.faces[face as usize].points[1] as usize];
            self.faces[face as usize].twins[1] = 3 * onward + 2;
            self.faces[onward as usize].twins[2] = 3 * face + 1;
        }
        for orphans in step.orphans.chunks(AT_ONCE) {
            self.rehome(orphans, apex, &step);
        }
        self.step = step;
    }

    /// Each goes to the face of the cone that it is highest above, which leaves less work for later.
    fn rehome(&mut self, orphans: &[u32], apex: u32, step: &Step) {
        let mut from_apex = [[0.0; AT_ONCE]; 3];
        for (at, &point) in orphans.iter().enumerate() {
            let [x, y, z] = &mut from_apex;
            [x[at], y[at], z[at]] = (self.at(point) - self.at(apex)).to_array();
        }
        let (heights, highest) = highest_planes(&from_apex, &step.normals);
        for ((&point, height), highest) in orphans.iter().zip(heights).zip(highest) {
            let is_inside = height < -self.slack.element_sum();
            if !is_inside && let Some(face) = self.face_for(point, step.cone[highest as usize], step) {
                self.hand_over(point, face);
            }
        }
    }

    fn find_horizon(&mut self, apex: u32, first: u32, Step { seen, horizon, .. }: &mut Step) {
        seen.clear();
        horizon.clear();
        seen.push(first);
        self.faces[first as usize].seen_by = apex;
        let mut done = 0;
        while let Some(&face) = seen.get(done) {
            done += 1;
            for side in self.faces[face as usize].twins {
                let beside = &self.faces[side as usize / 3];
                if beside.seen_by == apex {
                    continue;
                }
                if self.sees(apex, beside) {
                    self.faces[side as usize / 3].seen_by = apex;
                    seen.push(side / 3);
                } else {
                    horizon.push(side);
                }
            }
        }
    }

    #[inline(always)]
    fn is_well_outside(&self, point: u32, face: u32) -> bool {
        let face = &self.faces[face as usize];
        let height = face.height_of(self.positions[point as usize]);
        height > face.normal.abs().dot(self.slack) && (height > f64::from(face.doubt) || self.sees(point, face))
    }

    /// The face that takes an orphan over, unless that is now inside.
    #[inline]
    fn face_for(&self, point: u32, highest: u32, step: &Step) -> Option<u32> {
        if self.is_well_outside(point, highest) {
            return Some(highest);
        }
        // In the plane of a new face, it may still be well beyond a sharp rim.
        let around = step.horizon.iter().map(|side| side / 3);
        step.cone.iter().copied().chain(around).find(|&face| self.is_well_outside(point, face))
    }

    #[inline]
    fn hand_over(&mut self, point: u32, face: u32) {
        self.next[point as usize] = std::mem::replace(&mut self.faces[face as usize].outside, point);
        if self.next[point as usize] == NONE {
            self.waiting.push(face);
        }
    }
}

/// For each place, its greatest height above some planes through the origin, and which plane that is.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn highest_planes([x, y, z]: &[[f64; AT_ONCE]; 3], normals: &[DVec3]) -> ([f64; AT_ONCE], [u64; AT_ONCE]) {
    let mut heights = [f64::NEG_INFINITY; AT_ONCE];
    let mut highest = [0; AT_ONCE];
    for (normal, plane) in normals.iter().zip(0..) {
        for at in 0..AT_ONCE {
            let height = normal.dot(DVec3::new(x[at], y[at], z[at]));
            let is_higher = height > heights[at];
            highest[at] = select_unpredictable(is_higher, plane, highest[at]);
            heights[at] = select_unpredictable(is_higher, height, heights[at]);
        }
    }
    (heights, highest)
}
