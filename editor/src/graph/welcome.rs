//! What an empty document says to a newcomer.

use crate::action::Action;
use crate::action::FilePurpose;
use crate::session::PanelContext;
use egui::{Align, Button, Layout, Rect, Ui, UiBuilder, vec2};

const HINTS: [&str; 2] = [
    "Add a node: right-click here, or press Shift+A anywhere.",
    "Nest it: drag the diamond in its title to another node's spare port.",
];

pub fn show(ui: &mut Ui, context: &mut PanelContext, example: Option<(&'static str, &'static str)>) {
    let area = Rect::from_center_size(ui.max_rect().center(), vec2(ui.max_rect().width().min(460.0), 150.0));
    let mut ui = ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::top_down(Align::Center)));
    ui.heading("This scene is empty");
    ui.add_space(6.0);
    for hint in HINTS {
        ui.weak(hint);
    }
    ui.add_space(10.0);
    let mut starts = vec![("Add a Box", Action::Add("Box".into()))];
    if let Some((name, text)) = example {
        starts.push(("Open an Example", Action::OpenExample(name, text)));
    }
    starts.push(("Import a Model…", Action::Pick(FilePurpose::Import)));
    ui.columns(starts.len(), |columns| {
        for (ui, (label, action)) in columns.iter_mut().zip(starts) {
            if ui.add_sized([ui.available_width(), 28.0], Button::new(label)).clicked() {
                context.act(action);
            }
        }
    });
}
