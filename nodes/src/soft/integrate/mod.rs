//! Takes a body through time, by whichever of two integrators gets the same forces right for less work.
//!
//! An `explicit` step is cheap and exact, but must be shorter than the quickest swing. An `implicit` one solves for all
//! nodes at once, and may be of any length. The choice is made once, from a count of the work and never from a clock.

mod equations;
mod explicit;
mod formula;
mod implicit;
mod penalties;
mod projection;

pub use equations::{Equations, outer};

use super::air::Exposure;
use super::collisions::Contact;
use super::elastic::Elastic;
use super::materials::Anchor;
use super::model::{Model, Motion};
use super::rolling::Roller;
use super::volume::Balloon;
use explicit::Explicit;
use formula::History;
use glam::DVec3;
use implicit::Implicit;
use nestwire_graph::Result;
use nestwire_graph::simulation::TICKS_IN_A_SECOND;

/// No factorisation is as cheap as so few explicit steps in a tick.
const FEW_STEPS: f64 = 24.0;
/// The nanoseconds of a tick that nobody waits for. A small body spends them on shorter steps, to be more exact.
const SPARE_TIME: f64 = 100_000.0;

/// All that moves a body by itself.
pub struct Dynamics {
    pub model: Model,
    pub elastic: Elastic,
    pub anchors: Vec<Anchor>,
    pub balloons: Vec<Balloon>,
    pub rollers: Vec<Roller>,
    /// The particles that are put where the input has them.
    pub held: Vec<u32>,
}

/// What acts on a body from outside during one round of collisions.
pub struct Surroundings<'a> {
    pub seconds: f64,
    pub is_first: bool,
    pub gravity: DVec3,
    pub wind: DVec3,
    /// Empty if nothing feels the air.
    pub exposures: &'a [Exposure],
    /// At the start and at the end of the tick, and the shares of the tick at which the round starts and ends.
    pub goals: [&'a [DVec3]; 2],
    pub shares: [f64; 2],
    /// The share of their volume at rest that balloons have at the start and at the end, if they keep any.
    pub swell: Option<[f64; 2]>,
    pub contacts: &'a [Contact],
    pub grip: f64,
}

impl Surroundings<'_> {
    pub fn halves(&self) -> [Self; 2] {
        let split = |[from, to]: [f64; 2], half: usize| [[from, from.midpoint(to)], [from.midpoint(to), to]][half];
        [0, 1].map(|half| Self {
            seconds: self.seconds / 2.0,
            is_first: self.is_first && half == 0,
            shares: split(self.shares, half),
            swell: self.swell.map(|swell| split(swell, half)),
            ..*self
        })
    }

    /// At that share of the round.
    #[inline]
    pub fn goal(&self, particle: u32, share: f64) -> Motion {
        let [from, to] = self.goals.map(|goals| goals[particle as usize]);
        let of_tick = self.shares[0] + (self.shares[1] - self.shares[0]) * share;
        Motion { position: from.lerp(to, of_tick), velocity: (to - from) * TICKS_IN_A_SECOND }
    }

    fn swell_at(&self, share: f64) -> Option<f64> {
        self.swell.map(|[from, to]| from + (to - from) * share)
    }
}

pub enum Integrator {
    Explicit(Explicit),
    Implicit(Box<Implicit>),
}

impl Integrator {
    /// A tick has that many rounds, and at least `substeps` explicit steps.
    pub fn new(dynamics: &Dynamics, rounds: u32, substeps: u32) -> Self {
        let stable = explicit::stable_steps(dynamics);
        let cost = explicit::cost(dynamics);
        if stable > FEW_STEPS.max(substeps.into()) && stable * cost > SPARE_TIME {
            let implicit = Implicit::new(dynamics);
            if implicit.cost() * f64::from(rounds) < stable * cost {
                return Self::Implicit(Box::new(implicit));
            }
        }
        let steps = stable.max((4.0 * stable).min(SPARE_TIME / cost)).max(substeps.into());
        Self::Explicit(Explicit::new(dynamics, steps))
    }

    pub fn is_implicit(&self) -> bool {
        matches!(self, Self::Implicit(_))
    }

    /// Tells it that the motions have been changed behind its back.
    pub fn note_shock(&self, history: &mut Vec<f64>) {
        if self.is_implicit() {
            *history = History::read(history).after_shock().write();
        }
    }

    /// Through one round. `history` is the integrator's own, and begins empty. Returns whether all steps converged.
    pub fn advance(
        &mut self,
        dynamics: &mut Dynamics,
        motions: &mut [Motion],
        history: &mut Vec<f64>,
        surroundings: &Surroundings,
    ) -> Result<bool> {
        match self {
            Self::Explicit(explicit) => {
                explicit.advance(dynamics, motions, surroundings);
                Ok(true)
            }
            Self::Implicit(implicit) => implicit.advance(dynamics, motions, history, surroundings),
        }
    }
}
