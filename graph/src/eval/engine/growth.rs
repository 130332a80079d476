//! The guard against a recursion whose arguments differ on every branch, which would take a context for each.
//!
//! No bound is known beforehand. So a pull counts contexts, gives up past the limit, and starts again with the outermost
//! caller failed.

use crate::document::Slot;

/// One pull may spend the limit this many times over, whatever callers it does that on.
const LIMITS_IN_A_PULL: u64 = 4;

#[derive(Clone, Copy)]
pub enum Excess {
    Variants,
    Elements,
}

/// An outermost caller that went past a limit. It fails until something that can reach it changes.
pub struct OverLimit {
    pub caller: Slot,
    pub excess: Excess,
    pub is_timed: bool,
}

/// Counts the contexts that are entered from within other ones.
#[derive(Default)]
pub struct Growth {
    /// Since the pull last turned to an outermost caller.
    under_caller: u64,
    in_pull: u64,
    has_grown: bool,
    /// Of the geometry that this pull has made for those contexts.
    pub elements: u64,
    pub over_limit: Vec<OverLimit>,
}

impl Growth {
    pub fn add(&mut self, is_new: bool) {
        self.under_caller += u64::from(is_new);
        self.in_pull += u64::from(is_new);
        self.has_grown |= is_new;
    }

    pub fn raise_to(&mut self, variants: u64) {
        self.under_caller = self.under_caller.max(variants);
        self.has_grown = true;
    }

    pub fn is_counting(&self) -> bool {
        self.under_caller > 0
    }

    pub fn has_nested(&self) -> bool {
        self.in_pull > 0
    }

    pub fn turn_to_next_caller(&mut self) {
        self.under_caller = 0;
    }

    pub fn start_pull(&mut self) {
        self.under_caller = 0;
        self.in_pull = 0;
        self.elements = 0;
    }

    /// Whether the last step took it past the limit.
    pub fn has_passed(&mut self, most: u64) -> bool {
        std::mem::take(&mut self.has_grown) && (self.under_caller > most || self.in_pull > LIMITS_IN_A_PULL * most)
    }

    pub fn find(&self, caller: Slot) -> Option<&OverLimit> {
        self.over_limit.iter().find(|over_limit| over_limit.caller == caller)
    }
}
