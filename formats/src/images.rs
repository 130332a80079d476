//! Images on their way into a scene and out of it.

use image::{ImageFormat, ImageReader, RgbaImage};
use nestwire_graph::{Error, ErrorKind, Image, Limit, Limits, Result};
pub use nestwire_nodes::images::png;
use nestwire_nodes::images::{decode_image, format_of};
use std::io::Cursor;

/// What a scene stores of those bytes. Whatever is no image is refused, since a model can name any file at all.
///
/// `name` is that of their file, which is all that tells a TGA.
pub fn to_store(bytes: Vec<u8>, name: &str, limits: &Limits) -> Result<Image> {
    let is_named_tga = name.to_lowercase().ends_with(".tga");
    match image::guess_format(&bytes) {
        Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) => as_it_is(Image::stored(bytes), limits),
        Ok(format @ (ImageFormat::Bmp | ImageFormat::Gif)) => converted(&bytes, format, limits),
        _ if is_named_tga => converted(&bytes, ImageFormat::Tga, limits),
        _ => Err(no_image()),
    }
}

fn no_image() -> Error {
    Error::format("it is no PNG, JPEG, WebP, BMP, GIF or TGA image")
}

fn as_it_is(image: Image, limits: &Limits) -> Result<Image> {
    let is_sound = match format_of(&image, limits) {
        // An export needs its pixels, where it would copy the bytes of the others.
        Ok(ImageFormat::WebP) => decode_image(&image, limits).is_some(),
        Ok(_) => true,
        // One that is too large is kept for a higher limit, and its Texture node warns of it.
        Err(error) => error.kind() == ErrorKind::Limit,
    };
    if is_sound { Ok(image) } else { Err(Error::format("the image is damaged")) }
}

fn converted(bytes: &[u8], format: ImageFormat, limits: &Limits) -> Result<Image> {
    let reader = || ImageReader::with_format(Cursor::new(bytes), format);
    let (width, height) = reader().into_dimensions().map_err(|_| no_image())?;
    limits.check(Limit::ImagePixels, u64::from(width) * u64::from(height))?;
    png(reader().decode().map_err(|_| no_image())?)
}

/// As a PNG or a JPEG, the two formats that every reader takes. `None` for an image that its Texture node warns of.
pub fn to_export(image: &Image, limits: &Limits) -> Option<(Image, ImageFormat)> {
    match format_of(image, limits).ok()? {
        format @ (ImageFormat::Png | ImageFormat::Jpeg) => Some((image.clone(), format)),
        _ => Some((png(decode_image(image, limits)?).ok()?, ImageFormat::Png)),
    }
}

pub fn has_transparency(pixels: &RgbaImage) -> bool {
    pixels.pixels().any(|pixel| pixel[3] < u8::MAX)
}
