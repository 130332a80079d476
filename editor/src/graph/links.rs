//! The wires of the document as the canvas shows them: between the cards that stand for their ends, and through dots.

use super::card::{Card, Form, OBJECT, Port, Socket, is_shared, title_of};
use super::diagram::Diagram;
use super::layout::Edge;
use crate::session::reroutes::{Reroute, end_name};
use crate::theme;
use egui::{Color32, Pos2, Rect};
use nestwire_graph::{Node, Scene, Type};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

/// A wire from a shared node is drawn whole up to this length.
const LONGEST_SHARED: f32 = 330.0;

/// What a wire carries, which decides how it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Carries {
    Nesting,
    Field,
    Value(Type),
}

impl Carries {
    pub fn color(self) -> Color32 {
        match self {
            Self::Nesting => theme::NESTING,
            Self::Field => theme::FIELD,
            Self::Value(Type::Object | Type::List(Type::Object)) => theme::REFERENCE,
            Self::Value(value_type) => theme::of_type(value_type),
        }
    }
}

/// A wire from card to card. One of the document's is several of these if it passes through dots.
#[derive(Clone)]
pub struct Wire {
    pub cards: [usize; 2],
    /// From the corner of each of those cards.
    pub offsets: [egui::Vec2; 2],
    pub carries: Carries,
    /// Its ends in the document, unless it stands for all the wires into a folded card.
    pub sockets: Option<[Socket; 2]>,
    /// The points that it passes, and a box around them.
    pub route: Vec<Pos2>,
    pub bounds: Rect,
    /// Whether it found no way round the cards, and so is drawn over them.
    pub is_over: bool,
    /// Whether it becomes a stub if it is long.
    pub is_shared: bool,
    /// The name of its source, unless it enters a folded card or a list, where that has no room.
    pub tag: Option<String>,
}

/// A wire that is drawn as a name at the input that it enters. It comes from outside the open module, or a long way
/// from a shared node, or would run backward, as the wire from a holder's `world` to something that it holds must.
pub struct Stub {
    pub wire: Wire,
    pub has_source_card: bool,
}

impl Wire {
    fn new(cards: &[Card], ends: [(usize, Pos2); 2], carries: Carries, sockets: Option<[Socket; 2]>) -> Self {
        Self {
            cards: ends.map(|(card, _)| card),
            offsets: ends.map(|(card, point)| point - cards[card].rect.min),
            carries,
            sockets,
            route: Vec::new(),
            bounds: Rect::NOTHING,
            is_over: false,
            is_shared: false,
            tag: None,
        }
    }

    pub fn ends(&self, cards: &[Card]) -> [Pos2; 2] {
        [0, 1].map(|end| cards[self.cards[end]].rect.min + self.offsets[end])
    }

    /// The id of the node that it leaves.
    pub fn source(&self) -> Option<crate::Id> {
        self.sockets.as_ref().map(|[from, _]| from.node.clone())
    }

    pub fn edge(&self) -> Edge {
        let weight = if self.carries == Carries::Nesting { 4.0 } else { 1.0 };
        Edge { ends: self.cards, heights: self.offsets.map(|offset| offset.y), weight }
    }
}

impl Diagram {
    /// `nodes` are those of the cards.
    pub(super) fn link(&mut self, scene: &Scene, top: Node, nodes: &[Node]) {
        self.stubs.clear();
        let mut wires = self.nesting_wires(nodes);
        self.add_value_wires(scene, top, &mut wires);
        let closes_ring = ring_closers(&self.cards, &wires);
        let dots = self.dots(nodes);
        self.wires.clear();
        for (mut wire, closes_ring) in wires.into_iter().zip(closes_ring) {
            if closes_ring {
                wire.is_shared = false;
                self.stubs.push(Stub { wire, has_source_card: true });
            } else {
                self.add_legs(wire, &dots);
            }
        }
    }

    /// Makes stubs of the long or backward wires of shared nodes, once the cards have their places. Each wire has a route.
    pub(super) fn shorten_shared_wires<Route>(&mut self, routes: &mut Vec<Route>) {
        for (wire, route) in std::mem::take(&mut self.wires).into_iter().zip(std::mem::take(routes)) {
            let [start, end] = wire.ends(&self.cards);
            if wire.is_shared && (start.distance(end) > LONGEST_SHARED || end.x < start.x) {
                self.stubs.push(Stub { wire, has_source_card: true });
            } else {
                self.wires.push(wire);
                routes.push(route);
            }
        }
    }

    fn nesting_wires(&self, nodes: &[Node]) -> Vec<Wire> {
        let mut wires = Vec::new();
        for (to, &holder) in nodes.iter().enumerate().filter(|(to, _)| self.cards[*to].folded == 0) {
            for (index, node) in holder.held().enumerate() {
                let from = Socket { node: node.shared_id(), port: Port::Output(OBJECT.into()) };
                let into = Socket { node: holder.shared_id(), port: Port::Nesting(index) };
                if let Some(card) = self.index_of(node)
                    && let Some(start) = self.cards[card].point(node, &from.port)
                    && let Some(end) = self.cards[to].point(holder, &into.port)
                {
                    wires.push(Wire::new(
                        &self.cards,
                        [(card, start), (to, end)],
                        Carries::Nesting,
                        Some([from, into]),
                    ));
                }
            }
        }
        wires
    }

