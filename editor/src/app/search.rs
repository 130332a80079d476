//! A list that is searched by typing: of the kinds to add, the nodes to find, or the fonts to choose.

use crate::fonts::{self, InstalledFont};
use crate::graph::InsertionPoint;
use crate::menus::families;
use crate::widgets::{Labelled, has_pointer_moved, is_escape_pressed, line, small_print};
use crate::{Id, summary, theme};
use egui::{Align2, Color32, Key, Modifiers, Pos2, Sense, Ui, vec2};
use nestwire_graph::{Kind, Node, Scene};
use nestwire_nodes::search::{Found, search};
use std::path::PathBuf;

const ROW: f32 = 22.0;
const LIST_HEIGHT: f32 = 12.0 * ROW;
const MOST_NODES: usize = 200;

pub enum Sought {
    /// With where on the canvas the node goes, if the menu was opened there.
    Kind(Option<InsertionPoint>),
    Node,
    /// For that input of that node.
    Font(Id, String, Vec<InstalledFont>),
}

#[derive(Clone)]
pub enum Choice {
    Kind(String),
    Node(Id),
    /// Without a path, a file is still to be asked for.
    Font(Option<PathBuf>),
    Nothing,
}

struct Entry {
    title: String,
    /// On the right.
    remark: String,
    color: Color32,
    description: String,
    choice: Choice,
}

pub struct Search {
    pub sought: Sought,
    at: Pos2,
    text: String,
    entries: Vec<Entry>,
    index: usize,
    is_new: bool,
}

impl Sought {
    pub fn font(node: Id, input: String) -> Self {
        Self::Font(node, input, fonts::installed())
    }

    fn verb_and_hint(&self) -> (&'static str, &'static str) {
        match self {
            Self::Kind(_) => ("Add", "Add a node…"),
            Self::Node => ("Find", "Find a node…"),
            Self::Font(..) => ("Font", "Choose a font…"),
        }
    }

    /// The best first.
    fn entries(&self, scene: &Scene, text: &str) -> Vec<Entry> {
        let words = text.trim().to_lowercase();
        match self {
            Self::Kind(insertion) => {
                let suits = |kind: &&Kind| insertion.as_ref().is_none_or(|insertion| insertion.suits(kind));
                search(families(scene.kinds()).concat().into_iter().filter(suits), text)
                    .into_iter()
                    .map(kind_entry)
                    .collect()
            }
            Self::Node => {
                let mut found =
                    Vec::from_iter(scene.nodes().skip(1).filter_map(|node| Some((rank(node, &words)?, node))));
                found.sort_by_key(|(rank, _)| *rank);
                found.into_iter().take(MOST_NODES).map(|(_, node)| node_entry(node)).collect()
            }
            Self::Font(.., fonts) => {
                let name = |font: &InstalledFont| format!("{} {}", font.family, font.style).to_lowercase();
                let found = fonts.iter().filter(|font| words.split_whitespace().all(|word| name(font).contains(word)));
                let file = Entry {
                    title: "From a file…".into(),
                    remark: String::new(),
                    color: theme::WEAK,
                    description: "A TrueType or OpenType file that is not installed.".into(),
                    choice: Choice::Font(None),
                };
                let mut entries = Vec::from_iter(found.map(font_entry));
                entries.insert(if words.is_empty() { 0 } else { entries.len() }, file);
                entries
            }
        }
    }
}

fn kind_entry(Found { kind, synonym }: Found) -> Entry {
    Entry {
        title: kind.name().into(),
        remark: synonym.unwrap_or(kind.family()).into(),
        color: theme::of_kind(kind),
        description: kind.description().into(),
        choice: Choice::Kind(kind.name().into()),
    }
}

/// By its name or id, then by its kind, then by any text that it has, such as a formula.
fn rank(node: Node, words: &str) -> Option<u8> {
    let has = |text: &str| text.to_lowercase().contains(words);
    if node.label().to_lowercase().starts_with(words) {
        Some(u8::from(node.label().len() > words.len() && !words.is_empty()))
    } else if has(node.label()) || has(node.id()) {
        Some(2)
    } else if has(node.kind().name()) {
        Some(3)
    } else {
        node.literals().any(|(_, value)| matches!(value, nestwire_graph::Value::Text(text) if has(text))).then_some(4)
    }
}

