//! The way from the scene to the open module.

use super::Action;
use crate::session::Desk;
use crate::widgets::labelled;
use egui::{Button, Ui};

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let modules = Vec::from_iter(desk.space.trail().iter().filter_map(|id| desk.scene.by_id(id)));
    let Some(open) = modules.last().copied() else { return };
    ui.spacing_mut().item_spacing.x = 2.0;
    for node in [desk.scene.root()].into_iter().chain(modules) {
        let is_open = node.key() == open.key();
        let crumb = labelled(ui.add(Button::selectable(is_open, node.label())), || format!("Crumb {}", node.id()));
        if crumb.clicked() {
            desk.act(Action::Open(node.is_module().then(|| node.shared_id())));
        }
        if !is_open {
            ui.weak("›");
        }
    }
    let state =
        if open.is_library() { "linked, so it is edited in its own file" } else { "with its default parameters" };
    ui.weak(format!("  {state}  ·  {} leaves", Action::Leave.shortcut(ui.ctx())));
}
