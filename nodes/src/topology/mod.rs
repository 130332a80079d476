//! Modifiers that add faces and take them away.
//!
//! Those that need a connected surface work on the [welded](Mesh::welded) mesh. Their fields are read before that, on
//! the elements that the user sees.

mod bevel;
mod bisect;
mod caps;
mod decimate;
mod delaunay;
mod delete;
mod dissolve;
mod dual;
mod extrude;
mod fill_holes;
mod flip;
mod inset;
mod lift;
mod mirror;
mod offset;
mod retreat;
mod solidify;
mod sort;
mod split_edges;
mod subdivide;
mod to_points;
mod triangulate;
mod weld;

pub use mirror::Axis;

use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Kind, Mesh, Result, Run};

/// Those that format version 4 has brought.
pub fn newer_kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<dissolve::Dissolve>().working_in(400),
        Kind::modifier::<split_edges::SplitEdges>().working_in(250),
        Kind::modifier::<flip::Flip>().working_in(120),
        Kind::modifier::<fill_holes::FillHoles>().working_in(200),
        Kind::modifier::<dual::Dual>().working_in(350),
        Kind::modifier::<bisect::Bisect>().working_in(450).pose_dependent(),
        Kind::modifier::<delaunay::Delaunay>().working_in(400).pose_dependent(),
        Kind::modifier::<to_points::ToPoints>().working_in(150),
        Kind::modifier::<sort::Sort>().working_in(120),
    ]
}

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<subdivide::Subdivide>().working_in(60),
        Kind::modifier::<extrude::Extrude>().working_in(300),
        Kind::modifier::<inset::Inset>().working_in(850),
        Kind::modifier::<bevel::Bevel>().working_in(450),
        Kind::modifier::<solidify::Solidify>().working_in(320),
        Kind::modifier::<mirror::Mirror>().pose_dependent(),
        Kind::modifier::<weld::Weld>().working_in(100),
        Kind::modifier::<triangulate::Triangulate>().working_in(40),
        Kind::modifier::<decimate::Decimate>().working_in(180),
        Kind::modifier::<delete::Delete>().working_in(100),
    ]
}

/// The geometry as one mesh, if that many times its size is within the limit.
fn realize_to_grow(geometry: &Geometry, times: u64, run: &Run) -> Result<Mesh> {
    run.reserve(geometry.counts().elements().saturating_mul(times))?;
    run.realize(geometry)
}

/// A field on the elements of a mesh, in the order of those of its welded form.
fn welded_values(field: &FieldInput<f64>, mesh: &Mesh, domain: Domain, run: &Run) -> Vec<f32> {
    mesh.for_welded(domain, field.on(&run.elements(mesh, domain)))
}

/// The same for a mask.
fn welded_selection(mask: &FieldInput<f64>, mesh: &Mesh, domain: Domain, run: &Run) -> Vec<bool> {
    mesh.for_welded(domain, mask.selected(&run.elements(mesh, domain)))
}

/// Unit normals meet at more than that angle if their dot product is below this. It allows for their rounding.
pub fn sharpness_threshold(degrees: f64) -> f32 {
    degrees.to_radians().cos() as f32 - 1e-6
}
