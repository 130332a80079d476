//! The field for one number, which is dragged, or typed as arithmetic.

use crate::summary;
use crate::widgets::is_escape_pressed;
use egui::{DragValue, Ui};
use nestwire_graph::{Error, Result};
use std::ops::RangeInclusive;

fn complaint_id() -> egui::Id {
    egui::Id::new("complaint about a number")
}

pub fn number_field<'a>(ui: &Ui, number: &'a mut f64) -> DragValue<'a> {
    number_field_within(ui, number, f64::NEG_INFINITY..=f64::INFINITY)
}

/// A drag stops at the ends of the range, and what is typed beyond them is refused.
pub fn number_field_within<'a>(ui: &Ui, number: &'a mut f64, range: RangeInclusive<f64>) -> DragValue<'a> {
    let (least, most) = range.clone().into_inner();
    let current = *number;
    let is_cancelled = was_escaped(ui);
    let context = ui.ctx().clone();
    let parse = move |text: &str| {
        // The text is rounded, so leaving it as it is must leave the number as it is.
        if is_cancelled || text == summary::number(current) {
            return Some(current);
        }
        let typed = read_number(text).and_then(|number| within(number, least, most));
        typed.map_err(|error| context.data_mut(|data| data.insert_temp(complaint_id(), Some(error)))).ok()
    };
    DragValue::new(number)
        .range(range)
        .update_while_editing(false)
        .clamp_existing_to_range(false)
        .custom_formatter(|number, _| summary::number(number))
        .custom_parser(parse)
}

fn within(number: f64, least: f64, most: f64) -> Result<f64> {
    let (side, limit) = match number {
        _ if number < least => ("least", least),
        _ if number > most => ("most", most),
        _ => return Ok(number),
    };
    Err(Error::refused(format_args!("{number} is out of range: it must be at {side} {limit}")))
}

/// Why what was last typed into any such field is no number.
pub fn take_complaint(context: &egui::Context) -> Option<Error> {
    context.data_mut(|data| data.remove_temp(complaint_id())).flatten()
}

/// `DragValue` still takes its text in the passes that follow an Escape.
fn was_escaped(ui: &Ui) -> bool {
    let id = egui::Id::new("escaped");
    let now = ui.cumulative_pass_nr();
    if is_escape_pressed(ui) {
        ui.data_mut(|data| data.insert_temp(id, now));
    }
    ui.data(|data| data.get_temp::<u64>(id)).is_some_and(|then| now - then <= 2)
}

/// Also takes a unit after it, and decimal commas.
pub fn read_number(text: &str) -> Result<f64> {
    let formula = text.trim().trim_end_matches(['m', '°', ' ']).replace('−', "-");
    let with_points = || nestwire_nodes::arithmetic(&formula.replace(',', "."));
    let number = nestwire_nodes::arithmetic(&formula).or_else(|error| with_points().map_err(|_| error));
    number.map_err(|error| error.at(format_args!("`{}` is no number", text.trim())))
}
