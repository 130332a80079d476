//! Two kinds of node in a crate of their own: a masked topology modifier, and a field.

mod checker;
mod perforate;

use nestwire::{Kind, Registry, Result};

/// The built-in kinds and those of this crate.
pub fn kinds() -> Result<Registry> {
    let mut kinds = nestwire::kinds();
    kinds.add(Kind::modifier::<perforate::Perforate>().in_family("Topology"))?;
    kinds.add(Kind::function::<checker::Checker>().in_family("Fields"))?;
    Ok(kinds)
}
