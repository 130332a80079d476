use crate::first_flagged;
use crate::parallel::{BATCH, extend_by_batch, filled, for_each, parts};
use std::ops::Range;

/// Lists of point indices, packed end to end: the faces of a mesh, or its polylines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexLists {
    ends: Vec<u32>,
    indices: Vec<u32>,
}

impl IndexLists {
    /// Lists of those lengths. `fill` writes the points of each, across threads.
    pub fn from_fn(lengths: impl IntoIterator<Item = usize>, fill: impl Fn(usize, &mut [u32]) + Sync) -> Self {
        let mut end = 0;
        let ends = lengths.into_iter().map(|length| {
            end += length as u32;
            end
        });
        let mut lists = Self { ends: ends.collect(), indices: Vec::new() };
        lists.indices = lists.per_corner(fill);
        lists
    }

    /// Lists that all have the same length.
    pub fn uniform<const N: usize>(lists: Vec<[u32; N]>) -> Self {
        Self { ends: filled(lists.len(), |list| ((list + 1) * N) as u32), indices: lists.into_flattened() }
    }

    /// Adds one list.
    #[inline]
    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.indices.extend(list);
        self.ends.push(self.indices.len() as u32);
    }

    /// Adds all the lists of another.
    pub fn append(&mut self, other: &Self) {
        self.append_shifted(other, 0);
    }

    /// The same, with that much added to each of its points.
    #[inline]
    pub(crate) fn append_shifted(&mut self, other: &Self, shift: u32) {
        let first = self.indices.len() as u32;
        self.ends.extend(other.ends.iter().map(|end| first + end));
        self.indices.extend(other.indices.iter().map(|index| index + shift));
    }

    /// Makes room for that many more lists, and corners.
    pub(crate) fn reserve(&mut self, [lists, corners]: [usize; 2]) {
        self.ends.reserve(lists);
        self.indices.reserve(corners);
    }

    pub(crate) fn with_room_for<'a>(others: impl Iterator<Item = &'a Self>) -> Self {
        let (lists, corners) = others.fold((0, 0), |sums, own| (sums.0 + own.len(), sums.1 + own.indices.len()));
        Self { ends: Vec::with_capacity(lists), indices: Vec::with_capacity(corners) }
    }

    /// Adds the lists of one batch, with other numbers for their points.
    pub(crate) fn append_batch(&mut self, batch: &Self, batches_to_come: usize, renumber: impl Fn(u32) -> u32) {
        let first = self.indices.len() as u32;
        extend_by_batch(&mut self.ends, batch.ends.iter().map(|end| first + end), batches_to_come);
        extend_by_batch(&mut self.indices, batch.indices.iter().map(|&point| renumber(point)), batches_to_come);
    }

    /// Adds one list without its repeats in a row, unless that leaves fewer than two points.
    #[inline]
    pub(crate) fn push_line(&mut self, points: impl IntoIterator<Item = u32>) {
        let start = self.indices.len();
        let mut last = None;
        self.indices.extend(points.into_iter().filter(|&point| last.replace(point) != Some(point)));
        if self.indices.len() - start < 2 {
            return self.indices.truncate(start);
        }
        self.ends.push(self.indices.len() as u32);
    }

    /// Runs of lists with about as many corners each, as threads take them.
    pub fn batches(&self) -> Vec<Range<usize>> {
        let mut batches = Vec::new();
        let mut first = 0;
        while first < self.len() {
            let most = self.range(first).start + 2 * BATCH;
            let ahead = &self.ends[first..self.len().min(first + 2 * BATCH)];
            let count = ahead.partition_point(|&end| end as usize <= most).max(1);
            batches.push(first..first + count);
            first += count;
        }
        batches
    }

    /// A value for each corner. `fill` writes those of one list, across threads.
    pub fn per_corner<T: Clone + Default + Send>(&self, fill: impl Fn(usize, &mut [T]) + Sync) -> Vec<T> {
        let mut values = vec![T::default(); self.ends.last().map_or(0, |&end| end as usize)];
        let batches = self.batches();
        let parts = parts(&mut values, batches.iter().map(|lists| self.corners_of(lists).len()));
        for_each(batches.into_iter().zip(parts), |(lists, part)| {
            let first = self.range(lists.start).start;
            for list in lists {
                let corners = self.range(list);
                fill(list, &mut part[corners.start - first..corners.end - first]);
            }
        });
        values
    }

    /// The corners of a run of one or more lists.
    pub fn corners_of(&self, lists: &Range<usize>) -> Range<usize> {
        self.range(lists.start).start..self.range(lists.end - 1).end
    }

    /// Whether each list has at least `fewest` points, all below `points`.
    pub(crate) fn are_sound(&self, fewest: usize, points: usize) -> bool {
        let is_long = |all, [start, end]: &[u32; 2]| all & (end - start >= fewest as u32);
        let points = points.min(u32::MAX as usize) as u32;
        self.ends.first().is_none_or(|&end| end as usize >= fewest)
            && self.ends.array_windows().fold(true, is_long)
            && first_flagged(&self.indices, |&index| index >= points).is_none()
    }

    /// The number of lists.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The points of one list.
    #[inline]
    pub fn get(&self, list: usize) -> &[u32] {
        &self.indices[self.range(list)]
    }

    /// Each list in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.ranges().map(|range| &self.indices[range])
    }

    /// The corners of one list.
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        let start = if list == 0 { 0 } else { self.ends[list - 1] };
        start as usize..self.ends[list] as usize
    }

    /// The corners of one list, if need be backwards from the first: a face that is turned so keeps its triangles.
    #[inline]
    pub(crate) fn wound(&self, list: usize, is_backward: bool) -> impl Iterator<Item = usize> + use<> {
        let Range { start, end } = self.range(list);
        (start..end).map(move |corner| if is_backward && corner > start { start + end - corner } else { corner })
    }

    pub(crate) fn renumber(&mut self, numbers: &[u32]) {
        for_each(self.indices.chunks_mut(4 * BATCH), |indices| {
            for index in indices {
                *index = numbers[*index as usize];
            }
        });
    }

    /// The point at each corner, list after list. Corner attributes follow this order.
    #[inline]
    pub fn corners(&self) -> &[u32] {
        &self.indices
    }

    /// The corners that belong to each list.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        (0..self.len()).map(|list| self.range(list))
    }
}

impl<List: IntoIterator<Item = u32>> Extend<List> for IndexLists {
    fn extend<I: IntoIterator<Item = List>>(&mut self, lists: I) {
        for list in lists {
            self.push(list);
        }
    }
}

impl<List: IntoIterator<Item = u32>> FromIterator<List> for IndexLists {
    fn from_iter<I: IntoIterator<Item = List>>(lists: I) -> Self {
        let mut packed = Self::default();
        packed.extend(lists);
        packed
    }
}
