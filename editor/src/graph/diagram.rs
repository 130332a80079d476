//! The cards and wires that the canvas shows: derived from the document, and made again when its outline changes.

use super::card::{Card, OBJECT, Port, Socket};
use super::layout;
use crate::{Id, theme};
use egui::{Color32, Pos2, Rect};
use nestwire_graph::{Node, NodeKey, Scene};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// When many nodes arrive at once, holders are folded so that about this many show.
const READABLE: usize = 8;
/// What the user has laid out, or has just been looking at, stays open up to this many.
const FAMILIAR: usize = 500;

pub struct Wire {
    /// The cards at its ends.
    pub cards: [usize; 2],
    pub ends: [Pos2; 2],
    pub color: Color32,
    /// The port that it enters, unless an end is folded away.
    pub into: Option<Port>,
}

/// A wire from a node that has no card, being outside the open module.
pub struct WireStub {
    pub card: usize,
    pub end: Pos2,
    pub color: Color32,
    pub source: String,
}

#[derive(Default)]
pub struct Diagram {
    /// Each holder before what it holds.
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    pub stubs: Vec<WireStub>,
    indices: FxHashMap<NodeKey, usize>,
    /// Whether each holder that has been seen is folded.
    folds: FxHashMap<Id, bool>,
    expanded: FxHashSet<Id>,
    /// The outline, and the root or the open module.
    made_for: Option<(u64, NodeKey)>,
}

impl Diagram {
    pub fn index_of(&self, node: Node) -> Option<usize> {
        self.indices.get(&node.key()).copied()
    }

    /// The card of a node, or of the holder that has folded it away.
    pub fn standing_for(&self, node: Node) -> Option<usize> {
        [node].into_iter().chain(node.holders()).find_map(|node| self.index_of(node))
    }

    pub fn point(&self, scene: &Scene, socket: &Socket) -> Option<Pos2> {
        let node = scene.by_id(&socket.node)?;
        Some(self.cards[self.index_of(node)?].point(node, &socket.port))
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.cards.iter().map(|card| card.rect).reduce(Rect::union)
    }

    /// A module always is: it is entered instead.
    pub fn is_folded(&self, node: Node) -> bool {
        node.held().len() > 0 && (node.is_module() || self.folds.get(node.id()) == Some(&true))
    }

    pub fn set_folded(&mut self, node: Node, is_folded: bool) {
        if node.holder().is_some() && self.folds.insert(node.shared_id(), is_folded) != Some(is_folded) {
            self.made_for = None;
        }
    }

