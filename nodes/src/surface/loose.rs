//! Points that are on no face and no line.

use nestwire_graph::{Mesh, Result};

pub fn without_loose_points(mesh: Mesh) -> Result<Mesh> {
    let loose = mesh.loose_points();
    if loose.is_empty() { Ok(mesh) } else { mesh.keep_points(|point| loose.binary_search(&point).is_err()) }
}
