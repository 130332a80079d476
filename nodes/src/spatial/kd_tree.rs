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

    /// Fills `found` with up to `count` points, the nearest first.
    pub fn nearest(&self, to: Vec3, count: usize, found: &mut Vec<Neighbour>) {
        found.clear();
        if to.is_finite() && count > 0 {
            search(&self.0, to, count, found);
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

fn search(entries: &[Entry], to: Vec3, count: usize, found: &mut Vec<Neighbour>) {
    if entries.len() <= LEAF_SIZE {
        return entries.iter().for_each(|entry| consider(entry, to, count, found));
    }
    let (before, rest) = entries.split_at(entries.len() / 2);
    let (middle, after) = (&rest[0], &rest[1..]);
    let gap = to[usize::from(middle.axis)] - middle.position[usize::from(middle.axis)];
    let [near, far] = if gap < 0.0 { [before, after] } else { [after, before] };
    search(near, to, count, found);
    consider(middle, to, count, found);
    if found.len() < count || gap * gap < found[count - 1].0 {
        search(far, to, count, found);
    }
}

fn consider(entry: &Entry, to: Vec3, count: usize, found: &mut Vec<Neighbour>) {
    let candidate = (entry.position.distance_squared(to), entry.number);
    if found.len() == count {
        if candidate >= found[count - 1] {
            return;
        }
        found.pop();
    }
    found.insert(found.partition_point(|other| *other < candidate), candidate);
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
