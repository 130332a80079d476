//! Heavy work across threads. A job has all that it reads, so only one thread touches the cache, and no memo has a lock.

use super::scheduler::{Scheduler, Variance};
use super::{Excess, Facts, MemoId, Note};
use crate::document::Slot;
use crate::eval::Settings;
use crate::eval::facets::{Job, Outcome};
use crate::kind::Stamps;
use crate::{Error, Result};
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub(super) struct WaitingJob {
    pub memo: MemoId,
    pub variance: Variance,
    pub job: Job,
}

/// What a job that ran to its end gives.
pub struct JobResult {
    pub outcome: Outcome,
    pub notes: Vec<Note>,
    /// The points and faces that it made.
    pub elements: u64,
    pub files: Option<Stamps>,
    pub is_out_of_memory: bool,
}

struct FinishedJob {
    memo: MemoId,
    variance: Variance,
    node: Slot,
    /// `None` if it was cancelled, or skipped for the limit.
    result: Option<JobResult>,
    spent: Option<Duration>,
    /// The job again, if there was no memory for it.
    refused: Option<Box<Job>>,
}

impl WaitingJob {
    /// `variant_elements` counts what the jobs of nested invocations have made in this pull.
    fn run(self, settings: &Settings, variant_elements: &AtomicU64) -> FinishedJob {
        let Self { memo, variance, mut job } = self;
        let node = job.node;
        let is_variant = job.is_variant;
        let started = settings.start_timing();
        let is_over_limit = is_variant && variant_elements.load(Relaxed) > settings.most_variant_elements();
        let result = if is_over_limit { None } else { job.run(settings) };
        if is_variant && let Some(result) = &result {
            variant_elements.fetch_add(result.elements, Relaxed);
        }
        let is_refused = result.as_ref().is_some_and(|result| result.is_out_of_memory);
        let refused = if is_refused { Some(Box::new(job)) } else { None };
        FinishedJob { memo, variance, node, result, spent: started.map(|started| started.elapsed()), refused }
    }
}

impl Scheduler<'_> {
    /// Runs all jobs that wait. One that is cancelled stores nothing.
    pub fn run_jobs(&mut self) -> Result<()> {
        let settings = self.settings;
        let jobs = std::mem::take(&mut self.worklist.jobs);
        settings.monitor.count_found(jobs.len());
        let elements = AtomicU64::new(self.cache.growth.elements);
        let run = |job: WaitingJob| job.run(settings, &elements);
        let finished: Vec<_> = if jobs.len() > 1 {
            // What did not fit beside the others may fit alone.
            let once_more = |mut finished: FinishedJob| match finished.refused.take() {
                Some(job) => run(WaitingJob { memo: finished.memo, variance: finished.variance, job: *job }),
                None => finished,
            };
            Vec::from_par_iter(jobs.into_par_iter().map(run)).into_iter().map(once_more).collect()
        } else {
            jobs.into_iter().map(run).collect()
        };

        let mut first_skipped = None;
        for FinishedJob { memo, variance, node, result, spent, .. } in finished {
            self.cache[memo].awaited = 0;
            let Some(JobResult { outcome, mut notes, files, is_out_of_memory, .. }) = result else {
                first_skipped.get_or_insert(memo);
                continue;
            };
            *self.ran += 1;
            // A reload, and another try for memory, both make it stale as an input would.
            if files.is_some() || is_out_of_memory {
                self.cache[memo].facts = self.cache[memo].facts.with(Facts::OWN);
            }
            if let Some(files) = files {
                self.cache.facets.follow_files(node, files);
            }
            if is_out_of_memory {
                self.cache.shortage.add(node);
            }
            if let Some(spent) = spent {
                self.stopwatch.add(node, self.cache.revision, spent);
            }
            if let Some(earlier) = self.cache.notes.get(&memo) {
                notes.extend_from_slice(earlier);
            }
            self.cache.set_notes(memo, notes);
            self.finish(memo, outcome, variance);
        }
        self.cache.growth.elements = elements.into_inner();
        settings.monitor.proceed()?;
        match first_skipped {
            Some(memo) => Err(self.give_up_on(memo, Excess::Elements)),
            None => Ok(()),
        }
    }
}

/// Turns a panic into an error.
pub fn confine<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Error::refused(format_args!("panicked: {}", message.unwrap_or("no message"))))
    })
}
