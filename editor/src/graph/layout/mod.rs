//! Automatic layout: Sugiyama's layered method, with ports. It knows boxes and edges, and no document.
//!
//! Guarantee, for boxes that have no place of their own: every edge between two of them runs left to right and through
//! none of them, no box lies over another, and the bounds of unrelated chains are apart.

mod columns;
mod frames;
mod heights;
mod layered;
mod order;
mod packing;
pub mod room;

pub use frames::{Frame, lay_out_frames};

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use petgraph::unionfind::UnionFind;
use room::Room;

/// Between boxes in a column.
pub const GAP: f32 = 20.0;
/// Between columns, at the least.
pub const COLUMN_GAP: f32 = 56.0;
/// Between unrelated chains.
const CHAIN_GAP: f32 = 44.0;
/// Width over height of the area that chains are packed into.
const ASPECT: f32 = 2.3;

/// From the right side of one box to the left side of another.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub ends: [usize; 2],
    /// How far below the top of each of those boxes.
    pub heights: [f32; 2],
    /// How much it matters that it is short and straight.
    pub weight: f32,
}

#[derive(Default)]
pub struct Layout {
    pub rects: Vec<Rect>,
    /// For each edge that was laid out, the points that it passes from end to end, level at each.
    pub routes: Vec<Option<Vec<Pos2>>>,
}

/// Boxes that edges connect, laid out by themselves.
struct Chain {
    boxes: Vec<usize>,
    edges: Vec<usize>,
    layout: Layout,
    bounds: Rect,
}

/// Leaves each box that has a `fixed` position there, or just below if that is taken, and finds room for the others.
pub fn lay_out(sizes: &[Vec2], edges: &[Edge], fixed: &[Option<Pos2>], frames: &[Rect]) -> Layout {
    let mut layout = Layout { rects: vec![Rect::NOTHING; sizes.len()], routes: vec![None; edges.len()] };
    let mut room = Room::default();
    let mut placed = Vec::from_iter((0..sizes.len()).filter_map(|index| Some((index, fixed[index]?))));
    placed.sort_by(|(_, a), (_, b)| a.y.total_cmp(&b.y));
    for (index, position) in placed {
        layout.rects[index] = room.below(Rect::from_min_size(position.round(), sizes[index]), 4.0);
        room.take(layout.rects[index]);
    }

    let chains = chains(sizes, edges, |index| fixed[index].is_none());
    let anchors = anchors(&chains, edges, &layout.rects, fixed);
    let mut loose = Vec::new();
    for (chain, anchor) in chains.into_iter().zip(anchors) {
        let Some(shift) = anchor else {
            loose.push(chain);
            continue;
        };
        let found = room.near(chain.bounds.translate(shift), GAP);
        room.take(found);
        chain.put_into(&mut layout, found.min);
    }
    let rest = frames.iter().copied().chain(room.bounds()).reduce(Rect::union);
    pack(&mut layout, loose, rest.map_or(Pos2::ZERO, |rest| rest.left_bottom() + vec2(0.0, CHAIN_GAP)), ASPECT);
    layout
}

/// For boxes of which none has a place.
fn lay_out_freely(sizes: &[Vec2], edges: &[Edge], aspect: f32) -> Layout {
    let mut layout = Layout { rects: vec![Rect::NOTHING; sizes.len()], routes: vec![None; edges.len()] };
    pack(&mut layout, chains(sizes, edges, |_| true), Pos2::ZERO, aspect);
    layout
}

