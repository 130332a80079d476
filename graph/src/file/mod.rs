//! The scene file. `docs/scene-file.md` describes the format.

mod packed;
mod read;
mod stored;
mod syntax;
mod write;

pub use read::read;
pub use write::write;

/// The format that is written. Changing a default, a port or the layout needs a new one, and a migration.
const VERSION: u32 = 1;
