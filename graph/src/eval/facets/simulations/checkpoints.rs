//! The states that a simulation has been through, as many as fit a budget. Any other is stepped to from one of those.

use crate::Result;
use crate::eval::engine::Monitor;
use std::collections::BTreeMap;

pub struct Checkpoints<State> {
    /// By the number of their step, each with its bytes.
    kept: BTreeMap<u64, (State, usize)>,
    kept_bytes: usize,
    /// The steps between those. It doubles whenever they outgrow the budget.
    stride: u64,
    /// The step that was last gone to, and its state. A step that fails leaves none.
    latest: Option<(u64, State)>,
    /// The last step that it has ever been at.
    pub reached: u64,
    bytes_of: fn(&State) -> usize,
}

impl<State: Clone> Checkpoints<State> {
    pub fn new(first: State, stride: u64, bytes_of: fn(&State) -> usize) -> Self {
        let kept_bytes = bytes_of(&first);
        Self { kept: [(0, (first, kept_bytes))].into(), kept_bytes, stride, latest: None, reached: 0, bytes_of }
    }

    /// The state after that many steps. `step` takes a state through the step of a number.
    pub fn go_to(
        &mut self,
        wanted: u64,
        budget: usize,
        monitor: &Monitor,
        mut step: impl FnMut(&mut State, u64) -> Result<()>,
    ) -> Result<&State> {
        let (&kept_at, (kept, _)) = self.kept.range(..=wanted).next_back().expect("the first state is always kept");
        let nearer = self.latest.take().filter(|(at, _)| (kept_at..=wanted).contains(at));
        let (mut at, mut state) = nearer.unwrap_or_else(|| (kept_at, kept.clone()));
        monitor.count_found((wanted - at) as usize);
        while at < wanted {
            if let Err(cancelled) = monitor.proceed() {
                self.latest = Some((at, state));
                return Err(cancelled);
            }
            step(&mut state, at)?;
            at += 1;
            self.reached = self.reached.max(at);
            self.keep(at, &state, budget);
            monitor.count_done();
        }
        Ok(&self.latest.insert((at, state)).1)
    }

    fn keep(&mut self, at: u64, state: &State, budget: usize) {
        if at.is_multiple_of(self.stride) && !self.kept.contains_key(&at) {
            let bytes = (self.bytes_of)(state);
            self.kept.insert(at, (state.clone(), bytes));
            self.kept_bytes += bytes;
        }
        while self.kept.len() > 1 && self.kept_bytes > budget {
            self.stride *= 2;
            self.kept.retain(|at, _| at.is_multiple_of(self.stride));
            self.kept_bytes = self.kept.values().map(|(_, bytes)| bytes).sum();
        }
    }
}
