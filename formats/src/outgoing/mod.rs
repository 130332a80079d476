//! What the formats with a hierarchy gather from a scene before they write it.

pub mod assets;
pub mod cutters;
pub mod rigs;
mod soft_bodies;
