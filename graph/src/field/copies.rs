//! Reading fields on copies.

use super::Elements;
use crate::geometry::SingleCopy;
use crate::memory::check_room;
use crate::{Domain, Geometry, Mesh, Result, Run};

/// The copies of a geometry, as fields see them.
#[non_exhaustive]
pub struct CopyElements {
    /// A loose point for each, with what it carries.
    pub origins: Mesh,
    /// What each draws, and where.
    pub all: Vec<SingleCopy>,
}

impl CopyElements {
    /// Fails if there are more than `limit`.
    pub fn of(geometry: &Geometry, limit: u64) -> Result<Self> {
        let origins = geometry.copy_origins(limit)?;
        // Each copy, and what a modifier then makes of it.
        check_room(origins.positions().len() as u64, 4 * size_of::<SingleCopy>() as u64)?;
        Ok(Self { origins, all: geometry.single_copies(limit)? })
    }

    /// To evaluate fields on.
    pub fn elements(&self, run: &Run) -> Elements<'_> {
        run.elements(&self.origins, Domain::Point).of_copies(&self.all)
    }
}
