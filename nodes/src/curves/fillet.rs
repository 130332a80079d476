//! Rounding the corners of curves with circular arcs.
//!
//! Guarantee: each arc touches both of its segments, and no two overlap. Two that have too little room between them
//! shrink in proportion.

use super::route::{Route, Station, add_curve, finish_curves};
use super::separate_curves;
use crate::health::resolution;
use glam::{DQuat, DVec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind};
use std::f64::consts::PI;

/// A corner that turns by less than these radians is straight, and one that lacks less of a half turn is a spike.
const STRAIGHT: f64 = 1e-4;

kind! {
    /// Rounds the corners of curves.
    pub struct Fillet {
        /// At each point. Where the segments are too short for it, it is as large as fits.
        #[port(at_least(0), measured_in("m"))]
        radius: FieldInput<f64> = FieldInput::all(0.1),
        /// In each arc. One makes a chamfer.
        #[port(at_least(1))]
        segments: u32 = 8,
    }
}

impl Modify for Fillet {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = separate_curves(geometry, run)?;
        let radii = self.radius.on(&run.elements(&mesh, Domain::Point));
        let routes = Route::all(&mesh);
        let corners: u64 = routes.iter().map(|route| route.points.len() as u64).sum();
        run.reserve(corners.saturating_mul(u64::from(self.segments) + 1))?;
        let mut rebuild = Rebuild::new(&mesh);
        for route in &routes {
            let mut points = Vec::new();
            for corner in corners_of(route, &radii) {
                corner.add_to(&mut rebuild, route, self.segments, &mut points);
            }
            // Where two arcs meet, each has come to that place by its own rounding.
            let slack = 4.0 * resolution(route.places.iter().map(|place| place.as_vec3()));
            let are_one =
                |a: u32, b: u32| rebuild.positions()[a as usize].distance(rebuild.positions()[b as usize]) <= slack;
            points.dedup_by(|later, earlier| are_one(*later, *earlier));
            if route.is_closed() && points.len() > 1 && are_one(points[0], points[points.len() - 1]) {
                points.pop();
            }
            add_curve(&mut rebuild, points, route.is_closed());
        }
        Ok(finish_curves(rebuild)?.into())
    }
}

#[derive(Clone, Copy)]
struct Corner {
    /// Its place in the route, which is also the segment that leaves it.
    at: usize,
    /// The segment that comes to it.
    before: usize,
    /// From it to each end of its arc.
    reach: f64,
}

fn span(route: &Route, segment: usize) -> DVec3 {
    route.places[segment + 1] - route.places[segment]
}

fn corners_of(route: &Route, radii: &[f32]) -> Vec<Corner> {
    let segments = route.segments();
    let wished = |at: usize| {
        let before = (at + segments - 1) % segments;
        if !route.is_closed() && (at == 0 || at == segments) {
            return Corner { at, before, reach: 0.0 };
        }
        let [coming, going] = [before, at].map(|segment| span(route, segment));
        let turn = coming.cross(going).length().atan2(coming.dot(going));
        let radius = f64::from(radii[route.points[at] as usize].max(0.0));
        let reach = if (STRAIGHT..PI - STRAIGHT).contains(&turn) { radius * (turn / 2.0).tan() } else { 0.0 };
        Corner { at, before, reach: reach.min(coming.length()).min(going.length()) }
    };
    let corners = Vec::from_iter((0..segments + usize::from(!route.is_closed())).map(wished));
    let room_on = |segment: usize| {
        span(route, segment).length() / (corners[segment].reach + corners[(segment + 1) % corners.len()].reach)
    };
    let fitted = |&corner: &Corner| match corner.reach {
        0.0 => corner,
        reach => Corner { reach: reach * room_on(corner.before).min(room_on(corner.at)).min(1.0), ..corner },
    };
    corners.iter().map(fitted).collect()
}

impl Corner {
    fn add_to(self, rebuild: &mut Rebuild, route: &Route, segments: u32, points: &mut Vec<u32>) {
        if self.reach == 0.0 {
            return points.push(rebuild.point(route.places[self.at].as_vec3(), route.points[self.at]));
        }
        let [coming, going] = [self.before, self.at].map(|segment| span(route, segment));
        let start = Station { segment: self.before, part: 1.0 - self.reach / coming.length() };
        let end = Station { segment: self.at, part: self.reach / going.length() };
        let turn = coming.cross(going).length().atan2(coming.dot(going));
        let axis = coming.cross(going).normalize();
        let from_centre = coming.normalize().cross(axis) * self.reach / (turn / 2.0).tan();
        for step in 0..=segments {
            let share = f64::from(step) / f64::from(segments);
            let position =
                route.position(start) + (DQuat::from_axis_angle(axis, turn * share) * from_centre - from_centre);
            let mix = route.share_of_mix(start, 1.0 - share).into_iter().chain(route.share_of_mix(end, share));
            points.push(rebuild.mixed_point(position.as_vec3(), mix));
        }
    }
}
