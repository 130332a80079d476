//! What each point is before the first collapse: how it may move, and the planes that it is to stay near.
//!
//! Those are the planes of its triangles, each weighed by the root of its area: by the area itself, a small hole in a
//! large face would count for nothing. A boundary, a seam or a marked edge adds a plane that stands upright on it, so
//! that the point slides along that line for free, and leaves it only at a cost.

use super::channels::Channels;
use super::marks::Marks;
use super::quadric::Quadric;
use super::surface::{Fan, Spoke, Surface};
use crate::spatial::first_in_each_place;
use glam::{DVec3, Vec3};
use nestwire_graph::Mesh;
use rayon::prelude::*;

/// The weight of a triangle's plane at each of its points, for the root of twice its area.
const FACE_WEIGHT: f64 = 1.0 / 6.0;
/// The weight of the plane on a boundary, for each metre of the edge. An outline shows more than a surface.
const BOUNDARY_WEIGHT: f64 = 25.0;
/// The same for a seam, which is to give way before the shape does.
const SEAM_WEIGHT: f64 = 0.1;
/// Up to this many triangles, looking at each is quicker than a binary search.
const SMALL_FAN: usize = 16;
/// The points that a thread takes at least.
pub const BATCH: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its triangles close up around it.
    Inner,
    /// They make one open fan. It goes only along the boundary.
    Boundary,
    /// It stays, as the mask says.
    Masked,
    /// It stays, since a line uses it, or no triangle does.
    Stroke,
    /// It stays, since the surface is not manifold there.
    Irregular,
    /// It stays, since a boundary meets another surface in its place, and a gap would open between them.
    Unwelded,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub quadric: Quadric,
    /// What the collapses into it have cost the attributes, as a weight times square metres.
    pub drift: f64,
    /// The part of its quadric's weight that is of triangles, and not of upright planes.
    pub face_weight: f32,
    pub role: Role,
    /// Whether its corners may differ in a value.
    pub is_split: bool,
    /// Whether its triangles close up around it, whatever its role.
    pub is_enclosed: bool,
}

impl Point {
    pub fn may_go(&self) -> bool {
        matches!(self.role, Role::Inner | Role::Boundary)
    }

    /// It puts an error midway between the sum over the planes and their mean. The sum keeps the mean distance from the
    /// old surface low at the cost of small features, and the mean does the opposite.
    #[inline(always)]
    pub fn error_scale(&self) -> f64 {
        f64::from(self.face_weight.max(f32::MIN_POSITIVE).sqrt().recip())
    }
}

pub fn survey(mesh: &Mesh, surface: &Surface, channels: &Channels, marks: &Marks, may_go: &[bool]) -> Vec<Point> {
    let numbers = (0..surface.positions.len() as u32).into_par_iter().with_min_len(BATCH);
    let survey_one = |ring: &mut Ring, point| {
        ring.gather(surface, point);
        survey_point(point, ring, surface, channels, marks)
    };
    let mut points: Vec<_> = numbers.map_init(Ring::default, survey_one).collect();
    hold_unwelded(surface.positions, &mut points);
    for &point in mesh.lines().corners() {
        points[point as usize].role = Role::Stroke;
    }
    for point in (0..points.len()).filter(|&point| !may_go[point] && surface.valence(point as u32) > 0) {
        points[point].role = Role::Masked;
    }
    points
}

/// A fan, and the order of its triangles around their point.
#[derive(Default)]
struct Ring {
    fan: Fan,
    /// For each triangle, the one across its edge to `next`.
    followers: Vec<Option<usize>>,
    is_follower: Vec<bool>,
}

impl Ring {
    fn gather(&mut self, surface: &Surface, point: u32) {
        surface.gather(point, &mut self.fan);
        let Self { fan, followers, is_follower } = self;
        followers.clear();
        if fan.len() <= SMALL_FAN {
            let follower_of = |spoke: &Spoke| {
                let matches =
                    fan.iter().rev().fold(0_u32, |bits, own| 2 * bits + u32::from(own.previous == spoke.next));
                matches.trailing_zeros() as usize
            };
            followers.extend(fan.iter().map(follower_of).map(|at| (at < fan.len()).then_some(at)));
        } else {
            fan.sort_unstable_by_key(|spoke| spoke.previous);
            followers.extend(fan.iter().map(|spoke| fan.binary_search_by_key(&spoke.next, |own| own.previous).ok()));
        }
        is_follower.clear();
        is_follower.resize(fan.len(), false);
        followers.iter().flatten().for_each(|&follower| is_follower[follower] = true);
    }
}

