//! What the library knows of image files.

use image::{ImageFormat, ImageReader};
use nestwire_graph::Image;

/// `None` unless the image has the header of a PNG or a JPEG, the two formats that every glTF reader takes.
pub fn media_type(image: &Image) -> Option<ImageFormat> {
    let reader = ImageReader::new(std::io::Cursor::new(image.bytes())).with_guessed_format().ok()?;
    let format = reader.format().filter(|format| [ImageFormat::Png, ImageFormat::Jpeg].contains(format))?;
    reader.into_dimensions().ok().map(|_| format)
}