    /// Unfolds whatever hides those nodes.
    pub fn unfold_to<'a>(&mut self, nodes: impl IntoIterator<Item = Node<'a>>) {
        let mut seen = FxHashSet::default();
        for node in nodes {
            for holder in node.holders() {
                if !seen.insert(holder.key()) {
                    break;
                }
                self.set_folded(holder, false);
            }
        }
    }

    pub fn is_expanded(&self, id: &str) -> bool {
        self.expanded.contains(id)
    }

    pub fn toggle_expanded(&mut self, card: usize) {
        let id = &self.cards[card].id;
        if !self.expanded.remove(id) {
            self.expanded.insert(id.clone());
        }
        self.made_for = None;
    }

    /// `true` if it has been made again.
    pub fn refresh(&mut self, scene: &Scene, top: Node) -> bool {
        let wanted = Some((scene.outline(), top.key()));
        if self.made_for == wanted {
            return false;
        }
        self.made_for = wanted;
        self.fold_newcomers(scene, top);
        let nodes = Vec::from_iter(top.walk(|node| node.key() == top.key() || !self.is_folded(node)).skip(1));
        self.cards =
            nodes.iter().map(|&node| Card::new(node, self.is_folded(node), self.is_expanded(node.id()))).collect();
        self.indices = nodes.iter().map(|node| node.key()).zip(0..).collect();

        let parents = self.layout_parents(scene, top, &nodes);
        let fixed = Vec::from_iter(nodes.iter().map(|node| node.canvas().map(Pos2::from)));
        layout::lay_out(&mut self.cards, &parents, &fixed);
        self.wires = self.nesting_wires(&nodes);
        self.wires.extend(self.value_wires(scene, top));
        self.stubs = self.stubs(&nodes);
        true
    }

    /// For each card, the one that it stands left of: its holder, or else its first reader.
    fn layout_parents(&self, scene: &Scene, top: Node, nodes: &[Node]) -> Vec<Option<usize>> {
        let mut parents = Vec::from_iter(nodes.iter().map(|node| self.index_of(node.holder()?)));
        for (reader, node) in self.readers(top) {
            let sources = node.wires().filter_map(|(_, end)| scene.by_id(end.node));
            let values = sources.filter(|source| !source.kind().holds() || source.is_module());
            for source in values.filter_map(|source| self.index_of(source)) {
                if parents[source].is_none() && !self.would_close_ring(&parents, source, reader) {
                    parents[source] = Some(reader);
                }
            }
        }
        parents
    }

    /// Modules can draw each other, and a folded card can read what reads it, but no card can stand left of itself.
    fn would_close_ring(&self, parents: &[Option<usize>], source: usize, reader: usize) -> bool {
        if self.cards[source].is_value && self.cards[reader].folded == 0 {
            return false;
        }
        std::iter::successors(Some(reader), |&card| parents[card]).any(|card| card == source)
    }

    /// Decides for each holder that is seen for the first time, the outermost first.
    fn fold_newcomers(&mut self, scene: &Scene, top: Node) {
        let holders = |node: Node<'_>| {
            Vec::from_iter(node.held().filter(|held| held.held().len() > 0 && !held.is_module()).map(Node::key))
        };
        let mut waiting = VecDeque::from(holders(top));
        let mut shown = 0;
        while let Some(holder) = waiting.pop_front().and_then(|key| scene.by_key(key)) {
            let is_folded = *self.folds.entry(holder.shared_id()).or_insert_with(|| {
                let is_familiar = |first: Node| first.canvas().is_some() || self.indices.contains_key(&first.key());
                let count = holder.held().len();
                let room = if holder.held_at(0).is_some_and(is_familiar) { FAMILIAR } else { READABLE };
                let fits = shown + count <= room;
                if fits {
                    shown += count;
                }
                !fits
            });
            if !is_folded {
                waiting.extend(holders(holder));
            }
        }
    }

    fn nesting_wires(&self, nodes: &[Node]) -> Vec<Wire> {
        let mut wires = Vec::new();
        for (to, holder) in nodes.iter().enumerate().filter(|(to, _)| self.cards[*to].folded == 0) {
            for (index, node) in holder.held().enumerate() {
                let Some(from) = self.index_of(node) else { continue };
                let ends = [self.cards[from].output_point(node, OBJECT), self.cards[to].port_row(index).left_center()];
                wires.push(Wire { cards: [from, to], ends, color: theme::NESTING, into: Some(Port::Nesting(index)) });
            }
        }
        wires
    }

    /// Every node beneath the top, with the card that stands for it: what is folded away comes right after that card.
    fn readers<'a>(&self, top: Node<'a>) -> impl Iterator<Item = (usize, Node<'a>)> {
        top.walk(|_| true).skip(1).scan(0, |card, node| {
            *card = self.index_of(node).unwrap_or(*card);
            Some((*card, node))
        })
    }

    fn stubs(&self, nodes: &[Node]) -> Vec<WireStub> {
        let mut stubs = Vec::new();
        for (card, &node) in nodes.iter().enumerate() {
            for (input, from) in node.wires() {
                if let Some(source) = node.other(from.node)
                    && self.standing_for(source).is_none()
                    && let Some(end) = self.cards[card].input_point(node, input)
                {
                    stubs.push(WireStub { card, end, color: wire_color(node, input), source: source.label().into() });
                }
            }
        }
        stubs
    }

    /// Wires into and out of a folded holder's contents are drawn once for each pair of cards.
    fn value_wires(&self, scene: &Scene, top: Node) -> Vec<Wire> {
        let mut wires = Vec::new();
        let mut bundled = FxHashSet::default();
        for (to, reader) in self.readers(top) {
            for (input, end) in reader.wires() {
                let Some(source) = scene.by_id(end.node) else { continue };
                let Some(from) = self.standing_for(source) else { continue };
                let has_source_card = self.cards[from].key == source.key();
                let shown_input = if self.cards[to].key == reader.key() { Some(input) } else { None };
                let has_folded_end = !has_source_card || shown_input.is_none();
                if has_folded_end && (from == to || !bundled.insert((from, to, shown_input))) {
                    continue;
                }
                let start = if has_source_card {
                    self.cards[from].output_point(source, end.output)
                } else {
                    self.cards[from].rect.right_bottom()
                };
                let socket = shown_input.and_then(|input| self.cards[to].input_point(reader, input));
                wires.push(Wire {
                    cards: [from, to],
                    ends: [start, socket.unwrap_or(self.cards[to].row(0).left_center())],
                    color: wire_color(reader, input),
                    into: shown_input.map(|input| Port::Input(input.into())),
                });
            }
        }
        wires
    }
}

fn wire_color(reader: Node, input: &str) -> Color32 {
    reader.input_type(input).map_or(theme::WEAK, theme::of_type)
}
