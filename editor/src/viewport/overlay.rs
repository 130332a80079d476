//! What is drawn over the scene and can be clicked: pivot markers, cameras and lights.

use super::camera::{ViewCamera, upright_axes};
use crate::drawing::Marker;
use crate::session::PanelContext;
use crate::widgets::Labelled;
use crate::{Id, theme};
use egui::{Color32, Pos2, Rect, Sense, Stroke, Ui, Vec2};
use glam::{DAffine3, DVec3};
use nestwire_graph::{CameraOrLight, LightShape};

/// More cameras and lights than this would hide the scene.
const MAX_SHOWN: usize = 500;
/// How near to a mark, in points, the pointer is on it.
const REACH: f32 = 9.0;
/// Of the outline of a camera or a light, in points.
const SYMBOL_SIZE: f64 = 46.0;

/// Returns the node whose mark is under the pointer. The camera that is looked through has none.
pub fn show(ui: &Ui, context: &PanelContext, camera: &ViewCamera, through: Option<&Id>) -> Option<Id> {
    let mut overlay = Overlay { ui, context, camera, hovered: None };
    let symbols = context.results.drawing.cameras_and_lights.iter().filter(|(id, ..)| Some(id) != through);
    for (id, world, camera_or_light) in symbols.take(MAX_SHOWN) {
        overlay.symbol(id, world, camera_or_light);
    }
    for marker in context.results.markers.iter().filter(|marker| marker.size > 0.0) {
        overlay.pivot(marker);
    }
    overlay.hovered
}

struct Overlay<'a> {
    ui: &'a Ui,
    context: &'a PanelContext<'a>,
    camera: &'a ViewCamera,
    hovered: Option<Id>,
}

impl Overlay<'_> {
    fn symbol(&mut self, id: &Id, world: &DAffine3, camera_or_light: &CameraOrLight) {
        let Some(at) = self.mark(id, "Symbol of", world.translation, REACH) else { return };
        let color = self.color_of(id);
        let axes = upright_axes(&world.matrix3);
        let unit = SYMBOL_SIZE * self.camera.point_size(world.translation);
        for ends in outline_of(camera_or_light) {
            self.line(ends.map(|end| world.translation + axes * end * unit), Stroke::new(1.2, color));
        }
        self.ui.painter().circle(at, 4.0, color, (1.0, Color32::BLACK));
        if let CameraOrLight::Light(_) = camera_or_light {
            for eighth in 0..8u8 {
                let ray = Vec2::angled(f32::from(eighth) * std::f32::consts::FRAC_PI_4);
                self.ui.painter().line_segment([at + ray * 7.0, at + ray * 11.0], (1.2, color));
            }
        }
    }

    fn pivot(&mut self, Marker { node, centre, size }: &Marker) {
        let radius = (size / 2.0 / self.camera.point_size(*centre)) as f32;
        let Some(at) = self.mark(node, "Pivot of", *centre, radius) else { return };
        for (axis, color) in DVec3::AXES.into_iter().zip(theme::AXES) {
            self.line([-0.5, 0.5].map(|end| centre + axis * end * size), Stroke::new(2.0, color));
        }
        ball(self.ui, at, (radius * 0.2).clamp(2.5, 60.0), self.color_of(node));
    }

    /// Makes a spot that the pointer can be on. Returns where it is, unless it is behind the eye or its node is gone.
    fn mark(&mut self, id: &Id, label: &str, centre: DVec3, radius: f32) -> Option<Pos2> {
        self.context.scene.by_id(id)?;
        let at = self.camera.project(centre)?;
        let area = Rect::from_center_size(at, Vec2::splat(2.0 * radius));
        self.ui.interact(area, self.ui.id().with(id), Sense::hover()).labelled(|| format!("{label} {id}"));
        if self.ui.pointer_interact_pos().is_some_and(|pointer| pointer.distance(at) <= REACH) {
            self.hovered = Some(id.clone());
        }
        Some(at)
    }

    fn color_of(&self, id: &Id) -> Color32 {
        if self.context.selection.contains(id) {
            theme::SELECTED
        } else if self.context.results.drawing.is_2d {
            theme::WIDGET
        } else {
            theme::TEXT
        }
    }

    fn line(&self, ends: [DVec3; 2], stroke: Stroke) {
        if let Some(ends) = self.camera.project_line(ends) {
            self.ui.painter().line_segment(ends, stroke);
        }
    }
}

fn ball(ui: &Ui, at: Pos2, radius: f32, color: Color32) {
    ui.painter().circle(at, radius, color.lerp_to_gamma(Color32::BLACK, 0.3), (1.0, Color32::BLACK));
    ui.painter().circle_filled(at - Vec2::splat(radius * 0.15), radius * 0.72, color);
    ui.painter().circle_filled(at - Vec2::splat(radius * 0.35), radius * 0.22, Color32::WHITE);
}

/// Lines in its own space, about one unit long.
fn outline_of(camera_or_light: &CameraOrLight) -> Vec<[DVec3; 2]> {
    match camera_or_light {
        CameraOrLight::Camera(camera) => {
            let (sin, cos) = (camera.fov / 2.0).to_radians().sin_cos();
            let roof =
                [-0.6, 0.6].map(|side| [DVec3::new(side * sin, 1.1 * sin, -cos), DVec3::new(0.0, 1.6 * sin, -cos)]);
            [pyramid(DVec3::new(1.5 * sin, sin, cos)), roof.into()].concat()
        }
        CameraOrLight::Light(light) if light.shape == LightShape::Spot => {
            let (sin, cos) = light.outer_angle.to_radians().sin_cos();
            pyramid(DVec3::new(sin, sin, cos))
        }
        CameraOrLight::Light(light) if light.shape == LightShape::Sun => vec![[DVec3::ZERO, DVec3::NEG_Z * 1.5]],
        CameraOrLight::Light(_) | CameraOrLight::Environment(_) => Vec::new(),
    }
}

/// With its tip at the origin, and its base toward -Z.
fn pyramid(half: DVec3) -> Vec<[DVec3; 2]> {
    let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| DVec3::new(x, y, -1.0) * half);
    let mut lines = Vec::new();
    for index in 0..4 {
        lines.push([DVec3::ZERO, corners[index]]);
        lines.push([corners[index], corners[(index + 1) % 4]]);
    }
    lines
}
