//! What the pointer does on the canvas.

use super::card::{Port, Socket};
use super::{Gesture, Graph, Spot, wires};
use crate::app::{Action, node_menu};
use crate::session::Desk;
use crate::theme;
use crate::widgets::remark;
use egui::{Key, PointerButton, Popup, Pos2, Rect, Response, SetOpenCommand, StrokeKind, Ui};
use nestwire_graph::Type;

impl Graph {
    /// The topmost card at a point of the canvas. A comment is held by its title only.
    pub(super) fn card_at(&self, point: Pos2) -> Option<usize> {
        let cards = &self.board.cards;
        let plain = cards.iter().rposition(|card| !card.is_comment && card.rect.contains(point));
        plain.or_else(|| {
            cards.iter().rposition(|card| card.is_comment && card.title().expand(4.0 / self.view.zoom).contains(point))
        })
    }

    pub(super) fn navigate(&mut self, ui: &Ui, canvas: &Response, pointer: Option<Pos2>) {
        let before = (self.view.centre, self.view.zoom);
        let (delta, wheel, pinch, is_alt) = ui.input(|input| {
            (input.pointer.delta(), input.smooth_scroll_delta(), input.zoom_delta(), input.modifiers.alt)
        });
        let is_held = |button| {
            ui.input(|input| {
                input.pointer.button_down(button)
                    && input.pointer.press_origin().is_some_and(|at| canvas.rect.contains(at))
            })
        };
        let is_over = pointer.is_some() || canvas.dragged();
        if is_over && is_held(PointerButton::Middle)
            || canvas.dragged_by(PointerButton::Secondary)
            || canvas.dragged() && is_alt
        {
            self.view.pan(delta);
        }
        if let Some(pointer) = pointer {
            self.view.zoom_about(pointer, pinch * (wheel.y / 250.0).exp());
            self.view.pan(egui::vec2(wheel.x, 0.0));
        }
        // Carrying something past an edge scrolls.
        if let Some(at) = ui.pointer_latest_pos().filter(|_| !matches!(self.gesture, Gesture::None)) {
            let beyond = (at - canvas.rect.clamp(at)).clamp([-60.0; 2].into(), [60.0; 2].into());
            self.view.pan(-beyond * ui.input(|input| input.stable_dt.min(0.1)) * 12.0);
            if beyond != egui::Vec2::ZERO {
                ui.request_repaint();
            }
        }
        self.follows &= before.1 == self.view.zoom && before.0.distance(self.view.centre) * before.1 < 0.1;
    }

    /// Clicks on cards and on the empty canvas, and the start of a drag there.
    pub(super) fn press(&mut self, ui: &Ui, desk: &mut Desk, canvas: &Response) {
        let (modifiers, origin) = ui.input(|input| (input.modifiers, input.pointer.press_origin()));
        let (extends, mut opens_menu) = (modifiers.shift || modifiers.command, false);
        if let Some(at) = canvas.interact_pointer_pos() {
            let from = self.view.to_canvas(origin.unwrap_or(at));
            let card = self.card_at(from);
            let id = card.map(|card| self.board.cards[card].id.clone());
            let is_dragged = canvas.drag_started_by(PointerButton::Primary) && !modifiers.alt;
            if canvas.clicked()
                || (is_dragged || canvas.secondary_clicked())
                    && id.as_ref().is_some_and(|id| !desk.selection.contains(id))
            {
                desk.selection.click(id, extends);
            }
            if canvas.double_clicked() && card.is_some() {
                desk.act(Action::Enter);
            }
            opens_menu = card.is_some() && canvas.secondary_clicked();
            match card {
                Some(_) if is_dragged => self.gesture = Gesture::Moving { from, cards: self.carried(desk) },
                None if is_dragged => {
                    self.gesture =
                        Gesture::Boxing { from, kept: if extends { desk.selection.ids().to_vec() } else { Vec::new() } }
                }
                None if canvas.secondary_clicked() => self.wants_search = Some((at, self.spot(at))),
                _ => {}
            }
        }
        let command = (opens_menu || canvas.clicked()).then_some(SetOpenCommand::Bool(opens_menu));
        Popup::context_menu(canvas).open_memory(command).show(|ui| node_menu(ui, desk));
    }

    /// The selected cards, and those within a selected comment.
    fn carried(&self, desk: &Desk) -> Vec<usize> {
        let cards = &self.board.cards;
        let frames = Vec::from_iter(
            cards.iter().filter(|card| card.is_comment && desk.selection.contains(&card.id)).map(|card| card.rect),
        );
        let is_framed = |rect| frames.iter().any(|frame: &Rect| frame.contains_rect(rect));
        (0..cards.len())
            .filter(|&index| desk.selection.contains(&cards[index].id) || is_framed(cards[index].rect))
            .collect()
    }

    /// The nesting wire that a lone, empty modifier is being dragged over.
    pub(super) fn splice(&self, desk: &Desk, offset: egui::Vec2) -> Option<usize> {
        let Gesture::Moving { cards, .. } = &self.gesture else { return None };
        let [index] = cards[..] else { return None };
        let card = &self.board.cards[index];
        desk.scene.by_key(card.key).filter(|node| node.kind().is_modifier() && node.held().len() == 0)?;
        self.board.nesting_wire_through(card.rect.translate(offset), Some(index))
    }

