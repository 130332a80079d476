//! One pass over the cards and wires that are in sight.

use super::card::{Form, INSET, Socket, tag_indent};
use super::card_painter::{CardPainter, DETAIL};
use super::links::{Stub, Wire};
use super::{Gesture, Graph, wires};
use crate::action::Action;
use crate::session::PanelContext;
use crate::theme;
use egui::{Align2, Color32, Pos2, Rect, Ui, Vec2, vec2};
use nestwire_graph::Node;

/// Sockets and outlines reach this far beyond a card.
const OVERHANG: f32 = 40.0;
/// The length of what is drawn of a stub.
const TAIL: f32 = 15.0;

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
    /// Comments, wires, the other cards, and the wires that cannot avoid those. Returns the socket under a dragged wire.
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
        self.update_drawer(context, pointer);
        self.lighting.refresh(&self.diagram, context.selection);
        let hot = self.hot.as_ref().and_then(|id| self.diagram.index_of(context.scene.by_id(id)?));
        let splice = self.splice(context, carried.offset).and_then(|wire| wire.sockets.clone());
        let (comments, others) = self.visible_cards(&carried);

        let Self { diagram, gesture, view, lighting, drawer, .. } = self;
        let mut painter = CardPainter {
            context,
            diagram,
            gesture,
            lighting,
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
        let area = view.visible_rect().expand(OVERHANG);
        let is_stretched = |wire: &Wire| wire.cards.iter().any(|&card| carried.contains(card));
        let shown = diagram.wires.iter().filter(|wire| wire.bounds.intersects(area) || is_stretched(wire));
        let (over, mut under): (Vec<_>, Vec<_>) = shown.partition(|wire| wire.is_over || is_stretched(wire));
        under.sort_by_key(|wire| lighting.of_wire(wire));
        for wire in under {
            painter.wire(ui, wire, &carried, splice.as_ref());
        }
        for card in others {
            painter.card(ui, card, carried.offset_of(card));
        }
        for wire in over {
            painter.wire(ui, wire, &carried, splice.as_ref());
        }
        for stub in
            diagram.stubs.iter().filter(|stub| stub.wire.ends(&diagram.cards).iter().any(|&end| area.contains(end)))
        {
            painter.stub(ui, stub, &carried);
        }
        if let Some(drawer) = drawer {
            painter.drawer(ui, drawer);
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
        let (comments, mut others): (Vec<_>, Vec<_>) = visible.partition(|&card| cards[card].form == Form::Comment);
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
    /// `splice` has the ends of the wire that the carried modifier would go into.
    fn wire(&self, ui: &Ui, wire: &Wire, carried: &Carried, splice: Option<&[Socket; 2]>) {
        if self.is_in_hand(wire) {
            return;
        }
        let color =
            if splice.is_some() && splice == wire.sockets.as_ref() { theme::SELECTED } else { self.color_of(wire) };
        let offsets = wire.cards.map(|card| carried.offset_of(card));
        let route = if offsets[0] == offsets[1] {
            Vec::from_iter(wire.route.iter().map(|&point| point + offsets[0]))
        } else {
            wire.ends(&self.diagram.cards).into_iter().zip(offsets).map(|(end, offset)| end + offset).collect()
        };
        wires::paint(ui.painter(), self.view, &route, wire.carries, color);
    }

    fn color_of(&self, wire: &Wire) -> Color32 {
        match self.lighting.of_wire(wire) {
            Some(true) => wire.carries.color().lerp_to_gamma(Color32::WHITE, 0.25),
            Some(false) => wire.carries.color().lerp_to_gamma(theme::CANVAS, 0.7),
            None => wire.carries.color(),
        }
    }

    /// Tails with the name of its source. The whole wire shows while one of its cards is selected.
    fn stub(&self, ui: &Ui, Stub { wire, has_source_card }: &Stub, carried: &Carried) {
        if self.is_in_hand(wire) {
            return;
        }
        let cards = &self.diagram.cards;
        let ends = wire.ends(cards);
        let [start, end] = [0, 1].map(|end| ends[end] + carried.offset_of(wire.cards[end]));
        let color = self.color_of(wire);
        if *has_source_card && wire.cards.iter().any(|&card| self.context.selection.contains(&cards[card].id)) {
            return wires::paint(ui.painter(), self.view, &[start, end], wire.carries, color);
        }
        if *has_source_card {
            self.tail(ui, start, 1.0, color);
        }
        self.tail(ui, end, -1.0, color);
        let (Some(source), Some([_, input]), DETAIL..) = (&wire.tag, &wire.sockets, self.view.zoom) else { return };
        let left = INSET + tag_indent(&input.name(), source);
        let place = Rect::from_min_max(end + vec2(left, -8.0), end + vec2(cards[wire.cards[1]].rect.width(), 8.0));
        let plate = ui.painter().add(egui::Shape::Noop);
        if let Some(written) = self.text(ui, self.view.place(place), Align2::LEFT_CENTER, source, color) {
            let tag = written.expand2(vec2(3.0 * self.view.zoom, 0.0));
            let edge = (1.0, color.gamma_multiply(0.6));
            ui.painter().set(plate, egui::epaint::RectShape::new(tag, 3, theme::DEEP, edge, egui::StrokeKind::Middle));
        }
    }

    /// A short piece of wire on one `side` of a socket, with an arrowhead.
    fn tail(&self, ui: &Ui, socket: Pos2, side: f32, color: Color32) {
        let at = |x: f32, y: f32| self.view.to_screen(socket + vec2(x, y));
        let stroke = (1.8 * self.view.zoom, color);
        let tip = side * TAIL;
        ui.painter().line_segment([at(side * 4.0, 0.0), at(tip, 0.0)], stroke);
        ui.painter().line(vec![at(tip - 4.0, -4.0), at(tip, 0.0), at(tip - 4.0, 4.0)], stroke);
    }

    /// Whether it has been pulled off its input, and so is drawn to the pointer instead.
    fn is_in_hand(&self, wire: &Wire) -> bool {
        let (Gesture::Wiring(drag), Some([from, to])) = (&*self.gesture, &wire.sockets) else { return false };
        drag.anchor == *from && drag.pulled_off.as_ref() == Some(to)
    }
}
