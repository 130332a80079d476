//! The scene's lights or a studio's, and the surroundings that fill in between them.

use super::surroundings::Surroundings;
use super::view::View;
use glam::{Vec2, Vec3A};
use nestwire_graph::placement::largest_stretch;
use nestwire_graph::{CameraOrLight, Color, EvaluatedScene, Light, LightShape, Limits, Result};
use std::f32::consts::{PI, TAU};

/// Lights that put more than this on the middle of the scene are dimmed to it, as a camera would stop down.
/// Beside an Environment they stay as they are.
const MOST_LUX: f32 = 1.5 * PI;
/// With more lamps than this, each sample takes a few of them.
const LAMPS_AT_ONCE: usize = 4;

pub struct Lighting {
    lamps: Vec<Lamp>,
    /// The scene's first Environment.
    pub surroundings: Option<Surroundings>,
    /// The direction of a bright panel that polished surfaces can mirror.
    panel: Vec3A,
}

pub struct Lamp {
    light: Light,
    position: Vec3A,
    /// Against the direction in which it shines.
    back: Vec3A,
    color: Vec3A,
    /// Metres in one unit of the traced scene.
    metres: f32,
    spread: f32,
    pub casts_shadows: bool,
}

/// Light that arrives at a point.
pub struct Beam {
    pub toward: Vec3A,
    pub distance: f32,
    pub lux: Vec3A,
}

impl Beam {
    /// The lux on a surface with that normal.
    pub fn on(&self, normal: Vec3A) -> Vec3A {
        self.lux * normal.dot(self.toward).max(0.0)
    }
}

impl Lighting {
    pub fn new(evaluated: &EvaluatedScene, view: &View, limits: &Limits) -> Result<Self> {
        let surroundings = Surroundings::of(evaluated, limits)?;
        let metres = largest_stretch(&view.from_world).recip() as f32;
        let mut lamps = Vec::new();
        for item in &evaluated.items {
            if let Some(CameraOrLight::Light(light)) = &item.camera_or_light
                && let Some(back) = item.world.z_axis.try_normalize()
            {
                let position = view.from_world.transform_point3(item.world.translation).as_vec3a();
                lamps.push(Lamp::new(light.clone(), position, back.as_vec3a(), metres));
            }
        }
        if surroundings.is_none() {
            if lamps.is_empty() {
                lamps = studio_lamps(view, metres);
            }
            dim(&mut lamps, view);
        }
        Ok(Self { lamps, surroundings, panel: in_studio(view, [0.8, 0.45, 0.5]) })
    }

    /// The lamps that a sample takes, each with the number of lamps that it stands for. `choice` is from 0 to 1.
    pub fn some_lamps(&self, choice: impl FnOnce() -> f32) -> impl Iterator<Item = (&Lamp, f32)> {
        let stride = self.lamps.len().div_ceil(LAMPS_AT_ONCE).max(1);
        let first = if stride > 1 { (choice() * stride as f32) as usize } else { 0 };
        self.lamps.iter().skip(first).step_by(stride).map(move |lamp| (lamp, stride as f32))
    }

    /// The light of the surroundings from a direction.
    pub fn sky(&self, direction: Vec3A) -> Vec3A {
        if let Some(surroundings) = &self.surroundings {
            return surroundings.light_from(direction);
        }
        let floor = Vec3A::new(0.2, 0.21, 0.23);
        let horizon = Vec3A::new(0.3, 0.32, 0.37);
        let zenith = Vec3A::new(0.46, 0.49, 0.55);
        let dome = if direction.y < 0.0 {
            horizon.lerp(floor, (-8.0 * direction.y).min(1.0))
        } else {
            horizon.lerp(zenith, direction.y)
        };
        dome + 0.5 * ((direction.dot(self.panel) - 0.86) * 12.0).clamp(0.0, 1.0)
    }
}

