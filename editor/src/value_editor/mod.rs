//! An input's value, shown and edited by its declared type. The graph and the properties share this.

mod by_type;
mod number;
mod together;

pub use by_type::between_commas;
pub use number::{number_field, number_field_within, read_number, take_complaint};
pub use together::peers;

use crate::action::{Action, FilePurpose};
use crate::session::{Command, PanelContext, commands};
use crate::widgets::{Labelled, TextShape, cells, help_text, line, prose, text_field};
use crate::{Id, summary, theme};
use egui::{Align2, Color32, FontId, Mesh, Painter, Rect, Sense, Ui, vec2};
use nestwire_graph::{Color, InputState, Material, Node, PortType, Result, Type, Value};
use nestwire_nodes::{Gradient, Stop};
use std::sync::Arc;

/// The letters of a formula that a row of the properties has room for, at the least.
const FORMULA_LETTERS: usize = 26;
/// A list of this many numbers is edited like a vector.
const MOST_CHANNELS: usize = 4;

pub fn is_formula(node: Node, state: &InputState) -> bool {
    node.kind().naming_input().is_some_and(|naming| naming.name() == state.input.name())
}

/// How many rows a value needs to be seen whole.
pub fn rows(node: Node, state: &InputState) -> usize {
    match state.value_type {
        Type::Text if is_formula(node, state) => (summary::brief(&state.literal).len() / FORMULA_LETTERS + 1).min(8),
        Type::Matrix => 3,
        Type::Color => 2,
        Type::Text if ["text", "description"].contains(&state.input.name()) => 2,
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
    } else if let Some(stops) = value.to::<Vec<Stop>>().filter(|stops| !stops.is_empty()) {
        paint_gradient(painter, row, &stops, span_of(&stops));
    } else if let Value::Bool(is_on) = value {
        paint_checkbox(painter, row, *is_on, fill, color);
    } else {
        paint_text(row, &summary::brief(value));
    }
}

/// From 0 to 1, or as much more as takes in all the stops.
pub fn span_of(stops: &[Stop]) -> [f64; 2] {
    stops.iter().fold([0.0, 1.0], |[low, high], stop| [stop.at.min(low), stop.at.max(high)])
}

pub fn paint_gradient(painter: &Painter, rect: Rect, stops: &[Stop], [low, high]: [f64; 2]) {
    const STEPS: u32 = 64;
    let gradient = Gradient::new(stops.to_vec());
    let mut mesh = Mesh::default();
    for step in 0..=STEPS {
        let share = f64::from(step) / f64::from(STEPS);
        let color = summary::swatch(gradient.color_at(low + (high - low) * share));
        for height in [0.0, 1.0] {
            mesh.colored_vertex(rect.lerp_inside(vec2(share as f32, height)), color);
        }
        if step > 0 {
            mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|corner| 2 * step - 2 + corner));
        }
    }
    painter.add(mesh);
}

/// A material that is more than a colour keeps the rest.
fn recolored(old: &Value, color: Color) -> Value {
    match old.clone() {
        Value::Material(mut material) if *material != Material::from(material.base_color) => {
            Arc::make_mut(&mut material).base_color = color;
            Value::Material(material)
        }
        _ => color.into(),
    }
}

/// A formula that someone else paints. Returns whether it is being typed, and so is shown here instead.
pub fn edit_formula_on_click(ui: &mut Ui, context: &mut PanelContext, node: Node, area: Rect, font: FontId) -> bool {
    let Some(state) = node.kind().naming_input().and_then(|input| node.input_state(input.name())) else { return false };
    let id = ui.id().with((node.id(), "formula"));
    if !ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id)) {
        let text = ui.interact(area, id.with("text"), Sense::CLICK).labelled(|| format!("Formula of {}", node.id()));
        // The field comes in the next pass, or it would take this click for one elsewhere and give up the focus.
        if text.on_hover_cursor(egui::CursorIcon::Text).clicked() {
            context.selection.set([node.shared_id()]);
            ui.memory_mut(|memory| memory.request_focus(id));
            ui.request_repaint();
        }
        return false;
    }
    let mut field = ui.new_child(egui::UiBuilder::new().max_rect(area));
    if let (_, Some(typed)) =
        text_field(&mut field, area, id, &summary::brief(&state.literal), TextShape::Formula(font))
    {
        context.issue(commands::set(node, state.input.name(), typed.as_str().into()));
    }
    true
}

fn paint_checkbox(painter: &Painter, row: Rect, is_on: bool, fill: Color32, color: Color32) {
    let square = row.with_max_x(row.left() + row.height()).shrink(row.height() / 8.0);
    painter.rect_filled(square, 3, fill);
    if is_on {
        let tick = [vec2(0.22, 0.5), vec2(0.45, 0.75), vec2(0.78, 0.25)].map(|share| square.lerp_inside(share));
        painter.line(tick.into(), (1.3, color));
    }
}

