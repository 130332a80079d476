//! The graph panel.

mod board;
mod card;
mod cards;
mod comments;
mod edits;
mod gestures;
mod layout;
mod sockets;
mod view;
mod welcome;
mod wires;
mod wiring;

pub use edits::{Spot, make_room};

use crate::session::{Command, Desk, Session};
use crate::widgets::labelled;
use crate::{Id, theme};
use board::Board;
use cards::Pass;
use egui::{Pos2, Rect, Sense, Ui, Vec2};
use nestwire_graph::{Node, Scene};
use view::View;
use wiring::Wiring;

#[derive(Default)]
enum Gesture {
    #[default]
    None,
    /// The cards are in order.
    Moving {
        from: Pos2,
        cards: Vec<usize>,
    },
    Boxing {
        from: Pos2,
        kept: Vec<Id>,
    },
    Wiring(Wiring),
}

pub struct Graph {
    /// Where on the screen the add menu should open, and for which spot.
    pub wants_search: Option<(Pos2, Spot)>,
    /// The example that an empty document offers.
    pub example: Option<(&'static str, &'static str)>,
    /// The root, or the open module.
    top: Id,
    board: Board,
    view: View,
    gesture: Gesture,
    /// Until the user takes over, the view keeps every card in sight, or `focus` if they would be too small to read.
    follows: bool,
    focus: Option<Id>,
    wants_frame: Vec<Id>,
    seen_selection: u64,
    hot: Option<Id>,
    choice: Option<(Pos2, Vec<(String, Command)>)>,
}

impl Default for Graph {
    fn default() -> Self {
        let (wants_search, example, board, view, gesture, wants_frame, hot, choice) = Default::default();
        Self {
            wants_search,
            example,
            top: nestwire_graph::ROOT.into(),
            board,
            view,
            gesture,
            follows: true,
            focus: None,
            wants_frame,
            seen_selection: 0,
            hot,
            choice,
        }
    }
}

impl Graph {
    /// Finds out which sockets would take the wire in hand.
    pub fn judge(&mut self, session: &mut Session) {
        if let Gesture::Wiring(wiring) = &mut self.gesture {
            wiring.judge(session);
        }
    }

    /// Brings those nodes into sight, or all if there are none.
    pub fn frame(&mut self, scene: &Scene, nodes: &[Id]) {
        self.board.unfold_to(nodes.iter().filter_map(|id| scene.by_id(id)));
        (self.follows, self.focus, self.wants_frame) = (nodes.is_empty(), None, nodes.into());
    }

    /// Folds them all, or unfolds them all if the last is folded.
    pub fn fold(&mut self, scene: &Scene, nodes: &[Id]) {
        let holders =
            Vec::from_iter(nodes.iter().filter_map(|id| scene.by_id(id)).filter(|node| node.held().len() > 0));
        let unfolds = holders.last().is_some_and(|last| self.board.is_folded(*last));
        holders.into_iter().for_each(|holder| self.board.set_folded(holder, !unfolds));
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let canvas = labelled(ui.interact(ui.max_rect(), ui.id().with("canvas"), Sense::CLICK | Sense::DRAG), || {
            "Canvas".into()
        });
        self.view.screen = canvas.rect;
        if std::mem::replace(&mut self.top, desk.top().shared_id()) != self.top {
            (self.follows, self.focus) = (true, None);
        }
        let newly_active =
            desk.selection.active(desk.scene).filter(|_| self.seen_selection != desk.selection.revision());
        if let Some(node) = newly_active.filter(|_| self.follows) {
            self.board.unfold_to([node]);
            self.focus = Some(node.shared_id());
        }
        if self.board.refresh(desk.scene, desk.top()) && !matches!(self.gesture, Gesture::Boxing { .. }) {
            self.gesture = Gesture::None;
        }
        let pointer = ui.pointer_interact_pos().filter(|_| ui.rect_contains_pointer(canvas.rect));
        self.keep_in_sight(desk, newly_active);
        self.navigate(ui, &canvas, pointer);
        self.press(ui, desk, &canvas);

        ui.painter().rect_filled(canvas.rect, 0, theme::CANVAS);
        self.view.paint_dots(ui.painter());
        if self.board.cards.is_empty() && desk.space.module().is_none() {
            welcome::show(ui, desk, self.example);
        }
        let target = self.show_board(ui, desk, pointer);
        self.show_choice(ui, desk);
        self.proceed(ui, desk, target);
        self.seen_selection = desk.selection.revision();
    }

