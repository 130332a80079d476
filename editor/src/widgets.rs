//! Small pieces that several panels draw.

use crate::theme;
use egui::text::{LayoutJob, TextFormat, TextWrapping};
use egui::{Align2, Color32, FontId, Key, Painter, Pos2, Rect, Response, Shape, Stroke, TextEdit, Ui, vec2};

pub trait Labelled {
    /// Gives a widget the label by which tests and assistive tools know it.
    fn labelled(self, label: impl FnOnce() -> String) -> Self;
}

impl Labelled for Response {
    fn labelled(self, label: impl FnOnce() -> String) -> Self {
        let Rect { min, max } = self.rect;
        let bounds = egui::accesskit::Rect { x0: min.x.into(), y0: min.y.into(), x1: max.x.into(), y1: max.y.into() };
        self.ctx.accesskit_node_builder(self.id, |node| {
            node.set_bounds(bounds);
            node.set_label(label());
        });
        self
    }
}

pub fn is_escape_pressed(context: &egui::Context) -> bool {
    context.input(|input| input.key_pressed(Key::Escape))
}

/// Whether a drag has been let go, or cancelled by Escape.
pub fn has_drag_ended(context: &egui::Context) -> bool {
    is_escape_pressed(context) || !context.input(|input| input.pointer.primary_down())
}

pub fn has_pointer_moved(context: &egui::Context) -> bool {
    context.input(|input| input.pointer.delta() != egui::Vec2::ZERO)
}

/// The list of a combo box. Returns the option that was clicked.
pub fn pick_one<'a>(ui: &mut Ui, options: impl IntoIterator<Item = &'a str>, current: &str) -> Option<&'a str> {
    let mut picked = None;
    for option in options {
        if ui.selectable_label(option == current, option).clicked() {
            picked = Some(option);
        }
    }
    picked
}

/// Rounds a width down to one of a few, so that text is not laid out again for every width while zooming.
pub fn stepped_width(width: f32) -> f32 {
    const STEP: f32 = 6.0;
    (width.max(0.0) / STEP).floor() * STEP
}

/// One line of text within `rect`, cut short if need be. Returns where it went.
pub fn line(painter: &Painter, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect {
    // Text that fits is laid out once for all widths.
    let mut galley = painter.layout_no_wrap(text.into(), FontId::proportional(size), color);
    if galley.size().x > rect.width() + 1.0 {
        let mut job = (*galley.job).clone();
        job.wrap = TextWrapping::truncate_at_width(stepped_width(rect.width()));
        galley = painter.layout_job(job);
    }
    let placed = align.align_size_within_rect(galley.size(), rect);
    painter.galley(placed.min, galley, color);
    placed
}

/// Text in which what stands between backticks is set apart as a name, without them.
pub fn prose(text: &str, size: f32, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    let plain = TextFormat::simple(FontId::proportional(size), color);
    let name = TextFormat {
        color: color.lerp_to_gamma(Color32::WHITE, 0.4),
        background: Color32::from_white_alpha(14),
        ..plain.clone()
    };
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((quoted, after)) = after.split_once('`')
    {
        job.append(before, 0.0, plain.clone());
        job.append(quoted, 0.0, name.clone());
        rest = after;
    }
    job.append(rest, 0.0, plain);
    job
}

pub fn help_text(text: &str) -> LayoutJob {
    prose(text, 13.5, theme::TEXT)
}

pub fn small_print(text: &str) -> LayoutJob {
    prose(text, 11.5, theme::WEAK)
}

/// The triangle beside what can be opened and closed.
pub fn disclosure(painter: &Painter, centre: Pos2, radius: f32, is_open: bool, color: Color32) {
    let corners = [vec2(-0.55, -0.9), vec2(0.85, 0.0), vec2(-0.55, 0.9)];
    let turned = corners.map(|corner| centre + radius * if is_open { vec2(-corner.y, corner.x) } else { corner });
    painter.add(Shape::convex_polygon(turned.into(), color, Stroke::NONE));
}

/// The mark of a key.
pub fn diamond(painter: &Painter, centre: Pos2, radius: f32, color: Color32, is_filled: bool) {
    let corners = diamond_corners(centre, radius);
    if is_filled {
        painter.add(Shape::convex_polygon(corners, color, Stroke::new(1.0, theme::DEEP)));
    } else {
        painter.add(Shape::convex_polygon(corners, Color32::TRANSPARENT, Stroke::new(1.0, color)));
    }
}

pub fn diamond_corners(centre: Pos2, radius: f32) -> Vec<Pos2> {
    [vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0), vec2(0.0, -1.0)].map(|corner| centre + corner * radius).into()
}

