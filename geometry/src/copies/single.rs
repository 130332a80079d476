//! Copies one by one: where each stands, and moving, deleting or taking out single ones. All stay shared.

use super::domain::Part;
use crate::{Error, Geometry, GeometryInternals, Instance, Placements, Result};
use glam::DAffine3;
use std::sync::Arc;

/// One of the copies that [`Geometry::copy_origins`] numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SingleCopy {
    /// What it draws, in its own space.
    pub geometry: Geometry,
    /// From there to the space of the whole.
    pub matrix: DAffine3,
}

impl Geometry {
    /// Each of its copies, unless there are more than `limit`.
    pub fn single_copies(&self, limit: u64) -> Result<Vec<SingleCopy>> {
        let mut all = Vec::new();
        for Part { outer, copies } in self.parts(limit)? {
            let Some(copies) = copies else { continue };
            let single =
                |copy| SingleCopy { geometry: copies.geometry.clone(), matrix: outer.matrix * copies.matrix_of(copy) };
            all.extend((0..copies.count()).map(single));
        }
        Ok(all)
    }

    /// The same geometry with each copy under a matrix, which `motion_of` gives by its number. Without one it goes.
    pub fn with_copies_moved(&self, limit: u64, motion_of: impl Fn(usize) -> Option<DAffine3>) -> Result<Self> {
        let mut instances = Vec::new();
        let mut first = 0;
        for Part { mut outer, copies } in self.parts(limit)? {
            if let Some(mut copies) = copies {
                let motions = Vec::from_iter((first..first + copies.count()).map(&motion_of));
                first += motions.len();
                // The placements take over the matrix around them, which may have no inverse.
                let around = std::mem::take(&mut outer.matrix);
                copies.many = Some(Arc::new(copies.moved_placements(&around, &motions)?));
                copies.matrix.translation = Default::default();
                outer.geometry = Self::new(None, vec![copies]);
            }
            instances.push(outer);
        }
        Ok(Self::new(None, instances).beside_copies())
    }

    /// What is no copy, and an instance for each copy by itself, with all that it carries.
    pub fn copies_apart(&self, limit: u64) -> Result<(Self, Vec<Instance>)> {
        let mut rest = Vec::new();
        let mut singles = Vec::new();
        for Part { outer, copies } in self.parts(limit)? {
            let Some(copies) = copies else {
                rest.push(outer);
                continue;
            };
            let all = copies.moved_placements(&outer.matrix, &vec![Some(DAffine3::IDENTITY); copies.count()])?;
            let matrix = DAffine3::from_mat3(copies.matrix.matrix3);
            let look = Instance { matrix, ..outer.around(&copies) };
            let single = |copy| Instance { many: Some(Arc::new(all.subset(&[copy]))), ..look.clone() };
            singles.extend((0..copies.count() as u32).map(single));
        }
        Ok((Self::new(None, rest).beside_copies(), singles))
    }
}

impl Instance {
    /// Those of the copies that have a motion, in the space `around` it. They take over its own translation.
    fn moved_placements(&self, around: &DAffine3, motions: &[Option<DAffine3>]) -> Result<Placements> {
        let own = self.many.as_deref().expect("copies have placements");
        let kept = Vec::from_iter((0..motions.len() as u32).filter(|&copy| motions[copy as usize].is_some()));
        let shift = DAffine3::from_translation(self.matrix.translation);
        let mut positions = Vec::with_capacity(kept.len());
        let mut axes = Vec::with_capacity(kept.len());
        for (copy, motion) in motions.iter().enumerate() {
            let Some(motion) = motion else { continue };
            let matrix = (*motion * *around * own.matrix(copy) * shift).as_affine3a();
            if !matrix.is_finite() {
                return Err(Error::refused("the place, the rotation or the scale of a copy is not finite"));
            }
            positions.push(matrix.translation.into());
            axes.push(matrix.matrix3.into());
        }
        Ok(own.subset(&kept).placed_anew(positions, axes))
    }
}
