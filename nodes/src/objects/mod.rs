//! Holders, and objects that draw geometry which they are given.

mod divided;
pub mod drawing;
pub mod modules;
pub mod notes;
pub mod primitives;
pub mod stage;
pub mod surfaces;

use nestwire_graph::{Geometry, Kind, Material, Result, Run, Source, builtin, kind};
use std::sync::Arc;

pub fn kinds() -> Vec<Kind> {
    vec![
        builtin::group::<Group>(),
        builtin::pivoted::<Transform>(),
        builtin::stored::<Mesh>(),
        Kind::source::<Reference>(),
    ]
}

kind! {
    /// Holds nodes, and places them together.
    struct Group {}
}

kind! {
    /// A modifier that moves, turns and scales what it holds about a pivot.
    struct Transform {
        /// The width of the pivot's marker in an editor.
        #[port(at_least(0), measured_in("m"))]
        marker_size: f64 = 0.5,
        /// Whether dragging the gizmo places the pivot, rather than moving the contents.
        #[port(unwirable())]
        edit_pivot: bool = false,
    }
}

kind! {
    /// Stored geometry, as imported or as Apply bakes it.
    struct Mesh {
        /// Positions, with faces, lines and vertex groups.
        #[port(unwirable())]
        mesh: Geometry = Geometry::default(),
        /// The material in each slot, for a mesh whose faces have several.
        materials: Vec<Option<Arc<Material>>> = Vec::new(),
        /// The name of the mesh itself in a glTF export, if it is not the node's.
        #[port(unwirable())]
        label: String = String::new(),
    }
}

impl Source for Mesh {
    fn geometry(self, _: &mut Run) -> Result<Geometry> {
        Ok(if self.materials.is_empty() { self.mesh } else { self.mesh.with_materials(&self.materials) })
    }
}

kind! {
    /// Draws the geometry that is wired to it, without copying it, so that other modifiers can hold it too.
    struct Reference {
        /// What to draw. The source's own placement is left out, so the copy stands where this node does.
        #[port(unplaced())]
        source: Geometry = Geometry::default(),
        /// Draw it where the source stands in the world instead.
        #[port(restores_placements())]
        in_place: bool = false,
        /// Keep the source's own placement, and its motion, within this node's.
        #[port(restores_locals())]
        keep_placement: bool = false,
    }
}

impl Source for Reference {
    fn geometry(self, _: &mut Run) -> Result<Geometry> {
        Ok(self.source)
    }
}
