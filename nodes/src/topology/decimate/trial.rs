//! Whether one point may be collapsed into a neighbour, and at what cost.
//!
//! The link condition keeps the topology: the two points share no neighbour but those opposite their edge. No triangle
//! may turn far or become a sliver, and no closed part may lose most of its volume.

use super::channels::Edge;
use super::collapser::Collapser;
use super::surface::Spoke;
use super::survey::{Point, Role};
use glam::DVec3;
use smallvec::SmallVec;

/// The cosine of the most that a triangle turns in one step: about 70 degrees.
const MOST_TURN: f64 = 0.35;
/// A triangle faces the way of its fan if the cosine between them is above this. It may then not come to face away.
const WITH_THE_FAN: f64 = 0.1;
/// A triangle is a sliver if it is lower than this share of its longest side,
const THINNEST: f64 = 1e-4;
/// or than this share of its largest coordinate, which a few roundings can take away.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;
/// A point with more triangles takes no part until others have thinned them, or the tip of a cone would cost n².
pub const MOST_VALENCE: u32 = 128;
/// Each square of an edge's length costs this much, so that where all is flat the short edges go first.
const LENGTH_WEIGHT: f64 = 1e-9;

/// Why a collapse is not made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// It would change the topology, or flatten a part.
    Topology,
    /// It would fold the surface over, or leave a sliver.
    Fold,
    /// It would make faces cross or touch.
    Crossing,
    /// It would go beyond `max_error`.
    Distance,
}

/// What a collapse that is allowed would do.
#[derive(Clone, Copy)]
pub struct Trial {
    pub cost: f32,
    /// The error in attributes that the point would hand over.
    pub drift: f64,
    pub volume_gain: f64,
}

/// An error is an area times square metres. Its fourth root is a length, and so fits an f32 at any scale.
#[inline]
pub fn cost_of(error: f64) -> f32 {
    (error.sqrt().sqrt() as f32).min(f32::MAX)
}

/// The triangles of a fan that lie along the edge to that point.
#[inline]
pub fn sides_of(fan: &[Spoke], to: u32) -> SmallVec<[Spoke; 2]> {
    let mut sides = SmallVec::new();
    fan.iter().filter(|spoke| spoke.has(to)).for_each(|&spoke| sides.push(spoke));
    sides
}

