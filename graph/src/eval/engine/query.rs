//! One try at computing a result, which records everything that it reads: salsa's active query.
//!
//! A read of a result that is not ready gives a placeholder, and the query will be run again. It goes on all the same,
//! so that a holder of many nodes asks for them all at once. `ready()?` stops it before a placeholder steers anything.

use super::{Cache, Context, ContextId, Facts, Key, MemoId, NONE, Note, State};
use crate::document::{Document, NodeRecord, Slot};
use crate::eval::Settings;
use crate::eval::facets::{Facet, Job, Outcome};
use crate::kind::FileLog;
use crate::{Error, Value};
use std::fmt::Display;

pub enum Computed {
    Done(Outcome),
    /// Heavy work that is left to the thread pool.
    Job(Job),
}

/// What one query has read and found.
#[derive(Default)]
pub struct Dependencies {
    pub reads: Vec<MemoId>,
    /// The reads that were not ready.
    pub missing: Vec<MemoId>,
    pub facts: Facts,
    pub timed: bool,
    pub varies: bool,
    pub notes: Vec<Note>,
    pub ran: u64,
    /// The files that its body has used.
    pub files: FileLog,
    /// A buffer for the arguments of value nodes.
    pub arguments: Vec<Value>,
}

impl Dependencies {
    pub fn clear(&mut self) {
        self.reads.clear();
        self.missing.clear();
        self.notes.clear();
        self.facts = Facts::KIND;
        self.timed = false;
        self.varies = false;
        self.ran = 0;
    }
}

pub struct Query<'a> {
    pub document: &'a Document,
    pub settings: &'a Settings,
    pub cache: &'a mut Cache,
    pub dependencies: &'a mut Dependencies,
    /// The memo being computed; `NONE` for a query, which is not kept.
    pub id: MemoId,
    pub key: Key,
}

impl<'a> Query<'a> {
    pub fn new(
        document: &'a Document,
        settings: &'a Settings,
        cache: &'a mut Cache,
        id: MemoId,
        dependencies: &'a mut Dependencies,
    ) -> Self {
        Self { document, settings, key: cache[id].key, cache, dependencies, id }
    }

