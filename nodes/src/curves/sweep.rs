//! A profile carried along paths, on rotation-minimising frames.
//!
//! Guarantee: what a profile encloses gives a solid that faces outward, if it has caps or its path is closed. A closed
//! path shares out the twist that is left, so its joint does not show. The surface may cross itself at a tight bend.

use crate::curves::bands::{Bands, finish_bands};
use crate::curves::polyline::{distinct, is_closed, paths};
use crate::curves::profile::Profile;
use crate::outlines::FillRule;
use glam::{DQuat, DVec2, DVec3, Vec2, Vec3};
use nestwire_graph::field::Along;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::parallel::{concat, lists_for_batch};
use nestwire_graph::trig::sin_cos;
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
    pub has_uvs_by_length: bool,
    pub rule: FillRule,
}

impl Sweep<'_> {
    pub fn along(&self, mesh: &Mesh, run: &Run) -> Result<Mesh> {
        let routes = paths(mesh);
        let profiles = profiles(self.profile, self.rule)?;
        let on_routes: u64 = routes.iter().map(|path| path.len() as u64).sum();
        let elements = on_routes.saturating_mul(profiles.iter().map(|own| 2 * own.spots.len() as u64).sum());
        run.reserve(elements)?;
        let mut rebuild = Rebuild::new(mesh);
        let in_a_batch = lists_for_batch(routes.len(), elements / 2);
        let batches = rebuild.add_in_batches(routes.len(), in_a_batch, &|batch, some| {
            let mut bands = Bands::new(batch);
            let mut places = Vec::new();
            for path in &routes[some] {
                self.add_path(mesh, path, &profiles, &mut bands, &mut places);
            }
            (bands.uvs, places)
        });
        let (uvs, places): (Vec<_>, Vec<_>) = batches.into_iter().unzip();
        remember_places(finish_bands(rebuild, concat(&uvs))?, &concat(&places))
    }

    /// `places` gets an entry for each new point.
    fn add_path(&self, mesh: &Mesh, path: &[u32], profiles: &[Profile], bands: &mut Bands, places: &mut Vec<Along>) {
        let along = Along::line(mesh.positions(), path);
        let ups = ups(&along, is_closed(path), self.is_upright);
        let radii = distinct(path).iter().map(|&point| self.radii[point as usize].abs());
        let mean_radius = radii.sum::<f32>() / distinct(path).len() as f32;
        for profile in profiles {
            let flat = Vec::from_iter(profile.spots.iter().map(|spot| spot.at.as_vec2()));
            let mut rings: Vec<Vec<u32>> = Vec::with_capacity(path.len());
            for (index, &point) in distinct(path).iter().enumerate() {
                let place = self.placing(mesh, path, index, along[index].tangent, ups[index].as_vec3());
                rings.push(flat.iter().map(|&at| bands.rebuild.point(place(at), point)).collect());
                places.resize(places.len() + flat.len(), along[index]);
            }
            if is_closed(path) {
                rings.push(rings[0].clone());
            }
            let outline = Vec::from_iter(flat.iter().map(|at| at.extend(0.0)));
            for around in &profile.paths {
                let us = self.uvs(&Along::line(&outline, around), mean_radius);
                bands.add_sides(&rings, around, &us, &self.uvs(&along, 1.0));
            }
            if self.has_caps && !is_closed(path) {
                let scale = if self.has_uvs_by_length { mean_radius } else { 1.0 };
                let uvs = Vec::from_iter(flat.iter().map(|at| at * scale));
                profile.faces.iter().for_each(|face| bands.add_caps(&rings, face, &uvs));
            }
        }
    }

    /// One coordinate along a line that is drawn at that scale.
    fn uvs(&self, line: &[Along], scale: f32) -> Vec<f32> {
        line.iter().map(|along| if self.has_uvs_by_length { along.length * scale } else { along.share }).collect()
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

/// The curves of a flat mesh in its own plane.
fn profiles(mesh: &Mesh, rule: FillRule) -> Result<Vec<Profile>> {
    let [low, high] = mesh.bounds();
    let is_level = high.y - low.y < 1e-6 * (high.z - low.z);
    let flat = |point: u32| {
        let position = mesh.positions()[point as usize].as_dvec3();
        if is_level { DVec2::new(position.x, -position.z) } else { position.truncate() }
    };
    Profile::all(mesh, &Vec::from_iter(paths(mesh).iter().map(Vec::as_slice)), &flat, is_closed, rule)
}

/// The profile's Y at each point of a path. It turns as little as it can, and a closed path shares out what is left.
pub fn ups(along: &[Along], is_closed: bool, is_upright: bool) -> Vec<DVec3> {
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
        let (sin, cos) = sin_cos(twist.to_degrees() * f64::from(along.share));
        *up = *up * cos + tangent.cross(*up) * sin;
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
    let tangents = Attribute::from_fn(Domain::Point, places.len(), |point| places[point].tangent);
    let distances =
        Attribute::from_fn(Domain::Point, places.len(), |point| [places[point].length, places[point].share]);
    mesh.set_attribute(Attribute::CURVE_TANGENT, tangents)?;
    mesh.set_attribute(Attribute::CURVE_PLACE, distances)?;
    Ok(mesh)
}
