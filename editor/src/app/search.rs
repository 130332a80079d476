//! The searchable add menu.

use crate::graph::InsertionPoint;
use crate::menus::families;
use crate::theme;
use crate::widgets::{Labelled, has_pointer_moved, is_escape_pressed, line};
use egui::{Align2, Key, Modifiers, Pos2, Sense, Ui, vec2};
use nestwire_graph::{Kind, Registry};

const ROW: f32 = 22.0;
const LIST_HEIGHT: f32 = 12.0 * ROW;

pub struct Search {
    /// Where on the canvas the node goes, if the menu was opened there.
    pub insertion: Option<InsertionPoint>,
    at: Pos2,
    text: String,
    index: usize,
    is_new: bool,
}

pub enum SearchResult {
    Kind(String),
    Dismissed,
}

impl Search {
    pub fn new(at: Pos2, insertion: Option<InsertionPoint>) -> Self {
        Self { insertion, at, text: String::new(), index: 0, is_new: true }
    }

    /// The best first: by name, then by heading or description.
    fn matches<'a>(&self, kinds: &'a Registry) -> Vec<&'a Kind> {
        let words = self.text.trim().to_lowercase();
        let squeezed = self.text.replace(' ', "").to_lowercase();
        let mut found = families(kinds).concat();
        found.retain(|kind| self.insertion.as_ref().is_none_or(|insertion| insertion.suits(kind)));
        let mut ranked =
            Vec::from_iter(found.into_iter().filter_map(|kind| Some((rank(kind, &squeezed, &words)?, kind))));
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, kind)| kind).collect()
    }

    pub fn show(&mut self, context: &egui::Context, kinds: &Registry) -> Option<SearchResult> {
        let area =
            egui::Area::new(egui::Id::new("search")).order(egui::Order::Foreground).fixed_pos(self.at).fade_in(false);
        let shown =
            area.show(context, |ui| egui::Frame::popup(ui.style()).show(ui, |ui| self.contents(ui, kinds)).inner);
        let was_just_opened = std::mem::take(&mut self.is_new);
        if let Some(kind) = shown.inner {
            return Some(SearchResult::Kind(kind));
        }
        let is_pressed_outside = context.input(|input| {
            input.pointer.any_pressed()
                && input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at))
        });
        if !was_just_opened && (is_pressed_outside || is_escape_pressed(context)) {
            return Some(SearchResult::Dismissed);
        }
        None
    }

    fn contents(&mut self, ui: &mut Ui, kinds: &Registry) -> Option<String> {
        ui.set_width(290.0);
        let take_key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let is_up = take_key(Key::ArrowUp);
        let is_down = take_key(Key::ArrowDown);
        let is_entered = take_key(Key::Enter);
        let has_new_text = self.show_text_field(ui);
        let found = self.matches(kinds);
        if has_new_text {
            self.index = 0;
        } else {
            self.index = (self.index + usize::from(is_down)).saturating_sub(is_up.into());
        }
        self.index = self.index.min(found.len().saturating_sub(1));
        let entered = if is_entered { found.get(self.index).copied() } else { None };

        let scrolls = is_up || is_down || has_new_text || self.is_new;
        let area = egui::ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT);
        let clicked = area.auto_shrink(false).animated(false).show(ui, |ui| self.show_list(ui, &found, scrolls)).inner;
        ui.separator();
        show_description(ui, found.get(self.index).map_or("No kind of node matches.", |kind| kind.description()));
        clicked.or(entered).map(|kind| kind.name().into())
    }

    /// Returns whether the text has changed.
    fn show_text_field(&mut self, ui: &mut Ui) -> bool {
        let id = ui.id().with("text");
        if !ui.memory(|memory| memory.has_focus(id)) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let editor = egui::TextEdit::singleline(&mut self.text).id(id).hint_text("Add a node…");
        ui.add(editor.desired_width(f32::INFINITY)).changed()
    }

    /// Returns the kind that was clicked.
    fn show_list<'a>(&mut self, ui: &mut Ui, kinds: &[&'a Kind], scrolls_to_current: bool) -> Option<&'a Kind> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked = None;
        for (index, &kind) in kinds.iter().enumerate() {
            let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
            if row.hovered() && has_pointer_moved(ui) {
                self.index = index;
            }
            if index == self.index {
                ui.painter().rect_filled(rect, 3, theme::ACCENT);
                if scrolls_to_current {
                    row.scroll_to_me(None);
                }
            }
            paint_row(ui.painter(), rect, kind);
            if row.labelled(|| format!("Add {}", kind.name())).clicked() {
                clicked = Some(kind);
            }
        }
        clicked
    }
}

/// Lower is better. `squeezed` is the typed `words` without their spaces.
fn rank(kind: &Kind, squeezed: &str, words: &str) -> Option<u8> {
    let name = kind.name().to_lowercase();
    let about = format!(" {} {}", kind.family(), kind.description()).to_lowercase();
    if name == squeezed {
        Some(0)
    } else if name.starts_with(squeezed) {
        Some(1)
    } else if name.contains(squeezed) {
        Some(2)
    } else if about.contains(&format!(" {words}")) {
        Some(3)
    } else {
        None
    }
}

fn paint_row(painter: &egui::Painter, row: egui::Rect, kind: &Kind) {
    painter.circle_filled(row.left_center() + vec2(10.0, 0.0), 4.0, theme::of_kind(kind).gamma_multiply(1.4));
    line(painter, row.with_min_x(row.left() + 22.0), Align2::LEFT_CENTER, kind.name(), 13.5, theme::TEXT);
    line(painter, row.shrink2(vec2(12.0, 0.0)), Align2::RIGHT_CENTER, kind.family(), 11.5, theme::WEAK);
}

fn show_description(ui: &mut Ui, text: &str) {
    ui.allocate_ui(vec2(ui.available_width(), 2.0 * ROW), |ui| {
        ui.set_min_height(2.0 * ROW);
        ui.label(egui::RichText::new(text).small().weak());
    });
}
