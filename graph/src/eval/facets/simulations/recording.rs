//! One simulation over time: the states that it has been through, and the evaluator that reads its inputs at past times.

use super::passes::Passes;
use super::ticks::Ticks;
use crate::document::{Document, Slot};
use crate::eval::engine::{Context, Invocation, Query};
use crate::eval::facets::{Facet, Outcome, SampledFeed};
use crate::eval::{Evaluator, Settings};
use crate::kind::simulation::{Feed, Start};
use crate::{Error, Geometry, Result};
use std::sync::Arc;

/// What is played, and under which circumstances.
pub struct Setup<'a> {
    pub document: &'a Document,
    pub settings: &'a Settings,
    /// Counts all edits, also those that cannot reach the simulation.
    pub edits: u64,
    pub slot: Slot,
    pub invocation: Option<Arc<Invocation>>,
    /// Without it, the node's module makes each step.
    pub start: Option<Start>,
    pub fps: f64,
    pub first: f64,
    pub budget: usize,
}

/// What each object draws at some frame, and what has gone wrong on the way there.
#[derive(Clone)]
pub struct Played {
    pub objects: Vec<Geometry>,
    pub warnings: Vec<String>,
}

impl Played {
    pub fn unchanged(feed: &Feed) -> Self {
        Self { objects: feed.objects.iter().map(|(geometry, _)| geometry.clone()).collect(), warnings: Vec::new() }
    }
}

#[derive(Default)]
pub struct Recording {
    timeline: Option<Timeline>,
    /// It goes through time in a cache of its own, so that the results of past ticks do not pile up.
    sampler: Option<(Evaluator, u64)>,
}

/// A simulation that has been started.
struct Timeline {
    fps: f64,
    first: f64,
    steps: Steps,
}

enum Steps {
    Ticks(Ticks),
    Passes(Passes),
}

/// A count of steps that is nearer than this to a whole one is off by rounding.
pub fn whole_if_near(steps: f64) -> f64 {
    if (steps - steps.round()).abs() < 1e-6 { steps.round() } else { steps }
}

impl Recording {
    pub fn frames(&self) -> Option<[f64; 2]> {
        let Timeline { fps, first, steps } = self.timeline.as_ref()?;
        let reached = match steps {
            Steps::Ticks(ticks) => ticks.frames_reached(*fps),
            Steps::Passes(passes) => passes.frames_reached(),
        };
        Some([*first, first + reached])
    }

    /// The evaluator that has gone through the past ticks.
    pub(super) fn sampler(&self) -> Option<&Evaluator> {
        self.sampler.as_ref().map(|(sampler, _)| sampler)
    }

    pub fn play(&mut self, setup: &Setup, frame: f64, now: &Feed) -> Result<Played> {
        self.sampler.take_if(|(_, edits)| *edits != setup.edits);
        let (sampler, _) = self.sampler.get_or_insert_with(|| {
            let settings =
                Settings { monitor: setup.settings.monitor.inner(), keeps_times: false, ..setup.settings.clone() };
            (Evaluator::new(setup.document, settings), setup.edits)
        });
        let kept = self.timeline.take().filter(|timeline| timeline.fps == setup.fps && timeline.first == setup.first);
        let steps = match (kept, setup.start) {
            (Some(timeline), _) => timeline.steps,
            (None, Some(start)) => Steps::Ticks(Ticks::start(start, setup, sampler)?),
            (None, None) => Steps::Passes(Passes::start(setup, sampler)?),
        };
        match &mut self.timeline.insert(Timeline { fps: setup.fps, first: setup.first, steps }).steps {
            Steps::Ticks(ticks) => ticks.play(frame, now, setup, sampler),
            Steps::Passes(passes) => passes.play(frame, now, setup, sampler),
        }
    }
}

impl Setup<'_> {
    /// Asks a question in the simulation's own context, at another frame.
    pub fn ask_at<T>(
        &self,
        sampler: &mut Evaluator,
        frame: f64,
        mut question: impl FnMut(&mut Query) -> T,
    ) -> Result<T> {
        sampler.seek(frame);
        sampler.impose_fps(self.fps);
        let answer = sampler.ask(self.document, self.slot, |query| {
            query.key.context = query.cache.contexts.intern(Context::now(self.invocation.clone()));
            question(query)
        })?;
        // What is missing here may well be there in the scene itself, which would then show no error.
        if let Some(node) = sampler.cache.shortage.first() {
            let cause = sampler.error_of(node).unwrap_or("there is no memory for it");
            return Err(Error::out_of_memory(format_args!("`{}` at frame {frame}: {cause}", self.document[node].id)));
        }
        Ok(answer)
    }

    pub fn feed_at(&self, sampler: &mut Evaluator, frame: f64) -> Result<Arc<SampledFeed>> {
        let fed = self.ask_at(sampler, frame, |query| {
            let fed = query.read(self.slot, Facet::Feed).clone();
            query.cache.pin(&query.dependencies.reads);
            fed
        })?;
        let Outcome::Feed(fed) = fed else {
            let cause = sampler.error_of(self.slot).unwrap_or("an input fails");
            return Err(Error::refused(format_args!("at frame {frame}: {cause}")));
        };
        Ok(fed)
    }
}
