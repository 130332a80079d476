//! Surfaces from a profile: carried along a path, or turned about Y.

use super::curves::{is_closed, paths, remember};
use super::rebuild::Rebuild;
use super::store;
use glam::{DQuat, DVec3, Vec2, Vec3};
use nestwire_graph::field::Along;
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Domain, Mesh, Result, Run};

/// Faces between rings of points, with UVs.
struct Loft<'a> {
    rebuild: Rebuild<'a>,
    uvs: Vec<[f32; 2]>,
}

impl<'a> Loft<'a> {
    fn new(source: &'a Mesh) -> Self {
        Self { rebuild: Rebuild::new(source), uvs: Vec::new() }
    }

    fn face(&mut self, corners: impl IntoIterator<Item = (u32, [f32; 2])>) {
        let mut corners = Vec::from_iter(corners);
        corners.dedup_by_key(|corner| corner.0);
        corners.truncate(corners.len() - usize::from(corners[0].0 == corners[corners.len() - 1].0));
        if corners.len() > 2 {
            self.rebuild.bare_face(corners.iter().map(|corner| corner.0));
            self.uvs.extend(corners.iter().map(|corner| corner.1));
        }
    }

    /// `us` runs along each ring, and `vs` from ring to ring.
    fn skin(&mut self, rings: &[Vec<u32>], us: &[f32], vs: &[f32]) {
        for (ring, at) in (1..rings.len()).flat_map(|ring| (1..us.len()).map(move |at| (ring, at))) {
            self.face(
                [(ring - 1, at - 1), (ring - 1, at), (ring, at), (ring, at - 1)]
                    .map(|(ring, at)| (rings[ring][at], [us[at], vs[ring]])),
            );
        }
    }

    fn caps(&mut self, rings: &[Vec<u32>], outline: &[Vec2]) {
        let uvs = || outline.iter().map(|point| point.to_array());
        self.face(rings[0].iter().copied().zip(uvs()).rev());
        self.face(rings[rings.len() - 1].iter().copied().zip(uvs()));
    }

    fn finish(self) -> Result<Mesh> {
        let mut mesh = self.rebuild.finish()?;
        mesh.set_faceted(false);
        store(&mut mesh, "uv", Domain::Corner, self.uvs).map(|()| mesh)
    }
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

fn shares(mesh: &Mesh, path: &[u32]) -> Vec<f32> {
    Along::line(mesh.positions(), path).iter().map(|along| along.share).collect()
}

/// The profile's Y at each point of a path. It turns as little as it can, and a closed path shares out what is left.
fn ups(along: &[Along], is_closed: bool, is_upright: bool) -> Vec<DVec3> {
    let tangents = Vec::from_iter(along.iter().map(|along| along.tangent.as_dvec3().normalize_or(DVec3::Z)));
    let level = |tangent: DVec3| {
        Some(DVec3::Y.reject_from_normalized(tangent)).filter(|up| up.length() > 1e-4).map(DVec3::normalize)
    };
    let mut ups = vec![level(tangents[0]).unwrap_or(DVec3::NEG_Z.reject_from_normalized(tangents[0]).normalize())];
    for &[before, tangent] in tangents.array_windows() {
        let carried = DQuat::from_rotation_arc(before, tangent) * ups[ups.len() - 1];
        ups.push(level(tangent).filter(|_| is_upright).unwrap_or(carried.reject_from_normalized(tangent).normalize()));
    }
    let (first, last) = (ups[0], ups[ups.len() - 1]);
    let left = if is_closed { last.cross(first).dot(tangents[0]).atan2(last.dot(first)) } else { 0.0 };
    let turned = |((up, tangent), along): ((DVec3, DVec3), &Along)| {
        DQuat::from_axis_angle(tangent, left * f64::from(along.share)) * up
    };
    ups.into_iter().zip(tangents).zip(along).map(turned).collect()
}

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
        let (routes, mut profiles) = (paths(mesh), paths(self.profile));
        let points = |paths: &[Vec<u32>]| paths.iter().map(|path| path.len() as u64).sum::<u64>();
        run.reserve(points(&routes).saturating_mul(2 * points(&profiles)))?;
        let outlines = Vec::from_iter(profiles.iter_mut().map(|profile| outline(self.profile, profile)));
        let (mut loft, mut places) = (Loft::new(mesh), Vec::new());
        for path in &routes {
            let along = Along::line(mesh.positions(), path);
            let ups = ups(&along, is_closed(path), self.is_upright);
            for (profile, outline) in profiles.iter().zip(&outlines) {
                let distinct = &outline[..outline.len() - usize::from(is_closed(profile))];
                let mut rings = Vec::from_iter((0..path.len() - usize::from(is_closed(path))).map(|index| {
                    let place = self.placing(mesh, path, index, along[index].tangent, ups[index].as_vec3());
                    let mut ring =
                        Vec::from_iter(distinct.iter().map(|&point| loft.rebuild.point(place(point), path[index])));
                    places.resize(loft.rebuild.positions.len(), along[index]);
                    ring.extend(is_closed(profile).then_some(ring[0]));
                    ring
                }));
                rings.extend(is_closed(path).then(|| rings[0].clone()));
                loft.skin(
                    &rings,
                    &shares(self.profile, profile),
                    &Vec::from_iter(along.iter().map(|along| along.share)),
                );
                if self.has_caps && is_closed(profile) && !is_closed(path) {
                    loft.caps(&rings, outline);
                }
            }
        }
        let mut swept = loft.finish()?;
        remember(&mut swept, &places).map(|()| swept)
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
        let (point, at) = (path[index] as usize, |index: usize| mesh.positions()[path[index] as usize]);
        let straight = if index + 1 < path.len() { at(index + 1) - at(index) } else { at(index) - at(index - 1) }
            .normalize_or_zero();
        let (bend, widening) = (
            straight.reject_from_normalized(tangent).normalize_or_zero(),
            straight.dot(tangent).max(0.25).recip() - 1.0,
        );
        let (sin, cos) = sin_cos(self.tilts[point].into());
        let (centre, tilt) = (at(index), Vec2::new(cos as f32, sin as f32) * self.radii[point]);
        move |flat| {
            let outward = up.cross(tangent) * tilt.rotate(flat).x + up * tilt.rotate(flat).y;
            centre + outward + bend * bend.dot(outward) * widening
        }
    }
}

