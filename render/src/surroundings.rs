//! An Environment as a source of light, whose bright parts are aimed at.
//!
//! Only what is above its mean is aimed at, since a surface's own samples find the rest with less noise (Karlík and
//! others, 2019). So a plain one adds no noise at all.

use crate::distribution::Distribution;
use crate::lighting::cosine_weighted;
use glam::{Mat3A, Vec2, Vec3A};
use nestwire_graph::{CameraOrLight, EvaluatedScene, Limits, Result};
use nestwire_nodes::images::Panorama;
use std::f32::consts::{PI, TAU};

/// The rows of the image that directions are chosen by.
const ROWS: usize = 256;

pub struct Surroundings {
    panorama: Panorama,
    color: Vec3A,
    to_world: Mat3A,
    bright_parts: Option<Distribution>,
    /// By the light that each part puts on a level floor.
    on_floor: Option<Distribution>,
    /// All of that light.
    pub lux_on_floor: Vec3A,
    pub is_backdrop: bool,
}

impl Surroundings {
    pub fn of(evaluated: &EvaluatedScene, limits: &Limits) -> Result<Option<Self>> {
        let first = evaluated.items.iter().find_map(|item| match &item.camera_or_light {
            Some(CameraOrLight::Environment(environment)) => Some((item, environment)),
            _ => None,
        });
        let Some((item, environment)) = first else { return Ok(None) };
        let panorama = Panorama::decode(environment.image.as_ref(), limits);
        let panorama = panorama.map_err(|error| error.at(format_args!("`{}`", item.id)))?;
        let color = Vec3A::from_slice(&environment.color.0.map(|channel| channel as f32));
        let to_world = Panorama::orientation(environment, &item.world);

        let coarse = panorama.resampled(ROWS);
        let all = 0..coarse.pixels.len();
        let power = |pixel: usize| Vec3A::from(coarse.pixels[pixel]) * color * coarse.solid_angle(pixel);
        let mean = all.clone().map(|pixel| f64::from(power(pixel).element_sum())).sum::<f64>() as f32 / (2.0 * TAU);
        let excess = |pixel| (power(pixel).element_sum() - 1.02 * mean * coarse.solid_angle(pixel)).max(0.0);
        let lux = |pixel| power(pixel) * (to_world * Panorama::direction(coarse.point_of(pixel))).y.max(0.0);
        Ok(Some(Self {
            bright_parts: Distribution::new(all.clone().map(excess).collect(), coarse.width),
            on_floor: Distribution::new(all.clone().map(|pixel| lux(pixel).element_sum()).collect(), coarse.width),
            lux_on_floor: all.map(lux).sum(),
            panorama,
            color,
            to_world,
            is_backdrop: environment.is_backdrop,
        }))
    }

    fn point(&self, direction: Vec3A) -> Vec2 {
        Panorama::point(self.to_world.transpose() * direction)
    }

    pub fn light_from(&self, direction: Vec3A) -> Vec3A {
        self.panorama.at(self.point(direction)) * self.color
    }

    /// A direction toward its bright parts, if it has any.
    pub fn aim(&self, choice: Vec2) -> Option<Vec3A> {
        Some(self.to_world * Panorama::direction(self.bright_parts.as_ref()?.choose(choice)))
    }

    /// How likely `aim` is to give a direction, for its solid angle.
    pub fn density(&self, direction: Vec3A) -> f32 {
        let Some(bright_parts) = &self.bright_parts else { return 0.0 };
        let point = self.point(direction);
        bright_parts.density(point) / (PI * TAU * (PI * point.y).sin().max(1e-4))
    }

    /// A direction that is as likely as the light that it puts on the floor.
    pub fn aim_from_floor(&self, choice: Vec2) -> Vec3A {
        match &self.on_floor {
            Some(on_floor) => self.to_world * Panorama::direction(on_floor.choose(choice)),
            None => cosine_weighted(Vec3A::Y, choice),
        }
    }
}
