//! All pairs of points that lie within a distance of each other, by a grid of cells that wide.
//!
//! A cell's bucket is a linear function of its coordinates, so its neighbours' buckets lie at fixed steps from it, and
//! three in a row along X are one run. With the points sorted by bucket, the search reads memory in order.

use super::wide::Wide;
use glam::{Vec3, Vec4};
use nestwire_graph::parallel::{BATCH, filled, for_each, map_batches};
use nestwire_graph::trig::ROUNDER;
use std::ops::Range;

/// Fewer points than this are not worth sorting.
const FEW: usize = 64;
/// With more than this many to a bucket, as the average point finds it, the pairs would be too many.
const CROWDED: u64 = 12;
/// The steps from row to row and from layer to layer, as shares of all buckets. They are the powers of the plastic
/// number, whose multiples fall most evenly.
const STEPS: [f64; 2] = [0.754_877_666_246_693, 0.569_840_290_998_053];

/// The points in the order of their buckets.
struct Grid {
    /// One more than there are buckets.
    starts: Vec<u32>,
    buckets: Vec<u32>,
    /// These two have room behind them, for reading four at a time.
    numbers: Vec<u32>,
    axes: [Vec<f32>; 3],
}

/// In batches. Each pair has its higher number first, and may be there twice.
///
/// `None` if the points are few or crowded, or the distance is zero.
pub fn near_pairs(positions: &[Vec3], distance: f32) -> Option<Vec<Vec<(u32, u32)>>> {
    if positions.len() < FEW || distance <= 0.0 {
        return None;
    }
    let count = (2 * positions.len()).next_power_of_two();
    let mask = count as u32 - 1;
    let [row, layer] = STEPS.map(|share| (share * count as f64) as u32 | 1);
    // A distance in single precision may be a little short.
    let scale = (1.0 - 1e-6) / f64::from(distance);
    let bucket_of = |point: usize| {
        let [x, y, z] = positions[point].to_array().map(|own| (f64::from(own) * scale + ROUNDER).to_bits() as u32);
        x.wrapping_add(y.wrapping_mul(row)).wrapping_add(z.wrapping_mul(layer)) & mask
    };
    let grid = Grid::new(positions, &filled(positions.len(), bucket_of), count)?;
    let reach = Vec4::splat(squared_reach(distance));
    // Half of the neighbours are enough, since the others find this one.
    let steps = [row, layer.wrapping_sub(row), layer, layer.wrapping_add(row)];
    let of_batch = |points: Range<usize>| {
        let mut search = Search::new(&grid, reach);
        let starts = &grid.starts[..];
        for (own, &bucket) in points.clone().zip(&grid.buckets[points]) {
            search.move_to(own);
            search.run(own as u32 + 1, starts[(bucket + 2).min(mask + 1) as usize]);
            if bucket == mask {
                search.run(0, starts[1]);
            }
            for step in steps {
                let first = bucket.wrapping_add(step).wrapping_sub(1) & mask;
                search.run(starts[first as usize], starts[(first + 3).min(mask + 1) as usize]);
                if first + 2 > mask {
                    search.run(0, starts[(first + 2 - mask) as usize]);
                }
            }
        }
        pairs_among(&search.finds[..search.count], &grid.numbers)
    };
    Some(map_batches(positions.len(), of_batch))
}

/// The greatest square whose root is within the distance.
fn squared_reach(distance: f32) -> f32 {
    let square = distance * distance;
    let near = [square.next_up().next_up(), square.next_up(), square, square.next_down()];
    near.into_iter().find(|square| square.sqrt() <= distance).unwrap_or(0.0)
}

