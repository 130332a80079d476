//! Searching in space: bounding volume hierarchies, and what is found with them.

pub mod bvh;
pub(crate) mod enclosure;
pub(crate) mod kd_tree;
pub(crate) mod lbvh;
pub mod packet;
pub mod probe;
pub mod ray;
mod spaced;

pub(crate) use spaced::{Spaced, first_in_each_place};
