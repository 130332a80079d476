//! The colour that one ray brings back: direct light with soft shadows, occluded sky light, and one reflection.
//!
//! Surfaces are glTF's: Lambert's diffuse term under a GGX highlight, with Schlick's Fresnel term. Light bounces no
//! further; what a second surface gives back is estimated. Guarantee: a sample never takes more than a few rays.

use super::develop::compress;
use super::film::Sample;
use super::lighting::{Beam, Lamp, Lighting, around, backdrop, cosine_weighted};
use super::sequence::{Purpose, SampleSequence};
use super::traced_scene::{Contact, TracedScene};
use super::view::View;
use glam::{Vec2, Vec3A};
use obvhs::ray::Ray;
use std::f32::consts::PI;

pub struct Tracer<'a> {
    pub view: &'a View,
    pub scene: &'a TracedScene,
    pub lighting: &'a Lighting,
    /// Multiplies all light.
    pub gain: f32,
    pub is_transparent: bool,
}

/// The random numbers of one sample.
struct Choices<'a> {
    lamp: Vec2,
    sky: Vec2,
    opacity: f32,
    /// For those that few samples need.
    sequence: &'a SampleSequence,
}

impl Tracer<'_> {
    /// `picture_point` gives the point of the picture at a spot within the pixel.
    pub fn sample(&self, picture_point: impl Fn(Vec2) -> Vec2, sequence: &SampleSequence) -> Sample {
        let point = picture_point(sequence.pair(Purpose::SpotInPixel));
        let [seen_through, opacity] = sequence.pair(Purpose::Opacity).to_array();
        let choices = Choices {
            lamp: sequence.pair(Purpose::SpotOnLamp),
            sky: sequence.pair(Purpose::SkyDirection),
            opacity,
            sequence,
        };
        let ray = self.view.ray(point);
        let Some(hit) = self.scene.nearest(ray, seen_through) else {
            let lit = self.view.on_floor(&ray).map_or(Vec3A::ONE, |spot| self.share_of_light_on_floor(spot, &choices));
            return self.on_backdrop(point, lit);
        };
        let contact = self.scene.contact(&hit, &ray);
        let Contact { surface, normal, .. } = contact;
        let color = if surface.is_unlit {
            surface.color * self.gain
        } else {
            compress((self.shade(&contact, -ray.direction, &choices) + surface.glow) * self.gain)
        };
        Sample { color: color.extend(1.0), albedo: surface.color, normal }
    }

    /// Where nothing is drawn, and the floor gets that share of its light.
    pub fn on_backdrop(&self, point: Vec2, lit: Vec3A) -> Sample {
        let color = if self.is_transparent {
            Vec3A::ZERO.extend(1.0 - lit.element_sum() / 3.0)
        } else {
            (backdrop(point) * lit * self.gain).extend(1.0)
        };
        Sample { color, albedo: backdrop(point), normal: Vec3A::ZERO }
    }

    fn lamps(&self, choices: &Choices) -> impl Iterator<Item = (&Lamp, f32)> {
        self.lighting.some_lamps(|| choices.sequence.pair(Purpose::WhichLamps).x)
    }

    fn reaches(&self, beam: &Beam, point: Vec3A, choices: &Choices) -> bool {
        self.scene.is_clear(Ray::new(point, beam.toward, 0.0, beam.distance), choices.opacity)
    }

    /// How far away things still block the sky.
    fn reach(&self, point: Vec3A) -> f32 {
        (0.4 * point.length()).min(1.0)
    }

    /// The floor is the backdrop, darkened by as much as the scene keeps light from it.
    fn share_of_light_on_floor(&self, point: Vec3A, choices: &Choices) -> Vec3A {
        let sky = self.lighting.sky(Vec3A::Y) * 1.25;
        let reach = self.reach(point);
        let upward = cosine_weighted(Vec3A::Y, choices.sky);
        let above = self.scene.nearest(Ray::new(point, upward, 0.0, reach), choices.opacity);
        let nearness = above.map_or(0.0, |hit| 1.0 - (hit.distance / reach).powi(2));
        let mut received = sky * (1.0 - 0.9 * nearness);
        let mut possible = sky;
        for (lamp, share) in self.lamps(choices).filter(|(lamp, _)| lamp.casts_shadows) {
            let beam = lamp.beam(point, choices.lamp);
            let light = beam.on(Vec3A::Y) * share / PI;
            possible += light;
            if self.reaches(&beam, point, choices) {
                received += light;
            }
        }
        received / possible
    }

    fn shade(&self, contact: &Contact, to_eye: Vec3A, choices: &Choices) -> Vec3A {
        let Contact { point, normal, surface, .. } = *contact;
        let facing = normal.dot(to_eye).max(1e-3);
        let slope = surface.roughness * surface.roughness;
        let head_on = Vec3A::splat(surface.reflectance()).lerp(surface.color, surface.metallic);
        let mirrored =
            head_on + (Vec3A::splat(1.0 - surface.roughness).max(head_on) - head_on) * (1.0 - facing).powi(5);
        let diffuse = surface.color * (1.0 - surface.metallic) * (1.0 - mirrored);

        let skyward = cosine_weighted(normal, choices.sky);
        let ambient = self.incoming(contact, skyward, self.reach(point), choices);
        // A rough reflection is so blurred that the sky sample can stand in for it.
        let reflected = if surface.roughness > 0.6 {
            ambient
        } else {
            let Vec2 { x: tilt, y: turn } = choices.sequence.pair(Purpose::Reflection);
            let facet = around(normal, slope * (tilt / (1.0 - 0.97 * tilt)).sqrt(), 1.0, turn);
            self.incoming(contact, (-to_eye).reflect(facet), f32::INFINITY, choices)
        };

        let mut color = (diffuse * ambient + mirrored * reflected) * surface.openness;
        for (lamp, share) in self.lamps(choices) {
            let beam = lamp.beam(point, choices.lamp);
            let lit = normal.dot(beam.toward);
            if lit > 0.0 && beam.lux != Vec3A::ZERO && (!lamp.casts_shadows || self.reaches(&beam, point, choices)) {
                let gloss =
                    gloss(normal.dot((to_eye + beam.toward).normalize_or(normal)), facing, lit, slope.max(0.03));
                color += (diffuse / PI + mirrored * gloss) * beam.lux * lit * share;
            }
        }
        color
    }

    /// The sky in a direction, or a rough estimate of what the surface that hides it gives back.
    fn incoming(&self, contact: &Contact, direction: Vec3A, reach: f32, choices: &Choices) -> Vec3A {
        // Smooth normals can send a ray into the very facet that it leaves.
        let direction =
            if direction.dot(contact.flat_normal) < 0.0 { direction.reflect(contact.flat_normal) } else { direction };
        let ray = Ray::new(contact.point, direction, 0.0, reach);
        let sky = self.lighting.sky(direction);
        let Some(hit) = self.scene.nearest(ray, choices.opacity) else { return sky };
        let Contact { point, normal, surface, .. } = self.scene.contact(&hit, &ray);
        let direct: Vec3A =
            self.lamps(choices).map(|(lamp, share)| lamp.beam(point, Vec2::ZERO).on(normal) * share / PI).sum();
        let bounced = surface.color * 0.35 * (self.lighting.sky(normal) + direct) + surface.glow.min(Vec3A::ONE);
        bounced.lerp(sky, (hit.distance / reach).powi(2))
    }
}

/// The GGX highlight with Smith's masking, from the cosines to the half vector, the eye and the light.
fn gloss(half: f32, eye: f32, light: f32, slope: f32) -> f32 {
    let spread = slope / (half * half * (slope * slope - 1.0) + 1.0);
    let masking = 0.5 / (2.0 * eye * light * (1.0 - slope) + (eye + light) * slope);
    spread * spread / PI * masking
}
