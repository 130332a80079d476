//! Bringing results up to date, with an explicit stack in place of recursion.
//!
//! A computation that needs results which are not ready is abandoned, waits for them, and starts again.

use super::jobs::WaitingJob;
use super::{Cache, Computed, Dependencies, Excess, Facts, Key, MemoId, NONE, OverLimit, Query, State, Stopwatch};
use crate::document::Document;
use crate::eval::facets::{Facet, Outcome};
use crate::eval::{Evaluator, Settings};
use crate::{Error, ErrorKind, Result};

/// Bounds the memory that the arguments of waiting jobs take.
const JOBS_AT_ONCE: usize = 4096;

/// The scheduler's working memory, kept between pulls.
#[derive(Default)]
pub struct Worklist {
    stack: Vec<MemoId>,
    /// Linked lists of (waiting memo, next entry), one for each memo that is waited for.
    waiters: Vec<(MemoId, u32)>,
    awaited: Vec<MemoId>,
    pub(super) jobs: Vec<WaitingJob>,
    dependencies: Dependencies,
}

/// Whether a result depends on time, and whether on the arguments of its context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Variance {
    timed: bool,
    varies: bool,
}

/// One pull.
pub(super) struct Scheduler<'a> {
    document: &'a Document,
    pub settings: &'a Settings,
    pub cache: &'a mut Cache,
    pub worklist: &'a mut Worklist,
    pub ran: &'a mut u64,
    pub stopwatch: &'a mut Stopwatch,
    /// The caller that has made it stop.
    over_limit: &'a mut Option<OverLimit>,
}

impl Evaluator {
    /// Makes the memos fresh. If it is cancelled, what was finished is kept and the rest stays stale.
    pub fn pull(&mut self, document: &Document, wanted: &[MemoId]) -> Result<()> {
        self.cache.growth.start_pull();
        loop {
            let mut over_limit = None;
            let result = self.try_to_pull(document, wanted, &mut over_limit);
            let Some(over_limit) = over_limit else { return result };
            self.cache.touch(over_limit.caller, Facts::OWN);
            self.cache.growth.over_limit.push(over_limit);
            self.cache.growth.turn_to_next_caller();
        }
    }

    fn try_to_pull(
        &mut self,
        document: &Document,
        wanted: &[MemoId],
        over_limit: &mut Option<OverLimit>,
    ) -> Result<()> {
        let Self { cache, worklist, settings, ran, stopwatch, .. } = self;
        worklist.stack.extend(wanted.iter().rev().filter(|&&id| cache[id].state != State::Fresh));
        if worklist.stack.is_empty() {
            return Ok(());
        }
        settings.monitor.restart_count();
        let mut result = Scheduler { document, settings, cache, worklist, ran, stopwatch, over_limit }.run();
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            settings.monitor.resume();
        } else if result.is_ok()
            && let Some(&stuck) = wanted.iter().find(|&&id| cache[id].state != State::Fresh)
        {
            let node = &document[cache[stuck].key.slot].id;
            result = Err(Error::new(ErrorKind::Cycle, format_args!("a result of `{node}` depends on itself")));
        }
        if result.is_err() {
            let waiting =
                worklist.waiters.iter().map(|waiter| waiter.0).chain(worklist.jobs.drain(..).map(|job| job.memo));
            for id in waiting.chain(worklist.awaited.iter().copied()) {
                let memo = &mut cache[id];
                memo.verified_reads = 0;
                memo.awaited = 0;
                memo.first_waiter = NONE;
            }
        }
        worklist.stack.clear();
        worklist.waiters.clear();
        worklist.awaited.clear();
        result
    }
}

