//! The searchable add menu.

use super::menus::families;
use crate::graph::Spot;
use crate::theme;
use crate::widgets::{labelled, line};
use egui::{Align2, Key, Modifiers, Pos2, Sense, Ui, vec2};
use nestwire_graph::{Kind, Registry};

pub struct Search {
    /// Where on the canvas the node goes, if the menu was opened there.
    pub spot: Option<Spot>,
    at: Pos2,
    text: String,
    index: usize,
    is_new: bool,
}

pub enum Answer {
    Kind(String),
    Dismissed,
}

impl Search {
    pub fn new(at: Pos2, spot: Option<Spot>) -> Self {
        Self { spot, at, text: String::new(), index: 0, is_new: true }
    }

    /// The best first: by name, then by heading or description.
    fn matches<'a>(&self, kinds: &'a Registry) -> Vec<&'a Kind> {
        let (words, squeezed) = (self.text.trim().to_lowercase(), self.text.replace(' ', "").to_lowercase());
        let rank = |kind: &Kind| {
            let (name, about) =
                (kind.name().to_lowercase(), format!(" {} {}", kind.family(), kind.description()).to_lowercase());
            [
                name == squeezed,
                name.starts_with(&squeezed),
                name.contains(&squeezed),
                about.contains(&format!(" {words}")),
            ]
            .iter()
            .position(|&fits| fits)
        };
        let mut found = families(kinds).concat();
        found.retain(|kind| rank(kind).is_some() && self.spot.as_ref().is_none_or(|spot| spot.suits(kind)));
        found.sort_by_key(|kind| rank(kind));
        found
    }

    pub fn show(&mut self, context: &egui::Context, kinds: &Registry) -> Option<Answer> {
        let area =
            egui::Area::new(egui::Id::new("search")).order(egui::Order::Foreground).fixed_pos(self.at).fade_in(false);
        let shown =
            area.show(context, |ui| egui::Frame::popup(ui.style()).show(ui, |ui| self.contents(ui, kinds)).inner);
        let is_left = |input: &egui::InputState| {
            let is_outside = input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at));
            input.key_pressed(Key::Escape) || input.pointer.any_pressed() && is_outside
        };
        let is_dismissed = !std::mem::take(&mut self.is_new) && context.input(is_left);
        shown.inner.map(Answer::Kind).or(is_dismissed.then_some(Answer::Dismissed))
    }

    fn contents(&mut self, ui: &mut Ui, kinds: &Registry) -> Option<String> {
        ui.set_width(290.0);
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let id = ui.id().with("text");
        if !ui.memory(|memory| memory.has_focus(id)) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field = ui.add(
            egui::TextEdit::singleline(&mut self.text).id(id).hint_text("Add a node…").desired_width(f32::INFINITY),
        );
        let found = self.matches(kinds);
        let moved = if field.changed() { 0 } else { (self.index + usize::from(down)).saturating_sub(up.into()) };
        self.index = moved.min(found.len().saturating_sub(1));

        let mut chosen = found.get(self.index).filter(|_| enter);
        egui::ScrollArea::vertical()
            .max_height(264.0)
            .min_scrolled_height(264.0)
            .auto_shrink(false)
            .animated(false)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, kind) in found.iter().enumerate() {
                    let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), 22.0), Sense::CLICK);
                    if row.hovered() && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO) {
                        self.index = index;
                    }
                    if index == self.index {
                        ui.painter().rect_filled(rect, 3, theme::ACCENT);
                        if up || down || field.changed() || self.is_new {
                            row.scroll_to_me(None);
                        }
                    }
                    ui.painter().circle_filled(
                        rect.left_center() + vec2(10.0, 0.0),
                        4.0,
                        theme::of_kind(kind).gamma_multiply(1.4),
                    );
                    line(
                        ui.painter(),
                        rect.with_min_x(rect.left() + 22.0),
                        Align2::LEFT_CENTER,
                        kind.name(),
                        13.5,
                        theme::TEXT,
                    );
                    line(
                        ui.painter(),
                        rect.shrink2(vec2(12.0, 0.0)),
                        Align2::RIGHT_CENTER,
                        kind.family(),
                        11.5,
                        theme::WEAK,
                    );
                    chosen = labelled(row, || format!("Add {}", kind.name())).clicked().then_some(kind).or(chosen);
                }
            });
        ui.separator();
        ui.allocate_ui(vec2(ui.available_width(), 44.0), |ui| {
            ui.set_min_height(44.0);
            ui.label(
                egui::RichText::new(
                    found.get(self.index).map_or("No kind of node matches.", |kind| kind.description()),
                )
                .small()
                .weak(),
            );
        });
        chosen.map(|kind| kind.name().into())
    }
}