fn chains(sizes: &[Vec2], edges: &[Edge], is_free: impl Fn(usize) -> bool) -> Vec<Chain> {
    let free_edges = Vec::from_iter((0..edges.len()).filter(|&edge| edges[edge].ends.into_iter().all(&is_free)));
    let mut sets = UnionFind::<usize>::new(sizes.len());
    for &edge in &free_edges {
        sets.union(edges[edge].ends[0], edges[edge].ends[1]);
    }
    let mut chains = Vec::<Chain>::new();
    let mut chain_of_set = vec![None; sizes.len()];
    let mut local = vec![0; sizes.len()];
    for index in (0..sizes.len()).filter(|&index| is_free(index)) {
        let chain = *chain_of_set[sets.find_mut(index)].get_or_insert(chains.len());
        if chain == chains.len() {
            chains.push(Chain {
                boxes: Vec::new(),
                edges: Vec::new(),
                layout: Layout::default(),
                bounds: Rect::NOTHING,
            });
        }
        local[index] = chains[chain].boxes.len();
        chains[chain].boxes.push(index);
    }
    for edge in free_edges {
        if let Some(chain) = chain_of_set[sets.find_mut(edges[edge].ends[0])] {
            chains[chain].edges.push(edge);
        }
    }
    for chain in &mut chains {
        let own_sizes = Vec::from_iter(chain.boxes.iter().map(|&index| sizes[index]));
        let own_edge = |&edge: &usize| Edge { ends: edges[edge].ends.map(|end| local[end]), ..edges[edge] };
        chain.layout = layered::lay_out(&own_sizes, &Vec::from_iter(chain.edges.iter().map(own_edge)));
        chain.bounds = chain.layout.bounds();
    }
    chains
}

/// For each chain that has edges to fixed boxes, the shift that puts it beside them.
fn anchors(chains: &[Chain], edges: &[Edge], rects: &[Rect], fixed: &[Option<Pos2>]) -> Vec<Option<Vec2>> {
    let mut places = vec![None; rects.len()];
    for (index, chain) in chains.iter().enumerate() {
        for (&member, &rect) in chain.boxes.iter().zip(&chain.layout.rects) {
            places[member] = Some((index, rect));
        }
    }
    let mut before_readers = vec![None::<Vec2>; chains.len()];
    let mut after_sources = vec![None::<Vec2>; chains.len()];
    for &Edge { ends: [from, to], heights, .. } in edges {
        let start = |rect: Rect| pos2(rect.right() + COLUMN_GAP, rect.top() + heights[0]);
        let end = |rect: Rect| pos2(rect.left(), rect.top() + heights[1]);
        match (places[from], places[to]) {
            (Some((chain, own)), None) if fixed[to].is_some() => {
                let shift = end(rects[to]) - start(own);
                before_readers[chain] = before_readers[chain].filter(|other| other.x <= shift.x).or(Some(shift));
            }
            (None, Some((chain, own))) if fixed[from].is_some() => {
                let shift = start(rects[from]) - end(own);
                after_sources[chain] = after_sources[chain].filter(|other| other.x >= shift.x).or(Some(shift));
            }
            _ => {}
        }
    }
    after_sources.into_iter().zip(before_readers).map(|(after, before)| after.or(before)).collect()
}

fn pack(layout: &mut Layout, chains: Vec<Chain>, corner: Pos2, aspect: f32) {
    let sizes = Vec::from_iter(chains.iter().map(|chain| chain.bounds.size() + Vec2::splat(CHAIN_GAP)));
    for (chain, offset) in chains.into_iter().zip(packing::pack(&sizes, aspect)) {
        chain.put_into(layout, corner + offset);
    }
}

impl Chain {
    fn put_into(self, layout: &mut Layout, corner: Pos2) {
        let shift = (corner - self.bounds.min).round();
        for (index, rect) in self.boxes.into_iter().zip(self.layout.rects) {
            layout.rects[index] = rect.translate(shift);
        }
        for (edge, route) in self.edges.into_iter().zip(self.layout.routes) {
            layout.routes[edge] = route.map(|points| points.into_iter().map(|point| point + shift).collect());
        }
    }
}

impl Layout {
    fn bounds(&self) -> Rect {
        let passed = self.routes.iter().flatten().flatten().map(|&point| Rect::from_pos(point));
        self.rects.iter().copied().chain(passed).fold(Rect::NOTHING, Rect::union)
    }
}
