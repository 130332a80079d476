//! Gathering any number of operands into the two solids that the last cut is between.
//!
//! Taking one operand at a time would be quadratic. So those that stand apart are only put together, and those that
//! may overlap are united by halves.

use super::Operation;
use super::flush::make_flush;
use super::operand::Operand;
use crate::spatial::lbvh::{box_around, clusters, widened};
use glam::{DAffine3, DVec3};
use manifold_rust::boolean3::{boolean, compose_meshes};
use manifold_rust::impl_mesh::ManifoldImpl as Solid;
use manifold_rust::linalg;
use manifold_rust::types::Error as Status;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::placement::invert;
use nestwire_graph::{Error, Result};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Kernel {
    slack: f64,
    has_united: AtomicBool,
}

pub fn to_glam(linalg::Vec3 { x, y, z }: linalg::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub fn from_glam(DVec3 { x, y, z }: DVec3) -> linalg::Vec3 {
    linalg::Vec3::new(x, y, z)
}

/// The face and the points of each triangle, as they are numbered once all copies are joined.
pub fn triangles(copies: &[MeshCopy], operands: &[&Operand]) -> Vec<(u32, [u32; 3])> {
    let mut triangles = Vec::new();
    let mut first_face = 0;
    let mut first_point = 0;
    for (copy, operand) in copies.iter().zip(operands) {
        let order = if copy.is_mirrored() { [0, 2, 1] } else { [0, 1, 2] };
        let renumbered =
            |&(face, points): &(u32, [u32; 3])| (first_face + face, order.map(|at| first_point + points[at]));
        triangles.extend(operand.triangles.iter().map(renumbered));
        first_face += copy.mesh.faces().len() as u32;
        first_point += copy.mesh.positions().len() as u32;
    }
    triangles
}

impl Kernel {
    pub fn new(slack: f64) -> Self {
        Self { slack, has_united: AtomicBool::new(false) }
    }

    /// Whether any solids have been cut on the way.
    pub fn has_united(&self) -> bool {
        self.has_united.load(Ordering::Relaxed)
    }

    /// `sizes` says how many of the copies each port has. The id of each face is its number among [`triangles`].
    pub fn two_sides(
        &self,
        copies: &[MeshCopy],
        operands: &[&Operand],
        sizes: &[usize],
        operation: Operation,
    ) -> Result<[Solid; 2]> {
        let firsts = operands.iter().scan(0, |next, own| Some(std::mem::replace(next, *next + own.triangles.len())));
        let numbered = Vec::from_iter(copies.iter().zip(operands).zip(firsts));
        let mut solids =
            Vec::from_par_iter(numbered.into_par_iter().map(|((copy, own), first)| placed(own, copy, first)));
        let size_of = |solid: &Solid| if solid.is_empty() { 0.0 } else { to_glam(solid.bbox.size()).length_squared() };
        let [first, mut second] = match operation {
            Operation::Add => {
                // The largest is the likeliest to overlap all others, which then stand apart.
                let largest =
                    (0..solids.len()).rev().max_by(|&a, &b| size_of(&solids[a]).total_cmp(&size_of(&solids[b])));
                [largest.map_or_else(Solid::new, |largest| solids.remove(largest)), self.united(solids)]
            }
            Operation::Subtract => {
                let cutters = solids.split_off(sizes.first().copied().unwrap_or(0));
                rayon::join(|| self.united(solids), || self.united(cutters)).into()
            }
            Operation::Intersect => {
                let mut ports = Vec::from_iter(sizes.iter().map(|&size| self.united(solids.drain(..size).collect())));
                let last = ports.pop().unwrap_or_default();
                [
                    ports
                        .into_iter()
                        .reduce(|first, second| self.combined(&first, second, operation))
                        .unwrap_or_default(),
                    last,
                ]
            }
        };
        if let Some(failed) = [&first, &second].into_iter().find(|solid| solid.status != Status::NoError) {
            return Err(Error::refused(format_args!("the solids cannot be combined: {:?}", failed.status)));
        }
        make_flush(&first, &mut second, operation, self.slack);
        Ok([first, second])
    }

    fn united(&self, mut solids: Vec<Solid>) -> Solid {
        solids.retain(|solid| !solid.is_empty());
        let corners = |solid: &Solid| [solid.bbox.min, solid.bbox.max].map(|corner| to_glam(corner).as_vec3());
        let boxes = Vec::from_iter(solids.iter().map(|solid| widened(box_around(corners(solid)), self.slack as f32)));
        let of_cluster =
            |cluster: Vec<usize>| cluster.into_iter().map(|own| std::mem::take(&mut solids[own])).collect();
        let clusters = Vec::from_iter(clusters(&boxes).into_iter().map(of_cluster));
        let mut apart = Vec::from_par_iter(clusters.into_par_iter().map(|cluster| self.united_by_halves(cluster)));
        let failed = apart.iter().position(|solid| solid.status != Status::NoError);
        match failed.or((apart.len() == 1).then_some(0)) {
            Some(only) => apart.swap_remove(only),
            None => compose_meshes(&apart),
        }
    }

    fn united_by_halves(&self, mut solids: Vec<Solid>) -> Solid {
        if solids.len() < 2 {
            return solids.pop().unwrap_or_default();
        }
        let rest = solids.split_off(solids.len() / 2);
        let (first, second) = rayon::join(|| self.united(solids), || self.united(rest));
        self.combined(&first, second, Operation::Add)
    }

    fn combined(&self, first: &Solid, mut second: Solid, operation: Operation) -> Solid {
        self.has_united.store(true, Ordering::Relaxed);
        make_flush(first, &mut second, operation, self.slack);
        boolean(first, &second, operation)
    }
}

fn placed(operand: &Operand, copy: &MeshCopy, first_triangle: usize) -> Solid {
    if invert(&copy.matrix).is_none() {
        return Solid::new();
    }
    let [x, y, z, w] = copy.matrix.to_cols_array_2d().map(|column| from_glam(column.into()));
    let mut placed = operand.solid.as_impl().transform(&linalg::Mat3x4::from_cols(x, y, z, w));
    for origin in &mut placed.mesh_relation.tri_ref {
        origin.face_id += first_triangle as i32;
    }
    if copy.matrix != DAffine3::IDENTITY {
        // In single precision, as the other operand is, faces that are meant to be flush are mostly so.
        placed.vert_pos.iter_mut().for_each(|at| *at = from_glam(to_glam(*at).as_vec3().as_dvec3()));
        refit(&mut placed);
    }
    placed
}

/// Brings a solid's boxes up to date with its points.
pub fn refit(solid: &mut Solid) {
    solid.calculate_bbox();
    solid.tolerance = 0.0;
    // What single precision cannot hold is snapped away at the end, and not by the crate on the way.
    solid.set_epsilon(0.0, false);
    solid.collider.update_boxes(manifold_rust::sort::get_face_box_morton(solid).0);
}
