//! Faces within closed curves that lie in one plane. A curve inside another is a hole, and one inside that an island.

use super::curves::{is_closed, paths};
use super::rebuild::{Rebuild, without_orphans};
use super::store;
use glam::{DVec2, DVec3};
use nestwire_graph::geometry::area_vector;
use nestwire_graph::{Domain, Mesh, Result};

/// An open curve is closed by a straight line. The faces turn toward the positive side of the nearest axis.
pub fn fill(mesh: &Mesh) -> Result<Mesh> {
    let mut rings = paths(mesh);
    rings.iter_mut().for_each(|ring| ring.truncate(ring.len() - usize::from(is_closed(ring))));
    rings.retain(|ring| ring.len() > 2);
    let areas = Vec::from_iter(rings.iter().map(|ring| area_vector(mesh.positions(), ring)));
    let normal = areas
        .iter()
        .copied()
        .max_by(|a, b| a.length().total_cmp(&b.length()))
        .unwrap_or_default()
        .normalize_or(DVec3::Z);
    let normal = normal * normal[normal.abs().max_position()].signum();
    let right = DVec3::X.reject_from_normalized(normal).try_normalize().unwrap_or(DVec3::NEG_Z);
    let flat = |point: &u32| {
        DVec2::from([right, normal.cross(right)].map(|axis| axis.dot(mesh.positions()[*point as usize].as_dvec3())))
    };
    let outlines = Vec::from_iter(rings.iter().map(|ring| Vec::from_iter(ring.iter().map(flat))));
    let around = |own: usize| {
        let larger = (0..rings.len()).filter(|&other| {
            areas[other].length() > areas[own].length() && encloses(&outlines[other], outlines[own][0])
        });
        (larger.clone().count() % 2 == 1)
            .then(|| larger.min_by(|&a, &b| areas[a].length().total_cmp(&areas[b].length())))
            .flatten()
    };
    let hole_in = Vec::from_iter((0..rings.len()).map(around));
    let (mut rebuild, mut earcut, mut ears) = (Rebuild::with_points(mesh), earcut::Earcut::new(), Vec::<u32>::new());
    rebuild.lines = Default::default();
    for outer in (0..rings.len()).filter(|&ring| hole_in[ring].is_none()) {
        let (mut points, mut holes) = (rings[outer].clone(), Vec::new());
        for hole in (0..rings.len()).filter(|&ring| hole_in[ring] == Some(outer)) {
            holes.push(points.len() as u32);
            points.extend(&rings[hole]);
        }
        let pieces = if holes.is_empty() {
            vec![points]
        } else {
            earcut.earcut(points.iter().map(|point| flat(point).to_array()), &holes, &mut ears);
            ears.chunks(3).map(|ear| ear.iter().map(|&at| points[at as usize]).collect()).collect()
        };
        let is_backward =
            pieces.iter().map(|piece| area_vector(mesh.positions(), piece).dot(normal)).sum::<f64>() < 0.0;
        for mut piece in pieces {
            if is_backward {
                piece.reverse();
            }
            rebuild.bare_face(piece);
        }
    }
    let mut filled = rebuild.finish()?;
    let uvs =
        (0..mesh.positions().len() as u32).map(|point| (flat(&point) * DVec2::new(1.0, -1.0)).as_vec2().to_array());
    store(&mut filled, "uv", Domain::Point, uvs.collect())?;
    without_orphans(filled, &[])
}

fn encloses(outline: &[DVec2], point: DVec2) -> bool {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossings = sides.filter(|(a, b)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    });
    crossings.count() % 2 == 1
}
