//! Wiring an input from a list, which spares a long drag across the canvas.

use crate::session::{Command, Desk};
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
        let sources = sources(desk, node, field.value_type);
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

/// Those of the other selected nodes first.
fn sources<'a>(desk: &Desk<'a>, reader: Node, wanted: Type) -> Vec<(Node<'a>, &'a str)> {
    let selected = desk.selection.ids().iter().filter_map(|id| desk.scene.by_id(id));
    let nodes = selected.chain(desk.scene.nodes().skip(1).filter(|node| !desk.selection.contains(node.id())));
    let outputs = nodes
        .filter(|node| node.key() != reader.key())
        .flat_map(|node| node.outputs().map(move |output| (node, output)));
    let fits = |given: Type| wanted.accepts(given) && (given != Type::Object || !wanted.accepts(Type::Geometry));
    outputs
        .filter(|(_, output)| fits(output.value_type))
        .map(|(node, output)| (node, output.name))
        .take(MOST_LISTED)
        .collect()
}
