//! A flat sheet whose faces overlap, cross themselves or touch in a point, as the regions that they cover together.

use super::planes::{Plane, normal_of};
use super::{FillRule, crossing_sides, regions};
use crate::spatial::first_in_each_place;
use crate::surface::slack_of;
use glam::DVec3;
use nestwire_graph::geometry::{Rebuild, area_vector};
use nestwire_graph::{Domain, Mesh, Result, Run};

/// A sheet is flat if it is no thicker than this many slacks. The plane of one face is not exact across all.
const THIN: f64 = 16.0;

/// A mesh that is not flat, or not tangled, stays as it is. So does one of several materials, with a warning.
pub fn untangled(source: Mesh, run: &mut Run) -> Result<Mesh> {
    let mesh = source.welded()?;
    let Some(normal) = normal_of_sheet(&mesh) else { return Ok(source) };
    let plane = Plane::facing(normal);
    if !is_tangled(&mesh, plane) {
        return Ok(source);
    }
    if (0..mesh.faces().len()).any(|face| mesh.material_slot(face) != mesh.material_slot(0)) {
        run.warn("faces of several materials overlap or touch, so their solids do; put those in a Boolean");
        return Ok(source);
    }
    let turned = |points: &[u32]| {
        let is_backward = area_vector(mesh.positions(), points).dot(normal) < 0.0;
        if is_backward { points.iter().rev().copied().collect() } else { points.to_vec() }
    };
    let rings = Vec::from_iter(mesh.faces().iter().map(turned));
    let rings = Vec::from_iter(rings.iter().map(Vec::as_slice));
    let adjacency = mesh.adjacency();
    let corner_at = |point: u32| adjacency.corners_at(point)[0];
    let mut rebuild = Rebuild::with_points(&mesh);
    for region in regions(&mesh, &rings, &|point| plane.flat(&mesh, point), FillRule::NonZero)? {
        let corners = Vec::from_iter(region.spots.iter().map(|spot| {
            let point = rebuild.mixed_point(spot.position(&mesh, plane.axes).as_vec3(), spot.mix.iter().copied());
            (point, rebuild.blended_corner(spot.mix.iter().map(|&(point, weight)| (corner_at(point), weight))))
        }));
        let like = adjacency.face_of(corner_at(region.first_point()) as usize);
        for face in region.faces() {
            rebuild.face(like, face.into_iter().map(|spot| corners[spot as usize]));
        }
    }
    rebuild.finish()
}

/// The way that its largest face looks, if all faces lie in one plane.
fn normal_of_sheet(mesh: &Mesh) -> Option<DVec3> {
    let areas = mesh.faces().iter().map(|points| (area_vector(mesh.positions(), points), points));
    let (area, largest) = areas.max_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?;
    let normal = normal_of(mesh, largest)?;
    let thickness = THIN * slack_of(mesh);
    let height = |point: &u32| mesh.positions()[*point as usize].as_dvec3().dot(normal);
    let is_flat = mesh.faces().corners().iter().all(|point| (height(point) - height(&largest[0])).abs() <= thickness);
    let has_rim = (0..mesh.count(Domain::Corner)).any(|corner| mesh.adjacency().twin(corner).is_none());
    (is_flat && has_rim).then_some(if area.dot(normal) < 0.0 { -normal } else { normal })
}

/// Whether its rim crosses or touches itself.
fn is_tangled(mesh: &Mesh, plane: Plane) -> bool {
    let adjacency = mesh.adjacency();
    let rim = Vec::from_iter((0..mesh.count(Domain::Corner)).filter(|&corner| adjacency.twin(corner).is_none()));
    let starts = Vec::from_iter(rim.iter().map(|&corner| mesh.positions()[adjacency.point(corner) as usize]));
    if first_in_each_place(&starts).into_iter().zip(0..).any(|(first, own)| first != own) {
        return true;
    }
    let side = |&corner: &usize| [corner, adjacency.next(corner)].map(|own| plane.flat(mesh, adjacency.point(own)));
    !crossing_sides(&Vec::from_iter(rim.iter().map(side)), 0.0).is_empty()
}
