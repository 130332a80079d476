//! Faces within closed curves that lie in one plane. A curve inside another is a hole, and one inside that an island.
//!
//! An outline without holes becomes one n-gon, and one with holes is cut into triangles by ear clipping.
//!
//! Guarantee: curves that do not cross are covered once, by faces that all turn the same way.

use crate::curves::polyline::{is_closed, paths};
use glam::{DVec2, DVec3};
use nestwire_graph::geometry::{Rebuild, area_vector};
use nestwire_graph::{Attribute, Domain, Mesh, Result};

/// An open curve is closed by a straight line. The faces turn toward the positive side of the nearest axis.
pub fn fill(mesh: &Mesh) -> Result<Mesh> {
    let mut rings = paths(mesh);
    for ring in rings.iter_mut().filter(|ring| is_closed(ring)) {
        ring.pop();
    }
    rings.retain(|ring| ring.len() > 2);
    let areas = Vec::from_iter(rings.iter().map(|ring| area_vector(mesh.positions(), ring)));
    let normal = common_normal(&areas);
    let flat = flattened(mesh, normal);
    let outlines = Vec::from_iter(rings.iter().map(|ring| ring.iter().map(|&point| flat[point as usize]).collect()));
    let hole_in = Vec::from_iter((0..rings.len()).map(|ring| outline_around(ring, &outlines, &areas)));

    let mut rebuild = Rebuild::new(mesh);
    for (point, &position) in (0..).zip(mesh.positions()) {
        rebuild.point(position, point);
    }
    for outer in (0..rings.len()).filter(|&ring| hole_in[ring].is_none()) {
        let holes = (0..rings.len()).filter(|&ring| hole_in[ring] == Some(outer)).map(|ring| &rings[ring][..]);
        let pieces = cover(&rings[outer], holes, &flat);
        let area: f64 = pieces.iter().map(|piece| area_vector(mesh.positions(), piece).dot(normal)).sum();
        for mut piece in pieces {
            if area < 0.0 {
                piece.reverse();
            }
            rebuild.bare_face(piece);
        }
    }
    let mut filled = rebuild.finish_with_all_points()?;
    let uvs = flat.iter().map(|at| DVec2::new(at.x, -at.y).as_vec2());
    filled.set_attribute("uv", Attribute::floats(Domain::Point, uvs))?;
    let loose = filled.loose_points();
    if loose.is_empty() { Ok(filled) } else { filled.keep_points(|point| loose.binary_search(&point).is_err()) }
}

/// That of the largest ring.
fn common_normal(areas: &[DVec3]) -> DVec3 {
    let largest = areas.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length()));
    let normal = largest.unwrap_or_default().normalize_or(DVec3::Z);
    normal * normal[normal.abs().max_position()].signum()
}

/// Each point in the plane with that normal.
fn flattened(mesh: &Mesh, normal: DVec3) -> Vec<DVec2> {
    let right = DVec3::X.reject_from_normalized(normal).try_normalize().unwrap_or(DVec3::NEG_Z);
    let up = normal.cross(right);
    mesh.positions().iter().map(|at| DVec2::new(right.dot(at.as_dvec3()), up.dot(at.as_dvec3()))).collect()
}

/// The ring that one is a hole in: the smallest around it, if there is an odd number of those.
fn outline_around(ring: usize, outlines: &[Vec<DVec2>], areas: &[DVec3]) -> Option<usize> {
    let size = |ring: usize| areas[ring].length();
    let is_around = |&other: &usize| size(other) > size(ring) && encloses(&outlines[other], outlines[ring][0]);
    let around = Vec::from_iter((0..outlines.len()).filter(is_around));
    if around.len() % 2 == 0 {
        return None;
    }
    around.into_iter().min_by(|&a, &b| size(a).total_cmp(&size(b)))
}

fn encloses(outline: &[DVec2], point: DVec2) -> bool {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossings = sides.filter(|(a, b)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    });
    crossings.count() % 2 == 1
}

/// The faces between an outline and its holes.
fn cover<'a>(outer: &[u32], holes: impl Iterator<Item = &'a [u32]>, flat: &[DVec2]) -> Vec<Vec<u32>> {
    let mut points = outer.to_vec();
    let mut starts = Vec::new();
    for hole in holes {
        starts.push(points.len() as u32);
        points.extend(hole);
    }
    if starts.is_empty() {
        return vec![points];
    }
    let mut ears = Vec::<u32>::new();
    earcut::Earcut::new().earcut(points.iter().map(|&point| flat[point as usize].to_array()), &starts, &mut ears);
    ears.chunks(3).map(|ear| ear.iter().map(|&at| points[at as usize]).collect()).collect()
}
