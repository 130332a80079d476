//! From samples to pixels: adaptive sampling, and then an edge-avoiding blur (a cross-bilateral filter).
//!
//! Pixels get more samples where theirs disagree. The blur goes by normals and albedo, which have no noise, so it stops
//! at edges. Guarantee: no pixel depends on the order in which they are worked on.

use crate::sequence::SampleSequence;
use glam::{Vec2, Vec3A, Vec4};
use nestwire_graph::parallel::{filled, for_each, in_batches};
use nestwire_graph::{Monitor, Result};
use std::sync::OnceLock;

/// Brings the pixels up to that many samples, if the error near them is above that.
pub type Round = (u32, f32);
/// An error that every pixel is above.
pub const ALWAYS: f32 = -1.0;
/// Few, since some pixels take far more samples than others.
const PIXELS_IN_A_BATCH: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// Premultiplied by its alpha.
    pub color: Vec4,
    /// These two have no noise, and show the blur where the edges are.
    pub albedo: Vec3A,
    pub normal: Vec3A,
}

/// Close to how bright a colour looks, over white. All that is well above white looks alike.
fn brightness(color: Vec4) -> f32 {
    (color.truncate().element_sum() / 3.0 + (1.0 - color.w)).clamp(0.0, 2.0).sqrt()
}

/// The means of a pixel's samples.
#[derive(Clone, Copy, Default)]
struct Pixel {
    mean: Sample,
    brightness: f32,
    brightness_squared: f32,
    samples: u32,
}

impl Pixel {
    fn add(&mut self, Sample { color, albedo, normal }: Sample) {
        let color = if color.is_finite() { color } else { Vec4::W };
        self.samples += 1;

        let share = 1.0 / self.samples as f32;
        let brightness = brightness(color);
        let mean = self.mean;
        self.mean = Sample {
            color: mean.color.lerp(color, share),
            albedo: mean.albedo.lerp(albedo, share),
            normal: mean.normal.lerp(normal, share),
        };
        self.brightness += (brightness - self.brightness) * share;
        self.brightness_squared += (brightness * brightness - self.brightness_squared) * share;
    }

    /// Whether its samples met surfaces that face different ways, or the backdrop as well.
    fn is_on_edge(&self) -> bool {
        (0.01..0.97).contains(&self.mean.normal.length())
    }

    /// The standard error of its brightness.
    fn error(&self) -> f32 {
        ((self.brightness_squared - self.brightness * self.brightness).max(0.0) / self.samples.max(1) as f32).sqrt()
    }
}

/// All the pixels of a picture, with their samples so far.
pub struct Film {
    grid: Grid,
    pixels: Vec<Pixel>,
    errors: Vec<f32>,
}

/// Takes a sample, given the point of the picture at each spot within its pixel: from -1 to 1 rightward and upward.
pub type Sampling<'a> = dyn Fn(&dyn Fn(Vec2) -> Vec2, &SampleSequence) -> Sample + Sync + 'a;

impl Film {
    pub fn expose([width, height]: [u32; 2], rounds: &[Round], monitor: &Monitor, sample: &Sampling) -> Result<Self> {
        let grid = Grid { width: width as usize, height: height as usize };
        let mut pixels = vec![Pixel::default(); grid.width * grid.height];
        let mut errors = Vec::new();
        for &(samples, tolerance) in rounds {
            let refine = |(index, pixel): (usize, &mut Pixel)| {
                let wants_more = errors.get(index).is_none_or(|&error| error > tolerance)
                    || pixel.error() > 1.5 * tolerance
                    || pixel.is_on_edge();
                while pixel.samples < samples && wants_more {
                    let sequence = SampleSequence { pixel: index as u32, sample: pixel.samples };
                    pixel.add(sample(&|spot| grid.point_in(index, spot), &sequence));
                }
                monitor.proceed()
            };
            let cancellation = OnceLock::new();
            for_each(pixels.chunks_mut(PIXELS_IN_A_BATCH).enumerate(), |(batch, own)| {
                if cancellation.get().is_none()
                    && let Err(error) = (batch * PIXELS_IN_A_BATCH..).zip(own).try_for_each(refine)
                {
                    cancellation.get_or_init(|| error);
                }
            });
            if let Some(error) = cancellation.into_inner() {
                monitor.resume();
                return Err(error);
            }
            errors = errors_nearby(&pixels, &grid);
        }
        Ok(Self { grid, pixels, errors })
    }

