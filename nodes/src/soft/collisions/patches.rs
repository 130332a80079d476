//! The broad phase of self collision: a hierarchy of connected patches, each with a box and a cone of normals.
//!
//! A patch whose normals all lean one way cannot touch itself (Volino and Magnenat-Thalmann, 1994), nor can a curve
//! whose segments do. So smooth cloth costs little, however fine it is. The hierarchy is built once, from the topology.

use super::colliders::ItemBvh;
use super::paths::{Path, box_of};
use glam::Vec3A;
use nestwire_graph::memory::check_room;
use nestwire_graph::{Error, Result};
use obvhs::aabb::Aabb;
use smallvec::SmallVec;

/// The cosine of the widest angle between a cone's axis and a normal, for a patch to count as smooth.
const SMOOTH: f32 = 0.2;
/// Around a point with many elements, each counts as beside only so many of the next.
const MOST_BESIDE: usize = 6;
const MOST_CHILDREN: usize = 6;
/// More would take minutes for each frame.
const MOST_PAIRS: usize = 1 << 24;
/// With the contacts that come of it, on average.
const BYTES_IN_A_PAIR: u64 = 64;

/// A triangle, a segment that repeats its last end, or a point three times.
pub type Element = [u32; 3];

type List = SmallVec<[u32; 8]>;

#[derive(Clone, Copy)]
struct Extent {
    bounds: Aabb,
    /// A box around the tips of its unit normals.
    cone: Aabb,
}

impl Extent {
    fn union(&self, other: &Self) -> Self {
        Self { bounds: self.bounds.union(&other.bounds), cone: self.cone.union(&other.cone) }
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
    /// For each patch, those that it shares a point with.
    beside: Vec<List>,
    extents: Vec<Extent>,
}

pub struct Patches {
    pub elements: Vec<Element>,
    levels: Vec<Level>,
}

impl Level {
    fn of_elements(elements: &[Element], particles: usize) -> Self {
        let mut at_points = vec![List::new(); particles];
        for (index, element) in (0..).zip(elements) {
            let is_segment = element[1] == element[2];
            element[..3 - usize::from(is_segment)].iter().for_each(|&point| at_points[point as usize].push(index));
        }
        let is_face = |element: u32| elements[element as usize][1] != elements[element as usize][2];
        let mut beside = vec![List::new(); elements.len()];
        for around in &at_points {
            for (at, &own) in around.iter().enumerate() {
                for &other in around[at + 1..].iter().take(MOST_BESIDE).filter(|&&other| is_face(other) == is_face(own))
                {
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
    pub fn new(elements: Vec<Element>, particles: usize) -> Self {
        let mut levels = vec![Level::of_elements(&elements, particles)];
        while let Some(top) = levels.last().filter(|top| top.beside.iter().any(|others| !others.is_empty())) {
            levels.push(top.coarser());
        }
        Self { elements, levels }
    }

    /// The pairs of elements whose boxes overlap, unless they lie on one smooth patch.
    pub fn near_pairs(&mut self, paths: &[Path], reach: &[Aabb]) -> Result<Vec<[u32; 2]>> {
        self.refit(paths, reach);
        let top = self.levels.len() - 1;
        let parts = Vec::from_iter((0..).zip(self.levels[top].extents.iter().map(|extent| extent.bounds)));
        let mut pairs = Vec::new();
        let Some(bvh) = ItemBvh::new(parts.clone()) else { return Ok(pairs) };
        for (part, bounds) in parts {
            self.within(top, part, &mut pairs);
            bvh.near(bounds, |other| {
                if other > part {
                    self.between(top, [part, other], true, &mut pairs);
                }
            });
        }
        if pairs.len() >= MOST_PAIRS {
            return Err(Error::refused("too many of its faces are near each other for `self_collision`"));
        }
        check_room(pairs.len() as u64, BYTES_IN_A_PAIR)?;
        Ok(pairs)
    }

    fn refit(&mut self, paths: &[Path], reach: &[Aabb]) {
        let of_element = |element: &Element| {
            let tip = direction(*element, paths);
            Extent { bounds: box_of(element, reach), cone: Aabb::new(tip, tip) }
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

    fn within(&self, level: usize, patch: u32, pairs: &mut Vec<[u32; 2]>) {
        if level == 0 || is_smooth(self.levels[level].extents[patch as usize].cone) {
            return;
        }
        let children = &self.levels[level].children[patch as usize];
        for (at, &child) in children.iter().enumerate() {
            self.within(level - 1, child, pairs);
            for &other in &children[at + 1..] {
                self.between(level - 1, [child, other], true, pairs);
            }
        }
    }

    /// Two patches can be beside each other only if their parents are.
    fn between(&self, level: usize, both @ [own, other]: [u32; 2], may_be_beside: bool, pairs: &mut Vec<[u32; 2]>) {
        let Level { children, beside, extents } = &self.levels[level];
        let [first, second] = both.map(|patch| &extents[patch as usize]);
        if !first.bounds.intersect_aabb(&second.bounds) || pairs.len() >= MOST_PAIRS {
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
        let reaching = |patch: u32, bounds: Aabb| {
            let all = children[patch as usize].iter().copied();
            List::from_iter(all.filter(|&child| below[child as usize].bounds.intersect_aabb(&bounds)))
        };
        let others = reaching(other, first.bounds);
        for child in reaching(own, second.bounds) {
            for &other_child in &others {
                self.between(level - 1, [child, other_child], are_beside, pairs);
            }
        }
    }
}
