//! An equirectangular image of the light from all around. +Y is at its top, -Z in its middle, and +X right of that.

use glam::{DAffine3, DMat3, Mat3A, Vec2, Vec3, Vec3A};
use image::{ColorType, ImageReader};
use nestwire_graph::memory::check_room;
use nestwire_graph::{Color, Environment, Error, Image, Limit, Limits, Result};
use std::borrow::Cow;
use std::f32::consts::{PI, TAU};
use std::io::Cursor;

pub struct Panorama {
    pub width: usize,
    pub height: usize,
    /// In linear light, row after row.
    pub pixels: Vec<Vec3>,
}

impl Panorama {
    /// Refuses what does not begin as an image.
    pub fn check(image: &Image) -> Result<(u32, u32)> {
        let size = reader(image)?.into_dimensions().ok().filter(|&(width, height)| width > 0 && height > 0);
        size.ok_or_else(|| fault(image, "it is no HDR, EXR, PNG, JPEG or WebP image in red, green and blue"))
    }

    /// White without an image.
    pub fn decode(image: Option<&Image>, limits: &Limits) -> Result<Self> {
        const BYTES_IN_A_PIXEL: u64 = 32;
        let Some(image) = image else { return Ok(Self { width: 1, height: 1, pixels: vec![Vec3::ONE] }) };
        let (width, height) = Self::check(image)?;
        limits.check(Limit::ImagePixels, u64::from(width) * u64::from(height))?;
        check_room(u64::from(width) * u64::from(height), BYTES_IN_A_PIXEL)?;
        let mut reader = reader(image)?;
        reader.no_limits();
        let decoded = reader.decode().map_err(|_| fault(image, "the image is damaged"))?;
        let is_linear = matches!(decoded.color(), ColorType::Rgb32F | ColorType::Rgba32F);
        let light = |channel: f32| match channel {
            _ if !is_linear => Color::from_srgb([channel.into(); 4]).0[0] as f32,
            // A sun that overflowed half floats is infinite.
            f32::INFINITY => 65_504.0,
            _ if channel > 0.0 => channel.min(1e9),
            _ => 0.0,
        };
        let pixels = decoded.into_rgb32f().pixels().map(|pixel| Vec3::from(pixel.0.map(light))).collect();
        Ok(Self { width: width as usize, height: height as usize, pixels })
    }

    /// From the image's directions to the world's, for an environment that stands like that.
    pub fn orientation(environment: &Environment, world: &DAffine3) -> Mat3A {
        let up = world.y_axis.normalize_or(glam::DVec3::Y);
        let right = up.cross(world.z_axis).normalize_or(up.any_orthonormal_vector());
        let axes = DMat3::from_cols(right, up, right.cross(up));
        (axes * DMat3::from_rotation_y(environment.turn.to_radians())).as_mat3().into()
    }

    /// The direction of a point of the image, from 0 to 1 rightward and downward.
    pub fn direction(point: Vec2) -> Vec3A {
        let (ring, height) = (PI * point.y).sin_cos();
        let (right, ahead) = (TAU * (point.x - 0.5)).sin_cos();
        Vec3A::new(ring * right, height, -ring * ahead)
    }

    pub fn point(direction: Vec3A) -> Vec2 {
        Vec2::new(0.5 + direction.x.atan2(-direction.z) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI)
    }

    /// The middle of a pixel.
    pub fn point_of(&self, pixel: usize) -> Vec2 {
        (Vec2::new((pixel % self.width) as f32, (pixel / self.width) as f32) + 0.5) / self.size()
    }

    pub fn solid_angle(&self, pixel: usize) -> f32 {
        (PI * self.point_of(pixel).y).sin() * PI * TAU / self.pixels.len() as f32
    }

    fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// A blend of the four nearest pixels.
    pub fn at(&self, point: Vec2) -> Vec3A {
        let place = point * self.size() - 0.5;
        let corner = place.floor();
        let share = place - corner;
        let pixel = |right: i64, down: i64| {
            let column = (corner.x as i64 + right).rem_euclid(self.width as i64) as usize;
            let row = (corner.y as i64 + down).clamp(0, self.height as i64 - 1) as usize;
            Vec3A::from(self.pixels[row * self.width + column])
        };
        pixel(0, 0).lerp(pixel(1, 0), share.x).lerp(pixel(0, 1).lerp(pixel(1, 1), share.x), share.y)
    }

    /// Twice as wide as high. Each pixel is the mean of what it covers, so that no sun is lost.
    pub fn resampled(&self, height: usize) -> Self {
        let width = 2 * height;
        let [across, down] = [self.width.div_ceil(width), self.height.div_ceil(height)];
        let steps = Vec2::new(across as f32, down as f32);
        let spot = |step: usize| (Vec2::new((step % across) as f32, (step / across) as f32) + 0.5) / steps - 0.5;
        let mut resampled = Self { width, height, pixels: Vec::with_capacity(width * height) };
        for pixel in 0..width * height {
            let middle = resampled.point_of(pixel);
            let sum: Vec3A = (0..across * down).map(|step| self.at(middle + spot(step) / resampled.size())).sum();
            resampled.pixels.push((sum / steps.element_product()).into());
        }
        resampled
    }
}

fn reader(image: &Image) -> Result<ImageReader<Cursor<Cow<'_, [u8]>>>> {
    let bytes = match image.bytes() {
        [] => return Err(fault(image, "it cannot be read")),
        // The decoder knows just one of the two signatures that Radiance files have.
        [b'#', b'?', b'R', b'G', b'B', b'E', rest @ ..] => [b"#?RADIANCE", rest].concat().into(),
        bytes => bytes.into(),
    };
    Ok(ImageReader::new(Cursor::new(bytes)).with_guessed_format()?)
}

fn fault(image: &Image, cause: &str) -> Error {
    Error::format(cause).at(image.link().map_or("the stored image".into(), |path| path.display().to_string()))
}
