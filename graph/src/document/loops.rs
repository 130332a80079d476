//! Finding results that would depend on themselves.

use super::reads::{MODULE_PARTS, PARTS, Part, Vertex, fed_by};
use super::{Change, Document, Homes, Slot, Swap};
use crate::{Error, ErrorKind, Result};
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

/// The nodes whose reads have grown since the last check. Any new loop passes through one of them.
#[derive(Debug, Default)]
pub struct Suspects(Vec<Slot>);

impl Suspects {
    /// Takes note of a change that has just been made.
    pub fn note(&mut self, document: &Document, Change { slot, part }: &Change) {
        match part {
            Swap::Wires { port, .. } if document[*slot].is_wired(*port) => self.0.push(*slot),
            // Only inputs that cannot be wired decide what is read.
            Swap::Literal(port, _) if !document[*slot].kind.input(*port).wirable => self.0.push(*slot),
            Swap::Kind(_) => self.0.push(*slot),
            Swap::Held { at, count, .. } => self.0.extend(document[*slot].held.range(*at..at + count)),
            _ => {}
        }
    }

    /// Refuses a loop through any suspect, and otherwise clears them.
    pub fn acquit(&mut self, document: &Document) -> Result<()> {
        // Nesting alone makes no loop, so searching from every wire finds them all. That bounds the effort here.
        let wires = document.readers.pairs().len();
        let mut budget = if wires == 0 { 0 } else { 64 + (wires + document.len()) / 4 };
        let alive = self.0.iter().filter(|&&slot| document.get(slot).is_some());
        let parts = PARTS.iter().chain(MODULE_PARTS.iter().filter(|_| document.has_definitions()));
        for vertex in alive.flat_map(|&slot| parts.clone().map(move |&part| (slot, part))) {
            if !document.is_quickly_cleared(vertex, &mut budget) {
                document.check_loops()?;
                break;
            }
        }
        self.0.clear();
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
        let [mut upstream, mut downstream] = [Region::default(), Region::default()];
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
        self.find_loop().map_or(Ok(()), |nodes| Err(self.loop_error("a result would depend on itself", "→", &nodes)))
    }

    /// The nodes along one loop in the direction that values flow, the first again at the end.
    pub fn find_loop(&self) -> Option<Vec<Slot>> {
        let mut region = Region::default();
        for (from, reader) in self.readers.pairs() {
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
        let plain = graph.filter_map(
            |_, vertex| Some(*vertex),
            |edge, ()| {
                let (reader, read) = graph.edge_endpoints(edge)?;
                (!is_call(graph[reader], graph[read])).then_some(())
            },
        );
        let is_ring = |ring: &Vec<NodeIndex>| ring.len() > 1 || plain.contains_edge(ring[0], ring[0]);
        let path = match kosaraju_scc(&plain).into_iter().find(is_ring) {
            Some(ring) => astar(&plain, ring[0], |end| plain.contains_edge(end, ring[0]), |_| 1, |_| 0)?.1,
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

    /// A recursion ends, since each call takes a level. A loop through a wire that enters a definition starts it anew.
    fn way_back_in(&self, graph: &DiGraph<Vertex, ()>) -> Option<(NodeIndex, NodeIndex)> {
        let mut homes = Homes::new(self);
        kosaraju_scc(graph).into_iter().filter(|ring| ring.len() > 1).find_map(|ring| {
            let members = FxHashSet::from_iter(ring.iter().copied());
            let edges = ring.iter().flat_map(|&reader| graph.neighbors(reader).map(move |read| (reader, read)));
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
