//! Searching in space: bounding volume hierarchies, and what is found with them.

pub mod bvh;
pub(crate) mod enclosure;
pub(crate) mod kd_tree;
pub(crate) mod lbvh;
mod morton;
mod near_pairs;
pub mod probe;
pub mod ray;
mod spaced;
mod thinning;
mod wide;

pub(crate) use spaced::{Spaced, first_in_each_place, first_within};
pub(crate) use thinning::thinned;
