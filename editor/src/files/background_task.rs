//! File work on a thread of its own.

use nestwire_graph::{Error, Monitor, Result};
use std::sync::mpsc::{self, Receiver, TryRecvError};

pub struct BackgroundTask<T> {
    pub title: String,
    /// Of the scene that it works on.
    pub monitor: Monitor,
    outcome: Receiver<Result<T>>,
}

impl<T: Send + 'static> BackgroundTask<T> {
    pub fn start(
        context: &egui::Context,
        title: String,
        monitor: Monitor,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Self {
        let (sender, outcome) = mpsc::channel();
        let context = context.clone();
        std::thread::spawn(move || {
            sender.send(work()).ok();
            context.request_repaint();
        });
        Self { title, monitor, outcome }
    }

    /// The outcome of a task that has just ended, which is then gone.
    pub fn finish(task: &mut Option<Self>) -> Option<Result<T>> {
        let outcome = match task.as_ref()?.outcome.try_recv() {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(Error::refused("stopped unexpectedly").at(&task.as_ref()?.title)),
            Ok(outcome) => outcome,
        };
        *task = None;
        Some(outcome)
    }
}
