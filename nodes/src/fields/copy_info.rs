//! How single copies stand, and what they draw.

use crate::spatial::lbvh::box_around;
use crate::values::decomposing::Decomposed;
use glam::{DAffine3, DVec3, Vec3};
use nestwire_graph::field::{Elements, Kernel, MakeField};
use nestwire_graph::geometry::GeometryInternals;
use nestwire_graph::{Geometry, Moment, Result, kind};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

kind! {
    /// How each copy stands, for a modifier that works on Copies. Its origin is the Position.
    pub struct CopyInfo {} -> {
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
        /// Along its own axes.
        scale: DVec3,
        /// From its own space to its object's.
        matrix: DAffine3,
        /// Of the box around what it draws, in its own space.
        size: DVec3,
        /// Copies that draw the same have the same number here, from 0.
        design: i64,
    }
}

impl MakeField for CopyInfo {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let designs = |elements: &Elements| {
            if elements.copies().is_none() && elements.count() > 0 {
                elements.warn("its CopyInfo is read on other elements than Copies, which are not turned or scaled");
            }
            let mut known = FxHashMap::default();
            for design in elements.copies().iter().flat_map(|copies| copies.designs()) {
                let number = known.len() as i64;
                known.entry(design.serial()).or_insert_with(|| (OnceLock::new(), number));
            }
            known
        };
        Ok(Kernel::<Self>::prepared(designs, |designs, chunk, outputs| {
            let copy_at = |at: usize| chunk.elements().copies().and_then(|copies| copies.get(chunk.range().start + at));
            let [wants_rotation, wants_scale, wants_matrix, wants_size, wants_design] =
                std::array::from_fn(|output| chunk.is_wanted(output));
            let posed = if wants_rotation || wants_scale { chunk.range().len() } else { 0 };
            let parts = Decomposed::of(posed, |at| copy_at(at).map_or(DAffine3::IDENTITY, |copy| copy.matrix));
            outputs.fill(|at| {
                let copy = if wants_matrix || wants_size || wants_design { copy_at(at) } else { None };
                let Some(copy) = copy else {
                    return (parts.rotation(at), parts.scale(at), glam::Affine3A::IDENTITY, Vec3::ZERO, 0);
                };
                let (size, design) = &designs[&copy.geometry.serial()];
                let size = if wants_size { *size.get_or_init(|| size_of_box(copy.geometry)) } else { Vec3::ZERO };
                (parts.rotation(at), parts.scale(at), copy.matrix.as_affine3a(), size, *design)
            });
        }))
    }
}

fn size_of_box(geometry: &Geometry) -> Vec3 {
    let positions = geometry.copies().flat_map(|copy| copy.positions()).map(|position| position.as_vec3());
    box_around(positions).diagonal().into()
}
