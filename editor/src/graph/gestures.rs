//! What the pointer does on the canvas.

use super::card::{Form, Port, Socket};
use super::links::{Carries, Wire};
use super::strokes::Stroke;
use super::wire_drag::WireDrag;
use super::{Gesture, Graph, InsertionPoint, PortChoice, wires};
use crate::action::Action;
use crate::menus::node_menu;
use crate::session::{Command, PanelContext};
use crate::theme;
use crate::widgets::{drag_tooltip, is_escape_pressed};
use egui::{PointerButton, Popup, Pos2, Rect, Response, SetOpenCommand, StrokeKind, Ui};
use nestwire_graph::{Node, Scene, Type};

/// Scrolling is fastest with the pointer this many points past an edge.
const MAX_OVERSHOOT: f32 = 60.0;
/// Points a second, for each point that the pointer is past an edge.
const SCROLL_SPEED: f32 = 12.0;
/// A wire that is dropped within this many points of its socket was only a slip.
const MIN_WIRE_DRAG: f32 = 20.0;

impl Graph {
    /// The topmost card at a point of the canvas. A comment is held by its title only.
    pub(super) fn card_at(&self, point: Pos2) -> Option<usize> {
        let cards = &self.diagram.cards;
        let margin = |form| if form == Form::Dot { 4.0 / self.view.zoom } else { 0.0 };
        let plain = cards
            .iter()
            .rposition(|card| card.form != Form::Comment && card.rect.expand(margin(card.form)).contains(point));
        plain.or_else(|| {
            cards.iter().rposition(|card| {
                card.form == Form::Comment && card.title().expand(4.0 / self.view.zoom).contains(point)
            })
        })
    }

    pub(super) fn navigate(&mut self, ui: &Ui, canvas: &Response, pointer: Option<Pos2>) {
        let before = self.view;
        let is_stroking = starts_stroke(ui, canvas) || matches!(self.gesture, Gesture::Stroking(_));
        if is_panning(ui, canvas, pointer) && !is_stroking {
            self.view.pan(ui.input(|input| input.pointer.delta()));
        }
        if let Some(pointer) = pointer {
            let wheel = ui.input(|input| input.smooth_scroll_delta());
            let pinch = ui.input(|input| input.zoom_delta());
            self.view.zoom_about(pointer, pinch * (wheel.y / 250.0).exp());
            self.view.pan(egui::vec2(wheel.x, 0.0));
        }
        if !matches!(self.gesture, Gesture::None) {
            self.scroll_past_edge(ui, canvas.rect);
        }
        let has_moved = before.zoom != self.view.zoom || before.centre.distance(self.view.centre) * before.zoom >= 0.1;
        if has_moved {
            self.follows = false;
        }
    }

    fn scroll_past_edge(&mut self, ui: &Ui, canvas: Rect) {
        let Some(at) = ui.pointer_latest_pos() else { return };
        let limit = egui::Vec2::splat(MAX_OVERSHOOT);
        let overshoot = (at - canvas.clamp(at)).clamp(-limit, limit);
        if overshoot != egui::Vec2::ZERO {
            self.view.pan(-overshoot * ui.input(|input| input.stable_dt.min(0.1)) * SCROLL_SPEED);
            ui.request_repaint();
        }
    }

    /// Clicks on cards and on the empty canvas, and the start of a drag there.
    pub(super) fn press(&mut self, ui: &Ui, context: &mut PanelContext, canvas: &Response) {
        let mut is_on_card = false;
        if let Some(at) = canvas.interact_pointer_pos() {
            let from = self.view.to_canvas(ui.input(|input| input.pointer.press_origin()).unwrap_or(at));
            match self.card_at(from) {
                _ if starts_stroke(ui, canvas) => {
                    let cuts = ui.input(|input| input.modifiers.command);
                    self.gesture = Gesture::Stroking(Stroke { cuts, points: vec![from] });
                }
                Some(card) => {
                    is_on_card = true;
                    self.press_card(ui, context, canvas, card, from);
                }
                None => self.press_background(ui, context, canvas, at, from),
            }
        }
        let command = if is_on_card && canvas.secondary_clicked() {
            Some(SetOpenCommand::Bool(true))
        } else if canvas.clicked() {
            Some(SetOpenCommand::Bool(false))
        } else {
            None
        };
        Popup::context_menu(canvas).open_memory(command).show(|ui| node_menu(ui, context));
    }

    fn press_card(&mut self, ui: &Ui, context: &mut PanelContext, canvas: &Response, card: usize, from: Pos2) {
        let id = &self.diagram.cards[card].id;
        let starts_drag = starts_drag(ui, canvas);
        let acts_on_unselected = (starts_drag || canvas.secondary_clicked()) && !context.selection.contains(id);
        if canvas.clicked() || acts_on_unselected {
            context.selection.click(Some(id.clone()), extends_selection(ui));
        }
        if canvas.double_clicked() {
            context.act(Action::Enter);
        }
        if starts_drag {
            self.gesture = Gesture::Moving { from, cards: self.carried(context) };
        }
    }

