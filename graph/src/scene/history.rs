//! Undo steps, and the draft: a step that a drag makes again and again until it ends.

use super::Scene;
use super::mirror::JournalEntry;
use crate::document::Change;
use crate::{Edit, Limit, Result};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

/// Stands for one state of a document. Undo and redo return to earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(u64);

impl Default for Version {
    /// One that no other state has.
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone)]
pub(crate) struct UndoStep {
    pub name: String,
    /// The state after it.
    pub version: Version,
    pub changes: Vec<Change>,
    /// What it keeps alive, once it is in the history.
    pub bytes: u64,
}

impl UndoStep {
    /// Takes in the step after it.
    pub fn extend(&mut self, next: Self) {
        self.changes.extend(next.changes);
        self.version = next.version;
    }
}

#[derive(Clone, Default)]
pub(super) struct History {
    origin: Version,
    /// The state after the last step that was forgotten for the budget.
    forgotten: Option<Version>,
    undo: VecDeque<UndoStep>,
    /// Of the steps in `undo`.
    bytes: u64,
    redo: Vec<UndoStep>,
    pub draft: Option<UndoStep>,
    /// The open [groups](super::grouping), outermost first.
    pub groups: Vec<UndoStep>,
}

impl Scene {
    /// Runs commands as one undo step. If they fail or make a loop, nothing has changed, the history included.
    pub fn edit<T>(&mut self, commands: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
        let (answer, step) = self.run(commands)?;
        let Some(step) = step else { return Ok(answer) };
        if let Some(group) = self.history.groups.last_mut() {
            group.extend(step.undoing);
        } else {
            self.keep_draft();
            self.begin(Some(step));
            self.keep_draft();
        }
        self.tell_watchers();
        Ok(answer)
    }

    /// Takes back the last step. `false` if there is none.
    pub fn undo(&mut self) -> bool {
        self.keep_draft();
        self.note(|| JournalEntry::Undo);
        let Some(step) = self.history.undo.pop_back() else { return false };
        self.history.bytes -= step.bytes;
        let reverted = self.revert(step);
        self.history.redo.push(reverted);
        self.tell_watchers();
        true
    }

    /// Makes the last undone step again. `false` if there is none.
    pub fn redo(&mut self) -> bool {
        self.keep_draft();
        self.note(|| JournalEntry::Redo);
        let Some(step) = self.history.redo.pop() else { return false };
        let reverted = self.revert(step);
        self.remember(reverted);
        self.tell_watchers();
        true
    }

    /// Forgets what could be undone and redone.
    pub fn clear_history(&mut self) {
        self.note(|| JournalEntry::ClearHistory);
        self.history = History { origin: self.version(), ..History::default() };
    }

    /// Whether older steps have been forgotten for [`Limit::UndoBytes`], so that undo stops short of the start.
    pub fn has_forgotten_steps(&self) -> bool {
        self.history.forgotten.is_some()
    }

    /// Adds a step to undo, and forgets the oldest while all take more than the limit.
    fn remember(&mut self, step: UndoStep) {
        let most = self.host().limits().get(Limit::UndoBytes);
        let history = &mut self.history;
        history.bytes += step.bytes;
        while let Some(oldest) = history.undo.pop_front_if(|_| history.bytes > most) {
            history.bytes -= oldest.bytes;
            history.forgotten = Some(oldest.version);
        }
        history.undo.push_back(step);
    }

    fn run<T>(&mut self, commands: impl FnOnce(&mut Edit) -> Result<T>) -> Result<(T, Option<Committed>)> {
        let mut edit = Edit::new(self);
        let answer = commands(&mut edit)?;
        Ok((answer, edit.commit()?))
    }

    /// Takes a step that has just been made as the draft.
    fn begin(&mut self, made: Option<Committed>) {
        self.history.draft = None;
        let Some(Committed { undoing, forward }) = made else { return };
        self.note(|| JournalEntry::Draft(UndoStep { name: undoing.name.clone(), changes: forward, ..undoing }));
        self.history.draft = Some(undoing);
    }

    /// Makes a step that a mirror made, as the draft.
    pub(super) fn repeat(&mut self, mut step: UndoStep) {
        for change in &mut step.changes {
            self.make(change);
        }
        self.history.draft = Some(step);
    }

    pub(super) fn revert(&mut self, mut step: UndoStep) -> UndoStep {
        step.changes.reverse();
        for change in &mut step.changes {
            self.make(change);
        }
        step
    }

    pub(super) fn revert_draft(&mut self) {
        if let Some(step) = self.history.draft.take() {
            self.note(|| JournalEntry::DropDraft);
            self.revert(step);
        }
    }
}

/// What an edit leaves behind.
pub(crate) struct Committed {
    pub undoing: UndoStep,
    /// Its changes as they were given, if the scene has a mirror.
    pub forward: Vec<Change>,
}

#[doc(hidden)]
impl Scene {
    /// Runs commands in place of the draft of that name. If they fail, that draft stays. Any other edit keeps it.
    pub fn draft<T>(&mut self, name: &str, commands: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
        if self.history.draft.as_ref().is_some_and(|draft| draft.name != name) {
            self.keep_draft();
        }
        let former = self.history.draft.take().map(|step| self.revert(step));
        let (answer, made) = self
            .run(|edit| {
                edit.name_step(|| name.into());
                commands(edit)
            })
            .inspect_err(|_| self.history.draft = former.map(|step| self.revert(step)))?;
        self.note(|| JournalEntry::DropDraft);
        self.begin(made);
        self.tell_watchers();
        Ok(answer)
    }

    /// Turns the draft into an undo step.
    pub fn keep_draft(&mut self) {
        if let Some(mut step) = self.history.draft.take() {
            self.note(|| JournalEntry::KeepDraft);
            step.changes.shrink_to_fit();
            step.bytes = step.changes.iter().map(|change| self.document.bytes_kept_by(change)).sum();
            self.remember(step);
            self.history.redo.clear();
        }
    }

    /// Takes the draft back, and leaves the history as it was before.
    pub fn drop_draft(&mut self) {
        self.revert_draft();
        self.tell_watchers();
    }

    /// Whether commands would succeed. Nothing changes.
    pub fn rehearse(&mut self, commands: impl FnOnce(&mut Edit) -> Result<()>) -> Result<()> {
        let outline = self.outline;
        let mut edit = Edit::new(self);
        let verdict = commands(&mut edit).and_then(|()| edit.judge());
        drop(edit);
        self.outline = outline;
        verdict
    }

    pub fn undo_name(&self) -> Option<&str> {
        self.history.draft.as_ref().or(self.history.undo.back()).map(|step| &*step.name)
    }

    pub fn redo_name(&self) -> Option<&str> {
        self.history.redo.last().map(|step| &*step.name)
    }

    pub fn version(&self) -> Version {
        let unfinished = self.history.groups.last().or(self.history.draft.as_ref());
        unfinished.map_or(self.version_before_draft(), |step| step.version)
    }

    /// The state that its history starts from.
    pub fn origin(&self) -> Version {
        self.history.origin
    }

    pub fn version_before_draft(&self) -> Version {
        self.history.undo.back().map_or(self.history.forgotten.unwrap_or(self.history.origin), |step| step.version)
    }
}
