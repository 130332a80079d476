//! A linear BVH: boxes sorted along a Morton curve, and split where their codes first differ.
//!
//! It is built several times faster than the renderer's tree, which suits a search that is made once, such as for all
//! pairs that overlap. Guarantee: a search finds what looking at every box would, in the same order on any threads.

use super::morton::{morton_keys, split_of};
use glam::Vec3A;
use obvhs::aabb::Aabb;
use petgraph::unionfind::UnionFind;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

const LEAF_SIZE: usize = 4;
/// Fewer boxes than this are not worth another thread.
const BATCH: usize = 2048;

pub struct Lbvh {
    /// In Morton order, each with its number.
    boxes: Vec<(Aabb, u32)>,
    /// Each is followed by its first child.
    nodes: Vec<Node>,
}

struct Node {
    bounds: Aabb,
    boxes: Range<u32>,
    second_child: u32,
}

impl Node {
    fn is_leaf(&self) -> bool {
        self.boxes.len() <= LEAF_SIZE
    }
}

/// The least box around some points.
pub fn box_around(points: impl IntoIterator<Item = impl Into<Vec3A>>) -> Aabb {
    let nothing = Aabb::new(Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    points.into_iter().map(Into::into).fold(nothing, |bounds, at| Aabb::new(bounds.min.min(at), bounds.max.max(at)))
}

/// Larger by that much on every side.
pub fn widened(bounds: Aabb, margin: f32) -> Aabb {
    Aabb::new(bounds.min - margin, bounds.max + margin)
}

/// Boxes that touch overlap.
fn overlap(a: &Aabb, b: &Aabb) -> bool {
    (a.min.cmple(b.max) & b.min.cmple(a.max)).all()
}

impl Lbvh {
    pub fn new(boxes: &[Aabb]) -> Self {
        let keys = morton_keys(boxes.len(), &|number| boxes[number as usize].center());
        let boxes = Vec::from_iter(keys.iter().map(|&key| (boxes[key as u32 as usize], key as u32)));
        let mut tree = Self { nodes: Vec::with_capacity(boxes.len()), boxes };
        tree.add_node(&keys, 0..keys.len());
        tree
    }

    /// Each level down takes a bit of the keys, so this goes no deeper than 64.
    fn add_node(&mut self, keys: &[u64], range: Range<usize>) -> Aabb {
        let node = self.nodes.len();
        self.nodes.push(Node { bounds: Aabb::default(), boxes: range.start as u32..range.end as u32, second_child: 0 });
        self.nodes[node].bounds = if self.nodes[node].is_leaf() {
            box_around(self.boxes[range].iter().flat_map(|(bounds, _)| [bounds.min, bounds.max]))
        } else {
            let middle = range.start + split_of(&keys[range.clone()]);
            let first = self.add_node(keys, range.start..middle);
            self.nodes[node].second_child = self.nodes.len() as u32;
            first.union(&self.add_node(keys, middle..range.end))
        };
        self.nodes[node].bounds
    }

    fn children(&self, node: usize) -> [usize; 2] {
        [node + 1, self.nodes[node].second_child as usize]
    }

    fn boxes_in(&self, node: &Node) -> &[(Aabb, u32)] {
        &self.boxes[node.boxes.start as usize..node.boxes.end as usize]
    }

    /// Calls `visit` with the number of each box that overlaps that one.
    pub fn visit_overlaps(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        let mut waiting: SmallVec<[usize; 32]> = smallvec![0];
        while let Some(at) = waiting.pop() {
            let node = &self.nodes[at];
            if !overlap(&node.bounds, bounds) {
                continue;
            }
            if node.is_leaf() {
                self.boxes_in(node).iter().filter(|(own, _)| overlap(own, bounds)).for_each(|own| visit(own.1));
            } else {
                waiting.extend(self.children(at));
            }
        }
    }

    /// The box whose item is nearest. `squared_distance` measures an item, which must lie within its box.
    pub fn nearest(&self, to: Vec3A, squared_distance: impl Fn(u32) -> f32) -> Option<u32> {
        let least = |bounds: &Aabb| to.max(bounds.min).min(bounds.max).distance_squared(to);
        let mut best = f32::INFINITY;
        let mut nearest = None;
        let mut waiting: SmallVec<[usize; 32]> = smallvec![0];
        while let Some(at) = waiting.pop() {
            let node = &self.nodes[at];
            if least(&node.bounds) >= best {
                continue;
            }
            if !node.is_leaf() {
                let [a, b] = self.children(at);
                waiting.extend(if least(&self.nodes[a].bounds) < least(&self.nodes[b].bounds) {
                    [b, a]
                } else {
                    [a, b]
                });
                continue;
            }
            for &(_, number) in self.boxes_in(node) {
                let distance = squared_distance(number);
                if distance < best {
                    best = distance;
                    nearest = Some(number);
                }
            }
        }
        nearest
    }

    /// The pairs of boxes that overlap and that `is_wanted` takes, each once, with the lower number first.
    pub fn pairs(&self, is_wanted: &(dyn Fn(u32, u32) -> bool + Sync)) -> Vec<[u32; 2]> {
        let mut pairs = Vec::new();
        self.add_pairs([0, 0], is_wanted, &mut pairs);
        pairs
    }

    /// Those within one node, or between two.
    fn add_pairs(&self, [a, b]: [usize; 2], is_wanted: &(dyn Fn(u32, u32) -> bool + Sync), pairs: &mut Vec<[u32; 2]>) {
        let [first, second] = [&self.nodes[a], &self.nodes[b]];
        if !overlap(&first.bounds, &second.bounds) {
            return;
        }
        if first.is_leaf() && second.is_leaf() {
            for (at, (bounds, own)) in self.boxes_in(first).iter().enumerate() {
                for (other_bounds, other) in &self.boxes_in(second)[if a == b { at + 1 } else { 0 }..] {
                    if overlap(bounds, other_bounds) && is_wanted(*own.min(other), *own.max(other)) {
                        pairs.push([*own.min(other), *own.max(other)]);
                    }
                }
            }
            return;
        }
        let [larger, smaller] = if first.boxes.len() >= second.boxes.len() { [a, b] } else { [b, a] };
        let [left, right] = self.children(larger);
        let halves = if a == b { [[left, left], [right, right]] } else { [[left, smaller], [right, smaller]] };
        if self.nodes[larger].boxes.len() > BATCH {
            let mut more = Vec::new();
            rayon::join(
                || self.add_pairs(halves[0], is_wanted, pairs),
                || self.add_pairs(halves[1], is_wanted, &mut more),
            );
            pairs.append(&mut more);
        } else {
            self.add_pairs(halves[0], is_wanted, pairs);
            self.add_pairs(halves[1], is_wanted, pairs);
        }
        if a == b {
            self.add_pairs([left, right], is_wanted, pairs);
        }
    }
}

/// The numbers of the boxes in each group that overlaps join.
pub fn clusters(boxes: &[Aabb]) -> Vec<Vec<usize>> {
    if boxes.len() == 1 {
        return vec![vec![0]];
    }
    let mut joined = UnionFind::new(boxes.len());
    let tree = Lbvh::new(boxes);
    for (own, bounds) in (0..).zip(boxes) {
        tree.visit_overlaps(bounds, |other| {
            joined.union(own, other);
        });
    }
    let cluster_of = joined.into_labeling();
    let mut numbers = Vec::from_iter(0..boxes.len());
    numbers.sort_by_key(|&own| cluster_of[own]);
    numbers.chunk_by(|&a, &b| cluster_of[a] == cluster_of[b]).map(Vec::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn it_finds_what_looking_at_every_box_would() {
        for count in [0, 1, 5, 3000] {
            let centre = |number| Vec3A::from([0, 1, 2].map(|axis| (chance(1, number, axis) * 20.0).floor()));
            let boxes = Vec::from_iter((0..count).map(|number| widened(box_around([centre(number)]), 0.5)));
            let tree = Lbvh::new(&boxes);
            let mut found = tree.pairs(&|_, _| true);
            found.sort_unstable();
            let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
            assert_eq!(found, Vec::from_iter(all.filter(|&[a, b]| overlap(&boxes[a as usize], &boxes[b as usize]))));
            let to = Vec3A::new(3.3, -7.1, 9.2);
            let distance = |number| centre(number).distance_squared(to);
            assert_eq!(tree.nearest(to, distance).map(distance), (0..count).map(distance).reduce(f32::min));
        }
    }
}
