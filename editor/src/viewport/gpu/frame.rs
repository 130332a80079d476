//! What changes with the point of view: the shader's `Frame`, and the ground grid.

use super::super::drawing::{Drawing, split};
use super::super::{Lens, Shading};
use crate::theme;
use bytemuck::{Pod, Zeroable};
use egui::Color32;
use glam::{DMat4, DVec2, DVec3, Vec3};
use nestwire_graph::{Fixture, LightShape};

const MOST_LAMPS: usize = 8;
/// Lights that put more than this on the middle of the scene are dimmed to it, as in rendered images.
const MOST_LUX: f64 = 1.5 * std::f64::consts::PI;

type Lamp = [[f32; 4]; 4];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Frame {
    to_clip: [f32; 16],
    eye: [[f32; 4]; 2],
    back: [f32; 4],
    screen: [f32; 4],
    edge_color: [f32; 4],
    lamps: [Lamp; MOST_LAMPS],
}

impl Frame {
    pub fn new(drawing: &Drawing, lens: &Lens, shading: Shading, [width, height]: [u32; 2]) -> Self {
        let [low, high] = drawing.bounds.unwrap_or([lens.eye; 2]);
        // An orthographic view also sees what is behind its eye.
        let reach = (low.midpoint(high).distance(lens.eye) + low.distance(high)).max(20.0 * lens.focus);
        let projection =
            if lens.is_orthographic { lens.projection(0.5 / reach, 0.5) } else { lens.projection(0.0, lens.near) };
        let lamps = lamps(drawing, lens, low.midpoint(high));
        Self {
            to_clip: (projection * DMat4::from_mat3(lens.axes.transpose())).as_mat4().to_cols_array(),
            eye: split(lens.eye).map(|part| part.extend(0.0).into()),
            back: lens.axes.z_axis.as_vec3().extend(lens.is_orthographic.into()).into(),
            screen: [width as f32, height as f32, height as f32 / lens.screen.height(), lamps.len() as f32],
            edge_color: if shading == Shading::Wireframe && !drawing.is_sheet {
                [0.82, 0.85, 0.9, 0.6]
            } else {
                [0.04, 0.05, 0.07, 0.5]
            },
            lamps: std::array::from_fn(|index| lamps.get(index).copied().unwrap_or_default()),
        }
    }
}

/// The scene's first lights, or else a studio's, which follow the view.
fn lamps(drawing: &Drawing, lens: &Lens, middle: DVec3) -> Vec<Lamp> {
    let lights = drawing.fixtures.iter().filter_map(|(_, world, fixture)| {
        if let Fixture::Light(light) = fixture { Some((world, light)) } else { None }
    });
    let lights = Vec::from_iter(lights.take(MOST_LAMPS));
    if lights.is_empty() {
        let sun = |from: [f64; 3], color: [f32; 4]| {
            [[0.0; 4], (lens.axes * DVec3::from(from).normalize()).as_vec3().extend(0.0).into(), color, [0.0; 4]]
        };
        return vec![sun([-0.55, 0.62, 0.7], [2.2, 2.1, 1.92, 0.0]), sun([0.9, 0.15, -0.2], [0.5, 0.58, 0.68, 0.0])];
    }
    let radius = drawing.bounds.map_or(1.0, |[low, high]| low.distance(high) / 2.0);
    let lux = lights.iter().map(|(world, light)| {
        light.intensity
            / if light.shape == LightShape::Sun {
                1.0
            } else {
                world.translation.distance(middle).max(radius / 2.0).powi(2)
            }
    });
    let dimming = (MOST_LUX / lux.fold(0.0, f64::max)).min(1.0);
    let lamps = lights.into_iter().map(|(world, light)| {
        let [inner, outer] = if light.shape == LightShape::Spot {
            [light.inner_angle, light.outer_angle].map(|angle| angle.to_radians().cos() as f32)
        } else {
            [-1.0, -2.0]
        };
        [
            (world.translation - lens.eye).as_vec3().extend((light.shape != LightShape::Sun).into()).into(),
            world.z_axis.normalize_or(DVec3::Z).as_vec3().extend(light.range as f32).into(),
            light.color.0.map(|channel| (channel * light.intensity * dimming) as f32),
            [inner, outer, 0.0, 0.0],
        ]
    });
    lamps.collect()
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GridVertex {
    position: Vec3,
    outward: [f32; 2],
    color: [f32; 4],
}

/// Lines a power of ten apart, on the ground, or on the plane that an axis view faces.
pub fn grid(lens: &Lens, ink: Color32) -> Vec<GridVertex> {
    let faced = (0..3).find(|&axis| lens.is_orthographic && lens.axes.z_axis[axis].abs() > 0.999_999).unwrap_or(1);
    let (axes, target) = ([(faced + 1) % 3, (faced + 2) % 3], lens.eye - lens.axes.z_axis * lens.focus);
    let level = (lens.point_size(target) * 110.0).log10();
    let (pitch, faintness) = (10f64.powf(level.floor()), level.fract().rem_euclid(1.0) as f32);
    let radius = (10f64.powf(level) * 26.0).max(lens.point_size(target) * f64::from(lens.screen.width()));

    let mut vertices = Vec::new();
    for (across, along) in [(axes[0], axes[1]), (axes[1], axes[0])] {
        let [first, last] = [-radius, radius].map(|side| ((target[across] + side) / pitch) as i64);
        for step in (first..=last).take(4000) {
            let (color, alpha) = match step {
                0 => (theme::AXES[along], 0.6),
                _ if step % 100 == 0 => (ink, 0.17),
                _ if step % 10 == 0 => (ink, 0.17 - 0.07 * faintness),
                _ => (ink, 0.1 * (1.0 - faintness).powi(2)),
            };
            vertices.extend([-1.0, 1.0].map(|end| {
                let mut point = DVec3::ZERO;
                (point[across], point[along]) = (step as f64 * pitch, target[along] + end * radius);
                let (outward, [red, green, blue, _]) =
                    (DVec2::new((point[across] - target[across]) / radius, end), color.to_normalized_gamma_f32());
                GridVertex {
                    position: (point - lens.eye).as_vec3(),
                    outward: outward.as_vec2().into(),
                    color: [red, green, blue, alpha],
                }
            }));
        }
    }
    vertices
}
