//! USD as text (usda), as a binary crate (usdc), and packed with its textures (usdz).
//!
//! Its V runs upward, so UVs are flipped on the way in and out.

mod crate_file;
mod read;
mod write;

pub use read::read;
pub use write::stage;

/// Lenses and film are measured in tenths of a stage's unit.
const LENS_UNIT: f64 = 0.1;

/// The degrees between the middle of USD's panoramas, which is +Z, and that of an Environment's.
const PANORAMA_TURN: f64 = 180.0;
