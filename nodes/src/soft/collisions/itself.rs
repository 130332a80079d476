//! The points and edges of a body that may meet each other.
//!
//! Each point and each edge belongs to one element, so that no pair is tried twice (Curtis and others, 2008).

use super::gather;
use super::pair::{Pair, Plane};
use super::patches::{Element, Patches};
use super::paths::{Path, Paths, Search};
use crate::soft::body::Body;
use glam::{DVec3, Mat4, Vec3A, Vec4};
use nestwire_graph::Result;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// The share of a mean edge that a body may keep from itself, without fighting its springs.
const OWN_THICKNESS: f64 = 0.3;
/// In thicknesses: nearer than this is rounding.
const TOUCHING: f64 = 1e-3;

struct Features {
    points: SmallVec<[u32; 3]>,
    edges: SmallVec<[[u32; 2]; 3]>,
}

pub struct SelfCollision {
    patches: Patches,
    /// For each element.
    features: Vec<Features>,
    parts: Vec<u32>,
    most_thickness: f64,
}

impl SelfCollision {
    pub fn new(body: &Body) -> Self {
        let mut elements = body.triangles.clone();
        elements.extend(body.segments.iter().map(|&[a, b]| [a, b, b]));
        let used = FxHashSet::from_iter(elements.iter().flatten().copied());
        elements.extend((0..body.rest.len() as u32).filter(|point| !used.contains(point)).map(|point| [point; 3]));
        let mut points = FxHashSet::default();
        let mut edges = FxHashSet::default();
        let claim = |&corners @ [a, b, c]: &Element| Features {
            points: corners.into_iter().filter(|&point| points.insert(point)).collect(),
            edges: [[a, b], [b, c], [c, a]]
                .into_iter()
                .filter(|&[from, to]| from != to && edges.insert([from.min(to), from.max(to)]))
                .collect(),
        };
        let features = elements.iter().map(claim).collect();
        let lengths: f64 = body.edges.iter().map(|&ends| body.length_at_rest(ends)).sum();
        let mean_edge = if body.edges.is_empty() { f64::INFINITY } else { lengths / body.edges.len() as f64 };
        Self {
            patches: Patches::new(elements),
            features,
            parts: body.parts(),
            most_thickness: OWN_THICKNESS * mean_edge,
        }
    }

    pub fn thickness(&self, wanted: f64) -> f64 {
        wanted.min(self.most_thickness)
    }

    pub fn planes(&mut self, body: &Body, paths: &Paths, thickness: f64) -> Result<Vec<Plane>> {
        let thickness = self.thickness(thickness);
        // What all particles do together brings none nearer.
        let middle = [paths.starts, paths.ends].map(|all| all.iter().sum::<DVec3>() / all.len() as f64);
        let own_paths = paths.seen_from(middle);
        let near = self.patches.near_pairs(&own_paths, paths.search.margin(thickness, thickness) as f32)?;
        let sieve = Sieve { paths: &own_paths, thickness, search: paths.search };
        Ok(gather(&near, |_, &elements, found| {
            self.for_each_pair(elements, &sieve, |pair| found.extend(self.plane(pair, body, paths, thickness)));
        }))
    }

    fn for_each_pair(&self, both: [u32; 2], sieve: &Sieve, mut visit: impl FnMut(Pair)) {
        let elements = [self.patches.elements[both[0] as usize], self.patches.elements[both[1] as usize]];
        if sieve.parts(elements[0], elements[1], sieve.normal(elements[0])) {
            return;
        }
        let [first, second] = [&self.features[both[0] as usize], &self.features[both[1] as usize]];
        for (features, corners @ [a, b, c]) in [(first, elements[1]), (second, elements[0])] {
            for &point in features.points.iter().filter(|point| !corners.contains(point)) {
                if !sieve.parts([point], corners, sieve.normal(corners)) {
                    visit(Pair { points: [point, a, b, c], are_edges: false });
                }
            }
        }
        for &own @ [a, b] in &first.edges {
            for &other @ [c, d] in second.edges.iter().filter(|[c, d]| !own.contains(c) && !own.contains(d)) {
                if !sieve.parts(own, other, sieve.way(a, b).cross(sieve.way(c, d))) {
                    visit(Pair { points: [a, b, c, d], are_edges: true });
                }
            }
        }
    }

    /// Two things of one part keep at most half the distance that they have at rest, and none if they touch there.
    fn plane(&self, pair: Pair, body: &Body, paths: &Paths, thickness: f64) -> Option<Plane> {
        let own_paths = paths.of_all(pair.points);
        let find = |thickness: f64, slack: f64| paths.search.plane(pair, own_paths, thickness, slack);
        let plane = find(thickness, 0.0)?;
        let at_rest = pair.distance(pair.points.map(|point| body.rest[point as usize]));
        let are_one_part = self.parts[pair.points[0] as usize] == self.parts[pair.points[3] as usize];
        let touching = TOUCHING * thickness;
        match are_one_part {
            true if at_rest < touching => None,
            true if at_rest < 2.0 * thickness => find(at_rest / 2.0, 0.0),
            // Which side an edge is on cannot be told, while a face has a front.
            false if at_rest < touching && pair.are_edges && pair.distance(own_paths[0]) < touching => None,
            false if at_rest < touching => find(thickness, touching),
            _ => Some(plane),
        }
    }
}

/// Rules out most pairs cheaply, by an axis along which they are apart at both ends of their paths.
struct Sieve<'a> {
    paths: &'a [Path],
    thickness: f64,
    search: Search,
}

impl Sieve<'_> {
    #[inline]
    fn way(&self, from: u32, to: u32) -> Vec3A {
        self.paths[to as usize].start - self.paths[from as usize].start
    }

    #[inline]
    fn normal(&self, [a, b, c]: Element) -> Vec3A {
        self.way(a, b).cross(self.way(a, c))
    }

    /// Tries the way between their middles, and then that normal.
    #[inline(always)]
    fn parts<const A: usize, const B: usize>(&self, first: [u32; A], second: [u32; B], normal: Vec3A) -> bool {
        let path = |point: u32| &self.paths[point as usize];
        let middle =
            |points: &[u32]| points.iter().map(|&point| path(point).start).sum::<Vec3A>() / points.len() as f32;
        let between = middle(&first) - middle(&second);
        let [own, other] = [path(first[0]), path(second[0])];
        let passing = (own.end - own.start).distance(other.end - other.start);
        let margin = self.search.margin(self.thickness, passing.into()) as f32;
        // A row is one point of each, at the start and at the end, so that an axis takes a few vector products.
        let rows: [[Vec4; 3]; 3] = std::array::from_fn(|at| {
            let [own, other] = [path(first[at.min(A - 1)]), path(second[at.min(B - 1)])];
            let columns = Mat4::from_cols(
                own.start.extend(0.0),
                own.end.extend(0.0),
                -other.start.extend(0.0),
                -other.end.extend(0.0),
            );
            let Mat4 { x_axis, y_axis, z_axis, .. } = columns.transpose();
            [x_axis, y_axis, z_axis]
        });
        let are_apart = |axis: Vec3A| {
            let heights = |[x, y, z]: [Vec4; 3]| x * axis.x + y * axis.y + z * axis.z;
            let least = heights(rows[0]).min(heights(rows[1])).min(heights(rows[2]));
            let gap = (least.x + least.z).min(least.y + least.w);
            gap > 0.0 && gap * gap > margin * margin * axis.length_squared()
        };
        are_apart(between) || are_apart(normal * normal.dot(between).signum())
    }
}