impl Scheduler<'_> {
    fn run(&mut self) -> Result<()> {
        while !self.worklist.stack.is_empty() {
            while let Some(id) = self.worklist.stack.pop() {
                self.settings.monitor.proceed()?;
                if self.cache.growth.is_counting() && self.is_outermost_caller(self.cache[id].key) {
                    self.cache.growth.turn_to_next_caller();
                }
                self.step(id)?;
                if self.cache.growth.has_passed(self.settings.most_variants()) {
                    return Err(self.give_up_on(id, Excess::Variants));
                }
                if self.worklist.jobs.len() >= JOBS_AT_ONCE {
                    break;
                }
            }
            self.run_jobs()?;
        }
        Ok(())
    }

    fn is_outermost_caller(&self, Key { slot, context, .. }: Key) -> bool {
        self.cache.contexts[context].invocation.is_none() && self.document.get(slot).is_some_and(Facet::is_caller)
    }

    /// Blames the outermost caller that the memo is computed for.
    pub fn give_up_on(&mut self, id: MemoId, excess: Excess) -> Error {
        let waiter =
            |&id: &MemoId| self.worklist.waiters.get(self.cache[id].first_waiter as usize).map(|waiter| waiter.0);
        let chain = std::iter::successors(Some(id), waiter).take(self.worklist.waiters.len() + 1);
        let outermost = chain.map(|id| self.cache[id].key).find(|&key| self.is_outermost_caller(key));
        let caller = outermost.map(|key| key.slot).filter(|&slot| self.cache.growth.find(slot).is_none());
        let is_within = |slot| Some(slot) == caller || Facet::is_inside_callee(self.document, slot);
        let is_timed = self.cache.all().any(|memo| memo.timed && is_within(memo.key.slot));
        *self.over_limit = caller.map(|caller| OverLimit { caller, excess, is_timed });
        Error::new(ErrorKind::Limit, excess.describe(self.settings))
    }

    fn step(&mut self, id: MemoId) -> Result<()> {
        let memo = &self.cache[id];
        if memo.state == State::Fresh || memo.awaited > 0 {
            return Ok(());
        }
        if memo.state == State::MaybeStale && !self.has_changed_read(id) {
            return Ok(());
        }
        let key = self.cache[id].key;
        if !self.settings.runs_bodies && key.facet.runs_body() {
            return Err(Error::new(ErrorKind::Cancelled, "not evaluated"));
        }
        let dependencies = &mut self.worklist.dependencies;
        let started = self.settings.start_timing();
        dependencies.clear();
        let computed = Query::new(self.document, self.settings, self.cache, id, dependencies).compute();
        let (Some(computed), []) = (computed, &dependencies.missing[..]) else {
            while let Some(missing) = self.worklist.dependencies.missing.pop() {
                self.wait(id, missing);
            }
            return Ok(());
        };
        // A body that was cut short may have failed for that reason alone, which must not be kept.
        if !dependencies.notes.is_empty() {
            self.settings.monitor.proceed()?;
        }
        *self.ran += dependencies.ran;
        if let Some(started) = started
            && dependencies.ran > 0
        {
            self.stopwatch.add(key.slot, self.cache.revision, started.elapsed());
        }
        self.cache.set_reads(id, &dependencies.reads);
        self.cache[id].facts = dependencies.facts;
        self.cache.set_notes(id, std::mem::take(&mut dependencies.notes));
        let variance = Variance { timed: dependencies.timed, varies: dependencies.varies };
        match computed {
            Computed::Done(outcome) => self.finish(id, outcome, variance),
            Computed::Job(job) => {
                self.cache[id].awaited = 1;
                self.worklist.jobs.push(WaitingJob { memo: id, variance, job });
            }
        }
        Ok(())
    }

    /// Verifies a memo that may be stale. `false` if it is now fresh, or waits for one of its reads.
    ///
    /// The reads go in order, since an earlier one decides whether a later one is still made.
    fn has_changed_read(&mut self, id: MemoId) -> bool {
        while let Some(read) = self.cache[id].reads.get(self.cache[id].verified_reads as usize).map(|edge| edge.memo) {
            if self.cache[read].state != State::Fresh {
                self.wait(id, read);
                return false;
            }
            if self.cache[read].changed_at > self.cache[id].verified_at {
                self.cache[id].state = State::Dirty;
                return true;
            }
            self.cache[id].verified_reads += 1;
        }
        self.mark_fresh(id);
        false
    }

    fn wait(&mut self, id: MemoId, on: MemoId) {
        self.cache[id].awaited += 1;
        let next = std::mem::replace(&mut self.cache[on].first_waiter, self.worklist.waiters.len() as u32);
        self.worklist.waiters.push((id, next));
        self.worklist.awaited.push(on);
        self.worklist.stack.push(on);
    }

    pub fn finish(&mut self, id: MemoId, outcome: Outcome, variance: Variance) {
        let revision = self.cache.revision;
        let memo = &mut self.cache[id];
        // The early cut-off: an equal result keeps its old identity, by which readers know it.
        if !memo.outcome.same(&outcome) || memo.timed != variance.timed || memo.varies != variance.varies {
            memo.outcome = outcome;
            memo.timed = variance.timed;
            memo.varies = variance.varies;
            memo.changed_at = revision;
            memo.is_evicted = false;
        }
        self.mark_fresh(id);
    }

    /// Also wakes the memos that waited for it.
    fn mark_fresh(&mut self, id: MemoId) {
        let revision = self.cache.revision;
        let memo = &mut self.cache[id];
        memo.state = State::Fresh;
        memo.verified_at = revision;
        memo.verified_reads = 0;
        memo.awaited = 0;
        let mut entry = std::mem::replace(&mut memo.first_waiter, NONE);
        while let Some(&(waiter, next)) = self.worklist.waiters.get(entry as usize) {
            self.cache[waiter].awaited -= 1;
            if self.cache[waiter].awaited == 0 {
                self.worklist.stack.push(waiter);
            }
            entry = next;
        }
    }
}
