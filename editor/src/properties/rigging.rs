//! The buttons of bones and skins, and the choice of a clip.

use crate::session::{Desk, rig_commands};
use crate::widgets::labelled;
use egui::Ui;
use nestwire_graph::Node;
use nestwire_nodes::actions::clips_of;

const MOST_LISTED: usize = 100;

pub fn show(ui: &mut Ui, desk: &mut Desk, node: Node) {
    if node.is_bone() || node.is_skin() {
        ui.horizontal_wrapped(|ui| buttons(ui, desk, node));
    }
    // A Clip stands beside the rest of its model, so a choice is offered on whatever holds it too.
    if let Some(clip) = [node].into_iter().chain(node.held().take(MOST_LISTED)).find(|own| !clips_of(*own).is_empty()) {
        let current = clip.field("clip").and_then(|field| field.literal.to::<String>()).unwrap_or_default();
        let shown = |name: &str| if name.is_empty() { "No clip".into() } else { name.to_owned() };
        let menu = egui::ComboBox::from_id_salt("clip")
            .selected_text(shown(&current))
            .width(ui.available_width())
            .show_ui(ui, |ui| {
                for name in clips_of(clip).into_iter().map(|(name, _)| name).chain([String::new()]) {
                    if ui.selectable_label(name == current, shown(&name)).clicked() {
                        desk.issue(rig_commands::choose_clip(clip, name));
                    }
                }
            });
        labelled(menu.response, || "Playing clip".into());
    }
}

fn buttons(ui: &mut Ui, desk: &mut Desk, node: Node) {
    if ui.button("Add Bone").on_hover_text("At its tip, if it is a bone (E)").clicked() {
        desk.issue(rig_commands::add_bone(node));
    }
    if node.is_bone()
        && node.holder().is_some_and(Node::is_bone)
        && ui.button("Add IK").on_hover_text("Let it and its holder reach for a target").clicked()
    {
        desk.issue(rig_commands::add_ik(node));
    }
    let Some(skin) = [node].into_iter().chain(node.holders()).find(|own| own.is_skin()) else { return };
    if ui
        .button("Bind")
        .on_hover_text("Take this pose as the rest pose, and weigh the meshes that have no weights")
        .clicked()
    {
        desk.issue(rig_commands::bind(skin, None));
    }
    let menu = ui.menu_button("Bind From", |ui| {
        for source in desk
            .top()
            .own_nodes()
            .filter(|own| own.draws())
            .take(MOST_LISTED)
            .filter(|own| ui.button(own.label()).clicked())
        {
            desk.issue(rig_commands::bind(skin, Some(source.shared_id())));
        }
    });
    menu.response.on_hover_text("The same, with the weights of the nearest surface of another mesh");
    if ui.button("Rest").on_hover_text("Put the bones where they were bound").clicked() {
        desk.issue(rig_commands::rest(skin));
    }
}
