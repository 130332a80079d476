//! Choosing points of an image as often as they weigh: first a row, and then a place in it.

use glam::Vec2;

pub struct Distribution {
    width: usize,
    /// In each row, the sum up to and including each cell.
    cells: Vec<f32>,
    /// The same of the rows.
    rows: Vec<f32>,
}

impl Distribution {
    /// From the cells' weights, row after row. `None` if all are zero.
    pub fn new(mut weights: Vec<f32>, width: usize) -> Option<Self> {
        let mut rows = Vec::from_iter(weights.chunks_exact_mut(width).map(accumulate));
        (accumulate(&mut rows) > 0.0).then_some(Self { width, cells: weights, rows })
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.cells[row * self.width..][..self.width]
    }

    /// The point, from 0 to 1 both ways, that two numbers from 0 to 1 choose.
    pub fn choose(&self, choice: Vec2) -> Vec2 {
        let (row, down) = choose_in(&self.rows, choice.y);
        Vec2::new(choose_in(self.row(row), choice.x).1, down)
    }

    /// How likely a point is, for its area.
    pub fn density(&self, point: Vec2) -> f32 {
        let (row, of_row) = density_in(&self.rows, point.y);
        if of_row > 0.0 { of_row * density_in(self.row(row), point.x).1 } else { 0.0 }
    }
}

/// Turns weights into their running sums, and gives the last.
fn accumulate(weights: &mut [f32]) -> f32 {
    let mut sum = 0.0;
    for weight in weights {
        sum += *weight;
        *weight = sum;
    }
    sum
}

fn before(sums: &[f32], cell: usize) -> f32 {
    if cell == 0 { 0.0 } else { sums[cell - 1] }
}

/// A cell, and a place from 0 to 1 along all cells that lies well within it.
fn choose_in(sums: &[f32], choice: f32) -> (usize, f32) {
    let total = sums[sums.len() - 1];
    let wanted = (choice * total).min(total.next_down());
    let cell = sums.partition_point(|&sum| sum <= wanted).min(sums.len() - 1);
    let within = (wanted - before(sums, cell)) / (sums[cell] - before(sums, cell));
    (cell, (cell as f32 + within.clamp(1e-3, 0.999)) / sums.len() as f32)
}

fn density_in(sums: &[f32], place: f32) -> (usize, f32) {
    let cell = ((place * sums.len() as f32) as usize).min(sums.len() - 1);
    (cell, (sums[cell] - before(sums, cell)) / sums[sums.len() - 1] * sums.len() as f32)
}
