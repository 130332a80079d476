//! The guard against parameters that differ on every branch, which would take a context and geometry for each.

use super::key::Facts;
use super::{Evaluator, Settings};
use crate::document::{Change, Document, Slot, Swap};

/// One pull may spend the limit this many times over, whatever instances it does that on.
const LIMITS_IN_A_PULL: u64 = 4;

#[derive(Clone, Copy)]
pub enum Excess {
    Variants,
    Elements,
}

impl Excess {
    pub fn describe(self, settings: &Settings) -> String {
        match self {
            Self::Variants => {
                format!("its modules have more distinct parameters than the limit of {}", settings.most_variants())
            }
            Self::Elements => format!(
                "its modules have more elements in distinct meshes than the limit of {}",
                settings.most_variant_elements()
            ),
        }
    }
}

/// An outermost instance that went past a limit. It fails until something that can reach it changes.
pub struct Overgrown {
    pub instance: Slot,
    pub excess: Excess,
    pub is_timed: bool,
}

/// Counts the contexts that are entered from within other ones.
#[derive(Default)]
pub struct Growth {
    /// Since the pull last turned to an outermost instance.
    under_instance: u64,
    in_pull: u64,
    has_grown: bool,
    /// Of the geometry that this pull has made for those contexts.
    pub elements: u64,
    pub overgrown: Vec<Overgrown>,
}

impl Growth {
    pub fn add(&mut self, is_new: bool) {
        self.under_instance += u64::from(is_new);
        self.in_pull += u64::from(is_new);
        self.has_grown |= is_new;
    }

    pub fn raise_to(&mut self, variants: u64) {
        (self.under_instance, self.has_grown) = (self.under_instance.max(variants), true);
    }

    pub fn is_counting(&self) -> bool {
        self.under_instance > 0
    }

    pub fn has_nested(&self) -> bool {
        self.in_pull > 0
    }

    pub fn turn_to_next_instance(&mut self) {
        self.under_instance = 0;
    }

    pub fn start_pull(&mut self) {
        (self.under_instance, self.in_pull, self.elements) = (0, 0, 0);
    }

    /// Whether the last step took it past the limit.
    pub fn has_passed(&mut self, most: u64) -> bool {
        std::mem::take(&mut self.has_grown) && (self.under_instance > most || self.in_pull > LIMITS_IN_A_PULL * most)
    }

    pub fn find(&self, instance: Slot) -> Option<&Overgrown> {
        self.overgrown.iter().find(|overgrown| overgrown.instance == instance)
    }
}

impl Evaluator {
    /// Finding a limit takes seconds, so only a change that could reach an instance gives it another try.
    pub(super) fn retry_after(&mut self, document: &Document, Change { slot, part }: &Change) {
        let growth = &self.cache.growth;
        if growth.overgrown.is_empty() || matches!(part, Swap::Name(_) | Swap::Canvas(_)) {
            return;
        }
        let reaches = |slot: Slot| document[slot].role().is_definition() || document.feeds_any(slot);
        let moves = |top: Slot| document.subtree(top).any(|slot| reaches(slot) || growth.find(slot).is_some());
        let can_matter = match (document.get(*slot), part) {
            (None, _) => growth.find(*slot).is_some(),
            (Some(node), Swap::Held { at, count, nodes }) => {
                document.upward(*slot).any(reaches)
                    || nodes.iter().chain(node.held.range(*at..at + count)).copied().any(moves)
            }
            _ => document.upward(*slot).any(reaches) || moves(*slot),
        };
        self.retry(|_| can_matter);
    }

    pub(super) fn retry(&mut self, is_due: impl Fn(&Overgrown) -> bool) {
        for overgrown in Vec::from_iter(self.cache.growth.overgrown.extract_if(.., |overgrown| is_due(overgrown))) {
            self.cache.touch(overgrown.instance, Facts::OWN);
        }
    }
}