    pub fn denoise(&mut self) {
        let Self { grid, pixels, errors } = self;
        // The second blur is wider, and trusts the first to have taken most of the noise.
        for (stride, noise_left) in [(1, 1.0), (3, 0.45)] {
            let blur =
                |index: usize| blurred(pixels, grid.near(index, stride), &pixels[index], errors[index] * noise_left);
            let colors = filled(pixels.len(), blur);
            in_batches(pixels, |numbers, own| {
                for (pixel, &color) in own.iter_mut().zip(&colors[numbers]) {
                    pixel.mean.color = color;
                    pixel.brightness = brightness(color);
                }
            });
        }
    }

    /// Row after row.
    pub fn colors(self) -> Vec<Vec4> {
        self.pixels.into_iter().map(|pixel| pixel.mean.color).collect()
    }
}

/// A few samples can agree by chance, so each pixel goes by its neighbours as well.
fn errors_nearby(pixels: &[Pixel], grid: &Grid) -> Vec<f32> {
    let own = filled(pixels.len(), |index| pixels[index].error());
    let mean_square = |index| grid.near(index, 1).map(|(near, _)| own[near] * own[near]).sum::<f32>() / 25.0;
    filled(own.len(), |index| mean_square(index).sqrt())
}

struct Grid {
    width: usize,
    height: usize,
}

impl Grid {
    /// The point of the picture that lies at a spot within a pixel.
    fn point_in(&self, index: usize, spot: Vec2) -> Vec2 {
        let corner = Vec2::new((index % self.width) as f32, (index / self.width) as f32);
        (corner + spot) * Vec2::new(2.0 / self.width as f32, -2.0 / self.height as f32) + Vec2::new(-1.0, 1.0)
    }

    /// Five by five pixels around one, `stride` apart, each with its squared distance in strides.
    fn near(&self, index: usize, stride: usize) -> impl Iterator<Item = (usize, usize)> {
        let x = index % self.width;
        let y = index / self.width;
        let width = self.width;
        let height = self.height;
        let span = move |at: usize, size: usize| {
            (0..5)
                .map(move |step| ((at + step * stride).wrapping_sub(2 * stride), step.abs_diff(2).pow(2)))
                .filter(move |(at, _)| *at < size)
        };
        span(y, height).flat_map(move |(row, down)| {
            span(x, width).map(move |(column, across)| (row * width + column, down + across))
        })
    }
}

/// The mean of the neighbours that lie on the same surface and differ by no more than noise explains.
fn blurred(pixels: &[Pixel], neighbours: impl Iterator<Item = (usize, usize)>, own: &Pixel, error: f32) -> Vec4 {
    if error < 3e-4 {
        return own.mean.color;
    }
    let mut sum = Vec4::ZERO;
    let mut total = 0.0;
    for (near, distance) in neighbours.map(|(near, distance)| (&pixels[near], distance)) {
        let unlike = distance as f32 / 5.0
            + (near.brightness - own.brightness).powi(2) / (6.0 * error * error)
            + near.mean.normal.distance_squared(own.mean.normal) * 80.0
            + near.mean.albedo.distance_squared(own.mean.albedo) * 600.0;
        let weight = (1.0 - unlike / 4.0).max(0.0).powi(4);
        sum += near.mean.color * weight;
        total += weight;
    }
    sum / total
}
