//! Surfaces of revolution about Y. What is inside is decided in the half plane of each point's radius and height.
//!
//! Guarantee: a profile that is closed, or ends on the axis, gives a solid that faces outward, whichever way it runs.
//! The node warns of one that crosses the axis.

use crate::curves::bands::{Bands, finish_bands};
use crate::curves::polyline::{distinct, is_closed, paths};
use crate::curves::profile::Profile;
use crate::outlines::{FillRule, Spot, coplanar_groups};
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::field::Along;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Mesh, Result, Run};
use rustc_hash::FxHashSet;

/// A point within this share of the profile's size from the axis is on it.
const ON_AXIS: f32 = 1e-6;
const OWN_SPACE: &str =
    "the axis is its object's own Y, so move its points, as a SetPosition does, and not its `position`";

/// Points on the axis become poles. A part of a turn has caps, if its profile is closed or ends on the axis.
pub fn lathe(mesh: &Mesh, segments: u32, degrees: f64, rule: FillRule, run: &mut Run) -> Result<Mesh> {
    let [low, high] = mesh.bounds();
    let lathe = Lathe { mesh, segments, degrees, least_radius: ON_AXIS * low.distance(high) };
    let paths = paths(mesh);
    let mut profiles = Vec::new();
    for (_, group) in coplanar_groups(mesh, &Vec::from_iter(paths.iter().map(Vec::as_slice))) {
        profiles.extend(lathe.profiles(&group, rule)?);
    }
    profiles.sort_by_key(|profile| profile.spots[0].mix[0].0);
    let reaches = |profile: &Profile, side: f64| profile.spots.iter().any(|spot| spot.at.x * side > 0.0);
    if profiles.iter().any(|profile| reaches(profile, 1.0) && reaches(profile, -1.0)) {
        run.warn(format!("a curve crosses the axis, so the surface passes through itself; {OWN_SPACE}"));
    }
    let least = f64::from(lathe.least_radius);
    let is_a_point =
        |profile: &Profile| profile.spots.iter().all(|spot| spot.at.distance(profile.spots[0].at) <= least);
    if profiles.iter().any(is_a_point) {
        run.warn(format!("a curve runs around the axis, and so sweeps no area; {OWN_SPACE}"));
    }
    let points: u64 = profiles.iter().map(|profile| profile.spots.len() as u64).sum();
    run.reserve(points.saturating_mul(2 * (u64::from(segments) + 1)))?;

    let open_ends = FxHashSet::from_iter(paths.iter().filter(|path| !is_closed(path)).flat_map(|path| ends_of(path)));
    let mut rebuild = Rebuild::new(mesh);
    let mut bands = Bands::new(&mut rebuild);
    for mut profile in profiles {
        lathe.orient(&mut profile, &open_ends);
        lathe.add(&mut bands, &profile);
    }
    // U runs around the axis, as on the primitives.
    let uvs = bands.uvs.into_iter().map(|[v, u]| [u, v]).collect();
    finish_bands(rebuild, uvs)
}

struct Lathe<'a> {
    mesh: &'a Mesh,
    segments: u32,
    degrees: f64,
    least_radius: f32,
}

