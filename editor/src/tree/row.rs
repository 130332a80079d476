//! One row: its triangle, name and switches.

use super::Tree;
use crate::session::{PanelContext, commands};
use crate::theme;
use crate::widgets::{Labelled, TextShape, disclosure, help_text, line, text_field};
use egui::{Align2, Color32, Rect, Response, Sense, Ui, UiBuilder, vec2};
use nestwire_graph::{InputState, Node};

impl Tree {
    /// `rect` starts at the node's indent.
    pub(super) fn show_row(&mut self, ui: &mut Ui, context: &mut PanelContext, node: Node, rect: Rect, row: &Response) {
        let is_selected = context.selection.contains(node.id());
        if is_selected || row.contains_pointer() {
            ui.painter().rect_filled(row.rect, 0, if is_selected { theme::ACCENT } else { theme::CARD });
        }
        let triangle = rect.with_max_x(rect.left() + 14.0);
        if node.held().len() > 0 {
            self.show_triangle(ui, node, triangle, row);
        }
        let dot = Rect::from_center_size(triangle.right_center() + vec2(6.0, 0.0), vec2(9.0, 9.0));
        let rounding = if node.kind().holds() { 2 } else { 5 };
        ui.painter().rect_filled(dot, rounding, theme::of_kind(node.kind()).gamma_multiply(1.45));

        let mut text = rect.with_min_x(dot.right() + 6.0).with_max_x(rect.right() - 10.0);
        let mut is_dim = false;
        for (input, glyph) in [("visible", "👁"), ("enabled", "⚡")] {
            let Some(state) = node.input_state(input).filter(|state| !state.is_own) else { continue };
            let place = text.with_min_x(text.right() - 18.0);
            text.max.x = place.left();
            is_dim |= !show_switch(ui, context, place, node, &state, glyph);
        }
        if self.show_renaming(ui, context, node, text) {
            return;
        }
        let diagnostic = context.results.diagnostics.by_node.get(node.id());
        let color = diagnostic.map_or(if is_dim { theme::WEAK } else { theme::TEXT }, |diagnostic| diagnostic.color());
        paint_name(ui.painter(), text, node, color);
        if let Some(diagnostic) = diagnostic {
            row.clone().on_hover_text(help_text(&diagnostic.message));
        }
    }

    fn show_triangle(&mut self, ui: &Ui, node: Node, rect: Rect, row: &Response) {
        let is_open = self.rows.is_open(node);
        let toggle = ui.interact(rect, row.id.with("open"), Sense::CLICK).labelled(|| format!("Open {}", node.id()));
        let color = if toggle.hovered() { theme::TEXT } else { theme::WEAK };
        disclosure(ui.painter(), rect.center(), 4.5, is_open, color);
        if toggle.clicked() {
            self.rows.set_open(node, !is_open);
            ui.request_repaint();
        }
    }

    /// Returns whether this node is being renamed.
    fn show_renaming(&mut self, ui: &mut Ui, context: &mut PanelContext, node: Node, rect: Rect) -> bool {
        let Some(renaming) = self.renaming.as_mut().filter(|renaming| *renaming.node == *node.id()) else {
            return false;
        };
        let id = ui.id().with("renaming");
        if !renaming.has_begun {
            renaming.has_begun = true;
            ui.memory_mut(|memory| memory.request_focus(id));
            crate::widgets::select_all(ui, id, node.label());
        }
        let (_, name) =
            text_field(&mut ui.new_child(UiBuilder::new().max_rect(rect)), rect, id, node.label(), TextShape::Line);
        if let Some(name) = name {
            context.issue(commands::rename(node, &name));
        }
        if !ui.memory(|memory| memory.has_focus(id)) {
            self.renaming = None;
        }
        true
    }
}

/// Its kind follows, if there is room and the name does not say it already.
fn paint_name(painter: &egui::Painter, rect: Rect, node: Node, color: Color32) {
    let written = line(painter, rect, Align2::LEFT_CENTER, node.label(), 13.5, color);
    let kind = node.kind().name();
    let has_room = rect.right() - written.right() > 7.0 * kind.len() as f32 + 8.0;
    if has_room && !node.label().to_lowercase().starts_with(&kind.to_lowercase()) {
        line(painter, rect.with_min_x(written.right() + 8.0), Align2::LEFT_CENTER, kind, 11.5, theme::WEAK);
    }
}

/// The switch of a Bool input. Returns whether it is on.
fn show_switch(ui: &Ui, context: &mut PanelContext, rect: Rect, node: Node, state: &InputState, glyph: &str) -> bool {
    let input = state.input.name();
    let is_wired = !state.wires.is_empty();
    let is_on = if is_wired { context.value_as(node, input) } else { state.literal.to() }.unwrap_or(true);
    let id = ui.id().with((node.id(), input));
    let response = ui.interact(rect, id, Sense::CLICK).labelled(|| format!("{input} {}", node.id()));
    let color = if response.hovered() && !is_wired { Color32::WHITE } else { theme::WEAK };
    line(ui.painter(), rect, Align2::CENTER_CENTER, glyph, 13.0, color.gamma_multiply(if is_on { 1.0 } else { 0.5 }));
    if !is_on {
        ui.painter().line_segment([rect.center() + vec2(-6.0, 5.0), rect.center() + vec2(6.0, -5.0)], (1.2, color));
    }
    if is_wired {
        response.on_hover_text(format!("Its {input} is wired"));
    } else if response.on_hover_text(input).clicked() {
        context.issue(commands::set(node, input, (!is_on).into()));
    }
    is_on
}
