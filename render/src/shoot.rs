//! From a scene to picture files, all framed alike.

use crate::film::{ALWAYS, Film, Round};
use crate::flat::{self, Sheet};
use crate::lighting::Lighting;
use crate::paths::PathTracer;
use crate::shading::Tracer;
use crate::survey::{Eye, Survey};
use crate::traced_scene::TracedScene;
use crate::view::View;
use crate::{RenderOptions, develop, palette};
use glam::DAffine3;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, ImageFormat};
use nestwire_graph::{
    CameraOrLight, Error, ErrorKind, EvaluatedScene, Limit, Limits, Projection, Result, Scene, Staged,
};
use std::io::Cursor;
use std::path::Path;

/// The most pixels that a GIF can have along one side.
const LONGEST_SIDE: u32 = 65_535;
/// How many frames of an animation are looked at to frame it.
const FRAMES_SURVEYED: u32 = 34;
const MOST_SAMPLES: u32 = 65_536;
const MOST_STOPS: f64 = 32.0;
const QUICK_ROUNDS: [Round; 3] = [(2, ALWAYS), (8, 0.004), (24, 0.04)];
/// Where light bounces, and no count of samples is given.
const PATH_ROUNDS: [Round; 3] = [(8, ALWAYS), (32, 0.003), (64, 0.02)];

/// Pictures of one scene. An animated one is framed over all its frames, whichever of them are rendered.
pub struct Shoot {
    options: RenderOptions,
    /// Over all frames, if the scene is animated.
    steady: Option<Survey>,
    path_rounds: &'static [Round],
}

/// One frame, with the survey that it is framed by.
struct SurveyedFrame {
    evaluated: EvaluatedScene,
    eye: Option<Eye>,
    survey: Survey,
    /// The height of this frame's own lowest point.
    lowest: f64,
}

impl Shoot {
    /// Refused if an option is out of range.
    pub fn new(scene: &mut Scene, options: RenderOptions) -> Result<Self> {
        check_size(options.size, scene.host().limits())?;
        if options.samples.is_some_and(|samples| !(1..=MOST_SAMPLES).contains(&samples)) {
            return Err(Error::refused(format_args!("a pixel has from 1 to {MOST_SAMPLES} samples")));
        }
        if !(-MOST_STOPS..=MOST_STOPS).contains(&options.exposure) {
            return Err(Error::refused(format_args!("the exposure is from -{MOST_STOPS} to {MOST_STOPS} stops")));
        }
        let shoot = Self { options, steady: None, path_rounds: &PATH_ROUNDS };
        let mut steady = None::<Survey>;
        let frames = frames_to_survey(scene)?;
        scene.visit(frames, |scene| {
            match shoot.survey(scene) {
                Ok(SurveyedFrame { survey, .. }) => steady.get_or_insert_with(|| survey.clone()).merge(&survey),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                // A frame that cannot be drawn says so when it is asked for.
                Err(_) => {}
            }
            Ok(())
        })?;
        Ok(Self { steady, ..shoot })
    }

    /// For a quick look: it is small, framed by the current frame alone, and has few paths of light.
    pub fn preview() -> Self {
        let options = RenderOptions { size: [640, 360], ..RenderOptions::default() };
        Self { options, steady: None, path_rounds: &PATH_ROUNDS[..1] }
    }

    /// The current frame, written but not yet in place: as an EXR if the name ends so, and otherwise as a PNG.
    pub fn stage_still(&self, scene: &mut Scene, path: &Path) -> Result<Staged> {
        let is_exr = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exr"));
        if is_exr {
            scene.check_unlinked(path)?;
        }
        scene.host().clone().stage(path, |out| {
            let pixels = match self.pixels(scene, is_exr)? {
                pixels if self.options.transparent => pixels,
                pixels if is_exr => pixels.into_rgb32f().into(),
                pixels => pixels.into_rgb8().into(),
            };
            let mut bytes = Cursor::new(Vec::new());
            pixels
                .write_to(&mut bytes, if is_exr { ImageFormat::OpenExr } else { ImageFormat::Png })
                .map_err(unwritable)?;
            Ok(out.write_all(bytes.get_ref())?)
        })
    }

    /// A looping GIF at the scene's frame rate. `advance` moves the scene to each frame, and says when none is left.
    pub fn stage_gif(
        &self,
        scene: &mut Scene,
        path: &Path,
        mut advance: impl FnMut(&mut Scene) -> Result<bool>,
    ) -> Result<Staged> {
        if self.options.transparent {
            return Err(Error::refused("a GIF cannot hold a transparent background; write a PNG for each frame"));
        }
        let fps = scene.fps();
        scene.host().clone().stage(path, |out| {
            let mut encoder = GifEncoder::new_with_speed(out, 10);
            encoder.set_repeat(Repeat::Infinite).map_err(unwritable)?;
            let mut index = 0;
            while advance(scene)? {
                let hundredths = gif_time(index + 1, fps) - gif_time(index, fps);
                index += 1;
                if hundredths == 0 {
                    continue;
                }
                let delay = Delay::from_numer_denom_ms(hundredths.saturating_mul(10), 1);
                let pixels = palette::reduced(&self.pixels(scene, false)?.into_rgb8());
                encoder.encode_frame(Frame::from_parts(pixels, 0, 0, delay)).map_err(unwritable)?;
            }
            Ok(())
        })
    }

    /// The current frame as seen through its orthographic camera, or else along -Z. Solids come out as silhouettes.
    pub fn stage_svg(&self, scene: &mut Scene, path: &Path) -> Result<Staged> {
        let SurveyedFrame { evaluated, eye, survey, .. } = self.survey(scene)?;
        let eye = eye.filter(|(_, camera)| camera.projection == Projection::Orthographic);
        let sheet = Sheet::new(&survey, eye.as_ref(), Sheet::natural_size(&survey, eye.as_ref()))?;
        scene.host().stage(path, |out| flat::svg::write(&sheet, &evaluated, out))
    }

