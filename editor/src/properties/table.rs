//! A list as a table: a row for each item, and for records a column for each field.

use crate::theme;
use crate::value_editor::ValueEditor;
use crate::widgets::{Labelled, line};
use egui::{Align2, Button, Rect, RichText, Sense, Ui, UiBuilder, vec2};
use nestwire_graph::{InputState, Node, Result, Type, Value};
use nestwire_nodes::animation::curve::{Interpolation, Key};
use nestwire_protocol::actions::Keyed;

const ROW: f32 = 20.0;
const GAP: f32 = 2.0;
/// A longer table scrolls, and costs only the rows in sight.
const ROWS_IN_SIGHT: f32 = 10.5;
const NUMBER_COLUMN: f32 = 24.0;
const BUTTON_COLUMN: f32 = 18.0;

struct Column {
    /// `None` for an item that is no record.
    field: Option<&'static str>,
    value_type: Type,
    /// Its share of the width.
    weight: f32,
}

/// What the user has made of a list, and whether that is one moment of a drag.
pub type Change = (Result<Value>, bool);

/// Whether the items of such a list have anything to edit.
pub fn suits(value_type: Type) -> bool {
    matches!(value_type, Type::List(item) if !matches!(item, Type::Geometry | Type::Object | Type::Texture | Type::Image | Type::Any))
}

pub fn show(ui: &mut Ui, node: Node, state: &InputState) -> Option<Change> {
    let (Type::List(&item_type), Value::List(items)) = (state.value_type, &state.literal) else { return None };
    let name = state.input.name();
    let table = Table { node, state, columns: columns(state, item_type, items), items };
    let mut change = None;
    if matches!(item_type, Type::Record(_)) && !items.is_empty() {
        table.heading(ui);
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = GAP;
        let height = (items.len() as f32).min(ROWS_IN_SIGHT) * (ROW + GAP);
        let area = egui::ScrollArea::vertical().id_salt(name).max_height(height).min_scrolled_height(height);
        area.show_rows(ui, ROW, items.len(), |ui, in_sight| {
            for index in in_sight {
                change = table.row(ui, index).or(change.take());
            }
        });
    });
    if ui.small_button("+ Add").labelled(|| format!("Add to {name}")).clicked() {
        let new = next_item(items).or_else(|| first_key(node)).unwrap_or_else(|| state.input.blank(None, item_type));
        change = Some((Ok(Value::List(items.iter().cloned().chain([new]).collect())), false));
    }
    change
}

/// A list of numbers that no record has, such as the slopes of most keys, takes no column.
fn columns(state: &InputState, item_type: Type, items: &[Value]) -> Vec<Column> {
    const LOOKED_AT: usize = 64;
    let Type::Record(fields) = item_type else {
        return vec![Column { field: None, value_type: item_type, weight: 1.0 }];
    };
    let column = |&(field, value_type): &(&'static str, Type)| {
        let length =
            |item| if let Value::List(parts) = part(state, item, Some(field), value_type) { parts.len() } else { 0 };
        let weight = match value_type {
            Type::List(_) => items.iter().take(LOOKED_AT).map(length).max().unwrap_or(0).min(3) as f32,
            Type::Vec3 => 3.0,
            Type::Vec2 | Type::Color | Type::Text => 2.0,
            Type::Choice(_) => 1.6,
            _ => 1.0,
        };
        Column { field: Some(field), value_type, weight }
    };
    fields.iter().map(column).filter(|column| column.weight > 0.0).collect()
}

fn part(state: &InputState, item: &Value, field: Option<&str>, value_type: Type) -> Value {
    let Value::Record(fields) = item else { return item.clone() };
    let given = fields.iter().find(|(name, _)| Some(*name) == field).map(|(_, value)| value.clone());
    given.unwrap_or_else(|| state.input.blank(field, value_type))
}

