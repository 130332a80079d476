//! One input: its socket, its name, its value, and the buttons that key and reset it.

use super::{keys, plots, sources, table};
use crate::session::{PanelContext, commands, key_commands};
use crate::value_editor::{self, ValueEditor};
use crate::widgets::{Labelled, line};
use crate::{Id, summary, theme};
use egui::{Align2, Button, Rect, RichText, Sense, Ui, vec2};
use nestwire_graph::{InputState, Node, Type};
use nestwire_protocol::actions::{Keyed, keyable_type};

const ROW: f32 = 21.0;
pub const GAP: f32 = 3.0;
/// The mean width of a letter in an input's name.
const LETTER: f32 = 6.6;
const MAX_LISTED_WIRES: usize = 8;
/// In a narrower panel, three numbers go under their name.
const ROOM_FOR_VECTORS: f32 = 262.0;
/// Of a larger selection, only these are compared.
const MAX_COMPARED: usize = 100;

pub fn label_width(row: Rect) -> f32 {
    (row.width() * 0.36).clamp(80.0, 170.0).round()
}

/// Where the parts of an input are.
struct RowLayout {
    socket: Rect,
    label: Rect,
    values: Vec<Rect>,
    key_button: Rect,
    button: Rect,
}

impl RowLayout {
    fn allocate(ui: &mut Ui, node: Node, state: &InputState, value_rows: usize) -> Self {
        let name = state.input.name();
        // These get the whole width, under their name.
        let is_cramped = ui.available_width() < ROOM_FOR_VECTORS
            && matches!(state.value_type, Type::Vec3 | Type::Matrix | Type::Color);
        let is_text = value_editor::is_formula(node, state) || value_editor::between_commas(state).is_some();
        let is_long = is_cramped || is_text && state.wires.is_empty();
        let first_value_row = usize::from(is_long);
        let count = first_value_row + value_rows;
        let size = vec2(ui.available_width(), count as f32 * (ROW + GAP) - GAP);
        let (area, _) = ui.allocate_exact_size(size, Sense::hover());
        let first = area.with_max_y(area.top() + ROW);

        let mut width = label_width(first);
        // A single value can spare room for a long name.
        if matches!(state.value_type, Type::Bool | Type::Int | Type::Float | Type::Texture) {
            width = width.max((name.len() as f32 * LETTER + 20.0).min(first.width() * 0.66));
        }
        if is_long {
            width = first.width() - 32.0;
        }
        let (socket, label) = first.with_max_x(first.left() + width - 4.0).split_left_right_at_x(first.left() + 13.0);
        let button = first.with_min_x(first.right() - 18.0);
        let key_button = button.with_max_x(button.left() + 13.0).translate(vec2(-13.0, 0.0));
        let value =
            if is_long { first } else { first.with_min_x(label.right() + 4.0).with_max_x(key_button.left() - 2.0) };
        let values = (first_value_row..count).map(|row| value.translate(vec2(0.0, row as f32 * (ROW + GAP)))).collect();
        Self { socket: socket.translate(vec2(-2.0, 0.0)), label, values, key_button, button }
    }
}

pub fn show(ui: &mut Ui, context: &mut PanelContext, node: Node, state: &InputState, selected: &[Id]) {
    let name = state.input.name();
    let id = ui.id().with((node.id(), name, "row"));
    let is_wired = !state.wires.is_empty();
    let is_collapsed = is_untouched_matrix(state) && ui.data(|data| data.get_temp::<bool>(id)).is_none();
    let layout = RowLayout::allocate(ui, node, state, if is_collapsed { 1 } else { value_editor::rows(node, state) });
    if state.input.is_wirable() && !state.is_derived {
        sources::show(ui, layout.socket, context, node, state);
    }
    let keyed = Keyed::behind(node, state);
    let takes_keys = !is_wired && keyable_type(state).is_some() && state.input.implicit().is_none();
    if keyed.is_some() || takes_keys {
        keys::show(ui, layout.key_button, context, node, name, keyed.as_ref());
    }
    let differs = value_editor::peers(node, state, &selected[..selected.len().min(MAX_COMPARED)])
        .any(|(_, own)| own.literal != state.literal);
    show_label(ui, context, node, state, layout.label, if differs { theme::SELECTED } else { theme::TEXT });

    if is_wired || state.is_derived {
        match keyed.as_ref().filter(|keyed| keyable_type(state) == Some(keyed.curve.value_type())) {
            Some(keyed) => {
                // It is edited as if its value on this frame were its literal.
                let literal = keyed.value_at(context.scene.frame());
                let now = InputState { literal, default: state.default.clone(), wires: state.wires.clone(), ..*state };
                ValueEditor::new(ui, node, &now, name.into()).along_with(selected).edit(ui, &layout.values, context);
            }
            None => show_result(ui, context, node, state, &layout.values),
        }
        if is_wired && small_button(ui, layout.button, id, "✖", format!("Disconnect {name}")) {
            context.issue(key_commands::disconnect(node, name, keyed, context.scene.frame()));
        }
    } else if is_collapsed {
        let button = Button::new(RichText::new("identity").weak()).sense(Sense::CLICK);
        if ui.place(layout.values[0], button).on_hover_text("Click to edit").clicked() {
            ui.data_mut(|data| data.insert_temp(id, true));
        }
    } else {
        ValueEditor::new(ui, node, state, name.into()).along_with(selected).edit(ui, &layout.values, context);
        let can_reset = (state.is_set || differs) && state.value_type != Type::Any;
        if can_reset && small_button(ui, layout.button, id, "⟲", format!("Reset {name}")) {
            let others = value_editor::peers(node, state, selected).map(|(peer, _)| peer.shared_id());
            context.issue(commands::reset(node, name, others.collect()));
        }
        if table::suits(state.value_type) {
            edit_list(ui, context, node, state, selected);
        }
    }
}

