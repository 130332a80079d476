//! The order within each column, for few crossings: a depth-first start, which leaves a tree without any, then sweeps
//! by barycentre and swaps of neighbours. A port counts by its place on its box.

use super::layered::{Grid, LEFT, Link, RIGHT};

/// About how many cells all sweeps together may visit.
const EFFORT: usize = 160_000;
const MOST_SWEEPS: usize = 12;
/// Swapping two cells compares all their links in pairs.
const MOST_PAIRS: usize = 400;

pub fn sort_columns(grid: &mut Grid) {
    grid.columns = depth_first(grid);
    let mut places = vec![0.0; grid.cells.len()];
    for column in &grid.columns {
        note_places(column, &mut places);
    }
    let mut best = (crossings(grid, &places), grid.columns.clone());
    let sweeps = (EFFORT / grid.cells.len()).clamp(2, MOST_SWEEPS);
    for sweep in 0..sweeps {
        if best.0 == 0 {
            break;
        }
        sort_by_barycentre(grid, &mut places, if sweep % 2 == 0 { LEFT } else { RIGHT });
        if sweeps == MOST_SWEEPS {
            swap_neighbours(grid, &mut places);
        }
        let count = crossings(grid, &places);
        if count < best.0 {
            best = (count, grid.columns.clone());
        }
    }
    grid.columns = best.1;
}

fn depth_first(grid: &Grid) -> Vec<Vec<usize>> {
    let cells = &grid.cells;
    let mut columns = vec![Vec::new(); cells.iter().map(|cell| cell.column + 1).max().unwrap_or(0)];
    let mut is_seen = vec![false; cells.len()];
    let mut waiting = Vec::from_iter((0..cells.len()).rev().filter(|&cell| cells[cell].links[RIGHT].is_empty()));
    while let Some(cell) = waiting.pop() {
        if std::mem::replace(&mut is_seen[cell], true) {
            continue;
        }
        columns[cells[cell].column].push(cell);
        let mut sources = Vec::from_iter(&cells[cell].links[LEFT]);
        sources.sort_by(|a, b| b.own_height.total_cmp(&a.own_height));
        waiting.extend(sources.into_iter().map(|link| link.other));
    }
    columns
}

fn note_places(column: &[usize], places: &mut [f64]) {
    for (place, &cell) in column.iter().enumerate() {
        places[cell] = place as f64;
    }
}

/// The place of a port in its column: that of its cell, and a share for how far down on that it is.
fn port_place(grid: &Grid, places: &[f64], cell: usize, height: f32) -> f64 {
    places[cell] + f64::from((height + 1.0) / (grid.cells[cell].height + 2.0))
}

fn far_end(grid: &Grid, places: &[f64], link: &Link) -> f64 {
    port_place(grid, places, link.other, link.other_height)
}

/// Sorts each column by the one on that side. A cell without links there keeps its place.
fn sort_by_barycentre(grid: &mut Grid, places: &mut [f64], side: usize) {
    let count = grid.columns.len();
    for step in 1..count {
        let column = if side == LEFT { step } else { count - 1 - step };
        let mut linked = Vec::new();
        for &cell in &grid.columns[column] {
            let links = &grid.cells[cell].links[side];
            if !links.is_empty() {
                let sum: f64 = links.iter().map(|link| far_end(grid, places, link)).sum();
                linked.push((sum / links.len() as f64, cell));
            }
        }
        linked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let open = grid.columns[column].iter_mut().filter(|cell| !grid.cells[**cell].links[side].is_empty());
        for (place, (_, cell)) in open.zip(linked) {
            *place = cell;
        }
        note_places(&grid.columns[column], places);
    }
}

fn swap_neighbours(grid: &mut Grid, places: &mut [f64]) {
    const PASSES: usize = 4;
    for _ in 0..PASSES {
        let mut has_swapped = false;
        for column in 0..grid.columns.len() {
            for lower in 1..grid.columns[column].len() {
                let pair = [grid.columns[column][lower - 1], grid.columns[column][lower]];
                if gain_of_swapping(grid, places, pair) > 0 {
                    grid.columns[column].swap(lower - 1, lower);
                    places.swap(pair[0], pair[1]);
                    has_swapped = true;
                }
            }
        }
        if !has_swapped {
            break;
        }
    }
}

/// How many crossings fewer there would be.
fn gain_of_swapping(grid: &Grid, places: &[f64], pair: [usize; 2]) -> i32 {
    let mut gain = 0;
    for side in [LEFT, RIGHT] {
        let [upper, lower] = pair.map(|cell| &grid.cells[cell].links[side]);
        if upper.len() * lower.len() > MOST_PAIRS {
            return 0;
        }
        for above in upper {
            for below in lower {
                gain += far_end(grid, places, above).total_cmp(&far_end(grid, places, below)) as i32;
            }
        }
    }
    gain
}

fn crossings(grid: &Grid, places: &[f64]) -> usize {
    let mut count = 0;
    let mut ends = Vec::new();
    for column in &grid.columns {
        ends.clear();
        for &cell in column {
            let both = |link: &Link| (port_place(grid, places, cell, link.own_height), far_end(grid, places, link));
            ends.extend(grid.cells[cell].links[RIGHT].iter().map(both));
        }
        ends.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        count += inversions(ends.iter().map(|&(_, right)| right));
    }
    count
}

/// By insertion, which is quick for what is nearly in order.
fn inversions(numbers: impl Iterator<Item = f64>) -> usize {
    let mut sorted = Vec::new();
    let mut count = 0;
    for number in numbers {
        let place = sorted.partition_point(|&earlier| earlier <= number);
        count += sorted.len() - place;
        sorted.insert(place, number);
    }
    count
}
