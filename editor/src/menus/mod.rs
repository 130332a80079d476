//! The menus that the top bar and the panels share.

mod entries;

pub use entries::module_to_enter;

use crate::action::Action;
use crate::session::PanelContext;
use crate::widgets::{Labelled, help_text};
use egui::Ui;
use nestwire_graph::{Keep, Kind, Registry};

/// A longer menu would not fit on a screen.
const MAX_LISTED_MODULES: usize = 100;

/// Groups of entries, with a line between them.
pub fn entries(ui: &mut Ui, context: &mut PanelContext, groups: &[&[Action]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for action in *group {
            action.clone().entry(ui, context);
        }
    }
}

/// Every kind under its heading, the headings in the order in which a scene is usually built.
pub fn families(kinds: &Registry) -> Vec<Vec<&Kind>> {
    const ORDER: [&str; 18] = [
        "Primitives",
        "Curves",
        "Objects",
        "Modifiers",
        "Deform",
        "Topology",
        "Volumes",
        "Copies",
        "Attributes",
        "Fields",
        "Mesh Fields",
        "Sampling",
        "Rigging",
        "Modules",
        "Drawing",
        "Surfaces",
        "Stage",
        "Animation",
    ];
    let rank = |family: &str| ORDER.iter().position(|known| *known == family).unwrap_or(ORDER.len());
    let mut kinds = Vec::from_iter(kinds.iter());
    kinds.sort_by_key(|kind| (rank(kind.family()), kind.family()));
    kinds.chunk_by(|a, b| a.family() == b.family()).map(<[_]>::to_vec).collect()
}

fn submenu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.menu_button(title, contents).response.labelled(|| title.into());
}

fn kind_entries(ui: &mut Ui, context: &mut PanelContext, kinds: &[&Kind]) {
    for kind in kinds {
        Action::Add(kind.name().into()).entry(ui, context).on_hover_text(help_text(kind.description()));
    }
}

pub fn add_menu(ui: &mut Ui, context: &mut PanelContext) {
    Action::Search.entry(ui, context);
    let modules = context.scene.modules().take(MAX_LISTED_MODULES);
    let instances = Vec::from_iter(modules.map(|module| Action::AddInstance(module.shared_id())));
    ui.add_enabled_ui(!instances.is_empty(), |ui| submenu(ui, "Instance Of", |ui| entries(ui, context, &[&instances])));
    ui.separator();
    for kinds in families(context.scene.kinds()) {
        submenu(ui, kinds[0].family(), |ui| kind_entries(ui, context, &kinds));
    }
}

fn modifier_menu(ui: &mut Ui, context: &mut PanelContext) {
    for mut kinds in families(context.scene.kinds()) {
        let family = kinds[0].family();
        kinds.retain(|kind| kind.is_modifier());
        if family == "Modifiers" {
            kind_entries(ui, context, &kinds);
        } else if !kinds.is_empty() {
            submenu(ui, family, |ui| kind_entries(ui, context, &kinds));
        }
    }
}

/// What can be done with the selected nodes.
pub fn node_menu(ui: &mut Ui, context: &mut PanelContext) {
    use Action::*;
    ui.add_enabled_ui(Group.is_offered(context), |ui| submenu(ui, "Nest In Modifier", |ui| modifier_menu(ui, context)));
    let nesting = [Apply, Unnest(Keep::Placement), Unnest(Keep::World), Group, AddBone];
    let modules = [MakeModule, MakeUnique, Enter, Leave];
    entries(ui, context, &[&nesting, &modules, &[Preview, Rename, Hide, Comment], &[Duplicate, Delete]]);
}