    /// `at` is on the screen, and `from` on the canvas.
    fn press_background(&mut self, ui: &Ui, context: &mut PanelContext, canvas: &Response, at: Pos2, from: Pos2) {
        if canvas.clicked() {
            context.selection.click(None, extends_selection(ui));
        }
        if canvas.double_clicked()
            && let Some(command) = self.reroute_at(from)
        {
            context.issue(command);
        }
        if starts_drag(ui, canvas) {
            let kept = if extends_selection(ui) { context.selection.ids().to_vec() } else { Vec::new() };
            self.gesture = Gesture::BoxSelecting { from, kept };
        } else if canvas.secondary_clicked() {
            self.wants_search = Some((at, self.insertion_point(at)));
        }
    }

    /// The selected cards, and those within a selected comment.
    fn carried(&self, context: &PanelContext) -> Vec<usize> {
        let cards = &self.diagram.cards;
        let frames = Vec::from_iter(
            cards
                .iter()
                .filter(|card| card.form == Form::Comment && context.selection.contains(&card.id))
                .map(|card| card.rect),
        );
        let is_framed = |rect| frames.iter().any(|frame: &Rect| frame.contains_rect(rect));
        (0..cards.len())
            .filter(|&index| context.selection.contains(&cards[index].id) || is_framed(cards[index].rect))
            .collect()
    }

    /// The nesting wire that a lone, empty modifier is being dragged over.
    pub(super) fn splice(&self, context: &PanelContext, offset: egui::Vec2) -> Option<&Wire> {
        let Gesture::Moving { cards, .. } = &self.gesture else { return None };
        let [index] = cards[..] else { return None };
        let card = &self.diagram.cards[index];
        let node = context.scene.by_key(card.key)?;
        if !node.kind().is_modifier() || node.held().len() > 0 {
            return None;
        }
        let is_wanted = |wire: &Wire| wire.carries == Carries::Nesting && !wire.cards.contains(&index);
        self.diagram.wire_through(card.rect.translate(offset), is_wanted)
    }

    /// Shows the gesture, and ends it when the button is let go. `target` is the socket under the pointer.
    pub(super) fn continue_gesture(&mut self, ui: &Ui, context: &mut PanelContext, target: Option<(Socket, Pos2)>) {
        let button = if matches!(self.gesture, Gesture::Stroking(_)) {
            PointerButton::Secondary
        } else {
            PointerButton::Primary
        };
        let is_held = ui.input(|input| input.pointer.button_down(button));
        let pointer = match ui.pointer_interact_pos() {
            Some(pointer) if !is_escape_pressed(ui) => pointer,
            _ => {
                self.gesture = Gesture::None;
                return;
            }
        };
        let at = self.view.to_canvas(pointer);
        match &self.gesture {
            Gesture::None => {}
            Gesture::BoxSelecting { from, kept } => self.select_box(ui, context, Rect::from_two_pos(*from, at), kept),
            Gesture::Moving { from, cards } if !is_held => {
                let cards = cards.clone();
                let by = at - *from;
                let onto = self.splice(context, by).and_then(Wire::source);
                context.issue(self.moved(context.scene, &cards, by, onto));
            }
            Gesture::Moving { .. } => {}
            Gesture::Stroking(_) => self.continue_stroke(ui, context, at, is_held),
            Gesture::Wiring(_) if is_held => self.show_loose_wire(ui, context, pointer, target),
            Gesture::Wiring(_) => self.drop_wire(context, pointer, target.map(|(socket, _)| socket)),
        }
        if !is_held {
            self.gesture = Gesture::None;
        }
    }

    fn select_box(&self, ui: &Ui, context: &mut PanelContext, area: Rect, kept: &[crate::Id]) {
        let cards = self.diagram.cards.iter();
        let touched =
            cards.filter(|card| area.intersects(if card.form == Form::Comment { card.title() } else { card.rect }));
        context.selection.set(kept.iter().cloned().chain(touched.map(|card| card.id.clone())));
        let fill = theme::ACCENT.gamma_multiply(0.2);
        ui.painter().rect(self.view.place(area), 0, fill, (1.0, theme::WEAK), StrokeKind::Inside);
    }

    fn show_loose_wire(&mut self, ui: &Ui, context: &PanelContext, pointer: Pos2, target: Option<(Socket, Pos2)>) {
        let Gesture::Wiring(drag) = &mut self.gesture else { return };
        let Some(anchor) = self.diagram.point(context.scene, &drag.anchor) else { return };
        let Some(node) = context.scene.by_id(&drag.anchor.node) else { return };
        let carries = match self.diagram.carried_by(node, &drag.anchor) {
            Carries::Value(Type::Object) => Carries::Nesting,
            other => other,
        };
        let mut loose = pointer;
        let mut color = carries.color();
        match target.as_ref().and_then(|(socket, at)| Some((drag.verdict(socket)?, *at))) {
            Some((Ok(()), at)) => loose = at,
            Some((Err(refusal), _)) => {
                drag_tooltip(ui, pointer, refusal, theme::ERROR);
                color = theme::ERROR;
            }
            None => {}
        }
        let loose = self.view.to_canvas(loose);
        let ends = if drag.seeks_input() { [anchor, loose] } else { [loose, anchor] };
        wires::paint(ui.painter(), self.view, &ends, carries, color);
        if !drag.has_tried_all() {
            ui.request_repaint();
        }
    }

