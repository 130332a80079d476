//! The tree panel. Only the rows in sight cost anything.

mod drop_target;
mod row;
mod rows;

use crate::Id;
use crate::menus::node_menu;
use crate::session::PanelContext;
use crate::widgets::{Labelled, has_drag_ended, is_escape_pressed};
use drop_target::DropTarget;
use egui::{Key, Rect, Response, Sense, Ui, vec2};
use nestwire_graph::Node;
use rows::Rows;

const ROW: f32 = 21.0;
/// For each level, unless the tree is too deep for that.
const INDENT: f32 = 14.0;
/// The room that a row keeps for its text, however deep it lies.
const MIN_TEXT: f32 = 96.0;
/// Any less could not be seen as an indent.
const MIN_INDENT: f32 = 9.0;

struct Renaming {
    node: Id,
    /// Whether its text field has been given the focus.
    has_begun: bool,
}

#[derive(Default)]
pub struct Tree {
    rows: Rows,
    filter: String,
    renaming: Option<Renaming>,
    is_dragging: bool,
    /// The selection that has been scrolled to, or was made here.
    seen_selection: Option<u64>,
}

impl Tree {
    pub fn rename(&mut self, node: Option<Id>) {
        self.renaming = node.map(|node| Renaming { node, has_begun: false });
        self.seen_selection = None;
    }

    pub fn fold(&mut self, node: Node) {
        self.rows.set_open(node, false);
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        egui::Frame::new().inner_margin(6).show(ui, |ui| ui.horizontal(|ui| self.show_filter(ui)));
        self.follow_arrows(ui, context);
        let has_new_selection = self.seen_selection != Some(context.selection.revision());
        let sought = if has_new_selection { context.active_node() } else { None };
        for holder in sought.iter().flat_map(|node| node.holders()) {
            self.rows.set_open(holder, true);
        }
        self.rows.refresh(context.scene, &self.filter);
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
            self.show_rows(ui, context, in_sight, row_at);
        });
        self.seen_selection = Some(context.selection.revision());
    }

    /// Up and down go from row to row, and left and right close and open.
    fn follow_arrows(&mut self, ui: &Ui, context: &mut PanelContext) {
        if !ui.rect_contains_pointer(ui.max_rect()) || ui.egui_wants_keyboard_input() {
            return;
        }
        let Some(node) = context.active_node() else { return };
        let [up, down, left, right] = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight]
            .map(|key| ui.input(|input| input.key_pressed(key)));
        if left != right {
            self.rows.set_open(node, right);
        } else if up != down {
            let index =
                self.rows.index_of(node).and_then(|index| if up { index.checked_sub(1) } else { Some(index + 1) });
            if let Some(next) = index.and_then(|index| context.scene.by_key(self.rows.list.get(index)?.key)) {
                context.selection.set([next.shared_id()]);
            }
        }
    }

    fn show_filter(&mut self, ui: &mut Ui) {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let toggle = ui.add(egui::Button::selectable(!self.rows.hides_values(), "Values").small());
            if toggle
                .labelled(|| "Show value nodes".into())
                .on_hover_text("Show the nodes that only give values")
                .clicked()
            {
                self.rows.toggle_values();
            }
            let editor = egui::TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY);
            if ui.add(editor).labelled(|| "Filter".into()).lost_focus() && is_escape_pressed(ui) {
                self.filter.clear();
            }
        });
    }

    /// How far each depth is indented. Deep down, all rows in sight move left together.
    fn indentation(&self, in_sight: std::ops::Range<usize>, width: f32) -> impl Fn(u32) -> f32 + use<> {
        let room = (width - MIN_TEXT).max(0.0);
        let step = (room / self.rows.deepest.max(1) as f32).clamp(MIN_INDENT, INDENT).floor();
        let depths = self.rows.list.get(in_sight).unwrap_or_default().iter().map(|row| row.depth);
        let shallowest = depths.clone().min().unwrap_or(0) as f32 * step;
        let deepest = depths.max().unwrap_or(0) as f32 * step;
        let shift = (deepest - room).clamp(0.0, shallowest);
        move |depth| (depth as f32 * step - shift).min(room)
    }

    fn show_rows(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext,
        in_sight: std::ops::Range<usize>,
        row_at: impl Fn(usize) -> Rect,
    ) {
        let area = ui.clip_rect();
        if ui.interact(area, ui.id().with("beyond"), Sense::CLICK).clicked() {
            context.selection.set([]);
        }
        let pointer = ui.pointer_latest_pos().filter(|at| self.is_dragging && area.contains(*at));
        let end = row_at(self.rows.list.len());
        let mut drop_target =
            DropTarget::last_in(context.scene.root(), end.with_max_y(end.top()).shrink2(vec2(INDENT, 0.0)));
        let indent_of = self.indentation(in_sight.clone(), area.width());
        for index in in_sight {
            let row = self.rows.list[index];
            let rect = row_at(index);
            let Some(node) = context.scene.by_key(row.key) else { continue };
            let indented = rect.with_min_x(rect.left() + 4.0 + indent_of(row.depth));
            let response = ui
                .interact(rect, ui.id().with(node.id()), Sense::CLICK | Sense::DRAG)
                .labelled(|| format!("Row {}", node.id()));
            self.react(ui, context, node, index, &response);
            self.show_row(ui, context, node, indented, &response);
            if let Some(pointer) = pointer.filter(|at| rect.contains(*at)) {
                drop_target = DropTarget::on(node, indented, self.rows.is_open(node), pointer);
            }
        }
        if let Some(pointer) = pointer
            && !is_escape_pressed(ui)
        {
            drop_target.offer(ui, context, pointer, has_drag_ended(ui));
            scroll_near_edges(ui, area, pointer);
        }
        if has_drag_ended(ui) {
            self.is_dragging = false;
        }
    }

    fn react(&mut self, ui: &Ui, context: &mut PanelContext, node: Node, index: usize, response: &Response) {
        let modifiers = ui.input(|input| input.modifiers);
        let is_dragged = response.drag_started_by(egui::PointerButton::Primary);
        let active = context.active_node();
        if response.double_clicked() && modifiers.is_none() && active.is_some_and(|active| active.key() == node.key()) {
            self.rename(Some(node.shared_id()));
        } else if response.clicked()
            && modifiers.shift
            && let Some(from) = active.and_then(|active| self.rows.index_of(active))
        {
            let between = self.rows.list[from.min(index)..=from.max(index)]
                .iter()
                .filter_map(|row| context.scene.by_key(row.key));
            let ids = context.selection.ids().clone();
            context.selection.set(ids.iter().cloned().chain(between.map(Node::shared_id)));
        } else if response.clicked() {
            context.selection.click(Some(node.shared_id()), modifiers.command);
        } else if (is_dragged || response.secondary_clicked()) && !context.selection.contains(node.id()) {
            context.selection.set([node.shared_id()]);
        }
        self.is_dragging |= is_dragged && node.holder().is_some();
        response.context_menu(|ui| node_menu(ui, context));
    }
}

fn scroll_near_edges(ui: &Ui, area: Rect, pointer: egui::Pos2) {
    let upward = (area.top() + ROW - pointer.y).max(0.0);
    let downward = (pointer.y - area.bottom() + ROW).max(0.0);
    if upward != downward {
        ui.scroll_with_delta(vec2(0.0, (upward - downward) / 2.0));
        ui.request_repaint();
    }
}
