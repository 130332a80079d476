//! Moving faces along their normals, with walls behind them.
//!
//! Guarantee: a flat sheet with a base becomes a sound solid, whichever way it goes and however its outlines cross. If
//! any other sheet with a base does not, or a sound solid comes to cross itself, the node warns.

use super::lift::Lift;
use super::offset::{corner_position, even_steps, mean_on_points};
use super::{realize_to_grow, welded_selection, welded_values};
use crate::health::{warn_of_damage, warn_of_faults};
use crate::outlines::{FillRule, fill, normal_of_sheet, untangled};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::face_normals;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use petgraph::unionfind::UnionFind;

kind! {
    /// Moves faces along their normals, with walls behind them. Faces get the attributes `top` and `side`.
    pub struct Extrude {
        /// How far each face goes.
        #[port(measured_in("m"))]
        distance: FieldInput<f64> = FieldInput::all(0.1),
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// Whether each face goes by itself, rather than with its neighbours.
        individual: bool = false,
        /// Whether a face is left behind, which makes a solid of a sheet.
        base: bool = false,
        /// Whether an object that has only curves is filled first, as by a Fill.
        #[port(before_version(4, false))]
        fill: bool = true,
    }
}

impl Modify for Extrude {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = self.faces_of(realize_to_grow(geometry, 4, run)?, run)?;
        let is_chosen = welded_selection(&self.mask, &source, Domain::Face, run);
        let distances = welded_values(&self.distance, &source, Domain::Face, run);
        let mesh = source.welded()?;
        let is_backward = &self.backward_faces(&mesh, &is_chosen, &distances);
        let lift = Lift {
            mesh: &mesh,
            is_chosen: &is_chosen,
            is_individual: self.individual,
            has_base: self.base,
            is_backward,
        };
        let extruded = if self.individual {
            let normals = face_normals(&mesh);
            lift.to(|corner| {
                let face = mesh.adjacency().face_of(corner);
                corner_position(&mesh, corner) + normals[face] * distances[face]
            })?
        } else {
            let steps = even_steps(&mesh, |face| is_chosen[face]);
            let means = mean_on_points(&mesh, |face| is_chosen[face].then_some(distances[face]));
            lift.to(|corner| {
                let point = mesh.faces().corners()[corner] as usize;
                mesh.positions()[point] + steps[point] * means[point]
            })?
        };
        // A flat sheet that goes one way is sound by now, and may have millions of faces.
        let is_sure =
            self.distance.single().is_some_and(|distance| distance != 0.0) && normal_of_sheet(&mesh).is_some();
        if self.makes_solid() && !is_sure {
            warn_of_faults(&extruded, "try another `distance`", run);
        } else {
            warn_of_damage(&mesh, &extruded, "try another `distance`", run)?;
        }
        Ok(extruded.into())
    }
}

impl Extrude {
    /// What is extruded of a mesh. Where all of a sheet goes equally far, its faces that overlap are united.
    fn faces_of(&self, mesh: Mesh, run: &mut Run) -> Result<Mesh> {
        if self.fill && mesh.faces().is_empty() && !mesh.lines().is_empty() {
            return fill(&mesh.unlinked(), FillRule::Nested, run);
        }
        if self.makes_solid() && self.distance.single().is_some() { untangled(mesh, run) } else { Ok(mesh) }
    }

    /// Whether all faces go together, and leave a base.
    fn makes_solid(&self) -> bool {
        self.base && !self.individual && self.mask.single().is_some_and(|mask| mask >= 0.5)
    }

    /// For each face, whether its region goes backward from a base on the whole.
    fn backward_faces(&self, mesh: &Mesh, is_chosen: &[bool], distances: &[f32]) -> Vec<bool> {
        if !self.base || distances.iter().all(|&distance| distance >= 0.0) {
            return Vec::new();
        }
        let adjacency = mesh.adjacency();
        let mut regions = UnionFind::new(is_chosen.len());
        for corner in 0..mesh.count(Domain::Corner) {
            let Some(twin) = adjacency.twin(corner) else { continue };
            let [own, other] = [corner, twin].map(|corner| adjacency.face_of(corner));
            if !self.individual && is_chosen[own] && is_chosen[other] {
                regions.union(own, other);
            }
        }
        let region_of = regions.into_labeling();
        let mut sums = vec![0.0; is_chosen.len()];
        for (&region, distance) in region_of.iter().zip(distances) {
            sums[region] += distance;
        }
        region_of.iter().zip(is_chosen).map(|(&region, &is_chosen)| is_chosen && sums[region] < 0.0).collect()
    }
}
