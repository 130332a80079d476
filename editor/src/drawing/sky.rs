//! An Environment's image as the viewport lights with it: its brightest part as a sun, which casts the shadows, and the
//! rest blurred more in each mip level, down to what a matte surface gets.

use glam::{Vec3, Vec3A};
use nestwire_graph::{CameraOrLight, EvaluatedNode, Image, Limits};
use nestwire_nodes::images::Panorama;
use std::sync::Arc;

/// For each level, its rows, and the power of the cosine that blurs it. Those without one are only resampled.
const LEVELS: [(usize, Option<i32>); 6] =
    [(256, None), (128, None), (64, None), (32, Some(64)), (16, Some(10)), (8, Some(1))];
/// The sun takes what is within this cosine of the brightest part, and above so many times the mean.
const SUN_WIDTH: f32 = 0.8;
const SUN_FLOOR: f32 = 2.0;

pub struct Sky {
    image: Option<Image>,
    /// From the sharpest.
    pub levels: Vec<Panorama>,
    /// In the image's own directions.
    pub toward_sun: Vec3A,
    pub lux_of_sun: Vec3A,
}

impl Sky {
    /// That of the first Environment. `earlier` is kept for as long as the image is the same.
    pub fn of(items: &[EvaluatedNode], earlier: Option<&Arc<Self>>, limits: &Limits) -> Option<Arc<Self>> {
        let image = items.iter().find_map(|item| match &item.camera_or_light {
            Some(CameraOrLight::Environment(environment)) => Some(&environment.image),
            _ => None,
        })?;
        if let Some(earlier) = earlier.filter(|earlier| earlier.image == *image) {
            return Some(earlier.clone());
        }
        let sharp = Panorama::decode(image.as_ref(), limits).ok()?.resampled(LEVELS[0].0);
        let mut rest = sharp.resampled(LEVELS[1].0);
        let (toward_sun, lux_of_sun) = take_sun(&mut rest);
        let level = |&(rows, power): &(usize, Option<i32>)| match power {
            Some(power) => blurred(&rest.resampled(rows.max(16)), rows, power),
            None => rest.resampled(rows),
        };
        let levels = [sharp].into_iter().chain(LEVELS[1..].iter().map(level)).collect();
        Some(Arc::new(Self { image: image.clone(), levels, toward_sun, lux_of_sun }))
    }
}

fn directions(panorama: &Panorama) -> Vec<Vec3A> {
    (0..panorama.pixels.len()).map(|pixel| Panorama::direction(panorama.point_of(pixel))).collect()
}

/// Takes the brightest part out of an image, and gives its direction and its lux.
fn take_sun(panorama: &mut Panorama) -> (Vec3A, Vec3A) {
    let glow = blurred(&panorama.resampled(16), 16, 10);
    let brightness = |pixel: &usize| glow.pixels[*pixel].element_sum();
    let brightest = (0..glow.pixels.len()).max_by(|a, b| brightness(a).total_cmp(&brightness(b))).unwrap_or(0);
    let middle = Panorama::direction(glow.point_of(brightest));
    let power = |pixel: usize| panorama.pixels[pixel] * panorama.solid_angle(pixel);
    let floor = SUN_FLOOR * (0..panorama.pixels.len()).map(power).sum::<Vec3>() / (4.0 * std::f32::consts::PI);

    let mut toward = Vec3A::ZERO;
    let mut lux = Vec3A::ZERO;
    for (pixel, direction) in
        directions(panorama).into_iter().enumerate().filter(|(_, own)| own.dot(middle) > SUN_WIDTH)
    {
        let excess = (panorama.pixels[pixel] - floor).max(Vec3::ZERO);
        panorama.pixels[pixel] -= excess;
        lux += Vec3A::from(excess) * panorama.solid_angle(pixel);
        toward += direction * excess.element_sum() * panorama.solid_angle(pixel);
    }
    (toward.normalize_or(Vec3A::Y), lux)
}

fn blurred(sharp: &Panorama, rows: usize, power: i32) -> Panorama {
    let sources = Vec::from_iter(directions(sharp).into_iter().zip((0..).map(|pixel| sharp.solid_angle(pixel))));
    let mean_about = |axis: Vec3A| {
        let mut sum = Vec3::ZERO;
        let mut total = 0.0;
        for (&(direction, solid_angle), &light) in sources.iter().zip(&sharp.pixels) {
            let weight = direction.dot(axis).max(0.0).powi(power) * solid_angle;
            sum += light * weight;
            total += weight;
        }
        sum / total
    };
    let mut blurred = sharp.resampled(rows);
    blurred.pixels = directions(&blurred).into_iter().map(mean_about).collect();
    blurred
}
