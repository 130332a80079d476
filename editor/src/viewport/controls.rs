//! The buttons over the viewport, and its compass.

use super::camera::{Lens, Side};
use super::gizmo::{Tool, edits_pivot};
use super::{Shading, Viewport};
use crate::app::Action;
use crate::session::{Desk, commands};
use crate::theme;
use crate::widgets::{labelled, line};
use egui::{Align2, Button, Color32, Frame, Rect, Sense, Ui, UiBuilder, Vec2, vec2};
use glam::DVec3;

impl Viewport {
    pub(super) fn show_controls(&mut self, ui: &mut Ui, desk: &mut Desk, lens: &Lens) {
        let mut bar = ui.new_child(
            UiBuilder::new().max_rect(lens.screen.shrink(6.0)).layout(egui::Layout::left_to_right(egui::Align::Min)),
        );
        bar.spacing_mut().item_spacing.x = 6.0;
        let group = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
            Frame::new().fill(theme::DEEP.gamma_multiply(0.9)).corner_radius(5).inner_margin(2).show(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 1.0;
                contents(ui);
            });
        };
        let toggle = |ui: &mut Ui, is_on: bool, text: &str, help: &str| {
            ui.add(Button::selectable(is_on, text).sense(Sense::CLICK)).on_hover_text(help).clicked()
        };
        group(&mut bar, &mut |ui| {
            // A pivot can only be moved.
            let places_pivot = desk.selection.active(desk.scene).is_some_and(edits_pivot);
            let current = if places_pivot { Tool::Move } else { self.gizmo.tool };
            for tool in [Tool::Move, Tool::Turn, Tool::Scale] {
                if places_pivot && tool != Tool::Move {
                    ui.disable();
                }
                let help = format!("{tool:?} the selection by its handles ({})", Action::Tool(tool).shortcut(ui.ctx()));
                if toggle(ui, current == tool, &format!("{tool:?}"), &help) {
                    desk.act(Action::Tool(tool));
                }
            }
        });
        group(&mut bar, &mut |ui| {
            self.gizmo.is_local ^= toggle(ui, self.gizmo.is_local, "Local", "Move and turn along the node's own axes");
            self.gizmo.snaps ^= toggle(
                ui,
                self.gizmo.snaps,
                "Snap",
                "Go in steps of 0.1 m, 15° and 0.1. Holding Ctrl does the opposite.",
            );
            if let Some(node) = desk.selection.active(desk.scene).filter(|node| node.has_pivot())
                && toggle(
                    ui,
                    edits_pivot(node),
                    "Edit Pivot",
                    "Drag the pivot, and leave what the Transform holds where it is",
                )
            {
                desk.issue(commands::set(node, "edit_pivot", (!edits_pivot(node)).into()));
            }
        });
        group(&mut bar, &mut |ui| {
            for (shading, help) in [
                (Shading::Lit, "Materials and textures"),
                (Shading::Edges, "Materials, with the edges of faces"),
                (Shading::Wireframe, "The edges alone"),
            ] {
                if toggle(ui, self.shading == shading, &format!("{shading:?}"), help) {
                    desk.act(Action::Shade(shading));
                }
            }
        });
        group(&mut bar, &mut |ui| {
            let help = format!("Face XY, and paint flat shapes in order ({})", Action::Sheet.shortcut(ui.ctx()));
            if toggle(ui, self.orbit.is_sheet, "2D", &help) {
                desk.act(Action::Sheet);
            }
            let help = format!("Paint a vertex group of the selected object ({})", Action::Paint.shortcut(ui.ctx()));
            if toggle(ui, self.brush.is_on, "Paint", &help) {
                desk.act(Action::Paint);
            }
        });
        let name = match (self.through.as_ref().and_then(|id| desk.scene.by_id(id)), self.orbit.side) {
            (Some(camera), _) => format!("Through {}", camera.label()),
            (None, _) if self.orbit.is_sheet => "2D".into(),
            (None, Some(side)) => format!("{side:?}, orthographic"),
            (None, None) => if lens.is_orthographic { "Orthographic" } else { "Perspective" }.into(),
        };
        let plate = ui.painter().add(egui::Shape::Noop);
        let written = line(ui.painter(), lens.screen.shrink(8.0), Align2::LEFT_BOTTOM, &name, 12.0, theme::WEAK);
        ui.painter().set(plate, egui::Shape::rect_filled(written.expand(3.0), 3, theme::DEEP.gamma_multiply(0.8)));
        labelled(ui.interact(written, ui.id().with("view"), Sense::hover()), || format!("View: {name}"));
        if !self.orbit.is_sheet {
            compass(ui, desk, lens);
        }
    }
}

/// The six directions, each a way to look from there.
fn compass(ui: &Ui, desk: &mut Desk, lens: &Lens) {
    let centre = lens.screen.right_bottom() - Vec2::splat(46.0);
    let sides = [(Side::Right, Side::Left), (Side::Top, Side::Bottom), (Side::Front, Side::Back)];
    let ends = (0..3).flat_map(|axis| [(axis, sides[axis].0, 1.0), (axis, sides[axis].1, -1.0)]);
    let mut ends = Vec::from_iter(
        ends.map(|(axis, side, sign)| (axis, side, sign > 0.0, lens.axes.transpose() * DVec3::AXES[axis] * sign)),
    );
    ends.sort_by(|a, b| a.3.z.total_cmp(&b.3.z));
    for (axis, side, is_positive, direction) in ends {
        let area =
            Rect::from_center_size(centre + vec2(direction.x as f32, -direction.y as f32) * 29.0, Vec2::splat(16.0));
        let response =
            labelled(ui.interact(area, ui.id().with(side as u8), Sense::CLICK), || format!("Look from {side:?}"));
        let color = if response.hovered() { Color32::WHITE } else { theme::AXES[axis] };
        if is_positive {
            ui.painter().line_segment([centre, area.center()], (1.5, color));
            ui.painter().circle_filled(area.center(), 8.0, color);
            line(ui.painter(), area, Align2::CENTER_CENTER, ["X", "Y", "Z"][axis], 11.0, Color32::BLACK);
        } else {
            ui.painter().circle(area.center(), 6.0, color.gamma_multiply(0.2), (1.0, color.gamma_multiply(0.6)));
        }
        if response.on_hover_text(format!("{side:?}")).clicked() {
            desk.act(Action::LookFrom(side));
        }
    }
}