/// A line of text beside the pointer, during a drag.
pub fn drag_tooltip(ui: &Ui, pointer: Pos2, text: &str, color: Color32) {
    let area = egui::Area::new(egui::Id::new("remark")).order(egui::Order::Tooltip).interactable(false).fade_in(false);
    area.fixed_pos(pointer + vec2(18.0, 18.0)).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).fill(theme::DEEP).show(ui, |ui| {
            ui.set_max_width(ui.spacing().tooltip_width);
            ui.label(prose(text, 13.5, color));
        });
    });
}

#[derive(Clone, PartialEq)]
pub enum TextShape {
    Line,
    Lines,
    /// It wraps, and yet Enter ends it.
    Formula(FontId),
}

/// A text field that gives its text once typing has ended, unless by Escape, so that it makes one undo step.
pub fn text_field(
    ui: &mut Ui,
    rect: Rect,
    id: egui::Id,
    current: &str,
    shape: TextShape,
) -> (Response, Option<String>) {
    let kept = ui.data_mut(|data| data.remove_temp::<String>(id));
    let is_typing = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
    let mut text = match kept {
        Some(kept) if is_typing => kept,
        _ => current.into(),
    };
    let field = match shape.clone() {
        TextShape::Line => TextEdit::singleline(&mut text).vertical_align(egui::Align::Center),
        TextShape::Lines => TextEdit::multiline(&mut text).desired_rows(2),
        TextShape::Formula(font) => {
            TextEdit::multiline(&mut text).desired_rows(1).font(font).text_color(theme::CODE).return_key(None)
        }
    };
    let response = ui.place(rect, field.id(id).margin(vec2(4.0, 1.0)));
    if matches!(shape, TextShape::Formula(_)) && is_typing && ui.input(|input| input.key_pressed(Key::Enter)) {
        response.surrender_focus();
    }
    // `Response::has_focus` is also false while the user is in another window.
    if ui.memory(|memory| memory.has_focus(id)) {
        if response.gained_focus() && shape == TextShape::Line {
            select_all(ui, id, &text);
        }
        ui.data_mut(|data| data.insert_temp(id, text));
        return (response, None);
    }
    let is_entered = response.lost_focus() && !is_escape_pressed(ui) && text != current;
    (response, if is_entered { Some(text) } else { None })
}

pub fn select_all(context: &egui::Context, id: egui::Id, text: &str) {
    let mut state = TextEdit::load_state(context, id).unwrap_or_default();
    let start = egui::text::CCursor::new(0);
    let end = egui::text::CCursor::new(text.chars().count());
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(context, id);
}

/// Such as "1 node" or "12,000 nodes".
pub fn counted(count: u64, one: &str, several: &str) -> String {
    let digits = count.to_string();
    let groups = Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy));
    format!("{} {}", groups.join(","), if count == 1 { one } else { several })
}

/// Equal parts of a row.
pub fn cells(row: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let gap = row.height() / 9.0;
    let pitch = (row.width() + gap) / count as f32;
    (0..count).map(move |index| {
        Rect::from_min_size(row.min + vec2(pitch * index as f32, 0.0), vec2(pitch - gap, row.height()))
    })
}

/// How far along a segment, from 0 to 1, the point nearest to `at` is.
pub fn nearest_along([from, to]: [Pos2; 2], at: Pos2) -> f32 {
    ((at - from).dot(to - from) / from.distance_sq(to).max(1e-6)).clamp(0.0, 1.0)
}
