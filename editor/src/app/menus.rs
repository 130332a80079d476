//! The menu bar, the toolbar, and the menus that panels share.

use super::Action;
use crate::files::Purpose;
use crate::session::Desk;
use crate::theme;
use crate::viewport::Side;
use crate::widgets::labelled;
use egui::{Button, Popup, Ui};
use nestwire_graph::{Keep, Kind, Registry};
use std::path::PathBuf;

/// Groups of entries, with a line between them.
fn entries(ui: &mut Ui, desk: &mut Desk, groups: &[&[Action]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for action in *group {
            action.clone().entry(ui, desk);
        }
    }
}

/// One menu of the bar. While another is open, pointing at it is enough.
fn menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let button = ui.menu_button(title, contents).response;
    let (own, last_open) = (Popup::default_response_id(&button), ui.id().with("open menu"));
    if Popup::is_id_open(ui, own) {
        ui.data_mut(|data| data.insert_temp(last_open, own));
    } else if button.hovered()
        && ui.data(|data| data.get_temp(last_open)).is_some_and(|other| Popup::is_id_open(ui, other))
    {
        Popup::open_id(ui, own);
        ui.request_repaint();
    }
}

pub struct Bar<'a> {
    pub recent: &'a [PathBuf],
    pub examples: &'static [(&'static str, &'static str)],
    pub is_live: &'a mut bool,
    pub is_writing: bool,
}

impl Bar<'_> {
    pub fn show(mut self, ui: &mut Ui, desk: &mut Desk) {
        use Action::*;
        ui.horizontal(|ui| {
            let menus = egui::vec2(265.0, ui.spacing().interact_size.y);
            ui.allocate_ui(menus, |ui| {
                egui::MenuBar::new().ui(ui, |ui| {
                    ui.spacing_mut().button_padding.x = 5.0;
                    menu(ui, "File", |ui| self.file(ui, desk));
                    menu(ui, "Edit", |ui| {
                        entries(ui, desk, &[&[Undo, Redo], &[Cut, Copy, Paste], &[SelectAll, Deselect], &[]]);
                        node_menu(ui, desk);
                    });
                    menu(ui, "Add", |ui| add_menu(ui, desk));
                    menu(ui, "View", |ui| {
                        let (camera, graph) = ([Sheet, Orthographic, ThroughCamera, CameraToView], [Arrange, Fold]);
                        entries(
                            ui,
                            desk,
                            &[
                                &[FrameSelection, FrameAll],
                                &Side::ALL.map(LookFrom),
                                &camera,
                                &[Preview, ShowSpreadsheet, Paint],
                                &graph,
                                &[ResetPanels],
                            ],
                        );
                    });
                    menu(ui, "Time", |ui| {
                        use crate::timeline::Jump::*;
                        let jumps = [First, PreviousKey, Back, Forward, NextKey, Last].map(Jump);
                        entries(ui, desk, &[&[Animate], &jumps, &[KeyPlacement, ShowCurves]]);
                    });
                    menu(ui, "Help", |ui| entries(ui, desk, &[&[Help]]));
                });
            });
            ui.add_space(16.0);
            self.tools(ui, desk);
            ui.add_space(16.0);
            super::breadcrumbs::show(ui, desk);
        });
    }

    fn file(&self, ui: &mut Ui, desk: &mut Desk) {
        use Action::*;
        entries(ui, desk, &[&[New, Pick(Purpose::Open)]]);
        ui.add_enabled_ui(!self.recent.is_empty(), |ui| {
            ui.menu_button("Recent", |ui| {
                entries(ui, desk, &[&Vec::from_iter(self.recent.iter().cloned().map(OpenRecent))])
            });
        });
        ui.menu_button("Examples", |ui| {
            entries(ui, desk, &[&Vec::from_iter(self.examples.iter().map(|(name, text)| OpenExample(name, text)))])
        });
        entries(ui, desk, &[&[], &[Save, Pick(Purpose::SaveAs)], &[Pick(Purpose::Import)]]);
        ui.add_enabled_ui(!self.is_writing, |ui| entries(ui, desk, &[&[Pick(Purpose::Export), Pick(Purpose::Render)]]));
        entries(ui, desk, &[&[], &[Quit]]);
    }

    fn tools(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let what = if desk.selection.outermost().is_empty() { "everything" } else { "the selection" };
        let is_awaited = !*self.is_live && !desk.is_current;
        let play = ui.add(Button::new("▶ Play").selected(is_awaited));
        if labelled(play, || "Play".into())
            .on_hover_text(format!("Evaluate {what} ({})", Action::Play.shortcut(ui.ctx())))
            .clicked()
        {
            desk.act(Action::Play);
        }
        let can_apply = Action::Apply.is_offered(desk);
        let apply =
            ui.add_enabled(can_apply, Button::new("Apply").fill(if can_apply { theme::ACCENT } else { theme::FIELD }));
        let help = format!(
            "Write the selected modifier into what it holds, and remove it ({})",
            Action::Apply.shortcut(ui.ctx())
        );
        if apply.on_hover_text(help).on_disabled_hover_text("Select a modifier that holds something").clicked() {
            desk.act(Action::Apply);
        }
        ui.checkbox(self.is_live, "Live")
            .on_hover_text("Evaluate after every edit. Switch it off for heavy scenes, and press Play.");
    }
}

