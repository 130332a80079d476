//! The evaluator: results are computed on demand, kept, and computed again only where an edit reaches them.
//!
//! [`engine`] does that for any result, [`facets`] has the results that there are, and [`loops`] keeps them acyclic.

mod audit;
mod engine;
mod facets;
mod loops;
mod settings;
mod shortage;

pub use engine::{Context, ContextId, Invocation, Monitor, Query};
pub use facets::{Call, Facet, Outcome, Scope};
pub use loops::LoopCandidates;
pub use settings::Settings;

use crate::Result;
use crate::document::{Change, Document, Slot, Swap};
use crate::kind::RoleInput;
use engine::{Cache, Dependencies, Facts, Key, NONE, Note, SlotQueue, State, Stopwatch, Worklist};
use facets::Worlds;
use rustc_hash::FxHashSet;

pub struct Evaluator {
    pub settings: Settings,
    /// How many bodies have run, ever.
    pub ran: u64,
    /// Current after [`Self::settle`].
    pub worlds: Worlds,
    pub stopwatch: Stopwatch,
    cache: Cache,
    worklist: Worklist,
    /// The nodes that have changed their holder since the last [`Self::settle`].
    rehomed: SlotQueue,
}

impl Evaluator {
    pub fn new(document: &Document, settings: Settings) -> Self {
        let mut cache = Cache::for_nodes(document.len());
        for (slot, _) in document.iter() {
            cache.unsettled.push(slot);
        }
        Self {
            settings,
            ran: 0,
            worlds: Worlds::default(),
            stopwatch: Stopwatch::default(),
            cache,
            worklist: Default::default(),
            rehomed: SlotQueue::default(),
        }
    }

    /// Marks what a change has made stale. `change` is the inverse that making it left behind.
    pub fn notice(&mut self, document: &Document, change @ Change { slot, part }: &Change) {
        self.retry_after(document, change);
        self.cache.edits += 1;
        let moves_calls = match part {
            Swap::Node(record) => record.as_ref().is_some_and(|record| record.role().is_definition()),
            Swap::Wires { port, .. } => *port == document[*slot].port(RoleInput::Module),
            Swap::Kind(_) | Swap::Held { .. } => document.has_definitions(),
            _ => false,
        };
        if moves_calls {
            self.cache.touch(Slot::ROOT, Facts::CALLS);
        }
        if matches!(part, Swap::Node(None)) && document[*slot].kind.is_bone {
            self.cache.touch(Slot::ROOT, Facts::BONES);
        }
        match part {
            Swap::Node(_) | Swap::Kind(_) => {
                self.stopwatch.forget(*slot);
                self.cache.facets.linked_files.remove(slot);
                self.cache.touch(*slot, Facts::KIND);
                self.cache.unsettled.push(*slot);
            }
            Swap::Name(_) | Swap::Canvas(_) => {}
            Swap::Literal(port, _) => self.cache.touch(*slot, Facts::of_input(*port)),
            Swap::Wires { port, wires: removed, .. } => {
                self.cache.touch(*slot, Facts::of_input(*port));
                for wire in removed {
                    self.cache.unsettled.push(wire.from);
                }
            }
            Swap::Held { at, count, nodes } => {
                self.cache.touch(*slot, Facts::HELD);
                for &moved in nodes.iter().chain(document[*slot].held.range(*at..at + count)) {
                    self.cache.touch(moved, Facts::HOLDER);
                    self.rehomed.push(moved);
                }
            }
        }
    }

    pub fn seek(&mut self, frame: f64) {
        if std::mem::replace(&mut self.settings.frame, frame) != frame {
            self.retry(|over_limit| over_limit.is_timed);
            self.cache.touch(Slot::ROOT, Facts::FRAME);
        }
    }

    fn impose_fps(&mut self, fps: f64) {
        if self.settings.fps.replace(fps) != Some(fps) {
            self.cache.touch(Slot::ROOT, Facts::OWN);
        }
    }

    pub fn joints_computed(&self) -> u64 {
        self.cache.facets.joints_computed
    }

    /// Whether anything that [`Self::settle`] has made depends on time.
    pub fn is_timed(&self, document: &Document) -> bool {
        let is_timed = |slot| Facet::settled(document, slot).any(|facet| self.is_result_timed(slot, facet));
        document.iter().any(|(slot, node)| node.role().holds() && is_timed(slot))
    }

