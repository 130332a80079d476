//! A BVH over triangles with four children to a node and four triangles to a leaf, which are each tested at once.
//!
//! The triangles are sorted along a Morton curve, and split where their codes first differ. The nodes lie level after
//! level, so each level's boxes can be made across threads from those of the next.

use crate::spatial::morton::{morton_keys, sort_anew, split_of};
use crate::spatial::wide::{LANES, Wide};
use glam::{BVec4A, Vec3, Vec3A, Vec4};
use nestwire_graph::parallel::{filled, in_batches};
use smallvec::SmallVec;
use std::ops::Range;

/// The most triangles beneath a node whose children are all leaves.
const TWIG: usize = LANES * LANES;
/// A box is larger by this share of its coordinates, since a flat one could let a ray along its edge slip by.
const MARGIN: f32 = 1e-5;

/// A node, a leaf, or nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct Child(u32);

impl Child {
    const ROOT: Self = Self(0);
    const LEAF: u32 = 1 << 31;
    pub const NONE: Self = Self(u32::MAX);

    /// Its number among the nodes, or else among the leaves.
    #[inline(always)]
    pub fn node_or_leaf(self) -> Result<usize, usize> {
        if self.0 & Self::LEAF == 0 { Ok(self.0 as usize) } else { Err((self.0 ^ Self::LEAF) as usize) }
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    /// The least and the greatest corner of each child. Those of no child are inside out.
    pub bounds: [Wide; 2],
    pub children: [Child; LANES],
}

/// With fewer triangles, the last is repeated.
#[derive(Clone, Copy, Default)]
pub struct Leaf {
    pub corners: [Wide; 3],
    pub triangles: [u32; LANES],
}

impl Node {
    pub fn used_lanes(&self) -> BVec4A {
        BVec4A::from_array(self.children.map(|child| child != Child::NONE))
    }

    fn whole_bounds(&self) -> [Vec3; 2] {
        [self.bounds[0].reduce(Vec4::min_element), self.bounds[1].reduce(Vec4::max_element)]
    }
}

impl Leaf {
    #[inline(always)]
    pub fn corners_in(&self, lane: usize) -> [Vec3; 3] {
        let [a, b, c] = &self.corners;
        [a.lane(lane), b.lane(lane), c.lane(lane)]
    }

    #[inline(always)]
    pub fn whole_bounds(&self) -> [Vec3; 2] {
        let [a, b, c] = self.corners;
        let low = a.min(b).min(c).reduce(Vec4::min_element);
        let high = a.max(b).max(c).reduce(Vec4::max_element);
        let margin = MARGIN * low.abs().max(high.abs()).max_element();
        [low - margin, high + margin]
    }
}

#[derive(Default)]
pub struct Tree {
    /// There are none without triangles.
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    /// The nodes of each level, from the root down.
    pub levels: Vec<Range<usize>>,
    /// The least and the greatest corner of all.
    pub bounds: [Vec3; 2],
    /// The longest side of a typical leaf's box.
    pub leaf_size: f32,
}

impl Tree {
    pub fn new(count: usize, corners_of: &(impl Fn(u32) -> [Vec3; 3] + Sync)) -> Self {
        let centres = filled(count, |triangle| {
            let [a, b, c] = corners_of(triangle as u32);
            a.min(b).min(c) * 0.5 + a.max(b).max(c) * 0.5
        });
        let centre_of = |triangle: u32| Vec3A::from(centres[triangle as usize]);
        let mut keys = morton_keys(count, &centre_of);
        let mut tree = Self::default();
        let runs = tree.branch(&mut keys, &|keys| sort_anew(keys, &centre_of));
        tree.leaves = filled(runs.len(), |leaf| {
            let Range { start, end } = runs[leaf];
            let triangles = [0, 1, 2, 3].map(|lane| keys[(start + lane).min(end - 1) as usize] as u32);
            let [a, b, c, d] = triangles.map(corners_of);
            Leaf { corners: [0, 1, 2].map(|at| Wide::of([a[at], b[at], c[at], d[at]])), triangles }
        });
        tree.fit_boxes();
        tree.bounds = tree.nodes.first().map(Node::whole_bounds).unwrap_or_default();
        tree.leaf_size = tree.median_leaf_size();
        tree
    }

    /// Of a few dozen.
    fn median_leaf_size(&self) -> f32 {
        let sample = self.leaves.iter().step_by(self.leaves.len() / 32 + 1).map(Leaf::whole_bounds);
        // The bits of positive floats sort as those do.
        let mut sizes = Vec::from_iter(sample.map(|[low, high]| (high - low).max_element().to_bits()));
        sizes.sort_unstable();
        sizes.get(sizes.len() / 2).map_or(0.0, |&bits| f32::from_bits(bits))
    }