fn node_entry(node: Node) -> Entry {
    let formula = node.kind().naming_input().and_then(|input| node.input_state(input.name()));
    let place = || format!("In {}", node.holder().map_or("", Node::label));
    Entry {
        title: node.label().into(),
        remark: node.kind().name().into(),
        color: theme::of_kind(node.kind()),
        description: formula.map_or_else(place, |state| summary::brief(&state.literal)),
        choice: Choice::Node(node.shared_id()),
    }
}

fn font_entry(font: &InstalledFont) -> Entry {
    Entry {
        title: font.family.clone(),
        remark: font.style.clone(),
        color: theme::ACCENT,
        description: font.path.display().to_string(),
        choice: Choice::Font(Some(font.path.clone())),
    }
}

impl Search {
    pub fn new(at: Pos2, sought: Sought) -> Self {
        Self { sought, at, text: String::new(), entries: Vec::new(), index: 0, is_new: true }
    }

    /// `None` while it stays open.
    pub fn show(&mut self, context: &egui::Context, scene: &Scene) -> Option<Choice> {
        let area =
            egui::Area::new(egui::Id::new("search")).order(egui::Order::Foreground).fixed_pos(self.at).fade_in(false);
        let shown =
            area.show(context, |ui| egui::Frame::popup(ui.style()).show(ui, |ui| self.contents(ui, scene)).inner);
        let was_just_opened = std::mem::take(&mut self.is_new);
        let is_pressed_outside = context.input(|input| {
            input.pointer.any_pressed()
                && input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at))
        });
        let is_dismissed = !was_just_opened && (is_pressed_outside || is_escape_pressed(context));
        shown.inner.or(is_dismissed.then_some(Choice::Nothing))
    }

    fn contents(&mut self, ui: &mut Ui, scene: &Scene) -> Option<Choice> {
        ui.set_width(320.0);
        let take_key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let is_up = take_key(Key::ArrowUp);
        let is_down = take_key(Key::ArrowDown);
        let is_entered = take_key(Key::Enter);
        let has_new_text = self.show_text_field(ui) || self.is_new;
        if has_new_text {
            self.entries = self.sought.entries(scene, &self.text);
            self.index = 0;
        } else {
            self.index = (self.index + usize::from(is_down)).saturating_sub(is_up.into());
        }
        self.index = self.index.min(self.entries.len().saturating_sub(1));

        let area = egui::ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT);
        let scrolls = is_up || is_down || has_new_text;
        let is_clicked = area.auto_shrink(false).animated(false).show(ui, |ui| self.show_list(ui, scrolls)).inner;
        ui.separator();
        let current = self.entries.get(self.index);
        ui.allocate_ui(vec2(ui.available_width(), 2.0 * ROW), |ui| {
            ui.set_min_height(2.0 * ROW);
            ui.label(small_print(current.map_or("Nothing matches.", |entry| &entry.description)));
        });
        if is_clicked || is_entered { Some(current?.choice.clone()) } else { None }
    }

    /// Returns whether the text has changed.
    fn show_text_field(&mut self, ui: &mut Ui) -> bool {
        let id = ui.id().with("text");
        if !ui.memory(|memory| memory.has_focus(id)) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let editor = egui::TextEdit::singleline(&mut self.text).id(id).hint_text(self.sought.verb_and_hint().1);
        ui.add(editor.desired_width(f32::INFINITY)).changed()
    }

    /// Returns whether the current entry was clicked.
    fn show_list(&mut self, ui: &mut Ui, scrolls_to_current: bool) -> bool {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut is_clicked = false;
        for (index, entry) in self.entries.iter().enumerate() {
            let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
            if row.clicked() || row.hovered() && has_pointer_moved(ui) {
                self.index = index;
            }
            if index == self.index {
                ui.painter().rect_filled(rect, 3, theme::ACCENT);
                if scrolls_to_current {
                    row.scroll_to_me(None);
                }
            }
            if ui.is_rect_visible(rect) {
                paint_row(ui.painter(), rect, entry);
            }
            is_clicked |= row.labelled(|| format!("{} {}", self.sought.verb_and_hint().0, entry.title)).clicked();
        }
        is_clicked
    }
}

fn paint_row(painter: &egui::Painter, row: egui::Rect, entry: &Entry) {
    painter.circle_filled(row.left_center() + vec2(10.0, 0.0), 4.0, entry.color.gamma_multiply(1.4));
    let text = row.with_min_x(row.left() + 22.0).with_max_x(row.right() - 12.0);
    let title = line(painter, text, Align2::LEFT_CENTER, &entry.title, 13.5, theme::TEXT);
    line(painter, text.with_min_x(title.right() + 8.0), Align2::RIGHT_CENTER, &entry.remark, 11.5, theme::WEAK);
}
