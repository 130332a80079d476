//! Caps: what closes the hole between the arcs of a joint.
//!
//! Where the old point stays, the cap is a fan from that. Otherwise it is one face for a chamfer, and else a dome: rings
//! of quads, each with two segments fewer along each arc, down to a point or a face. From each point of the rim the
//! dome runs in a circular arc to its top, so the rounded corner of a box is a piece of a sphere.

use super::arcs::{Arc, Bridges, Knot, is_mitred};
use crate::topology::retreat::Shape;
use glam::DVec3;
use smallvec::SmallVec;

/// The steepest that a dome leaves its rim, as the tangent of half the angle to its top's plane: about 100 degrees.
const STEEPEST: f64 = 1.2;

type Ring = SmallVec<[Knot; 16]>;

/// A point of a rim.
struct RimPoint {
    position: DVec3,
    normal: DVec3,
    spot: DVec3,
}

struct Dome {
    top: DVec3,
    axis: DVec3,
    /// Whether it sees the whole rim turn one way around it. If not, faces may turn over.
    is_star_shaped: bool,
}

impl Bridges<'_> {
    pub fn add_caps(&mut self) {
        let retreat = self.builder.retreat;
        for (number, joint) in retreat.joints.iter().enumerate() {
            if !joint.is_closed || joint.is_dropped || joint.is_pinched() || is_mitred(retreat, number) {
                continue;
            }
            let arcs = SmallVec::<[Arc; 4]>::from_iter(joint.sectors.clone().filter_map(|sector| self.arcs[sector]));
            let shapes = || retreat.sectors[joint.sectors.clone()].iter().map(|sector| sector.shape);
            if shapes().any(|shape| matches!(shape, Shape::Apart(_))) {
                self.add_fan(number, &arcs);
            } else if arcs.len() > 2 {
                self.add_dome(number, &arcs);
            }
        }
    }

    fn add_fan(&mut self, joint: usize, arcs: &[Arc]) {
        let own = &self.builder.retreat.joints[joint];
        let segments = self.profile.segments;
        for (sector, arc) in own.sectors.clone().zip(arcs) {
            for step in 0..segments {
                let home = arc.homes[usize::from(2 * step + 1 >= segments)];
                let hub = self.knot_on(home, own.point);
                self.add_face(joint, home, &[hub, self.knot(sector, step), self.knot(sector, step + 1)]);
            }
        }
    }

    fn add_face(&mut self, joint: usize, home: usize, knots: &[Knot]) {
        let corners = SmallVec::<[_; 4]>::from_iter(knots.iter().map(|&knot| self.corner(joint, knot, home)));
        self.builder.add_face(self.builder.retreat.surface.adjacency.face_of(home), corners);
    }

    fn add_dome(&mut self, joint: usize, arcs: &[Arc]) {
        let retreat = self.builder.retreat;
        let sectors = retreat.joints[joint].sectors.clone();
        let origin = retreat.origin(sectors.start);
        let segments = self.profile.segments;
        let first_face = self.builder.rebuild.face_count();
        let mut outer = Ring::new();
        for sector in sectors {
            outer.extend((0..segments).map(|step| self.knot(sector, step)));
        }
        let dome = self.dome(arcs, origin);
        for ring in 1..=segments / 2 {
            let steps = segments - 2 * ring;
            let height = 2.0 * ring as f64 / segments as f64;
            let mut inner = Ring::new();
            if steps == 0 {
                inner.push(self.add_knot(joint, None, dome.top, origin, arcs[0].homes[0]));
            }
            for arc in arcs {
                for step in 0..steps {
                    let rim = self.rim_point(arc, step as f64 / steps as f64);
                    let position = dome.position(&rim, height, self.profile.roundness());
                    let home = arc.homes[usize::from(2 * step > steps)];
                    inner.push(self.add_knot(joint, None, position, rim.spot.lerp(origin, height), home));
                }
            }
            self.add_ring(joint, arcs, [&outer, &inner], steps);
            outer = inner;
        }
        if outer.len() > 1 {
            self.add_face(joint, arcs[0].homes[1], &outer);
        }
        if !dome.is_star_shaped {
            self.doubtful.push(first_face..self.builder.rebuild.face_count());
        }
    }

    /// The quads between two rings, of which the inner has that many steps along each arc.
    fn add_ring(&mut self, joint: usize, arcs: &[Arc], [outer, inner]: [&Ring; 2], steps: usize) {
        for (side, arc) in arcs.iter().enumerate() {
            let out = |step: usize| outer[(side * (steps + 2) + step + outer.len() - 1) % outer.len()];
            let within = |step: usize| inner[(side * steps + step) % inner.len()];
            self.add_face(joint, arc.homes[0], &[out(1), out(2), within(0), out(0)]);
            for step in 0..steps {
                let home = arc.homes[usize::from(2 * step + 1 >= steps)];
                self.add_face(joint, home, &[out(step + 2), out(step + 3), within(step + 1), within(step)]);
            }
        }
    }

    fn rim_point(&self, arc: &Arc, share: f64) -> RimPoint {
        if share == 0.0 {
            return RimPoint { position: arc.ends[0], normal: arc.normals[0], spot: arc.ends[0] };
        }
        let shares = self.profile.at(share, arc.turn);
        // On a circle, the normal's part of each face's is the sine of the angle to the other's.
        let [first, last] = [1.0 - share, share].map(|share| (share * arc.turn).sin());
        let normal = (arc.normals[0] * first + arc.normals[1] * last).normalize_or(arc.normals[0]);
        RimPoint { position: arc.position(shares), normal, spot: arc.spot(shares) }
    }

    fn dome(&self, arcs: &[Arc], origin: DVec3) -> Dome {
        let middle_of = |arc: &Arc| match self.profile.segments {
            1 => arc.ends[0].midpoint(arc.ends[1]),
            _ => arc.position(self.profile.at(0.5, arc.turn)),
        };
        let rim = SmallVec::<[DVec3; 8]>::from_iter(arcs.iter().flat_map(|arc| [arc.ends[0], middle_of(arc)]));
        let sides = || rim.iter().zip(rim.iter().cycle().skip(1));
        let axis = sides().map(|(from, to)| (from - origin).cross(to - origin)).sum::<DVec3>().normalize_or_zero();
        let sees_rim = |centre: DVec3| sides().all(|(from, to)| (from - centre).cross(to - centre).dot(axis) > 0.0);
        let mut centre = rim.iter().sum::<DVec3>() / rim.len() as f64;
        let beneath_origin = centre + (origin - centre).reject_from_normalized(axis);
        if !sees_rim(centre) && sees_rim(beneath_origin) {
            centre = beneath_origin;
        }

        // A circle that leaves the rim as the surface does, and is level at the axis, is that high there.
        let height_from = |position: DVec3, normal: DVec3| {
            let outward = (position - centre).reject_from_normalized(axis);
            (position - centre).dot(axis) + outward.length() * half_slope(normal, outward, axis)
        };
        let heights = arcs.iter().zip(rim.as_chunks::<2>().0).map(|(arc, &[end, middle])| {
            height_from(end, arc.normals[0]) + height_from(middle, arc.normals[0] + arc.normals[1])
        });
        let round = centre + axis * heights.sum::<f64>() / rim.len() as f64;
        let top = match self.profile.fullness {
            fullness @ ..=1.0 => centre.lerp(round, fullness),
            fullness => round.lerp(origin, fullness - 1.0),
        };
        Dome { top, axis, is_star_shaped: sees_rim(centre) }
    }
}

/// The tangent of half the angle by which a normal leans outward from an axis.
fn half_slope(normal: DVec3, outward: DVec3, axis: DVec3) -> f64 {
    let across = normal.dot(outward.normalize_or_zero());
    let along = normal.dot(axis);
    (across / (along + (across * across + along * along).sqrt()).max(1e-12)).clamp(-STEEPEST, STEEPEST)
}

impl Dome {
    /// At that share of the way from a point of the rim to the top.
    fn position(&self, rim: &RimPoint, share: f64, roundness: f64) -> DVec3 {
        let chord = self.top - rim.position;
        let outward = -chord.reject_from_normalized(self.axis);
        // A rational quadratic Bézier curve is a circular arc if its weight is the cosine of half its turn.
        let tangent = half_slope(rim.normal, outward, self.axis) * roundness;
        let lift = (self.axis * outward.length() + outward.normalize_or_zero() * chord.dot(self.axis)) * tangent / 2.0;
        let rest = 1.0 - share;
        let pull = 2.0 * share * rest / (1.0 + tangent * tangent).sqrt();
        let total = rest * rest + pull + share * share;
        rim.position + ((chord / 2.0 + lift) * pull + chord * share * share) / total
    }
}
