//! A ray tracer on the CPU. The same scene gives the same pixels on any number of threads.

mod film;
mod lighting;
mod shading;
mod shape;
mod stage;
mod surface;
mod view;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, ImageEncoder, RgbImage};
use nestwire_graph::disk::Staged;
use nestwire_graph::{Error, ErrorKind, Fixture, Picture, ROOT, Result, Scene};
use std::io::Write;
use std::path::Path;

/// The most pixels along one side of a picture.
const LONGEST_SIDE: u32 = 8192;

/// What to render.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// The camera to look through. Without one it is the scene's first, or else a view of all that is drawn.
    pub camera: Option<String>,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { size: [1280, 720], camera: None }
    }
}

/// Renders the current frame as a PNG file.
pub fn render(scene: &mut Scene, path: impl AsRef<Path>, options: &RenderOptions) -> Result<()> {
    stage_png(scene, path.as_ref(), options)?.commit()
}

/// The same, written but not yet in place.
pub fn stage_png(scene: &mut Scene, path: &Path, options: &RenderOptions) -> Result<Staged> {
    Staged::new(path, |out| {
        let picture = trace(scene, options)?;
        let encoder = image::codecs::png::PngEncoder::new(out);
        encoder
            .write_image(&picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
            .map_err(unwritable)
    })
}

/// A looping GIF at the scene's frame rate. `advance` moves the scene to each frame, and says when there is none left.
pub fn stage_gif(
    scene: &mut Scene,
    path: &Path,
    options: &RenderOptions,
    mut advance: impl FnMut(&mut Scene) -> Result<bool>,
) -> Result<Staged> {
    let fps: f64 = scene.get(ROOT, "fps")?.to().unwrap_or(1.0);
    Staged::new(path, |out: &mut dyn Write| {
        let mut encoder = GifEncoder::new_with_speed(out, 10);
        encoder.set_repeat(Repeat::Infinite).map_err(unwritable)?;
        // GIF counts in hundredths of a second, so delays alternate to keep the pace.
        let starts_at = |index: u32| (f64::from(index) * 100.0 / fps).round() as u32;
        let mut index = 0;
        while advance(scene)? {
            let delay = Delay::from_numer_denom_ms((starts_at(index + 1) - starts_at(index)).saturating_mul(10), 1);
            let pixels = DynamicImage::from(trace(scene, options)?).into_rgba8();
            encoder.encode_frame(Frame::from_parts(pixels, 0, 0, delay)).map_err(unwritable)?;
            index += 1;
        }
        Ok(())
    })
}

fn unwritable(cause: image::ImageError) -> Error {
    Error::new(ErrorKind::Io, cause)
}

fn trace(scene: &mut Scene, RenderOptions { size, camera }: &RenderOptions) -> Result<RgbImage> {
    if !size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Err(Error::new(
            ErrorKind::Limit,
            format_args!("each side of a picture has from 1 to {LONGEST_SIDE} pixels"),
        ));
    }
    let picture = Picture::of(scene)?;
    let as_camera = |(world, fixture)| if let Fixture::Camera(camera) = fixture { Some((world, camera)) } else { None };
    let camera = match camera {
        Some(node) => Some(
            Picture::fixture(scene, node)?
                .and_then(as_camera)
                .ok_or_else(|| Error::refused(format_args!("`{node}` is not a camera")))?,
        ),
        None => picture.items.iter().find_map(|item| as_camera((item.world, item.fixture.clone()?))),
    };
    let view = view::View::new(&picture, camera, *size)?;
    let stage = stage::Stage::new(&picture, &view)?;
    let lighting = lighting::Lighting::new(&picture, &view);
    let tracer = shading::Tracer { view: &view, stage: &stage, lighting: &lighting };
    film::expose(*size, &scene.monitor(), |point, dice| tracer.sample(point, dice))
}
