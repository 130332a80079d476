//! The parameters of the scene, or of the open module, while nothing is selected.

use crate::session::PanelContext;
use crate::value_editor::{self, ValueEditor};
use crate::widgets::{Labelled, line, small_print};
use crate::{summary, theme};
use egui::{Align2, Rect, Sense, Slider, SliderClamping, Ui, vec2};
use nestwire_graph::{InputState, Node, NodeKey, Type, Value};

const ROW: f32 = 21.0;
const NUMBER_WIDTH: f32 = 64.0;
/// A library's module may have thousands.
const MOST_SHOWN: usize = 200;

#[derive(Default)]
pub struct Parameters {
    nodes: Vec<NodeKey>,
    /// Finding them takes a walk, so that is done only for a new outline or module.
    found_for: Option<(u64, NodeKey)>,
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let top = context.top();
        let wanted = Some((context.scene.outline(), top.key()));
        if std::mem::replace(&mut self.found_for, wanted) != wanted {
            let found = top.own_nodes().filter(|node| node.kind().is("Parameter"));
            self.nodes = found.map(Node::key).take(MOST_SHOWN).collect();
        }
        if self.nodes.is_empty() {
            ui.weak("Select a node to see its inputs.");
            ui.add_space(6.0);
            ui.label(small_print("Parameters show here. To make one, right-click the name of an input."));
            return;
        }
        ui.strong(if top.is_module() { format!("Defaults of {}", top.label()) } else { "Parameters".into() });
        for node in self.nodes.iter().filter_map(|&key| context.scene.by_key(key)) {
            ui.add_space(5.0);
            ui.push_id(node.id(), |ui| show_one(ui, context, node));
        }
    }
}

fn show_one(ui: &mut Ui, context: &mut PanelContext, node: Node) {
    let Some(state) = node.input_state("default") else { return };
    let label = node.literal::<String>("label").filter(|label| !label.trim().is_empty()).unwrap_or(node.id().into());
    ui.spacing_mut().item_spacing.y = 2.0;
    let is_number = matches!(state.value_type, Type::Int | Type::Float);
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    let (name, cell) =
        row.split_left_right_at_x(if is_number { row.right() - NUMBER_WIDTH } else { row.left() + 0.42 * row.width() });
    line(ui.painter(), name, Align2::LEFT_CENTER, &label, 13.5, theme::TEXT);
    let link = ui.interact(name, ui.id().with("name"), Sense::CLICK).labelled(|| format!("Parameter {label}"));
    if link.on_hover_text("Click to select its node").clicked() {
        context.selection.set([node.shared_id()]);
    }
    if state.wires.is_empty() {
        ValueEditor::new(ui, node, &state, label.clone()).edit(ui, &[cell], context);
        slider(ui, context, node, &state, &label);
    } else {
        show_wired(ui, context, node, cell);
    }
    let description: String = node.literal("description").unwrap_or_default();
    if !description.is_empty() {
        ui.label(small_print(&description));
    }
    if let Some(diagnostic) = context.results.diagnostics.by_node.get(node.id()) {
        ui.label(crate::widgets::prose(&diagnostic.message, 11.5, diagnostic.color()));
    }
}

fn show_wired(ui: &Ui, context: &mut PanelContext, node: Node, cell: Rect) {
    let value = context.good_value(node, "default");
    value_editor::paint(ui.painter(), &[cell], value.unwrap_or(&"…".into()), 13.5, false);
}

/// For one number that has both its limits.
fn slider(ui: &mut Ui, context: &mut PanelContext, node: Node, state: &InputState, label: &str) {
    let range = state.range.filter(|(least, most)| least < most && (most - least).is_finite());
    let numbers = summary::numbers(&state.literal).unwrap_or_default();
    let (Some((least, most)), &[before]) = (range, &numbers[..]) else { return };
    let is_whole = state.value_type == Type::Int;
    let step = node.literal::<f64>("step").unwrap_or_default().max(is_whole.into());
    let mut number = before;
    ui.spacing_mut().slider_width = ui.available_width();
    ui.spacing_mut().interact_size.y = 14.0;
    let slider =
        Slider::new(&mut number, least..=most).clamping(SliderClamping::Edits).show_value(false).trailing_fill(true);
    let response = ui.add(slider.step_by(step)).labelled(|| format!("Slider of {label}"));
    if response.changed() && number != before {
        // Or else three steps of 0.1 would be 0.30000000000000004.
        let number = format!("{number:.12e}").parse().unwrap_or(number).clamp(least, most);
        let value = if is_whole { Value::Int(number.round() as i64) } else { number.into() };
        let mut editor = ValueEditor::new(ui, node, state, label.into());
        editor.is_dragged = response.is_pointer_button_down_on();
        editor.issue(context, Ok(value));
    }
}