    fn keep_in_sight(&mut self, desk: &Desk, newly_active: Option<Node>) {
        // Of a holder with very many ports, the top is what matters.
        let head = |rect: Rect| rect.with_max_y(rect.bottom().min(rect.top() + 600.0));
        let rect_of = |id: &str| Some(head(self.board.cards[self.board.standing_for(desk.scene.by_id(id)?)?].rect));
        if let Some(rect) =
            std::mem::take(&mut self.wants_frame).iter().filter_map(|id| rect_of(id)).reduce(Rect::union)
        {
            self.view.frame(rect);
        } else if let Some(all) = self.follows.then(|| self.board.bounds()).flatten() {
            self.view.frame(all);
            if let Some(rect) = self.focus.as_deref().and_then(rect_of).filter(|_| self.view.zoom < cards::DETAIL) {
                (self.view.centre, self.view.zoom) = (rect.center(), 0.75);
            }
        } else if let Some(rect) = newly_active.and_then(|node| rect_of(node.id())) {
            self.view.reveal(rect);
        }
    }

    /// Comments, then wires, then the other cards. Returns the socket under a dragged wire.
    fn show_board(&mut self, ui: &mut Ui, desk: &mut Desk, pointer: Option<Pos2>) -> Option<(card::Socket, Pos2)> {
        let (moving, offset) = match (&self.gesture, ui.pointer_interact_pos()) {
            (Gesture::Moving { from, cards }, Some(at)) => (cards.clone(), self.view.to_canvas(at) - *from),
            _ => Default::default(),
        };
        let offset_of = |card: usize| if moving.binary_search(&card).is_ok() { offset } else { Vec2::ZERO };
        // A card stays hot while one of its widgets is in use.
        if !(ui.egui_is_using_pointer() || ui.text_edit_focused() || egui::Popup::is_any_open(ui.ctx()))
            || self.hot.is_none()
        {
            let card = pointer
                .filter(|_| matches!(self.gesture, Gesture::None))
                .and_then(|at| self.card_at(self.view.to_canvas(at)));
            self.hot = card.map(|card| self.board.cards[card].id.clone());
        }
        let hot = self.hot.as_ref().and_then(|id| self.board.index_of(desk.scene.by_id(id)?));
        let (sight, splice) = (self.view.sight().expand(40.0), self.splice(desk, offset));
        let in_sight = (0..self.board.cards.len())
            .filter(|&card| sight.intersects(self.board.cards[card].rect.translate(offset_of(card))));
        let (comments, mut others): (Vec<_>, Vec<_>) = in_sight.partition(|&card| self.board.cards[card].is_comment);
        if !moving.is_empty() {
            others.sort_by_key(|card| moving.binary_search(card).is_ok());
        }
        let in_hand = if let Gesture::Wiring(wiring) = &self.gesture {
            wiring.pulled_off.clone().map(|from| (from, wiring.anchor.node.clone()))
        } else {
            None
        };

        let Self { board, gesture, view, .. } = self;
        let mut pass =
            Pass { desk, board, gesture, view: *view, pointer, hot, target: None, folds: None, expands: None };
        comments.into_iter().for_each(|card| pass.card(ui, card, offset_of(card)));
        for (index, wire) in board.wires.iter().enumerate() {
            let [from, to] = wire.cards.map(|card| &board.cards[card].id);
            if in_hand.as_ref().is_none_or(|(input, source)| {
                (&input.node, Some(&input.port), source) != (to, wire.into.as_ref(), from)
            }) {
                let is_lit = pass.desk.selection.contains(from) || pass.desk.selection.contains(to);
                let color = if splice == Some(index) {
                    theme::SELECTED
                } else {
                    wire.color.lerp_to_gamma(theme::CANVAS, if is_lit { 0.0 } else { 0.35 })
                };
                wires::paint(
                    ui.painter(),
                    *view,
                    [0, 1].map(|end| wire.ends[end] + offset_of(wire.cards[end])),
                    color,
                    wire.nests(),
                );
            }
        }
        for inlet in board.inlets.iter().filter(|inlet| sight.contains(inlet.end + offset_of(inlet.card))) {
            wires::paint_inlet(ui.painter(), *view, inlet, offset_of(inlet.card));
        }
        others.into_iter().for_each(|card| pass.card(ui, card, offset_of(card)));

        let Pass { target, folds, expands, .. } = pass;
        if let Some(id) = folds.map(|card| self.board.cards[card].id.clone()) {
            match desk.scene.by_id(&id).is_some_and(Node::is_module) {
                true => desk.act(crate::app::Action::Open(Some(id))),
                false => self.fold(desk.scene, &[id]),
            }
        }
        if let Some(id) = expands.map(|card| self.board.cards[card].id.clone()) {
            self.board.toggle_expanded(&id);
        }
        if folds.is_some() || expands.is_some() {
            ui.request_repaint();
        }
        target
    }
}
