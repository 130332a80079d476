//! File work on a thread of its own.

use nestwire_graph::{Error, Monitor, Result};
use std::sync::mpsc::{self, Receiver, TryRecvError};

pub struct Chore<T> {
    pub title: String,
    /// Of the scene that it works on.
    pub monitor: Monitor,
    outcome: Receiver<Result<T>>,
}

impl<T: Send + 'static> Chore<T> {
    pub fn start(
        context: &egui::Context,
        title: String,
        monitor: Monitor,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Self {
        let ((sender, outcome), context) = (mpsc::channel(), context.clone());
        std::thread::spawn(move || {
            sender.send(work()).ok();
            context.request_repaint();
        });
        Self { title, monitor, outcome }
    }

    /// The outcome of a chore that has just ended, which is then gone.
    pub fn finish(chore: &mut Option<Self>) -> Option<Result<T>> {
        let outcome = match chore.as_ref()?.outcome.try_recv() {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(Error::refused("stopped unexpectedly").at(&chore.as_ref()?.title)),
            Ok(outcome) => outcome,
        };
        *chore = None;
        Some(outcome)
    }
}
