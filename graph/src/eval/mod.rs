//! The evaluator: results are computed on demand, kept, and computed again only where an edit reaches them.

mod attempt;
mod budget;
mod cache;
mod calls;
mod context;
mod elements;
mod gather;
mod growth;
mod inputs;
mod job;
mod key;
mod lifting;
mod linked;
mod monitor;
mod orders;
mod pull;
mod recording;
mod rig;
mod simulating;
mod spaces;
mod stages;
mod stopwatch;
mod work;
mod worlds;

pub use attempt::Attempt;
pub use context::{Call, Context, ContextId, Entered};
pub use key::{Facet, Outcome, Scope};
pub use monitor::Monitor;

use crate::document::{Change, Document, Slot, Swap};
use crate::kind::Role;
use crate::kind::interface::MODULE;
use crate::value::same_matrix;
use crate::{Limit, Registry, Result};
use attempt::Trace;
use cache::{Cache, NONE, Note, SlotQueue, State};
use key::{Facts, Key};
use std::path::PathBuf;
use std::sync::Arc;
use stopwatch::Stopwatch;
use worlds::Worlds;

/// What evaluation depends on besides the document.
#[derive(Clone)]
pub struct Settings {
    pub registry: Registry,
    pub frame: f64,
    pub limit: u64,
    pub cache_bytes: u64,
    pub monitor: Monitor,
    pub runs_bodies: bool,
    pub keeps_times: bool,
    /// For a linked module: the frame rate of the scene that links it, and the links that lead to it.
    pub fps: Option<f64>,
    pub linked_through: Vec<(PathBuf, Arc<str>)>,
}

impl Settings {
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            frame: 0.0,
            limit: Limit::Elements.get(),
            cache_bytes: Limit::CacheBytes.get(),
            monitor: Monitor::default(),
            runs_bodies: true,
            keeps_times: false,
            fps: None,
            linked_through: Vec::new(),
        }
    }

    /// The most distinct pairs of parameters and remaining depth beneath one instance. Each is a few kilobytes.
    pub fn most_variants(&self) -> u64 {
        (self.limit / 1000).max(1000)
    }

    /// The most elements that one evaluation makes for those. They are all in memory at once.
    pub fn most_variant_elements(&self) -> u64 {
        self.limit / 4
    }

    /// The most items that wires bring to one input.
    pub fn longest_list(&self) -> u64 {
        (self.limit / 100).max(1000)
    }
}

pub struct Evaluator {
    pub settings: Settings,
    /// How many bodies have run, ever.
    pub ran: u64,
    /// Current after [`Self::settle`].
    pub worlds: Worlds,
    pub stopwatch: Stopwatch,
    cache: Cache,
    agenda: pull::Agenda,
    rehomed: SlotQueue,
}

impl Evaluator {
    pub fn new(document: &Document, settings: Settings) -> Self {
        let mut cache = Cache::for_nodes(document.len());
        document.iter().for_each(|(slot, _)| cache.unsettled.push(slot));
        Self {
            settings,
            ran: 0,
            worlds: Worlds::default(),
            stopwatch: Stopwatch::default(),
            cache,
            agenda: Default::default(),
            rehomed: SlotQueue::default(),
        }
    }

    /// Marks what a change has made stale. `change` is the inverse that making it left behind.
    pub fn notice(&mut self, document: &Document, change @ Change { slot, part }: &Change) {
        self.retry_after(document, change);
        self.cache.edits += 1;
        let moves_calls = match part {
            Swap::Node(record) => record.as_ref().is_some_and(|record| record.role().is_definition()),
            Swap::Wires { port, .. } => *port == MODULE && document[*slot].kind.has_module_ports(),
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
                self.cache.links.remove(slot);
                self.cache.touch(*slot, Facts::KIND);
                self.cache.unsettled.push(*slot);
            }
            Swap::Name(_) | Swap::Canvas(_) => {}
            Swap::Literal(port, _) => self.cache.touch(*slot, Facts::of_input(*port)),
            Swap::Wires { port, wires: removed, .. } => {
                self.cache.touch(*slot, Facts::of_input(*port));
                removed.iter().for_each(|wire| self.cache.unsettled.push(wire.from));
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
            self.retry(|overgrown| overgrown.is_timed);
            self.cache.touch(Slot::ROOT, Facts::FRAME);
        }
    }

    fn impose_fps(&mut self, fps: f64) {
        if self.settings.fps.replace(fps) != Some(fps) {
            self.cache.touch(Slot::ROOT, Facts::OWN);
        }
    }

    /// The nodes whose linked files have changed since they were read.
    pub fn outdated_links(&self) -> Vec<Slot> {
        let mut outdated =
            Vec::from_iter(self.cache.links.iter().filter(|link| link.1.is_outdated()).map(|link| *link.0));
        outdated.sort_unstable();
        outdated
    }

    pub fn has_links(&self) -> bool {
        !self.cache.links.is_empty()
    }

    pub fn forget_link(&mut self, slot: Slot) {
        self.cache.links.remove(&slot);
        self.cache.touch(slot, Facts::OWN);
    }

    /// The frames that each simulation has been through.
    pub fn recorded_frames(&self, document: &Document) -> Vec<[f64; 2]> {
        let simulators = document.iter().filter(|(_, node)| node.role().simulates());
        let frames = |(slot, _)| {
            if let Outcome::Recording(recording) = self.settled(slot, Facet::Recording) {
                recording.lock().ok()?.frames()
            } else {
                None
            }
        };
        simulators.filter_map(frames).collect()
    }

    pub fn joints_computed(&self) -> u64 {
        self.cache.joints_computed
    }

