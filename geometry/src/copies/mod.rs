//! Copies of shared geometry: where they stand, what they carry, and spelling them out.

mod domain;
mod instance;
mod join;
mod join_attributes;
mod likeness;
mod losses;
mod single;
mod walk;

pub use instance::{Instance, Placements};
pub use join::join;
pub use losses::losses_in_realizing;
pub use single::{SingleCopies, SingleCopy};
pub use walk::{Copies, MeshCopy};