    /// Adds the nodes without their boxes. Returns the keys of each leaf.
    fn branch(&mut self, keys: &mut [u64], refine: &dyn Fn(&mut [u64])) -> Vec<Range<u32>> {
        let mut of_leaves = Vec::with_capacity(keys.len() / 3);
        let mut of_nodes = Vec::from_iter((!keys.is_empty()).then_some(0..keys.len()));
        self.nodes.reserve(keys.len() / 8);
        while self.nodes.len() < of_nodes.len() {
            let level = self.nodes.len()..of_nodes.len();
            for node in level.clone() {
                let mut children = [Child::NONE; LANES];
                for (child, run) in children.iter_mut().zip(quarters(keys, of_nodes[node].clone(), refine)) {
                    if run.len() <= LANES {
                        *child = Child(Child::LEAF | of_leaves.len() as u32);
                        of_leaves.push(run.start as u32..run.end as u32);
                    } else {
                        *child = Child(of_nodes.len() as u32);
                        of_nodes.push(run);
                    }
                }
                self.nodes.push(Node { bounds: Default::default(), children });
            }
            self.levels.push(level);
        }
        of_leaves
    }

    fn fit_boxes(&mut self) {
        for level in self.levels.iter().rev() {
            let (own, deeper) = self.nodes[level.start..].split_at_mut(level.len());
            let bounds_of = |child: Child| match child.node_or_leaf() {
                Ok(node) => deeper[node - level.end].whole_bounds(),
                Err(leaf) => self.leaves.get(leaf).map_or([Vec3::INFINITY, Vec3::NEG_INFINITY], Leaf::whole_bounds),
            };
            in_batches(own, |_, nodes| {
                for node in nodes {
                    let [a, b, c, d] = node.children.map(bounds_of);
                    node.bounds = [0, 1].map(|end| Wide::of([a[end], b[end], c[end], d[end]]));
                }
            });
        }
    }

    /// Goes through the leaves that may have something nearer than `limit`, the likeliest first.
    ///
    /// `enter` gives the least distance to each child of a node, and a bit for each that is within the limit.
    /// `visit` looks at a leaf, and gives the new limit.
    #[inline(always)]
    pub fn search(
        &self,
        mut limit: f32,
        enter: impl Fn(usize, f32) -> (Vec4, u32),
        mut visit: impl FnMut(usize, f32) -> f32,
    ) {
        if self.nodes.is_empty() {
            return;
        }
        let mut waiting = SmallVec::<[(f32, Child); 64]>::new();
        let mut child = Child::ROOT;
        loop {
            match child.node_or_leaf() {
                Ok(node) => {
                    let (distances, lanes) = enter(node, limit);
                    if lanes != 0 {
                        child = nearest_first(distances.to_array(), &self.nodes[node].children, lanes, &mut waiting);
                        continue;
                    }
                }
                Err(leaf) => limit = visit(leaf, limit),
            }
            child = loop {
                match waiting.pop() {
                    Some((least, child)) if least < limit => break child,
                    Some(_) => {}
                    None => return,
                }
            };
        }
    }
}

/// Returns the nearest of the children in those lanes. The others are left waiting, with the nearest of them on top.
#[inline(always)]
fn nearest_first(
    distances: [f32; LANES],
    children: &[Child; LANES],
    mut lanes: u32,
    waiting: &mut SmallVec<[(f32, Child); 64]>,
) -> Child {
    let take = |lanes: &mut u32| {
        let lane = lanes.trailing_zeros() as usize % LANES;
        *lanes &= *lanes - 1;
        (distances[lane], children[lane])
    };
    let mut nearest = take(&mut lanes);
    let mut added = 0;
    while lanes != 0 {
        let mut other = take(&mut lanes);
        if other.0 < nearest.0 {
            std::mem::swap(&mut other, &mut nearest);
        }
        waiting.push(other);
        let all = &mut waiting[..];
        for at in (all.len() - added..all.len()).rev() {
            if all[at - 1].0 >= all[at].0 {
                break;
            }
            all.swap(at - 1, at);
        }
        added += 1;
    }
    nearest.1
}

/// The runs of keys that the children of a node get.
fn quarters(keys: &mut [u64], run: Range<usize>, refine: &dyn Fn(&mut [u64])) -> SmallVec<[Range<usize>; LANES]> {
    if run.len() <= TWIG {
        return run.clone().step_by(LANES).map(|start| start..run.end.min(start + LANES)).collect();
    }
    let mut runs = SmallVec::<[_; LANES]>::from_iter([run]);
    while runs.len() < LANES {
        let longest = (0..runs.len()).max_by_key(|&own| runs[own].len()).unwrap_or(0);
        let Range { start, end } = runs[longest];
        let own = &mut keys[start..end];
        // One far triangle leaves all the others in a single cell of the curve.
        if own.len() > TWIG && (own[0] ^ own[own.len() - 1]) >> 32 == 0 {
            refine(own);
        }
        let middle = start + split_of(own);
        runs[longest] = start..middle;
        runs.push(middle..end);
    }
    runs
}
