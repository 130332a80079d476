//! Soft bodies, by XPBD in small steps. `docs/soft-bodies.md` has the formulas.
//!
//! `simulation` joins the node to the runtime. It makes a `body` of particles with blended `settings`, which the
//! `solver` takes through each step: outside `forces`, then `springs`, `bending` and `volume`, then `spin`, and last
//! the `contacts` that the `broad_phase` has found and that `touch` measures.

mod bending;
mod body;
mod broad_phase;
mod contacts;
mod forces;
mod settings;
mod simulation;
mod solver;
mod spin;
mod springs;
mod touch;
mod volume;

use glam::DVec3;
use nestwire_graph::{Kind, Object, builtin, kind};
use settings::{Entry, FIELDS};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::simulator::<SoftBody>(simulation::start)]
}

kind! {
    /// Simulates what it holds as cloth, flesh or rope, in the world. Points in one place are one particle.
    struct SoftBody {
        /// What it meets, with all beneath that. Wire a Skin or a modifier here for what that has deformed.
        colliders: Vec<Option<Object>> = Vec::new(),
        /// It starts from rest here. Before that it follows its input.
        #[port(unwirable(), within(-1e6, 1e6))]
        start_frame: f64 = 0.0,
        /// From here on it holds still.
        #[port(unwirable(), within(-1e6, 1e6))]
        end_frame: f64 = 10_000.0,
        /// The megabytes for its past. With fewer, going back takes longer.
        #[port(unwirable(), at_least(0))]
        cache: f64 = 256.0,
        /// In the world.
        #[port(within(-1e6, 1e6), measured_in("m/s²"))]
        gravity: DVec3 = DVec3::new(0.0, -9.81, 0.0),
        /// It acts on the points that have an `aero_factor`.
        #[port(within(-1e6, 1e6), measured_in("m/s"))]
        wind: DVec3 = DVec3::ZERO,
        /// The steps in each 1/120 s. More make long, stiff cloth stretch less.
        #[port(unwirable(), within(1, 1000))]
        substeps: u32 = 4,
        /// The volume that a closed part keeps, as a share of its volume at rest. At 0 it keeps none.
        #[port(within(0, 100))]
        pressure: f64 = 1.0,
        /// Whether its points meet its own faces.
        self_collision: bool = false,
        /// The gap that it keeps from what it meets.
        #[port(within(1e-6, 1e3), measured_in("m"))]
        thickness: f64 = 0.01,
        /// The coefficient of friction there.
        #[port(at_least(0))]
        grip: f64 = 0.5,
        /// Each entry is for one vertex `group`, or for all points. A point that none applies to follows the input.
        #[port(with_fields(FIELDS))]
        settings: Vec<Entry> = vec![Entry::default()],
    }
}
