//! The modifier that passes geometry through a module again and again.
//!
//! Each round is a memo that reads the one before, so a wait resumes where it was. Small rounds keep all their results,
//! and one more round then costs one round. Large ones keep only what they have read.

use crate::document::Slot;
use crate::eval::engine::{Key, Query};
use crate::eval::facets::{Facet, ObjectResult, Outcome};
use crate::kind::{ModuleUse, RoleInput};

/// All rounds together may keep this part of the cache.
const PARTS_OF_THE_CACHE: u64 = 32;

impl Query<'_> {
    pub fn compute_round(&mut self, level: u32, rounds: u32) -> Option<Outcome> {
        match self.reaching_modifier(level)? {
            (Some(before), Some(modifier)) if self.document[modifier].kind.uses_modules == Some(ModuleUse::Repeats) => {
                self.repeat(modifier, level, Some(rounds), before).map(Outcome::Object)
            }
            _ => Some(Outcome::Nothing),
        }
    }

    /// The object after that many rounds, or else all, of the modifier at that level above it.
    pub fn repeat(
        &mut self,
        modifier: Slot,
        level: u32,
        rounds: Option<u32>,
        mut result: ObjectResult,
    ) -> Option<ObjectResult> {
        let arguments = self.arguments(modifier, modifier);
        let document = self.document;
        self.ready()?;
        let found = self.passage_of(modifier).transpose().map(|passage| Ok::<_, crate::Error>((arguments?, passage?)));
        let (arguments, passage) = match found {
            None => return Some(result),
            Some(Ok(found)) => found,
            Some(Err(error)) => {
                self.error(modifier, error);
                return Some(ObjectResult { fault: result.fault.or(Some(modifier)), ..result });
            }
        };
        let count: u32 = arguments[document[modifier].port(RoleInput::Count).own_index()?].to()?;
        let Some(iteration) = rounds.unwrap_or(count).checked_sub(1) else { return Some(result) };
        let earlier = Facet::Round(level, iteration);
        if iteration > 0 {
            result.geometry = self.read(self.key.slot, earlier).geometry();
            self.ready()?;
        }

        let given = document.given_parameters(modifier, &arguments).into_iter().map(|(label, _, value)| (label, value));
        let first_read = self.dependencies.reads.len();
        result.geometry = self.pass(&passage, result.geometry, iteration.into(), given)?;
        self.ready()?;

        let round = self.behind_reads(first_read);
        if round.bytes(self.cache) * u64::from(count) > self.settings.cache_bytes() / PARTS_OF_THE_CACHE {
            self.absorb(round)?;
            if let Some(earlier) = self.cache.find(Key { facet: earlier, ..self.key }) {
                self.cache.evict(earlier);
            }
        }
        Some(result)
    }
}
