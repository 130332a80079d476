//! Items grouped by a small number, with a counting sort: linear, and stable within each group.

/// Lists of items, one for each number below a count.
#[derive(Debug)]
pub struct Buckets<T> {
    /// One more than there are buckets.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// From pairs of a bucket below `count` and an item. It goes through them twice.
    pub fn new(count: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; count + 1];
        // Nested iterators are far quicker by `for_each` than by `for`.
        entries.clone().for_each(|(bucket, _)| starts[bucket as usize + 1] += 1);
        for bucket in 0..count {
            starts[bucket + 1] += starts[bucket];
        }
        let mut items = vec![T::default(); starts[count] as usize];
        let mut next = starts.clone();
        entries.for_each(|(bucket, item)| {
            items[next[bucket as usize] as usize] = item;
            next[bucket as usize] += 1;
        });
        Self { starts, items }
    }

    /// Empty for a bucket past the last.
    #[inline]
    pub fn get(&self, bucket: u32) -> &[T] {
        match self.starts.get(bucket as usize..bucket as usize + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Sorts the items of one bucket, and gives them.
    pub fn sorted(&mut self, bucket: usize) -> &[T]
    where
        T: Ord,
    {
        let items = &mut self.items[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        items.sort_unstable();
        items
    }
}
