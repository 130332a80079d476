//! The outputs of one command. They are put in place when all are written, or when a signal stops it.

use super::messages::{counted, say, warn};
use super::signals;
use nestwire::{Error, Result};
use nestwire_formats::StagedExport;
use nestwire_graph::geometry::temporary;
use std::ffi::c_int;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, SystemTime};

/// How long a stopped program waits for the reader of its messages.
const PATIENCE: Duration = Duration::from_secs(1);

/// `None` once the command has ended.
type Finished = Option<Vec<StagedExport>>;

pub struct Batch {
    finished: Arc<Mutex<Finished>>,
    /// While outputs of an earlier run are being skipped, the earliest time that the next one can be from.
    resumes_from: Option<SystemTime>,
    skipped: Arc<AtomicUsize>,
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
        let mut batch = Self { finished: finished.clone(), resumes_from, skipped: Arc::default() };
        signals::on_stop(move |signal| stop(&finished, signal))?;

        let outcome = write(&mut batch);
        let mut finished = lock(&batch.finished);
        let staged = finished.take().unwrap_or_default();
        outcome?;
        let mut warnings = Vec::new();
        let outcome = commit(staged, &mut warnings);
        drop(finished);
        warnings.into_iter().for_each(warn);
        if resume {
            say(format_args!(
                "kept {} of the earlier run, made with its flags and linked files",
                counted(batch.skipped.load(Relaxed), "output")
            ));
        }
        outcome
    }

    /// For the outputs of one row of a table. Rows are written in any order, so each is resumed by itself.
    pub fn for_row(&self, table: &Path) -> Self {
        let resumes_from = self.resumes_from.zip(modified(table)).map(|(earliest, changed)| earliest.max(changed));
        Self { finished: self.finished.clone(), resumes_from, skipped: self.skipped.clone() }
    }

    /// Stages the output of that name, unless the run that is resumed has written it.
    pub fn write(&mut self, path: &Path, stage: impl FnOnce() -> Result<StagedExport>) -> Result<()> {
        // Outputs are written in order, so one that is older than the one before is left over from yet another run.
        self.resumes_from = self.resumes_from.and_then(|earliest| modified(path).filter(|time| *time >= earliest));
        if self.resumes_from.is_some() {
            self.skipped.fetch_add(1, Relaxed);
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

/// Gathers the warnings, since printing may have to wait for a reader.
fn commit(staged: Vec<StagedExport>, warnings: &mut Vec<String>) -> Result<()> {
    for export in staged {
        warnings.extend(export.commit()?);
    }
    Ok(())
}

/// The lock is held to the end, so the command cannot finish, or fail for the file that is taken from it.
fn stop(finished: &Mutex<Finished>, signal: c_int) {
    let mut finished = lock(finished);
    let Some(staged) = finished.take() else { return signals::die_of(signal) };
    let count = staged.len();
    let mut warnings = Vec::new();
    let last_word = match commit(staged, &mut warnings) {
        Err(error) => format!("error: {error}"),
        Ok(()) if count == 0 => "stopped: nothing was written".into(),
        Ok(()) => format!("stopped after {}; add --resume to go on", counted(count, "output")),
    };
    temporary::remove_all_and(|| {
        let (printing, printed) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            warnings.into_iter().for_each(warn);
            say(last_word);
            drop(printing);
        });
        printed.recv_timeout(PATIENCE).ok();
        signals::die_of(signal);
    });
}
