//! Comment frames.

use super::card::{Card, TITLE};
use super::card_painter::{CardPainter, DETAIL};
use super::lettering::{whole_line, width_of, wrapped};
use super::view::CanvasView;
use crate::session::commands;
use crate::summary;
use crate::theme;
use crate::widgets::Labelled;
use egui::{Align2, Color32, Painter, Rect, Sense, StrokeKind, Ui, vec2};
use nestwire_graph::Node;

/// The range of a Comment's `extent`.
const MIN_SIDE: f32 = 40.0;
pub const MAX_SIDE: f32 = 1e6;
const HEADING: f32 = 18.0;
const TEXT: f32 = 15.0;
const LEADING: f32 = 1.25;
const INSET: f32 = 14.0;

impl CardPainter<'_, '_> {
    pub(super) fn comment(&mut self, ui: &mut Ui, card: &Card, node: Node, view: CanvasView, outline: Option<Color32>) {
        let literal = |name| node.input_state(name).map(|state| state.literal).unwrap_or_default();
        let rect = view.place(card.rect);
        let tint = summary::color_of(&literal("color")).map_or(theme::WEAK, summary::swatch);
        let edge = outline.unwrap_or(tint.gamma_multiply(0.8));
        ui.painter().rect(rect, 6, tint.gamma_multiply(0.11), (1.0, edge), StrokeKind::Outside);
        let title = view.place(card.title());
        ui.interact(title, ui.id().with(node.id()), Sense::hover()).labelled(|| format!("Node {}", node.id()));
        paint_text(&ui.painter().with_clip_rect(rect), node, card.rect.width(), rect, view);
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

/// The display name and the text. Without a name, the first line is the heading. The default text is left out.
fn heading_and_text(comment: Node) -> (String, String) {
    let state = comment.input_state("text").filter(|state| state.is_set || comment.name().is_none());
    let text: String = state.and_then(|state| state.literal.to()).unwrap_or_default();
    match (comment.name(), text.split_once('\n')) {
        (Some(name), _) => (name.into(), text),
        (None, Some((first, rest))) => (first.into(), rest.into()),
        (None, None) => (text, String::new()),
    }
}

fn lines_of(text: &str, size: f32, frame_width: f32) -> Vec<String> {
    wrapped(text, frame_width - 2.0 * INSET, size)
}

/// How wide a frame should be at least, for its heading.
pub fn least_width(comment: Node) -> f32 {
    (width_of(&heading_and_text(comment).0, HEADING) + 2.0 * INSET).clamp(200.0, 600.0)
}

/// The height that its heading and its text take.
pub fn header_height(comment: Node, width: f32) -> f32 {
    let (heading, text) = heading_and_text(comment);
    let height = |text: &str, size: f32| lines_of(text, size, width).len() as f32 * size * LEADING;
    (4.0 + height(&heading, HEADING) + height(&text, TEXT)).max(TITLE).ceil()
}

/// From afar the text goes, and the heading grows into its room.
fn paint_text(painter: &Painter, comment: Node, width: f32, rect: Rect, view: CanvasView) {
    let (heading, text) = heading_and_text(comment);
    let zoom = view.zoom;
    let mut line = rect.shrink2(vec2(INSET * zoom, 0.0)).with_min_y(rect.top() + 4.0 * zoom);
    if zoom < DETAIL && lines_of(&heading, HEADING, width).len() == 1 {
        line.max.y = line.top() + header_height(comment, width) * zoom;
        let size = (line.height() + 2.0).min(13.0).min(line.width() / width_of(&heading, 1.0)).floor();
        whole_line(painter, line, Align2::LEFT_CENTER, &heading, size, Color32::WHITE);
        return;
    }
    for (text, size, color) in [(heading, HEADING, Color32::WHITE), (text, TEXT, theme::TEXT)] {
        for words in lines_of(&text, size, width) {
            line.max.y = line.top() + size * LEADING * zoom;
            whole_line(painter, line, Align2::LEFT_CENTER, &words, view.text_size(size), color);
            line.min.y = line.bottom();
        }
    }
}
