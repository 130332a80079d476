//! What becomes of triangles when a corner moves. None may turn far or become a sliver.

use super::edge::Edge;
use super::surface::Spoke;
use glam::{DVec3, Vec3};

/// The cosine of the most that a triangle turns in one step: about 70 degrees.
const MOST_TURN: f64 = 0.35;
/// A triangle faces the way of its fan if the cosine between them is above this. It may then not come to face away.
const WITH_THE_FAN: f64 = 0.1;
/// A triangle is a sliver if it is lower than this share of its longest side,
const THINNEST: f64 = 1e-4;
/// or than this share of its largest coordinate, which a few roundings can take away.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;

/// A fan whose centre has moved along an edge.
pub struct Recut {
    pub volume_gain: f64,
    /// The new triangle that the old centre lies over, and the shares of its corners there.
    pub nearest: Option<(Spoke, [f32; 3])>,
}

impl Recut {
    /// There is none if the fan would fold.
    #[inline]
    pub fn of(positions: &[Vec3], edge: &Edge) -> Option<Self> {
        let origin = positions[edge.from as usize].as_dvec3();
        let at = |point: u32| positions[point as usize].as_dvec3() - origin;
        let rim = |spoke: &Spoke| [at(spoke.next), at(spoke.previous)];
        let offset = at(edge.to);
        let rounding = ROUNDING * origin.abs().max_element();
        let fan_normal: DVec3 = edge.fan.iter().map(rim).map(|[next, previous]| next.cross(previous)).sum();
        let mut nearest = None;
        let mut best_share = f64::NEG_INFINITY;
        for spoke in edge.rest {
            let [next, previous] = rim(spoke);
            let old = Facet::new([DVec3::ZERO, next, previous]);
            let new = Facet::new([offset, next, previous]);
            if !old.may_become(&new, fan_normal, rounding) {
                return None;
            }
            let [of_centre, of_next] = [old.normal, previous.cross(offset)].map(|area| area.dot(new.normal));
            let whole = new.normal.length_squared();
            let shares = DVec3::new(of_centre, of_next, whole - of_centre - of_next) * whole.recip();
            if whole.is_normal() && shares.min_element() > best_share {
                best_share = shares.min_element();
                nearest = Some((*spoke, shares.max(DVec3::ZERO)));
            }
        }
        Some(Self {
            volume_gain: fan_normal.dot(offset) / 6.0,
            nearest: nearest.map(|(spoke, shares)| (spoke, (shares / shares.element_sum()).as_vec3().to_array())),
        })
    }
}

/// Whether a triangle may move from those corners to these.
pub fn may_move(before: [Vec3; 3], after: [Vec3; 3]) -> bool {
    let [old, new] = [before, after].map(|corners| Facet::new(corners.map(|corner| corner.as_dvec3())));
    old.may_become(&new, old.normal, ROUNDING * old.corners[0].abs().max_element())
}

struct Facet {
    corners: [DVec3; 3],
    /// Twice as long as its area.
    normal: DVec3,
}

impl Facet {
    #[inline]
    fn new(corners @ [a, b, c]: [DVec3; 3]) -> Self {
        Self { corners, normal: (b - a).cross(c - a) }
    }

    /// Whether it may change into that one, where the surface faces along `around` and `rounding` is that high.
    #[inline(always)]
    fn may_become(&self, new: &Self, around: DVec3, rounding: f64) -> bool {
        let folds_over = new.normal.dot(around) <= 0.0 && are_within(self.normal, around, WITH_THE_FAN);
        let keeps_its_way = !folds_over && are_within(self.normal, new.normal, MOST_TURN);
        if keeps_its_way && new.stoutness(rounding) >= 1.0 {
            return true;
        }
        // A sliver faces no way that can be trusted. It must be free to change, or it could never be collapsed.
        let stoutness = self.stoutness(rounding);
        let faces_right = new.normal == DVec3::ZERO || are_within(new.normal, around, 0.0);
        stoutness < 1.0 && new.stoutness(rounding) >= stoutness && (faces_right || keeps_its_way)
    }

    /// The square of its height over that of the highest sliver.
    #[inline]
    fn stoutness(&self, rounding: f64) -> f64 {
        let [a, b, c] = self.corners;
        let longest = DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)).max_element();
        let least_height = (THINNEST * THINNEST * longest).max(rounding * rounding);
        self.normal.length_squared() / (least_height * longest + f64::MIN_POSITIVE)
    }
}

/// Whether the cosine between two directions is above that, which is not negative.
#[inline]
fn are_within(a: DVec3, b: DVec3, cosine: f64) -> bool {
    let dot = a.dot(b);
    dot > 0.0 && dot * dot > cosine * cosine * a.length_squared() * b.length_squared()
}
