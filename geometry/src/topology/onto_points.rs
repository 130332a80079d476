//! Adding faces' values up on their points, across threads and without the adjacency.
//!
//! Each thread owns a run of the points, and goes through the faces that touch any of those. Guarantee: each point gets
//! its faces in their order, so a sum does not depend on the number of threads.

use crate::Mesh;
use crate::parallel::{BATCH, for_each, threads_for};

/// The values of the points that one thread owns.
pub struct OwnPoints<'a, T> {
    /// For each point, unless none is linked.
    leaders: &'a [u32],
    first: u32,
    values: &'a mut [T],
}

impl<T> OwnPoints<'_, T> {
    /// The value of a point's leader, unless that is another thread's.
    #[inline]
    pub fn get_mut(&mut self, point: u32) -> Option<&mut T> {
        self.values.get_mut(self.place_of(point) as usize)
    }

    #[inline]
    fn place_of(&self, point: u32) -> u32 {
        self.leaders.get(point as usize).unwrap_or(&point).wrapping_sub(self.first)
    }

    /// How many of those points are its own.
    #[inline]
    fn count_among(&self, points: &[u32]) -> usize {
        let count = self.values.len() as u32;
        if self.leaders.is_empty() {
            // This loop takes vector instructions.
            return points.iter().map(|point| u32::from(point.wrapping_sub(self.first) < count)).sum::<u32>() as usize;
        }
        points.iter().filter(|&&point| self.place_of(point) < count).count()
    }
}

impl Mesh {
    /// A value for each point, to which `add` has added each of its faces. Of linked points, only the leader has one.
    pub fn onto_points<T: Clone + Send>(&self, start: T, add: impl Fn(&mut OwnPoints<T>, usize) + Sync) -> Vec<T> {
        self.onto_points_in_runs(start, |own, faces| faces.iter().for_each(|&face| add(own, face as usize)))
    }

    /// The same, where `add` takes many faces at a time.
    pub(crate) fn onto_points_in_runs<T: Clone + Send>(
        &self,
        start: T,
        add: impl Fn(&mut OwnPoints<T>, &[u32]) + Sync,
    ) -> Vec<T> {
        let faces = self.faces();
        let batches = faces.batches();
        let mut values = vec![start; self.positions().len()];
        let length = values.len().div_ceil(threads_for(values.len() / BATCH)).max(1);
        for_each(values.chunks_mut(length).enumerate(), |(part, values)| {
            let mut own = OwnPoints { leaders: self.topology.links.leaders(), first: (part * length) as u32, values };
            for batch in &batches {
                let points = &faces.corners()[faces.corners_of(batch)];
                let owned = own.count_among(points);
                if owned == 0 {
                    continue;
                }
                let mut run = Vec::from_iter(batch.start as u32..batch.end as u32);
                if owned < points.len() {
                    run.retain(|&face| own.count_among(faces.get(face as usize)) > 0);
                }
                add(&mut own, &run);
            }
        });
        values
    }
}
