//! The current frame, and looking at others.

use super::Scene;
use super::mirror::JournalEntry;
use crate::document::Slot;
use crate::kind::RoleInput;
use crate::{Error, Result};
use std::ops::RangeInclusive;

impl Scene {
    /// The current frame.
    pub fn frame(&self) -> f64 {
        self.evaluator.settings.frame
    }

    /// Changes the current frame. This is no undo step, and is not saved.
    pub fn seek(&mut self, frame: f64) -> Result<()> {
        if !frame.is_finite() {
            return Err(Error::refused("the frame must be finite"));
        }
        self.note(|| JournalEntry::Seek(frame));
        self.evaluator.seek(frame);
        self.tell_watchers();
        Ok(())
    }

    /// Frames in a second.
    pub fn fps(&self) -> f64 {
        let root = &self.document[Slot::ROOT];
        root.role_literal(RoleInput::Fps).to().unwrap_or(1.0)
    }

    /// From `first_frame` to `last_frame`. It has the first, whatever the last is.
    pub fn frame_range(&self) -> RangeInclusive<i32> {
        let root = &self.document[Slot::ROOT];
        let first = root.role_literal(RoleInput::FirstFrame).to().unwrap_or_default();
        let last = root.role_literal(RoleInput::LastFrame).to().unwrap_or_default();
        first..=i32::max(first, last)
    }

    /// Whether anything that is placed or drawn depends on time.
    pub fn is_animated(&mut self) -> Result<bool> {
        self.settle()?;
        Ok(self.evaluator.is_timed(&self.document))
    }

    /// What `look` finds at another frame. Listeners hear nothing of it.
    pub fn at<T>(&mut self, frame: f64, look: impl FnOnce(&mut Self) -> T) -> T {
        let current = self.frame();
        self.evaluator.seek(frame);
        let found = look(self);
        self.evaluator.seek(current);
        found
    }

    /// Shows `look` the scene at each of those frames, and comes back. Listeners hear nothing of it.
    pub fn visit(
        &mut self,
        frames: impl IntoIterator<Item = f64>,
        mut look: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let current = self.frame();
        let visited = frames.into_iter().try_for_each(|frame| {
            self.evaluator.seek(frame);
            look(self)
        });
        self.evaluator.seek(current);
        visited
    }
}
