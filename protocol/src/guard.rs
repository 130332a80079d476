//! A panic as an error, for a program that Nestwire must not take down with it.

use nestwire_graph::{Error, Result, Scene, grouping};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`. If that panics, the scene keeps its nodes and its frame, and forgets its results and its history.
pub fn guarded<T>(scene: &mut Scene, work: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| work(scene))).unwrap_or_else(|panic| {
        // An edit has rolled back while it unwound, but an evaluation may have stopped anywhere.
        grouping::start_anew(scene);
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = cause.unwrap_or("a panic");
        Err(Error::refused(format_args!("Nestwire has a fault: {cause}; the scene is kept, but not its history")))
    })
}