    /// Wires into and out of a folded holder's contents are drawn once for each pair of cards.
    fn add_value_wires(&mut self, scene: &Scene, top: Node, wires: &mut Vec<Wire>) {
        let mut bundled = FxHashSet::default();
        let mut to = 0;
        // What is folded away comes right after the card that stands for it.
        for reader in top.walk(|_| true).skip(1) {
            to = self.index_of(reader).unwrap_or(to);
            for (input, end) in reader.wires() {
                let Some(source) = scene.by_id(end.node) else { continue };
                let from = self.standing_for(source).filter(|&card| self.cards[card].form == Form::Card);
                let has_source_card = from.is_some_and(|from| self.cards[from].key == source.key());
                let shown_input = (self.cards[to].key == reader.key()).then_some(input);
                let is_bundled = !has_source_card || shown_input.is_none();
                if is_bundled && (from == Some(to) || from.is_some() && !bundled.insert((from, to, shown_input))) {
                    continue;
                }
                let output = Socket { node: source.shared_id(), port: Port::Output(end.output.into()) };
                let into = Socket { node: reader.shared_id(), port: Port::Input(input.into()) };
                let socket = shown_input.and_then(|_| self.cards[to].point(reader, &into.port));
                let arrival = (to, socket.unwrap_or(self.cards[to].port_row(0).left_center()));
                let carries = self.carried_by(source, &output);
                let is_only_wire = has_one_wire(reader, input);
                let tag = (socket.is_some() && is_only_wire).then(|| title_of(source));
                let Some(from) = from else {
                    if socket.is_some() {
                        let wire = Wire { tag, ..Wire::new(&self.cards, [arrival; 2], carries, Some([output, into])) };
                        self.stubs.push(Stub { wire, has_source_card: false });
                    }
                    continue;
                };
                let start = if has_source_card { self.cards[from].point(source, &output.port) } else { None };
                let departure = (from, start.unwrap_or(self.cards[from].footer().right_center()));
                let wire = Wire::new(&self.cards, [departure, arrival], carries, socket.map(|_| [output, into]));
                wires.push(Wire { is_shared: is_only_wire && is_shared(source), tag, ..wire });
            }
        }
    }

    pub fn carried_by(&self, node: Node, output: &Socket) -> Carries {
        if self.is_field(node, &output.name()) { Carries::Field } else { Carries::Value(output.value_type(node)) }
    }

    /// For the two ends of a wire as a Reroute names them, the dots that it passes, from the left.
    fn dots(&self, nodes: &[Node]) -> FxHashMap<(String, String), Vec<usize>> {
        let mut cards = Vec::from_iter((0..nodes.len()).filter(|&card| self.cards[card].form == Form::Dot));
        let left = |card: usize| nodes[card].canvas().map_or(f32::MAX, |[x, _]| x);
        cards.sort_by(|&a, &b| left(a).total_cmp(&left(b)));
        let mut dots = FxHashMap::<_, Vec<usize>>::default();
        for card in cards {
            let Some(Reroute { from, to }) = Reroute::of(nodes[card]) else { continue };
            for to in to {
                dots.entry((from.clone(), to)).or_default().push(card);
            }
        }
        dots.values_mut().for_each(Vec::dedup);
        dots
    }

    fn add_legs(&mut self, mut wire: Wire, dots: &FxHashMap<(String, String), Vec<usize>>) {
        let names = if dots.is_empty() { None } else { wire.sockets.as_ref().map(reroute_names) };
        for &dot in names.and_then(|names| dots.get(&names)).into_iter().flatten() {
            let rect = self.cards[dot].rect;
            // A wire that someone has led by hand is meant to be seen.
            wire.is_shared = false;
            let mut leg = wire.clone();
            leg.cards[1] = dot;
            leg.offsets[1] = rect.left_center() - rect.min;
            self.wires.push(leg);
            wire.cards[0] = dot;
            wire.offsets[0] = rect.right_center() - rect.min;
        }
        self.wires.push(wire);
    }
}

fn has_one_wire(node: Node, input: &str) -> bool {
    node.wires().filter(|(own, _)| *own == input).nth(1).is_none()
}

/// What a Reroute calls the ends of a wire.
pub fn reroute_names([from, to]: &[Socket; 2]) -> (String, String) {
    let input = if let Port::Input(name) = &to.port { Some(name.as_str()) } else { None };
    (end_name(&from.node, Some(&from.name())), end_name(&to.node, input))
}

/// Value nodes alone form no ring, and neither does nesting. So each ring has a value wire that leaves a holder.
fn ring_closers(cards: &[Card], wires: &[Wire]) -> Vec<bool> {
    let could_close = |wire: &Wire| wire.carries != Carries::Nesting && cards[wire.cards[0]].holds;
    if !wires.iter().any(could_close) {
        return vec![false; wires.len()];
    }
    let graph = DiGraph::<(), ()>::from_edges(
        wires.iter().map(|wire| wire.cards.map(NodeIndex::new)).map(|[from, to]| (from, to)),
    );
    let mut rings = vec![0; cards.len()];
    for (ring, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        for member in members {
            rings[member.index()] = ring;
        }
    }
    wires.iter().map(|wire| could_close(wire) && rings[wire.cards[0]] == rings[wire.cards[1]]).collect()
}
