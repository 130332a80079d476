//! Bringing results up to date, with an explicit stack in place of recursion.
//!
//! A computation that needs results which are not ready is abandoned, waits for them, and starts again.

use super::attempt::{Attempt, Step, Trace};
use super::cache::{Cache, MemoId, NONE, State};
use super::growth::{Excess, Overgrown};
use super::job::Job;
use super::key::{Facet, Facts, Key, Outcome};
use super::stopwatch::Stopwatch;
use super::{Evaluator, Settings};
use crate::document::Document;
use crate::kind::Role;
use crate::{Error, ErrorKind, Result};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// Bounds the memory that the arguments of waiting jobs take.
const JOBS_AT_ONCE: usize = 4096;

/// The scheduler's working memory, kept between pulls.
#[derive(Default)]
pub struct Agenda {
    stack: Vec<MemoId>,
    /// Linked lists of (waiting memo, next entry), one for each memo that is waited for.
    waiters: Vec<(MemoId, u32)>,
    awaited: Vec<MemoId>,
    jobs: Vec<(MemoId, Marks, Job)>,
    trace: Trace,
}

/// Whether a result depends on time, and whether on parameters.
type Marks = (bool, bool);

struct Pull<'a> {
    document: &'a Document,
    settings: &'a Settings,
    cache: &'a mut Cache,
    agenda: &'a mut Agenda,
    ran: &'a mut u64,
    stopwatch: &'a mut Stopwatch,
    /// The instance that has made it stop.
    overgrown: &'a mut Option<Overgrown>,
}

impl Evaluator {
    /// Makes the memos fresh. If it is cancelled, what was finished is kept and the rest stays stale.
    pub(super) fn pull(&mut self, document: &Document, wanted: &[MemoId]) -> Result<()> {
        self.cache.growth.start_pull();
        loop {
            let mut overgrown = None;
            let result = self.try_to_pull(document, wanted, &mut overgrown);
            let Some(overgrown) = overgrown else { return result };
            self.cache.touch(overgrown.instance, Facts::OWN);
            self.cache.growth.overgrown.push(overgrown);
            self.cache.growth.turn_to_next_instance();
        }
    }

    fn try_to_pull(&mut self, document: &Document, wanted: &[MemoId], overgrown: &mut Option<Overgrown>) -> Result<()> {
        let Self { cache, agenda, settings, ran, stopwatch, .. } = self;
        agenda.stack.extend(wanted.iter().rev().filter(|&&id| cache[id].state != State::Fresh));
        if agenda.stack.is_empty() {
            return Ok(());
        }
        settings.monitor.restart_count();
        let mut result = Pull { document, settings, cache, agenda, ran, stopwatch, overgrown }.run();
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            settings.monitor.resume();
        } else if result.is_ok()
            && let Some(&stuck) = wanted.iter().find(|&&id| cache[id].state != State::Fresh)
        {
            let node = &document[cache[stuck].key.slot].id;
            result = Err(Error::new(ErrorKind::Cycle, format_args!("a result of `{node}` depends on itself")));
        }
        if result.is_err() {
            let waiting = agenda.waiters.iter().map(|waiter| waiter.0).chain(agenda.jobs.drain(..).map(|job| job.0));
            for id in waiting.chain(agenda.awaited.iter().copied()) {
                (cache[id].verified_reads, cache[id].awaited, cache[id].first_waiter) = (0, 0, NONE);
            }
        }
        agenda.stack.clear();
        agenda.waiters.clear();
        agenda.awaited.clear();
        result
    }
}

