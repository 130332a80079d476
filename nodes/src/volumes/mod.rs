//! Surfaces from volumes. No grid is ever whole: only the blocks that a surface passes through are sampled.
//!
//! `isosurface` samples a field, and `remesh` a mesh, by `rays` or by `distance`. `blocks` follows the surface from
//! block to block, `marching` makes faces of those by the table of `cases`, and `sharp` restores edges.

mod blocks;
mod cases;
mod distance;
mod isosurface;
mod marching;
mod rays;
mod remesh;
mod sharp;

use nestwire_graph::Kind;

pub fn kinds() -> Vec<Kind> {
    vec![Kind::combiner::<remesh::Remesh>().working_in(350).pose_dependent(), Kind::source::<isosurface::Isosurface>()]
}
