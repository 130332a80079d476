//! A widget for each type of value. Each gives the new value when the user has changed it.

use super::{Slot, cells, summary};
use crate::widgets::{labelled, typed};
use egui::color_picker::{Alpha, color_edit_button_rgba};
use egui::{DragValue, Rect, Rgba, Ui, UiBuilder};
use glam::DAffine3;
use nestwire_graph::plain::{self, Inline};
use nestwire_graph::{Color, Error, Material, Result, Type, Value};
use std::sync::Arc;

impl Slot<'_> {
    /// A `Ui` in which one widget fills `rect`.
    fn cell(&self, ui: &mut Ui, rect: Rect, part: &str) -> Ui {
        let layout = egui::Layout::centered_and_justified(egui::Direction::LeftToRight);
        let mut cell = ui.new_child(UiBuilder::new().id(self.id.with(part)).max_rect(rect).layout(layout));
        cell.shrink_clip_rect(rect.expand(1.0));
        cell.spacing_mut().interact_size = rect.size();
        cell.spacing_mut().button_padding = egui::vec2(2.0, 0.0);
        cell
    }

    /// One field for each number. `true` if any has changed.
    fn drag_values(&mut self, ui: &mut Ui, rect: Rect, numbers: &mut [f64], parts: &[&str]) -> bool {
        let (least, most) = self.field.input.range().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        let is_whole = self.field.value_type == Type::Int;
        let speed = match self.field.input.unit() {
            _ if is_whole => 0.1,
            "°" => 0.5,
            _ if most - least <= 1.0 => 0.004,
            _ if most - least > 1e4 && most.is_finite() => 1.0,
            _ => 0.01,
        };
        let (before, is_cancelled) = (numbers.to_vec(), was_escaped(ui));
        for ((number, part), rect) in numbers.iter_mut().zip(parts).zip(cells(rect, parts.len())) {
            let current = *number;
            // The text is rounded, so leaving it as it is must leave the number as it is.
            let parse = move |text: &str| {
                if is_cancelled || text == summary::number(current) { Some(current) } else { read_number(text) }
            };
            let field = DragValue::new(number).range(least..=most).clamp_existing_to_range(false).speed(speed);
            let field = field
                .update_while_editing(false)
                .custom_formatter(|number, _| summary::number(number))
                .custom_parser(parse);
            let response = self.cell(ui, rect, part).add(field);
            self.is_dragged |= labelled(response, || format!("{} {part}", self.label).trim_end().into()).dragged();
            *number = if is_whole { number.round() } else { *number };
        }
        *numbers != *before
    }

    pub(super) fn numbers(&mut self, ui: &mut Ui, rect: Rect, mut numbers: Vec<f64>) -> Option<Value> {
        let parts = if numbers.len() == 1 { &[""] } else { &["x", "y", "z"][..numbers.len()] };
        self.drag_values(ui, rect, &mut numbers, parts).then(|| match numbers[..] {
            [x, y, z] => [x, y, z].into(),
            [x, y] => [x, y].into(),
            _ if self.field.value_type == Type::Int => Value::Int(numbers[0] as i64),
            _ => Value::Float(numbers[0]),
        })
    }

    pub(super) fn matrix(&mut self, ui: &mut Ui, rows: &[Rect], matrix: &DAffine3) -> Option<Value> {
        let (mut columns, mut has_changed) = (matrix.to_cols_array_2d(), false);
        for (row, &rect) in rows.iter().enumerate() {
            let (mut numbers, parts) =
                (columns.map(|column| column[row]), [1, 2, 3, 4].map(|column| format!("{},{column}", row + 1)));
            has_changed |= self.drag_values(ui, rect, &mut numbers, &parts.each_ref().map(String::as_str));
            columns.iter_mut().zip(numbers).for_each(|(column, number)| column[row] = number);
        }
        has_changed.then(|| DAffine3::from_cols_array_2d(&columns).into())
    }

    pub(super) fn switch(&self, ui: &mut Ui, rect: Rect, mut is_on: bool) -> Option<Value> {
        let response = self
            .cell(ui, rect.with_max_x(rect.left() + rect.height()), "")
            .add(egui::Checkbox::without_text(&mut is_on));
        labelled(response, || self.label.clone()).changed().then(|| is_on.into())
    }

    pub(super) fn choice(&self, ui: &mut Ui, rect: Rect, names: &[&'static str], current: &str) -> Option<Value> {
        let menu =
            egui::ComboBox::from_id_salt(self.id).selected_text(format!(" {current}")).width(rect.width()).truncate();
        let shown = menu.height(480.0).show_ui(&mut self.cell(ui, rect, ""), |ui| {
            names.iter().filter(|name| ui.selectable_label(**name == current, **name).clicked()).last().copied()
        });
        labelled(shown.response, || self.label.clone());
        shown.inner.flatten().map(Value::Choice)
    }

    pub(super) fn text(&self, ui: &mut Ui, rect: Rect, current: &str, is_multiline: bool) -> Option<String> {
        let (response, text) =
            typed(&mut self.cell(ui, rect, "text"), rect, self.id.with("typed"), current, is_multiline);
        labelled(response, || self.label.clone());
        text
    }

    /// A colour, or a material by its base colour. A second row has the linear channels.
    pub(super) fn color(&mut self, ui: &mut Ui, rows: &[Rect]) -> Option<Result<Value>> {
        let value = self.field.literal.clone();
        let (own, (well, rest)) = (summary::color_of(&value), super::split_color(rows[0]));
        let color = own.unwrap_or(Material::default().base_color);
        let [red, green, blue, alpha] = color.0.map(|channel| channel.clamp(0.0, 1.0) as f32);
        let mut picked = Rgba::from_rgba_unmultiplied(red, green, blue, alpha);
        let button = color_edit_button_rgba(&mut self.cell(ui, well, "well"), &mut picked, Alpha::OnlyBlend);
        let is_picked = labelled(button, || format!("{} picker", self.label)).changed();
        self.is_dragged |= is_picked;
        let rounded = |channel: f32| (f64::from(channel.clamp(0.0, 1.0)) * 1e4).round() / 1e4;
        let mut changed = is_picked.then(|| Color(picked.to_rgba_unmultiplied().map(rounded)));

        let mut channels = color.0;
        if rows.get(1).is_some_and(|&row| self.drag_values(ui, row, &mut channels, &["red", "green", "blue", "alpha"]))
        {
            changed = Some(Color(channels));
        }
        if let Some(text) = self.text(ui, rest, &own.map_or("none".into(), summary::hex), false) {
            if ["", "none"].contains(&text.trim()) {
                return Some(Ok(self.field.default.clone()));
            }
            match plain::read(&format!("#{}", text.trim().trim_start_matches('#')).into(), Type::Color, &mut Inline) {
                Ok(typed) => changed = typed.to(),
                Err(_) => {
                    return Some(Err(Error::refused(format_args!("`{text}` is no colour: type one such as #ff8800"))));
                }
            }
        }
        let changed = changed?;
        Some(Ok(match value {
            Value::Material(mut material) if *material != Material::from(color) => {
                Arc::make_mut(&mut material).base_color = changed;
                Value::Material(material)
            }
            _ => changed.into(),
        }))
    }

    /// A list or a record, as the protocol writes it. A list may also be typed as `(0, 0), (1, 2)`.
    pub(super) fn json(&self, ui: &mut Ui, rect: Rect) -> Option<Result<Value>> {
        let text = self.text(ui, rect, &plain::write(&self.field.literal, &mut Inline).ok()?.to_string(), false)?;
        Some(
            serde_json::from_str(&text)
                .or_else(|_| serde_json::from_str(&format!("[{}]", text.replace('(', "[").replace(')', "]"))))
                .map_err(Error::format)
                .and_then(|json| plain::read(&json, self.field.value_type, &mut Inline)),
        )
    }
}

/// `DragValue` still takes its text in the passes that follow an Escape.
fn was_escaped(ui: &Ui) -> bool {
    let (id, now) = (egui::Id::new("escaped"), ui.cumulative_pass_nr());
    if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        ui.data_mut(|data| data.insert_temp(id, now));
    }
    ui.data(|data| data.get_temp::<u64>(id)).is_some_and(|then| now - then <= 2)
}

/// Takes a decimal comma, a unit after the number, and a fraction.
fn read_number(text: &str) -> Option<f64> {
    let plain = |text: &str| {
        text.trim().trim_end_matches(['m', '°', ' ']).replace(',', ".").replace('−', "-").parse::<f64>().ok()
    };
    let number = text.split_once('/').map_or_else(|| plain(text), |(above, below)| Some(plain(above)? / plain(below)?));
    number.filter(|number| number.is_finite())
}
