//! The guard against parameters that differ on every branch, which would take one context for each.

use crate::document::Slot;

/// One pull may spend the limit this many times over, whatever instances it does that on.
const LIMITS_IN_A_PULL: u64 = 4;

/// Counts the contexts that are entered from within other ones.
#[derive(Default)]
pub struct Growth {
    /// Since the pull last turned to an outermost instance.
    under_instance: u64,
    in_pull: u64,
    has_grown: bool,
    /// The outermost instances that went past the limit. They fail until the next edit gives them another try.
    pub overgrown: Vec<Slot>,
}

impl Growth {
    pub fn add(&mut self, is_new: bool) {
        self.under_instance += u64::from(is_new);
        self.in_pull += u64::from(is_new);
        self.has_grown |= is_new;
    }

    pub fn is_counting(&self) -> bool {
        self.under_instance > 0
    }

    pub fn turn_to_next_instance(&mut self) {
        self.under_instance = 0;
    }

    pub fn start_pull(&mut self) {
        (self.under_instance, self.in_pull) = (0, 0);
    }

    /// Whether the last step took it past the limit.
    pub fn has_passed(&mut self, most: u64) -> bool {
        std::mem::take(&mut self.has_grown) && (self.under_instance > most || self.in_pull > LIMITS_IN_A_PULL * most)
    }
}
