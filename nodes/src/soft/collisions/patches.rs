//! The broad phase of self collision: a hierarchy of connected patches, each with a box and a cone of normals.
//!
//! A patch whose normals all lean one way cannot touch itself (Volino and Magnenat-Thalmann, 1994), nor can a curve
//! whose segments do. So smooth cloth costs little, however fine it is. The hierarchy is built once, from the topology.

use super::colliders::ItemBvh;
use super::paths::Path;
use glam::Vec3A;
use nestwire_graph::memory::check_room;
use nestwire_graph::{Error, Result};
use obvhs::aabb::Aabb;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The cosine of the widest angle between a cone's axis and a normal, for a patch to count as smooth.
const SMOOTH: f32 = 0.2;
const MOST_CHILDREN: usize = 6;
/// So many tasks are worth a thread.
const BATCH: usize = 256;
/// More would take minutes for each frame.
const MOST_PAIRS: usize = 1 << 24;
/// With the contacts that come of it, on average.
const BYTES_IN_A_PAIR: u64 = 64;

/// A triangle, a segment that repeats its last end, or a point three times.
pub type Element = [u32; 3];

type List = SmallVec<[u32; 8]>;

#[derive(Clone, Copy)]
struct Extent {
    /// At the start and at the end of the paths. One box around both would be long for all that moves quickly.
    boxes: [Aabb; 2],
    /// A box around the tips of its unit normals.
    cone: Aabb,
}

impl Extent {
    #[inline]
    fn union(&self, other: &Self) -> Self {
        let boxes = [self.boxes[0].union(&other.boxes[0]), self.boxes[1].union(&other.boxes[1])];
        Self { boxes, cone: self.cone.union(&other.cone) }
    }

    /// Unless one stays on the same side of the other along some axis.
    #[inline]
    fn may_meet(&self, other: &Self) -> bool {
        let is_above =
            |own: &[Aabb; 2], other: &[Aabb; 2]| own[0].min.cmpgt(other[0].max) & own[1].min.cmpgt(other[1].max);
        !(is_above(&self.boxes, &other.boxes) | is_above(&other.boxes, &self.boxes)).any()
    }
}

fn is_smooth(cone: Aabb) -> bool {
    let axis = cone.center();
    let least = axis.length_squared() - axis.abs().dot(cone.diagonal()) / 2.0;
    least > SMOOTH * axis.length()
}

#[derive(Default)]
struct Level {
    /// For each patch, those of the level below. Elements have none.
    children: Vec<List>,
    /// For each patch, those that it is joined to.
    beside: Vec<List>,
    extents: Vec<Extent>,
}

/// Two patches of one level that are to be searched against each other.
#[derive(Clone, Copy)]
struct Task {
    level: usize,
    patches: [u32; 2],
    /// They cannot be unless their parents are.
    may_be_beside: bool,
}

pub struct Patches {
    pub elements: Vec<Element>,
    levels: Vec<Level>,
}

impl Level {
    /// Faces that share only a point can lie one over the other with equal normals, so they are not beside each other.
    fn of_elements(elements: &[Element]) -> Self {
        let mut latest_at_joint = FxHashMap::<[u32; 2], u32>::default();
        let mut beside = vec![List::new(); elements.len()];
        for (own, &[a, b, c]) in (0..).zip(elements) {
            let joints: &[_] = if b == c { &[[a, a], [b, b]] } else { &[[a, b], [b, c], [c, a]] };
            for &[from, to] in joints {
                if let Some(other) = latest_at_joint.insert([from.min(to), from.max(to)], own) {
                    beside[own as usize].push(other);
                    beside[other as usize].push(own);
                }
            }
        }
        Self { beside: tidy(beside), ..Self::default() }
    }

    /// Each patch takes some of the unclaimed ones beside it. One that finds none joins a neighbour's.
    fn coarser(&self) -> Self {
        let mut parents = vec![None; self.beside.len()];
        let mut children = Vec::<List>::new();
        for (own, beside) in (0..).zip(&self.beside) {
            if parents[own as usize].is_some() {
                continue;
            }
            let unclaimed = beside.iter().copied().filter(|&other| parents[other as usize].is_none());
            let members = List::from_iter([own].into_iter().chain(unclaimed).take(MOST_CHILDREN));
            let neighbours = beside.iter().find_map(|&other| parents[other as usize]);
            let parent = if members.len() == 1 { neighbours.unwrap_or(children.len()) } else { children.len() };
            if parent == children.len() {
                children.push(List::new());
            }
            members.iter().for_each(|&member| parents[member as usize] = Some(parent));
            children[parent].extend(members);
        }
        let beside_all = |members: &List| {
            let beside = members.iter().flat_map(|&member| &self.beside[member as usize]);
            List::from_iter(beside.filter_map(|&other| Some(parents[other as usize]? as u32)))
        };
        Self { beside: tidy(children.iter().map(beside_all).collect()), children, extents: Vec::new() }
    }
}

