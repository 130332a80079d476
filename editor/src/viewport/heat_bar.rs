//! The bar that says which preview or heat map is shown.

use super::toolbar::{plate, toolbar_row};
use crate::drawing::heat::{HeatScale, color};
use crate::session::{PanelContext, previewable};
use crate::summary;
use crate::widgets::Labelled;
use egui::{Rect, Sense, Ui, vec2};
use glam::Vec3;

/// Under the toolbar, while the viewport shows something else than the scene. Returns whether it is closed.
pub fn show(ui: &mut Ui, context: &mut PanelContext, screen: Rect, row: usize) -> bool {
    let preview = context.preview().clone().and_then(|(id, output)| Some((context.scene.by_id(&id)?, output)));
    if preview.is_none() && context.heat().is_none() {
        return false;
    }
    plate().show(&mut toolbar_row(ui, screen, row), |ui| ui.horizontal(|ui| contents(ui, context, preview)));
    context.preview().is_none() && context.heat().is_none()
}

fn contents(ui: &mut Ui, context: &mut PanelContext, preview: Option<(nestwire_graph::Node, String)>) {
    if let Some((node, output)) = preview {
        ui.menu_button(format!("Preview of {}.{output}", node.label()), |ui| {
            for other in previewable(context.scene, node) {
                if ui.button(other).clicked() {
                    *context.preview() = Some((node.shared_id(), other.into()));
                }
            }
        });
    }
    if let Some(name) = context.heat() {
        ui.label(format!("Heat map of {name}"));
    }
    if let Some(scale) = context.results.drawing.heat_scale {
        legend(ui, scale);
    } else if context.heat().is_some() {
        ui.weak("which nothing that is drawn has");
    }
    let close = ui.small_button("✖").labelled(|| "Show the scene".into());
    if close.on_hover_text("Show the scene again").clicked() {
        *context.preview() = None;
        *context.heat() = None;
    }
}

fn legend(ui: &mut Ui, scale: HeatScale) {
    const STEPS: u8 = 40;
    let low = summary::number(scale.low);
    let high = summary::number(scale.high);
    ui.weak(&low);
    let (rect, bar) = ui.allocate_exact_size(vec2(2.0 * f32::from(STEPS), 12.0), Sense::hover());
    for step in (0..STEPS).map(f32::from) {
        let Vec3 { x, y, z } = color(step / f32::from(STEPS - 1));
        ui.painter().rect_filled(rect.with_min_x(rect.left() + 2.0 * step), 0, egui::Rgba::from_rgb(x, y, z));
    }
    bar.labelled(|| format!("From {low} to {high}"));
    ui.weak(high);
}
