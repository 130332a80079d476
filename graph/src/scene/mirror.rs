//! Two scenes that stay alike, history included, so that one can evaluate while the other is edited.

use super::Scene;
use super::history::UndoStep;
use crate::Monitor;
use crate::eval::{Evaluator, Settings};

pub(super) enum JournalEntry {
    Draft(UndoStep),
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
pub struct Journal(Vec<JournalEntry>);

impl Journal {
    /// Whether it has taken another document.
    pub fn replaces(&self) -> bool {
        self.0.iter().any(|entry| matches!(entry, JournalEntry::Replace(_)))
    }

    /// Whether it has done nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Scene {
    pub(super) fn note(&mut self, entry: impl FnOnce() -> JournalEntry) {
        if let Some(journal) = &mut self.journal {
            journal.0.push(entry());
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
        Self { known_files: self.known_files.clone(), ..Self::with(self.document.clone(), evaluator) }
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
        if let Some(own) = &mut self.journal {
            journal.0.append(&mut own.0);
        }
    }

    /// Does what its mirror did.
    pub fn follow(&mut self, journal: Journal) {
        let own = self.journal.take();
        let watchers = std::mem::take(&mut self.watchers);
        for entry in journal.0 {
            match entry {
                JournalEntry::Draft(step) => self.repeat(step),
                JournalEntry::KeepDraft => self.keep_draft(),
                JournalEntry::DropDraft => self.revert_draft(),
                JournalEntry::Undo => drop(self.undo()),
                JournalEntry::Redo => drop(self.redo()),
                JournalEntry::ClearHistory => self.clear_history(),
                JournalEntry::Seek(frame) => self.evaluator.seek(frame),
                JournalEntry::Replace(other) => self.replace(*other),
            }
        }
        // Listeners hear once, so that a draft's way back to its start is not news.
        self.journal = own;
        self.watchers = watchers;
        self.tell_watchers();
    }
}
