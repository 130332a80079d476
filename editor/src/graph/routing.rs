//! The way of a wire between cards that were placed by hand.
//!
//! A route is a list of points from left to right, level at each, with an S-curve from each to the next. If the direct
//! curve meets a card, the route is the shortest path over the corners of the cards nearby. One that cannot be found
//! leaves the wire to be drawn over the cards.

use super::layout::room::Room;
use egui::{Pos2, Rect, pos2, vec2};
use rustc_hash::FxHashMap;

/// A wire stays this far from the top and the bottom of a card.
const CLEARANCE: f32 = 4.0;
/// It goes round a card at this distance, and each further wire a track farther out.
const FIRST_TRACK: f32 = 10.0;
const TRACK: f32 = 8.0;
/// How far beyond its ends a wire looks for a way.
const REACHES: [f32; 3] = [60.0, 220.0, 600.0];
const MOST_OBSTACLES: usize = 48;
/// The pairs of points that all searches together may try, which is some tens of milliseconds.
const EFFORT: usize = 2_000_000;

/// How far a curve has climbed at a share of its way: Perlin's smootherstep.
fn climbed(share: f32) -> f32 {
    share * share * share * (10.0 + share * (6.0 * share - 15.0))
}

pub fn point_on([from, to]: [Pos2; 2], share: f32) -> Pos2 {
    pos2(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * climbed(share))
}

/// Whether a curve that runs to the right meets a card. One that starts or ends on its side does not.
pub fn meets(curve @ [from, to]: [Pos2; 2], card: Rect) -> bool {
    let left = from.x.max(card.left() + 0.5);
    let right = to.x.min(card.right() - 0.5);
    if left > right {
        return false;
    }
    let [first, last] = [left, right].map(|x| point_on(curve, (x - from.x) / (to.x - from.x).max(1e-3)).y);
    first.min(last) < card.bottom() + CLEARANCE && first.max(last) > card.top() - CLEARANCE
}

pub struct Router {
    cards: Room,
    /// For the top or the bottom of a card, the starts of the wires that pass along it. Those of one start share a track.
    tracks: FxHashMap<[u32; 2], Vec<Pos2>>,
    effort: usize,
}

/// A point that a route may pass, and the edge of a card that it lies along.
type Waypoint = (Pos2, Option<[u32; 2]>);

impl Router {
    pub fn new(cards: impl IntoIterator<Item = Rect>) -> Self {
        Self { cards: cards.into_iter().collect(), tracks: FxHashMap::default(), effort: 0 }
    }

    pub fn is_clear(&self, route: &[Pos2]) -> bool {
        route.array_windows().all(|&curve @ [from, to]| {
            let area = Rect::from_two_pos(from, to).expand(CLEARANCE);
            from.x <= to.x && !self.cards.touching(area).any(|card| meets(curve, card))
        })
    }

    /// Round the cards that are in the way.
    pub fn detour(&mut self, start: Pos2, end: Pos2) -> Option<Vec<Pos2>> {
        if start.x >= end.x || self.effort > EFFORT {
            return None;
        }
        let path = REACHES.into_iter().find_map(|reach| self.search(start, end, reach))?;
        for edge in path.iter().filter_map(|(_, edge)| *edge) {
            let starts = self.tracks.entry(edge).or_default();
            if !starts.contains(&start) {
                starts.push(start);
            }
        }
        Some(path.into_iter().map(|(point, _)| point).collect())
    }

    fn search(&mut self, start: Pos2, end: Pos2, reach: f32) -> Option<Vec<Waypoint>> {
        let window = Rect::from_two_pos(start, end).expand2(vec2(0.0, reach));
        let mut obstacles = Vec::from_iter(self.cards.touching(window.expand2(vec2(-1.0, CLEARANCE))));
        self.effort += obstacles.len();
        obstacles.sort_by(|a, b| a.left().total_cmp(&b.left()).then(a.top().total_cmp(&b.top())));
        obstacles.dedup();
        if obstacles.len() > MOST_OBSTACLES {
            return None;
        }
        let mut points = Vec::from_iter(obstacles.iter().flat_map(|&card| self.waypoints(card, start, end)));
        points.retain(|(point, _)| window.shrink2(vec2(1.0, 0.0)).contains(*point));
        points.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        points.insert(0, (start, None));
        points.push((end, None));
        self.effort += points.len() * points.len();
        shortest_path(&points, &obstacles)
    }

    fn waypoints(&self, card: Rect, start: Pos2, end: Pos2) -> [Waypoint; 6] {
        let corners = |y: f32, outward: f32| {
            let edge = [card.left().to_bits(), y.to_bits()];
            let others =
                self.tracks.get(&edge).map_or(0, |starts| starts.iter().take_while(|own| **own != start).count());
            let y = y + outward * (FIRST_TRACK + TRACK * others as f32);
            [card.left(), card.right()].map(|x| (pos2(x, y), Some(edge)))
        };
        let [top_left, top_right] = corners(card.top(), -1.0);
        let [bottom_left, bottom_right] = corners(card.bottom(), 1.0);
        [
            top_left,
            top_right,
            bottom_left,
            bottom_right,
            (pos2(card.right(), start.y), None),
            (pos2(card.left(), end.y), None),
        ]
    }
}

/// From the first point to the last. They are in order from the left, so one pass does it.
fn shortest_path(points: &[Waypoint], obstacles: &[Rect]) -> Option<Vec<Waypoint>> {
    /// A bend costs as much as this length, and so does a slope of 4.
    const BEND: f32 = 24.0;
    let mut best = vec![(f32::INFINITY, 0); points.len()];
    best[0].0 = 0.0;
    for to in 1..points.len() {
        for from in 0..to {
            let curve = [points[from].0, points[to].0];
            let way = (curve[1] - curve[0]).abs();
            let bend = if way.y == 0.0 { 0.01 } else { BEND * (1.0 + way.y / way.x / 4.0) };
            let cost = best[from].0 + way.length() + bend;
            if cost < best[to].0 && !obstacles.iter().any(|&card| meets(curve, card)) {
                best[to] = (cost, from);
            }
        }
    }
    let last = points.len() - 1;
    if best[last].0 == f32::INFINITY {
        return None;
    }
    let backward = std::iter::successors(Some(last), |&index| (index > 0).then_some(best[index].1));
    Some(Vec::from_iter(backward).into_iter().rev().map(|index| points[index]).collect())
}
