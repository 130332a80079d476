//! The commands that know of the canvas.

use super::Graph;
use super::card::{Card, Form, OBJECT, Port, Socket, TITLE};
use super::comments::{MAX_SIDE, header_height, least_width};
use super::layout::room::Room;
use super::layout::{Frame, GAP, lay_out_frames};
use super::links::{Carries, Wire};
use super::wire_drag::fitting_ports;
use crate::Id;
use crate::session::canvas::{make_room, place};
use crate::session::{Command, Selection, commands, reroutes};
use egui::{Pos2, Rect, Vec2, vec2};
use nestwire_graph::{Edit, Keep, Kind, Node, PortType, Result, Scene, Type, TypeName};
use nestwire_protocol::actions::promote;
use std::sync::Arc;

/// With more cards than this, those that were not touched stay with the automatic layout.
const MAX_PINNED: usize = 2000;
/// A new formula is about to be typed, and its card to grow to this.
const FORMULA_ROOM: Vec2 = vec2(270.0, 100.0);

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
        Self { position: position - vec2(0.0, TITLE / 2.0), link: Link::Socket(socket, value_type) }
    }

    /// Whether the new node feeds that socket, and so ends at the position rather than starts there.
    fn is_upstream(&self) -> bool {
        matches!(&self.link, Link::Socket(socket, _) if !matches!(socket.port, Port::Output(_)))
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
        let wire = self.diagram.wire_through(near, |wire| wire.carries == Carries::Nesting);
        InsertionPoint { position, link: wire.and_then(Wire::source).map_or(Link::None, Link::Above) }
    }

    /// The same step, which also fixes every card where it stands, so that nothing jumps under the pointer.
    pub fn pinned(&mut self, command: Command) -> Command {
        self.follows = false;
        let cards = if self.diagram.cards.len() > MAX_PINNED { &[][..] } else { &self.diagram.cards };
        let positions = Vec::from_iter(cards.iter().map(|card| (card.id.clone(), card.rect.min)));
        command.preceded_by(move |edit| place(edit, &positions)).followed_by(reroutes::drop_unused)
    }

    /// `objects` go into the new node, unless the insertion point has a wire to say otherwise.
    pub fn add(&mut self, kind: &str, insertion: InsertionPoint, objects: Arc<[Id]>) -> Command {
        let kind = kind.to_owned();
        let taken =
            Vec::from_iter(self.diagram.cards.iter().filter(|card| card.form == Form::Card).map(|card| card.rect));
        self.pinned(Command::new(format!("Add {kind}"), move |edit| {
            let mut id = commands::add_node(edit, &kind)?;
            edit.set_canvas(&id, Some(insertion.position.round().into()))?;
            match &insertion.link {
                Link::Above(held) if edit.scene().node(&id)?.kind().is_modifier() => {
                    put_above(edit, &id, held)?;
                    return Ok(vec![id]);
                }
                Link::Socket(socket, value_type) => id = join(edit, &id, socket, *value_type)?,
                _ => commands::wrap(edit, &id, &objects)?,
            }
            let mut card = Card::new(edit.scene(), edit.scene().node(&id)?, false, false, false);
            if card.form == Form::Card {
                if !card.formula.is_empty() {
                    card.rect = card.rect.union(Rect::from_min_size(Pos2::ZERO, FORMULA_ROOM));
                }
                let left = if insertion.is_upstream() { card.rect.width() } else { 0.0 };
                let wanted = card.rect.translate(insertion.position.round().to_vec2() - vec2(left, 0.0));
                edit.set_canvas(&id, Some(Room::from_iter(taken.iter().copied()).near(wanted, GAP).min.into()))?;
            }
            Ok(vec![id])
        }))
        .adding()
    }

    /// Moves cards. If it is dropped on the nesting wire of `held`, the one card goes in between its ends.
    pub(super) fn moved(&mut self, scene: &Scene, cards: &[usize], by: Vec2, held: Option<Id>) -> Command {
        let positions = Vec::from_iter(
            cards.iter().map(|&card| &self.diagram.cards[card]).map(|card| (card.id.clone(), card.rect.min + by)),
        );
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
            set_frame(edit, &id, frame)?;
            Ok(vec![id])
        }))
        .adding()
    }

    /// Gives every node back to the automatic layout. Comments keep their cards together, and so pin them.
    pub fn arrange(&mut self, scene: &Scene) -> Command {
        let top = self.top.clone();
        self.follows = true;
        self.focus = None;
        let (positions, frames) = self.arranged_in_frames(scene).unwrap_or_default();
        Command::new("Arrange Graph", move |edit| {
            let placed = edit.scene().node(&top)?.own_nodes().filter(|node| node.canvas().is_some());
            for id in Vec::from_iter(placed.map(Node::shared_id)) {
                edit.set_canvas(&id, None)?;
            }
            for (id, frame) in &frames {
                set_frame(edit, id, *frame)?;
            }
            place(edit, &positions)
        })
    }

    /// Where the cards and the comments go, unless no comment has a card. A card belongs to the smallest around it.
    fn arranged_in_frames(&self, scene: &Scene) -> Option<Arrangement> {
        let cards = &self.diagram.cards;
        let (boxes, edges) = self.diagram.boxes_and_edges();
        let mut comments = Vec::from_iter(cards.iter().filter(|card| card.form == Form::Comment));
        comments.sort_by(|a, b| a.rect.area().total_cmp(&b.rect.area()));
        let mut frames = Vec::new();
        for card in &comments {
            let node = scene.by_key(card.key)?;
            let header = Box::new(move |width| header_height(node, width));
            frames.push(Frame { members: Vec::new(), least_width: least_width(node), header });
        }
        for (index, &card) in boxes.iter().enumerate() {
            if let Some(frame) = comments.iter().position(|comment| comment.rect.contains(cards[card].title().center()))
            {
                frames[frame].members.push(index);
            }
        }
        if frames.iter().all(|frame| frame.members.is_empty()) {
            return None;
        }
        let sizes = Vec::from_iter(boxes.iter().map(|&card| cards[card].rect.size()));
        let (rects, frames) = lay_out_frames(&sizes, &edges, &frames);
        let positions = boxes.iter().zip(rects).map(|(&card, rect)| (cards[card].id.clone(), rect.min));
        Some((positions.collect(), comments.iter().map(|card| card.id.clone()).zip(frames).collect()))
    }
}

/// The corners of cards, and the rectangles of comments.
type Arrangement = (Vec<(Id, Pos2)>, Vec<(Id, Rect)>);

fn set_frame(edit: &mut Edit, comment: &str, frame: Rect) -> Result<()> {
    edit.set(comment, "extent", [frame.width(), frame.height()].map(|side| f64::from(side.round().min(MAX_SIDE))))?;
    edit.set_canvas(comment, Some(frame.min.round().into()))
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
