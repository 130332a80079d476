//! Copies one by one: where each stands, and moving, deleting or taking out single ones. All stay shared.

use super::domain::Part;
use crate::attribute::are_finite;
use crate::parallel::{BATCH, all_batches, for_each, numbers_where};
use crate::{Error, Geometry, GeometryInternals, Instance, Placements, Result};
use glam::{DAffine3, Mat3, Vec3};
use std::sync::Arc;

/// One of the copies that [`Geometry::copy_origins`] numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SingleCopy<'a> {
    /// What it draws, in its own space.
    pub geometry: &'a Geometry,
    /// From there to the space of the whole.
    pub matrix: DAffine3,
}

/// All the copies of a geometry. None is spelled out until it is asked for.
#[derive(Debug, Default)]
pub struct SingleCopies {
    /// Each run of copies of one geometry, after the number of its first, and the matrix around it.
    runs: Vec<(usize, DAffine3, Instance)>,
    count: usize,
}

impl SingleCopies {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The one of that number.
    #[inline]
    pub fn get(&self, copy: usize) -> Option<SingleCopy<'_>> {
        if copy >= self.count {
            return None;
        }
        let (first, around, copies) = &self.runs[self.runs.partition_point(|(first, ..)| *first <= copy) - 1];
        Some(SingleCopy { geometry: &copies.geometry, matrix: *around * copies.matrix_of(copy - first) })
    }

    /// What each run of them draws, in order.
    pub fn designs(&self) -> impl Iterator<Item = &Geometry> {
        self.runs.iter().map(|(.., copies)| &copies.geometry)
    }
}

impl Geometry {
    /// Each of its copies, unless there are more than `limit`.
    pub fn single_copies(&self, limit: u64) -> Result<SingleCopies> {
        let mut all = SingleCopies::default();
        for Part { outer, copies } in self.parts(limit)? {
            let Some(copies) = copies else { continue };
            let first = all.count;
            all.count += copies.count();
            all.runs.push((first, outer.matrix, copies));
        }
        Ok(all)
    }

    /// The same geometry with only the copies that are kept, each under the matrix that `motion_of` gives, if any.
    /// Both go by the copy's number, and run across threads.
    pub fn with_copies_moved(
        &self,
        limit: u64,
        is_kept: impl Fn(usize) -> bool + Sync,
        motion_of: impl Fn(usize) -> Option<DAffine3> + Sync,
    ) -> Result<Self> {
        let mut instances = Vec::new();
        let mut first = 0;
        for Part { mut outer, copies } in self.parts(limit)? {
            if let Some(mut copies) = copies {
                let kept = numbers_where(copies.count(), |copy| is_kept(first + copy));
                // The placements take over the matrix around them, which may have no inverse.
                let around = std::mem::take(&mut outer.matrix);
                let moved = copies.moved_placements(&around, &kept, &|copy| motion_of(first + copy))?;
                first += copies.count();
                copies.many = Some(Arc::new(moved));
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
            let all = copies.moved_placements(&outer.matrix, &Vec::from_iter(0..copies.count() as u32), &|_| None)?;
            let matrix = DAffine3::from_mat3(copies.matrix.matrix3);
            let look = Instance { matrix, ..outer.around(&copies) };
            let single = |copy| Instance { many: Some(Arc::new(all.subset(&[copy]))), ..look.clone() };
            singles.extend((0..copies.count() as u32).map(single));
        }
        Ok((Self::new(None, rest).beside_copies(), singles))
    }
}

impl Instance {
    /// Some of the copies, moved in the space `around` it. They take over its own translation.
    fn moved_placements(
        &self,
        around: &DAffine3,
        kept: &[u32],
        motion_of: &(dyn Fn(usize) -> Option<DAffine3> + Sync),
    ) -> Result<Placements> {
        let own = self.many.as_deref().expect("copies have placements");
        let shift = DAffine3::from_translation(self.matrix.translation);
        let is_in_place = *around == DAffine3::IDENTITY && shift == DAffine3::IDENTITY;
        let mut positions = vec![Vec3::ZERO; kept.len()];
        let mut axes = vec![Mat3::ZERO; kept.len()];
        let batches = kept.chunks(BATCH).zip(positions.chunks_mut(BATCH).zip(axes.chunks_mut(BATCH)));
        for_each(batches, |(kept, (positions, axes))| {
            for (&copy, (position, axes)) in kept.iter().zip(positions.iter_mut().zip(axes)) {
                let before = own.matrix(copy as usize);
                let before = if is_in_place { before } else { *around * before * shift };
                let after = motion_of(copy as usize).map_or(before, |motion| motion * before);
                *position = after.translation.as_vec3();
                *axes = after.matrix3.as_mat3();
            }
        });
        let numbers = [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&axes)];
        if !numbers.iter().all(|numbers| all_batches(numbers, are_finite)) {
            return Err(Error::refused("the place, the rotation or the scale of a copy is not finite"));
        }
        Ok(own.placed_anew(kept, positions, axes))
    }
}