    /// The node whose result this is.
    pub fn node(&self) -> &'a NodeRecord {
        &self.document[self.key.slot]
    }

    pub fn context(&self) -> &Context {
        &self.cache.contexts[self.key.context]
    }

    /// `None` if any read so far has to be waited for.
    pub fn ready(&self) -> Option<()> {
        if self.dependencies.missing.is_empty() { Some(()) } else { None }
    }

    /// What `read` finds, unless one of its own reads has to be waited for. Earlier ones do not matter.
    pub fn if_ready<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let missing = self.dependencies.missing.len();
        let found = read(self);
        if self.dependencies.missing.len() == missing { Some(found) } else { None }
    }

    pub fn read(&mut self, slot: Slot, facet: Facet) -> &Outcome {
        self.read_in(self.key.context, slot, facet)
    }

    pub fn read_in(&mut self, context: ContextId, slot: Slot, facet: Facet) -> &Outcome {
        let key = Key { slot, context, facet };
        let id = if context == ContextId::ROOT { self.depend_on(key) } else { self.resolve(context, slot, facet) };
        self.outcome(id)
    }

    /// The memo that answers a read. It is tried without arguments first, and if it uses none, all invocations share it.
    pub fn resolve(&mut self, context: ContextId, slot: Slot, facet: Facet) -> MemoId {
        if facet.is_read_directly() {
            return self.depend_on(Key { slot, context, facet });
        }
        if let Context { invocation: Some(_), frame } = self.cache.contexts[context] {
            let by_default = match frame {
                None => ContextId::ROOT,
                Some(_) => self.cache.contexts.intern(Context { invocation: None, frame }),
            };
            let was_timed = self.dependencies.timed;
            let id = self.resolve_in_time(by_default, slot, facet);
            if self.cache[id].state != State::Fresh || !self.cache[id].varies {
                return id;
            }
            self.dependencies.timed = was_timed;
        }
        self.resolve_in_time(context, slot, facet)
    }

    /// What does not depend on time is shared by all other times, through frame 0.
    fn resolve_in_time(&mut self, context: ContextId, slot: Slot, facet: Facet) -> MemoId {
        const FRAME_ZERO: Option<u64> = Some(0);
        let frame = self.cache.contexts[context].frame;
        if frame.is_some() && frame != FRAME_ZERO {
            let at_zero = Context { frame: FRAME_ZERO, ..self.cache.contexts[context].clone() };
            let at_zero = self.cache.contexts.intern(at_zero);
            let was_timed = self.dependencies.timed;
            let id = self.depend_on(Key { slot, context: at_zero, facet });
            self.dependencies.timed = was_timed;
            if self.cache[id].state != State::Fresh || !self.cache[id].timed {
                return id;
            }
        }
        self.depend_on(Key { slot, context, facet })
    }

    fn depend_on(&mut self, key: Key) -> MemoId {
        let id = self.cache.find_or_add(key);
        if self.cache[id].is_evicted && self.cache[id].state == State::Fresh {
            self.cache[id].state = State::Dirty;
        }
        if self.cache[id].state == State::Fresh {
            self.dependencies.reads.push(id);
            self.dependencies.timed |= self.cache[id].timed;
            self.dependencies.varies |= self.cache[id].varies;
        } else {
            self.dependencies.missing.push(id);
        }
        id
    }

    fn outcome(&self, id: MemoId) -> &Outcome {
        if self.cache[id].state == State::Fresh { &self.cache[id].outcome } else { &Outcome::Unset }
    }

    /// Notes that the result depends on those facts of a node.
    pub fn watch(&mut self, slot: Slot, facts: Facts) {
        if slot == self.key.slot {
            self.dependencies.facts = self.dependencies.facts.with(facts);
            return;
        }
        // A watch has nothing to compute, so it is made fresh on the spot.
        let id = self.cache.find_or_add(Key::root(slot, Facet::Watch(facts)));
        let revision = self.cache.revision;
        let memo = &mut self.cache[id];
        if memo.state != State::Fresh && memo.first_waiter == NONE {
            memo.state = State::Fresh;
            memo.facts = facts.with(Facts::KIND);
            memo.changed_at = revision;
        }
        self.depend_on(Key::root(slot, Facet::Watch(facts)));
    }

    pub fn holder(&mut self, slot: Slot) -> Option<Slot> {
        self.watch(slot, Facts::HOLDER);
        self.document.holder(slot)
    }

    pub fn held(&mut self, slot: Slot) -> impl DoubleEndedIterator<Item = Slot> + use<'a> {
        self.watch(slot, Facts::HELD);
        self.document[slot].held.iter().copied()
    }

    /// The frame being evaluated. Reading it makes the result depend on time.
    pub fn frame(&mut self) -> f64 {
        self.dependencies.timed = true;
        if let Some(bits) = self.context().frame {
            return f64::from_bits(bits);
        }
        self.watch(Slot::ROOT, Facts::FRAME);
        self.settings.frame
    }

    pub fn note(&mut self, node: Slot, is_error: bool, message: impl Display) {
        self.dependencies.notes.push(Note { node, is_error, message: message.to_string() });
    }

    pub fn warn(&mut self, node: Slot, message: impl Display) {
        self.note(node, false, message);
    }

    pub fn error(&mut self, node: Slot, message: impl Display) {
        self.note(node, true, message);
    }

    /// Fails the node whose result this is.
    pub fn fail(&mut self, error: &Error) -> Outcome {
        if error.is_out_of_memory() {
            self.watch(self.key.slot, Facts::OWN);
            self.cache.shortage.add(self.key.slot);
        }
        self.error(self.key.slot, error);
        Outcome::Nothing
    }
}
