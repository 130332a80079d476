//! What the engine's guard against growth means for instances: its messages, and when one gets another try.

use crate::document::{Change, Document, Slot, Swap};
use crate::eval::engine::{Context, ContextId, Excess, Facts, OverLimit, Query};
use crate::eval::facets::Facet;
use crate::eval::{Evaluator, Settings};
use crate::{Error, ErrorKind, Result};

impl Excess {
    pub fn describe(self, settings: &Settings) -> String {
        let (what, most) = match self {
            Self::Variants => ("distinct parameters", settings.most_variants()),
            Self::Elements => ("elements in distinct meshes", settings.most_variant_elements()),
        };
        format!("its modules have more {what} than the limit of {most}")
    }
}

impl Query<'_> {
    pub fn check_growth(&self, levels: u32) -> Result<()> {
        let most = self.settings.most_variants();
        let cause = if u64::from(levels) > most {
            format!("a `depth` of {levels} is more than the limit of {most}")
        } else if self.context().invocation.is_none()
            && let Some(over_limit) = self.cache.growth.find(self.key.slot)
        {
            format!("{}; lower `depth`", over_limit.excess.describe(self.settings))
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Limit, cause))
    }

    pub fn intern_inside(&mut self, is_nested: bool, inside: Context) -> ContextId {
        let known = self.cache.contexts.len();
        let inside = self.cache.contexts.intern(inside);
        self.cache.growth.add(is_nested && self.cache.contexts.len() > known);
        inside
    }

    /// A pull meets only the variants that are new, but those that were kept count against the limit too.
    pub(super) fn count_kept_variants(&mut self) {
        let is_near = self.cache.contexts.len() as u64 > self.settings.most_variants();
        if is_near && self.context().invocation.is_none() && self.ready().is_some() {
            let keys = self.cache.behind(&self.dependencies.reads).map(|id| self.cache[id].key);
            let variants = keys
                .filter(|key| key.facet == Facet::Contents && self.cache.contexts[key.context].invocation.is_some())
                .count();
            self.cache.growth.raise_to(variants.saturating_sub(1) as u64);
        }
    }
}

impl Evaluator {
    /// Finding a limit takes seconds, so only a change that could reach an instance gives it another try.
    pub fn retry_after(&mut self, document: &Document, Change { slot, part }: &Change) {
        let growth = &self.cache.growth;
        if growth.over_limit.is_empty() || matches!(part, Swap::Name(_) | Swap::Canvas(_)) {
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

    pub fn retry(&mut self, is_due: impl Fn(&OverLimit) -> bool) {
        let due = Vec::from_iter(self.cache.growth.over_limit.extract_if(.., |over_limit| is_due(over_limit)));
        for over_limit in due {
            self.cache.touch(over_limit.caller, Facts::OWN);
        }
    }
}
