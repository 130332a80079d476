//! Modifiers that make shared copies.

mod array;
mod on_points;
mod placing;
mod scatter;
mod surface;

pub use placing::facing;

use nestwire_graph::{Kind, Object, builtin, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<array::Array>(),
        builtin::copying::<scatter::Scatter>().working_in(40),
        builtin::copying::<on_points::InstanceOnPoints>().working_in(40),
        builtin::repeating::<Repeat>(),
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
