//! What each node offers to the air. The integrators take its drag implicitly, so it never overshoots.

use super::body::Body;
use super::model::{Model, Motion};
use glam::DVec3;

pub const AIR_DENSITY: f64 = 1.2;
/// How wide a curve is to the air.
const ROPE_WIDTH: f64 = 0.01;

#[derive(Clone, Copy, Default)]
pub struct Exposure {
    /// Of its share of the faces. It is zero on a curve.
    pub normal: DVec3,
    /// Times the speed of the flow, the rates at which it takes on that flow: all ways, and along the normal.
    pub drag: f64,
    pub lift: f64,
}

impl Exposure {
    /// The part of a flow that the node takes on in those seconds.
    #[inline]
    pub fn taken_on(&self, flow: DVec3, seconds: f64) -> DVec3 {
        let share = |rate: f64| 1.0 - (1.0 + rate * flow.length() * seconds).recip();
        let dragged = share(self.drag);
        flow * dragged + self.normal * (self.normal.dot(flow) * share(self.lift) * (1.0 - dragged))
    }
}

pub fn exposures(body: &Body, model: &Model, motions: &[Motion]) -> Vec<Exposure> {
    let position = |particle: u32| motions[particle as usize].position;
    let mut surfaces = vec![(DVec3::ZERO, 0.0); body.rest.len()];
    for corners in &body.triangles {
        let [a, b, c] = corners.map(position);
        let third = (b - a).cross(c - a) / 6.0;
        for &corner in corners {
            surfaces[corner as usize].0 += third;
            surfaces[corner as usize].1 += third.length();
        }
    }
    for &ends @ [a, b] in &body.edges {
        for end in ends {
            if let (DVec3::ZERO, area) = &mut surfaces[end as usize] {
                *area += position(a).distance(position(b)) / 2.0 * ROPE_WIDTH;
            }
        }
    }
    let mut all = vec![Exposure::default(); model.nodes.len()];
    for ((particle, (normal, area)), blend) in (0..).zip(surfaces).zip(&body.blends) {
        let Some(blend) = blend else { continue };
        for (node, share) in model.expand([(particle, 1.0)]) {
            let rate =
                (AIR_DENSITY / 2.0 * blend.aero_factor * area * share / model.nodes[node as usize].mass).min(1e30);
            let own = &mut all[node as usize];
            own.normal += normal * share;
            own.drag += rate * (1.0 - blend.aero);
            own.lift += rate * blend.aero;
        }
    }
    for own in &mut all {
        own.normal = own.normal.normalize_or_zero();
        if own.normal == DVec3::ZERO {
            own.drag += std::mem::take(&mut own.lift);
        }
    }
    all
}