    fn survey(&self, scene: &mut Scene) -> Result<SurveyedFrame> {
        const BYTES_TO_TRACE: u64 = 200;
        let evaluated = EvaluatedScene::of(scene)?;
        evaluated.check_room_shared(BYTES_TO_TRACE)?;
        let eye = self.eye(scene, &evaluated)?;
        let [width, height] = self.options.size;
        let own = Survey::of(&evaluated, eye.as_ref(), f64::from(width) / f64::from(height))?;
        let mut survey = self.steady.clone().unwrap_or_else(|| own.clone());
        if !survey.nearly_covers(&own) {
            survey.merge(&own);
        }
        let lowest = own.bounds().map_or(f64::MAX, |[low, _]| low.y);
        Ok(SurveyedFrame { evaluated, eye, survey, lowest })
    }

    fn eye(&self, scene: &mut Scene, evaluated: &EvaluatedScene) -> Result<Option<Eye>> {
        let Some(node) = &self.options.camera else {
            return Ok(evaluated.items.iter().find_map(|item| as_eye((item.world, item.camera_or_light.clone()?))));
        };
        match EvaluatedScene::camera_or_light(scene, node)?.and_then(as_eye) {
            None => Err(Error::refused(format_args!("`{node}` is not a camera"))),
            eye => Ok(eye),
        }
    }

    /// With alpha: in linear light, or else in bytes of sRGB.
    fn pixels(&self, scene: &mut Scene, is_linear: bool) -> Result<DynamicImage> {
        let SurveyedFrame { evaluated, eye, survey, lowest } = self.survey(scene)?;
        let RenderOptions { size, transparent, samples, exposure, .. } = self.options;
        let monitor = scene.monitor();
        if survey.is_flat() && survey.bounds().is_some() {
            let sheet = Sheet::new(&survey, eye.as_ref(), size)?;
            let painted = flat::raster::paint(&sheet, &evaluated, transparent, &monitor)?;
            return Ok(if is_linear {
                develop::to_floats(&develop::from_bytes(&painted), size)
            } else {
                painted.into()
            });
        }
        let view = View::new(&survey, lowest, eye, size)?;
        let traced = TracedScene::new(&evaluated, &view, scene.host().limits())?;
        let lighting = Lighting::new(&evaluated, &view, scene.host().limits())?;
        let gain = exposure.exp2() as f32;
        let tracer = Tracer { view: &view, scene: &traced, lighting: &lighting, gain, is_transparent: transparent };

        let needs_paths = lighting.surroundings.is_some() || traced.has_glass || view.aperture > 0.0;
        if !needs_paths && samples.is_none() && !is_linear {
            let mut film =
                Film::expose(size, &QUICK_ROUNDS, &monitor, &|point, sequence| tracer.sample(point, sequence))?;
            film.denoise();
            return Ok(develop::to_bytes(&film.colors(), size, std::convert::identity));
        }
        let tracer = PathTracer::new(tracer);
        let rounds = samples.map_or(self.path_rounds.to_vec(), |samples| vec![(samples, ALWAYS)]);
        let mut film = Film::expose(size, &rounds, &monitor, &|point, sequence| tracer.sample(point, sequence))?;
        if is_linear {
            return Ok(develop::to_floats(&film.colors(), size));
        }
        film.denoise();
        Ok(develop::to_bytes(&film.colors(), size, develop::compress))
    }
}

/// When a frame of a GIF starts, in hundredths of a second. Delays alternate to keep the pace.
///
/// Above the rate that browsers keep, frames start on its ticks, and those that fall between two get no time.
fn gif_time(frame: u32, fps: f64) -> u32 {
    /// Browsers stretch a delay under two hundredths to ten.
    const FASTEST: f64 = 50.0;
    let frame = f64::from(frame);
    if fps > FASTEST { (frame * FASTEST / fps).ceil() as u32 * 2 } else { (frame * 100.0 / fps).round() as u32 }
}

fn check_size(size: [u32; 2], limits: &Limits) -> Result<()> {
    let [width, height] = size.map(u64::from);
    let counted = (width * height).saturating_mul(4);
    limits.check(Limit::ImagePixels, counted).map_err(|error| error.at("at 4 for each that is rendered"))?;
    if !size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        let cause = format_args!("each side of a picture has from 1 to {LONGEST_SIDE} pixels");
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    Ok(())
}

/// None of a still, all of a short animation, and of a long one its ends and some between.
fn frames_to_survey(scene: &mut Scene) -> Result<Vec<f64>> {
    /// Steps of this share are out of step with any motion that repeats.
    const GOLDEN_RATIO: f64 = 0.618_033_988_75;
    if !scene.is_animated()? {
        return Ok(Vec::new());
    }
    let frames = scene.frame_range();
    let first = f64::from(*frames.start());
    let last = f64::from(*frames.end());
    if last - first < f64::from(FRAMES_SURVEYED) {
        return Ok(frames.map(f64::from).collect());
    }
    let between = |index: u32| (first + (f64::from(index) * GOLDEN_RATIO).fract() * (last - first)).round();
    Ok([first, last].into_iter().chain((2..FRAMES_SURVEYED).map(between)).collect())
}

fn as_eye((world, camera_or_light): (DAffine3, CameraOrLight)) -> Option<Eye> {
    match camera_or_light {
        CameraOrLight::Camera(camera) => Some((world, camera)),
        _ => None,
    }
}

fn unwritable(cause: image::ImageError) -> Error {
    Error::new(ErrorKind::Io, cause)
}
