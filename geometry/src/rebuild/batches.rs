//! Adding to a mesh across threads. Each batch is built by itself, and renumbered as it is put behind the others.
//!
//! Guarantee: the result is that of a plain loop.

use super::{Earlier, Rebuild};
use crate::IndexLists;
use crate::attribute::NO_PICK;
use crate::parallel::{BATCH, extend_by_batch, locked, map_in_turn};
use std::ops::Range;
use std::sync::Mutex;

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
        let length = length.max(1);
        let source = self.source;
        // The batches read these, while their own are gathered in their place.
        let mut blended_corners = std::mem::take(&mut self.blended_corners);
        let earlier = Some(Earlier { points: self.positions.len(), blended_corners: &blended_corners });
        // One batch is about as large as the last, so few of its lists have to grow.
        let last_sizes = Mutex::new(Sizes::default());
        let build = |numbers| {
            let expected = *locked(&last_sizes);
            let mut batch = Rebuild { earlier, ..Rebuild::new(source) };
            batch.reserve(expected);
            let result = add(&mut batch, numbers);
            *locked(&last_sizes) = batch.sizes();
            (batch, result)
        };
        let mut results = Vec::new();
        map_in_turn(count, length, build, |(batch, result)| {
            results.push(result);
            self.append(&batch, count.div_ceil(length) - results.len());
        });
        if !blended_corners.is_empty() {
            blended_corners.append_batch(&self.blended_corners, 0);
            self.blended_corners = blended_corners;
        }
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

    fn append(&mut self, batch: &Rebuild, batches_to_come: usize) {
        let first_point = batch.first_point() as u32;
        let point_shift = self.positions.len() as u32 - first_point;
        let new_point = |point: u32| if point < first_point { point } else { point + point_shift };
        let own_corners = batch.first_blended() as u32..NO_PICK;
        let corner_shift = self.blended_corners.len() as u32;
        let new_corner =
            |&corner: &u32| if own_corners.contains(&corner) { corner.saturating_add(corner_shift) } else { corner };

        self.faces.append_batch(&batch.faces, batches_to_come, new_point);
        self.lines.append_batch(&batch.lines, batches_to_come, new_point);
        self.old_points.append_batch(&batch.old_points, batches_to_come);
        self.blended_corners.append_batch(&batch.blended_corners, batches_to_come);
        extend_by_batch(&mut self.positions, batch.positions.iter().copied(), batches_to_come);
        extend_by_batch(&mut self.old_faces.0, batch.old_faces.0.iter().copied(), batches_to_come);
        extend_by_batch(&mut self.old_corners.0, batch.old_corners.0.iter().map(new_corner), batches_to_come);
    }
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
