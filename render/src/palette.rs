//! The 256 colours of one frame of a GIF, by NeuQuant. A frame that has no more keeps its own exactly.

use color_quant::NeuQuant;
use image::{RgbImage, Rgba, RgbaImage};
use std::collections::BTreeMap;

const COLORS: usize = 256;

type Areas = BTreeMap<[u8; 4], u32>;

pub fn reduced(picture: &RgbImage) -> RgbaImage {
    let mut pixels = RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue] = picture[(x, y)].0;
        Rgba([red, green, blue, 255])
    });
    let mut areas = Areas::new();
    for pixel in pixels.pixels() {
        *areas.entry(pixel.0).or_default() += 1;
    }
    if areas.len() <= COLORS {
        return pixels;
    }
    let palette = palette_for(&areas);
    let nearest_to = |color: &[u8; 4]| palette.lookup(palette.index_of(color)).unwrap_or(*color);
    let nearest = BTreeMap::from_iter(areas.keys().map(|color| (color, nearest_to(color))));
    for pixel in pixels.pixels_mut() {
        let [red, green, blue, _] = nearest[&pixel.0];
        pixel.0 = [red, green, blue, 255];
    }
    pixels
}

/// Each shade counts by the root of its area. By area itself, the backdrop would take the colours of small things.
fn palette_for(areas: &Areas) -> NeuQuant {
    const LEAST_SAMPLES: usize = 40_000;
    let mut samples = Vec::new();
    for (&color, area) in areas {
        samples.extend(std::iter::repeat_n(color, area.isqrt() as usize));
    }
    NeuQuant::new(1, COLORS, samples.repeat(LEAST_SAMPLES.div_ceil(samples.len())).as_flattened())
}
