//! The ground grid: lines a power of ten apart, of which the finest fade out as the view moves away.

use crate::theme;
use crate::viewport::ViewCamera;
use bytemuck::{Pod, Zeroable};
use egui::Color32;
use glam::{DVec2, DVec3, Vec3};

/// The finest lines are at most this many points apart, and at least a tenth of that.
const MAX_GAP: f64 = 110.0;
/// The grid reaches this many of those gaps from the target.
const RADIUS_IN_GAPS: f64 = 26.0;
const MAX_LINES: usize = 4000;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GridVertex {
    position: Vec3,
    outward: [f32; 2],
    color: [f32; 4],
}

/// Pairs of vertices, on the ground or on the plane that an axis view faces.
pub fn lines(camera: &ViewCamera, ink: Color32) -> Vec<GridVertex> {
    let is_faced = |axis: &usize| camera.is_orthographic && camera.axes.z_axis[*axis].abs() > 0.999_999;
    let normal = (0..3).find(is_faced).unwrap_or(1);
    let axes = [(normal + 1) % 3, (normal + 2) % 3];
    let target = camera.eye - camera.axes.z_axis * camera.focus;
    let point_size = camera.point_size(target);
    let level = (point_size * MAX_GAP).log10();
    let pitch = 10f64.powf(level.floor());
    let faintness = level.fract().rem_euclid(1.0) as f32;
    let radius = (10f64.powf(level) * RADIUS_IN_GAPS).max(point_size * f64::from(camera.screen.width()));

    let mut vertices = Vec::new();
    for (across, along) in [(axes[0], axes[1]), (axes[1], axes[0])] {
        let first = ((target[across] - radius) / pitch) as i64;
        let last = ((target[across] + radius) / pitch) as i64;
        for step in (first..=last).take(MAX_LINES) {
            let color = if step == 0 { theme::AXES[along] } else { ink };
            let [red, green, blue, _] = color.to_normalized_gamma_f32();
            for end in [-1.0, 1.0] {
                let mut point = DVec3::ZERO;
                point[across] = step as f64 * pitch;
                point[along] = target[along] + end * radius;
                vertices.push(GridVertex {
                    position: (point - camera.eye).as_vec3(),
                    outward: DVec2::new((point[across] - target[across]) / radius, end).as_vec2().into(),
                    color: [red, green, blue, opacity(step, faintness)],
                });
            }
        }
    }
    vertices
}

/// As `faintness` goes from 0 to 1, each power of ten takes on the look of the one below, so that no line pops.
fn opacity(step: i64, faintness: f32) -> f32 {
    if step == 0 {
        0.6
    } else if step % 100 == 0 {
        0.17
    } else if step % 10 == 0 {
        0.17 - 0.07 * faintness
    } else {
        0.1 * (1.0 - faintness).powi(2)
    }
}
