//! How a surface scatters light: Lambert's diffuse term under a GGX coat, or a GGX boundary of glass.
//!
//! Facets are sampled as they are seen (Dupuy and Benyoub, 2023). The coat gets back what single scattering loses
//! (Turquin, 2019), and the diffuse term gets what the coat leaves. Guarantee: a white surface loses no light.
//!
//! All directions here lead away from the surface, in axes whose Z is its normal.

use crate::lighting::cosine_weighted;
use crate::surface::Surface;
use glam::{Vec2, Vec3A};
use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

/// Along each side of the table of albedos.
const STEPS: usize = 32;
/// A lamp has no size that a ray could meet, so a highlight on a surface smoother than this would vanish.
pub const ROUGHNESS_FOR_LAMPS: f32 = 0.17;

/// A rough surface's distribution of facets, by its slope.
#[derive(Clone, Copy)]
struct Ggx(f32);

impl Ggx {
    fn new(roughness: f32) -> Self {
        Self(roughness * roughness)
    }

    fn facets(self, half: Vec3A) -> f32 {
        let spread = self.0 / (half.truncate().length_squared() + (self.0 * half.z).powi(2));
        spread * spread / PI
    }

    /// Smith's measure of how much of a direction other facets hide.
    fn hiding(self, way: Vec3A) -> f32 {
        ((1.0 + self.0 * self.0 * way.truncate().length_squared() / (way.z * way.z)).sqrt() - 1.0) / 2.0
    }

    /// The share of what a facet mirrors from the eye that no other facet stops.
    fn escaping(self, eye: Vec3A, light: Vec3A) -> f32 {
        (1.0 + self.hiding(eye)) / (1.0 + self.hiding(eye) + self.hiding(light))
    }

    fn visible_facet(self, eye: Vec3A, choice: Vec2) -> Vec3A {
        let stretch = Vec3A::new(self.0, self.0, 1.0);
        let eye = (eye * stretch).normalize();
        let height = (1.0 - choice.x) * (1.0 + eye.z) - eye.z;
        let on_cap = (Vec2::from_angle(TAU * choice.y) * (1.0 - height * height).max(0.0).sqrt()).extend(height);
        ((Vec3A::from(on_cap) + eye) * stretch).normalize_or(Vec3A::Z)
    }

    /// How likely the mirror image in a visible facet is, for its solid angle.
    fn density(self, eye: Vec3A, half: Vec3A) -> f32 {
        self.facets(half) / (4.0 * eye.z * (1.0 + self.hiding(eye)))
    }
}

/// Schlick's weight of the grazing reflectance.
fn grazing(cosine: f32) -> f32 {
    (1.0 - cosine).clamp(0.0, 1.0).powi(5)
}

/// What a coat mirrors in all: as factors of its reflectance head on, and of that at grazing angles.
fn coat_albedo(cosine: f32, roughness: f32) -> Vec2 {
    static TABLE: LazyLock<Vec<Vec2>> = LazyLock::new(|| (0..STEPS * STEPS).map(integrate_albedo).collect());
    let place = (Vec2::new(cosine.sqrt(), roughness) * (STEPS - 1) as f32).min(Vec2::splat(STEPS as f32 - 1.001));
    let first = place.y as usize * STEPS + place.x as usize;
    let along_row = |first: usize| TABLE[first].lerp(TABLE[first + 1], place.x.fract());
    along_row(first).lerp(along_row(first + STEPS), place.y.fract())
}

fn integrate_albedo(cell: usize) -> Vec2 {
    const SAMPLES: u32 = 512;
    const GOLDEN_RATIO: f32 = 0.618_034;
    let [root, roughness] = [cell % STEPS, cell / STEPS].map(|step| (step as f32 / (STEPS - 1) as f32).max(0.02));
    let eye = Vec3A::new((1.0 - root.powi(4)).sqrt(), 0.0, root * root);
    let ggx = Ggx::new(roughness);
    let mut sum = Vec2::ZERO;
    for sample in 0..SAMPLES {
        let choice = Vec2::new((sample as f32 + 0.5) / SAMPLES as f32, (sample as f32 * GOLDEN_RATIO).fract());
        let half = ggx.visible_facet(eye, choice);
        let light = (-eye).reflect(half);
        if light.z > 0.0 {
            sum += Vec2::X.lerp(Vec2::Y, grazing(eye.dot(half))) * ggx.escaping(eye, light);
        }
    }
    sum / SAMPLES as f32
}

/// A direction that light comes from, and the share of it that goes on to the eye.
pub struct Scattered {
    pub way: Vec3A,
    pub weight: Vec3A,
    /// How likely it was, for its solid angle, unless no light is aimed at from such a surface.
    pub density: Option<f32>,
}

/// A surface that lets no light through, as seen from one direction.
pub struct Opaque {
    eye: Vec3A,
    ggx: Ggx,
    head_on: Vec3A,
    at_grazing: Vec3A,
    diffuse: Vec3A,
    /// How often the coat is sampled rather than the diffuse term.
    coat_odds: f32,
}

