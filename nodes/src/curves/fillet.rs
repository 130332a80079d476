//! Rounding the corners of curves with circular arcs.
//!
//! Guarantee: each arc touches both of its segments, and no two overlap. Two that have too little room between them
//! shrink in proportion.

use super::polyline::outlines;
use super::route::{Route, Station, add_curve, remake_curves};
use super::separate_curves;
use crate::health::resolution;
use glam::DVec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind, trig};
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
        let corners = (outlines(&mesh).corners().len() + mesh.faces().len()) as u64;
        run.reserve(corners.saturating_mul(u64::from(self.segments) + 1))?;
        let rounded = remake_curves(&mesh, |rebuild, path| {
            let route = &Route::through(path, &mesh);
            let mut points = Vec::with_capacity(route.points.len() * (self.segments as usize + 1));
            for corner in corners_of(route, &radii) {
                corner.add_to(rebuild, route, self.segments, &mut points);
            }
            // Where two arcs meet, each has come to that place by its own rounding.
            let slack = 4.0 * resolution(route.places.iter().map(|place| place.as_vec3()));
            let are_one =
                |a: u32, b: u32| rebuild.positions()[a as usize].distance(rebuild.positions()[b as usize]) <= slack;
            points.dedup_by(|later, earlier| are_one(*later, *earlier));
            if route.is_closed() && points.len() > 1 && are_one(points[0], points[points.len() - 1]) {
                points.pop();
            }
            add_curve(rebuild, points, route.is_closed());
        });
        Ok(rounded?.into())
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
    /// In degrees.
    turn: f64,
    /// The tangent of half of that.
    slope: f64,
}

fn span(route: &Route, segment: usize) -> DVec3 {
    route.places[segment + 1] - route.places[segment]
}

fn corners_of(route: &Route, radii: &[f32]) -> Vec<Corner> {
    let segments = route.segments();
    let wished = |at: usize| {
        let before = (at + segments - 1) % segments;
        if !route.is_closed() && (at == 0 || at == segments) {
            return Corner { at, before, reach: 0.0, turn: 0.0, slope: 0.0 };
        }
        let [coming, going] = [before, at].map(|segment| span(route, segment));
        let turn = trig::atan2(coming.cross(going).length(), coming.dot(going));
        let (sin, cos) = trig::sin_cos(turn / 2.0);
        let slope = sin / cos;
        let radius = f64::from(radii[route.points[at] as usize].max(0.0));
        let reach = if (STRAIGHT..PI - STRAIGHT).contains(&turn.to_radians()) { radius * slope } else { 0.0 };
        Corner { at, before, reach: reach.min(coming.length()).min(going.length()), turn, slope }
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
        let axis = coming.cross(going).normalize();
        let radius = self.reach / self.slope;
        let onward = coming.normalize() * radius;
        let from_centre = onward.cross(axis);
        for step in 0..=segments {
            let share = f64::from(step) / f64::from(segments);
            let (sin, cos) = trig::sin_cos(self.turn * share);
            let position = route.position(start) + onward * sin + from_centre * (cos - 1.0);
            let [first, second] = route.share_of_mix(start, 1.0 - share);
            let [third, fourth] = route.share_of_mix(end, share);
            points.push(rebuild.mixed_point(position.as_vec3(), [first, second, third, fourth]));
        }
    }
}
