//! A document together with its history and its results.

mod changes;
mod evaluated;
pub mod grouping;
mod history;
mod inspect;
mod links;
mod mirror;
mod node;
mod parameters;
pub mod saving;
mod skins;
mod time;
mod watch;

pub use changes::Changes;
pub use evaluated::{EvaluatedNode, EvaluatedScene, Stats};
pub use history::Version;
pub(crate) use history::{Committed, UndoStep};
pub use inspect::{InputState, NodeKey, Times};
pub use mirror::Journal;
pub use node::{InputPort, Node, OutputPort, WireEnd};
pub use skins::Skinning;
pub use watch::Event;

use crate::document::{Change, Document, Slot, Swap};
use crate::error::not_found;
use crate::eval::{ContextId, Evaluator, Query, Settings};
use crate::kind::{RoleInput, nesting_port, standard};
use crate::{Error, Host, Monitor, Registry, Result, Value};
use mirror::JournalEntry;

/// A document of nodes, with its undo history and its kept results.
///
/// Queries answer for the current frame and evaluate what they need, which is why they take `&mut self`.
pub struct Scene {
    pub(crate) document: Document,
    pub(crate) evaluator: Evaluator,
    history: history::History,
    /// Kept only for a mirror.
    pub(crate) journal: Option<Journal>,
    outline: u64,
    known_files: saving::KnownFiles,
    watchers: Vec<watch::Watcher>,
}

/// What [`Scene::evaluate`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evaluation {
    /// What this call ran: one for each value node, primitive, and modifier on an object.
    pub ran: u64,
    /// The nodes that failed, in order of id.
    pub errors: Vec<Diagnostic>,
    /// The nodes that have something to say, in order of id.
    pub warnings: Vec<Diagnostic>,
}

/// An error or a warning on one node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The id of the node.
    pub node: String,
    /// The cause.
    pub message: String,
}

impl Scene {
    /// An empty scene whose nodes can be of these kinds.
    pub fn new(kinds: Registry) -> Self {
        Self::with_host(kinds, Host::default())
    }

    /// The same, with the files and the limits of that host.
    pub fn with_host(kinds: Registry, host: Host) -> Self {
        Self::of(Document::default(), kinds, host)
    }

    fn of(document: Document, kinds: Registry, host: Host) -> Self {
        let evaluator = Evaluator::new(&document, Settings::new(kinds, host));
        Self::with(document, evaluator)
    }

    fn with(document: Document, evaluator: Evaluator) -> Self {
        Self {
            document,
            evaluator,
            history: Default::default(),
            journal: None,
            outline: 0,
            known_files: Default::default(),
            watchers: Vec::new(),
        }
    }

    /// Takes over the document and the history of another scene. Listeners, the monitor and the host stay.
    pub fn replace(&mut self, mut other: Self) {
        self.note(|| JournalEntry::Replace(Box::new(other.twin())));
        let Settings { registry, frame, .. } = other.evaluator.settings;
        other.evaluator =
            Evaluator::new(&other.document, Settings { registry, frame, ..self.evaluator.settings.clone() });
        other.journal = self.journal.take();
        other.outline = self.outline + 1;
        other.watchers = std::mem::take(&mut self.watchers);
        *self = other;
        self.tell_watchers();
    }

    /// The kinds that its nodes can be of.
    pub fn kinds(&self) -> &Registry {
        &self.evaluator.settings.registry
    }

    /// Its files and its limits.
    pub fn host(&self) -> &Host {
        &self.evaluator.settings.host
    }

    pub(crate) fn make(&mut self, change: &mut Change) {
        self.document.make(change);
        self.evaluator.notice(&self.document, change);
        let is_wirable = |port| self.document[change.slot].kind.input(port).wirable;
        if !matches!(change.part, Swap::Literal(port, _) if is_wirable(port)) {
            self.outline += 1;
        }
    }

    /// The most points and faces that one result, query or export may have.
    pub fn element_limit(&self) -> u64 {
        self.evaluator.settings.element_limit()
    }

    /// A handle by which another thread can follow and cancel evaluation.
    pub fn monitor(&self) -> Monitor {
        self.evaluator.settings.monitor.clone()
    }

    /// Brings every world matrix and all geometry up to date. Nodes that fail are reported, and the rest goes on.
    pub fn evaluate(&mut self) -> Result<Evaluation> {
        let before = self.evaluator.ran;
        self.settle()?;
        Ok(Evaluation { ran: self.evaluator.ran - before, ..self.findings() })
    }

    /// The errors and warnings of the results that are up to date.
    pub fn findings(&self) -> Evaluation {
        let notes = self.evaluator.notes(&self.document);
        let diagnostics = |is_error: bool| {
            let wanted = notes.iter().filter(|note| note.is_error == is_error);
            let mut found: Vec<_> = wanted
                .map(|note| Diagnostic { node: self.document[note.node].id.to_string(), message: note.message.clone() })
                .collect();
            found.sort();
            found
        };
        Evaluation { ran: 0, errors: diagnostics(true), warnings: diagnostics(false) }
    }

    /// The value of an input or an output. Refused if the node fails.
    pub fn get(&mut self, node: &str, port: &str) -> Result<Value> {
        let slot = self.document.find(node)?;
        let record = &self.document[slot];
        let kind = self.document[slot].kind.clone();
        if let Some(index) = nesting_port(port)
            && kind.holds()
            && index <= record.held.len()
        {
            return Ok(record
                .held
                .get(index)
                .map_or(Value::None, |&held| Value::Object(self.document[held].id.clone())));
        }
        let value = match (kind.output_ids().find(|&id| kind.output(id).name() == port), kind.find_input(port)) {
            (Some(output), _) => self.ask(slot, |query| query.output_in(ContextId::ROOT, slot, output))?,
            (None, Ok(standard::PIVOT)) => Some(self.ask(slot, |query| query.pivot(slot))?.into()),
            (None, Ok(input)) => {
                // An input that is given nothing follows the default of its parameter, which may be wired.
                let parameter = kind.input(input).origin.as_ref().and_then(|id| self.document.slot_of(id));
                let (slot, input) = match parameter {
                    Some(parameter) if !record.is_given(input) => {
                        (parameter, self.document[parameter].port(RoleInput::Value))
                    }
                    _ => (slot, input),
                };
                Some(self.ask(slot, |query| query.input(slot, input))?)
            }
            (None, Err(_)) => {
                let ports = kind.inputs().map(|input| input.name()).chain(kind.outputs().map(|output| output.name()));
                return Err(not_found(format_args!("`{node}` has no port"), port, ports));
            }
        };
        value.ok_or_else(|| self.failure_of(slot))
    }

    pub(crate) fn failure_of(&self, slot: Slot) -> Error {
        let Some(cause) = self.evaluator.error_of(slot) else {
            return Error::refused(format_args!(
                "`{}` has no value: its module fails, or has no level left",
                self.document[slot].id
            ));
        };
        Error::refused(format_args!("`{}` failed: {cause}", self.document[slot].id))
    }

    /// Checks that graph and tree agree, that types fit, and that kept results equal fresh ones. Lists what does not.
    pub fn check(&mut self) -> Result<Vec<String>> {
        let problems = self.document.problems();
        if problems.is_empty() { self.evaluator.audit(&self.document) } else { Ok(problems) }
    }

    pub(crate) fn settle(&mut self) -> Result<()> {
        self.evaluator.settle(&self.document)
    }

    pub(crate) fn ask<T>(&mut self, about: Slot, question: impl FnMut(&mut Query) -> T) -> Result<T> {
        self.evaluator.ask(&self.document, about, question)
    }
}
