//! The buttons of bones and skins, and the choice of a clip.

use crate::session::{PanelContext, rig_commands};
use crate::widgets::Labelled;
use egui::Ui;
use nestwire_graph::Node;
use nestwire_nodes::animation::clips::clips_of;

const MAX_LISTED: usize = 100;

pub fn show(ui: &mut Ui, context: &mut PanelContext, node: Node) {
    if node.is_bone() || node.is_skin() {
        ui.horizontal_wrapped(|ui| buttons(ui, context, node));
    }
    // A Clip stands beside the rest of its model, so a choice is offered on whatever holds it too.
    if let Some(clip) = [node].into_iter().chain(node.held().take(MAX_LISTED)).find(|own| !clips_of(*own).is_empty()) {
        clip_menu(ui, context, clip);
    }
}

fn clip_menu(ui: &mut Ui, context: &mut PanelContext, clip: Node) {
    let current = clip.literal::<String>("clip").unwrap_or_default();
    let shown = |name: &str| if name.is_empty() { "No clip".into() } else { name.to_owned() };
    let menu = egui::ComboBox::from_id_salt("clip").selected_text(shown(&current)).width(ui.available_width());
    let menu = menu.show_ui(ui, |ui| {
        for name in clips_of(clip).into_iter().map(|(name, _)| name).chain([String::new()]) {
            if ui.selectable_label(name == current, shown(&name)).clicked() {
                context.issue(rig_commands::choose_clip(clip, name));
            }
        }
    });
    menu.response.labelled(|| "Playing clip".into());
}

fn buttons(ui: &mut Ui, context: &mut PanelContext, node: Node) {
    if ui.button("Add Bone").on_hover_text("At its tip, if it is a bone (E)").clicked() {
        context.issue(rig_commands::add_bone(node));
    }
    if node.is_bone()
        && node.holder().is_some_and(Node::is_bone)
        && ui.button("Add IK").on_hover_text("Let it and its holder reach for a target").clicked()
    {
        context.issue(rig_commands::add_ik(node));
    }
    let Some(skin) = [node].into_iter().chain(node.holders()).find(|own| own.is_skin()) else { return };
    let help = "Take this pose as the rest pose, and weigh the meshes that have no weights";
    if ui.button("Bind").on_hover_text(help).clicked() {
        context.issue(rig_commands::bind(skin, None));
    }
    let menu = ui.menu_button("Bind From", |ui| {
        for source in context.top().own_nodes().filter(|own| own.draws()).take(MAX_LISTED) {
            if ui.button(source.label()).clicked() {
                context.issue(rig_commands::bind(skin, Some(source.shared_id())));
            }
        }
    });
    menu.response.on_hover_text("The same, with the weights of the nearest surface of another mesh");
    if ui.button("Rest").on_hover_text("Put the bones where they were bound").clicked() {
        context.issue(rig_commands::rest(skin));
    }
}
