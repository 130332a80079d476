//! The inputs of the active node, generated from its declaration. An edit goes to all selected nodes that have the input.

mod entries;
mod input_row;
mod keys;
mod parameters;
mod plots;
mod rigging;
mod shortcuts;
mod sources;
mod table;

use crate::action::Action;
use crate::session::{PanelContext, commands};
use crate::widgets::{Labelled, TextShape, help_text, line, prose, small_print, text_field};
use crate::{Id, theme};
use egui::{Align2, RichText, Sense, Ui, vec2};
use input_row::{GAP, label_width};
use nestwire_graph::Node;
use nestwire_protocol::actions::Keyed;
use std::sync::Arc;

/// Any narrower, and three numbers would be cut short.
const MIN_WIDTH: f32 = 215.0;

#[derive(Default)]
pub struct Properties {
    /// It follows the selection one pass late, so that a click elsewhere first ends what is being typed here.
    shown: Arc<Vec<Id>>,
    parameters: parameters::Parameters,
}

impl Properties {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let selected = std::mem::replace(&mut self.shown, context.selection.ids().clone());
        let node = selected.last().and_then(|id| context.scene.by_id(id));
        let width = ui.available_width().max(MIN_WIDTH);
        egui::ScrollArea::both().id_salt(node.map(Node::id)).auto_shrink(false).show(ui, |ui| {
            ui.set_width(width);
            egui::Frame::new().inner_margin(8).show(ui, |ui| match node {
                Some(node) => show_node(ui, context, node, &selected),
                None => self.parameters.show(ui, context),
            });
        });
        if !Arc::ptr_eq(&selected, context.selection.ids()) {
            ui.request_repaint();
        }
    }
}

fn show_node(ui: &mut Ui, context: &mut PanelContext, node: Node, selected: &[Id]) {
    show_title(ui, context, node);
    ui.label(small_print(node.kind().description()));
    if let several @ 2.. = selected.len() {
        let text = format!(
            "An edit goes to all {several} selected nodes that have that input. Orange names differ among them."
        );
        ui.label(RichText::new(text).small().color(theme::SELECTED));
    }
    shortcuts::show(ui, context, node);
    rigging::show(ui, context, node);
    show_inputs(ui, context, node, selected);

    // Last, so that they do not move what is being dragged or clicked.
    let has_keys = node
        .wires()
        .filter_map(|(_, end)| node.other(end.node))
        .chain([node])
        .any(|own| Keyed::is_kind_of(own) || own.kind().is("Track"));
    if has_keys && ui.button("Show Curves").clicked() {
        context.act(Action::ShowCurves);
    }
    if let Some(diagnostic) = context.results.diagnostics.by_node.get(node.id()) {
        ui.separator();
        ui.label(prose(&diagnostic.message, 13.5, diagnostic.color()));
    }
}

/// Its kind, and its name to edit.
fn show_title(ui: &mut Ui, context: &mut PanelContext, node: Node) {
    let (title, _) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    let (badge, rest) = title.split_left_right_at_x(title.left() + label_width(title) - 6.0);
    ui.painter().rect_filled(badge, 4, theme::of_kind(node.kind()));
    line(ui.painter(), badge.shrink(2.0), Align2::CENTER_CENTER, node.kind().name(), 13.5, egui::Color32::WHITE);
    let id = ui.id().with(("name", node.id()));
    let (response, renamed) = text_field(ui, rest.with_min_x(rest.left() + 6.0), id, node.label(), TextShape::Line);
    response
        .labelled(|| "name".into())
        .on_hover_text(help_text(&format!("Its display name. Its id is `{}`.", node.id())));
    if let Some(name) = renamed {
        context.issue(commands::rename(node, &name));
    }
}

fn show_inputs(ui: &mut Ui, context: &mut PanelContext, node: Node, selected: &[Id]) {
    ui.spacing_mut().item_spacing.y = GAP;
    let mut states = Vec::from_iter(node.input_states());
    // A formula's own names come right after it.
    states.sort_by_key(|state| !(state.is_named || crate::value_editor::is_formula(node, state)));
    let (own, standard) = states.split_at(states.partition_point(|state| state.is_own));
    // What a Transform declares itself is about its marker, and matters least.
    let groups = if node.has_pivot() { [standard, own] } else { [own, standard] };
    for group in groups.into_iter().filter(|group| !group.is_empty()) {
        ui.add(egui::Separator::default().spacing(10.0));
        for state in group {
            if state.wires.is_empty() && !state.input.record_fields().is_empty() {
                entries::show(ui, context, node, state);
            } else {
                input_row::show(ui, context, node, state, selected);
            }
        }
    }
}
