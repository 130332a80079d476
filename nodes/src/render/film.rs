//! From samples to pixels: more samples where they disagree, then a blur of the noise that stops at edges.

use glam::{Vec2, Vec3A};
use image::RgbImage;
use nestwire_graph::{Color, Monitor, Result};
use rayon::prelude::*;

/// Each round brings the pixels up to that many samples, if the error near them is above that.
const ROUNDS: [(u32, f32); 3] = [(2, -1.0), (8, 0.004), (24, 0.04)];

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub color: Vec3A,
    /// These two have no noise, and show the blur where the edges are.
    pub albedo: Vec3A,
    pub normal: Vec3A,
}

/// Evenly spread random numbers that depend on the pixel and the sample alone.
pub struct Dice {
    pixel: u32,
    sample: u32,
}

impl Dice {
    /// Two numbers from 0 to 1: a point of Sobol's sequence, shuffled anew for each pixel and each purpose.
    pub fn pair(&self, purpose: u32) -> Vec2 {
        let seed = scatter(self.pixel.wrapping_mul(8).wrapping_add(purpose));
        let index = shuffle(self.sample, seed);
        let second =
            (0..6).fold(0, |bits, bit| bits ^ ((index >> bit & 1) * [0x80, 0xc0, 0xa0, 0xf0, 0x88, 0xcc][bit]) << 24);
        let shift = scatter(seed);
        Vec2::new(unit(index.reverse_bits() ^ shift), unit(second ^ shift.rotate_left(16)))
    }
}

fn unit(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Reorders 64 samples so that each aligned run of them stays a run, and so stays evenly spread.
fn shuffle(sample: u32, seed: u32) -> u32 {
    // In reverse, a sum or a product by an even number changes each bit by the coarser ones alone.
    let bits = (sample << 26).reverse_bits().wrapping_add(seed);
    (bits ^ bits.wrapping_mul(seed >> 8 << 1 | 4)).reverse_bits() >> 26
}

fn scatter(bits: u32) -> u32 {
    let mixed = u64::from(bits ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

/// Close to how bright a colour looks.
fn brightness(color: Vec3A) -> f32 {
    (color.element_sum() / 3.0).max(0.0).sqrt()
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
        let color = if color.is_finite() { color } else { Vec3A::ZERO };
        self.samples += 1;

        let (share, brightness, mean) = (1.0 / self.samples as f32, brightness(color), self.mean);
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

/// `sample` takes a point of the picture, from -1 to 1 rightward and upward.
pub fn expose(
    [width, height]: [u32; 2],
    monitor: &Monitor,
    sample: impl Fn(Vec2, &Dice) -> Sample + Sync,
) -> Result<RgbImage> {
    let grid = Grid { width: width as usize, height: height as usize };
    let to_point = Vec2::new(2.0 / width as f32, -2.0 / height as f32);
    let (mut pixels, mut errors) = (vec![Pixel::default(); grid.width * grid.height], Vec::new());
    for (samples, tolerance) in ROUNDS {
        pixels
            .par_iter_mut()
            .enumerate()
            .with_min_len(256)
            .with_max_len(4096)
            .try_for_each(|(index, pixel)| {
                let corner = Vec2::new((index % grid.width) as f32, (index / grid.width) as f32);
                let wants_more = errors.get(index).is_none_or(|&error| error > tolerance)
                    || pixel.error() > 1.5 * tolerance
                    || pixel.is_on_edge();
                while pixel.samples < samples && wants_more {
                    let dice = Dice { pixel: index as u32, sample: pixel.samples };
                    pixel.add(sample((corner + dice.pair(0)) * to_point + Vec2::new(-1.0, 1.0), &dice));
                }
                monitor.proceed()
            })
            .inspect_err(|_| monitor.resume())?;
        // A few samples can agree by chance, so each pixel goes by its neighbours as well.
        let own: Vec<f32> = pixels.par_iter().map(Pixel::error).collect();
        let mean_square = |index| grid.near(index, 1).map(|(near, _)| own[near] * own[near]).sum::<f32>() / 25.0;
        errors = (0..own.len()).into_par_iter().map(|index| mean_square(index).sqrt()).collect();
    }
    // The second blur is wider, and trusts the first to have taken most of the noise.
    for (stride, noise_left) in [(1, 1.0), (3, 0.45)] {
        let blur =
            |index: usize| blurred(&pixels, grid.near(index, stride), &pixels[index], errors[index] * noise_left);
        let colors: Vec<Vec3A> = (0..pixels.len()).into_par_iter().map(blur).collect();
        pixels
            .par_iter_mut()
            .zip(colors)
            .for_each(|(pixel, color)| (pixel.mean.color, pixel.brightness) = (color, brightness(color)));
    }
    let mut picture = RgbImage::new(width, height);
    picture.par_chunks_mut(3).enumerate().for_each(|(index, bytes)| {
        let color = pixels[index].mean.color.as_dvec3();
        // Half a level of noise hides the steps in the backdrop.
        let dither = f64::from(scatter(index as u32)) / f64::from(u32::MAX);
        bytes
            .iter_mut()
            .zip(Color::rgb(color.x, color.y, color.z).to_srgb())
            .for_each(|(byte, share)| *byte = (share * 255.0 + 0.25 + 0.5 * dither) as u8);
    });
    Ok(picture)
}

struct Grid {
    width: usize,
    height: usize,
}

impl Grid {
    /// Five by five pixels around one, `stride` apart, each with its squared distance in strides.
    fn near(&self, index: usize, stride: usize) -> impl Iterator<Item = (usize, usize)> {
        let (x, y, width, height) = (index % self.width, index / self.width, self.width, self.height);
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
fn blurred(pixels: &[Pixel], neighbours: impl Iterator<Item = (usize, usize)>, own: &Pixel, error: f32) -> Vec3A {
    if error < 3e-4 {
        return own.mean.color;
    }
    let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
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
