use std::ops::Range;

/// Lists of point indices, packed end to end: the faces of a mesh, or its polylines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexLists {
    ends: Vec<u32>,
    indices: Vec<u32>,
}

impl IndexLists {
    /// Adds one list.
    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.indices.extend(list);
        self.ends.push(self.indices.len() as u32);
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Each list in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.ranges().map(|range| &self.indices[range])
    }

    /// The corners of one list.
    #[doc(hidden)]
    pub fn range(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[list] as usize
    }

    /// The point at each corner, list after list. Corner attributes follow this order.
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
        lists.into_iter().for_each(|list| self.push(list));
    }
}

impl<List: IntoIterator<Item = u32>> FromIterator<List> for IndexLists {
    fn from_iter<I: IntoIterator<Item = List>>(lists: I) -> Self {
        let mut packed = Self::default();
        packed.extend(lists);
        packed
    }
}
