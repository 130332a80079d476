//! The way from the scene to the open module.

use crate::action::Action;
use crate::session::PanelContext;
use crate::widgets::Labelled;
use egui::{Button, Ui};

pub fn show(ui: &mut Ui, context: &mut PanelContext) {
    let modules = Vec::from_iter(context.module_path.trail().iter().filter_map(|id| context.scene.by_id(id)));
    let Some(open) = modules.last().copied() else { return };
    ui.spacing_mut().item_spacing.x = 2.0;
    for node in [context.scene.root()].into_iter().chain(modules) {
        let is_open = node.key() == open.key();
        let crumb = ui.add(Button::selectable(is_open, node.label())).labelled(|| format!("Crumb {}", node.id()));
        if crumb.clicked() {
            let module = if node.is_module() { Some(node.shared_id()) } else { None };
            context.act(Action::Open(module));
        }
        if !is_open {
            ui.weak("›");
        }
    }
    let state =
        if open.is_library() { "linked, so it is edited in its own file" } else { "with its default parameters" };
    ui.weak(format!("  {state}  ·  {} leaves", Action::Leave.shortcut(ui.ctx())));
}
