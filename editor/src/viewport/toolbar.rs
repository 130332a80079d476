//! The rows of controls that float over the top of the viewport.

use crate::theme;
use egui::{Align, Frame, Layout, Rect, Ui, UiBuilder};

/// How far below the viewport's top the tools, the heat map's bar and the brush's bar are.
const ROW_TOPS: [f32; 3] = [6.0, 38.0, 72.0];

pub fn toolbar_row(ui: &mut Ui, screen: Rect, row: usize) -> Ui {
    let area = screen.shrink(6.0).with_min_y(screen.top() + ROW_TOPS[row]);
    ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::left_to_right(Align::Min)))
}

/// The background of a group of controls.
pub fn plate() -> Frame {
    Frame::new().fill(theme::DEEP.gamma_multiply(0.9)).corner_radius(5).inner_margin(4)
}
