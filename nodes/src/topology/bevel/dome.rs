//! The shape of a rounded corner. From each point of its rim it runs in a circular arc to its top, so the corner of a
//! box is a piece of a sphere, and one of convex and concave edges is a saddle.

use super::arcs::Arc;
use super::profile::Profile;
use glam::DVec3;
use smallvec::SmallVec;

/// The steepest that a dome leaves its rim, as the tangent of half the angle to its top's plane: about 100 degrees.
const STEEPEST: f64 = 1.2;
/// A long, narrow rim gets a ridge and not a ball: no arc rises as if its radius were more than this many inradii.
const WIDEST: f64 = 2.5;

pub struct RimPoint {
    position: DVec3,
    normal: DVec3,
    pub spot: DVec3,
}

impl RimPoint {
    /// At that share of an arc.
    pub fn on(arc: &Arc, share: f64, profile: &Profile) -> Self {
        if share == 0.0 {
            return Self { position: arc.ends[0], normal: arc.normals[0], spot: arc.ends[0] };
        }
        let shares = profile.at(share, arc.turn);
        // On a circle, the normal's part of each face's is the sine of the angle to the other's.
        let [first, last] = [1.0 - share, share].map(|share| (share * arc.turn).sin());
        let normal = (arc.normals[0] * first + arc.normals[1] * last).normalize_or(arc.normals[0]);
        Self { position: arc.position(shares), normal, spot: arc.spot(shares) }
    }
}

pub struct Dome {
    pub top: DVec3,
    axis: DVec3,
    roundness: f64,
    most_radius: f64,
    /// Whether it sees the whole rim turn one way around it. If not, faces may turn over.
    pub is_star_shaped: bool,
}

impl Dome {
    /// Over the arcs around an old point.
    pub fn new(arcs: &[Arc], origin: DVec3, profile: &Profile) -> Self {
        let middle_of = |arc: &Arc| match profile.segments {
            1 => arc.ends[0].midpoint(arc.ends[1]),
            _ => arc.position(profile.at(0.5, arc.turn)),
        };
        let rim = SmallVec::<[DVec3; 8]>::from_iter(arcs.iter().flat_map(|arc| [arc.ends[0], middle_of(arc)]));
        let sides = || rim.iter().zip(rim.iter().cycle().skip(1));
        let twice_area: DVec3 = sides().map(|(from, to)| (from - origin).cross(to - origin)).sum();
        let axis = twice_area.normalize_or_zero();
        let perimeter: f64 = sides().map(|(from, to)| from.distance(*to)).sum();
        let most_radius = WIDEST * twice_area.length() / perimeter.max(f64::MIN_POSITIVE);
        let sees_rim = |centre: DVec3| sides().all(|(from, to)| (from - centre).cross(to - centre).dot(axis) > 0.0);
        let mut centre = rim.iter().sum::<DVec3>() / rim.len() as f64;
        let beneath_origin = centre + (origin - centre).reject_from_normalized(axis);
        let mut is_star_shaped = sees_rim(centre);
        if !is_star_shaped && sees_rim(beneath_origin) {
            centre = beneath_origin;
            is_star_shaped = true;
        }

        // A circle that leaves the rim as the surface does, and is level at the axis, is that high there.
        let height_from = |position: DVec3, normal: DVec3| {
            let radial = (position - centre).reject_from_normalized(axis);
            let rise = radial.length().min(most_radius) * half_slope(normal, radial.normalize_or_zero(), axis);
            (position - centre).dot(axis) + rise
        };
        let heights = arcs.iter().zip(rim.as_chunks::<2>().0).map(|(arc, &[end, middle])| {
            height_from(end, arc.normals[0]) + height_from(middle, arc.normals[0] + arc.normals[1])
        });
        let round = centre + axis * heights.sum::<f64>() / rim.len() as f64;
        let top = match profile.fullness {
            fullness @ ..=1.0 => centre.lerp(round, fullness),
            fullness => round.lerp(origin, fullness - 1.0),
        };
        Self { top, axis, roundness: profile.roundness(), most_radius, is_star_shaped }
    }

    /// At that share of the way from a point of the rim to the top.
    pub fn position(&self, rim: &RimPoint, share: f64) -> DVec3 {
        let chord = self.top - rim.position;
        let radial = (-chord).reject_from_normalized(self.axis);
        let radius = radial.length();
        let outward = radial / radius.max(f64::MIN_POSITIVE);
        // A rational quadratic Bézier curve is a circular arc if its weight is the cosine of half its turn.
        let flattening = (self.most_radius / chord.length()).min(1.0);
        let tangent = half_slope(rim.normal, outward, self.axis) * self.roundness * flattening;
        let lift = (self.axis * radius + outward * chord.dot(self.axis)) * tangent / 2.0;
        let rest = 1.0 - share;
        let pull = 2.0 * share * rest / (1.0 + tangent * tangent).sqrt();
        let total = rest * rest + pull + share * share;
        rim.position + ((chord / 2.0 + lift) * pull + chord * share * share) / total
    }
}

/// The tangent of half the angle by which a normal leans outward from an axis.
fn half_slope(normal: DVec3, outward: DVec3, axis: DVec3) -> f64 {
    let across = normal.dot(outward);
    let along = normal.dot(axis);
    (across / (along + (across * across + along * along).sqrt()).max(1e-12)).clamp(-STEEPEST, STEEPEST)
}