/// Points on the axis become poles. A part of a turn has caps, if its profile is closed or ends on the axis.
pub fn lathe(mesh: &Mesh, segments: u32, degrees: f64, run: &Run) -> Result<Mesh> {
    let (paths, is_whole, mut loft) = (paths(mesh), degrees.abs() >= 360.0, Loft::new(mesh));
    run.reserve(paths.iter().map(|path| path.len() as u64).sum::<u64>().saturating_mul(2 * (u64::from(segments) + 1)))?;
    let (at, [low, high]) = (|point: u32| mesh.positions()[point as usize], mesh.bounds());
    let radius = |point: u32| {
        Some(at(point).with_y(0.0).length()).filter(|radius| *radius > 1e-6 * low.distance(high)).unwrap_or(0.0)
    };
    for mut path in paths {
        let volume: f32 = path
            .array_windows()
            .map(|&[a, b]| (at(b).y - at(a).y) * (radius(a).powi(2) + radius(a) * radius(b) + radius(b).powi(2)))
            .sum();
        if (volume > 0.0) == (degrees > 0.0) {
            path.reverse();
        }
        let mut rings: Vec<Vec<u32>> = Vec::new();
        for step in 0..=segments {
            let (sin, cos) = sin_cos(degrees * f64::from(step) / f64::from(segments));
            let turned = |own: DVec3| DVec3::new(own.x * cos + own.z * sin, own.y, own.z * cos - own.x * sin).as_vec3();
            let mut ring = Vec::new();
            for (index, &point) in path.iter().enumerate() {
                ring.push(match rings.first().filter(|_| radius(point) == 0.0 || is_whole && step == segments) {
                    Some(first) => first[index],
                    None if index > 0 && point == path[0] => ring[0],
                    None => loft.rebuild.point(turned(at(point).as_dvec3()), point),
                });
            }
            rings.push(ring);
        }
        let around = Vec::from_iter((0..=segments).map(|step| step as f32 / segments as f32));
        loft.skin(&rings, &shares(mesh, &path), &around);
        if !is_whole && (is_closed(&path) || radius(path[0]) + radius(path[path.len() - 1]) == 0.0) {
            loft.caps(&rings, &Vec::from_iter(path.iter().map(|&point| at(point).truncate())));
        }
    }
    // U runs around the axis, as on the primitives.
    loft.uvs.iter_mut().for_each(|uv| uv.reverse());
    loft.finish()
}
