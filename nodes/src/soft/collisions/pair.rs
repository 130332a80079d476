//! The narrow phase of collisions: the plane that keeps a point from a triangle, or an edge from an edge.
//!
//! The two are advanced along their paths until they touch, or until they are plainly going to miss (conservative
//! advancement). Guarantee: the plane parts them then, so whatever stays on its side of it does not pass through.

use glam::DVec3;

/// Two things that are this many thicknesses apart count as touching.
const TOUCHING: f64 = 1.05;
const MOST_ADVANCES: usize = 6;
/// A path is searched for a crossing in so many pieces, each of which is then halved so many times.
const PIECES: u32 = 8;
const HALVINGS: u32 = 30;
/// The square of the sine of an angle below which two edges are parallel.
const PARALLEL: f64 = 1e-8;

/// A point and the corners of a triangle, or the ends of two edges. A segment is a triangle that repeats a corner.
#[derive(Clone, Copy)]
pub struct Pair {
    pub points: [u32; 4],
    pub are_edges: bool,
}

#[derive(Clone, Copy)]
pub struct Plane {
    pub pair: Pair,
    /// They sum the points up to the way between the two spots that touch.
    pub weights: [f64; 4],
    pub normal: DVec3,
    /// That way, at the start and at the end of the paths.
    pub ways: [DVec3; 2],
    pub thickness: f64,
    /// Whether a spot is on the rim of its triangle or at the end of its edge, so that the normal is aslant.
    pub is_on_rim: bool,
}

/// From the second spot to the first.
fn way(weights: [f64; 4], points: [DVec3; 4]) -> DVec3 {
    (points[1] - points[0]) * weights[1] + (points[2] - points[0]) * weights[2] + (points[3] - points[0]) * weights[3]
}

#[inline]
fn between([start, end]: [[DVec3; 4]; 2], time: f64) -> [DVec3; 4] {
    let of = |point: usize| start[point].lerp(end[point], time);
    [of(0), of(1), of(2), of(3)]
}

/// The times at which four points lie in one plane: the roots of a cubic, which is given by its control points.
fn coplanar_times(paths: [[DVec3; 4]; 2]) -> impl Iterator<Item = f64> {
    let sides = |[a, b, c, d]: [DVec3; 4]| [b - a, c - a, d - a];
    let [[a, b, c], [d, e, f]] = [sides(paths[0]), sides(paths[1])];
    let mixed = b.cross(f) + e.cross(c);
    let controls =
        [a.dot(b.cross(c)), d.dot(b.cross(c)) + a.dot(mixed), a.dot(e.cross(f)) + d.dot(mixed), d.dot(e.cross(f))];
    let has_root = controls.iter().any(|own| (*own > 0.0) != (controls[0] > 0.0));
    let is_above = move |time: f64| {
        let rest = 1.0 - time;
        ((controls[0] * rest + controls[1] * time) * rest + controls[2] * time * time) * rest
            + controls[3] * time.powi(3)
            > 0.0
    };
    (0..if has_root { PIECES } else { 0 }).filter_map(move |piece| {
        let mut early = f64::from(piece) / f64::from(PIECES);
        let mut late = f64::from(piece + 1) / f64::from(PIECES);
        let side = is_above(early);
        if side == is_above(late) {
            return None;
        }
        for _ in 0..HALVINGS {
            let middle = early.midpoint(late);
            *if is_above(middle) == side { &mut early } else { &mut late } = middle;
        }
        Some(early)
    })
}

/// The share of a segment at which it is nearest to a spot, which is given from its start.
fn share_along(segment: DVec3, spot: DVec3) -> f64 {
    (spot.dot(segment) / segment.length_squared().max(1e-300)).clamp(0.0, 1.0)
}

/// The weights that sum four points up to the shortest way between the two things, and whether that is from a rim.
struct Nearest {
    weights: [f64; 4],
    is_on_rim: bool,
}

fn nearest_on_triangle(points @ [point, a, b, c]: [DVec3; 4]) -> Nearest {
    let normal = (b - a).cross(c - a);
    let opposite = |from: DVec3, to: DVec3| (to - from).cross(point - from).dot(normal);
    let [on_a, on_b, on_c] = [opposite(b, c), opposite(c, a), opposite(a, b)];
    let sum = on_a + on_b + on_c;
    if sum > 0.0 && on_a.min(on_b).min(on_c) >= -1e-9 * sum {
        return Nearest { weights: [1.0, -on_a / sum, -on_b / sum, -on_c / sum], is_on_rim: false };
    }
    let mut nearest = (f64::INFINITY, [1.0, -1.0, 0.0, 0.0]);
    for (from, to) in [(1, 2), (2, 3), (3, 1)] {
        let side = points[to] - points[from];
        let share = share_along(side, point - points[from]);
        let distance = (point - points[from]).distance_squared(side * share);
        if distance < nearest.0 {
            nearest = (distance, [1.0, 0.0, 0.0, 0.0]);
            nearest.1[from] = share - 1.0;
            nearest.1[to] = -share;
        }
    }
    Nearest { weights: nearest.1, is_on_rim: true }
}

