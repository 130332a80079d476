//! A warning of the user's own.

use nestwire_graph::{Compute, Moment, Result, kind};

kind! {
    /// Warns while something is wrong, as a module may of a parameter that it cannot honour.
    pub struct Warning {
        /// Whether it is wrong.
        when: bool = false,
        /// What to say.
        message: String = String::new(),
    } -> {
        /// The same as `when`. Within a module, it warns only if this is read, as by a Switch or by `visible`.
        is_wrong: bool,
    }
}

impl Compute for Warning {
    fn compute(self, moment: &mut Moment) -> Result<bool> {
        if self.when {
            moment.warn(self.message);
        }
        Ok(self.when)
    }
}
