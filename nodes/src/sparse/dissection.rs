//! Nested dissection (George, 1973): an order of elimination that keeps a factor sparse.
//!
//! A part is halved by the plane that cuts through the fewest unknowns. Those are its separator, and come after both
//! halves. Guarantee: no unknown of one half is coupled with one of the other.

use super::Graph;
use glam::DVec3;
use petgraph::unionfind::UnionFind;
use std::collections::BTreeMap;

/// So few are eliminated together.
const LEAF: usize = 6;
/// An unknown with so many times the usual number of neighbours, as a sphere's pole has, would widen any cut.
const HUB: usize = 8;
/// The normals of the planes that are tried. A diagonal cut is the cheaper one through a net of quads.
const NORMALS: [[f64; 3]; 9] = [
    [1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, 0.0, 1.0],
    [1.0, 1.0, 0.0],
    [1.0, -1.0, 0.0],
    [1.0, 0.0, 1.0],
    [1.0, 0.0, -1.0],
    [0.0, 1.0, 1.0],
    [0.0, 1.0, -1.0],
];

pub struct Separator {
    pub unknowns: Vec<u32>,
    pub children: Vec<Separator>,
    pub is_of_multipliers: bool,
}

impl Separator {
    pub fn new(unknowns: Vec<u32>, children: Vec<Self>) -> Self {
        Self { unknowns, children, is_of_multipliers: false }
    }

    /// Gives each unknown its place in the order, from `next` on.
    pub fn number(&self, ranks: &mut [u32], next: &mut u32) {
        for child in &self.children {
            child.number(ranks, next);
        }
        for &unknown in &self.unknowns {
            ranks[unknown as usize] = *next;
            *next += 1;
        }
    }
}

/// A tree for each connected part. Its multipliers, which have no place, come last, and its hubs before them.
pub fn dissect(graph: &Graph, places: &[DVec3]) -> Vec<Separator> {
    let mut joined = UnionFind::new(graph.len());
    for (unknown, neighbours) in (0..).zip(graph) {
        for &other in neighbours.iter().filter(|&&other| other < unknown) {
            joined.union(unknown, other);
        }
    }
    let mut parts = BTreeMap::<u32, Vec<u32>>::new();
    for (unknown, root) in (0..).zip(joined.into_labeling()) {
        parts.entry(root).or_default().push(unknown);
    }
    let mut cutter = Cutter { graph, places, marks: vec![0; graph.len()], mark: 0 };
    let tree = |part: Vec<u32>| {
        let (placed, multipliers): (Vec<_>, _) = part.into_iter().partition(|&own| (own as usize) < places.len());
        let degree = |unknown: &u32| graph[*unknown as usize].len();
        let most = HUB * placed.iter().map(degree).sum::<usize>() / placed.len().max(1);
        let (hubs, others) = placed.into_iter().partition(|unknown| degree(unknown) > most);
        let placed = Separator::new(hubs, vec![cutter.dissect(others)]);
        Separator { unknowns: multipliers, children: vec![placed], is_of_multipliers: true }
    };
    parts.into_values().map(tree).collect()
}

struct Cutter<'a> {
    graph: &'a Graph,
    places: &'a [DVec3],
    /// An unknown is in the upper half while it has the latest mark.
    marks: Vec<u64>,
    mark: u64,
}

impl Cutter<'_> {
    fn dissect(&mut self, mut part: Vec<u32>) -> Separator {
        if part.len() <= LEAF {
            return Separator::new(part, Vec::new());
        }
        let mut best = (usize::MAX, DVec3::X);
        for normal in NORMALS.map(DVec3::from) {
            let lower = self.halve(&mut part, normal);
            let cut = part[..lower].iter().filter(|&&unknown| self.reaches_upper_half(unknown)).count();
            if cut < best.0 {
                best = (cut, normal);
            }
        }
        let lower = self.halve(&mut part, best.1);
        let upper = part.split_off(lower);
        let (unknowns, lower) = part.into_iter().partition(|&unknown| self.reaches_upper_half(unknown));
        let halves: [Vec<u32>; 2] = [lower, upper];
        let children = halves.into_iter().filter(|half| !half.is_empty()).map(|half| self.dissect(half)).collect();
        Separator::new(unknowns, children)
    }

    /// Puts the lower half first, marks the upper one, and returns where that begins.
    fn halve(&mut self, part: &mut [u32], normal: DVec3) -> usize {
        // A slight tilt keeps a row that lies in the plane from being cut at random.
        let normal = normal + DVec3::new(1.3e-3, 0.7e-3, 0.4e-3);
        let height = |unknown: &u32| self.places[*unknown as usize].dot(normal);
        let middle = part.len().div_ceil(2);
        part.select_nth_unstable_by(middle, |a, b| height(a).total_cmp(&height(b)).then(a.cmp(b)));
        self.mark += 1;
        for &unknown in &part[middle..] {
            self.marks[unknown as usize] = self.mark;
        }
        middle
    }

    fn reaches_upper_half(&self, unknown: u32) -> bool {
        self.graph[unknown as usize].iter().any(|&other| self.marks[other as usize] == self.mark)
    }
}
