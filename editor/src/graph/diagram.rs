//! The cards and wires that the canvas shows: derived from the document, and made again when their shape changes.

use super::card::{Card, Form, Socket};
use super::layout::{self, Edge};
use super::links::{Stub, Wire};
use super::routing::Router;
use crate::Id;
use egui::{Pos2, Rect};
use nestwire_graph::{Node, NodeKey, Scene, Value, Version};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

/// When many nodes arrive at once, holders are folded so that about this many show.
const READABLE: usize = 24;
/// What the user has laid out, or has just been looking at, stays open up to this many.
const FAMILIAR: usize = 500;

#[derive(Default)]
pub struct Diagram {
    /// Each holder before what it holds.
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    pub stubs: Vec<Stub>,
    /// Counts how often it has been made.
    pub revision: u64,
    fields: FxHashMap<NodeKey, Vec<String>>,
    indices: FxHashMap<NodeKey, usize>,
    /// Whether each holder that has been seen is folded.
    folds: FxHashMap<Id, bool>,
    expanded: FxHashSet<Id>,
    /// The outline, and the root or the open module.
    made_for: Option<(u64, NodeKey)>,
    /// The version at which the rows of the cards were last looked at, and a hash of them.
    rows_at: Option<(Version, u64)>,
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
        let card = &self.cards[self.index_of(node)?];
        Some(card.point(node, &socket.port).unwrap_or(card.rect.center()))
    }

    pub fn is_field(&self, node: Node, output: &str) -> bool {
        self.fields.get(&node.key()).is_some_and(|names| names.iter().any(|name| name == output))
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
        if self.made_for == wanted && !self.have_rows_changed(scene) {
            return false;
        }
        self.made_for = wanted;
        self.revision += 1;
        self.fold_newcomers(scene, top);
        let nodes = Vec::from_iter(top.walk(|node| node.key() == top.key() || !self.is_folded(node)).skip(1));
        let card = |&node: &Node| {
            let is_nested = node.holder().is_some_and(|holder| holder.key() != top.key());
            Card::new(scene, node, is_nested, self.is_folded(node), self.is_expanded(node.id()))
        };
        self.cards = nodes.iter().map(card).collect();
        self.indices = nodes.iter().map(|node| node.key()).zip(0..).collect();
        self.rows_at = Some((scene.version_before_draft(), self.hash_of_rows(scene)));
        self.fields.clear();
        for (node, output) in scene.field_outputs() {
            self.fields.entry(node).or_default().push(output.into());
        }
        let former = std::mem::take(&mut self.wires);
        self.link(scene, top, &nodes);
        let mut routes = self.lay_out(&nodes);
        self.shorten_shared_wires(&mut routes);
        self.route(routes, former);
        true
    }

    /// A value that is set or reset gets a row or loses it, but not while it is dragged.
    fn have_rows_changed(&mut self, scene: &Scene) -> bool {
        let version = scene.version_before_draft();
        let Some((_, before)) = self.rows_at.filter(|(seen, _)| *seen != version) else { return false };
        let now = self.hash_of_rows(scene);
        self.rows_at = Some((version, now));
        now != before
    }

    fn hash_of_rows(&self, scene: &Scene) -> u64 {
        let mut hasher = FxHasher::default();
        for node in self.cards.iter().filter_map(|card| scene.by_key(card.key)) {
            for (port, literal) in node.literals() {
                (node.key(), port).hash(&mut hasher);
                if let Value::Text(text) = literal {
                    text.hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }

    /// The cards that are not comments, and the wires between them by their places in that list.
    pub fn boxes_and_edges(&self) -> (Vec<usize>, Vec<Edge>) {
        let boxes = Vec::from_iter((0..self.cards.len()).filter(|&card| self.cards[card].form != Form::Comment));
        let place = |card: usize| boxes.partition_point(|&own| own < card);
        let shortened = self.stubs.iter().map(|stub| &stub.wire).filter(|wire| wire.is_shared);
        let edge = |wire: &Wire| Edge { ends: wire.cards.map(place), ..wire.edge() };
        let edges = self.wires.iter().chain(shortened).map(edge).collect();
        (boxes, edges)
    }

    /// Returns the routes that the layout has found.
    fn lay_out(&mut self, nodes: &[Node]) -> Vec<Option<Vec<Pos2>>> {
        let fixed = |card: usize| nodes[card].canvas().map(Pos2::from);
        let mut frames = Vec::new();
        let mut loose_comments = Vec::new();
        for (index, card) in self.cards.iter_mut().enumerate().filter(|(_, card)| card.form == Form::Comment) {
            let Some(position) = fixed(index) else {
                loose_comments.push(index);
                continue;
            };
            card.rect = card.rect.translate(position.to_vec2());
            frames.push(card.rect);
        }
        let (mut boxes, edges) = self.boxes_and_edges();
        boxes.extend(loose_comments);
        let sizes = Vec::from_iter(boxes.iter().map(|&card| self.cards[card].rect.size()));
        let layout = layout::lay_out(&sizes, &edges, &Vec::from_iter(boxes.iter().map(|&card| fixed(card))), &frames);
        for (card, rect) in boxes.into_iter().zip(layout.rects) {
            self.cards[card].rect = rect;
        }
        layout.routes
    }

    /// A wire without a route goes straight if it can, else as it went before, and else round the cards.
    fn route(&mut self, mut routes: Vec<Option<Vec<Pos2>>>, former: Vec<Wire>) {
        if routes.contains(&None) {
            let key = |route: &[Pos2]| [route[0], route[route.len() - 1]].map(|end| [end.x.to_bits(), end.y.to_bits()]);
            let former = FxHashMap::from_iter(former.into_iter().map(|wire| (key(&wire.route), wire.route)));
            let mut router =
                Router::new(self.cards.iter().filter(|card| card.form == Form::Card).map(|card| card.rect));
            for (wire, route) in self.wires.iter().zip(&mut routes).filter(|(_, route)| route.is_none()) {
                let ends = wire.ends(&self.cards);
                let known = [Some(&ends[..]), former.get(&key(&ends)).map(Vec::as_slice)];
                let clear = known.into_iter().flatten().find(|route| router.is_clear(route)).map(<[_]>::to_vec);
                *route = clear.or_else(|| router.detour(ends[0], ends[1]));
            }
        }
        for (wire, route) in self.wires.iter_mut().zip(routes) {
            wire.is_over = route.is_none();
            wire.route = route.unwrap_or_else(|| wire.ends(&self.cards).into());
            wire.bounds = super::wires::bounds(&wire.route);
        }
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
}
