//! A map while it is baked, and its padding: the charts grow until they meet.

use super::projection::Sample;
use crate::images::png;
use glam::Vec4;
use image::{DynamicImage, RgbaImage};
use nestwire_graph::{Image, Result};
use rayon::prelude::*;

pub struct Canvas {
    size: usize,
    values: Vec<Vec4>,
    is_set: Vec<bool>,
}

impl Canvas {
    pub fn new(size: usize) -> Self {
        Self { size, values: vec![Vec4::ZERO; size * size], is_set: vec![false; size * size] }
    }

    /// Gives each texel the mean of its samples' values.
    pub fn add(&mut self, samples: &[Sample], mut values: &[Vec4]) {
        for alike in samples.chunk_by(|a, b| a.texel == b.texel) {
            let own = values.split_off(..alike.len()).unwrap_or_default();
            self.values[alike[0].texel as usize] = own.iter().sum::<Vec4>() / own.len() as f32;
            self.is_set[alike[0].texel as usize] = true;
        }
    }

    /// The greatest red, green or blue.
    pub fn peak(&self) -> f32 {
        self.values.iter().map(|value| value.truncate().max_element()).fold(0.0, f32::max)
    }

    /// Visits a texel and the up to eight around it, each with its weight in a binomial blur.
    #[inline]
    fn visit_around(&self, texel: usize, mut visit: impl FnMut(usize, f32)) {
        let span = |at: usize| at.saturating_sub(1)..self.size.min(at + 2);
        let weight = |own: usize, middle: usize| if own == middle { 2.0 } else { 1.0 };
        let [own_row, own_column] = [texel / self.size, texel % self.size];
        for row in span(own_row) {
            for column in span(own_column) {
                visit(row * self.size + column, weight(row, own_row) * weight(column, own_column));
            }
        }
    }

    /// Of the texels around one that are set, if any is.
    fn mean_around(&self, texel: usize) -> Option<Vec4> {
        let mut sum = Vec4::ZERO;
        let mut total = 0.0;
        self.visit_around(texel, |near, weight| {
            if self.is_set[near] {
                sum += self.values[near] * weight;
                total += weight;
            }
        });
        (total > 0.0).then(|| sum / total)
    }

    /// Takes out the noise of few rays. Charts that have a texel between them do not mix.
    pub fn smooth(&mut self) {
        let smoothed = |texel: usize| self.mean_around(texel).unwrap_or_default();
        self.values = (0..self.values.len()).into_par_iter().map(smoothed).collect();
    }

    /// The texels beside a chart get the mean of their neighbours in it, and each that is left the value of about its nearest chart.
    pub fn padded(mut self) -> Self {
        let rim = |texel: usize| if self.is_set[texel] { None } else { Some((texel, self.mean_around(texel)?)) };
        let rim: Vec<_> = (0..self.values.len()).into_par_iter().filter_map(rim).collect();
        for (texel, value) in rim {
            self.values[texel] = value;
            self.is_set[texel] = true;
        }
        let mut distances = Vec::from_iter(self.is_set.iter().map(|&is_set| if is_set { 0 } else { u32::MAX / 2 }));
        self.sweep(&mut distances);
        self.values.reverse();
        distances.reverse();
        self.sweep(&mut distances);
        self.values.reverse();
        self
    }

    /// A pass of the chamfer distance transform, which hands each texel the value of a nearer neighbour before it.
    fn sweep(&mut self, distances: &mut [u32]) {
        const STEPS: [(usize, isize, u32); 4] = [(0, -1, 3), (1, -1, 4), (1, 0, 3), (1, 1, 4)];
        let size = self.size;
        for row in 0..size {
            for column in 0..size {
                let texel = row * size + column;
                if distances[texel] == 0 {
                    continue;
                }
                for (up, right, length) in STEPS {
                    let beside = column.wrapping_add_signed(right);
                    if up <= row && beside < size {
                        let near = (row - up) * size + beside;
                        if distances[near] + length < distances[texel] {
                            distances[texel] = distances[near] + length;
                            self.values[texel] = self.values[near];
                        }
                    }
                }
            }
        }
    }

    /// As a PNG, without alpha where all is opaque.
    pub fn encode(&self, bytes_of: impl Fn(Vec4) -> [u8; 4] + Sync) -> Result<Image> {
        let texels: Vec<[u8; 4]> = self.values.par_iter().map(|&value| bytes_of(value)).collect();
        let is_opaque = texels.iter().all(|texel| texel[3] == u8::MAX);
        let side = self.size as u32;
        let pixels = DynamicImage::from(RgbaImage::from_raw(side, side, texels.into_flattened()).unwrap_or_default());
        if is_opaque { png(pixels.into_rgb8()) } else { png(pixels) }
    }
}
