//! One try at computing a result, which records everything that it reads.
//!
//! A read of a result that is not ready gives a placeholder and dooms the attempt. It goes on all the same, so that
//! a holder of many nodes asks for them all at once. `ready()?` stops it before a placeholder could steer anything.

use super::Settings;
use super::cache::{Cache, MemoId, Note, State};
use super::context::{Context, ContextId};
use super::job::Job;
use super::key::{Facet, Facts, Key, Outcome};
use crate::document::{Document, NodeRecord, Slot};
use crate::{Error, Value};
use std::fmt::Display;

pub enum Step {
    Done(Outcome),
    Job(Job),
}

#[derive(Default)]
pub struct Trace {
    pub reads: Vec<MemoId>,
    pub missing: Vec<MemoId>,
    pub facts: Facts,
    pub timed: bool,
    pub varies: bool,
    pub notes: Vec<Note>,
    pub ran: u64,
    /// A buffer for the arguments of value nodes.
    pub arguments: Vec<Value>,
}

impl Trace {
    pub fn clear(&mut self) {
        self.reads.clear();
        self.missing.clear();
        self.notes.clear();
        (self.facts, self.timed, self.varies, self.ran) = (Facts::KIND, false, false, 0);
    }
}

pub struct Attempt<'a> {
    pub document: &'a Document,
    pub settings: &'a Settings,
    pub cache: &'a mut Cache,
    pub trace: &'a mut Trace,
    /// The memo being computed; `NONE` for a query, which is not kept.
    pub id: MemoId,
    pub key: Key,
}

impl<'a> Attempt<'a> {
    pub fn new(
        document: &'a Document,
        settings: &'a Settings,
        cache: &'a mut Cache,
        id: MemoId,
        trace: &'a mut Trace,
    ) -> Self {
        Self { document, settings, key: cache[id].key, cache, trace, id }
    }

    /// `None` if it has to wait.
    pub fn compute(&mut self) -> Option<Step> {
        let Key { slot, facet, .. } = self.key;
        if self.document.get(slot).is_none() {
            return Some(Step::Done(Outcome::Unset));
        }
        Some(Step::Done(match facet {
            Facet::Own => self.compute_own()?,
            Facet::Local => self.compute_local()?.into(),
            Facet::World => self.compute_world().into(),
            Facet::Pivot => Outcome::Value(self.compute_pivot().into()),
            Facet::Handle => self.compute_handle().into(),
            Facet::Origins => self.compute_origins(),
            Facet::Scope => Outcome::Scope(self.compute_scope()),
            Facet::NearestModifier => self.compute_nearest_modifier()?,
            Facet::Home => self.compute_home(),
            Facet::Stage(0) => return self.compute_source(),
            Facet::Stage(count) => self.compute_stage(count)?,
            Facet::Work => return self.compute_work(),
            Facet::Combined => self.compute_combined()?,
            Facet::Drawn => self.compute_drawn()?,
            Facet::Gathered => self.compute_gathered()?,
            Facet::Contents => self.compute_contents()?,
            Facet::Result(port) => self.compute_result(port),
            Facet::Running => self.compute_running(),
            Facet::Feed => self.compute_feed()?,
            Facet::Recording => self.compute_recording(),
            Facet::Simulated => self.compute_simulated()?,
            Facet::Rig => self.compute_rig()?,
            Facet::InRig(skin) => self.compute_in_rig(skin)?,
            Facet::Joint(skin, binding) => self.compute_joint(skin, binding as usize)?,
            Facet::Recursions => self.compute_recursions(),
            Facet::Watch(facts) => {
                self.watch(slot, facts);
                Outcome::Unset
            }
        }))
    }

