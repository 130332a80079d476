//! What the library knows of image files.

use image::{ImageFormat, ImageReader, RgbaImage};
use nestwire_graph::{Error, Image, Limit, Result};
use std::io::Cursor;

/// From its header. PNG and JPEG are the two formats that every glTF reader takes.
pub fn format_of(image: &Image) -> Result<ImageFormat> {
    let format =
        image::guess_format(image.bytes()).ok().filter(|format| [ImageFormat::Png, ImageFormat::Jpeg].contains(format));
    let size =
        format.and_then(|format| ImageReader::with_format(Cursor::new(image.bytes()), format).into_dimensions().ok());
    let (format, (width, height)) = format.zip(size).ok_or_else(|| {
        Error::format(if image.bytes().is_empty() { "it cannot be read" } else { "it is neither a PNG nor a JPEG" })
    })?;
    Limit::ImagePixels.check(u64::from(width) * u64::from(height)).map(|()| format)
}

/// `None` for an image that its Texture node warns of, or that is damaged.
pub fn decode_image(image: &Image) -> Option<RgbaImage> {
    let mut reader = ImageReader::with_format(Cursor::new(image.bytes()), format_of(image).ok()?);
    reader.no_limits();
    Some(reader.decode().ok()?.into_rgba8())
}
