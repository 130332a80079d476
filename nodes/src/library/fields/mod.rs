//! Nodes whose outputs differ from element to element.

pub mod elements;
pub mod mapping;
pub mod noise;
pub mod sampling;
