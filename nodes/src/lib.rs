//! Nestwire's built-in kinds of node, in families. Each family's folder has its kinds beside their algorithms.
//!
//! Programs depend on the `nestwire` crate, which re-exports the part of this one that stays stable.

#![allow(missing_docs, reason = "its modules are public only for Nestwire's other crates")]

pub mod animation;
pub mod assets;
mod attributes;
mod copies;
pub mod curves;
mod deform;
mod fields;
mod formula;
pub mod health;
pub mod images;
pub mod objects;
mod outlines;
mod radix;
mod random;
mod registry;
pub mod rigging;
pub mod search;
pub mod soft;
mod solids;
mod sparse;
pub mod spatial;
mod surface;
mod topology;
mod values;
mod volumes;

pub use curves::polyline::handles as bezier_handles;
pub use fields::mapping::{Gradient, Stop};
pub use fields::pick::{converted as converted_mask, topology_of};
pub use formula::arithmetic;
pub use images::decode_image;
pub use registry::kinds;
pub use rigging::skinned_point::skinned_point;
pub use rigging::weights::by_distance as automatic_weights;
