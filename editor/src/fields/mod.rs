//! An input's value, shown and edited by its declared type. The graph and the properties share this.

mod editors;
pub mod summary;

use crate::app::Action;
use crate::files::Purpose;
use crate::session::{Command, Desk, commands, key_commands};
use crate::theme;
use crate::widgets::{labelled, line};
use egui::{Align2, Color32, Painter, Rect, Ui, vec2};
use nestwire_graph::{Field, Node, Type, Value};

/// Lists longer than this are not offered as text.
const MOST_ITEMS_TYPED: usize = 200;

fn parts_in(value: &Value) -> usize {
    match value {
        Value::List(items) if items.len() > MOST_ITEMS_TYPED => items.len(),
        Value::List(items) => items.iter().map(parts_in).sum(),
        Value::Record(fields) => fields.iter().map(|(_, field)| parts_in(field)).max().unwrap_or(1),
        Value::Matrix(_) => 16,
        _ => 1,
    }
}

/// How many rows a value needs to be seen whole.
pub fn rows(field: &Field) -> usize {
    match field.value_type {
        Type::Matrix => 3,
        Type::Color => 2,
        Type::Text if field.input.name() == "text" => 2,
        _ => 1,
    }
}

/// What stands in the place of a literal that is not read.
pub fn implicit(field: &Field) -> Option<Value> {
    field
        .input
        .implicit()
        .filter(|_| field.wires.is_empty())
        .map(|which| format!("own {which:?}").to_lowercase().into())
}

/// Equal parts of a row.
pub fn cells(row: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let gap = row.height() / 9.0;
    let pitch = (row.width() + gap) / count as f32;
    (0..count).map(move |index| {
        Rect::from_min_size(row.min + vec2(pitch * index as f32, 0.0), vec2(pitch - gap, row.height()))
    })
}

/// The swatch and the text of a colour.
fn split_color(row: Rect) -> (Rect, Rect) {
    let middle = row.left() + row.width() / 3.0;
    (row.with_max_x(middle - row.height() / 9.0), row.with_min_x(middle))
}

/// Paints a value as its editor looks, at a small part of the cost.
pub fn paint(painter: &Painter, rows: &[Rect], value: &Value, text_size: f32, is_editable: bool) {
    let (fill, color) =
        if is_editable { (theme::FIELD, theme::TEXT) } else { (Color32::from_black_alpha(50), theme::WEAK) };
    let cell = |rect: Rect, text: &str| {
        painter.rect_filled(rect, 3, fill);
        line(painter, rect, Align2::CENTER_CENTER, text, text_size, color);
    };
    let numbers = |row, numbers: &[f64]| {
        cells(row, numbers.len()).zip(numbers).for_each(|(rect, &number)| cell(rect, &summary::number(number)))
    };
    let row = rows[0];
    match (value, summary::numbers(value), summary::color_of(value)) {
        (_, Some(all), _) => numbers(row, &all),
        (_, _, Some(own)) => {
            let (well, rest) = split_color(row);
            painter.rect_filled(well, 3, summary::swatch(own));
            cell(rest, &summary::brief(value));
        }
        (Value::Matrix(matrix), ..) if rows.len() == 3 => {
            rows.iter()
                .enumerate()
                .for_each(|(index, &row)| numbers(row, &matrix.to_cols_array_2d().map(|column| column[index])));
        }
        (Value::Bool(is_on), ..) => {
            let square = row.with_max_x(row.left() + row.height()).shrink(row.height() / 8.0);
            painter.rect_filled(square, 3, fill);
            let tick = [vec2(0.22, 0.5), vec2(0.45, 0.75), vec2(0.78, 0.25)].map(|share| square.lerp_inside(share));
            if *is_on {
                painter.line(tick.into(), (1.3, color));
            }
        }
        _ => cell(row, &summary::brief(value)),
    }
}

/// One input of one node, where a panel edits it.
pub struct Slot<'a> {
    node: Node<'a>,
    field: &'a Field<'a>,
    label: String,
    id: egui::Id,
    is_dragged: bool,
}

impl<'a> Slot<'a> {
    pub fn new(ui: &Ui, node: Node<'a>, field: &'a Field<'a>, label: String) -> Self {
        Self { node, field, label, id: ui.id().with((node.id(), field.input.name())), is_dragged: false }
    }