impl Grid {
    fn new(positions: &[Vec3], buckets: &[u32], count: usize) -> Option<Self> {
        // Each starts out one place late, and is in its own once its bucket is filled.
        let mut starts = vec![0_u32; count + 2];
        let mut companions = 0;
        for &bucket in buckets {
            companions += u64::from(starts[bucket as usize + 2]);
            starts[bucket as usize + 2] += 1;
        }
        if 2 * companions > CROWDED * positions.len() as u64 {
            return None;
        }
        let mut sum = 0;
        for start in &mut starts {
            sum += *start;
            *start = sum;
        }
        let mut numbers = vec![0; positions.len() + 4];
        for (&bucket, point) in buckets.iter().zip(0..) {
            let next = &mut starts[bucket as usize + 1];
            numbers[*next as usize] = point;
            *next += 1;
        }
        let mut axes = [(); 3].map(|()| vec![f32::NAN; numbers.len()]);
        let mut sorted = vec![0; positions.len()];
        let [xs, ys, zs] = axes.each_mut().map(|axis| axis.chunks_mut(BATCH));
        let batches = sorted.chunks_mut(BATCH).zip(numbers.chunks(BATCH)).zip(xs.zip(ys).zip(zs));
        for_each(batches, |((sorted, numbers), ((xs, ys), zs))| {
            for (at, (bucket, &point)) in sorted.iter_mut().zip(numbers).enumerate() {
                *bucket = buckets[point as usize];
                [xs[at], ys[at], zs[at]] = positions[point as usize].to_array();
            }
        });
        Some(Self { starts, buckets: sorted, numbers, axes })
    }
}

/// Up to four points in a row that are near another, with a bit for each.
#[derive(Clone, Copy, Default)]
struct Find {
    own: u32,
    first: u32,
    lanes: u32,
}

/// Whether a point is near is as good as random, so nothing here branches on that: a result is always written, and
/// then counted or not.
struct Search<'a> {
    axes: [&'a [f32]; 3],
    reach: Vec4,
    own: u32,
    place: Wide,
    finds: Vec<Find>,
    count: usize,
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(grid: &'a Grid, reach: Vec4) -> Self {
        // With one length, they need one check of bounds.
        let axis = |axis: usize| &grid.axes[axis][..grid.numbers.len()];
        Self { axes: [axis(0), axis(1), axis(2)], reach, own: 0, place: Wide::default(), finds: Vec::new(), count: 0 }
    }

    #[inline(always)]
    fn move_to(&mut self, own: usize) {
        let [x, y, z] = self.axes;
        self.own = own as u32;
        self.place = Wide::splat(Vec3::new(x[own], y[own], z[own]));
    }

    /// Looks at a run of points four at a time, and so at a few past its end, which does no harm.
    #[inline(always)]
    fn run(&mut self, mut first: u32, end: u32) {
        loop {
            let four = |axis: usize| Vec4::from_slice(&self.axes[axis][first as usize..first as usize + 4]);
            let lanes = (Wide([four(0), four(1), four(2)]) - self.place).length_squared().cmple(self.reach).bitmask();
            if self.count >= self.finds.len() {
                self.finds = with_more_room(std::mem::take(&mut self.finds));
            }
            self.finds[self.count] = Find { own: self.own, first, lanes };
            self.count += usize::from(lanes != 0);
            first += 4;
            if first >= end {
                return;
            }
        }
    }
}

#[cold]
fn with_more_room(mut finds: Vec<Find>) -> Vec<Find> {
    finds.resize(2 * finds.len() + BATCH, Find::default());
    finds
}

fn pairs_among(finds: &[Find], numbers: &[u32]) -> Vec<(u32, u32)> {
    let mut pairs = vec![(0, 0); 4 * finds.len()];
    let mut count = 0;
    for &Find { own, first, lanes } in finds {
        let own = numbers[own as usize];
        for (lane, &other) in numbers[first as usize..][..4].iter().enumerate() {
            pairs[count] = (own.max(other), own.min(other));
            count += lanes as usize >> lane & usize::from(own != other);
        }
    }
    pairs.truncate(count);
    // Its batch waits for all the others.
    pairs.shrink_to_fit();
    pairs
}
