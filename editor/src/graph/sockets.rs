//! One socket: its look, its tooltip, and the start and end of a wire on it.

use super::Gesture;
use super::card::{Port, ROW, Socket};
use super::card_painter::CardPainter;
use super::wire_drag::WireDrag;
use crate::theme;
use crate::value_editor;
use crate::widgets::{Labelled, diamond_corners};
use egui::{Color32, PointerButton, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};
use nestwire_graph::{Node, Type};

impl CardPainter<'_, '_> {
    /// `at` is on the screen. A hollow socket is a spare port.
    pub(super) fn socket(&mut self, ui: &mut Ui, node: Node, port: Port, at: Pos2, value_type: Type, is_hollow: bool) {
        let zoom = self.view.zoom;
        let socket = Socket { node: node.shared_id(), port };
        let reach = Rect::from_center_size(at, vec2((20.0 * zoom).max(14.0), ROW * zoom));
        if !reach.intersects(self.view.screen) {
            return;
        }
        let response = ui.interact(reach, ui.id().with(&socket), Sense::DRAG);
        let response = response.labelled(|| format!("{}.{}", socket.node, socket.name()));
        let mut color = theme::of_type(value_type);
        let mut radius = (5.0 * zoom).max(2.5);
        match self.gesture {
            Gesture::Wiring(drag) if drag.faces(&socket) => {
                if drag.verdict(&socket) == Some(Ok(())) {
                    ui.painter().circle(at, radius * 2.1, color.gamma_multiply(0.3), (1.0, color));
                    ui.interact(reach, response.id.with("lit"), Sense::hover())
                        .labelled(|| format!("{}.{} is lit", socket.node, socket.name()));
                } else {
                    color = color.lerp_to_gamma(theme::CARD, 0.75);
                }
                // The port's name is part of the target.
                let side = if drag.seeks_input() { 1.0 } else { -1.0 };
                let with_name = reach.union(reach.translate(vec2(side * 50.0 * zoom, 0.0)));
                if self.pointer.is_some_and(|pointer| with_name.contains(pointer)) {
                    self.target = Some((socket.clone(), at));
                }
            }
            Gesture::None if response.drag_started_by(PointerButton::Primary) => {
                *self.gesture = Gesture::Wiring(WireDrag::start(node, socket.clone()))
            }
            Gesture::None if response.hovered() => {
                radius *= 1.3;
                response.on_hover_ui(|ui| self.describe(ui, node, &socket, value_type));
            }
            _ => {}
        }
        paint_socket(ui.painter(), at, radius, color, value_type, is_hollow);
    }

    fn describe(&mut self, ui: &mut Ui, node: Node, socket: &Socket, value_type: Type) {
        let name = socket.name();
        ui.strong(&name);
        match &socket.port {
            Port::Nesting(index) => {
                match node.held_at(*index) {
                    Some(held) => ui.label(format!("Holds {}. Pull the wire off to unnest it.", held.label())),
                    None => ui.label("The spare port. Wire a node's `object` here to nest it."),
                };
                return;
            }
            Port::Input(_) => {
                if let Some(state) = node.input_state(&name) {
                    value_editor::help(ui, &state);
                }
            }
            Port::Output(_) => {
                for output in node.kind().outputs().filter(|output| output.name() == name) {
                    ui.label(output.description());
                }
                ui.weak(value_type.to_string());
            }
        }
        value_editor::present_value(ui, self.context, node, &name);
    }
}

/// A diamond for nesting, and a disc for a value.
fn paint_socket(painter: &egui::Painter, at: Pos2, radius: f32, color: Color32, value_type: Type, is_hollow: bool) {
    let fill = if is_hollow { theme::CARD } else { color };
    let stroke = if is_hollow { Stroke::new(1.5, color) } else { Stroke::new(1.0, Color32::BLACK) };
    if value_type == Type::Object {
        painter.add(Shape::convex_polygon(diamond_corners(at, radius * 1.4), fill, stroke));
    } else {
        painter.circle(at, radius, fill, stroke);
    }
}