    /// Shows the editor of its literal, and issues what the user does with it.
    pub fn edit(mut self, ui: &mut Ui, rows: &[Rect], desk: &mut Desk) {
        let (field, row) = (self.field, rows[0]);
        if let Some(implicit) = implicit(field) {
            return paint(ui.painter(), rows, &implicit, egui::TextStyle::Button.resolve(ui.style()).size, false);
        }
        let changed = match (field.value_type, &field.literal, summary::numbers(&field.literal)) {
            (_, _, Some(numbers)) => self.numbers(ui, row, numbers).map(Ok),
            (_, Value::Bool(is_on), _) => self.switch(ui, row, *is_on).map(Ok),
            (_, Value::Matrix(matrix), _) if rows.len() == 3 => self.matrix(ui, rows, matrix).map(Ok),
            (Type::Choice(names), Value::Choice(name), _) => self.choice(ui, row, names, name).map(Ok),
            (Type::Color | Type::Material, ..) => self.color(ui, rows),
            (Type::Text, Value::Text(text), _) => self
                .text(ui, row.union(rows[rows.len() - 1]), text, rows.len() > 1)
                .map(|text| Ok(text.as_str().into())),
            (Type::Image | Type::Texture, image, _) => {
                let text = if *image == Value::None { "Choose…".into() } else { summary::brief(image) };
                if labelled(ui.place(row, egui::Button::new(text).truncate()), || self.label.clone()).clicked() {
                    desk.act(Action::Pick(Purpose::Image(self.node.shared_id(), field.input.name().into())));
                }
                None
            }
            (Type::Path, path, _) => {
                let text = if *path == Value::None { "Choose…".into() } else { summary::brief(path) };
                if labelled(ui.place(row, egui::Button::new(text).truncate()), || self.label.clone())
                    .on_hover_text(summary::full(path))
                    .clicked()
                {
                    let (id, input) = (self.node.shared_id(), field.input.name().into());
                    desk.act(Action::Pick(Purpose::Link(id, input, self.node.is_library())));
                }
                None
            }
            (_, list @ Value::List(_), _) if parts_in(list) > MOST_ITEMS_TYPED => return self.paint_only(ui, rows),
            (listed, ..) if is_plain(listed) && listed != Type::Matrix => self.json(ui, row),
            _ => return self.paint_only(ui, rows),
        };
        match changed {
            // An input that is wired is edited only if the wire is from its keys.
            Some(Ok(value)) if !field.wires.is_empty() => {
                desk.issue(
                    key_commands::key(self.node, field.input.name(), desk.scene.frame(), Some(value))
                        .draft(self.is_dragged),
                );
            }
            Some(Ok(value)) => desk.issue(commands::set(self.node, field.input.name(), value).draft(self.is_dragged)),
            Some(Err(error)) => desk.issue(Command::new::<()>("", move |_| Err(error.clone()))),
            None => {}
        }
    }

    fn paint_only(&self, ui: &Ui, rows: &[Rect]) {
        paint(ui.painter(), rows, &self.field.literal, egui::TextStyle::Button.resolve(ui.style()).size, false);
    }
}

/// Whether values of a type are short enough to type.
pub fn is_plain(value_type: Type) -> bool {
    match value_type {
        Type::List(item) => is_plain(*item),
        Type::Record(fields) => fields.iter().all(|(_, field)| is_plain(*field)),
        Type::Geometry | Type::Material | Type::Texture | Type::Image | Type::Object | Type::Any => false,
        _ => true,
    }
}

/// What an input is for, with its type, unit, range and default.
pub fn help(ui: &mut Ui, field: &Field) {
    let input = field.input;
    ui.label(input.description());
    let range = input.range().map(|(least, most)| match [least, most].map(summary::number) {
        [least, most_text] if most.is_finite() => format!("from {least} to {most_text}"),
        [least, _] => format!("at least {least}"),
    });
    let unit = Some(input.unit()).filter(|unit| !unit.is_empty()).map(|unit| format!("in {unit}"));
    let facts = [
        Some(field.value_type.to_string() + if input.takes_fields() { ", or a field of it" } else { "" }),
        unit,
        range,
        Some(format!("default {}", summary::brief(&field.default))),
    ];
    ui.weak(Vec::from_iter(facts.into_iter().flatten()).join("  ·  "));
}

/// A port's present value, for a tooltip.
pub fn present_value(ui: &mut Ui, desk: &mut Desk, node: Node, port: &str) {
    match desk.value(node, port) {
        Some(Ok(value)) => ui.monospace(summary::full(value)),
        Some(Err(error)) => ui.colored_label(theme::ERROR, error.to_string()),
        None => ui.weak("not evaluated"),
    };
}
