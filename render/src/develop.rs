//! From linear light to the pixels of a file.

use crate::sequence::hash;
use glam::{Vec3A, Vec4};
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use nestwire_graph::Color;
use nestwire_graph::parallel::filled;

/// Bytes of sRGB, with alpha apart from the colour as PNG has it. `tone` is applied to each colour first.
pub fn to_bytes(colors: &[Vec4], [width, height]: [u32; 2], tone: fn(Vec3A) -> Vec3A) -> DynamicImage {
    let pixels = filled(colors.len(), |index| {
        let color = colors[index];
        let alpha = color.w;
        let color = tone(Vec3A::from_vec4(color) / alpha.max(1e-6)).as_dvec3();
        // Half a level of noise hides the steps in the backdrop.
        let dither = f64::from(hash(index as u32)) / f64::from(u32::MAX);
        let shares = Color([color.x, color.y, color.z, alpha.into()]).to_srgb();
        shares.map(|share| (share * 255.0 + 0.25 + 0.5 * dither) as u8)
    });
    RgbaImage::from_raw(width, height, pixels.into_flattened()).unwrap_or_default().into()
}

/// Linear and premultiplied, as EXR has it.
pub fn to_floats(colors: &[Vec4], [width, height]: [u32; 2]) -> DynamicImage {
    Rgba32FImage::from_raw(width, height, bytemuck::cast_slice(colors).to_vec()).unwrap_or_default().into()
}

/// The light that bytes of sRGB stand for.
pub fn from_bytes(picture: &RgbaImage) -> Vec<Vec4> {
    let linear = |bytes: [u8; 4]| {
        let color = Vec4::from(Color::from_srgb(bytes.map(|byte| f64::from(byte) / 255.0)).0.map(|own| own as f32));
        color.with_w(1.0) * color.w
    };
    picture.pixels().map(|pixel| linear(pixel.0)).collect()
}

/// Leaves most colours as they are, and bends the brightest toward white instead of clipping them.
pub fn compress(color: Vec3A) -> Vec3A {
    const KNEE: f32 = 0.75;
    let peak = color.max_element();
    if peak <= KNEE {
        return color;
    }
    let bent = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    (color * (bent / peak)).lerp(Vec3A::splat(bent), 1.0 - 1.0 / (1.0 + 0.2 * (peak - bent)))
}