/// Twelve numbers that are nearly always the identity's stay out of the way until they are asked for.
fn is_untouched_matrix(state: &InputState) -> bool {
    state.value_type == Type::Matrix && !state.is_own && state.wires.is_empty() && state.literal == state.default
}

fn show_label(ui: &Ui, context: &mut PanelContext, node: Node, state: &InputState, rect: Rect, color: egui::Color32) {
    let name = state.input.name();
    let written = line(ui.painter(), rect, Align2::LEFT_CENTER, name, 13.0, color);
    if !state.input.unit().is_empty() && rect.right() - written.right() > 16.0 {
        line(ui.painter(), rect, Align2::RIGHT_CENTER, state.input.unit(), 12.0, theme::WEAK);
    }
    ui.interact(rect, ui.id().with((node.id(), name, "help")), Sense::CLICK)
        .labelled(|| format!("About {name}"))
        .on_hover_ui(|ui| {
            ui.strong(name);
            value_editor::help(ui, state);
        })
        .context_menu(|ui| sources::promotion(ui, context, node, state));
}

/// Whether it was clicked. Tab goes from number to number, past these.
fn small_button(ui: &mut Ui, rect: Rect, id: egui::Id, glyph: &str, label: String) -> bool {
    let mut cell = ui.new_child(egui::UiBuilder::new().id(id.with("button")).max_rect(rect));
    cell.spacing_mut().button_padding.x = 2.0;
    let response = cell.add(Button::new(RichText::new(glyph).weak()).frame_when_inactive(false).sense(Sense::CLICK));
    response.labelled(|| label.clone()).on_hover_text(label).clicked()
}

/// A plot, if it has one, and a table.
fn edit_list(ui: &mut Ui, context: &mut PanelContext, node: Node, state: &InputState, selected: &[Id]) {
    let plotted = plots::show(ui, node, state);
    if let Some((changed, is_dragged)) = table::show(ui, node, state).or(plotted) {
        let mut editor = ValueEditor::new(ui, node, state, String::new()).along_with(selected);
        editor.is_dragged = is_dragged;
        editor.issue(context, changed);
    }
}

/// The value of a wired or derived input, which cannot be edited here.
fn show_result(ui: &mut Ui, context: &mut PanelContext, node: Node, state: &InputState, rows: &[Rect]) {
    let name = state.input.name();
    let value = context.good_value(node, name);
    value_editor::paint(ui.painter(), rows, value.unwrap_or(&"…".into()), 13.5, false);
    ui.interact(rows[0], ui.id().with((name, "result")), Sense::hover())
        .labelled(|| format!("{name} is {}", value.map(summary::brief).unwrap_or_default()))
        .on_hover_ui(|ui| value_editor::present_value(ui, context, node, name));
    if state.is_derived {
        return;
    }
    for wire in state.wires.iter().take(MAX_LISTED_WIRES) {
        let Some(source) = context.scene.by_id(wire.node) else { continue };
        ui.horizontal(|ui| {
            ui.add_space(rows[0].left() - ui.cursor().left());
            let text = RichText::new(format!("from {}.{}", source.label(), wire.output)).small().weak();
            let link = ui.add(egui::Label::new(text).truncate().sense(Sense::CLICK));
            if link.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
                context.selection.set([source.shared_id()]);
            }
        });
    }
}
