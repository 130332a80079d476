//! Wiring an input from a list, which spares a long drag across the canvas.

use crate::session::{Command, Desk, module_commands};
use crate::theme;
use crate::widgets::labelled;
use egui::{Popup, Rect, Sense, Ui};
use nestwire_graph::{Field, Node, Type};

const MOST_LISTED: usize = 200;

/// The input's socket, which opens the list.
pub fn show(ui: &Ui, rect: Rect, desk: &mut Desk, node: Node, field: &Field) {
    let (name, color) = (field.input.name(), theme::of_type(field.value_type));
    let response =
        labelled(ui.interact(rect, ui.id().with((node.id(), name, "socket")), Sense::CLICK), || format!("Wire {name}"));
    let fill = if field.wires.is_empty() && !response.hovered() { theme::PANEL } else { color };
    ui.painter().circle(rect.center(), 3.5, fill, (1.2, color));
    Popup::menu(&response.on_hover_text("Wire it from…")).show(|ui| {
        if node.home().is_some() {
            promotion(ui, desk, node, field);
            ui.separator();
        }
        let sources = sources(desk, node, field);
        if sources.is_empty() {
            ui.weak(format!("No other node gives {}.", field.value_type));
        }
        egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            for (source, output) in sources {
                if ui
                    .add(
                        egui::Button::new(format!("{}.{output}", source.label())).wrap_mode(egui::TextWrapMode::Extend),
                    )
                    .clicked()
                {
                    let (from, to, [output, input]) =
                        (source.shared_id(), node.shared_id(), [output, name].map(String::from));
                    desk.issue(Command::new(format!("Connect {}.{name}", node.label()), move |edit| {
                        edit.connect(&from, &output, &to, &input)
                    }));
                }
            }
        });
    });
}

pub fn promotion(ui: &mut Ui, desk: &mut Desk, node: Node, field: &Field) {
    let is_possible = node.home().is_some() && field.input.is_wirable() && !field.is_derived;
    let button =
        ui.add_enabled(is_possible, egui::Button::new("Promote to Parameter").wrap_mode(egui::TextWrapMode::Extend));
    if button.on_disabled_hover_text("For an input inside a module that takes wires").clicked() {
        desk.issue(module_commands::promote(node, field.input.name()));
    }
}

/// Those of the other selected nodes first, and those of bones, of which a rig has many, last.
fn sources<'a>(desk: &Desk<'a>, reader: Node<'a>, field: &Field) -> Vec<(Node<'a>, &'a str)> {
    if reader.is_instance() && field.input.name() == "module" {
        return desk.scene.modules().map(|module| (module, "object")).take(MOST_LISTED).collect();
    }
    // No wire leaves a module, so only the reader's own and those around it have sources.
    let spaces = std::iter::successors(reader.home(), |module| module.home()).chain([desk.scene.root()]);
    let (wanted, others) = (field.value_type, spaces.flat_map(Node::own_nodes));
    let selected = desk.selection.ids().iter().filter_map(|id| desk.scene.by_id(id));
    let (bones, others): (Vec<_>, Vec<_>) =
        others.filter(|node| !desk.selection.contains(node.id())).partition(|node| node.is_bone());
    let nodes = selected.chain(others).chain(bones);
    let outputs = nodes
        .filter(|node| node.key() != reader.key())
        .flat_map(|node| node.outputs().map(move |output| (node, output)));
    let fits = |given: Type| wanted.accepts(given) && (given != Type::Object || !wanted.accepts(Type::Geometry));
    outputs
        .filter(|(node, output)| fits(output.value_type) && (output.value_type != Type::Object || node.kind().holds()))
        .map(|(node, output)| (node, output.name))
        .take(MOST_LISTED)
        .collect()
}
