//! Buttons for what is most often done with the node that is shown.

use crate::action::Action;
use crate::session::{PanelContext, module_commands};
use egui::Ui;
use nestwire_graph::Node;

pub fn show(ui: &mut Ui, context: &mut PanelContext, node: Node) {
    let mut buttons = Vec::new();
    let module = if node.is_module() { Some(node) } else { node.module() };
    if let Some(module) = module {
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
                context.act(action);
            }
        }
        if !outputs.is_empty() {
            let menu = ui.menu_button("Give Out", |ui| {
                for output in &outputs {
                    if ui.button(output.name).clicked() {
                        context.issue(module_commands::expose(node, output.name));
                    }
                }
            });
            menu.response.on_hover_text("Make one of its outputs an output of the module's instances");
        }
    });
}
