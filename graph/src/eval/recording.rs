//! The states of one simulation over time: checkpoints within a budget, from which any other is stepped to.

use super::context::{Context, Entered};
use super::key::{Facet, Outcome};
use super::simulating::Fed;
use super::{Evaluator, Monitor, Settings};
use crate::document::{Document, Slot};
use crate::kind::simulation::{Feed, Simulation, Start, State, TICKS_IN_A_SECOND};
use crate::{Error, Geometry, Limit, Result};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A frame at 24 a second.
const FIRST_STRIDE: u64 = 5;

/// What is played, and under which circumstances.
pub struct Take<'a> {
    pub document: &'a Document,
    pub settings: &'a Settings,
    /// Counts all edits, also those that cannot reach the simulation.
    pub edits: u64,
    pub slot: Slot,
    pub entered: Option<Arc<Entered>>,
    pub start: Start,
    pub fps: f64,
    pub first: f64,
    pub budget: usize,
}

#[derive(Default)]
pub struct Recording {
    running: Option<Running>,
    /// It goes through time in a cache of its own, so that the results of past ticks do not pile up.
    sampler: Option<(Evaluator, u64)>,
    pub warnings: Vec<String>,
}

struct Running {
    simulation: Box<dyn Simulation>,
    /// The frame rate and the first frame.
    clock: [f64; 2],
    checkpoints: BTreeMap<u64, State>,
    stride: u64,
    latest: (u64, State),
    reached: u64,
}

impl Recording {
    pub fn frames(&self) -> Option<[f64; 2]> {
        let Running { clock: [fps, first], reached, .. } = self.running.as_ref()?;
        Some([*first, first + *reached as f64 * fps / TICKS_IN_A_SECOND])
    }

    pub fn play(&mut self, take: &Take, frame: f64, now: &Feed) -> Result<Vec<Geometry>> {
        self.sampler.take_if(|(_, edits)| *edits != take.edits);
        let (sampler, _) = self.sampler.get_or_insert_with(|| {
            let settings = Settings { monitor: Monitor::default(), keeps_times: false, ..take.settings.clone() };
            (Evaluator::new(take.document, settings), take.edits)
        });
        let clock = [take.fps, take.first];
        let running = match self.running.take().filter(|running| running.clock == clock) {
            Some(running) => running,
            None => {
                let (simulation, rest, warnings) = (take.start)(&take.sample(sampler, 0)?.feed, take.settings.limit)?;
                self.warnings = warnings;
                Running {
                    simulation,
                    clock,
                    checkpoints: [(0, rest.clone())].into(),
                    stride: FIRST_STRIDE,
                    latest: (0, rest),
                    reached: 0,
                }
            }
        };
        let running = self.running.insert(running);
        if frame < take.first {
            return Ok(now.objects.iter().map(|(geometry, _)| geometry.clone()).collect());
        }
        let ticks = (frame - take.first) * TICKS_IN_A_SECOND / take.fps;
        let ticks = if (ticks - ticks.round()).abs() < 1e-6 { ticks.round() } else { ticks };
        Limit::Frames.check(ticks as u64 / FIRST_STRIDE)?;
        running.go_to(ticks as u64, take, sampler)?;
        let before = (ticks.fract() > 0.0).then(|| running.latest.1.clone());
        running.go_to(ticks.ceil() as u64, take, sampler)?;
        running.simulation.dress([before.as_ref().unwrap_or(&running.latest.1), &running.latest.1], ticks.fract(), now)
    }
}

impl Take<'_> {
    fn sample(&self, sampler: &mut Evaluator, tick: u64) -> Result<Arc<Fed>> {
        let frame = self.first + tick as f64 * self.fps / TICKS_IN_A_SECOND;
        sampler.seek(frame);
        sampler.impose_fps(self.fps);
        let fed = sampler.ask(self.document, self.slot, |attempt| {
            let context = attempt.cache.contexts.intern(Context { entered: self.entered.clone(), frame: None });
            let fed = attempt.read_in(context, self.slot, Facet::Feed).clone();
            attempt.cache.pin(&attempt.trace.reads);
            fed
        })?;
        let Outcome::Feed(fed) = fed else {
            return Err(Error::refused(format_args!(
                "at frame {frame}: {}",
                sampler.error_of(self.slot).unwrap_or("an input fails")
            )));
        };
        Ok(fed)
    }
}

impl Running {
    fn go_to(&mut self, wanted: u64, take: &Take, sampler: &mut Evaluator) -> Result<()> {
        let nearer = |(tick, _): &(&u64, _)| self.latest.0 > wanted || **tick > self.latest.0;
        if let Some((&tick, state)) = self.checkpoints.range(..=wanted).next_back().filter(nearer) {
            self.latest = (tick, state.clone());
        }
        let (monitor, mut before) = (&take.settings.monitor, None);
        monitor.count_found((wanted - self.latest.0) as usize);
        while self.latest.0 < wanted {
            monitor.proceed()?;
            // A step that fails leaves no state behind.
            let (tick, mut state) = std::mem::replace(&mut self.latest, (u64::MAX, State::new()));
            let from = before.take().map_or_else(|| take.sample(sampler, tick), Ok)?;
            let to = before.insert(take.sample(sampler, tick + 1)?);
            self.simulation.step(&mut state, tick, [&from.feed, &to.feed])?;
            (self.latest, self.reached) = ((tick + 1, state), self.reached.max(tick + 1));
            self.keep_latest(take.budget);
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