    /// The results, in any context, that have read that facet of any of those nodes, however indirectly.
    pub fn dependents(&self, nodes: &[Slot], facet: Facet) -> FxHashSet<(Slot, Facet)> {
        let mut waiting = Vec::from_iter(nodes.iter().filter_map(|&slot| self.cache.find(Key::root(slot, facet))));
        let mut seen = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            waiting.extend(self.cache[id].readers.iter().map(|edge| edge.memo).filter(|&reader| seen.insert(reader)));
        }
        seen.into_iter().map(|id| (self.cache[id].key.slot, self.cache[id].key.facet)).collect()
    }

    /// The nodes that the settled results of those have read, however indirectly.
    pub fn sources_of(&self, document: &Document, nodes: &FxHashSet<Slot>) -> FxHashSet<Slot> {
        let keys =
            nodes.iter().flat_map(|&slot| Facet::settled(document, slot).map(move |facet| Key::root(slot, facet)));
        let tops = Vec::from_iter(keys.filter_map(|key| self.cache.find(key)));
        self.cache.behind(&tops).map(|id| self.cache[id].key.slot).collect()
    }

    /// Whether one result depends on time.
    pub fn is_result_timed(&self, slot: Slot, facet: Facet) -> bool {
        self.cache.find(Key::root(slot, facet)).is_some_and(|id| self.cache[id].timed)
    }

    /// Answers a question about a node, evaluating what it reads. The question may be asked several times.
    pub fn ask<T>(&mut self, document: &Document, about: Slot, mut question: impl FnMut(&mut Query) -> T) -> Result<T> {
        self.retry_for_memory(document);
        let mut dependencies = Dependencies::default();
        loop {
            dependencies.clear();
            let settings = &self.settings;
            let cache = &mut self.cache;
            let key = Key::root(about, Facet::Own);
            let answer =
                question(&mut Query { document, settings, cache, dependencies: &mut dependencies, id: NONE, key });
            if dependencies.missing.is_empty() {
                self.cache.keep_within(self.settings.cache_bytes());
                self.cache.collect_garbage(|slot| document.get(slot).is_some());
                return Ok(answer);
            }
            self.pull(document, &dependencies.missing)?;
        }
    }

    /// Brings every world matrix and all geometry up to date, at the cost of what has changed since the last time.
    pub fn settle(&mut self, document: &Document) -> Result<()> {
        self.retry_for_memory(document);
        let mut wanted = Vec::new();
        for index in 0..self.cache.unsettled.slots().len() {
            let slot = self.cache.unsettled.slots()[index];
            wanted.extend(Facet::settled(document, slot).map(|facet| self.cache.find_or_add(Key::root(slot, facet))));
        }
        self.pull(document, &wanted)?;
        let cache = &self.cache;
        let local = |slot| kept(cache, slot, Facet::Local).matrix();
        self.worlds.update(document, self.rehomed.slots(), cache.unsettled.slots(), local);
        self.rehomed.clear();
        self.cache.unsettled.clear();
        self.cache.keep_within(self.settings.cache_bytes());
        self.cache.collect_garbage(|slot| document.get(slot).is_some());
        Ok(())
    }

    /// One of the results that [`Self::settle`] makes.
    pub fn settled(&self, slot: Slot, facet: Facet) -> &Outcome {
        kept(&self.cache, slot, facet)
    }

    /// Why a node has just failed.
    pub fn error_of(&self, slot: Slot) -> Option<&str> {
        let current = self.cache.notes.iter().filter(|(id, _)| self.cache[**id].state == State::Fresh);
        current
            .flat_map(|(_, notes)| notes)
            .filter(|note| note.node == slot && note.is_error)
            .map(|note| &*note.message)
            .min()
    }

    /// The errors and warnings of the settled scene, each once.
    pub fn notes(&self, document: &Document) -> Vec<&Note> {
        let is_settled = |key: Key| {
            key.context == ContextId::ROOT && Facet::settled(document, key.slot).any(|facet| facet == key.facet)
        };
        let mut notes = self.cache.notes_in_use(is_settled);
        notes.sort_unstable();
        notes.dedup();
        notes
    }
}

fn kept(cache: &Cache, slot: Slot, facet: Facet) -> &Outcome {
    let memo = cache.find(Key::root(slot, facet)).map(|id| &cache[id]);
    memo.filter(|memo| memo.state == State::Fresh).map_or(&Outcome::Unset, |memo| &memo.outcome)
}
