use crate::{Error, ErrorKind, Result};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Watches and cancels a scene's evaluation from another thread.
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    done: AtomicU64,
    found: AtomicU64,
    outer: Option<Monitor>,
}

impl Monitor {
    /// Stops the evaluation that is running, or else the next one that has work to do. Finished results are kept.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// How many meshes and time steps the latest evaluation has made, and has found to make so far.
    pub fn progress(&self) -> (u64, u64) {
        (self.0.done.load(Relaxed), self.0.found.load(Relaxed))
    }

    /// Fails once the evaluation is cancelled.
    pub fn proceed(&self) -> Result<()> {
        if self.0.cancelled.load(Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
        }
        self.0.outer.as_ref().map_or(Ok(()), Self::proceed)
    }

    /// Takes back a [`cancel`](Self::cancel) that no evaluation has met yet.
    pub fn resume(&self) {
        self.0.cancelled.store(false, Relaxed);
    }

    /// For an evaluation within this one's. It is cancelled with it, and counts by itself.
    pub(crate) fn inner(&self) -> Self {
        Self(Arc::new(Shared { outer: Some(self.clone()), ..Shared::default() }))
    }

    pub(crate) fn restart_count(&self) {
        self.0.done.store(0, Relaxed);
        self.0.found.store(0, Relaxed);
    }

    pub(crate) fn count_found(&self, jobs: usize) {
        self.0.found.fetch_add(jobs as u64, Relaxed);
    }

    pub(crate) fn count_done(&self) {
        self.0.done.fetch_add(1, Relaxed);
    }
}
