//! Finding results that would depend on themselves, before anything is evaluated.
//!
//! When an edit ends, each node whose reads grew is searched upstream and downstream in turn, so the smaller side sets
//! the cost. Past a budget, one topological sort of all that the wires reach decides instead.

mod reads;

pub use reads::{Of, Part, Rules, Vertex};

use crate::document::{Change, Document, Homes, Slot, Swap};
use crate::eval::facets::advice_on_loop;
use crate::eval::facets::fed_by;
use crate::{Error, ErrorKind, Result};
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use reads::{MODULE_PARTS, PARTS};
use rustc_hash::{FxHashMap, FxHashSet};

/// In vertices. So few are always cheaper to explore than a sort is to set up.
const LEAST_BUDGET: usize = 64;

/// The nodes that have changed since the last check. Any new loop passes through one of them.
#[derive(Debug, Default)]
pub struct LoopCandidates {
    /// Their reads have grown.
    readers: Vec<Slot>,
    /// They have a new holder. If that is in another definition, a wire beneath them may now be a way back into one.
    moved: Vec<Slot>,
}

impl LoopCandidates {
    /// Takes note of a change that has just been made.
    pub fn note(&mut self, document: &Document, Change { slot, part }: &Change) {
        match part {
            Swap::Wires { port, .. } if document[*slot].is_wired(*port) => self.readers.push(*slot),
            // Only inputs that cannot be wired decide what is read.
            Swap::Literal(port, _) if !document[*slot].kind.input(*port).wirable => self.readers.push(*slot),
            Swap::Kind(_) => self.readers.push(*slot),
            Swap::Held { at, count, .. } => self.moved.extend(document[*slot].held.range(*at..at + count)),
            _ => {}
        }
    }

    /// Refuses a loop through any of them, and otherwise clears them.
    pub fn check(&mut self, document: &Document) -> Result<()> {
        // Nesting alone makes no loop, so searching from every wire finds them all. That bounds the effort here.
        let wires = document.wired_pairs().len();
        let mut budget = if wires == 0 { 0 } else { LEAST_BUDGET + (wires + document.len()) / 4 };
        let is_alive = |slot: &Slot| document.get(*slot).is_some();
        let most_beneath = if document.has_definitions() { usize::MAX } else { 0 };
        let with_contents = |slot: Slot| [slot].into_iter().chain(document.subtree(slot).skip(1).take(most_beneath));
        let moved = self.moved.iter().copied().filter(is_alive).flat_map(with_contents);
        let candidates = self.readers.iter().copied().filter(is_alive).chain(moved);
        let module_parts = if document.has_definitions() { &MODULE_PARTS[..] } else { &[] };
        let parts = PARTS.iter().chain(module_parts);
        for vertex in candidates.flat_map(|slot| parts.clone().map(move |&part| (slot, part))) {
            if !document.is_quickly_cleared(vertex, &mut budget) {
                document.check_loops()?;
                break;
            }
        }
        self.readers.clear();
        self.moved.clear();
        Ok(())
    }
}

/// The part of the graph of reads that can be reached from some vertices, explored one vertex at a time.
#[derive(Default)]
struct Region {
    graph: DiGraph<Vertex, ()>,
    indices: FxHashMap<Vertex, NodeIndex>,
    explored: usize,
    neighbours: Vec<Vertex>,
}

impl Region {
    fn include(&mut self, vertex: Vertex) -> NodeIndex {
        *self.indices.entry(vertex).or_insert_with(|| self.graph.add_node(vertex))
    }

    fn is_complete(&self) -> bool {
        self.explored == self.graph.node_count()
    }

    fn explore(&mut self, neighbours_of: impl Fn(Vertex, &mut Vec<Vertex>)) {
        let from = NodeIndex::new(self.explored);
        self.explored += 1;
        neighbours_of(self.graph[from], &mut self.neighbours);
        while let Some(neighbour) = self.neighbours.pop() {
            let to = self.include(neighbour);
            self.graph.add_edge(from, to, ());
        }
    }

    fn returns_to_start(&self) -> bool {
        self.graph.neighbors_directed(NodeIndex::new(0), petgraph::Incoming).next().is_some()
    }
}

/// Whether it is an instance's read of its definition.
fn is_call(reader: Vertex, read: Vertex) -> bool {
    matches!((reader.1, read.1), (Part::Content, Part::Drawing) | (Part::Results, Part::Results))
}

