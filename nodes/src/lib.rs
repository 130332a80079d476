//! Nestwire's node library, with the model formats, the headless renderer and the protocol's methods.
//!
//! Programs depend on the `nestwire` crate, which re-exports the part of this one that stays stable.

mod formats;
mod images;
mod library;
pub mod protocol;
mod render;

pub use formats::{ImportOptions, Imported, Opened, export, extension, import, open, stage_export};
pub use library::kinds;
pub use render::{RenderOptions, render, stage_gif, stage_png};
