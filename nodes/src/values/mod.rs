//! Nodes that work out single values, and pass fields on.

pub mod matrices;
pub mod measures;
pub mod numbers;
pub mod vectors;
