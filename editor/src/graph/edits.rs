//! The commands that know of the canvas.

use super::Graph;
use super::card::{OBJECT, Port, Socket, TITLE, WIDTH};
use super::layout::COLUMN;
use super::wiring::fitting_ports;
use crate::Id;
use crate::session::{Command, Selection, commands};
use egui::{Pos2, Rect, Vec2, vec2};
use nestwire_graph::{Edit, Keep, Kind, Node, PortType, Result, Scene, Type, TypeName};
use nestwire_nodes::actions::promote;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// With more cards than this, those that were not touched stay with the automatic layout.
const MOST_PINNED: usize = 2000;

/// Where on the canvas a new node goes, and what it is wired to there.
#[derive(Clone)]
pub struct Spot {
    pub position: Pos2,
    link: Link,
}

#[derive(Clone)]
enum Link {
    None,
    /// A wire from this socket was dropped there.
    Socket(Socket, Type),
    /// The nesting wire of this node passes there.
    Above(Id),
}

impl Spot {
    pub fn at_end_of(position: Pos2, socket: Socket, value_type: Type) -> Self {
        let is_upstream = !matches!(socket.port, Port::Output(_));
        Self {
            position: position - vec2(if is_upstream { WIDTH } else { 0.0 }, TITLE / 2.0),
            link: Link::Socket(socket, value_type),
        }
    }

    pub fn suits(&self, kind: &Kind) -> bool {
        let Link::Socket(socket, value_type) = &self.link else { return true };
        !fitting_ports(kind, &socket.port, *value_type, 0).is_empty()
    }
}

impl Graph {
    pub fn spot(&self, on_screen: Pos2) -> Spot {
        let position = self.view.to_canvas(on_screen);
        let wire =
            self.board.nesting_wire_through(Rect::from_center_size(position, Vec2::splat(24.0 / self.view.zoom)), None);
        let held = wire.map(|wire| self.board.cards[self.board.wires[wire].cards[0]].id.clone());
        Spot { position, link: held.map_or(Link::None, Link::Above) }
    }

    /// The same step, which also fixes every card where it stands, so that nothing jumps under the pointer.
    pub fn pinned(&mut self, command: Command) -> Command {
        self.follows = false;
        let cards = if self.board.cards.len() > MOST_PINNED { &[][..] } else { &self.board.cards };
        let positions = Vec::from_iter(cards.iter().map(|card| (card.id.clone(), card.rect.min)));
        command.after(move |edit| place(edit, &positions))
    }

    /// `objects` go into the new node, unless the spot has a wire to say otherwise.
    pub fn add(&mut self, kind: &str, spot: Spot, objects: Arc<[Id]>) -> Command {
        let kind = kind.to_owned();
        self.pinned(Command::new(format!("Add {kind}"), move |edit| {
            let mut id = commands::add_node(edit, &kind)?;
            edit.set_canvas(&id, Some(spot.position.round().into()))?;
            match &spot.link {
                Link::Above(held) if edit.scene().node(&id)?.kind().is_modifier() => put_above(edit, &id, held)?,
                Link::Socket(socket, value_type) => id = join(edit, &id, socket, *value_type)?,
                _ => commands::wrap(edit, &id, &objects)?,
            }
            Ok(vec![id])
        }))
        .adding()
    }

    /// Moves cards. If `onto` is a nesting wire, the one card goes in between its ends.
    pub(super) fn moved(&mut self, scene: &Scene, cards: &[usize], by: Vec2, onto: Option<usize>) -> Command {
        let positions = Vec::from_iter(
            cards.iter().map(|&card| &self.board.cards[card]).map(|card| (card.id.clone(), card.rect.min + by)),
        );
        let held = onto.map(|wire| self.board.cards[self.board.wires[wire].cards[0]].id.clone());
        let ids = Vec::from_iter(positions.iter().map(|(id, _)| id.clone()));
        let name = commands::step_name(if held.is_some() { "Insert" } else { "Arrange" }, scene, &ids);
        self.pinned(Command::new(name, move |edit| {
            place(edit, &positions)?;
            held.iter().try_for_each(|held| put_above(edit, &ids[0], held))
        }))
    }