impl Document {
    /// Searches upstream and downstream in turn, so that the smaller side decides the cost.
    fn is_quickly_cleared(&self, vertex: Vertex, budget: &mut usize) -> bool {
        let mut upstream = Region::default();
        let mut downstream = Region::default();
        upstream.include(vertex);
        downstream.include(vertex);
        while *budget > 0 && !upstream.returns_to_start() && !downstream.returns_to_start() {
            if upstream.is_complete() || downstream.is_complete() {
                return true;
            }
            *budget -= 1;
            if upstream.graph.edge_count() <= downstream.graph.edge_count() {
                upstream.explore(|vertex, found| self.reads(vertex, found));
            } else {
                downstream.explore(|vertex, found| self.read_by(vertex, found));
            }
        }
        false
    }

    /// Refuses any loop in the document, and spells it out.
    pub fn check_loops(&self) -> Result<()> {
        let Some(nodes) = self.find_loop() else { return Ok(()) };
        let error = self.loop_error("a result would depend on itself", "→", &nodes);
        match advice_on_loop(self, &nodes) {
            Some(advice) => Err(Error::new(ErrorKind::Cycle, format_args!("{error}. {advice}"))),
            None => Err(error),
        }
    }

    /// The nodes along one loop in the direction that values flow, the first again at the end.
    pub fn find_loop(&self) -> Option<Vec<Slot>> {
        let mut region = Region::default();
        for (from, reader) in self.wired_pairs() {
            let wires = self[reader].wires.iter().filter(|wire| wire.from == from);
            for part in wires.filter_map(|wire| fed_by(&self[reader], wire.input)) {
                region.include((reader, part));
            }
        }
        while !region.is_complete() {
            region.explore(|vertex, found| self.reads(vertex, found));
        }
        let graph = &region.graph;
        petgraph::algo::toposort(graph, None).err()?;
        let without_calls = graph.filter_map(
            |_, vertex| Some(*vertex),
            |edge, ()| {
                let (reader, read) = graph.edge_endpoints(edge)?;
                if is_call(graph[reader], graph[read]) { None } else { Some(()) }
            },
        );
        let is_component =
            |component: &Vec<NodeIndex>| component.len() > 1 || without_calls.contains_edge(component[0], component[0]);
        let path = match kosaraju_scc(&without_calls).into_iter().find(is_component) {
            Some(component) => {
                astar(&without_calls, component[0], |end| without_calls.contains_edge(end, component[0]), |_| 1, |_| 0)?
                    .1
            }
            None => {
                let (reader, read) = self.way_back_in(graph)?;
                astar(graph, read, |end| end == reader, |_| 1, |_| 0)?.1
            }
        };
        let mut nodes: Vec<Slot> = path.iter().rev().map(|&index| graph[index].0).collect();
        nodes.dedup();
        if nodes.len() == 1 || nodes.first() != nodes.last() {
            nodes.push(nodes[0]);
        }
        Some(nodes)
    }

    /// A wire that enters a definition and lies on a loop through calls, as (reader, read).
    ///
    /// A `branch` that holds an instance of `branch` is such a loop, but it ends: each call takes a level of `depth`.
    /// Now wire the geometry of a `tree` outside, an instance of `branch`, to a node in `branch`. Every level reads
    /// `tree`, which has all its levels again, so that never ends.
    fn way_back_in(&self, graph: &DiGraph<Vertex, ()>) -> Option<(NodeIndex, NodeIndex)> {
        let mut homes = Homes::new(self);
        kosaraju_scc(graph).into_iter().filter(|component| component.len() > 1).find_map(|component| {
            let members = FxHashSet::from_iter(component.iter().copied());
            let edges = component.iter().flat_map(|&reader| graph.neighbors(reader).map(move |read| (reader, read)));
            edges.filter(|(_, read)| members.contains(read)).find(|&(reader, read)| {
                !is_call(graph[reader], graph[read]) && homes.of(graph[reader].0) != homes.of(graph[read].0)
            })
        })
    }

    pub fn loop_error(&self, what: &str, link: &str, nodes: &[Slot]) -> Error {
        const SHOWN: usize = 20;
        let mut ids: Vec<String> = nodes.iter().map(|&slot| self[slot].id.to_string()).collect();
        if let Some(hidden @ 2..) = ids.len().checked_sub(2 * SHOWN) {
            ids.splice(SHOWN..SHOWN + hidden, [format!("({hidden} more)")]);
        }
        Error::new(ErrorKind::Cycle, format_args!("{what}: {}", ids.join(&format!(" {link} "))))
    }
}
