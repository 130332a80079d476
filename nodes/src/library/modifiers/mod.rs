//! The geometry modifiers. Each works on the objects beneath it, in their own spaces.

pub mod attributes;
pub mod copies;
pub mod deform;
pub mod solids;
pub mod surfaces;
pub mod topology;
