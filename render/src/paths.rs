//! Path tracing: light that bounces, with lamps and the bright parts of an Environment aimed at from each bounce.
//!
//! Aimed and scattered rays are weighed against each other by Veach's power heuristic, and Russian roulette ends long
//! paths. Two things are not exact: a lamp shines straight through glass, and what has bounced is capped.

use crate::bsdf::{Glass, Opaque, ROUGHNESS_FOR_LAMPS, Scattered};
use crate::film::Sample;
use crate::lighting::{Beam, cosine_weighted};
use crate::sequence::SampleSequence;
use crate::shading::Tracer;
use crate::surface::Surface;
use crate::traced_scene::Contact;
use glam::{Mat3A, Vec2, Vec3A};
use obvhs::ray::Ray;
use std::f32::consts::PI;

const MOST_BOUNCES: u32 = 64;
/// The bounces before Russian roulette begins.
const SURE_BOUNCES: u32 = 3;
/// The most that one path may bring of light that has bounced, as a multiple of white. More would leave specks.
const BRIGHTEST_BOUNCE: f32 = 24.0;

/// What a pair of numbers chooses at one bounce.
#[derive(Clone, Copy)]
enum Choice {
    SpotInPixel,
    SpotOnLens,
    /// Whether a surface lets the ray through, and whether it lets aimed rays through.
    Opacity,
    /// Glass or not, and the lobe of that.
    Lobe,
    Direction,
    BrightPart,
    SpotOnLamp,
    /// Which lamps, and whether the path goes on.
    Fate,
}

#[derive(Clone, Copy)]
struct Dice<'a> {
    sequence: &'a SampleSequence,
    bounce: u32,
}

impl Dice<'_> {
    fn roll(self, choice: Choice) -> Vec2 {
        self.sequence.deep_pair(self.bounce * (Choice::Fate as u32 + 1) + choice as u32)
    }
}

pub struct PathTracer<'a> {
    stage: Tracer<'a>,
    /// The depth that is sharp.
    focus: f32,
}

/// A contact, with the axes that its scattering is worked out in.
struct Vertex {
    contact: Contact,
    axes: Mat3A,
    eye: Vec3A,
    is_glass: bool,
}

impl Vertex {
    fn new(contact: Contact, to_eye: Vec3A, choice: f32) -> Self {
        /// A smooth or a mapped normal can face away from the eye, and is bent back to this cosine.
        const LEAST_FACING: f32 = 0.02;
        let lacking = (LEAST_FACING - contact.normal.dot(to_eye)).max(0.0);
        let normal = (contact.normal + to_eye * lacking).normalize_or(to_eye);
        let (x, y) = normal.any_orthonormal_pair();
        let axes = Mat3A::from_cols(x, y, normal);
        let is_glass = choice < contact.surface.transmission * (1.0 - contact.surface.metallic);
        Self { contact, axes, eye: axes.transpose() * to_eye, is_glass }
    }

    fn local(&self, direction: Vec3A) -> Vec3A {
        self.axes.transpose() * direction
    }

    fn response_to_lamp(&self, toward: Vec3A) -> Vec3A {
        let roughness = self.contact.surface.roughness.max(ROUGHNESS_FOR_LAMPS);
        let surface = Surface { roughness, ..self.contact.surface };
        if self.is_glass {
            return Glass::new(&surface, self.eye, true).response(self.local(toward));
        }
        Opaque::new(&surface, self.eye).response(self.local(toward)).0
    }
}

impl<'a> PathTracer<'a> {
    pub fn new(stage: Tracer<'a>) -> Self {
        let view = stage.view;
        let in_middle = || stage.scene.nearest(view.ray(Vec2::ZERO), 0.5).map(|hit| hit.distance);
        let focus = view.focus.or_else(in_middle).unwrap_or(view.centre.dot(view.axes[2]).abs());
        Self { stage, focus }
    }