impl Opaque {
    pub fn new(surface: &Surface, eye: Vec3A) -> Self {
        let albedo = coat_albedo(eye.z, surface.roughness);
        let lost = albedo.element_sum().recip() - 1.0;
        let plain = surface.reflectance();
        let of_plain = Vec2::new(plain, (50.0 * plain).min(1.0)) * (1.0 + plain * lost);
        let regained = 1.0 + surface.color * lost;
        let head_on = Vec3A::splat(of_plain.x).lerp(surface.color * regained, surface.metallic);
        let at_grazing = Vec3A::splat(of_plain.y).lerp(regained, surface.metallic);
        let diffuse = surface.color * (1.0 - surface.metallic) * (1.0 - of_plain.dot(albedo)).max(0.0);
        let coat = (head_on * albedo.x + at_grazing * albedo.y).element_sum();
        let coat_odds = coat / (coat + diffuse.element_sum()).max(1e-9);
        Self { eye, ggx: Ggx::new(surface.roughness), head_on, at_grazing, diffuse, coat_odds }
    }

    /// The share of the light from a direction that goes to the eye, for its solid angle, and how likely `scatter` is
    /// to choose that direction.
    pub fn response(&self, light: Vec3A) -> (Vec3A, f32) {
        if light.z <= 0.0 {
            return (Vec3A::ZERO, 0.0);
        }
        let half = (self.eye + light).normalize_or(Vec3A::Z);
        let of_coat = self.ggx.density(self.eye, half);
        let of_diffuse = light.z / PI;
        let mirrored = self.head_on.lerp(self.at_grazing, grazing(self.eye.dot(half)));
        let response = self.diffuse * of_diffuse + mirrored * of_coat * self.ggx.escaping(self.eye, light);
        (response, self.coat_odds * of_coat + (1.0 - self.coat_odds) * of_diffuse)
    }

    pub fn scatter(&self, lobe: f32, choice: Vec2) -> Option<Scattered> {
        let way = if lobe < self.coat_odds {
            (-self.eye).reflect(self.ggx.visible_facet(self.eye, choice))
        } else {
            cosine_weighted(Vec3A::Z, choice)
        };
        let (response, density) = self.response(way);
        (density > 0.0).then(|| Scattered { way, weight: response / density, density: Some(density) })
    }
}

/// A boundary of glass, or a whole thin wall of it, as seen from one direction.
pub struct Glass {
    eye: Vec3A,
    ggx: Ggx,
    /// The index of refraction beyond it, over that on the side of the eye.
    ratio: f32,
    /// Of one crossing.
    tint: Vec3A,
    is_thin: bool,
}

impl Glass {
    pub fn new(surface: &Surface, eye: Vec3A, is_front: bool) -> Self {
        let Surface { color, ior, is_thin, roughness, .. } = *surface;
        let ratio = if is_front || is_thin { ior } else { ior.recip() };
        // Light crosses two faces of a solid.
        Self { eye, ggx: Ggx::new(roughness), ratio, tint: if is_thin { color } else { color.sqrt() }, is_thin }
    }

    /// Fresnel's equations, for light that is not polarised.
    fn mirrored(&self, cosine: f32) -> f32 {
        let squared = 1.0 - (1.0 - cosine * cosine) / (self.ratio * self.ratio);
        if squared <= 0.0 {
            return 1.0;
        }
        let beyond = squared.sqrt();
        let across = (cosine - self.ratio * beyond) / (cosine + self.ratio * beyond);
        let along = (self.ratio * cosine - beyond) / (self.ratio * cosine + beyond);
        let once = (across * across + along * along) / 2.0;
        // In a wall, light goes to and fro between both faces.
        if self.is_thin { 2.0 * once / (1.0 + once) } else { once }
    }

    /// What it lets through of a lamp's light, which is taken to go straight.
    pub fn clearness(surface: &Surface, cosine: f32) -> Vec3A {
        let glass = Self::new(surface, Vec3A::Z, true);
        glass.tint * (1.0 - glass.mirrored(cosine)) * surface.transmission * (1.0 - surface.metallic)
    }

    /// The highlight of a lamp.
    pub fn response(&self, light: Vec3A) -> Vec3A {
        if light.z <= 0.0 {
            return Vec3A::ZERO;
        }
        let half = (self.eye + light).normalize_or(Vec3A::Z);
        let share = self.ggx.density(self.eye, half) * self.ggx.escaping(self.eye, light);
        Vec3A::splat(self.mirrored(self.eye.dot(half)) * share)
    }

    /// What a facet sends to the wrong side is turned back, as a second facet would.
    pub fn scatter(&self, lobe: f32, choice: Vec2) -> Scattered {
        let half = self.ggx.visible_facet(self.eye, choice);
        let mirror_image = (-self.eye).reflect(half);
        if lobe < self.mirrored(self.eye.dot(half)) {
            return Scattered { way: mirror_image.with_z(mirror_image.z.abs()), weight: Vec3A::ONE, density: None };
        }
        let way = if self.is_thin { mirror_image } else { (-self.eye).refract(half, self.ratio.recip()) };
        Scattered { way: way.with_z(-way.z.abs()).normalize_or(Vec3A::NEG_Z), weight: self.tint, density: None }
    }
}
