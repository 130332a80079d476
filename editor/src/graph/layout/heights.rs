//! How high each cell stands, so that edges are level.
//!
//! Column by column, each cell asks for the height that levels its links, and isotonic regression (pooling adjacent
//! violators) gives the nearest heights that keep the order and the gaps. Later sweeps ask for the median of the links
//! instead of their mean, which makes some edges exactly straight rather than all nearly so.

use super::GAP;
use super::layered::{Cell, Grid, LEFT, Link, RIGHT};

const LANE_GAP: f32 = 11.0;
const BESIDE_LANE: f32 = 15.0;
const SWEEPS: usize = 14;
/// About how many cells all sweeps together may visit.
const EFFORT: usize = 300_000;

/// The top of each cell.
pub fn place(grid: &Grid) -> Vec<f32> {
    let mut tops = vec![0.0; grid.cells.len()];
    let count = grid.columns.len();
    let sweeps = (EFFORT / grid.cells.len()).clamp(4, SWEEPS);
    for sweep in 0..sweeps {
        // The first sweep has only the readers to go by.
        let sides: &[usize] = if sweep == 0 { &[RIGHT] } else { &[LEFT, RIGHT] };
        let straightens = sweep >= sweeps / 2;
        for step in 0..count {
            let column = if sweep % 2 == 0 { count - 1 - step } else { step };
            settle(grid, &grid.columns[column], &mut tops, sides, straightens);
        }
    }
    tops.into_iter().map(|top| top.round() as f32).collect()
}

/// Neighbouring cells that press against each other, and so move as one.
struct Pool {
    count: usize,
    weight: f64,
    /// Where the column would begin, if all its cells were as close together as these.
    start: f64,
}

fn settle(grid: &Grid, column: &[usize], tops: &mut [f64], sides: &[usize], straightens: bool) {
    let mut offsets = vec![0.0; column.len()];
    for index in 1..column.len() {
        let [upper, lower] = [column[index - 1], column[index]].map(|cell| &grid.cells[cell]);
        offsets[index] = offsets[index - 1] + f64::from(upper.height + gap_between(upper, lower));
    }
    let mut pools = Vec::<Pool>::new();
    for (&cell, offset) in column.iter().zip(&offsets) {
        let links = sides.iter().flat_map(|&side| &grid.cells[cell].links[side]);
        let (top, weight) = wish(links, tops, straightens).unwrap_or((tops[cell], 1e-6));
        let mut pool = Pool { count: 1, weight, start: top - offset };
        while let Some(upper) = pools.pop_if(|upper| upper.start > pool.start) {
            let weight = upper.weight + pool.weight;
            let start = (upper.start * upper.weight + pool.start * pool.weight) / weight;
            pool = Pool { count: upper.count + pool.count, weight, start };
        }
        pools.push(pool);
    }
    let starts = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.start.round(), pool.count));
    for ((&cell, offset), start) in column.iter().zip(offsets).zip(starts) {
        tops[cell] = start + offset;
    }
}

/// The top that suits a cell's links best, and how much that matters: their weighted mean, or else their median.
fn wish<'a>(links: impl Iterator<Item = &'a Link> + Clone, tops: &[f64], straightens: bool) -> Option<(f64, f64)> {
    let level = |link: &Link| tops[link.other] + f64::from(link.other_height - link.own_height);
    let total: f64 = links.clone().map(|link| f64::from(link.weight)).sum();
    if total == 0.0 {
        return None;
    }
    let mean = links.clone().map(|link| level(link) * f64::from(link.weight)).sum::<f64>() / total;
    if !straightens {
        return Some((mean, total));
    }
    let mut levels: smallvec::SmallVec<[_; 8]> = links.map(|link| (level(link), f64::from(link.weight))).collect();
    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut above = 0.0;
    let (median, _) = levels.into_iter().find(|(_, weight)| {
        above += weight;
        above >= total / 2.0
    })?;
    Some((median, total))
}

fn gap_between(upper: &Cell, lower: &Cell) -> f32 {
    match (upper.is_lane, lower.is_lane) {
        (true, true) => LANE_GAP,
        (false, false) => GAP,
        _ => BESIDE_LANE,
    }
}
