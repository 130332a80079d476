//! Columns under their headings, with the rows that are in sight.

use super::columns::Column;
use crate::session::PanelContext;
use crate::theme;
use crate::widgets::{Labelled, cells, line};
use egui::{Align2, Button, Rangef, Rect, Sense, Ui, vec2};

const ROW: f32 = 19.0;
/// The room for one number.
const NUMBER: f32 = 66.0;
const GAP: f32 = 6.0;

pub fn show(ui: &mut Ui, context: &mut PanelContext, columns: &[Column], rows: usize) {
    // The first room is for the index.
    let mut width = NUMBER;
    let mut spans = Vec::new();
    for column in columns {
        let own = (NUMBER * column.width as f32).max(heading_width(ui, column.name)) + GAP;
        spans.push(Rangef::new(width, width + own));
        width += own + GAP;
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        let (head, _) = ui.allocate_exact_size(vec2(width, ROW + 4.0), Sense::hover());
        for (column, &span) in columns.iter().zip(&spans) {
            heading(ui, context, column, cell(head, span));
        }
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows, |ui, in_sight| {
            for index in in_sight {
                row(ui, columns, &spans, width, index);
            }
        });
    });
}

fn heading_width(ui: &Ui, name: &str) -> f32 {
    let font = egui::TextStyle::Button.resolve(ui.style());
    let text = ui.painter().layout_no_wrap(name.into(), font, theme::TEXT);
    text.size().x + 2.0 * ui.spacing().button_padding.x
}

fn cell(row: Rect, span: Rangef) -> Rect {
    Rect::from_min_size(row.min + vec2(span.min, 0.0), vec2(span.span(), ROW))
}

fn heading(ui: &mut Ui, context: &mut PanelContext, column: &Column, rect: Rect) {
    let name = column.name;
    if !column.is_attribute {
        line(ui.painter(), rect, Align2::RIGHT_CENTER, name, 13.0, theme::WEAK);
        ui.interact(rect, ui.id().with(("heading", name)), Sense::hover()).on_hover_text(&column.help);
        return;
    }
    let is_shown = context.heat().as_deref() == Some(name);
    let button = ui.put(rect, Button::new(name).selected(is_shown).truncate()).labelled(|| format!("Column {name}"));
    let button = button.on_hover_ui(|ui| {
        ui.label(&column.help);
        ui.weak("Click to show it as a heat map");
    });
    if button.clicked() {
        context.toggle_heat(name);
    }
}

fn row(ui: &mut Ui, columns: &[Column], spans: &[Rangef], width: f32, index: usize) {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW), Sense::hover());
    ui.painter().rect_filled(rect, 0, if index.is_multiple_of(2) { theme::CANVAS } else { theme::PANEL });
    let margin = rect.with_max_x(rect.left() + NUMBER - 10.0);
    line(ui.painter(), margin, Align2::RIGHT_CENTER, &index.to_string(), 12.0, theme::WEAK);
    for (column, &span) in columns.iter().zip(spans) {
        // A rig has a column for each bone, and most are out of sight.
        if !ui.is_rect_visible(cell(rect, span)) {
            continue;
        }
        let texts = (column.cells)(index);
        for (part, text) in cells(cell(rect, span), texts.len()).zip(&texts) {
            line(ui.painter(), part, Align2::RIGHT_CENTER, text, 12.0, theme::TEXT);
        }
    }
    response.labelled(|| {
        let texts = columns.iter().flat_map(|column| (column.cells)(index)).filter(|text| !text.is_empty());
        format!("{index}: {}", Vec::from_iter(texts).join(" "))
    });
}
