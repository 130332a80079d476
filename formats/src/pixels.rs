//! Between maps, each an image of its own, and textures, which have several in their channels.

use crate::images::has_transparency;
use glam::DVec3;
use image::imageops::{self, FilterType};
use image::{GrayImage, Luma, Pixel, Rgba, RgbaImage};

/// What a map of single values takes from its image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    /// Red, green, blue or alpha.
    At(usize),
    Luminance,
    /// Alpha if the image has any transparency, and otherwise luminance.
    Opacity,
}

/// One image with each channel from another, or full without one. It has the size of the largest.
pub fn packed(sources: [Option<(&RgbaImage, Channel)>; 4]) -> RgbaImage {
    let largest = sources.iter().flatten().map(|(pixels, _)| pixels).max_by_key(|pixels| pixels.len());
    let (width, height) = largest.map_or((1, 1), |pixels| pixels.dimensions());
    let mut packed = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
    for (index, source) in sources.into_iter().enumerate() {
        let Some((pixels, channel)) = source else { continue };
        let mut values = channel_of(pixels, channel);
        if values.dimensions() != (width, height) {
            values = imageops::resize(&values, width, height, FilterType::Triangle);
        }
        for (pixel, &value) in packed.pixels_mut().zip(values.as_raw()) {
            pixel[index] = value;
        }
    }
    packed
}

pub fn channel_of(pixels: &RgbaImage, channel: Channel) -> GrayImage {
    let index = match channel {
        Channel::At(index) => Some(index),
        Channel::Opacity if has_transparency(pixels) => Some(3),
        Channel::Opacity | Channel::Luminance => None,
    };
    GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| match index {
        Some(index) => Luma([pixels[(x, y)][index]]),
        None => pixels[(x, y)].to_luma(),
    })
}

/// Whether its pixels, as directions, point out of the surface on the whole. Those of a height map or a photo do not.
pub fn is_normal_map(pixels: &RgbaImage) -> bool {
    let sum: DVec3 = pixels.pixels().map(|pixel| DVec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into())).sum();
    let mean = sum / (127.5 * pixels.pixels().len() as f64) - 1.0;
    mean.z > 0.25 && mean.truncate().length() < 0.75 * mean.z
}
