//! A profile carried along paths, on rotation-minimising frames.
//!
//! Guarantee: a closed profile gives a closed surface, if it has caps or its path is closed. A closed path shares out
//! the twist that is left, so its joint does not show. The surface may cross itself at a tight bend.

use crate::curves::loft::{Loft, shares};
use crate::curves::polyline::{is_closed, paths};
use glam::{DQuat, DVec3, Vec2, Vec3};
use nestwire_graph::field::Along;
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Attribute, Domain, Mesh, Result, Run};

/// At a bend the profile is widened at most four times, however small the cosine of half that bend is.
const LEAST_COSINE: f32 = 0.25;

pub struct Sweep<'a> {
    pub profile: &'a Mesh,
    /// For each point of the paths.
    pub radii: Vec<f32>,
    pub tilts: Vec<f32>,
    pub has_caps: bool,
    pub is_upright: bool,
}

impl Sweep<'_> {
    pub fn along(&self, mesh: &Mesh, run: &Run) -> Result<Mesh> {
        let routes = paths(mesh);
        let mut profiles = paths(self.profile);
        let points = |paths: &[Vec<u32>]| paths.iter().map(|path| path.len() as u64).sum::<u64>();
        run.reserve(points(&routes).saturating_mul(2 * points(&profiles)))?;
        let outlines = Vec::from_iter(profiles.iter_mut().map(|profile| outline(self.profile, profile)));
        let mut loft = Loft::new(mesh);
        let mut places = Vec::new();
        for path in &routes {
            let along = Along::line(mesh.positions(), path);
            let path_shares = Vec::from_iter(along.iter().map(|along| along.share));
            let ups = ups(&along, is_closed(path), self.is_upright);
            for (profile, outline) in profiles.iter().zip(&outlines) {
                let mut rings = Vec::new();
                for index in 0..distinct(path) {
                    let place = self.placing(mesh, path, index, along[index].tangent, ups[index].as_vec3());
                    let add = |&point: &Vec2| loft.rebuild.point(place(point), path[index]);
                    rings.push(closed_like(profile, outline[..distinct(profile)].iter().map(add).collect()));
                    places.resize(loft.rebuild.positions().len(), along[index]);
                }
                let rings = closed_like(path, rings);
                loft.add_sides(&rings, &shares(self.profile, profile), &path_shares);
                if self.has_caps && is_closed(profile) && !is_closed(path) {
                    loft.add_caps(&rings, outline);
                }
            }
        }
        remember_places(loft.finish()?, &places)
    }

    /// From the profile's plane to one point of a path. At a bend it is widened, so that the walls stay parallel.
    fn placing(
        &self,
        mesh: &Mesh,
        path: &[u32],
        index: usize,
        tangent: Vec3,
        up: Vec3,
    ) -> impl Fn(Vec2) -> Vec3 + use<> {
        let point = path[index] as usize;
        let at = |index: usize| mesh.positions()[path[index] as usize];
        let straight = if index + 1 < path.len() { at(index + 1) - at(index) } else { at(index) - at(index - 1) }
            .normalize_or_zero();
        let bend = straight.reject_from_normalized(tangent).normalize_or_zero();
        let widening = straight.dot(tangent).max(LEAST_COSINE).recip() - 1.0;
        let (sin, cos) = sin_cos(self.tilts[point].into());
        let centre = at(index);
        let tilt = Vec2::new(cos as f32, sin as f32) * self.radii[point];
        move |flat| {
            let outward = up.cross(tangent) * tilt.rotate(flat).x + up * tilt.rotate(flat).y;
            centre + outward + bend * bend.dot(outward) * widening
        }
    }
}

/// How many points a path has, without the repeat that closes it.
fn distinct(path: &[u32]) -> usize {
    path.len() - usize::from(is_closed(path))
}

/// With the first again at the end, if the path is closed.
fn closed_like<T: Clone>(path: &[u32], mut items: Vec<T>) -> Vec<T> {
    if is_closed(path) {
        items.push(items[0].clone());
    }
    items
}

/// A path of a flat mesh in its own plane. One that is closed runs counter-clockwise.
fn outline(mesh: &Mesh, path: &mut [u32]) -> Vec<Vec2> {
    let [low, high] = mesh.bounds();
    let flat = |point: &u32| {
        let position = mesh.positions()[*point as usize];
        if high.y - low.y < 1e-6 * (high.z - low.z) { Vec2::new(position.x, -position.z) } else { position.truncate() }
    };
    if is_closed(path) && path.array_windows().map(|[a, b]| flat(a).perp_dot(flat(b))).sum::<f32>() < 0.0 {
        path.reverse();
    }
    path.iter().map(flat).collect()
}

/// The profile's Y at each point of a path. It turns as little as it can, and a closed path shares out what is left.
fn ups(along: &[Along], is_closed: bool, is_upright: bool) -> Vec<DVec3> {
    let tangents = Vec::from_iter(along.iter().map(|along| along.tangent.as_dvec3().normalize_or(DVec3::Z)));
    let first = level_up(tangents[0]).unwrap_or(DVec3::NEG_Z.reject_from_normalized(tangents[0]).normalize());
    let mut ups = vec![first];
    let mut last = first;
    for &[before, tangent] in tangents.array_windows() {
        let carried = (DQuat::from_rotation_arc(before, tangent) * last).reject_from_normalized(tangent).normalize();
        last = if is_upright { level_up(tangent).unwrap_or(carried) } else { carried };
        ups.push(last);
    }
    let twist = if is_closed { last.cross(first).dot(tangents[0]).atan2(last.dot(first)) } else { 0.0 };
    for ((up, tangent), along) in ups.iter_mut().zip(tangents).zip(along) {
        *up = DQuat::from_axis_angle(tangent, twist * f64::from(along.share)) * *up;
    }
    ups
}

/// As near to +Y as is square to a tangent, unless that is vertical.
fn level_up(tangent: DVec3) -> Option<DVec3> {
    let up = DVec3::Y.reject_from_normalized(tangent);
    (up.length() > 1e-4).then(|| up.normalize())
}

/// Lets each point say where on its path it was, which fields of curves then read.
fn remember_places(mut mesh: Mesh, places: &[Along]) -> Result<Mesh> {
    let tangents = places.iter().map(|along| along.tangent);
    let distances = places.iter().map(|along| [along.length, along.share]);
    mesh.set_attribute(Attribute::CURVE_TANGENT, Attribute::floats(Domain::Point, tangents))?;
    mesh.set_attribute(Attribute::CURVE_PLACE, Attribute::floats(Domain::Point, distances))?;
    Ok(mesh)
}
