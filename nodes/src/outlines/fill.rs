//! Faces within closed curves that lie in one plane: an n-gon for a region without holes, and triangles for the others.
//!
//! Guarantee: what the fill rule takes is covered once, by faces that all turn the same way.

use super::planes::{is_warped, regions_in_space};
use super::{FillRule, NONZERO};
use crate::curves::polyline::{distinct, paths};
use crate::surface::without_loose_points;
use glam::DVec2;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Attribute, Domain, Mesh, Result, Run};
use rustc_hash::FxHashSet;

/// An open curve is closed by a straight line. The faces turn toward the positive side of the nearest axis.
pub fn fill(mesh: &Mesh, rule: FillRule, run: &mut Run) -> Result<Mesh> {
    let paths = paths(mesh);
    let rings = Vec::from_iter(paths.iter().map(|path| distinct(path)).filter(|ring| ring.len() > 2));
    let mut rebuild = Rebuild::new(mesh);
    let mut uvs = vec![DVec2::ZERO; mesh.positions().len()];
    for (point, &position) in (0..).zip(mesh.positions()) {
        rebuild.point(position, point);
    }
    let ends = FxHashSet::from_iter(rings.iter().map(|ring| [ring[0], ring[ring.len() - 1]]));
    for (plane, region) in regions_in_space(mesh, &rings, rule)? {
        let mut points = Vec::with_capacity(region.spots.len());
        for spot in &region.spots {
            let add = || rebuild.mixed_point(spot.position(mesh, plane.axes).as_vec3(), spot.mix.iter().copied());
            let point = spot.point().unwrap_or_else(add);
            uvs.resize(rebuild.positions().len(), DVec2::ZERO);
            uvs[point as usize] = DVec2::new(spot.at.x, -spot.at.y);
            points.push(point);
        }
        // An outline that has been turned round starts at its last point. Where a Scatter's copies fall hangs on that.
        if region.loops.len() == 1 && ends.contains(&[points[0], points[1]]) {
            points.rotate_left(1);
        }
        for face in region.faces() {
            rebuild.bare_face(face.into_iter().map(|spot| points[spot as usize]));
        }
    }
    if rebuild.face_count() == 0 && !paths.is_empty() {
        run.warn("the curves enclose nothing");
    }
    let mut filled = rebuild.finish_with_all_points()?;
    let left_out = filled.loose_points();
    let has_lost_points = |ring: &[u32]| ring.iter().any(|point| left_out.binary_search(point).is_ok());
    if rings.iter().any(|ring| has_lost_points(ring) && is_warped(mesh, ring)) {
        run.warn("a curve is not flat, and is filled as seen from one side, where a part of it is hidden and left out");
    }
    filled.remove_attribute(NONZERO);
    filled.set_attribute("uv", Attribute::floats(Domain::Point, uvs.into_iter().map(DVec2::as_vec2)))?;
    without_loose_points(filled)
}
