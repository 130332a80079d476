//! An input's value, shown and edited by its declared type. The graph and the properties share this.

mod by_type;

use crate::action::Action;
use crate::action::FilePurpose;
use crate::session::{Command, PanelContext, commands, key_commands};
use crate::widgets::{Labelled, cells, line};
use crate::{summary, theme};
use egui::{Align2, Color32, Painter, Rect, Ui, vec2};
use nestwire_graph::{InputState, Node, Type, Value};

/// Lists longer than this are not offered as text.
const MAX_ITEMS_TYPED: usize = 200;

/// About how long a value is as text, in items.
fn parts_in(value: &Value) -> usize {
    match value {
        Value::List(items) if items.len() > MAX_ITEMS_TYPED => items.len(),
        Value::List(items) => items.iter().map(parts_in).sum(),
        Value::Record(fields) => fields.iter().map(|(_, field)| parts_in(field)).max().unwrap_or(1),
        Value::Matrix(_) => 16,
        _ => 1,
    }
}

/// How many rows a value needs to be seen whole.
pub fn rows(state: &InputState) -> usize {
    match state.value_type {
        Type::Matrix => 3,
        Type::Color => 2,
        Type::Text if state.input.name() == "text" => 2,
        _ => 1,
    }
}

/// What stands in the place of a literal that is not read.
pub fn implicit(state: &InputState) -> Option<Value> {
    if !state.wires.is_empty() {
        return None;
    }
    Some(format!("own {:?}", state.input.implicit()?).to_lowercase().into())
}

/// Which of the choices that an input accepts its menu shows.
fn offered(state: &InputState, accepted: &'static [&'static str]) -> &'static [&'static str] {
    // An input that takes its type from elsewhere, as a Parameter's `default` does, declares no choices.
    let declared = state.input.choices();
    if declared.is_empty() { accepted } else { declared }
}

/// The swatch and the text of a colour.
fn split_color(row: Rect) -> (Rect, Rect) {
    let middle = row.left() + row.width() / 3.0;
    (row.with_max_x(middle - row.height() / 9.0), row.with_min_x(middle))
}

/// Paints a value as its editor looks, at a small part of the cost.
pub fn paint(painter: &Painter, rows: &[Rect], value: &Value, text_size: f32, is_editable: bool) {
    let fill = if is_editable { theme::WIDGET } else { Color32::from_black_alpha(50) };
    let color = if is_editable { theme::TEXT } else { theme::WEAK };
    let paint_text = |rect: Rect, text: &str| {
        painter.rect_filled(rect, 3, fill);
        line(painter, rect, Align2::CENTER_CENTER, text, text_size, color);
    };
    let paint_numbers = |row, numbers: &[f64]| {
        for (rect, &number) in cells(row, numbers.len()).zip(numbers) {
            paint_text(rect, &summary::number(number));
        }
    };
    let row = rows[0];
    if let Some(numbers) = summary::numbers(value) {
        paint_numbers(row, &numbers);
    } else if let Some(shown) = summary::color_of(value) {
        let (well, rest) = split_color(row);
        painter.rect_filled(well, 3, summary::swatch(shown));
        paint_text(rest, &summary::brief(value));
    } else if let Value::Matrix(matrix) = value
        && rows.len() == 3
    {
        for (index, &row) in rows.iter().enumerate() {
            paint_numbers(row, &matrix.to_cols_array_2d().map(|column| column[index]));
        }
    } else if let Value::Bool(is_on) = value {
        paint_checkbox(painter, row, *is_on, fill, color);
    } else {
        paint_text(row, &summary::brief(value));
    }
}

fn paint_checkbox(painter: &Painter, row: Rect, is_on: bool, fill: Color32, color: Color32) {
    let square = row.with_max_x(row.left() + row.height()).shrink(row.height() / 8.0);
    painter.rect_filled(square, 3, fill);
    if is_on {
        let tick = [vec2(0.22, 0.5), vec2(0.45, 0.75), vec2(0.78, 0.25)].map(|share| square.lerp_inside(share));
        painter.line(tick.into(), (1.3, color));
    }
}

/// One input of one node, where a panel edits it.
pub struct ValueEditor<'a> {
    node: Node<'a>,
    state: &'a InputState<'a>,
    label: String,
    id: egui::Id,
    is_dragged: bool,
}

impl<'a> ValueEditor<'a> {
    pub fn new(ui: &Ui, node: Node<'a>, state: &'a InputState<'a>, label: String) -> Self {
        Self { node, state, label, id: ui.id().with((node.id(), state.input.name())), is_dragged: false }
    }