    /// Whether anything that [`Self::settle`] has made depends on time.
    pub fn is_timed(&self, document: &Document) -> bool {
        let keys = |(slot, _)| settled_facets(document, slot).map(move |facet| Key::root(slot, facet));
        let mut drawn = document.iter().filter(|(_, node)| node.role().holds()).flat_map(keys);
        drawn.any(|key| self.cache.find(key).is_some_and(|id| self.cache[id].timed))
    }

    /// Each definition that is drawn, with every way in which it is entered at the current frame.
    pub fn calls(&self) -> Vec<Call> {
        let current = self.cache.all().filter(|memo| memo.key.facet == Facet::Contents && memo.state == State::Fresh);
        let contexts = current.map(|memo| (memo.key.slot, &self.cache.contexts[memo.key.context]));
        let now = contexts.filter(|(_, context)| context.frame.is_none());
        now.map(|(definition, context)| Call { definition, entered: context.entered.clone() }).collect()
    }

    /// Answers a question about a node, evaluating what it reads. The question may be asked several times.
    pub fn ask<T>(
        &mut self,
        document: &Document,
        about: Slot,
        mut question: impl FnMut(&mut Attempt) -> T,
    ) -> Result<T> {
        let mut trace = Trace::default();
        loop {
            trace.clear();
            let (settings, cache, key) = (&self.settings, &mut self.cache, Key::root(about, Facet::Own));
            let answer = question(&mut Attempt { document, settings, cache, trace: &mut trace, id: NONE, key });
            if trace.missing.is_empty() {
                self.cache.keep_within(self.settings.cache_bytes);
                self.cache.collect_garbage(|slot| document.get(slot).is_some());
                return Ok(answer);
            }
            self.pull(document, &trace.missing)?;
        }
    }

    /// Brings every world matrix and all geometry up to date, at the cost of what has changed since the last time.
    pub fn settle(&mut self, document: &Document) -> Result<()> {
        let mut wanted = Vec::new();
        for index in 0..self.cache.unsettled.slots().len() {
            let slot = self.cache.unsettled.slots()[index];
            wanted.extend(settled_facets(document, slot).map(|facet| self.cache.find_or_add(Key::root(slot, facet))));
        }
        self.pull(document, &wanted)?;
        let cache = &self.cache;
        let local = |slot| kept(cache, slot, Facet::Local).matrix();
        self.worlds.update(document, self.rehomed.slots(), cache.unsettled.slots(), local);
        self.rehomed.clear();
        self.cache.unsettled.clear();
        self.cache.keep_within(self.settings.cache_bytes);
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
            key.context == ContextId::ROOT && settled_facets(document, key.slot).any(|facet| facet == key.facet)
        };
        let mut notes = self.cache.notes_in_use(is_settled);
        notes.sort_unstable();
        notes.dedup();
        notes
    }

    /// Evaluates everything again from nothing, and lists the kept results that differ.
    pub fn audit(&mut self, document: &Document) -> Result<Vec<String>> {
        self.settle(document)?;
        let mut fresh = Self::new(document, Settings { cache_bytes: u64::MAX, ..self.settings.clone() });
        fresh.settle(document)?;
        let comparable = self.cache.all().filter(|memo| {
            memo.key.context == ContextId::ROOT
                && memo.key.facet.skin().is_none_or(|skin| document.get(skin).is_some())
                && memo.state == State::Fresh
                && !memo.is_evicted
                && document.get(memo.key.slot).is_some()
        });
        let pairs: Vec<_> = comparable.map(|memo| (memo, fresh.cache.find_or_add(memo.key))).collect();
        fresh.pull(document, &pairs.iter().map(|pair| pair.1).collect::<Vec<_>>())?;

        let differs = |slot: Slot, facet: Facet| {
            format!("the kept {facet:?} of `{}` differs from a fresh one", document[slot].id)
        };
        let mut compared = Default::default();
        let stale = pairs.iter().filter(|(memo, id)| !memo.outcome.equals(&fresh.cache[*id].outcome, &mut compared));
        let mut problems: Vec<_> = stale.map(|(memo, _)| differs(memo.key.slot, memo.key.facet)).collect();
        let misplaced =
            document.iter().filter(|(slot, _)| !same_matrix(self.worlds.get(*slot), fresh.worlds.get(*slot)));
        problems.extend(misplaced.map(|(slot, _)| differs(slot, Facet::World)));
        if self.notes(document) != fresh.notes(document) {
            problems.push("the kept errors and warnings differ from fresh ones".into());
        }
        Ok(problems)
    }
}

/// The results of a node that [`Evaluator::settle`] keeps up to date.
fn settled_facets(document: &Document, slot: Slot) -> impl Iterator<Item = Facet> + use<> {
    let facets = document.get(slot).map(|node| node.role()).map(|role| {
        // A value node that feeds others is theirs to ask for, which leaves the other branch of a switch alone.
        let has_own = matches!(role, Role::Fixture(_) | Role::Unknown) || !role.holds() && !document.feeds_any(slot);
        [
            (has_own, Facet::Own),
            (role.is_placed(), Facet::Local),
            (role.holds(), Facet::Scope),
            (role.draws(), Facet::Drawn),
            (document[slot].kind.links, Facet::Contents),
        ]
    });
    facets.into_iter().flatten().filter_map(|(has, facet)| has.then_some(facet))
}

fn kept(cache: &Cache, slot: Slot, facet: Facet) -> &Outcome {
    let memo = cache.find(Key::root(slot, facet)).map(|id| &cache[id]);
    memo.filter(|memo| memo.state == State::Fresh).map_or(&Outcome::Unset, |memo| &memo.outcome)
}