fn studio_lamps(view: &View, metres: f32) -> Vec<Lamp> {
    let key = sun(Color::rgb(1.0, 0.95, 0.87), 2.3, 18.0);
    let rim = sun(Color::rgb(0.75, 0.86, 1.0), 0.7, 0.0);
    let key = Lamp::new(key, Vec3A::ZERO, in_studio(view, [-0.62, 0.9, 0.55]), metres);
    let rim = Lamp::new(rim, Vec3A::ZERO, in_studio(view, [0.9, 0.25, -0.45]), metres);
    vec![key, Lamp { casts_shadows: false, ..rim }]
}

fn dim(lamps: &mut [Lamp], view: &View) {
    let lux_at_centre = |lamp: &Lamp| lamp.lux_at(lamp.position.distance(view.centre).max(0.5)).max_element();
    let dimming = (MOST_LUX / lamps.iter().map(lux_at_centre).fold(0.0, f32::max)).min(1.0);
    for lamp in lamps {
        lamp.color *= dimming;
    }
}

/// A direction that turns with the view about the vertical.
fn in_studio(view: &View, [across, up, near]: [f32; 3]) -> Vec3A {
    let [right, _, back] = view.axes;
    let toward_eye = right.cross(Vec3A::Y).normalize_or(back);
    (right * across + Vec3A::Y * up + toward_eye * near).normalize_or(Vec3A::Y)
}

fn sun(color: Color, intensity: f64, softness: f64) -> Light {
    Light { shape: LightShape::Sun, color, intensity, range: 0.0, inner_angle: 0.0, outer_angle: 90.0, softness }
}

/// What shows where nothing is drawn, at a point of the picture from -1 to 1.
pub fn backdrop(point: Vec2) -> Vec3A {
    let outward = ((point - Vec2::new(0.0, -0.1)) * Vec2::new(0.62, 0.55)).length_squared().min(1.0);
    Vec3A::new(0.47, 0.52, 0.6).lerp(Vec3A::new(0.22, 0.26, 0.35), outward)
}

impl Lamp {
    fn new(light: Light, position: Vec3A, back: Vec3A, metres: f32) -> Self {
        let color = Vec3A::from_slice(&light.color.0.map(|channel| channel as f32)) * light.intensity as f32;
        let spread = (light.softness as f32 / 2.0).to_radians().tan();
        Self { light, position, back, color, metres, spread, casts_shadows: true }
    }

    fn lux_at(&self, distance: f32) -> Vec3A {
        if self.light.shape == LightShape::Sun {
            return self.color;
        }
        let metres = distance * self.metres;
        let fade =
            if self.light.range > 0.0 { (1.0 - (metres / self.light.range as f32).powi(4)).max(0.0) } else { 1.0 };
        self.color * fade / (metres * metres).max(1e-12)
    }

    /// The light from one spot on the lamp, which two numbers from 0 to 1 choose.
    pub fn beam(&self, point: Vec3A, choice: Vec2) -> Beam {
        let (toward, distance) = match self.light.shape {
            LightShape::Sun => (self.back, f32::INFINITY),
            _ => (self.position - point).normalize_and_length(),
        };
        let mut lux = self.lux_at(distance);
        if self.light.shape == LightShape::Spot {
            let [inner, outer] =
                [self.light.inner_angle, self.light.outer_angle].map(|angle| angle.to_radians().cos() as f32);
            lux *= ((toward.dot(self.back) - outer) / (inner - outer).max(1e-3)).clamp(0.0, 1.0).powi(2);
        }
        Beam { toward: around(toward, self.spread * choice.x.sqrt(), 1.0, choice.y), distance, lux }
    }
}

/// The direction that goes `along` an axis and `aside` from it, that share of a `turn` around it.
pub fn around(axis: Vec3A, aside: f32, along: f32, turn: f32) -> Vec3A {
    if aside == 0.0 {
        return axis;
    }
    let (x, y) = axis.any_orthonormal_pair();
    let (sin, cos) = (TAU * turn).sin_cos();
    (axis * along + (x * cos + y * sin) * aside).normalize_or(axis)
}

/// A direction about a normal, as likely as its cosine, which two numbers from 0 to 1 choose.
pub fn cosine_weighted(normal: Vec3A, choice: Vec2) -> Vec3A {
    around(normal, choice.x.sqrt(), (1.0 - choice.x).sqrt(), choice.y)
}
