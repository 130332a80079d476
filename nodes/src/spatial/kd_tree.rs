//! A k-d tree of points, for the few that are nearest to a place.
//!
//! It is implicit: the middle point of each range splits it, along the axis on which the range is longest.
//! Guarantee: a search finds what looking at every point would, and the same among equally near ones on every run.

use super::lbvh::box_around;
use glam::Vec3;

const LEAF_SIZE: usize = 8;
/// Fewer points than this are not worth another thread.
const BATCH: usize = 4096;

#[derive(Clone, Copy)]
struct Entry {
    position: Vec3,
    number: u32,
    /// That it splits its range on.
    axis: u8,
}

pub struct KdTree(Vec<Entry>);

/// The square of a point's distance, and its number.
pub type Neighbour = (f32, u32);

impl KdTree {
    /// From positions with their numbers. Those that are not finite are left out.
    pub fn new(points: impl IntoIterator<Item = (Vec3, u32)>) -> Self {
        let finite = points.into_iter().filter(|(position, _)| position.is_finite());
        let mut entries = Vec::from_iter(finite.map(|(position, number)| Entry { position, number, axis: 0 }));
        arrange(&mut entries);
        Self(entries)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A position with its number. Those in a row lie close together.
    pub fn get(&self, entry: usize) -> (Vec3, u32) {
        (self.0[entry].position, self.0[entry].number)
    }

    /// Fills `found` with up to `count` points, the nearest first.
    pub fn nearest(&self, to: Vec3, count: usize, found: &mut Vec<Neighbour>) {
        found.clear();
        if to.is_finite() && count > 0 {
            Search { to, count, limit: f32::INFINITY, gaps: [0.0; 3], found }.within(&self.0);
        }
    }
}

fn arrange(entries: &mut [Entry]) {
    if entries.len() <= LEAF_SIZE {
        return;
    }
    let axis = box_around(entries.iter().map(|entry| entry.position)).diagonal().max_position();
    let is_large = entries.len() > BATCH;
    let (before, middle, after) =
        entries.select_nth_unstable_by(entries.len() / 2, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    middle.axis = axis as u8;
    if is_large {
        rayon::join(|| arrange(before), || arrange(after));
    } else {
        arrange(before);
        arrange(after);
    }
}

struct Search<'a> {
    to: Vec3,
    count: usize,
    /// The square of the farthest distance that has been found, once there are enough.
    limit: f32,
    /// From the place to the box of the entries that are being searched, along each axis.
    gaps: [f32; 3],
    found: &'a mut Vec<Neighbour>,
}

impl Search<'_> {
    fn within(&mut self, entries: &[Entry]) {
        if entries.len() <= LEAF_SIZE {
            return entries.iter().for_each(|entry| self.consider(entry));
        }
        let (before, rest) = entries.split_at(entries.len() / 2);
        let (middle, after) = (&rest[0], &rest[1..]);
        let axis = usize::from(middle.axis);
        let gap = self.to.as_ref()[axis] - middle.position.as_ref()[axis];
        let [near, far] = if gap < 0.0 { [before, after] } else { [after, before] };
        self.within(near);
        if gap * gap > self.limit {
            return;
        }
        self.consider(middle);
        let earlier = std::mem::replace(&mut self.gaps[axis], gap);
        let [x, y, z] = self.gaps;
        if x * x + y * y + z * z < self.limit || self.found.len() < self.count {
            self.within(far);
        }
        self.gaps[axis] = earlier;
    }

    #[inline(always)]
    fn consider(&mut self, entry: &Entry) {
        let squared = entry.position.distance_squared(self.to);
        if squared <= self.limit {
            self.keep((squared, entry.number));
        }
    }

    #[inline]
    fn keep(&mut self, candidate: Neighbour) {
        self.found.push(candidate);
        for at in (1..self.found.len()).rev() {
            if self.found[at - 1] < candidate {
                break;
            }
            self.found.swap(at - 1, at);
        }
        self.found.truncate(self.count);
        if self.found.len() == self.count {
            self.limit = self.found[self.count - 1].0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn it_finds_what_looking_at_every_point_would() {
        let place = |number: u32| Vec3::from([0, 1, 2].map(|axis| chance(3, number, axis)));
        let tree = KdTree::new((0..5000).map(|number| (place(number), number)));
        let mut found = Vec::new();
        for to in (5000..5020).map(place) {
            let mut all = Vec::from_iter((0..5000).map(|number| (place(number).distance_squared(to), number)));
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            tree.nearest(to, 7, &mut found);
            assert_eq!(found, all[..7]);
        }
    }
}
