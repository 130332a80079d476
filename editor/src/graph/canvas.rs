//! One pass over the cards and wires that are in sight.

use super::card::Socket;
use super::card_painter::CardPainter;
use super::diagram::Wire;
use super::{Gesture, Graph, wires};
use crate::action::Action;
use crate::session::PanelContext;
use crate::theme;
use egui::{Pos2, Ui, Vec2};
use nestwire_graph::Node;

/// Sockets and outlines reach this far beyond a card.
const OVERHANG: f32 = 40.0;

/// The cards that are being dragged, and how far.
#[derive(Default)]
struct Carried {
    /// In order.
    cards: Vec<usize>,
    offset: Vec2,
}

impl Carried {
    fn contains(&self, card: usize) -> bool {
        self.cards.binary_search(&card).is_ok()
    }

    fn offset_of(&self, card: usize) -> Vec2 {
        if self.contains(card) { self.offset } else { Vec2::ZERO }
    }
}

impl Graph {
    /// Comments, then wires, then the other cards. Returns the socket under a dragged wire.
    pub(super) fn show_diagram(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext,
        pointer: Option<Pos2>,
    ) -> Option<(Socket, Pos2)> {
        let carried = match (&self.gesture, ui.pointer_interact_pos()) {
            (Gesture::Moving { from, cards }, Some(at)) => {
                Carried { cards: cards.clone(), offset: self.view.to_canvas(at) - *from }
            }
            _ => Carried::default(),
        };
        self.update_hot_card(ui, pointer);
        let hot = self.hot.as_ref().and_then(|id| self.diagram.index_of(context.scene.by_id(id)?));
        let splice = self.splice(context, carried.offset);
        let (comments, others) = self.visible_cards(&carried);

        let Self { diagram, gesture, view, .. } = self;
        let mut painter = CardPainter {
            context,
            diagram,
            gesture,
            view: *view,
            pointer,
            hot,
            target: None,
            folds: None,
            expands: None,
        };
        for card in comments {
            painter.card(ui, card, carried.offset_of(card));
        }
        painter.wires(ui, &carried, splice);
        for card in others {
            painter.card(ui, card, carried.offset_of(card));
        }

        let CardPainter { target, folds, expands, .. } = painter;
        if let Some(card) = folds {
            self.fold_or_enter(context, card);
            ui.request_repaint();
        }
        if let Some(card) = expands {
            self.diagram.toggle_expanded(card);
            ui.request_repaint();
        }
        target
    }

    /// The card under the pointer is hot, and stays so while one of its widgets is in use.
    fn update_hot_card(&mut self, ui: &Ui, pointer: Option<Pos2>) {
        let is_in_use = ui.egui_is_using_pointer() || ui.text_edit_focused() || egui::Popup::is_any_open(ui.ctx());
        if is_in_use && self.hot.is_some() {
            return;
        }
        let card = match (&self.gesture, pointer) {
            (Gesture::None, Some(at)) => self.card_at(self.view.to_canvas(at)),
            _ => None,
        };
        self.hot = card.map(|card| self.diagram.cards[card].id.clone());
    }

    /// The comments, and the other cards with those that are carried last.
    fn visible_cards(&self, carried: &Carried) -> (Vec<usize>, Vec<usize>) {
        let cards = &self.diagram.cards;
        let area = self.view.visible_rect().expand(OVERHANG);
        let visible =
            (0..cards.len()).filter(|&card| area.intersects(cards[card].rect.translate(carried.offset_of(card))));
        let (comments, mut others): (Vec<_>, Vec<_>) = visible.partition(|&card| cards[card].is_comment);
        if !carried.cards.is_empty() {
            others.sort_by_key(|&card| carried.contains(card));
        }
        (comments, others)
    }

    fn fold_or_enter(&mut self, context: &mut PanelContext, card: usize) {
        let id = self.diagram.cards[card].id.clone();
        if context.scene.by_id(&id).is_some_and(Node::is_module) {
            context.act(Action::Open(Some(id)));
        } else {
            self.fold(context.scene, &[id]);
        }
    }
}

impl CardPainter<'_, '_> {
    /// `splice` is the wire that the carried modifier would go into.
    fn wires(&self, ui: &Ui, carried: &Carried, splice: Option<usize>) {
        for (index, wire) in self.diagram.wires.iter().enumerate() {
            if self.is_in_hand(wire) {
                continue;
            }
            let is_selected = |&card: &usize| self.context.selection.contains(&self.diagram.cards[card].id);
            let color = if splice == Some(index) {
                theme::SELECTED
            } else if wire.cards.iter().any(is_selected) {
                wire.color
            } else {
                wire.color.lerp_to_gamma(theme::CANVAS, 0.35)
            };
            let ends = [0, 1].map(|end| wire.ends[end] + carried.offset_of(wire.cards[end]));
            wires::paint(ui.painter(), self.view, ends, color, wire.nests());
        }
        let area = self.view.visible_rect().expand(OVERHANG);
        for stub in &self.diagram.stubs {
            let offset = carried.offset_of(stub.card);
            if area.contains(stub.end + offset) {
                wires::paint_stub(ui.painter(), self.view, stub, offset);
            }
        }
    }

    /// Whether it has been pulled off its input, and so is drawn to the pointer instead.
    fn is_in_hand(&self, wire: &Wire) -> bool {
        let Gesture::Wiring(drag) = &*self.gesture else { return false };
        let Some(input) = &drag.pulled_off else { return false };
        let [from, to] = wire.cards.map(|card| &self.diagram.cards[card].id);
        drag.anchor.node == *from && input.node == *to && wire.into.as_ref() == Some(&input.port)
    }
}
