//! Wavefront OBJ, with its MTL material library. Its V runs upward, so UVs are flipped on the way in and out.

mod library;
mod map;
mod mtl;
mod read;
mod write;
mod write_mtl;

pub use read::read;
pub use write::write;
