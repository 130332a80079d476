//! Attributes for the formats that have values on vertices alone.

use nestwire_graph::{Attribute, Domain, Mesh};

/// An attribute on points, as a file has it: each side of a seam has points of its own, and keeps its values there.
pub fn on_vertices(mesh: &Mesh, attribute: &Attribute) -> Attribute {
    if attribute.domain() == Domain::Point {
        return attribute.clone();
    }
    mesh.unlinked().converted(attribute, Domain::Point)
}
