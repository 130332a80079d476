//! What the library knows of image files.

use image::ImageFormat;
use nestwire_graph::Image;

/// `None` unless the image is a PNG or a JPEG, the two formats that every glTF reader takes.
pub fn media_type(image: &Image) -> Option<ImageFormat> {
    image::guess_format(image.bytes()).ok().filter(|format| [ImageFormat::Png, ImageFormat::Jpeg].contains(format))
}
