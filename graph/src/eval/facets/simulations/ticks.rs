//! A simulation whose kind steps a state of numbers, tick by tick.

use super::checkpoints::Checkpoints;
use super::recording::{Played, Setup, whole_if_near};
use crate::eval::Evaluator;
use crate::kind::simulation::{Feed, Simulation, Start, State, TICKS_IN_A_SECOND};
use crate::{Limit, Result};

/// A frame at 24 a second.
const FIRST_STRIDE: u64 = 5;

pub struct Ticks {
    simulation: Box<dyn Simulation>,
    start_warnings: Vec<String>,
    states: Checkpoints<State>,
}

fn frame_at(tick: u64, setup: &Setup) -> f64 {
    setup.first + tick as f64 * setup.fps / TICKS_IN_A_SECOND
}

impl Ticks {
    pub fn start(start: Start, setup: &Setup, sampler: &mut Evaluator) -> Result<Self> {
        let fed = setup.feed_at(sampler, setup.first)?;
        let (simulation, rest, start_warnings) = start(&fed.feed, setup.settings.element_limit())?;
        let states = Checkpoints::new(rest, FIRST_STRIDE, |state| size_of_val(&state[..]));
        Ok(Self { simulation, start_warnings, states })
    }

    pub fn frames_reached(&self, fps: f64) -> f64 {
        self.states.reached as f64 * fps / TICKS_IN_A_SECOND
    }

    pub fn play(&mut self, frame: f64, now: &Feed, setup: &Setup, sampler: &mut Evaluator) -> Result<Played> {
        let mut warnings = self.start_warnings.clone();
        if frame < setup.first {
            return Ok(Played { warnings, ..Played::unchanged(now) });
        }
        let ticks = whole_if_near((frame - setup.first) * TICKS_IN_A_SECOND / setup.fps);
        setup.settings.host.limits().check(Limit::Frames, ticks as u64 / FIRST_STRIDE)?;
        let mut last_fed = None;
        let mut step = |state: &mut State, tick: u64| {
            let from = match last_fed.take() {
                Some((fed_at, fed)) if fed_at == tick => fed,
                _ => setup.feed_at(sampler, frame_at(tick, setup))?,
            };
            let (_, to) = last_fed.insert((tick + 1, setup.feed_at(sampler, frame_at(tick + 1, setup))?));
            self.simulation.step(state, tick, [&from.feed, &to.feed])
        };
        let monitor = &setup.settings.monitor;
        let mut earlier = None;
        if ticks.fract() > 0.0 {
            earlier = Some(self.states.go_to(ticks as u64, setup.budget, monitor, &mut step)?.clone());
        }
        let later = self.states.go_to(ticks.ceil() as u64, setup.budget, monitor, &mut step)?;
        warnings.extend(self.simulation.warnings(later, &|tick| frame_at(tick, setup)));
        let objects = self.simulation.dress([earlier.as_ref().unwrap_or(later), later], ticks.fract(), now)?;
        Ok(Played { objects, warnings })
    }
}
