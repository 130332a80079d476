//! Tracing the walls between inside and outside into the loops of regions.
//!
//! Where the inside touches itself in a point, each side gets a spot of its own, a few rounding errors back from there.
//! Or else the edge that an extrusion makes of that point would have four faces.

use super::noding::Wall;
use super::{Region, Spot};
use glam::DVec2;
use nestwire_graph::geometry::Cells;
use petgraph::unionfind::UnionFind;
use std::f64::consts::TAU;

/// How far a spot steps back from a pinch, in slacks.
const STEP_BACK: f64 = 8.0;

/// The region within a ring that does not touch itself.
pub fn simple(mut spots: Vec<Spot>) -> Region {
    let origin = spots[0].at;
    if spots.array_windows().map(|[from, to]| (from.at - origin).perp_dot(to.at - origin)).sum::<f64>() < 0.0 {
        spots[1..].reverse();
    }
    Region { loops: Vec::from_iter(std::iter::once(0..spots.len())), spots, triangles: Vec::new() }
}

/// The angle within a corner of the inside, given the ways from there along its two edges.
fn opening(onward: DVec2, back: DVec2) -> f64 {
    onward.angle_to(back).rem_euclid(TAU)
}

/// The step from a pinch into such a corner.
pub fn step_back(onward: DVec2, back: DVec2, slack: f64) -> DVec2 {
    let step = (STEP_BACK * slack).min(back.length().min(onward.length()) / 4.0);
    DVec2::from_angle(opening(onward, back) / 2.0).rotate(onward.normalize_or_zero()) * step
}

/// A wall with the inside on its left, and that cell.
struct Edge {
    from: u32,
    to: u32,
    cell: u32,
}

pub fn regions(spots: &[Spot], walls: &[Wall], cells: &Cells, is_inside: &[bool], slack: f64) -> Option<Vec<Region>> {
    let mut joined = UnionFind::new(cells.count);
    let mut edges = Vec::new();
    for (&Wall { ends: [from, to], .. }, &[left, right]) in walls.iter().zip(&cells.beside) {
        match [left, right].map(|cell| is_inside[cell as usize]) {
            [true, false] => edges.push(Edge { from, to, cell: left }),
            [false, true] => edges.push(Edge { from: to, to: from, cell: right }),
            [true, true] => drop(joined.union(left, right)),
            [false, false] => {}
        }
    }
    edges.sort_by_key(|edge| edge.from);
    let tracer = Tracer::new(spots, &edges, slack);
    let mut regions = Vec::from_iter((0..cells.count).map(|_| Region::default()));
    let mut is_traced = vec![false; edges.len()];
    let mut number_of = vec![0; spots.len()];
    for start in 0..edges.len() {
        let region = &mut regions[joined.find_mut(edges[start].cell) as usize];
        let first = region.spots.len();
        let mut edge = start;
        while !std::mem::replace(&mut is_traced[edge], true) {
            edge = tracer.next(edge, region)?;
            number_of[edges[edge].from as usize] = region.spots.len() as u32 - 1;
        }
        if region.spots.len() > first {
            region.loops.push(first..region.spots.len());
        }
    }

    // If each spot is on just one loop, the triangles that are there already fit.
    if edges.len() == walls.len() && edges.len() == spots.len() && edges.array_windows().all(|[a, b]| a.from != b.from)
    {
        for (points, cell) in &cells.triangles {
            let region = &mut regions[*cell as usize];
            if region.loops.len() > 1 {
                region.triangles.push(points.map(|point| number_of[point as usize]));
            }
        }
    }
    regions.retain(|region| !region.spots.is_empty());
    regions.into_iter().map(finished).collect()
}

/// With its triangles, and each loop starting where it was entered.
fn finished(mut region: Region) -> Option<Region> {
    let mut numbers = Vec::with_capacity(region.spots.len());
    let mut sides = Vec::with_capacity(region.spots.len());
    for range in &region.loops {
        region.spots[range.clone()].rotate_right(1);
        let next = |at: usize| if at + 1 == range.end { range.start } else { at + 1 } as u32;
        numbers.extend(range.clone().map(next));
        sides.extend(range.clone().map(|at| [at as u32, next(at)]));
    }
    for point in region.triangles.as_flattened_mut() {
        *point = numbers[*point as usize];
    }
    if region.loops.len() > 1 && region.triangles.is_empty() {
        region.triangles =
            Cells::new(&Vec::from_iter(region.spots.iter().map(|spot| spot.at)), &sides, &[])?.inside()?;
    }
    Some(region)
}

struct Tracer<'a> {
    spots: &'a [Spot],
    /// In order of the spots that they leave.
    edges: &'a [Edge],
    /// For each spot and one more, the first edge that leaves it or a later one.
    firsts: Vec<usize>,
    slack: f64,
}

impl<'a> Tracer<'a> {
    fn new(spots: &'a [Spot], edges: &'a [Edge], slack: f64) -> Self {
        let mut firsts = vec![0; spots.len() + 1];
        edges.iter().for_each(|edge| firsts[edge.from as usize + 1] += 1);
        (0..spots.len()).for_each(|spot| firsts[spot + 1] += firsts[spot]);
        Self { spots, edges, firsts, slack }
    }

    /// Adds the spot where an edge ends to a region, and returns the edge that goes on from there.
    fn next(&self, edge: usize, region: &mut Region) -> Option<usize> {
        let Edge { from, to, .. } = self.edges[edge];
        let mut spot = self.spots[to as usize].clone();
        let leaving = self.firsts[to as usize]..self.firsts[to as usize + 1];
        let mut next = leaving.start;
        if leaving.len() != 1 {
            let back = self.spots[from as usize].at - spot.at;
            let onward = |edge: usize| self.spots[self.edges[edge].to as usize].at - spot.at;
            next = leaving.min_by(|&a, &b| opening(onward(a), back).total_cmp(&opening(onward(b), back)))?;
            let nudge = step_back(onward(next), back, self.slack);
            spot.at += nudge;
            spot.nudge += nudge;
        }
        region.spots.push(spot);
        Some(next)
    }
}