/// Every kind under its heading, the headings in the order in which a scene is usually built.
pub fn families(kinds: &Registry) -> Vec<Vec<&Kind>> {
    const ORDER: [&str; 15] = [
        "Primitives",
        "Curves",
        "Objects",
        "Modifiers",
        "Deform",
        "Topology",
        "Copies",
        "Attributes",
        "Fields",
        "Rigging",
        "Modules",
        "Drawing",
        "Surfaces",
        "Stage",
        "Animation",
    ];
    let mut kinds = Vec::from_iter(kinds.iter());
    kinds
        .sort_by_key(|kind| (ORDER.iter().position(|own| *own == kind.family()).unwrap_or(ORDER.len()), kind.family()));
    kinds.chunk_by(|a, b| a.family() == b.family()).map(<[_]>::to_vec).collect()
}

fn kind_entries<'a>(ui: &mut Ui, desk: &mut Desk, kinds: impl Iterator<Item = &'a Kind>) {
    for kind in kinds {
        Action::Add(kind.name().into()).entry(ui, desk).on_hover_text(kind.description());
    }
}

fn add_menu(ui: &mut Ui, desk: &mut Desk) {
    entries(ui, desk, &[&[Action::Search]]);
    let modules = Vec::from_iter(desk.scene.modules().take(100).map(|module| Action::AddInstance(module.shared_id())));
    ui.add_enabled_ui(!modules.is_empty(), |ui| {
        labelled(ui.menu_button("Instance Of", |ui| entries(ui, desk, &[&modules])).response, || "Instance Of".into());
    });
    ui.separator();
    for family in families(desk.scene.kinds()) {
        labelled(
            ui.menu_button(family[0].family(), |ui| kind_entries(ui, desk, family.iter().copied())).response,
            || family[0].family().into(),
        );
    }
}

fn modifier_menu(ui: &mut Ui, desk: &mut Desk) {
    for family in families(desk.scene.kinds()) {
        let (name, modifiers) = (family[0].family(), family.into_iter().filter(|kind| kind.is_modifier()));
        if name == "Modifiers" {
            kind_entries(ui, desk, modifiers);
        } else if modifiers.clone().next().is_some() {
            labelled(ui.menu_button(name, |ui| kind_entries(ui, desk, modifiers)).response, || name.into());
        }
    }
}

/// What can be done with the selected nodes.
pub fn node_menu(ui: &mut Ui, desk: &mut Desk) {
    use Action::*;
    ui.add_enabled_ui(Group.is_offered(desk), |ui| {
        labelled(ui.menu_button("Nest In Modifier", |ui| modifier_menu(ui, desk)).response, || {
            "Nest In Modifier".into()
        });
    });
    let nesting = [Apply, Unnest(Keep::Placement), Unnest(Keep::World), Group, AddBone];
    entries(
        ui,
        desk,
        &[&nesting, &[MakeModule, MakeUnique, Enter, Leave], &[Preview, Rename, Hide, Comment], &[Duplicate, Delete]],
    );
}
