//! Nestwire's node library, with the model formats, the headless renderer and the protocol's methods.
//!
//! Programs depend on the `nestwire` crate, which re-exports the part of this one that stays stable.

pub mod actions;
pub mod curve;
mod formats;
mod formula;
mod images;
mod library;
mod mesh;
pub mod protocol;
mod render;
mod skinned;
mod soft;

pub use formats::{
    Exported, ImportOptions, Imported, Opened, StagedExport, export, extension, holds_motion, import, open,
    stage_export,
};
pub use images::decode_image;
pub use library::kinds;
pub use mesh::curves::handles as bezier_handles;
pub use mesh::weights::by_distance as automatic_weights;
pub use render::{INK, RenderOptions, Shoot, render, widest_stroke};
pub use skinned::skinned_point;
pub use soft::PREFIX as BLENDED_PREFIX;
