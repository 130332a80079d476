//! Wiring an input from a list, which spares a long drag across the canvas.

use crate::session::{Command, PanelContext, module_commands};
use crate::theme;
use crate::widgets::Labelled;
use egui::{Popup, Rect, Sense, Ui};
use nestwire_graph::{InputState, Node, Type};

const MAX_LISTED: usize = 200;

/// The input's socket, which opens the list.
pub fn show(ui: &Ui, rect: Rect, context: &mut PanelContext, node: Node, state: &InputState) {
    let name = state.input.name();
    let color = theme::of_type(state.value_type);
    let response =
        ui.interact(rect, ui.id().with((node.id(), name, "socket")), Sense::CLICK).labelled(|| format!("Wire {name}"));
    let fill = if state.wires.is_empty() && !response.hovered() { theme::PANEL } else { color };
    ui.painter().circle(rect.center(), 3.5, fill, (1.2, color));
    Popup::menu(&response.on_hover_text("Wire it from…")).show(|ui| {
        promotion(ui, context, node, state);
        ui.separator();
        let sources = sources(context, node, state);
        if sources.is_empty() {
            ui.weak(format!("No other node gives {}.", state.value_type));
        }
        egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            for (source, output) in sources {
                let button = egui::Button::new(format!("{}.{output}", source.label()));
                if ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                    context.issue(connect(source, output, node, name));
                }
            }
        });
    });
}

fn connect(source: Node, output: &str, reader: Node, input: &str) -> Command {
    let from = source.shared_id();
    let output = output.to_owned();
    let to = reader.shared_id();
    let input = input.to_owned();
    Command::new(format!("Connect {}.{input}", reader.label()), move |edit| edit.connect(&from, &output, &to, &input))
}

pub fn promotion(ui: &mut Ui, context: &mut PanelContext, node: Node, state: &InputState) {
    let is_possible = state.input.is_wirable() && !state.is_derived;
    let button =
        ui.add_enabled(is_possible, egui::Button::new("Promote to Parameter").wrap_mode(egui::TextWrapMode::Extend));
    if button.on_disabled_hover_text("For an input that takes wires").clicked() {
        context.issue(module_commands::promote(node, state.input.name()));
    }
}

/// Those of the other selected nodes first, and those of bones, of which a rig has many, last.
fn sources<'a>(context: &PanelContext<'a>, reader: Node<'a>, state: &InputState) -> Vec<(Node<'a>, &'a str)> {
    if reader.is_instance() && state.input.name() == "module" {
        return context.scene.modules().map(|module| (module, "object")).take(MAX_LISTED).collect();
    }
    // No wire leaves a module, so only the reader's own and those around it have sources.
    let spaces = std::iter::successors(reader.home(), |module| module.home()).chain([context.scene.root()]);
    let wanted = state.value_type;
    let others = spaces.flat_map(Node::own_nodes);
    let selected = context.selection.ids().iter().filter_map(|id| context.scene.by_id(id));
    let (bones, others): (Vec<_>, Vec<_>) =
        others.filter(|node| !context.selection.contains(node.id())).partition(|node| node.is_bone());
    let mut sources = Vec::new();
    for node in selected.chain(others).chain(bones).filter(|node| node.key() != reader.key()) {
        let outputs = node.outputs().filter(|output| is_offered(node, output.value_type, wanted));
        sources.extend(outputs.map(|output| (node, output.name)));
        if sources.len() >= MAX_LISTED {
            break;
        }
    }
    sources.truncate(MAX_LISTED);
    sources
}

/// Every node has an `object`, which is worth offering only from a holder, and not where `geometry` would do.
fn is_offered(source: Node, given: Type, wanted: Type) -> bool {
    if given == Type::Object && (!source.kind().holds() || wanted.accepts(Type::Geometry)) {
        return false;
    }
    wanted.accepts(given)
}