    /// Shows the gesture, and ends it when the button is let go. `target` is the socket under the pointer.
    pub(super) fn proceed(&mut self, ui: &Ui, desk: &mut Desk, target: Option<(Socket, Pos2)>) {
        let (is_held, is_cancelled) = ui.input(|input| (input.pointer.primary_down(), input.key_pressed(Key::Escape)));
        let Some(pointer) = ui.pointer_interact_pos().filter(|_| !is_cancelled) else {
            self.gesture = Gesture::None;
            return;
        };
        let at = self.view.to_canvas(pointer);
        match &self.gesture {
            Gesture::None => {}
            Gesture::Boxing { from, kept } => {
                let area = Rect::from_two_pos(*from, at);
                let within = self
                    .board
                    .cards
                    .iter()
                    .filter(|card| area.intersects(if card.is_comment { card.title() } else { card.rect }));
                desk.selection.set(kept.iter().cloned().chain(within.map(|card| card.id.clone())));
                ui.painter().rect(
                    self.view.place(area),
                    0,
                    theme::ACCENT.gamma_multiply(0.2),
                    (1.0, theme::WEAK),
                    StrokeKind::Inside,
                );
            }
            Gesture::Moving { from, cards } if !is_held => {
                let (cards, by) = (cards.clone(), at - *from);
                let onto = self.splice(desk, by);
                desk.issue(self.moved(desk.scene, &cards, by, onto));
            }
            Gesture::Moving { .. } => {}
            Gesture::Wiring(_) if is_held => self.show_loose_wire(ui, desk, pointer, target),
            Gesture::Wiring(_) => self.drop_wire(desk, pointer, target.map(|(socket, _)| socket)),
        }
        if !is_held {
            self.gesture = Gesture::None;
        }
    }

    fn show_loose_wire(&mut self, ui: &Ui, desk: &Desk, pointer: Pos2, target: Option<(Socket, Pos2)>) {
        let Gesture::Wiring(wiring) = &mut self.gesture else { return };
        let (Some(anchor), Some(node)) =
            (self.board.point(desk.scene, &wiring.anchor), desk.scene.by_id(&wiring.anchor.node))
        else {
            return;
        };
        let (value_type, mut loose) = (wiring.anchor.value_type(node), pointer);
        let mut color = theme::of_type(value_type);
        match target.as_ref().and_then(|(socket, at)| Some((wiring.verdict(socket)?, *at))) {
            Some((Ok(()), at)) => loose = at,
            Some((Err(refusal), _)) => {
                remark(ui, pointer, refusal, theme::ERROR);
                color = theme::ERROR;
            }
            None => {}
        }
        let ends = if wiring.seeks_input() {
            [anchor, self.view.to_canvas(loose)]
        } else {
            [self.view.to_canvas(loose), anchor]
        };
        wires::paint(ui.painter(), self.view, ends, color, value_type == Type::Object);
        if !wiring.is_judged() {
            ui.request_repaint();
        }
    }

    fn drop_wire(&mut self, desk: &mut Desk, pointer: Pos2, target: Option<Socket>) {
        let Gesture::Wiring(wiring) = std::mem::take(&mut self.gesture) else { return };
        let (scene, at) = (desk.scene, self.view.to_canvas(pointer));
        let card = self
            .card_at(at)
            .map(|card| &self.board.cards[card])
            .filter(|card| !card.is_comment && self.view.screen.contains(pointer));
        let command = match (target, card.and_then(|card| scene.by_key(card.key))) {
            (Some(socket), _) if wiring.pulled_off.as_ref() == Some(&socket) => None,
            (Some(socket), _) => Some(wiring.dropped_on(scene, &socket)),
            _ if wiring.pulled_off.is_some() => wiring.let_go(scene),
            (None, Some(node)) if *node.id() == *wiring.anchor.node => None,
            (None, Some(node)) => match &wiring.candidates(scene, node)[..] {
                [] => None,
                [only] | [only @ Socket { port: Port::Nesting(_), .. }, ..] => Some(wiring.dropped_on(scene, only)),
                several => {
                    self.choice = Some((
                        pointer,
                        several.iter().map(|socket| (socket.name(), wiring.dropped_on(scene, socket))).collect(),
                    ));
                    None
                }
            },
            (None, None) => {
                let value_type =
                    scene.by_id(&wiring.anchor.node).map_or(Type::Any, |node| wiring.anchor.value_type(node));
                let is_drag = self
                    .board
                    .point(scene, &wiring.anchor)
                    .is_some_and(|anchor| self.view.to_screen(anchor).distance(pointer) > 20.0);
                self.wants_search = (is_drag && self.view.screen.contains(pointer))
                    .then(|| (pointer, Spot::at_end_of(at, wiring.anchor, value_type)));
                None
            }
        };
        if let Some(command) = command {
            desk.issue(self.pinned(command));
        }
    }

    /// Asks which port a wire that was dropped on a card's body is for.
    pub(super) fn show_choice(&mut self, ui: &Ui, desk: &mut Desk) {
        let Some((at, mut options)) = self.choice.take() else { return };
        let mut is_open = true;
        let popup = Popup::new(ui.id().with("choice"), ui.ctx().clone(), at, ui.layer_id())
            .open_bool(&mut is_open)
            .style(egui::containers::menu::menu_style);
        let shown = popup.layout(egui::Layout::top_down_justified(egui::Align::Min)).show(|ui| {
            options.iter().enumerate().filter(|(_, (name, _))| ui.button(name).clicked()).last().map(|(index, _)| index)
        });
        match shown.and_then(|shown| shown.inner) {
            Some(index) => desk.issue(self.pinned(options.swap_remove(index).1)),
            None => self.choice = is_open.then_some((at, options)),
        }
    }
}
