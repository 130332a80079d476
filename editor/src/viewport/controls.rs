//! The buttons over the viewport, and its compass.

use super::Viewport;
use super::camera::ViewCamera;
use super::gizmo::edits_pivot;
use super::toolbar::{plate, toolbar_row};
use crate::action::{Action, Shading, Side, Tool};
use crate::session::{PanelContext, commands};
use crate::theme;
use crate::widgets::{Labelled, line};
use egui::{Align2, Button, Color32, Rect, Sense, Ui, Vec2, vec2};
use glam::DVec3;

/// In a narrower panel, some buttons go into a menu.
const ROOM_FOR_ALL: f32 = 770.0;

impl Viewport {
    pub(super) fn show_controls(&mut self, ui: &mut Ui, context: &mut PanelContext, camera: &ViewCamera) {
        let mut bar = toolbar_row(ui, camera.screen, 0);
        bar.spacing_mut().item_spacing.x = 6.0;
        button_group(&mut bar, |ui| self.tool_buttons(ui, context));
        button_group(&mut bar, |ui| self.mode_buttons(ui, context));
        if camera.screen.width() >= ROOM_FOR_ALL {
            button_group(&mut bar, |ui| self.shading_buttons(ui, context));
            button_group(&mut bar, |ui| self.gizmo_buttons(ui, context));
        } else {
            let rest = |ui: &mut Ui| {
                self.shading_buttons(ui, context);
                ui.separator();
                self.gizmo_buttons(ui, context);
            };
            button_group(&mut bar, |ui| drop(ui.menu_button("More", rest)));
        }
        self.show_view_name(ui, context, camera);
        if !self.orbit.is_2d {
            compass(ui, context, camera);
        }
    }

    fn tool_buttons(&self, ui: &mut Ui, context: &mut PanelContext) {
        // A pivot can only be moved.
        let places_pivot = context.active_node().is_some_and(edits_pivot);
        let current = if places_pivot { Tool::Move } else { self.gizmo.tool };
        for tool in [Tool::Move, Tool::Turn, Tool::Scale] {
            if places_pivot && tool != Tool::Move {
                ui.disable();
            }
            let help =
                format!("{tool:?} the selection by its handles, or press {}", Action::Grab(tool).shortcut(ui.ctx()));
            if toggle(ui, current == tool, &format!("{tool:?}"), &help) {
                context.act(Action::Tool(tool));
            }
        }
    }

    fn gizmo_buttons(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        if toggle(ui, self.gizmo.is_local, "Local", "Move and turn along the node's own axes") {
            self.gizmo.is_local = !self.gizmo.is_local;
        }
        if toggle(ui, self.gizmo.snaps, "Snap", "Go in steps of 0.1 m, 15° and 0.1. Holding Ctrl does the opposite.") {
            self.gizmo.snaps = !self.gizmo.snaps;
        }
        let Some(node) = context.active_node().filter(|node| node.has_pivot()) else { return };
        let help = "Drag the pivot, and leave what the Transform holds where it is";
        if toggle(ui, edits_pivot(node), "Edit Pivot", help) {
            context.issue(commands::set(node, "edit_pivot", (!edits_pivot(node)).into()));
        }
    }

    fn shading_buttons(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        for (shading, help) in [
            (Shading::Lit, "Materials and textures"),
            (Shading::Edges, "Materials, with the edges of faces"),
            (Shading::Wireframe, "The edges alone"),
            (Shading::Checker, "A chequered pattern in place of materials, which shows where UVs stretch and are cut"),
        ] {
            if toggle(ui, self.shading == shading, &format!("{shading:?}"), help) {
                context.act(Action::Shade(shading));
            }
        }
        self.has_shadows ^= toggle(ui, self.has_shadows, "Shadows", "Those of the main light, and ambient occlusion");
    }

