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

    /// Adds all the lists of another.
    pub fn append(&mut self, other: &Self) {
        let first = self.indices.len() as u32;
        self.ends.extend(other.ends.iter().map(|end| first + end));
        self.indices.extend_from_slice(&other.indices);
    }

    /// The number of lists.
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
    pub(crate) fn wound(&self, list: usize, is_backward: bool) -> impl Iterator<Item = usize> + use<> {
        let Range { start, end } = self.range(list);
        (start..end).map(move |corner| if is_backward && corner > start { start + end - corner } else { corner })
    }

    pub(crate) fn renumber(&mut self, numbers: &[u32]) {
        for index in &mut self.indices {
            *index = numbers[*index as usize];
        }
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
