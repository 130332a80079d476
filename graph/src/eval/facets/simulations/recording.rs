//! The states of one simulation over time: checkpoints within a budget, from which any other is stepped to.

use crate::document::{Document, Slot};
use crate::eval::engine::{Context, Invocation, Monitor};
use crate::eval::facets::{Facet, Outcome, SampledFeed};
use crate::eval::{Evaluator, Settings};
use crate::kind::simulation::{Feed, Simulation, Start, State, TICKS_IN_A_SECOND};
use crate::{Error, Geometry, Limit, Result};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A frame at 24 a second.
const FIRST_STRIDE: u64 = 5;

/// Nearer to a tick than this is rounding.
const ON_A_TICK: f64 = 1e-6;

/// What is played, and under which circumstances.
pub struct Setup<'a> {
    pub document: &'a Document,
    pub settings: &'a Settings,
    /// Counts all edits, also those that cannot reach the simulation.
    pub edits: u64,
    pub slot: Slot,
    pub invocation: Option<Arc<Invocation>>,
    pub start: Start,
    pub fps: f64,
    pub first: f64,
    pub budget: usize,
}

#[derive(Default)]
pub struct Recording {
    timeline: Option<Timeline>,
    /// It goes through time in a cache of its own, so that the results of past ticks do not pile up.
    sampler: Option<(Evaluator, u64)>,
    pub start_warnings: Vec<String>,
    /// Of the way to the frame that was last played.
    pub step_warnings: Vec<String>,
}

/// A simulation that has been started.
struct Timeline {
    simulation: Box<dyn Simulation>,
    fps: f64,
    first: f64,
    checkpoints: BTreeMap<u64, State>,
    /// The ticks between checkpoints. It doubles whenever they outgrow the budget.
    stride: u64,
    /// The tick that was last stepped to, and its state.
    latest: (u64, State),
    /// The last tick that it has ever been at.
    reached: u64,
}

impl Recording {
    pub fn frames(&self) -> Option<[f64; 2]> {
        let Timeline { fps, first, reached, .. } = self.timeline.as_ref()?;
        Some([*first, first + *reached as f64 * fps / TICKS_IN_A_SECOND])
    }

    /// The evaluator that has gone through the past ticks.
    pub(super) fn sampler(&self) -> Option<&Evaluator> {
        self.sampler.as_ref().map(|(sampler, _)| sampler)
    }

    pub fn play(&mut self, setup: &Setup, frame: f64, now: &Feed) -> Result<Vec<Geometry>> {
        self.step_warnings.clear();
        self.sampler.take_if(|(_, edits)| *edits != setup.edits);
        let (sampler, _) = self.sampler.get_or_insert_with(|| {
            let settings = Settings { monitor: Monitor::default(), keeps_times: false, ..setup.settings.clone() };
            (Evaluator::new(setup.document, settings), setup.edits)
        });

        let timeline =
            match self.timeline.take().filter(|timeline| timeline.fps == setup.fps && timeline.first == setup.first) {
                Some(timeline) => timeline,
                None => {
                    let (simulation, rest, warnings) =
                        (setup.start)(&setup.sample(sampler, 0)?.feed, setup.settings.element_limit())?;
                    self.start_warnings = warnings;
                    Timeline {
                        simulation,
                        fps: setup.fps,
                        first: setup.first,
                        checkpoints: [(0, rest.clone())].into(),
                        stride: FIRST_STRIDE,
                        latest: (0, rest),
                        reached: 0,
                    }
                }
            };
        let timeline = self.timeline.insert(timeline);
        if frame < setup.first {
            return Ok(now.objects.iter().map(|(geometry, _)| geometry.clone()).collect());
        }
        let ticks = (frame - setup.first) * TICKS_IN_A_SECOND / setup.fps;
        let ticks = if (ticks - ticks.round()).abs() < ON_A_TICK { ticks.round() } else { ticks };
        setup.settings.host.limits().check(Limit::Frames, ticks as u64 / FIRST_STRIDE)?;
        timeline.go_to(ticks as u64, setup, sampler)?;
        let before = if ticks.fract() > 0.0 { Some(timeline.latest.1.clone()) } else { None };
        timeline.go_to(ticks.ceil() as u64, setup, sampler)?;
        self.step_warnings = timeline.simulation.warnings(&timeline.latest.1, &|tick| setup.frame_at(tick));
        timeline.simulation.dress(
            [before.as_ref().unwrap_or(&timeline.latest.1), &timeline.latest.1],
            ticks.fract(),
            now,
        )
    }
}

impl Setup<'_> {
    fn frame_at(&self, tick: u64) -> f64 {
        self.first + tick as f64 * self.fps / TICKS_IN_A_SECOND
    }

    fn sample(&self, sampler: &mut Evaluator, tick: u64) -> Result<Arc<SampledFeed>> {
        let frame = self.frame_at(tick);
        sampler.seek(frame);
        sampler.impose_fps(self.fps);
        let fed = sampler.ask(self.document, self.slot, |query| {
            let context = query.cache.contexts.intern(Context::now(self.invocation.clone()));
            let fed = query.read_in(context, self.slot, Facet::Feed).clone();
            query.cache.pin(&query.dependencies.reads);
            fed
        })?;
        // What is missing here may well be there in the scene itself, which would then show no error.
        if let Some(node) = sampler.cache.shortage.first() {
            let cause = sampler.error_of(node).unwrap_or("there is no memory for it");
            return Err(Error::out_of_memory(format_args!("`{}` at frame {frame}: {cause}", self.document[node].id)));
        }
        let Outcome::Feed(fed) = fed else {
            return Err(Error::refused(format_args!(
                "at frame {frame}: {}",
                sampler.error_of(self.slot).unwrap_or("an input fails")
            )));
        };
        Ok(fed)
    }
}

impl Timeline {
    fn go_to(&mut self, wanted: u64, setup: &Setup, sampler: &mut Evaluator) -> Result<()> {
        let nearer = |(tick, _): &(&u64, _)| self.latest.0 > wanted || **tick > self.latest.0;
        if let Some((&tick, state)) = self.checkpoints.range(..=wanted).next_back().filter(nearer) {
            self.latest = (tick, state.clone());
        }
        let monitor = &setup.settings.monitor;
        let mut before = None;
        monitor.count_found((wanted - self.latest.0) as usize);
        while self.latest.0 < wanted {
            monitor.proceed()?;
            // A step that fails leaves no state behind.
            let (tick, mut state) = std::mem::replace(&mut self.latest, (u64::MAX, State::new()));
            let from = before.take().map_or_else(|| setup.sample(sampler, tick), Ok)?;
            let to = before.insert(setup.sample(sampler, tick + 1)?);
            self.simulation.step(&mut state, tick, [&from.feed, &to.feed])?;
            self.latest = (tick + 1, state);
            self.reached = self.reached.max(tick + 1);
            self.keep_latest(setup.budget);
            monitor.count_done();
        }
        Ok(())
    }

    fn keep_latest(&mut self, budget: usize) {
        let (tick, state) = &self.latest;
        if tick % self.stride == 0 {
            self.checkpoints.entry(*tick).or_insert_with(|| state.clone());
        }
        while self.checkpoints.len() > 1 && self.checkpoints.len() * size_of_val(&state[..]) > budget {
            self.stride *= 2;
            self.checkpoints.retain(|tick, _| tick % self.stride == 0);
        }
    }
}