    fn drop_wire(&mut self, context: &mut PanelContext, pointer: Pos2, target: Option<Socket>) {
        let Gesture::Wiring(drag) = std::mem::take(&mut self.gesture) else { return };
        let scene = context.scene;
        let command = match target {
            Some(socket) if drag.pulled_off.as_ref() == Some(&socket) => None,
            Some(socket) => Some(drag.dropped_on(scene, &socket)),
            None if drag.pulled_off.is_some() => drag.let_go(scene),
            None => self.drop_new_wire(scene, drag, pointer),
        };
        if let Some(command) = command {
            context.issue(self.pinned(command));
        }
    }

    /// Beside any socket: on a card's body, or on the empty canvas, where it asks for a node to wire.
    fn drop_new_wire(&mut self, scene: &Scene, drag: WireDrag, pointer: Pos2) -> Option<Command> {
        if !self.view.screen.contains(pointer) {
            return None;
        }
        let at = self.view.to_canvas(pointer);
        let card = self.card_at(at).map(|card| &self.diagram.cards[card]).filter(|card| card.form == Form::Card);
        if let Some(node) = card.and_then(|card| scene.by_key(card.key)) {
            return self.drop_wire_on_card(scene, &drag, node, pointer);
        }
        let anchor = self.diagram.point(scene, &drag.anchor)?;
        if self.view.to_screen(anchor).distance(pointer) > MIN_WIRE_DRAG {
            let value_type = drag.value_type(scene);
            self.wants_search = Some((pointer, InsertionPoint::at_end_of(at, drag.anchor, value_type)));
        }
        None
    }

    fn drop_wire_on_card(&mut self, scene: &Scene, drag: &WireDrag, node: Node, pointer: Pos2) -> Option<Command> {
        if *node.id() == *drag.anchor.node {
            return None;
        }
        let candidates = drag.candidates(scene, node);
        let best = candidates.first()?;
        if candidates.len() == 1 || matches!(best.port, Port::Nesting(_)) {
            return Some(drag.dropped_on(scene, best));
        }
        let options = candidates.iter().map(|socket| (socket.name(), drag.dropped_on(scene, socket))).collect();
        self.choice = Some(PortChoice { at: pointer, options });
        None
    }

    /// Asks which port a wire that was dropped on a card's body is for.
    pub(super) fn show_choice(&mut self, ui: &Ui, context: &mut PanelContext) {
        let Some(PortChoice { at, mut options }) = self.choice.take() else { return };
        let mut is_open = true;
        let popup = Popup::new(ui.id().with("choice"), ui.ctx().clone(), at, ui.layer_id())
            .open_bool(&mut is_open)
            .style(egui::containers::menu::menu_style);
        let shown = popup.layout(egui::Layout::top_down_justified(egui::Align::Min)).show(|ui| {
            let mut clicked = None;
            for (index, (name, _)) in options.iter().enumerate() {
                if ui.button(name).clicked() {
                    clicked = Some(index);
                }
            }
            clicked
        });
        match shown.and_then(|shown| shown.inner) {
            Some(index) => context.issue(self.pinned(options.swap_remove(index).1)),
            None if is_open => self.choice = Some(PortChoice { at, options }),
            None => {}
        }
    }
}

fn is_panning(ui: &Ui, canvas: &Response, pointer: Option<Pos2>) -> bool {
    // The middle button also pans from on top of a card's widgets.
    let is_middle_held = ui.input(|input| {
        input.pointer.button_down(PointerButton::Middle)
            && input.pointer.press_origin().is_some_and(|at| canvas.rect.contains(at))
    });
    let is_over = pointer.is_some() || canvas.dragged();
    let is_alt_drag = canvas.dragged() && ui.input(|input| input.modifiers.alt);
    (is_over && is_middle_held) || canvas.dragged_by(PointerButton::Secondary) || is_alt_drag
}

fn starts_drag(ui: &Ui, canvas: &Response) -> bool {
    canvas.drag_started_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.alt)
}

/// With the right button: Ctrl cuts, and Shift reroutes.
fn starts_stroke(ui: &Ui, canvas: &Response) -> bool {
    canvas.drag_started_by(PointerButton::Secondary) && extends_selection(ui)
}

fn extends_selection(ui: &Ui) -> bool {
    ui.input(|input| input.modifiers.shift || input.modifiers.command)
}
