//! The field for one number, which is dragged, or typed as arithmetic.

use crate::summary;
use crate::widgets::is_escape_pressed;
use egui::{DragValue, Ui};
use nestwire_graph::{Error, Result};

fn complaint_id() -> egui::Id {
    egui::Id::new("complaint about a number")
}

pub fn number_field<'a>(ui: &Ui, number: &'a mut f64) -> DragValue<'a> {
    let current = *number;
    let is_cancelled = was_escaped(ui);
    let context = ui.ctx().clone();
    let parse = move |text: &str| {
        // The text is rounded, so leaving it as it is must leave the number as it is.
        if is_cancelled || text == summary::number(current) {
            return Some(current);
        }
        read_number(text).map_err(|error| context.data_mut(|data| data.insert_temp(complaint_id(), Some(error)))).ok()
    };
    DragValue::new(number)
        .update_while_editing(false)
        .clamp_existing_to_range(false)
        .custom_formatter(|number, _| summary::number(number))
        .custom_parser(parse)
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