impl Pull<'_> {
    fn run(&mut self) -> Result<()> {
        while !self.agenda.stack.is_empty() {
            while let Some(id) = self.agenda.stack.pop() {
                self.settings.monitor.proceed()?;
                if self.cache.growth.is_counting() && self.is_outermost_instance(self.cache[id].key) {
                    self.cache.growth.turn_to_next_instance();
                }
                self.step(id)?;
                if self.cache.growth.has_passed(self.settings.most_variants()) {
                    return Err(self.give_up_on(id, Excess::Variants));
                }
                if self.agenda.jobs.len() >= JOBS_AT_ONCE {
                    break;
                }
            }
            self.run_jobs()?;
        }
        Ok(())
    }

    fn is_outermost_instance(&self, Key { slot, context, .. }: Key) -> bool {
        self.cache.contexts[context].entered.is_none()
            && self.document.get(slot).is_some_and(|node| matches!(node.role(), Role::Instance))
    }

    /// Blames the outermost instance that the memo is computed for.
    fn give_up_on(&mut self, id: MemoId, excess: Excess) -> Error {
        let waiter =
            |&id: &MemoId| self.agenda.waiters.get(self.cache[id].first_waiter as usize).map(|waiter| waiter.0);
        let chain = std::iter::successors(Some(id), waiter).take(self.agenda.waiters.len() + 1);
        let outermost = chain.map(|id| self.cache[id].key).find(|&key| self.is_outermost_instance(key));
        let instance = outermost.map(|key| key.slot).filter(|&slot| self.cache.growth.find(slot).is_none());
        let is_within =
            |slot| Some(slot) == instance || self.document.get(slot).is_some() && self.document.home(slot).is_some();
        let is_timed = self.cache.all().any(|memo| memo.timed && is_within(memo.key.slot));
        *self.overgrown = instance.map(|instance| Overgrown { instance, excess, is_timed });
        Error::new(ErrorKind::Limit, excess.describe(self.settings))
    }

    fn step(&mut self, id: MemoId) -> Result<()> {
        let memo = &self.cache[id];
        if memo.state == State::Fresh || memo.awaited > 0 || (memo.state == State::Suspect && !self.is_outdated(id)) {
            return Ok(());
        }
        let key = self.cache[id].key;
        if !self.settings.runs_bodies
            && matches!(key.facet, Facet::Own | Facet::Stage(_) | Facet::Work | Facet::Combined | Facet::Simulated)
        {
            return Err(Error::new(ErrorKind::Cancelled, "not evaluated"));
        }
        let (trace, started) = (&mut self.agenda.trace, self.settings.keeps_times.then(Instant::now));
        trace.clear();
        let step = Attempt::new(self.document, self.settings, self.cache, id, trace).compute();
        let Some(step) = step.filter(|_| trace.missing.is_empty()) else {
            while let Some(missing) = self.agenda.trace.missing.pop() {
                self.wait(id, missing);
            }
            return Ok(());
        };
        *self.ran += trace.ran;
        if let Some(started) = started.filter(|_| trace.ran > 0) {
            self.stopwatch.add(key.slot, self.cache.revision, started.elapsed());
        }
        self.cache.link(id, &trace.reads);
        self.cache[id].facts = trace.facts;
        self.cache.set_notes(id, std::mem::take(&mut trace.notes));
        let marks = (trace.timed, trace.varies);
        match step {
            Step::Done(outcome) => self.finish(id, outcome, marks),
            Step::Job(job) => {
                self.cache[id].awaited = 1;
                self.agenda.jobs.push((id, marks, job));
            }
        }
        Ok(())
    }

    /// Goes through what a suspect read, in order, since an earlier read decides whether a later one is still made.
    fn is_outdated(&mut self, id: MemoId) -> bool {
        while let Some(read) = self.cache[id].reads.get(self.cache[id].verified_reads as usize).map(|link| link.memo) {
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
        self.settle(id);
        false
    }

    fn wait(&mut self, id: MemoId, on: MemoId) {
        self.cache[id].awaited += 1;
        let next = std::mem::replace(&mut self.cache[on].first_waiter, self.agenda.waiters.len() as u32);
        self.agenda.waiters.push((id, next));
        self.agenda.awaited.push(on);
        self.agenda.stack.push(on);
    }

    fn finish(&mut self, id: MemoId, outcome: Outcome, marks: Marks) {
        let revision = self.cache.revision;
        let memo = &mut self.cache[id];
        // An equal result keeps its old identity, by which readers know it.
        if !memo.outcome.same(&outcome) || (memo.timed, memo.varies) != marks {
            (memo.outcome, (memo.timed, memo.varies), memo.changed_at) = (outcome, marks, revision);
            memo.is_evicted = false;
        }
        self.settle(id);
    }

    fn settle(&mut self, id: MemoId) {
        let revision = self.cache.revision;
        let memo = &mut self.cache[id];
        (memo.state, memo.verified_at, memo.verified_reads, memo.awaited) = (State::Fresh, revision, 0, 0);
        let mut entry = std::mem::replace(&mut memo.first_waiter, NONE);
        while let Some(&(waiter, next)) = self.agenda.waiters.get(entry as usize) {
            self.cache[waiter].awaited -= 1;
            if self.cache[waiter].awaited == 0 {
                self.agenda.stack.push(waiter);
            }
            entry = next;
        }
    }

    fn run_jobs(&mut self) -> Result<()> {
        let (settings, jobs) = (self.settings, std::mem::take(&mut self.agenda.jobs));
        settings.monitor.count_found(jobs.len());
        let (elements, mut skipped) = (AtomicU64::new(self.cache.growth.elements), None);
        let run = |(id, marks, job): (MemoId, Marks, Job)| {
            let (node, started) = (job.node, settings.keeps_times.then(Instant::now));
            let (is_variant, is_spent) = (job.is_variant, elements.load(Relaxed) > settings.most_variant_elements());
            let result = if is_variant && is_spent { None } else { job.run(settings) };
            if let Some(mesh) = result.as_ref().filter(|_| is_variant).and_then(|(shape, _)| shape.geometry.own_mesh())
            {
                elements.fetch_add((mesh.positions().len() + mesh.faces().len()) as u64, Relaxed);
            }
            (id, marks, result, started.map(|started| (node, started.elapsed())))
        };
        let finished: Vec<_> =
            if jobs.len() > 1 { jobs.into_par_iter().map(run).collect() } else { jobs.into_iter().map(run).collect() };
        for (id, marks, result, lap) in finished {
            self.cache[id].awaited = 0;
            if let Some((shape, mut notes)) = result {
                *self.ran += 1;
                if let Some((node, spent)) = lap {
                    self.stopwatch.add(node, self.cache.revision, spent);
                }
                notes.extend(self.cache.notes.get(&id).into_iter().flatten().cloned());
                self.cache.set_notes(id, notes);
                self.finish(id, Outcome::Shape(shape), marks);
            } else {
                skipped = skipped.or(Some(id));
            }
        }
        self.cache.growth.elements = elements.into_inner();
        settings.monitor.proceed()?;
        skipped.map_or(Ok(()), |id| Err(self.give_up_on(id, Excess::Elements)))
    }
}
