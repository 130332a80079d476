//! The commands that know of the canvas.

use super::Graph;
use super::card::{OBJECT, Port, Socket, TITLE};
use super::wire_drag::fitting_ports;
use crate::Id;
use crate::session::canvas::{WIDTH, make_room, place};
use crate::session::{Command, Selection, commands};
use egui::{Pos2, Rect, Vec2, vec2};
use nestwire_graph::{Edit, Keep, Kind, Node, PortType, Result, Scene, Type, TypeName};
use nestwire_protocol::actions::promote;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// With more cards than this, those that were not touched stay with the automatic layout.
const MAX_PINNED: usize = 2000;

/// Where on the canvas a new node goes, and what it is wired to there.
#[derive(Clone)]
pub struct InsertionPoint {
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

impl InsertionPoint {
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
    pub fn insertion_point(&self, on_screen: Pos2) -> InsertionPoint {
        let position = self.view.to_canvas(on_screen);
        let near = Rect::from_center_size(position, Vec2::splat(24.0 / self.view.zoom));
        let link = match self.diagram.nesting_wire_through(near, None) {
            Some(wire) => Link::Above(self.source_of(wire)),
            None => Link::None,
        };
        InsertionPoint { position, link }
    }

    fn source_of(&self, wire: usize) -> Id {
        let [from, _] = self.diagram.wires[wire].cards;
        self.diagram.cards[from].id.clone()
    }

    /// The same step, which also fixes every card where it stands, so that nothing jumps under the pointer.
    pub fn pinned(&mut self, command: Command) -> Command {
        self.follows = false;
        let cards = if self.diagram.cards.len() > MAX_PINNED { &[][..] } else { &self.diagram.cards };
        let positions = Vec::from_iter(cards.iter().map(|card| (card.id.clone(), card.rect.min)));
        command.preceded_by(move |edit| place(edit, &positions))
    }

    /// `objects` go into the new node, unless the insertion point has a wire to say otherwise.
    pub fn add(&mut self, kind: &str, insertion: InsertionPoint, objects: Arc<[Id]>) -> Command {
        let kind = kind.to_owned();
        self.pinned(Command::new(format!("Add {kind}"), move |edit| {
            let mut id = commands::add_node(edit, &kind)?;
            edit.set_canvas(&id, Some(insertion.position.round().into()))?;
            match &insertion.link {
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
            cards.iter().map(|&card| &self.diagram.cards[card]).map(|card| (card.id.clone(), card.rect.min + by)),
        );
        let held = onto.map(|wire| self.source_of(wire));
        let ids = Vec::from_iter(positions.iter().map(|(id, _)| id.clone()));
        let name = commands::step_name(if held.is_some() { "Insert" } else { "Arrange" }, scene, &ids);
        self.pinned(Command::new(name, move |edit| {
            place(edit, &positions)?;
            if let Some(held) = &held {
                put_above(edit, &ids[0], held)?;
            }
            Ok(())
        }))
    }

    /// A frame around the selected cards.
    pub fn comment(&mut self, selection: &Selection) -> Command {
        let selected = self.diagram.cards.iter().filter(|card| selection.contains(&card.id));
        let bounds = selected.map(|card| card.rect).reduce(Rect::union);
        let around = bounds.unwrap_or(Rect::from_center_size(self.view.centre, vec2(320.0, 160.0))).expand(22.0);
        let frame = around.with_min_y(around.top() - TITLE);
        self.pinned(Command::new("Add Comment", move |edit| {
            let id = commands::add_node(edit, "Comment")?;
            edit.set(
                &id,
                "extent",
                [frame.width(), frame.height()].map(|side| f64::from(side.round().min(super::comments::MAX_SIDE))),
            )?;
            edit.set_canvas(&id, Some(frame.min.round().into()))?;
            Ok(vec![id])
        }))
        .adding()
    }

    /// Gives every node back to the automatic layout, but for comments and the cards within them.
    pub fn arrange(&mut self) -> Command {
        let top = self.top.clone();
        self.follows = true;
        self.focus = None;
        let frames = Vec::from_iter(self.diagram.cards.iter().filter(|card| card.is_comment).map(|card| card.rect));
        let framed = self.diagram.cards.iter().filter(|card| frames.iter().any(|frame| frame.contains_rect(card.rect)));
        let kept: FxHashSet<Id> = framed.map(|card| card.id.clone()).collect();
        Command::new("Arrange Graph", move |edit| {
            let nodes = edit.scene().node(&top)?.own_nodes();
            let placed = nodes.filter(|node| node.canvas().is_some() && !kept.contains(node.id()));
            for id in Vec::from_iter(placed.map(Node::shared_id)) {
                edit.set_canvas(&id, None)?;
            }
            Ok(())
        })
    }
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
    let position = edit.scene().node(new)?.canvas();
    edit.remove(new)?;
    let (id, _) = make(edit)?;
    edit.set_canvas(&id, position)?;
    Ok(id.into())
}

/// Wires a new node to the socket that asked for it. A Parameter becomes that input's own, under another id.
fn join(edit: &mut Edit, new: &Id, socket: &Socket, value_type: Type) -> Result<Id> {
    let node = edit.scene().node(new)?;
    let Some(port) = fitting_ports(node.kind(), &socket.port, value_type, 0).into_iter().next() else {
        return Ok(new.clone());
    };
    let own = Socket { node: new.clone(), port };
    if node.makes_port()
        && let Port::Input(input) = &socket.port
    {
        return adopt(edit, new, |edit| promote(edit, &socket.node, input));
    }
    let type_input = node.kind().inputs().find(|input| input.value_type() == TypeName::TYPE);
    if own.value_type(node) != value_type
        && let Some(name) = type_input.map(|input| input.name().to_owned())
    {
        edit.set(new, &name, value_type.to_string().as_str())?;
    }
    match (&own.port, &socket.port) {
        (Port::Nesting(_), Port::Output(output)) if output == OBJECT => {
            commands::wrap(edit, new, std::slice::from_ref(&socket.node))?
        }
        (Port::Output(output), _) => edit.connect(new, output, &socket.node, &socket.name())?,
        _ => edit.connect(&socket.node, &socket.name(), new, &own.name())?,
    }
    Ok(new.clone())
}