    /// Shows the editor of its literal, and issues what the user does with it.
    pub fn edit(mut self, ui: &mut Ui, rows: &[Rect], context: &mut PanelContext) {
        let state = self.state;
        if let Some(implicit) = implicit(state) {
            return paint_read_only(ui, rows, &implicit);
        }
        let row = rows[0];
        let changed = match (state.value_type, &state.literal, summary::numbers(&state.literal)) {
            (_, _, Some(numbers)) => self.numbers(ui, row, numbers).map(Ok),
            (_, Value::Bool(is_on), _) => self.switch(ui, row, *is_on).map(Ok),
            (_, Value::Matrix(matrix), _) if rows.len() == 3 => self.matrix(ui, rows, matrix).map(Ok),
            (Type::Choice(names), Value::Choice(name), _) => self.choice(ui, row, offered(state, names), name).map(Ok),
            (Type::Color | Type::Material, ..) => self.color(ui, rows),
            (Type::Text, Value::Text(text), _) => {
                let area = row.union(rows[rows.len() - 1]);
                self.text(ui, area, text, rows.len() > 1).map(|text| Ok(text.as_str().into()))
            }
            (Type::Image | Type::Texture | Type::Path, ..) => return self.file_button(ui, row, context),
            (_, list @ Value::List(_), _) if parts_in(list) > MAX_ITEMS_TYPED => {
                return paint_read_only(ui, rows, list);
            }
            (Type::List(Type::Text), ..) => self.texts(ui, row),
            (listed, ..) if is_plain(listed) && listed != Type::Matrix => self.json(ui, row),
            (_, other, _) => return paint_read_only(ui, rows, other),
        };
        match changed {
            Some(Ok(value)) => context.issue(self.command(value, context.scene.frame()).draft(self.is_dragged)),
            // A command that fails shows its error as any other does.
            Some(Err(error)) => context.issue(Command::new::<()>("", move |_| Err(error.clone()))),
            None => {}
        }
    }

    /// An input that is wired is edited only if the wire is from its keys, and then gets a key.
    fn command(&self, value: Value, frame: f64) -> Command {
        let input = self.state.input.name();
        if self.state.wires.is_empty() {
            commands::set(self.node, input, value)
        } else {
            key_commands::key(self.node, input, frame, Some(value))
        }
    }

    fn file_button(&self, ui: &mut Ui, row: Rect, context: &mut PanelContext) {
        let file = &self.state.literal;
        let is_link = self.state.value_type == Type::Path;
        let text = if *file == Value::None { "Choose…".into() } else { summary::brief(file) };
        let mut button = ui.place(row, egui::Button::new(text).truncate()).labelled(|| self.label.clone());
        if is_link {
            button = button.on_hover_text(summary::full(file));
        }
        if !button.clicked() {
            return;
        }
        let node = self.node.shared_id();
        let input = self.state.input.name().into();
        context.act(Action::Pick(if !is_link {
            FilePurpose::Image(node, input)
        } else if self.node.is_library() {
            FilePurpose::LinkScene(node, input)
        } else {
            FilePurpose::LinkModel(node, input)
        }));
    }
}

fn paint_read_only(ui: &Ui, rows: &[Rect], value: &Value) {
    paint(ui.painter(), rows, value, egui::TextStyle::Button.resolve(ui.style()).size, false);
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
pub fn help(ui: &mut Ui, state: &InputState) {
    let input = state.input;
    ui.label(input.description());
    let fields = if input.takes_fields() { ", or a field of it" } else { "" };
    let mut facts = vec![format!("{}{fields}", state.value_type)];
    if !input.unit().is_empty() {
        facts.push(format!("in {}", input.unit()));
    }
    match input.range() {
        Some((least, most)) if most.is_finite() => {
            facts.push(format!("from {} to {}", summary::number(least), summary::number(most)))
        }
        Some((least, _)) => facts.push(format!("at least {}", summary::number(least))),
        None => {}
    }
    facts.push(format!("default {}", summary::brief(&state.default)));
    ui.weak(facts.join("  ·  "));
}

/// A port's present value, for a tooltip.
pub fn present_value(ui: &mut Ui, context: &mut PanelContext, node: Node, port: &str) {
    match context.value(node, port) {
        Some(Ok(value)) => ui.monospace(summary::full(value)),
        Some(Err(error)) => ui.colored_label(theme::ERROR, error.to_string()),
        None => ui.weak("not evaluated"),
    };
}
