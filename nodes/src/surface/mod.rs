//! What hard-surface modifiers ask of a welded mesh: which faces are one flat facet, where its attributes have seams,
//! and which corners a place on it is a blend of.

mod facets;
mod locate;
mod seams;
mod slab;
mod thin;
pub mod transfer;
mod wound;

pub use facets::{Facets, largest_first, slack_of};
pub use locate::{Locator, Mix, unmixed};
pub use seams::Seams;
pub use slab::Slab;
pub use thin::{backs, fins};
pub use wound::{Wound, holes, without_cracks};
