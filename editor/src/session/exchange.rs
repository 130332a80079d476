//! What the window's thread and the worker share. The lock is never held while anything is evaluated.

use super::remote::Call;
use super::results::{DrawOptions, PortRef, Results};
use super::{Command, Report, SpreadsheetRequest};
use crate::Id;
use nestwire_graph::{Journal, Result, Version};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

#[derive(Default)]
pub struct Shared {
    exchange: Mutex<Exchange>,
    pub changed: Condvar,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the exchange, and wakes the worker.
    pub fn change(&self, change: impl FnOnce(&mut Exchange)) {
        change(&mut self.lock());
        self.changed.notify_one();
    }
}

#[derive(Default)]
pub struct Exchange {
    pub for_worker: Journal,
    pub for_window: Journal,
    /// One scene is changed at a time. While this is set, it is the worker's.
    pub worker_leads: bool,
    /// The user has commands waiting, which go before those of remote clients.
    pub window_waits: bool,

    pub command: Option<Command>,
    pub calls: Vec<Call>,
    pub query: Option<Query>,
    /// Evaluate these nodes, or everything if there are none.
    pub play: Option<Arc<[Id]>>,
    /// The user has cancelled the activity, so it is not to start again by itself.
    pub is_halted: bool,
    pub is_closed: bool,

    /// `None` while the worker waits.
    pub activity: Option<Activity>,
    pub results: Option<Results>,
    /// Results that the window is done with. Freeing large ones would cost it a frame.
    pub stale_results: Option<Results>,
    pub reports: Vec<Result<Report>>,
    /// The nodes whose files have changed on disk.
    pub reloaded: Vec<String>,
    /// The file that a remote client has opened or saved.
    pub file: Option<(PathBuf, Version)>,
}

impl Exchange {
    /// Whether the worker has something to do that goes before evaluating.
    pub fn has_urgent_task(&self) -> bool {
        self.command.is_some() || (!self.calls.is_empty() && !self.window_waits)
    }

    pub fn has_work(&self) -> bool {
        self.has_urgent_task() || !self.for_worker.is_empty() || self.query.is_some() || self.play.is_some()
    }
}

/// What the panels want to know.
#[derive(Clone, Default)]
pub struct Query {
    pub is_live: bool,
    pub selection: Arc<Vec<Id>>,
    pub watched_ports: Vec<PortRef>,
    pub draw_options: DrawOptions,
    pub spreadsheet: Option<SpreadsheetRequest>,
    pub wants_health: bool,
}

impl Query {
    /// Takes no longer for a large selection, which is the same allocation for as long as it is unchanged.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.is_live == other.is_live
            && Arc::ptr_eq(&self.selection, &other.selection)
            && self.watched_ports == other.watched_ports
            && self.draw_options == other.draw_options
            && self.spreadsheet == other.spreadsheet
            && self.wants_health == other.wants_health
    }
}

/// What the worker is doing.
#[derive(Clone)]
pub struct Activity {
    pub title: String,
    pub since: Instant,
}
