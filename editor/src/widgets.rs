//! Small pieces that several panels draw.

use crate::theme;
use egui::text::TextWrapping;
use egui::{Align2, Color32, FontId, Key, Painter, Pos2, Rect, Response, Shape, Stroke, TextEdit, Ui, vec2};

/// Gives a widget the label by which tests and assistive tools know it.
pub fn labelled(response: Response, label: impl FnOnce() -> String) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| {
        let [x0, y0, x1, y1] =
            [response.rect.left(), response.rect.top(), response.rect.right(), response.rect.bottom()].map(f64::from);
        node.set_bounds(egui::accesskit::Rect { x0, y0, x1, y1 });
        node.set_label(label());
    });
    response
}

/// One line of text within `rect`, cut short if need be. Returns where it went.
pub fn line(painter: &Painter, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect {
    // Text that fits is laid out once for all widths, and other text for a few.
    let mut galley = painter.layout_no_wrap(text.into(), FontId::proportional(size), color);
    if galley.size().x > rect.width() + 1.0 {
        let mut job = (*galley.job).clone();
        job.wrap = TextWrapping::truncate_at_width((rect.width().max(0.0) / 6.0).floor() * 6.0);
        galley = painter.layout_job(job);
    }
    let placed = align.align_size_within_rect(galley.size(), rect);
    painter.galley(placed.min, galley, color);
    placed
}

/// The triangle beside what can be opened and closed.
pub fn disclosure(painter: &Painter, centre: Pos2, radius: f32, is_open: bool, color: Color32) {
    let corners = [vec2(-0.55, -0.9), vec2(0.85, 0.0), vec2(-0.55, 0.9)];
    let turned = corners.map(|corner| centre + radius * if is_open { vec2(-corner.y, corner.x) } else { corner });
    painter.add(Shape::convex_polygon(turned.into(), color, Stroke::NONE));
}

/// The mark of a key.
pub fn diamond(painter: &Painter, centre: Pos2, radius: f32, color: Color32, is_filled: bool) {
    let corners =
        [vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0), vec2(0.0, -1.0)].map(|corner| centre + corner * radius);
    let (fill, edge) = if is_filled { (color, theme::DEEP) } else { (Color32::TRANSPARENT, color) };
    painter.add(Shape::convex_polygon(corners.into(), fill, Stroke::new(1.0, edge)));
}

/// A remark beside the pointer, during a drag.
pub fn remark(ui: &Ui, pointer: Pos2, text: &str, color: Color32) {
    let area = egui::Area::new(egui::Id::new("remark")).order(egui::Order::Tooltip).interactable(false).fade_in(false);
    area.fixed_pos(pointer + vec2(18.0, 18.0)).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).fill(theme::DEEP).show(ui, |ui| {
            ui.set_max_width(ui.spacing().tooltip_width);
            ui.colored_label(color, text);
        });
    });
}

/// A text field that gives its text once typing has ended, unless by Escape, so that it makes one undo step.
pub fn typed(ui: &mut Ui, rect: Rect, id: egui::Id, current: &str, is_multiline: bool) -> (Response, Option<String>) {
    let kept = ui.data_mut(|data| data.remove_temp::<String>(id));
    let is_typing = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
    let mut text = kept.filter(|_| is_typing).unwrap_or_else(|| current.into());
    let field = if is_multiline {
        TextEdit::multiline(&mut text).desired_rows(2)
    } else {
        TextEdit::singleline(&mut text).vertical_align(egui::Align::Center)
    };
    let response = ui.place(rect, field.id(id).margin(vec2(4.0, 1.0)));
    // `Response::has_focus` is also false while the user is in another window.
    if ui.memory(|memory| memory.has_focus(id)) {
        if response.gained_focus() && !is_multiline {
            select_all(ui, id, &text);
        }
        ui.data_mut(|data| data.insert_temp(id, text));
        return (response, None);
    }
    let is_entered = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape)) && text != current;
    (response, is_entered.then_some(text))
}

pub fn select_all(context: &egui::Context, id: egui::Id, text: &str) {
    let mut state = TextEdit::load_state(context, id).unwrap_or_default();
    let [start, end] = [0, text.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(context, id);
}

/// Such as "1 node" or "12,000 nodes".
pub fn counted(count: u64, one: &str, several: &str) -> String {
    let digits = count.to_string();
    let groups = Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy));
    format!("{} {}", groups.join(","), if count == 1 { one } else { several })
}
