//! Modifiers that add faces and take them away.
//!
//! Those that need a connected surface work on the [welded](Mesh::welded) mesh. Their fields are read before that, on
//! the elements that the user sees.

mod bevel;
mod decimate;
mod delete;
mod dissolve;
mod extrude;
mod inset;
mod lift;
mod mirror;
mod offset;
mod retreat;
mod solidify;
mod subdivide;
mod triangulate;
mod weld;

pub use mirror::Axis;

use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Kind, Mesh, Result, Run};

/// Those that format version 4 has brought.
pub fn newer_kinds() -> Vec<Kind> {
    vec![Kind::modifier::<dissolve::Dissolve>()]
}

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<subdivide::Subdivide>(),
        Kind::modifier::<extrude::Extrude>(),
        Kind::modifier::<inset::Inset>(),
        Kind::modifier::<bevel::Bevel>(),
        Kind::modifier::<solidify::Solidify>(),
        Kind::modifier::<mirror::Mirror>().pose_dependent(),
        Kind::modifier::<weld::Weld>(),
        Kind::modifier::<triangulate::Triangulate>(),
        Kind::modifier::<decimate::Decimate>(),
        Kind::modifier::<delete::Delete>(),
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
