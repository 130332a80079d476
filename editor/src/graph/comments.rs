//! Comment frames.

use super::card::{Card, TITLE};
use super::card_painter::CardPainter;
use super::view::CanvasView;
use crate::session::commands;
use crate::summary;
use crate::theme;
use crate::widgets::Labelled;
use egui::{Color32, FontId, Sense, StrokeKind, Ui, vec2};
use nestwire_graph::Node;

/// The range of a Comment's `extent`.
const MIN_SIDE: f32 = 40.0;
pub const MAX_SIDE: f32 = 1e6;

impl CardPainter<'_, '_> {
    pub(super) fn comment(&mut self, ui: &mut Ui, card: &Card, node: Node, view: CanvasView, outline: Option<Color32>) {
        let literal = |name| node.input_state(name).map(|state| state.literal).unwrap_or_default();
        let rect = view.place(card.rect);
        let tint = summary::color_of(&literal("color")).map_or(theme::WEAK, summary::swatch);
        ui.painter().rect(rect, 4, tint.gamma_multiply(0.2), (1.0, outline.unwrap_or(tint)), StrokeKind::Outside);
        let title = view.place(card.title());
        ui.painter().rect_filled(title, 4, tint.gamma_multiply(0.6));
        ui.interact(title, ui.id().with(node.id()), Sense::hover()).labelled(|| format!("Node {}", node.id()));
        let size = view.text_size(15.0).max(10.0);
        let text = ui.painter().layout(text_of(node), FontId::proportional(size), theme::TEXT, rect.width() - size);
        let inset = vec2(size / 2.0, (TITLE * view.zoom - 1.2 * size).max(0.0) / 2.0);
        ui.painter().with_clip_rect(rect).galley(rect.min + inset, text, theme::TEXT);
        self.resize_grip(ui, card, node, view, tint);
    }

    fn resize_grip(&mut self, ui: &Ui, card: &Card, node: Node, view: CanvasView, color: Color32) {
        let rect = view.place(card.rect);
        let corner = rect.with_min_x(rect.right() - 14.0).with_min_y(rect.bottom() - 14.0);
        ui.painter().line_segment([corner.left_bottom(), corner.right_top()], (1.0, color));
        let grip = ui
            .interact(corner, ui.id().with((node.id(), "grip")), Sense::DRAG)
            .labelled(|| format!("Resize {}", node.id()))
            .on_hover_cursor(egui::CursorIcon::ResizeNwSe);
        let Some(pointer) = grip.interact_pointer_pos() else { return };
        if !ui.input(|input| input.pointer.primary_down()) {
            return;
        }
        let id = card.id.clone();
        let at = card.rect.min;
        let size = (view.to_canvas(pointer) - at).round();
        let extent = [size.x, size.y].map(|side| f64::from(side.clamp(MIN_SIDE, MAX_SIDE)));
        let resize = commands::set(node, "extent", extent.into());
        self.context.issue(resize.preceded_by(move |edit| edit.set_canvas(&id, Some(at.into()))).draft(true));
    }
}

/// A display name is its heading, and stands alone if the text is still the default.
fn text_of(comment: Node) -> String {
    let mut lines = Vec::from_iter(comment.name().map(String::from));
    if let Some(text) = comment.input_state("text")
        && (lines.is_empty() || text.literal != text.default)
    {
        lines.push(summary::brief(&text.literal));
    }
    lines.join("\n")
}
