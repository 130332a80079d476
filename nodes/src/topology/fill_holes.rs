//! Closing the holes of a surface, each with one n-gon that is wound like the faces around it.

use super::caps::{caps, with_caps_marked};
use super::welded_selection;
use crate::health::{Health, Place};
use crate::outlines::{Plane, normal_of};
use crate::surface::{holes, without_cracks};
use glam::DVec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Rebuild, area_vector};
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

kind! {
    /// Closes each hole with a face, but not the rim around a flat sheet. Those faces have the attribute `cap`.
    pub struct FillHoles {
        /// A hole with more edges than this stays open, as the rim of a sheet may. At 0 all are closed.
        max_sides: u32 = 0,
        /// Only holes on all of whose edges this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for FillHoles {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = run.realize(geometry)?;
        let is_chosen = welded_selection(&self.mask, &source, Domain::Edge, run);
        let mesh = source.welded()?;
        let adjacency = mesh.adjacency();
        let open = (0..is_chosen.len()).filter(|&edge| is_chosen[edge] && adjacency.face_count(edge) == 1);
        let ends_of = |corner: u32| [corner as usize, adjacency.next(corner as usize)].map(|own| adjacency.point(own));
        let rim =
            Vec::from_iter(open.map(|edge| adjacency.corners_along(edge)[0]).map(|corner| (ends_of(corner), corner)));
        let rim = without_cracks(rim, mesh.positions());
        let corner_along = FxHashMap::from_iter(rim.iter().copied());

        let mut rebuild = Rebuild::with_points(&mesh);
        (0..mesh.faces().len()).for_each(|face| rebuild.keep_face(face));
        let mut unclosed = corner_along.clone();
        let mut rings = Vec::new();
        for (points, _) in holes(rim) {
            let onward = points.iter().cycle().skip(1);
            let corners = Vec::from_iter(points.iter().zip(onward).map(|(&from, &to)| {
                unclosed.remove(&[to, from]);
                (from, adjacency.next(corner_along[&[to, from]] as usize))
            }));
            let is_small = self.max_sides == 0 || points.len() <= self.max_sides as usize;
            if is_small && !is_outer_rim(&mesh, &points, &corners) {
                rings.push(Ring { points, corners });
            }
        }
        for group in by_plane(&mesh, &rings) {
            for cap in closing(&mesh, &group) {
                rebuild.face(adjacency.face_of(cap[0].1), cap);
            }
        }
        if self.mask.single().is_some()
            && let Some([point, _]) = unclosed.into_keys().min()
        {
            let place = Place(mesh.positions()[point as usize]);
            run.warn(format!("the rim {place} goes round no hole, since faces there are turned over or branch"));
        }
        let filled = with_caps_marked(rebuild, mesh.faces().len())?;
        let is_cap = |face: &u32| *face as usize >= mesh.faces().len();
        if !rings.is_empty() && Health::of(&filled).intersecting_faces.iter().any(is_cap) {
            run.warn(
                "a new face crosses others; a Weld beneath closes cracks, and `max_sides` or `mask` leaves a hole open",
            );
        }
        Ok(filled.into())
    }
}

/// A face's points, each with the old corner that it is like.
type Corners = Vec<(u32, usize)>;

/// The rim of a hole.
struct Ring {
    points: Vec<u32>,
    corners: Corners,
}

fn by_plane<'a>(mesh: &Mesh, rings: &'a [Ring]) -> impl Iterator<Item = Vec<&'a Ring>> {
    /// Planes are told apart to this share of the mesh's size.
    const STEP: f64 = 1e-3;
    let [low, high] = mesh.bounds();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for ring in rings {
        let normal = normal_of(mesh, &ring.points).unwrap_or_default();
        let offset = normal.dot(mesh.positions()[ring.points[0] as usize].as_dvec3()) / f64::from(low.distance(high));
        groups.entry((normal.extend(offset) / STEP).round().as_ivec4().to_array()).or_default().push(ring);
    }
    groups.into_values()
}

/// The caps of the rings in one plane. Those that run against the others are holes in them, as in a pipe's end.
fn closing(mesh: &Mesh, rings: &[&Ring]) -> Vec<Corners> {
    let areas = Vec::from_iter(rings.iter().map(|ring| area_vector(mesh.positions(), &ring.points)));
    let normal = areas.iter().sum::<DVec3>().normalize_or_zero();
    if areas.iter().all(|area| area.dot(normal) >= 0.0) {
        return rings.iter().map(|ring| ring.corners.clone()).collect();
    }
    let corner_at = FxHashMap::from_iter(rings.iter().flat_map(|ring| ring.corners.iter().copied()));
    let faces = caps(mesh, rings.iter().map(|ring| &ring.points[..]).collect(), &Plane::facing(normal));
    faces.into_iter().map(|face| face.into_iter().map(|point| (point, corner_at[&point])).collect()).collect()
}

/// Whether a cap would lie back to back with all the faces around it, as on the rim of a flat sheet.
fn is_outer_rim(mesh: &Mesh, points: &[u32], corners: &[(u32, usize)]) -> bool {
    let normal_of = |points: &[u32]| area_vector(mesh.positions(), points).normalize_or_zero();
    let cap = normal_of(points);
    // The corners of one face come in a row, and a large face is measured once for those.
    let mut faces = Vec::from_iter(corners.iter().map(|&(_, corner)| mesh.adjacency().face_of(corner)));
    faces.dedup();
    faces.into_iter().all(|face| normal_of(mesh.faces().get(face)).dot(cap) < -0.999)
}