    fn mode_buttons(&self, ui: &mut Ui, context: &mut PanelContext) {
        let help = format!("Face XY, and paint flat shapes in order ({})", Action::Toggle2d.shortcut(ui.ctx()));
        if toggle(ui, self.orbit.is_2d, "2D", &help) {
            context.act(Action::Toggle2d);
        }
        let help = format!("Pick points, edges or faces ({})", Action::Picking.shortcut(ui.ctx()));
        if toggle(ui, self.picker.is_on, "Pick", &help) {
            context.act(Action::Picking);
        }
        let help = format!("Paint a vertex group of the selected object ({})", Action::Paint.shortcut(ui.ctx()));
        if toggle(ui, self.brush.is_on, "Weights", &help) {
            context.act(Action::Paint);
        }
        if toggle(ui, *context.shows_health(), "Health", "Mark what keeps the selection from being a sound solid") {
            context.act(Action::ShowHealth);
        }
    }

    fn show_view_name(&self, ui: &Ui, context: &PanelContext, camera: &ViewCamera) {
        let name = match (self.through.as_ref().and_then(|id| context.scene.by_id(id)), self.orbit.side) {
            (Some(node), _) => format!("Through {}", node.label()),
            (None, _) if self.orbit.is_2d => "2D".into(),
            (None, Some(side)) => format!("{side:?}, orthographic"),
            (None, None) if camera.is_orthographic => "Orthographic".into(),
            (None, None) => "Perspective".into(),
        };
        let plate = ui.painter().add(egui::Shape::Noop);
        let written = line(ui.painter(), camera.screen.shrink(8.0), Align2::LEFT_BOTTOM, &name, 12.0, theme::WEAK);
        ui.painter().set(plate, egui::Shape::rect_filled(written.expand(3.0), 3, theme::DEEP.gamma_multiply(0.8)));
        ui.interact(written, ui.id().with("view"), Sense::hover()).labelled(|| format!("View: {name}"));
    }
}

fn button_group(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    plate().inner_margin(2).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        contents(ui);
    });
}

/// Whether it was clicked.
fn toggle(ui: &mut Ui, is_on: bool, text: &str, help: &str) -> bool {
    ui.add(Button::selectable(is_on, text).sense(Sense::CLICK)).on_hover_text(help).clicked()
}

struct CompassEnd {
    side: Side,
    axis: usize,
    is_positive: bool,
    /// In the camera's space.
    direction: DVec3,
}

/// The six directions, each a way to look from there.
fn compass(ui: &Ui, context: &mut PanelContext, camera: &ViewCamera) {
    let centre = camera.screen.right_bottom() - Vec2::splat(46.0);
    let mut ends = Vec::new();
    for (axis, [positive, negative]) in
        [[Side::Right, Side::Left], [Side::Top, Side::Bottom], [Side::Front, Side::Back]].into_iter().enumerate()
    {
        let direction = camera.axes.transpose() * DVec3::AXES[axis];
        ends.push(CompassEnd { side: positive, axis, is_positive: true, direction });
        ends.push(CompassEnd { side: negative, axis, is_positive: false, direction: -direction });
    }
    ends.sort_by(|a, b| a.direction.z.total_cmp(&b.direction.z));
    for CompassEnd { side, axis, is_positive, direction } in ends {
        let area =
            Rect::from_center_size(centre + vec2(direction.x as f32, -direction.y as f32) * 29.0, Vec2::splat(16.0));
        let response =
            ui.interact(area, ui.id().with(side as u8), Sense::CLICK).labelled(|| format!("Look from {side:?}"));
        let color = if response.hovered() { Color32::WHITE } else { theme::AXES[axis] };
        if is_positive {
            ui.painter().line_segment([centre, area.center()], (1.5, color));
            ui.painter().circle_filled(area.center(), 8.0, color);
            line(ui.painter(), area, Align2::CENTER_CENTER, ["X", "Y", "Z"][axis], 11.0, Color32::BLACK);
        } else {
            ui.painter().circle(area.center(), 6.0, color.gamma_multiply(0.2), (1.0, color.gamma_multiply(0.6)));
        }
        if response.on_hover_text(format!("{side:?}")).clicked() {
            context.act(Action::LookFrom(side));
        }
    }
}
