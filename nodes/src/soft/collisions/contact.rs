//! A plane between two things, in terms of the nodes that an integrator moves.

use super::pair::Plane;
use super::paths::Paths;
use crate::soft::model::{Model, Motion, Stencil};
use glam::DVec3;
use nestwire_graph::simulation::TICKS_IN_A_SECOND;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// What starts too close is eased out at this rate for each second, or else it would be shot out.
const EASING: f64 = 12.0;
/// A contact with less than this weight on what can move would fling that far, as a lever does.
const LEAST_LEVER: f64 = 0.1;

/// A way between two spots, whose length along a normal is not to fall below a gap.
pub struct Contact {
    /// The same in the next round, as long as the contact lasts.
    pub key: u64,
    pub normal: DVec3,
    /// The way is the sum over these nodes, and the part that colliders have.
    pub stencil: Stencil,
    /// These two are at the start and at the end of the round.
    pub of_colliders: [DVec3; 2],
    pub gaps: [f64; 2],
    pub thickness: f64,
    pub mobility: f64,
    pub is_with_collider: bool,
    /// Those that touch. A collider's are numbered after the particles.
    pub points: [u32; 4],
}

impl Contact {
    /// `rank` counts the planes of its point. `None` if it can move nothing.
    pub(super) fn new(plane: &Plane, rank: usize, model: &Model, paths: &Paths) -> Option<Self> {
        let Plane { pair, normal, thickness, .. } = *plane;
        let is_particle = |point: u32| (point as usize) < paths.starts.len();
        let terms = || pair.points.into_iter().zip(plane.weights);
        let stencil = model.expand(terms().filter(|&(point, _)| is_particle(point)));
        let mobile = stencil.iter().map(|&(node, weight)| (model.nodes[node as usize].mobility, weight));
        let lever: f64 = mobile.clone().filter(|&(mobility, _)| mobility > 0.0).map(|(_, weight)| weight.abs()).sum();
        if lever < LEAST_LEVER {
            return None;
        }
        let of_colliders = [0, 1].map(|end| {
            terms().filter(|&(point, _)| !is_particle(point)).map(|(point, weight)| paths.of(point)[end] * weight).sum()
        });
        let [before, expected] = plane.gaps();
        let seconds = (paths.shares[1] - paths.shares[0]) / TICKS_IN_A_SECOND;
        // A rim's plane may begin ahead of a path that only passes by.
        let least = if before < 0.0 { expected.max(before) } else { before };
        let is_with_collider = !pair.points.into_iter().all(is_particle);
        Some(Self {
            key: FxBuildHasher.hash_one(if pair.are_edges {
                (pair.points, 0)
            } else {
                ([pair.points[0], is_with_collider.into(), 0, 0], rank + 1)
            }),
            normal,
            mobility: mobile.map(|(mobility, weight)| mobility * weight * weight).sum(),
            stencil,
            of_colliders,
            gaps: [before.min(thickness), eased(least, thickness, seconds)],
            thickness,
            is_with_collider,
            points: pair.points,
        })
    }

    /// What a gap that is too narrow has grown to after those seconds.
    pub fn eased(&self, gap: f64, seconds: f64) -> f64 {
        eased(gap, self.thickness, seconds)
    }

    /// As that of a particle with a collider's face is.
    pub fn is_of_one_node(&self) -> bool {
        self.stencil.len() == 1
    }

    /// At that share of the round.
    #[inline]
    pub fn way(&self, motions: &[Motion], share: f64) -> DVec3 {
        let own = self.stencil.iter().map(|&(node, weight)| motions[node as usize].position * weight);
        own.sum::<DVec3>() + self.of_colliders[0].lerp(self.of_colliders[1], share)
    }

    #[inline]
    pub fn gap(&self, share: f64) -> f64 {
        self.gaps[0] + (self.gaps[1] - self.gaps[0]) * share
    }
}

fn eased(gap: f64, thickness: f64, seconds: f64) -> f64 {
    (gap + (thickness - gap).min(thickness) * EASING * seconds).min(thickness)
}
