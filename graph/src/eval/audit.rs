//! Checking the evaluator against itself: its memos against fresh ones, and its reads against the declared ones.

use crate::document::{Document, Slot};
use crate::eval::engine::{Cache, ContextId, Key, State};
use crate::eval::facets::{Facet, Vertices};
use crate::eval::loops::Vertex;
use crate::eval::{Evaluator, Settings};
use crate::placement::same_matrix;
use crate::{Error, ErrorKind, Limit, Result};
use rustc_hash::{FxHashMap, FxHashSet};

/// Checking the reads takes time in the square of the nodes, so it is for debug builds and documents up to this size.
const MOST_NODES_FOR_READS: usize = 200;

impl Evaluator {
    /// Evaluates everything again from nothing, and lists the kept results that differ.
    pub fn audit(&mut self, document: &Document) -> Result<Vec<String>> {
        self.settle(document)?;
        let host = self.settings.host.clone().with_limit(Limit::CacheBytes, u64::MAX);
        let mut fresh = Self::new(document, Settings { host, ..self.settings.clone() });
        fresh.settle(document)?;
        if let Some(node) = self.cache.shortage.first().or(fresh.cache.shortage.first()) {
            let cause = format_args!("there is no memory to evaluate `{}` afresh", document[node].id);
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let comparable = self.cache.all().filter(|memo| {
            memo.key.context == ContextId::ROOT
                && memo.key.facet.other_node().is_none_or(|other| document.get(other).is_some())
                && memo.state == State::Fresh
                && !memo.is_evicted
                && document.get(memo.key.slot).is_some()
        });
        let (kept, wanted): (Vec<_>, Vec<_>) = comparable.map(|memo| (memo, fresh.cache.find_or_add(memo.key))).unzip();
        fresh.pull(document, &wanted)?;

        let differs =
            |slot: Slot, facet| format!("the kept {facet:?} of `{}` differs from a fresh one", document[slot].id);
        let mut problems = Vec::new();
        let mut compared = Default::default();
        for (memo, id) in kept.into_iter().zip(wanted) {
            if !memo.outcome.equals(&fresh.cache[id].outcome, &mut compared) {
                problems.push(differs(memo.key.slot, memo.key.facet));
            }
        }
        for (slot, _) in document.iter() {
            if !same_matrix(self.worlds.get(slot), fresh.worlds.get(slot)) {
                problems.push(differs(slot, Facet::World));
            }
        }
        if self.notes(document) != fresh.notes(document) {
            problems.push("the kept errors and warnings differ from fresh ones".into());
        }
        if cfg!(debug_assertions) && document.len() <= MOST_NODES_FOR_READS {
            problems.extend(undeclared_reads(document, &fresh.cache));
            problems.extend(fresh.unwatched_by_recordings(document));
        }
        Ok(problems)
    }
}

/// The reads that the evaluator has made although the loop check knows no path for them.
fn undeclared_reads(document: &Document, cache: &Cache) -> Vec<String> {
    let mut reachable: FxHashMap<Vec<Vertex>, FxHashSet<Vertex>> = FxHashMap::default();
    let mut problems = Vec::new();
    for reader in cache.all().filter(|memo| memo.state == State::Fresh) {
        let own = match Facet::vertices(document, cache, reader) {
            Vertices::These(own) => own,
            Vertices::Source => Vec::new(),
            Vertices::Sink | Vertices::Transparent => continue,
        };
        let allowed = reachable.entry(own).or_insert_with_key(|own| reachable_from(document, own));
        let mut waiting = Vec::from_iter(reader.reads.iter().map(|edge| &cache[edge.memo]));
        while let Some(read) = waiting.pop() {
            let is_declared = match Facet::vertices(document, cache, read) {
                Vertices::These(vertices) => vertices.iter().all(|vertex| allowed.contains(vertex)),
                Vertices::Source => true,
                Vertices::Sink => false,
                Vertices::Transparent => {
                    waiting.extend(read.reads.iter().map(|edge| &cache[edge.memo]));
                    true
                }
            };
            if !is_declared && !Facet::is_unforeseeable(document, reader.key, read.key) {
                let name = |key: Key| format!("the {:?} of `{}`", key.facet, document[key.slot].id);
                problems.push(format!("{} reads {}, which no facet declares", name(reader.key), name(read.key)));
            }
        }
    }
    problems
}

fn reachable_from(document: &Document, start: &[Vertex]) -> FxHashSet<Vertex> {
    let mut reached = FxHashSet::default();
    let mut waiting = start.to_vec();
    while let Some(vertex) = waiting.pop() {
        if reached.insert(vertex) {
            document.reads(vertex, &mut waiting);
        }
    }
    reached
}
