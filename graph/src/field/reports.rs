//! What fields have to tell the node that evaluates them. They run on many threads, and return only numbers.

use crate::{Error, Monitor, Result};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Clone, Default)]
pub(crate) struct Reports {
    warnings: Arc<Mutex<Vec<String>>>,
    failure: Arc<OnceLock<Error>>,
    pub monitor: Monitor,
}

impl Reports {
    pub fn under(monitor: &Monitor) -> Self {
        Self { warnings: Arc::default(), failure: Arc::default(), monitor: monitor.clone() }
    }

    /// Each is kept once.
    pub fn warn(&self, message: String) {
        let mut all = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !all.contains(&message) {
            all.push(message);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    /// What the node has made, unless a field has failed on the way.
    pub fn vouch_for<T>(&self, made: Result<T>) -> Result<T> {
        self.failure.get().cloned().map_or(made, Err)
    }
}