    pub fn sample(&self, picture_point: impl Fn(Vec2) -> Vec2, sequence: &SampleSequence) -> Sample {
        let Tracer { view, scene, gain, .. } = self.stage;
        let dice = Dice { sequence, bounce: 0 };
        let point = picture_point(dice.roll(Choice::SpotInPixel));
        let ray = view.ray_from_lens(point, dice.roll(Choice::SpotOnLens), self.focus);
        let Some(hit) = scene.nearest(ray, dice.roll(Choice::Opacity).x) else {
            return self.background(point, &ray, dice);
        };
        let contact = scene.contact(&hit, &ray);
        let Contact { surface, normal, .. } = contact;
        Sample { color: (self.follow(contact, ray, dice) * gain).extend(1.0), albedo: surface.color, normal }
    }

    /// The light that comes back along a ray from where it has met a surface.
    fn follow(&self, mut contact: Contact, mut ray: Ray, mut dice: Dice) -> Vec3A {
        let mut sum = Vec3A::ZERO;
        let mut carried = Vec3A::ONE;
        loop {
            let surface = contact.surface;
            if surface.is_unlit {
                return sum + carried * surface.color;
            }
            let [medium, lobe] = dice.roll(Choice::Lobe).to_array();
            let vertex = Vertex::new(contact, -ray.direction, medium);
            let (aimed, scattered) = self.scatter(&vertex, lobe, dice);
            sum += self.capped(carried * surface.glow, dice.bounce.saturating_sub(1));
            sum += self.capped(carried * (aimed * surface.openness + self.lamplight(&vertex, dice)), dice.bounce);
            let Some(Scattered { way, weight, density }) = scattered else { return sum };
            carried *= weight * surface.openness;
            if dice.bounce >= SURE_BOUNCES {
                let odds = carried.max_element().min(1.0);
                if dice.bounce == MOST_BOUNCES || dice.roll(Choice::Fate).y >= odds {
                    return sum;
                }
                carried /= odds;
            }

            let direction = vertex.axes * way;
            let start = if way.z < 0.0 { vertex.contact.beyond } else { vertex.contact.point };
            ray = Ray::new(start, direction, 0.0, f32::INFINITY);
            let bounces = dice.bounce;
            dice.bounce += 1;
            let Some(hit) = self.stage.scene.nearest(ray, dice.roll(Choice::Opacity).x) else {
                return sum + self.capped(carried * self.sky_not_aimed_at(direction, density), bounces);
            };
            contact = self.stage.scene.contact(&hit, &ray);
        }
    }

    fn capped(&self, light: Vec3A, bounces: u32) -> Vec3A {
        let excess = light.max_element() * self.stage.gain / BRIGHTEST_BOUNCE;
        if bounces > 0 && excess > 1.0 { light / excess } else { light }
    }

    /// The light of the Environment's bright parts, and where the path goes on.
    fn scatter(&self, vertex: &Vertex, lobe: f32, dice: Dice) -> (Vec3A, Option<Scattered>) {
        let Contact { surface, is_front, .. } = &vertex.contact;
        let choice = dice.roll(Choice::Direction);
        if vertex.is_glass {
            return (Vec3A::ZERO, Some(Glass::new(surface, vertex.eye, *is_front).scatter(lobe, choice)));
        }
        let opaque = Opaque::new(surface, vertex.eye);
        (self.aimed_light(vertex, &opaque, dice).unwrap_or_default(), opaque.scatter(lobe, choice))
    }

    fn aimed_light(&self, vertex: &Vertex, opaque: &Opaque, dice: Dice) -> Option<Vec3A> {
        let surroundings = self.stage.lighting.surroundings.as_ref()?;
        let toward = surroundings.aim(dice.roll(Choice::BrightPart))?;
        let (response, rival) = opaque.response(vertex.local(toward));
        let density = surroundings.density(toward);
        let ray = Ray::new(vertex.contact.point, toward, 0.0, f32::INFINITY);
        let arrives = rival > 0.0 && density > 0.0 && self.stage.scene.is_clear(ray, dice.roll(Choice::Opacity).y);
        arrives.then(|| surroundings.light_from(toward) * response * (power_heuristic(density, rival) / density))
    }

    /// The share of the sky's light that aimed rays leave to one that was scattered with that density.
    fn sky_not_aimed_at(&self, direction: Vec3A, density: Option<f32>) -> Vec3A {
        let lighting = self.stage.lighting;
        let share = match (density, &lighting.surroundings) {
            (Some(density), Some(surroundings)) => power_heuristic(density, surroundings.density(direction)),
            _ => 1.0,
        };
        lighting.sky(direction) * share
    }

