//! A constrained Delaunay triangulation, within one large triangle around all points.
//!
//! Points go in one by one, in random rounds that each follow a Morton curve. Each is found by a walk, and then edges
//! are flipped around it. An edge is forced in by flipping away those that cross it, as Sloan does.
//!
//! Guarantee: orientations are exact, so no triangle is turned over or flat. An edge is flipped only if it is sure not
//! to be Delaunay, so flipping ends.

use glam::DVec2;
use std::collections::VecDeque;

const NONE: u32 = u32::MAX;
/// The large triangle is this many times as wide as the points.
const ROOM: f64 = 64.0;
/// The rounding error of the circle test is below this share of its terms.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// Odd, and with no pattern in its bits: a product with it looks random.
const SCRAMBLE: u32 = 0x9e37_79b1;

/// Positive if the points run counter-clockwise, and zero only if they lie exactly on a line.
#[inline]
pub fn turn(points: [DVec2; 3]) -> f64 {
    let [a, b, c] = points.map(|DVec2 { x, y }| robust::Coord { x, y });
    robust::orient2d(a, b, c)
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Hold {
    Free,
    Wish,
    Wall,
}

/// Three in a row are a triangle, counter-clockwise.
#[derive(Clone, Copy)]
pub struct HalfEdge {
    pub start: u32,
    pub twin: u32,
    pub hold: Hold,
}

pub struct Delaunay {
    /// The corners of the large triangle are the last three.
    points: Vec<DVec2>,
    pub half_edges: Vec<HalfEdge>,
    /// For each point, a half-edge that starts there.
    leaving: Vec<u32>,
}

fn next(half_edge: u32) -> u32 {
    if half_edge % 3 == 2 { half_edge - 2 } else { half_edge + 1 }
}

fn previous(half_edge: u32) -> u32 {
    next(next(half_edge))
}

impl Delaunay {
    /// There is none if two points are in one place, or any is not finite.
    pub fn new(points: &[DVec2]) -> Option<Self> {
        let low = points.iter().copied().reduce(DVec2::min).unwrap_or_default();
        let high = points.iter().copied().reduce(DVec2::max).unwrap_or_default();
        let size = (high - low).max_element().max(ROUNDING * low.abs().max_element()).max(f32::MIN_POSITIVE.into());
        if !points.iter().all(|point| point.is_finite()) {
            return None;
        }
        let around = [DVec2::new(-1.0, -1.0), DVec2::new(1.0, -1.0), DVec2::Y].map(|way| low + way * ROOM * size);
        let count = points.len() as u32;
        let mut half_edges = Vec::with_capacity(6 * points.len() + 3);
        half_edges.extend((count..count + 3).map(|start| HalfEdge { start, twin: NONE, hold: Hold::Free }));
        let mut delaunay = Self { points: [points, &around].concat(), half_edges, leaving: vec![0; points.len() + 3] };
        let mut near = 0;
        let mut waiting = Vec::new();
        for point in insertion_order(points, low, size) {
            delaunay.insert(point, near, &mut waiting)?;
            near = delaunay.leaving[point as usize];
        }
        Some(delaunay)
    }

    fn start(&self, half_edge: u32) -> u32 {
        self.half_edges[half_edge as usize].start
    }

    fn twin(&self, half_edge: u32) -> u32 {
        self.half_edges[half_edge as usize].twin
    }

    fn turn(&self, points: [u32; 3]) -> f64 {
        turn(points.map(|point| self.points[point as usize]))
    }

    /// A half-edge of the triangle that a point lies in, and whether it lies on that half-edge.
    fn locate(&self, point: u32, mut half_edge: u32) -> Option<(u32, bool)> {
        for step in 1_u32.. {
            // In a varying order, so that the walk cannot go round in circles.
            let first = if step.wrapping_mul(SCRAMBLE) >> 31 == 0 { next(half_edge) } else { previous(half_edge) };
            let sides = [first, next(first), previous(first)];
            let turns = sides.map(|side| self.turn([self.start(side), self.start(next(side)), point]));
            match turns.iter().position(|&turn| turn < 0.0) {
                Some(beyond) => half_edge = self.twin(sides[beyond]),
                None if turns.iter().filter(|&&turn| turn == 0.0).count() > 1 => break,
                None => {
                    return Some(
                        turns.iter().position(|&turn| turn == 0.0).map_or((first, false), |on| (sides[on], true)),
                    );
                }
            }
        }
        None
    }

    fn insert(&mut self, point: u32, near: u32, waiting: &mut Vec<u32>) -> Option<()> {
        let (base, is_on_base) = self.locate(point, near)?;
        let [second, third] = [next(base), previous(base)];
        let [a, b, c] = [base, second, third].map(|side| self.start(side));
        let new = self.half_edges.len() as u32;
        let outer_twins = [self.twin(second), self.twin(third)];
        self.half_edges.extend([b, c, point, c, a, point].map(|start| HalfEdge {
            start,
            twin: NONE,
            hold: Hold::Free,
        }));
        self.half_edges[third as usize].start = point;
        for [own, other] in
            [[new, outer_twins[0]], [new + 3, outer_twins[1]], [second, new + 2], [new + 1, new + 5], [new + 4, third]]
        {
            self.link(own, other, Hold::Free);
        }
        self.leaving[point as usize] = third;
        self.leaving[c as usize] = new + 3;

        // Each half-edge that waits lies across from the new point.
        waiting.extend([new, new + 3]);
        if is_on_base {
            waiting.extend(self.flip(base))
        } else {
            waiting.push(base)
        }
        while let Some(half_edge) = waiting.pop() {
            if self.wants_flip(half_edge) {
                waiting.extend(self.flip(half_edge));
            }
        }
        Some(())
    }

    fn link(&mut self, own: u32, other: u32, hold: Hold) {
        for [own, twin] in [[own, other], [other, own]] {
            if let Some(half_edge) = self.half_edges.get_mut(own as usize) {
                *half_edge = HalfEdge { twin, hold, ..*half_edge };
            }
        }
    }

    /// The ends of a half-edge, and the points across from it to its left and to its right.
    fn quad(&self, half_edge: u32) -> [u32; 4] {
        [half_edge, next(half_edge), previous(half_edge), previous(self.twin(half_edge))].map(|own| self.start(own))
    }

    /// Whether it is free, and the point to its right is surely within the circle around its triangle.
    fn wants_flip(&self, half_edge: u32) -> bool {
        let HalfEdge { twin, hold, .. } = self.half_edges[half_edge as usize];
        if twin == NONE || hold != Hold::Free {
            return false;
        }
        let [a, b, c, d] = self.quad(half_edge).map(|point| self.points[point as usize]);
        let [a, b, c] = [a - d, b - d, c - d];
        let mut sum = 0.0;
        let mut size = 0.0;
        for [own, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            sum += own.length_squared() * from.perp_dot(to);
            size += own.length_squared() * ((from.x * to.y).abs() + (from.y * to.x).abs());
        }
        sum > ROUNDING * size
    }

    /// Returns the two half-edges that now lie across from the point that was to its left.
    fn flip(&mut self, half_edge: u32) -> [u32; 2] {
        let twin = self.twin(half_edge);
        let [a, b, c, d] = self.quad(half_edge);
        let [before, twins_before] = [half_edge, twin].map(|own| self.half_edges[previous(own) as usize]);
        self.half_edges[half_edge as usize].start = d;
        self.half_edges[twin as usize].start = c;
        self.link(half_edge, twins_before.twin, twins_before.hold);
        self.link(twin, before.twin, before.hold);
        self.link(previous(half_edge), previous(twin), Hold::Free);
        for (point, leaving) in [(a, next(twin)), (b, next(half_edge)), (c, twin), (d, half_edge)] {
            self.leaving[point as usize] = leaving;
        }
        [half_edge, next(twin)]
    }

    /// The half-edges that start at a point, unless that is a corner of the large triangle.
    fn around(&self, point: u32) -> impl Iterator<Item = u32> {
        let first = self.leaving[point as usize];
        let is_within = point as usize + 3 < self.points.len();
        let onward = move |&own: &u32| Some(self.twin(previous(own))).filter(|&own| own != first);
        std::iter::successors(is_within.then_some(first), onward)
    }

    /// It looks from both ends in turn, since one can have very many edges.
    pub fn between(&self, [from, to]: [u32; 2]) -> Option<u32> {
        let mut forward = self.around(from).fuse();
        let mut backward = self.around(to).fuse();
        loop {
            match [forward.next(), backward.next()] {
                [Some(own), _] if self.start(next(own)) == to => return Some(own),
                [_, Some(own)] if self.start(next(own)) == from => return Some(self.twin(own)),
                [None, None] => return None,
                _ => {}
            }
        }
    }

    /// Makes an edge that no flip takes away, unless a point or another such edge is in its way.
    pub fn force(&mut self, ends: [u32; 2], hold: Hold) -> Option<()> {
        let mut new_edges = Vec::new();
        let half_edge = match self.between(ends) {
            Some(half_edge) => half_edge,
            None => {
                new_edges = self.clear_way(ends)?;
                self.between(ends)?
            }
        };
        if hold > self.half_edges[half_edge as usize].hold {
            self.link(half_edge, self.twin(half_edge), hold);
        }
        while let Some(ends) = new_edges.pop() {
            let Some(half_edge) = self.between(ends).filter(|&own| self.wants_flip(own)) else { continue };
            let [a, b, c, d] = self.quad(half_edge);
            self.flip(half_edge);
            new_edges.extend([[a, d], [d, b], [b, c], [c, a]]);
        }
        Some(())
    }

    /// Flips the edges that cross a line until none does, and returns the edges that have come of them.
    fn clear_way(&mut self, [from, to]: [u32; 2]) -> Option<Vec<[u32; 2]>> {
        let mut crossing = self.edges_across([from, to])?;
        let mut new_edges = Vec::new();
        while let Some(ends) = crossing.pop_front() {
            let half_edge = self.between(ends)?;
            let [a, b, c, d] = self.quad(half_edge);
            if self.turn([d, b, c]) <= 0.0 || self.turn([c, a, d]) <= 0.0 {
                crossing.push_back(ends);
                continue;
            }
            self.flip(half_edge);
            let [first, second] = [c, d].map(|end| self.turn([from, to, end]));
            if first.min(second) < 0.0 && first.max(second) > 0.0 {
                crossing.push_back([c, d])
            } else {
                new_edges.push([c, d])
            }
        }
        Some(new_edges)
    }

    fn edges_across(&self, [from, to]: [u32; 2]) -> Option<VecDeque<[u32; 2]>> {
        let side_of = |half_edge: u32| self.turn([from, to, self.start(half_edge)]);
        // Each runs from the right of the line to its left.
        let mut half_edge = self.around(from).map(next).find(|&own| side_of(own) < 0.0 && side_of(next(own)) > 0.0)?;
        let mut crossing = VecDeque::new();
        while self.half_edges[half_edge as usize].hold == Hold::Free {
            crossing.push_back([self.start(half_edge), self.start(next(half_edge))]);
            let ahead = previous(self.twin(half_edge));
            half_edge = match side_of(ahead) {
                _ if self.start(ahead) == to => return Some(crossing),
                0.0 => break,
                ..0.0 => ahead,
                _ => previous(ahead),
            };
        }
        None
    }
}

/// Rounds of points that are picked by chance, each four times as large as the last and in Morton order.
fn insertion_order(points: &[DVec2], low: DVec2, size: f64) -> impl Iterator<Item = u32> {
    let spread = |coordinate: u32| {
        let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
        steps.into_iter().fold(u64::from(coordinate), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    let key = |(at, point): (&DVec2, u32)| {
        let cell = (at - low) / size * f64::from((1 << 14) - 1);
        let round = 15 - (point + 1).wrapping_mul(SCRAMBLE).leading_zeros().min(31) / 2;
        u64::from(round) << 60 | (spread(cell.x as u32) << 1 | spread(cell.y as u32)) << 32 | u64::from(point)
    };
    let mut keys = Vec::from_iter(points.iter().zip(0..).map(key));
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32)
}
