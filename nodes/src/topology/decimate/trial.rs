//! Whether one point may be collapsed into a neighbour, and at what cost.
//!
//! The link condition keeps the topology: the two points share no neighbour but those opposite their edge. No triangle
//! may turn far or become a sliver, and no closed part may lose most of its volume.

use super::collapser::Collapser;
use super::edge::Edge;
use super::recut::Recut;
use super::surface::Spoke;
use super::survey::{Point, Role};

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
    /// What collapses are ordered by.
    pub error: f64,
    /// The error in attributes that the point would hand over.
    pub drift: f64,
    pub volume_gain: f64,
}

impl Collapser<'_> {
    /// The error of a collapse but for what it does to attributes. It is quick, and never more than the trial's.
    #[inline(always)]
    pub fn least_error(&self, from: u32, to: u32) -> f64 {
        let point @ Point { quadric, drift, .. } = &self.points[from as usize];
        let offset = self.surface.position(to) - self.surface.position(from);
        let sum =
            quadric.error_at(offset) + LENGTH_WEIGHT * quadric.weight() * offset.length_squared() + drift.max(0.0);
        sum * point.error_scale()
    }

    pub fn trial(&self, edge: &Edge) -> Result<Trial, Obstacle> {
        let Edge { from, to, .. } = *edge;
        if !self.keeps_topology(edge) {
            return Err(Obstacle::Topology);
        }
        let Recut { volume_gain, nearest } = Recut::of(self.surface.positions, edge).ok_or(Obstacle::Fold)?;
        if !self.parts.allows(from, volume_gain) {
            return Err(Obstacle::Topology);
        }
        if !self.forbidden.is_empty()
            && let Some(&obstacle) = self.forbidden.get(&(from, to))
        {
            return Err(obstacle);
        }
        let point = &self.points[from as usize];
        let weight = point.quadric.weight();
        // A quadric knows only the mean distance. The greatest is measured afterwards.
        let offset = || self.surface.position(to) - self.surface.position(from);
        if self.max_error.is_finite() && point.quadric.error_at(offset()) > weight * self.max_error.powi(2) {
            return Err(Obstacle::Distance);
        }
        let drift = weight * nearest.map_or(0.0, |(spoke, shares)| self.channels.error(edge, spoke, shares));
        let error = self.least_error(from, to) + drift * point.error_scale();
        Ok(Trial { error, drift: point.drift + drift, volume_gain })
    }

    fn keeps_topology(&self, edge: &Edge) -> bool {
        let Edge { from, to, fan, sides, rest, .. } = *edge;
        let wanted_sides = if self.points[from as usize].role == Role::Boundary { 1 } else { 2 };
        if sides.len() != wanted_sides || self.surface.valence(to) > MOST_VALENCE {
            return false;
        }
        let left = sides[0].besides(to);
        let right = sides[sides.len() - 1].besides(to);
        let is_opposite = |point: u32| (point == left) | (point == right);
        let is_shared = |point: u32| !is_opposite(point) & rest.iter().fold(false, |is, spoke| is | spoke.has(point));
        // Around an inner point, each neighbour is the next of some triangle.
        let is_inner = self.points[to as usize].role == Role::Inner;
        let closes_tetrahedron = |spoke: Spoke| fan.len() == 3 && is_opposite(spoke.next) & is_opposite(spoke.previous);
        let is_in_the_way =
            |spoke: Spoke| is_shared(spoke.next) || !is_inner && is_shared(spoke.previous) || closes_tetrahedron(spoke);
        // A lone triangle can go only if another takes its place on the boundary.
        let has_heir = || fan.len() > 1 || self.surface.spokes(to).any(|spoke| !spoke.has(from) && spoke.has(left));
        !self.surface.spokes(to).any(is_in_the_way) && has_heir()
    }
}