    fn lamplight(&self, vertex: &Vertex, dice: Dice) -> Vec3A {
        let point = vertex.contact.point;
        let mut sum = Vec3A::ZERO;
        for (lamp, share) in self.stage.lighting.some_lamps(|| dice.roll(Choice::Fate).x) {
            let beam = lamp.beam(point, dice.roll(Choice::SpotOnLamp));
            let light = vertex.response_to_lamp(beam.toward) * beam.lux * share;
            if light != Vec3A::ZERO {
                sum += if lamp.casts_shadows { light * self.clearness(point, &beam, dice) } else { light };
            }
        }
        sum
    }

    /// The share of a beam that gets to a point.
    fn clearness(&self, point: Vec3A, beam: &Beam, dice: Dice) -> Vec3A {
        let scene = self.stage.scene;
        let threshold = dice.roll(Choice::Opacity).y;
        let mut ray = Ray::new(point, beam.toward, 0.0, beam.distance);
        if !scene.has_glass {
            return Vec3A::splat(scene.is_clear(ray, threshold).into());
        }
        let mut share = Vec3A::ONE;
        for _ in 0..MOST_BOUNCES {
            let Some(hit) = scene.nearest(ray, threshold) else { return share };
            let contact = scene.contact(&hit, &ray);
            share *= Glass::clearness(&contact.surface, contact.normal.dot(beam.toward).abs());
            if share == Vec3A::ZERO {
                break;
            }
            ray = Ray::new(contact.beyond, beam.toward, 0.0, ray.tmax - hit.distance);
        }
        Vec3A::ZERO
    }

    fn background(&self, point: Vec2, ray: &Ray, dice: Dice) -> Sample {
        let Tracer { view, lighting, gain, is_transparent, .. } = self.stage;
        if !is_transparent && lighting.surroundings.as_ref().is_some_and(|surroundings| surroundings.is_backdrop) {
            let color = lighting.sky(ray.direction) * gain;
            return Sample { color: color.extend(1.0), albedo: color.min(Vec3A::ONE), normal: Vec3A::ZERO };
        }
        let lit = view.on_floor(ray).map_or(Vec3A::ONE, |spot| self.share_of_light_on_floor(spot, dice));
        self.stage.on_backdrop(point, lit)
    }

    /// The floor only catches shadows: it is in no reflection, and hides no light.
    fn share_of_light_on_floor(&self, point: Vec3A, dice: Dice) -> Vec3A {
        /// The shadow fades between these distances, in radii of the scene, so that a cut-out has a clear rim.
        const FADING: [f32; 2] = [1.0, 3.0];
        let Tracer { view, lighting, .. } = self.stage;
        let depth = (FADING[1] - (point - view.centre).with_y(0.0).length()) / (FADING[1] - FADING[0]);
        if depth <= 0.0 {
            return Vec3A::ONE;
        }
        let choice = dice.roll(Choice::BrightPart);
        let (toward, lux) = match &lighting.surroundings {
            Some(surroundings) => (surroundings.aim_from_floor(choice), surroundings.lux_on_floor),
            None => (cosine_weighted(Vec3A::Y, choice), lighting.sky(Vec3A::Y) * PI),
        };
        let mut possible = lux;
        let mut hidden = lux * (1.0 - self.clearness(point, &Beam { toward, distance: f32::INFINITY, lux }, dice));
        for (lamp, share) in lighting.some_lamps(|| dice.roll(Choice::Fate).x).filter(|(lamp, _)| lamp.casts_shadows) {
            let beam = lamp.beam(point, dice.roll(Choice::SpotOnLamp));
            possible += beam.on(Vec3A::Y) * share;
            hidden += beam.on(Vec3A::Y) * share * (1.0 - self.clearness(point, &beam, dice));
        }
        1.0 - hidden / possible.max(Vec3A::splat(1e-20)) * depth.min(1.0).powi(2)
    }
}

/// The weight of a sample that was drawn with one density, when another could have drawn it too.
fn power_heuristic(own: f32, rival: f32) -> f32 {
    (1.0 + (rival / own).powi(2)).recip()
}
