//! What a modifier that carries a state through time is given, and what it supplies.

use crate::{Geometry, Result, Value};
use glam::DAffine3;

/// The clock that inputs are sampled on. Frames at 24, 30 and 60 a second all fall on it.
pub const TICKS_IN_A_SECOND: f64 = 120.0;

/// All that a simulation reads, at one time.
#[derive(PartialEq)]
pub struct Feed {
    /// Its node's own inputs.
    pub arguments: Vec<Value>,
    /// Each object beneath it, with its world matrix.
    pub objects: Vec<(Geometry, DAffine3)>,
    /// What it collides with, in the world.
    pub colliders: Geometry,
}

/// All that one tick hands to the next.
pub type State = Vec<f64>;

/// A simulation that has been set up, its state at rest, and its warnings.
pub type Started = (Box<dyn Simulation>, State, Vec<String>);

/// Sets a simulation up from its first feed, within a limit of elements.
pub type Start = fn(&Feed, u64) -> Result<Started>;

/// It may keep whatever spares it work, but its results depend on its arguments alone.
pub trait Simulation: Send {
    /// Takes a state through the tick of that number, from one feed to the next.
    fn step(&mut self, state: &mut State, tick: u64, feeds: [&Feed; 2]) -> Result<()>;

    /// What has gone wrong on the way to a state. `frame_at` gives the frame of a tick.
    fn warnings(&self, _state: &State, _frame_at: &dyn Fn(u64) -> f64) -> Vec<String> {
        Vec::new()
    }

    /// What each object draws in its own space, that share of the way from one state to the next.
    fn dress(&self, states: [&State; 2], share: f64, now: &Feed) -> Result<Vec<Geometry>>;
}
