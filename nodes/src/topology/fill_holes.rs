//! Closing the holes of a surface, each with one n-gon that is wound like the faces around it.

use super::welded_selection;
use crate::health::Place;
use crate::surface::{holes, without_cracks};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Rebuild, area_vector};
use nestwire_graph::{Attribute, Domain, Geometry, Mesh, Modify, Result, Run, kind};
use rustc_hash::FxHashMap;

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
        for (points, beside) in holes(rim) {
            let onward = points.iter().cycle().skip(1);
            let corners = Vec::from_iter(points.iter().zip(onward).map(|(&from, &to)| {
                unclosed.remove(&[to, from]);
                (from, adjacency.next(corner_along[&[to, from]] as usize))
            }));
            let like = adjacency.face_of(beside as usize);
            let is_small = self.max_sides == 0 || points.len() <= self.max_sides as usize;
            if is_small && !is_outer_rim(&mesh, &points, &corners) {
                rebuild.face(like, corners);
            }
        }
        if self.mask.single().is_some()
            && let Some([point, _]) = unclosed.into_keys().min()
        {
            let place = Place(mesh.positions()[point as usize]);
            run.warn(format!("the rim {place} goes round no hole, since faces there are turned over or branch"));
        }
        Ok(with_caps_marked(rebuild, mesh.faces().len())?.into())
    }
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

/// The new mesh, in which the faces from `first_cap` on have `cap`.
pub fn with_caps_marked(rebuild: Rebuild, first_cap: usize) -> Result<Mesh> {
    let mut mesh = rebuild.finish()?;
    let is_cap = (0..mesh.faces().len()).map(|face| face >= first_cap).collect();
    mesh.set_attribute("cap", Attribute::bools(Domain::Face, is_cap))?;
    Ok(mesh)
}
