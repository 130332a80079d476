//! A ray tracer on the CPU, and a painter for flat scenes.
//!
//! The same scene gives the same pixels on any number of threads.

mod film;
mod flat;
mod lighting;
mod palette;
mod shading;
mod shape;
mod stage;
mod surface;
mod survey;
mod view;

pub use flat::INK;
pub use shape::meet_triangle;
pub use surface::Sampler;
pub use survey::widest_stroke;

use flat::Sheet;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, ImageEncoder, RgbImage};
use nestwire_graph::disk::Staged;
use nestwire_graph::{Error, ErrorKind, Fixture, Limit, Picture, Projection, Result, Scene};
use std::io::Write;
use std::path::Path;
use survey::{Eye, Survey};

/// The most pixels that a GIF can have along one side.
const LONGEST_SIDE: u32 = 65_535;
/// How many frames of an animation are looked at to frame it.
const FRAMES_SURVEYED: u32 = 34;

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
    Shoot::new(scene, options.clone())?.stage_png(scene, path.as_ref())?.commit()
}

/// Pictures of one scene. An animated one is framed over all its frames, whichever of them are rendered.
pub struct Shoot {
    options: RenderOptions,
    steady: Option<Survey>,
}

/// One frame, with the survey that it is framed by.
struct Take {
    picture: Picture,
    eye: Option<Eye>,
    survey: Survey,
    lowest: f64,
}

impl Shoot {
    /// Refused if the size is out of range.
    pub fn new(scene: &mut Scene, options: RenderOptions) -> Result<Self> {
        let [width, height] = options.size.map(u64::from);
        Limit::ImagePixels
            .check((width * height).saturating_mul(4))
            .map_err(|error| error.at("at 4 for each that is rendered"))?;
        if !options.size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
            return Err(Error::new(
                ErrorKind::Limit,
                format_args!("each side of a picture has from 1 to {LONGEST_SIDE} pixels"),
            ));
        }
        let (shoot, mut steady) = (Self { options, steady: None }, None::<Survey>);
        let [first, last] = <[i32; 2]>::from(scene.frame_range().into_inner()).map(f64::from);
        let count = if scene.is_animated()? { FRAMES_SURVEYED.min((last - first + 1.0) as u32) } else { 0 };
        // The golden ratio keeps the samples out of step with any motion that repeats.
        let spread = (0..count).map(|index| match index {
            _ if last - first < f64::from(FRAMES_SURVEYED) => first + f64::from(index),
            1 => last,
            _ => (first + (f64::from(index) * 0.618_033_988_75).fract() * (last - first)).round(),
        });
        scene.visit(spread, |scene| {
            match shoot.take(scene) {
                Ok(Take { survey, .. }) => steady.get_or_insert_with(|| survey.clone()).merge(&survey),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                // A frame that cannot be drawn says so when it is asked for.
                Err(_) => {}
            }
            Ok(())
        })?;
        Ok(Self { steady, ..shoot })
    }

    /// The current frame, written but not yet in place.
    pub fn stage_png(&self, scene: &mut Scene, path: &Path) -> Result<Staged> {
        Staged::new(path, |out| {
            let picture = self.pixels(scene)?;
            let encoder = image::codecs::png::PngEncoder::new(out);
            encoder
                .write_image(&picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
                .map_err(unwritable)
        })
    }

    /// A looping GIF at the scene's frame rate. `advance` moves the scene to each frame, and says when none is left.
    pub fn stage_gif(
        &self,
        scene: &mut Scene,
        path: &Path,
        mut advance: impl FnMut(&mut Scene) -> Result<bool>,
    ) -> Result<Staged> {
        let fps = scene.fps();
        Staged::new(path, |out: &mut dyn Write| {
            let mut encoder = GifEncoder::new_with_speed(out, 10);
            encoder.set_repeat(Repeat::Infinite).map_err(unwritable)?;
            // GIF counts in hundredths of a second, so delays alternate to keep the pace.
            let starts_at = |index: u32| (f64::from(index) * 100.0 / fps).round() as u32;
            let mut index = 0;
            while advance(scene)? {
                let delay = Delay::from_numer_denom_ms((starts_at(index + 1) - starts_at(index)).saturating_mul(10), 1);
                let pixels = palette::reduced(&self.pixels(scene)?);
                encoder.encode_frame(Frame::from_parts(pixels, 0, 0, delay)).map_err(unwritable)?;
                index += 1;
            }
            Ok(())
        })
    }

    /// The current frame as seen through its orthographic camera, or else along -Z. Solids come out as silhouettes.
    pub(crate) fn stage_svg(&self, scene: &mut Scene, path: &Path) -> Result<Staged> {
        let Take { picture, eye, survey, .. } = self.take(scene)?;
        let eye = eye.filter(|(_, camera)| camera.projection == Projection::Orthographic);
        let sheet = Sheet::new(&survey, eye.as_ref(), Sheet::natural_size(&survey, eye.as_ref()))?;
        Staged::new(path, |out| flat::svg::write(&sheet, &picture, out))
    }

    fn take(&self, scene: &mut Scene) -> Result<Take> {
        let (picture, [width, height]) = (Picture::of(scene)?, self.options.size);
        let as_eye =
            |(world, fixture)| if let Fixture::Camera(camera) = fixture { Some((world, camera)) } else { None };
        let eye = match &self.options.camera {
            Some(node) => {
                let eye = Picture::fixture(scene, node)?.and_then(as_eye);
                Some(eye.ok_or_else(|| Error::refused(format_args!("`{node}` is not a camera")))?)
            }
            None => picture.items.iter().find_map(|item| as_eye((item.world, item.fixture.clone()?))),
        };
        let own = Survey::of(&picture, eye.as_ref(), f64::from(width) / f64::from(height))?;
        let mut survey = self.steady.clone().unwrap_or_else(|| own.clone());
        if !survey.nearly_covers(&own) {
            survey.merge(&own);
        }
        Ok(Take { picture, eye, survey, lowest: own.bounds().map_or(f64::MAX, |[low, _]| low.y) })
    }

    fn pixels(&self, scene: &mut Scene) -> Result<RgbImage> {
        let (Take { picture, eye, survey, lowest }, size) = (self.take(scene)?, self.options.size);
        if survey.is_flat() && survey.bounds().is_some() {
            return flat::raster::paint(&Sheet::new(&survey, eye.as_ref(), size)?, &picture, &scene.monitor());
        }
        let view = view::View::new(&survey, lowest, eye, size)?;
        let stage = stage::Stage::new(&picture, &view)?;
        let lighting = lighting::Lighting::new(&picture, &view);
        let tracer = shading::Tracer { view: &view, stage: &stage, lighting: &lighting };
        film::expose(size, &scene.monitor(), |point, dice| tracer.sample(point, dice))
    }
}

fn unwritable(cause: image::ImageError) -> Error {
    Error::new(ErrorKind::Io, cause)
}
