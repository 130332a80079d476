//! Soft bodies. `docs/soft-bodies.md` has the formulas.
//!
//! `simulation` joins the node to the runtime. It makes a `body` of particles with blended `settings`. `assembly` turns
//! that into a `model` of nodes, with a lattice for each `solid`, and into the `elastic` terms of its `materials`. The
//! `solver` takes those through each tick. A `round` of that finds the `collisions`, and has `integrate` do the steps.

mod air;
mod assembly;
mod body;
mod collisions;
mod elastic;
mod integrate;
mod materials;
mod model;
mod panels;
mod presets;
mod rolling;
mod round;
mod settings;
mod simulation;
mod solid;
mod solver;
mod volume;

use glam::DVec3;
use nestwire_graph::field::Weights;
use nestwire_graph::{Kind, Object, builtin, kind};
use presets::WithPreset;
use settings::FIELDS;

pub use presets::{InEffect, in_effect};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::simulator::<SoftBody>(simulation::start)]
}

kind! {
    /// Simulates what it holds as cloth, flesh or rope, in the world. Points in one place are one particle.
    struct SoftBody {
        /// What it meets, with all beneath that. Wire a Skin or a modifier here for what that has deformed.
        colliders: Vec<Option<Object>> = Vec::new(),
        /// The points that follow the input: a vertex group's name, or a wired field. Less than 1 holds loosely.
        pin: Weights = Weights::Group(String::new()),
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
        /// The least steps in each 1/120 s. It takes more by itself, so raise this only for very quick collisions.
        #[port(unwirable(), within(1, 1000))]
        substeps: u32 = 4,
        /// About how many cells each solid is made of. More follow a thin shape better.
        #[port(unwirable(), within(1, 100_000))]
        cells: u32 = 1000,
        /// The volume that a hollow, closed part keeps, as a share of its volume at rest. At 0 it keeps none.
        #[port(within(0, 100))]
        pressure: f64 = 1.0,
        /// Whether it meets itself, and its parts meet each other.
        self_collision: bool = false,
        /// The gap that it keeps from what it meets.
        #[port(within(1e-6, 1e3), measured_in("m"))]
        thickness: f64 = 0.01,
        /// The coefficient of friction there.
        #[port(at_least(0))]
        grip: f64 = 0.5,
        /// Each entry is for one vertex `group`, or for all points. A point that none applies to follows the input.
        /// A `preset` is Silk, Cotton, Denim, Leather, Rubber, Rope, Jelly or Muscle.
        #[port(with_fields(FIELDS))]
        settings: Vec<WithPreset> = vec![WithPreset::default()],
    }
}