impl Collapser<'_> {
    #[inline]
    pub fn edge<'a>(&self, from: u32, to: u32, fan: &'a [Spoke], sides: &'a [Spoke]) -> Edge<'a> {
        Edge {
            from,
            to,
            fan,
            sides,
            length_squared: self.surface.position(from).distance_squared(self.surface.position(to)),
            is_from_split: self.points[from as usize].is_split,
            is_to_split: self.points[to as usize].is_split,
        }
    }

    /// The error of a collapse but for what it does to attributes. It is quick, and never more than the trial's.
    #[inline(always)]
    pub fn least_error(&self, from: u32, to: u32) -> f64 {
        let Point { quadric, drift, .. } = &self.points[from as usize];
        let offset = self.surface.position(to) - self.surface.position(from);
        quadric.error_at(offset) + LENGTH_WEIGHT * quadric.weight() * offset.length_squared() + drift.max(0.0)
    }

    /// `fan` is that of `from`.
    pub fn trial(&self, from: u32, to: u32, fan: &[Spoke]) -> Result<Trial, Obstacle> {
        let sides = sides_of(fan, to);
        if !self.keeps_topology(from, to, fan, &sides) {
            return Err(Obstacle::Topology);
        }
        let origin = self.surface.position(from);
        let offset = self.surface.position(to) - origin;
        let recut = self.recut(origin, offset, to, fan).ok_or(Obstacle::Fold)?;
        let volume_gain = recut.fan_normal.dot(offset) / 6.0;
        if !self.parts.allows(from, volume_gain) {
            return Err(Obstacle::Topology);
        }
        if !self.forbidden.is_empty()
            && let Some(&obstacle) = self.forbidden.get(&(from, to))
        {
            return Err(obstacle);
        }
        let point = &self.points[from as usize];
        let area = point.quadric.weight();
        // A quadric knows only the mean distance. The greatest is measured afterwards.
        if point.quadric.error_at(offset) > area * self.max_error.powi(2) {
            return Err(Obstacle::Distance);
        }
        let edge = self.edge(from, to, fan, &sides);
        let error = recut.nearest.map_or(0.0, |(spoke, shares)| self.channels.error(&edge, spoke, shares));
        let cost = cost_of(self.least_error(from, to) + area * error);
        Ok(Trial { cost, drift: point.drift + area * error, volume_gain })
    }

    fn keeps_topology(&self, from: u32, to: u32, fan: &[Spoke], sides: &[Spoke]) -> bool {
        let wanted_sides = if self.points[from as usize].role == Role::Boundary { 1 } else { 2 };
        if sides.len() != wanted_sides || self.surface.valence(to) > MOST_VALENCE {
            return false;
        }
        let left = sides[0].besides(to);
        let right = sides[sides.len() - 1].besides(to);
        let is_opposite = |point: u32| point == left || point == right;
        let is_shared = |point: u32| !is_opposite(point) && fan.iter().any(|spoke| spoke.has(point));
        // Around an inner point, each neighbour is the next of some triangle.
        let is_inner = self.points[to as usize].role == Role::Inner;
        let mut has_neighbour = false;
        for spoke in self.surface.spokes(to).filter(|spoke| !spoke.has(from)) {
            let closes_tetrahedron = fan.len() == 3 && is_opposite(spoke.next) && is_opposite(spoke.previous);
            if closes_tetrahedron || is_shared(spoke.next) || !is_inner && is_shared(spoke.previous) {
                return false;
            }
            has_neighbour |= spoke.has(left);
        }
        // A lone triangle can go only if another takes its place on the boundary.
        fan.len() > 1 || has_neighbour
    }

    /// The fan with its centre moved by `offset`, unless that folds it.
    fn recut(&self, origin: DVec3, offset: DVec3, to: u32, fan: &[Spoke]) -> Option<Recut> {
        let rim = |spoke: &Spoke| [spoke.next, spoke.previous].map(|point| self.surface.position(point) - origin);
        let fan_normal: DVec3 = fan.iter().map(rim).map(|[next, previous]| next.cross(previous)).sum();
        let reach = origin.abs().max_element();
        let mut nearest = None;
        let mut best_share = f64::NEG_INFINITY;
        for spoke in fan.iter().filter(|spoke| !spoke.has(to)) {
            let [next, previous] = rim(spoke);
            let old = Facet::new([DVec3::ZERO, next, previous]);
            let new = Facet::new([offset, next, previous]);
            if !old.may_become(&new, fan_normal, reach) {
                return None;
            }
            let inverse = new.normal.length_squared().recip();
            let of_centre = old.normal.dot(new.normal) * inverse;
            let of_next = previous.cross(offset).dot(new.normal) * inverse;
            let shares = DVec3::new(of_centre, of_next, 1.0 - of_centre - of_next);
            if inverse.is_finite() && shares.min_element() > best_share {
                best_share = shares.min_element();
                nearest = Some((*spoke, shares));
            }
        }
        let within = |shares: DVec3| (shares / shares.element_sum()).as_vec3().to_array();
        Some(Recut { fan_normal, nearest: nearest.map(|(spoke, shares)| (spoke, within(shares.max(DVec3::ZERO)))) })
    }
}

struct Recut {
    /// The sum of the old triangles' normals, each twice as long as its area.
    fan_normal: DVec3,
    /// The new triangle that the old centre lies over, and the shares of its corners there.
    nearest: Option<(Spoke, [f32; 3])>,
}

/// A triangle in space.
pub struct Facet {
    corners: [DVec3; 3],
    /// Twice as long as its area.
    pub normal: DVec3,
}

impl Facet {
    #[inline]
    pub fn new(corners @ [a, b, c]: [DVec3; 3]) -> Self {
        Self { corners, normal: (b - a).cross(c - a) }
    }

    /// Whether it may change into that one, where the surface faces along `around` and coordinates are up to `reach`.
    #[inline(always)]
    pub fn may_become(&self, new: &Self, around: DVec3, reach: f64) -> bool {
        let folds_over = new.normal.dot(around) <= 0.0 && are_within(self.normal, around, WITH_THE_FAN);
        let keeps_its_way = !folds_over && are_within(self.normal, new.normal, MOST_TURN);
        if keeps_its_way && new.stoutness(reach) >= 1.0 {
            return true;
        }
        // A sliver faces no way that can be trusted. It must be free to change, or it could never be collapsed.
        let stoutness = self.stoutness(reach);
        let faces_right = new.normal == DVec3::ZERO || are_within(new.normal, around, 0.0);
        stoutness < 1.0 && new.stoutness(reach) >= stoutness && (faces_right || keeps_its_way)
    }

    /// The square of its height over that of the highest sliver.
    #[inline]
    fn stoutness(&self, reach: f64) -> f64 {
        let [a, b, c] = self.corners;
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        let least_height = (THINNEST * THINNEST * longest).max((ROUNDING * reach).powi(2));
        self.normal.length_squared() / (least_height * longest).max(f64::MIN_POSITIVE)
    }
}

/// Whether the cosine between two directions is above that, which is not negative.
#[inline]
fn are_within(a: DVec3, b: DVec3, cosine: f64) -> bool {
    let dot = a.dot(b);
    dot > 0.0 && dot * dot > cosine * cosine * a.length_squared() * b.length_squared()
}