/// Like the last, but a step further if it is a point or a key, so that it does not hide under that.
fn next_item(items: &[Value]) -> Option<Value> {
    let last = items.last()?;
    Some(match (&items[items.len().saturating_sub(2)], last) {
        (Value::Vec2(before), Value::Vec2(last)) => (2.0 * last - before).into(),
        (Value::Vec3(before), Value::Vec3(last)) => (2.0 * last - before).into(),
        _ if let Some(key) = last.to::<Key>().filter(|key| !key.value.is_empty()) => {
            with_field(last, "frame", (key.frame + 10.0).into())
        }
        _ => last.clone(),
    })
}

/// A blank key would have no numbers to edit.
fn first_key(node: Node) -> Option<Value> {
    if !Keyed::is_kind_of(node) {
        return None;
    }
    let keyed = Keyed::of(node)?;
    let value = vec![0.0; keyed.curve.value_type().lanes()?];
    Some(Key { value, interpolation: Interpolation::Cubic, ..Key::default() }.into())
}

fn with_field(record: &Value, field: &'static str, value: Value) -> Value {
    let mut fields = if let Value::Record(fields) = record { fields.to_vec() } else { Vec::new() };
    fields.retain(|(name, _)| *name != field);
    fields.push((field, value));
    fields.sort_by_key(|(name, _)| *name);
    Value::Record(fields.into())
}

struct Table<'a> {
    node: Node<'a>,
    state: &'a InputState<'a>,
    columns: Vec<Column>,
    items: &'a [Value],
}

impl Table<'_> {
    fn cells(&self, row: Rect) -> impl Iterator<Item = (&Column, Rect)> {
        let total: f32 = self.columns.iter().map(|column| column.weight).sum();
        let unit = (row.width() - NUMBER_COLUMN - BUTTON_COLUMN) / total;
        self.columns.iter().scan(row.left() + NUMBER_COLUMN, move |left, column| {
            let cell = row.with_min_x(*left).with_max_x(*left + column.weight * unit - GAP);
            *left += column.weight * unit;
            Some((column, cell))
        })
    }

    fn heading(&self, ui: &mut Ui) {
        let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
        for (column, cell) in self.cells(row) {
            line(ui.painter(), cell, Align2::CENTER_CENTER, column.field.unwrap_or_default(), 11.0, theme::WEAK);
        }
    }

    fn row(&self, ui: &mut Ui, index: usize) -> Option<Change> {
        let name = self.state.input.name();
        let item = &self.items[index];
        let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
        line(
            ui.painter(),
            row.with_max_x(row.left() + NUMBER_COLUMN),
            Align2::LEFT_CENTER,
            &index.to_string(),
            10.5,
            theme::WEAK,
        );
        let mut change = None;
        for (&Column { field, value_type, .. }, cell) in self.cells(row) {
            let literal = part(self.state, item, field, value_type);
            let default = self.state.input.blank(field, value_type);
            let state = InputState { value_type, literal, default, wires: Vec::new(), ..*self.state };
            let label = format!("{name} {index} {}", field.unwrap_or_default());
            let mut editor = ValueEditor::new(ui, self.node, &state, label.trim_end().into());
            if let Some(changed) = editor.change(ui, &[cell]) {
                let changed = changed.map(|value| field.map_or(value.clone(), |field| with_field(item, field, value)));
                change = Some((changed.map(|new| self.replacing(index, Some(new))), editor.is_dragged));
            }
        }
        let place = row.with_min_x(row.right() - BUTTON_COLUMN);
        let mut cell = ui.new_child(UiBuilder::new().id(ui.id().with((name, index))).max_rect(place));
        cell.spacing_mut().button_padding = vec2(2.0, 0.0);
        let remove = cell.add(Button::new(RichText::new("✖").weak()).frame_when_inactive(false).sense(Sense::CLICK));
        if remove.labelled(|| format!("Remove {name} {index}")).on_hover_text("Remove").clicked() {
            change = Some((Ok(self.replacing(index, None)), false));
        }
        change
    }

    fn replacing(&self, index: usize, new: Option<Value>) -> Value {
        Value::List(
            self.items[..index].iter().cloned().chain(new).chain(self.items[index + 1..].iter().cloned()).collect(),
        )
    }
}
