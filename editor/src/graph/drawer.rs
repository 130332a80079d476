//! While a wire is held over a card, a drawer under that card has the hidden ports which could take it.

use super::card::{INSET, Port, ROW, Socket};
use super::card_painter::{CardPainter, SOCKETS};
use super::{Gesture, Graph};
use crate::session::PanelContext;
use crate::theme;
use egui::{Align2, Pos2, Rect, StrokeKind, Ui, Vec2, vec2};

const LEAST_WIDTH: f32 = 150.0;

pub struct Drawer {
    /// Of the card and the drawer together, on the canvas.
    area: Rect,
    /// Of the drawer alone.
    rect: Rect,
    sockets: Vec<Socket>,
}

impl Graph {
    pub(super) fn update_drawer(&mut self, context: &PanelContext, pointer: Option<Pos2>) {
        let (Gesture::Wiring(drag), Some(pointer)) = (&self.gesture, pointer) else {
            self.drawer = None;
            return;
        };
        let at = self.view.to_canvas(pointer);
        if self.drawer.as_ref().is_some_and(|drawer| drawer.area.expand(ROW).contains(at)) {
            return;
        }
        let card = self.card_at(at).map(|card| &self.diagram.cards[card]);
        let card = card.filter(|card| card.id != drag.anchor.node && self.view.zoom >= SOCKETS);
        self.drawer = card.and_then(|card| {
            let node = context.scene.by_key(card.key)?;
            let mut sockets = drag.candidates(context.scene, node);
            sockets.retain(|socket| card.point(node, &socket.port).is_none());
            let size = vec2(card.rect.width().max(LEAST_WIDTH), sockets.len() as f32 * ROW);
            let rect = Rect::from_min_size(card.rect.left_bottom(), size);
            (!sockets.is_empty()).then_some(Drawer { area: rect.union(card.rect), rect, sockets })
        });
    }
}

impl CardPainter<'_, '_> {
    pub(super) fn drawer(&mut self, ui: &mut Ui, drawer: &Drawer) {
        let rect = self.view.place(drawer.rect);
        ui.painter().rect(rect.expand2(vec2(0.0, 2.0)), 4, theme::DEEP, (1.0, theme::WEAK), StrokeKind::Inside);
        let is_over = self.pointer.is_some_and(|pointer| rect.contains(pointer));
        if is_over {
            self.target = None;
        }
        for (index, socket) in drawer.sockets.iter().enumerate() {
            let Some(node) = self.context.scene.by_id(&socket.node) else { continue };
            let top = drawer.rect.min + Vec2::Y * index as f32 * ROW;
            let row = self.view.place(Rect::from_min_size(top, vec2(drawer.rect.width(), ROW)));
            let (align, at) = match socket.port {
                Port::Output(_) => (Align2::RIGHT_CENTER, row.right_center()),
                _ => (Align2::LEFT_CENTER, row.left_center()),
            };
            if self.pointer.is_some_and(|pointer| row.contains(pointer)) {
                ui.painter().rect_filled(row, 3, theme::ACCENT);
                self.target = Some((socket.clone(), at));
            }
            self.text(ui, row.shrink2(vec2(INSET * self.view.zoom, 0.0)), align, &socket.name(), theme::TEXT);
            self.socket(ui, node, socket.port.clone(), at);
        }
    }
}