impl Lathe<'_> {
    fn is_whole(&self) -> bool {
        self.degrees.abs() >= 360.0
    }

    fn position(&self, point: u32) -> Vec3 {
        self.mesh.positions()[point as usize]
    }

    fn radius(&self, point: u32) -> f32 {
        let radius = self.position(point).with_y(0.0).length();
        if radius > self.least_radius { radius } else { 0.0 }
    }

    /// Of paths in one plane. If the axis lies in that, what is beyond it has a negative radius.
    fn profiles(&self, paths: &[&[u32]], rule: FillRule) -> Result<Vec<Profile>> {
        let outwards = || paths.iter().copied().flatten().map(|&point| self.position(point).with_y(0.0));
        let farthest = outwards().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
        let side = farthest.normalize_or_zero();
        let has_axis = outwards().all(|outward| outward.cross(side).length() <= self.least_radius);
        let flat = |point: u32| {
            let position = self.position(point);
            let is_beyond = has_axis && position.dot(side) < 0.0;
            DVec2::new(f64::from(self.radius(point)) * if is_beyond { -1.0 } else { 1.0 }, position.y.into())
        };
        let may_enclose = |path: &[u32]| is_closed(path) || ends_of(path).map(|end| self.radius(end)) == [0.0; 2];
        let mut profiles = Profile::all(self.mesh, paths, &flat, may_enclose, rule)?;
        // Where two lobes have been parted on the axis, each keeps a pole.
        for spot in profiles.iter_mut().flat_map(|profile| &mut profile.spots) {
            if spot.at.x == spot.nudge.x {
                spot.at.x = 0.0;
                spot.nudge.x = 0.0;
            }
        }
        Ok(profiles)
    }

    /// Turns a profile so that its faces will point outward, and opens its paths where the axis had closed them.
    fn orient(&self, profile: &mut Profile, open_ends: &FxHashSet<u32>) {
        let spots = &profile.spots;
        let is_open_end = |spot: &u32| spots[*spot as usize].point().is_some_and(|point| open_ends.contains(&point));
        let is_beyond_axis = spots.iter().all(|spot| spot.at.x <= 0.0);
        let runs_left =
            if profile.faces.is_empty() { signed_volume(spots, &profile.paths[0]) > 0.0 } else { !is_beyond_axis };
        let must_turn = runs_left == (self.degrees > 0.0);
        for path in &mut profile.paths {
            if must_turn {
                path.reverse();
            }
            let is_on_axis = |spot: &u32| spots[*spot as usize].at.x == 0.0;
            let closing =
                path.array_windows::<2>().position(|ends| ends.iter().all(is_on_axis) && ends.iter().any(is_open_end));
            if is_closed(path)
                && let Some(closing) = closing
            {
                path.pop();
                path.rotate_left(closing + 1);
            }
        }
        if must_turn {
            profile.faces.iter_mut().for_each(|face| face[1..].reverse());
        }
    }

    fn add(&self, bands: &mut Bands, profile: &Profile) {
        let positions = Vec::from_iter(profile.spots.iter().map(|spot| {
            let outward = spot.position(self.mesh, [DVec3::ZERO; 2]).with_y(0.0).normalize_or_zero();
            spot.position(self.mesh, [outward * spot.at.x.signum(), DVec3::Y]).as_vec3()
        }));
        let rings = self.add_rings(bands, profile, &positions);
        let around = Vec::from_iter((0..=self.segments).map(|step| step as f32 / self.segments as f32));
        for path in &profile.paths {
            let shares = Vec::from_iter(Along::line(&positions, path).iter().map(|along| along.share));
            bands.add_sides(&rings, path, &shares, &around);
        }
        if !self.is_whole() {
            let uvs = Vec::from_iter(positions.iter().map(|position| position.truncate()));
            profile.faces.iter().for_each(|face| bands.add_caps(&rings, face, &uvs));
        }
    }

    /// The new point of each spot, at each step of the turn.
    fn add_rings(&self, bands: &mut Bands, profile: &Profile, positions: &[Vec3]) -> Vec<Vec<u32>> {
        let mut rings: Vec<Vec<u32>> = Vec::new();
        for step in 0..=self.segments {
            let (sin, cos) = sin_cos(self.degrees * f64::from(step) / f64::from(self.segments));
            let is_back_at_start = self.is_whole() && step == self.segments;
            let mut ring = vec![0; positions.len()];
            for &spot in profile.paths.iter().flat_map(|path| distinct(path)) {
                let Spot { at, mix, .. } = &profile.spots[spot as usize];
                ring[spot as usize] = if step > 0 && (is_back_at_start || at.x == 0.0) {
                    rings[0][spot as usize]
                } else {
                    let DVec3 { x, y, z } = positions[spot as usize].as_dvec3();
                    let turned = DVec3::new(x * cos + z * sin, y, z * cos - x * sin);
                    bands.rebuild.mixed_point(turned.as_vec3(), mix.iter().copied())
                };
            }
            rings.push(ring);
        }
        rings
    }
}

fn ends_of(path: &[u32]) -> [u32; 2] {
    [path[0], path[path.len() - 1]]
}

/// A multiple of the volume of the cones' frustums that a path sweeps.
fn signed_volume(spots: &[Spot], path: &[u32]) -> f64 {
    let frustum = |ends: &[u32; 2]| {
        let [a, b] = ends.map(|end| spots[end as usize].at);
        (b.y - a.y) * (a.x * a.x + a.x * b.x + b.x * b.x)
    };
    path.array_windows().map(frustum).sum()
}