fn tidy(mut beside: Vec<List>) -> Vec<List> {
    for (own, others) in (0..).zip(&mut beside) {
        others.retain(|other| *other != own);
        others.sort_unstable();
        others.dedup();
    }
    beside
}

#[inline]
fn direction([a, b, c]: Element, paths: &[Path]) -> Vec3A {
    let way = |to: u32| paths[to as usize].end - paths[a as usize].end;
    if b == c { way(b) } else { way(b).cross(way(c)) }.normalize_or_zero()
}

impl Patches {
    pub fn new(elements: Vec<Element>) -> Self {
        let mut levels = vec![Level::of_elements(&elements)];
        while let Some(top) = levels.last().filter(|top| top.beside.iter().any(|others| !others.is_empty())) {
            levels.push(top.coarser());
        }
        Self { elements, levels }
    }

    /// The pairs of elements that come within that margin, unless they lie on one smooth patch.
    pub fn near_pairs(&mut self, paths: &[Path], margin: f32) -> Result<Vec<[u32; 2]>> {
        self.refit(paths, margin);
        let top = self.levels.len() - 1;
        let parts = Vec::from_iter(
            (0..).zip(self.levels[top].extents.iter().map(|extent| extent.boxes[0].union(&extent.boxes[1]))),
        );
        let mut tasks = Vec::new();
        let Some(bvh) = ItemBvh::new(parts.clone()) else { return Ok(Vec::new()) };
        for (part, bounds) in parts {
            self.within(top, part, &mut tasks);
            bvh.near(bounds, |other| {
                if other > part {
                    tasks.push(Task { level: top, patches: [part, other], may_be_beside: false });
                }
            });
        }
        let found = AtomicUsize::new(0);
        let of_batch = |tasks: &[Task]| {
            let mut pairs = Vec::new();
            for &task in tasks.iter().take_while(|_| found.load(Relaxed) < MOST_PAIRS) {
                let before = pairs.len();
                self.between(task, &mut pairs);
                found.fetch_add(pairs.len() - before, Relaxed);
            }
            pairs
        };
        let pairs = tasks.par_chunks(BATCH).map(of_batch).collect::<Vec<_>>().concat();
        if pairs.len() >= MOST_PAIRS {
            return Err(Error::refused("too many of its faces are near each other for `self_collision`"));
        }
        check_room(pairs.len() as u64, BYTES_IN_A_PAIR)?;
        Ok(pairs)
    }

    fn refit(&mut self, paths: &[Path], margin: f32) {
        let of_element = |element: &Element| {
            let tip = direction(*element, paths);
            let [a, b, c] = [paths[element[0] as usize], paths[element[1] as usize], paths[element[2] as usize]];
            let around = |a: Vec3A, b: Vec3A, c: Vec3A| Aabb::new(a.min(b).min(c) - margin, a.max(b).max(c));
            Extent {
                boxes: [around(a.start, b.start, c.start), around(a.end, b.end, c.end)],
                cone: Aabb::new(tip, tip),
            }
        };
        self.levels[0].extents.clear();
        self.levels[0].extents.extend(self.elements.iter().map(of_element));
        for level in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(level);
            let Level { children, extents, .. } = &mut above[0];
            let of_child = |child: &u32| &below[level - 1].extents[*child as usize];
            extents.clear();
            extents.extend(
                children
                    .iter()
                    .map(|own| own[1..].iter().fold(*of_child(&own[0]), |all, child| all.union(of_child(child)))),
            );
        }
    }

    fn within(&self, level: usize, patch: u32, tasks: &mut Vec<Task>) {
        if level == 0 || is_smooth(self.levels[level].extents[patch as usize].cone) {
            return;
        }
        let children = &self.levels[level].children[patch as usize];
        for (at, &child) in children.iter().enumerate() {
            self.within(level - 1, child, tasks);
            for &other in &children[at + 1..] {
                tasks.push(Task { level: level - 1, patches: [child, other], may_be_beside: true });
            }
        }
    }

    fn between(&self, Task { level, patches: both @ [own, other], may_be_beside }: Task, pairs: &mut Vec<[u32; 2]>) {
        let Level { children, beside, extents } = &self.levels[level];
        let [first, second] = both.map(|patch| &extents[patch as usize]);
        if !first.may_meet(second) || pairs.len() >= MOST_PAIRS {
            return;
        }
        let are_beside = may_be_beside && beside[own as usize].contains(&other);
        if are_beside && is_smooth(first.cone.union(&second.cone)) {
            return;
        }
        if level == 0 {
            return pairs.push(both);
        }
        let below = &self.levels[level - 1].extents;
        for &child in children[own as usize].iter().filter(|&&child| below[child as usize].may_meet(second)) {
            let extent = &below[child as usize];
            for &other_child in children[other as usize].iter().filter(|&&other| below[other as usize].may_meet(extent))
            {
                self.between(
                    Task { level: level - 1, patches: [child, other_child], may_be_beside: are_beside },
                    pairs,
                );
            }
        }
    }
}
