//! The inputs of the active node, generated from its declaration.

mod entries;
mod keys;
mod rigging;
mod shortcuts;
mod sources;

use crate::fields::{self, Slot};
use crate::session::{Desk, commands, key_commands};
use crate::widgets::{labelled, line, typed};
use crate::{Id, theme};
use egui::{Align2, Button, Rect, RichText, Sense, Ui, vec2};
use nestwire_graph::{Field, Node, Type, Value};
use nestwire_nodes::actions::{Keyed, keyable_type};

const ROW: f32 = 21.0;
const GAP: f32 = 3.0;
/// Any narrower, and three numbers would be cut short.
const LEAST_WIDTH: f32 = 280.0;

#[derive(Default)]
pub struct Properties {
    /// It follows the selection one pass late, so that a click elsewhere first ends what is being typed here.
    shown: Option<Id>,
}

impl Properties {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let active = desk.selection.active(desk.scene);
        let node = self.shown.as_ref().and_then(|id| desk.scene.by_id(id)).or(active);
        let width = ui.available_width().max(LEAST_WIDTH);
        egui::ScrollArea::both().id_salt(node.map(Node::id)).auto_shrink(false).show(ui, |ui| {
            ui.set_width(width);
            egui::Frame::new().inner_margin(8).show(ui, |ui| match node {
                Some(node) => show_node(ui, desk, node),
                None => {
                    ui.weak("Select a node to see its inputs.");
                }
            });
        });
        self.shown = active.map(Node::shared_id);
        if self.shown != node.map(Node::shared_id) {
            ui.request_repaint();
        }
    }
}

fn show_node(ui: &mut Ui, desk: &mut Desk, node: Node) {
    let (title, _) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    let (badge, name) = title.split_left_right_at_x(title.left() + label_width(title) - 6.0);
    ui.painter().rect_filled(badge, 4, theme::of_kind(node.kind()));
    line(ui.painter(), badge.shrink(2.0), Align2::CENTER_CENTER, node.kind().name(), 13.5, egui::Color32::WHITE);
    let (field, renamed) =
        typed(ui, name.with_min_x(name.left() + 6.0), ui.id().with(("name", node.id())), node.label(), false);
    labelled(field, || "name".into()).on_hover_text(format!("Its display name. Its id is `{}`.", node.id()));
    if let Some(name) = renamed {
        desk.issue(commands::rename(node, &name));
    }

    ui.label(RichText::new(node.kind().description()).small().weak());
    if let several @ 2.. = desk.selection.ids().len() {
        ui.label(RichText::new(format!("The last of {several} selected nodes.")).small().color(theme::SELECTED));
    }

    shortcuts::show(ui, desk, node);
    rigging::show(ui, desk, node);
    ui.spacing_mut().item_spacing.y = GAP;
    let fields = Vec::from_iter(node.fields());
    let (own, standard) = fields.split_at(fields.partition_point(|field| field.is_own));
    // What a Transform declares itself is about its marker, and matters least.
    let groups = if node.has_pivot() { [standard, own] } else { [own, standard] };
    for group in groups.into_iter().filter(|group| !group.is_empty()) {
        ui.add(egui::Separator::default().spacing(10.0));
        group.iter().for_each(|field| show_field(ui, desk, node, field));
    }
    // Last, so that they do not move what is being dragged or clicked.
    if node.wires().filter_map(|(_, end)| node.other(end.node)).chain([node]).any(Keyed::is_kind_of)
        && ui.button("Show Curves").clicked()
    {
        desk.act(crate::app::Action::ShowCurves);
    }
    if let Some(note) = desk.results.notes.by_node.get(node.id()) {
        ui.separator();
        ui.colored_label(note.color(), &note.message);
    }
}

fn label_width(row: Rect) -> f32 {
    (row.width() * 0.36).clamp(80.0, 170.0).round()
}

