//! Buttons for what is most often done with the node that is shown.

use crate::app::Action;
use crate::session::{Desk, module_commands};
use egui::Ui;
use nestwire_graph::Node;

pub fn show(ui: &mut Ui, desk: &mut Desk, node: Node) {
    let mut buttons = Vec::new();
    if let Some(module) = node.module().or(node.is_module().then_some(node)) {
        buttons.push((format!("Open {}", module.label()), Action::Open(Some(module.shared_id()))));
        if node.is_module() {
            buttons.push(("Add Instance".into(), Action::AddInstance(node.shared_id())));
        } else if !module.is_library() {
            buttons.push(("Make Unique".into(), Action::MakeUnique));
        }
    }
    let is_editable = node.home().is_some_and(|home| !home.is_library());
    let outputs = Vec::from_iter(node.outputs().filter(|output| is_editable && output.name != "object"));
    if buttons.is_empty() && outputs.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (label, action) in buttons {
            if ui.button(label).clicked() {
                desk.act(action);
            }
        }
        if !outputs.is_empty() {
            let menu = ui.menu_button("Give Out", |ui| {
                for output in outputs.iter().filter(|output| ui.button(output.name).clicked()) {
                    desk.issue(module_commands::expose(node, output.name));
                }
            });
            menu.response.on_hover_text("Make one of its outputs an output of the module's instances");
        }
    });
}