    /// The node whose result this is.
    pub fn node(&self) -> &'a NodeRecord {
        &self.document[self.key.slot]
    }

    pub fn context(&self) -> &Context {
        &self.cache.contexts[self.key.context]
    }

    pub fn ready(&self) -> Option<()> {
        self.trace.missing.is_empty().then_some(())
    }

    pub fn read(&mut self, slot: Slot, facet: Facet) -> &Outcome {
        self.read_in(self.key.context, slot, facet)
    }

    pub fn read_in(&mut self, context: ContextId, slot: Slot, facet: Facet) -> &Outcome {
        let key = Key { slot, context, facet };
        let id = if context == ContextId::ROOT { self.link(key) } else { self.resolve(context, slot, facet) };
        self.outcome(id)
    }

    /// What does not depend on parameters is shared by all instances, through the definition's own results.
    pub fn resolve(&mut self, context: ContextId, slot: Slot, facet: Facet) -> MemoId {
        if facet == Facet::Work {
            return self.link(Key { slot, context, facet });
        }
        if let Context { entered: Some(_), frame } = self.cache.contexts[context] {
            let by_default =
                frame.map_or(ContextId::ROOT, |_| self.cache.contexts.intern(Context { entered: None, frame }));
            let was_timed = self.trace.timed;
            let id = self.resolve_in_time(by_default, slot, facet);
            if self.cache[id].state != State::Fresh || !self.cache[id].varies {
                return id;
            }
            self.trace.timed = was_timed;
        }
        self.resolve_in_time(context, slot, facet)
    }

    /// What does not depend on time is shared by all other times, through frame 0.
    fn resolve_in_time(&mut self, context: ContextId, slot: Slot, facet: Facet) -> MemoId {
        const FRAME_ZERO: Option<u64> = Some(0);
        let frame = self.cache.contexts[context].frame;
        if frame.is_some() && frame != FRAME_ZERO {
            let at_zero = Context { frame: FRAME_ZERO, ..self.cache.contexts[context].clone() };
            let (at_zero, was_timed) = (self.cache.contexts.intern(at_zero), self.trace.timed);
            let id = self.link(Key { slot, context: at_zero, facet });
            self.trace.timed = was_timed;
            if self.cache[id].state != State::Fresh || !self.cache[id].timed {
                return id;
            }
        }
        self.link(Key { slot, context, facet })
    }

    fn link(&mut self, key: Key) -> MemoId {
        let id = self.cache.find_or_add(key);
        if self.cache[id].is_evicted && self.cache[id].state == State::Fresh {
            self.cache[id].state = State::Dirty;
        }
        if self.cache[id].state == State::Fresh {
            self.trace.reads.push(id);
            self.trace.timed |= self.cache[id].timed;
            self.trace.varies |= self.cache[id].varies;
        } else {
            self.trace.missing.push(id);
        }
        id
    }

    fn outcome(&self, id: MemoId) -> &Outcome {
        if self.cache[id].state == State::Fresh { &self.cache[id].outcome } else { &Outcome::Unset }
    }

    /// Notes that the result depends on those facts of a node.
    pub fn watch(&mut self, slot: Slot, facts: Facts) {
        if slot == self.key.slot {
            self.trace.facts = self.trace.facts.with(facts);
            return;
        }
        // A watch has nothing to compute, so it is made fresh on the spot.
        let id = self.cache.find_or_add(Key::root(slot, Facet::Watch(facts)));
        let revision = self.cache.revision;
        let memo = &mut self.cache[id];
        if memo.state != State::Fresh && memo.first_waiter == super::cache::NONE {
            (memo.state, memo.facts, memo.changed_at) = (State::Fresh, facts.with(Facts::KIND), revision);
        }
        self.link(Key::root(slot, Facet::Watch(facts)));
    }

    pub fn holder(&mut self, slot: Slot) -> Option<Slot> {
        self.watch(slot, Facts::HOLDER);
        self.document.holder(slot)
    }

    pub fn held(&mut self, slot: Slot) -> impl DoubleEndedIterator<Item = Slot> + use<'a> {
        self.watch(slot, Facts::HELD);
        self.document[slot].held.iter().copied()
    }

    pub fn note(&mut self, node: Slot, is_error: bool, message: impl Display) {
        self.trace.notes.push(Note { node, is_error, message: message.to_string() });
    }

    pub fn fail(&mut self, error: &Error) -> Outcome {
        self.note(self.key.slot, true, error);
        Outcome::Nothing
    }
}
