//! What the library knows of image files.

mod material;
mod panorama;
mod sampler;

pub use material::{DecodedImages, DecodedMaterial};
pub use panorama::Panorama;
pub use sampler::Sampler;

use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};
use nestwire_graph::{Error, Image, Limit, Limits, Result};
use std::io::Cursor;

/// From its header.
pub fn format_of(image: &Image, limits: &Limits) -> Result<ImageFormat> {
    if image.bytes().is_empty() {
        return Err(Error::format("it cannot be read"));
    }
    let unknown = || Error::format("it is no PNG, JPEG or WebP");
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(image.bytes())
    else {
        return Err(unknown());
    };
    let reader = ImageReader::with_format(Cursor::new(image.bytes()), format);
    let (width, height) = reader.into_dimensions().map_err(|_| unknown())?;
    limits.check(Limit::ImagePixels, u64::from(width) * u64::from(height))?;
    Ok(format)
}

/// `None` for an image that its Texture node warns of, or that is damaged.
pub fn decode_image(image: &Image, limits: &Limits) -> Option<RgbaImage> {
    let mut reader = ImageReader::with_format(Cursor::new(image.bytes()), format_of(image, limits).ok()?);
    reader.no_limits();
    Some(reader.decode().ok()?.into_rgba8())
}

pub fn png(pixels: impl Into<DynamicImage>) -> Result<Image> {
    let mut bytes = Cursor::new(Vec::new());
    pixels.into().write_to(&mut bytes, ImageFormat::Png).map_err(Error::format)?;
    Ok(Image::stored(bytes.into_inner()))
}
