//! One chain in columns. An edge that spans several gets a lane in each, which is ordered and placed as a box is.
//!
//! Edges are level within a column and bend only between two, so they touch no box. Those that leave one port share
//! their lanes, and no others do.

use super::{COLUMN_GAP, Edge, Layout, columns, heights, order};
use egui::{Pos2, Rect, Vec2, pos2};
use rustc_hash::FxHashMap;

/// Beyond this many lanes for each box, the longest edges get none, and so no route.
const LANES_PER_BOX: usize = 60;

/// A box or a lane.
pub struct Cell {
    pub column: usize,
    pub height: f32,
    pub is_lane: bool,
    /// To the columns left and right of it.
    pub links: [Vec<Link>; 2],
}

#[derive(Clone, Copy)]
pub struct Link {
    pub other: usize,
    pub own_height: f32,
    pub other_height: f32,
    pub weight: f32,
}

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// The boxes are the first cells.
pub struct Grid {
    pub cells: Vec<Cell>,
    /// Each from the top.
    pub columns: Vec<Vec<usize>>,
}

impl Grid {
    fn link(&mut self, Edge { ends: [from, to], heights: [start, end], weight }: Edge) {
        self.cells[from].links[RIGHT].push(Link { other: to, own_height: start, other_height: end, weight });
        self.cells[to].links[LEFT].push(Link { other: from, own_height: end, other_height: start, weight });
    }

    /// Links the ends of an edge through lanes, and returns how many of its port's `lanes` it takes.
    fn thread(&mut self, edge: Edge, lanes: &mut Vec<usize>) -> usize {
        let [from, to] = edge.ends;
        let first = self.cells[from].column + 1;
        let needed = self.cells[to].column - first;
        let after = |lane: Option<&usize>| lane.map_or((from, edge.heights[0]), |&lane| (lane, 0.0));
        while lanes.len() < needed {
            let (last, height) = after(lanes.last());
            let lane = self.cells.len();
            self.cells.push(Cell {
                column: first + lanes.len(),
                height: 0.0,
                is_lane: true,
                links: Default::default(),
            });
            // A long edge is easier to follow when it is straight.
            let weight = if lanes.is_empty() { edge.weight } else { 3.0 * edge.weight };
            self.link(Edge { ends: [last, lane], heights: [height, 0.0], weight });
            lanes.push(lane);
        }
        let (last, height) = after(lanes[..needed].last());
        self.link(Edge { ends: [last, to], heights: [height, edge.heights[1]], ..edge });
        needed
    }
}

pub fn lay_out(sizes: &[Vec2], edges: &[Edge]) -> Layout {
    if let [only] = sizes {
        return Layout { rects: vec![Rect::from_min_size(Pos2::ZERO, *only)], routes: vec![None; edges.len()] };
    }
    let column_of = columns::assign(sizes.len(), edges);
    let cell = |(size, &column): (&Vec2, _)| Cell { column, height: size.y, is_lane: false, links: Default::default() };
    let mut grid = Grid { cells: sizes.iter().zip(&column_of).map(cell).collect(), columns: Vec::new() };

    let span = |edge: usize| column_of[edges[edge].ends[1]].saturating_sub(column_of[edges[edge].ends[0]]);
    let port = |edge: usize| (edges[edge].ends[0], edges[edge].heights[0].to_bits());
    let mut shortest_first = Vec::from_iter((0..edges.len()).filter(|&edge| span(edge) > 0));
    shortest_first.sort_by_key(|&edge| span(edge));
    let mut lanes = FxHashMap::<_, Vec<usize>>::default();
    let mut lanes_taken = vec![None; edges.len()];
    for edge in shortest_first {
        if span(edge) == 1 || grid.cells.len() < LANES_PER_BOX * sizes.len() {
            lanes_taken[edge] = Some(grid.thread(edges[edge], lanes.entry(port(edge)).or_default()));
        }
    }

    order::sort_columns(&mut grid);
    let tops = heights::place(&grid);
    let sides = sides_of_columns(&grid, sizes, &tops);
    let rects = Vec::from_iter(sizes.iter().enumerate().map(|(index, &size)| {
        // What gives more than it takes stands toward its readers.
        let [left, right] = sides[column_of[index]];
        let x = if grid.cells[index].links[LEFT].is_empty() { right - size.x } else { left };
        Rect::from_min_size(pos2(x, tops[index]), size)
    }));
    let route = |edge: usize| {
        let Edge { ends: [from, to], heights, .. } = edges[edge];
        let start = rects[from].right_top() + Vec2::Y * heights[0];
        let end = rects[to].left_top() + Vec2::Y * heights[1];
        let mut points = vec![start, pos2(sides[column_of[from]][RIGHT], start.y)];
        for &lane in &lanes.get(&port(edge))?[..lanes_taken[edge]?] {
            for x in sides[grid.cells[lane].column] {
                extend(&mut points, pos2(x, tops[lane]));
            }
        }
        extend(&mut points, end);
        points.dedup();
        Some(points)
    };
    Layout { routes: (0..edges.len()).map(route).collect(), rects }
}

/// A level stretch needs no point within it.
fn extend(points: &mut Vec<Pos2>, next: Pos2) {
    if matches!(points[..], [.., before, last] if before.y == next.y && last.y == next.y) {
        points.pop();
    }
    points.push(next);
}

/// The left and the right of each. Steep edges get a wider gap, or they would run together.
fn sides_of_columns(grid: &Grid, sizes: &[Vec2], tops: &[f32]) -> Vec<[f32; 2]> {
    const MOST_ADDED: f32 = 150.0;
    let mut left = 0.0;
    let mut sides = Vec::new();
    for column in &grid.columns {
        let width = column.iter().filter_map(|&cell| sizes.get(cell)).fold(0.0, |width: f32, size| width.max(size.x));
        sides.push([left, left + width]);
        let mut climb = 0.0;
        for &cell in column {
            let rise = |link: &Link| (tops[link.other] + link.other_height - tops[cell] - link.own_height).abs();
            climb += grid.cells[cell].links[RIGHT].iter().map(rise).sum::<f32>();
        }
        left += width + COLUMN_GAP + (climb / 24.0).min(MOST_ADDED).round();
    }
    sides
}