/// One input of one node, or one part of its value, where a panel edits it.
pub struct ValueEditor<'a> {
    node: Node<'a>,
    state: &'a InputState<'a>,
    /// The nodes that are edited along with it, where they have such an input.
    selected: &'a [Id],
    label: String,
    id: egui::Id,
    pub is_dragged: bool,
    /// The number that Enter was pressed in. It goes to the other selected nodes even if it is unchanged here.
    entered: Option<usize>,
}

impl<'a> ValueEditor<'a> {
    pub fn new(ui: &Ui, node: Node<'a>, state: &'a InputState<'a>, label: String) -> Self {
        Self {
            node,
            state,
            selected: &[],
            id: ui.id().with((node.id(), &label)),
            label,
            is_dragged: false,
            entered: None,
        }
    }

    pub fn along_with(self, selected: &'a [Id]) -> Self {
        Self { selected, ..self }
    }

    /// Shows the editor of its literal, and issues what the user does with it.
    pub fn edit(mut self, ui: &mut Ui, rows: &[Rect], context: &mut PanelContext) {
        if let Some(implicit) = implicit(self.state) {
            return paint_read_only(ui, rows, &implicit);
        }
        if matches!(self.state.value_type, Type::Image | Type::Texture | Type::Path) {
            return self.file_button(ui, rows[0], context);
        }
        if let Some(changed) = self.change(ui, rows) {
            self.issue(context, changed);
        }
    }

    /// Shows the editor, and returns what the user has made of the value.
    pub fn change(&mut self, ui: &mut Ui, rows: &[Rect]) -> Option<Result<Value>> {
        let state = self.state;
        let row = rows[0];
        let channels = || state.literal.to::<Vec<f64>>().filter(|all| (1..=MOST_CHANNELS).contains(&all.len()));
        match (state.value_type, &state.literal, summary::numbers(&state.literal)) {
            (_, _, Some(numbers)) => self.numbers(ui, row, numbers).map(Ok),
            (Vec::<f64>::TYPE, ..) if let Some(numbers) = channels() => self.numbers(ui, row, numbers).map(Ok),
            (_, Value::Bool(is_on), _) => self.switch(ui, row, *is_on).map(Ok),
            (_, Value::Matrix(matrix), _) if rows.len() == 3 => self.matrix(ui, rows, matrix).map(Ok),
            (Type::Choice(names), Value::Choice(name), _) => self.choice(ui, row, offered(state, names), name).map(Ok),
            (Type::Color | Type::Material, ..) => self.color(ui, rows),
            (Type::Text, Value::Text(text), _) => {
                let shape = match rows.len() {
                    _ if is_formula(self.node, state) => TextShape::Formula(FontId::monospace(12.5)),
                    1 => TextShape::Line,
                    _ => TextShape::Lines,
                };
                self.text(ui, row.union(rows[rows.len() - 1]), text, shape).map(|text| Ok(text.as_str().into()))
            }
            _ if let Some(names) = between_commas(state) => self.texts(ui, row, &names).map(Ok),
            (_, other, _) => {
                paint_read_only(ui, rows, other);
                None
            }
        }
    }

    /// Sets the input, here and on the other selected nodes. One that has keys gets a key.
    pub fn issue(&self, context: &mut PanelContext, changed: Result<Value>) {
        context.issue(match changed {
            Ok(value) => {
                together::set(self.node, self.state, value, self.entered, self.selected).draft(self.is_dragged)
            }
            // A command that fails shows its error as any other does.
            Err(error) => Command::new::<()>("", move |_| Err(error.clone())),
        });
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
        let input = self.state.input.name().to_owned();
        if is_link && input == "font" {
            return context.act(Action::ChooseFont(node, input));
        }
        context.act(Action::Pick(if !is_link {
            FilePurpose::Image(node, input)
        } else if self.node.is_library() {
            FilePurpose::LinkScene(node, input)
        } else if self.node.kind().is("CsvPoints") {
            FilePurpose::LinkTable(node, input)
        } else {
            FilePurpose::LinkModel(node, input)
        }));
    }
}

fn paint_read_only(ui: &Ui, rows: &[Rect], value: &Value) {
    paint(ui.painter(), rows, value, egui::TextStyle::Button.resolve(ui.style()).size, false);
}

/// What an input is for, with its type, unit, range and default.
pub fn help(ui: &mut Ui, state: &InputState) {
    let input = state.input;
    ui.label(help_text(input.description()));
    let fields = match input.value_type() {
        _ if !input.takes_fields() => "",
        Type::Text => ", or a field of Float",
        _ => ", or a field of it",
    };
    let mut facts = vec![format!("{}{fields}", state.value_type)];
    if !input.unit().is_empty() {
        facts.push(format!("in {}", input.unit()));
    }
    match state.range {
        Some((f64::NEG_INFINITY, most)) => facts.push(format!("at most {}", summary::number(most))),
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
        Some(Err(error)) => ui.label(prose(&error.to_string(), 13.5, theme::ERROR)),
        None => ui.weak("not evaluated"),
    };
}
