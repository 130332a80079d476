//! Modifiers that make shared copies, and those that loop over a module.

mod array;
mod for_each;
mod on_points;
mod pieces;
mod placing;
mod scatter;
mod single;
mod surface;
pub mod volume;

pub use pieces::about_centre;
pub use placing::facing;

use nestwire_graph::{Kind, Object, builtin, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<array::Array>(),
        builtin::copying::<scatter::Scatter>().working_in(40),
        builtin::copying::<on_points::InstanceOnPoints>().working_in(40),
        Kind::modifier::<single::MoveCopies>().shadowable_since(4),
        Kind::modifier::<pieces::Separate>().working_in(400).shadowable_since(4),
        builtin::repeating::<Repeat>(),
        builtin::passing_pieces::<for_each::ForEach>().working_in(400).shadowable_since(4),
        builtin::module_simulator::<Simulate>().shadowable_since(4),
    ]
}

kind! {
    /// Passes each object through a module, again and again. A Parameter labelled `iteration` counts from 0.
    struct Repeat {
        /// Its first Geometry parameter takes the object, and its first Geometry output gives it back.
        module: Option<Object> = None,
        /// How many times.
        #[port(within(0, 1000))]
        count: u32 = 1,
    }
}

kind! {
    /// Passes each object through a module once in every frame, and carries the result to the next. Parameters
    /// labelled `iteration` and `timestep` get the count of passes from 0, and the seconds in a frame.
    struct Simulate {
        /// Its first Geometry parameter takes the last frame's result, and its first Geometry output gives the next.
        module: Option<Object> = None,
        /// Up to here it follows its input.
        #[port(unwirable(), within(-1e6, 1e6))]
        start_frame: f64 = 0.0,
        /// From here on it holds still.
        #[port(unwirable(), within(-1e6, 1e6))]
        end_frame: f64 = 10_000.0,
        /// The megabytes for its past. With fewer, going back takes longer.
        #[port(unwirable(), at_least(0))]
        cache: f64 = 256.0,
    }
}