    /// A frame around the selected cards.
    pub fn comment(&mut self, selection: &Selection) -> Command {
        let selected = self
            .board
            .cards
            .iter()
            .filter(|card| selection.contains(&card.id))
            .map(|card| card.rect)
            .reduce(Rect::union);
        let around = selected.unwrap_or(Rect::from_center_size(self.view.centre, vec2(320.0, 160.0))).expand(22.0);
        let frame = around.with_min_y(around.top() - TITLE);
        self.pinned(Command::new("Add Comment", move |edit| {
            let id = commands::add_node(edit, "Comment")?;
            edit.set(&id, "extent", [frame.width(), frame.height()].map(|side| f64::from(side.round().min(1e6))))?;
            edit.set_canvas(&id, Some(frame.min.round().into())).map(|()| vec![id])
        }))
        .adding()
    }

    /// Gives every node back to the automatic layout, but for comments and the cards within them.
    pub fn arrange(&mut self) -> Command {
        let top = self.top.clone();
        (self.follows, self.focus) = (true, None);
        let frames = Vec::from_iter(self.board.cards.iter().filter(|card| card.is_comment).map(|card| card.rect));
        let framed = self.board.cards.iter().filter(|card| frames.iter().any(|frame| frame.contains_rect(card.rect)));
        let kept: FxHashSet<Id> = framed.map(|card| card.id.clone()).collect();
        Command::new("Arrange Graph", move |edit| {
            let placed = edit
                .scene()
                .node(&top)?
                .own_nodes()
                .filter(|node| node.canvas().is_some() && !kept.contains(node.id()));
            Vec::from_iter(placed.map(Node::shared_id)).iter().try_for_each(|id| edit.set_canvas(id, None))
        })
    }
}

fn place(edit: &mut Edit, positions: &[(Id, Pos2)]) -> Result<()> {
    positions.iter().try_for_each(|(id, at)| {
        if edit.scene().by_id(id).is_some() { edit.set_canvas(id, Some(at.round().into())) } else { Ok(()) }
    })
}

/// Gives a new holder the place of a node on the canvas. That node's column, and all left of it, move aside.
pub fn make_room(edit: &mut Edit, holder: &str, held: &str) -> Result<()> {
    let Some(own) = edit.scene().node(held)?.canvas().map(Pos2::from) else { return Ok(()) };
    let top = edit.scene().node(held)?.home().unwrap_or(edit.scene().root());
    let placed = top.own_nodes().filter_map(|node| Some((node.shared_id(), Pos2::from(node.canvas()?))));
    let moves = placed.filter(|(_, at)| at.x < own.x + WIDTH / 2.0).map(|(id, at)| (id, at - vec2(COLUMN, 0.0)));
    let moves = Vec::from_iter(moves.chain([(holder.into(), own)]));
    place(edit, &moves)
}

/// Puts a modifier between a node and its holder.
fn put_above(edit: &mut Edit, modifier: &str, held: &Id) -> Result<()> {
    make_room(edit, modifier, held)?;
    // Out of the way first, so that the index it is given counts without it.
    edit.nest(modifier, nestwire_graph::ROOT, None, Keep::Placement)?;
    commands::wrap(edit, modifier, std::slice::from_ref(held))
}

/// Puts the node that an action makes in the place of a new one, and returns its id.
fn adopt(edit: &mut Edit, new: &Id, make: impl FnOnce(&mut Edit) -> Result<(String, String)>) -> Result<Id> {
    let spot = edit.scene().node(new)?.canvas();
    edit.remove(new)?;
    let (id, _) = make(edit)?;
    edit.set_canvas(&id, spot).map(|()| id.into())
}

/// Wires a new node to the socket that asked for it. A Parameter becomes that input's own, under another id.
fn join(edit: &mut Edit, new: &Id, socket: &Socket, value_type: Type) -> Result<Id> {
    let node = edit.scene().node(new)?;
    let Some(port) = fitting_ports(node.kind(), &socket.port, value_type, 0).into_iter().next() else {
        return Ok(new.clone());
    };
    let own = Socket { node: new.clone(), port };
    if let (true, Port::Input(input)) = (node.makes_port(), &socket.port) {
        return adopt(edit, new, |edit| promote(edit, &socket.node, input));
    }
    let chooser =
        node.kind().inputs().find(|input| input.value_type() == TypeName::TYPE).map(|input| input.name().to_owned());
    if let Some(chooser) = chooser.filter(|_| own.value_type(node) != value_type) {
        edit.set(new, &chooser, value_type.to_string().as_str())?;
    }
    match (&own.port, &socket.port) {
        (Port::Nesting(_), Port::Output(output)) if output == OBJECT => {
            commands::wrap(edit, new, std::slice::from_ref(&socket.node))
        }
        (Port::Output(output), _) => edit.connect(new, output, &socket.node, &socket.name()),
        _ => edit.connect(&socket.node, &socket.name(), new, &own.name()),
    }
    .map(|()| new.clone())
}
