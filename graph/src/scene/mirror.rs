//! Two scenes that stay alike, history included, so that one can evaluate while the other is edited.

use super::Scene;
use super::history::Step;
use crate::Monitor;
use crate::eval::{Evaluator, Settings};

pub(super) enum Deed {
    Draft(Step),
    KeepDraft,
    DropDraft,
    Undo,
    Redo,
    ClearHistory,
    Seek(f64),
    Replace(Box<Scene>),
}

/// What a scene has done, for its mirror to follow.
#[derive(Default)]
pub struct Journal(Vec<Deed>);

impl Journal {
    /// Whether it has taken another document.
    pub fn replaces(&self) -> bool {
        self.0.iter().any(|deed| matches!(deed, Deed::Replace(_)))
    }

    /// Whether it has done nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Scene {
    pub(super) fn note(&mut self, deed: impl FnOnce() -> Deed) {
        if let Some(journal) = &mut self.journal {
            journal.0.push(deed());
        }
    }

    pub(super) fn twin(&self) -> Self {
        Self { history: self.history.clone(), ..self.snapshot() }
    }
}

#[doc(hidden)]
impl Scene {
    /// The document as it is now, without history, results or listeners. Arrays are shared.
    pub fn snapshot(&self) -> Self {
        let settings = Settings { monitor: Monitor::default(), ..self.evaluator.settings.clone() };
        let evaluator = Evaluator::new(&self.document, settings);
        Self::with(self.document.clone(), evaluator)
    }

    /// The same, but cancelled with this one.
    pub fn scratch_copy(&self) -> Self {
        Self::with(self.document.clone(), Evaluator::new(&self.document, self.evaluator.settings.clone()))
    }

    /// A second scene like this one. Each must follow the other's journal before it changes anything itself.
    pub fn mirror(&mut self) -> Self {
        self.journal = Some(Journal::default());
        Self { journal: Some(Journal::default()), ..self.twin() }
    }

    /// Adds what it has done since the last call to `journal`.
    pub fn report_to(&mut self, journal: &mut Journal) {
        journal.0.extend(self.journal.iter_mut().flat_map(|own| own.0.drain(..)));
    }

    /// Does what its mirror did.
    pub fn follow(&mut self, journal: Journal) {
        let (own, watchers) = (self.journal.take(), std::mem::take(&mut self.watchers));
        for deed in journal.0 {
            match deed {
                Deed::Draft(step) => self.repeat(step),
                Deed::KeepDraft => self.keep_draft(),
                Deed::DropDraft => self.revert_draft(),
                Deed::Undo => drop(self.undo()),
                Deed::Redo => drop(self.redo()),
                Deed::ClearHistory => self.clear_history(),
                Deed::Seek(frame) => self.evaluator.seek(frame),
                Deed::Replace(other) => self.replace(*other),
            }
        }
        // Listeners hear once, so that a draft's way back to its start is not news.
        (self.journal, self.watchers) = (own, watchers);
        self.tell_watchers();
    }
}
