//! PLY: read as text or binary of either byte order, and written as little-endian binary.

mod read;
mod seams;
mod table;
mod write;

pub use read::read;
pub use write::write;