fn survey_point(point: u32, ring: &Ring, surface: &Surface, channels: &Channels, marks: &Marks) -> Point {
    let Ring { fan, followers, is_follower } = ring;
    let origin = surface.position(point);
    let mut quadric = Quadric::default();
    let mut face_weight = 0.0;
    let mut is_split = false;
    for (at, spoke) in fan.iter().enumerate() {
        let next = surface.position(spoke.next) - origin;
        let previous = surface.position(spoke.previous) - origin;
        let normal = next.cross(previous);
        let inverse_length = normal.length_recip();
        let pair = followers[at].map(|follower| [spoke.corner, fan[follower].corner]);
        let differs = pair.is_some_and(|pair| channels.differ(pair));
        is_split |= differs;
        if !inverse_length.is_finite() {
            continue;
        }
        let unit_normal = normal * inverse_length;
        let weight = normal.length().sqrt() * FACE_WEIGHT;
        quadric.add_plane(unit_normal, weight);
        face_weight += weight as f32;
        let mut add_upright =
            |edge: DVec3, weight: f64| quadric.add_plane(edge.cross(unit_normal), weight / edge.length());
        let is_seam = |pair| differs && channels.have_seam(pair) || channels.have_unlike_faces(pair);
        match pair {
            None => add_upright(next, BOUNDARY_WEIGHT),
            Some(pair) if is_seam(pair) || marks.has(point, spoke.next) => add_upright(next, SEAM_WEIGHT),
            Some(_) => {}
        }
        if !is_follower[at] {
            add_upright(previous, BOUNDARY_WEIGHT);
        }
    }
    let role = role_of(fan, followers, is_follower.iter().position(|own| !own));
    let is_enclosed = !fan.is_empty() && followers.iter().all(Option::is_some) && !is_follower.contains(&false);
    Point { quadric, drift: 0.0, face_weight, role, is_split: is_split || role == Role::Irregular, is_enclosed }
}

/// A point is manifold if a walk from triangle to triangle meets each once. `first` is one that follows no other.
fn role_of(fan: &[Spoke], followers: &[Option<usize>], first: Option<usize>) -> Role {
    if fan.is_empty() {
        return Role::Stroke;
    }
    let start = first.unwrap_or(0);
    let walk = std::iter::successors(Some(start), |&at| followers[at].filter(|&follower| follower != start));
    match first {
        _ if walk.take(fan.len() + 1).count() != fan.len() => Role::Irregular,
        // It has the edge at which it starts twice.
        Some(first) if fan.iter().filter(|own| own.previous == fan[first].previous).count() > 1 => Role::Irregular,
        Some(_) => Role::Boundary,
        None if fan.len() < 3 => Role::Irregular,
        None => Role::Inner,
    }
}

/// Holds all points in a place that has several, if one of them is on a boundary.
fn hold_unwelded(positions: &[Vec3], points: &mut [Point]) {
    let is_open = |point: &Point| !point.is_enclosed && point.role != Role::Stroke;
    if !points.iter().any(is_open) {
        return;
    }
    let leaders = first_in_each_place(positions);
    let mut counts = vec![0; points.len()];
    let mut has_boundary = vec![false; points.len()];
    for (point, &leader) in points.iter().zip(&leaders).filter(|(point, _)| point.role != Role::Stroke) {
        counts[leader as usize] += 1;
        has_boundary[leader as usize] |= is_open(point);
    }
    for (point, &leader) in points.iter_mut().zip(&leaders).filter(|(point, _)| point.may_go()) {
        if counts[leader as usize] > 1 && has_boundary[leader as usize] {
            point.role = Role::Unwelded;
        }
    }
}
