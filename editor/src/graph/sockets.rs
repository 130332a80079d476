//! One socket: its look, its tooltip, and the start and end of a wire on it.

use super::Gesture;
use super::card::{Port, ROW, Socket};
use super::cards::Pass;
use super::wiring::Wiring;
use crate::fields;
use crate::theme;
use crate::widgets::labelled;
use egui::{Color32, PointerButton, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};
use nestwire_graph::{Node, Type};

impl Pass<'_, '_> {
    /// `at` is on the screen. A hollow socket is a spare port.
    pub(super) fn socket(&mut self, ui: &mut Ui, node: Node, port: Port, at: Pos2, value_type: Type, is_hollow: bool) {
        let (zoom, socket) = (self.view.zoom, Socket { node: node.shared_id(), port });
        let reach = Rect::from_center_size(at, vec2((20.0 * zoom).max(14.0), ROW * zoom));
        if !reach.intersects(self.view.screen) {
            return;
        }
        let response = ui.interact(reach, ui.id().with(&socket), Sense::DRAG);
        let response = labelled(response, || format!("{}.{}", socket.node, socket.name()));
        let (mut color, mut radius) = (theme::of_type(value_type), (5.0 * zoom).max(2.5));
        match self.gesture {
            Gesture::Wiring(wiring) if wiring.faces(&socket) => {
                if wiring.verdict(&socket) == Some(Ok(())) {
                    ui.painter().circle(at, radius * 2.1, color.gamma_multiply(0.3), (1.0, color));
                    labelled(ui.interact(reach, response.id.with("lit"), Sense::hover()), || {
                        format!("{}.{} is lit", socket.node, socket.name())
                    });
                } else {
                    color = color.lerp_to_gamma(theme::CARD, 0.75);
                }
                // The port's name is part of the target.
                let side = if wiring.seeks_input() { 1.0 } else { -1.0 };
                if self.pointer.is_some_and(|pointer| {
                    reach.union(reach.translate(vec2(side * 50.0 * zoom, 0.0))).contains(pointer)
                }) {
                    self.target = Some((socket.clone(), at));
                }
            }
            Gesture::None if response.drag_started_by(PointerButton::Primary) => {
                *self.gesture = Gesture::Wiring(Wiring::start(node, socket.clone()))
            }
            Gesture::None if response.hovered() => {
                radius *= 1.3;
                response.on_hover_ui(|ui| self.describe(ui, node, &socket, value_type));
            }
            _ => {}
        }
        let (fill, stroke) =
            if is_hollow { (theme::CARD, Stroke::new(1.5, color)) } else { (color, Stroke::new(1.0, Color32::BLACK)) };
        if value_type == Type::Object {
            let corners = [vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0), vec2(0.0, -1.0)]
                .map(|corner| at + corner * radius * 1.4);
            ui.painter().add(Shape::convex_polygon(corners.into(), fill, stroke));
        } else {
            ui.painter().circle(at, radius, fill, stroke);
        }
    }

    fn describe(&mut self, ui: &mut Ui, node: Node, socket: &Socket, value_type: Type) {
        let name = socket.name();
        ui.strong(&name);
        match &socket.port {
            Port::Nesting(index) => {
                let spare = "The spare port. Wire a node's `object` here to nest it.".into();
                ui.label(
                    node.held_at(*index)
                        .map_or(spare, |held| format!("Holds {}. Pull the wire off to unnest it.", held.label())),
                );
                return;
            }
            Port::Input(_) => node.field(&name).iter().for_each(|field| fields::help(ui, field)),
            Port::Output(_) => {
                for output in node.kind().outputs().filter(|output| output.name() == name) {
                    ui.label(output.description());
                }
                ui.weak(value_type.to_string());
            }
        }
        fields::present_value(ui, self.desk, node, &name);
    }
}
