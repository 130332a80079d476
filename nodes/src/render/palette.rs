//! The 256 colours of one frame of a GIF.

use color_quant::NeuQuant;
use image::{RgbImage, Rgba, RgbaImage};
use std::collections::BTreeMap;

/// Each shade counts by the root of its area. By area itself, the backdrop would take the colours of small things.
pub fn reduced(picture: &RgbImage) -> RgbaImage {
    const LEAST_SAMPLES: usize = 40_000;
    let mut areas = BTreeMap::new();
    picture.pixels().for_each(|pixel| *areas.entry([pixel[0], pixel[1], pixel[2], 255]).or_insert(0u32) += 1);
    let samples =
        Vec::from_iter(areas.iter().flat_map(|(&color, area)| std::iter::repeat_n(color, area.isqrt() as usize)));
    if areas.len() > 256 {
        let palette = NeuQuant::new(1, 256, samples.repeat(LEAST_SAMPLES.div_ceil(samples.len())).as_flattened());
        areas.iter_mut().for_each(|(color, nearest)| {
            *nearest = u32::from_le_bytes(palette.lookup(palette.index_of(color)).unwrap_or(*color))
        });
    } else {
        areas.iter_mut().for_each(|(color, nearest)| *nearest = u32::from_le_bytes(*color));
    }
    RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue] = picture[(x, y)].0;
        let [red, green, blue, _] = areas[&[red, green, blue, 255]].to_le_bytes();
        Rgba([red, green, blue, 255])
    })
}
