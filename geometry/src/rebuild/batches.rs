//! Adding to a mesh across threads. Each batch is built by itself, and renumbered as it is put behind the others.
//!
//! Guarantee: the result is that of a plain loop.

use super::Rebuild;
use crate::IndexLists;
use crate::attribute::NO_PICK;
use crate::parallel::{BATCH, for_each, grown, map_ranges};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// For each sort of element, how many there are, and how many terms or corners they have together.
#[derive(Clone, Copy, Default)]
struct Sizes {
    points: [usize; 2],
    faces: [usize; 2],
    lines: [usize; 2],
}

impl Rebuild<'_> {
    /// Calls `add` with each number below `count`, across threads, to add a few points, faces or lines.
    ///
    /// It may use the points and blended corners that were there before, and those that it has added itself. Their
    /// numbers hold only within that call.
    pub fn add_each(&mut self, count: usize, add: impl Fn(&mut Rebuild, usize) + Sync) {
        self.add_in_batches(count, BATCH, &|batch, numbers| numbers.for_each(|number| add(batch, number)));
    }

    /// The same for runs of `length` numbers, which suits items that each make much, such as curves. Returns what
    /// `add` gives for each run.
    pub fn add_in_batches<T: Send>(
        &mut self,
        count: usize,
        length: usize,
        add: &(dyn Fn(&mut Rebuild, Range<usize>) -> T + Sync),
    ) -> Vec<T> {
        if count <= length || self.earlier.is_some() {
            return vec![add(self, 0..count)];
        }
        let source = self.source;
        // One batch is about as large as the last, so few of its lists have to grow.
        let last_sizes = Mutex::new(Sizes::default());
        let sizes = || last_sizes.lock().unwrap_or_else(PoisonError::into_inner);
        let done = map_ranges(count, length.max(1), |numbers| {
            let expected = *sizes();
            let mut batch = Rebuild { earlier: Some(self), ..Rebuild::new(source) };
            batch.reserve(expected);
            let result = add(&mut batch, numbers);
            *sizes() = batch.sizes();
            // All but the loan of the whole, which is about to change.
            let Rebuild { positions, faces, lines, old_points, old_corners, old_faces, blended_corners, .. } = batch;
            let rest = Rebuild::new(source);
            (Rebuild { positions, faces, lines, old_points, old_corners, old_faces, blended_corners, ..rest }, result)
        });
        let (batches, results): (Vec<_>, _) = done.into_iter().unzip();
        self.append(&batches);
        results
    }

    fn sizes(&self) -> Sizes {
        let of_lists = |lists: &IndexLists| [lists.len(), lists.corners().len()];
        Sizes { points: self.old_points.sizes(), faces: of_lists(&self.faces), lines: of_lists(&self.lines) }
    }

    fn reserve(&mut self, Sizes { points, faces, lines }: Sizes) {
        let [points, faces, lines] = [points, faces, lines].map(|sizes| sizes.map(|size| size + size / 8));
        self.positions.reserve(points[0]);
        self.old_points.reserve(points);
        self.faces.reserve(faces);
        self.old_faces.0.reserve(faces[0]);
        self.old_corners.0.reserve(faces[1]);
        self.lines.reserve(lines);
    }

    fn append(&mut self, batches: &[Rebuild]) {
        let first_point = self.positions.len() as u32;
        let first_blended = (self.first_blended() + self.blended_corners.len()) as u32;
        let point_shifts = shifts(batches.iter().map(|batch| batch.positions.len()));
        let blended_shifts = shifts(batches.iter().map(|batch| batch.blended_corners.len()));

        let renumber = |batch: usize, point: u32| point + if point < first_point { 0 } else { point_shifts[batch] };
        self.faces.append_all(&Vec::from_iter(batches.iter().map(|batch| &batch.faces)), renumber);
        self.lines.append_all(&Vec::from_iter(batches.iter().map(|batch| &batch.lines)), renumber);
        self.old_points.append(&Vec::from_iter(batches.iter().map(|batch| &batch.old_points)));
        self.blended_corners.append(&Vec::from_iter(batches.iter().map(|batch| &batch.blended_corners)));

        let positions = grown(&mut self.positions, batches.iter().map(|batch| batch.positions.len()));
        let faces = grown(&mut self.old_faces.0, batches.iter().map(|batch| batch.old_faces.len()));
        let corners = grown(&mut self.old_corners.0, batches.iter().map(|batch| batch.old_corners.len()));
        let rooms = positions.into_iter().zip(faces).zip(corners);
        for_each(batches.iter().zip(blended_shifts).zip(rooms), |((batch, shift), ((positions, faces), corners))| {
            positions.copy_from_slice(&batch.positions);
            faces.copy_from_slice(&batch.old_faces.0);
            for (corner, &own) in corners.iter_mut().zip(&batch.old_corners.0) {
                *corner = if (first_blended..NO_PICK).contains(&own) { own.saturating_add(shift) } else { own };
            }
        });
    }
}

/// For each of the counts, the sum of those before it.
fn shifts(counts: impl Iterator<Item = usize>) -> Vec<u32> {
    counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count as u32))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Attribute, Domain, Mesh};
    use glam::Vec3;

    #[test]
    fn batches_make_what_one_loop_does() {
        let mut source = Mesh::new(Vec3::AXES.to_vec(), [[0, 1, 2]].into_iter().collect()).unwrap();
        source.set_attribute("uv", Attribute::floats(Domain::Corner, [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])).unwrap();
        source.set_attribute("mass", Attribute::new(Domain::Point, 1, vec![1.0, 2.0, 4.0])).unwrap();
        let [whole, in_batches] = [100, 7].map(|length| {
            let mut rebuild = Rebuild::with_points(&source);
            let middle = rebuild.blended_corner([(0, 0.5), (1, 0.5)]) as u32;
            rebuild.add_in_batches(100, length, &|batch, numbers| {
                for share in numbers.map(|number| number as f32 / 100.0) {
                    let point = batch.mixed_point(Vec3::splat(share), [(0, share), (2, 1.0 - share)]);
                    let corner = batch.blended_corner([(1, share), (2, 1.0 - share)]) as u32;
                    batch.mixed_face(Some(0), [(0, [(middle, 1.0)]), (1, [(1, 1.0)]), (point, [(corner, 1.0)])]);
                    batch.bare_face([point, 1, 2]);
                    batch.line([2, point]);
                }
            });
            rebuild.finish().unwrap()
        });
        assert_eq!(whole.faces().len(), 200);
        assert_eq!(whole, in_batches);
    }
}
