//! A map while it is baked, and its padding: the charts grow ring by ring, until they meet.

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

    /// A texel and the up to eight around it, each with its weight in a binomial blur.
    fn around(&self, texel: usize) -> impl Iterator<Item = (usize, f32)> + use<> {
        let size = self.size;
        let span =
            move |at: usize| (at.saturating_sub(1)..size.min(at + 2)).map(move |own| (own, 1 + u8::from(own == at)));
        span(texel / size).flat_map(move |(row, down)| {
            span(texel % size).map(move |(column, across)| (row * size + column, f32::from(down * across)))
        })
    }

    /// Of the texels around one that are set.
    fn mean_around(&self, texel: usize) -> Vec4 {
        let mut sum = Vec4::ZERO;
        let mut total = 0.0;
        for (near, weight) in self.around(texel).filter(|&(near, _)| self.is_set[near]) {
            sum += self.values[near] * weight;
            total += weight;
        }
        sum / total
    }

    /// Takes out the noise of few rays. Charts that have a texel between them do not mix.
    pub fn smooth(&mut self) {
        let smoothed = |texel: usize| if self.is_set[texel] { self.mean_around(texel) } else { Vec4::ZERO };
        self.values = (0..self.values.len()).into_par_iter().map(smoothed).collect();
    }

    pub fn padded(mut self) -> Self {
        let mut is_reached = self.is_set.clone();
        let is_on_rim = |&texel: &usize| !self.is_set[texel] && self.around(texel).any(|(near, _)| self.is_set[near]);
        let mut ring = Vec::from_iter((0..self.values.len()).filter(is_on_rim));
        for &texel in &ring {
            is_reached[texel] = true;
        }
        while !ring.is_empty() {
            for &texel in &ring {
                self.values[texel] = self.mean_around(texel);
            }
            let mut next = Vec::new();
            for texel in ring {
                self.is_set[texel] = true;
                let around = self.around(texel).map(|(near, _)| near);
                next.extend(around.filter(|&near| !std::mem::replace(&mut is_reached[near], true)));
            }
            ring = next;
        }
        self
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
