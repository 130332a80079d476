//! Modifiers that use modules: those that request instances of them, and those that pass geometry through one.

mod passing;
mod repeat;

use crate::document::{NodeRecord, Slot, Wire};
use crate::eval::engine::{Context, ContextId, Facts, Invocation, Query};
use crate::eval::facets::{Facet, ObjectResult};
use crate::eval::loops::Part;
use crate::geometry::{GeometryInternals, Instance};
use crate::kind::{ModuleUse, RoleInput, Wanted, standard};
use crate::{Geometry, Value};
use std::sync::Arc;

/// The levels that are drawn of a module that repeats itself, when no instance says.
const LEVELS: u32 = 4;

/// Such a modifier reads all that a module draws and gives. Other objects come as over any wire.
pub fn carried_by(source: &NodeRecord, reader: &NodeRecord, wire: Wire) -> Option<&'static [Part]> {
    if reader.calls_by(wire) && source.role().is_definition() { Some(&[Part::Drawing, Part::Results]) } else { None }
}

impl Query<'_> {
    /// Replaces what a modifier has requested with copies of those modules, or of other objects.
    pub fn fill_instance_requests(&mut self, modifier: Slot, mut result: ObjectResult) -> Option<ObjectResult> {
        let Some(instance_requests) = result.instance_requests.take() else { return Some(result) };
        self.watch(modifier, Facts::OWN);
        if self.document[modifier].kind.uses_modules == Some(ModuleUse::Pieces) {
            return self.pass_pieces(modifier, &instance_requests, result);
        }
        let designs = self.document[modifier].wires_into(self.document[modifier].port(RoleInput::Module));
        let mut parts = vec![Instance::new(result.geometry, Default::default())];
        for request in instance_requests.iter() {
            let Wanted::Copies { design, placements } = &request.wanted else { continue };
            let Some(design) = designs.get(*design).map(|wire| wire.from) else { continue };
            let (geometry, node) = if self.document[design].role().is_definition() {
                let inside = self.context_inside(design, request.arguments.clone())?;
                let contents = self.read_inside(inside, design, Facet::Contents);
                result.fault = result.fault.or(contents.object().and_then(|contents| contents.fault));
                (contents.geometry(), None)
            } else {
                let context = self.context_of(self.key.context, design)?;
                (self.output_in(context, design, standard::GEOMETRY)?.to()?, Some(self.document[design].id.clone()))
            };
            parts.push(Instance {
                node,
                many: Some(placements.clone()),
                ..Instance::new(geometry, Default::default())
            });
        }
        self.ready()?;
        Some(ObjectResult { geometry: Geometry::new(None, parts).beside_copies(), ..result })
    }

    fn context_inside(&mut self, definition: Slot, arguments: Vec<(Arc<str>, Value)>) -> Option<ContextId> {
        let (recursion, around) =
            self.if_ready(|query| (query.recursion_of(definition), query.home_around(definition)))?;
        let takes_depth = recursion.is_some() || self.document[definition].kind.links;
        self.dependencies.varies |= around.is_some();
        let Context { invocation, frame } = self.context().clone();
        let outer = Invocation::find(invocation.as_ref(), around).cloned();
        let inside = Invocation::new(definition, arguments, if takes_depth { LEVELS } else { 1 }, outer);
        Some(self.intern_inside(invocation.is_some(), Context { invocation: inside, frame }))
    }
}
