//! The scene file. `docs/scene-file.md` describes the format.

mod as_written;
mod legacy;
mod linked;
mod packed;
mod quick;
mod read;
mod stored;
mod syntax;
mod tagged;
mod write;

pub use linked::{LONGEST_CHAIN, Links};
pub use packed::leaders_of;
pub use read::{read, read_as_written};
pub use syntax::has_comments;
pub use write::{spell, write};

/// The format that is written. New kinds need a new one. So does changing a default, a port or the layout, and that
/// needs a migration too, such as [`Input::before_version`](crate::Input::before_version).
const VERSION: u32 = 4;
