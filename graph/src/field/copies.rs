//! Reading fields on copies.

use super::Elements;
use crate::geometry::SingleCopies;
use crate::memory::check_room;
use crate::{Domain, Geometry, Mesh, Result, Run};

/// What a modifier makes of each copy.
const WORKING_BYTES: u64 = 200;

/// The copies of a geometry, as fields see them.
#[non_exhaustive]
pub struct CopyElements {
    /// A loose point for each, with what it carries.
    pub origins: Mesh,
    /// What each draws, and where.
    pub all: SingleCopies,
}

impl CopyElements {
    /// Fails if there are more than `limit`.
    pub fn of(geometry: &Geometry, limit: u64) -> Result<Self> {
        let origins = geometry.copy_origins(limit)?;
        check_room(origins.positions().len() as u64, WORKING_BYTES)?;
        Ok(Self { origins, all: geometry.single_copies(limit)? })
    }

    /// To evaluate fields on.
    pub fn elements(&self, run: &Run) -> Elements<'_> {
        run.elements(&self.origins, Domain::Point).of_copies(&self.all)
    }
}
