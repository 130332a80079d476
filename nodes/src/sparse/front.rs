//! The dense part of a multifrontal factorisation: a symmetric matrix whose first unknowns are eliminated.
//!
//! Its lower triangle is kept in bands of twelve rows, column by column, so that the products run over whole vectors.
//! Public indices count unknowns, which are three rows each.

use glam::{DMat3, DVec3};
use multiversion::multiversion;

const BAND: usize = 12;
/// A pivot is at least this share of what its diagonal began with. Less is rounding.
const LEAST_PIVOT: f64 = 1e-14;

type Strip = [f64; BAND];

pub struct Front {
    /// The rows to eliminate, and all rows.
    pivots: usize,
    size: usize,
    strips: Vec<Strip>,
    right_side: Vec<f64>,
}

/// The eliminated columns of L, band by band, and the right side once it has been through L and D.
pub struct Columns {
    strips: Vec<Strip>,
    right_side: Vec<f64>,
}

/// Where a band begins. Each reaches as far as its last row.
fn start_of(band: usize) -> usize {
    BAND * band * (band + 1) / 2
}

impl Front {
    pub fn new(own: usize, border: usize) -> Self {
        let size = 3 * (own + border);
        let bands = size.div_ceil(BAND);
        Self { pivots: 3 * own, size, strips: vec![[0.0; BAND]; start_of(bands)], right_side: vec![0.0; BAND * bands] }
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, column: usize, block: &DMat3) {
        let strips = &mut self.strips[start_of(row / 4) + 3 * column..][..3];
        for (strip, added) in strips.iter_mut().zip(block.to_cols_array_2d()) {
            for (own, added) in strip[3 * (row % 4)..][..3].iter_mut().zip(added) {
                *own += added;
            }
        }
    }

    #[inline(always)]
    pub fn add_right(&mut self, row: usize, vector: DVec3) {
        let own = &mut self.right_side[3 * row..][..3];
        (DVec3::from_slice(own) + vector).write_to_slice(own);
    }

    /// Adds what is left of a child after its elimination. `places` has where each of its border's rows goes.
    pub fn take_over(&mut self, child: &Self, places: &[usize]) {
        let first = child.pivots / 3;
        for (count, (from, &row)) in (first..).zip(places).enumerate() {
            self.add_right(row, DVec3::from_slice(&child.right_side[3 * from..]));
            let (blocks, _) = child.strips[start_of(from / 4) + 3 * first..].as_chunks::<3>();
            for (strips, &column) in blocks.iter().zip(&places[..=count]) {
                let part = |at: usize| DVec3::from_slice(&strips[at][3 * (from % 4)..]);
                self.add(row, column, &DMat3::from_cols(part(0), part(1), part(2)));
            }
        }
    }

    /// `sign` is that of all its pivots.
    pub fn eliminate(&mut self, sign: f64) -> Columns {
        let diagonal = factorise(&mut self.strips, self.pivots, self.size, sign);
        let mut strips = Vec::with_capacity(self.pivots * self.size.div_ceil(BAND));
        for band in 0..self.size.div_ceil(BAND) {
            let first = band * BAND;
            let own = &self.strips[start_of(band)..][..self.pivots.min(first + BAND)];
            for (column, strip) in own.iter().enumerate() {
                let known = self.right_side[column];
                for (side, factor) in self.right_side[first..][..BAND].iter_mut().zip(strip) {
                    *side -= factor * known;
                }
            }
            strips.extend_from_slice(own);
        }
        Columns { strips, right_side: self.right_side.iter().zip(diagonal).map(|(side, pivot)| side / pivot).collect() }
    }
}

/// Left-looking, three columns at a time. Returns D, and leaves L with zeros on and above its diagonal.
#[multiversion(targets("x86_64+avx2"))]
fn factorise(strips: &mut [Strip], pivots: usize, size: usize, sign: f64) -> Vec<f64> {
    let bands = size.div_ceil(BAND);
    let mut diagonal = Vec::<f64>::with_capacity(pivots);
    let mut scaled_rows = Vec::with_capacity(pivots);
    for column in (0..size).step_by(3) {
        let first_band = column / BAND;
        let lane = column % BAND;
        let own = &strips[start_of(first_band)..];
        let before = [own[column][lane], own[column + 1][lane + 1], own[column + 2][lane + 2]];
        scaled_rows.clear();
        for (strip, &pivot) in own.iter().zip(&diagonal) {
            scaled_rows.push((DVec3::from_slice(&strip[lane..]) * pivot).to_array());
        }
        for band in first_band..bands {
            let (done, rest) = strips[start_of(band)..].split_at_mut(column);
            subtract_products(&mut rest[..3], done, &scaled_rows);
        }
        if column < pivots {
            for (at, before) in before.into_iter().enumerate() {
                let found = sign * strips[start_of(first_band) + column + at][lane + at];
                let pivot = sign * found.max(LEAST_PIVOT * before.abs()).max(f64::MIN_POSITIVE);
                divide_column(strips, column + at, bands, pivot);
                diagonal.push(pivot);
            }
        }
    }
    diagonal
}

#[inline(always)]
fn subtract_products(targets: &mut [Strip], done: &[Strip], scaled_rows: &[[f64; 3]]) {
    let mut sums = [targets[0], targets[1], targets[2]];
    for (strip, scales) in done.iter().zip(scaled_rows) {
        for column in 0..3 {
            for lane in 0..BAND {
                sums[column][lane] -= strip[lane] * scales[column];
            }
        }
    }
    targets.copy_from_slice(&sums);
}

/// Makes a column of L, and takes it out of the later columns of its unknown.
#[inline(always)]
fn divide_column(strips: &mut [Strip], column: usize, bands: usize, pivot: f64) {
    let lane = column % BAND;
    let top = &mut strips[start_of(column / BAND) + column];
    top[..=lane].fill(0.0);
    let top = *top;
    let inverse = pivot.recip();
    for band in column / BAND..bands {
        let at = start_of(band) + column;
        let mut divided = strips[at];
        for number in &mut divided {
            *number *= inverse;
        }
        strips[at] = divided;
        for later in 1..3 - column % 3 {
            for (number, factor) in strips[at + later].iter_mut().zip(divided) {
                *number -= factor * top[lane + later];
            }
        }
    }
}

impl Columns {
    /// The solution for all rows of its front, from that for its border.
    pub fn substitute(&self, border: &[DVec3]) -> Vec<DVec3> {
        let pivots = self.right_side.len();
        let mut known = [&self.right_side, bytemuck::cast_slice(border)].concat();
        known.resize(known.len().next_multiple_of(BAND), 0.0);
        let mut strips = &self.strips[..];
        for first in (0..known.len()).step_by(BAND).rev() {
            let (earlier, own) = strips.split_at(strips.len() - pivots.min(first + BAND));
            for (column, strip) in own.iter().enumerate().rev() {
                let rows = &known[first..][..BAND];
                let sum = |from: usize| (from..BAND).step_by(4).map(|at| strip[at] * rows[at]).sum::<f64>();
                known[column] -= (sum(0) + sum(1)) + (sum(2) + sum(3));
            }
            strips = earlier;
        }
        bytemuck::cast_slice(&known).to_vec()
    }
}
