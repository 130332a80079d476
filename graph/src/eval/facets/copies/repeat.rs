//! The modifier that passes geometry through a module again and again.
//!
//! Each round is a memo that reads the one before, so a wait resumes where it was. Small rounds keep all their results,
//! and one more round then costs one round. Large ones keep only what they have read.

use crate::document::{Document, Slot};
use crate::eval::engine::{Facts, Key, Query};
use crate::eval::facets::{Facet, ObjectResult, Outcome};
use crate::kind::interface::ITERATION;
use crate::kind::{ModuleUse, Role, RoleInput};
use crate::{Error, Result, Type, Value};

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
    ///
    /// The module's first Geometry parameter takes the geometry, and its first Geometry output gives it back.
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
        let Some(module) = document.called_by(modifier) else { return Some(result) };
        self.watch(Slot::ROOT, Facts::CALLS);
        let ports = Vec::from_iter(document.port_nodes(module));
        for &port in &ports {
            self.watch(port, Facts::OWN);
        }
        let found = arguments.and_then(|arguments| Ok((arguments, geometry_ports(document, module, &ports)?)));
        let (arguments, (input, output)) = match found {
            Ok(found) => found,
            Err(error) => {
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

        let mut passed = vec![(document[input].label(), result.geometry.clone().into())];
        if ports.iter().any(|&port| *document[port].label() == *ITERATION) {
            passed.push((ITERATION.into(), i64::from(iteration).into()));
        }
        passed.extend(
            document.given_parameters(modifier, &arguments).into_iter().map(|(label, _, value)| (label, value)),
        );
        let inside = self.context_inside(module, passed)?;
        let first_read = self.dependencies.reads.len();
        let returned = self.read_inside(inside, output, Facet::Own);
        self.ready()?;
        result.geometry = returned.value().and_then(Value::to).unwrap_or(result.geometry);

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

/// The first parameter and the first output of the type Geometry.
fn geometry_ports(document: &Document, module: Slot, ports: &[Slot]) -> Result<(Slot, Slot)> {
    let of_geometry = || ports.iter().copied().filter(|&port| document[port].port_type() == Type::Geometry);
    let input = of_geometry().find(|&port| matches!(document[port].role(), Role::Parameter));
    let output = of_geometry().find(|&port| matches!(document[port].role(), Role::Output));
    let module = &document[module].id;
    input
        .zip(output)
        .ok_or_else(|| Error::refused(format_args!("`{module}` needs a Parameter and an Output of the type Geometry")))
}
