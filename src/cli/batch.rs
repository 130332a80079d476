//! The outputs of one command. They are put in place when all are written, or when a signal stops it.

use super::messages::{counted, say, warn};
use super::signals;
use nestwire::{Error, Result};
use nestwire_formats::StagedExport;
use nestwire_graph::geometry::temporary;
use std::ffi::c_int;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

/// `None` once the command has ended.
type Finished = Option<Vec<StagedExport>>;

pub struct Batch {
    finished: Arc<Mutex<Finished>>,
    /// While outputs of an earlier run are being skipped, the earliest time that the next one can be from.
    resumes_from: Option<SystemTime>,
    skipped: usize,
}

impl Batch {
    /// Runs a command that is made from `source`. If it fails, none of its outputs is put in place.
    pub fn run(source: &Path, resume: bool, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut resumes_from = None;
        if resume {
            // An output must be newer than the source, which it may itself be.
            resumes_from = modified(source).map(|time| time + Duration::from_micros(1));
        }
        let finished = Arc::new(Mutex::new(Some(Vec::new())));
        let mut batch = Self { finished: finished.clone(), resumes_from, skipped: 0 };
        signals::on_stop(move |signal| stop(&finished, signal))?;

        let outcome = write(&mut batch);
        let mut finished = lock(&batch.finished);
        let staged = finished.take().unwrap_or_default();
        outcome?;
        if resume {
            say(format_args!("kept {} of the earlier run", counted(batch.skipped, "output")));
        }
        commit(staged)
    }

    /// Stages the output of that name, unless the run that is resumed has written it.
    pub fn write(&mut self, path: &Path, stage: impl FnOnce() -> Result<StagedExport>) -> Result<()> {
        // Outputs are written in order, so one that is older than the one before is left over from yet another run.
        self.resumes_from = self.resumes_from.and_then(|earliest| modified(path).filter(|time| *time >= earliest));
        if self.resumes_from.is_some() {
            self.skipped += 1;
            return Ok(());
        }
        let staged = stage()?;
        lock(&self.finished).as_mut().ok_or_else(|| Error::refused("the command has ended"))?.push(staged);
        Ok(())
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(std::fs::Metadata::is_file)?.modified().ok()
}

fn lock(finished: &Mutex<Finished>) -> MutexGuard<'_, Finished> {
    finished.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The files come first, since printing may have to wait for a reader.
fn commit(staged: Vec<StagedExport>) -> Result<()> {
    let mut warnings = Vec::new();
    let outcome = staged.into_iter().try_for_each(|export| export.commit().map(|own| warnings.extend(own)));
    for warning in warnings {
        warn(warning);
    }
    outcome
}

/// The lock is held to the end, so the command cannot finish, or fail for the file that is taken from it.
fn stop(finished: &Mutex<Finished>, signal: c_int) {
    let mut finished = lock(finished);
    let Some(staged) = finished.take() else { return };
    let count = staged.len();
    let outcome = commit(staged);
    temporary::remove_all_and(|| {
        match outcome {
            Err(error) => say(format_args!("error: {error}")),
            Ok(()) if count == 0 => say("stopped: nothing was written"),
            Ok(()) => say(format_args!("stopped after {}; add --resume to go on", counted(count, "output"))),
        }
        signals::die_of(signal);
    });
}
