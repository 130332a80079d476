//! A widget for each type of value. Each gives the new value when the user has changed it.

use super::{ValueEditor, number_field_within, recolored};
use crate::summary;
use crate::widgets::{Labelled, TextShape, cells, pick_one, text_field};
use egui::color_picker::{Alpha, color_edit_button_rgba};
use egui::{Key, Rect, Rgba, Ui, UiBuilder};
use glam::DAffine3;
use nestwire_graph::plain::{self, Inline};
use nestwire_graph::{Color, Error, Material, Result, Type, Value};

impl ValueEditor<'_> {
    /// A `Ui` in which one widget fills `rect`.
    fn cell(&self, ui: &mut Ui, rect: Rect, part: &str) -> Ui {
        let layout = egui::Layout::centered_and_justified(egui::Direction::LeftToRight);
        let mut cell = ui.new_child(UiBuilder::new().id(self.id.with(part)).max_rect(rect).layout(layout));
        cell.shrink_clip_rect(rect.expand(1.0));
        cell.spacing_mut().interact_size = rect.size();
        cell.spacing_mut().button_padding = egui::vec2(2.0, 0.0);
        cell
    }

    /// One widget for each number. `true` if any has changed.
    fn drag_values(&mut self, ui: &mut Ui, rect: Rect, numbers: &mut [f64], parts: &[&str]) -> bool {
        let (least, most) = self.state.range.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        let is_whole = self.state.value_type == Type::Int;
        let speed = if is_whole { 0.1 } else { drag_speed(self.state.input.unit(), least, most) };
        let before = numbers.to_vec();
        for (index, rect) in cells(rect, parts.len()).enumerate() {
            let number = &mut numbers[index];
            let editor = number_field_within(ui, number, least..=most).speed(speed);
            let response = self.cell(ui, rect, parts[index]).add(editor);
            let response = response.labelled(|| format!("{} {}", self.label, parts[index]).trim_end().into());
            self.is_dragged |= response.dragged();
            if self.selected.len() > 1 && response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                self.entered = Some(index);
            }
            if is_whole {
                *number = number.round();
            }
        }
        *numbers != *before
    }

    pub(super) fn numbers(&mut self, ui: &mut Ui, rect: Rect, mut numbers: Vec<f64>) -> Option<Value> {
        let parts = if numbers.len() == 1 { &[""] } else { &["x", "y", "z", "w"][..numbers.len()] };
        if !self.drag_values(ui, rect, &mut numbers, parts) && self.entered.is_none() {
            return None;
        }
        Some(match numbers[..] {
            _ if matches!(self.state.value_type, Type::List(_)) => numbers.into(),
            [x, y, z] => [x, y, z].into(),
            [x, y] => [x, y].into(),
            _ if self.state.value_type == Type::Int => Value::Int(numbers[0] as i64),
            _ => Value::Float(numbers[0]),
        })
    }

    pub(super) fn matrix(&mut self, ui: &mut Ui, rows: &[Rect], matrix: &DAffine3) -> Option<Value> {
        let mut columns = matrix.to_cols_array_2d();
        let mut has_changed = false;
        for (row, &rect) in rows.iter().enumerate() {
            let mut numbers = columns.map(|column| column[row]);
            let parts = [1, 2, 3, 4].map(|column| format!("{},{column}", row + 1));
            has_changed |= self.drag_values(ui, rect, &mut numbers, &parts.each_ref().map(String::as_str));
            for (column, number) in columns.iter_mut().zip(numbers) {
                column[row] = number;
            }
        }
        if has_changed { Some(DAffine3::from_cols_array_2d(&columns).into()) } else { None }
    }

    pub(super) fn switch(&self, ui: &mut Ui, rect: Rect, mut is_on: bool) -> Option<Value> {
        let response = self
            .cell(ui, rect.with_max_x(rect.left() + rect.height()), "")
            .add(egui::Checkbox::without_text(&mut is_on));
        if response.labelled(|| self.label.clone()).changed() { Some(is_on.into()) } else { None }
    }

    pub(super) fn choice(&self, ui: &mut Ui, rect: Rect, names: &[&'static str], current: &str) -> Option<Value> {
        let menu =
            egui::ComboBox::from_id_salt(self.id).selected_text(format!(" {current}")).width(rect.width()).truncate();
        let shown =
            menu.height(480.0).show_ui(&mut self.cell(ui, rect, ""), |ui| pick_one(ui, names.iter().copied(), current));
        shown.response.labelled(|| self.label.clone());
        shown.inner.flatten().map(Value::Choice)
    }

    pub(super) fn text(&self, ui: &mut Ui, rect: Rect, current: &str, shape: TextShape) -> Option<String> {
        let (response, text) =
            text_field(&mut self.cell(ui, rect, "text"), rect, self.id.with("typed"), current, shape);
        response.labelled(|| self.label.clone());
        text
    }

    /// A colour, or a material by its base colour. A second row has the linear channels.
    pub(super) fn color(&mut self, ui: &mut Ui, rows: &[Rect]) -> Option<Result<Value>> {
        let own = summary::color_of(&self.state.literal);
        let color = own.unwrap_or(Material::default().base_color);
        let (well, rest) = super::split_color(rows[0]);
        let mut changed = self.color_picker(ui, well, color);
        let mut channels = color.0;
        if let Some(&row) = rows.get(1)
            && self.drag_values(ui, row, &mut channels, &["red", "green", "blue", "alpha"])
        {
            changed = Some(Color(channels));
        }
        if let Some(text) = self.text(ui, rest, &own.map_or("none".into(), summary::hex), TextShape::Line) {
            if ["", "none"].contains(&text.trim()) {
                return Some(Ok(self.state.default.clone()));
            }
            return Some(read_color(&text).map(|typed| recolored(&self.state.literal, typed)));
        }
        Some(Ok(recolored(&self.state.literal, changed?)))
    }

    fn color_picker(&mut self, ui: &mut Ui, rect: Rect, color: Color) -> Option<Color> {
        let [red, green, blue, alpha] = color.0.map(|channel| channel.clamp(0.0, 1.0) as f32);
        let mut picked = Rgba::from_rgba_unmultiplied(red, green, blue, alpha);
        let button = color_edit_button_rgba(&mut self.cell(ui, rect, "well"), &mut picked, Alpha::OnlyBlend);
        if !button.labelled(|| format!("{} picker", self.label)).changed() {
            return None;
        }
        self.is_dragged = true;
        let rounded = |channel: f32| (f64::from(channel.clamp(0.0, 1.0)) * 1e4).round() / 1e4;
        Some(Color(picked.to_rgba_unmultiplied().map(rounded)))
    }

    /// A list of names, with commas between them.
    pub(super) fn texts(&self, ui: &mut Ui, rect: Rect, shown: &str) -> Option<Value> {
        self.text(ui, rect, shown, TextShape::Line).map(|typed| read_texts(&typed).into())
    }
}

/// How much a number changes for each point that it is dragged.
fn drag_speed(unit: &str, least: f64, most: f64) -> f64 {
    if unit == "°" {
        0.5
    } else if most - least <= 1.0 {
        0.004
    } else if most - least > 1e4 && most.is_finite() {
        1.0
    } else {
        0.01
    }
}

fn read_texts(typed: &str) -> Vec<String> {
    typed.split(',').map(str::trim).filter(|text| !text.is_empty()).map(String::from).collect()
}

/// A list of texts on one line, unless it would not be read back the same.
pub fn between_commas(state: &nestwire_graph::InputState) -> Option<String> {
    if state.value_type != Type::List(&Type::Text) {
        return None;
    }
    let texts: Vec<String> = state.literal.to()?;
    let shown = texts.join(", ");
    (read_texts(&shown) == texts && !shown.contains('\n')).then_some(shown)
}

/// In hex, with or without the `#`.
fn read_color(text: &str) -> Result<Color> {
    let hex = format!("#{}", text.trim().trim_start_matches('#'));
    let color = plain::read(&hex.into(), Type::Color, &mut Inline).ok().and_then(|value| value.to());
    color.ok_or_else(|| Error::refused(format_args!("`{text}` is no colour: type one such as #ff8800")))
}
