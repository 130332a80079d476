//! One row: its triangle, name and switches.

use super::Tree;
use crate::session::{Desk, commands};
use crate::theme;
use crate::widgets::{disclosure, labelled, line, typed};
use egui::{Align2, Color32, Rect, Response, Sense, Ui, UiBuilder, vec2};
use nestwire_graph::Node;

impl Tree {
    /// `rect` starts at the node's indent.
    pub(super) fn show_row(&mut self, ui: &mut Ui, desk: &mut Desk, node: Node, rect: Rect, row: &Response) {
        let is_selected = desk.selection.contains(node.id());
        if is_selected || row.contains_pointer() {
            ui.painter().rect_filled(row.rect, 0, if is_selected { theme::ACCENT } else { theme::CARD });
        }
        let (triangle, is_open) = (rect.with_max_x(rect.left() + 14.0), self.rows.is_open(node));
        if node.held().len() > 0 {
            let toggle =
                labelled(ui.interact(triangle, row.id.with("open"), Sense::CLICK), || format!("Open {}", node.id()));
            disclosure(
                ui.painter(),
                triangle.center(),
                4.5,
                is_open,
                if toggle.hovered() { theme::TEXT } else { theme::WEAK },
            );
            if toggle.clicked() {
                self.rows.set_open(node, !is_open);
                ui.request_repaint();
            }
        }
        let dot = Rect::from_center_size(triangle.right_center() + vec2(6.0, 0.0), vec2(9.0, 9.0));
        ui.painter().rect_filled(
            dot,
            if node.kind().holds() { 2 } else { 5 },
            theme::of_kind(node.kind()).gamma_multiply(1.45),
        );

        let mut text = rect.with_min_x(dot.right() + 6.0).with_max_x(rect.right() - 10.0);
        let mut is_dim = false;
        for (input, glyph) in [("visible", "👁"), ("enabled", "⚡")] {
            let Some(field) = node.field(input).filter(|field| !field.is_own) else { continue };
            let place = text.with_min_x(text.right() - 18.0);
            text.max.x = place.left();
            let is_wired = !field.wires.is_empty();
            let value = if is_wired {
                desk.value(node, input).and_then(|value| value.as_ref().ok())
            } else {
                Some(&field.literal)
            };
            let is_on = value.and_then(|value| value.to()).unwrap_or(true);
            is_dim |= !is_on;
            if switch(ui, place, node, input, glyph, is_on, is_wired) {
                desk.issue(commands::set(node, input, (!is_on).into()));
            }
        }
        if self.show_renaming(ui, desk, node, text) {
            return;
        }
        let note = desk.results.notes.by_node.get(node.id());
        let color = note.map_or(if is_dim { theme::WEAK } else { theme::TEXT }, |note| note.color());
        let written = line(ui.painter(), text, Align2::LEFT_CENTER, node.label(), 13.5, color);
        let kind = node.kind().name();
        if text.right() - written.right() > 7.0 * kind.len() as f32 + 8.0
            && !node.label().to_lowercase().starts_with(&kind.to_lowercase())
        {
            line(ui.painter(), text.with_min_x(written.right() + 8.0), Align2::LEFT_CENTER, kind, 11.5, theme::WEAK);
        }
        if let Some(note) = note {
            row.clone().on_hover_text(&note.message);
        }
    }

    fn show_renaming(&mut self, ui: &mut Ui, desk: &mut Desk, node: Node, rect: Rect) -> bool {
        let Some((_, has_begun)) = self.renaming.as_mut().filter(|(id, _)| **id == *node.id()) else { return false };
        let id = ui.id().with("renaming");
        if !std::mem::replace(has_begun, true) {
            ui.memory_mut(|memory| memory.request_focus(id));
            crate::widgets::select_all(ui, id, node.label());
        }
        let (_, name) = typed(&mut ui.new_child(UiBuilder::new().max_rect(rect)), rect, id, node.label(), false);
        if let Some(name) = name {
            desk.issue(commands::rename(node, &name));
        }
        self.renaming.take_if(|_| !ui.memory(|memory| memory.has_focus(id)));
        true
    }
}

/// Whether it was clicked.
fn switch(ui: &Ui, rect: Rect, node: Node, input: &str, glyph: &str, is_on: bool, is_wired: bool) -> bool {
    let response = labelled(ui.interact(rect, ui.id().with((node.id(), input)), Sense::CLICK), || {
        format!("{input} {}", node.id())
    });
    let color = if response.hovered() && !is_wired { Color32::WHITE } else { theme::WEAK };
    line(ui.painter(), rect, Align2::CENTER_CENTER, glyph, 13.0, color.gamma_multiply(if is_on { 1.0 } else { 0.5 }));
    if !is_on {
        ui.painter().line_segment([rect.center() + vec2(-6.0, 5.0), rect.center() + vec2(6.0, -5.0)], (1.2, color));
    }

    response.on_hover_text(if is_wired { format!("`{input}` is wired") } else { input.into() }).clicked() && !is_wired
}
