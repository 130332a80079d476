//! Nodes that work out single values, and pass fields on.

pub mod bits;
pub mod colors;
pub mod decomposing;
pub mod lists;
pub mod matrices;
pub mod measures;
pub mod numbers;
pub mod rotations;
pub mod texts;
pub mod turns;
pub mod vectors;
pub mod warning;
