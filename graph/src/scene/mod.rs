//! A document together with its history and its results.

mod history;
mod inspect;
mod links;
mod mirror;
mod node;
mod picture;
mod skins;
mod time;
mod watch;

pub use history::Version;
pub(crate) use history::{Made, Step};
pub use inspect::{Field, NodeKey, Times};
pub use mirror::Journal;
pub use node::{InputPort, Node, OutputPort, WireEnd};
pub use picture::{Item, Picture, Stats};
pub use skins::Skinning;
pub use watch::Event;

use crate::document::{Change, Document, Slot, Swap};
use crate::error::not_found;
use crate::eval::{Attempt, ContextId, Evaluator, Settings};
use crate::kind::interface::VALUE;
use crate::kind::{nesting_port, standard};
use crate::{Error, Monitor, Registry, Result, Value, disk, file};
use mirror::Deed;
use std::path::Path;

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
        Self::of(Document::default(), kinds)
    }

    fn of(document: Document, kinds: Registry) -> Self {
        let evaluator = Evaluator::new(&document, Settings::new(kinds));
        Self::with(document, evaluator)
    }

    fn with(document: Document, evaluator: Evaluator) -> Self {
        Self { document, evaluator, history: Default::default(), journal: None, outline: 0, watchers: Vec::new() }
    }

    /// Reads the text of a scene file. Paths in it are relative to `folder`.
    pub fn from_ron(text: &str, folder: &Path, kinds: Registry) -> Result<Self> {
        let mut scene = Self::of(file::read(text, folder, &kinds)?, kinds);
        scene.relink()?;
        scene.clear_history();
        Ok(scene)
    }

    /// The text of its scene file, for a file in `folder`.
    pub fn to_ron(&self, folder: &Path) -> Result<String> {
        file::write(&self.document, folder)
    }

    /// Writes its scene file. If that fails, a file that was there stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let text = self.to_ron(disk::folder_of(path.as_ref()))?;
        disk::Staged::new(path.as_ref(), |out| Ok(out.write_all(text.as_bytes())?))?.commit()
    }

    /// Takes over the document and the history of another scene. Listeners, the monitor and the limit stay.
    pub fn replace(&mut self, mut other: Self) {
        self.note(|| Deed::Replace(Box::new(other.twin())));
        let Settings { registry, frame, .. } = other.evaluator.settings;
        other.evaluator =
            Evaluator::new(&other.document, Settings { registry, frame, ..self.evaluator.settings.clone() });
        (other.journal, other.outline) = (self.journal.take(), self.outline + 1);
        other.watchers = std::mem::take(&mut self.watchers);
        *self = other;
        self.tell_watchers();
    }

    /// The kinds that its nodes can be of.
    pub fn kinds(&self) -> &Registry {
        &self.evaluator.settings.registry
    }

    pub(crate) fn make(&mut self, change: &mut Change) {
        self.document.make(change);
        self.evaluator.notice(&self.document, change);
        let is_wirable = |port| self.document[change.slot].kind.input(port).wirable;
        self.outline += u64::from(!matches!(change.part, Swap::Literal(port, _) if is_wirable(port)));
    }

    /// The most points and faces that one result, query or export may have.
    pub fn element_limit(&self) -> u64 {
        self.evaluator.settings.limit
    }

    /// Changes that limit for one scene, as tests must, since they share a process. Everything is evaluated again.
    #[doc(hidden)]
    pub fn set_element_limit(&mut self, limit: u64) {
        self.evaluator = Evaluator::new(&self.document, Settings { limit, ..self.evaluator.settings.clone() });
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
    #[doc(hidden)]
    pub fn findings(&self) -> Evaluation {
        let notes = self.evaluator.notes(&self.document);
        let [errors, warnings] = [true, false].map(|is_error| {
            let wanted = notes.iter().filter(|note| note.is_error == is_error);
            let mut found: Vec<_> = wanted
                .map(|note| Diagnostic { node: self.document[note.node].id.to_string(), message: note.message.clone() })
                .collect();
            found.sort();
            found
        });
        Evaluation { ran: 0, errors, warnings }
    }

    /// The value of an input or an output. Refused if the node fails.
    pub fn get(&mut self, node: &str, port: &str) -> Result<Value> {
        let slot = self.document.find(node)?;
        let (record, kind) = (&self.document[slot], self.document[slot].kind.clone());
        if let Some(index) = nesting_port(port).filter(|&index| kind.holds() && index <= record.held.len()) {
            return Ok(record
                .held
                .get(index)
                .map_or(Value::None, |&held| Value::Object(self.document[held].id.clone())));
        }
        let value = match (kind.output_ids().find(|&id| kind.output(id).name() == port), kind.find_input(port)) {
            (Some(output), _) => self.ask(slot, |attempt| attempt.output_in(ContextId::ROOT, slot, output))?,
            (None, Ok(standard::PIVOT)) => Some(self.ask(slot, |attempt| attempt.pivot(slot))?.into()),
            (None, Ok(input)) => {
                // An input that is given nothing follows the default of its parameter, which may be wired.
                let origin = kind.input(input).origin.as_ref().filter(|_| !record.is_given(input));
                let (slot, input) = origin
                    .and_then(|id| self.document.slot_of(id))
                    .map_or((slot, input), |parameter| (parameter, VALUE));
                Some(self.ask(slot, |attempt| attempt.input(slot, input))?)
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

    pub(crate) fn ask<T>(&mut self, about: Slot, question: impl FnMut(&mut Attempt) -> T) -> Result<T> {
        self.evaluator.ask(&self.document, about, question)
    }
}
