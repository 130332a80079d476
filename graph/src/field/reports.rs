//! What fields have to tell the node that evaluates them. They run on many threads, and return only numbers.

use crate::{Error, Monitor, Result};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Clone, Default)]
pub(crate) struct Reports(Arc<Shared>);

#[derive(Default)]
struct Shared {
    warnings: Mutex<Vec<String>>,
    failure: OnceLock<Error>,
    monitor: Option<Monitor>,
}

impl Reports {
    pub fn under(monitor: &Monitor) -> Self {
        Self(Arc::new(Shared { monitor: Some(monitor.clone()), ..Shared::default() }))
    }

    /// Fails once the evaluation is cancelled.
    pub fn proceed(&self) -> Result<()> {
        self.0.monitor.as_ref().map_or(Ok(()), Monitor::proceed)
    }

    /// Each is kept once.
    pub fn warn(&self, message: String) {
        let mut all = self.0.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !all.contains(&message) {
            all.push(message);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.0.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn fail(&self, error: Error) {
        self.0.failure.get_or_init(|| error);
    }

    /// What the node has made, unless a field has failed on the way.
    pub fn vouch_for<T>(&self, made: Result<T>) -> Result<T> {
        self.0.failure.get().cloned().map_or(made, Err)
    }
}
