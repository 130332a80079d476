//! Whether the selection is a sound solid: the counts of its faults, and marks where those are.

use super::camera::ViewCamera;
use super::toolbar::plate;
use crate::session::PanelContext;
use crate::theme;
use egui::{Align, Color32, Layout, Stroke, Ui, UiBuilder, vec2};
use nestwire_nodes::health::{Fault, Report};

/// In the order of a report's faults.
const COLORS: [Color32; 5] = [
    theme::ERROR,
    Color32::from_rgb(0xe0, 0x70, 0xff),
    theme::WARNING,
    Color32::from_rgb(0x40, 0xe0, 0xd0),
    theme::AXES[2],
];
/// Of each fault. More would cost frames, and show no more.
const MOST_MARKS: usize = 4000;
/// An edge that is shorter than this many points gets a ring, or nobody would find it.
const RING: f32 = 5.0;
/// The room that the name of the view takes beneath the list.
const VIEW_NAME: f32 = 26.0;

pub fn show(ui: &mut Ui, context: &mut PanelContext, camera: &ViewCamera) {
    if !*context.shows_health() {
        return;
    }
    let report = context.results.health.as_ref().map(|health| &health.report);
    if let Some(Ok(Some(report))) = report {
        for (fault, color) in report.faults.iter().zip(COLORS) {
            mark(ui, camera, fault, color);
        }
    }
    let area = camera.screen.shrink2(vec2(6.0, VIEW_NAME));
    let mut corner = ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::bottom_up(Align::Min)));
    plate().show(&mut corner, |ui| match report {
        None => drop(ui.weak("Health is known once the scene is evaluated")),
        Some(Err(error)) => drop(ui.label(crate::widgets::prose(&error.to_string(), 13.5, theme::ERROR))),
        Some(Ok(None)) => drop(ui.weak("Select something with faces to see its health")),
        Some(Ok(Some(report))) => list(ui, report),
    });
}

/// From the bottom up.
fn list(ui: &mut Ui, report: &Report) {
    for (fault, color) in report.faults.iter().zip(COLORS).rev() {
        ui.colored_label(if fault.count == 0 { theme::WEAK } else { color }, fault.to_string());
    }
    ui.strong(if report.is_sound() { "A sound solid" } else { "Not a sound solid" });
}

/// Through all that is in front, since faults are often within.
fn mark(ui: &Ui, camera: &ViewCamera, fault: &Fault, color: Color32) {
    for ends in fault.edges.iter().step_by(fault.edges.len().div_ceil(MOST_MARKS).max(1)) {
        let Some([from, to]) = camera.project_line(ends.map(|end| end.as_dvec3())) else { continue };
        ui.painter().line_segment([from, to], Stroke::new(2.0, color));
        if from.distance(to) < RING {
            ui.painter().circle_stroke(from, RING, Stroke::new(1.0, color));
        }
    }
}
