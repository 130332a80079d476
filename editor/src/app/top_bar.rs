//! The menu bar and the toolbar.

use crate::action::{Action, FilePurpose, Side};
use crate::menus::{add_menu, entries, node_menu};
use crate::session::PanelContext;
use crate::theme;
use crate::widgets::Labelled;
use egui::{Button, Popup, Ui};

use std::path::PathBuf;

/// One menu of the bar. While another is open, pointing at it is enough.
fn menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let button = ui.menu_button(title, contents).response;
    let own = Popup::default_response_id(&button);
    let last_open = ui.id().with("open menu");
    if Popup::is_id_open(ui, own) {
        ui.data_mut(|data| data.insert_temp(last_open, own));
    } else if button.hovered()
        && ui.data(|data| data.get_temp(last_open)).is_some_and(|other| Popup::is_id_open(ui, other))
    {
        Popup::open_id(ui, own);
        ui.request_repaint();
    }
}

pub struct TopBar<'a> {
    pub recent: &'a [PathBuf],
    pub examples: &'static [(&'static str, &'static str)],
    pub is_live: &'a mut bool,
    pub is_writing: bool,
}

impl TopBar<'_> {
    pub fn show(self, ui: &mut Ui, context: &mut PanelContext) {
        ui.horizontal(|ui| {
            let size = egui::vec2(265.0, ui.spacing().interact_size.y);
            ui.allocate_ui(size, |ui| egui::MenuBar::new().ui(ui, |ui| self.menus(ui, context)));
            ui.add_space(16.0);
            self.play_button(ui, context);
            apply_button(ui, context);
            ui.checkbox(self.is_live, "Live")
                .on_hover_text("Evaluate after every edit. Switch it off for heavy scenes, and press Evaluate.");
            ui.add_space(16.0);
            super::breadcrumbs::show(ui, context);
        });
    }

    fn menus(&self, ui: &mut Ui, context: &mut PanelContext) {
        ui.spacing_mut().button_padding.x = 5.0;
        menu(ui, "File", |ui| self.file_menu(ui, context));
        menu(ui, "Edit", |ui| edit_menu(ui, context));
        menu(ui, "Add", |ui| add_menu(ui, context));
        menu(ui, "View", |ui| view_menu(ui, context));
        menu(ui, "Time", |ui| time_menu(ui, context));
        menu(ui, "Help", |ui| entries(ui, context, &[&[Action::Help]]));
    }

    fn file_menu(&self, ui: &mut Ui, context: &mut PanelContext) {
        use Action::*;
        let recent = Vec::from_iter(self.recent.iter().cloned().map(OpenRecent));
        let examples = Vec::from_iter(self.examples.iter().map(|(name, text)| OpenExample(name, text)));
        let outputs = [Pick(FilePurpose::Export), Pick(FilePurpose::Render)];
        entries(ui, context, &[&[New, Pick(FilePurpose::Open)]]);
        ui.add_enabled_ui(!recent.is_empty(), |ui| ui.menu_button("Recent", |ui| entries(ui, context, &[&recent])));
        ui.menu_button("Examples", |ui| entries(ui, context, &[&examples]));
        ui.separator();
        entries(ui, context, &[&[Save, Pick(FilePurpose::SaveAs)], &[Pick(FilePurpose::Import)]]);
        ui.add_enabled_ui(!self.is_writing, |ui| entries(ui, context, &[&outputs]));
        ui.separator();
        Quit.entry(ui, context);
    }

    fn play_button(&self, ui: &mut Ui, context: &mut PanelContext) {
        let what = if context.selection.outermost().is_empty() { "everything" } else { "the selection" };
        let help = format!("Evaluate {what} ({})", Action::Play.shortcut(ui.ctx()));
        let is_awaited = !*self.is_live && !context.is_current;
        let button = ui.add(Button::new("⟳ Evaluate").selected(is_awaited)).labelled(|| "Evaluate".into());
        if button.on_hover_text(help).clicked() {
            context.act(Action::Play);
        }
    }
}

fn apply_button(ui: &mut Ui, context: &mut PanelContext) {
    let can_apply = Action::Apply.is_offered(context);
    let fill = if can_apply { theme::ACCENT } else { theme::WIDGET };
    let shortcut = Action::Apply.shortcut(ui.ctx());
    let button = ui
        .add_enabled(can_apply, Button::new("Apply").fill(fill))
        .on_hover_text(format!("Write the selected modifier into what it holds, and remove it ({shortcut})"))
        .on_disabled_hover_text("Select a modifier that holds something");
    if button.clicked() {
        context.act(Action::Apply);
    }
}

fn edit_menu(ui: &mut Ui, context: &mut PanelContext) {
    use Action::*;
    entries(ui, context, &[&[Undo, Redo], &[Cut, Copy, Paste], &[SelectAll, Deselect, Find]]);
    ui.separator();
    node_menu(ui, context);
}

fn view_menu(ui: &mut Ui, context: &mut PanelContext) {
    use Action::*;
    let framing = [FrameSelection, FrameAll];
    let sides = Side::ALL.map(LookFrom);
    let camera = [Toggle2d, Orthographic, ThroughCamera, CameraToView];
    let inspecting = [Preview, ShowSpreadsheet, ShowUvs, ShowHealth, Picking, Paint];
    entries(ui, context, &[&framing, &sides, &camera, &inspecting, &[Arrange, Fold], &[Maximise, ResetPanels]]);
}

fn time_menu(ui: &mut Ui, context: &mut PanelContext) {
    use crate::action::Jump::*;
    let jumps = [First, PreviousKey, Back, Forward, NextKey, Last].map(Action::Jump);
    entries(ui, context, &[&[Action::Animate], &jumps, &[Action::KeyPlacement, Action::ShowCurves]]);
}
