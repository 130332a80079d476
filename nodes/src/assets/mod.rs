//! What makes a model ready for an engine: UVs, baked maps, tangents, levels of detail and collision shapes.

mod bake;
mod occlusion;
pub mod tangents;
mod unwrap;

use meshoptimizer_rs::{Limits, Workspace};
use nestwire_graph::{Geometry, Kind, builtin, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<unwrap::Unwrap>().working_in(900).pose_dependent().measuring_lengths(),
        Kind::modifier::<bake::Bake>().working_in(400).pose_dependent().reading_materials(),
        Kind::field::<occlusion::Occlusion>(),
        builtin::group::<Asset>(),
    ]
}

/// For meshopt, without limits of its own, since the scene has those.
pub fn workspace() -> Workspace {
    Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX })
}

choice! {
    pub enum Engine { Godot, Unreal }
}

kind! {
    /// A Group with levels of detail and collision shapes. Those are not drawn, but go into a glTF export.
    struct Asset {
        /// What its meshes are named after, if that is not this node.
        label: String = String::new(),
        /// The coarser levels of what it holds, finest first. They become NAME_LOD1 and on, beside NAME_LOD0.
        #[port(unplaced())]
        levels: Vec<Geometry> = Vec::new(),
        /// Its collision shapes, such as a ConvexHull. Each object is one.
        #[port(unplaced())]
        collision: Vec<Geometry> = Vec::new(),
        /// Whether those are convex, as a moving body's must be. An engine then takes their hulls.
        convex: bool = true,
        /// Whose names those get: NAME_00-convcolonly or NAME_00-colonly for Godot, and UCX_NAME_00 for Unreal.
        engine: Engine = Engine::Godot,
        /// Whether each of those keeps its own placement, as if this held it.
        #[port(restores_locals())]
        keep_placement: bool = true,
    }
}