fn show_field(ui: &mut Ui, desk: &mut Desk, node: Node, field: &Field) {
    if !field.input.record_fields().is_empty() && field.wires.is_empty() {
        return entries::show(ui, desk, node, field);
    }
    let (name, is_wired) = (field.input.name(), !field.wires.is_empty());
    let opened = ui.id().with((node.id(), name, "opened"));
    // Twelve numbers that are nearly always the identity's stay out of the way until they are asked for.
    let is_closed = field.value_type == Type::Matrix
        && !field.is_own
        && !is_wired
        && field.literal == field.default
        && ui.data(|data| data.get_temp::<bool>(opened)).is_none();
    // A formula or a list gets the whole width, under its name.
    let is_long = !is_wired
        && (name == "formula" || matches!(field.literal, Value::List(_)) && fields::is_plain(field.value_type));
    let count = if is_closed { 1 } else { fields::rows(field) + usize::from(is_long) };
    let (area, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), count as f32 * (ROW + GAP) - GAP), Sense::hover());
    let first = area.with_max_y(area.top() + ROW);
    // A single value can spare room for a long name.
    let is_single = matches!(field.value_type, Type::Bool | Type::Int | Type::Float | Type::Texture);
    let width = label_width(first).max(if is_single {
        (name.len() as f32 * 6.6 + 20.0).min(first.width() * 0.66)
    } else {
        0.0
    });
    let (socket, label) = first.with_max_x(first.left() + width - 4.0).split_left_right_at_x(first.left() + 13.0);
    let button = first.with_min_x(first.right() - 18.0);
    if field.input.is_wirable() && !field.is_derived {
        sources::show(ui, socket.translate(vec2(-2.0, 0.0)), desk, node, field);
    }
    let (keyed, key_button) =
        (Keyed::behind(node, field), button.with_max_x(button.left() + 13.0).translate(vec2(-13.0, 0.0)));
    if keyed.is_some() || !is_wired && keyable_type(field).is_some() && field.input.implicit().is_none() {
        keys::show(ui, key_button, desk, node, name, keyed.as_ref());
    }
    let row = first.with_min_x(label.right() + 4.0).with_max_x(key_button.left() - 2.0);
    let row = if is_long { first } else { row };
    let rows =
        Vec::from_iter((usize::from(is_long)..count).map(|index| row.translate(vec2(0.0, index as f32 * (ROW + GAP)))));

    let written = line(ui.painter(), label, Align2::LEFT_CENTER, name, 13.0, theme::TEXT);
    if !field.input.unit().is_empty() && label.right() - written.right() > 16.0 {
        line(ui.painter(), label, Align2::RIGHT_CENTER, field.input.unit(), 12.0, theme::WEAK);
    }
    labelled(ui.interact(label, opened.with("help"), Sense::CLICK), || format!("About {name}"))
        .on_hover_ui(|ui| {
            ui.strong(name);
            fields::help(ui, field);
        })
        .context_menu(|ui| sources::promotion(ui, desk, node, field));
    let small_button = |ui: &mut Ui, glyph: &str, label: String| {
        let mut cell = ui.new_child(egui::UiBuilder::new().id(opened.with("button")).max_rect(button));
        cell.spacing_mut().button_padding.x = 2.0;
        // Tab goes from number to number, past these.
        let response =
            cell.add(Button::new(RichText::new(glyph).weak()).frame_when_inactive(false).sense(Sense::CLICK));
        labelled(response, || label.clone()).on_hover_text(label).clicked()
    };

    if is_wired || field.is_derived {
        match keyed.as_ref().filter(|keyed| keyable_type(field) == Some(keyed.curve.value_type())) {
            Some(keyed) => {
                let now = Field {
                    literal: keyed.value_at(desk.scene.frame()),
                    default: field.default.clone(),
                    wires: field.wires.clone(),
                    ..*field
                };
                Slot::new(ui, node, &now, name.into()).edit(ui, &rows, desk);
            }
            None => show_result(ui, desk, node, field, &rows),
        }
        if is_wired && small_button(ui, "✖", format!("Disconnect {name}")) {
            desk.issue(key_commands::disconnect(node, name, keyed, desk.scene.frame()));
        }
    } else if is_closed {
        if ui
            .place(row, Button::new(RichText::new("identity").weak()).sense(Sense::CLICK))
            .on_hover_text("Click to edit")
            .clicked()
        {
            ui.data_mut(|data| data.insert_temp(opened, true));
        }
    } else {
        Slot::new(ui, node, field, name.into()).edit(ui, &rows, desk);
        if field.is_set && field.value_type != Type::Any && small_button(ui, "⟲", format!("Reset {name}")) {
            desk.issue(commands::reset(node, name));
        }
    }
}

/// The value of a wired or derived input, which cannot be edited here.
fn show_result(ui: &mut Ui, desk: &mut Desk, node: Node, field: &Field, rows: &[Rect]) {
    let name = field.input.name();
    let value = desk.value(node, name).and_then(|value| value.as_ref().ok());
    fields::paint(ui.painter(), rows, value.unwrap_or(&"…".into()), 13.5, false);
    let shown = ui.interact(rows[0], ui.id().with((name, "result")), Sense::hover());
    let shown = labelled(shown, || format!("{name} is {}", value.map(fields::summary::brief).unwrap_or_default()));
    shown.on_hover_ui(|ui| fields::present_value(ui, desk, node, name));
    for wire in field.wires.iter().take(8).filter(|_| !field.is_derived) {
        let Some(source) = desk.scene.by_id(wire.node) else { continue };
        ui.horizontal(|ui| {
            ui.add_space(rows[0].left() - ui.cursor().left());
            let text = RichText::new(format!("from {}.{}", source.label(), wire.output)).small().weak();
            if ui
                .add(egui::Label::new(text).truncate().sense(Sense::CLICK))
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .clicked()
            {
                desk.selection.set([source.shared_id()]);
            }
        });
    }
}
