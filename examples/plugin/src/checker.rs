//! A field that alternates from one cell of space to the next.

use nestwire::field::{FieldInput, Implicit, Kernel, MakeField};
use nestwire::glam::DVec3;
use nestwire::{Moment, Result, kind};

kind! {
    /// A chessboard in three dimensions.
    pub struct Checker {
        /// Where it is read.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        at: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// The side of one cell.
        #[port(at_least(1e-6), measured_in("m"))]
        size: f64 = 1.0,
    } -> {
        /// On in every other cell.
        is_odd: bool,
    }
}

impl MakeField for Checker {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let size = self.size as f32;
        Ok(Kernel::new(move |chunk, outputs| {
            let places = chunk.read(&self.at);
            outputs.fill(|at| (places.get(at) / size).floor().element_sum().rem_euclid(2.0) == 1.0);
        }))
    }
}