fn nearest_between_edges([a, b, c, d]: [DVec3; 4]) -> Nearest {
    let first = b - a;
    let second = d - c;
    let apart = a - c;
    let cross = first.cross(second);
    let unbounded = second.cross(apart).dot(cross) / cross.length_squared().max(1e-300);
    let other = share_along(second, apart + first * unbounded.clamp(0.0, 1.0));
    let along = share_along(first, second * other - apart);
    let are_parallel = cross.length_squared() <= PARALLEL * first.length_squared() * second.length_squared();
    let is_on_rim = are_parallel || [along, other].iter().any(|&share| share == 0.0 || share == 1.0);
    Nearest { weights: [1.0 - along, along, other - 1.0, -other], is_on_rim }
}

impl Pair {
    fn nearest(&self, points: [DVec3; 4]) -> Nearest {
        if self.are_edges { nearest_between_edges(points) } else { nearest_on_triangle(points) }
    }

    pub fn distance(&self, points: [DVec3; 4]) -> f64 {
        way(self.nearest(points).weights, points).length()
    }

    fn cross(&self, [a, b, c, d]: [DVec3; 4]) -> DVec3 {
        if self.are_edges { (b - a).cross(d - c) } else { (c - b).cross(d - b) }
    }

    /// The plane at the first moment at which the two pass through each other, or `None` if they do not.
    ///
    /// A point may come out from up to `slack` behind a face.
    pub fn crossing(self, paths: [[DVec3; 4]; 2], thickness: f64, slack: f64) -> Option<Plane> {
        coplanar_times(paths).find_map(|time| {
            let now = between(paths, time);
            let Nearest { weights, .. } = self.nearest(now);
            if way(weights, now).length() > 1e-5 * thickness {
                return None;
            }
            let ways = [way(weights, paths[0]), way(weights, paths[1])];
            let front = self.cross(now).try_normalize()?;
            let normal = if front.dot(ways[1]) < 0.0 { front } else { -front };
            let comes_out = normal != front && normal.dot(ways[0]) <= slack;
            (!comes_out).then_some(Plane { pair: self, weights, normal, ways, thickness, is_on_rim: false })
        })
    }

    /// A point that starts up to `slack` behind a face counts as in front of it.
    ///
    /// `None` for edges that meet at an end, since the point there has a plane of its own.
    pub fn plane(self, [start, end]: [[DVec3; 4]; 2], thickness: f64, slack: f64) -> Option<Plane> {
        let mut time = 0.0;
        let mut plane = None::<Plane>;
        for _ in 0..MOST_ADVANCES {
            let now = between([start, end], time);
            let Nearest { weights, is_on_rim } = self.nearest(now);
            let gap = way(weights, now);
            let normal = if is_on_rim {
                gap.try_normalize()?
            } else {
                let normal = self.cross(now).try_normalize()?;
                let is_in_front = plane.map_or(normal.dot(gap) >= -slack, |earlier| earlier.normal.dot(normal) >= 0.0);
                if is_in_front { normal } else { -normal }
            };
            let ways = [way(weights, start), way(weights, end)];
            plane = Some(Plane { pair: self, weights, normal, ways, thickness, is_on_rim });
            let distance = normal.dot(gap);
            let at_end = normal.dot(ways[1]);
            if distance <= TOUCHING * thickness || at_end >= thickness {
                break;
            }
            time += (1.0 - time) * (distance - thickness) / (distance - at_end);
        }
        plane.filter(|plane| !(self.are_edges && plane.is_on_rim))
    }
}

impl Plane {
    pub fn gaps(&self) -> [f64; 2] {
        [self.normal.dot(self.ways[0]), self.normal.dot(self.ways[1])]
    }

    /// Whether the spot of another plane for the same point is behind this one all along.
    pub fn hides(&self, other: &Self) -> bool {
        (0..2).all(|end| self.normal.dot(other.ways[end] - self.ways[end]) > -0.05 * self.thickness)
    }
}
