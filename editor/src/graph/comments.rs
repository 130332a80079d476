//! Comment frames.

use super::card::{Card, TITLE};
use super::cards::Pass;
use super::view::View;
use crate::fields::summary;
use crate::session::commands;
use crate::theme;
use crate::widgets::labelled;
use egui::{Color32, FontId, Sense, StrokeKind, Ui, vec2};
use nestwire_graph::Node;

impl Pass<'_, '_> {
    pub(super) fn comment(&mut self, ui: &mut Ui, card: &Card, node: Node, view: View, outline: Option<Color32>) {
        let literal = |name| node.field(name).map(|field| field.literal).unwrap_or_default();
        let (rect, tint) =
            (view.place(card.rect), summary::color_of(&literal("color")).map_or(theme::WEAK, summary::swatch));
        ui.painter().rect(rect, 4, tint.gamma_multiply(0.2), (1.0, outline.unwrap_or(tint)), StrokeKind::Outside);
        let title = view.place(card.title());
        ui.painter().rect_filled(title, 4, tint.gamma_multiply(0.6));
        labelled(ui.interact(title, ui.id().with(node.id()), Sense::hover()), || format!("Node {}", node.id()));
        // A display name is its heading.
        let text = node
            .field("text")
            .filter(|text| node.name().is_none() || text.literal != text.default)
            .map(|text| summary::brief(&text.literal));
        let words = Vec::from_iter(node.name().into_iter().chain(text.as_deref())).join("\n");
        let size = view.text_size(15.0).max(10.0);
        let text = ui.painter().layout(words, FontId::proportional(size), theme::TEXT, rect.width() - size);
        ui.painter().with_clip_rect(rect).galley(
            rect.min + vec2(size / 2.0, (TITLE * view.zoom - 1.2 * size).max(0.0) / 2.0),
            text,
            theme::TEXT,
        );

        let corner = rect.with_min_x(rect.right() - 14.0).with_min_y(rect.bottom() - 14.0);
        let grip = labelled(ui.interact(corner, ui.id().with((node.id(), "grip")), Sense::DRAG), || {
            format!("Resize {}", node.id())
        });
        ui.painter().line_segment([corner.left_bottom(), corner.right_top()], (1.0, tint));
        if let Some(pointer) = grip
            .on_hover_cursor(egui::CursorIcon::ResizeNwSe)
            .interact_pointer_pos()
            .filter(|_| ui.input(|input| input.pointer.primary_down()))
        {
            let (extent, id, at) = ((view.to_canvas(pointer) - card.rect.min).round(), card.id.clone(), card.rect.min);
            let resize =
                commands::set(node, "extent", [extent.x, extent.y].map(|side| f64::from(side.clamp(40.0, 1e6))).into());
            self.desk.issue(resize.after(move |edit| edit.set_canvas(&id, Some(at.into()))).draft(true));
        }
    }
}
