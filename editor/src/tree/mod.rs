//! The tree panel. Only the rows in sight cost anything.

mod dropping;
mod row;
mod rows;

use crate::Id;
use crate::app::node_menu;
use crate::session::Desk;
use crate::widgets::labelled;
use dropping::Landing;
use egui::{Key, Rect, Response, Sense, Ui, vec2};
use nestwire_graph::Node;
use rows::Rows;

const ROW: f32 = 21.0;
/// For each level, unless the tree is too deep for that.
const INDENT: f32 = 14.0;
/// The room that a row keeps for its text, however deep it lies.
const LEAST_TEXT: f32 = 130.0;

#[derive(Default)]
pub struct Tree {
    rows: Rows,
    filter: String,
    /// The node, and whether its field has been given the focus.
    renaming: Option<(Id, bool)>,
    is_dragging: bool,
    /// The selection that has been scrolled to, or was made here.
    seen_selection: Option<u64>,
}

impl Tree {
    pub fn rename(&mut self, node: Option<Id>) {
        (self.renaming, self.seen_selection) = (node.map(|id| (id, false)), None);
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        egui::Frame::new().inner_margin(6).show(ui, |ui| {
            let filter =
                ui.add(egui::TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY));
            if labelled(filter, || "Filter".into()).lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
                self.filter.clear();
            }
        });
        self.follow_arrows(ui, desk);
        let sought =
            desk.selection.active(desk.scene).filter(|_| self.seen_selection != Some(desk.selection.revision()));
        sought.iter().flat_map(|node| node.holders()).for_each(|holder| self.rows.set_open(holder, true));
        self.rows.refresh(desk.scene, &self.filter);
        let sought = sought.and_then(|node| self.rows.index_of(node));

        if self.rows.list.is_empty() {
            ui.vertical_centered(|ui| ui.weak("No name, id or kind has that."));
        }
        let scroll = egui::ScrollArea::vertical().auto_shrink(false).animated(false);
        scroll.show_viewport(ui, |ui, sight| {
            let top = ui.max_rect().min;
            let row_at =
                |index: usize| Rect::from_min_size(top + vec2(0.0, index as f32 * ROW), vec2(sight.width(), ROW));
            ui.set_height((self.rows.list.len() + 1) as f32 * ROW);
            if let Some(index) = sought {
                ui.scroll_to_rect(row_at(index).expand2(vec2(0.0, ROW)), None);
            }
            let in_sight = (sight.top() / ROW) as usize..self.rows.list.len().min((sight.bottom() / ROW) as usize + 1);
            self.show_rows(ui, desk, in_sight, row_at);
        });
        self.seen_selection = Some(desk.selection.revision());
    }

    /// Up and down go from row to row, and left and right close and open.
    fn follow_arrows(&mut self, ui: &Ui, desk: &mut Desk) {
        let listens = ui.rect_contains_pointer(ui.max_rect()) && !ui.egui_wants_keyboard_input();
        let Some(node) = desk.selection.active(desk.scene).filter(|_| listens) else { return };
        let [up, down, left, right] = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight]
            .map(|key| ui.input(|input| input.key_pressed(key)));
        if left != right {
            self.rows.set_open(node, right);
        } else if up != down {
            let row = self
                .rows
                .index_of(node)
                .and_then(|index| self.rows.list.get(index.checked_add_signed(if up { -1 } else { 1 })?));
            if let Some(next) = row.and_then(|row| desk.scene.by_key(row.key)) {
                desk.selection.set([next.shared_id()]);
            }
        }
    }

    fn show_rows(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        in_sight: std::ops::Range<usize>,
        row_at: impl Fn(usize) -> Rect,
    ) {
        let area = ui.clip_rect();
        if ui.interact(area, ui.id().with("beyond"), Sense::CLICK).clicked() {
            desk.selection.set([]);
        }
        let pointer = ui.pointer_latest_pos().filter(|at| self.is_dragging && area.contains(*at));
        let end = row_at(self.rows.list.len());
        let mut landing = Landing::last_in(desk.scene.root(), end.with_max_y(end.top()).shrink2(vec2(INDENT, 0.0)));
        // Deep down, all rows in sight move left together.
        let room = (area.width() - LEAST_TEXT).max(0.0);
        let indent = (room / self.rows.deepest.max(1) as f32).clamp(6.0, INDENT).floor();
        let depths =
            || self.rows.list.get(in_sight.clone()).unwrap_or_default().iter().map(|row| row.depth as f32 * indent);
        let shift = (depths().fold(0.0, f32::max) - room).clamp(0.0, depths().reduce(f32::min).unwrap_or(0.0));
        for index in in_sight {
            let (row, rect) = (self.rows.list[index], row_at(index));
            let Some(node) = desk.scene.by_key(row.key) else { continue };
            let indented = rect.with_min_x(rect.left() + 4.0 + (row.depth as f32 * indent - shift).min(room));
            let response = labelled(ui.interact(rect, ui.id().with(node.id()), Sense::CLICK | Sense::DRAG), || {
                format!("Row {}", node.id())
            });
            self.react(ui, desk, node, index, &response);
            self.show_row(ui, desk, node, indented, &response);
            if let Some(pointer) = pointer.filter(|at| rect.contains(*at)) {
                landing = Landing::on(node, indented, self.rows.is_open(node), pointer);
            }
        }
        let (is_held, is_cancelled) = ui.input(|input| (input.pointer.primary_down(), input.key_pressed(Key::Escape)));
        if let Some(pointer) = pointer.filter(|_| !is_cancelled) {
            landing.offer(ui, desk, pointer, !is_held);
            let beyond = (area.top() + ROW - pointer.y).max(0.0) - (pointer.y - area.bottom() + ROW).max(0.0);
            if beyond != 0.0 {
                ui.scroll_with_delta(vec2(0.0, beyond / 2.0));
                ui.request_repaint();
            }
        }
        self.is_dragging &= is_held && !is_cancelled;
    }

    fn react(&mut self, ui: &Ui, desk: &mut Desk, node: Node, index: usize, response: &Response) {
        let (modifiers, is_dragged) =
            (ui.input(|input| input.modifiers), response.drag_started_by(egui::PointerButton::Primary));
        let active = || desk.selection.active(desk.scene);
        if response.double_clicked() && modifiers.is_none() && active().is_some_and(|active| active.key() == node.key())
        {
            self.rename(Some(node.shared_id()));
        } else if let Some(from) =
            (response.clicked() && modifiers.shift).then(|| self.rows.index_of(active()?)).flatten()
        {
            let between =
                self.rows.list[from.min(index)..=from.max(index)].iter().filter_map(|row| desk.scene.by_key(row.key));
            let ids = desk.selection.ids().clone();
            desk.selection.set(ids.iter().cloned().chain(between.map(Node::shared_id)));
        } else if response.clicked() {
            desk.selection.click(Some(node.shared_id()), modifiers.command);
        } else if (is_dragged || response.secondary_clicked()) && !desk.selection.contains(node.id()) {
            desk.selection.set([node.shared_id()]);
        }
        self.is_dragging |= is_dragged && node.holder().is_some();
        response.context_menu(|ui| node_menu(ui, desk));
    }
}
