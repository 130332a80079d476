//! One socket: its look, its tooltip, and the start and end of a wire on it.

use super::Gesture;
use super::card::{Port, ROW, Socket};
use super::card_painter::CardPainter;
use super::wire_drag::WireDrag;
use crate::theme;
use crate::value_editor;
use crate::widgets::{Labelled, diamond_corners, help_text};
use egui::epaint::{CircleShape, RectShape};
use egui::{Color32, PointerButton, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, vec2};
use nestwire_graph::{Node, Type, WireEnd};

impl CardPainter<'_, '_> {
    /// `at` is on the screen.
    pub(super) fn socket(&mut self, ui: &mut Ui, node: Node, port: Port, at: Pos2) {
        let zoom = self.view.zoom;
        let socket = Socket { node: node.shared_id(), port };
        let reach = Rect::from_center_size(at, vec2((18.0 * zoom).max(12.0), ROW * zoom));
        if !reach.intersects(self.view.screen) {
            return;
        }
        let response = ui.interact(reach, ui.id().with(&socket), Sense::DRAG);
        let response = response.labelled(|| format!("{}.{}", socket.node, socket.name()));
        let value_type = socket.value_type(node);
        let look = self.look_of(node, &socket, value_type);
        let mut color = if look == Look::Field { theme::FIELD } else { theme::of_type(value_type) };
        let mut radius = (4.5 * zoom).max(2.0);
        match self.gesture {
            Gesture::Wiring(drag) if drag.faces(&socket) => {
                let fits = drag.verdict(&socket) == Some(Ok(()));
                if fits {
                    ui.painter().circle(at, radius * 2.1, color.gamma_multiply(0.3), (1.0, color));
                    ui.interact(reach, response.id.with("lit"), Sense::hover())
                        .labelled(|| format!("{}.{} is lit", socket.node, socket.name()));
                } else {
                    color = color.lerp_to_gamma(theme::CARD, 0.75);
                }
                // The port's name is part of the target, but a value that is dropped on a title is meant for the card.
                let side = match socket.port {
                    Port::Nesting(_) if !fits => 0.0,
                    Port::Output(_) => -1.0,
                    _ => 1.0,
                };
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
        paint_socket(ui.painter(), at, radius, color, look);
    }

    fn look_of(&self, node: Node, socket: &Socket, value_type: Type) -> Look {
        let is_field =
            |end: WireEnd| node.other(end.node).is_some_and(|source| self.diagram.is_field(source, end.output));
        match &socket.port {
            Port::Nesting(index) if *index == node.held().len() => Look::Spare,
            Port::Input(name) if node.wires().any(|(input, end)| input == name && is_field(end)) => Look::Field,
            Port::Output(name) if self.diagram.is_field(node, name) => Look::Field,
            Port::Nesting(_) | Port::Output(_) if value_type == Type::Object => Look::Object,
            _ => Look::Value,
        }
    }

    fn describe(&mut self, ui: &mut Ui, node: Node, socket: &Socket, value_type: Type) {
        let name = socket.name();
        ui.strong(&name);
        match &socket.port {
            Port::Nesting(index) => {
                match node.held_at(*index) {
                    Some(held) => ui.label(format!("Holds {}. Pull the wire off to unnest it.", held.label())),
                    None => ui.label("The spare port. Wire the diamond in a node's title here to nest that node."),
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
                    ui.label(help_text(output.description()));
                }
                let is_field = self.diagram.is_field(node, &name);
                ui.weak(if is_field { format!("A field of {value_type}") } else { value_type.to_string() });
            }
        }
        value_editor::present_value(ui, self.context, node, &name);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Look {
    /// A diamond.
    Object,
    /// A hollow diamond.
    Spare,
    /// A square.
    Field,
    /// A disc.
    Value,
}

fn paint_socket(painter: &egui::Painter, at: Pos2, radius: f32, color: Color32, look: Look) {
    let rim = Stroke::new(1.0, Color32::BLACK);
    painter.add(match look {
        Look::Object => Shape::convex_polygon(diamond_corners(at, radius * 1.45), color, rim),
        Look::Spare => Shape::convex_polygon(diamond_corners(at, radius * 1.15), theme::CARD, Stroke::new(1.0, color)),
        Look::Field => {
            let square = Rect::from_center_size(at, Vec2::splat(1.9 * radius));
            RectShape::new(square, 1, color, rim, StrokeKind::Middle).into()
        }
        Look::Value => CircleShape { center: at, radius, fill: color, stroke: rim }.into(),
    });
}
