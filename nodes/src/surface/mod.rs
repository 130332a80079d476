//! What modifiers ask of a surface: which faces are one flat facet, where its attributes have seams, which corners a
//! place on it is a blend of, and how it is wound.

mod facets;
mod locate;
mod loose;
mod seams;
mod slab;
mod thin;
pub mod transfer;
mod wound;

pub use facets::{FaceSizes, Facets, slack_of};
pub use locate::{Locator, Mix, unmixed};
pub use loose::without_loose_points;
pub use seams::Seams;
pub use slab::Slab;
pub use thin::{backs, fins};
pub use wound::{Wound, fan, holes, without_cracks};
